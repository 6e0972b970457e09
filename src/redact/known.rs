//! Values from the configs and the environment, in each form in which a log may repeat them.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::prelude::*;
use percent_encoding::percent_decode_str;

use super::Certainty;
use crate::config::secrecy::Secret;
use crate::words;

/// Shorter values, such as `1` and `true`, would shred the evidence.
const SHORTEST_CREDENTIAL: usize = 5;
const SHORTEST_OTHER: usize = 8;
/// A server may echo only the start of a key.
const ECHOED_START: usize = 8;
/// A long value is searched for in pieces of this size, up to a number of them.
const LONGEST: usize = 256;
const PIECES: usize = 16;
/// What a setting such as `AUTH_MODE` holds.
const SETTINGS: &[&str] = &[
    "false",
    "oauth",
    "oauth2",
    "token",
    "basic",
    "bearer",
    "api_key",
    "api-key",
    "apikey",
    "header",
    "password",
    "enabled",
    "disabled",
    "required",
    "optional",
    "default",
    "placeholder",
];

#[derive(Debug)]
pub struct Known {
    searcher: Option<AhoCorasick>,
    /// In order.
    forms: Vec<(String, Certainty)>,
}

impl Known {
    pub fn new(secrets: impl Iterator<Item = Secret>) -> Known {
        let mut forms: BTreeMap<String, Certainty> = BTreeMap::new();
        for Secret { value, is_credential } in secrets {
            let shortest = if is_credential { SHORTEST_CREDENTIAL } else { SHORTEST_OTHER };
            if value.len() >= shortest && !SETTINGS.contains(&value.to_ascii_lowercase().as_str()) {
                // A credential's file is named in paths, which must stay usable.
                let is_path = value.starts_with(['/', '~']) && value.contains('.') || value.contains(":\\");
                let certainty = if is_credential && !is_path && !is_plain_word(&value) {
                    Certainty::Sure
                } else {
                    Certainty::Possible
                };
                let starts = (0..value.len() - shortest + 1).step_by(LONGEST).take(PIECES);
                let pieces = starts
                    .map(|start| words::start_of(&value[words::start_of(&value, start).len()..], LONGEST));
                for form in pieces.flat_map(|piece| forms_of(piece, is_credential)) {
                    forms.entry(form).and_modify(|known| *known = certainty.max(*known)).or_insert(certainty);
                }
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let searcher =
            (!forms.is_empty()).then(|| builder.build(forms.keys()).expect("the configs' size is limited"));
        Known { searcher, forms: forms.into_iter().collect() }
    }

    pub fn find(&self, text: &str) -> Vec<(Range<usize>, Certainty)> {
        let in_word = |c: char| c.is_ascii_alphanumeric() || "+=_-%".contains(c);
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let mut hits: Vec<_> =
            searcher.find_overlapping_iter(text).map(|hit| (hit.range(), hit.pattern())).collect();
        if text.contains(['%', '\\']) {
            let (plain, origins) = unescape(text);
            let original =
                |hit: aho_corasick::Match| (origins[hit.start()]..origins[hit.end()], hit.pattern());
            hits.extend(searcher.find_overlapping_iter(&plain).map(original));
        }
        let is_letter = |c: char| c.is_ascii_alphabetic();
        hits.retain(|(hit, pattern)| {
            let is_inside = text[..hit.start].ends_with(is_letter) || text[hit.end..].starts_with(is_letter);
            !(is_inside && is_plain_word(&self.forms[pattern.as_usize()].0))
        });
        let whole = |(hit, pattern): (Range<usize>, aho_corasick::PatternID)| {
            let start = text[..hit.start].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
            let end = text.len() - text[hit.end..].trim_start_matches(in_word).len();
            (start..end, self.forms[pattern.as_usize()].1)
        };
        hits.into_iter().map(whole).chain(self.cut_short(text)).collect()
    }

    /// The start of a value at the end of a line that was cut, by its writer or as it was read.
    fn cut_short(&self, text: &str) -> Option<(Range<usize>, Certainty)> {
        let text = text.trim_end_matches([' ', '.', '…', '"', '}']);
        let opens_a_value = |end: &str| {
            let next = self.forms.get(self.forms.partition_point(|(form, _)| form.as_str() < end));
            next.is_some_and(|(form, _)| {
                form.starts_with(end) && !form.starts_with('/') && !form.contains(":/")
            })
        };
        let mut starts = text.len().saturating_sub(LONGEST)..=text.len().checked_sub(SHORTEST_CREDENTIAL)?;
        starts
            .find(|&start| text.get(start..).is_some_and(opens_a_value))
            .map(|start| (start..text.len(), Certainty::Possible))
    }
}

/// The text with its URL and string escapes undone, and for each byte of that where it stood. Encoders differ
/// in which characters they escape, so the forms of a value cannot be listed.
fn unescape(text: &str) -> (Vec<u8>, Vec<usize>) {
    let (mut plain, mut origins, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let hex = |from: usize, to: usize| u32::from_str_radix(text.get(at + from..at + to)?, 16).ok();
        let byte = |from: usize| Some((vec![u8::try_from(hex(from, from + 2)?).ok()?], from + 2));
        let escaped = match &text.as_bytes()[at..] {
            [b'%', ..] => byte(1),
            [b'\\', b'x', ..] => byte(2),
            [b'\\', b'u', ..] => hex(2, 6).and_then(char::from_u32).map(|c| (c.to_string().into_bytes(), 6)),
            [b'\\', mark, ..] if mark.is_ascii_punctuation() => Some((vec![*mark], 2)),
            _ => None,
        };
        let (bytes, length) = escaped.unwrap_or_else(|| (first.to_string().into_bytes(), first.len_utf8()));
        plain.extend(bytes);
        origins.resize(plain.len(), at);
        at += length;
    }
    origins.push(at);
    (plain, origins)
}

/// A password such as `postgres` is also part of names and of mcpwhy's own sentences. Hiding it there would
/// spoil them, and give it away.
fn is_plain_word(value: &str) -> bool {
    value.len() <= 8 && value.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn forms_of(value: &str, is_credential: bool) -> Vec<String> {
    let in_json = serde_json::Value::from(value).to_string();
    // A password is written encoded in a URL, and used decoded. A form's encoding has + for a space.
    let decoded = percent_decode_str(value).decode_utf8_lossy().into_owned();
    let mut forms = vec![value.to_owned(), value.replace(' ', "+"), in_json[1..in_json.len() - 1].to_owned()];
    forms.extend(Some(decoded.clone()).filter(|decoded| decoded.len() >= SHORTEST_CREDENTIAL));
    let start = words::start_of(value, ECHOED_START);
    if is_credential
        && value.len() >= 2 * ECHOED_START
        && start.contains(|c: char| c.is_ascii_digit())
        && !start.contains(['/', '.', ':'])
    {
        forms.push(start.to_owned());
    }
    // Inside a longer text, as in Basic authentication, base64 depends on where the value starts.
    for skipped in 0..3 {
        let bytes = decoded.as_bytes().get(skipped..).unwrap_or_default();
        let aligned = &bytes[..bytes.len() / 3 * 3];
        if aligned.len() >= 6 {
            forms.extend([BASE64_STANDARD.encode(aligned), BASE64_URL_SAFE.encode(aligned)]);
        }
    }
    forms
}
