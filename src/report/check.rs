//! The report of `mcpwhy check`.

use super::redact::{Redacted, Redactor};
use super::words::Writer;
use super::{Read, Report, SCHEMA, references};
use crate::base::text;
use crate::collect::{Assumption, Plugins};
use crate::config::Server;
use crate::correlate::author::{CheckOptions, Checked, Lint};
use crate::correlate::{Finding, Subject, Verdict};
use crate::report::message::{Message, message, name, own, path};

pub fn report(found: &Plugins, checked: &Checked, options: &CheckOptions) -> Redacted<Report> {
    let redactor = Redactor::for_configs(&found.declared, found.disk.secrets.clone());
    let finding = |(subject, finding): &(Subject, Finding)| {
        Writer::for_author(subject, finding, &redactor).worded()
    };
    let mut notes: Vec<String> =
        found.assumed.iter().map(|each| redactor.fill(&assumption(each))).collect();
    notes.extend(
        checked.servers.iter().flat_map(|server| lints(server)).map(|note| redactor.fill(&note)),
    );
    notes.extend(checked.found_nothing.then(|| {
        "Give a folder that holds .claude-plugin/plugin.json or .mcp.json, or a config file."
            .to_owned()
    }));
    let report = Report {
        schema: SCHEMA,
        verdict: checked.verdict,
        summary: summary(found, checked),
        findings: checked.findings.iter().map(finding).collect(),
        servers: Vec::new(),
        references: checked
            .servers
            .iter()
            .flat_map(|server| references::rows(server, options))
            .collect(),
        notes: text::distinct(notes),
        requests: Vec::new(),
        connector_references: Vec::new(),
        os: found.declared.os,
        desktop_version: None,
        read: Read { configs: found.disk.files.len(), ..Read::default() },
        unread: found.unread(),
        ticket: None,
        is_of_logs: false,
    };
    redactor.redact(report)
}

fn summary(found: &Plugins, checked: &Checked) -> String {
    let kinds = [(found.plugins, "plugin"), (found.lone_configs, "config")];
    let kinds = kinds.into_iter().filter(|(number, _)| *number > 0);
    let sources = text::list(kinds.map(|(number, kind)| text::count(number, kind)));
    let what = format!("Checked {} in {sources}.", text::count(checked.servers.len(), "server"));
    let faults = checked.findings.iter().filter(|(_, each)| each.is_live()).count();
    match checked.verdict {
        Verdict::Inconclusive if checked.found_nothing => "Found nothing to check.".to_owned(),
        Verdict::Inconclusive => format!("Not everything could be read. {what}"),
        Verdict::Healthy => format!("Found no problem. {what}"),
        Verdict::Problems => format!("Found {}. {what}", text::count(faults, "problem")),
    }
}

fn assumption(assumption: &Assumption) -> Message {
    match assumption {
        Assumption::LoneConfig(file) => {
            message!("{file} is judged as a plugin's config.", file = path(file))
        }
        Assumption::NoManifest(file) => message!(
            "{file} has no plugin.json beside it, and is judged as a plugin's.",
            file = path(file)
        ),
    }
}

fn lints(server: &Server) -> impl Iterator<Item = Message> {
    crate::correlate::author::lints(server).map(|(field, lint)| {
        let template = match lint {
            Lint::RelativePath => "{file}:{line}: {field} is a relative path, and no host starts a server in its plugin's folder. Start it with ${CLAUDE_PLUGIN_ROOT}/.",
            Lint::CredentialInClear => {
                "{file}:{line}: {field} holds a credential in clear, which goes to everyone who has the plugin."
            }
        };
        message!(
            template,
            file = path(&server.entry.file),
            line = own(server.line_of(field)),
            field = name(&field.part)
        )
    })
}
