//! The private parts of one value.

use std::ops::Range;

use super::Secret;
use crate::config::{Reference, references};
use crate::words::{is_credential, pattern};

pub const HIDDEN: &str = "[hidden]";

/// What a value's place says about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It holds a credential. Only references and a scheme such as `Bearer` may show.
    Credential,
    /// It may hold anything. Only references and plain words between them may show.
    Private,
    /// A command, argument or URL. It shows, but for the parts that may be secret.
    Launch,
}

/// Whether the argument after this one is a credential.
pub fn is_credential_flag(argument: &str) -> bool {
    let is_flag = argument.starts_with('-') && !argument.contains(['=', ' ']);
    let names_a_place =
        ["file", "path", "env", "url", "mode", "type", "server"].iter().any(|end| argument.ends_with(end));
    is_flag && (matches!(argument, "-p" | "-k" | "-u") || (is_credential(argument) && !names_a_place))
}

/// Whether a value is an example's blank, such as `<your token>` or `REPLACE_WITH_KEY`.
fn is_blank(value: &str) -> bool {
    pattern!(
        BLANK = r"(?ix-u) ^ (?: (?: bearer | basic | token ) \x20 )? (?:
          < [a-z][a-z0-9_.:/'\x20-]{2,80} >
        | (?: [a-z]{2,4} [_-] )? (?: your | replace | insert | paste | enter ) (?: [_\x20-] [a-z]{1,14} ){1,7}
        | changeme | x{4,} ) $"
    );
    BLANK.is_match(value) && !value.split(|c: char| !c.is_ascii_alphanumeric()).any(looks_random)
}

pattern!(OWN_BLANK = r"<(?:your|copy) [a-zA-Z' ]{1,40}>");

/// Whether a value is a blank, or holds one of those in mcpwhy's own fixes.
pub fn holds_blank(value: &str) -> bool {
    is_blank(value) || (value.contains('<') && OWN_BLANK.is_match(value))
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

/// The user and password in a URL, or in a database address such as `user:password@host:5432`. People leave
/// any character in such a password unescaped, so it runs to the last `@`.
pub fn logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    pattern!(
        LOGIN = r#"(?x)
        :// ( [^/:\x20"']* : [^\x20]+ | [^/\x20]+ ) @
        | (?: ^ | [=\x20"'] ) ( [A-Za-z0-9_.-]+ [:/] [^\x20/] [^\x20]* ) @
          (?: tcp\( | unix\( | // | localhost | [0-9]+ (?: \.[0-9]+ ){3} | [a-z][a-z0-9-]* (?: \.[a-z] | :[0-9]{2,5} (?: [/:] | $ ) ) )"#
    );
    let found = text.contains('@').then(|| LOGIN.captures_iter(text)).into_iter().flatten();
    found.filter_map(|hit| Some(hit.get(1).or(hit.get(2))?.range()))
}

/// The parts of a launch argument that may be secret, each with whether it surely is.
fn launch_parts(value: &str) -> Vec<(Range<usize>, bool)> {
    pattern!(
        PART = r#"(?x)
          [?&] [A-Za-z0-9_.-]+ = (?<query> [^&\x20"']+ )
        | ^ (?<header> [A-Za-z][A-Za-z0-9-]+ ) : \x20* (?: (?i-u: bearer | basic | token ) \x20+ )? (?<content> [^/\\] .* )
        | (?i-u: bearer | basic ) \x20+ (?<bearer> [^\x20"']+ )
        | (?<name> [A-Za-z_-][A-Za-z0-9_.-]* ) (?: \\?" \x20* : \x20* \\?" | = ["']? ) (?<setting> [^\x20"';]+ )
        | (?<flag> --[A-Za-z0-9-]+ ) \x20+ ["']? (?<operand> [^\x20"'-] [^\x20"']* )"#
    );
    pattern!(WORD = r"[A-Za-z0-9_+=-]{12,}");
    pattern!(UUID = r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    let mut parts: Vec<_> = logins(value).map(|login| (login, true)).collect();
    let mut from = 0;
    while let Some(found) = PART.captures_at(value, from) {
        let Some(part) = found.iter().flatten().last() else { break };
        let name =
            ["header", "name", "flag"].iter().find_map(|group| found.name(group)).map(|name| name.as_str());
        let named_secret = name
            .is_some_and(|name| is_credential(name) && (!name.starts_with('-') || is_credential_flag(name)));
        let is_variable = name.is_some_and(|name| !name.contains(|c: char| c.is_ascii_lowercase()));
        let is_header = found
            .name("header")
            .is_some_and(|name| name.as_str().starts_with(|c: char| c.is_ascii_uppercase()));
        if name.is_none() || named_secret || is_variable || is_header {
            // A credential that is a whole argument's value may hold spaces and quotes.
            let to_end = named_secret && found.name("name").is_some_and(|name| name.start() == 0);
            let end = if to_end { value.len() } else { part.end() };
            parts
                .push((part.start()..end, named_secret || (name.is_none() && found.name("query").is_none())));
            from = end;
        } else {
            from = part.start();
        }
    }
    let is_random = |word: &str| {
        !word.starts_with("plugin_") && (word.split(['_', '-']).any(looks_random) || UUID.is_match(word))
    };
    // A script's path and a pinned version look random, and a pasted entry needs them.
    pattern!(
        PUBLIC = r"^(?:[A-Za-z]:|\$\{[A-Za-z_]+\})?[/\\][^=:?]*\.[a-z]{2,4}$|@(?:sha256:[0-9a-f]{64}|[0-9a-f]{40})$"
    );
    let random = WORD.find_iter(value).filter(|word| is_random(word.as_str()));
    let is_public =
        |word: &regex::Match| PUBLIC.find(value).is_some_and(|public| public.start() <= word.start());
    parts.extend(random.filter(|word| !is_public(word)).map(|word| (word.range(), false)));
    parts
}

/// The bytes of `value` to hide, in order, each with whether it surely is a credential.
fn private_parts(value: &str, role: Role) -> Vec<(Range<usize>, bool)> {
    pattern!(SCHEME = r"(?i-u)^(?:authorization: *)?(?:bearer|basic|token|bot)(?: +|$)");
    pattern!(PLAIN = r#"^(?:[A-Za-z]{0,12}[0-9]?(?:[ /\\:._=,{}"-]|$))*$"#);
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
    OWN_BLANK.find_iter(value).for_each(|blank| private[blank.range()].fill(None));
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
        let core = part.trim_matches(is_defect);
        let lead = part.len() - part.trim_start_matches(is_defect).len();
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
    // A private value may be a URL or a JSON text with a credential inside.
    if role != Role::Launch && !parts.is_empty() && references(value).is_empty() {
        parts.extend(launch_parts(value));
    }
    let mut secrets = Vec::new();
    for (range, is_credential) in parts {
        let part = value[range].trim();
        let password = part.split_once(':').map(|(_, password)| password).filter(|_| is_credential);
        let lines = part.lines().filter(|_| part.contains('\n'));
        let forms = std::iter::once(part).chain(password).chain(lines);
        secrets.extend(forms.map(|form| Secret { value: form.to_owned(), is_credential }));
    }
    secrets
}
