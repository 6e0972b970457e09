//! When a fault that nothing cleared no longer matters.

use chrono::TimeDelta;

use super::clearing::{later_handshake, same_launcher};
use super::context::{Context, LoggedFault};
use super::{Decision, Judged, Remark};
use crate::base::Certainty;
use crate::collect::Origin;
use crate::correlate::join::chronology::{ONE_LAUNCH, ONE_PAIR};
use crate::correlate::join::presence::{Gone, launches, why_gone};
use crate::rules::causes::{Cause, Wording};
use crate::scan::{Fault, Launcher, Line, Step};

/// A transient fault, such as a rate limit, can turn stale after this long.
const A_WEEK: TimeDelta = TimeDelta::days(7);

/// Marks a logged problem as stale if its server is switched off, removed or no longer started.
pub fn server_is_gone(context: Context, judged: &Judged) -> Option<Decision> {
    context.current_fault(judged)?;
    Some(Decision::MarkStale(match why_gone(context.case, context.subject)? {
        Gone::SwitchedOff => Remark::NoLongerStarted,
        Gone::Removed => Remark::Removed,
        Gone::NotSeenSince => Remark::NotSeenSince,
    }))
}

pub fn failed_otherwise_since(context: Context, judged: &Judged) -> Option<Decision> {
    is_superseded(context.current_fault(judged)?)
        .then_some(Decision::MarkStale(Remark::FailedOtherwiseSince))
}

pub fn aged(context: Context, judged: &Judged) -> Option<Decision> {
    has_aged(context.current_fault(judged)?).then_some(Decision::MarkStale(Remark::Aged))
}

/// Marks a problem as stale if the host has not repeated it, where the host logs no success that could
/// clear it.
pub fn not_logged_since(context: Context, judged: &Judged) -> Option<Decision> {
    let logged = context.current_fault(judged)?;
    (pool_has_kept_quiet(logged) || is_absent_from_later_sessions(logged))
        .then_some(Decision::MarkStale(Remark::NotSeenSince))
}

/// Marks Cowork's warning as stale if the live config no longer has its cause and the app has restarted
/// since.
pub fn left_the_config(context: Context, judged: &Judged) -> Option<Decision> {
    let logged =
        context.current_fault(judged).filter(|_| context.case.machine.origin == Origin::Located)?;
    let was_restarted =
        || logged.case.logs.app_starts.iter().any(|start| logged.precedes(&start.line));
    (has_left_the_config(logged) && was_restarted())
        .then_some(Decision::MarkStale(Remark::ConfigChanged))
}

/// Whether a later launch failed with another cause, which is then the current one.
fn is_superseded(logged: LoggedFault) -> bool {
    let is_other_failure = |later: &&Fault| {
        let is_notice =
            later.wording.is_some_and(Wording::is_notice) || later.cause == Cause::FailureCached;
        later.certainty == Certainty::Certain && later.cause != logged.fault.cause && !is_notice
    };
    let faults = same_launcher(logged).flat_map(|log| &log.faults);
    logged.key.launcher != Launcher::Unknown
        && faults
            .filter(is_other_failure)
            .any(|later| takes_its_place(logged, later) && is_in_later_launch(logged, later))
}

fn takes_its_place(logged: LoggedFault, later: &Fault) -> bool {
    let was_mended =
        || logged.log.handshake.as_ref().is_some_and(|line| logged.time.follows(&later.last, line));
    match (logged.fault.step, later.step) {
        (Step::Config, _) => false,
        // A failed start hides this fault only until the server starts again.
        (Step::Call | Step::List, Step::Start) => !was_mended(),
        (Step::Run, Step::Start) => true,
        // A later call that failed for another reason did not test the key, so a key's fault stays.
        (Step::Call, Step::Call) => {
            !logged.fault.cause.is_about_credentials() || later.cause.is_about_credentials()
        }
        (earlier, later) => earlier == later,
    }
}

fn is_in_later_launch(logged: LoggedFault, later: &Fault) -> bool {
    match later.step {
        Step::Call | Step::List => {
            later.launch.as_ref().is_some_and(|launch| logged.precedes(launch))
        }
        _ if !later.cause.is_plain() => logged.precedes(&later.last),
        // Require a margin, since mcp.log repeats the same failure without the stderr that explains it.
        _ if later.stderr.is_empty() => logged.precedes_by(&later.last, ONE_LAUNCH),
        _ if later.last.time.is_none() => logged.precedes(&later.last),
        _ => logged.precedes_by(&later.last, ONE_PAIR),
    }
}

/// Whether a transient fault was followed by a handshake and is over a week old. Age is measured against
/// the logs' newest entry, never against the clock.
fn has_aged(logged: LoggedFault) -> bool {
    let mut newest = logged.case.logs.files.iter().filter_map(|file| file.newest);
    logged.fault.cause.is_transient()
        && later_handshake(logged).is_some()
        && newest.any(|time| logged.time.has_passed(&logged.fault.last, time, A_WEEK))
}

/// Whether a later launch passed without another failure of the pool. The chat's log records the pool's
/// failures but not its successes.
fn pool_has_kept_quiet(logged: LoggedFault) -> bool {
    logged.fault.step == Step::PoolStart
        && later_handshake(logged).is_some_and(|line| logged.precedes_by(line, ONE_LAUNCH))
}

/// Whether Claude Code has had a later session without this fault. Applies only to a fault that names no
/// server, such as a tool that the model's API refuses.
fn is_absent_from_later_sessions(logged: LoggedFault) -> bool {
    let is_later_session = |launch: &&Line| {
        launch.file != logged.fault.last.file && logged.precedes_by(launch, ONE_LAUNCH)
    };
    logged.subject.name.is_none()
        && logged.key.launcher == Launcher::Code
        && launches(logged.case, logged.subject).iter().any(is_later_session)
}

/// Whether Cowork warned about variables that the config at hand no longer refers to.
pub fn has_left_the_config(logged: LoggedFault) -> bool {
    (logged.fault.step, logged.key.launcher) == (Step::Config, Launcher::Pool)
        && logged.subject.definition.is_some()
        && !logged.is_still_predicted
        && !logged.fault.names.is_empty()
}
