//! The third step: how much each problem matters now. The rules in `table` decide that, in their
//! order. The diagnosis, `servers`, `check`, `probe` and `fix` all read the result.

mod author;
mod clearing;
mod context;
mod doubts;
mod merging;
mod notes;
mod overrule;
pub mod own_entry;
mod reasons;
mod repairs;
mod root_cause;
mod staleness;
mod start;
mod table;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use author::AuthorContext;
pub use context::{LoggedAt, SubjectProblems};
pub use reasons::{Note, Remark};
use schemars::JsonSchema;
use serde::Serialize;
pub use table::{judge, judge_for_author};

use super::problem::{DropReason, Problem, Severity};
use crate::scan::Line;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Current,
    /// Later evidence cleared it.
    Resolved,
    /// The server was removed, is absent from later starts, or has since failed in another way.
    Stale,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// The server's side shows what arrived.
    Confirmed,
    /// A log shows it.
    Logged,
    /// It follows from the config alone.
    Predicted,
}

/// Who has changed the config since the problem was logged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repair {
    /// `mcpwhy fix` recorded the edit, and the entry still holds it.
    ByFix,
    /// Somebody else changed the config, and only the next start can tell whether that helped.
    ByHand,
}

/// How a problem keeps its server from coming up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    Dropped(DropReason),
    FailsToStart,
}

/// A problem's state and severity, with the reasons. Only a rule's [`Decision`] changes one.
#[derive(Debug, Clone)]
pub struct Judgement {
    pub state: State,
    pub severity: Severity,
    pub basis: Basis,
    /// Why the problem is only a note, or is past. The remark is shown with the headline.
    pub remark: Option<Remark>,
    pub notes: Vec<Note>,
    /// The line that resolved the problem.
    pub cleared_by: Option<Line>,
    pub repair: Option<Repair>,
    pub obstacle: Option<Obstacle>,
}

/// What one rule says of one problem.
#[derive(Debug, Clone)]
enum Decision {
    Resolve(Line),
    MarkStale(Remark),
    /// Lowers the problem to a note, for this reason.
    Excuse(Remark),
    /// Caps the problem's severity, and perhaps adds a note.
    Limit(Severity, Option<Note>),
    AddNote(Note),
    Confirm,
    MarkRepaired(Repair, Option<Note>),
    Obstruct(Obstacle),
}

impl Judgement {
    /// Returns the judgement before any rule: the problem is current, and has its own severity.
    fn of(problem: &Problem) -> Judgement {
        let basis = if problem.step.is_some() { Basis::Logged } else { Basis::Predicted };
        Judgement {
            state: State::Current,
            severity: problem.severity,
            basis,
            remark: None,
            notes: Vec::new(),
            cleared_by: None,
            repair: None,
            obstacle: None,
        }
    }

    fn after(self, decision: Decision) -> Judgement {
        let with = |note: Option<Note>| self.notes.iter().cloned().chain(note).collect();
        match decision {
            Decision::Resolve(line) => {
                Judgement { state: State::Resolved, cleared_by: Some(line), ..self }
            }
            Decision::MarkStale(remark) => {
                Judgement { state: State::Stale, remark: Some(remark), ..self }
            }
            Decision::Excuse(remark) => {
                Judgement { severity: Severity::Note, remark: Some(remark), ..self }
            }
            Decision::Limit(worst, note) => {
                Judgement { severity: self.severity.min(worst), notes: with(note), ..self }
            }
            Decision::AddNote(note) => Judgement { notes: with(Some(note)), ..self },
            Decision::Confirm => Judgement { basis: Basis::Confirmed, ..self },
            Decision::MarkRepaired(repair, note) => {
                Judgement { repair: Some(repair), notes: with(note), ..self }
            }
            Decision::Obstruct(obstacle) => Judgement { obstacle: Some(obstacle), ..self },
        }
    }

    pub fn is_current(&self) -> bool {
        self.state == State::Current
    }

    /// Whether the problem is a current error or warning, and so counts towards the verdict.
    pub fn is_live(&self) -> bool {
        self.is_current() && self.severity != Severity::Note
    }
}

/// A problem with its judgement so far.
#[derive(Debug, Clone)]
pub struct Judged<'a> {
    pub problem: Rc<Problem>,
    pub judgement: Judgement,
    /// The fault in the logs that the problem was observed as.
    pub logged_at: Option<LoggedAt<'a>>,
}

impl<'a> Judged<'a> {
    pub fn new(problem: Problem, logged_at: Option<LoggedAt<'a>>) -> Judged<'a> {
        Judged { judgement: Judgement::of(&problem), problem: Rc::new(problem), logged_at }
    }

    pub fn is_live(&self) -> bool {
        self.judgement.is_live()
    }

    /// Whether the problem shows that its server has failed, even if the user has since worked around it.
    pub fn shows_failure(&self) -> bool {
        let severity = match self.judgement.remark {
            Some(Remark::WorkedAround { severity, .. }) => severity,
            _ => self.judgement.severity,
        };
        let is_quoted = !self.problem.evidence.quotes.is_empty();
        self.judgement.is_current()
            && (severity == Severity::Error || (severity == Severity::Warning && is_quoted))
    }
}
