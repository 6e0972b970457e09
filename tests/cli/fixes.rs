//! The printed steps, followed to the letter.

use serde_json::{Value, json};

use crate::logs::*;
use crate::sandbox::Sandbox;

/// The config after a user has done what the step with the entry says.
fn follow(fix: &str, config: &str) -> String {
    let step = &fix[fix.find("\n3. ").unwrap() + 4..fix.find("\n4. ").unwrap()];
    let (instruction, text) = step.split_once('\n').unwrap();
    if instruction.starts_with("Make this its whole content") {
        return text.to_owned();
    }
    let line: usize = instruction.split([' ', ',']).nth(2).unwrap().parse().unwrap();
    let start: usize = config.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let after = |from: usize, mark: &str| from + config[from..].find(mark).unwrap() + mark.len();
    let at = match instruction {
        _ if instruction.starts_with("After line") => after(start, "\n"),
        _ if instruction.contains("the first {") => after(start, "{"),
        _ => after(after(start, "\"mcpServers\""), "{"),
    };
    format!("{}{text}\n{}", &config[..at], &config[at..])
}

fn broken_machine() -> Sandbox {
    cowork(&with_token("${ACME_TOKEN}"), &founding_log("09:00"))
}

#[test]
fn the_steps_give_valid_json_and_lose_nothing() {
    for before in [
        "",
        "{}",
        "{\"theme\": \"dark\"}",
        "{\r\n  \"theme\": \"dark\"\r\n}",
        "{\"mcpServers\":{}}",
        "{\n  \"mcpServers\": {\n  },\n  \"theme\": \"dark\"\n}",
        "{\"a\": {}, \"mcpServers\": {\"notes\": {\"command\": \"notes\"}}}",
        "{\n  \"mcpServers\":\n  {\n    \"notes\": {\"command\": \"notes\"}\n  }\n}",
    ] {
        let sandbox = broken_machine();
        if !before.is_empty() {
            sandbox.write(DESKTOP_CONFIG, before);
        }
        let after = follow(sandbox.diagnose().text("/findings/0/fixes/0"), before);
        let mut wanted: Value = serde_json::from_str(before).unwrap_or_default();
        wanted["mcpServers"]["acme"] = json!({ "command": "npx", "args": ["-y", "acme-mcp"], "env": { "ACME_TOKEN": "<your token>" } });
        assert_eq!(serde_json::from_str::<Value>(&after).ok(), Some(wanted), "{after}");
    }
}

#[test]
fn the_next_run_sees_a_blank_left_in_and_then_that_it_worked() {
    let sandbox = broken_machine();
    let config = follow(sandbox.diagnose().text("/findings/0/fixes/0"), "");
    sandbox.write(
        MAIN_LOG,
        founding_log("09:00") + &founding_log("10:00") + &pool_connects("10:00", "acme"),
    );

    let report = sandbox.write(DESKTOP_CONFIG, &config).diagnose();
    assert_eq!(report.findings()[0], "error credential-missing acme ACME_TOKEN");

    let report = sandbox.write(DESKTOP_CONFIG, config.replace("your token", "s3cret")).diagnose();
    assert!(report.findings().contains(&"warning credential-malformed acme ACME_TOKEN".to_owned()));

    let report =
        sandbox.write(DESKTOP_CONFIG, config.replace("<your token>", "made-up")).diagnose();
    assert_eq!(
        (report.verdict(), report.findings()),
        ("healthy", vec![FOUNDING_CASE.replace("error", "note")])
    );
}

#[test]
fn the_plugins_root_becomes_a_real_path() {
    let entry = json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"], "env": { "ACME_TOKEN": "${ACME_TOKEN}" } });
    let sandbox = cowork(&config(entry), &founding_log("09:00"));
    sandbox.write(&format!("{DATA}/{PLUGIN}/server.js"), "");
    let fix =
        sandbox.diagnose_as(mcpwhy::base::Os::Windows, &[]).text("/findings/0/fixes/0").to_owned();
    assert!(fix.contains("plugin_01Acme/server.js"), "{fix}");
}

#[test]
fn the_second_fix_is_understood_once_it_is_in_place() {
    let report = broken_machine().diagnose();
    let fix = report.text("/findings/0/fixes/1");
    assert!(
        fix.contains("not in Cowork itself") && fix.contains("ACME_TOKEN=<your token>"),
        "{fix}"
    );
    assert!(report.text("/findings/0/fixes/2").contains("stays broken"));

    let config = fix
        .split_once("instead:\n")
        .unwrap()
        .1
        .replace("<your full path to mcpwhy>", "C:/bin/mcpwhy.exe");
    let sandbox = cowork(
        &with_token("${ACME_TOKEN}"),
        &(founding_log("10:00") + &pool_connects("10:00", "acme")),
    );
    assert_eq!(sandbox.write(DESKTOP_CONFIG, config).diagnose().verdict(), "healthy");
}

#[cfg(unix)]
#[test]
fn the_fix_names_what_is_really_wrong() {
    for (entry, said, words) in [
        (json!({ "command": "ACME_TOKEN=made-up", "args": ["npx"] }), "", "Move that variable"),
        (json!({ "command": "./run.sh" }), "", "LF line ends"),
        (
            json!({ "command": "npx", "args": ["acme", "${workspaceFolder}"] }),
            "",
            "a dot stands for",
        ),
        (
            json!({ "command": "npx", "args": ["acme", "Europe/Pariss"] }),
            "Error: no zone 'Europe/Pariss'",
            "Correct the 2nd item",
        ),
        (
            json!({ "command": "./python", "args": ["-m", "acme"], "cwd": "/srv" }),
            "No module named acme",
            "PYTHONPATH",
        ),
        (
            json!({ "command": "npx", "env": { "API_KEY": "${KEY}" } }),
            "Error: 401 Unauthorized",
            "this shell has KEY",
        ),
    ] {
        let sandbox = Sandbox::with(&[(".claude.json", &config(entry))]);
        sandbox.install("python").install("run.sh").write("run.sh", "#!/bin/sh\r\n");
        if !said.is_empty() {
            let stderr = format!("Server stderr: {said}");
            sandbox.write_code_log(&code_log(
                "09:00",
                &[("error", &stderr), ("error", "Connection failed")],
            ));
        }
        let report = sandbox.diagnose_as(mcpwhy::base::Os::Linux, &[("KEY", "made-up-key")]);
        let told =
            format!("{} {}", report.text("/findings/0/fixes/0"), report.0["findings"][0]["notes"]);
        assert!(told.contains(words), "{told}");
    }
}
