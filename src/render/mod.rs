//! The output formats. Each takes a redacted value and gives text.

pub mod causes;
pub mod html;
pub mod listing;
pub mod markdown;
pub mod sarif;
mod table;
pub mod text;

use serde::Serialize;

use crate::redact::Redacted;
use crate::report::{Basis, Finding, Report};
use crate::{limits, words};

pub fn json<T: Serialize>(value: &Redacted<T>) -> String {
    serde_json::to_string_pretty(&**value).unwrap_or_default() + "\n"
}

pub fn json_line<T: Serialize>(value: &Redacted<T>) -> String {
    serde_json::to_string(&**value).unwrap_or_default() + "\n"
}

/// A run of a fix's lines.
enum Block<'a> {
    Prose(&'a str),
    /// To be typed or pasted as it is.
    Code(Vec<&'a str>),
}

fn blocks(fix: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    for line in fix.lines() {
        match (line.strip_prefix("    "), blocks.last_mut()) {
            (Some(code), Some(Block::Code(lines))) => lines.push(code),
            (Some(code), _) => blocks.push(Block::Code(vec![code])),
            (None, _) => blocks.push(Block::Prose(line)),
        }
    }
    blocks
}

/// What a finding rests on, in a few words.
fn basis(finding: &Finding) -> String {
    let basis = match finding.basis {
        Basis::Confirmed => "confirmed on the server's side",
        Basis::Logged => "logged",
        Basis::Predicted if finding.evidence.is_empty() => "predicted from the config alone",
        Basis::Predicted => "predicted from the config, and the log fits",
    };
    if finding.when.is_empty() { basis.to_owned() } else { format!("{basis}, {}", finding.when) }
}

/// `Read 4 logs (1.2 MB) and 3 configs.`
fn what_was_read(report: &Report) -> String {
    let size = if report.read.log_bytes > 0 {
        format!(" ({})", limits::size(report.read.log_bytes))
    } else {
        String::new()
    };
    format!(
        "Read {}{size} and {}.",
        words::count(report.read.logs, "log"),
        words::count(report.read.configs, "config")
    )
}

/// The end of a long path, which is the part that tells it from others.
fn short_path(path: &str, parts: usize) -> String {
    match path.rmatch_indices(['/', '\\']).nth(parts - 1) {
        Some((cut, _)) if path.len() > 48 && cut > 3 => format!("...{}", &path[cut..]),
        _ => path.to_owned(),
    }
}

fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    // A file's name keeps its case.
    let is_name = text.split(' ').next().is_some_and(|word| word.contains('.') || word == "mcpwhy");
    letters
        .next()
        .filter(|_| !is_name)
        .map_or_else(|| text.to_owned(), |first| first.to_uppercase().chain(letters).collect())
}
