//! `mcpwhy check`.

use serde_json::{Value, json};

use crate::logs::*;
use crate::sandbox::Sandbox;

fn plugin(config: &str) -> Sandbox {
    let manifest = json!({ "name": "acme-tools", "userConfig": { "key": { "title": "Key", "sensitive": true } } });
    Sandbox::with(&[
        ("plugins/a/.mcp.json", config),
        ("plugins/a/.claude-plugin/plugin.json", &manifest.to_string()),
    ])
}

fn faults(entry: Value, options: &[&str]) -> Vec<String> {
    plugin(&config(entry)).report(&[&["check"], options].concat()).faults()
}

#[test]
fn the_table_says_what_a_reference_becomes_in_each_host() {
    let report = plugin(&with_env(json!({ "ACME_TOKEN": "${ACME_TOKEN}", "ROOT": "${CLAUDE_PLUGIN_ROOT}", "DATA": "${CLAUDE_PLUGIN_DATA}", "KEY": "${user_config.key}", "DIR": "${APPDATA}" }))).report(&["check"]);
    let row = |row: &Value| {
        Vec::from_iter(
            row["hosts"].as_array().unwrap().iter().map(|cell| cell["becomes"].as_str().unwrap()),
        )
        .join(" | ")
    };
    assert_eq!(
        Vec::from_iter(report.items("/references").iter().map(row)),
        [
            "fine if set | left as written | left as written",
            "fine | fine | fine",
            "fine | fine | left as written",
            "fine if set | no value | server dropped",
            "fine if set | Windows only | Windows only",
        ]
    );
}

#[test]
fn each_kind_of_fault_is_found() {
    for (env, fault) in [
        (json!({ "PYTHONPATH": "src" }), "error env-reserved acme PYTHONPATH"),
        (json!({ "NO_PROXY": "x" }), "warning env-reserved acme NO_PROXY"),
        (json!({ "KEY": "%ACME_KEY%" }), "error placeholder-syntax acme ACME_KEY"),
        (json!({ "DIR": "${HOME}/acme" }), "warning env-not-expanded acme HOME"),
        (json!({ "PORT": 80 }), "error config-invalid acme"),
    ] {
        assert_eq!(faults(json!({ "command": "npx", "env": env }), &[]), [fault]);
    }
    let undeclared = json!({ "command": "npx", "args": ["${user_config.typo}"] });
    assert_eq!(
        faults(undeclared, &["--host", "claude-code"]),
        ["error user-config-unset acme user_config.typo"]
    );
}

#[test]
fn what_works_is_not_flagged() {
    for entry in [
        json!({ "command": "wsl.exe", "args": ["node", "$HOME/acme.js", "--filter", "%test%"] }),
        json!({ "command": "sh", "args": ["-c", "DIR=/tmp; exec acme \"$DIR\" ${DIR}"] }),
        json!({ "command": "npx", "args": ["mcp-remote", "https://example.com", "--header", "X-Team:${TEAM}"], "env": { "TEAM": "a" } }),
        json!({ "type": "http", "url": "https://example.com", "headers": { "Authorization": "Bearer ${ACME_TOKEN}" } }),
        json!({ "command": "mcpwhy", "args": ["wrap", "--env-file", "~/.acme.env", "--", "acme"], "env": { "ACME_TOKEN": "${ACME_TOKEN}" } }),
    ] {
        assert_eq!(plugin(&config(entry.clone())).run(&["check"]).code, 0, "{entry}");
    }
}

#[test]
fn options_narrow_the_check() {
    let sandbox = plugin(&with_env(json!({ "DIR": "${HOME}" })));
    let code = |options: &[&str]| sandbox.run(&[&["check"], options].concat()).code;
    assert_eq!([code(&["--os", "windows"]), code(&["--os", "macos,linux"])], [1, 0]);
    assert_eq!([code(&["--host", "cowork-local"]), code(&["--host", "claude-code"])], [1, 0]);
    assert_eq!(
        [code(&["--allow", "env-not-expanded"]), code(&["--allow", "no-such-cause"])],
        [0, 2]
    );
}

#[test]
fn a_lone_config_counts_as_a_plugins_and_no_plugin_is_no_pass() {
    let report = Sandbox::with(&[(".mcp.json", &with_token("${ACME_TOKEN}"))])
        .report(&["check", ".mcp.json"]);
    assert_eq!(report.findings(), [FOUNDING_CASE]);
    assert!(report.text("/notes/0").contains("judged as a plugin's"));
    assert_eq!(Sandbox::with(&[("package.json", "{}")]).run(&["check"]).code, 3);
}

#[test]
fn sarif_points_at_the_reference() {
    let sarif = plugin(&with_token("${ACME_TOKEN}")).run(&["check", "--format", "sarif"]).report();
    let result = &sarif.0["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["env-not-expanded", "error"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "plugins/a/.mcp.json" }, "region": { "startLine": 10, "startColumn": 24, "endLine": 10, "endColumn": 37 } })
    );
}

#[test]
fn a_relative_script_and_a_credential_in_clear_get_a_note() {
    let entry = json!({ "command": "node", "args": ["./server.js"], "env": { "ACME_TOKEN": "a3f9a2c1e7b4d4e8a9c2" } });
    let report = plugin(&config(entry)).report(&["check"]);
    assert!(
        report.text("/notes/0").contains("args.0 is a relative path")
            && report.text("/notes/1").contains("in clear")
    );
}

#[test]
fn a_bare_script_is_relative_only_to_an_interpreter() {
    let notes = |command| {
        plugin(&config(json!({ "command": command, "args": ["chart.js"] })))
            .report(&["check"])
            .items("/notes")
            .len()
    };
    assert_eq!([notes("node"), notes("npx")], [1, 0]);
}

#[test]
fn what_needs_a_shell_or_is_never_filled_in_is_a_warning() {
    let remote =
        |key: &str, value| json!({ "type": "http", "url": "https://example.com/mcp", key: value });
    for (entry, cause) in [
        (json!({ "command": "npx -y acme-mcp" }), "command-not-found"),
        (json!({ "command": "~/bin/acme" }), "command-not-found"),
        (remote("headersHelper", json!("sign ${user_config.key}")), "config-invalid"),
        (remote("oauth", json!({ "clientId": "${ID}" })), "config-invalid"),
    ] {
        assert_eq!(faults(entry, &[]), [format!("warning {cause} acme")]);
    }
    assert_eq!(
        faults(remote("oauth", json!({ "callbackPort": "${PORT}" })), &[]),
        ["error config-invalid acme"]
    );
    assert!(faults(json!({ "command": "/opt/My Tools/acme" }), &[]).is_empty());
}

#[test]
fn every_command_takes_a_server_in_any_case_or_by_its_plugin() {
    let sandbox = cowork(&with_token("${ACME_TOKEN}"), "");
    for name in ["ACME", "acme-tools", "plugin:acme-tools:acme"] {
        let with = |command: &[&str]| sandbox.report(&[command, &["--server", name]].concat());
        assert_eq!(with(&["--home", "."]).faults(), [FOUNDING_CASE], "{name}");
        assert_eq!(with(&["check", DATA]).faults(), [FOUNDING_CASE], "{name}");
        assert_eq!(with(&["servers", "--home", "."]).text("/servers/0/name"), "acme");
    }
}

#[test]
fn every_rule_is_applied_to_each_systems_override() {
    let on_macos = json!({ "command": "/Users/ann/bin/node", "args": ["${__dirname}/mac.js"], "env": { "API_KEY": "<your key>" } });
    let entry = json!({ "command": "node", "args": ["${__dirname}/main.js"], "platform_overrides": { "darwin": on_macos } });
    let manifest =
        json!({ "manifest_version": "0.3", "name": "acme", "server": { "mcp_config": entry } });
    let sandbox = Sandbox::with(&[("manifest.json", &manifest.to_string()), ("main.js", "")]);
    let faults = |options: &[&str]| sandbox.report(&[&["check"], options].concat()).faults();
    assert_eq!((faults(&[]).len(), faults(&["--os", "linux"]).len()), (3, 0));
    assert_eq!(faults(&[]), faults(&["--os", "macos"]));
}

#[test]
fn a_shipped_script_with_a_relative_path_cannot_start() {
    let sandbox = plugin(&config(json!({ "command": "node", "args": ["./server.js"] })));
    let report = sandbox.write("plugins/a/server.js", "").report(&["check"]);
    assert_eq!(report.faults(), ["warning module-not-found acme"]);
    assert!(report.text("/findings/0/fixes/0").contains("${CLAUDE_PLUGIN_ROOT}/"));
}
