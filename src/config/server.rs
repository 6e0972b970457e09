//! One server's definition.

use chrono::NaiveDateTime;

use super::runner::{self, Runner, WordKind, WordReader};
use super::secrecy::{self, Role, RoleReader, is_credential};
use super::{
    DeclaredOption, DiskFact, Excerpt, FactKind, Flaw, Json, Owner, Reference, Standing, Status,
    references,
};
use super::{Reason, UrlInField};
use crate::base::{Os, text};

/// A piece of a config file, and where it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snippet {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub text: String,
}

impl Snippet {
    /// The value of an entry, which is written `"name": value`.
    pub fn value(&self) -> Option<Json<'_>> {
        let key_end = Json::parse_at(&self.text, 0)?.span().end;
        Json::parse_at(&self.text, key_end + self.text[key_end..].find(':')? + 1)
    }

    /// The place at `offset`. A `needle` that starts there is pointed at whole.
    pub fn excerpt(&self, offset: usize, needle: Option<&str>) -> Excerpt {
        let before = &self.text[..offset];
        let rest = self.text[offset..].lines().next().unwrap_or_default();
        let reference =
            needle.and_then(|_| references(rest).into_iter().next()).map(|it| &rest[..it.span.end]);
        let pointed = reference.or_else(|| Json::parse_at(rest, 0).map(Json::raw));
        let first_line = !before.contains('\n');
        let along = before.rsplit('\n').next().unwrap_or_default().chars().count();
        let indent = if first_line && self.column < 40 { self.column.saturating_sub(1) } else { 0 };
        let (text, highlight) =
            secrecy::excerpt(&format!("{:indent$}{}", "", self.text), indent + offset, needle);
        Excerpt {
            file: self.file.clone(),
            line: self.line.saturating_add(before.matches('\n').count()),
            column: along.saturating_add(if first_line { self.column } else { 1 }),
            width: pointed.map_or(1, |text| text.chars().count()),
            text,
            highlight,
            label: String::new(),
        }
    }
}

/// Which of an entry's values a field is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Command,
    Argument(usize),
    Env(String),
    Url,
    Header(String),
}

impl Part {
    /// The `env` key or header name.
    pub fn key(&self) -> Option<&str> {
        match self {
            Part::Env(key) | Part::Header(key) => Some(key),
            _ => None,
        }
    }
}

/// People write a whole `NAME=value` or header as the key.
fn name_in(key: &str) -> &str {
    key.split(['=', ':']).next().unwrap_or(key)
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Part::Command => f.write_str("command"),
            Part::Argument(index) => write!(f, "args.{index}"),
            Part::Env(key) => write!(f, "env.{}", name_in(key)),
            Part::Url => f.write_str("url"),
            Part::Header(key) => write!(f, "headers.{}", name_in(key)),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Field {
    pub part: Part,
    pub value: String,
    pub references: Vec<Reference>,
    /// Its name, or the flag before it, says that it holds a credential.
    pub is_credential: bool,
    /// It holds a URL whose password needs percent-encoding. Masking hides that, so a bundle stores it.
    pub has_cut_password: bool,
    /// How much of it may be shown.
    pub role: Role,
    /// Its JSON string's bytes in the entry.
    span: std::ops::Range<usize>,
}

impl Field {
    pub fn url(&self) -> Option<UrlInField<'_>> {
        UrlInField::find(&self.value)
    }

    /// The two sides of an argument such as `--flag=value`.
    pub fn flag_and_value(&self) -> Option<(&str, &str)> {
        self.value.split_once('=').filter(|(flag, _)| {
            matches!(self.part, Part::Argument(_)) && flag.starts_with("--") && !flag.contains(' ')
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.part, Part::Url | Part::Header(_))
    }

    /// The key in an `Authorization` header that has no scheme, or `Bearer` twice. MCP asks for one.
    pub fn key_without_one_bearer(&self) -> Option<&str> {
        let is_header =
            matches!(&self.part, Part::Header(name) if name.eq_ignore_ascii_case("authorization"));
        let key = self.value.trim_start_matches("Bearer ");
        let is_key = !key.is_empty() && !key.contains(' ') && !secrecy::holds_blank(key);
        (is_header
            && is_key
            && self.references.is_empty()
            && self.value.strip_prefix("Bearer ") != Some(key))
        .then_some(key)
    }
}

#[derive(Debug, Clone)]
pub struct Server {
    pub name: String,
    pub owner: Owner,
    /// The entry's own text: `"name": {…}`.
    pub entry: Snippet,
    pub fields: Vec<Field>,
    pub has_headers_helper: bool,
    pub flaw: Option<Flaw>,
    pub standing: Standing,
    pub disk_facts: Vec<DiskFact>,
    /// When its file was last written, in UTC. A sent copy does not tell.
    pub saved: Option<NaiveDateTime>,
    pub mends: Vec<Mend>,
}

/// Whether a server's requests hold a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeySent {
    InHeader,
    /// No header holds one, but the address has a query, a login or a reference.
    PerhapsInUrl,
    No,
    /// A helper makes the headers, or a local program makes requests of its own.
    Unknown,
}

/// An edit that `mcpwhy fix` made to an entry.
#[derive(Debug, Clone)]
pub struct Mend {
    /// The id of the cause that it ends.
    pub cause: String,
    /// In UTC.
    pub time: NaiveDateTime,
}

impl Server {
    /// Reads an entry. `os` chooses among an extension's `platform_overrides`.
    pub fn parse(name: String, entry: Snippet, owner: Owner, os: Option<Os>) -> Option<Server> {
        let value = entry.value()?;
        let replacement = os.and_then(|os| value.get("platform_overrides")?.get(os.platform()));
        let fields = fields(value, replacement);
        let standing = Standing::new(Status::Starts, Reason::NeedsNoApproval);
        let has_headers_helper = value.get("headersHelper").is_some();
        Some(Server {
            name,
            owner,
            fields,
            has_headers_helper,
            flaw: None,
            standing,
            entry,
            disk_facts: Vec::new(),
            saved: None,
            mends: Vec::new(),
        })
    }

    /// The name under which the hosts log it.
    pub fn key(&self) -> String {
        self.owner.plugin().map_or_else(
            || self.name.clone(),
            |plugin| format!("plugin:{}:{}", plugin.name, self.name),
        )
    }

    pub fn starts(&self) -> bool {
        self.standing.status == Status::Starts
    }

    pub fn is_remote(&self) -> bool {
        self.fields.iter().any(Field::is_remote)
    }

    /// The command and its arguments, or the URL.
    pub fn endpoint(&self) -> Vec<&str> {
        let launch =
            |field: &&Field| matches!(field.part, Part::Command | Part::Argument(_) | Part::Url);
        self.fields.iter().filter(launch).map(|field| field.value.as_str()).collect()
    }

    /// The command and its arguments, each with what it is to the launcher.
    pub fn words(&self) -> impl Iterator<Item = (&Field, WordKind)> {
        let mut reader = WordReader::default();
        let words = self
            .fields
            .iter()
            .filter(|field| matches!(field.part, Part::Command | Part::Argument(_)));
        words.map(move |field| (field, reader.read(&field.value)))
    }

    /// What runs the server's code, past any program that only hands over.
    pub fn runner(&self) -> Option<Runner> {
        let programs = self.words().filter(|(_, kind)| *kind == WordKind::Program);
        programs
            .filter_map(|(field, _)| runner::runner_of(&field.value))
            .find(|runner| *runner != Runner::Relay)
    }

    /// The declared option that a reference is to.
    pub fn setting(&self, reference: &Reference) -> Option<DeclaredOption> {
        let key = reference.name.strip_prefix("user_config.")?;
        self.owner.package.as_ref()?.options.as_ref()?.get(key).copied()
    }

    pub fn transport(&self) -> Option<String> {
        self.entry.value()?.text("type")
    }

    pub fn field(&self, part: &Part) -> Option<&Field> {
        self.fields.iter().find(|field| field.part == *part)
    }

    /// The flag whose value an argument is or holds.
    pub fn flag_of(&self, part: &Part) -> Option<&str> {
        let Part::Argument(index) = part else { return None };
        let field = self.field(part)?;
        let before = || {
            Some(&*self.field(&Part::Argument(index.checked_sub(1)?))?.value).filter(|it| {
                it.starts_with("--") && !it.contains(['=', ' ']) && !field.value.starts_with('-')
            })
        };
        field.flag_and_value().map(|(flag, _)| flag).or_else(before)
    }

    pub fn disk_fact(&self, kind: FactKind) -> Option<&DiskFact> {
        self.disk_facts.iter().find(|fact| fact.kind == kind)
    }

    pub fn refers_to(&self, name: &str) -> bool {
        self.references().any(|reference| reference.name == name)
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.fields.iter().flat_map(|field| &field.references)
    }

    /// Whether the server runs in a container or on another system, which has its own variables.
    pub fn runs_elsewhere(&self) -> bool {
        let words = self.endpoint();
        runner::kinds_on_this_disk(&words).len() < words.len()
    }

    /// A required option that it uses, and whose value would be in a credential store.
    pub fn unseen_option(&self) -> Option<String> {
        let options = self.owner.plugin()?.options.iter().flatten();
        let unseen = options.filter(|(_, setting)| {
            setting.required && !setting.has_default && setting.is_set.is_none()
        });
        unseen
            .map(|(key, _)| format!("user_config.{key}"))
            .find(|name| self.starts() && self.refers_to(name))
    }

    pub fn has_credential(&self) -> bool {
        self.fields.iter().any(|field| field.is_credential)
    }

    pub fn sets_env(&self, name: &str) -> bool {
        self.fields.iter().any(|field| matches!(&field.part, Part::Env(key) if key == name))
    }

    /// What the entry tells of a key in its requests, its own or those of a bridge such as mcp-remote.
    pub fn key_sent(&self) -> KeySent {
        let has_header_flag = self.endpoint().contains(&"--header");
        let is_in_header = |field: &Field| {
            field.is_credential
                && (matches!(field.part, Part::Header(_))
                    || (has_header_flag && matches!(field.part, Part::Argument(_))))
        };
        let may_hold_key = |url: &Field| url.value.contains(['?', '@']) || url.value.contains("${");
        if self.fields.iter().any(is_in_header) {
            KeySent::InHeader
        } else if self.field(&Part::Url).is_some_and(may_hold_key) {
            KeySent::PerhapsInUrl
        } else if self.is_remote() && !self.has_headers_helper {
            KeySent::No
        } else {
            KeySent::Unknown
        }
    }

    /// Where the entry's name stands.
    pub fn excerpt(&self) -> Excerpt {
        self.entry.excerpt(0, None)
    }

    pub fn line_of(&self, field: &Field) -> usize {
        self.entry.line + self.entry.text[..field.span.start].matches('\n').count()
    }

    pub fn field_excerpt(&self, field: &Field) -> Excerpt {
        self.entry.excerpt(field.span.start, None)
    }

    pub fn reference_excerpt(&self, field: &Field, reference: &Reference) -> Excerpt {
        let written = &field.value[reference.span.clone()];
        let earlier = field.value[..reference.span.start].matches(written).count();
        let within = self.entry.text[field.span.clone()].match_indices(written).nth(earlier);
        let masked = secrecy::mask_reference(&field.value, reference);
        self.entry.excerpt(field.span.start + within.map_or(0, |(at, _)| at), Some(&masked))
    }
}

fn fields(entry: Json, replacement: Option<Json>) -> Vec<Field> {
    let get = |key: &str| replacement.and_then(|other| other.get(key)).or_else(|| entry.get(key));
    let members = |key: &str| get(key).map(Json::members).unwrap_or_default().into_iter();
    let mut parts: Vec<(Part, Json)> = Vec::new();
    if is_remote(entry) {
        parts.extend(get("url").map(|url| (Part::Url, url)));
        parts.extend(members("headers").map(|header| (Part::Header(header.name), header.value)));
    } else {
        parts.extend(get("command").map(|command| (Part::Command, command)));
        let arguments = get("args").map(Json::items).unwrap_or_default().into_iter().enumerate();
        parts.extend(arguments.map(|(index, argument)| (Part::Argument(index), argument)));
        parts.extend(members("env").map(|variable| (Part::Env(variable.name), variable.value)));
    }
    let (mut fields, mut roles) = (Vec::new(), RoleReader::default());
    for (part, json) in parts {
        let Some(value) = json.string() else { continue };
        let role = match &part {
            Part::Env(key) | Part::Header(key) => Role::of_setting(key),
            Part::Command | Part::Argument(_) => roles.read(&value),
            Part::Url => Role::Word(WordKind::Value),
        };
        let names_one = matches!(part, Part::Argument(_))
            && value
                .split_once(['=', ':'])
                .is_some_and(|(name, _)| is_credential(text::start_of(name, 64)));
        let is_credential = role == Role::Credential || names_one;
        fields.push(Field {
            part,
            references: references(&value),
            has_cut_password: UrlInField::find(&value).is_some_and(|url| url.has_cut_password()),
            is_credential,
            role,
            value,
            span: json.span(),
        });
    }
    fields
}

pub const REMOTE_TYPES: &[&str] = &["http", "streamable-http", "sse", "ws"];

pub fn is_remote(entry: Json) -> bool {
    let typed = entry.text("type").is_some_and(|kind| REMOTE_TYPES.contains(&kind.as_str()));
    entry.get("url").is_some() && (typed || entry.get("command").is_none())
}
