//! `mcpwhy check`: what each host will do with a plugin, from its configs alone.

mod find;
mod judge;
mod table;

use std::path::PathBuf;

use find::Found;

use crate::advice::{self, Audience};
use crate::causes::Cause;
use crate::config::{Scope, Server};
use crate::correlate::{Draft, Subject, predict};
use crate::hosts::{Host, Situation};
use crate::machine::Os;
use crate::redact::{Redacted, Redactor};
use crate::report::{Finding, Read, Report, SCHEMA, Severity, Verdict};
use crate::source::Unread;
use crate::words;

#[derive(Debug, Default)]
pub struct Options {
    /// Empty means every host that reads that kind of file.
    pub hosts: Vec<Host>,
    /// Empty means all.
    pub systems: Vec<Os>,
    pub allowed: Vec<Cause>,
    pub server: Option<String>,
}

pub fn check(paths: &[PathBuf], options: &Options) -> Redacted<Report> {
    let mut found = Found::default();
    found.declared.os = options.systems.first().copied().filter(|_| options.systems.len() == 1);
    paths.iter().for_each(|path| found.add_path(path));
    let Found { disk, mut declared, plugins, lone_configs, mut notes, .. } = found;
    declared.servers.retain(|server| options.server.as_ref().is_none_or(|name| server.name == *name));

    let mut findings: Vec<Finding> = Vec::new();
    let mut word = |subject: &Subject, mut draft: Draft| {
        if options.allowed.contains(&draft.cause) {
            (draft.severity, draft.remark) = (Severity::Note, Some("allowed".to_owned()));
        }
        findings.push(advice::finding(subject, &draft, Audience::Author));
    };
    for (owner, flaw) in &declared.flaws {
        word(
            &Subject { plugin: owner.plugin().map(|plugin| plugin.name.clone()), ..Subject::default() },
            predict::for_file(flaw),
        );
    }
    for server in &declared.servers {
        judge::drafts(server, options).into_iter().for_each(|draft| word(&Subject::defined(server), draft));
    }
    findings.sort_by_key(|finding| finding.severity);
    notes.extend(declared.servers.iter().flat_map(judge::remarks));

    let mut unread = disk.unread;
    unread.extend(declared.refusals.iter().map(|(file, reason)| Unread::partly(file, reason)));
    let is_empty = plugins + lone_configs == 0 || (options.server.is_some() && declared.servers.is_empty());
    let faults = findings.iter().filter(|finding| finding.is_live()).count();
    let kinds = [(plugins, "plugin"), (lone_configs, "config")].into_iter().filter(|(number, _)| *number > 0);
    let sources = words::list(kinds.map(|(number, kind)| words::count(number, kind)));
    let checked = format!("Checked {} in {sources}.", words::count(declared.servers.len(), "server"));
    let (verdict, summary) = match faults {
        0 if is_empty => (Verdict::Inconclusive, "Found nothing to check.".to_owned()),
        0 if !unread.is_empty() => {
            (Verdict::Inconclusive, format!("Not everything could be read. {checked}"))
        }
        0 => (Verdict::Healthy, format!("Found no problem. {checked}")),
        _ => (Verdict::Problems, format!("Found {}. {checked}", words::count(faults, "problem"))),
    };
    notes.extend(is_empty.then(|| {
        "Give a folder that holds .claude-plugin/plugin.json or .mcp.json, or a config file.".to_owned()
    }));
    let report = Report {
        schema: SCHEMA,
        verdict,
        summary,
        findings,
        servers: Vec::new(),
        references: declared.servers.iter().flat_map(|server| table::rows(server, options)).collect(),
        notes: words::distinct(notes),
        requests: Vec::new(),
        connector_references: Vec::new(),
        os: declared.os,
        desktop_version: None,
        read: Read { configs: disk.files_read, ..Read::default() },
        unread,
        ticket: None,
    };
    Redactor::for_configs(&declared).redact(report)
}

fn hosts<'a>(server: &Server, options: &'a Options) -> &'a [Host] {
    match server.owner.scope {
        Scope::Extension => &[Host::Desktop],
        _ if !options.hosts.is_empty() => &options.hosts,
        Scope::Desktop => &[Host::Desktop],
        _ => &[Host::ClaudeCode, Host::CoworkLocal, Host::CoworkCloud],
    }
}

fn systems(options: &Options) -> &[Os] {
    if options.systems.is_empty() { &Os::ALL } else { &options.systems }
}

fn situation(host: Host, os: Os) -> Situation<'static> {
    Situation { host, os: Some(os), environment: None }
}
