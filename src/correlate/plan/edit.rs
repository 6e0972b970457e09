//! The edit that mends a problem, whether `mcpwhy fix` can make it, and whether that needs a yes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::App;
use crate::base::text::pattern;
use crate::collect::{Case, OwnMachine};
use crate::config::remedy::BRIDGE;
use crate::config::{Change, Destination, Part, Remedy, Scope, Server};
use crate::correlate::checks;
use crate::correlate::join::Subject;
use crate::correlate::judgement::Judged;
use crate::correlate::judgement::own_entry::is_mended_by_own_entry;
use crate::correlate::problem::{FaultyField, Problem};
use crate::locate::ProjectChoice;
use crate::rules::causes::Cause;
use crate::rules::hosts::CommandLine;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlannedEdit {
    pub remedy: Remedy,
    /// The config in which the problem is.
    pub file: PathBuf,
    /// What the user must agree to. A safe edit has none, though a secret that it asks for may add one.
    pub consents: Vec<Consent>,
}

/// Why an edit is made only after a yes at a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Consent {
    /// The host would start these servers, which the user had not given it.
    GivesEntries(Vec<String>),
    /// An argument that the server refused would go, or become another. It may have been a restriction.
    ChangesArgument(String),
    /// A part of the URL's path would go. It may have been a restriction.
    ShortensPath,
    /// The entry would download and run this package, which it does not name so far.
    OtherPackage(&'static str),
    /// The entry has another editor's switch set to off. Claude ignores that, so a repair would start it.
    SwitchedOff,
    /// It is in this project, which is not the current folder's.
    OtherProject(PathBuf),
    /// A secret would go into this file, which git tracks.
    SecretInTrackedFile(PathBuf),
    /// A secret would go into this file, which other users can read.
    SecretInOpenFile(PathBuf),
}

/// Nothing where neither the config, the disk nor a log determines an edit.
pub fn remedy(case: &Case, subject: &Subject, problem: &Problem) -> Option<Remedy> {
    if is_mended_by_own_entry(subject, problem) {
        return Some(Remedy::CopyToDesktop);
    }
    let Some(server) = subject.definition else { return problem.remedy.clone() };
    // A plugin's own files are replaced at its next update.
    if !server.owner.scope.is_users() {
        return problem.remedy.clone().filter(|_| problem.cause() == Cause::ConfigInvalid);
    }
    let changes = match problem.remedy.clone() {
        Some(Remedy::Entry(changes)) => changes,
        Some(other) => return Some(other),
        None => checks::changes_for(problem, server, subject.app, case.machine.os_of(subject.app)),
    };
    in_entry_or_copy(server, changes)
}

/// A team's entry gets only changes that hold for everyone. The others go into the user's own copy.
pub fn in_entry_or_copy(server: &Server, changes: Vec<Change>) -> Option<Remedy> {
    let is_teams =
        server.owner.scope == Scope::Project && server.owner.app == Some(App::ClaudeCode);
    let needs_copy = is_teams && changes.iter().any(|change| is_personal(server, change));
    (!changes.is_empty())
        .then(|| if needs_copy { Remedy::LocalCopy(changes) } else { Remedy::Entry(changes) })
}

/// Whether a change holds only for this user: a variable's value, or a full path that the entry did not have.
fn is_personal(server: &Server, change: &Change) -> bool {
    pattern!(FULL_PATH = r"(?:^|=)(?:/|[A-Za-z]:[/\\])");
    match change {
        Change::Fill(..) => true,
        Change::Set(_, Value::String(text)) => {
            FULL_PATH.is_match(text)
                && !server.fields.iter().any(|field| field.value.contains(text))
        }
        _ => false,
    }
}

impl PlannedEdit {
    /// Nothing where the edit can only be made by hand.
    pub fn of(
        case: &Case,
        subject: &Subject,
        judged: &Judged,
        remedy: Remedy,
    ) -> Option<PlannedEdit> {
        let problem = &judged.problem;
        // Under WSL, the values and paths here are not those of Windows.
        let local = case.local.as_ref().filter(|local| {
            case.machine.os_of(subject.app).is_none_or(|os| os == local.around.os)
        })?;
        let is_users_file = match remedy {
            Remedy::CopyToDesktop => {
                subject.definition.is_some() && case.inventory.desktop_config.is_some()
            }
            _ => {
                subject.plugin.is_none()
                    && subject.definition.is_none_or(|server| server.owner.scope.is_users())
            }
        };
        // A trial starts a server only as its own host would.
        let is_for_another_host = case.probe.as_ref().is_some_and(|probe| probe.host.is_some());
        let can_fix_see_it = judged.is_live() && (problem.is_predicted() || !is_for_another_host);
        let file = PathBuf::from(problem.excerpts.first().map_or("", |at| &at.file));
        (is_users_file && can_fix_see_it && !puts_secret_in_argument(subject, problem, &remedy))
            .then(|| PlannedEdit {
                consents: consents(case, local, subject, &remedy, &file),
                remedy,
                file,
            })
    }
}

/// mcp-remote takes a header's value from its environment, so that secret needs no argument.
fn puts_secret_in_argument(subject: &Subject, problem: &Problem, remedy: &Remedy) -> bool {
    let writes_values = match remedy {
        Remedy::Entry(changes) | Remedy::LocalCopy(changes) => {
            changes.iter().any(|change| matches!(change, Change::Fill(..)))
        }
        other => *other == Remedy::CopyToDesktop,
    };
    let is_secret_argument = |server: &Server, faulty: &FaultyField| {
        let is_bridged = server
            .field(&faulty.part)
            .is_some_and(|field| CommandLine::of(server).mcp_remote_reads(server, field));
        faulty.holds_credential
            && matches!(faulty.part, Part::Argument(_))
            && !(is_bridged && subject.app != Some(App::ClaudeCode))
    };
    writes_values
        && subject
            .definition
            .is_some_and(|server| problem.fields().iter().any(|it| is_secret_argument(server, it)))
}

fn consents(
    case: &Case,
    local: &OwnMachine,
    subject: &Subject,
    remedy: &Remedy,
    file: &Path,
) -> Vec<Consent> {
    let is_local_scope =
        subject.definition.is_some_and(|server| server.owner.scope == Scope::Local);
    let is_in_project =
        is_local_scope || (local.is_projects_file(file) && *remedy != Remedy::CopyToDesktop);
    let other_project = match &case.project_choice {
        Some(ProjectChoice::MostRecent(project)) if is_in_project => {
            Some(Consent::OtherProject(project.clone()))
        }
        _ => None,
    };
    let given = match remedy {
        Remedy::Copy { names, .. } => Some(names.clone()),
        Remedy::Approve | Remedy::RemoveEntry => subject.name.clone().map(|name| vec![name]),
        Remedy::Move { from, names, to: Destination::SameFile } => {
            from.last().filter(|key| is_set_apart(case, key)).map(|_| names.clone())
        }
        Remedy::Move { names, .. } => local.is_projects_file(file).then(|| names.clone()),
        _ => None,
    };
    let bridge = remedy.adds_bridge().then_some(Consent::OtherPackage(BRIDGE));
    let taken = subject.definition.and_then(|server| option_taken_away(server, remedy));
    given
        .map(Consent::GivesEntries)
        .into_iter()
        .chain(bridge)
        .chain(taken)
        .chain(other_project)
        .collect()
}

fn option_taken_away(server: &Server, remedy: &Remedy) -> Option<Consent> {
    let (Remedy::Entry(changes) | Remedy::LocalCopy(changes)) = remedy else { return None };
    let Change::MoveOptionIntoEnv(place) = changes.first()? else { return None };
    Some(Consent::ChangesArgument(server.field(&Part::Argument(*place))?.value.clone()))
}

/// Under another editor's key, or in a group of their own, servers may be meant to stay unread.
/// Inside another server's entry, or a second `mcpServers`, they were only pasted too deep.
fn is_set_apart(case: &Case, key: &str) -> bool {
    let is_server = |server: &Server| server.name == key && !server.fields.is_empty();
    key != "mcpServers" && !case.inventory.declared.servers.iter().any(is_server)
}
