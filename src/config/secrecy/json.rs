//! The private values of a config's text. It reads tokens rather than a tree, because broken JSON
//! and fragments must be masked too.

use std::borrow::Cow;
use std::ops::Range;

use super::free_text::looks_secret;
use super::looks::is_key_as_name;
use super::names::is_credential;
use super::role::{Role, RoleReader};
use super::secret::{HIDDEN, Secret};
use super::value::{self, mask_value};
use crate::base::{limits, text};
use crate::config::runner::WordKind;
use crate::config::syntax;

/// Characters shown on each side of the place that an excerpt points at.
const CONTEXT: usize = 60;
/// The objects whose members are settings under names of the user's choosing.
const SETTINGS: &[&str] = &["env", "headers", "options", "userConfig"];
/// The deepest nesting of objects and lists that is tracked.
const DEPTH: usize = 64;

/// Strings, comments, punctuation and bare words. A string ends with its line at the latest.
#[derive(Clone)]
struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.text[self.at..].trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes {
            [] => return None,
            [b'{' | b'}' | b'[' | b']' | b',' | b':', ..] => 1,
            [b'"', ..] => string_length(bytes),
            [b'/', b'/', ..] => memchr::memchr(b'\n', bytes).unwrap_or(bytes.len()),
            _ => rest
                .find(|c: char| "\"{}[],:".contains(c) || c.is_ascii_whitespace())
                .unwrap_or(rest.len()),
        };
        self.at = self.text.len() - rest.len() + length;
        Some(&rest[..length])
    }
}

fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]) {
        at += found;
        match &bytes[at..] {
            [b'"', ..] => return at + 1,
            [b'\n', ..] => return at,
            [_, b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn content(raw: &str) -> Cow<'_, str> {
    let decoded = raw.contains('\\').then(|| serde_json::from_str::<String>(raw).ok()).flatten();
    let quotes: &[char] = if raw.starts_with('"') && raw.ends_with('"') {
        &['"']
    } else {
        &['"', '“', '”', '\'']
    };
    decoded.map_or_else(|| raw.trim_matches(quotes).into(), Cow::Owned)
}

/// An object or a list that is open.
#[derive(Default)]
struct Container<'a> {
    key: &'a str,
    is_list: bool,
    items: usize,
    /// An object's `command`, once it has been seen or looked for.
    command: Option<&'a str>,
    roles: RoleReader,
}

/// A string, a comment or a bare word that may be private.
struct Value<'a> {
    raw: &'a str,
    role: Role,
    /// The value's field, such as `env.TOKEN`, if it is one of a server's settings.
    place: Option<String>,
    /// The name of the entry under `mcpServers` that holds the value, if any.
    server: Option<&'a str>,
}

struct Values<'a> {
    tokens: Tokens<'a>,
    open: Vec<Container<'a>>,
    key: &'a str,
    is_after_colon: bool,
}

fn values(text: &str) -> Values<'_> {
    Values { tokens: Tokens { text, at: 0 }, open: Vec::new(), key: "", is_after_colon: false }
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        loop {
            let raw = self.tokens.next()?;
            let is_value = std::mem::replace(&mut self.is_after_colon, raw == ":");
            match raw {
                "{" | "[" => self.enter(raw == "["),
                "}" | "]" => drop(self.open.pop()),
                "," => self.key = "",
                ":" | "true" | "false" | "null" => {}
                _ if is_value || !self.is_key(raw) => return Some(self.value(raw)),
                _ => {
                    self.key = text::start_of(raw.trim_matches('"'), 100);
                    // People write a whole `NAME=value` or header as the key.
                    if self.is_in_settings() && raw.contains(['=', ':']) {
                        let place = Some(place_of_setting(self.container_key(), self.key));
                        return Some(Value {
                            raw,
                            role: Role::Word(WordKind::Value),
                            place,
                            server: self.server(),
                        });
                    }
                }
            }
        }
    }
}

impl<'a> Values<'a> {
    fn container_key(&self) -> &'a str {
        self.open.last().map_or("", |container| container.key)
    }

    fn server(&self) -> Option<&'a str> {
        let map = self.open.iter().rposition(|container| container.key == "mcpServers")?;
        Some(self.open.get(map + 1)?.key)
    }

    fn is_in_settings(&self) -> bool {
        SETTINGS.contains(&self.container_key())
    }

    fn is_key(&self, raw: &str) -> bool {
        raw.len() > 1
            && raw.starts_with('"')
            && raw.ends_with('"')
            && !self.open.last().is_some_and(|container| container.is_list)
            && self.tokens.text[self.tokens.at..].trim_ascii_start().starts_with(':')
    }

    fn enter(&mut self, is_list: bool) {
        let mut container =
            Container { key: std::mem::take(&mut self.key), is_list, ..Container::default() };
        if container.key == "args" {
            container.roles.read(&content(self.command()));
        }
        self.open.truncate(DEPTH);
        self.open.push(container);
    }

    /// Returns the command of the entry whose `args` have just opened. The command may come after the
    /// `args` or, for a platform's override, be in an enclosing object.
    fn command(&mut self) -> &'a str {
        if let Some(entry) = self.open.last_mut().filter(|entry| entry.command.is_none()) {
            entry.command = Some(later_command(&self.tokens).unwrap_or_default());
        }
        let mut commands = self.open.iter().rev().filter_map(|container| container.command);
        commands.find(|command| !command.is_empty()).unwrap_or("server")
    }

    fn value(&mut self, raw: &'a str) -> Value<'a> {
        let (key, outer) = (self.key, self.container_key());
        let (server, is_in_entry) =
            (self.server(), self.open.iter().any(|it| matches!(it.key, "mcpServers" | "servers")));
        let word = |kind| (Role::Word(kind), Some(key.to_owned()));
        let (role, place) = match (self.open.last_mut(), key) {
            _ if SETTINGS.contains(&outer) => {
                (Role::of_setting(key), Some(place_of_setting(outer, key)))
            }
            _ if !raw.starts_with('"') => (Role::of_setting(key), None),
            (Some(list), "") if outer == "args" => {
                list.items += 1;
                (list.roles.read(&content(raw)), Some(format!("args.{}", list.items - 1)))
            }
            (entry, "command") => {
                entry.into_iter().for_each(|entry| entry.command = Some(raw));
                word(WordKind::Program)
            }
            (_, "args") => word(WordKind::Package),
            (_, "url" | "serverUrl") => word(WordKind::Value),
            (_, "headersHelper" | "envHelper") => word(WordKind::ShellCode),
            (_, "cwd" | "type" | "transport" | "mcpServers") => (Role::Word(WordKind::Name), None),
            (_, "") if matches!(outer, "enabledMcpjsonServers" | "disabledMcpjsonServers") => {
                (Role::Word(WordKind::Name), None)
            }
            _ if is_credential(key) => (Role::Credential, Some(plain_key(key).to_owned())),
            // A key that no host reads, such as a misspelt `env`, may hold a secret all the same.
            _ if is_in_entry && looks_secret(&content(raw)) => (
                Role::Private,
                Some(plain_key(if key.is_empty() { outer } else { key }).to_owned()),
            ),
            _ => (Role::Private, None),
        };
        Value { raw, role, place, server }
    }
}

fn later_command<'a>(tokens: &Tokens<'a>) -> Option<&'a str> {
    let text = text::start_of(&tokens.text[tokens.at..], limits::ENTRY_BYTES);
    let (mut ahead, mut depth) = (Tokens { text, at: 0 }, 1_usize);
    loop {
        match ahead.next()? {
            "{" | "[" => depth += 1,
            "}" | "]" => depth = depth.checked_sub(1)?,
            "\"command\"" if depth == 0 => return ahead.nth(1),
            _ => {}
        }
    }
}

/// Returns the start of a key that is safe to show as a name. The rest may be a value.
fn plain_key(key: &str) -> &str {
    let name = key.split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)).next();
    name.filter(|name| !is_key_as_name(name)).unwrap_or_default()
}

pub(super) fn place_of_setting(object: &str, key: &str) -> String {
    format!("{object}.{}", plain_key(key)).trim_end_matches('.').to_owned()
}

impl Value<'_> {
    fn masked(&self) -> Cow<'_, str> {
        let (raw, content) = (self.raw, content(self.raw));
        let masked = mask_value(&content, self.role);
        if masked == content {
            raw.into()
        } else if raw.starts_with('"') {
            serde_json::Value::from(masked).to_string().into()
        } else if raw.starts_with("//") {
            format!("// {HIDDEN}").into()
        } else if raw.parse::<f64>().is_ok() {
            "0".into()
        } else {
            // Stray quotes stay, since they may be the mistake that an excerpt points at.
            let is_quote = |c: &char| "“”‘’„'".contains(*c);
            let (open, close) =
                (raw.chars().next().filter(is_quote), raw.chars().next_back().filter(is_quote));
            open.into_iter().chain(HIDDEN.chars()).chain(close).collect()
        }
    }
}

/// Masks the part of `text` within `window`, and keeps its line breaks. Also returns the position of
/// `focus` in the result.
fn mask_around(text: &str, window: Range<usize>, focus: usize) -> (String, Range<usize>) {
    let (mut masked, mut copied, mut end) = (String::new(), window.start, window.end);
    let mut moved = None;
    for value in values(text) {
        let span = crate::base::text::span(text, value.raw);
        if span.end <= window.start {
            continue;
        } else if span.start >= window.end {
            break;
        }
        (copied, end) = (copied.min(span.start), end.max(span.end));
        if focus < span.start && moved.is_none() {
            moved = Some(masked.len() + focus - copied..masked.len() + focus - copied);
        }
        masked.push_str(&text[copied..span.start]);
        let start = masked.len();
        masked.push_str(&value.masked());
        copied = span.end;
        if span.contains(&focus) {
            let exact = if masked[start..] == *value.raw { focus - span.start } else { 0 };
            moved = Some(start + exact..if exact > 0 { start + exact } else { masked.len() });
        }
    }
    let moved =
        moved.unwrap_or_else(|| masked.len() + focus - copied..masked.len() + focus - copied);
    masked.push_str(&text[copied..end]);
    (masked, moved)
}

/// `text` with its private values hidden. Valid JSON stays valid, with every line in its place.
pub fn mask(text: &str) -> String {
    mask_within(text, 0..text.len())
}

/// Like [`mask`], for some whole lines of `text`.
pub fn mask_within(text: &str, lines: Range<usize>) -> String {
    let end = lines.end;
    mask_around(text, lines, end).0
}

/// The masked line at `focus`, cut to a readable length, and the bytes of it to point at.
pub fn excerpt(text: &str, focus: usize, needle: Option<&str>) -> (String, Range<usize>) {
    /// Bytes masked on each side. Masking may shorten them a great deal.
    const REACH: usize = 4096;
    let boundary = |at: usize| text::start_of(text, at).len();
    let window = boundary(focus.saturating_sub(REACH))..boundary(focus.saturating_add(REACH));
    let (masked, moved) = mask_around(text, window, focus.min(text.len()));
    let start = text::start_of(&masked, moved.start).len();
    let rest = masked[start..].lines().next().unwrap_or_default();
    let found = needle.and_then(|needle| Some((rest.find(needle)?, needle.len())));
    let quoted = || rest.strip_prefix('"')?.find('"').map(|end| end + 2);
    let whole =
        moved.len().max(quoted().unwrap_or_else(|| rest.chars().next().map_or(0, char::len_utf8)));
    let (skip, length) = found.unwrap_or((0, whole));
    let before = masked[..start + skip].rsplit('\n').next().unwrap_or_default();
    let pointed = text::start_of(&rest[skip..], length.min(2 * CONTEXT));
    let after = &rest[skip + pointed.len()..];

    let cut =
        before.char_indices().rev().nth(CONTEXT).map(|(at, _)| format!("...{}", &before[at..]));
    let before = cut.unwrap_or_else(|| before.to_owned());
    let shown = text::start_of(after, CONTEXT);
    let more = if shown.len() < after.len() { "..." } else { "" };
    (format!("{before}{pointed}{shown}{more}"), before.len()..before.len() + pointed.len())
}

/// Returns the private values of servers' settings, from anywhere in a text and in straight or curly quotes.
pub fn secrets(text: &str) -> Vec<Secret> {
    secrets_within(text, 0..text.len())
}

/// Like [`secrets`], but may leave out those that stand outside `window`.
pub fn secrets_within(text: &str, window: Range<usize>) -> Vec<Secret> {
    let mut secrets = quoted_secrets(text, window);
    if let Cow::Owned(straight) = syntax::straightened(text) {
        secrets.extend(quoted_secrets(&straight, 0..straight.len()));
    }
    secrets
}

fn quoted_secrets(text: &str, window: Range<usize>) -> Vec<Secret> {
    let span = |value: &Value| text::span(text, value.raw);
    let in_window = values(text)
        .skip_while(|value| span(value).end <= window.start)
        .take_while(|value| span(value).start < window.end);
    let placed = in_window.filter(|value| value.place.is_some() && value.raw.starts_with('"'));
    let of_value = |value: Value| {
        let content = content(value.raw);
        value::secrets(
            text::start_of(&content, limits::ENTRY_BYTES),
            value.role,
            value.place.as_deref(),
        )
        .into_iter()
        .map(|secret| secret.of_server(value.server))
        .collect::<Vec<_>>()
    };
    placed.flat_map(of_value).collect()
}
