//! Values from the configs and the environment, in each form in which a log may repeat them.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Certainty;
use crate::config::secrecy::Secret;
use crate::words;

/// Shorter values, such as `1` and `true`, would shred the evidence.
const SHORTEST_CREDENTIAL: usize = 5;
const SHORTEST_OTHER: usize = 8;
/// A server may echo only the start of a key.
const ECHOED_START: usize = 8;
/// Of a long value only this much is searched for. A match then runs on to the end of its word.
const LONGEST: usize = 256;
/// What a setting such as `AUTH_MODE` holds.
const SETTINGS: &[&str] = &[
    "false", "oauth", "oauth2", "token", "basic", "bearer", "api_key", "api-key", "apikey", "header",
    "password", "enabled", "disabled", "required", "optional", "default",
];
const IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Debug)]
pub struct Known {
    searcher: Option<AhoCorasick>,
    certainties: Vec<Certainty>,
}

impl Known {
    pub fn new(secrets: impl Iterator<Item = Secret>) -> Known {
        let mut forms: BTreeMap<String, Certainty> = BTreeMap::new();
        for Secret { value, is_credential } in secrets {
            let shortest = if is_credential { SHORTEST_CREDENTIAL } else { SHORTEST_OTHER };
            if value.len() >= shortest && !SETTINGS.contains(&value.to_ascii_lowercase().as_str()) {
                // A credential's file is named in paths, which must stay usable.
                let is_path = value.starts_with(['/', '~']) && value.contains('.') || value.contains(":\\");
                let certainty = if is_credential && !is_path { Certainty::Sure } else { Certainty::Possible };
                for form in forms_of(words::start_of(&value, LONGEST), is_credential) {
                    forms.entry(form).and_modify(|known| *known = certainty.max(*known)).or_insert(certainty);
                }
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let searcher =
            (!forms.is_empty()).then(|| builder.build(forms.keys()).expect("the configs' size is limited"));
        Known { searcher, certainties: forms.into_values().collect() }
    }

    pub fn find(&self, text: &str) -> Vec<(Range<usize>, Certainty)> {
        let in_word = |c: char| c.is_ascii_alphanumeric() || "+=_-%".contains(c);
        let hits = self.searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text));
        let whole = |hit: aho_corasick::Match| {
            let start = text[..hit.start()].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
            let end = text.len() - text[hit.end()..].trim_start_matches(in_word).len();
            (start..end, self.certainties[hit.pattern()])
        };
        hits.map(whole).collect()
    }
}

fn forms_of(value: &str, is_credential: bool) -> Vec<String> {
    let in_url = utf8_percent_encode(value, IN_A_URL).to_string();
    let in_json = serde_json::Value::from(value).to_string();
    let mut forms =
        vec![value.to_owned(), in_url.replace("%20", "+"), in_url, in_json[1..in_json.len() - 1].to_owned()];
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
        let bytes = value.as_bytes().get(skipped..).unwrap_or_default();
        let aligned = &bytes[..bytes.len() / 3 * 3];
        if aligned.len() >= 6 {
            forms.extend([BASE64_STANDARD.encode(aligned), BASE64_URL_SAFE.encode(aligned)]);
        }
    }
    forms
}
