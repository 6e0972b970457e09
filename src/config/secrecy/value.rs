//! Masks one value of a config, and lists the secrets in it that must be hidden in logs too.

use std::ops::Range;

use base64::prelude::*;
use percent_encoding::percent_decode_str;

use super::blank::{is_blank, own_blanks};
use super::looks::{is_key_as_name, is_path};
use super::names::is_credential;
use super::role::{Role, after_scheme};
use super::secret::{HIDDEN, Private, Secret};
use super::{argument, labels};
use crate::base::text::{pattern, span};
use crate::config::runner::WordKind;
use crate::config::{Reference, references};

/// The bytes of `value` to hide, in order.
fn private_parts(value: &str, role: Role) -> Vec<Private> {
    // The words of a path or an address.
    pattern!(PLAIN = r"^(?:[A-Za-z]{0,12}[0-9]?(?:[/\\._-]|:[/\\]|[:;]?$))*$");
    if is_blank(value) {
        return Vec::new();
    }
    let candidates = match role {
        Role::Word(kind) => argument::private_parts(value, kind),
        _ => {
            let range = span(value, after_scheme(value));
            vec![Private { range, is_credential: role == Role::Credential }]
        }
    };
    // For each byte that is private, whether it is a credential's.
    let mut private = vec![None; value.len()];
    for part in candidates.into_iter().filter(|part| !is_blank(&value[part.range.clone()])) {
        private[part.range].fill(Some(part.is_credential));
    }
    own_blanks(value).for_each(|blank| private[blank].fill(None));
    let references = references(value);
    for reference in &references {
        private[reference.span.clone()].fill(None);
        if let Some(literal) = reference.literal.clone() {
            private[literal].fill(Some(role == Role::Credential || is_credential(&reference.name)));
        }
    }
    let is_default = |range: &Range<usize>| {
        references.iter().any(|reference| reference.literal.as_ref() == Some(range))
    };
    let is_glue = |Private { range, is_credential }: &Private| {
        let text = &value[range.clone()];
        let is_plain = !is_credential && text.len() < 80 && PLAIN.is_match(text);
        let is_harmless = if is_default(range) { is_plain && text.len() <= 5 } else { is_plain };
        !references.is_empty() && (is_harmless || !text.contains(char::is_alphanumeric))
    };
    let mut start = 0;
    let runs = private.chunk_by(|a, b| a.is_some() == b.is_some()).filter_map(|run| {
        start += run.len();
        Some(Private {
            range: start - run.len()..start,
            is_credential: run.iter().copied().max()??,
        })
    });
    runs.filter(|part| !is_glue(part) && &value[part.range.clone()] != HIDDEN).collect()
}

pub fn mask_value(value: &str, role: Role) -> String {
    // Stray white space and curly quotes stay visible, so that a masked credential can still be judged as
    // malformed.
    let is_defect = |c: char| c.is_whitespace() || "“”‘’\u{200b}".contains(c);
    let (mut masked, mut copied) = (String::new(), 0);
    for Private { range, .. } in private_parts(value, role) {
        let part = &value[range.clone()];
        let is_wrapping = |c: char| match c {
            '<' | '>' => part.starts_with('<'),
            '"' | '\'' => role == Role::Credential && part.starts_with(c) && part.ends_with(c),
            _ => false,
        };
        let is_edge = |c: char| is_defect(c) || is_wrapping(c);
        let core = part.trim_matches(is_edge);
        let lead = part.len() - part.trim_start_matches(is_edge).len();
        masked.push_str(&value[copied..range.start + lead]);
        if !core.is_empty() {
            masked.push_str(HIDDEN);
            let defect = core.chars().find(|&c| c != ' ' && is_defect(c));
            masked.extend(defect.map(|defect| format!("{defect}{HIDDEN}")));
        }
        copied = range.start + lead + core.len();
    }
    masked + &value[copied..]
}

/// A reference as written, without a default that could be a secret.
pub fn mask_reference(value: &str, reference: &Reference) -> String {
    mask_value(&value[reference.span.clone()], Role::Private)
}

pub fn secrets(value: &str, role: Role, place: Option<&str>) -> Vec<Secret> {
    let mut found: Vec<(String, bool)> = Vec::new();
    for Private { range, is_credential } in private_parts(value, role) {
        found.extend(forms(value[range].trim().trim_matches(['<', '>']), is_credential));
    }
    found.retain(|(form, _)| references(form).is_empty() && !is_blank(form));
    let placed = |(value, is_credential)| Secret {
        value,
        is_credential,
        place: place.map(str::to_owned),
        server: None,
    };
    let names = references(value).into_iter().map(|reference| reference.name);
    let keys = names.filter(|name| is_key_as_name(name)).map(Secret::credential);
    found.into_iter().map(placed).chain(keys).collect()
}

/// Returns a hidden text and the parts that a server may extract from it, such as a URL's password. The
/// flag says whether each is a credential.
fn forms(text: &str, is_credential: bool) -> Vec<(String, bool)> {
    pattern!(URL = r"^(?:[a-z][a-z0-9+.-]*:)+//(?:.*@)?([A-Za-z0-9.-]*)");
    // A URL or a path is not itself a credential, even under a name such as `TOKEN_URL` or `KEY_FILE`.
    let host = URL.captures(text).and_then(|found| found.get(1)).map(|host| host.as_str());
    let mut forms = vec![(text, is_credential && host.is_none() && !is_path(text))];
    if let Some(host) = host {
        let inner = argument::private_parts(text, WordKind::Value).into_iter();
        forms.extend(
            inner.map(|part| (&text[part.range], part.is_credential)).chain([(host, false)]),
        );
    }
    if text.contains(['=', ':', ' ']) {
        forms.extend(labels::values(text).into_iter().map(|range| (&text[range], true)));
    }
    let basic = BASE64_STANDARD.decode(text).ok().and_then(|login| String::from_utf8(login).ok());
    forms.extend(basic.as_deref().filter(|login| login.contains(':')).map(|login| (login, true)));
    let passwords: Vec<_> = forms
        .iter()
        .filter(|(_, is_credential)| *is_credential)
        .filter_map(|(login, _)| Some((login.split_once(':')?.1, true)))
        .collect();
    // A parser cuts a password that is not encoded, and its error repeats a piece as a host or a port.
    let pieces: Vec<_> = passwords
        .iter()
        .filter(|(it, _)| it.contains(['#', '/', '?', '@']))
        .flat_map(|(it, _)| it.split(['#', '/', '?', '@']))
        .map(|piece| (piece, true))
        .collect();
    // A password is written encoded in a URL, and used decoded.
    let with_decoded = |(form, is_credential): (&str, bool)| {
        let decoded = percent_decode_str(form).decode_utf8_lossy();
        let decoded = (decoded != form).then(|| decoded.into_owned());
        // An app password is shown in groups, and used without its spaces.
        let joined = (is_credential && form.contains(' ')).then(|| form.replace(' ', ""));
        decoded
            .into_iter()
            .chain(joined)
            .chain([form.to_owned()])
            .map(move |form| (form, is_credential))
    };
    forms.into_iter().chain(passwords).chain(pieces).flat_map(with_decoded).collect()
}
