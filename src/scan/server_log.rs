//! All that one launcher logged about one server.

use schemars::JsonSchema;
use serde::Serialize;

use super::line::keep_later;
use super::{Fault, Line, ToolId};
use crate::base::Certainty;
use crate::base::time::Time;
use crate::rules::causes::Cause;

/// Moments kept for the timeline.
const MOMENTS: usize = 12;

/// How far a server got.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    Failed,
    NotSeen,
    /// It completed the handshake, which does not test its key.
    Connected,
    CallSucceeded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub time: Time,
    pub stage: Stage,
    pub cause: Option<Cause>,
}

/// A call that returned no error.
#[derive(Debug, Clone)]
pub struct Success {
    pub line: Line,
    pub tool: Option<ToolId>,
    /// The first line of the call's launch. `None` if the file begins after that line.
    pub launch: Option<Line>,
}

/// A launch at which `mcpwhy wrap` found no variable at fault.
#[derive(Debug, Clone)]
pub struct Witness {
    pub line: Line,
    pub set: Vec<String>,
}

impl AsRef<Line> for Success {
    fn as_ref(&self) -> &Line {
        &self.line
    }
}

impl AsRef<Line> for Witness {
    fn as_ref(&self) -> &Line {
        &self.line
    }
}

/// The latest success at each step, and the faults.
#[derive(Debug, Clone, Default)]
pub struct ServerLog {
    pub start: Option<Line>,
    pub handshake: Option<Line>,
    pub list: Option<Line>,
    /// The latest tool list in a real session. `claude mcp list` does not count, because it ends before
    /// it would withhold a tool.
    pub list_in_session: Option<Line>,
    pub call: Option<Success>,
    /// The host saw the plugin's config change.
    pub reload: Option<Line>,
    pub witness: Option<Witness>,
    /// The stderr of the latest start that succeeded. No finding rests on it, but it may show a
    /// credential.
    pub banner: Vec<Line>,
    /// At most one fault for each `Fault::kind`, sorted by that key.
    pub faults: Vec<Fault>,
    /// Oldest first.
    pub moments: Vec<Moment>,
    /// `--server` names this server, so it is not dropped when there are too many servers.
    pub is_wanted: bool,
}

/// How the text of a handshake's line opens, where the host logs the server's version.
pub(super) const VERSION_LEAD: &str = "server version ";

impl ServerLog {
    /// The version that the server gave at its latest handshake.
    pub fn version(&self) -> Option<&str> {
        self.handshake.as_ref()?.text.strip_prefix(VERSION_LEAD)
    }

    /// Adds a fault from the file that is being read.
    pub(super) fn add(&mut self, fault: Fault) {
        if fault.certainty < Certainty::Possible {
            self.note(&fault.last, Stage::Failed, Some(fault.cause));
        }
        self.insert(fault, Fault::repeat);
    }

    fn insert(&mut self, fault: Fault, join: fn(&mut Fault, Fault)) {
        match self.faults.binary_search_by_key(&fault.kind(), Fault::kind) {
            Ok(known) => join(&mut self.faults[known], fault),
            Err(place) => self.faults.insert(place, fault),
        }
    }

    pub(super) fn note(&mut self, line: &Line, stage: Stage, cause: Option<Cause>) {
        self.moments.extend(line.time.map(|time| Moment { time, stage, cause }));
        self.moments.drain(..self.moments.len().saturating_sub(MOMENTS));
    }

    fn trim_moments(&mut self) {
        self.moments.sort_by_key(|moment| (moment.time.clock(), moment.cause, moment.stage));
        self.moments.dedup();
        self.moments.drain(..self.moments.len().saturating_sub(MOMENTS));
    }

    pub(super) fn merge(&mut self, other: ServerLog) {
        self.is_wanted |= other.is_wanted;
        keep_later(&mut self.start, other.start);
        keep_later(&mut self.handshake, other.handshake);
        keep_later(&mut self.list, other.list);
        keep_later(&mut self.list_in_session, other.list_in_session);
        keep_later(&mut self.call, other.call);
        keep_later(&mut self.reload, other.reload);
        keep_later(&mut self.witness, other.witness);
        if other.banner.last().map(Line::order) > self.banner.last().map(Line::order) {
            self.banner = other.banner;
        }
        other.faults.into_iter().for_each(|fault| self.insert(fault, Fault::merge));
        self.moments.extend(other.moments);
        self.trim_moments();
    }

    /// The line that shows its latest launch.
    pub fn launch(&self) -> Option<&Line> {
        self.start.as_ref().or(self.handshake.as_ref())
    }

    /// Returns every kept line except the banner.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let steps = [&self.start, &self.handshake, &self.list, &self.list_in_session, &self.reload];
        (steps.into_iter().flatten())
            .chain(self.call.iter().flat_map(|call| call.launch.iter().chain([&call.line])))
            .chain(self.witness.iter().map(|witness| &witness.line))
            .chain(self.faults.iter().flat_map(Fault::lines))
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        let ServerLog { start, handshake, list, list_in_session, reload, .. } = self;
        ([start, handshake, list, list_in_session, reload].into_iter().flatten())
            .chain(
                self.call
                    .iter_mut()
                    .flat_map(|call| call.launch.iter_mut().chain([&mut call.line])),
            )
            .chain(self.witness.iter_mut().map(|witness| &mut witness.line))
            .chain(self.faults.iter_mut().flat_map(Fault::lines_mut))
    }

    pub fn latest(&self) -> Option<&Line> {
        self.lines().max_by(|a, b| a.order().cmp(&b.order()))
    }
}
