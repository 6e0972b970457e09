//! Lines in no log's format: what `claude mcp list` and `get` print, a transcript, or a bare error.

use super::bytes::between;
use super::summary::keep_later;
use super::{Channel, Entry, Key, Launcher, Ledger, Line, Phase, code_log, main_log};
use crate::causes::{Flag, Voice, classify, may_be_notice};
use crate::words::pattern;

const CALL_FAILED: &str = "⎿ Error: [left out]";

/// A server's status, without the command, whose arguments may be secret.
pub fn status(text: &str, heading: Option<&str>) -> Option<(String, String)> {
    pattern!(
        LISTED = r"(?x) ^ (?: [^A-Za-z0-9\x20]{1,3} \x20+ )? (?: [0-9]+\. \x20 )? (?<name> [^\x20].{0,100}? )
          (?: :\x20 (?: .*? \x20 )? - | \x20+ · | \x20\x20 ) \x20* (?: [^A-Za-z0-9\x20]{1,4} \x20+ )?
          (?<status> (?: [Cc]onnected | Failed\x20to\x20connect | failed | Connection\x20error | [Nn]eeds\x20auth[a-z]*
            | Pending\x20approval | Disabled\x20for\x20this ) (?: \x20* $ | \x20+ (?: [^A-Za-z0-9\x20] | project ) .* ) )"
    );
    pattern!(DETAILED = r"^(?:Status|Issue|Error): +(?:[^A-Za-z0-9 ]{1,4} +)?(.+)");
    if !["onnect", "ailed", "eeds auth", "Pending", "Disabled", "Status:", "Issue:"]
        .iter()
        .any(|word| text.contains(word))
    {
        return None;
    }
    let detailed =
        || Some((heading?, DETAILED.captures(text).filter(|_| !text.starts_with("Error"))?.get(1)?.as_str()));
    let listed = || {
        LISTED
            .captures(text)
            .and_then(|found| Some((found.name("name")?.as_str(), found.name("status")?.as_str())))
    };
    let (name, status) = detailed().or_else(listed)?;
    Some((name.trim().to_owned(), format!("Status: {status}")))
}

/// The server in a transcript's `⏺ server - tool (MCP)(…)`.
pub fn called_server(text: &str) -> Option<&str> {
    let call = text.split_once("(MCP)")?.0.trim_start_matches(|c: char| !c.is_alphanumeric());
    let name = call.split_once(" - ").or_else(|| call.rsplit_once(':'))?.0;
    Some(name.trim())
}

pub fn read(ledger: &mut Ledger, entry: Entry<'_>) {
    let line = ledger.line(&entry);
    let text = &*line.text;
    ledger.glance(text);
    if let Some(status) = text.strip_prefix("Status: ").filter(|_| entry.launcher == Launcher::Code) {
        return read_status(ledger, entry.server, status, line.clone());
    }
    let subject = if text.contains("Plugin \"") {
        main_log::subject_of_warning(text)
    } else {
        code_log::subject_of_notice(text)
    };
    let subject = if subject.server.is_some() {
        subject
    } else {
        Key { in_plugin: subject.in_plugin, ..Key::new(entry.launcher, entry.server) }
    };
    if may_be_notice(entry.text) && ledger.notice(&line, &subject) {
        return;
    }
    let named = between(text, "MCP server \"", "\"").or_else(|| between(text, "MCP server '", "'"));
    let attempt = ledger.attempt(entry.launcher, entry.server.or(named));
    match text.strip_prefix('⎿').map(str::trim_start) {
        Some(result) if result.starts_with("Error") || result.starts_with('{') => {
            attempt.call_failed(line.clone(), CALL_FAILED)
        }
        _ => attempt.hold(line.clone()),
    }
}

fn read_status(ledger: &mut Ledger, server: Option<&str>, status: &str, line: Line) {
    let attempt = ledger.attempt(Launcher::Code, server);
    let line = Line { channel: Channel::Text, ..line };
    let reading = classify(status, Voice::Any);
    if status.starts_with("Connected") || status.starts_with("connected") {
        attempt.start(line.clone());
        if status.contains("failed") { attempt.fail(line) } else { attempt.handshake(line) }
    } else if let Some(reading) = reading.as_ref().filter(|reading| reading.wording.has(Flag::Harmless)) {
        attempt.notice(reading.clone(), line);
    } else if reading.is_some() {
        attempt.start(line.clone());
        attempt.fail_in(Phase::Start, line);
    } else if status.contains("ailed") || status.contains("error") {
        keep_later(&mut attempt.track.bare_failure, vec![line]);
    }
}
