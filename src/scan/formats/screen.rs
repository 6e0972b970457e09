//! What Claude shows on the screen, and people paste from there.
//!
//! ```text
//! acme: npx acme-mcp - ✘ Failed to connect — ENOENT: Executable not found in $PATH: "npx"
//! ⏺ acme - search (MCP)(query: "x")
//!   ⎿  Error: 403 Forbidden
//! ```

use super::{Logged, notice, outcome};
use crate::rules::causes::{Clue, Confidence, Flag, SeenIn, classify};
use crate::scan::bytes::between;
use crate::scan::{AppEvent, CallError, Event, Failure, LogEntry, ServerKey};

/// `status` starts at its first word, such as `Connected` or `Failed to connect`.
pub fn status<'a>(status: &str) -> Vec<Logged<'a>> {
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

    events.into_iter().map(|event| Logged::Own(event, status.to_owned().into())).collect()
}

pub fn tool_result<'a>(result: &str) -> Vec<Logged<'a>> {
    let event = match result {
        _ if result.starts_with("Error") => {
            Event::CallFailed { tool: None, error: outcome::of_call(result) }
        }
        _ if outcome::may_be_error(result) => {
            Event::CallFailed { tool: None, error: CallError::Unflagged }
        }
        _ => Event::Stderr,
    };
    vec![Logged::Own(event, result.to_owned().into())]
}

/// Reads a pasted line that has no log prefix. Unless it is a known message of a host, it counts as a
/// server's stderr.
pub fn loose<'a>(entry: &LogEntry, text: &str) -> Vec<Logged<'a>> {
    let subject = if text.contains("Plugin \"") {
        notice::subject_in_desktop(text)
    } else {
        notice::subject_in_claude_code(text)
    };
    let subject = match subject.server {
        Some(_) => subject,
        None => ServerKey {
            in_plugin: subject.in_plugin,
            ..ServerKey::new(entry.launcher, entry.server)
        },
    };
    let mut events = notice::read(text, &subject).unwrap_or_else(|| {
        let named =
            between(text, "MCP server \"", "\"").or_else(|| between(text, "MCP server '", "'"));
        let event = if text.contains("No result received from the Claude Desktop app") {
            Event::CallFailed { tool: None, error: CallError::TimedOut }
        } else if text.contains("MCP error -32000: Connection closed") {
            Event::Failed(Failure::Exited)
        } else if is_bare_protocol_error(text) {
            Event::CallFailed { tool: None, error: outcome::of_call(text) }
        } else {
            Event::Stderr
        };
        vec![Logged::Named(
            ServerKey::new(entry.launcher, entry.server.or(named)),
            event,
            text.to_owned().into(),
        )]
    });
    events.push(Logged::App(AppEvent::Remarked, text.to_owned().into()));
    events
}

/// A JSON-RPC error, or an HTTP client's, that counts although no wording explains it.
fn is_bare_protocol_error(text: &str) -> bool {
    let is_error = outcome::code(text).is_some() || text.contains("Error POSTing to endpoint");
    is_error
        && !outcome::is_unsupported(text)
        && classify(text, SeenIn::Any)
            .is_none_or(|clue| clue.wording.confidence == Confidence::Weak)
}
