//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::text;
use crate::config::Excerpt;
use crate::correlate::State;
use crate::report::redact::Redacted;
use crate::report::{Report, WordedFinding};
use crate::rules::causes::Cause;

const IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn report(report: &Redacted<Report>) -> String {
    let current: Vec<&WordedFinding> =
        report.findings.iter().filter(|finding| finding.state == State::Current).collect();
    let rules: Vec<Value> =
        text::distinct(current.iter().map(|finding| finding.cause)).into_iter().map(rule).collect();
    let notifications: Vec<Value> = (report.unread.iter())
        .map(|unread| json!({ "level": "error", "message": { "text": plain(&format!("{}: {}", unread.file, unread.reason)) } }))
        .collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "mcpwhy", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": notifications.is_empty(), "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
            "results": current.into_iter().map(result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

/// In a SARIF message, brackets make a link.
fn plain(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]")
}

fn rule(cause: Cause) -> Value {
    let file = cause.file();
    json!({ "id": cause, "shortDescription": { "text": file.summary }, "fullDescription": { "text": file.explanation.trim() }, "help": { "text": super::causes::help(cause) } })
}

fn result(finding: &WordedFinding) -> Value {
    let words = std::iter::once(&finding.message).chain(&finding.notes).cloned();
    let text: Vec<String> = words.chain(finding.fixes.iter().map(ToString::to_string)).collect();
    let mut locations: Vec<Value> = finding.config.iter().map(location).collect();
    locations.dedup();
    let related = locations.split_off(locations.len().min(1));
    json!({
        "ruleId": finding.cause,
        "level": finding.severity,
        "message": { "text": plain(&text.join("\n")) },
        "locations": locations,
        "relatedLocations": related,
    })
}

fn location(excerpt: &Excerpt) -> Value {
    let path = excerpt.file.replace('\\', "/");
    let encode = |path: &str| utf8_percent_encode(path, IN_A_PATH).to_string();
    let uri = match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{drive}:/{}", encode(rest)),
        _ if path.starts_with('/') => format!("file://{}", encode(&path)),
        _ => encode(path.trim_start_matches("./")),
    };
    let end = excerpt.column.saturating_add(excerpt.width.max(1));
    let region = json!({ "startLine": excerpt.line, "startColumn": excerpt.column, "endLine": excerpt.line, "endColumn": end });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}
