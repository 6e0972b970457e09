//! Which parts of a config may be shown. A value is hidden by its place, whatever it looks like.
//!
//! It reads tokens rather than a tree, because broken JSON must be masked too.

mod value;

use std::ops::Range;

pub use value::{
    HIDDEN, Role, holds_blank, is_credential_flag, logins, looks_random, mask_reference, mask_value,
};

use crate::words::{self, is_credential, pattern};

/// Characters shown on each side of the place that an excerpt points at.
const CONTEXT: usize = 60;
/// A broken file is searched for secrets only this far.
const SEARCHED_BYTES: usize = 1 << 20;

/// A literal value from a config or the environment, to be masked wherever it reappears.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    pub value: String,
    /// Its name or place says so. Other values are hidden merely to be safe.
    pub is_credential: bool,
}

/// A string, a comment or a bare word that is not a key.
struct Value {
    span: Range<usize>,
    content: String,
    quoted: bool,
    role: Role,
    /// It stands where a server's settings do.
    in_launch: bool,
}

fn values(text: &str) -> impl Iterator<Item = Value> {
    pattern!(TOKEN = r#""(?:[^"\\\n]|\\.)*"?|//[^\n]*|[{}\[\],:]|[^"{}\[\],: \t\r\n]+"#);
    let mut containers: Vec<(String, bool)> = Vec::new();
    let (mut key, mut previous) = (String::new(), String::new());
    let mut after_colon = false;
    TOKEN.find_iter(text).filter_map(move |token| {
        let raw = token.as_str();
        let is_value = std::mem::replace(&mut after_colon, raw == ":");
        match raw {
            "{" | "[" => containers.push((std::mem::take(&mut key), raw == "[")),
            "}" | "]" => drop(containers.pop()),
            "," => key.clear(),
            _ => {}
        }
        if matches!(raw, "{" | "[" | "}" | "]" | "," | ":" | "true" | "false" | "null") {
            return None;
        }
        let quoted = raw.starts_with('"');
        let decoded: Option<String> = serde_json::from_str(raw).ok().filter(|_| quoted);
        let (container, in_array) =
            containers.last().map_or(("", false), |(key, array)| (key.as_str(), *array));
        if !is_value && !in_array && decoded.is_some() && text[token.end()..].trim_start().starts_with(':') {
            key = decoded.unwrap_or_default();
            return None;
        }
        let role = match (container, key.as_str()) {
            _ if is_credential(words::start_of(&key, 100)) => Role::Credential,
            _ if !quoted => Role::Private,
            ("env" | "headers", _) => Role::Private,
            ("disabledMcpjsonServers", "") => Role::Launch,
            ("args", "") if is_credential_flag(&previous) => Role::Credential,
            ("args", "") | (_, "command" | "url" | "cwd" | "type" | "transport" | "mcpServers") => {
                Role::Launch
            }
            _ => Role::Private,
        };
        let in_launch = role != Role::Private || matches!(container, "env" | "headers");
        let content = decoded.unwrap_or_else(|| raw.trim_matches(['"', '“', '”', '\'']).to_owned());
        previous = words::start_of(&content, 100).to_owned();
        Some(Value { span: token.range(), content, quoted, role, in_launch })
    })
}

impl Value {
    fn masked(&self, raw: &str) -> String {
        let masked = mask_value(&self.content, self.role);
        if masked == self.content {
            raw.to_owned()
        } else if self.quoted {
            serde_json::Value::from(masked).to_string()
        } else if raw.starts_with("//") {
            format!("// {HIDDEN}")
        } else if raw.parse::<f64>().is_ok() {
            "0".to_owned()
        } else {
            // Stray quotes stay, since they may be the mistake that an excerpt points at.
            let is_quote = |c: &char| "“”‘’„'".contains(*c);
            let (open, close) =
                (raw.chars().next().filter(is_quote), raw.chars().next_back().filter(is_quote));
            open.into_iter().chain(HIDDEN.chars()).chain(close).collect()
        }
    }
}

/// `text` with its private values hidden and its lines unchanged, and where `focus` ends up in it.
fn mask_around(text: &str, focus: usize) -> (String, Range<usize>) {
    let (mut masked, mut copied) = (String::new(), 0);
    let mut moved = None;
    for value in values(text) {
        let start = masked.len() + value.span.start - copied;
        if focus < value.span.start {
            moved.get_or_insert_with(|| masked.len() + focus - copied..masked.len() + focus - copied);
        }
        let raw = &text[value.span.clone()];
        masked.push_str(&text[copied..value.span.start]);
        masked.push_str(&value.masked(raw));
        copied = value.span.end;
        if value.span.contains(&focus) {
            let exact = if masked[start..] == *raw { focus - value.span.start } else { 0 };
            moved = Some(start + exact..if exact > 0 { start + exact } else { masked.len() });
        }
    }
    let moved = moved.unwrap_or_else(|| masked.len() + focus - copied..masked.len() + focus - copied);
    masked.push_str(&text[copied..]);
    (masked, moved)
}

/// `text` with its private values hidden. Valid JSON stays valid, with every line in its place.
pub fn mask(text: &str) -> String {
    mask_around(text, text.len()).0
}

/// The masked line at `focus`, cut to a readable length, and the bytes of it to point at.
pub fn excerpt(text: &str, focus: usize, needle: Option<&str>) -> (String, Range<usize>) {
    let (masked, moved) = mask_around(text, focus.min(text.len()));
    let start = words::start_of(&masked, moved.start).len();
    let rest = masked[start..].lines().next().unwrap_or_default();
    let found = needle.and_then(|needle| Some((rest.find(needle)?, needle.len())));
    let quoted = || rest.strip_prefix('"')?.find('"').map(|end| end + 2);
    let whole = moved.len().max(quoted().unwrap_or_else(|| rest.chars().next().map_or(0, char::len_utf8)));
    let (skip, length) = found.unwrap_or((0, whole));
    let before = masked[..start + skip].rsplit('\n').next().unwrap_or_default();
    let pointed = words::start_of(&rest[skip..], length.min(2 * CONTEXT));
    let after = &rest[skip + pointed.len()..];

    let cut = before.char_indices().rev().nth(CONTEXT).map(|(at, _)| format!("...{}", &before[at..]));
    let before = cut.unwrap_or_else(|| before.to_owned());
    let shown = words::start_of(after, CONTEXT);
    let more = if shown.len() < after.len() { "..." } else { "" };
    (format!("{before}{pointed}{shown}{more}"), before.len()..before.len() + pointed.len())
}

/// The values that masking hides in servers' settings.
pub fn secrets(text: &str) -> Vec<Secret> {
    let launch =
        values(words::start_of(text, SEARCHED_BYTES)).filter(|value| value.in_launch && value.quoted);
    launch.flat_map(|value| value::secrets(&value.content, value.role)).collect()
}

/// The same for the value of a variable or an option.
pub fn secrets_of_variable(name: &str, value: &str) -> Vec<Secret> {
    value::secrets(
        words::start_of(value, 1 << 14),
        if is_credential(name) { Role::Credential } else { Role::Private },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masking_keeps_names_references_and_lines() {
        let entry = r#"{"command": "npx",
            "args": ["-y", "pkg", "--token", "abc", "--header", "X-Key: def", "https://u:ghi@h/p?k=jkl"],
            "env": {"A": "mno", "B": "Bearer ${B:-pqrstu}", "N": 1234}, "oauth": {"clientSecret": "stu"}}"#;
        let masked = mask(entry);
        assert_eq!(
            masked,
            r#"{"command": "npx",
            "args": ["-y", "pkg", "--token", "[hidden]", "--header", "X-Key: [hidden]", "https://[hidden]@h/p?k=[hidden]"],
            "env": {"A": "[hidden]", "B": "Bearer ${B:-[hidden]}", "N": 0}, "oauth": {"clientSecret": "[hidden]"}}"#
        );
        assert_eq!(mask(&masked), masked);
    }

    #[test]
    fn a_password_in_an_address_is_hidden_whatever_it_holds() {
        let launch = |value| mask_value(value, Role::Launch);
        assert_eq!(launch("postgres://app:a/b#c@d?e@db:5432/x"), "postgres://[hidden]@db:5432/x");
        assert_eq!(launch("app:a/b@tcp(db:3306)/x"), "[hidden]@tcp(db:3306)/x");
        assert_eq!(launch("app/tiger@db:1521/x"), "[hidden]@db:1521/x");
        for package in [
            "@scope/name@1.2.3",
            "example.com/a/b@latest",
            "npm:name@next",
            "/opt/a1b2c3d4e5f6a7b8/server.js",
            "git+https://example.com/a@main",
        ] {
            assert_eq!(launch(package), package);
        }
    }

    #[test]
    fn broken_json_gives_nothing_away() {
        for line in [
            r#""TOKEN: "hunter2","#,
            r#""TOKEN" "hunter2""#,
            r#""TOKEN": hunter2:hunter2"#,
            r#""TOKEN": “hunter2”,"#,
            r#"'TOKEN': 'hunter2'"#,
            r#"// "TOKEN": "hunter2""#,
            r#""TOKEN": "hunter2"#,
            r#""TOKEN": "C:\hunter2""#,
        ] {
            assert!(!mask(line).contains("hunter2"), "{}", mask(line));
        }
    }

    #[test]
    fn an_excerpt_points_at_the_reference_after_masking() {
        let line = r#"{"env": {"A": "a-long-literal-value", "B": "x9/${B}"}}"#;
        let (text, highlight) = excerpt(line, line.find("${B}").unwrap(), Some("${B}"));
        assert_eq!(&text[highlight], "${B}");
        assert!(!text.contains("literal"));
    }
}
