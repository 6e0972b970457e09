//! Where a format's reader puts the events that it finds in an entry.

use crate::scan::{AppEvent, Channel, EntryKind, Event, LineRef, LogEntry, ServerKey, Summarizer};

/// Takes the events of one entry, each with the words to keep for it.
pub struct Events<'a> {
    entry: &'a LogEntry<'a>,
    summarizer: &'a mut Summarizer,
}

impl<'a> Events<'a> {
    pub fn new(entry: &'a LogEntry<'a>, summarizer: &'a mut Summarizer) -> Events<'a> {
        Events { entry, summarizer }
    }

    /// An event of the server that the entry's prefix names.
    pub fn own(&mut self, event: Event, words: &str) {
        let channel = match event {
            Event::CallFailed { .. } => Channel::CallError,
            _ => self.channel(&event),
        };
        let line = self.line(channel, words);
        self.summarizer.record(self.entry.launcher, self.entry.server, event, line);
    }

    /// Like [`Events::own`], for an event whose words do not matter.
    pub fn bare(&mut self, event: Event) {
        self.own(event, "");
    }

    /// An event of a server that the entry's text names.
    pub fn named(&mut self, key: ServerKey, event: Event, words: &str) {
        let line = self.line(self.channel(&event), words);
        self.summarizer.record_for(key, event, line);
    }

    /// An event of the host as a whole.
    pub fn app(&mut self, event: AppEvent, words: &str) {
        let line = self.line(Channel::Host, words);
        self.summarizer.record_for_app(self.entry.launcher, event, line);
    }

    fn channel(&self, event: &Event) -> Channel {
        match (event, self.entry.kind) {
            (Event::Stderr, EntryKind::Loose | EntryKind::ToolResult) => Channel::Pasted,
            (Event::Stderr, _) => Channel::Stderr,
            _ => Channel::Host,
        }
    }

    #[inline]
    fn line<'t>(&self, channel: Channel, words: &'t str) -> LineRef<'t> {
        LineRef::new(self.entry.number, self.entry.time, channel, words)
    }
}
