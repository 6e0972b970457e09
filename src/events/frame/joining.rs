//! Entries that span several lines.

use super::{Framer, wrapping};
use crate::events::bytes::{json_field, start};
use crate::events::{Channel, Entry, Launcher, mcp_log};
use crate::time::Time;

/// Lines and bytes that one entry may be joined from.
const JOINED_LINES: usize = 8;
const JOINED_BYTES: usize = 8 * 1024;

/// An entry whose end has not been seen yet.
pub struct Pending {
    kind: Joined,
    number: u64,
    time: Option<Time>,
    channel: Channel,
    text: Vec<u8>,
    lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joined {
    /// An entry of `main.log` that spans lines, or that a paste wrapped.
    Main,
    /// An object that Desktop prints after an entry. It explains nothing, and may list arguments.
    Metadata,
    /// An object of the older `mcp-logs` format, whose time follows its text.
    ArrayItem,
}

impl Framer {
    pub(super) fn hold(&mut self, kind: Joined, entry: &Entry<'_>) {
        let Entry { number, time, channel, text, .. } = *entry;
        self.pending =
            Some(Pending { kind, number, time, channel, text: start(text, JOINED_BYTES).to_vec(), lines: 1 });
    }

    /// Adds a line to the pending entry, or else ends that entry.
    pub(super) fn continue_pending(&mut self, line: &[u8]) -> bool {
        let Some(pending) = &mut self.pending else { return false };
        let text = line.trim_ascii();
        let belongs = match pending.kind {
            Joined::Main => pending.lines < JOINED_LINES && !text.is_empty() && !wrapping::is_break(text),
            Joined::Metadata => {
                line.starts_with(b" ") || line.starts_with(b"}") || text.starts_with(b"metadata:")
            }
            Joined::ArrayItem => ["\"timestamp\"", "\"sessionId\"", "\"cwd\""]
                .iter()
                .any(|key| text.starts_with(key.as_bytes())),
        };
        if belongs && pending.kind == Joined::ArrayItem {
            pending.time = pending.time.or_else(|| Time::parse(&json_field(text, "\"timestamp\":")?));
            self.ledger.file.session = self
                .ledger
                .file
                .session
                .take()
                .or_else(|| json_field(text, "\"sessionId\":").map(Into::into));
        } else if belongs && pending.text.len() < JOINED_BYTES {
            pending.text.push(b' ');
            pending.text.extend_from_slice(start(text, JOINED_BYTES));
        }
        pending.lines += usize::from(belongs);
        if !belongs || line.starts_with(b"}") {
            self.flush();
        }
        belongs
    }

    pub(super) fn flush(&mut self) {
        let Some(Pending { kind, number, time, channel, text, lines }) = self.pending.take() else { return };
        let entry =
            Entry { number, time, launcher: Launcher::Code, channel, server: None, text: &text, tail: b"" };
        match kind {
            Joined::Main => self.ledger.accept(Entry { launcher: Launcher::Pool, ..entry }),
            Joined::ArrayItem if lines > 1 || channel == Channel::Info => self.code_entry(entry),
            Joined::ArrayItem => self.unframed(&text, number),
            Joined::Metadata if text != self.arguments => {
                mcp_log::read_arguments(&mut self.ledger, &String::from_utf8_lossy(&text));
                self.arguments = text;
            }
            Joined::Metadata => {}
        }
    }
}
