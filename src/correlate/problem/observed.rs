//! What a logged fault means, given the host and the server's config.

use super::{Evidence, Kind, Problem, Severity, details, refusal};
use crate::base::{App, Certainty};
use crate::collect::Case;
use crate::config::{Address, DiskFact, FactKind, Part, Scope, Server, Shape};
use crate::correlate::join::Subject;
use crate::rules::causes::{Cause, Flag, Situation};
use crate::rules::hosts::{Environment, Expansion, Host, HostContext, desktop};
use crate::scan::{Channel, Fault, Step, timer_overshot};

/// Nothing where the config shows the fault to be harmless.
pub fn of_fault(case: &Case, subject: &Subject, fault: &Fault) -> Option<Problem> {
    let mut variables = fault.names.clone();
    if let Some(server) =
        subject.definition.filter(|_| fault.step == Step::Config && !variables.is_empty())
    {
        variables.retain(|name| !is_filled_later(case, subject.app, server, name));
        variables.first()?;
    }
    let cause = for_this_server(case, subject, fault, refusal::cause(fault, subject.definition));
    let wording = fault.wording.filter(|_| cause == fault.cause);
    let kind = wording.map_or(Kind::Cause(cause), |wording| Kind::Worded(cause, wording));
    let own_entry = subject.definition.filter(|server| server.owner.scope != Scope::Extension);
    let problem = Problem {
        variables,
        details: details::in_lines(fault),
        excerpts: Vec::from_iter(own_entry.map(Server::excerpt)),
        step: Some(fault.step),
        evidence: Evidence {
            quotes: fault.quotes.clone(),
            count: fault.count(),
            first_seen: fault.first_seen,
            last: Some(fault.last.clone()),
        },
        ..Problem::new(kind, severity(fault, cause)?)
    };
    Some(narrowed(problem, subject, fault))
}

/// Whether the fault comes from the server's side, which saw the value that it was given.
pub fn shows_what_arrived(fault: &Fault) -> bool {
    fault.has(Flag::Echo) || fault.step == Step::Witness
}

/// The same words mean different things under different hosts, and for a remote server.
fn for_this_server(case: &Case, subject: &Subject, fault: &Fault, cause: Cause) -> Cause {
    let all_are = |test: fn(&str) -> bool| {
        fault.has(Flag::Echo)
            && !fault.names.is_empty()
            && fault.names.iter().all(|name| test(name))
    };
    let is_remote = subject.is_hosted()
        || fault.remote.is_some()
        || subject.definition.is_some_and(Server::is_remote);
    match (cause, subject.app) {
        (Cause::ServerCrashed | Cause::StdoutPollution, _) if is_remote => Cause::Unreachable,
        (Cause::Unreachable, _) if is_taken_by_proxy(subject, fault) => Cause::ProxyInterferes,
        (Cause::CredentialMissing, Some(App::Desktop | App::Cowork))
            if is_only_in_shell(case, subject, fault) =>
        {
            Cause::EnvNotInherited
        }
        (Cause::EnvNotExpanded, _) if all_are(|name| name.starts_with("user_config.")) => {
            Cause::UserConfigUnset
        }
        (Cause::EnvNotExpanded, Some(App::ClaudeCode)) if shows_what_arrived(fault) => {
            Cause::EnvUnset
        }
        (Cause::EnvNotExpanded, Some(App::Cowork))
            if all_are(|name| desktop::SESSION_FOLDERS.contains(&name)) =>
        {
            Cause::SessionDirNotExpanded
        }
        _ => cause,
    }
}

/// A proxy cannot reach this machine's loopback, and a client that uses one connects to nothing else.
fn is_taken_by_proxy(subject: &Subject, fault: &Fault) -> bool {
    let (remote, server) = (fault.remote.clone().unwrap_or_default(), subject.definition);
    let is_proxied = remote
        .is_proxied
        .unwrap_or(server.is_some_and(|it| it.disk_fact(FactKind::Proxied).is_some()));
    let address = remote.address.or_else(|| Address::parse(&server?.field(&Part::Url)?.value));
    is_proxied && (fault.has(Flag::Refused) || address.is_some_and(|address| address.is_loopback()))
}

fn is_only_in_shell(case: &Case, subject: &Subject, fault: &Fault) -> bool {
    let is_left_behind = |name: &String| {
        let in_shell = case.inventory.environment.as_ref().and_then(|all| all.get(name));
        in_shell == Some(&Shape::Set)
            && subject.definition.is_some_and(|server| !server.sets_env(name))
    };
    !fault.names.is_empty() && fault.names.iter().all(is_left_behind)
}

/// Nothing for the caller's own mistake.
fn severity(fault: &Fault, cause: Cause) -> Option<Severity> {
    let leaves_server_usable =
        matches!(cause, Cause::ServerDisabled | Cause::CallFailed | Cause::CallTimeout)
            || (cause == Cause::RateLimited && fault.step == Step::Call)
            || (cause == Cause::ToolRejected && fault.step == Step::List);
    let worst = if leaves_server_usable { Severity::Warning } else { Severity::Error };
    (fault.certainty != Certainty::Unlikely).then(|| worst.min(fault.certainty.into()))
}

/// The host warns about a reference even where a later program fills it in.
fn is_filled_later(case: &Case, app: Option<App>, server: &Server, name: &str) -> bool {
    let (host, unset) = (Host::of(app.unwrap_or(App::ClaudeCode)), Environment::new());
    let rulings = HostContext { host, os: case.machine.os_of(app), environment: Some(&unset) }
        .rulings(server);
    let mut uses = rulings.iter().filter(|(_, reference, _)| reference.name == name).peekable();
    uses.peek().is_some() && uses.all(|(.., ruling)| ruling.expansion == Expansion::FilledLater)
}

/// The problem as a more exact situation, where the entry or the disk shows one.
fn narrowed(problem: Problem, subject: &Subject, fault: &Fault) -> Problem {
    let cause = problem.cause();
    let overridden = subject.definition.and_then(|server| server.disk_fact(FactKind::Overridden));
    if let (Cause::AuthRejected, Some(DiskFact { subject: name, found: Some(file), .. })) =
        (cause, overridden)
    {
        Problem { variables: vec![name.clone()], ..problem }
            .as_kind(Situation::KeyFromSettings { file: file.into() })
    } else if cause == Cause::EnvUnset
        && subject.plugin.is_none()
        && fault.names == [desktop::PLUGIN_ROOT]
    {
        problem.as_kind(if subject.definition.is_some() {
            Situation::PluginRootOutsidePlugin
        } else {
            Situation::PluginRootUnfilled
        })
    } else if cause == Cause::ConfigInvalid && fault.step == Step::Witness {
        problem.as_kind(Situation::UnusableEnvFile)
    } else if cause == Cause::StartupTimeout
        && fault.quotes.iter().any(|line| timer_overshot(&line.text))
    {
        problem.as_kind(Situation::SleptThroughTimeout)
    } else if cause == Cause::ServerCrashed
        && fault.wording.is_none()
        && fault.quotes.iter().all(|line| line.channel == Channel::Host)
    {
        problem.as_kind(Situation::SaidNothing)
    } else {
        problem
    }
}
