//! Values that their surroundings mark: `name=value` in its many spellings, and the login in an address.
//! Launch arguments and log lines are both read with these.

use std::ops::Range;

use super::HIDDEN;
use crate::words::{is_credential, pattern};

/// What stands between a name and its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `=`, `=>`, or the end of an XML tag.
    Equals,
    Colon,
    /// In a list of arguments, or a pair.
    Comma,
    Space,
}

#[derive(Debug)]
pub struct Pair<'a> {
    pub name: &'a str,
    pub joint: Joint,
    /// Quotes or brackets show where the value ends.
    pub is_enclosed: bool,
    pub value: Range<usize>,
}

/// Flags that take `USER:PASSWORD`, as well as a bare user or Docker's `1000:1000`.
const LOGIN_FLAGS: &[&str] = &["-u", "--user", "--proxy-user", "--login", "--basic", "--account"];

/// Whether a credential may follow this name or flag.
pub fn may_mark_credential(name: &str) -> bool {
    name.len() == 2 || name == "PWD" || LOGIN_FLAGS.contains(&name) || is_credential(name)
}

/// Whether `value`, after this name or flag, is a credential.
pub fn marks_credential(name: &str, value: &str) -> bool {
    // Launchers have these letters too: `npx -p PACKAGE`, `docker run -p PORT`, `python -u SCRIPT`.
    pattern!(NO_SECRET = r"^(?:-|[0-9]{1,5}$|[0-9]+(?:[.:][0-9]+)+$|@[a-z0-9-]+/|[a-z-]*mcp[a-z-]*(?:@|$))");
    pattern!(USER_AND_GROUP = r"^[0-9]{1,5}:[0-9]{1,5}$");
    const PLACES: [&str; 7] = ["file", "path", "env", "url", "mode", "type", "server"];
    match name {
        // In a shell it is the working folder, and in an ODBC connection string the password.
        "PWD" => !value.starts_with(['/', '$']) && !value.contains(":\\") && !value.contains(":/"),
        "-p" | "-k" => !NO_SECRET.is_match(value),
        _ if LOGIN_FLAGS.contains(&name) => {
            let is_login = |(_, rest): (&str, &str)| !rest.starts_with(['/', '\\']);
            value.split_once(':').is_some_and(is_login) && !USER_AND_GROUP.is_match(value)
        }
        _ if name.starts_with('-') => {
            !name.contains(['=', ' ']) && is_credential(name) && !PLACES.iter().any(|end| name.ends_with(end))
        }
        _ => is_credential(name),
    }
}

/// The pairs that `accept` takes, of those whose name `is_wanted`. None lies inside another's value.
pub fn pairs<'a>(
    text: &'a str,
    is_wanted: impl Fn(&str) -> bool,
    accept: impl Fn(&Pair) -> bool,
) -> Vec<Pair<'a>> {
    pattern!(NAME = r"[A-Za-z_-][A-Za-z0-9_.-]*");
    let mut found: Vec<Pair> = Vec::new();
    for name in NAME.find_iter(text) {
        if found.last().is_none_or(|last| last.value.end <= name.start()) && is_wanted(name.as_str()) {
            found.extend(pair(text, name.range()).filter(&accept));
        }
    }
    found
}

fn pair(text: &str, name: Range<usize>) -> Option<Pair<'_>> {
    pattern!(
        LEAD = r#"(?x) ^ (?: \\*["'] )?
        (?: (?<equals> [\x20\t]* =>? ) | (?<tag> > ) | (?<colon> [\x20\t]* : ) | (?<comma> , )
          | [\x20\t]+ (?: (?: is | was | provided | received | used ) :? \x20 )? ) [\x20\t]*
        (?: (?: [A-Za-z]* \( | \[ )? b? \\* (?<open> ["'`] ) | (?<bracket> [\[({] ) )?
        (?: (?i-u: bearer | basic | token | bot | api-?key | ssws ) \x20+ )?"#
    );
    // Google shows an app password in four groups, and people keep the spaces.
    pattern!(APP_PASSWORD = r"^[a-z]{4}(?: [a-z]{4}){3}(?-u:\b)");
    let lead = LEAD.captures(&text[name.end..])?;
    let (before, start) = (&text[..name.start], name.end + lead.get(0)?.len());
    let (has, rest) = (|group| lead.name(group).is_some(), &text[start..]);
    let joint = match () {
        () if has("equals") || has("tag") => Joint::Equals,
        () if has("colon") => Joint::Colon,
        () if has("comma") => Joint::Comma,
        () => Joint::Space,
    };
    let close = match lead.name("open").or(lead.name("bracket")).map(|open| open.as_str()) {
        _ if has("tag") => Some(Some("</").filter(|close| before.ends_with('<') && rest.contains(close))?),
        // An object's members are pairs of their own, and a bracket in a sentence is a remark.
        Some("{" | "(") if joint != Joint::Equals || rest.starts_with(['"', '\'', ' ']) => return None,
        Some("[") if joint == Joint::Space || text[start - 1..].starts_with(HIDDEN) => return None,
        Some("{") => Some("}"),
        Some("(") => Some(")"),
        Some("[") => Some("]"),
        // In a connection string a value may hold spaces.
        None if joint == Joint::Equals && before.ends_with(';') => Some(";"),
        quote => quote,
    };
    let is_escaped = |end: usize| !lead[0].contains('\\') && rest[..end].ends_with('\\');
    let end = match close {
        Some(close) => rest.match_indices(close).map(|(end, _)| end).find(|&end| !is_escaped(end)),
        None if text[name.clone()].to_ascii_lowercase().contains("pass") && APP_PASSWORD.is_match(rest) => {
            APP_PASSWORD.find(rest).map(|password| password.end())
        }
        None if before.ends_with(['?', '&']) => rest.find(['&', ' ', '"', '\'']),
        None => rest.find([' ', '\t', '"', '\'', '`']),
    };
    let trailer: &[char] = if close.is_some() { &['\\'] } else { &['\\', ',', ';', '.', ')'] };
    let value = rest[..end.unwrap_or(rest.len())].trim_end_matches(trailer);
    let is_in_list =
        text[name.clone()].starts_with('-') || before.trim_end_matches(['\'', '"', 'b']).ends_with('(');
    let is_pair = !value.is_empty() && (joint != Joint::Comma || (has("open") && is_in_list));
    is_pair.then(|| Pair {
        name: &text[name],
        joint,
        is_enclosed: close.is_some(),
        value: start..start + value.len(),
    })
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
