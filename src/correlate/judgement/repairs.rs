//! Rules for a logged problem whose config has changed since, and whose host has not started again.

use chrono::NaiveDateTime;

use super::context::{Context, LoggedFault};
use super::staleness::has_left_the_config;
use super::{Decision, Judged, Note, Repair};
use crate::base::time::Time;
use crate::collect::Origin;
use crate::config::{Part, Server};
use crate::correlate::join::chronology::AT_ALL;
use crate::correlate::problem::Problem;
use crate::rules::causes::Cause;

/// Marks a problem as repaired if `mcpwhy fix` has since made an edit for its cause, and the entry still
/// holds it.
pub fn mended_by_fix(context: Context, judged: &Judged) -> Option<Decision> {
    let logged = context.current_fault(judged)?;
    let mut mends = sound_entry(logged)?.mends.iter();
    let is_mended = mends
        .any(|mend| mend.cause == judged.problem.cause().id() && follows_fault(logged, mend.time));
    is_mended.then_some(Decision::MarkRepaired(Repair::ByFix, Some(Note::OnlyRestartLeft)))
}

pub fn changed_by_hand(context: Context, judged: &Judged) -> Option<Decision> {
    let logged = context.current_fault(judged).filter(|_| judged.judgement.repair.is_none())?;
    (has_left_the_config(logged) || has_got_its_values(logged, &judged.problem))
        .then_some(Decision::MarkRepaired(Repair::ByHand, Some(Note::ChangedByHand)))
}

/// Returns the entry that the host will read next. Returns `None` if the config is not the live one, or
/// still predicts the fault.
fn sound_entry<'a>(logged: LoggedFault<'a>) -> Option<&'a Server> {
    let is_live_config = logged.case.machine.origin == Origin::Located && !logged.case.is_probe();
    logged.subject.definition.filter(|_| is_live_config && !logged.is_still_predicted)
}

fn follows_fault(logged: LoggedFault, time: NaiveDateTime) -> bool {
    logged.time.has_passed(&logged.fault.last, Time::Utc(time), AT_ALL)
}

/// Whether the entry now has the variables that the server lacked, and its file was saved after the
/// fault. This is only a hint, because the host also saves the file for its own reasons.
fn has_got_its_values(logged: LoggedFault, problem: &Problem) -> bool {
    let Some(server) = sound_entry(logged) else { return false };
    let is_set = |name: &String| {
        let field = server.field(&Part::Env(name.clone()));
        field.is_some_and(|field| !field.value.trim().is_empty() && field.references.is_empty())
    };
    problem.cause() == Cause::CredentialMissing
        && !server.runs_elsewhere()
        && server.saved.is_some_and(|time| follows_fault(logged, time))
        && !problem.variables.is_empty()
        && problem.variables.iter().all(is_set)
}
