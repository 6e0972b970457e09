//! A reply to paste into a ticket. It names files without their folders, which are the engineer's.

use super::{basis, sentence, shown_fixes, what_was_read};
use crate::base::paths::file_name;
use crate::report::redact::Redacted;
use crate::report::{Block, FixText, Report, Row, WordedFinding};

/// Text that stays text. A word that Markdown or a forum would act on becomes code.
pub(super) fn escape(text: &str) -> String {
    let word = |word: &str| {
        let is_active = word
            .contains(['<', '>', '[', ']', '*', '\\', '$', '@', '#', '&', '~', '|', '`', '_', '%'])
            || word.contains("://")
            || word.contains("www.");
        let core = word.trim_end_matches(['.', ',', ':', ';']);
        let core = if core.contains('(') { core } else { core.trim_end_matches(')') };
        if is_active { format!("{}{}", span(core), &word[core.len()..]) } else { word.to_owned() }
    };
    let line = |line: &str| {
        // mcpwhy's own words mark commands with backticks, in pairs.
        let pieces: Vec<&str> = line.split('`').collect();
        let paired = pieces.len() % 2 == 1 && !line.contains("``");
        let plain = |text: &str| text.split(' ').map(word).collect::<Vec<_>>().join(" ");
        let is_apart = |index: usize| {
            (pieces[index - 1].is_empty() || pieces[index - 1].ends_with([' ', '(']))
                && pieces[index + 1].chars().next().is_none_or(|c| " .,;:)".contains(c))
        };
        if !paired || !(1..pieces.len()).step_by(2).all(is_apart) {
            return plain(line);
        }
        pieces
            .iter()
            .enumerate()
            .map(|(index, piece)| if index % 2 == 1 { span(piece) } else { plain(piece) })
            .collect()
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn span(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn code(lines: &[impl AsRef<str>], indent: &str) -> String {
    let body: String = lines.iter().map(|line| format!("{indent}{}\n", line.as_ref())).collect();
    let fence = fence(&body, 3);
    format!("{indent}{fence}text\n{body}{indent}{fence}\n\n")
}

pub(super) fn fix(fix: &FixText) -> String {
    let mut indent = "";
    let block = |block: &Block| match block {
        Block::Numbered(number, text) => {
            indent = "   ";
            format!("{number}. {}\n\n", escape(text))
        }
        Block::Prose(text) => {
            indent = "  ";
            format!("- {}\n\n", escape(text))
        }
        Block::Code(lines) => code(lines, indent),
    };
    fix.blocks.iter().map(block).collect()
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let body: String = rows
        .map(|row| line(row.iter().map(|cell| escape(cell).replace('|', "\\|")).collect()))
        .collect();
    if body.is_empty() {
        body
    } else {
        format!("| {} |\n|{}\n{body}\n", head.join(" | "), "---|".repeat(head.len()))
    }
}

/// One of several replies, under a heading for the engineer.
pub fn ticket(ticket: &Redacted<Report>, verbose: bool) -> String {
    let name = ticket.ticket.as_deref().unwrap_or_default().trim_end_matches(['/', '\\']);
    format!("# {}\n\n{}\n", span(file_name(name)), report(ticket, verbose))
}

pub fn report(report: &Redacted<Report>, verbose: bool) -> String {
    let mut out = format!("**{}**\n\n", report.summary);
    let (full, brief): (Vec<&WordedFinding>, Vec<&WordedFinding>) =
        report.findings.iter().partition(|finding| verbose || finding.is_live());
    out.extend(full.into_iter().map(|each| finding(each, verbose)));
    let list = |heading: &str, items: Vec<String>| {
        if items.is_empty() {
            String::new()
        } else {
            format!("### {heading}\n\n- {}\n\n", items.join("\n- "))
        }
    };
    let unread = report
        .unread
        .iter()
        .map(|unread| format!("{}: {}", span(file_name(&unread.file)), escape(&unread.reason)));
    out += &list("What could not be read", unread.collect());
    out += &list(
        "What we need from you",
        report.requests.iter().map(|request| escape(request)).collect(),
    );
    let brief = brief
        .iter()
        .map(|finding| format!("{}: {}", sentence(finding.standing()), escape(&finding.message)));
    out += &list("Also", brief.chain(report.notes.iter().map(|note| escape(note))).collect());
    out += &table(
        &["Server", "How far it got"],
        report
            .servers
            .iter()
            .map(|server| vec![server.title(), server.progress.as_str().to_owned()]),
    );
    let becomes = |row: &Row| {
        row.hosts
            .iter()
            .map(|cell| format!("{}: {}", cell.host.label(), cell.becomes))
            .collect::<Vec<_>>()
            .join("; ")
    };
    out += &table(
        &["Server", "Field", "Reference", "Becomes"],
        report.references.iter().map(|row| {
            vec![row.server.clone(), row.field.clone(), row.reference.clone(), becomes(row)]
        }),
    );
    out + &format!("From mcpwhy {}. {}\n", env!("CARGO_PKG_VERSION"), what_was_read(report))
}

fn finding(finding: &WordedFinding, verbose: bool) -> String {
    let plugin = finding
        .plugin
        .as_ref()
        .map(|plugin| format!(", in the plugin {}", span(plugin)))
        .unwrap_or_default();
    let mut out = format!("### {}\n\n", escape(&sentence(&finding.message)));
    out += &format!(
        "{} `{}`{plugin}. Seen: {}.",
        sentence(finding.standing()),
        finding.cause,
        basis(finding)
    );
    out.extend(finding.notes.iter().map(|note| format!(" {}.", escape(&sentence(note)))));
    out += "\n\n";
    let config = finding.config.iter().map(|at| quoted_line(&at.file, at.line, at.text.trim()));
    let lines: Vec<String> = config
        .chain(finding.evidence.iter().map(|at| quoted_line(&at.file, at.line, &at.text)))
        .collect();
    if !lines.is_empty() {
        out += &code(&lines, "");
    }
    if !finding.fixes.is_empty() {
        out += "**What to do**\n\n";
    }
    out + &shown_fixes(finding, verbose).iter().map(fix).collect::<String>()
}

/// The sender knows a host's log or config by its name. Any other file is one that the engineer saved.
fn quoted_line(file: &str, line: impl std::fmt::Display, text: &str) -> String {
    let is_senders = [".log", ".jsonl", ".json"].iter().any(|ending| file.ends_with(ending));
    if is_senders { format!("{}:{line}: {text}", file_name(file)) } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_a_link_a_tag_or_a_mention() {
        assert_eq!(
            escape("see ![x](http://e) <b> @all, `ls -l`."),
            "see `![x](http://e)` `<b>` `@all`, `ls -l`."
        );
        assert_eq!(escape("a`<b>"), "`` a`<b> ``");
        assert_eq!(code(&["```"], ""), "````text\n```\n````\n\n");
    }
}
