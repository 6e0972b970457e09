//! The MCP SDKs' own words for how a request ended. Every host passes them on.

use crate::base::text::{self, pattern};
use crate::rules::causes::phrases;
use crate::scan::bytes::holds;
use crate::scan::{CallError, Failure};

/// The code in `MCP error -32603: …`, `Connection failed (-32603): …` or `error(code=-32603)`.
pub fn code(text: &str) -> Option<i32> {
    pattern!(CODE = r#"(?:MCP error |\(|code=|"code": ?)(-3[0-9]{4})(?-u:\b)"#);
    let lead = text::start_of(text, 200);
    holds(lead.as_bytes(), "-3").then(|| CODE.captures(lead)?[1].parse().ok())?
}

/// How a start failed, from the error that the host gives for it.
pub fn of_start(error: &str) -> Failure {
    phrases!(
        TIMEOUTS = [
            "Request timed out",
            "CONNECT_TIMEOUT",
            "onnection timeout triggered",
            "onnection timed out after",
            "\" timed out after",
            "Not ready after",
            "timeout after",
        ]
    );
    phrases!(CLOSED = ["Connection closed", "connection closed"]);
    phrases!(
        INVALID = [
            "INVALID_RESULT",
            "Invalid result for",
            "protocol version",
            "invalid_union",
            "invalid_type",
        ]
    );
    match code(error) {
        _ if TIMEOUTS.is_match(error) => Failure::TimedOut,
        Some(-32001) if error.contains("MCP error") => Failure::TimedOut,
        _ if CLOSED.is_match(error) => Failure::NoConnection,
        Some(_) => Failure::Refused,
        None if INVALID.is_match(error) || error.contains("MCP error ") => Failure::Refused,
        None => Failure::NoConnection,
    }
}

/// How a call failed, from the host's error without the words that introduce it.
pub fn of_call(error: &str) -> CallError {
    phrases!(
        CANCELLED = [
            "AbortError",
            "operation was aborted",
            "Request was aborted",
            "Request was cancelled",
            "by user",
            "user-cancel",
        ]
    );
    let ends_with = |reason: &str| {
        let before = error.trim_end_matches('.').strip_suffix(reason);
        before.is_some_and(|before| before.is_empty() || before.ends_with(": "))
    };
    match code(error) {
        _ if ends_with("Not connected") => CallError::NotConnected,
        _ if ends_with("Connection closed") => CallError::Disconnected,
        _ if ends_with("Request timed out") || holds(error.as_bytes(), "\" timed out after") => {
            CallError::TimedOut
        }
        _ if CANCELLED.is_match(text::start_of(error, 80)) => CallError::Cancelled,
        Some(-32602) => CallError::InvalidParameters,
        _ => CallError::Reported,
    }
}

pub fn is_unsupported(error: &str) -> bool {
    code(error) == Some(-32601) || error.ends_with("Method not found")
}

/// Prefixes that mark a tool's result as an error even if it lacks the `isError` flag.
const ERROR_OPENINGS: &[&str] = &[
    "Error:",
    "ERROR:",
    "Error executing",
    "Error calling",
    "Failed to ",
    "Authentication failed",
    "Unauthorized",
    "401 ",
    "403 ",
    "{\"error\":\"",
    "{\"error\": \"",
    "{\"error\":{",
    "{\"error\": {",
    "{\"error\":true",
    "{\"error\": true",
    "{\"success\":false",
    "{\"success\": false",
    "{\"status\":40",
    "{\"ok\":false",
];

/// Whether a result that is not flagged as an error surely is one. `text` may still have its JSON escapes.
#[inline]
pub fn opens_as_error(text: &[u8]) -> bool {
    // Every result of a large log passes through here, and most open with a byte that no error opens with.
    matches!(text, [b'E' | b'F' | b'A' | b'U' | b'4' | b'{', ..])
        && ERROR_OPENINGS.iter().any(|opening| opens_with(text, opening))
}

/// A looser test than `opens_as_error`, for a result that somebody picked out: a probe's, or one in a paste.
pub fn may_be_error(text: &str) -> bool {
    pattern!(
        OPENING = r#"(?i)^\W*(?:(?:\w+ ){0,2}(?:\w*error|exception|failed|unauthorized|forbidden)\b[^"]|(?:could not|couldn't|cannot|unable to|invalid|40[13]) )|^\{ ?"(?:errors?": ?["{]|errors": ?\[ ?[{"]|(?:ok|success)": ?false|status": ?"?(?:[45]\d\d|error))"#
    );
    opens_as_error(text.as_bytes()) || OPENING.is_match(text)
}

/// Compares JSON-escaped text with plain text, apart from the escapes.
fn opens_with(escaped: &[u8], opening: &str) -> bool {
    escaped.iter().filter(|byte| **byte != b'\\').take(opening.len()).eq(opening.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_key_that_holds_nothing_is_no_error() {
        assert!(
            opens_as_error(br#"{\"error\":\"denied\"}"#)
                && opens_as_error(br#"{"error": {"code": 1}}"#)
        );
        assert!(
            !opens_as_error(br#"{\"error\":null,\"items\":[]}"#)
                && !may_be_error(r#"{"error":false}"#)
        );
    }
}
