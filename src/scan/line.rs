//! An entry that is kept, as evidence or to tell when something happened.

use std::sync::Arc;

use chrono::TimeDelta;

use crate::base::time::Time;

/// A line that is kept from a log. Its text is not masked yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u64,
    pub time: Option<Time>,
    pub placing: Placing,
    pub channel: Channel,
    pub text: String,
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
