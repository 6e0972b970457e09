//! Which parts of a config may be shown. A value is hidden by its place, whatever it looks like.
//!
//! It reads tokens rather than a tree, because broken JSON must be masked too.

mod blank;
pub mod labels;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use blank::holds_blank;
pub use value::{HIDDEN, Role, is_key_as_name, looks_random, mask_reference, mask_value};

use crate::words::{self, is_credential, pattern};

/// Characters shown on each side of the place that an excerpt points at.
const CONTEXT: usize = 60;
/// A broken file is searched for secrets this far from its start, and from each `mcpServers` past that.
const SEARCHED_BYTES: usize = 1 << 20;

/// A literal value from a config or the environment, to be masked wherever it reappears.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    pub value: String,
    /// Its name or place says so. Other values are hidden merely to be safe.
    pub is_credential: bool,
}

/// A string, a comment or a bare word that may be private.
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
        let is_key =
            !is_value && !in_array && decoded.is_some() && text[token.end()..].trim_start().starts_with(':');
        let content = decoded.unwrap_or_else(|| raw.trim_matches(['"', '“', '”', '\'']).to_owned());
        let is_setting = matches!(container, "env" | "headers");
        if is_key {
            key = words::start_of(&content, 100).to_owned();
            // People write a whole `NAME=value` or header as the key.
            let holds_value = is_setting && content.contains(['=', ':']);
            return holds_value.then_some(Value {
                span: token.range(),
                content,
                quoted,
                role: Role::Launch,
                in_launch: true,
            });
        }
        let role = match (container, key.as_str()) {
            _ if is_setting || !quoted || is_credential(&key) => Role::of_setting(&key),
            ("args", "") => Role::of_argument(&previous, &content),
            ("disabledMcpjsonServers", "")
            | (_, "command" | "url" | "cwd" | "type" | "transport" | "mcpServers") => Role::Launch,
            _ => Role::Private,
        };
        let in_launch = role != Role::Private || is_setting;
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

/// The values that masking hides in servers' settings, whichever quotes they stand in.
pub fn secrets(text: &str) -> Vec<Secret> {
    let mut secrets = quoted_secrets(text);
    if let Cow::Owned(straight) = super::syntax::straightened(text) {
        secrets.extend(quoted_secrets(&straight));
    }
    secrets
}

fn quoted_secrets(mut text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    while !text.is_empty() {
        let (searched, rest) = text.split_at(words::start_of(text, SEARCHED_BYTES).len());
        let launch = values(searched).filter(|value| value.in_launch && value.quoted);
        secrets.extend(launch.flat_map(|value| value::secrets(&value.content, value.role)));
        text = &rest[rest.find("\"mcpServers\"").unwrap_or(rest.len())..];
    }
    secrets
}

/// The same for the value of a variable or an option.
pub fn secrets_of_variable(name: &str, value: &str) -> Vec<Secret> {
    value::secrets(words::start_of(value, 1 << 14), Role::of_setting(name))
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
    fn a_credential_is_hidden_and_learnt_however_it_is_written() {
        for member in [
            r#""args": ["{\"password\":\"my Winter24\"}"]"#,
            r#""args": ["{'password': 'Winter24'}"]"#,
            r#""args": ["-c", "export PGPASSWORD=\"a Winter24\"; psql"]"#,
            r#""args": ["-c", "mysql -u root -p Winter24"]"#,
            r#""args": ["Server=db;Password = my Winter24;"]"#,
            r#""args": ["jdbc:x://h;password={a;Winter24}"]"#,
            r#""args": ["db", "admin", "Winter24!"]"#,
            r#""args": ["-pWinter24", "--pw", "Winter24", "-u", "app:Winter24"]"#,
            r#""args": ["--user", "app:Winter24", "--login=app:Winter24"]"#,
            r#""args": ["-u", "mcp-bot@example.com:Winter24"]"#,
            r#""args": ["--as", "app:Winter24"]"#,
            r#""args": ["--header", "x-tenant: Winter24", "--header=X-Team: Winter24"]"#,
            r#""env": {"DB": "host=${HOST} password=Winter24", "LOGIN": "${USER}:Winter24"}"#,
            r#""env": {"DB": "postgres://app:Winter24@${HOST}/x"}"#,
            r#""env": {"PASSWORD": "<Winter24>"}"#,
            r#""env": {"API_TOKEN=Winter24": ""}"#,
        ] {
            assert!(!mask(member).contains("Winter24"), "{}", mask(member));
            assert_eq!(mask(&mask(member)), mask(member));
            assert!(secrets(member).iter().any(|secret| secret.value.contains("Winter24")), "{member}");
        }
    }

    #[test]
    fn a_launchers_own_flags_hide_nothing() {
        let member = r#""args": ["-u", "server.py", "-p", "8080:80", "-p", "mcp-remote", "--user", "1000:1000", "--token-file", "a.txt"]"#;
        assert_eq!(mask(member), member);
    }

    #[test]
    fn a_setting_is_no_blank() {
        assert_eq!(
            ["insert-only", "<end>", "INSERT_KEY_HERE", "<api-key>"].map(holds_blank),
            [false, false, true, true]
        );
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
