//! JSON-RPC messages in Claude Desktop's logs. They are most of a large log, and their payloads are
//! conversations, so only the head and the tail of each are looked at.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::bytes::{after, holds, json_field, start};
use crate::words;

pub const OPENING: &[u8] = b"Message from ";
pub const CALL_SUCCEEDED: &str = r#"Message from server: {"result":{"content":"[left out]"}}"#;
pub const CALL_FAILED: &str = r#"Message from server: {"error":{"message":"[left out]"}}"#;
/// A tool's error names its cause near the front.
const ERROR_BYTES: usize = 300;
/// How a result that is not flagged as an error opens when it is one.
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
    "{\"error\":",
    "{\"success\":false",
    "{\"success\": false",
    "{\"status\":40",
    "{\"ok\":false",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Traffic {
    Initialize,
    Initialized,
    InitializeTimedOut,
    InitializeFailed(String),
    /// A tool call and a reply, in the builds that log neither's content.
    Call(u64),
    Answer(u64),
    CallSucceeded,
    CallFailed(String),
    Other,
}

struct Finders {
    method: Finder<'static>,
    result: Finder<'static>,
    is_error: Finder<'static>,
}

static FIND: LazyLock<Finders> = LazyLock::new(|| Finders {
    method: Finder::new("\"method\":"),
    result: Finder::new("\"result\":"),
    is_error: Finder::new("\"isError\":true"),
});

/// Reads what follows [`OPENING`].
pub fn read(message: &[u8], tail: &[u8]) -> Traffic {
    match (message.strip_prefix(b"client: "), message.strip_prefix(b"server: ")) {
        (Some(body @ [b'{', ..]), _) => request(body),
        (Some(summary), _) => summarised_request(start(summary, 120)),
        (_, Some(body @ [b'{', ..])) => reply(body, tail),
        (_, Some(summary)) => summarised_reply(start(summary, 120)),
        _ => Traffic::Other,
    }
}

fn digits(bytes: &[u8]) -> usize {
    bytes.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count()
}

fn number(bytes: &[u8]) -> Option<u64> {
    std::str::from_utf8(&bytes[..digits(bytes)]).ok()?.parse().ok()
}

fn request(body: &[u8]) -> Traffic {
    if body.starts_with(br#"{"method":"tools/"#) {
        return Traffic::Other;
    }
    let Some(at) = FIND.method.find(start(body, 64)) else { return Traffic::Other };
    let method = &body[at + FIND.method.needle().len()..];
    if method.starts_with(b"\"initialize\"") {
        Traffic::Initialize
    } else if method.starts_with(b"\"notifications/cancelled\"")
        && after(start(method, 200), "\"requestId\":").and_then(number) == Some(0)
        && holds(start(method, 200), "timed out")
    {
        Traffic::InitializeTimedOut
    } else {
        Traffic::Other
    }
}

fn summarised_request(summary: &[u8]) -> Traffic {
    match after(summary, " id=").and_then(number) {
        _ if summary.starts_with(b"method=\"initialize\"") => Traffic::Initialize,
        Some(id) if summary.starts_with(b"method=\"tools/call\"") => Traffic::Call(id),
        _ => Traffic::Other,
    }
}

fn reply(body: &[u8], tail: &[u8]) -> Traffic {
    // Most replies have their keys in this order, which spares a search.
    let after_id =
        body.strip_prefix(br#"{"jsonrpc":"2.0","id":"#).map(|id| body.len() - id.len() + digits(id) + 1);
    let usual = after_id.filter(|&at| body.get(at..).is_some_and(|rest| rest.starts_with(b"\"result\":")));
    let Some(at) = usual.or_else(|| FIND.result.find(start(body, 64))) else { return error_reply(body) };
    let result = &body[at + FIND.result.needle().len()..];
    if !result.starts_with(b"{\"content\"") {
        let head = start(result, 200);
        if holds(head, "\"protocolVersion\"") || holds(&body[..at], "\"id\":0,") {
            return Traffic::Initialized;
        }
        if !["{\"isError\"", "{\"structuredContent\"", "{\"_meta\""]
            .iter()
            .any(|key| head.starts_with(key.as_bytes()))
        {
            return Traffic::Other;
        }
    }
    let is_flagged = FIND.is_error.find(tail).is_some() || result.starts_with(b"{\"isError\":true");
    // Most results open with this, and then with a byte that no error opens with.
    let text = result.strip_prefix(br#"{"content":[{"type":"text","text":""#);
    if !is_flagged && text.and_then(|text| text.first()).is_none_or(|first| !b"EFAU4{".contains(first)) {
        return Traffic::CallSucceeded;
    }
    let opening = |text: &[u8]| ERROR_OPENINGS.iter().any(|opening| opens_with(text, opening));
    if !is_flagged && !text.is_some_and(opening) {
        return Traffic::CallSucceeded;
    }
    Traffic::CallFailed(brief(json_field(start(result, 4 * ERROR_BYTES), "\"text\":")))
}

/// Compares JSON-escaped text with plain text, apart from the escapes.
fn opens_with(escaped: &[u8], opening: &str) -> bool {
    escaped.iter().filter(|byte| **byte != b'\\').take(opening.len()).eq(opening.as_bytes())
}

fn error_reply(body: &[u8]) -> Traffic {
    let head = start(body, 96);
    if !holds(start(head, 64), "\"error\":") || holds(head, "-32601") || holds(head, "\"method\":") {
        return Traffic::Other;
    }
    let message = brief(json_field(start(body, 4 * ERROR_BYTES), "\"message\":"));
    let is_initialize = after(start(body, 4 * ERROR_BYTES), "\"id\":").and_then(number) == Some(0);
    if is_initialize { Traffic::InitializeFailed(message) } else { Traffic::CallFailed(message) }
}

fn summarised_reply(summary: &[u8]) -> Traffic {
    match (summary.strip_prefix(b"id=").and_then(number), holds(summary, " error")) {
        _ if holds(summary, "-32601") || holds(summary, "method=") => Traffic::Other,
        (Some(0), false) => Traffic::Initialized,
        (Some(0), true) => Traffic::InitializeFailed(String::new()),
        (Some(id), false) => Traffic::Answer(id),
        (Some(_), true) => Traffic::CallFailed(String::new()),
        (None, _) => Traffic::Other,
    }
}

fn brief(text: Option<Cow<'_, str>>) -> String {
    words::whole_words(&text.unwrap_or_default(), ERROR_BYTES).replace(['\n', '\r'], " ")
}

impl Traffic {
    /// The message with nothing in it but what was read from it. [`read`] gives the same for both.
    pub fn without_payload(&self) -> Option<Cow<'static, str>> {
        let error = |id: &str, text: &str| {
            format!(r#"Message from server: {{{id}"error":{{"message":{}}}}}"#, serde_json::Value::from(text))
                .into()
        };
        Some(match self {
            Traffic::Initialize => r#"Message from client: method="initialize" id=0"#.into(),
            Traffic::Initialized => "Message from server: id=0 result".into(),
            Traffic::InitializeTimedOut => {
                r#"Message from client: {"method":"notifications/cancelled","params":{"requestId":0,"reason":"Request timed out"}}"#.into()
            }
            Traffic::InitializeFailed(text) => error("\"id\":0,", text),
            Traffic::Call(id) => format!(r#"Message from client: method="tools/call" id={id}"#).into(),
            Traffic::Answer(id) => format!("Message from server: id={id} result").into(),
            Traffic::CallSucceeded => CALL_SUCCEEDED.into(),
            Traffic::CallFailed(text) => error("", text),
            Traffic::Other => return None,
        })
    }
}

/// The error text in a line that [`Traffic::without_payload`] wrote.
pub fn error_text(line: &str) -> Option<Cow<'_, str>> {
    json_field(line.strip_prefix("Message from server: ")?.as_bytes(), "\"message\":")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(message: &str) -> Traffic {
        read(message.as_bytes(), message.as_bytes())
    }

    #[test]
    fn only_the_flag_or_the_opening_makes_a_result_an_error() {
        let result = |text: &str, end: &str| {
            of(&format!(
                r#"server: {{"jsonrpc":"2.0","id":4,"result":{{"content":[{{"type":"text","text":"{text}"}}]{end}}}}}"#
            ))
        };
        assert_eq!(result("On 401, say \\\"isError\\\":true", ""), Traffic::CallSucceeded);
        assert_eq!(result("Error handling: a 401 means", ""), Traffic::CallSucceeded);
        assert_eq!(result("no", r#","isError":true"#), Traffic::CallFailed("no".into()));
        assert_eq!(result(r#"{\"status\":401}"#, ""), Traffic::CallFailed(r#"{"status":401}"#.into()));
    }

    #[test]
    fn a_message_without_its_payload_reads_the_same() {
        use Traffic::*;
        let failed = || "say \"id\":0".to_owned();
        for traffic in [
            Initialize,
            Initialized,
            InitializeTimedOut,
            InitializeFailed(failed()),
            Call(3),
            Answer(3),
            CallSucceeded,
            CallFailed(failed()),
        ] {
            assert_eq!(
                of(traffic.without_payload().unwrap().strip_prefix("Message from ").unwrap()),
                traffic
            );
        }
    }
}
