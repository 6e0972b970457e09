//! Cuts a log's lines into entries: whose they are, when they were written, and which lines belong
//! together.

mod head;
mod joining;
mod json;

pub use head::{Head, minute_of};
use joining::{Joined, Pending};

use super::bytes::{holds, json_string, opens, start};
use super::formats::{claude_code, main_log, traffic};
use super::lines::RawLine;
use super::{EntryKind, EntryReader, Launcher, LogEntry, LogSource, Summary};
use crate::base::time::Time;
use crate::rules::causes::may_be_notice_of_claude_code;

/// A kind of line that tends to come in long runs.
#[derive(Debug, Clone, Copy)]
pub enum Run {
    /// Entries of `main.log` that concern neither a server nor the app's start.
    OtherMatters,
    /// One server's JSON-RPC messages, whose text starts at this byte.
    Traffic(usize),
    /// Entries of a debug log that name no server.
    Debug,
    /// The same, from the versions that wrote no times.
    UntimedDebug,
    /// The stderr of a server that is connected.
    Stderr,
}

pub struct Framer {
    pub out: EntryReader,
    /// The server that the file, or a heading in it, is about.
    pub topic: Option<(Launcher, String)>,
    /// The server to which a line without a log prefix is attributed, as its stderr.
    pub speaker: Option<(Launcher, Option<String>)>,
    pending: Option<Pending>,
    /// The latest metadata object. Desktop repeats it at every start, and a repeat is skipped.
    metadata: Vec<u8>,
}

impl Framer {
    pub fn new(source: &LogSource) -> Framer {
        let speaker = source.topic.clone().map(|(launcher, server)| (launcher, Some(server)));
        Framer {
            out: EntryReader::new(source),
            topic: source.topic.clone(),
            speaker: speaker.filter(|(launcher, _)| *launcher == Launcher::Chat),
            pending: None,
            metadata: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Summary {
        self.flush();
        self.out.summarizer.finish()
    }

    /// Reads one line of an unedited log. Returns the kind of run that the line may begin.
    pub fn line(&mut self, line: RawLine) -> Option<Run> {
        let head = Head::timed(line.head).or_else(|| Head::untimed_debug(line.head));
        if let Some(head) = head.filter(|head| !self.is_servers_own(head)) {
            return self.entry(head, line);
        }
        if !self.continue_pending(line.head)
            && (self.speaker.is_some() || !self.json(line.head, line.number))
        {
            self.stderr(line.head, line.number);
            let is_chatter = self.is_in_desktop_log()
                && self.out.summarizer.is_latest_connected()
                && !line.head.trim_ascii().is_empty();
            return is_chatter.then_some(Run::Stderr);
        }
        None
    }

    /// Whether a line that looks like a host's entry is really the server's stderr. Claude Desktop copies
    /// stderr into its log unchanged, and a server may log in any format.
    fn is_servers_own(&self, head: &Head) -> bool {
        let is_desktops = match head.launcher {
            Launcher::Chat => {
                head.server.is_some() || self.topic.is_none() || holds(head.text, "MCP server")
            }
            Launcher::Pool => main_log::matters(head.text, head.kind),
            _ => head.text.starts_with(b"MCP server \""),
        };
        !is_desktops && self.is_in_desktop_log()
    }

    pub fn is_in_desktop_log(&self) -> bool {
        matches!(self.speaker, Some((Launcher::Chat, Some(_))))
    }

    pub fn entry(&mut self, head: Head, line: RawLine) -> Option<Run> {
        let Head { time, launcher, kind, server, text } = head;
        self.flush();
        self.tick(line.number, time);
        let entry =
            LogEntry { number: line.number, time, launcher, kind, server, text, tail: line.tail };
        match launcher {
            Launcher::Chat => return self.desktop_entry(entry, line),
            Launcher::Code => {
                self.debug_entry(entry);
                let run = if time.is_some() { Run::Debug } else { Run::UntimedDebug };
                return (self.speaker.is_none() && self.pending.is_none()).then_some(run);
            }
            _ => {
                self.speaker = None;
                if !main_log::matters(text, kind) {
                    return Some(Run::OtherMatters);
                }
                let may_go_on =
                    text.starts_with(main_log::HOST_CONFIG.as_bytes()) || text.ends_with(b"{");
                if may_go_on { self.hold(Joined::Main, &entry) } else { self.out.read(entry) }
            }
        }
        None
    }

    /// Notes that an entry in a known format was seen, and when it was written.
    pub fn tick(&mut self, number: u64, time: Option<Time>) {
        self.out.summarizer.file.is_known = true;
        if let Some(time) = time {
            self.out.summarizer.tick(number, time);
        }
    }

    fn desktop_entry(&mut self, entry: LogEntry, line: RawLine) -> Option<Run> {
        self.speak(Launcher::Chat, entry.server);
        if entry.kind == EntryKind::Alarm && entry.text.trim_ascii_end() == b"[" {
            self.hold(Joined::Dump, &entry);
            return None;
        }
        self.out.read(entry);
        if line.tail.ends_with(b" {") {
            self.hold(Joined::Metadata, &LogEntry { text: b"{", ..entry });
            return None;
        }
        let offset = line.head.len() - entry.text.len() + traffic::OPENING.len();
        entry.text.starts_with(traffic::OPENING).then_some(Run::Traffic(offset))
    }

    fn debug_entry(&mut self, entry: LogEntry) {
        // Claude Code writes a message with line breaks as one JSON string.
        let unquoted =
            entry.text.starts_with(b"\"MCP server").then(|| json_string(entry.text)).flatten();
        let text = unquoted.as_ref().map_or(entry.text, |text| text.as_bytes());
        self.speaker = None;
        let Some((server, text)) = server_and_message(text) else {
            let may_matter = entry.kind == EntryKind::Alarm
                || claude_code::ON_MCP.iter().any(|mark| holds(entry.text, mark));
            if may_matter && may_be_notice_of_claude_code(text) {
                self.out.read(LogEntry { kind: EntryKind::General, ..entry });
            }
            return;
        };
        let entry = LogEntry { server: Some(server), text, ..entry };
        // Older versions write the rest of a message on lines of its own.
        let is_error = entry.kind == EntryKind::Alarm && text.starts_with(b"Error: ");
        if (is_error || claude_code::is_failure(text)) && unquoted.is_none() {
            return self.hold_message(&entry);
        }
        if opens(text, claude_code::STDERR) && server != claude_code::EDITOR_LINK {
            self.speak(Launcher::Code, Some(server));
        }
        self.out.read(entry);
    }

    pub fn speak(&mut self, launcher: Launcher, server: Option<&str>) {
        if self
            .speaker
            .as_ref()
            .is_none_or(|(was, name)| *was != launcher || name.as_deref() != server)
        {
            self.speaker = Some((launcher, server.map(str::to_owned)));
        }
    }

    /// Reads a line without a log prefix as the stderr of `speaker`, with the time of the entry before it.
    pub fn stderr(&mut self, text: &[u8], number: u64) {
        if let Some((launcher, server)) =
            self.speaker.as_ref().filter(|_| !text.trim_ascii().is_empty())
        {
            self.out.read(LogEntry {
                number,
                time: self.out.summarizer.file.newest,
                launcher: *launcher,
                kind: EntryKind::Stderr,
                server: server.as_deref(),
                text,
                tail: b"",
            });
        }
    }
}

/// The parts of `MCP server "name": message`. At level error the colon is missing.
pub fn server_and_message(text: &[u8]) -> Option<(&str, &[u8])> {
    let rest = text.strip_prefix(b"MCP server \"")?;
    let end = memchr::memchr(b'"', start(rest, 200))?;
    let message = &rest[end + 1..];
    Some((
        std::str::from_utf8(&rest[..end]).ok()?,
        message.strip_prefix(b":").unwrap_or(message).trim_ascii_start(),
    ))
}
