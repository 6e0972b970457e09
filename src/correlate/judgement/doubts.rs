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

/// Lowers a hosted connector's request to sign in to a note. That is common, and the user may never use
/// the connector.
pub fn hosted_sign_in(context: Context, judged: &Judged) -> Option<Decision> {
    (judged.problem.cause() == Cause::OauthRequired && context.subject.is_hosted())
        .then_some(Decision::Limit(Severity::Note, None))
}

/// Lowers a problem to a note if a connected server printed something alarming but nothing failed.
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

/// Lowers a prediction to a warning if Claude Desktop is newer than the last build on which its rule was
/// seen.
pub fn newer_build(context: Context, judged: &Judged) -> Option<Decision> {
    let applies = judged.problem.is_predicted()
        && judged.is_live()
        && context.subject.predicted_app() != App::ClaudeCode;
    let (known, this) =
        desktop::last_seen_on(judged.problem.cause()).zip(context.case.logs.build())?;
    (applies && this > known)
        .then_some(Decision::Limit(Severity::Warning, Some(Note::RuleLastSeenOn { known, this })))
}

/// Lowers a placeholder in a sent config to a note, since people replace their key before they send a config.
pub fn senders_redaction(context: Context, judged: &Judged) -> Option<Decision> {
    let is_blank = judged.problem.situation() == Some(&Situation::BlankLeftIn);
    (is_blank && context.case.machine.origin == Origin::Sent)
        .then_some(Decision::Excuse(Remark::SendersRedaction))
}

/// Lowers a reference's problem to a note if it depends on a shell or a host that the files do not show.
pub fn shell_unknown(_: Context, judged: &Judged) -> Option<Decision> {
    matches!(judged.problem.situation()?, Situation::DefaultIfUnset | Situation::UnfilledIfCowork)
        .then_some(Decision::Excuse(Remark::NotKnownFromFiles))
}

/// Lowers a problem to a warning if Cowork was only assumed, because the plugin was sent without a log.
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

/// Lowers a flaw in a sent entry to a note if the host ran that server. The flaw probably came from copying.
pub fn entry_broken_in_sending(context: Context, judged: &Judged) -> Option<Decision> {
    let was_run = context.subject.was_launched() && has_logged_fault(context.problems);
    (is_sent_flaw(context, judged) && judged.problem.evidence.quotes.is_empty() && was_run)
        .then_some(Decision::Excuse(Remark::OnlyInTheCopy))
}

/// Lowers a flaw in a sent file to a note if its host ran any server. The logs must show another fault
/// too, unless the flaw is the encoding, which often changes in sending.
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

/// Lowers a prediction to a note if a paste has another version of the entry and a call succeeded. The
/// paste does not say which version ran.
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
