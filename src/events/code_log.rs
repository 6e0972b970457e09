//! What the entries of Claude Code's `mcp-logs-*` and debug logs mean.

use super::bytes::{after, between, holds, start};
use super::{Channel, Entry, Key, Launcher, Ledger, Line, Phase};
use crate::causes::may_be_notice;
use crate::config::Json;
use crate::words::is_credential;

const CALL_FAILED: &str = "Tool '[left out]' failed after 0s: [left out]";
const WITH_KEY: &str = r#"HTTP transport options: {"headers":{"Authorization":"[REDACTED]"}}"#;
const WITHOUT_KEY: &str = r#"HTTP transport options: {"headers":{}}"#;
const FAILURES: &[&str] = &[
    "Connection failed",
    "HTTP Connection failed",
    "SSE Connection failed",
    "claude.ai proxy connection failed",
    "Authentication required for",
    "Skipping connection (cached",
    "Server rejected the",
    "Connection timeout triggered",
];
/// Debug lines that explain a failure which follows.
const CLUES: &[&str] = &[
    "Token expired",
    "Token refresh failed",
    "The server rejected",
    "Connection error",
    "Error message",
    "Error stack",
];

pub fn read(ledger: &mut Ledger, entry: Entry<'_>) {
    let text = entry.text;
    let opens = |heads: &[&str]| heads.iter().any(|head| text.starts_with(head.as_bytes()));
    if opens(&["Server stderr:", "stderr of the stdio server"]) {
        return stderr(ledger, entry, after(text, ":").unwrap_or(text));
    }
    let plain = |ledger: &Ledger, text: &'static str| ledger.line_saying(&entry, text);
    if opens(&["Starting connection"]) {
        let line = plain(ledger, "Starting connection");
        ledger.attempt(Launcher::Code, entry.server).start(line);
    } else if opens(&["Successfully connected", "Connection established"]) {
        let line = plain(ledger, "Successfully connected");
        ledger.attempt(Launcher::Code, entry.server).handshake(line);
    } else if opens(&["Tool call succeeded"])
        || (opens(&["Tool '"]) && holds(start(text, 160), "' completed successfully"))
    {
        let line = plain(ledger, "Tool call succeeded");
        ledger.attempt(Launcher::Code, entry.server).call_succeeded(line);
    } else if opens(&["Tool call returned 401", "Tool call failed", "Error calling tool"])
        || (opens(&["Tool '"]) && holds(start(text, 160), "' failed"))
    {
        call_failed(ledger, entry);
    } else if opens(&["HTTP transport options"]) {
        let sends = sends_key(text);
        let line = plain(ledger, if sends { WITH_KEY } else { WITHOUT_KEY });
        ledger.attempt(Launcher::Code, entry.server).sends_key(line, sends);
    } else if opens(&["Successfully retrieved"]) {
        let line = plain(ledger, WITH_KEY);
        ledger.attempt(Launcher::Code, entry.server).sends_key(line, true);
    } else if entry.channel == Channel::Alarm || opens(FAILURES) || opens(CLUES) || may_be_notice(text) {
        trouble(ledger, entry, opens(FAILURES));
    }
}

/// An entry of a debug log that names no server. Only a known notice counts: the rest is Claude's own business.
pub fn read_unnamed(ledger: &mut Ledger, entry: Entry<'_>) {
    if may_be_notice(entry.text) {
        let line = ledger.line(&entry);
        ledger.notice(&line, &subject_of_notice(&line.text));
    }
}

/// A plugin's notice names the server without its plugin, or not at all.
pub fn subject_of_notice(text: &str) -> Key {
    let server = text.rsplit_once("MCP server ").and_then(|(_, rest)| Some(rest.split_once(" invalid")?.0));
    let key = Key::new(Launcher::Code, server.or_else(|| between(text, "MCP server '", "'")));
    let plugin = between(text, ": Plugin ", " has an invalid").map(str::to_owned).or(key.plugin.clone());
    Key { in_plugin: key.in_plugin || text.contains("Plugin ") || text.contains("plugin MCP"), plugin, ..key }
}

fn stderr(ledger: &mut Ledger, entry: Entry<'_>, output: &[u8]) {
    for text in
        output.trim_ascii_start().split(|byte| *byte == b'\n').filter(|text| !text.trim_ascii().is_empty())
    {
        ledger.accept(Entry { channel: Channel::Stderr, text, ..entry });
    }
}

fn call_failed(ledger: &mut Ledger, entry: Entry<'_>) {
    let mut line = first_line(ledger, &entry);
    line.text = crate::words::whole_words(&line.text, 360).to_owned().into();
    let attempt = ledger.attempt(Launcher::Code, entry.server);
    if line.text.ends_with(": Connection closed") {
        attempt.fail_in(Phase::Run, line);
    } else if entry.server != Some("ide") {
        attempt.call_failed(line, CALL_FAILED);
    }
}

fn trouble(ledger: &mut Ledger, entry: Entry<'_>, is_failure: bool) {
    let line = first_line(ledger, &entry);
    ledger.glance(&line.text);
    let is_own = entry.server.is_some() && !line.text.contains("Plugin MCP server error");
    let subject = if is_own { Key::new(Launcher::Code, entry.server) } else { subject_of_notice(&line.text) };
    if may_be_notice(entry.text) && ledger.notice(&line, &subject) {
        return;
    }
    let attempt = ledger.attempt(Launcher::Code, entry.server);
    if line.text.starts_with("Failed to fetch tools") {
        attempt.fail_in(Phase::Start, line);
    } else if attempt.is_connected() && !is_failure {
        // After the handshake an error is a tool's own text, or an idle stream that dropped.
    } else if is_failure {
        attempt.fail_in(Phase::Start, line);
    } else if line.text.starts_with("'url'") {
        attempt.start(line.clone());
        attempt.fail(line);
    } else {
        attempt.suspect(&line);
    }
}

/// The entry without the stack that follows its message.
fn first_line(ledger: &Ledger, entry: &Entry<'_>) -> Line {
    let end = memchr::memmem::find(entry.text, b"\n    at ").unwrap_or(entry.text.len());
    let mut line = ledger.line(&Entry { text: &entry.text[..end], ..*entry });
    if line.text.contains('\n') {
        line.text = line.text.split_whitespace().collect::<Vec<_>>().join(" ").into();
    }
    line
}

fn sends_key(options: &[u8]) -> bool {
    let options = String::from_utf8_lossy(options);
    let headers =
        options.find("\"headers\":").and_then(|at| Json::parse_at(&options, at + "\"headers\":".len()));
    headers.is_some_and(|headers| headers.members().iter().any(|header| is_credential(&header.name)))
}
