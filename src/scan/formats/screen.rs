//! What Claude shows on the screen, and people paste from there.
//!
//! ```text
//! acme: npx acme-mcp - ✘ Failed to connect — ENOENT: Executable not found in $PATH: "npx"
//! ⏺ acme - search (MCP)(query: "x")
//!   ⎿  Error: 403 Forbidden
//! ```

use super::{Events, notice, outcome};
use crate::base::Certainty;
use crate::rules::causes::{Cause, Clue, Confidence, Flag, KnownWording, SeenIn, classify};
use crate::scan::bytes::between;
use crate::scan::{AppEvent, CallError, Event, Failure, LogEntry, ServerKey, Statement, Step};

/// `status` starts at its first word, such as `Connected` or `Failed to connect`.
pub fn status(status: &str, out: &mut Events) {
    let lower = status.to_ascii_lowercase();
    let answered = Event::Answered { declares_tools: None };
    let known = classify(status, SeenIn::Any).filter(|clue| !clue.cause.is_plain());
    let events = match known {
        _ if lower.contains("tools fetch failed") || lower.contains("fetching tools failed") => {
            vec![Event::Launched, answered, Event::ListFailed { is_unsupported: false }]
        }
        _ if lower.starts_with("connected") => {
            vec![Event::Launched, answered, Event::Listed { tools: None }]
        }
        Some(clue) if clue.wording.has(Flag::Harmless) => vec![Clue::clone(&clue).into()],
        None if !lower.contains("failed") && !lower.contains("error") => Vec::new(),
        _ => vec![Event::Failed(outcome::of_start(status))],
    };

    events.into_iter().for_each(|event| out.own(event, status));
}

/// No entry was written, so the error is about no server's own arguments.
pub fn refused_add(error: &str, out: &mut Events) {
    let statement = Statement::new(Cause::ConfigInvalid, Step::Config, Certainty::Certain);
    out.own(
        Statement { wording: Some(KnownWording::AddRefused.wording()), ..statement }.into(),
        error,
    );
}

pub fn tool_result(result: &str, out: &mut Events) {
    let event = match result {
        _ if result.starts_with("Error") => {
            Event::CallFailed { tool: None, error: outcome::of_call(result) }
        }
        _ if outcome::may_be_error(result) => {
            Event::CallFailed { tool: None, error: CallError::Unflagged }
        }
        _ => Event::Stderr,
    };
    out.own(event, result);
}

/// Reads a pasted line that has no log prefix. Unless it is a known message of a host, it counts as a
/// server's stderr.
pub fn loose(entry: &LogEntry, text: &str, out: &mut Events) {
    if !notice::read(text, || subject_of_notice(entry, text), out) {
        let named =
            between(text, "MCP server \"", "\"").or_else(|| between(text, "MCP server '", "'"));
        out.named(ServerKey::new(entry.launcher, entry.server.or(named)), loose_event(text), text);
    }
    out.app(AppEvent::Remarked, text);
}

fn subject_of_notice(entry: &LogEntry, text: &str) -> ServerKey {
    let subject = if text.contains("Plugin \"") {
        notice::subject_in_desktop(text)
    } else {
        notice::subject_in_claude_code(text)
    };
    match subject.server {
        Some(_) => subject,
        None => ServerKey {
            in_plugin: subject.in_plugin,
            ..ServerKey::new(entry.launcher, entry.server)
        },
    }
}

fn loose_event(text: &str) -> Event {
    if text.contains("No result received from the Claude Desktop app") {
        Event::CallFailed { tool: None, error: CallError::TimedOut }
    } else if text.contains("MCP error -32000: Connection closed") {
        Event::Failed(Failure::Exited)
    } else if is_bare_protocol_error(text) {
        Event::CallFailed { tool: None, error: outcome::of_call(text) }
    } else {
        Event::Stderr
    }
}

/// A JSON-RPC error, or an HTTP client's, that counts although no wording explains it.
fn is_bare_protocol_error(text: &str) -> bool {
    let is_error = outcome::code(text).is_some() || text.contains("Error POSTing to endpoint");
    is_error
        && !outcome::is_unsupported(text)
        && classify(text, SeenIn::Any)
            .is_none_or(|clue| clue.wording.confidence == Confidence::Weak)
}
