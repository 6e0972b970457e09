//! What is remembered of the logs. Summaries merge in any order to the same result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};

use super::{Key, Line};
use crate::causes::{Cause, Wording};
use crate::config::secrecy::Secret;
use crate::hosts::Build;
use crate::limits;
use crate::machine::Os;
use crate::time::{Offset, Time, Zone};

const APP_STARTS: usize = 100;
const MOMENTS: usize = 12;
const SECRETS: usize = 256;
const REFERENCES: usize = 5;

/// When a fault struck, which decides what clears it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The host warned about the config and started the server anyway.
    Config,
    /// The server never completed the handshake.
    Start,
    /// The same, for the copy that serves Cowork, as told in the chat's log.
    PoolStart,
    /// It ended after the handshake.
    Run,
    /// A tool call failed.
    Call,
    /// `mcpwhy wrap` saw what arrived.
    Witness,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// The log shows the failure.
    Fault,
    /// The server complained during a call whose result the log does not show.
    Likely,
    /// The log mentions it, and shows no failure.
    Hint,
}

/// The occurrences of one cause in one phase. Its details are those of the latest.
#[derive(Debug, Clone)]
pub struct Fault {
    pub cause: Cause,
    pub phase: Phase,
    pub strength: Strength,
    pub wording: Option<&'static Wording>,
    pub names: Vec<String>,
    /// Whether the request held a credential, where the log tells.
    pub sent_key: Option<bool>,
    /// The lines to quote, the one that names the cause first.
    pub quotes: Vec<Line>,
    /// The lines from which the same fault would be read again.
    pub trail: Vec<Line>,
    pub first: Line,
    pub last: Line,
    /// For each file: its first and last occurrence, and how many it holds.
    pub(super) spans: Vec<(Option<(NaiveDateTime, NaiveDateTime)>, usize)>,
}

impl Fault {
    /// Takes in a later occurrence from the same file.
    fn repeat(&mut self, next: Fault) {
        let clock = next.last.time.map(Time::clock);
        if let Some((range, count)) = self.spans.last_mut() {
            *count += 1;
            *range = range.zip(clock).map(|((from, to), at)| (from.min(at), to.max(at)));
        }
        self.absorb(Fault { spans: Vec::new(), ..next });
    }

    fn absorb(&mut self, mut other: Fault) {
        if other.last.order() > self.last.order() {
            std::mem::swap(self, &mut other);
        }
        if other.first.order() < self.first.order() {
            self.first = other.first;
        }
        if other.spans.len() > self.spans.len() {
            std::mem::swap(&mut self.spans, &mut other.spans);
        }
        self.spans.append(&mut other.spans);
    }

    /// How often it happened. Files whose spans overlap tell of the same events, so they do not add up.
    pub fn count(&self) -> usize {
        let mut timed: Vec<_> = self
            .spans
            .iter()
            .filter_map(|&(range, count)| range.map(|(from, to)| (to, from, count)))
            .collect();
        timed.sort_unstable();
        let mut best = vec![0];
        for (index, &(_, from, count)) in timed.iter().enumerate() {
            let apart = timed[..index].partition_point(|&(to, ..)| to + TimeDelta::milliseconds(20) < from);
            best.push(best[index].max(best[apart] + count));
        }
        let untimed = self.spans.iter().filter(|(range, _)| range.is_none()).map(|&(_, count)| count);
        untimed.chain(best.pop()).max().unwrap_or(1)
    }
}

/// How an attempt went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Connected,
    CallSucceeded,
    Failed(Cause),
}

/// A line, last in the list, after the earlier lines of its attempt that are needed to read it again.
pub type Trail = Vec<Line>;

/// All that one launcher logged about one server.
#[derive(Debug, Clone, Default)]
pub struct Track {
    pub start: Trail,
    pub handshake: Trail,
    pub call: Trail,
    /// A call failed in words that name no cause.
    pub failed_call: Trail,
    /// The host saw the plugin's config change.
    pub reload: Trail,
    /// It failed, and the log says no more than that.
    pub bare_failure: Trail,
    /// The latest launch in which `mcpwhy wrap` found every variable set.
    pub witness: Trail,
    /// The stderr of the latest start that succeeded. No finding rests on it, but it may show a credential.
    pub banner: Trail,
    pub faults: BTreeMap<(Cause, Phase, Strength), Fault>,
    /// The latest outcomes, oldest first.
    pub moments: Vec<(Time, Outcome)>,
}

pub(super) fn keep_later(kept: &mut Trail, other: Trail) {
    if other.last().map(Line::order) > kept.last().map(Line::order) {
        *kept = other;
    }
}

impl Track {
    pub(super) fn add(&mut self, fault: Fault) {
        if fault.strength != Strength::Hint {
            self.note(fault.last.time, Outcome::Failed(fault.cause));
        }
        match self.faults.get_mut(&(fault.cause, fault.phase, fault.strength)) {
            Some(known) => known.repeat(fault),
            None => drop(self.faults.insert((fault.cause, fault.phase, fault.strength), fault)),
        }
    }

    pub(super) fn note(&mut self, time: Option<Time>, outcome: Outcome) {
        self.moments.extend(time.map(|time| (time, outcome)));
        if self.moments.len() > 4 * MOMENTS {
            self.trim_moments();
        }
    }

    fn trim_moments(&mut self) {
        self.moments.sort_by_key(|&(time, outcome)| (time.clock(), outcome));
        self.moments.dedup();
        self.moments.drain(..self.moments.len().saturating_sub(MOMENTS));
    }

    fn merge(&mut self, other: Track) {
        keep_later(&mut self.start, other.start);
        keep_later(&mut self.handshake, other.handshake);
        keep_later(&mut self.call, other.call);
        keep_later(&mut self.failed_call, other.failed_call);
        keep_later(&mut self.reload, other.reload);
        keep_later(&mut self.bare_failure, other.bare_failure);
        keep_later(&mut self.witness, other.witness);
        keep_later(&mut self.banner, other.banner);
        for (key, fault) in other.faults {
            match self.faults.get_mut(&key) {
                Some(known) => known.absorb(fault),
                None => drop(self.faults.insert(key, fault)),
            }
        }
        self.moments.extend(other.moments);
        self.trim_moments();
    }

    fn trails(&self) -> [&Trail; 7] {
        [
            &self.start,
            &self.handshake,
            &self.call,
            &self.failed_call,
            &self.reload,
            &self.bare_failure,
            &self.witness,
        ]
    }

    /// Every line that the track rests on.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.trails().into_iter().chain(self.faults.values().map(|fault| &fault.trail)).flatten()
    }

    pub fn latest(&self) -> Option<&Line> {
        self.lines().max_by(|a, b| a.order().cmp(&b.order()))
    }
}

/// A real start of Claude Desktop.
#[derive(Debug, Clone)]
pub struct AppStart {
    pub line: Line,
    pub build: Option<Build>,
    pub os: Option<Os>,
}

#[derive(Debug, Clone)]
pub struct LogFile {
    pub name: Arc<str>,
    pub bytes: u64,
    /// It is short enough for an error line to be all there is.
    pub is_short: bool,
    /// It is short, and is not a log as a host wrote it.
    pub is_paste: bool,
    /// It holds a line in a known format, or one that names a cause.
    pub is_known: bool,
    pub newest: Option<Time>,
    /// The Claude Code session that wrote it.
    pub session: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub tracks: BTreeMap<Key, Track>,
    /// There were more servers than the limit, and some were left out.
    pub overflowed: bool,
    pub files: Vec<LogFile>,
    /// Oldest first.
    pub app_starts: Vec<AppStart>,
    /// The latest `Reading claude_desktop_config.json from` line.
    pub config_read: Trail,
    /// The latest `Launching MCP Server` line, which has a twin in UTC.
    pub launch: Trail,
    /// The system, where a path or a line gave it away.
    pub os_hint: Option<Os>,
    /// The `ofid_` references of hosted connectors.
    pub references: BTreeSet<String>,
    /// Credentials that a host logged among a server's arguments, and a file that holds each.
    pub secrets: BTreeSet<(Secret, Arc<str>)>,
}

impl Summary {
    pub fn merge(&mut self, other: Summary) {
        other.tracks.into_iter().for_each(|(key, track)| self.add_track(key, track));
        self.overflowed |= other.overflowed;
        self.files.extend(other.files);
        self.app_starts.extend(other.app_starts);
        keep_later(&mut self.config_read, other.config_read);
        keep_later(&mut self.launch, other.launch);
        self.os_hint = self.os_hint.into_iter().chain(other.os_hint).min();
        self.references.extend(other.references);
        self.secrets.extend(other.secrets);
        self.trim();
    }

    pub(super) fn add_track(&mut self, key: Key, track: Track) {
        self.tracks.entry(key).or_default().merge(track);
        if self.tracks.len() > limits::SERVERS {
            self.tracks.pop_last();
            self.overflowed = true;
        }
    }

    pub(super) fn trim(&mut self) {
        self.app_starts.sort_by(|a, b| a.line.order().cmp(&b.line.order()));
        self.app_starts.drain(..self.app_starts.len().saturating_sub(APP_STARTS));
        while self.references.len() > REFERENCES {
            self.references.pop_last();
        }
        while self.secrets.len() > SECRETS {
            self.secrets.pop_last();
        }
    }

    /// The config that Claude Desktop last read, as it names it.
    pub fn config_path(&self) -> Option<&str> {
        Some(self.config_read.last()?.text.split_once(" from ")?.1.trim())
    }

    /// The zone of `main.log`, from a launch that both it and an MCP log tell of.
    pub fn offset(&self) -> Option<Offset> {
        let launch = self.launch.last()?;
        let key = Key::new(super::Launcher::Chat, Some(launch.text.split_once(": ")?.1.trim()));
        match (launch.time?, self.tracks.get(&key)?.start.last()?.time?) {
            (Time::Local(local), Time::Utc(utc)) => Zone::from_pair(local, utc),
            _ => None,
        }
    }

    pub fn os(&self) -> Option<Os> {
        self.app_starts.iter().rev().find_map(|start| start.os).or(self.os_hint)
    }

    pub fn build(&self) -> Option<Build> {
        self.app_starts.iter().rev().find_map(|start| start.build)
    }
}
