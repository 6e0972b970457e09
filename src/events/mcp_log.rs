//! What the entries of Claude Desktop's `mcp.log` and `mcp-server-*.log` mean.

use super::bytes::between;
use super::traffic::{self, Traffic};
use super::{Channel, Entry, Launcher, Ledger, Line, Phase};
use crate::config::secrecy;
use crate::words::pattern;

pub fn read(ledger: &mut Ledger, entry: Entry<'_>) {
    if let Some(message) = entry.text.strip_prefix(traffic::OPENING) {
        return exchange(ledger, &entry, traffic::read(message, entry.tail));
    }
    let mut line = ledger.line(&entry);
    // The metadata repeats the message with a stack, or lists the arguments. The advice is for developers.
    if let Some(end) = [" { metadata:", " {\"context\"", " {\"stack\"", ", this is likely due to"]
        .iter()
        .filter_map(|mark| line.text.find(mark))
        .min()
    {
        line.text.to_mut().truncate(end);
    }
    ledger.glance(&line.text);
    let text = &*line.text;
    let named_in_2024 = between(text, "Could not start MCP server ", ": ")
        .or_else(|| between(text, "connection to server ", ": "));
    let attempt = ledger.attempt(Launcher::Chat, entry.server.or(named_in_2024));
    if text.starts_with("Initializing server") {
        attempt.start(line);
    } else if text.starts_with("Shutting down server") || text.contains("(intentional shutdown)") {
        attempt.shut_down();
    } else if text.starts_with("Server transport closed unexpectedly") || named_in_2024.is_some() {
        attempt.fail(line);
    } else if text.starts_with("Couldn") && text.contains("t start for Cowork") {
        attempt.fail_in(Phase::PoolStart, line);
    } else if entry.channel == Channel::Alarm {
        attempt.complain(line);
    }
}

fn exchange(ledger: &mut Ledger, entry: &Entry<'_>, traffic: Traffic) {
    let Some(text) = traffic.without_payload() else { return };
    let line: Line = ledger.line_saying(entry, text);
    let attempt = ledger.attempt(Launcher::Chat, entry.server);
    match traffic {
        Traffic::Initialize => attempt.ask(line),
        Traffic::Initialized => attempt.handshake(line),
        Traffic::InitializeTimedOut | Traffic::InitializeFailed(_) => attempt.fail_in(Phase::Start, line),
        Traffic::Call(id) => attempt.call_opened(id, line),
        Traffic::Answer(id) => attempt.answered(id, line),
        Traffic::CallSucceeded => attempt.call_succeeded(line),
        Traffic::CallFailed(_) => attempt.call_failed(line, traffic::CALL_FAILED),
        Traffic::Other => {}
    }
}

/// Older builds log a server's whole argument list. Its credentials must be masked elsewhere, and rotated.
pub fn read_arguments(ledger: &mut Ledger, metadata: &str) {
    pattern!(QUOTED = r#"'([^'\n]*)'|"([^"\n]*)""#);
    let Some(list) = between(metadata, "args: [", "[length]") else { return };
    let quoted = QUOTED.captures_iter(list).filter_map(|found| found.get(1).or(found.get(2)));
    let entry = serde_json::json!({ "args": quoted.map(|argument| argument.as_str()).collect::<Vec<_>>() });
    let file = &ledger.file.name;
    ledger
        .summary
        .secrets
        .extend(secrecy::secrets(&entry.to_string()).into_iter().map(|secret| (secret, file.clone())));
    ledger.summary.trim();
}
