//! Where what the logs show outweighs what the config predicts.

use chrono::NaiveDateTime;

use super::chronology::{AT_ALL, Chronology};
use super::{Conclusion, Remark, Severity, Subject, stage};
use crate::base::time::Time;
use crate::collect::Case;
use crate::rules::causes::Cause;
use crate::scan::{ServerLog, Strength};

pub fn weigh(case: &Case, subject: &Subject, prediction: &mut Conclusion) {
    use Cause::*;
    let is_doubtful = prediction.severity == Severity::Warning;
    let has_connected = stage::worked_at_latest_start(case, subject);
    let remark = match prediction.cause {
        EnvUnset | EnvDefaulted | PlaceholderSyntax
            if is_doubtful && key_has_worked(case, subject) =>
        {
            Remark::CallSucceeded
        }
        EnvReserved | ConfigInvalid | CommandNotFound | ModuleNotFound | PathNotFound
        | TransportMismatch
            if is_doubtful && has_connected =>
        {
            match changed_since_success(case, subject, prediction) {
                None => Remark::Connects,
                Some(Changed::Entry) => return,
                Some(Changed::Surroundings) => Remark::ConnectedEarlier,
            }
        }
        EnvReserved if connected_since_app_start(case, subject) => Remark::Connects,
        _ => return,
    };
    (prediction.severity, prediction.remark) = (Severity::Note, Some(remark));
}

/// What may have changed since a server's latest handshake.
enum Changed {
    /// The words of its entry, which is what the prediction is about.
    Entry,
    /// The disk or the PATH, or the entry in a way that only they could show.
    Surroundings,
}

/// A success speaks only for the set-up that it ran with.
fn changed_since_success(
    case: &Case,
    subject: &Subject,
    prediction: &Conclusion,
) -> Option<Changed> {
    let server = subject.definition.filter(|_| !case.is_probe())?;
    let is_later = |time: NaiveDateTime| {
        let mut handshakes = subject.logs().filter_map(|log| log.handshake.as_ref());
        handshakes.all(|line| Chronology::of(case).has_passed(line, Time::Utc(time), AT_ALL))
    };
    let is_saved_later = server.saved.is_some_and(is_later);
    match &prediction.disk_fact {
        Some(fact) => (is_saved_later || fact.folder_changed.is_some_and(is_later))
            .then_some(Changed::Surroundings),
        None => is_saved_later.then_some(Changed::Entry),
    }
}

/// A call returned no error, and none has been refused since.
fn key_has_worked(case: &Case, subject: &Subject) -> bool {
    let time = Chronology::of(case);
    let is_refused_since = |log: &ServerLog| {
        let mut refusals = log
            .faults
            .iter()
            .filter(|fault| fault.cause.is_about_credentials() && fault.strength < Strength::Hint);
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
