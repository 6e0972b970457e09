//! What the entries of each format mean. A reader takes an entry and gives events, and knows
//! nothing of what becomes of them.

pub mod claude_code;
pub mod desktop;
mod events;
pub mod exchange;
pub mod main_log;
mod notice;
pub mod outcome;
mod screen;
pub mod traffic;
mod wrap;

use std::borrow::Cow;

use events::Events;
use exchange::Exchanges;

use super::bytes::{self, between};
use super::{EntryKind, Event, Launcher, LogEntry, LogSource, Remote, Summarizer};

/// The most bytes of an entry's text that are kept.
const ENTRY_BYTES: usize = 1024;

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
        let (out, exchanges) =
            (&mut Events::new(&entry, &mut self.summarizer), &mut self.exchanges);
        match (entry.kind, entry.launcher) {
            (EntryKind::Stderr, _) => out.own(Event::Stderr, &words(&entry)),
            (EntryKind::Status, _) => screen::status(&condensed(&words(&entry)), out),
            (EntryKind::Url, _) => out.bare(Event::Remote(Remote::at(&words(&entry)))),
            (EntryKind::General, _) => claude_code::read_unnamed(&entry, out),
            (EntryKind::RefusedAdd, _) => screen::refused_add(&words(&entry), out),
            (EntryKind::ToolResult, _) => screen::tool_result(&words(&entry), out),
            (EntryKind::Loose, _) | (_, Launcher::Unknown) => {
                screen::loose(&entry, &words(&entry), out)
            }
            (_, Launcher::Wrap | Launcher::CodeWrap) => wrap::read(entry.text, out),
            (_, Launcher::Chat) => desktop::read(&entry, exchanges, out),
            (_, Launcher::Pool) => main_log::read(&entry, out),
            (_, Launcher::Code) => claude_code::read(&entry, exchanges, out),
        }
    }
}

fn words<'a>(entry: &LogEntry<'a>) -> Cow<'a, str> {
    bytes::text(bytes::start(entry.text, ENTRY_BYTES))
}

/// Puts an error on one line, without its stack or the box around it. An HTML page is reduced to its title.
pub fn condensed(error: &str) -> Cow<'_, str> {
    if is_one_plain_line(error) {
        return error.trim_ascii().into();
    }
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
    let is_gap = |c: char| c.is_whitespace() || ('\u{2550}'..='\u{256c}').contains(&c);
    error.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// Whether a text is printable ASCII with single spaces and no tag, as most errors are.
fn is_one_plain_line(text: &str) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'<');
    text.bytes().fold(true, |so_far, byte| so_far & is_plain(byte)) && !text.contains("  ")
}
