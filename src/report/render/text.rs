//! The report for a terminal. Its own marks are ASCII, which survives every console and pipe.

use colored::{ColoredString, Colorize};
use textwrap::core::display_width;

use super::table::columns;
use super::wrap::{headline, paragraph};
use super::{basis, short_path, shown_fixes, what_was_read};
use crate::base::App;
use crate::config::Excerpt;
use crate::correlate::{Severity, State, Verdict};
use crate::report::redact::Redacted;
use crate::report::{Block, FixText, Report, Row, ServerState, WordedFinding};
use crate::rules::causes::Cause;
use crate::scan::Stage;

/// Servers listed without `--verbose`.
const SERVERS: usize = 12;

pub fn findings(report: &Redacted<Report>, verbose: bool) -> String {
    let mut out = String::new();
    let (full, brief): (Vec<&WordedFinding>, Vec<&WordedFinding>) =
        report.findings.iter().partition(|finding| verbose || finding.is_live());
    let mut earlier_fixes = Vec::new();
    for finding in full {
        let repeats = !verbose && earlier_fixes.contains(&finding.fixes.first());
        out += &in_full(finding, repeats, verbose);
        earlier_fixes.push(finding.fixes.first());
    }
    for finding in &brief {
        let when = finding
            .last_seen
            .filter(|_| finding.state != State::Current)
            .map(|time| format!(", last {}", time.brief()));
        out += &headline(
            &format!("{}: ", title(finding)),
            &(finding.message.clone() + &when.unwrap_or_default()),
        );
    }
    if !brief.is_empty() {
        out.push('\n');
    }
    out
}

pub fn report(report: &Redacted<Report>, verbose: bool) -> String {
    let mut out = findings(report, verbose);
    out += &references(&report.references);

    for unread in &report.unread {
        out += &paragraph(
            &format!("{} ", "not read:".yellow().bold()),
            &format!("{}: {}", unread.file, unread.reason),
        );
    }
    for note in &report.notes {
        out += &paragraph(&format!("{} ", "note:".bold()), note);
    }
    if !(report.notes.is_empty() && report.unread.is_empty()) {
        out.push('\n');
    }
    out += &servers(report, verbose);
    let summary = match report.verdict {
        Verdict::Problems => report.summary.red(),
        Verdict::Inconclusive => report.summary.yellow(),
        Verdict::Healthy => report.summary.green(),
    };
    let read =
        if report.is_of_logs { format!(" {}", what_was_read(report)) } else { String::new() };
    out += &paragraph("", &format!("{}{read}", summary.bold()));
    for request in &report.requests {
        out += &paragraph("  - ", request);
    }
    out + &next_step(report)
        .map(|step| paragraph(&format!("{} ", "Next:".bold()), &step))
        .unwrap_or_default()
}

/// The one thing to do about the most pressing fault.
fn next_step(report: &Report) -> Option<String> {
    let first = report.findings.iter().find(|finding| finding.is_live())?;
    let about = first.server.as_ref().map(|name| format!(" for \"{name}\"")).unwrap_or_default();
    let step = match (first.fixable, first.fixes.first().and_then(FixText::only_command)) {
        (true, _) => format!("run {}", first.fix_command),
        (false, Some(command)) if !command.contains('`') && command.len() < 50 => {
            format!("run `{command}`, as the fix{about} above says")
        }
        (false, _) => format!("follow the fix{about} above"),
    };
    Some(format!("{step}. `mcpwhy explain {}` tells more.", first.cause))
}

/// The hosts' own marks in quoted lines. PowerShell turns them into `??` in a pipe.
pub(super) fn plain_marks(text: &str) -> String {
    let plain = |c| match c {
        '—' | '–' | '·' => '-',
        '✔' | '✓' => '+',
        '✘' | '✗' | '⊘' => 'x',
        '⏸' | '⎿' | '⏺' | '△' => '*',
        other => other,
    };
    text.chars().map(plain).collect()
}

fn paint(text: &str, finding: &WordedFinding) -> ColoredString {
    match (finding.state, finding.severity) {
        (State::Current, Severity::Error) => text.red(),
        (State::Current, Severity::Warning) => text.yellow(),
        (State::Resolved, _) => text.green(),
        _ => text.cyan(),
    }
    .bold()
}

fn title(finding: &WordedFinding) -> ColoredString {
    paint(&format!("{}[{}]", finding.standing(), finding.cause), finding)
}

fn in_full(finding: &WordedFinding, repeats_fixes: bool, verbose: bool) -> String {
    let digits = finding
        .config
        .iter()
        .map(|excerpt| excerpt.line.to_string().len())
        .max()
        .unwrap_or(0)
        .max(2);
    let margin = " ".repeat(digits);
    let lead = |name: &str| format!("{margin} {} {}: ", "=".blue().bold(), name.bold());
    let mut out = headline(&format!("{}: ", title(finding)), &finding.message.bold().to_string());
    out += &excerpts(finding, digits, verbose);
    if let Some(plugin) = &finding.plugin {
        out += &paragraph(&lead("plugin"), plugin);
    }
    if finding.app.is_some() || !finding.evidence.is_empty() {
        out += &paragraph(&lead("seen"), &basis(finding));
    }
    for evidence in &finding.evidence {
        out += &paragraph(
            &lead("log"),
            &format!(
                "{}:{}: {}",
                short_path(&evidence.file, 2),
                evidence.line,
                plain_marks(&evidence.text)
            ),
        );
    }
    for note in &finding.notes {
        out += &paragraph(&lead("note"), note);
    }
    if finding.fixable {
        out += &paragraph(
            &lead("fix"),
            &format!("Run {}, which shows the edit and asks first.", finding.fix_command),
        );
    }
    let lead = lead(if finding.fixable { "by hand" } else { "fix" });
    if repeats_fixes && !finding.fixes.is_empty() {
        return out + &paragraph(&lead, "as above") + "\n";
    }
    out.extend(shown_fixes(finding, verbose).iter().map(|fix| text_of_fix(&lead, fix)));
    out + "\n"
}

pub(super) fn text_of_fix(lead: &str, fix: &FixText) -> String {
    let indent = " ".repeat(display_width(lead));
    let block = |(index, block): (usize, &Block)| {
        let lead = if index == 0 { lead } else { &indent };
        match block {
            Block::Prose(text) => paragraph(lead, text),
            Block::Numbered(number, text) => paragraph(&format!("{lead}{number}. "), text),
            Block::Code(lines) => {
                lines.iter().map(|line| format!("{indent}     {line}\n")).collect()
            }
        }
    };
    fix.blocks.iter().enumerate().map(block).collect()
}

fn excerpts(finding: &WordedFinding, digits: usize, verbose: bool) -> String {
    let gutter = |label: &str| format!("{label:>digits$} |").blue().bold();
    let mut out = String::new();
    let mut previous: Option<&Excerpt> = None;
    for excerpt in &finding.config {
        if previous.is_none_or(|previous| previous.file != excerpt.file) {
            let arrow = format!("{:digits$}-->", "").blue().bold();
            // A file in Cowork's store is not the user's to edit, and its path is very long.
            let is_stored = finding.app == Some(App::Cowork) && !verbose;
            let file = if is_stored { short_path(&excerpt.file, 3) } else { excerpt.file.clone() };
            out += &format!("{arrow} {file}:{}:{}\n", excerpt.line, excerpt.column);
        }
        // A finding from a log only says where its server is defined.
        if excerpt.label.is_empty() && finding.cause != Cause::ConfigInvalid {
            continue;
        }
        if previous.is_none() {
            out += &format!("{}\n", gutter(""));
        }
        if previous
            .is_none_or(|previous| (previous.line, &previous.text) != (excerpt.line, &excerpt.text))
        {
            out += &format!("{} {}\n", gutter(&excerpt.line.to_string()), excerpt.text);
        }
        let [before, at, _] = excerpt.pieces();
        let label = if previous.is_some_and(|previous| previous.label == excerpt.label) {
            ""
        } else {
            &excerpt.label
        };
        let carets = format!("{} {label}", "^".repeat(display_width(at).max(1)));
        out += &format!(
            "{} {}{}\n",
            gutter(""),
            " ".repeat(display_width(before)),
            paint(carets.trim_end(), finding)
        );
        previous = Some(excerpt);
    }
    out
}

fn references(rows: &[Row]) -> String {
    let mut out = String::new();
    for group in rows.chunk_by(|a, b| a.file == b.file && a.hosts.len() == b.hosts.len()) {
        let hosts = group[0].hosts.iter().map(|cell| cell.host.label());
        let mut lines = vec![
            ["server", "field", "reference"]
                .into_iter()
                .chain(hosts)
                .map(|name| name.bold().to_string())
                .collect(),
        ];
        for row in group {
            let cells = row.hosts.iter().map(|cell| {
                if cell.is_fault { cell.becomes.red().to_string() } else { cell.becomes.clone() }
            });
            lines.push(
                [&row.server, &row.field, &row.reference]
                    .into_iter()
                    .cloned()
                    .chain(cells)
                    .collect(),
            );
        }
        out += &format!("{}\n{}\n", group[0].file, columns(&lines, "  "));
    }
    out
}

fn servers(report: &Report, verbose: bool) -> String {
    if report.servers.is_empty() {
        return String::new();
    }
    let mut servers: Vec<_> = report.servers.iter().collect();
    servers.sort_by_key(|server| (server.stage == Stage::NotSeen, server.stage));
    let shown = if verbose { servers.len() } else { SERVERS };
    let row = |server: &&ServerState| {
        let is_its_fault = |it: &&WordedFinding| {
            it.is_live()
                && (&it.server, &it.plugin, it.app) == (&server.name, &server.plugin, server.app)
        };
        let (mark, state) = match (report.findings.iter().find(is_its_fault), server.stage) {
            (Some(fault), _) => {
                (paint("[x]", fault), format!("{}: {}", fault.cause, server.progress))
            }
            (None, Stage::Failed | Stage::NotSeen) => ("[?]".yellow(), server.progress.clone()),
            (None, Stage::Connected | Stage::CallSucceeded) => {
                ("[+]".green(), server.progress.clone())
            }
        };
        (
            vec![
                format!("{mark} {}", server.title()),
                server.app.map_or("", |app| app.label()).to_owned(),
            ],
            state,
        )
    };
    let (names, states): (Vec<Vec<String>>, Vec<String>) =
        servers.iter().take(shown).map(row).unzip();
    let table = columns(&names, "  ");
    let widest = table.lines().map(display_width).max().unwrap_or_default();
    let line = |(name, state): (&str, String)| {
        headline(&format!("{name}{:1$}", "", widest - display_width(name) + 2), &state)
    };
    let lines: String = table.lines().zip(states).map(line).collect();
    let more = (servers.len() > shown)
        .then(|| format!("  and {} more, which --verbose lists\n", servers.len() - shown));
    format!("{}\n{lines}{}\n", "Servers".bold(), more.unwrap_or_default())
}
