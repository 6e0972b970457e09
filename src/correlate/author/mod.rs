//! A server's faults across hosts and systems, for its author.

pub mod edits;
mod lints;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use lints::{Lint, lints};

use super::checks::{self, standing};
use super::diagnosis::filter::servers_called;
use super::diagnosis::{Finding, Verdict};
use super::join::Subject;
use super::judgement::{AuthorContext, judge_for_author};
use super::plan::Plan;
use super::problem::{Prediction, Problem, Reach, Severity};
use crate::base::{Os, text};
use crate::collect::{Origin, Plugins};
use crate::config::{Scope, Server};
use crate::rules::causes::{Cause, Situation};
use crate::rules::hosts::{Host, HostContext, Ruling, desktop};

#[derive(Debug, Default)]
pub struct CheckOptions {
    /// Empty means every host that reads that kind of file.
    pub hosts: Vec<Host>,
    /// Empty means all.
    pub systems: Vec<Os>,
    pub allowed: Vec<Cause>,
    pub server: Option<String>,
}

impl CheckOptions {
    /// The system, where only one was asked for.
    pub fn only_system(&self) -> Option<Os> {
        self.systems.first().copied().filter(|_| self.systems.len() == 1)
    }
}

/// All that was decided about some plugins.
pub struct Checked<'a> {
    pub servers: Vec<&'a Server>,
    /// The worst first.
    pub findings: Vec<(Subject<'a>, Finding)>,
    pub found_nothing: bool,
    pub verdict: Verdict,
}

pub fn check<'a>(found: &'a Plugins, options: &CheckOptions) -> Checked<'a> {
    let servers = servers_called(&found.declared, options.server.as_deref());
    let of_files = found.declared.flaws.iter().map(|(owner, flaw)| {
        (Subject { app: None, ..Subject::flawed_file(owner, flaw) }, standing::of_files_flaw(flaw))
    });
    let of_servers = servers.iter().flat_map(|server| {
        problems(server, found, options)
            .into_iter()
            .map(|problem| (Subject::defined(server), problem))
    });
    let context = AuthorContext { systems: systems(options), allowed: &options.allowed };
    let finding = |(subject, problem): (Subject<'a>, Problem)| {
        let plan = Plan::for_author(&problem, subject.definition);
        (subject, Finding::new(judge_for_author(context, problem), plan))
    };
    let mut all: Vec<_> = of_files.chain(of_servers).map(finding).collect();
    all.sort_by_key(|(_, each)| Reverse(each.judgement.severity));
    let found_nothing =
        found.plugins + found.lone_configs == 0 || (options.server.is_some() && servers.is_empty());
    let verdict = if all.iter().any(|(_, each)| each.is_live()) {
        Verdict::Problems
    } else if found_nothing || !found.unread().is_empty() {
        Verdict::Inconclusive
    } else {
        Verdict::Healthy
    };
    Checked { servers, findings: all, found_nothing, verdict }
}

fn hosts<'a>(server: &Server, options: &'a CheckOptions) -> &'a [Host] {
    match server.owner.scope {
        Scope::Extension => &[Host::Desktop],
        _ if !options.hosts.is_empty() => &options.hosts,
        Scope::Desktop => &[Host::Desktop],
        _ => &Host::FOR_PLUGINS,
    }
}

fn systems(options: &CheckOptions) -> &[Os] {
    if options.systems.is_empty() { &Os::ALL } else { &options.systems }
}

fn context(host: Host, os: Os) -> HostContext<'static> {
    HostContext { host, os: Some(os), environment: None }
}

/// What each of a server's references becomes: for each host, and in it for each system.
pub type ReferenceTable = Vec<(Host, Vec<(Os, Vec<Ruling>)>)>;

pub fn reference_table(server: &Server, options: &CheckOptions) -> ReferenceTable {
    let rulings = |host, os| {
        context(host, os).rulings(server).into_iter().map(|(.., ruling)| ruling).collect()
    };
    let column =
        |&host| (host, systems(options).iter().map(|&os| (os, rulings(host, os))).collect());
    hosts(server, options).iter().map(column).collect()
}

/// Where a cause applies.
type Places = BTreeMap<Host, Vec<Os>>;

/// One problem for each cause, which says where the server fails and where it does not.
fn problems(server: &Server, found: &Plugins, options: &CheckOptions) -> Vec<Problem> {
    let (hosts, systems) = (hosts(server, options), systems(options));
    let entries = per_system(server, found, systems);
    let mut by_cause: BTreeMap<Cause, (Problem, Places)> = BTreeMap::new();
    let mut doubtful = Vec::new();
    for &host in hosts {
        for (entry, group) in &entries {
            for problem in checks::in_host(entry, &context(host, group[0]), None) {
                doubtful.extend(
                    (problem.severity != Severity::Note || problem.situation().is_some())
                        .then_some(host),
                );
                let (known, mut places) = by_cause
                    .remove(&problem.cause())
                    .unwrap_or_else(|| (problem.clone(), Places::new()));
                places.entry(host).or_default().extend(*group);
                by_cause.insert(problem.cause(), (worse_of(known, problem), places));
            }
        }
    }
    let everywhere: Vec<Problem> =
        entries.iter().flat_map(|(entry, _)| in_any_host(entry, hosts[0])).collect();
    let fails_everywhere = everywhere.iter().any(|problem| problem.severity != Severity::Note);
    let works = working_hosts(server, hosts, if fails_everywhere { hosts } else { &doubtful });
    let with_reach = |(problem, places): (Problem, Places)| {
        problem
            .with_prediction(|it| Prediction { reach: Some(reach(&places, systems, &works)), ..it })
    };
    let mut all: Vec<Problem> = by_cause.into_values().map(with_reach).collect();
    for problem in everywhere {
        if all.iter().all(|it| (it.cause(), &it.excerpts) != (problem.cause(), &problem.excerpts)) {
            all.push(problem);
        }
    }
    all.into_iter().map(|problem| as_author_sees_it(problem, server)).collect()
}

/// The entry as each group of systems reads it. The system matters only to a system's own
/// variables, and to an extension's overrides.
fn per_system<'a>(
    server: &'a Server,
    found: &'a Plugins,
    systems: &'a [Os],
) -> Vec<(&'a Server, &'a [Os])> {
    let overridden: Vec<_> =
        found.overridden.iter().filter(|(_, it)| it.entry == server.entry).collect();
    let differs = !overridden.is_empty()
        || server.references().any(|each| desktop::is_system_variable(&each.name));
    let groups = systems.chunks(if differs { 1 } else { systems.len() });
    let entry_on = |os: Os| overridden.iter().find(|(own, _)| *own == os).map(|it| &it.1);
    groups.map(|group| (entry_on(group[0]).unwrap_or(server), group)).collect()
}

fn working_hosts(server: &Server, hosts: &[Host], doubtful: &[Host]) -> Vec<Host> {
    let is_in_doubt = |host: Host| {
        let as_in_the_cloud = server.is_remote() && host == Host::CoworkLocal;
        doubtful.contains(&host) || (as_in_the_cloud && doubtful.contains(&Host::CoworkCloud))
    };
    hosts.iter().copied().filter(|host| !is_in_doubt(*host)).collect()
}

/// The same mistake calls for other words where its reader can change the plugin.
fn as_author_sees_it(problem: Problem, server: &Server) -> Problem {
    let are_the_systems = problem.variables.iter().all(|name| desktop::is_system_variable(name));
    let (is_unfilled, scope) = (problem.cause() == Cause::EnvNotExpanded, server.owner.scope);
    if is_unfilled && scope == Scope::Plugin && are_the_systems {
        problem.as_kind(Situation::OneSystemsVariable)
    } else if is_unfilled && scope == Scope::Desktop {
        problem.as_kind(Situation::ReferenceInDesktopConfig)
    } else if problem.cause() == Cause::CredentialMissing && scope == Scope::Plugin {
        problem.as_kind(Situation::ShippedBlank)
    } else {
        problem
    }
}

/// Of two that are equally grave, the first stands, with the variables and the places of both.
fn worse_of(first: Problem, second: Problem) -> Problem {
    if first.severity != second.severity {
        return std::cmp::max_by_key(first, second, |problem| problem.severity);
    }
    let mut excerpts = [first.excerpts, second.excerpts].concat();
    excerpts.sort_by_key(|excerpt| (excerpt.line, excerpt.column));
    excerpts.dedup_by_key(|excerpt| (excerpt.line, excerpt.column));
    Problem {
        variables: text::distinct([first.variables, second.variables].concat()),
        excerpts,
        ..first
    }
}

fn reach(places: &Places, systems: &[Os], works: &[Host]) -> Reach {
    let on = Some(text::distinct(places.values().flatten().copied()))
        .filter(|on| on.len() < systems.len());
    Reach {
        hosts: places.keys().copied().collect(),
        systems: on.unwrap_or_default(),
        works: works.to_vec(),
    }
}

/// The problems that do not depend on the host.
fn in_any_host(server: &Server, host: Host) -> impl Iterator<Item = Problem> {
    let found = [
        checks::in_values(server, Origin::Located),
        checks::in_command_line(server, host, Origin::Located),
    ];
    let faults = found.into_iter().flatten().filter(|problem| problem.severity != Severity::Note);
    faults.chain(checks::in_authors_home(server)).chain(checks::in_optional_settings(server))
}
