//! Turns a server's logged faults into conclusions, each with whether it still holds.

use std::cmp::Reverse;

use chrono::{NaiveDateTime, TimeDelta};

use super::chronology::{AT_ALL, Chronology};
use super::{Conclusion, Note, Remark, State, Subject, clearing, observe, staleness};
use crate::base::time::Time;
use crate::collect::{Case, Origin};
use crate::config::{Part, Server};
use crate::rules::causes::Cause;
use crate::scan::{Fault, Line, ServerKey, ServerLog};

/// A logged fault, with all that a rule may ask about it.
#[derive(Clone, Copy)]
pub struct LoggedFault<'a> {
    pub case: &'a Case,
    pub time: Chronology,
    pub subject: &'a Subject<'a>,
    pub key: &'a ServerKey,
    pub log: &'a ServerLog,
    pub fault: &'a Fault,
    /// The config at hand still predicts its cause.
    pub is_still_predicted: bool,
}

impl LoggedFault<'_> {
    /// Whether a line was certainly logged after the fault.
    pub fn precedes(&self, line: &Line) -> bool {
        self.time.follows(&self.fault.last, line)
    }

    pub fn precedes_by(&self, line: &Line, margin: TimeDelta) -> bool {
        self.time.follows_by(&self.fault.last, line, margin)
    }
}

/// A conclusion for each cause in the subject's logs.
pub fn conclusions(case: &Case, subject: &Subject, predicted: &[Conclusion]) -> Vec<Conclusion> {
    let (time, gone) = (Chronology::of(case), staleness::why_gone(case, subject));
    let mut all = Vec::new();
    for &(key, log) in &subject.server_logs {
        for fault in &log.faults {
            let Some(mut conclusion) = observe::observed(case, subject, fault) else { continue };
            let is_still_predicted = predicted.iter().any(|each| each.cause == conclusion.cause);
            let logged = LoggedFault { case, time, subject, key, log, fault, is_still_predicted };
            judge(logged, gone.clone(), &mut conclusion);
            conclusion.notes.extend(project_among_several(case, key).map(Note::InProject));
            all.push(conclusion);
        }
    }
    one_for_each_cause(all)
}

fn judge(logged: LoggedFault, gone: Option<Remark>, conclusion: &mut Conclusion) {
    if let Some(line) = clearing::cleared_by(logged) {
        (conclusion.state, conclusion.cleared_by) = (State::Resolved, Some(line.clone()));
    } else if let Some(remark) = gone.or_else(|| staleness::why_stale(logged)) {
        (conclusion.state, conclusion.remark) = (State::Stale, Some(remark));
    } else if is_mended_by_fix(logged, conclusion) {
        conclusion.notes.push(Note::OnlyRestartLeft);
    } else if staleness::has_left_the_config(logged) || has_got_its_values(logged, conclusion) {
        conclusion.notes.push(Note::ChangedByHand);
    }
}

/// The entry as its host will next read it, unless that still predicts the fault.
fn sound_entry<'a>(logged: LoggedFault<'a>) -> Option<&'a Server> {
    let is_live_config = logged.case.machine.origin == Origin::Located && !logged.case.is_probe();
    logged.subject.definition.filter(|_| is_live_config && !logged.is_still_predicted)
}

fn follows_fault(logged: LoggedFault, time: NaiveDateTime) -> bool {
    logged.time.has_passed(&logged.fault.last, Time::Utc(time), AT_ALL)
}

fn is_mended_by_fix(logged: LoggedFault, conclusion: &Conclusion) -> bool {
    let mut mends = sound_entry(logged).into_iter().flat_map(|server| &server.mends);
    mends.any(|mend| mend.cause == conclusion.cause.id() && follows_fault(logged, mend.time))
}

/// The entry has the variables that the server missed, and its file has been saved since. The host
/// saves it for reasons of its own too, so this proves nothing.
fn has_got_its_values(logged: LoggedFault, conclusion: &Conclusion) -> bool {
    let Some(server) = sound_entry(logged) else { return false };
    let is_set = |name: &String| {
        let field = server.field(&Part::Env(name.clone()));
        field.is_some_and(|field| !field.value.trim().is_empty() && field.references.is_empty())
    };
    conclusion.cause == Cause::CredentialMissing
        && !server.runs_elsewhere()
        && server.saved.is_some_and(|time| follows_fault(logged, time))
        && !conclusion.variables.is_empty()
        && conclusion.variables.iter().all(is_set)
}

fn project_among_several(case: &Case, key: &ServerKey) -> Option<String> {
    let mut projects = case.logs.server_logs.keys().filter_map(|other| other.project.as_ref());
    key.project.clone().filter(|own| projects.any(|other| other != own))
}

/// The most pressing and latest conclusion of a cause stands for the others.
fn one_for_each_cause(mut all: Vec<Conclusion>) -> Vec<Conclusion> {
    all.sort_by_key(|each| {
        (
            each.cause,
            !each.is_live(),
            each.state,
            Reverse(each.severity),
            each.basis,
            Reverse(each.last_seen()),
        )
    });
    all.dedup_by(|other, kept| {
        let is_same = other.cause == kept.cause;
        if is_same && other.state == kept.state {
            kept.quotes.append(&mut other.quotes);
            kept.count = kept.count.max(other.count);
            kept.first_seen =
                kept.first_seen.into_iter().chain(other.first_seen).min_by_key(|time| time.clock());
        }
        is_same
    });
    all
}
