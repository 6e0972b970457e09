//! Secrets of many shapes, planted everywhere, which no output may hold.

use base64::prelude::*;
use mcpwhy::base::Os;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::archives::unzip;
use crate::logs::*;
use crate::sandbox::{Sandbox, paste, seeded};

/// What an issuer generates.
const TOKEN: &str = "ghp_[A-Za-z0-9]{36}|sk-[A-Za-z0-9_-]{40}|[0-9a-f]{32}|[A-Za-z0-9+/]{43}=|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|eyJ[A-Za-z0-9]{20}\\.[A-Za-z0-9]{30}\\.[A-Za-z0-9_-]{20}";
/// What a person chooses, which only its place gives away.
const PASSWORD: &str = "[a-z]{14}|[a-z]{7} [a-z]{7}|[A-Z][a-z]{6}[!#$%&*\"\\\\:@][a-z]{5}[0-9]{2}|[0-9]{14}|[ぁ-ん]{12}";

/// The same, where no config tells where it ends.
const CHOSEN: &str = "[A-Z][a-z]{6}[!#%*@][a-z]{5}[0-9]{2}|[a-z]{12}[0-9]{4}";

const LAUNCHERS: &[&str] =
    &["npx -y acme", "uv run acme.py", "docker run -i acme/mcp", "cmd /c acme.exe", "/opt/acme"];
/// `§` is the secret, and `¦` parts two arguments.
#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "§", "-P¦§", "-p§", "--seat=§", "--seat¦§", "SEAT=§", "scott/§@ORCL", "--header¦X-Team: §",
    "Server=db;Pwd=§", "{\"seat\":\"§\"}", "/password:§", "-Dacme.seat=§", "https://example.com/mcp#§",
];
const ECHOES: &[&str] = &["Error: turned away §", "Error: no user '§'", "Error: login(app/§)"];
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "DBPASS=§", "API_KEYS=a,§", "Cookie: a=b; sid=§", "{ name: 'DB_PASSWORD', value: '§' }",
    "password:\n  §", "headers: [\n  'X-Api-Key',\n  '§'\n]", "<secret>§</secret>", "[token] => §",
    "auth=('app', '§')", "run --api-key § now", "Password for app: §", "{\"secret\": {\"v\": \"§\"}}",
];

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
    let log =
        ServerLog::starting("09:00").entry("info", &arguments).handshake().call(&unknown[7], false);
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
        assert!(done.code != 2, "{arguments:?}: {done:?}");
        all += &(done.out + &done.err);
    }
    #[cfg(target_os = "linux")]
    {
        let mut as_this_machine = sandbox.command();
        as_this_machine.env("XDG_CONFIG_HOME", sandbox.path("AppData/Roaming"));
        let (answer, _) = crate::serve::ask(as_this_machine, "diagnose", json!({}));
        all += &answer;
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
            prop_assert_eq!(leak(secret, &printed), None);
        }
    }

    #[test]
    fn a_secret_in_a_random_place_stays_out_of_every_output(
        planted in prop::collection::vec((prop_oneof![TOKEN, PASSWORD], select(ARGUMENTS), select(ECHOES)), 4),
        labelled in prop::collection::vec((prop_oneof![TOKEN, CHOSEN], select(LABELS)), 6),
        launcher in select(LAUNCHERS),
    ) {
        let words = |(secret, words, _): &(String, &str, &str)| -> Vec<String> {
            words.split('¦').map(|word| word.replace('§', secret)).collect()
        };
        let mut args: Vec<String> = launcher.split(' ').map(str::to_owned).collect();
        let command = args.remove(0);
        args.extend(planted.iter().flat_map(words));
        let entry = json!({ "args": args, "command": command, "env": { "ACME_TOKEN": "${ACME_TOKEN}" } });
        let config = json!({ "mcpServers": { "acme": entry } }).to_string();
        let echoes = planted.iter().map(|(secret, _, echo)| echo.replace('§', secret));
        let stderr: Vec<String> = echoes.chain(labelled.iter().map(|(secret, line)| line.replace('§', secret))).collect();
        let sandbox = cowork(&config, &founding_log("09:00"));
        sandbox.write(DESKTOP_CONFIG, &config);
        sandbox.write(&format!("{DATA}/logs/mcp-server-acme.log"), ServerLog::starting("09:00").stderr(&stderr.join("\n")).crash().text);

        let printed = everything_printed(&sandbox);
        for secret in planted.iter().map(|it| &it.0).chain(labelled.iter().map(|it| &it.0)) {
            prop_assert_eq!(leak(secret, &printed), None);
        }
    }
}

/// A line that holds six of a secret's characters in a row.
fn leak<'a>(secret: &str, printed: &'a str) -> Option<&'a str> {
    let letters: Vec<char> = secret.chars().collect();
    let mut parts = letters.windows(6).map(String::from_iter).chain([encoded(secret)]);
    parts.find_map(|part| printed.lines().find(|line| line.contains(&part)))
}

#[test]
fn a_credential_in_clear_comes_with_the_advice_to_replace_it() {
    let advice = |token: &str| {
        paste(format!("Error: 401 Unauthorized for token {token}")).0["notes"]
            .to_string()
            .contains("replace the credential")
    };
    assert_eq!(
        [advice("ghp_0123456789abcdefABCDEF0123456789abcd"), advice("${ACME_TOKEN}")],
        [true, false]
    );
}

#[test]
fn a_credential_that_a_working_server_prints_is_noticed() {
    let sandbox = ServerLog::starting("09:00")
        .stderr("using made-up-value")
        .handshake()
        .call("fine", false)
        .sandbox();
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
        let sandbox =
            ServerLog::starting("09:00").stderr("Error: Winter24 failed").crash().sandbox();
        assert!(
            sandbox.write(file, text).run(&["."]).out.contains("Error: [env.ACME_TOKEN] failed"),
            "{file}"
        );
    }
}

#[test]
fn a_secret_that_moved_into_an_env_file_stays_hidden() {
    let sandbox =
        ServerLog::starting("09:00").stderr("Error: 401 for Summer-Horse7").crash().sandbox();
    let entry =
        json!({ "command": "mcpwhy", "args": ["wrap", "--env-file", "~/acme.env", "--", "acme"] });
    sandbox.write(DESKTOP_CONFIG, config(entry)).write("acme.env", "ACME_TOKEN=Summer-Horse7");
    assert_eq!(
        sandbox.diagnose().text("/findings/0/evidence/0/text"),
        "Error: 401 for [env.ACME_TOKEN]"
    );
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
    for config in [
        curly.trim_end_matches('“').to_owned(),
        plain.replace("  ", "\u{a0}\u{a0}"),
        plain.replace('"', "'"),
    ] {
        let report = paste(config + &log);
        assert_eq!(report.findings(), ["error server-crashed acme"]);
        assert_eq!(report.text("/findings/0/evidence/0/text"), "Error: [env.ACME_TOKEN] failed");
    }
}

#[test]
fn values_are_learnt_from_entries_that_a_later_one_overrides() {
    let old = r#""acme": {"command": "a", "env": {"ACME_TOKEN": "Winter24"}}"#;
    let new = r#""acme": {"command": "a"}"#;
    for between in [", ", r#"}, "mcpServers": {"#] {
        let sandbox =
            ServerLog::starting("09:00").stderr("Error: Winter24 failed").crash().sandbox();
        sandbox.write(DESKTOP_CONFIG, format!(r#"{{"mcpServers": {{{old}{between}{new}}}}}"#));
        assert_eq!(
            sandbox.diagnose().text("/findings/0/evidence/0/text"),
            "Error: [env.ACME_TOKEN] failed"
        );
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
        sandbox
            .write(file, text)
            .write(".cache/claude-cli-nodejs/shop/mcp-logs-acme/a.jsonl", &log);
        assert_eq!(
            sandbox.diagnose().text("/findings/0/evidence/0/text"),
            "Error: [env.ACME_TOKEN] failed",
            "{file}"
        );
    }
}

#[test]
fn a_credential_on_the_line_after_its_flag_is_hidden() {
    let log =
        ServerLog::starting("09:00").stderr("spawnargs: [\n  '--token',\n  'swordfish'\n]").crash();
    assert!(
        !everything_printed(log.sandbox().write(".mcp.json", with_token("a")))
            .contains("swordfish")
    );
}

#[test]
fn own_errors_do_not_repeat_a_secret_among_the_arguments() {
    for arguments in [
        &["wrap", "--", "TOKEN=swordfish77", "node"][..],
        &["postgres://app:swordfish77@db/stock"],
        &["--format", "json", "check", "postgres://app:swordfish77@db/stock"],
        &["servers", "API_KEY=swordfish77"],
    ] {
        let done = Sandbox::new().run(arguments);
        let printed = done.out + &done.err;
        assert!(printed.contains("[hidden]") && !printed.contains("swordfish"), "{printed}");
    }
}

#[test]
fn a_bundle_keeps_a_calls_error_only_on_request() {
    let sandbox =
        ServerLog::starting("09:00").handshake().call("the till is sealed", true).sandbox();
    let holds_it = |options: &[&str]| {
        sandbox.run(&[&["bundle", "--home", ".", "-o", "../b.zip", "--force"], options].concat());
        unzip(&sandbox.path("../b.zip")).iter().any(|(_, text)| text.contains("till is sealed"))
    };
    assert!(!holds_it(&[]));
    assert!(sandbox.run(&["../b.zip"]).out.contains("--call-errors"));
    assert!(holds_it(&["--call-errors"]));
}

#[test]
fn a_bundle_never_replaces_one_of_its_inputs() {
    let sandbox = Sandbox::new();
    sandbox.write("main.log", founding_log("09:00"));
    assert_eq!(sandbox.run(&["bundle", ".", "-o", "main.log", "--force"]).code, 2);
    assert_eq!(std::fs::read_to_string(sandbox.path("main.log")).unwrap(), founding_log("09:00"));
}

#[test]
fn words_run_into_a_path_or_after_an_unknown_flag_stay_hidden() {
    for entry in [
        json!({ "command": "/opt/nosuch/tool --user bob marigoldpass" }),
        json!({ "command": "npx", "args": ["acme", "/path/to/db --password marigoldpass"] }),
        json!({ "command": "npx", "args": ["acme", "/path/to/db;pwd=marigoldpass"] }),
        json!({ "command": "/Users/ann/bin/tool PASSWORD=marigoldpass" }),
        json!({ "command": "docker", "args": ["run", "-i", "--log-opt", "log-token=marigoldpass", "acme"] }),
    ] {
        let sandbox = cowork(&config(entry.clone()), &app_start("09:00"));
        sandbox.write(".claude.json", config(entry.clone()));
        let mut printed =
            everything_printed(&sandbox) + &sandbox.diagnose_as(Os::Linux, &[]).0.to_string();
        if cfg!(unix) {
            printed += &sandbox.run(&["servers"]).out;
            sandbox.run(&["bundle", "-o", "../own.zip"]);
            printed.extend(unzip(&sandbox.path("../own.zip")).into_iter().map(|(_, text)| text));
        }
        assert_eq!(leak("marigoldpass", &printed), None, "{entry}");
    }
}

#[test]
fn values_are_learnt_from_files_that_an_entry_or_a_user_set_aside() {
    let wrapped = json!({ "command": "mcpwhy", "args": ["wrap", "--env-file", "${KEYS}/acme.env", "--", "acme"] });
    for (entry, file, text) in [
        (wrapped, "acme.env", "ACME_TOKEN=plum-tiger-walrus".to_owned()),
        (json!({ "command": "npx" }), ".claude/mcp.json", with_token("plum-tiger-walrus")),
    ] {
        let log = code_log(
            "09:00",
            &[
                ("error", "Server stderr: Error: no plum-tiger-walrus"),
                ("error", "Connection failed: Connection closed"),
            ],
        );
        let sandbox = Sandbox::with(&[(".claude.json", &config(entry)), (file, &text)]);
        sandbox.write_code_log(&log);
        let report = sandbox.diagnose_as(Os::Linux, &[("KEYS", sandbox.home.to_str().unwrap())]);
        assert_eq!(report.text("/findings/0/evidence/0/text"), "Error: no [env.ACME_TOKEN]");
    }
}

#[test]
fn a_web_address_names_no_user() {
    let log = ServerLog::starting("09:00").stderr("Error: https://example.com/users/acme").crash();
    let sandbox = log.sandbox();
    sandbox.run(&["bundle", "--home", ".", "-o", "../b.zip"]);
    assert_eq!(sandbox.report(&["../b.zip"]).findings(), ["error server-crashed acme"]);
}

#[test]
fn a_value_on_the_line_below_its_flag_is_hidden() {
    let log = ServerLog::starting("09:00")
        .stderr("args: [ '--token',\n  'plainmadeuptoken' ]\nError: giving up")
        .crash();
    assert!(!everything_printed(&log.sandbox()).contains("plainmadeuptoken"));
}
