//! A fix must fit the kind of server, its owner, its entry and its system. Each paste is constructed.

use serde_json::json;

use crate::logs::config;
use crate::sandbox::{Sandbox, paste};

/// The first finding's cause, and its message with its first fix.
fn advice(text: &str) -> (String, String) {
    let report = paste(text);
    (
        report.text("/findings/0/cause").to_owned(),
        format!("{} {}", report.text("/findings/0/message"), report.text("/findings/0/fixes/0")),
    )
}

#[track_caller]
fn assert_advises(text: &str, cause: &str, says: &str, never_says: &str) {
    let (found, words) = advice(text);
    assert!(
        found == cause && words.contains(says) && !words.contains(never_says),
        "{found}: {words}"
    );
}

fn remote(failure: &str) -> String {
    format!(
        "[DEBUG] MCP server \"acme\": HTTP transport initialized: url=https://a.example/mcp\n[DEBUG] MCP server \"acme\": Starting connection with timeout of 30000ms\n[DEBUG] MCP server \"acme\": {failure}\n"
    )
}

fn local(stderr: &str) -> String {
    format!(
        "[ERROR] MCP server \"acme\" Server stderr: {stderr}\n[ERROR] MCP server \"acme\" Connection failed: MCP error -32000: Connection closed\n"
    )
}

#[test]
fn the_kind_of_server_chooses_the_fix() {
    assert_advises(
        &remote("Connection failed: connection timed out after 30000ms"),
        "startup-timeout",
        "address",
        "terminal",
    );
    assert_advises(
        &remote("Connection failed: needs authentication"),
        "oauth-required",
        "claude mcp login acme",
        "Connectors",
    );
    assert_advises(
        "Couldn't reach the MCP server. Reference: 'ofid_00aa11bb22cc33dd'",
        "unreachable",
        "must be public",
        "VPN",
    );
    assert_advises(
        "[812] Waiting for authorization...\n[812] Token exchange failed: HTTP 400",
        "oauth-broken",
        ".mcp-auth",
        "browser window",
    );
}

#[test]
fn an_extensions_user_is_not_told_to_edit_its_command() {
    assert_advises(
        "C:\\Users\\a\\AppData\\Roaming\\Claude\\Claude Extensions\\acme\nspawn uv ENOENT",
        "command-not-found",
        "install.ps1",
        "\"command\"",
    );
}

#[test]
fn the_thing_that_failed_is_named() {
    let cached = "Error: Cannot find module './a.js'\n- /home/a/.npm/_npx/00aa11bb22cc33dd/node_modules/b/index.js";
    assert_advises(cached, "module-not-found", "_npx/00aa11bb22cc33dd", "build");
    assert_advises(
        &local("npm error code E403"),
        "install-failed",
        "npm config get registry",
        "scope",
    );
    assert_advises(
        &local("Error: Cannot find module '/srv/acme/dist/index.js'"),
        "module-not-found",
        "cd /srv/acme\n",
        "cache",
    );
}

#[test]
fn the_furthest_stage_of_a_sign_in_decides() {
    let text =
        "Status: needs authentication\nGot new credentials, but acme rejected them on reconnect.";
    assert_advises(text, "oauth-broken", "refuses the token", "needs you to sign in");
}

#[test]
fn an_entry_is_linted_in_a_command_and_in_a_list() {
    assert_advises(
        "$ claude mcp add acme -- npx mcp-remote a.example/mcp",
        "config-invalid",
        "https://a.example",
        "stdin",
    );
    assert_advises(
        "acme: cmd C:/ npx acme-mcp - ✗ Failed to connect",
        "command-not-found",
        "\"/c\"",
        "stdin",
    );
}

#[test]
fn what_an_entry_has_is_not_asked_for_again() {
    let entry = |package: &str| config(json!({ "command": "npx", "args": [package] }));
    let refused = local("Unsupported protocol version: 2025-11-25");
    assert_advises(
        &format!("{}\n{refused}", entry("acme-mcp@1.2.0")),
        "protocol-mismatch",
        "`acme-mcp@latest`",
        "1.2.0",
    );
    assert_advises(
        &format!("{}\n{refused}", entry("acme-mcp@latest")),
        "protocol-mismatch",
        "author",
        "@latest",
    );
}

#[test]
fn a_timer_that_fired_late_blames_no_download() {
    let late = |waited| {
        format!(
            "[DEBUG] MCP server \"acme\": Connection timeout triggered after {waited}ms (limit: 30000ms)"
        )
    };
    assert_advises(&late(412_000), "startup-timeout", "slept", "download");
    assert_advises(&late(30_020), "startup-timeout", "download", "slept");
}

#[test]
fn a_bundle_knows_that_a_password_needs_encoding_and_does_not_hold_it() {
    let entry = config(
        json!({ "command": "npx", "args": ["db-mcp", "postgres://app:Wint3r#m00n@db/shop"] }),
    );
    let sandbox = Sandbox::with(&[("ticket/claude_desktop_config.json", &entry)]);
    sandbox.run(&["bundle", "ticket", "--output", "sent.zip"]);
    let done = sandbox.run(&["sent.zip", "--format", "json"]);
    assert_eq!(done.report().faults(), ["warning credential-malformed acme"]);
    assert!(!done.out.contains("Wint3r") && !done.out.contains("m00n"));
}

#[test]
fn check_fix_ships_the_launcher_once_and_a_dry_run_changes_nothing() {
    let entry = config(
        json!({ "command": "npx", "args": ["-y", "acme-mcp"], "env": { "KEY": "${ACME_KEY}", "MODE": "eu" } }),
    );
    let sandbox = Sandbox::with(&[
        ("p/.claude-plugin/plugin.json", r#"{"name": "kit"}"#),
        ("p/.mcp.json", &entry),
    ]);
    assert_eq!(sandbox.run(&["check", "p", "--fix", "--dry-run"]).code, 1);
    assert!(sandbox.read("p/.mcp.json") == entry && !sandbox.path("p/mcp-launcher.cjs").exists());

    let done = sandbox.run(&["check", "p", "--fix"]);
    assert!(done.code == 0 && done.out.contains("ACME_KEY=<your key>"), "{done:?}");
    let fixed = sandbox.read("p/.mcp.json");
    let args = [
        "${CLAUDE_PLUGIN_ROOT}/mcp-launcher.cjs",
        ".kit.env",
        "KEY=ACME_KEY",
        "--",
        "npx",
        "-y",
        "acme-mcp",
    ];
    assert_eq!(
        fixed.parse::<serde_json::Value>().unwrap()["mcpServers"]["acme"],
        json!({ "command": "node", "args": args, "env": { "MODE": "eu" } })
    );
    sandbox.run(&["check", "p", "--fix"]);
    assert_eq!(sandbox.read("p/.mcp.json"), fixed);
}

#[test]
fn check_fixes_every_plugin_of_a_large_marketplace() {
    let sandbox = Sandbox::new();
    for number in 0..210 {
        sandbox.write(
            &format!("m/{number}/.claude-plugin/plugin.json"),
            format!(r#"{{"name": "kit{number}"}}"#),
        );
        sandbox.write(
            &format!("m/{number}/.mcp.json"),
            config(json!({ "command": "npx", "args": ["-y", "a"], "env": { "KEY": "${KEY}" } })),
        );
    }
    assert_eq!(sandbox.run(&["check", "m", "--fix"]).code, 0);
}

#[test]
fn check_fails_a_plugin_that_claude_code_does_not_load() {
    for manifest in [
        json!({ "name": "my kit" }),
        json!({ "name": "kit", "userConfig": { "a": { "type": "string" } } }),
    ] {
        let sandbox = Sandbox::with(&[
            ("p/.claude-plugin/plugin.json", &manifest.to_string()),
            ("p/.mcp.json", &config(json!({ "command": "npx" }))),
        ]);
        assert_eq!(sandbox.report(&["check", "p"]).faults(), ["error config-invalid"]);
    }
}
