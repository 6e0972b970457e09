//! Sends a JSON-RPC request and waits for its reply, dealing with all that comes between.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::client_side::ClientSide;
use super::http::Headers;
use super::link::{Incoming, Link, NoReply};
use super::probe_log::ProbeLog;
use super::validity;
use crate::collect::Caveat;
use crate::config::Json;

/// How often a process is asked whether it still runs.
const POLL: Duration = Duration::from_millis(10);
/// After an exit, for the last words to come through the pipes, which a child may keep open.
const LAST_WORDS: Duration = Duration::from_millis(200);
const METHOD_NOT_FOUND: i32 = -32601;

/// A view of one message. No tree is built, since a server chooses its size.
#[derive(Clone, Copy)]
pub struct Message<'a>(Json<'a>);

impl<'a> Message<'a> {
    pub fn parse(text: &'a str) -> Option<Message<'a>> {
        Json::parse(text)
            .ok()
            .filter(|json| json.text("jsonrpc").as_deref() == Some("2.0"))
            .map(Message)
    }

    pub fn is_request(self) -> bool {
        self.0.get("method").is_some() && self.0.get("id").is_some()
    }

    pub fn is_reply(self) -> bool {
        self.0.get("method").is_none()
    }

    /// The hosts take `"1"` for `1`. An error about a request that was not read has the id `null`.
    fn reply_to(self, id: u32) -> Option<Reply> {
        let own = self.0.get("id")?.raw().trim_matches('"');
        (own == id.to_string() || (own == "null" && self.0.get("error").is_some())).then_some(())?;
        match self.0.get("error").filter(|error| error.is_object()) {
            Some(error) => Some(Err(ErrorReply {
                code: error
                    .get("code")
                    .and_then(|code| code.raw().parse().ok())
                    .unwrap_or_default(),
                message: error.text("message").unwrap_or_default(),
                supported: error
                    .get("data")
                    .map(|data| data.strings("supported"))
                    .unwrap_or_default(),
            })),
            None => Some(Ok(self.0.get("result")?.raw().to_owned())),
        }
    }
}

pub struct ErrorReply {
    pub code: i32,
    pub message: String,
    /// The revisions that the server speaks, where it refuses another.
    pub supported: Vec<String>,
}

impl ErrorReply {
    pub fn words(&self) -> String {
        format!("MCP error {}: {}", self.code, self.message)
    }
}

/// The result's JSON text, or the server's error.
pub type Reply = Result<String, ErrorReply>;

pub struct Peer {
    /// Absent once it is closed.
    link: Option<Box<dyn Link>>,
    sent: u32,
    /// The revision in use, once there is one.
    pub revision: Option<String>,
    /// The arguments of a call that its tool wants in headers too.
    pub argument_headers: Headers,
    pub client: ClientSide,
}

impl Peer {
    pub fn new(link: Box<dyn Link>, client: ClientSide) -> Peer {
        Peer { link: Some(link), sent: 0, revision: None, argument_headers: Vec::new(), client }
    }

    pub fn close(&mut self) {
        self.link = None;
    }

    fn send(&mut self, message: &Value) {
        let revision = self.revision.clone().map(|it| ("MCP-Protocol-Version".to_owned(), it));
        if let Some(link) = &mut self.link {
            link.send(message, revision.into_iter().chain(self.argument_headers.clone()).collect());
        }
    }

    fn receive(&self) -> Result<Incoming, RecvTimeoutError> {
        self.link.as_ref().ok_or(RecvTimeoutError::Disconnected)?.inbox().recv_timeout(POLL)
    }

    pub fn notify(&mut self, method: &str) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method }));
    }

    pub fn ask(
        &mut self,
        method: &str,
        params: Value,
        deadline: Instant,
        log: &mut ProbeLog,
    ) -> Result<Reply, NoReply> {
        self.sent += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params });
        self.send(&request);
        self.wait(deadline, log)
    }

    /// For the reply to the latest request.
    fn wait(&mut self, mut deadline: Instant, log: &mut ProbeLog) -> Result<Reply, NoReply> {
        let mut exit = None;
        while Instant::now() < deadline && !log.has_outwaited_banner() {
            match self.receive() {
                Ok(incoming) => {
                    if let Some(reply) = self.take_in(incoming, log)? {
                        return Ok(reply);
                    }
                }
                Err(RecvTimeoutError::Disconnected) if exit.is_some() => break,
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL),
                Err(_) => {}
            }
            if exit.is_none()
                && let Some(words) = self.link.as_mut().and_then(|link| link.exit())
            {
                (exit, deadline) = (Some(words), Instant::now() + LAST_WORDS);
            }
        }
        Err(exit.map_or(NoReply::TimedOut, NoReply::Exited))
    }

    /// Listens a little longer. Gives the process's exit, if it has ended by then.
    pub fn linger(&mut self, time: Duration, log: &mut ProbeLog) -> Option<String> {
        match self.wait(Instant::now() + time, log) {
            Err(NoReply::Exited(words)) => Some(words),
            _ => None,
        }
    }

    fn take_in(
        &mut self,
        incoming: Incoming,
        log: &mut ProbeLog,
    ) -> Result<Option<Reply>, NoReply> {
        match incoming {
            Incoming::Stderr(line) => log.stderr(&line),
            Incoming::Overlong(start) if start.starts_with('{') => {
                return Err(NoReply::Unknown(Caveat::TooLong));
            }
            Incoming::Overlong(start) => log.stdout_without_line_end(&start),
            // The refusal of a revision comes with a 400.
            Incoming::Broke(NoReply::HttpStatus(refusal)) => {
                let reply =
                    Message::parse(&refusal.body).and_then(|message| message.reply_to(self.sent));
                let reply = reply
                    .filter(|reply| reply.as_ref().is_err_and(|error| !error.supported.is_empty()));
                return reply.map(Some).ok_or(NoReply::HttpStatus(refusal));
            }
            Incoming::Broke(reason) => return Err(reason),
            Incoming::Text(text) => match Message::parse(&text) {
                Some(request) if request.is_request() => self.answer(request),
                Some(message) => {
                    let reply = message.reply_to(self.sent);
                    let flaw = reply.as_ref().and_then(|_| validity::flaw_of_reply(message.0));
                    return flaw.map_or(Ok(reply), |words| Err(NoReply::RpcError(words)));
                }
                None if text.contains("\"jsonrpc\"") => log.stdout_without_line_end(&text),
                None => log.stray(&text),
            },
        }
        Ok(None)
    }

    /// A request of the server's own.
    fn answer(&mut self, Message(request): Message) {
        let id = request.get("id").filter(|id| !id.is_array() && !id.is_object());
        let id: Value = id.and_then(|id| serde_json::from_str(id.raw()).ok()).unwrap_or_default();
        let (key, value) = match self.client.answer(&request.text("method").unwrap_or_default()) {
            Some(result) => ("result", result),
            None => ("error", json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" })),
        };
        self.send(&json!({ "jsonrpc": "2.0", "id": id, key: value }));
    }
}
