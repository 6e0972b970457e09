//! Rules that say whether a problem keeps its server from coming up, as `mcpwhy servers` lists it.

use super::context::Context;
use super::{Decision, Judged, Obstacle, Remark, Repair};
use crate::rules::causes::Family;
use crate::scan::Step;

/// Marks the server as dropped if its host is predicted to leave it out, unless a log shows it connecting.
pub fn dropped(_: Context, judged: &Judged) -> Option<Decision> {
    let reason = judged.problem.prediction.as_ref()?.dropped_for.clone()?;
    (judged.judgement.remark != Some(Remark::Connects))
        .then_some(Decision::Obstruct(Obstacle::Dropped(reason)))
}

/// Marks the server as failing if its command line cannot work, or if its latest start failed for a
/// lasting reason.
pub fn fails_to_start(_: Context, Judged { problem, judgement, .. }: &Judged) -> Option<Decision> {
    let is_predicted = problem.is_predicted() && problem.cause().family() == Family::CommandLine;
    let has_failed =
        problem.with_symptoms().any(|it| it.step == Some(Step::Start) && !it.cause.is_transient());
    let fails = is_predicted || (has_failed && judgement.repair != Some(Repair::ByFix));
    (fails && judgement.is_live() && judgement.obstacle.is_none())
        .then_some(Decision::Obstruct(Obstacle::FailsToStart))
}
