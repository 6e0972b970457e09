//! The fourth step: what to do about a problem. A [`Plan`] is data. `report` prints its steps, and
//! `repair` applies its edit.

mod advice;
pub mod edit;
pub mod entry;
mod facts;
mod steps;

pub use edit::{Consent, PlannedEdit};
pub use facts::Facts;
pub use steps::{Fix, FixStep};

use super::checks;
use super::join::Subject;
use super::judgement::own_entry::is_mended_by_own_entry;
use super::judgement::{Judged, Note, Repair};
use super::problem::Problem;
use crate::base::App;
use crate::collect::Case;
use crate::config::{Change, Part, Remedy, Scope, Server};
use crate::rules::causes::{Cause, Detail, KnownWording, Situation};
use crate::rules::hosts::CommandLine;
use crate::scan::{Channel, Line};

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// Ways to mend the problem by hand, the best first.
    pub fixes: Vec<Fix>,
    /// The edit that `mcpwhy fix` can make.
    pub edit: Option<PlannedEdit>,
}

impl Plan {
    pub fn for_author(problem: &Problem, server: Option<&Server>) -> Plan {
        let has_own_advice = problem.wording().is_some_and(|it| !it.fixes.is_empty());
        let fixes = match problem.remedy.clone().filter(|_| !has_own_advice) {
            Some(remedy) => vec![Fix::of(FixStep::Apply(remedy))],
            None => advice::fixes(problem, &Facts::for_author(server)),
        };
        Plan { fixes, edit: None }
    }

    pub fn for_user(case: &Case, subject: &Subject, judged: &Judged) -> Plan {
        if !judged.judgement.is_current() {
            return Plan::default();
        }
        if let Some(last_step) = what_is_left(judged) {
            return Plan { fixes: vec![last_step], edit: None };
        }
        let problem = &judged.problem;
        let in_env_file = subject.definition.and_then(|server| in_env_file(server, problem));
        let remedy = in_env_file.is_none().then(|| edit::remedy(case, subject, problem)).flatten();
        let edit = remedy.clone().and_then(|remedy| PlannedEdit::of(case, subject, judged, remedy));
        let direct = in_env_file.or(remedy.map(|remedy| Fix::then_restart(FixStep::Apply(remedy))));
        let trial = (edit.is_none() && would_a_trial_help(case, subject, problem))
            .then(|| Fix::of(FixStep::Trial));
        Plan {
            fixes: trial
                .into_iter()
                .chain(with_alternatives(direct, case, subject, problem))
                .collect(),
            edit,
        }
    }

    /// For a server whose trial is over.
    pub fn drop_trial(&mut self) {
        self.fixes.retain(|fix| !matches!(fix.steps[..], [FixStep::Trial]));
    }

    pub fn is_fixable(&self) -> bool {
        self.edit.is_some()
    }
}

/// The one thing left to do, where the user or `mcpwhy fix` has done the rest.
fn what_is_left(Judged { judgement, .. }: &Judged) -> Option<Fix> {
    let restart = judgement.repair.map(|repair| match repair {
        Repair::ByFix => Fix::of(FixStep::OnlyRestart),
        Repair::ByHand => Fix::of(FixStep::RestartAndSee),
    });
    restart.or_else(|| {
        judgement.notes.iter().find_map(|note| match note {
            Note::OwnEntryLacks { names, .. } => {
                Some(Fix::then_restart(FixStep::SupplyInCopy(names.clone())))
            }
            _ => None,
        })
    })
}

/// The fix that the entry itself determines, among the cause's general advice.
fn with_alternatives(
    direct: Option<Fix>,
    case: &Case,
    subject: &Subject,
    problem: &Problem,
) -> Vec<Fix> {
    let wrap = may_wrap(subject.definition, problem).then(|| Fix::of(FixStep::Wrap));
    if is_mended_by_own_entry(subject, problem) {
        return direct.into_iter().chain(wrap).chain([Fix::of(FixStep::AskAuthor)]).collect();
    }
    let mut advice = advice::fixes(problem, &Facts::of(case, subject, problem));
    if problem.cause() == Cause::PendingApproval && problem.remedy.is_some() {
        advice.push(Fix::of(FixStep::ApproveOnce));
    } else if let Some(remedy) = &problem.remedy {
        // A check's own edit says all that the advice would.
        advice.clear();
        let is_plugins = direct.is_none()
            && subject.definition.is_some_and(|it| it.owner.scope == Scope::Plugin);
        advice.extend(is_plugins.then(|| Fix {
            steps: vec![FixStep::InOwnCopy, FixStep::Apply(remedy.clone()), FixStep::Restart],
        }));
    }
    let place = if direct.as_ref().is_some_and(is_last_resort) { advice.len() } else { 0 };
    let mut fixes = advice;
    fixes.splice(place..place, direct);
    fixes.extend(wrap);
    if would_a_probe_help(case, subject, problem) {
        // A probe would only repeat a tool's error that is quoted already, unless that is a bare code.
        let is_quoted = |line: &Line| line.channel == Channel::CallError && line.text.contains(' ');
        let place = if problem.evidence.quotes.iter().any(is_quoted) { fixes.len() } else { 0 };
        fixes.insert(place, Fix::of(FixStep::Probe));
    }
    if fixes.is_empty() {
        fixes.push(Fix::of(FixStep::HandOn));
    }
    fixes
}

/// By hand, Claude Code's own dialog is easier than an approval in a file, and a variable in the
/// shell is easier than a copy of the team's entry.
fn is_last_resort(fix: &Fix) -> bool {
    match fix.steps.first() {
        Some(FixStep::Apply(Remedy::Approve)) => true,
        Some(FixStep::Apply(Remedy::LocalCopy(changes))) => {
            matches!(changes[..], [Change::Fill(..), ..])
        }
        _ => false,
    }
}

/// Whether the fault is of a kind for which a trial has edits to try.
fn would_a_trial_help(case: &Case, subject: &Subject, problem: &Problem) -> bool {
    let can_be_tried =
        |server: &&Server| case.local.is_some() && server.starts() && server.owner.scope.is_users();
    let Some(server) = subject.definition.filter(can_be_tried) else { return false };
    match problem.cause() {
        Cause::StartupTimeout => !checks::without_listening(server).is_empty(),
        Cause::Unreachable | Cause::TransportMismatch => {
            server.is_remote() && problem.is_about_a_route()
        }
        _ => {
            problem.is_worded_as(KnownWording::BadArgument)
                && problem.detail(Detail::Flag).is_some()
        }
    }
}

fn would_a_probe_help(case: &Case, subject: &Subject, problem: &Problem) -> bool {
    let can_probe =
        subject.definition.is_some_and(Server::starts) && case.has_mcpwhy && !case.is_probe();
    can_probe
        && problem.cause().is_plain()
        && (problem.wording().is_none_or(|it| it.fixes.is_empty())
            || problem.situation() == Some(&Situation::SaidNothing))
}

fn is_only_in_env(problem: &Problem) -> bool {
    problem.fields().iter().all(|field| matches!(field.part, Part::Env(_)))
}

/// For a server whose values come from `wrap`'s env file.
fn in_env_file(server: &Server, problem: &Problem) -> Option<Fix> {
    use Cause::*;
    let file = CommandLine::of(server).wrap_option("--env-file")?.to_owned();
    if matches!(problem.cause(), AuthRejected | CredentialMalformed) {
        return Some(Fix::then_restart(FixStep::CheckEnvFile(file)));
    }
    let lacks_a_value =
        matches!(problem.cause(), EnvNotExpanded | EnvUnset | EnvNotInherited | CredentialMissing);
    (lacks_a_value && is_only_in_env(problem))
        .then(|| Fix::then_restart(FixStep::AddToEnvFile(file)))
}

/// `wrap` never puts a value into an argument, and an extension's manifest is not the user's to edit.
fn may_wrap(server: Option<&Server>, problem: &Problem) -> bool {
    let is_editable = |server: &Server| {
        !server.is_remote()
            && server.owner.scope != Scope::Extension
            && CommandLine::of(server).wrap_option("--env-file").is_none()
            && (server.owner.app != Some(App::ClaudeCode) || problem.cause() == Cause::EnvUnset)
    };
    matches!(problem.cause(), Cause::EnvNotExpanded | Cause::EnvUnset)
        && !problem.variables.is_empty()
        && is_only_in_env(problem)
        && server.is_some_and(is_editable)
}
