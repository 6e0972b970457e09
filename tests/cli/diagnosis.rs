//! Telling causes apart: root cause over symptom, the latest attempt, and no false alarms.

use std::time::{Duration, UNIX_EPOCH};

use crate::logs::*;
use crate::sandbox::Sandbox;
use mcpwhy::base::Os;
use serde_json::json;

#[test]
fn a_local_time_in_an_unknown_zone_clears_nothing() {
    let failure = "Couldn't start for Cowork and Code sessions. Error: Connection closed";
    let sandbox = ServerLog::starting("09:00").handshake().entry("error", failure).sandbox();
    let connects = pool_connects("11:00", "acme");
    assert_eq!(sandbox.write(MAIN_LOG, &connects).diagnose().verdict(), "problems");
    let with_zone = main_line("09:00", "info", "Launching MCP Server: acme") + &connects;
    assert_eq!(sandbox.write(MAIN_LOG, with_zone).diagnose().verdict(), "healthy");
}

#[test]
fn a_copy_of_an_event_in_a_second_file_counts_once() {
    let log = ServerLog::starting("09:00").crash().start("10:00").crash();
    let copy = log
        .text
        .replace("[acme] [info]", "[info] [acme]")
        .replace("[acme] [error]", "[error] [acme]");
    assert_eq!(
        log.sandbox().write(&format!("{DATA}/logs/mcp.log"), copy).diagnose().0["findings"][0]["count"],
        2
    );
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
    let in_desktop =
        ServerLog::starting("09:00").message("client", cancelled).crash().sandbox().diagnose();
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
    sandbox
        .write(MAIN_LOG, restart)
        .write(DESKTOP_CONFIG, with_token("a").replace("\"acme\"", "\"other\""));
    assert_eq!(sandbox.report(&["."]).findings(), ["stale auth-rejected acme"]);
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
fn a_newer_file_that_has_the_value_only_calls_for_a_restart_to_see() {
    let log = ServerLog::starting("09:00").stderr("Error: ACME_TOKEN is required").crash();
    let sandbox = log.sandbox();
    let awaits_restart = |seconds_since_1970| {
        sandbox.write(DESKTOP_CONFIG, with_token("made-up-7c1d90e2b4"));
        let file = std::fs::File::options().write(true).open(sandbox.path(DESKTOP_CONFIG)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds_since_1970)).unwrap();
        let report = sandbox.diagnose();
        assert_eq!(report.verdict(), "problems");
        report.text("/findings/0/fixes/0").contains("Restart and see")
    };
    assert_eq!((awaits_restart(1_600_000_000), awaits_restart(1_900_000_000)), (false, true));
}

#[test]
fn the_disk_is_believed_over_a_start_that_is_not_the_latest() {
    let sandbox = ServerLog::starting("09:00").handshake().start("10:00").sandbox();
    sandbox.write(DESKTOP_CONFIG, config(json!({ "command": "no-such-program" })));
    assert_eq!(sandbox.diagnose_as(Os::Windows, &[]).faults(), ["warning command-not-found acme"]);
}

#[test]
fn a_script_with_another_ending_is_not_the_one_that_is_named() {
    let sandbox = Sandbox::with(&[("server.js", "")]);
    sandbox.write(
        ".claude.json",
        config(json!({ "command": "node", "args": [sandbox.path("server.ts")] })),
    );
    assert_eq!(sandbox.diagnose_as(Os::Linux, &[]).faults(), ["error module-not-found acme"]);
}

/// Sets when a file or a folder was last written: before every log of these tests, or after.
#[cfg(unix)]
fn date(sandbox: &Sandbox, path: &str, is_later: bool) {
    let seconds = if is_later { 1_900_000_000 } else { 1_600_000_000 };
    std::fs::File::open(sandbox.path(path))
        .unwrap()
        .set_modified(UNIX_EPOCH + Duration::from_secs(seconds))
        .unwrap();
}

#[cfg(unix)]
#[test]
fn a_success_speaks_only_for_the_set_up_that_it_ran_with() {
    let sandbox = Sandbox::in_project();
    sandbox.write_code_log(&code_log(
        "09:00",
        &[("debug", "Successfully connected (transport: stdio) in 5ms")],
    ));
    let gone = json!({ "command": "npx", "args": ["acme", sandbox.path("docs/gone")] });
    for (entry, config_is_later, folder_is_later, verdict) in [
        (json!({ "command": "npx -y acme" }), true, false, "problems"),
        (json!({ "command": "npx -y acme" }), false, false, "healthy"),
        (gone.clone(), false, true, "inconclusive"),
        (gone.clone(), true, false, "inconclusive"),
        (gone, false, false, "healthy"),
    ] {
        sandbox.write(".claude.json", config(entry.clone())).write("docs/other", "");
        date(&sandbox, ".claude.json", config_is_later);
        date(&sandbox, "docs", folder_is_later);
        assert_eq!(sandbox.diagnose_as(Os::Linux, &[]).verdict(), verdict, "{entry}");
    }
}

#[test]
fn since_does_not_hide_a_broken_config() {
    let sandbox = ServerLog::starting("09:00").handshake().sandbox();
    sandbox.write(DESKTOP_CONFIG, "{\"mcpServers\": {},}");
    let report =
        sandbox.report(&["--home", sandbox.home.to_str().unwrap(), "--since", "2026-12-01"]);
    assert_eq!(report.faults(), ["error config-invalid"]);
}

#[test]
fn a_server_that_crashes_for_a_blank_does_not_start() {
    let sandbox = ServerLog::starting("09:00").stderr("Error: boom").crash().sandbox();
    sandbox.write(DESKTOP_CONFIG, with_token("<your token>"));
    let listing = sandbox.report(&["servers", "--home", sandbox.home.to_str().unwrap()]);
    assert_eq!(listing.text("/servers/0/status"), "fails");
}

#[test]
fn a_local_server_may_be_named_like_a_hosted_connector() {
    let log = ServerLog::starting("09:00").stderr("Error: boom").crash();
    let report = crate::sandbox::paste(log.text.replace("[acme]", "[claude-ai-notes]"));
    assert_eq!(report.faults(), ["error server-crashed claude-ai-notes"]);
}

#[test]
fn a_backslash_that_became_a_control_character_is_found_without_a_drive() {
    for (value, is_mangled) in
        [("\\nas\u{8}ackup", true), (".\tools", true), ("CORP\tom", true), ("a\n\tb\r\nc", false)]
    {
        let sandbox = Sandbox::with(&[(DESKTOP_CONFIG, &with_env(json!({ "SHARE": value })))]);
        assert_eq!(
            sandbox.diagnose().faults() == ["warning config-invalid acme"],
            is_mangled,
            "{value:?}"
        );
    }
}

#[test]
fn a_long_crash_loop_loses_no_fault_that_differs_only_in_a_number() {
    let crash = |log: ServerLog, round: usize| {
        let code = if round == 150 { 13 } else { 2 };
        log.start("09:00")
            .stderr(&format!("Error: could not open the store (os error {code})"))
            .crash()
    };
    let report = (0..300).fold(ServerLog::default(), crash).sandbox().diagnose();
    assert_eq!(report.items("/findings").len(), 2, "{:?}", report.findings());
}
