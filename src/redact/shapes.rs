//! Credentials that no config names, found by their looks and their surroundings.

use std::ops::Range;

use super::Certainty;
use crate::config::secrecy::{HIDDEN, holds_blank, is_credential_flag, logins, looks_random};
use crate::words::{is_credential, pattern};

/// Words that follow `token:` or `Bearer` in a message, and are no value.
const PLAIN_WORDS: &[&str] = &[
    "token",
    "tokens",
    "auth",
    "authentication",
    "authorization",
    "bearer",
    "basic",
    "expired",
    "invalid",
    "missing",
    "required",
    "undefined",
    "null",
    "none",
    "true",
    "false",
    "empty",
    "unauthorized",
    "forbidden",
    "revoked",
    "failed",
    "error",
    "header",
    "scheme",
    "credentials",
    "prefix",
    "format",
    "set",
    "unset",
    "realm",
    "redacted",
];

pub fn find(text: &str, least: Certainty) -> Vec<(Range<usize>, Certainty)> {
    let with = |certainty| move |range| (range, certainty);
    let mut found: Vec<_> = prefixed(text).into_iter().map(with(Certainty::Sure)).collect();
    if least < Certainty::Sure {
        found.extend(labelled(text).into_iter().chain(in_context(text)).map(with(Certainty::Labelled)));
    }
    if least == Certainty::Possible {
        found.extend(random(text).into_iter().map(with(Certainty::Possible)));
    }
    found
}

/// Tokens whose issuers mark them.
fn prefixed(text: &str) -> Vec<Range<usize>> {
    const PREFIXES: &[&str] = &[
        "sk-",
        "sk_live_",
        "sk_test_",
        "rk_live_",
        "ghp_",
        "gho_",
        "ghu_",
        "ghs_",
        "ghr_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "xoxp-",
        "xoxa-",
        "xoxc-",
        "xapp-",
        "AKIA",
        "ASIA",
        "AIza",
        "ya29.",
        "ntn_",
        "hf_",
        "npm_",
        "pypi-",
        "lin_api_",
        "ATATT",
        "sbp_",
        "figd_",
        "tvly-",
        "pplx-",
        "shpat_",
        "dop_v1_",
        "sntrys_",
        "sntryu_",
        "SG.",
        "eyJ",
    ];
    let is_token = |word: &&str| {
        let body =
            PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)).filter(|body| body.len() >= 12);
        body.is_some_and(|body| {
            body.contains(|c: char| c.is_ascii_digit()) || !body.contains(['-', '_', '.'])
        })
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).filter(is_token);
    words.map(|word| span(text, word.trim_end_matches('.'))).collect()
}

fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether what stands where a credential could is a placeholder, a name or an ordinary word.
fn is_harmless(value: &str) -> bool {
    let word = value.trim_matches(|c: char| !c.is_alphanumeric());
    let is_variable = word.contains('_') && word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_status = word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_placeholder = value.starts_with("${") && value.ends_with('}') && !value.contains(":-")
        || value.starts_with("%24%7B")
        || value.starts_with("$%7B");
    word.is_empty()
        || is_variable
        || is_status
        || is_placeholder
        || value == HIDDEN
        || holds_blank(value)
        || value == "<your"
        || PLAIN_WORDS.contains(&word.to_ascii_lowercase().as_str())
}

/// The value after a credential's name: `key=…`, `"token": "…"`, `--password …`, or `token …` in a sentence.
fn labelled(text: &str) -> Vec<Range<usize>> {
    pattern!(
        LABELLED = r#"(?x)
        (?<name> [A-Za-z_-][A-Za-z0-9_.-]* )
        (?: \\*["']? (?<gap> \x20* (?: [:=] | => ) \x20* | ["']?,\x20*["'] | \x20+ (?: (?: is | was | provided | received | used ) :? \x20+ )? ) )
        (?: \\*["'`] )? (?: (?i-u: bearer | basic | token ) \x20+ )? (?<value> [^\x20\t"'`\\] [^\x20\t"'`]* )"#
    );
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(hit) = LABELLED.captures_at(text, from) {
        let (Some(name), Some(gap), Some(value)) = (hit.name("name"), hit.name("gap"), hit.name("value"))
        else {
            break;
        };
        from = name.end();
        let is_flag = name.as_str().starts_with('-');
        if !(if is_flag { is_credential_flag(name.as_str()) } else { is_credential(name.as_str()) }) {
            continue;
        }
        // In a list of arguments, a comma stands between a flag and its value.
        if gap.as_str().contains(',') && !is_flag {
            continue;
        }
        let quote = text[gap.start()..value.start()].chars().rfind(|c| "\"'`".contains(*c));
        let rest = &text[value.start()..];
        let end = quote.map_or(value.len(), |quote| rest.find(quote).unwrap_or(rest.len()));
        let value = rest[..end].trim_end_matches(['\\', ',', ';', '.', ')']);
        let is_word = value.chars().all(|c| c.is_alphabetic() || "-_/:".contains(c)) || !value.is_ascii();
        let is_secret = match gap.as_str().trim() {
            _ if is_harmless(value) || value.starts_with(['{', '[', '(']) => false,
            _ if is_flag || gap.as_str().contains('=') => true,
            // `token: has expired` goes on as a sentence, and `password: swordfish` does not.
            ":" => quote.is_some() || !is_word || (value.is_ascii() && !rest[end..].starts_with(' ')),
            _ => {
                value.len() >= 6
                    && (!is_word || (quote.is_some() && value.len() >= 16))
                    && !value.contains("://")
                    && !value.starts_with('/')
            }
        };
        if is_secret {
            found.push(span(text, value));
        }
    }
    found
}

/// What follows `Bearer`, and the login and query values of a URL.
fn in_context(text: &str) -> Vec<Range<usize>> {
    pattern!(
        CONTEXT = r#"(?x)
          (?: (?i-u: bearer ) | Basic ) \x20+ ( [^\x20"'`,\\]{6,} )
                | [?&] [A-Za-z0-9_.-]+ = ( [^&\x20"'`)\\]{4,} )
        | -----BEGIN [A-Z\x20]* KEY----- ( .+ )"#
    );
    let values = CONTEXT.captures_iter(text).filter_map(|hit| hit.iter().skip(1).flatten().next());
    values
        .map(|value| value.range())
        .chain(logins(text))
        .filter(|value| !is_harmless(&text[value.clone()]))
        .collect()
}

/// Runs of characters that look generated.
fn random(text: &str) -> Vec<Range<usize>> {
    let is_id = |word: &str| word.starts_with("plugin_") || word.starts_with("ofid_");
    let mut found = Vec::new();
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=_-".contains(c));
    for run in runs.filter(|run| run.len() >= 12) {
        let words = run.split(['/', '=']);
        if is_base64(run) && !words.clone().any(is_id) {
            found.push(span(text, run));
        } else {
            let is_random = |word: &&str| {
                !is_id(word) && (is_uuid(word) || word.split(['_', '-', '+']).any(looks_random))
            };
            found.extend(words.filter(is_random).map(|word| span(text, word)));
        }
    }
    found
}

fn is_uuid(word: &str) -> bool {
    word.len() >= 36
        && word.split('-').map(str::len).collect::<Vec<_>>().windows(4).any(|parts| parts == [4, 4, 4, 12])
}

/// Base64 holds slashes and dashes, which cut it into pieces too short to judge. A path's pieces are words.
fn is_base64(run: &str) -> bool {
    let letters: String = run.chars().filter(char::is_ascii_alphanumeric).collect();
    let has = |class: fn(&u8) -> bool| letters.as_bytes().iter().any(class);
    let class = |byte: u8| (byte.is_ascii_lowercase(), byte.is_ascii_digit());
    let changes = letters.as_bytes().windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    letters.len() >= 20
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && (has(u8::is_ascii_digit) || looks_random(&letters))
        && (changes * 7 >= letters.len() * 2 || run.ends_with('=') || run.contains('+'))
}
