//! Rules that lower a predicted problem, because the logs show the server working.

use chrono::NaiveDateTime;

use super::context::Context;
use super::{Decision, Judged, Remark};
use crate::base::Certainty;
use crate::base::time::Time;
use crate::collect::Case;
use crate::correlate::join::chronology::{AT_ALL, Chronology};
use crate::correlate::join::{Subject, progress};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Cause;
use crate::scan::ServerLog;

fn is_predicted_warning(judged: &Judged) -> bool {
    judged.problem.is_predicted() && judged.judgement.severity == Severity::Warning
}

/// Lowers a seemingly unset variable to a note if a call has succeeded, since the host must have a value
/// for it. A probe saw what the server got, so its call outranks any placeholder.
pub fn call_succeeded(context: Context, judged: &Judged) -> Option<Decision> {
    let is_about_a_value = matches!(
        judged.problem.cause(),
        Cause::EnvUnset | Cause::EnvDefaulted | Cause::PlaceholderSyntax
    );
    let is_placeholder = judged.problem.is_predicted()
        && matches!(judged.problem.cause(), Cause::CredentialMissing | Cause::EnvNotExpanded);
    let is_doubt = (is_predicted_warning(judged) && is_about_a_value)
        || (context.case.is_probe() && is_placeholder);
    (is_doubt && key_has_worked(context.case, context.subject))
        .then_some(Decision::Excuse(Remark::CallSucceeded))
}

/// Lowers a predicted failure to start to a note if the server has connected.
pub fn connects(Context { case, subject, .. }: Context, judged: &Judged) -> Option<Decision> {
    use Cause::*;

    let cause = Some(judged.problem.cause()).filter(|_| judged.problem.is_predicted())?;
    let doubts_the_start = matches!(
        cause,
        EnvReserved
            | ConfigInvalid
            | CommandNotFound
            | ModuleNotFound
            | PathNotFound
            | TransportMismatch
    );
    if !(is_predicted_warning(judged)
        && doubts_the_start
        && progress::worked_at_latest_start(case, subject))
    {
        return (cause == EnvReserved && connected_since_app_start(case, subject))
            .then_some(Decision::Excuse(Remark::Connects));
    }
    match changed_since_success(case, subject, &judged.problem) {
        None => Some(Decision::Excuse(Remark::Connects)),
        Some(Changed::Surroundings) => Some(Decision::Excuse(Remark::ConnectedEarlier)),
        Some(Changed::Entry) => None,
    }
}

/// What may have changed since a server's latest handshake.
enum Changed {
    /// The entry's text, on which the prediction rests.
    Entry,
    /// The prediction rests on the disk or the PATH, and a folder or the entry's file has changed.
    Surroundings,
}

/// Returns what may have changed since the latest handshake. A success proves only the set-up that it ran
/// with.
fn changed_since_success(case: &Case, subject: &Subject, problem: &Problem) -> Option<Changed> {
    let server = subject.definition.filter(|_| !case.is_probe())?;
    let is_later = |time: NaiveDateTime| {
        let mut handshakes = subject.logs().filter_map(|log| log.handshake.as_ref());
        handshakes.all(|line| Chronology::of(case).has_passed(line, Time::Utc(time), AT_ALL))
    };
    let is_saved_later = server.saved.is_some_and(is_later);
    match &problem.prediction.as_ref()?.disk_fact {
        Some(fact) => (is_saved_later || fact.folder_changed.is_some_and(is_later))
            .then_some(Changed::Surroundings),
        None => is_saved_later.then_some(Changed::Entry),
    }
}

/// Whether a call has succeeded, and no credential has been refused since.
fn key_has_worked(case: &Case, subject: &Subject) -> bool {
    let time = Chronology::of(case);
    let is_refused_since = |log: &ServerLog| {
        let mut refusals = log.faults.iter().filter(|fault| {
            fault.cause.is_about_credentials() && fault.certainty < Certainty::Possible
        });
        refusals.any(|fault| {
            log.call.as_ref().is_none_or(|call| !time.follows(&fault.last, &call.line))
        })
    };
    subject.has_successful_call() && !subject.logs().any(is_refused_since)
}

fn connected_since_app_start(case: &Case, subject: &Subject) -> bool {
    let mut handshakes = subject.logs().filter_map(|log| log.handshake.as_ref());
    let start = case.logs.app_starts.last();
    start.is_some_and(|start| {
        handshakes.any(|handshake| Chronology::of(case).follows(&start.line, handshake))
    })
}
