//! Names the mistake in broken JSON as people make it. serde_json judges validity.

use std::borrow::Cow;
use std::ops::Range;

use super::flaw::{Flaw, FlawKind, Mistake};
use super::{Document, Json, Remedy};
use crate::base::text::{self, pattern};

/// The text with the spaces and quotes that JSON needs, where a mailer or its writer used others.
pub fn straightened(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for (sign, others, plain) in [
        ("\u{a0}\u{a0}", &['\u{a0}'][..], " "),
        ("\u{a0} ", &['\u{a0}'], " "),
        ("”:", &['“', '”'], "\""),
        ("“:", &['„', '“'], "\""),
        ("'command':", &['\''], "\""),
    ] {
        if text.contains(sign) {
            text = text.replace(others, plain).into();
        }
    }
    text
}

/// Whether an error stands on a line with bytes that were not UTF-8.
pub fn is_after_garbled_text(document: &Document, error: &serde_json::Error) -> bool {
    document
        .text
        .lines()
        .nth(error.line().saturating_sub(1))
        .is_some_and(|line| line.contains('\u{fffd}'))
}

pub fn explain(document: &Document, error: &serde_json::Error) -> Flaw {
    let text = &document.text;
    let at = if error.is_eof() {
        text.trim_end().len()
    } else {
        document.offset_of(error.line(), error.column())
    };
    let (before, rest) = (text[..at].trim_end(), &text[at..]);
    let reason = error.to_string();
    let says = |words: &str| reason.starts_with(words);
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let (at, mistake) = if text.trim().is_empty() {
        (0, Mistake::Empty)
    } else if text.starts_with("{\\rtf") {
        (0, Mistake::RichText)
    } else if text.trim_start().starts_with('"') {
        (0, Mistake::NoOuterBraces)
    } else if error.is_eof() {
        (at.saturating_sub(1), Mistake::Unclosed)
    } else if says("invalid escape") {
        let backslash = text[..at].rfind('\\').unwrap_or(at);
        (backslash, Mistake::SingleBackslash)
    } else if let Some(quote) = line.find(['“', '”', '‘', '’', '„']) {
        (line_start + quote, Mistake::CurlyQuotes)
    } else if says("control character") {
        let at = before.len().saturating_sub(1);
        (at, Mistake::BrokenString)
    } else if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
        (at, Mistake::Comment)
    } else if before.ends_with(',') && rest.starts_with(['}', ']']) {
        (before.len() - 1, Mistake::TrailingComma)
    } else if rest.starts_with('\'') {
        (at, Mistake::SingleQuotes)
    } else if rest.starts_with(['\u{a0}', '\u{200b}', '\u{feff}', '\u{3000}']) {
        (at, Mistake::InvisibleCharacter)
    } else if rest.starts_with("```") {
        (at, Mistake::CodeFence)
    } else if says("trailing characters") {
        (at, Mistake::TextAfterEnd)
    } else if says("expected `,`") && rest.starts_with(['"', '{']) {
        (before.len().saturating_sub(1), Mistake::MissingComma)
    } else if says("expected `,`") && rest.starts_with(['}', ']']) {
        (at, Mistake::MismatchedBrackets)
    } else if says("expected `:`") {
        (at, Mistake::MissingColon)
    } else {
        (at, Mistake::Other)
    };
    let at = text::start_of(text, at).len();
    let remedy = mended(text).map(|_| Remedy::Syntax);
    Flaw { remedy, ..document.flaw(at, FlawKind::NotJson(mistake)) }
}

/// The text as valid JSON, if each of its mistakes has one plain mend. A bracket may be
/// missing anywhere, so that mistake is left.
pub fn mended(text: &str) -> Option<String> {
    const MISTAKES: usize = 100;
    let mut document = Document::new("", text);
    for _ in 0..MISTAKES {
        let Err(error) = Json::parse(&document.text) else { return Some(document.text) };
        let (span, replacement) = plain_mend(&document, &error).filter(|_| text.len() < 1 << 24)?;
        let mut text = document.text;
        text.replace_range(span, &replacement);
        document = Document::new("", text);
    }
    None
}

fn plain_mend(document: &Document, error: &serde_json::Error) -> Option<(Range<usize>, String)> {
    pattern!(CURLY = r#"^[“„”"]([^“„”"\n]*)[“”"]"#);
    pattern!(WINDOWS_PATH = r#"^(?:[^"\\\n]*=)?(?:[A-Za-z]:|\.|%[A-Za-z]+%)\\[^"\n]*[^"\\\n]""#);
    pattern!(NETWORK_PATH = r"[;,= ]\\\\");
    let text = &document.text;
    let at = document.offset_of(error.line(), error.column());
    let (before, rest, reason) = (text[..at].trim_end(), &text[at..], error.to_string());
    let odd_space = rest.chars().next().filter(|c| ['\u{a0}', '\u{200b}', '\u{3000}'].contains(c));
    if text.trim_start().starts_with('"') {
        Some((0..text.len(), format!("{{{}}}{}", text.trim_end(), &text[text.trim_end().len()..])))
    } else if error.is_eof() {
        None
    } else if reason.starts_with("invalid escape") {
        // Every backslash of the path is meant as one, also that of `\new`.
        let start = text[..at].rfind('"')? + 1;
        let path = WINDOWS_PATH.find(&text[start..])?.as_str();
        // Where no name stands before two of them, they may open a network path or be an escape.
        (!NETWORK_PATH.is_match(path)).then_some(())?;
        Some((start..start + path.len(), path.replace(r"\\", "\\").replace('\\', r"\\")))
    } else if let Some(found) = CURLY.captures(rest).filter(|_| !rest.starts_with('"')) {
        Some((at..at + found[0].len(), format!("\"{}\"", &found[1])))
    } else if let Some(length) =
        comment_at(text, at).filter(|_| !reason.starts_with("control character"))
    {
        let gap = if rest.starts_with("/*") { " " } else { "" };
        Some((before.len()..at + length, gap.to_owned()))
    } else if before.ends_with(',') && rest.starts_with(['}', ']']) {
        Some((before.len() - 1..before.len(), String::new()))
    } else if let Some(space) = odd_space {
        Some((at..at + space.len_utf8(), " ".to_owned()))
    } else {
        // Within a line, a missing comma may be a missing colon or a stray quote.
        let is_new_line = text[before.len()..at].contains('\n');
        (reason.starts_with("expected `,`") && rest.starts_with('"') && is_new_line)
            .then(|| (before.len()..before.len(), ",".to_owned()))
    }
}

/// The length of the comment that starts at an offset. After a stray quote, `#` or `//` may be part
/// of a value, so a comment must stand apart and leave no quote open.
fn comment_at(text: &str, at: usize) -> Option<usize> {
    pattern!(COMMENT = r"^(?:(?://|#)[^\r\n]*|/\*(?s:.*?)\*/)");
    let stands_apart =
        at == 0 || text[..at].ends_with(|c: char| c.is_whitespace() || ",{[".contains(c));
    let comment = COMMENT.find(&text[at..])?.as_str();
    (stands_apart && comment.matches('"').count().is_multiple_of(2)).then_some(comment.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_goes_and_a_value_that_looks_like_one_stays() {
        assert_eq!(mended("{ // ours\n\"a\": 1 /* one */\n}").unwrap(), "{\n\"a\": 1 \n}");
        for text in [
            "{\"a\": \"b\"#c\",\n\"d\": 1}",
            "{\"a\": \"b\" #c\",\n\"d\": 1}",
            "{\"a\": 3/* s */0}",
        ] {
            assert_eq!(mended(text), None, "{text}");
        }
    }

    #[test]
    fn each_usual_mistake_is_named_where_it_stands() {
        for (text, mistake, line, column) in [
            ("{\n  \"a\": 1,\n}", Mistake::TrailingComma, 2, 9),
            ("{\"a\": [1,]}", Mistake::TrailingComma, 1, 9),
            ("{\n  // note\n  \"a\": 1}", Mistake::Comment, 2, 3),
            ("{\"a\": “b”}", Mistake::CurlyQuotes, 1, 7),
            ("{\"é\": \"C:\\Users\"}", Mistake::SingleBackslash, 1, 10),
            ("{\"a\": \"b\"\n \"c\": 1}", Mistake::MissingComma, 1, 9),
            ("\"mcpServers\": {}", Mistake::NoOuterBraces, 1, 1),
            ("{}\n{}", Mistake::TextAfterEnd, 2, 1),
            ("{\"a\": {}", Mistake::Unclosed, 1, 8),
            ("{\u{a0}\"a\": 1}", Mistake::InvisibleCharacter, 1, 2),
        ] {
            let flaw = explain(&Document::new("f", text), &Json::parse(text).unwrap_err());
            assert_eq!(flaw.kind, FlawKind::NotJson(mistake), "{text}");
            assert_eq!((flaw.excerpt.line, flaw.excerpt.column), (line, column), "{text}");
        }
    }
}
