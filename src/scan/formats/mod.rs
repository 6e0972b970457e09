//! What the entries of each format mean. A reader takes an entry and gives events, and knows
//! nothing of what becomes of them.

pub mod claude_code;
pub mod desktop;
pub mod exchange;
pub mod main_log;
mod notice;
pub mod outcome;
mod screen;
pub mod traffic;
mod wrap;

use std::borrow::Cow;

use exchange::Exchanges;

use super::bytes::{self, between};
use super::{
    AppEvent, Channel, EntryKind, Event, Launcher, LogEntry, LogSource, Remote, ServerKey,
    Summarizer,
};

/// The most bytes of an entry's text that are kept.
const ENTRY_BYTES: usize = 1024;

/// An event as a reader gives it, with the words to keep for it.
#[derive(Debug)]
pub enum Logged<'a> {
    /// An event of the server that the entry's prefix names.
    Own(Event, Cow<'a, str>),
    /// An event of a server that the entry's text names.
    Named(ServerKey, Event, Cow<'a, str>),
    App(AppEvent, Cow<'a, str>),
}

impl<'a> Logged<'a> {
    /// An event whose words do not matter.
    fn bare(event: Event) -> Logged<'a> {
        Logged::Own(event, Cow::Borrowed(""))
    }
}

/// Reads the entries of one file, each with the reader of its format, into a summary.
pub struct EntryReader {
    pub summarizer: Summarizer,
    pub(super) exchanges: Exchanges,
}

impl EntryReader {
    pub fn new(source: &LogSource) -> EntryReader {
        EntryReader { summarizer: Summarizer::new(source), exchanges: Exchanges::default() }
    }

    pub fn read(&mut self, entry: LogEntry) {
        let events = match (entry.kind, entry.launcher) {
            (EntryKind::Stderr, _) => {
                return self.record(&entry, Logged::Own(Event::Stderr, words(&entry)));
            }
            (EntryKind::Status, _) => screen::status(&condensed(&words(&entry))),
            (EntryKind::Url, _) => vec![Logged::bare(Event::Remote(Remote::at(&words(&entry))))],
            (EntryKind::General, _) => claude_code::read_unnamed(&entry),
            (EntryKind::ToolResult, _) => screen::tool_result(&words(&entry)),
            (EntryKind::Loose, _) | (_, Launcher::Unknown) => screen::loose(&entry, &words(&entry)),
            (_, Launcher::Wrap | Launcher::CodeWrap) => wrap::read(entry.text),
            (_, Launcher::Chat) => desktop::read(&entry, &mut self.exchanges),
            (_, Launcher::Pool) => main_log::read(&entry),
            (_, Launcher::Code) => claude_code::read(&entry, &mut self.exchanges),
        };
        events.into_iter().for_each(|logged| self.record(&entry, logged));
    }

    pub(super) fn record(&mut self, entry: &LogEntry, logged: Logged) {
        let out = &mut self.summarizer;
        let channel = match (&logged, entry.kind) {
            (Logged::Own(Event::CallFailed { .. }, _), _) => Channel::CallError,
            (Logged::Own(Event::Stderr, _) | Logged::Named(_, Event::Stderr, _), kind) => {
                if matches!(kind, EntryKind::Loose | EntryKind::ToolResult) {
                    Channel::Pasted
                } else {
                    Channel::Stderr
                }
            }
            _ => Channel::Host,
        };
        let (Logged::Own(_, text) | Logged::Named(.., text) | Logged::App(_, text)) = &logged;
        let line = out.line(entry.number, entry.time, channel, text);
        match logged {
            Logged::Own(event, _) => out.record(entry.launcher, entry.server, event, line),
            Logged::Named(key, event, _) => out.record_for(key, event, line),
            Logged::App(event, _) => out.record_for_app(entry.launcher, event, line),
        }
    }
}

fn words<'a>(entry: &LogEntry<'a>) -> Cow<'a, str> {
    bytes::text(bytes::start(entry.text, ENTRY_BYTES))
}

/// Puts an error on one line, without its stack or the box around it. An HTML page is reduced to its title.
pub fn condensed(error: &str) -> String {
    let error = &error[..bytes::position(error, "\n    at ").unwrap_or(error.len())];
    let page = ["<!DOCTYPE", "<!doctype", "<html"]
        .iter()
        .filter_map(|mark| bytes::position(error, mark))
        .min();
    let title = ["<pre>", "<title>"].iter().find_map(|tag| between(error, tag, "</"));
    let error = match page.zip(title) {
        Some((start, title)) => Cow::Owned(format!("{}<html> {title}", &error[..start])),
        None => Cow::Borrowed(error),
    };
    // Most errors are on one plain line already.
    let bytes = error.as_bytes();
    if bytes.iter().all(|byte| matches!(byte, b' '..=b'~'))
        && !bytes.windows(2).any(|pair| pair == b"  ")
    {
        return error.trim_ascii().to_owned();
    }
    let is_gap = |c: char| c.is_whitespace() || ('\u{2550}'..='\u{256c}').contains(&c);
    error.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
