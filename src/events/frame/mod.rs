//! Cuts lines into entries: whose they are, when they were written, and which lines belong together.

mod claude_code;
mod head;
mod joining;
mod name;
mod pasted;
mod skim;
mod wrapping;

use std::io::{self, Read};
use std::ops::RangeInclusive;

use head::Head;
use joining::{Joined, Pending};
pub use name::LogName;
use skim::Skim;

use super::bytes::holds;
use super::{Channel, Entry, Launcher, Ledger, Summary, main_log};
use crate::scan;
use crate::time::Time;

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

struct Framer {
    ledger: Ledger,
    /// The server that the file, or a heading in it, is about.
    topic: Option<(Launcher, String)>,
    /// Whose stderr a line without a frame is, and when the entry before it was written.
    speaker: Option<(Launcher, Option<String>)>,
    time: Option<Time>,
    /// The server under which `claude mcp get` lists details.
    heading: Option<String>,
    /// A transcript's result is plain data, or belongs to a tool that is no MCP server's.
    in_other_result: bool,
    pending: Option<Pending>,
    skim: Skim,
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
            in_other_result: false,
            pending: None,
            skim: Skim::default(),
            arguments: Vec::new(),
        }
    }

    fn finish(mut self) -> Summary {
        self.end_run();
        self.flush();
        self.ledger.finish()
    }

    fn line(&mut self, line: scan::Line<'_>) {
        if self.skim.passes(line) {
            return;
        }
        self.end_run();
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
                } else if !self.ledger.file.is_paste {
                    self.skim.follow_traffic(line.head, text);
                }
            }
            Launcher::Code => self.debug_entry(entry),
            _ if main_log::matters(text, channel) => self.main_entry(entry),
            _ if self.is_in_desktop_log() => self.unframed(line.head, line.number),
            _ => {
                self.ledger.file.is_known = true;
                self.speaker = None;
                if !self.ledger.file.is_paste {
                    self.skim.follow_other_matters();
                } else if channel == Channel::Alarm && holds(text, "MCP") {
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
}
