//! `mcpwhy check`: what each host will do with a plugin, from its configs alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::advice::{self, Audience};
use crate::case::Origin;
use crate::causes::Cause;
use crate::config::secrecy::mask_reference;
use crate::config::{
    App, Declared, Document, Files, Layout, Owner, Package, Scope, Server, declare_extension, declare_plugin,
};
use crate::correlate::{Draft, Subject, predict};
use crate::hosts::{Fate, Host, Ruling, Shape, Situation, desktop};
use crate::inventory::Disk;
use crate::locate::{name_of, real};
use crate::machine::Os;
use crate::redact::{Redacted, Redactor};
use crate::report::{Cell, Finding, Read, Report, Row, SCHEMA, Severity, Verdict};
use crate::source::{self, Unread};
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

#[derive(Default)]
struct Found {
    disk: Disk,
    declared: Declared,
    plugins: usize,
    notes: Vec<String>,
    seen: std::collections::BTreeSet<PathBuf>,
}

pub fn check(paths: &[PathBuf], options: &Options) -> Redacted<Report> {
    let mut found = Found::default();
    found.declared.os = options.systems.first().copied().filter(|_| options.systems.len() == 1);
    paths.iter().for_each(|path| found.add_path(path));
    let Found { disk, mut declared, plugins, mut notes, .. } = found;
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
        drafts(server, options).into_iter().for_each(|draft| word(&Subject::defined(server), draft));
    }
    findings.sort_by_key(|finding| finding.severity);

    let mut unread = disk.unread;
    unread.extend(declared.refusals.iter().map(|(file, reason)| Unread::partly(file, reason)));
    let is_empty = plugins == 0 || (options.server.is_some() && declared.servers.is_empty());
    let faults = findings.iter().filter(|finding| finding.is_live()).count();
    let checked = format!(
        "{} with {}",
        words::count(plugins, "plugin or config").replace("plugin or configs", "plugins or configs"),
        words::count(declared.servers.len(), "server")
    );
    let (verdict, summary) = match faults {
        0 if is_empty => (Verdict::Inconclusive, "Found nothing to check.".to_owned()),
        0 if !unread.is_empty() => {
            (Verdict::Inconclusive, format!("Not everything could be read. No problem in {checked}."))
        }
        0 => (Verdict::Healthy, format!("No problem in {checked}.")),
        _ => (Verdict::Problems, format!("{} in {checked}.", words::count(faults, "problem"))),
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
        references: declared.servers.iter().flat_map(|server| rows(server, options)).collect(),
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

/// The plugin's folder that a config file belongs to.
fn plugin_folder(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    match name_of(file).as_str() {
        "plugin.json" if name_of(&real(&folder.join("."))) == ".claude-plugin" => folder.parent(),
        ".mcp.json" => Some(folder),
        _ => None,
    }
}

impl Found {
    fn add_path(&mut self, path: &Path) {
        if let Err(error) = path.metadata() {
            return self.disk.unread.push(Unread::given(path, &error));
        }
        if !path.is_dir() {
            return self.add_file(path, true);
        }
        let mut problems = Vec::new();
        let mut files = source::walk(path, &mut problems);
        self.disk.unread.extend(problems.into_iter().filter(|problem| problem.was_given));
        files.sort();
        files.iter().for_each(|file| self.add_file(file, false));
    }

    fn add_file(&mut self, file: &Path, was_given: bool) {
        let name = name_of(file);
        if let Some(folder) = plugin_folder(file) {
            return self.add_plugin(folder);
        }
        if !(was_given || name == "manifest.json")
            || source::Interest::of(&file.to_string_lossy(), true) == source::Interest::Private
        {
            return;
        }
        let Some(document) = self.disk.load(file) else {
            return self
                .disk
                .unread
                .iter_mut()
                .for_each(|unread| unread.was_given |= was_given && Path::new(&unread.file) == file);
        };
        if let Some(extension) = declare_extension(&document, None, self.declared.os) {
            self.declared.append(extension);
        } else if name.starts_with("claude_desktop_config") {
            self.declared.add_file(
                &document,
                &Owner::new(Some(App::Desktop), Scope::Desktop),
                Layout::AmongSettings,
            );
        } else if was_given
            && ["mcpServers", "\"command\"", "\"url\""].iter().any(|key| document.text.contains(key))
        {
            self.add_lone(&document);
        } else {
            return;
        }
        self.plugins += 1;
    }

    fn add_lone(&mut self, document: &Document) {
        self.notes.push(format!("{} is judged as a plugin's config.", document.file));
        self.declared.add_file(document, &Owner::new(None, Scope::Plugin), Layout::WrappedOrBare);
    }

    fn add_plugin(&mut self, folder: &Path) {
        let whole = real(&folder.join("."));
        if !self.seen.insert(whole.clone()) {
            return;
        }
        let known = Package { name: name_of(&whole), ..Package::default() };
        let Some(plugin) = declare_plugin(&mut self.disk, folder, None, known) else { return };
        if !folder.join(".claude-plugin").join("plugin.json").exists() {
            self.notes.push(format!(
                "{} has no plugin.json beside it, and is judged as a plugin's.",
                folder.join(".mcp.json").display()
            ));
        }
        self.plugins += 1;
        self.declared.append(plugin);
    }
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

/// One draft for each cause, which says where the server fails and where it does not.
fn drafts(server: &Server, options: &Options) -> Vec<Draft> {
    let mut by_cause: BTreeMap<Cause, (Draft, BTreeMap<Host, Vec<Os>>)> = BTreeMap::new();
    let mut doubtful = Vec::new();
    for (&host, &os) in
        hosts(server, options).iter().flat_map(|host| systems(options).iter().map(move |os| (host, os)))
    {
        for draft in predict::for_server(server, &situation(host, os), None) {
            doubtful.extend((draft.is_live() || draft.message.is_some()).then_some(host));
            let (known, places) =
                by_cause.entry(draft.cause).or_insert_with(|| (draft.clone(), BTreeMap::new()));
            places.entry(host).or_default().push(os);
            if draft.severity < known.severity {
                *known = draft;
            } else if draft.severity == known.severity {
                known.variables = words::distinct(known.variables.drain(..).chain(draft.variables));
                known.excerpts.extend(draft.excerpts);
                known.excerpts.sort_by_key(|excerpt| (excerpt.line, excerpt.column));
                known.excerpts.dedup_by_key(|excerpt| (excerpt.line, excerpt.column));
            }
        }
    }
    let is_in_doubt = |host: &&Host| {
        doubtful.contains(host)
            || (server.is_remote() && **host == Host::CoworkLocal && doubtful.contains(&Host::CoworkCloud))
    };
    let works =
        words::list(hosts(server, options).iter().filter(|host| !is_in_doubt(host)).map(|host| host.label()));
    let describe = |(mut draft, places): (Draft, BTreeMap<Host, Vec<Os>>)| {
        if draft.is_live() && draft.cause != Cause::ConfigInvalid {
            let on = places.values().next().filter(|on| on.len() < systems(options).len());
            let on = on
                .map(|on| format!(" on {}", words::list(on.iter().map(|os| os.label()))))
                .unwrap_or_default();
            let elsewhere = if works.is_empty() { String::new() } else { format!("; works in {works}") };
            draft.notes.insert(
                0,
                format!("affects {}{on}{elsewhere}", words::list(places.keys().map(|host| host.label()))),
            );
        }
        if draft.cause == Cause::EnvNotExpanded
            && draft.variables.iter().all(|name| desktop::is_system_variable(name))
            && server.owner.scope == Scope::Plugin
        {
            draft.mend = Some(
                "Only some systems fill this name in. Have the server find the folder itself.".to_owned(),
            );
            draft.severity = draft.severity.max(if systems(options).len() > 1 {
                Severity::Warning
            } else {
                Severity::Error
            });
        }
        draft
    };
    let blanks = predict::in_values(server, Origin::Located).into_iter().filter(Draft::is_live).map(|draft| match draft.cause {
        Cause::CredentialMissing if server.owner.scope == Scope::Plugin => Draft {
            severity: Severity::Warning,
            message: Some("{server} ships with a blank that its users would have to edit".to_owned()),
            mend: Some("An edit to an installed plugin is lost at its next update. Have the server read the value from a file under the home folder.".to_owned()),
            ..draft
        },
        _ => draft,
    });
    by_cause.into_values().map(describe).chain(blanks).collect()
}

fn rows(server: &Server, options: &Options) -> Vec<Row> {
    let rulings = |host, os| situation(host, os).rulings(server);
    let columns: Vec<(Host, Vec<_>)> = hosts(server, options)
        .iter()
        .map(|&host| (host, systems(options).iter().map(|&os| (os, rulings(host, os))).collect()))
        .collect();
    let all = server
        .fields
        .iter()
        .flat_map(|field| field.references.iter().map(move |reference| (field, reference)));
    all.enumerate()
        .map(|(index, (field, reference))| Row {
            plugin: server.owner.package.as_ref().map(|package| package.name.clone()),
            server: server.name.clone(),
            file: server.entry.file.clone(),
            line: server.line_of(field),
            field: field.part.to_string(),
            reference: mask_reference(&field.value, reference),
            hosts: columns
                .iter()
                .map(|(host, by_os)| cell(*host, by_os.iter().map(|(os, all)| (*os, all[index].2)).collect()))
                .collect(),
        })
        .collect()
}

fn cell(host: Host, rulings: Vec<(Os, Ruling)>) -> Cell {
    let describe = |ruling: &Ruling| match ruling.fate {
        Fate::Filled | Fate::FilledLater => "fine",
        Fate::FilledIfSet => "fine if set",
        Fate::Default(Shape::Empty) | Fate::Empty => "empty",
        Fate::Default(_) => "the default",
        Fate::AsWritten => "left as written",
        Fate::Dropped => "server dropped",
        Fate::Unknown if ruling.cause.is_some() => "no value",
        Fate::Unknown => "unknown",
    };
    let fine: Vec<&str> =
        rulings.iter().filter(|(_, ruling)| ruling.fate == Fate::Filled).map(|(os, _)| os.label()).collect();
    let becomes = match rulings.first() {
        Some((_, first)) if fine.is_empty() || fine.len() == rulings.len() => describe(first).to_owned(),
        _ => format!("{} only", fine.join(", ")),
    };
    Cell {
        host,
        becomes,
        is_fault: rulings
            .iter()
            .any(|(_, ruling)| ruling.cause.is_some_and(|cause| cause != Cause::EnvDefaulted)),
    }
}
