//! Chooses the fixes of a finding, the best first. A fix is data: `report` words it, and `repair`
//! applies its remedy.

mod advice;
mod remedies;

pub use advice::Audience;

use super::{Assessment, Conclusion, Note, State, Subject};
use crate::base::App;
use crate::collect::Case;
use crate::config::{Change, Part, Remedy, Scope, Server};
use crate::rules::causes::{Advice, Cause};
use crate::rules::hosts::CommandLine;
use crate::scan::{Channel, Line, Step};

#[derive(Debug, Clone)]
pub struct Fix {
    pub steps: Vec<FixStep>,
}

#[derive(Debug, Clone)]
pub enum FixStep {
    /// One of the cause's own pieces of advice.
    Advise(&'static Advice),
    Apply(Remedy),
    /// Start the server through `mcpwhy wrap`, with its secrets in a file.
    Wrap,
    /// The env file that `wrap` reads for it.
    AddToEnvFile(String),
    CheckEnvFile(String),
    /// The user's own copy of a plugin's entry lacks these.
    SupplyInCopy(Vec<String>),
    ApproveOnce,
    AskAuthor,
    /// See for itself what no log shows.
    Probe,
    Restart,
    /// `mcpwhy fix` has mended it, and the entry still holds that edit.
    OnlyRestart,
    /// The config has changed by other hands, and only the next start can tell whether that helped.
    RestartAndSee,
}

impl Fix {
    fn of(step: FixStep) -> Fix {
        Fix { steps: vec![step] }
    }

    fn then_restart(step: FixStep) -> Fix {
        Fix { steps: vec![step, FixStep::Restart] }
    }
}

impl Conclusion {
    /// The edit of its best fix that has one.
    pub fn planned_remedy(&self) -> Option<&Remedy> {
        let mut steps = self.fixes.iter().flat_map(|fix| &fix.steps);
        steps.find_map(|step| if let FixStep::Apply(remedy) = step { Some(remedy) } else { None })
    }

    /// It is a fault now, and a restart alone would not end it.
    pub fn needs_mending(&self) -> bool {
        self.is_live() && !self.needs_only_a_restart()
    }

    /// Whether a server with this fault would connect all the same.
    pub fn needs_a_call_to_test(&self) -> bool {
        use Cause::*;
        let mut steps = self.symptoms.iter().map(|(_, step)| *step).chain([self.step]);
        let is_never_started = matches!(
            self.cause,
            ConfigInvalid | PendingApproval | CommandNotFound | ModuleNotFound | TransportMismatch
        );
        !is_never_started
            && !steps.any(|step| matches!(step, Some(Step::Start | Step::PoolStart | Step::List)))
    }

    /// Its config has changed since, by `mcpwhy fix` or by hand.
    pub fn awaits_a_restart(&self) -> bool {
        self.fixes.first().is_some_and(|fix| {
            matches!(fix.steps[..], [FixStep::OnlyRestart | FixStep::RestartAndSee])
        })
    }

    pub fn needs_only_a_restart(&self) -> bool {
        self.fixes.first().is_some_and(|fix| matches!(fix.steps[..], [FixStep::OnlyRestart]))
    }
}

/// Whether `mcpwhy fix` can apply its remedy. No secret goes into an argument.
pub fn is_fixable(case: &Case, subject: &Subject, conclusion: &Conclusion) -> bool {
    let is_secret_argument = |(part, is_secret): &(Part, bool)| {
        let field = subject.definition.and_then(|server| Some((server, server.field(part)?)));
        *is_secret
            && matches!(part, Part::Argument(_))
            && !field.is_some_and(|(server, field)| {
                CommandLine::of(server).mcp_remote_reads(server, field)
            })
    };
    let fills_in = matches!(
        conclusion.cause,
        Cause::EnvNotExpanded
            | Cause::EnvUnset
            | Cause::EnvDefaulted
            | Cause::UserConfigUnsupported
    ) || (conclusion.cause == Cause::PlaceholderSyntax
        && subject.app != Some(App::ClaudeCode));

    let can_apply = match conclusion.planned_remedy() {
        None => false,
        Some(Remedy::CopyToDesktop) => {
            subject.definition.is_some() && case.inventory.desktop_config.is_some()
        }

        Some(_) => {
            subject.plugin.is_none()
                && subject.definition.is_none_or(|server| server.owner.scope.is_users())
        }
    };
    // Under WSL, the values and paths here are not those of Windows.
    let is_here = case.local.as_ref().is_some_and(|local| {
        case.machine.os_of(subject.app).is_none_or(|os| os == local.around.os)
    });
    // `fix` reads the configs and the hosts' logs, and a probe leaves no log.
    is_here
        && (conclusion.is_foreseen || !case.is_probe())
        && conclusion.is_live()
        && can_apply
        && !(fills_in && conclusion.parts.iter().any(is_secret_argument))
}

pub fn for_author(conclusion: &Conclusion) -> Vec<Fix> {
    advice::fixes(conclusion, &Audience::AUTHOR)
}

pub fn for_user(case: &Case, assessment: &Assessment, conclusion: &Conclusion) -> Vec<Fix> {
    if conclusion.state != State::Current {
        return Vec::new();
    }
    let subject = &assessment.subject;
    let is_plugins_fault = remedies::needs_own_entry(subject, conclusion);
    for note in &conclusion.notes {
        match note {
            Note::OwnEntryLacks { names, .. } => {
                return vec![Fix::then_restart(FixStep::SupplyInCopy(names.clone()))];
            }
            Note::OnlyRestartLeft => return vec![Fix::of(FixStep::OnlyRestart)],
            Note::ChangedByHand => return vec![Fix::of(FixStep::RestartAndSee)],
            _ => {}
        }
    }
    if is_plugins_fault && assessment.has_own_entry {
        let is_by_fix = subject.definition.is_some_and(|server| !server.mends.is_empty());
        return vec![Fix::of(if is_by_fix {
            FixStep::OnlyRestart
        } else {
            FixStep::RestartAndSee
        })];
    }
    let advice = advice::fixes(conclusion, &Audience::of(case, subject));
    let mut fixes =
        Vec::from_iter(subject.definition.and_then(|server| in_env_file(server, conclusion)));
    if fixes.is_empty() {
        let remedy = remedies::of(case, subject, conclusion);
        fixes.extend(remedy.map(|remedy| Fix::then_restart(FixStep::Apply(remedy))));
    }
    if is_plugins_fault {
        fixes.extend(may_wrap(subject.definition, conclusion).then(|| Fix::of(FixStep::Wrap)));
        fixes.push(Fix::of(FixStep::AskAuthor));
        return fixes;
    }
    // An edit of a flaw says all that the advice would.
    if conclusion.remedy.is_none() {
        // A variable in the shell serves the team's entry as it is, so that comes before a copy.
        let is_copy = fixes.first().is_some_and(|fix| matches!(&fix.steps[0], FixStep::Apply(Remedy::LocalCopy(changes)) if matches!(changes[..], [Change::Fill(..), ..])));
        let place = if is_copy { 0 } else { fixes.len() };
        fixes.splice(place..place, advice);
    } else if conclusion.cause == Cause::PendingApproval {
        fixes = advice.into_iter().chain([Fix::of(FixStep::ApproveOnce)]).chain(fixes).collect();
    }
    fixes.extend(may_wrap(subject.definition, conclusion).then(|| Fix::of(FixStep::Wrap)));
    let is_probed =
        subject.definition.is_some_and(Server::starts) && case.has_mcpwhy && !case.is_probe();
    if is_probed
        && conclusion.cause.is_plain()
        && conclusion.wording.is_none_or(|it| it.fixes.is_empty())
    {
        // A probe would only repeat a tool's error that is quoted already, unless that is a bare code.
        let is_quoted = |line: &Line| line.channel == Channel::CallError && line.text.contains(' ');
        let place = if conclusion.quotes.iter().any(is_quoted) { fixes.len() } else { 0 };
        fixes.insert(place, Fix::of(FixStep::Probe));
    }
    fixes
}

/// For a server whose values come from `wrap`'s env file.
fn in_env_file(server: &Server, conclusion: &Conclusion) -> Option<Fix> {
    use Cause::*;
    let file = CommandLine::of(server).wrap_option("--env-file")?.to_owned();
    let is_in_env = conclusion.parts.iter().all(|(part, _)| matches!(part, Part::Env(_)));
    Some(Fix::then_restart(match conclusion.cause {
        EnvNotExpanded | EnvUnset | EnvNotInherited | CredentialMissing if is_in_env => {
            FixStep::AddToEnvFile(file)
        }
        AuthRejected | CredentialMalformed => FixStep::CheckEnvFile(file),
        _ => return None,
    }))
}

/// `wrap` never puts a value into an argument, and an extension's manifest is not the user's to edit.
fn may_wrap(server: Option<&Server>, conclusion: &Conclusion) -> bool {
    let is_editable = |server: &Server| {
        !server.is_remote()
            && server.owner.scope != Scope::Extension
            && CommandLine::of(server).wrap_option("--env-file").is_none()
            && (server.owner.app != Some(App::ClaudeCode) || conclusion.cause == Cause::EnvUnset)
    };
    matches!(conclusion.cause, Cause::EnvNotExpanded | Cause::EnvUnset)
        && !conclusion.variables.is_empty()
        && conclusion.parts.iter().all(|(part, _)| matches!(part, Part::Env(_)))
        && server.is_some_and(is_editable)
}
