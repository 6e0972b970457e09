//! Claude Code's `mcp-logs-*` and debug logs, which hold the same messages in two frames.
//!
//! ```text
//! 2026-12-31T10:49:06.452Z [DEBUG] MCP server "acme": Starting connection with timeout of 30000ms
//! 2026-12-31T10:49:06.501Z [ERROR] MCP server "acme" Server stderr: Error: no key
//! {"error":"Connection failed (CONNECTION_CLOSED): Connection closed","timestamp":"2026-12-…"}
//! ```

use std::collections::BTreeMap;

use super::exchange::Exchanges;
use super::{Events, condensed, notice, outcome};
use crate::base::text::pattern;
use crate::config::Json;
use crate::config::secrecy::is_credential;
use crate::rules::causes::may_be_notice;
use crate::rules::hosts::proxy_for;
use crate::scan::bytes::{self, after, between, opens, start};
use crate::scan::server_log::VERSION_LEAD;
use crate::scan::{EntryKind, Event, Launcher, LogEntry, Remote, ServerKey, ToolId};

/// Claude Code's own link to an editor, which nobody configures.
pub const EDITOR_LINK: &str = "ide";

/// Every entry of `mcp-logs` holds one of these: the end of the key `"debug":` or `"error":`.
pub const JSON_MARKS: [&str; 2] = ["ug\":", "or\":"];
/// The ends of `[ERROR]` and `[WARN]` in a debug log.
pub const ALARM_MARKS: [&str; 2] = ["OR]", "RN]"];
/// Every entry of a debug log that has a time holds one of these.
pub const LEVELS_AFTER_A_TIME: [&str; 4] = [" [DEBUG]", " [INFO]", " [WARN]", " [ERROR]"];
/// Below the level of a warning, an entry that matters holds one of these.
pub const ON_MCP: [&str; 2] = ["MCP ", "[claudeai-mcp]"];

pub const STDERR: &[&str] = &["Server stderr:", "stderr of the stdio server"];
const REMOTE_FAILURES: &[&str] = &[
    "HTTP Connection failed",
    "HTTP Connection error",
    "SSE Connection failed",
    "SSE Connection error",
    "claude.ai proxy connection failed",
    "WebSocket connection failed",
    "Authentication required for",
    "Skipping connection (cached",
    "Server rejected the",
    "'url' ",
];
const FAILURES: &[&str] =
    &["Connection failed", "Connection timeout triggered", "Skipping connection (recent"];
const REMOTE_SIGNS: &[&str] = &[
    "Initializing HTTP transport",
    "HTTP transport initialized",
    "SSE transport initialized",
    "Using claude.ai proxy",
    "Initializing claude.ai proxy",
    "Initializing WebSocket",
];
const CALL_FAILURES: &[&str] =
    &["Tool call returned 401", "Tool call failed", "Error calling tool"];
/// Debug lines that explain a failure which follows.
const COMPLAINTS: &[&str] = &[
    "Token expired",
    "Token refresh failed",
    "The server rejected",
    "Connection error",
    "Error message",
    "Error stack",
];

/// Whether a message tells of a failure. The lines under it may then hold the reason.
pub fn is_failure(text: &[u8]) -> bool {
    opens(text, FAILURES)
        || opens(text, REMOTE_FAILURES)
        || opens(text, CALL_FAILURES)
        || text.starts_with(b"Failed to fetch tools")
        || failed_tool(text).is_some()
}

fn failed_tool(text: &[u8]) -> Option<ToolId> {
    let (tool, outcome) = tool_and_outcome(text)?;
    outcome.starts_with(b"failed").then_some(tool)
}

/// The two parts of `Tool 'x' failed after …`.
fn tool_and_outcome(text: &[u8]) -> Option<(ToolId, &[u8])> {
    let rest = text.strip_prefix(b"Tool '")?;
    let end = memchr::memchr(b'\'', start(rest, 200))?;
    Some((ToolId::of(&rest[..end]), rest[end + 1..].trim_ascii_start()))
}

pub fn read(entry: &LogEntry, exchanges: &mut Exchanges, out: &mut Events) {
    let text = entry.text;
    if entry.server == Some(EDITOR_LINK) {
        return;
    }
    if opens(text, STDERR) {
        let lines =
            after(text, ":").unwrap_or(text).trim_ascii_start().split(|byte| *byte == b'\n');
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            out.own(Event::Stderr, &bytes::text(start(line, 1024)));
        }
    } else if let Some(remote) = route(entry, exchanges) {
        out.bare(Event::Remote(remote));
    } else if !read_progress(text, out) && may_be_trouble(entry) {
        read_trouble(entry, out);
    }
}

fn may_be_trouble(&LogEntry { kind, text, .. }: &LogEntry) -> bool {
    kind == EntryKind::Alarm || is_failure(text) || opens(text, COMPLAINTS) || may_be_notice(text)
}

/// Reads the URL and the proxy from the lines that Claude Code logs before it connects.
fn route(entry: &LogEntry, exchanges: &mut Exchanges) -> Option<Remote> {
    if let Some(url) = entry.text.strip_prefix(b"Initializing HTTP transport to ") {
        let url = bytes::text(start(url, 300)).into_owned();
        let remote = Remote::at(&url);
        exchanges.of(entry.server).endpoint = url;
        return Some(remote);
    }
    let variables: BTreeMap<String, String> =
        serde_json::from_slice(entry.text.strip_prefix(b"Environment: ")?).ok()?;
    let variable =
        |name: &str| variables.get(name).map(String::as_str).filter(|value| *value != "not set");
    let url = Some(&exchanges.of(entry.server).endpoint).filter(|url| !url.is_empty())?;
    Some(Remote { is_proxied: Some(proxy_for(url, variable).is_some()), ..Remote::default() })
}

/// Gives the events of an entry that reports progress. Returns false for any other entry.
fn read_progress(text: &[u8], out: &mut Events) -> bool {
    let remote = |sends_key| Event::Remote(Remote { sends_key, ..Remote::default() });
    let returned = |tool| Event::Returned { tool, was_read: false };
    if opens(text, &["Starting connection"]) {
        out.bare(Event::Launched);
        out.bare(Event::Asked);
    } else if opens(text, &["Successfully connected", "Connection established"]) {
        let version = after(text, "\"serverVersion\":")
            .and_then(|info| bytes::json_field(info, "\"version\":"))
            .map(|it| as_version(&it))
            .unwrap_or_default();
        out.own(Event::Answered { declares_tools: None }, &version);
        // A tool list that arrives is not logged, and one that fails is logged after this.
        out.bare(Event::Listed { tools: None });
    } else if opens(text, &["Calling MCP tool"]) {
        out.bare(Event::Called);
    } else if opens(text, &["Tool call succeeded"]) {
        out.bare(returned(None));
    } else if let Some((tool, outcome)) = tool_and_outcome(text) {
        if !outcome.starts_with(b"completed successfully") {
            return false;
        }
        out.bare(returned(Some(tool)));
    } else if opens(text, &["HTTP transport options"]) {
        out.bare(remote(Some(sends_key(text))));
    } else if opens(text, &["Successfully retrieved"]) {
        out.bare(remote(Some(true)));
    } else if opens(text, REMOTE_SIGNS) {
        out.bare(remote(None));
    } else if opens(text, &["Sending SIGINT"]) {
        out.bare(Event::Released);
    } else {
        return false;
    }
    true
}

fn read_trouble(entry: &LogEntry, out: &mut Events) {
    let whole = bytes::text(start(entry.text, 8 * 1024));
    let text = &*condensed(&whole);
    let failed_tool = failed_tool(entry.text);
    if failed_tool.is_some() || opens(entry.text, CALL_FAILURES) {
        let error =
            outcome::of_call(bytes::split_once(text, ": ").map_or(text, |(_, error)| error));
        return out.own(Event::CallFailed { tool: failed_tool, error }, text);
    }
    if text.starts_with("Skipping tool \"")
        || (text.starts_with("Tool \"") && text.contains("is not sent to Claude"))
    {
        return out.own(Event::ToolWithheld, text);
    }
    let subject = || match entry.server {
        Some(_) if !text.contains("Plugin MCP server error") => {
            ServerKey::new(Launcher::Code, entry.server)
        }
        _ => notice::subject_in_claude_code(text),
    };
    if notice::read(text, subject, out) {
        return;
    }
    let event = if text.starts_with("Failed to fetch tools") {
        Event::ListFailed { is_unsupported: outcome::is_unsupported(text) }
    } else if opens(entry.text, REMOTE_FAILURES) {
        let remote = between(text, "{\"url\":\"", "\"").map(Remote::at).unwrap_or_default();
        out.bare(Event::Remote(remote));
        Event::Failed(outcome::of_start(text))
    } else if opens(entry.text, FAILURES) {
        Event::Failed(outcome::of_start(text))
    } else {
        Event::Complained
    };
    out.own(event, text);
}

/// Reads an entry of a debug log that names no server. Only a known notice counts, since the rest is not
/// about MCP servers.
pub fn read_unnamed(entry: &LogEntry, out: &mut Events) {
    let text = super::words(entry);
    notice::read(&text, || notice::subject_in_claude_code(&text), out);
}

fn sends_key(options: &[u8]) -> bool {
    let options = bytes::text(options);
    let headers = options
        .find("\"headers\":")
        .and_then(|at| Json::parse_at(&options, at + "\"headers\":".len()));
    headers
        .is_some_and(|headers| headers.members().iter().any(|header| is_credential(&header.name)))
}

/// Whether a timeout fired long after its limit, or the machine was awake for only a part of the wait.
pub fn timer_overshot(text: &str) -> bool {
    pattern!(
        TIMES = r"triggered after ([0-9]{1,9})ms(?:, ([0-9]{1,9})ms of it awake)? \(limit: ([0-9]{1,9})ms"
    );
    const STALL_MS: u64 = 20_000;
    TIMES.captures(text).is_some_and(|found| {
        let [waited, awake, limit] =
            [1, 2, 3].map(|group| found.get(group).and_then(|it| it.as_str().parse::<u64>().ok()));
        // A timer that counts only waking time has run its whole limit, whatever sleep lay between.
        let was_cut_short =
            awake.zip(limit).is_none_or(|(awake, limit)| awake < limit || awake > limit + STALL_MS);
        was_cut_short && waited > limit.map(|limit| limit + STALL_MS)
    })
}

/// The words to keep for a handshake: the version that the server gave, where that is a plain one.
fn as_version(text: &str) -> String {
    let is_plain = text.len() < 32
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    if is_plain { format!("{VERSION_LEAD}{text}") } else { String::new() }
}
