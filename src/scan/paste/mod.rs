//! The front end for what people paste: logs that are quoted, wrapped or cut, among prose and what Claude
//! showed on the screen. It turns a paste into ordinary entries. Its rules for prose are never applied to
//! a log file.

mod marks;
mod wrapping;

use std::borrow::Cow;
use std::io;
use std::ops::RangeInclusive;

use marks::StatusLine;
pub use marks::commands;
pub use wrapping::unescape;

use super::bytes::{self, holds, start};
use super::formats::claude_code;
use super::frame::{Framer, Head, Run, server_and_message};
use super::lines::{self, RawLine};
use super::{EntryKind, Launcher, LogEntry, LogSource, Stream, Summary, record};
use crate::base::time::Time;
use crate::rules::causes::{Confidence, SeenIn, classify, is_prose, may_be_notice};

/// A tool's result whose first line has none of these words is data, such as a list of bug titles.
const TROUBLE: &[&str] =
    &["error", "fail", "exception", "traceback", "unable", "could not", "cannot", "❌"];

/// Whether a text that starts with `opening` was put together by a person, rather than written by a host.
pub fn is_paste(source: &LogSource, opening: &str) -> bool {
    let first = opening.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    if first.contains('\r') {
        return true;
    }
    let is_json = first.starts_with(record::OPENING)
        || ["\"debug\":", "\"error\":"].iter().any(|key| first.contains(key))
            && first.starts_with('{')
            && first.contains("\"timestamp\":");
    let head = Head::timed(first.as_bytes())
        .or_else(|| Head::untimed_debug(first.as_bytes()).filter(|_| holds_debug_log(opening)));
    if is_json || matches!(source.topic, Some((Launcher::Code, _))) {
        return false;
    }
    let Some(head) = head else {
        // A rotated log can begin in the middle of an entry.
        let is_entry = |line: &str| Head::timed(line.as_bytes()).is_some();
        return !source.is_log || !opening.lines().any(is_entry) || opening.lines().any(is_mark);
    };
    let lines = || opening.lines().map(str::trim_start);
    let has_config = || {
        opening.contains("\"mcpServers\"") && lines().any(|line| line.starts_with("\"mcpServers\""))
    };
    let has_marks = || head.launcher != Launcher::Code && lines().any(is_mark);
    wrapping::split_collapsed(first).len() > 1
        || (!source.is_log && (has_config() || has_marks() || has_dressed_entry(opening)))
}

/// Whether an entry can be read only once its colours and odd spaces are gone.
fn has_dressed_entry(text: &str) -> bool {
    let entries =
        |text: &str| text.lines().filter(|line| Head::timed(line.as_bytes()).is_some()).count();
    matches!(wrapping::with_plain_spaces(text), Cow::Owned(plain) if entries(&plain) > entries(text))
}

/// Whether a line shows that the text is a paste, because no host writes such a line to a log.
fn is_mark(line: &str) -> bool {
    let is_entry = Head::timed(line.as_bytes()).is_some();
    !is_entry
        && (line.starts_with(['⏺', '⎿'])
            || line.starts_with("==> ")
            || line.starts_with("\"command\"")
            || wrapping::is_break(line.as_bytes())
            || marks::untimed_head(line.as_bytes())
                .is_some_and(|head| head.launcher != Launcher::Code)
            || marks::listed_status(line).is_some()
            || is_prose(line))
}

/// Whether the text includes a debug log of Claude Code. If so, its `[ERROR]` lines are not a server's
/// stderr.
fn holds_debug_log(text: &str) -> bool {
    text.contains("[DEBUG] ") || text.contains("[ERROR] MCP server \"")
}

/// Reads a paste that starts with `opening`, apart from the lines that hold a config.
pub fn read(
    source: &LogSource,
    opening: &str,
    stream: Stream,
    configs: &[RangeInclusive<usize>],
) -> (Summary, io::Result<()>) {
    let mut paste = Paste {
        // Drop the file's date: when a paste was saved says nothing of when its lines were logged.
        framer: Framer::new(&LogSource { date: None, ..source.clone() }),
        holds_debug_log: holds_debug_log(opening),
        heading: None,
        listed: None,
        skipping: Skipping::Nothing,
        follows_add_command: false,
    };
    if let Some(server) = opening_speaker(opening).filter(|_| configs.is_empty()) {
        paste.framer.speak(Launcher::Chat, Some(server));
    }
    let outcome = lines::split(stream, &mut |line: RawLine| {
        if !configs.iter().any(|config| config.contains(&(line.number as usize))) {
            paste.line(line);
        }
    });
    (paste.framer.finish(), outcome)
}

/// Returns the server of the paste's first Desktop entry. An excerpt may begin with that server's stderr,
/// directly above the entry.
fn opening_speaker(opening: &str) -> Option<&str> {
    let is_joined =
        |line: &&str| !line.trim().is_empty() && !wrapping::is_break(line.trim().as_bytes());
    let lines = opening.lines().skip_while(|line| !is_joined(line)).take_while(is_joined);
    let head = lines.take(40).find_map(|line| Head::timed(line.as_bytes()))?;
    head.server.filter(|_| head.launcher == Launcher::Chat)
}

struct Paste {
    framer: Framer,
    holds_debug_log: bool,
    /// The server under which details or a call's result are listed.
    heading: Option<String>,
    /// The server of the latest status line. A panel repeats its name with a capital.
    listed: Option<String>,
    skipping: Skipping,
    /// The latest line that was not blank holds a `claude mcp add` command.
    follows_add_command: bool,
}

/// The kind of lines that are being skipped, because they say nothing of any server.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Skipping {
    Nothing,
    /// A transcript's result that is plain data, or belongs to a tool that is no MCP server's.
    OtherResult,
    /// The remaining lines of an entry of Claude Code that names no server.
    OwnEntry,
}

impl Paste {
    fn line(&mut self, line: RawLine) {
        let text = bytes::text(line.head);
        let text = wrapping::with_plain_spaces(&text);
        let text = unescape(&text);
        // Some editors end lines with a carriage return alone.
        let pieces: Vec<&str> = text.split('\r').flat_map(wrapping::split_collapsed).collect();
        for (index, piece) in pieces.iter().enumerate() {
            let piece = RawLine::new(line.number, wrapping::unquote(piece.as_bytes()));
            let is_cut = index + 1 == pieces.len() && line.head.len() == lines::HEAD;
            self.piece(if is_cut { RawLine { tail: line.tail, ..piece } } else { piece });
        }
    }

    fn piece(&mut self, line: RawLine) {
        let text = line.head.trim_ascii();
        if let Some(head) = Head::timed(line.head).or_else(|| marks::untimed_head(line.head)) {
            self.entry(head, line);
        } else if text.is_empty() || wrapping::is_break(text) {
            self.framer.flush();
            if !text.is_empty() {
                (self.framer.speaker, self.heading) = (None, None);
            }
            if !text.is_empty() || self.skipping == Skipping::OwnEntry {
                self.skipping = Skipping::Nothing;
            }
        } else if !self.framer.continue_pending(line.head)
            && !self.framer.json(line.head, line.number)
        {
            self.unframed(line);
        }
    }

    fn entry(&mut self, head: Head, line: RawLine) {
        (self.skipping, self.follows_add_command) = (Skipping::Nothing, false);
        let named = server_and_message(head.text.strip_prefix(b"\"").unwrap_or(head.text))
            .map(|(server, _)| server);
        if head.launcher == Launcher::Code
            && named.is_none()
            && !head.text.starts_with(b"\"MCP server")
        {
            let is_claude_codes = self.holds_debug_log || matches!(head.time, Some(Time::Utc(_)));
            if self.framer.is_in_desktop_log() || !is_claude_codes {
                // The line only looks like Claude Code's. A server logged it.
                self.framer.flush();
                return self.unframed(line);
            }
            self.skipping = Skipping::OwnEntry;
        }
        let known = self
            .framer
            .speaker
            .clone()
            .and_then(|(launcher, server)| server.filter(|_| launcher == Launcher::Chat));
        let is_scrap = head.launcher == Launcher::Chat && head.time.is_none();
        let head = Head { server: head.server.or(known.as_deref().filter(|_| is_scrap)), ..head };
        let run = self.framer.entry(head, line);
        if let Some(server) = named.filter(|server| *server != claude_code::EDITOR_LINK) {
            self.framer.speak(Launcher::Code, Some(server));
        } else if matches!(run, Some(Run::OtherMatters))
            && head.kind == EntryKind::Alarm
            && holds(head.text, "MCP")
        {
            self.give(
                line.number,
                Launcher::Unknown,
                EntryKind::Loose,
                None,
                &bytes::text(head.text),
            );
        }
    }

    fn give(
        &mut self,
        number: u64,
        launcher: Launcher,
        kind: EntryKind,
        server: Option<&str>,
        text: &str,
    ) {
        self.framer.out.read(LogEntry {
            number,
            time: None,
            launcher,
            kind,
            server,
            text: text.as_bytes(),
            tail: b"",
        });
    }

    fn unframed(&mut self, line: RawLine) {
        let whole = bytes::text(start(line.head, 2000));
        let text = whole.trim_matches(|c: char| c.is_whitespace() || c == '│');
        let is_skipped = match self.skipping {
            Skipping::OtherResult => whole.starts_with("    "),
            other => other == Skipping::OwnEntry,
        };
        if self.refused_add(line.number, text)
            || self.transcript(line.number, text)
            || is_skipped
            || self.status(line.number, text)
            || self.heading_line(text)
            || is_prose(text)
        {
            return;
        }
        let heading = self.heading.clone();
        if may_be_notice(text.as_bytes()) {
            self.give(line.number, Launcher::Unknown, EntryKind::Loose, None, text);
        } else if self.framer.speaker.is_some() {
            self.framer.stderr(line.head, line.number);
        } else if claude_code::is_failure(text.as_bytes()) && marks::is_claude_codes_wording(text) {
            self.give(line.number, Launcher::Code, EntryKind::Alarm, heading.as_deref(), text);
        } else {
            self.give(line.number, Launcher::Unknown, EntryKind::Loose, heading.as_deref(), &whole);
        }
    }

    /// Reads the error that `claude mcp add` prints under its command line. Returns false for any other line.
    fn refused_add(&mut self, number: u64, line: &str) -> bool {
        let is_refusal = self.follows_add_command && marks::is_usage_error(line);
        let continues_command = self.follows_add_command && line.starts_with('-');
        self.follows_add_command = line.contains(" mcp add ") || continues_command;
        if is_refusal {
            self.give(number, Launcher::Code, EntryKind::RefusedAdd, None, line);
        }
        is_refusal
    }

    /// Reads a server's status, in a list or under a heading. Returns false if the line is not a status.
    fn status(&mut self, number: u64, line: &str) -> bool {
        if line.starts_with("Scope:") || line.starts_with("Status:") {
            self.heading = self.framer.topic.take().map(|(_, name)| name).or(self.heading.take());
        }
        let heading = self.heading.clone();
        let detailed = marks::detailed_status(line)
            .filter(|_| heading.is_some() || line.starts_with("Status:"));
        let detailed = detailed.map(|text| StatusLine { server: None, url: None, text });
        let Some(StatusLine { server, url, text }) =
            detailed.or_else(|| marks::listed_status(line))
        else {
            return false;
        };
        self.framer.speaker = None;
        self.listed = server.map(str::to_owned).or(self.listed.take());
        if text.is_empty() {
            // The label has no text, so the issue is on the lines below it.
            let (launcher, kind, server) = (Launcher::Code, EntryKind::Status, heading.as_deref());
            self.framer.hold_message(&LogEntry {
                number,
                time: None,
                launcher,
                kind,
                server,
                text: b"",
                tail: b"",
            });
            return true;
        }
        for (kind, text) in
            url.map(|url| (EntryKind::Url, url)).into_iter().chain([(EntryKind::Status, text)])
        {
            self.give(number, Launcher::Code, kind, server.or(heading.as_deref()), text);
        }
        true
    }

    /// Reads a call in a transcript, or the first line of its result. Returns true if that handled the line.
    fn transcript(&mut self, number: u64, line: &str) -> bool {
        if let Some(server) = marks::called_server(line) {
            (self.framer.speaker, self.heading) = (None, Some(server.to_owned()));
            self.skipping = Skipping::Nothing;
        } else if line.starts_with(['⏺', '●']) {
            let is_other_tool = line.contains('(') && !line.contains("mcp");
            self.heading = None;
            self.skipping = if is_other_tool { Skipping::OtherResult } else { Skipping::Nothing };
            return is_other_tool;
        } else if let Some(result) = line.strip_prefix('⎿') {
            self.result(number, result.trim_start());
        } else {
            return false;
        }
        true
    }

    /// The first line of a result decides whether the lines under it are read.
    fn result(&mut self, number: u64, result: &str) {
        let lower = result.to_lowercase();
        let is_data =
            result.starts_with('[') || (result.starts_with("{\"") && !lower.contains("error"));
        if is_data || self.skipping == Skipping::OtherResult {
            self.skipping = Skipping::OtherResult;
            return;
        }
        match self.heading.clone() {
            Some(server) => {
                self.give(number, Launcher::Code, EntryKind::ToolResult, Some(&server), result)
            }
            // A result with no call above it is a command's output or Claude Code's own error.
            None if self.status(number, result) => {}
            None if result.starts_with("Error: ") && is_unexplained(result) => {
                self.give(number, Launcher::Code, EntryKind::ToolResult, None, result)
            }
            None => self.give(number, Launcher::Code, EntryKind::Loose, None, result),
        }
        if self.heading.is_some()
            && result != "{"
            && !TROUBLE.iter().any(|word| lower.contains(word))
        {
            self.skipping = Skipping::OtherResult;
        }
    }

    /// Reads a heading that names the file or the server of the next lines. Returns false for any other line.
    fn heading_line(&mut self, line: &str) -> bool {
        if let Some(file) = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix("<==")) {
            self.framer.topic = LogSource::new(file.trim_end()).topic;
            self.framer.speaker =
                self.framer.topic.clone().map(|(launcher, server)| (launcher, Some(server)));
        } else if let Some(name) = wrapping::heading(line).filter(|_| self.framer.speaker.is_none())
        {
            let name = self
                .listed
                .as_deref()
                .filter(|listed| listed.eq_ignore_ascii_case(name))
                .unwrap_or(name);
            (self.heading, self.framer.topic) = (None, Some((Launcher::Code, name.to_owned())));
        } else {
            return false;
        }
        true
    }
}

/// Whether an error names no cause, and is none of Claude Code's own about its model.
fn is_unexplained(error: &str) -> bool {
    !error.contains("API Error")
        && !may_be_notice(error.as_bytes())
        && classify(error, SeenIn::Any)
            .is_some_and(|clue| clue.wording.confidence == Confidence::Weak)
}
