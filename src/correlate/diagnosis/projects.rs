//! What the report should say of projects that were not judged.

use std::path::PathBuf;

use super::subjects;
use crate::base::{App, text};
use crate::collect::{Case, MachineInfo, Origin, OtherProject};
use crate::correlate::problem::excuses;

/// The projects in whose latest session a server failed, each with those servers.
pub fn failing(case: &Case) -> impl Iterator<Item = (PathBuf, Vec<String>)> {
    let projects = case.other_projects.iter();
    let all = projects.map(|project| (project.folder.clone(), failing_servers(case, project)));
    all.filter(|(_, servers)| !servers.is_empty())
}

/// The session is judged as logs that were sent without a config.
fn failing_servers(case: &Case, project: &OtherProject) -> Vec<String> {
    let machine = MachineInfo { origin: Origin::Sent, ..case.machine.clone() };
    let mut session = Case::new(machine, Default::default(), project.latest_session.clone());
    excuses::settle(&mut session);
    let assessments = subjects::judged(&session).into_iter();
    // A hosted connector is the same in every project.
    let failing = assessments.filter(|each| each.has_fault() && !each.subject.is_hosted());
    text::distinct(failing.filter_map(|each| each.subject.name))
}

/// The servers that are defined only for other projects, each with that project's folder.
pub fn defined_elsewhere(case: &Case) -> impl Iterator<Item = (String, String)> {
    let is_here = |name: &str| {
        let mut servers = case.inventory.declared.servers.iter();
        servers.any(|server| server.name == name && server.owner.app == Some(App::ClaudeCode))
    };
    case.inventory.of_other_projects.iter().filter(move |(name, _)| !is_here(name)).cloned()
}
