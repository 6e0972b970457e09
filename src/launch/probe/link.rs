//! What every transport has in common: messages go out, and what comes back waits in an inbox.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use serde_json::Value;

use super::http::{Headers, Refusal};
use crate::base::limits;
use crate::collect::Caveat;
use crate::rules::causes::Cause;

pub enum Incoming {
    /// A line of stdout, a body or an event: JSON-RPC, if all is well.
    Text(String),
    /// The start of a text that passes [`limits::MESSAGE_BYTES`].
    Overlong(String),
    Stderr(String),
    Broke(NoReply),
}

/// Why no reply will come.
pub enum NoReply {
    TimedOut,
    /// With the exit code or the signal, in words.
    Exited(String),
    /// The system would not start this program.
    NotStarted(String, std::io::Error),
    /// In words for the catalogue to read.
    Failed(String),
    /// The cause is certain, whatever the words.
    Certain(Cause, String),
    /// With an HTTP status.
    HttpStatus(Box<Refusal>),
    /// With a JSON-RPC error, or a result that is not valid.
    RpcError(String),
    /// A probe cannot go on, though the host might.
    Unknown(Caveat),
}

pub trait Link {
    /// It never waits. A failure arrives in the inbox.
    /// A local server gets no `headers`.
    fn send(&mut self, message: &Value, headers: Headers);

    fn inbox(&self) -> &Receiver<Incoming>;

    /// How the process ended, once it has.
    fn exit(&mut self) -> Option<String> {
        None
    }
}

/// It holds one item, so a server that floods is held up instead of filling memory.
pub fn inbox() -> (SyncSender<Incoming>, Receiver<Incoming>) {
    sync_channel(1)
}

/// The next line without its end, and whether it is whole. Nothing at the end of the stream.
pub fn next_line(reader: &mut impl BufRead, limit: usize) -> Option<(String, bool)> {
    let mut bytes = Vec::new();
    let count = reader.take(limit as u64).read_until(b'\n', &mut bytes).ok()?;
    let is_whole = count < limit || bytes.ends_with(b"\n");
    (count > 0).then(|| (text_of(&bytes), is_whole))
}

/// A whole body, as one message.
pub fn whole_body(reader: impl Read) -> io::Result<Incoming> {
    let mut bytes = Vec::new();
    let count = reader.take(limits::MESSAGE_BYTES as u64).read_to_end(&mut bytes)?;
    let text = text_of(&bytes);
    Ok(if count < limits::MESSAGE_BYTES { Incoming::Text(text) } else { Incoming::Overlong(text) })
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
