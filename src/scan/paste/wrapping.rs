//! What people and their tools put around a log's lines.

use std::borrow::Cow;

use crate::base::text::{self, pattern};
use crate::base::time::Time;
use crate::scan::bytes::{holds, start};

/// The line without mail quoting, Markdown marks, or the file and line number that `grep -n` puts first.
pub fn unquote(line: &[u8]) -> &[u8] {
    let marks = line.iter().take_while(|byte| matches!(byte, b'>' | b' ' | b'\t')).count();
    let quoting = line[..marks].iter().rposition(|byte| *byte == b'>').map_or(0, |last| last + 1);
    let mut text = if quoting > 0 {
        line[quoting..].strip_prefix(b" ").unwrap_or(&line[quoting..])
    } else {
        line
    };
    text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_end();
    if !is_break(text.trim_ascii_start()) {
        text = text.trim_ascii_start().strip_prefix(b"`").unwrap_or(text);
        text = text.strip_suffix(b"`").filter(|rest| !rest.contains(&b'`')).unwrap_or(text);
    }
    let body = text.trim_ascii_start();
    if Time::read(body).is_some() {
        return body;
    }
    after_grep_prefix(body).unwrap_or(text)
}

/// Strips a prefix of `grep` (`path:12:`, `path-12-`, `path:` or `12:`) or of `cat -n` (`12` and a tab).
fn after_grep_prefix(line: &[u8]) -> Option<&[u8]> {
    let after_number = |text: &'_ [u8]| {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_number = digits > 0
            && Time::read(text).is_none()
            && matches!(text.get(digits), Some(b':' | b'-' | b'\t'));
        is_number.then_some(digits + 1)
    };
    let head = start(line, 300);
    let path_end = memchr::memchr_iter(b'.', head).find_map(|dot| {
        let extension = [".log", ".txt", ".jsonl"]
            .into_iter()
            .find(|end| head[dot..].starts_with(end.as_bytes()))?;
        matches!(head.get(dot + extension.len()), Some(b':' | b'-'))
            .then_some(dot + extension.len() + 1)
    });
    match path_end.filter(|&end| {
        !head[..end].contains(&b'"') && !holds(&head[..end], ": ") && !holds(&head[..end], "] ")
    }) {
        Some(end) => Some(&line[end + after_number(&line[end..]).unwrap_or(0)..]),
        None => after_number(line).map(|end| &line[end..]).filter(|rest| {
            rest.starts_with(b"  ")
                || rest.starts_with(b"}")
                || rest.starts_with(b"[")
                || Time::read(rest).is_some()
        }),
    }
}

/// The text without the backslashes that Jira or a Markdown editor put before its punctuation.
pub fn unescape(text: &str) -> Cow<'_, str> {
    pattern!(SIGN = r"\\\[(?:[A-Za-z]{4,24})\\\]|[A-Z]{2}\\_[A-Z]{2}|\$\\\{");
    pattern!(ESCAPE = r"\\([\[\]{}_*!|#+~^?-])");
    if text.contains('\\') && SIGN.is_match(text) {
        ESCAPE.replace_all(text, "$1")
    } else {
        text.into()
    }
}

/// Removes a terminal's colours, and replaces the no-break spaces of a mailer or a web page with plain ones.
pub fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    let text = text::strip_ansi(text);
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
}

/// A code fence, or what `grep` puts between groups.
pub fn is_break(text: &[u8]) -> bool {
    text.starts_with(b"```")
        || text.starts_with(b"~~~")
        || text.starts_with(b"{code")
        || text.starts_with(b"{noformat}")
        || text == b"--"
}

/// The name in the first line of `claude mcp get`, or in the title of a `/mcp` panel.
pub fn heading(text: &str) -> Option<&str> {
    let name = text.strip_suffix(':').or_else(|| text.strip_suffix(" MCP Server"))?;
    (!name.is_empty()
        && name.len() < 100
        && (!name.contains(' ') || name.starts_with("claude.ai ")))
    .then_some(name)
}

/// Splits a line in which a paste has run several entries together. A log inside a JSON string is not split.
pub fn split_collapsed(line: &str) -> Vec<&str> {
    pattern!(
        ENTRY = r#" [0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]{8,12}Z? \[|[ ,]\{"(?:error|debug)":""#
    );
    if line.len() < 100 || !(line.contains(" [") || line.contains("\"timestamp\"")) {
        return vec![line];
    }
    let is_array = line.contains("\"timestamp\"");
    let (mut pieces, mut from, mut counted, mut in_string) = (Vec::new(), 0, 0, false);
    for found in ENTRY.find_iter(line).filter(|found| is_array || found.as_str().ends_with('[')) {
        let passed = &line[counted..found.start()];
        in_string ^= (passed.matches('"').count() - passed.matches("\\\"").count()) % 2 == 1;
        counted = found.start();
        if !in_string {
            pieces.push(&line[from..found.start()]);
            from = found.start() + 1;
        }
    }
    pieces.push(&line[from..]);
    if pieces.len() == 1 { pieces } else { pieces.into_iter().flat_map(split_off_stderr).collect() }
}

/// Splits off stderr that follows an entry. Stderr has no prefix, so it is found by where the entry ends.
fn split_off_stderr(piece: &str) -> Vec<&str> {
    pattern!(END = r#"(?:"id":[0-9]+|metadata: undefined )\} ([^{ ])"#);
    let stderr = END.captures(piece).and_then(|found| found.get(1)).map(|first| first.start());
    stderr.map_or(vec![piece], |start| vec![&piece[..start - 1], &piece[start..]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wrapping_comes_off() {
        let entry = "2026-08-15 09:00:04 [warn] text";
        for prefix in [
            "",
            "> > ",
            "    ",
            "`",
            "212:",
            "logs/main.log:212:",
            "C:\\a b\\main1.log:",
            "main.log-3-",
            "  12\t",
        ] {
            assert_eq!(
                unquote(format!("{prefix}{entry}  ").as_bytes()),
                entry.as_bytes(),
                "{prefix}"
            );
        }
        assert_eq!(unquote(b"401: Unauthorized"), b"401: Unauthorized");
    }
}
