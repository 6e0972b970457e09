//! The output formats. Each takes a redacted value and gives text.

pub mod causes;
pub mod html;
pub mod listing;
pub mod markdown;
pub mod sarif;
mod table;
pub mod text;
pub mod wrap;

use serde::Serialize;

use super::FixText;
use super::redact::Redacted;
use crate::base::limits;
use crate::base::text::count;
use crate::correlate::Basis;
use crate::report::{Report, WordedFinding};

pub fn json<T: Serialize>(value: &Redacted<T>) -> String {
    serde_json::to_string_pretty(&**value).unwrap_or_default() + "\n"
}

pub fn json_line<T: Serialize>(value: &Redacted<T>) -> String {
    serde_json::to_string(&**value).unwrap_or_default() + "\n"
}

/// The fixes to show: the best one, or all.
fn shown_fixes(finding: &WordedFinding, verbose: bool) -> &[FixText] {
    &finding.fixes[..finding.fixes.len().min(if verbose { usize::MAX } else { 1 })]
}

/// What a finding rests on, in a few words.
pub(super) fn basis(finding: &WordedFinding) -> String {
    let basis = match finding.basis {
        Basis::Confirmed => "confirmed by the server",
        Basis::Logged => "in the log",
        Basis::Predicted if finding.evidence.is_empty() => "in the config, with no log to show it",
        Basis::Predicted => "in the config, and the log fits",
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
        count(report.read.logs, "log"),
        count(report.read.configs, "config")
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
