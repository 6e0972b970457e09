//! Entries that span several lines.

use super::Framer;
use crate::base::time::Time;
use crate::scan::bytes::{json_field, start};
use crate::scan::{EntryKind, Launcher, LogEntry};

/// The most bytes that one entry is joined from.
const JOINED_BYTES: usize = 8 * 1024;
/// The most lines that one entry of `main.log` is joined from.
const MAIN_LINES: usize = 8;

/// An entry whose end has not been seen yet.
pub struct Pending {
    joined: Joined,
    number: u64,
    time: Option<Time>,
    kind: EntryKind,
    server: Option<String>,
    text: Vec<u8>,
    lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joined {
    /// An entry of `main.log` that spans lines, or that was wrapped.
    Main,
    /// An object that Desktop prints after an entry. It explains no failure, but may list the server's
    /// arguments.
    Metadata,
    /// A list that Desktop prints as an error: why a message did not fit the protocol's schema.
    Dump,
    /// A failure in a debug log, whose reason may be in a page or a dump under it.
    Debug,
    /// An object of the older `mcp-logs` format, whose time follows its text.
    ArrayItem,
}

impl Framer {
    pub(super) fn hold(&mut self, joined: Joined, entry: &LogEntry) {
        let LogEntry { number, time, kind, server, text, .. } = *entry;
        let (server, text) = (server.map(str::to_owned), start(text, JOINED_BYTES).to_vec());
        self.pending = Some(Pending { joined, number, time, kind, server, text, lines: 1 });
    }

    /// Holds back a message of Claude Code, so that the lines under it can be joined to it.
    pub fn hold_message(&mut self, entry: &LogEntry) {
        self.hold(Joined::Debug, entry);
    }

    /// Adds a line to the pending entry and returns true. If the line does not belong to it, ends the
    /// entry and returns false.
    pub fn continue_pending(&mut self, line: &[u8]) -> bool {
        let Some(pending) = &mut self.pending else { return false };
        let text = line.trim_ascii();
        let belongs = match pending.joined {
            Joined::Main => pending.lines < MAIN_LINES && !text.is_empty(),
            Joined::Metadata => {
                line.starts_with(b" ") || line.starts_with(b"}") || text.starts_with(b"metadata:")
            }
            Joined::Debug => true,
            Joined::Dump => line.starts_with(b" ") || line.starts_with(b"]"),
            Joined::ArrayItem => ["\"timestamp\"", "\"sessionId\"", "\"cwd\""]
                .iter()
                .any(|key| text.starts_with(key.as_bytes())),
        };
        if belongs && pending.joined == Joined::ArrayItem {
            pending.time =
                pending.time.or_else(|| Time::parse(&json_field(text, "\"timestamp\":")?));
            let session = &mut self.out.summarizer.file.session;
            *session =
                session.take().or_else(|| json_field(text, "\"sessionId\":").map(Into::into));
        } else if belongs && pending.text.len() < JOINED_BYTES {
            let (joint, text) =
                if pending.joined == Joined::Debug { (b'\n', line) } else { (b' ', text) };
            pending.text.push(joint);
            pending.text.extend_from_slice(start(text, JOINED_BYTES));
        }
        pending.lines += usize::from(belongs);
        if !belongs || (line.starts_with(b"}") && pending.joined != Joined::Debug) {
            self.flush();
        }
        belongs
    }

    pub fn flush(&mut self) {
        let Some(Pending { joined, number, time, kind, server, text, lines }) = self.pending.take()
        else {
            return;
        };
        let entry = LogEntry {
            number,
            time,
            launcher: Launcher::Code,
            kind,
            server: server.as_deref(),
            text: &text,
            tail: b"",
        };
        match joined {
            Joined::Main => self.out.read(LogEntry { launcher: Launcher::Pool, ..entry }),
            Joined::Debug => self.out.read(entry),
            Joined::Dump => self.out.read(LogEntry { launcher: Launcher::Chat, ..entry }),
            Joined::ArrayItem if lines > 1 || kind == EntryKind::Info => self.json_entry(entry),
            // An "error" member with no time or session after it is probably part of an error's body.
            Joined::ArrayItem if self.speaker.is_some() => self.stderr(&text, number),
            Joined::ArrayItem => self.out.read(LogEntry {
                launcher: Launcher::Unknown,
                kind: EntryKind::Loose,
                ..entry
            }),
            Joined::Metadata if text != self.metadata => {
                self.out.read(LogEntry {
                    launcher: Launcher::Chat,
                    kind: EntryKind::Info,
                    ..entry
                });
                self.metadata = text;
            }
            Joined::Metadata => {}
        }
    }
}
