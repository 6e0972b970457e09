//! Cuts lines into entries: whose they are, when they were written, and which lines belong together.

mod head;
mod name;
mod wrapping;

use std::io::{self, Read};
use std::ops::RangeInclusive;

use head::Head;
pub use name::LogName;

use super::bytes::{after, holds, json_field, json_string, start};
use super::{Channel, Entry, Launcher, Ledger, Summary, code_log, main_log, mcp_log, paste};
use crate::scan;
use crate::time::Time;

/// Lines and bytes that one entry may be joined from.
const JOINED_LINES: usize = 8;
const JOINED_BYTES: usize = 8 * 1024;

/// Reads a log of any length. On an error, the summary holds all that came before it.
pub fn read_stream(name: &LogName, reader: &mut dyn Read) -> (Summary, io::Result<()>) {
    let mut framer = Framer::new(name, false, false);
    let outcome = scan::lines(reader, |line| framer.line(line));
    (framer.finish(), outcome)
}

/// Reads a text that is short enough to be a paste, apart from the lines that hold a config.
pub fn read_short(name: &LogName, text: &str, configs: &[RangeInclusive<usize>]) -> Summary {
    let opens_as_log = Head::timed(text.trim_start().as_bytes()).is_some();
    let is_paste = name.topic.is_none() && !name.file.ends_with(".jsonl") && !(name.is_log && opens_as_log);
    let mut framer = Framer::new(name, true, is_paste);
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    for (index, line) in
        text.split(ending).enumerate().filter(|(index, _)| !configs.iter().any(|c| c.contains(&(index + 1))))
    {
        let pieces = if is_paste { wrapping::split_collapsed(line) } else { vec![line] };
        pieces.into_iter().for_each(|piece| framer.line(scan::Line::new(index as u64 + 1, piece.as_bytes())));
    }
    framer.finish()
}

/// An entry whose end has not been seen yet.
struct Pending {
    kind: Joined,
    number: u64,
    time: Option<Time>,
    channel: Channel,
    text: Vec<u8>,
    lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joined {
    /// An entry of `main.log` that spans lines, or that a paste wrapped.
    Main,
    /// An object that Desktop prints after an entry. It explains nothing, and may list arguments.
    Metadata,
    /// An object of the older `mcp-logs` format, whose time follows its text.
    ArrayItem,
}

struct Framer {
    ledger: Ledger,
    /// The server that the file, or a heading in it, is about.
    topic: Option<(Launcher, String)>,
    /// Whose stderr a line without a frame is, and when the entry before it was written.
    speaker: Option<(Launcher, Option<String>)>,
    time: Option<Time>,
    /// The server under which `claude mcp get` lists details.
    heading: Option<String>,
    /// A transcript's results belong to a tool that is no MCP server's.
    in_other_tool: bool,
    pending: Option<Pending>,
    /// The latest time, while lines of `main.log` that do not matter are being passed over.
    skimmed: Option<[u8; 19]>,
    arguments: Vec<u8>,
}

impl Framer {
    fn new(name: &LogName, is_short: bool, is_paste: bool) -> Framer {
        let speaker = name.topic.clone().map(|(launcher, server)| (launcher, Some(server)));
        Framer {
            ledger: Ledger::new(&name.file, name.project.clone(), is_short, is_paste),
            topic: name.topic.clone(),
            speaker: speaker.filter(|(launcher, _)| *launcher == Launcher::Chat),
            time: None,
            heading: None,
            in_other_tool: false,
            pending: None,
            skimmed: None,
            arguments: Vec::new(),
        }
    }

    fn finish(mut self) -> Summary {
        self.flush();
        self.ledger.finish()
    }

    fn line(&mut self, line: scan::Line<'_>) {
        if let Some(skimmed) = &mut self.skimmed
            && let Some(time) = Head::uneventful(line.head)
        {
            *skimmed = *time;
            return;
        }
        if let Some(head) = Head::timed(line.head) {
            return self.entry(head, line);
        }
        let is_log = self.speaker.is_some() && !self.ledger.file.is_paste && self.ledger.file.is_known;
        let text = if is_log { line.head } else { wrapping::unquote(line.head) };
        if let Some(head) = Head::timed(text).or_else(|| Head::untimed(text).filter(|_| !is_log)) {
            self.entry(head, line);
        } else if !self.continue_pending(text) && (is_log || !self.json(text, line.number)) {
            self.unframed(text, line.number);
        }
    }

    fn entry(&mut self, head: Head<'_>, line: scan::Line<'_>) {
        let Head { time, launcher, channel, server, text } = head;
        if launcher == Launcher::Code && self.is_in_desktop_log() {
            // A server's own `[INFO]` line looks like one of Claude Code's debug log.
            return self.unframed(line.head, line.number);
        }
        self.flush();
        self.time = time.or(self.time);
        self.ledger.file.newest = time.or(self.ledger.file.newest);
        let entry = Entry { number: line.number, time, launcher, channel, server, text, tail: line.tail };
        match launcher {
            Launcher::Chat
                if server.is_none()
                    && self.is_in_desktop_log()
                    && self.topic.is_some()
                    && !holds(text, "MCP server") =>
            {
                self.unframed(line.head, line.number);
            }
            Launcher::Chat => {
                self.speak(launcher, server);
                self.ledger.accept(entry);
                if line.tail.ends_with(b" {") {
                    self.hold(Joined::Metadata, &Entry { text: b"", ..entry });
                }
            }
            Launcher::Code => self.debug_entry(entry),
            _ if main_log::matters(text, channel) => self.main_entry(entry),
            _ if self.is_in_desktop_log() => self.unframed(line.head, line.number),
            _ => {
                self.ledger.file.is_known = true;
                self.speaker = None;
                self.skimmed = line.head.first_chunk().copied().filter(|_| !self.ledger.file.is_paste);
                if self.ledger.file.is_paste && channel == Channel::Alarm && holds(text, "MCP") {
                    self.ledger.accept(Entry {
                        launcher: Launcher::Unknown,
                        channel: Channel::Text,
                        ..entry
                    });
                }
            }
        }
    }

    /// Whether lines in other formats are, here, a server's stderr.
    fn is_in_desktop_log(&self) -> bool {
        !self.ledger.file.is_paste && matches!(self.speaker, Some((Launcher::Chat, Some(_))))
    }

    fn speak(&mut self, launcher: Launcher, server: Option<&str>) {
        self.ledger.file.is_known = true;
        if self.speaker.as_ref().is_none_or(|(was, name)| *was != launcher || name.as_deref() != server) {
            self.speaker = Some((launcher, server.map(str::to_owned)));
        }
    }

    fn main_entry(&mut self, entry: Entry<'_>) {
        self.ledger.file.is_known = true;
        self.speaker = None;
        let may_go_on =
            entry.text.starts_with(main_log::HOST_CONFIG.as_bytes()) || entry.text.ends_with(b"{");
        if may_go_on { self.hold(Joined::Main, &entry) } else { self.ledger.accept(entry) }
    }

    fn debug_entry(&mut self, entry: Entry<'_>) {
        let unquoted = entry.text.starts_with(b"\"MCP server").then(|| json_string(entry.text)).flatten();
        let text = unquoted.as_ref().map_or(entry.text, |text| text.as_bytes());
        let named = text.strip_prefix(b"MCP server \"").and_then(|rest| {
            let end = memchr::memchr(b'"', start(rest, 200))?;
            let message = &rest[end + 1..];
            Some((
                std::str::from_utf8(&rest[..end]).ok()?,
                message.strip_prefix(b":").unwrap_or(message).trim_ascii_start(),
            ))
        });
        if let Some((server, text)) = named {
            self.speak(Launcher::Code, Some(server));
            self.ledger.accept(Entry { server: Some(server), text, ..entry });
            // Older versions write the rest of a server's stderr on lines of its own.
            if !self.ledger.file.is_paste && !text.starts_with(b"Server stderr") {
                self.speaker = None;
            }
            return;
        }
        self.speaker = None;
        code_log::read_unnamed(&mut self.ledger, entry);
        // In a paste, such a line may be a server's own. Claude Code's is told by its time and its level.
        let is_own =
            entry.time.is_some_and(|time| matches!(time, Time::Utc(_))) || entry.channel == Channel::Info;
        if self.ledger.file.is_paste
            && entry.channel == Channel::Alarm
            && (!is_own || holds(entry.text, "MCP"))
            && !crate::causes::may_be_notice(entry.text)
        {
            self.ledger.accept(Entry { launcher: Launcher::Unknown, channel: Channel::Text, ..entry });
        }
    }

    /// Reads a line of `mcp-logs` or of `wrap`'s record, if it is one.
    fn json(&mut self, text: &[u8], number: u64) -> bool {
        let text = text.trim_ascii_start();
        let entry = Entry {
            number,
            time: None,
            launcher: Launcher::Code,
            channel: Channel::Info,
            server: None,
            text,
            tail: b"",
        };
        if text.starts_with(crate::record::OPENING.as_bytes()) {
            self.ledger.accept(Entry { launcher: Launcher::Wrap, ..entry });
            return true;
        }
        let body = text.strip_prefix(b"[").unwrap_or(text);
        let (is_whole, body) =
            body.strip_prefix(b"{").map_or((false, body), |body| (true, body.trim_ascii_start()));
        let (channel, message) = match (body.strip_prefix(b"\"debug\":"), body.strip_prefix(b"\"error\":")) {
            (Some(message), _) => (Channel::Info, message),
            (_, Some(message)) => (Channel::Alarm, message),
            _ => return false,
        };
        let Some(message) = json_string(message) else { return false };
        let entry = Entry { channel, text: message.as_bytes(), ..entry };
        if !is_whole {
            self.hold(Joined::ArrayItem, &entry);
            return true;
        }
        let trailer = &text[message.len().min(text.len())..];
        let time = json_field(trailer, "\"timestamp\":");
        if time.is_none() && channel == Channel::Alarm && self.topic.is_none() {
            return false;
        }
        if self.ledger.file.session.is_none() {
            self.ledger.file.session = json_field(trailer, "\"sessionId\":").map(Into::into);
        }
        self.code_entry(Entry { time: time.and_then(|time| Time::parse(&time)), ..entry });
        true
    }

    fn code_entry(&mut self, entry: Entry<'_>) {
        self.ledger.file.is_known = true;
        self.ledger.file.newest = entry.time.or(self.ledger.file.newest);
        let topic = self.topic.as_ref().map(|(_, server)| server.as_str());
        // What `/bug` attaches has this form too, and holds Claude Code's own errors.
        let is_bug_report =
            topic.is_none() && self.ledger.file.session.is_none() && entry.channel == Channel::Alarm;
        if !is_bug_report
            || ["MCP", "mcp", "Connection failed", "Server stderr"]
                .iter()
                .any(|word| holds(start(entry.text, 200), word))
        {
            self.ledger.accept(Entry { server: topic, ..entry });
        }
    }

    fn hold(&mut self, kind: Joined, entry: &Entry<'_>) {
        let Entry { number, time, channel, text, .. } = *entry;
        self.pending =
            Some(Pending { kind, number, time, channel, text: start(text, JOINED_BYTES).to_vec(), lines: 1 });
    }

    /// Adds a line to the pending entry, or else ends that entry.
    fn continue_pending(&mut self, line: &[u8]) -> bool {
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

    fn flush(&mut self) {
        if let Some((time, _)) = self.skimmed.take().and_then(|time| Time::read(&time)) {
            self.ledger.file.newest = Some(time);
        }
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

    /// A line in no known format: a server's stderr, or in a paste anything at all.
    fn unframed(&mut self, text: &[u8], number: u64) {
        if text.trim_ascii().is_empty() {
            return;
        }
        let entry = Entry {
            number,
            time: self.time,
            launcher: Launcher::Unknown,
            channel: Channel::Text,
            server: None,
            text,
            tail: b"",
        };
        if self.ledger.file.is_paste && self.pasted(entry) {
            return;
        }
        match &self.speaker {
            Some((launcher, server)) => {
                self.ledger.accept(Entry {
                    launcher: *launcher,
                    channel: Channel::Stderr,
                    server: server.as_deref(),
                    ..entry
                });
            }
            None if self.ledger.file.is_paste => {
                self.ledger.accept(Entry { time: None, server: self.heading.as_deref(), ..entry });
            }
            None => {}
        }
    }

    /// Handles the lines that give a paste its structure.
    fn pasted(&mut self, entry: Entry<'_>) -> bool {
        let text = String::from_utf8_lossy(start(entry.text, 2000));
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '│');
        let entry = Entry { time: None, launcher: Launcher::Code, text: text.as_bytes(), ..entry };
        if let Some(file) = after(entry.text, "==> ").filter(|_| text.ends_with("<==")) {
            self.topic = LogName::new(String::from_utf8_lossy(file).trim_end_matches([' ', '<', '='])).topic;
            self.speaker = self.topic.clone().map(|(launcher, server)| (launcher, Some(server)));
        } else if wrapping::is_break(entry.text) {
            (self.speaker, self.heading) = (None, None);
        } else if let Some((server, status)) = paste::status(text, self.heading.as_deref()) {
            self.speaker = None;
            self.ledger.accept(Entry { server: Some(&server), text: status.as_bytes(), ..entry });
        } else if let Some(server) = paste::called_server(text) {
            (self.speaker, self.heading, self.in_other_tool) = (None, Some(server.to_owned()), false);
        } else if text.starts_with(['⏺', '●']) {
            (self.heading, self.in_other_tool) = (None, text.contains('(') && !text.contains("mcp"));
            return self.in_other_tool;
        } else if text.starts_with('⎿') {
            if !self.in_other_tool {
                self.ledger.accept(Entry { server: self.heading.as_deref(), ..entry });
            }
        } else if let Some(name) = wrapping::heading(text).filter(|_| self.speaker.is_none()) {
            self.heading = None;
            self.topic = Some((Launcher::Code, name.to_owned())).or(self.topic.take());
        } else if text.starts_with("Scope:") || text.starts_with("Status:") {
            self.heading = self.topic.take().map(|(_, name)| name);
            let Some((server, status)) = paste::status(text, Some(self.heading.as_deref().unwrap_or("")))
            else {
                return true;
            };
            self.ledger.accept(Entry {
                server: Some(server.as_str()).filter(|name| !name.is_empty()),
                text: status.as_bytes(),
                ..entry
            });
        } else if crate::causes::may_be_notice(entry.text) {
            self.ledger.accept(Entry { launcher: Launcher::Unknown, ..entry });
        } else {
            self.ledger.glance(text);
            return false;
        }
        true
    }
}
