//! Telling causes apart: root cause over symptom, the latest attempt, and no false alarms.

use crate::logs::*;
use crate::sandbox::Sandbox;

fn findings(log: ServerLog) -> Vec<String> {
    log.sandbox().diagnose().findings()
}

#[test]
fn a_crash_is_put_down_to_what_explains_it() {
    for (stderr, finding) in [
        ("Error: ACME_TOKEN environment variable is required", "error credential-missing acme ACME_TOKEN"),
        (
            "npm notice Access token expired\nnpm error 404 Not Found - GET https://example.com/acme-mcp",
            "error package-not-found acme",
        ),
        (
            "npm error code E407\nnpm error 407 Proxy Authentication Required - GET https://registry.example.com/a",
            "error unreachable acme",
        ),
        (
            "npm warn EBADENGINE Unsupported engine\nError: Directory /a does not exist",
            "error server-crashed acme",
        ),
        (
            "Warning: SENTRY_TOKEN is not set, telemetry disabled\nTypeError: a is null",
            "error server-crashed acme",
        ),
        ("auth failed\nError: unable to get local issuer certificate", "error tls-failure acme"),
        ("const a = b?.c\nSyntaxError: Unexpected token '.'", "error runtime-too-old acme"),
        ("401 Unauthorized: '${ACME_TOKEN}' is no valid token", "error env-not-expanded acme ACME_TOKEN"),
        (
            "ZodError: [\n  {\n    \"path\": [\n      \"ACME_API_KEY\"\n    ],\n    \"message\": \"Required\"\n  }\n]",
            "error credential-missing acme ACME_API_KEY",
        ),
        (
            "1 validation error for Settings\napi_token\n  Field required [type=missing, input_value={}]",
            "error credential-missing acme",
        ),
        (
            "  File \"s.py\", line 2\n    print('401 Unauthorized')\n    ^\nIndentationError: no",
            "error server-crashed acme",
        ),
        (
            "/s.js:2\nfail('Invalid API key')\n^\nReferenceError: fail is not defined",
            "error server-crashed acme",
        ),
        ("the flux capacitor gave up", "error server-crashed acme"),
    ] {
        assert_eq!(findings(ServerLog::starting("09:00").stderr(stderr).crash()), [finding]);
    }
}

#[test]
fn the_line_that_says_most_is_quoted() {
    for (telling, after) in [
        ("the flux capacitor gave up", "}\nNode.js v20.20.2"),
        ("Error: Cannot find module 'zod'", "  code: 'MODULE_NOT_FOUND',"),
    ] {
        let report = ServerLog::starting("09:00").stderr(telling).stderr(after).crash().sandbox().diagnose();
        assert_eq!(report.text("/findings/0/evidence/0/text"), telling);
    }
}

#[test]
fn an_unexpanded_reference_explains_a_refusal() {
    let sandbox = ServerLog::starting("09:00").handshake().call("401 Unauthorized", true).sandbox();
    assert_eq!(
        sandbox.write(DESKTOP_CONFIG, with_token("made-up")).diagnose().findings(),
        ["error auth-rejected acme"]
    );
    assert_eq!(
        sandbox.write(DESKTOP_CONFIG, with_token("${ACME_TOKEN}")).diagnose().findings(),
        [FOUNDING_CASE]
    );
}

#[test]
fn a_handshake_clears_a_failed_start_and_only_a_call_clears_a_refusal() {
    let crashed = ServerLog::starting("09:00").stderr("Error: Cannot find module 'zod'").crash();
    assert_eq!(findings(crashed.start("10:00").handshake()), ["resolved module-not-found acme"]);

    let restarted =
        || ServerLog::starting("09:00").handshake().call("401 Unauthorized", true).start("10:00").handshake();
    assert_eq!(findings(restarted()), ["error auth-rejected acme"]);
    assert_eq!(findings(restarted().call("3 projects", false)), ["resolved auth-rejected acme"]);
}

#[test]
fn a_local_time_in_an_unknown_zone_clears_nothing() {
    let sandbox = ServerLog::starting("09:00").stderr("Error: Cannot find module 'zod'").crash().sandbox();
    let connects = pool_connects("11:00", "acme");
    assert_eq!(sandbox.write(MAIN_LOG, &connects).diagnose().verdict(), "problems");
    let with_zone = main_line("09:00", "info", "Launching MCP Server: acme") + &connects;
    assert_eq!(sandbox.write(MAIN_LOG, with_zone).diagnose().verdict(), "healthy");
}

#[test]
fn a_copy_of_an_event_in_a_second_file_counts_once() {
    let log = ServerLog::starting("09:00").crash().start("10:00").crash();
    let copy = log.text.replace("[acme] [info]", "[info] [acme]").replace("[acme] [error]", "[error] [acme]");
    assert_eq!(
        log.sandbox().write(&format!("{DATA}/logs/mcp.log"), copy).diagnose().0["findings"][0]["count"],
        2
    );
}

#[test]
fn scary_words_in_a_healthy_log_raise_no_alarm() {
    let log = ServerLog::starting("09:00")
        .stderr("ERROR: no config file, using defaults\nWarning: SENTRY_DSN is not set")
        .handshake()
        .message("server", serde_json::json!({ "jsonrpc": "2.0", "id": 401, "error": { "code": -32601, "message": "Method not found" } }))
        .call("if (status == 401) throw new Error('Unauthorized')", false)
        .call("ENOENT: no such file or directory, open 'notes.txt'", true)
        .entry("info", "Shutting down server...")
        .crash();
    let report = log.sandbox().diagnose();
    assert_eq!((report.verdict(), report.text("/servers/0/stage")), ("healthy", "call-succeeded"));
}

#[test]
fn a_refused_key_and_a_sign_in_differ_by_the_headers_sent() {
    let with = |headers: &str| {
        let options = format!("HTTP transport options: {{\"headers\":{{{headers}}}}}");
        let log = code_log(
            "09:00",
            &[
                ("debug", &options),
                ("error", "Connection failed: Dynamic Client Registration rejected (HTTP 404): Not Found"),
            ],
        );
        Sandbox::with(&[("mcp-logs-acme/1.jsonl", &log)]).report(&["."]).findings()
    };
    assert_eq!(with("\"X-API-Key\":\"[REDACTED]\""), ["error auth-rejected acme"]);
    assert_eq!(with(""), ["error oauth-required acme"]);
}

#[test]
fn a_timeouts_fix_fits_the_host() {
    let log = code_log(
        "09:00",
        &[(
            "error",
            "Connection failed (CONNECT_TIMEOUT): MCP server \"acme\" connection timed out after 30000ms",
        )],
    );
    let in_code = Sandbox::with(&[("mcp-logs-acme/1.jsonl", &log)]).report(&["."]);
    let cancelled = serde_json::json!({ "method": "notifications/cancelled", "params": { "requestId": 0, "reason": "Request timed out" } });
    let in_desktop = ServerLog::starting("09:00").message("client", cancelled).crash().sandbox().diagnose();
    for (report, names_it) in [(in_code, true), (in_desktop, false)] {
        assert_eq!(report.findings(), ["error startup-timeout acme"]);
        assert_eq!(report.0["findings"][0]["fixes"].to_string().contains("MCP_TIMEOUT"), names_it);
    }
}

#[test]
fn a_filter_that_matches_nothing_is_inconclusive() {
    let sandbox = ServerLog::starting("09:00").crash().sandbox();
    let code = |option, value| sandbox.run(&[".", option, value]).code;
    assert_eq!([code("--server", "acme"), code("--server", "other")], [1, 3]);
    assert_eq!(
        [code("--since", "2026-10-14"), code("--since", "2026-10-17"), code("--since", "soon")],
        [1, 3, 2]
    );
}

#[test]
fn an_unexplained_failed_call_is_pointed_at_and_not_quoted() {
    let done = ServerLog::starting("09:00").handshake().call("no such diary", true).sandbox().run(&["."]);
    assert!(done.code == 0 && done.out.contains("line 6") && !done.out.contains("diary"), "{done:?}");
}

#[test]
fn a_warning_that_explains_a_crash_is_quoted_with_the_last_words() {
    let log = ServerLog::starting("09:00").stderr("npm warn EBADENGINE\nTypeError: a is null").crash();
    let report = log.sandbox().diagnose();
    assert_eq!(report.findings(), ["error runtime-too-old acme"]);
    assert!(report.0["findings"][0]["evidence"].to_string().contains("a is null"));
}

#[test]
fn a_server_that_a_paste_put_out_of_the_hosts_sight_is_found() {
    let (acme, lost) = (r#""acme": {"command": "a""#, r#""lost": {"command": "b", "args": []}"#);
    for (servers, finding) in [
        (format!(r#"{lost}}}, "mcpServers": {{{acme}}}"#), "error config-invalid"),
        (format!("{acme}, {lost}}}"), "warning config-invalid"),
    ] {
        let sandbox = ServerLog::starting("09:00").handshake().sandbox();
        sandbox.write(DESKTOP_CONFIG, format!(r#"{{"mcpServers": {{{servers}}}}}"#));
        assert_eq!(sandbox.diagnose().findings(), [finding]);
    }
}

#[test]
fn a_sent_log_of_a_server_that_left_the_config_is_stale_after_a_restart() {
    let sandbox = ServerLog::starting("09:00").stderr("Error: 401 Unauthorized").crash().sandbox();
    let restart = (app_start("09:00") + &pool_connects("09:01", "other")).replace("10-15", "10-17");
    sandbox.write(MAIN_LOG, restart).write(DESKTOP_CONFIG, with_token("a").replace("\"acme\"", "\"other\""));
    assert_eq!(sandbox.report(&["."]).findings(), ["stale auth-rejected acme"]);
}

#[test]
fn npms_own_sign_in_is_not_put_down_to_the_servers_key() {
    let report = ServerLog::starting("09:00").stderr("npm error code E401").crash().sandbox().diagnose();
    assert_eq!(report.items("/findings/0/fixes").len(), 1);
    assert!(report.text("/findings/0/fixes/0").contains("npm login"));
}

#[test]
fn a_refusal_outlasts_a_crash_that_was_mended() {
    let log = ServerLog::starting("09:00").handshake().call("401 Unauthorized", true);
    let log = log.start("10:00").stderr("Error: Cannot find module 'zod'").crash().start("11:00").handshake();
    assert_eq!(findings(log), ["error auth-rejected acme", "resolved module-not-found acme"]);
}

#[test]
fn a_users_own_server_is_judged_by_its_latest_start_in_any_project() {
    let log = |project: &str| format!(".cache/claude-cli-nodejs/{project}/mcp-logs-acme/a.jsonl");
    let sandbox = Sandbox::with(&[
        (&log("-a"), &code_log("09:00", &[("error", "Connection failed: spawn npx ENOENT")])),
        (&log("-b"), &code_log("10:00", &[("debug", "Successfully connected")])),
    ]);
    let apart = sandbox.diagnose();
    assert_eq!(apart.findings(), ["error command-not-found acme"]);
    assert!(apart.text("/findings/0/notes/0").ends_with("under -a"));
    assert_eq!(
        sandbox.write(".claude.json", with_token("a")).diagnose().findings(),
        ["resolved command-not-found acme"]
    );
}

#[test]
fn a_call_shows_an_old_node_unless_the_tool_runs_the_users_code() {
    let failing = |text| findings(ServerLog::starting("09:00").handshake().call(text, true));
    assert_eq!(failing("fetch is not defined"), ["error runtime-too-old acme"]);
    assert!(failing("page.evaluate: ReferenceError: fetch is not defined").is_empty());
}
