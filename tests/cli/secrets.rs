//! Secrets of many shapes, planted everywhere, reach no output.

use base64::prelude::*;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::archives::unzip;
use crate::logs::*;
use crate::sandbox::{Sandbox, paste, seeded};

/// What an issuer generates.
const TOKEN: &str = "ghp_[A-Za-z0-9]{36}|sk-[A-Za-z0-9_-]{40}|[0-9a-f]{32}|[A-Za-z0-9+/]{43}=|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|eyJ[A-Za-z0-9]{20}\\.[A-Za-z0-9]{30}\\.[A-Za-z0-9_-]{20}";
/// What a person chooses, which only its place gives away.
const PASSWORD: &str =
    "[a-z]{14}|[a-z]{7} [a-z]{7}|[A-Z][a-z]{6}[!#$%&*\"\\\\:@][a-z]{5}[0-9]{2}|[0-9]{14}|[ぁ-ん]{12}";

fn encoded(secret: &str) -> String {
    utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string()
}

/// Every entry has a fault, so that its lines and its rewritten form are printed.
fn configs(secret: &[String]) -> Value {
    json!({ "mcpServers": {
        "acme": {
            "command": "npx",
            "args": ["acme-mcp", "--token", secret[0], format!("--api-key={}", secret[1]), "--header", format!("Authorization: Bearer {}", secret[2]),
                     format!("postgres://app:{}@db/x", encoded(&secret[3])), "-e", format!("DB_PASSWORD={}", secret[4])],
            "env": { "ACME_TOKEN": "${ACME_TOKEN}", "API_KEY": secret[5], "HARMLESS": secret[6], "B_KEY": format!("${{B_KEY:-{}}}", secret[7]) },
        },
        "remote": {
            "type": "http",
            "url": format!("https://example.com/mcp?key={}&team=$TEAM_NAME", encoded(&secret[8])),
            "headers": { "Authorization": format!("Bearer {}", secret[9]), "X-Team": secret[10] },
            "oauth": { "clientSecret": secret[11] },
        },
    } })
}

/// A failure whose stderr and failed call repeat `known` in every encoding, and show `unknown` as servers do.
fn log(known: &str, unknown: &[String]) -> String {
    let echoes = format!(
        "Error: 401 for {known} {} {} {}",
        encoded(known),
        BASE64_STANDARD.encode(format!("app:{known}")),
        json!(known)
    );
    let stderr = [
        format!("Authorization: Bearer {}", unknown[0]),
        format!("GET https://example.com/v1?access={} failed", encoded(&unknown[1])),
        format!("config {{ apiKey: '{}' }}", unknown[2]),
        format!("Error: {} was refused", unknown[3]),
        format!("Error: {} {}", "long ".repeat(40), unknown[4]),
        format!("Error: {} {}", "long ".repeat(196), unknown[5]),
        echoes.clone(),
    ];
    let arguments = format!(
        "Using MCP server command: npx with args and path: {{\n  metadata: {{\n    args: [ '--token', '{}', [length]: 2 ]\n  }}\n}}",
        unknown[6]
    );
    let log = ServerLog::starting("09:00").entry("info", &arguments).handshake().call(&unknown[7], false);
    log.call(&format!("401 Unauthorized: {} {echoes}", unknown[8]), true)
        .stderr(&stderr.join("\n"))
        .crash()
        .text
}

fn everything_printed(sandbox: &Sandbox) -> String {
    let mut runs = Vec::from(
        ["text", "json", "markdown", "html", "sarif"]
            .map(|format| vec!["--home", ".", "-v", "--format", format]),
    );
    runs.extend([
        vec!["servers", "--home", "."],
        vec!["check", "."],
        vec!["--each", "."],
        vec![".", "-v"],
        vec!["bundle", "--home", ".", "-o", "../b.zip"],
    ]);
    let mut all = String::new();
    for arguments in runs {
        let done = sandbox.run(&arguments);
        assert!(done.code <= 1, "{arguments:?}: {done:?}");
        all += &(done.out + &done.err);
    }
    all.extend(unzip(&sandbox.path("../b.zip")).into_iter().map(|(_, text)| text));
    all
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_format_and_no_bundle_holds_a_planted_secret(
        known in prop::collection::vec(prop_oneof![TOKEN, PASSWORD], 12),
        unknown in prop::collection::vec(TOKEN, 9),
        echoed in 0..12usize,
        pretty in any::<bool>(),
    ) {
        let config = if pretty { format!("{:#}", configs(&known)) } else { configs(&known).to_string() };
        let sandbox = cowork(&config, &founding_log("09:00"));
        sandbox.write(DESKTOP_CONFIG, &config).write(".claude.json", config.replace("\"oauth\"", ",\"oauth\""));
        sandbox.write(&format!("{DATA}/logs/mcp-server-acme.log"), log(&known[echoed], &unknown));

        let printed = everything_printed(&sandbox);
        for secret in known.iter().chain(&unknown) {
            let letters: Vec<char> = secret.chars().collect();
            // Any large part counts, so that a secret cut short or masked in part is caught.
            for part in letters.windows(10).map(String::from_iter).chain([encoded(secret)]) {
                prop_assert!(!printed.contains(&part), "{secret} in {:?}", printed.lines().find(|line| line.contains(&part)));
            }
        }
    }
}

#[test]
fn a_credential_in_clear_comes_with_the_advice_to_replace_it() {
    let advice = |token: &str| {
        paste(format!("Error: 401 Unauthorized for token {token}")).0["notes"]
            .to_string()
            .contains("replace the credential")
    };
    assert_eq!([advice("ghp_0123456789abcdefABCDEF0123456789abcd"), advice("${ACME_TOKEN}")], [true, false]);
}

#[test]
fn a_credential_that_a_working_server_prints_is_noticed() {
    let sandbox =
        ServerLog::starting("09:00").stderr("using made-up-value").handshake().call("fine", false).sandbox();
    assert!(
        sandbox
            .write(DESKTOP_CONFIG, with_token("made-up-value"))
            .diagnose()
            .text("/notes/0")
            .contains("in clear")
    );
}

#[test]
fn a_key_typed_between_the_braces_is_not_shown_as_a_name() {
    let key = "a3f9a2c1e7b4d4e8a9c215d6f7a8b9c0";
    let log = founding_log("09:00").replace("ACME_TOKEN", key);
    let printed = everything_printed(&cowork(&with_token(&format!("${{{key}}}")), &log));
    assert!(!printed.contains(key) && !paste(log).0.to_string().contains(key));
}

#[test]
fn values_are_learnt_from_configs_that_are_not_judged() {
    let (config, filler) = (with_token("Winter24"), "x ".repeat(600_000));
    for (file, text) in [
        (".cursor/mcp.json", config.clone()),
        (".mcp.json", config.replace("acme-mcp", &filler[..70_000])),
        (".claude.json", format!("{{\"a\": \"{filler}\",,{}", &config[1..])),
    ] {
        let sandbox = ServerLog::starting("09:00").stderr("Error: Winter24 failed").crash().sandbox();
        assert!(sandbox.write(file, text).run(&["."]).out.contains("Error: [hidden] failed"), "{file}");
    }
}

#[test]
fn a_secret_that_moved_into_an_env_file_stays_hidden() {
    let sandbox = ServerLog::starting("09:00").stderr("Error: 401 for Summer-Horse7").crash().sandbox();
    let entry = json!({ "command": "mcpwhy", "args": ["wrap", "--env-file", "~/acme.env", "--", "acme"] });
    sandbox.write(DESKTOP_CONFIG, config(entry)).write("acme.env", "ACME_TOKEN=Summer-Horse7");
    assert_eq!(sandbox.diagnose().text("/findings/0/evidence/0/text"), "Error: 401 for [hidden]");
}

#[test]
fn values_are_learnt_whatever_quotes_and_spaces_a_mailer_chose() {
    let log = ServerLog::starting("09:00").stderr("Error: Winter24 failed").crash().text;
    let plain = with_token("Winter24");
    let curly: String = plain
        .split('"')
        .zip(['“', '”'].into_iter().cycle())
        .map(|(part, quote)| format!("{part}{quote}"))
        .collect();
    for config in
        [curly.trim_end_matches('“').to_owned(), plain.replace("  ", "\u{a0}\u{a0}"), plain.replace('"', "'")]
    {
        let report = paste(config + &log);
        assert_eq!(report.findings(), ["error server-crashed acme"]);
        assert_eq!(report.text("/findings/0/evidence/0/text"), "Error: [hidden] failed");
    }
}

#[test]
fn values_are_learnt_from_entries_that_a_later_one_overrides() {
    let old = r#""acme": {"command": "a", "env": {"ACME_TOKEN": "Winter24"}}"#;
    let new = r#""acme": {"command": "a"}"#;
    for between in [", ", r#"}, "mcpServers": {"#] {
        let sandbox = ServerLog::starting("09:00").stderr("Error: Winter24 failed").crash().sandbox();
        sandbox.write(DESKTOP_CONFIG, format!(r#"{{"mcpServers": {{{old}{between}{new}}}}}"#));
        assert_eq!(sandbox.diagnose().text("/findings/0/evidence/0/text"), "Error: [hidden] failed");
    }
}

#[test]
fn another_homes_projects_and_settings_give_their_values() {
    let servers = json!({ "acme": { "command": "a", "env": { "ACME_TOKEN": "Winter24" } } });
    let global = |project| json!({ "projects": { "C:/Users/ann/work/shop": project } }).to_string();
    let settings = r#"{"env": {"ACME_TOKEN": "Winter24"},}"#;
    let log = code_log(
        "09:00",
        &[
            ("error", "Server stderr: Error: Winter24 failed"),
            ("error", "Connection failed: Connection closed"),
        ],
    );
    for (file, text) in [
        (".claude.json", global(json!({ "mcpServers": servers }))),
        ("work/shop/.mcp.json", with_token("Winter24")),
        ("work/shop/.claude/settings.local.json", settings.to_owned()),
        (".claude/settings.json", settings.to_owned()),
    ] {
        let sandbox = Sandbox::with(&[(".claude.json", &global(json!({})))]);
        sandbox.write(file, text).write(".cache/claude-cli-nodejs/shop/mcp-logs-acme/a.jsonl", &log);
        assert_eq!(
            sandbox.diagnose().text("/findings/0/evidence/0/text"),
            "Error: [hidden] failed",
            "{file}"
        );
    }
}

#[test]
fn a_credential_on_the_line_after_its_flag_is_hidden() {
    let log = ServerLog::starting("09:00").stderr("spawnargs: [\n  '--token',\n  'swordfish'\n]").crash();
    assert!(!everything_printed(log.sandbox().write(".mcp.json", with_token("a"))).contains("swordfish"));
}
