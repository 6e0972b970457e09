//! A failure in the logs, with its cause as far as the logs tell it.

use std::collections::BTreeSet;

use chrono::{NaiveDateTime, TimeDelta};

use super::{Line, Remote, Statement, ToolId, bytes};
use crate::base::Certainty;
use crate::base::time::Time;
use crate::rules::causes::{Cause, Details, Flag, Wording};
use crate::rules::causes::{SeenIn, classify};

/// How many different errors of one tool are quoted.
const ERRORS_KEPT: usize = 3;

/// Where a fault struck, which decides what clears it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The host warned about the config and started the server anyway.
    Config,
    /// The server never completed the handshake.
    Start,
    /// The copy of the server that serves Cowork never completed the handshake, according to the chat's log.
    PoolStart,
    List,
    /// The server ended after the handshake, with no call under way.
    Run,
    Call,
    /// `mcpwhy wrap` recorded the variables that the server received.
    Witness,
}

/// The times of a fault's first and last occurrence in one file, and the number of occurrences there.
type Span = (Option<(NaiveDateTime, NaiveDateTime)>, usize);

/// The occurrences of one cause at one step. Its details are those of the latest.
#[derive(Debug, Clone)]
pub struct Fault {
    pub cause: Cause,
    pub step: Step,
    pub certainty: Certainty,
    pub wording: Option<&'static Wording>,
    pub names: Vec<String>,
    /// What its wording captured, such as the missing module.
    pub details: Details,
    pub remote: Option<Remote>,
    /// The tool whose call failed, where the log names it.
    pub tool: Option<ToolId>,
    /// The lines to quote, the most telling first.
    pub quotes: Vec<Line>,
    /// The server's stderr up to the failure, in which a person may see more.
    pub stderr: Vec<Line>,
    /// A tool had already been called, so the server's output may hold a call's arguments.
    pub follows_a_call: bool,
    /// A success of the same tool, later in the same launch.
    pub cleared_by: Option<Line>,
    /// The first line of the launch that failed. `None` if the file begins after that line.
    pub launch: Option<Line>,
    pub first_seen: Option<Time>,
    pub last: Line,
    /// Whether the error's text differed between occurrences.
    pub has_varied: bool,
    /// The occurrences in the file that holds `last`.
    span: Span,
    other_spans: BTreeSet<Span>,
}

impl Fault {
    pub fn new(statement: Statement, line: Line) -> Fault {
        let Statement { cause, step, certainty, wording, names, details } = statement;
        Fault {
            cause,
            step,
            certainty,
            wording,
            names,
            details,
            remote: None,
            tool: None,
            quotes: vec![line.clone()],
            stderr: Vec::new(),
            follows_a_call: step == Step::Call,
            cleared_by: None,
            has_varied: false,
            launch: None,
            first_seen: line.time,
            span: (line.time.map(|time| (time.clock(), time.clock())), 1),
            other_spans: BTreeSet::new(),
            last: line,
        }
    }

    pub fn with_certainty(self, certainty: Certainty) -> Fault {
        Fault { certainty, ..self }
    }

    /// Returns the key by which faults are merged: those with equal keys are kept as one.
    pub fn kind(&self) -> (Cause, Step, Certainty, bool) {
        (self.cause, self.step, self.certainty, self.cleared_by.is_some())
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.wording.is_some_and(|wording| wording.has(flag))
    }

    /// Takes in more occurrences from the same file.
    pub(super) fn repeat(&mut self, other: Fault) {
        let ((own, count), (others, more)) = (self.span, other.span);
        let earlier = self.keep_latest(other);
        // Of several errors in unknown words, any may be the one that tells why.
        if self.cause == Cause::CallFailed
            && servers_words(&earlier.last) != servers_words(&self.last)
        {
            self.quotes.extend(earlier.quotes);
            self.quotes.truncate(ERRORS_KEPT);
        }
        self.span = (own.zip(others).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))), count + more);
    }

    /// Takes in the occurrences from other files.
    pub(super) fn merge(&mut self, other: Fault) {
        let mut other = self.keep_latest(other);
        if other.other_spans.len() > self.other_spans.len() {
            std::mem::swap(&mut self.other_spans, &mut other.other_spans);
        }
        self.other_spans.extend(other.other_spans.into_iter().chain([other.span]));
    }

    /// Keeps the details of the later of the two, and gives the earlier.
    fn keep_latest(&mut self, mut other: Fault) -> Fault {
        if other.last.replaces(&self.last) {
            std::mem::swap(self, &mut other);
        }
        self.has_varied = self.has_varied
            || other.has_varied
            || servers_words(&self.last) != servers_words(&other.last);
        let firsts = self.first_seen.into_iter().chain(other.first_seen);
        self.first_seen = firsts.min_by_key(|time| (time.clock(), matches!(time, Time::Utc(_))));
        other
    }

    /// Reads the details again from the quoted lines. Call it after words were removed from those lines,
    /// so that no detail keeps a removed word.
    pub fn read_details_anew(&mut self) {
        let mut clues = self.quotes.iter().filter_map(|line| classify(&line.text, SeenIn::Any));
        let own = clues.find(|clue| clue.cause == self.cause);
        self.details = own.map(|clue| clue.details.clone()).unwrap_or_default();
    }

    /// Sets the count directly, for a fault that was counted elsewhere, such as in a bundle.
    pub fn set_count(&mut self, count: usize) {
        (self.span, self.other_spans) = ((None, count), BTreeSet::new());
    }

    /// Returns how often the fault occurred. Files whose time spans overlap record the same events, so
    /// their counts are not added.
    pub fn count(&self) -> usize {
        let spans = || self.other_spans.iter().chain([&self.span]);
        let mut timed: Vec<_> = spans()
            .filter_map(|&(range, count)| range.map(|(from, to)| (to, from, count)))
            .collect();
        timed.sort_unstable();
        let mut best = vec![0];
        for (index, &(_, from, count)) in timed.iter().enumerate() {
            let apart =
                timed[..index].partition_point(|&(to, ..)| to + TimeDelta::milliseconds(20) < from);
            best.push(best[index].max(best[apart] + count));
        }
        let untimed = spans().filter(|(range, _)| range.is_none()).map(|&(_, count)| count);
        untimed.chain(best.pop()).max().unwrap_or(1)
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.quotes
            .iter()
            .chain(&self.stderr)
            .chain(&self.cleared_by)
            .chain(&self.launch)
            .chain([&self.last])
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        let single = self.cleared_by.iter_mut().chain(&mut self.launch).chain([&mut self.last]);
        self.quotes.iter_mut().chain(&mut self.stderr).chain(single)
    }
}

/// A line without the tool's name and the duration that Claude Code puts before a call's error.
fn servers_words(line: &Line) -> &str {
    let after_lead =
        line.text.strip_prefix("Tool '").and_then(|rest| bytes::split_once(rest, ": "));
    after_lead.map_or(&line.text, |(_, words)| words)
}
