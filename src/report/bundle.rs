//! Packs a case.

use std::io::{self, Cursor, Write};

use serde::Serialize;
use zip::write::SimpleFileOptions;

use super::redact::{Redacted, Redactor, USER};
use crate::base::paths::file_name;
use crate::base::text;
use crate::collect::Case;
use crate::collect::bundle::REPORT_OPENING;
use crate::collect::bundle::configs::{Configs, Words};
use crate::collect::bundle::excerpts::Rows;
use crate::collect::bundle::history::History;
use crate::collect::bundle::manifest::Manifest;
use crate::config::secrecy::HIDDEN;
use crate::config::{FlawKind, Reason};
use crate::report::{Report, render, words};
use crate::rules::hosts::claude_code::slug;
use crate::scan::{Channel, ServerLog};

#[derive(Debug)]
pub struct Packed {
    pub zip: Vec<u8>,
    /// What went in and what was masked, a line each.
    pub account: Vec<String>,
}

pub fn pack(
    case: &Redacted<Case>,
    report: &Redacted<Report>,
    redactor: &Redactor,
) -> io::Result<Packed> {
    let text = anstream::adapter::strip_str(&render::text::report(report, true)).to_string();
    let mut rows = Rows::default();
    let history = History::of(&case.logs, &mut rows);
    let mut members = vec![
        ("manifest.json".to_owned(), json(&Manifest::of(case))?),
        ("report.txt".to_owned(), format!("{REPORT_OPENING}\n\n{text}")),
        ("report.json".to_owned(), render::json(report)),
        ("configs.json".to_owned(), json(&Configs::of(case, redactor))?),
        ("history.json".to_owned(), json(&history)?),
    ];
    let servers = text::count(case.inventory.declared.servers.len(), "server");
    let mut account = vec![
        "report.txt, report.json: the diagnosis".to_owned(),
        "manifest.json: the system, app version, places searched, and whether each referenced variable is set".to_owned(),
        format!("configs.json: the entries of {servers}, and nothing else from their files"),
        "history.json: how far each server got, and at which lines".to_owned(),
    ];
    let logs = rows.write(&case.logs.files)?;
    for (log, number) in logs.into_iter().zip(1..) {
        let name =
            format!("logs/{number:02}-{}.txt", slug(text::start_of(file_name(&log.file), 60)));
        let free = match log.free_lines {
            0 => String::new(),
            free => format!(", {free} of them free text from a server or a paste"),
        };
        account.push(format!("{name}: {}{free}", text::count(log.lines, "line")));
        members.push((name, log.text));
    }
    let count = |mark: &str| {
        members.iter().skip(3).map(|(_, text)| text.matches(mark).count()).sum::<usize>()
    };
    let values =
        text::count([HIDDEN, "[env.", "[args.", "[headers."].map(count).iter().sum(), "value");
    account.push(format!("Masked: {values} and {}.", text::count(count(USER), "user name")));
    let lines = case.logs.server_logs.values().flat_map(ServerLog::lines);
    account.push(
        match lines.map(|line| line.channel).any(|channel| channel == Channel::CallError) {
            true => {
                "The errors of failed tool calls are kept, and may quote a conversation.".to_owned()
            }
            false => "Of tool calls, only the words that name a cause are kept.".to_owned(),
        },
    );
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(Packed { zip: zip.finish()?.into_inner(), account })
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

impl Words for Redactor {
    fn flaw(&self, kind: &FlawKind) -> (String, String) {
        let (problem, fix) = words::flaw(kind);
        (self.fill(&problem), self.fill(&fix))
    }

    fn reason(&self, reason: &Reason) -> String {
        self.fill(&words::reason(reason))
    }
}
