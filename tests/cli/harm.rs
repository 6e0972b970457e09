//! `mcpwhy fix --yes` gives no secret away, starts nothing new, and claims nothing that it has not earned.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::logs::*;
use crate::repair::{GLOBAL, SHARED, TOKEN, entry, fix, with_file};
use crate::sandbox::{Sandbox, demo_server};

const DESKTOP: &str = ".config/Claude/claude_desktop_config.json";

fn server(env: Value) -> Value {
    json!({ "command": demo_server(), "env": env })
}

fn approved(entry: Value) -> Sandbox {
    let sandbox = with_file(SHARED, &config(entry));
    sandbox.write("claude/settings.json", r#"{"enableAllProjectMcpServers":true}"#);
    sandbox
}

fn log_refusal(sandbox: &Sandbox, error: &str) {
    let failure = format!("Tool 'whoami' failed after 0s: {error}");
    sandbox.write_code_log(&code_log(
        "09:00",
        &[("debug", "Calling MCP tool: whoami"), ("debug", &failure)],
    ));
}

/// Runs `fix --yes`, which must leave the file as it is and give this reason.
fn assert_left(sandbox: &Sandbox, file: &str, reason: &str) {
    let (before, run) = (sandbox.read(file), fix(sandbox, &["--yes"]));
    let said = run.out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(run.code == 1 && said.contains(reason), "{run:?}");
    assert_eq!(sandbox.read(file), before);
}

#[test]
fn a_personal_path_goes_into_the_users_own_copy_whose_drift_is_noted() {
    let sandbox = approved(json!({ "command": "acme-mcp", "args": ["--one"] }));
    let teams = sandbox.install(".nvm/versions/node/v20.1.0/bin/acme-mcp").read(SHARED);
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    assert!(sandbox.read(SHARED) == teams && sandbox.read(GLOBAL).contains(".nvm"));
    let notes_drift = || sandbox.run_here(&[], &[]).out.contains("Your own copy");
    assert!(!notes_drift());
    sandbox.write(SHARED, teams.replace("--one", "--two"));
    assert!(notes_drift());
}

#[test]
fn no_step_sends_a_value_to_the_settings() {
    let sandbox = approved(server(json!({ "CRM_TOKEN": "${CRM_TOKEN}" })));
    let shown = sandbox.run_here(&[], &["--verbose"]).out;
    assert!(shown.contains("export CRM_TOKEN=") && !shown.contains("settings.json"), "{shown}");
}

#[test]
fn a_secret_goes_unasked_into_no_file_that_is_tracked_or_open() {
    let text = config(server(json!({ "ACME_TOKEN": "<your token>" })));
    let tracked = with_file(DESKTOP, &text);
    tracked.write(".config/.git/index", "DIRC\0\0\0\u{2}Claude/claude_desktop_config.json\0");
    assert_left(&tracked, DESKTOP, "which git tracks");
    tracked.write(".config/.git/index", "DIRC\0\0\0\u{2}other\0");
    assert_eq!(fix(&tracked, &["--yes"]).code, 0);

    let open = with_file(DESKTOP, &text);
    for path in open.path(DESKTOP).ancestors().take(5) {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    assert_left(&open, DESKTOP, "other users of this machine can read");
}

#[test]
fn a_token_in_an_address_does_not_become_an_argument() {
    let url = "https://example.com/s/Zk3q9XvB7mT2wLp8RcYd41/mcp";
    assert_left(&with_file(DESKTOP, &config(json!({ "url": url }))), DESKTOP, "Still to be fixed");
}

#[test]
fn a_server_in_a_projects_unread_file_is_not_given_to_the_host() {
    let file = "proj/.claude/settings.json";
    let sandbox = with_file(file, &config(server(json!({ "A": "b" }))));
    assert_left(&sandbox, file, "that it does not run so far");
    assert!(!sandbox.path(GLOBAL).exists());
}

#[test]
fn parked_entries_are_no_fault() {
    let group = json!({ "acme": server(json!({})) });
    for parked in [
        json!({ "mcpServers": {}, "_mcpServers": group }),
        json!({ "mcpServers2": group }),
        json!({ "mcpServers": { "_disabled": group } }),
    ] {
        let sandbox = with_file(DESKTOP, &parked.to_string());
        assert_eq!(
            (fix(&sandbox, &["--yes"]).code, sandbox.read(DESKTOP)),
            (0, parked.to_string())
        );
    }
}

#[test]
fn another_project_is_edited_only_from_its_own_folder() {
    let mut sandbox = approved(server(json!({ "PORT": 80 })));
    let log = json!({ "debug": "Starting connection", "timestamp": "2026-10-15T09:00:00.000Z", "cwd": sandbox.cwd });
    sandbox.write_code_log(&format!("{log}\n")).write("Downloads/a", "");
    sandbox.cwd = sandbox.path("Downloads");
    assert_left(&sandbox, SHARED, "which is not this folder's");
}

#[test]
fn only_the_credential_that_the_error_names_is_replaced() {
    let sandbox =
        with_file(GLOBAL, &config(server(json!({ "ACME_TOKEN": "old-1", "MODEL_KEY": "old-2" }))));
    log_refusal(&sandbox, "401 Unauthorized");
    assert_left(&sandbox, GLOBAL, "does not say which");
    log_refusal(&sandbox, "401 Unauthorized: ACME_TOKEN is invalid");
    assert_eq!(
        sandbox.run_here(&[("ACME_TOKEN", TOKEN), ("MODEL_KEY", "new-2")], &["fix", "--yes"]).code,
        0
    );
    assert_eq!(
        entry(&sandbox, GLOBAL)["env"],
        json!({ "ACME_TOKEN": TOKEN, "MODEL_KEY": "old-2" })
    );
}

#[test]
fn another_servers_token_is_not_taken() {
    for others in [TOKEN, "${ACME_TOKEN}"] {
        let servers = json!({ "acme": server(json!({ "ACME_TOKEN": "old-1" })), "home": server(json!({ "ACME_TOKEN": others })) });
        let sandbox = with_file(GLOBAL, &json!({ "mcpServers": servers }).to_string());
        log_refusal(&sandbox, "401 Unauthorized");
        assert_left(&sandbox, GLOBAL, "meant for server \"home\"");
    }
}

#[test]
fn the_shells_own_variables_are_no_login() {
    let text = config(server(json!({ "PWD": "<your password>" })));
    let sandbox = with_file(DESKTOP, &text);
    assert_eq!(sandbox.run_here(&[("PWD", "/somewhere")], &["fix", "--yes"]).code, 1);
    assert_eq!(sandbox.read(DESKTOP), text);
}

#[test]
fn an_edit_must_address_the_faults_own_evidence() {
    let sandbox = with_file(
        GLOBAL,
        &config(json!({ "command": demo_server(), "args": ["--root /usr", "--verbos"] })),
    );
    let error = "Server stderr: error: unrecognized arguments: --verbos";
    sandbox.write_code_log(&code_log(
        "09:00",
        &[("error", error), ("error", "Connection failed: Connection closed")],
    ));
    assert_left(&sandbox, GLOBAL, "left acme");
}

#[test]
fn the_record_counts_only_while_the_entry_holds_the_edit_and_hides_the_old_value() {
    let broken = config(server(json!({ "ACME_TOKEN": "WinterHarbor" })));
    let sandbox = with_file(GLOBAL, &broken);
    log_refusal(&sandbox, "401 Unauthorized: WinterHarbor was refused");
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    let shown = sandbox.run_here(&[], &[]).out;
    assert!(shown.contains("Only a restart") && !shown.contains("Harbor"), "{shown}");
    assert!(!sandbox.write(GLOBAL, &broken).run_here(&[], &[]).out.contains("Only a restart"));
}

#[test]
fn the_last_line_speaks_of_all_servers() {
    let servers = json!({ "acme": server(json!({ "PORT": 80 })), "other": { "command": "" } });
    let sandbox = with_file(GLOBAL, &json!({ "mcpServers": servers }).to_string());
    let run = fix(&sandbox, &["--yes", "--server", "acme"]);
    assert!(
        run.out.contains("edited  acme")
            && run.out.lines().last().unwrap().contains("other servers have 1 fault"),
        "{run:?}"
    );
}
