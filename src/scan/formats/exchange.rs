//! Pairs JSON-RPC replies with their requests, because only the request says what a reply means.

use super::traffic::{Message, Reply, Request, number_after, revision};
use super::{condensed, outcome};
use crate::base::Certainty;
use crate::base::limits;
use crate::rules::causes::Cause;
use crate::scan::bytes::{self, after, holds, json_field, start};
use crate::scan::{CallError, Event, Failure, Statement, Step};

/// The most bytes of an error that are read.
const ERROR_BYTES: usize = 2000;
/// Requests that may wait for their replies at one time.
const OPEN_REQUESTS: usize = 32;
const TIMED_OUT: &str = "timed out";

/// The event that a message stands for, and the words to keep for it.
type Meaning = (Event, String);

/// The exchange of each server in a file.
#[derive(Debug, Default)]
pub struct Exchanges(Vec<(Option<String>, Exchange)>);

impl Exchanges {
    pub fn of(&mut self, server: Option<&str>) -> &mut Exchange {
        let known = self.0.iter().position(|(name, _)| name.as_deref() == server);
        let index = known.unwrap_or_else(|| {
            self.0.truncate(limits::SERVERS);
            self.0.push((server.map(str::to_owned), Exchange::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}

/// One server's requests that wait for a reply. A reply means nothing without its request.
#[derive(Debug, Default)]
pub struct Exchange {
    open: Vec<(Option<u64>, Request)>,
    /// The command or the URL, which a host logs on a line before the rest of the launch.
    pub endpoint: String,
}

impl Exchange {
    pub fn forget(&mut self) {
        self.open.clear();
    }

    /// Whether a message is a call, a call's success, or of no interest.
    pub fn is_routine(&self, message: &Message) -> bool {
        match *message {
            Message::Other | Message::Request(_, Request::Call(_) | Request::Other) => true,
            Message::Reply(id, reply) => match self.waiting(id).map(|at| self.open[at].1) {
                Some(Request::Other) => true,
                Some(Request::Call(_)) | None => reply == Reply::Content,
                Some(_) => false,
            },
            _ => false,
        }
    }

    fn waiting(&self, id: Option<u64>) -> Option<usize> {
        self.open.iter().rposition(|(open, _)| *open == id || id.is_none())
    }

    fn close(&mut self, id: Option<u64>) -> Option<Request> {
        Some(self.open.remove(self.waiting(id)?).1)
    }

    pub fn read(&mut self, message: Message) -> Option<Meaning> {
        match message {
            Message::Request(id, request) => {
                if self.open.len() == OPEN_REQUESTS {
                    self.open.remove(0);
                }
                self.open.push((id, request));
                match request {
                    Request::Handshake(_) => Some((Event::Asked, String::new())),
                    Request::Call(_) => Some((Event::Called, String::new())),
                    _ => None,
                }
            }
            Message::Cancel(id, parameters) => {
                let reason = json_field(parameters, "\"reason\":").unwrap_or_default();
                cancelled(self.close(id).unwrap_or_else(|| guess_cancelled(id, &reason)), &reason)
            }
            Message::Reply(id, reply) => {
                replied(self.close(id).unwrap_or_else(|| guess_request(id, reply)), reply)
            }
            Message::Other => None,
        }
    }
}

/// Guesses which request a reply answers, for a file that begins after the request.
fn guess_request(id: Option<u64>, reply: Reply) -> Request {
    match reply {
        Reply::Content | Reply::ErrorContent(..) => Request::Call(None),
        Reply::OtherResult(result) if holds(start(result, 400), "\"protocolVersion\"") => {
            Request::Handshake(None)
        }
        Reply::OtherResult(result) if result.starts_with(b"{\"tools\":") => Request::ToolList,
        _ if id == Some(0) => Request::Handshake(None),
        // Any reply shows that there was a handshake.
        Reply::UnloggedResult => Request::Discovery,
        Reply::Error(error) | Reply::UnloggedError(error) if !holds(start(error, 40), "-32601") => {
            Request::Call(None)
        }
        _ => Request::Other,
    }
}

/// Guesses which request was cancelled, for a file that begins after the request.
fn guess_cancelled(id: Option<u64>, reason: &str) -> Request {
    match id {
        Some(0) => Request::Handshake(None),
        _ if reason.contains(TIMED_OUT) => Request::Call(None),
        _ => Request::Other,
    }
}

fn cancelled(request: Request, reason: &str) -> Option<Meaning> {
    let timed_out = reason.contains(TIMED_OUT);
    let event = match request {
        Request::Handshake(_) if timed_out => Event::Failed(Failure::TimedOut),
        Request::Handshake(_) => Event::Released,
        Request::ToolList if timed_out => Event::ListFailed { is_unsupported: false },
        Request::Call(tool) => Event::CallFailed {
            tool,
            error: if timed_out { CallError::TimedOut } else { CallError::Cancelled },
        },
        _ => return None,
    };
    Some((event, reason.to_owned()))
}

fn replied(request: Request, reply: Reply) -> Option<Meaning> {
    let field = |body, key| {
        condensed(&json_field(start(body, ERROR_BYTES), key).unwrap_or_default()).into_owned()
    };
    let (code, text) = match reply {
        Reply::ErrorContent(error, result) => {
            let tool = if let Request::Call(tool) = request { tool } else { None };
            let text = field(result, "\"text\":");
            let is_invalid = outcome::of_call(&text) == CallError::InvalidParameters;
            let error = if is_invalid { CallError::InvalidParameters } else { error };
            return (request != Request::Other)
                .then_some((Event::CallFailed { tool, error }, text));
        }
        Reply::Error(error) => (number_after(error, "\"code\":-"), field(error, "\"message\":")),
        Reply::UnloggedError(error) => {
            let text = bytes::text(error.split(|byte| *byte == b' ').next()?).into_owned();
            (number_after(error, "code=-"), text)
        }
        _ => return succeeded(request, reply),
    };
    let event = match request {
        Request::Handshake(_) => Event::Failed(Failure::Refused),
        Request::ToolList => Event::ListFailed { is_unsupported: code == Some(32601) },
        Request::Call(tool) if code == Some(32602) => {
            Event::CallFailed { tool, error: CallError::InvalidParameters }
        }
        Request::Call(tool) => Event::CallFailed { tool, error: CallError::Reported },
        Request::Discovery | Request::Other => return None,
    };
    Some((event, text))
}

fn succeeded(request: Request, reply: Reply) -> Option<Meaning> {
    const EMPTY_LIST: &str = "\"tools\":[]";
    let result =
        if let Reply::OtherResult(result) = reply { Some(start(result, 2000)) } else { None };
    // A host offers the newest revision that it knows, and disconnects if the server answers with a newer
    // one.
    if let (Request::Handshake(Some(offered)), Some(answered)) =
        (request, result.and_then(revision))
        && answered > offered
    {
        let text = format!("\"protocolVersion\":\"{}\"", bytes::text(&answered));
        let statement = Statement::new(Cause::ProtocolMismatch, Step::Start, Certainty::Certain);
        return Some((statement.into(), text));
    }
    let event = match request {
        Request::Handshake(_) | Request::Discovery => {
            let capabilities = result.and_then(|result| after(result, "\"capabilities\":"));
            Event::Answered { declares_tools: capabilities.map(|all| holds(all, "\"tools\":")) }
        }
        Request::ToolList if result.is_some_and(|result| holds(start(result, 80), EMPTY_LIST)) => {
            return Some((Event::Listed { tools: Some(0) }, EMPTY_LIST.into()));
        }
        Request::ToolList => Event::Listed { tools: None },
        Request::Call(tool) => Event::Returned { tool, was_read: reply != Reply::UnloggedResult },
        Request::Other => return None,
    };
    Some((event, String::new()))
}
