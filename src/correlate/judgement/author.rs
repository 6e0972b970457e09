//! The rules that apply only to `check`, whose reader is a plugin's author.

use super::{Decision, Judged, Note, Remark};
use crate::base::Os;
use crate::correlate::problem::Severity;
use crate::rules::causes::{Cause, Situation};

/// What the author asked `check` to judge.
#[derive(Clone, Copy)]
pub struct AuthorContext<'a> {
    pub systems: &'a [Os],
    pub allowed: &'a [Cause],
}

/// Says in which hosts the plugin fails, and in which it works.
pub fn hosts_affected(_: AuthorContext, judged: &Judged) -> Option<Decision> {
    let reach = judged.problem.prediction.as_ref()?.reach.clone()?;
    (judged.is_live() && judged.problem.cause() != Cause::ConfigInvalid)
        .then_some(Decision::AddNote(Note::Affects(reach)))
}

/// Lowers a reference such as `${APPDATA}` to a warning, since the plugin may be meant for one system alone.
pub fn one_systems_variable(context: AuthorContext, judged: &Judged) -> Option<Decision> {
    let is_one_systems = judged.problem.situation() == Some(&Situation::OneSystemsVariable);
    (is_one_systems && context.systems.len() > 1)
        .then_some(Decision::Limit(Severity::Warning, None))
}

/// Lowers a shipped placeholder to a warning, since the plugin's README may tell users to fill it in.
pub fn shipped_blank(_: AuthorContext, judged: &Judged) -> Option<Decision> {
    (judged.problem.situation() == Some(&Situation::ShippedBlank))
        .then_some(Decision::Limit(Severity::Warning, None))
}

/// Lowers a problem to a note if the author has accepted its cause with `--allow`.
pub fn allowed(context: AuthorContext, judged: &Judged) -> Option<Decision> {
    context.allowed.contains(&judged.problem.cause()).then_some(Decision::Excuse(Remark::Allowed))
}
