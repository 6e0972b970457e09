//! Rules that lower a problem's severity, because the evidence for it is weaker than it looks.

use super::context::{Context, SubjectProblems};
use super::{Basis, Decision, Judged, Note, Remark};
use crate::base::{App, Certainty};
use crate::collect::Origin;
use crate::correlate::join::subject::same_family;
use crate::correlate::problem::Severity;
use crate::rules::causes::{Cause, Situation};
use crate::rules::hosts::desktop;
use crate::scan::Step;

/// A hosted connector that wants a sign-in is common, and perhaps never used.
pub fn hosted_sign_in(context: Context, judged: &Judged) -> Option<Decision> {
    (judged.problem.cause() == Cause::OauthRequired && context.subject.is_hosted())
        .then_some(Decision::Limit(Severity::Note, None))
}

/// A connected server has said something alarming, and nothing failed.
pub fn only_mentioned(_: Context, judged: &Judged) -> Option<Decision> {
    let fault = judged.logged_at?.fault;
    (matches!(fault.step, Step::Call | Step::Run) && fault.certainty == Certainty::Possible)
        .then_some(Decision::Excuse(Remark::OnlyMentioned))
}

pub fn rests_on_one_report(judged: &Judged) -> Option<Decision> {
    let build = desktop::last_seen_on(judged.problem.cause())?;
    (judged.problem.situation() == Some(&Situation::ReservedByOneReport))
        .then_some(Decision::AddNote(Note::RestsOnOneReport(build)))
}

/// Claude Desktop is newer than the last build on which the predicting rule was seen to hold.
pub fn newer_build(context: Context, judged: &Judged) -> Option<Decision> {
    let applies = judged.problem.is_predicted()
        && judged.is_live()
        && context.subject.predicted_app() != App::ClaudeCode;
    let (known, this) =
        desktop::last_seen_on(judged.problem.cause()).zip(context.case.logs.build())?;
    (applies && this > known)
        .then_some(Decision::Limit(Severity::Warning, Some(Note::RuleLastSeenOn { known, this })))
}

/// People put a blank in place of their key before they send a config.
pub fn senders_redaction(context: Context, judged: &Judged) -> Option<Decision> {
    let is_blank = judged.problem.situation() == Some(&Situation::BlankLeftIn);
    (is_blank && context.case.machine.origin == Origin::Sent)
        .then_some(Decision::Excuse(Remark::SendersRedaction))
}

/// Whether a reference is filled in depends on a shell or a host that the sent files do not show.
pub fn shell_unknown(_: Context, judged: &Judged) -> Option<Decision> {
    matches!(judged.problem.situation()?, Situation::DefaultIfUnset | Situation::UnfilledIfCowork)
        .then_some(Decision::Excuse(Remark::NotKnownFromFiles))
}

/// A plugin that was sent without a log is judged for Cowork, and may never be used there.
pub fn cowork_assumed(context: Context, judged: &Judged) -> Option<Decision> {
    let is_assumed =
        context.subject.app.is_none() && context.subject.predicted_app() == App::Cowork;
    (is_assumed && judged.problem.cause() != Cause::ConfigInvalid)
        .then_some(Decision::Limit(Severity::Warning, Some(Note::AssumedCowork)))
}

fn is_sent_flaw(context: Context, judged: &Judged) -> bool {
    context.case.machine.origin == Origin::Sent
        && judged.problem.cause() == Cause::ConfigInvalid
        && judged.judgement.basis == Basis::Predicted
}

fn has_logged_fault(problems: &[Judged]) -> bool {
    problems.iter().any(|it| it.is_live() && it.judgement.basis != Basis::Predicted)
}

/// The host ran the server, so a flaw in a sent copy of its entry came with the copying.
pub fn entry_broken_in_sending(context: Context, judged: &Judged) -> Option<Decision> {
    let was_run = context.subject.was_launched() && has_logged_fault(context.problems);
    (is_sent_flaw(context, judged) && judged.problem.evidence.quotes.is_empty() && was_run)
        .then_some(Decision::Excuse(Remark::OnlyInTheCopy))
}

/// The same for a whole file, whose host ran any server. An encoding changes in the sending most easily.
pub fn file_broken_in_sending(context: Context, judged: &Judged) -> Option<Decision> {
    let flaw = context.subject.flaw.filter(|_| is_sent_flaw(context, judged))?;
    let shows_file_was_read = |other: &SubjectProblems| {
        let was_run = same_family(other.subject.app, context.subject.app)
            && other.subject.name.is_some()
            && other.subject.was_launched();
        was_run && (flaw.is_encoding || has_logged_fault(&other.problems))
    };
    context.all.iter().any(shows_file_was_read).then_some(Decision::Excuse(Remark::OnlyInTheCopy))
}

/// A paste may show an entry before and after a change, and does not say which one ran.
pub fn another_version_works(context: Context, judged: &Judged) -> Option<Decision> {
    let Context { case, subject, .. } = context;
    let is_only_predicted = judged.is_live() && judged.problem.evidence.last.is_none();
    let server =
        subject.definition.filter(|server| is_only_predicted && server.owner.app.is_none())?;
    let mut others =
        case.inventory.declared.servers.iter().filter(|other| other.entry != server.entry);
    let has_other_version =
        others.any(|other| other.name == server.name && other.entry.file == server.entry.file);
    let has_worked = case
        .logs
        .server_logs
        .iter()
        .any(|(key, log)| log.call.is_some() && key.server == subject.name);
    (has_other_version && has_worked).then_some(Decision::Excuse(Remark::AnotherVersionWorks))
}
