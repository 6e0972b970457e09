//! The short cuts, against reading every line. `@` stands for a time, and `#` for a call's id.

use proptest::prelude::*;

use super::*;

const DEBUG: &[&str] = &[
    "@ [DEBUG] Loaded settings",
    "@ [ERROR] Error: 401 Unauthorized",
    "    at main (cli.js:1:2)",
    "[DEBUG] untimed",
    "[ERROR] MCP server b invalid: Missing environment variables: F_KEY",
    "2026-10-15 09:30:00 [INFO] In local time",
    "@ [DEBUG] MCP server \"a\": Starting connection with timeout of 30000ms",
    "@ [DEBUG] MCP server \"a\": Successfully connected",
    "@ [ERROR] MCP server \"a\" Server stderr: Error: no key",
    "@ [ERROR] MCP server \"a\" Connection failed: Connection closed",
    "@ [ERROR] MCP server b invalid: Missing environment variables: B_KEY",
    "@ [c] [info] Initializing server...",
    "@ [WARN] --mcp-config: mcpServers.d: Missing environment variables: D_KEY",
    "@ [DEBUG] [claudeai-mcp] Missing user:mcp_servers scope",
    "@ [DEBUG] Hook said: Missing environment variables: E_KEY",
    "{\"debug\":\"Calling MCP tool: x\",\"timestamp\":\"@\"}",
];
const MAIN: &[&str] = &[
    "2026-10-15 09:00:00 [info] [updater] Checking",
    "2026-10-15 09:07:00 [warn] [updater] Slow",
    "2026-10-15 08:00:00 [info] [updater] The clock was set back",
    "2026-10-15 09:01:00 [info] Starting app {",
    "  appVersion: '2.1.0' }",
    "2026-10-15 09:02:00 [info] [LocalMcpServerManager] Connected to a (3 tools)",
    "2026-10-15 09:03:00 [error] [LocalMcpServerManager] Failed to connect to a: Connection closed",
];
const DESKTOP: &[&str] = &[
    "INFO fetched @",
    "Error: Cannot find module 'zod'",
    "  File \"a.py\", line 1",
    "    ^^^",
    "",
    "@ [a] [info] Initializing server...",
    "@ [a] [info] Message from client: {\"method\":\"initialize\",\"id\":0}",
    "@ [a] [info] Message from server: {\"jsonrpc\":\"2.0\",\"id\":0,\"result\":{\"protocolVersion\":\"2025-06-18\"}}",
    "@ [a] [error] Unexpected token 'F', \"Fetching\"... is not valid JSON",
    "@ [a] [error] Server disconnected.",
];

const CALL: &str = "@ [a] [info] Message from client: {\"method\":\"tools/call\",\"params\":{\"name\":\"x\"},\"id\":#}";
const SUCCESS: &str =
    "@ [a] [info] Message from server: {\"jsonrpc\":\"2.0\",\"id\":#,\"result\":{\"content\":[]}}";
const REFUSAL: &str = "@ [a] [info] Message from server: {\"jsonrpc\":\"2.0\",\"id\":#,\"error\":{\"code\":1,\"message\":\"HTTP 401\"}}";

/// Counts the lines that each short cut keeps from the framer.
struct Counting {
    reading: Reading,
    leapt: u64,
    skimmed: u64,
}

impl Visitor for Counting {
    fn line(&mut self, line: RawLine) {
        self.reading.line(line);
        // A message that the framer reads always begins a run.
        let is_traffic = bytes::holds(line.head, "Message from");
        self.skimmed += u64::from(is_traffic && self.reading.run.is_none());
    }

    fn leap(&mut self, block: &[u8], number: u64) -> Leap {
        let leap = self.reading.leap(block, number);
        self.leapt += leap.lines;
        leap
    }
}

/// Asserts that the short cuts change nothing, and gives how many lines were leapt and skimmed.
fn compare(name: &str, lines: impl Iterator<Item = String>) -> (u64, u64) {
    let timed = |(at, line): (usize, String)| {
        line.replace('@', &format!("2026-10-15T09:00:{:02}.{:03}Z", at / 1000, at % 1000)) + "\n"
    };
    let (source, text) = (LogSource::new(name), lines.enumerate().map(timed).collect::<String>());
    let mut slow = Framer::new(&source);
    lines::split(Stream::Shared(&mut text.as_bytes()), &mut |line: RawLine| _ = slow.line(line))
        .unwrap();
    let mut fast = Counting { reading: Reading::new(&source), leapt: 0, skimmed: 0 };
    lines::split(Stream::Shared(&mut text.as_bytes()), &mut fast).unwrap();
    assert_eq!(format!("{:#?}", fast.reading.finish()), format!("{:#?}", slow.finish()));
    (fast.leapt, fast.skimmed)
}

fn runs() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..99usize, prop_oneof![1..3usize, 30..45usize]), 1..9)
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn no_leap_changes_a_result(log in 0..3usize, runs in runs()) {
        let (name, kinds) = [("debug/a.txt", DEBUG), ("main.log", MAIN), ("mcp-server-a.log", DESKTOP)][log];
        // Each log ends with a run that is sure to be leapt.
        let ending = [&DEBUG[6..7], &[], &DESKTOP[5..8]][log].iter().copied().chain([kinds[0]; 40]);
        let lines = runs.iter().flat_map(|(kind, times)| std::iter::repeat_n(kinds[kind % kinds.len()], *times));
        let (leapt, _) = compare(name, lines.chain(ending).map(str::to_owned));
        prop_assert!(leapt > 0);
    }

    #[test]
    fn no_skim_changes_a_result(runs in runs()) {
        let step = |kind: usize| match kind % (DESKTOP.len() + 5) {
            0..3 => vec![CALL, SUCCESS],
            3 => vec![CALL, REFUSAL],
            4 => vec![SUCCESS],
            other => vec![DESKTOP[other - 5]],
        };
        let steps = [(0, 3)].iter().chain(&runs).flat_map(|&(kind, times)| std::iter::repeat_n(step(kind), times));
        let lines = steps.zip(1..).flat_map(|(step, id)| step.into_iter().map(move |line| line.replace('#', &id.to_string())));
        let (_, skimmed) = compare("mcp-server-a.log", lines);
        prop_assert!(skimmed > 0);
    }
}

#[test]
fn a_remote_fault_keeps_the_address_from_the_line_that_opens_the_transport() {
    let log = "[DEBUG] MCP server \"a\": Initializing HTTP transport to http://127.0.0.1:81/mcp\n\
               [ERROR] MCP server \"a\" Connection failed: fetch failed\n";
    let (summary, _) =
        read_log(&LogSource::new("debug/a.txt"), Stream::Shared(&mut log.as_bytes()));
    let fault = &summary.server_logs.values().next().unwrap().faults[0];
    assert_eq!(fault.remote.as_ref().unwrap().address, Remote::at("127.0.0.1:81").address);
}
