//! Input that is huge, odd or changing. Each ends with a right answer or a clear refusal.

use std::io::Read;

use mcpwhy::scan::{LogSource, Stream, read_log};

use crate::logs::*;
use crate::sandbox::Sandbox;

#[test]
fn the_end_of_a_very_long_line_is_still_read() {
    let log = ServerLog::starting("09:00")
        .handshake()
        .call(&format!("Bad credentials {}", "x ".repeat(1 << 20)), true);
    assert_eq!(log.sandbox().diagnose().findings(), ["error auth-rejected acme"]);
}

#[test]
fn a_log_that_is_truncated_during_the_scan_keeps_what_was_read() {
    struct Truncating(std::fs::File);
    impl Read for Truncating {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(buffer).and_then(|read| self.0.set_len(0).map(|()| read))
        }
    }
    let log =
        founding_log("09:00") + &main_line("09:01", "info", "[updater] nothing new").repeat(20_000);
    let sandbox = Sandbox::with(&[("main.log", &log)]);
    let file =
        std::fs::File::options().read(true).write(true).open(sandbox.path("main.log")).unwrap();
    let (summary, outcome) =
        read_log(&LogSource::new("main.log"), Stream::Shared(&mut Truncating(file)));
    assert!(outcome.is_ok());
    assert_eq!(
        summary.server_logs.values().map(|server_log| server_log.faults.len()).sum::<usize>(),
        1
    );
}

#[test]
fn more_servers_than_the_limit_is_never_healthy() {
    let log: String =
        (0..600).map(|number| pool_connects("09:00", &format!("server{number}"))).collect();
    let report = Sandbox::with(&[(MAIN_LOG, &log)]).diagnose();
    assert_eq!((report.verdict(), report.items("/servers").len()), ("inconclusive", 500));
    assert!(report.text("/notes/0").contains("more than 500 servers"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let beside = with_token("${ACME_TOKEN}").replacen('{', &format!("{{\"deep\": {deep},"), 1);
    assert_eq!(Sandbox::with(&[(DESKTOP_CONFIG, &beside)]).diagnose().findings(), [FOUNDING_CASE]);

    let inside = format!("{{\"mcpServers\": {{\"acme\": {{\"args\": {deep}}}}}}}");
    assert!(
        Sandbox::with(&[(DESKTOP_CONFIG, &inside)])
            .diagnose()
            .text("/unread/0/reason")
            .contains("64 KB")
    );
}

#[test]
fn a_claude_json_of_50_mb_is_read() {
    let history = format!("\"{}\",", "words ".repeat(1000)).repeat(8800);
    let config =
        with_token("$ACME_TOKEN").replacen('{', &format!("{{\"history\": [{history}0],"), 1);
    assert_eq!(
        Sandbox::with(&[(".claude.json", &config)]).diagnose().findings(),
        ["error placeholder-syntax acme ACME_TOKEN"]
    );
}

#[cfg(unix)]
#[test]
fn a_link_loop_and_a_named_pipe_hold_nothing_up() {
    let sandbox = cowork(&with_token("${ACME_TOKEN}"), &founding_log("09:00"));
    std::os::unix::fs::symlink(&sandbox.home, sandbox.path(&format!("{DATA}/logs/loop"))).unwrap();
    for pipe in [DESKTOP_CONFIG, &format!("{DATA}/logs/mcp.log")] {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(sandbox.path(pipe))
                .status()
                .unwrap()
                .success()
        );
    }
    for report in [sandbox.diagnose(), sandbox.report(&["."])] {
        assert_eq!(report.findings(), [FOUNDING_CASE]);
        assert_eq!(report.text("/unread/0/reason"), "it is not a regular file");
    }
}

#[test]
fn an_entry_past_the_limit_is_not_taken_for_a_removed_one() {
    let sandbox = ServerLog::starting("09:00").crash().sandbox();
    sandbox.write(DESKTOP_CONFIG, with_token(&"x".repeat(70_000)));
    assert_eq!(sandbox.diagnose().findings(), ["error server-crashed acme"]);
}

#[test]
fn past_the_limit_on_servers_the_one_that_is_asked_for_is_answered() {
    let healthy = ServerLog::starting("09:00").handshake().text;
    let others: String =
        (0..510).map(|number| healthy.replace("[acme]", &format!("[a{number}]"))).collect();
    let log = others + &ServerLog::starting("09:01").crash().text;
    let mut servers: serde_json::Map<_, _> = (0..510)
        .map(|number| (format!("a{number}"), serde_json::json!({ "command": "npx" })))
        .collect();
    servers.insert("last".to_owned(), serde_json::json!({ "command": "" }));
    let config = serde_json::json!({ "mcpServers": servers }).to_string();
    let sandbox = Sandbox::with(&[("mcp.log", &log), ("claude_desktop_config.json", &config)]);
    assert_eq!(
        sandbox.report(&["mcp.log", "--server", "acme"]).faults(),
        ["error server-crashed acme"]
    );
    assert_eq!(sandbox.report(&["mcp.log", "--server", "a509"]).verdict(), "healthy");
    assert_eq!(
        sandbox.report(&["claude_desktop_config.json", "--server", "last"]).faults(),
        ["error config-invalid last"]
    );
}
