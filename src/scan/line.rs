//! An entry that is kept, as evidence or to tell when something happened.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use chrono::TimeDelta;

use crate::base::text;
use crate::base::time::Time;

/// The most bytes of a line's text that are kept.
const KEPT_BYTES: usize = 1000;

/// A line that is being read. It borrows its text, since most lines are never kept.
#[derive(Debug, Clone)]
pub struct LineRef<'a> {
    pub number: u64,
    pub time: Option<Time>,
    pub channel: Channel,
    pub text: Cow<'a, str>,
}

impl<'a> LineRef<'a> {
    #[inline]
    pub fn new(number: u64, time: Option<Time>, channel: Channel, text: &'a str) -> LineRef<'a> {
        let text = match text {
            "" => Cow::Borrowed(""),
            _ => text::strip_ansi(text::whole_words(text, KEPT_BYTES).trim_end()),
        };
        LineRef { number, time, channel, text }
    }

    /// Copies the line, which stands in `file`, so that it can be kept.
    #[inline]
    pub fn keep(self, file: &Arc<str>) -> Line {
        let LineRef { number, time, channel, text } = self;
        let (file, text) = (Arc::clone(file), text.into_owned());
        LineData { file, number, time, placing: Placing::OwnTime, channel, text }.into()
    }
}

/// A line that is kept from a log. Its text is not masked yet.
///
/// A fault refers to one line several times, so clones share their data until one is changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line(Arc<LineData>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineData {
    pub file: Arc<str>,
    pub number: u64,
    pub time: Option<Time>,
    pub placing: Placing,
    pub channel: Channel,
    pub text: String,
}

impl From<LineData> for Line {
    fn from(data: LineData) -> Line {
        Line(Arc::new(data))
    }
}

impl Deref for Line {
    type Target = LineData;

    fn deref(&self) -> &LineData {
        &self.0
    }
}

impl DerefMut for Line {
    fn deref_mut(&mut self) -> &mut LineData {
        Arc::make_mut(&mut self.0)
    }
}

/// Whose words a line holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Host,
    Stderr,
    /// A line of a paste, whose writer is not known.
    Pasted,
    /// A tool's error, which may hold part of a conversation.
    CallError,
    /// A line of which a bundle kept only the generic words, because it may quote a conversation.
    Withheld,
}

/// How a line is ordered against the lines of other files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placing {
    OwnTime,
    /// The clock was later set back to this time, so the line's own time is too late.
    SetBackTo(Time),
    /// No line of the file has a time, so the file's date is used.
    FileDate(Time),
}

impl Line {
    /// Returns a line at the same place, with other words.
    pub fn with_text(&self, text: String) -> Line {
        LineData { file: Arc::clone(&self.file), text, ..*self.0 }.into()
    }

    pub fn with_channel(mut self, channel: Channel) -> Line {
        self.channel = channel;
        self
    }

    /// Returns the line's time, corrected if the clock was later set back.
    pub fn logged_at(&self) -> Option<Time> {
        if let Placing::SetBackTo(time) = self.placing { Some(time) } else { self.time }
    }

    /// Returns a sort key that gives a total order, so that summaries merge to the same result in any
    /// order. The key does not prove which line was really logged first.
    pub fn order(&self) -> impl Ord + '_ {
        let date = if let Placing::FileDate(date) = self.placing { Some(date) } else { None };
        (self.logged_at().map(Time::clock), date.map(Time::clock), &self.file, self.number)
    }

    /// Whether this line should replace `other` as the latest. Within one file, line numbers decide and
    /// times do not.
    pub fn replaces(&self, other: &Line) -> bool {
        if self.file == other.file {
            self.number >= other.number
        } else {
            self.order() > other.order()
        }
    }

    /// Returns how long after `earlier` this line was logged, or `None` if either has no time.
    pub fn since(&self, earlier: &Line) -> Option<TimeDelta> {
        Some(self.time?.clock() - earlier.time?.clock())
    }
}

impl AsRef<Line> for Line {
    fn as_ref(&self) -> &Line {
        self
    }
}

pub(super) fn keep_later<T: AsRef<Line>>(kept: &mut Option<T>, other: Option<T>) {
    let Some(other) = other else { return };
    if kept.as_ref().is_none_or(|kept| other.as_ref().replaces(kept.as_ref())) {
        *kept = Some(other);
    }
}
