//! A remote server, over streamable HTTP or over the event stream of 2024.

use std::io::BufReader;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::{Method, Response};

use super::event_stream::{ServerEvent, next_event};
use super::http::{self, Client, Headers, Refusal};
use super::link::{self, Incoming, Link, NoReply};
use super::reply::Message;

/// Messages that may wait to be posted.
const UNSENT: usize = 16;
/// For telling the server that the session is over.
const FAREWELL: Duration = Duration::from_millis(500);
const EVENT_STREAM: &str = "text/event-stream";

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
    fn send(&mut self, message: &Value, revision: Option<&str>) {
        let is_modern = message.pointer("/params/_meta").is_some();
        let routing = [("Mcp-Method", "/method"), ("Mcp-Name", "/params/name")]
            .into_iter()
            .filter(|_| is_modern);
        let headers = routing
            .filter_map(|(name, place)| Some((name, message.pointer(place)?.as_str()?)))
            .chain(revision.map(|revision| ("MCP-Protocol-Version", revision)))
            .chain([
                ("Content-Type", "application/json"),
                ("Accept", "application/json, text/event-stream"),
            ]);
        let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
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
        let mut client = self.client.clone();
        client.timeout = None;
        let accept = vec![("Accept".to_owned(), EVENT_STREAM.to_owned())];
        let response = succeeded(client.to_server(Method::GET, client.url(), accept, "")?)?;
        if !is_stream(&response) {
            return Err(unexpected(&response));
        }
        let mut reader = BufReader::new(response.into_body().into_reader());
        let first =
            std::iter::from_fn(|| next_event(&mut reader)).find(|event| event.name == "endpoint");
        let first = first
            .ok_or_else(|| NoReply::Failed("The event stream named no endpoint".to_owned()))?;
        let endpoint = http::resolve(client.url(), first.data.trim());
        if http::origin(&endpoint) != http::origin(client.url()) {
            return Err(NoReply::Failed(
                "The event stream names an endpoint on another origin".to_owned(),
            ));
        }
        self.forward(reader);
        Ok(endpoint)
    }

    fn post(
        &self,
        url: &str,
        message: &str,
        mut headers: Headers,
        transport: Transport,
    ) -> Result<(), NoReply> {
        headers.extend(session_header(&self.session));
        let response = succeeded(self.client.to_server(Method::POST, url, headers, message)?)?;
        let session = http::header(&response, "mcp-session-id");
        if !session.is_empty() {
            let _ = self.session.set(session);
        }
        let awaits_reply = Message::parse(message).is_some_and(|sent| sent.is_request());
        if transport == Transport::Sse || !awaits_reply {
            return Ok(());
        }
        if is_stream(&response) {
            self.forward(BufReader::new(response.into_body().into_reader()));
        } else if response.body().mime_type() == Some("application/json") {
            let body = link::whole_body(response.into_body().into_reader());
            match body.map_err(|error| NoReply::Failed(error.to_string()))? {
                Incoming::Text(text) if Message::parse(&text).is_none() => {
                    return Err(NoReply::Failed(
                        "Unexpected content type: JSON that is not JSON-RPC".to_owned(),
                    ));
                }
                message => _ = self.incoming.send(message),
            }
        } else {
            return Err(unexpected(&response));
        }
        Ok(())
    }

    fn forward(&self, mut reader: BufReader<ureq::BodyReader<'static>>) {
        let incoming = self.incoming.clone();
        let is_message = |event: &ServerEvent| matches!(&*event.name, "" | "message");
        thread::spawn(move || {
            std::iter::from_fn(|| next_event(&mut reader)).filter(is_message).try_for_each(
                |event| {
                    incoming.send(if event.is_cut {
                        Incoming::Overlong(event.data)
                    } else {
                        Incoming::Text(event.data)
                    })
                },
            )
        });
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
