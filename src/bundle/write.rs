//! Packs a case.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};

use serde::Serialize;
use serde_json::Value;
use zip::write::SimpleFileOptions;

use super::{Configs, LOG_OPENING, LogHeader, Manifest, REPORT_OPENING, StoredServer, VERSION};
use crate::case::{Case, Tally};
use crate::config::secrecy::{self, HIDDEN};
use crate::events::{Channel, Key, Launcher, Line};
use crate::hosts::claude_code::slug;
use crate::redact::{Redacted, Redactor};
use crate::report::Report;
use crate::{render, words};

#[derive(Debug)]
pub struct Packed {
    pub zip: Vec<u8>,
    /// What went in and what was masked, a line each.
    pub account: Vec<String>,
}

pub fn pack(case: &Case, report: &Redacted<Report>, redactor: &Redactor) -> io::Result<Packed> {
    let text = anstream::adapter::strip_str(&render::text::report(report, true)).to_string();
    let mut members = vec![
        ("manifest.json".to_owned(), scrubbed(&manifest(case, report), redactor)?),
        ("report.txt".to_owned(), format!("{REPORT_OPENING}\n\n{text}")),
        ("report.json".to_owned(), render::json(report)),
        ("configs.json".to_owned(), scrubbed(&configs(case), redactor)?),
    ];
    let servers = words::count(case.inventory.declared.servers.len(), "server");
    let mut account = vec![
        "report.txt, report.json: the diagnosis".to_owned(),
        "manifest.json: the system, app version, places searched, and whether each referenced variable is set".to_owned(),
        format!("configs.json: the entries of {servers}, and nothing else from their files"),
    ];
    let logs = excerpts(case, redactor)?;
    account.extend(logs.iter().map(|(name, _, about)| format!("{name}: {about}")));
    members.extend(logs.into_iter().map(|(name, text, _)| (name, text)));
    let count = |mark: &str| members.iter().skip(3).map(|(_, text)| text.matches(mark).count()).sum();
    let (values, names) = (words::count(count(HIDDEN), "value"), words::count(count("[user]"), "user name"));
    account.push(format!(
        "Masked: {values} and {names} in paths. Of tool calls, only the start of an error that names a cause is kept."
    ));

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(Packed { zip: zip.finish()?.into_inner(), account })
}

/// As JSON, with every string in it redacted, but for the words of the format itself.
fn scrubbed(value: &impl Serialize, redactor: &Redactor) -> io::Result<String> {
    const OWN_WORDS: &[&str] = &[
        "app",
        "cause",
        "desktop_os",
        "environment",
        "kind",
        "origin",
        "os",
        "scope",
        "state",
        "status",
        "weight",
    ];
    fn scrub(value: &mut Value, redactor: &Redactor) {
        match value {
            Value::String(text) => *text = redactor.label(text),
            Value::Array(items) => items.iter_mut().for_each(|item| scrub(item, redactor)),
            Value::Object(members) => members
                .iter_mut()
                .filter(|(key, _)| !OWN_WORDS.contains(&key.as_str()))
                .for_each(|(_, member)| scrub(member, redactor)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(value)?;
    scrub(&mut value, redactor);
    Ok(format!("{value:#}\n"))
}

fn manifest(case: &Case, report: &Report) -> Manifest {
    let tally = |finding: &crate::report::Finding| Tally {
        cause: finding.cause,
        server: finding.server.clone(),
        plugin: finding.plugin.clone(),
        count: finding.count,
        first_seen: finding.first_seen,
    };
    Manifest {
        mcpwhy_bundle: VERSION,
        written_by: format!("mcpwhy {}", env!("CARGO_PKG_VERSION")),
        written_at: case.now,
        machine: case.facts.clone(),
        desktop_version: report.desktop_version.clone(),
        environment: case.inventory.environment.clone(),
        desktop_config: case.inventory.desktop_config.clone(),
        connector_references: report.connector_references.clone(),
        too_many_servers: case.logs.overflowed,
        tallies: report.findings.iter().map(tally).collect(),
        places: case.places.clone(),
        unread: case.unread.clone(),
    }
}

fn configs(case: &Case) -> Configs {
    let declared = &case.inventory.declared;
    let stored = |server: &crate::config::Server| StoredServer {
        name: server.name.clone(),
        file: server.entry.file.clone(),
        line: server.entry.line,
        column: server.entry.column,
        owner: server.owner.clone(),
        standing: server.standing.clone(),
        is_judged: server.flaw.is_some() || server.standing.status != crate::config::Status::Invalid,
        entry: secrecy::mask(&server.entry.text)
            .lines()
            .map(|line| escape_unprintable(&line.replace('\t', " ")))
            .collect(),
    };
    Configs {
        mcpwhy_configs: VERSION,
        files_read: case.inventory.files_read,
        servers: declared.servers.iter().map(stored).collect(),
        flaws: declared.flaws.clone(),
        rejected: case.inventory.rejected.clone(),
    }
}

/// An invisible character in a key is a finding, so it must survive as a JSON escape.
fn escape_unprintable(json: &str) -> String {
    json.chars()
        .map(|c| if words::is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}

fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// For each log that the diagnosis rests on: the member's name, its text, and what it holds.
fn excerpts(case: &Case, redactor: &Redactor) -> io::Result<Vec<(String, String, String)>> {
    let logs = &case.logs;
    let of_app = Key::new(Launcher::Pool, None);
    let general = logs
        .app_starts
        .iter()
        .map(|start| &start.line)
        .chain(&logs.config_read)
        .chain(&logs.launch)
        .map(|line| (&of_app, line));
    let mut by_file: BTreeMap<&str, Vec<(&Key, &Line)>> = BTreeMap::new();
    for (key, line) in
        general.chain(logs.tracks.iter().flat_map(|(key, track)| track.lines().map(move |line| (key, line))))
    {
        by_file.entry(&line.file).or_default().push((key, line));
    }
    let mut members = Vec::new();
    for (file, mut lines) in logs.files.iter().filter_map(|file| Some((file, by_file.remove(&*file.name)?))) {
        lines.sort_by_key(|(_, line)| line.number);
        let mut seen = std::collections::BTreeSet::new();
        lines.retain(|(_, line)| seen.insert((line.number, &line.text)));
        let project =
            lines.iter().find_map(|(key, _)| key.project.as_ref()).map(|project| redactor.label(project));
        let header = LogHeader {
            version: VERSION,
            file: redactor.label(&file.name),
            project,
            is_short: file.is_short,
            is_paste: file.is_paste,
        };
        let mut text = format!("{LOG_OPENING}{}\n", serde_json::to_string(&header)?);
        for (key, line) in &lines {
            let is_record = matches!(key.launcher, Launcher::Wrap | Launcher::CodeWrap);
            let said = if is_record { redactor.label(&line.text) } else { redactor.quote(&line.text) };
            let (time, server) =
                (line.time.map(|time| time.to_string()), key.logged_name().map(|name| redactor.label(&name)));
            let fields = [
                line.number.to_string(),
                time.unwrap_or_default(),
                word(&key.launcher),
                word(&line.channel),
                server.unwrap_or_default(),
                said,
            ];
            text += &(fields.join("\t") + "\n");
        }
        let free =
            lines.iter().filter(|(_, line)| matches!(line.channel, Channel::Stderr | Channel::Text)).count();
        let about = if free > 0 {
            format!(", {free} of them free text from a server or a paste")
        } else {
            String::new()
        };
        let name = slug(words::start_of(words::file_name(&header.file), 60));
        members.push((
            format!("logs/{:02}-{name}.txt", members.len() + 1),
            text,
            format!("{}{about}", words::count(lines.len(), "line")),
        ));
    }
    Ok(members)
}
