//! JSON-RPC messages in Claude Desktop's logs. They are most of a large log, and their payloads are
//! conversations, so only the head and the tail of each are looked at.
//!
//! ```text
//! Message from client: {"method":"tools/call","params":{"name":"search",…},"jsonrpc":"2.0","id":2}
//! Message from server: {"jsonrpc":"2.0","id":2,"result":{"content":[…],"isError":true}}
//! Message from client: method="tools/call" id=2 params
//! Message from server: id=2 error(code=-32603)
//! ```

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::outcome;
use crate::scan::bytes::{after, start};
use crate::scan::{CallError, ToolId};

pub const OPENING: &[u8] = b"Message from ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// An `initialize` request, with the protocol revision that the host offers.
    Handshake(Option<Revision>),
    /// A `server/discover` request, which tests for the newer revision. If it fails, the host just falls
    /// back.
    Discovery,
    ToolList,
    Call(Option<ToolId>),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message<'a> {
    Request(Option<u64>, Request),
    /// The host cancelled a request. Holds the request's id and the notification's parameters.
    Cancel(Option<u64>, &'a [u8]),
    Reply(Option<u64>, Reply<'a>),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply<'a> {
    /// A tool's result that shows no sign of an error.
    Content,
    /// A tool's result that is an error, or opens like one.
    ErrorContent(CallError, &'a [u8]),
    OtherResult(&'a [u8]),
    Error(&'a [u8]),
    /// A result without its body, which newer builds do not log.
    UnloggedResult,
    UnloggedError(&'a [u8]),
}

/// Reads what follows [`OPENING`].
pub fn parse<'a>(message: &'a [u8], tail: &[u8]) -> Message<'a> {
    match (message.strip_prefix(b"client: "), message.strip_prefix(b"server: ")) {
        (Some(body @ [b'{', ..]), _) => request(body, tail),
        (Some(summary), _) => summarised_request(start(summary, 120)),
        (_, Some(body @ [b'{', ..])) => reply(body, tail),
        (_, Some(summary)) => summarised_reply(start(summary, 120)),
        _ => Message::Other,
    }
}

/// The number that `bytes` starts with, and what follows it.
fn number(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let digits = bytes.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count();
    let value = bytes[..digits].iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    (digits > 0).then(|| (value, &bytes[digits..]))
}

pub(super) fn number_after(bytes: &[u8], key: &str) -> Option<u64> {
    Some(number(after(bytes, key)?)?.0)
}

/// Returns a message's own id, which is either before the payload or the last `"id"` after it.
fn id(before_payload: &[u8], tail: &[u8]) -> Option<u64> {
    let last = || {
        let mut colons = memchr::memrchr_iter(b':', tail).take(4);
        let colon = colons.find(|&colon| tail[..colon].ends_with(b"\"id\""))?;
        Some(number(&tail[colon + 1..])?.0)
    };
    number_after(before_payload, "\"id\":").or_else(last)
}

/// `method` starts with the method's name, without its opening quote.
fn kind_of_request(method: &[u8]) -> Request {
    if let Some(rest) = method.strip_prefix(b"tools/call\"") {
        let name = rest
            .strip_prefix(br#","params":{"name":""#)
            .or_else(|| after(start(rest, 80), "\"params\":{\"name\":\""));
        Request::Call(name.and_then(|name| Some(ToolId::of(&name[..memchr::memchr(b'"', name)?]))))
    } else if method.starts_with(b"tools/list\"") {
        Request::ToolList
    } else if method.starts_with(b"initialize\"") {
        Request::Handshake(revision(method))
    } else if method.starts_with(b"server/discover\"") {
        Request::Discovery
    } else {
        Request::Other
    }
}

/// A protocol revision, which is a date.
pub type Revision = [u8; 10];

pub fn revision(message: &[u8]) -> Option<Revision> {
    let date = after(start(message, 400), "\"protocolVersion\":\"")?.first_chunk()?;
    date.starts_with(b"20").then_some(*date)
}

fn request<'a>(body: &'a [u8], tail: &[u8]) -> Message<'a> {
    const METHOD: &[u8] = b"\"method\":\"";
    let at =
        if body[1..].starts_with(METHOD) { Some(1) } else { memmem::find(start(body, 80), METHOD) };
    let Some(at) = at else { return Message::Other };
    let method = &body[at + METHOD.len()..];
    match method.strip_prefix(b"notifications/") {
        Some(rest) if rest.starts_with(b"cancelled\"") => {
            let parameters = start(rest, 400);
            Message::Cancel(number_after(parameters, "\"requestId\":"), parameters)
        }
        Some(_) => Message::Other,
        None => Message::Request(id(&body[..at], tail), kind_of_request(method)),
    }
}

fn summarised_request(summary: &[u8]) -> Message<'_> {
    match summary.strip_prefix(b"method=\"") {
        Some(method) if method.starts_with(b"notifications/cancelled") => {
            Message::Cancel(None, b"")
        }
        Some(method) if !method.starts_with(b"notifications/") => {
            Message::Request(number_after(summary, " id="), kind_of_request(method))
        }
        _ => Message::Other,
    }
}

fn reply<'a>(body: &'a [u8], tail: &[u8]) -> Message<'a> {
    // Most replies have their keys in this order, which spares a search.
    let usual = body.strip_prefix(br#"{"jsonrpc":"2.0","id":"#).and_then(number);
    if let Some((id, rest)) = usual
        && let Some(result) = rest.strip_prefix(b",\"result\":")
    {
        return Message::Reply(Some(id), kind_of_result(result, tail));
    }
    let find = |key: &'static str| Some((memmem::find(start(body, 80), key.as_bytes())?, key));
    match ["\"result\":", "\"error\":", "\"method\":"].into_iter().filter_map(find).min() {
        Some((at, key @ "\"result\":")) => {
            Message::Reply(id(&body[..at], tail), kind_of_result(&body[at + key.len()..], tail))
        }
        Some((at, "\"error\":")) => {
            Message::Reply(id(&body[..at], tail), Reply::Error(&body[at..]))
        }
        // The reply has no `result` key, because whoever sent the log cut it down to the revision.
        None if revision(body).is_some() => Message::Reply(None, Reply::OtherResult(body)),
        _ => Message::Other,
    }
}

fn kind_of_result<'a>(result: &'a [u8], tail: &[u8]) -> Reply<'a> {
    static FLAG: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"isError\":true"));
    const TOOL_KEYS: [&str; 3] = ["{\"content\"", "{\"isError\"", "{\"structuredContent\""];
    if FLAG.find(tail).is_some() || result.starts_with(b"{\"isError\":true") {
        return Reply::ErrorContent(CallError::Reported, result);
    }
    match result.strip_prefix(br#"{"content":[{"type":"text","text":""#) {
        Some(text) if outcome::opens_as_error(text) => {
            Reply::ErrorContent(CallError::Unflagged, result)
        }
        Some(_) => Reply::Content,
        None if TOOL_KEYS.iter().any(|key| result.starts_with(key.as_bytes())) => Reply::Content,
        None => Reply::OtherResult(result),
    }
}

fn summarised_reply(summary: &[u8]) -> Message<'_> {
    match summary.strip_prefix(b"id=").and_then(number) {
        Some((id, rest)) if rest.starts_with(b" error") => {
            Message::Reply(Some(id), Reply::UnloggedError(&rest[1..]))
        }
        Some((id, rest)) if rest.starts_with(b" result") => {
            Message::Reply(Some(id), Reply::UnloggedResult)
        }
        _ => Message::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(message: &str) -> Message<'_> {
        parse(message.as_bytes(), message.as_bytes())
    }

    #[test]
    fn only_the_flag_or_the_opening_makes_a_result_an_error() {
        let error = |text: &str, end: &str| {
            let content = format!(r#"{{"content":[{{"type":"text","text":"{text}"}}]{end}}}"#);
            match of(&format!(r#"server: {{"jsonrpc":"2.0","id":4,"result":{content}}}"#)) {
                Message::Reply(Some(4), Reply::Content) => None,
                Message::Reply(Some(4), Reply::ErrorContent(error, _)) => Some(error),
                other => panic!("{other:?}"),
            }
        };
        assert_eq!(error("On 401, say \\\"isError\\\":true", ""), None);
        assert_eq!(error("Error handling: a 401 means", ""), None);
        assert_eq!(error("no", r#","isError":true"#), Some(CallError::Reported));
        assert_eq!(error(r#"{\"status\":401}"#, ""), Some(CallError::Unflagged));
    }

    #[test]
    fn an_id_among_the_arguments_is_not_the_requests() {
        let call = r#""method":"tools/call","params":{"name":"get","arguments":{"id":9}}"#;
        let wanted = Message::Request(Some(2), Request::Call(Some(ToolId::of(b"get"))));
        assert_eq!(
            of(&format!(r#"client: {{{call},"jsonrpc":"2.0","id":2}} {{ metadata: undefined }}"#)),
            wanted
        );
        assert_eq!(of(&format!(r#"client: {{"jsonrpc":"2.0","id":2,{call}}}"#)), wanted);
    }
}
