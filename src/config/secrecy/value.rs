//! The private parts of one value.

use std::ops::Range;

use base64::prelude::*;

use super::Secret;
use super::blank::{is_blank, own_blanks};
use super::labels::{Joint, Pair, logins, marks_credential, may_mark_credential, pairs};
use crate::config::{Reference, references};
use crate::words::{self, is_credential, pattern};

pub const HIDDEN: &str = "[hidden]";

/// What a value's place says about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It holds a credential. Only references and a scheme such as `Bearer` may show.
    Credential,
    /// It may hold anything. Only references, and a path between them, may show.
    Private,
    /// A command, argument or URL. It shows, but for the parts that may be secret.
    Launch,
}

impl Role {
    /// Of a variable's or a header's value.
    pub fn of_setting(name: &str) -> Role {
        if is_credential(words::start_of(name, 100)) { Role::Credential } else { Role::Private }
    }

    pub fn of_argument(previous: &str, value: &str) -> Role {
        if previous.starts_with('-') && marks_credential(previous, value) {
            Role::Credential
        } else {
            Role::Launch
        }
    }
}

/// Whether a run of letters and digits looks generated rather than written.
pub fn looks_random(word: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    match word.len() {
        0..12 => false,
        _ if digits == word.len() => word.len() >= 16,
        _ if digits > 0 => word.len() >= 24 || changes * 4 >= word.len(),
        _ => word.len() >= 16 && changes * 5 >= word.len() * 2,
    }
}

/// Whether a variable's name is rather a key, which somebody typed between the braces.
pub fn is_key_as_name(name: &str) -> bool {
    name.split(['_', '-', '.']).any(|word| looks_random(word) && word.contains(|c: char| c.is_ascii_digit()))
}

/// The parts of a launch argument that may be secret, each with whether it surely is.
fn launch_parts(value: &str) -> Vec<(Range<usize>, bool)> {
    pattern!(
        PART = r#"(?x)
          [?&] [A-Za-z0-9_.-]+ = (?<query> [^&\x20"']+ )
        | ^ (?: --header= )? (?: (?: [A-Z] | x- ) [A-Za-z0-9-]+ : \x20* | [a-z-]+ : \x20+ )
            (?: (?i-u: bearer | basic | token ) \x20+ )? (?<header> [^/\\] .* )
        | (?i-u: bearer | basic ) \x20+ (?<bearer> [^\x20"']+ )
        | (?: ^ | \x20 ) -p (?<attached> [a-z]* [A-Z] [^\x20]* | [a-z]+ [0-9] [^\x20]* )"#
    );
    let part = |found: regex::Captures| {
        let is_sure = found.name("bearer").or(found.name("attached")).is_some();
        Some((found.iter().skip(1).flatten().next()?.range(), is_sure))
    };
    let mut parts: Vec<_> = logins(value).map(|login| (login, true)).collect();
    parts.extend(PART.captures_iter(value).filter_map(part));

    let is_variable =
        |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains(char::is_lowercase);
    let is_secret = |pair: &Pair| marks_credential(pair.name, &value[pair.value.clone()]);
    let accept = |pair: &Pair| match pair.joint {
        Joint::Equals => is_secret(pair) || is_variable(pair.name),
        Joint::Colon => is_secret(pair) && !value[pair.value.clone()].starts_with('/'),
        Joint::Comma | Joint::Space => pair.name.starts_with('-') && is_secret(pair),
    };
    for pair in pairs(value, |name| is_variable(name) || may_mark_credential(name), accept) {
        // A credential that is a whole argument's value may hold spaces and quotes.
        let is_whole = is_secret(&pair)
            && !pair.is_enclosed
            && pair.joint != Joint::Space
            && value.starts_with(pair.name);
        parts.push((pair.value.start..if is_whole { value.len() } else { pair.value.end }, is_secret(&pair)));
    }
    let after_user = value.find(':').map_or(0, |colon| colon + 1);
    let password = looks_like_password(&value[after_user..]).then_some(after_user..value.len());
    parts.extend(random_words(value).chain(password).map(|word| (word, false)));
    parts
}

/// A word in both cases and with a digit, which is no flag, path or package.
fn looks_like_password(value: &str) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    value.len() >= 8
        && classes.iter().all(|class| value.as_bytes().iter().any(class))
        && !value.starts_with('-')
        && !value.contains(['/', '\\', '.', ' ', '=', ':', '{'])
}

fn random_words(value: &str) -> impl Iterator<Item = Range<usize>> {
    pattern!(WORD = r"[A-Za-z0-9_+=-]{12,}");
    pattern!(UUID = r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    let is_random = |word: &str| {
        !word.starts_with("plugin_") && (word.split(['_', '-']).any(looks_random) || UUID.is_match(word))
    };
    // A script's path and a pinned version look random, and a pasted entry needs them.
    pattern!(
        PUBLIC = r"^(?:[A-Za-z]:|\$\{[A-Za-z_]+\})?[/\\][^=:?]*\.[a-z]{2,4}$|@(?:sha256:[0-9a-f]{64}|[0-9a-f]{40})$"
    );
    let mut random = WORD.find_iter(value).filter(move |word| is_random(word.as_str())).peekable();
    let public = random.peek().and_then(|_| PUBLIC.find(value)).map_or(value.len(), |public| public.start());
    random.map(|word| word.range()).filter(move |word| word.start < public)
}

/// The bytes of `value` to hide, in order, each with whether it surely is a credential.
fn private_parts(value: &str, role: Role) -> Vec<(Range<usize>, bool)> {
    pattern!(SCHEME = r"(?i-u)^(?:authorization: *)?(?:bearer|basic|token|bot)(?: +|$)");
    // The words of a path or an address.
    pattern!(PLAIN = r"^(?:[A-Za-z]{0,12}[0-9]?(?:[/\\._-]|:[/\\]|[:;]?$))*$");
    if is_blank(value) {
        return Vec::new();
    }
    let references = references(value);
    let candidates = match role {
        Role::Launch => launch_parts(value),
        _ => {
            vec![(SCHEME.find(value).map_or(0, |scheme| scheme.end())..value.len(), role == Role::Credential)]
        }
    };
    let mut private = vec![None; value.len()];
    for (range, sure) in candidates.into_iter().filter(|(range, _)| !is_blank(&value[range.clone()])) {
        private[range].iter_mut().for_each(|byte| *byte = (*byte).max(Some(sure)));
    }
    own_blanks(value).for_each(|blank| private[blank].fill(None));
    for reference in &references {
        private[reference.span.clone()].fill(None);
        if let Some(literal) = reference.literal.clone() {
            private[literal].fill(Some(role == Role::Credential || is_credential(&reference.name)));
        }
    }
    let mut parts = Vec::new();
    let mut start = 0;
    for run in private.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let range = start..start + run.len();
        start = range.end;
        let Some(sure) = run.iter().copied().max().flatten() else { continue };
        let text = &value[range.clone()];
        let is_default =
            references.iter().any(|reference| reference.literal.as_ref() == Some(&range)) && text.len() > 5;
        let is_glue = !references.is_empty()
            && (!text.contains(char::is_alphanumeric)
                || (!sure && !is_default && text.len() < 80 && PLAIN.is_match(text)));
        if !is_glue && text != HIDDEN {
            parts.push((range, sure));
        }
    }
    parts
}

pub fn mask_value(value: &str, role: Role) -> String {
    // What makes a credential unusable stays, so that its shape can still be judged.
    let is_defect = |c: char| c.is_whitespace() || "“”‘’\u{200b}".contains(c);
    let (mut masked, mut copied) = (String::new(), 0);
    for (range, _) in private_parts(value, role) {
        let part = &value[range.clone()];
        let is_edge = |c: char| is_defect(c) || (matches!(c, '<' | '>') && part.starts_with('<'));
        let core = part.trim_matches(is_edge);
        let lead = part.len() - part.trim_start_matches(is_edge).len();
        masked.push_str(&value[copied..range.start + lead]);
        if !core.is_empty() {
            masked.push_str(HIDDEN);
            masked.extend(
                core.chars().find(|&c| c != ' ' && is_defect(c)).map(|defect| format!("{defect}{HIDDEN}")),
            );
        }
        copied = range.start + lead + core.len();
    }
    masked + &value[copied..]
}

/// A reference as written, without a default that could be a secret.
pub fn mask_reference(value: &str, reference: &Reference) -> String {
    mask_value(&value[reference.span.clone()], Role::Private)
}

pub fn secrets(value: &str, role: Role) -> Vec<Secret> {
    let mut parts = private_parts(value, role);
    // A hidden part may be a URL or a JSON text with a credential inside.
    if !parts.is_empty() {
        parts.extend(launch_parts(value));
    }
    let names =
        references(value).into_iter().map(|reference| reference.name).filter(|name| is_key_as_name(name));
    let mut secrets: Vec<Secret> = names.map(|value| Secret { value, is_credential: true }).collect();
    for (range, is_credential) in parts {
        let part = value[range].trim().trim_matches(['<', '>']);
        let basic = BASE64_STANDARD.decode(part).ok().and_then(|login| String::from_utf8(login).ok());
        let password = basic
            .as_deref()
            .unwrap_or(part)
            .split_once(':')
            .map(|(_, password)| password)
            .filter(|_| is_credential);
        let lines = part.lines().filter(|_| part.contains('\n'));
        let forms = std::iter::once(part)
            .chain(password)
            .chain(lines)
            .filter(|form| references(form).is_empty() && !is_blank(form));
        secrets.extend(forms.map(|form| Secret { value: form.to_owned(), is_credential }));
    }
    secrets
}
