//! The lists of servers, of places and of tickets, for a terminal.

use std::collections::BTreeMap;

use colored::Colorize;

use super::table::columns;
use super::text::text_of_fix;
use super::wrap::paragraph;
use crate::base::{Unread, text};
use crate::config::Status;
use crate::correlate::Verdict;
use crate::locate::{Place, PlaceKind, Presence};
use crate::report::Report;
use crate::report::listing::{Places, Servers};
use crate::report::redact::Redacted;

fn unread(files: &[Unread]) -> String {
    files
        .iter()
        .map(|unread| {
            format!("{} {}: {}\n", "not read:".yellow().bold(), unread.file, unread.reason)
        })
        .collect()
}

pub fn servers(listing: &Redacted<Servers>) -> String {
    let mut out = String::new();
    for server in &listing.servers {
        let status = server.status.to_string();
        let status = match server.status {
            Status::Starts => status.green(),
            Status::Disabled | Status::Shadowed => status.cyan(),
            _ => status.red(),
        };
        let scope = server
            .plugin
            .as_ref()
            .map_or(server.scope.to_string(), |plugin| format!("plugin {plugin}"));
        let host = server.host.map(|app| format!("{}, ", app.label())).unwrap_or_default();
        out += &format!(
            "{}: {} ({host}{scope})\n  file: {}:{}\n",
            server.name.bold(),
            status.bold(),
            server.file,
            server.line
        );
        out += &paragraph("  why: ", &server.reason);
        if !server.receives.is_empty() {
            let fields: Vec<String> = server
                .receives
                .iter()
                .map(|each| format!("{} {}", each.field, each.shape))
                .collect();
            out += &paragraph("  receives: ", &fields.join(", "));
        }
        out.extend(server.fixes.iter().take(1).map(|fix| text_of_fix("  fix: ", fix)));
        out.push('\n');
    }
    out.extend(
        listing
            .problems
            .iter()
            .map(|problem| paragraph(&format!("{} ", "problem:".red().bold()), problem)),
    );
    let starting = listing.servers.iter().filter(|server| server.status == Status::Starts).count();
    let total = match listing.servers.len() {
        0 => "No server was found. `mcpwhy paths` shows where mcpwhy looked.".to_owned(),
        all => format!("{starting} of {} will start.", text::count(all, "server")),
    };
    format!("{out}{}{total}\n", unread(&listing.unread))
}

pub fn places(listing: &Redacted<Places>) -> String {
    let mut out = String::new();
    for group in listing.places.chunk_by(|a, b| a.kind == b.kind) {
        let heading = match group[0].kind {
            PlaceKind::DesktopLogs => "Claude Desktop and Cowork: logs",
            PlaceKind::DesktopData => "Claude Desktop and Cowork: config and plugins",
            PlaceKind::ClaudeCodeLogs => "Claude Code: logs",
            PlaceKind::ClaudeCodeConfig => "Claude Code: configs",
            PlaceKind::WrapRecords => "mcpwhy wrap: records",
        };
        let row = |place: &Place| {
            let state = match place.state {
                Presence::Live => "live".green().bold(),
                Presence::Found => "found".normal(),
                Presence::Stale => "stale".yellow(),
                Presence::Absent => "absent".dimmed(),
            };
            let detail = if place.detail.is_empty() {
                String::new()
            } else {
                format!("  ({})", place.detail)
            };
            vec![state.to_string(), format!("{}{detail}", place.path)]
        };
        out += &format!(
            "{}\n{}\n",
            heading.bold(),
            columns(&group.iter().map(row).collect::<Vec<_>>(), "  ")
        );
    }
    let config = listing
        .desktop_config
        .as_ref()
        .map_or("No install of Claude Desktop was found.".to_owned(), |path| {
            format!("Claude Desktop reads {path}")
        });
    format!("{out}{}{config}\n", unread(&listing.unread))
}

/// The counts over many tickets.
#[derive(Debug, Default)]
pub struct Totals {
    /// A ticket that cannot be read has none.
    verdicts: BTreeMap<Option<Verdict>, usize>,
    causes: BTreeMap<String, usize>,
    plugins: BTreeMap<String, usize>,
    /// Tickets with a problem, and all tickets.
    versions: BTreeMap<String, (usize, usize)>,
}

impl Totals {
    /// Counts a ticket, and gives its line.
    pub fn add(&mut self, report: &Redacted<Report>) -> String {
        let live = || report.findings.iter().filter(|finding| finding.is_live());
        let unreadable = report.unread.iter().find(|unread| unread.was_given);
        let verdict = <&str>::from(report.verdict);
        *self.verdicts.entry(unreadable.is_none().then_some(report.verdict)).or_default() += 1;
        for cause in text::distinct(live().map(|finding| finding.cause)) {
            *self.causes.entry(cause.to_string()).or_default() += 1;
        }
        for plugin in text::distinct(live().filter_map(|finding| finding.plugin.clone())) {
            *self.plugins.entry(plugin).or_default() += 1;
        }
        let version = self
            .versions
            .entry(report.desktop_version.clone().unwrap_or_else(|| "unknown".to_owned()))
            .or_default();
        *version = (version.0 + usize::from(report.verdict == Verdict::Problems), version.1 + 1);

        let ticket = report.ticket.as_deref().unwrap_or_default();
        let more = if live().count() > 1 {
            format!(" (and {} more)", live().count() - 1)
        } else {
            String::new()
        };
        match (unreadable, live().next()) {
            (Some(unread), _) => {
                format!("{ticket}: {}: {}\n", "unreadable".yellow(), unread.reason)
            }
            (None, Some(first)) => {
                format!("{ticket}: {}: {}{more}\n", first.cause.id().red(), first.message)
            }
            (None, None) if report.verdict == Verdict::Healthy => {
                format!("{ticket}: {}\n", verdict.green())
            }
            (None, None) => format!("{ticket}: {}\n", verdict.yellow()),
        }
    }

    pub fn summary(&self) -> String {
        let section = |heading: &str, mut rows: Vec<(usize, String)>| {
            rows.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
            let rows: Vec<Vec<String>> =
                rows.into_iter().map(|(count, name)| vec![format!("{count:>5}"), name]).collect();
            if rows.is_empty() {
                String::new()
            } else {
                format!("\n{}\n{}", heading.bold(), columns(&rows, ""))
            }
        };
        let counts = |counts: &BTreeMap<String, usize>| {
            counts.iter().map(|(name, count)| (*count, name.clone())).collect()
        };
        let versions = self
            .versions
            .iter()
            .map(|(version, (failing, all))| (*failing, format!("{version} (of {all})")))
            .collect();
        let in_words = |(verdict, count): (&Option<Verdict>, &usize)| match verdict {
            None => format!("{count} unreadable"),
            Some(Verdict::Problems) => format!("{count} with a problem"),
            Some(other) => format!("{count} {}", <&str>::from(other)),
        };
        let verdicts: Vec<String> = self.verdicts.iter().rev().map(in_words).collect();
        format!(
            "{}{}{}\n{}: {}.\n",
            section("Tickets by cause", counts(&self.causes)),
            section("Tickets by plugin", counts(&self.plugins)),
            section("Tickets with a problem, by Claude Desktop version", versions),
            text::count(self.verdicts.values().sum(), "ticket"),
            verdicts.join(", "),
        )
    }
}
