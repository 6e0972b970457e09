//! A remote server, over streamable HTTP or over the event stream of 2024.

use std::io::BufReader;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::{Method, Response};

use super::event_stream::EventStream;
use super::http::{self, Client, Headers, Refusal};
use super::link::{self, Incoming, Link, NoReply};
use super::reply::Message;
use crate::config::Json;

/// Messages that may wait to be posted.
const UNSENT: usize = 16;
/// For telling the server that the session is over.
const FAREWELL: Duration = Duration::from_millis(500);
const EVENT_STREAM: &str = "text/event-stream";
/// The wait for the stream of a server's own requests.
const OPENING: Duration = Duration::from_millis(200);
/// A stream that ends before its reply is resumed this often.
const RESUMPTIONS: usize = 20;
/// The wait before a stream is resumed, where the server names none.
const RETRY: Duration = Duration::from_secs(1);

type Events = EventStream<BufReader<ureq::BodyReader<'static>>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Transport {
    Http,
    Sse,
}

pub struct Connection {
    client: Client,
    outbox: SyncSender<(String, Headers)>,
    inbox: Receiver<Incoming>,
    session: Arc<OnceLock<String>>,
}

impl Connection {
    pub fn open(client: &Client, transport: Transport) -> Connection {
        let ((incoming, inbox), (outbox, to_post)) = (link::inbox(), sync_channel(UNSENT));
        let poster = Poster { client: client.clone(), incoming, session: Arc::default() };
        let session = Arc::clone(&poster.session);
        thread::spawn(move || poster.run(transport, &to_post));
        Connection { client: client.clone(), outbox, inbox, session }
    }
}

impl Link for Connection {
    fn send(&mut self, message: &Value, mut headers: Headers) {
        let is_modern = message.pointer("/params/_meta").is_some();
        let routing = [("Mcp-Method", "/method"), ("Mcp-Name", "/params/name")]
            .into_iter()
            .filter(|_| is_modern);
        let own = routing
            .filter_map(|(name, place)| Some((name, message.pointer(place)?.as_str()?)))
            .chain([
                ("Content-Type", "application/json"),
                ("Accept", "application/json, text/event-stream"),
            ]);
        headers.extend(own.map(|(name, value)| (name.to_owned(), http::header_value(value))));
        let _ = self.outbox.try_send((message.to_string(), headers));
    }

    fn inbox(&self) -> &Receiver<Incoming> {
        &self.inbox
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.session.get().is_some() {
            self.client.timeout = Some(FAREWELL);
            let _ = self.client.to_server(
                Method::DELETE,
                self.client.url(),
                session_header(&self.session),
                "",
            );
        }
    }
}

fn session_header(session: &OnceLock<String>) -> Headers {
    Vec::from_iter(session.get().map(|id| ("Mcp-Session-Id".to_owned(), id.clone())))
}

/// Posts the messages in their order.
#[derive(Clone)]
struct Poster {
    client: Client,
    incoming: SyncSender<Incoming>,
    session: Arc<OnceLock<String>>,
}

impl Poster {
    fn run(self, transport: Transport, messages: &Receiver<(String, Headers)>) {
        let endpoint = match transport {
            Transport::Http => Ok(self.client.url().to_owned()),
            Transport::Sse => self.listen(),
        };
        match endpoint {
            Err(reason) => _ = self.incoming.send(Incoming::Broke(reason)),
            Ok(endpoint) => {
                for (message, headers) in messages {
                    if let Err(reason) = self.post(&endpoint, &message, headers, transport) {
                        let _ = self.incoming.send(Incoming::Broke(reason));
                    }
                }
            }
        }
    }

    /// Opens the stream on which every reply comes, and gives the address to post to.
    fn listen(&self) -> Result<String, NoReply> {
        let mut events = self.open_stream(Headers::new())?;
        let failed = |words: &str| NoReply::Failed(format!("The event stream names {words}"));
        let first =
            events.find(|event| event.name == "endpoint").ok_or_else(|| failed("no endpoint"))?;
        let endpoint = http::resolve(self.client.url(), first.data.trim());
        if http::origin(&endpoint) != http::origin(self.client.url()) {
            return Err(failed("an endpoint on another origin"));
        }
        let poster = self.clone();
        thread::spawn(move || poster.forward(&mut events));
        Ok(endpoint)
    }

    fn open_stream(&self, mut headers: Headers) -> Result<Events, NoReply> {
        let mut client = self.client.clone();
        client.timeout = None;
        headers.retain(|(name, _)| name == "MCP-Protocol-Version" || name == "Last-Event-ID");
        headers.extend(session_header(&self.session));
        headers.push(("Accept".to_owned(), EVENT_STREAM.to_owned()));
        let response = succeeded(client.to_server(Method::GET, client.url(), headers, "")?)?;
        if is_stream(&response) { Ok(events_of(response)) } else { Err(unexpected(&response)) }
    }

    fn post(
        &self,
        url: &str,
        message: &str,
        mut headers: Headers,
        transport: Transport,
    ) -> Result<(), NoReply> {
        headers.extend(session_header(&self.session));
        let response =
            succeeded(self.client.to_server(Method::POST, url, headers.clone(), message)?)?;
        let session = http::header(&response, "mcp-session-id");
        if !session.is_empty() {
            let _ = self.session.set(session);
        }
        let awaits_reply = Message::parse(message).is_some_and(|sent| sent.is_request());
        if transport == Transport::Http
            && message.contains("\"notifications/initialized\"")
            && !awaits_reply
        {
            self.listen_for_requests(headers);
            Ok(())
        } else if transport == Transport::Sse || !awaits_reply {
            Ok(())
        } else if is_stream(&response) {
            let poster = self.clone();
            thread::spawn(move || poster.follow_to_reply(events_of(response), &headers));
            Ok(())
        } else if response.body().mime_type() == Some("application/json") {
            let body = link::whole_body(response.into_body().into_reader());
            let _ = self
                .incoming
                .send(as_message(body.map_err(|it| NoReply::Failed(it.to_string()))?)?);
            Ok(())
        } else {
            Err(unexpected(&response))
        }
    }

    /// Opens the stream on which a server may send requests of its own, such as for the roots. Many
    /// servers have none, or send nothing until they need it, so this waits only briefly.
    fn listen_for_requests(&self, headers: Headers) {
        let (poster, (opened, is_open)) = (self.clone(), sync_channel(1));
        thread::spawn(move || {
            let events = poster.open_stream(headers);
            let _ = opened.send(());
            poster.forward(&mut events.ok()?)
        });
        let _ = is_open.recv_timeout(OPENING);
    }

    /// A server may close a request's stream after an event's id, and keep the reply for a GET.
    fn follow_to_reply(&self, mut events: Events, headers: &Headers) -> Option<()> {
        for _ in 0..RESUMPTIONS {
            let has_replied = self.forward(&mut events)?;
            let last_id = events.last_id.clone().filter(|_| !has_replied)?;
            thread::sleep(events.retry.unwrap_or(RETRY));
            let resume = ("Last-Event-ID".to_owned(), last_id.clone());
            let retry = events.retry;
            events = self.open_stream([headers.clone(), vec![resume]].concat()).ok()?;
            (events.last_id, events.retry) = (Some(last_id), retry);
        }
        None
    }

    /// Passes on a stream's messages, and tells whether a reply was among them. Returns `None` once
    /// nobody listens.
    fn forward(&self, events: &mut Events) -> Option<bool> {
        let mut has_replied = false;
        for event in events.filter(|event| matches!(&*event.name, "" | "message")) {
            has_replied |=
                event.is_cut || Message::parse(&event.data).is_some_and(Message::is_reply);
            let label = if event.is_cut { Incoming::Overlong } else { Incoming::Text };
            self.incoming.send(label(event.data)).ok()?;
        }
        Some(has_replied)
    }
}

fn events_of(response: Response<Body>) -> Events {
    EventStream::new(BufReader::new(response.into_body().into_reader()))
}

/// Claude Code takes a body with a byte order mark, and a batch that holds the one reply.
fn as_message(body: Incoming) -> Result<Incoming, NoReply> {
    let Incoming::Text(text) = body else { return Ok(body) };
    let json = Json::parse(text.trim_start_matches('\u{feff}')).ok();
    let message = json.map(|json| json.items().first().copied().unwrap_or(json).raw());
    match message.filter(|text| Message::parse(text).is_some()) {
        Some(text) => Ok(Incoming::Text(text.to_owned())),
        None => {
            Err(NoReply::Failed("Unexpected content type: JSON that is not JSON-RPC".to_owned()))
        }
    }
}

fn succeeded(response: Response<Body>) -> Result<Response<Body>, NoReply> {
    match response.status().is_success() {
        true => Ok(response),
        false => Err(NoReply::HttpStatus(Box::new(Refusal::of(response)))),
    }
}

fn is_stream(response: &Response<Body>) -> bool {
    response.body().mime_type() == Some(EVENT_STREAM)
}

fn unexpected(response: &Response<Body>) -> NoReply {
    NoReply::Failed(format!(
        "Unexpected content type: {}",
        response.body().mime_type().unwrap_or("none")
    ))
}
