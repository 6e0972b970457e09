//! What a rule may look at, besides the problem that it judges.

use chrono::TimeDelta;

use super::Judged;
use crate::collect::Case;
use crate::correlate::join::{Chronology, Subject, progress};
use crate::scan::{Fault, Line, ServerKey, ServerLog, Stage};

/// One server, or one file, with its problems.
#[derive(Debug)]
pub struct SubjectProblems<'a> {
    pub subject: Subject<'a>,
    pub problems: Vec<Judged<'a>>,
}

impl SubjectProblems<'_> {
    pub fn has_fault(&self) -> bool {
        self.problems.iter().any(Judged::is_live)
    }

    pub fn stage(&self, case: &Case) -> Stage {
        progress::stage(case, &self.subject, self.problems.iter().any(Judged::shows_failure))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct LoggedAt<'a> {
    pub key: &'a ServerKey,
    pub log: &'a ServerLog,
    pub fault: &'a Fault,
}

/// The case and its problems, as the earlier rules have left them.
#[derive(Clone, Copy)]
pub struct Context<'c, 'a> {
    pub case: &'c Case,
    pub subject: &'c Subject<'a>,
    /// All of this subject's problems.
    pub problems: &'c [Judged<'a>],
    /// Every subject, this one included.
    pub all: &'c [SubjectProblems<'a>],
}

impl<'c> Context<'c, '_> {
    /// Returns the problem's logged fault, or `None` if the problem is only predicted or is no longer
    /// current.
    pub fn current_fault(self, judged: &'c Judged) -> Option<LoggedFault<'c>> {
        let LoggedAt { key, log, fault } =
            judged.logged_at.filter(|_| judged.judgement.is_current())?;
        let predicts_it = |other: &Judged| {
            other.problem.is_predicted() && other.problem.cause() == judged.problem.cause()
        };
        let is_still_predicted = self.problems.iter().any(predicts_it);
        Some(LoggedFault {
            case: self.case,
            time: Chronology::of(self.case),
            subject: self.subject,
            key,
            log,
            fault,
            is_still_predicted,
        })
    }
}

/// A logged fault, with all that a rule may ask about it.
#[derive(Clone, Copy)]
pub struct LoggedFault<'a> {
    pub case: &'a Case,
    pub time: Chronology,
    pub subject: &'a Subject<'a>,
    pub key: &'a ServerKey,
    pub log: &'a ServerLog,
    pub fault: &'a Fault,
    /// The config at hand still predicts the fault's cause.
    pub is_still_predicted: bool,
}

impl LoggedFault<'_> {
    /// Whether the fault was certainly logged before `line`.
    pub fn precedes(&self, line: &Line) -> bool {
        self.time.follows(&self.fault.last, line)
    }

    pub fn precedes_by(&self, line: &Line, margin: TimeDelta) -> bool {
        self.time.follows_by(&self.fault.last, line, margin)
    }
}
