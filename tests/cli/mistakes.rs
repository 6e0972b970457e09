//! Mistakes in a user's own set-up for Claude Code, each with the words that the real client logs.

use serde_json::{Value, json};

use crate::logs::*;
use crate::sandbox::{Report, Sandbox, demo_server};

const GLOBAL: &str = ".claude.json";
const CLOSED: (&str, &str) = ("error", "Connection failed: Connection closed");
const CONNECTED: (&str, &str) = ("debug", "Successfully connected");
const NO_TOKEN: (&str, &str) =
    ("error", "Server stderr: Error: ACME_TOKEN environment variable is required");
const NO_SIGN_IN: (&str, &str) =
    ("error", "Connection failed: Dynamic Client Registration rejected (HTTP 404): Not Found");
const CALLED: (&str, &str) = ("debug", "Calling MCP tool: whoami");
const REFUSED: (&str, &str) = ("debug", "Tool 'whoami' failed after 0s: 401 Bad credentials");

fn machine(entry: Value, log: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::in_project();
    sandbox.write(GLOBAL, config(entry)).write_code_log(&code_log("09:00", log));
    sandbox
}

fn diagnose(sandbox: &Sandbox) -> Report {
    sandbox.report(&[])
}

fn local(key: &str, value: Value) -> Value {
    json!({ "command": demo_server(), key: value })
}

#[test]
fn the_mistake_itself_is_named() {
    let token = json!({ "ACME_TOKEN": "made-up-7c1d" });
    let url = "https://example.com/mcp";
    for (entry, log, cause, words) in [
        (
            local("environment", token.clone()),
            &[NO_TOKEN, CLOSED][..],
            "credential-missing",
            "under \"environment\"",
        ),
        (
            local("args", json!(["-e", "ACME_TOKEN=made-up-7c1d"])),
            &[NO_TOKEN, CLOSED],
            "credential-missing",
            "among its arguments",
        ),
        (
            json!({ "type": "http", "url": url, "env": token }),
            &[NO_SIGN_IN],
            "credential-missing",
            "never gets",
        ),
        (
            json!({ "command": "npx", "args": ["mcp-remote", url, "--header", "Authorization Bearer made-up-7c1d"] }),
            &[NO_SIGN_IN],
            "credential-malformed",
            "no colon",
        ),
        (
            local("env", json!({ "ACME_TOKEN": "\"made-up-7c1d\"" })),
            &[CONNECTED, CALLED, REFUSED],
            "credential-malformed",
            "quotes of its own",
        ),
        (
            json!({ "command": "cd", "args": ["/usr", "&&", "node", "a.js"] }),
            &[CLOSED],
            "command-not-found",
            "meant for a shell",
        ),
        (
            json!({ "command": "node", "args": ["/a.js --password made-up-7c1d"] }),
            &[CLOSED],
            "module-not-found",
            "and its arguments",
        ),
        (
            local("args", json!(["/usr,/etc"])),
            &[
                ("error", "Server stderr: Error: None of the specified directories are accessible"),
                CLOSED,
            ],
            "path-not-found",
            "several paths",
        ),
    ] {
        let sandbox = machine(entry, log);
        let report = diagnose(&sandbox);
        assert_eq!(sandbox.run(&["bundle", "--output", "sent.zip"]).code, 0);
        assert_eq!(sandbox.report(&["sent.zip"]).faults(), report.faults(), "{words}");
        assert_eq!(
            (report.faults().len(), report.text("/findings/0/cause")),
            (1, cause),
            "{words}"
        );
        assert!(report.text("/findings/0/message").contains(words), "{:#}", report.0);
        assert!(!report.0.to_string().contains("made-up-7c1d"), "{:#}", report.0);
    }
}

#[test]
fn a_variables_name_in_place_of_a_key_explains_a_refusal_unless_the_flag_asks_for_a_name() {
    for (flag, fault) in [
        ("--token", "error credential-malformed acme"),
        ("--token-from", "error auth-rejected acme"),
        ("--env-key", "error auth-rejected acme"),
        ("--db2-password", "error credential-malformed acme"),
    ] {
        let entry = json!({ "command": demo_server(), "args": [flag, "ACME_TOKEN"], "env": { "ACME_TOKEN": "made-up-7c1d" } });
        assert_eq!(diagnose(&machine(entry, &[CONNECTED, CALLED, REFUSED])).faults(), [fault]);
    }
}

#[test]
fn a_refused_option_is_not_moved_into_an_env_that_stays_on_this_machine() {
    let refused = [("error", "Server stderr: error: unknown option '-e'"), CLOSED];
    for (words, is_moved) in [
        (json!(["-e", "http_proxy=x"]), true),
        (json!(["far-host", "server", "-e", "MODE=x"]), false),
    ] {
        let out = machine(local("args", words), &refused).run(&[]).out;
        assert_eq!(out.contains("move the variable"), is_moved, "{out}");
        assert!(!out.contains("Remove `-e`"), "{out}");
    }
}

#[test]
fn a_variable_after_an_image_is_moved_in_front_of_it() {
    let entry = json!({ "command": "docker", "args": ["run", "-i", "acme/box", "-e", "ACME_TOKEN=made-up-7c1d"] });
    let sandbox = machine(entry, &[NO_TOKEN, CLOSED]);
    let report = diagnose(sandbox.install("../bin/docker"));
    assert!(report.text("/findings/0/fixes/0").contains("in front of the image's name"));
}

#[test]
fn a_value_in_an_odd_place_is_no_fault_while_the_server_works() {
    let worked = [CONNECTED, CALLED, ("debug", "Tool 'whoami' completed successfully in 5ms")];
    for entry in [
        local("environment", json!({ "ACME_TOKEN": "made-up-7c1d" })),
        local("env", json!({ "ACME_TOKEN": "'made-up-7c1d'" })),
        local("args", json!(["/usr,/etc"])),
    ] {
        assert_eq!(diagnose(&machine(entry, &worked)).verdict(), "healthy");
    }
}

#[test]
fn variables_under_another_key_need_only_a_restart_after_the_fix() {
    for log in [&[NO_TOKEN, CLOSED][..], &[CONNECTED, CALLED, REFUSED]] {
        let sandbox = machine(local("environment", json!({ "ACME_TOKEN": "made-up-7c1d" })), log);
        let (before, run) = (sandbox.read(GLOBAL), sandbox.run(&["fix", "--yes"]));
        assert!(run.code == 0 && run.out.contains("but for a restart"), "{run:?}");
        assert_eq!(sandbox.read(GLOBAL), before.replace("\"environment\"", "\"env\""));
    }
}

#[test]
fn a_rule_that_denies_every_tool_is_a_fault() {
    for (rule, is_fault) in [
        ("mcp__acme", true),
        ("mcp__acme__*", true),
        ("mcp__*", true),
        ("mcp__acme__whoami", false),
        ("mcp__acme__delete_*", false),
        ("mcp__Acme", false),
        ("mcp__ac", false),
    ] {
        let sandbox = machine(local("args", json!([])), &[CONNECTED]);
        sandbox.write(
            ".claude/settings.json",
            json!({ "permissions": { "deny": [rule] } }).to_string(),
        );
        assert_eq!(sandbox.run(&["bundle", "--output", "sent.zip"]).code, 0);
        for report in [diagnose(&sandbox), sandbox.report(&["sent.zip"])] {
            assert_eq!(
                report.faults(),
                Vec::from_iter(is_fault.then_some("warning no-tools acme")),
                "{rule}"
            );
        }
    }
}

#[test]
fn what_is_not_found_counts_where_the_caller_cannot_have_asked_for_it() {
    let success = [
        ("debug", "Calling MCP tool: list"),
        ("debug", "Tool 'list' completed successfully in 5ms"),
    ];
    for (error, times, later, verdict) in [
        ("Tracker API 404: Not Found", 2, &[][..], "problems"),
        ("Tracker API 404: Not Found", 1, &[], "healthy"),
        ("Tracker API 404: Not Found", 2, &success, "healthy"),
        ("GET https://example.com/issues/7: 404 Not Found", 2, &[], "healthy"),
        ("ENOENT: no such file or directory, open 'token.json'", 3, &[], "problems"),
        ("ENOENT: no such file or directory, open 'token.json'", 3, &success, "healthy"),
        ("/bin/sh: 1: ffmpeg: not found", 1, &[], "problems"),
        ("Invalid result for tools/call: [{\"message\": \"Invalid input\"}]", 1, &[], "problems"),
    ] {
        let failure = format!("Tool 'whoami' failed after 0s: {error}");
        let log = [&[CONNECTED], &*[CALLED, ("debug", &failure)].repeat(times), later].concat();
        assert_eq!(
            diagnose(&machine(local("args", json!([])), &log)).verdict(),
            verdict,
            "{error}"
        );
    }
}

#[test]
fn a_script_beside_the_config_is_missed_from_a_subfolder() {
    let mut sandbox = Sandbox::in_project();
    sandbox.write("proj/.mcp.json", config(json!({ "command": "node", "args": ["tools/a.js"] })));
    sandbox.write(".claude/settings.json", r#"{"enableAllProjectMcpServers":true}"#);
    sandbox.cwd = sandbox.write("proj/tools/a.js", "").path("proj/tools");
    let report = diagnose(sandbox.write_code_log(&code_log("09:00", &[CLOSED])));
    assert!(report.text("/findings/0/fixes/0").starts_with("Start claude in"), "{:#}", report.0);
}

#[test]
fn python3_takes_the_place_of_a_python_that_is_nowhere() {
    let sandbox = Sandbox::with(&[(GLOBAL, &config(json!({ "command": "python" })))]);
    let report = sandbox.install("../bin/python3").diagnose_as(mcpwhy::base::Os::Linux, &[]);
    assert_eq!(report.0["findings"][0]["fixable"], true);
    assert!(report.text("/findings/0/fixes/0").contains("bin/python3"), "{:#}", report.0);
}

#[test]
fn a_refused_key_is_not_blamed_on_a_leftover() {
    let token = json!({ "ACME_TOKEN": "made-up-7c1d" });
    let entry = json!({ "command": demo_server(), "env": token, "environment": token });
    let companion = "Tool 'whoami' failed after 0s: Could not connect to Acme: 401 Unauthorized. Make sure Acme is running";
    for refusal in [REFUSED, ("debug", companion)] {
        let report = diagnose(&machine(entry.clone(), &[CONNECTED, CALLED, refusal]));
        assert_eq!(report.faults(), ["error auth-rejected acme"]);
    }
}

#[test]
fn an_env_that_holds_anything_is_not_removed_to_make_room() {
    const FILE: &str = ".config/Claude/claude_desktop_config.json";
    let text = config(
        json!({ "command": demo_server(), "env": "MODE=slow", "environment": { "ACME_TOKEN": "made-up-7c1d" } }),
    );
    let log = "2026-10-15T09:00:00.000Z [acme] [info] Initializing server...\n\
        Error: ACME_TOKEN environment variable is required\n\
        2026-10-15T09:00:01.000Z [acme] [error] Server disconnected.\n";
    let sandbox = Sandbox::with(&[(FILE, &text), (".config/Claude/logs/mcp-server-acme.log", log)]);
    let run = sandbox.run(&["fix", "--yes"]);
    assert_eq!((run.code, sandbox.read(FILE)), (1, text), "{run:?}");
}

#[test]
fn a_bare_404_counts_across_launches() {
    let launch = |log: ServerLog| log.handshake().call("Request failed with status code 404", true);
    let log = launch(launch(ServerLog::starting("09:00")).start("10:00"));
    assert_eq!(log.sandbox().diagnose().faults(), ["warning call-failed acme"]);
}

#[test]
fn sse_that_has_failed_at_an_address_for_http_is_mended() {
    let refusal = ("error", "Connection failed: SSE error: Non-200 status code (405)");
    let sandbox = machine(json!({ "type": "sse", "url": "https://example.com/mcp" }), &[refusal]);
    let (before, run) = (sandbox.read(GLOBAL), sandbox.run(&["fix", "--yes"]));
    assert_eq!(
        (run.code, sandbox.read(GLOBAL)),
        (0, before.replace("\"sse\"", "\"http\"")),
        "{run:?}"
    );
}
