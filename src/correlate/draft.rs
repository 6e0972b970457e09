//! A finding before it is put into words.

use crate::causes::{Cause, Wording};
use crate::config::Part;
use crate::events::{Line, Phase};
use crate::report::{Basis, Excerpt, Severity, State};
use crate::time::Time;
use crate::words;

#[derive(Debug, Clone)]
pub struct Draft {
    pub cause: Cause,
    pub severity: Severity,
    pub state: State,
    pub basis: Basis,
    pub variables: Vec<String>,
    /// The fields at fault, each with whether it holds a credential.
    pub parts: Vec<(Part, bool)>,
    pub excerpts: Vec<Excerpt>,
    pub quotes: Vec<Line>,
    pub count: usize,
    pub first_seen: Option<Time>,
    pub last: Option<Line>,
    pub phase: Option<Phase>,
    /// The line that resolved it.
    pub cleared_by: Option<Line>,
    pub wording: Option<&'static Wording>,
    /// A headline in place of the cause's own. `{server}` is filled in.
    pub message: Option<String>,
    /// A fix in place of the cause's own.
    pub mend: Option<String>,
    /// Why it is only a note, or past. It is shown with the headline.
    pub remark: Option<String>,
    pub notes: Vec<String>,
}

impl Draft {
    pub fn new(cause: Cause, severity: Severity) -> Draft {
        Draft {
            cause,
            severity,
            state: State::Current,
            basis: Basis::Predicted,
            variables: Vec::new(),
            parts: Vec::new(),
            excerpts: Vec::new(),
            quotes: Vec::new(),
            count: 0,
            first_seen: None,
            last: None,
            phase: None,
            cleared_by: None,
            wording: None,
            message: None,
            mend: None,
            remark: None,
            notes: Vec::new(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.state == State::Current && self.severity != Severity::Note
    }

    /// Takes in what the config predicts of the cause that this draft has from a log.
    pub(super) fn join(&mut self, prediction: Draft) {
        if self.state != State::Current {
            // The config is still at fault, whatever the log has stopped saying.
            if prediction.is_live() {
                let severity = if self.state == State::Stale {
                    prediction.severity.max(Severity::Warning)
                } else {
                    prediction.severity
                };
                let old = std::mem::replace(self, Draft { severity, ..prediction });
                (self.quotes, self.count, self.first_seen, self.last) =
                    (old.quotes, old.count, old.first_seen, old.last);
                self.notes.push("the latest start does not log this, but the config still has it".to_owned());
            }
            return;
        }
        // The config says which variables are still at fault, unless it is about others altogether.
        if self.variables.is_empty() || prediction.variables.iter().any(|name| self.variables.contains(name))
        {
            self.variables = prediction.variables;
        } else {
            self.variables = words::distinct(self.variables.drain(..).chain(prediction.variables));
        }
        self.severity = self.severity.min(prediction.severity);
        (self.parts, self.excerpts) = (prediction.parts, prediction.excerpts);
        // A reserved name is in doubt only until a log shows it refused.
        if prediction.mend.is_some() || (prediction.message.is_some() && self.cause != Cause::EnvReserved) {
            (self.message, self.mend, self.wording) = (prediction.message, prediction.mend, None);
        }
        if self.cause == Cause::PendingApproval {
            self.notes.extend(prediction.notes);
        }
    }

    pub(super) fn doubt_the_copy(&mut self) {
        self.severity = Severity::Note;
        self.remark =
            Some("the logs show servers being launched, so perhaps only the sent copy has this".to_owned());
    }

    /// Lower is better supported. What stops a server outright goes before what would hurt it once started.
    pub fn doubt(&self) -> (bool, Basis, bool) {
        use Cause::*;
        let is_certain =
            matches!(self.cause, ConfigInvalid | PendingApproval | ServerDisabled | PolicyBlocked)
                && !self.excerpts.is_empty();
        let basis = if self.basis == Basis::Predicted && !self.quotes.is_empty() {
            Basis::Logged
        } else {
            self.basis
        };
        let starts = !matches!(self.cause, UserConfigUnsupported | EnvReserved | UserConfigUnset);
        (!is_certain, basis, starts)
    }
}
