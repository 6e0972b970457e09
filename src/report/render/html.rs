//! One self-contained page, with no script and no remote asset. maud escapes every value.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{basis, sentence, what_was_read};
use crate::report::model::describe;
use crate::report::redact::Redacted;
use crate::report::{Block, Report, ServerState, WordedFinding};
use crate::scan::Moment;

const MOMENTS: usize = 12;

pub fn report(report: &Redacted<Report>) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "mcpwhy: " (report.summary) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.brand { "mcpwhy" }
                    h1 class=(<&str>::from(report.verdict)) { (report.summary) }
                    p.quiet {
                        @if let Some(os) = report.os { (os.label()) ". " }
                        @if let Some(version) = &report.desktop_version { "Claude Desktop " (version) ". " }
                        (what_was_read(report))
                    }
                }
                main {
                    (servers(report))
                    (timeline(&report.servers))
                    @for each in &report.findings { (finding(each)) }
                    (list("What is missing", report.requests.iter().cloned()))
                    (references(report))
                    (list("Notes", report.notes.iter().cloned()))
                    (list("Not read", report.unread.iter().map(|unread| format!("{}: {}", unread.file, unread.reason))))
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn list(heading: &str, items: impl Iterator<Item = String>) -> Markup {
    let items: Vec<String> = items.collect();
    html! { @if !items.is_empty() { section { h2 { (heading) } ul { @for item in items { li { (prose(&item)) } } } } } }
}

/// mcpwhy's own words mark commands with backticks.
fn prose(text: &str) -> Markup {
    html! { @for (index, piece) in text.split('`').enumerate() { @if index % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

fn finding(finding: &WordedFinding) -> Markup {
    html! {
        details class={ "finding " (finding.standing()) } open[finding.is_live()] {
            summary { span.tag { (finding.standing()) } " " (prose(&sentence(&finding.message))) }
            p.quiet {
                code { (finding.cause.id()) }
                @if let Some(plugin) = &finding.plugin { ", in the plugin " (plugin) }
                ": " (basis(finding)) "."
                @for note in &finding.notes { " " (sentence(note)) "." }
            }
            @for group in finding.config.chunk_by(|a, b| a.file == b.file) {
                p.file { (group[0].file) }
                pre { @for excerpt in group {
                    @let [before, at, after] = excerpt.pieces();
                    span.quiet { (excerpt.line) "  " } (before.trim_start()) mark { (at) } (after) "\n"
                } }
            }
            @for evidence in &finding.evidence {
                p.file { (evidence.file) ":" (evidence.line) }
                pre { (evidence.text) }
            }
            @if !finding.fixes.is_empty() { h3 { "What to do" } }
            @for fix in &finding.fixes {
                div.fix { @for block in &fix.blocks { @match block {
                    Block::Prose(text) => p { (prose(text)) },
                    Block::Numbered(number, text) => p { (number) ". " (prose(text)) },
                    Block::Code(lines) => pre.paste { (lines.join("\n")) },
                } } }
            }
        }
    }
}

fn servers(report: &Report) -> Markup {
    let servers = &report.servers;
    html! { @if !servers.is_empty() { section {
        h2 { "Servers" }
        table { @for server in servers { tr {
            th scope="row" { (server.title()) }
            td.quiet { @if let Some(app) = server.app { (app.label()) } }
            td class=(<&str>::from(server.stage)) { (server.progress.as_str()) }
        } } }
    } } }
}

fn timeline(servers: &[ServerState]) -> Markup {
    let mut moments: Vec<(&ServerState, &Moment)> = servers
        .iter()
        .flat_map(|server| server.timeline.iter().map(move |moment| (server, moment)))
        .collect();
    moments.sort_by_key(|(_, moment)| moment.time.clock());
    html! { @if !moments.is_empty() { section {
        h2 { "Latest starts and failures" }
        p.quiet { "Newest first. A time without UTC is the sender's local time." }
        table { @for (server, moment) in moments.iter().rev().take(MOMENTS) { tr {
            td.quiet { (moment.time.brief()) }
            th scope="row" { (server.title()) }
            td class=(<&str>::from(moment.stage)) {
                @if let Some(cause) = moment.cause { (cause.id()) }

                @else { (describe(moment.stage)) }
            }
        } } }
    } } }
}

fn references(report: &Report) -> Markup {
    html! { @if !report.references.is_empty() { section {
        h2 { "References" }
        table { @for row in &report.references { tr {
            th scope="row" { (row.server) " " code { (row.reference) } }
            @for cell in &row.hosts { td.failed[cell.is_fault] { (cell.host.label()) ": " (cell.becomes) } }
        } } }
    } } }
}
