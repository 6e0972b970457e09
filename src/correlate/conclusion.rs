//! A finding before it is put into words.

use chrono::NaiveDateTime;

use super::{Basis, Fix, Note, Remark, Severity, State};
use crate::base::text;
use crate::base::time::Time;
use crate::config::{DiskFact, Excerpt, Part, Remedy};
use crate::rules::causes::{Cause, Detail, Details, Told, Wording, pieces};
use crate::scan::{Line, Step};

#[derive(Debug, Clone)]
pub struct Conclusion {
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
    pub step: Option<Step>,
    /// The line that resolved it.
    pub cleared_by: Option<Line>,
    pub wording: Option<&'static Wording>,
    pub details: Details,
    /// The config or the disk shows it, whatever the logs say.
    pub is_foreseen: bool,
    /// What the look at the disk showed, where the prediction rests on that.
    pub disk_fact: Option<DiskFact>,
    /// The logged faults that it explains, each with its step.
    pub symptoms: Vec<(Cause, Option<Step>)>,
    /// The edit that its prediction found.
    pub remedy: Option<Remedy>,
    /// The best first.
    pub fixes: Vec<Fix>,
    /// Why it is only a note, or past. It is shown with the headline.
    pub remark: Option<Remark>,
    pub notes: Vec<Note>,
}

impl Conclusion {
    pub fn new(cause: Cause, severity: Severity) -> Conclusion {
        Conclusion {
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
            step: None,
            cleared_by: None,
            wording: None,
            details: Details::new(),
            is_foreseen: false,
            disk_fact: None,
            symptoms: Vec::new(),
            remedy: None,
            fixes: Vec::new(),
            remark: None,
            notes: Vec::new(),
        }
    }

    pub fn predicted(cause: Cause, severity: Severity) -> Conclusion {
        Conclusion { is_foreseen: true, ..Conclusion::new(cause, severity) }
    }

    /// Gives it the words that its cause's file has under `name`.
    pub fn worded_as(self, name: &str) -> Conclusion {
        let wording = self.cause.wording(name);
        debug_assert!(wording.is_some(), "{} has no {name}", self.cause);
        Conclusion { wording, ..self }
    }

    pub fn is_worded_as(&self, wording: &str) -> bool {
        self.wording.is_some_and(|own| own.name == wording)
    }

    pub fn with(mut self, detail: Detail, text: &str) -> Conclusion {
        self.details.insert(detail, Told::ByConfig(text.to_owned()));
        self
    }

    pub fn mended_by(self, remedy: impl Into<Remedy>) -> Conclusion {
        Conclusion { remedy: Some(remedy.into()), ..self }
    }

    pub fn detail(&self, detail: Detail) -> Option<&str> {
        self.details.get(&detail).map(Told::text)
    }

    /// Whether every detail of a template is known.
    pub fn can_fill(&self, template: &str) -> bool {
        pieces(template).into_iter().filter_map(|(_, detail)| detail).all(|detail| match detail {
            Detail::Server => true,
            Detail::Name | Detail::Names | Detail::Placeholders | Detail::Values => {
                !self.variables.is_empty()
            }
            _ => self.details.contains_key(&detail),
        })
    }

    pub fn is_live(&self) -> bool {
        self.state == State::Current && self.severity != Severity::Note
    }

    pub fn last_seen(&self) -> Option<NaiveDateTime> {
        Some(self.last.as_ref()?.logged_at()?.clock())
    }

    /// Takes in what the config predicts of the cause that this conclusion has from a log.
    pub(super) fn join(&mut self, prediction: Conclusion) {
        if self.state != State::Current {
            // The config is still at fault, whatever the log has stopped saying.
            if prediction.is_live() {
                let severity = if self.state == State::Stale {
                    prediction.severity.min(Severity::Warning)
                } else {
                    prediction.severity
                };
                let old = std::mem::replace(self, Conclusion { severity, ..prediction });
                (self.quotes, self.count, self.first_seen, self.last) =
                    (old.quotes, old.count, old.first_seen, old.last);
                self.notes.push(Note::ConfigStillHasIt);
            }
            return;
        }
        // The config says which variables are still at fault, unless it is about others altogether.
        if self.variables.is_empty()
            || prediction.variables.iter().any(|name| self.variables.contains(name))
        {
            self.variables = prediction.variables;
        } else {
            self.variables = text::distinct(self.variables.drain(..).chain(prediction.variables));
        }
        self.severity = self.severity.max(prediction.severity);
        (self.parts, self.excerpts) = (prediction.parts, prediction.excerpts);
        self.details.extend(prediction.details);
        (self.is_foreseen, self.remedy) = (true, prediction.remedy);
        // A reserved name is in doubt only until a log shows it refused, and a banner tells more than a missing flag.
        let tells_more = self.cause == Cause::EnvReserved || self.is_worded_as("listens-on-a-port");
        if tells_more {
            self.remedy = None;
        } else {
            self.wording = prediction
                .wording
                .filter(|it| !it.messages.is_empty() || self.wording.is_none())
                .or(self.wording);
        }
    }

    /// Takes in a fault that this one explains.
    pub(super) fn take_as_evidence(&mut self, symptom: Conclusion) {
        if self.state == State::Current && symptom.is_live() {
            (self.severity, self.remark) = (self.severity.max(symptom.severity), None);
        }
        if self.last.is_none() {
            (self.count, self.first_seen, self.last) =
                (symptom.count, symptom.first_seen, symptom.last);
        }
        if symptom.state == State::Current {
            self.symptoms.push((symptom.cause, symptom.step));
            self.symptoms.extend(symptom.symptoms);
        }
        self.quotes.extend(symptom.quotes);
    }

    pub(super) fn blame_the_sending(&mut self) {
        self.severity = Severity::Note;
        self.remark = Some(Remark::OnlyInTheCopy);
    }

    /// Lower is better supported. What stops a server outright goes before what would hurt it once started.
    pub fn support_rank(&self) -> (bool, Basis, bool) {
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
