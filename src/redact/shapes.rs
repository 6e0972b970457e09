//! Credentials that no config names, found by their looks and their surroundings.

use std::ops::Range;

use super::Certainty;
use crate::config::secrecy::labels::{Joint, Pair, logins, marks_credential, may_mark_credential, pairs};
use crate::config::secrecy::{HIDDEN, holds_blank, looks_random};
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
    "yes",
    "no",
];

pub fn find(text: &str, least: Certainty) -> Vec<(Range<usize>, Certainty)> {
    let with = |certainty| move |range| (range, certainty);
    let mut found: Vec<_> = prefixed(text).into_iter().map(with(Certainty::Sure)).collect();
    if least < Certainty::Sure {
        found.extend(labelled(text).map(with(Certainty::Labelled)).chain(in_context(text)));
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

fn is_variable(word: &str) -> bool {
    word.contains('_') && word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

/// Whether what stands where a credential could is a placeholder, a name or an ordinary word.
fn is_harmless(value: &str) -> bool {
    let word = value.trim_matches(|c: char| !c.is_alphanumeric());
    let is_status = word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_placeholder = value.starts_with("${") && value.ends_with('}') && !value.contains(":-")
        || value.starts_with("%24%7B")
        || value.starts_with("$%7B");
    word.is_empty()
        || is_variable(word)
        || is_status
        || is_placeholder
        || value == HIDDEN
        || holds_blank(value)
        || value == "<your"
        || PLAIN_WORDS.contains(&word.to_ascii_lowercase().as_str())
}

/// The value after a credential's name: `key=…`, `"token": "…"`, `--password …`, or `token …` in a sentence.
fn labelled(text: &str) -> impl Iterator<Item = Range<usize>> {
    pattern!(SENTENCE = r"^ [^ :=]*(?: |$)");
    let is_secret = |pair: &Pair| {
        let value = &text[pair.value.clone()];
        let is_word = value.chars().all(|c| c.is_alphabetic() || "-_/:".contains(c)) || !value.is_ascii();
        match pair.joint {
            _ if !marks_credential(pair.name, value) => false,
            Joint::Equals if is_variable(value) => !is_credential(value) && !holds_blank(value),
            _ if is_harmless(value) => false,
            _ if pair.name.starts_with('-') => true,
            Joint::Equals | Joint::Comma => true,
            // `token: has expired` goes on as a sentence, and `password: swordfish` does not.
            Joint::Colon => {
                pair.is_enclosed
                    || !is_word
                    || (value.is_ascii() && !SENTENCE.is_match(&text[pair.value.end..]))
            }
            Joint::Space => {
                let is_place = value.contains("://") || value.starts_with('/');
                value.len() >= 6 && (!is_word || (pair.is_enclosed && value.len() >= 16)) && !is_place
            }
        }
    };
    pairs(text, may_mark_credential, is_secret).into_iter().map(|pair| pair.value)
}

/// What follows `Bearer` or a label in another language, a private key, the login and query values of a URL, and the input that pydantic refused.
fn in_context(text: &str) -> impl Iterator<Item = (Range<usize>, Certainty)> {
    pattern!(
        CONTEXT = r#"(?x)
        (?: (?i-u: bearer ) | Basic ) \x20+ ( [^\x20"'`,\\]{6,} )
        | [?&] [A-Za-z0-9_.-]+ = (?<query> [^&\x20"'`)\\]{4,} )
        | input_value= '? (?<input> .+? ) '? (?: ,\x20input_type= | $ )
        | (?i: passwort | kennwort | schlüssel | mot\x20de\x20passe | contraseña | senha | wachtwoord | hasło | пароль
            | パスワード | キー | トークン | 密码 | 密碼 | 密钥 | 令牌 | 비밀번호 | 토큰 )
          \x20? [:=：] \x20* ( [A-Za-z]* [0-9!-+@_] [!-~]+ | [A-Za-z]{6,} [0-9!] )
        | -----BEGIN [A-Z\x20]* KEY----- ( .+ )"#
    );
    let value = |hit: regex::Captures| {
        let is_any_value = hit.name("query").or(hit.name("input")).is_some();
        let certainty = if is_any_value { Certainty::Possible } else { Certainty::Labelled };
        Some((hit.iter().skip(1).flatten().next()?.range(), certainty))
    };
    let all = CONTEXT
        .captures_iter(text)
        .filter_map(value)
        .chain(logins(text).map(|login| (login, Certainty::Labelled)));
    all.filter(|(value, _)| !is_harmless(&text[value.clone()]))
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
