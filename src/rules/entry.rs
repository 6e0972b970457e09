//! What the hosts demand of an entry. Claude Code's demands are measured. Desktop's are known only in part.

use serde_json::Value;

use crate::base::Certainty;
use crate::base::text::pattern;
use crate::base::{App, Os};
use crate::config::runner;
use crate::config::{
    Change, Flaw, Json, JsonKind, Owner, Part, REMOTE_TYPES, Remedy, Scope, Server, Slot, Snippet,
    Standing, Status, is_remote, is_url, remedy,
};
use crate::config::{FlawKind, Reason};
use crate::rules::hosts::{claude_code, desktop};

/// Reads an entry, and judges it as its host would. `os` chooses among an extension's `platform_overrides`.
pub fn read(name: String, entry: Snippet, owner: Owner, os: Option<Os>) -> Option<Server> {
    let mut server = Server::parse(name, entry, owner, os)?;
    server.flaw = check(&server, server.entry.value()?);
    if let Some(flaw) = server.flaw.as_ref().filter(|flaw| flaw.certainty != Certainty::Likely) {
        server.standing = Standing::new(Status::Invalid, Reason::FlawedEntry(flaw.kind.clone()));
    }
    Some(server)
}

fn refused(server: &Server, offset: usize, kind: FlawKind) -> Flaw {
    Flaw::new(server.entry.excerpt(offset, None), kind)
}

fn check(server: &Server, entry: Json) -> Option<Flaw> {
    if !entry.is_object() {
        return Some(refused(server, 0, FlawKind::EntryIsNoObject { found: entry.kind() }));
    }
    let flaw = match (server.owner.scope, server.owner.app) {
        (Scope::Desktop, _) => for_desktop(server, entry),
        (Scope::Extension, _) => None,
        // Cowork leaves remote servers to claude.ai, whose demands are unknown.
        (_, Some(App::Cowork)) if is_remote(entry) => None,
        (_, Some(App::Cowork)) => {
            command(server, entry).or_else(|| value_types(server, entry).map(doubtful))
        }
        _ => for_claude_code(server, entry).or_else(|| other_types(server, entry)),
    };
    flaw.or_else(|| escaped_path(server, entry)).or_else(|| value_in_key(server, entry))
}

fn doubtful(flaw: Flaw) -> Flaw {
    Flaw { certainty: Certainty::Likely, ..flaw }
}

fn for_desktop(server: &Server, entry: Json) -> Option<Flaw> {
    let has_command = entry.text("command").is_some_and(|command| !command.is_empty());
    if let Some(url) = entry.get("url").filter(|_| !has_command) {
        return Some(refused(server, url.span().start, FlawKind::UrlInDesktopConfig))
            .map(|flaw| Flaw { remedy: bridged(entry), ..flaw });
    }
    let reserved = desktop::reserved_start(&server.name)
        .map(|prefix| doubtful(refused(server, 0, FlawKind::NameReservedByCowork { prefix })));
    command(server, entry).or_else(|| value_types(server, entry).map(doubtful)).or(reserved)
}

/// A header would become an argument, where no secret may go.
fn bridged(entry: Json) -> Option<Remedy> {
    let url = entry.text("url").filter(|url| is_url(url))?;
    let present = ["url", "type", "transport"].into_iter().filter(|key| entry.get(key).is_some());
    let changes = remedy::bridge_to(&url)?
        .into_iter()
        .chain(present.map(|key| Change::Remove(Slot::Key(key))));
    entry.members_of("headers").is_empty().then(|| Remedy::Entry(changes.collect()))
}

/// The `type` that somebody meant by another editor's word.
fn meant_type(written: &str) -> Option<&'static str> {
    match &*written.to_lowercase().replace(['-', '_'], "") {
        "http" | "https" | "streamablehttp" | "streamable" | "remote" => Some("http"),
        "sse" => Some("sse"),
        "stdio" | "local" => Some("stdio"),
        _ => None,
    }
}

/// The types of an entry's other keys.
fn other_types(server: &Server, entry: Json) -> Option<Flaw> {
    use JsonKind::*;
    const TYPES: &[(&str, JsonKind)] = &[("timeout", Number), ("alwaysLoad", Boolean)];
    const OF_REMOTE: &[(&str, JsonKind)] = &[("oauth", Object), ("headersHelper", Text)];
    const IN_OAUTH: &[(&str, JsonKind)] = &[("scopes", Text), ("callbackPort", Number)];
    let wrong = |object: Json, &(key, kind): &(&'static str, JsonKind)| {
        let value = object.get(key).filter(|value| value.kind() != kind)?;
        let flaw = refused(
            server,
            value.span().start,
            FlawKind::WrongType { key, found: value.kind(), wanted: kind },
        );
        let unquoted = value
            .string()
            .filter(|_| object.span() == entry.span())
            .filter(|text| Json::parse(text).is_ok_and(|it| it.kind() == kind));
        let remedy = unquoted
            .and_then(|text| Some(Change::set_key(key, text.parse::<Value>().ok()?).into()));
        Some(Flaw { remedy, ..flaw })
    };
    let remote_keys = OF_REMOTE.iter().filter(|_| is_remote(entry));
    let oauth = entry.get("oauth").filter(|_| is_remote(entry));
    let plain_metadata = || {
        let url =
            oauth?.get("authServerMetadataUrl").filter(|url| url.raw().starts_with("\"http:"))?;
        Some(refused(server, url.span().start, FlawKind::MetadataUrlNotHttps))
    };
    (TYPES.iter().chain(remote_keys).find_map(|key| wrong(entry, key)))
        .or_else(|| IN_OAUTH.iter().find_map(|key| wrong(oauth?, key)))
        .or_else(plain_metadata)
}

fn for_claude_code(server: &Server, entry: Json) -> Option<Flaw> {
    if server.owner.scope != Scope::Plugin && claude_code::reserves(&server.name) {
        return Some(refused(server, 0, FlawKind::NameReservedByClaudeCode));
    }
    let remote = match entry.get("type").map(|kind| (kind, kind.string().unwrap_or_default())) {
        Some((_, kind)) if REMOTE_TYPES.contains(&kind.as_str()) => true,
        Some((json, kind)) if kind != "stdio" => {
            return Some(refused(server, json.span().start, FlawKind::UnknownType)).map(|flaw| {
                Flaw {
                    remedy: meant_type(&kind).map(|meant| Change::set_key("type", meant).into()),
                    ..flaw
                }
            });
        }
        _ => false,
    };
    let url = entry.get("url");
    match url.map(|url| (url.span().start, url.string())) {
        Some((offset, url)) if !remote && entry.get("command").is_none() => {
            let named = entry.text("transport").and_then(|transport| meant_type(&transport));
            let kind = named.unwrap_or(remedy::likely_type(&url.unwrap_or_default()));
            Some(
                refused(server, offset, FlawKind::UrlWithoutType { likely: kind })
                    .mended_by(Change::set_key("type", kind)),
            )
        }
        _ if !remote => command(server, entry).or_else(|| value_types(server, entry)),
        // Published plugins leave the address empty for a connector that each user chooses.
        Some((offset, Some(url))) if url.is_empty() => Some(Flaw {
            certainty: if server.owner.scope == Scope::Plugin {
                Certainty::Possible
            } else {
                Certainty::Certain
            },
            ..refused(server, offset, FlawKind::EmptyUrl)
        }),
        Some((offset, Some(url))) if !url.contains("://") && !url.contains("${") => {
            Some(refused(server, offset, FlawKind::UrlWithoutScheme))
        }
        Some((_, Some(_))) => {
            value_types(server, entry).or_else(|| unfilled_sign_in(server, entry))
        }
        None if entry.text("command").is_some() => Some(
            refused(server, 0, FlawKind::CommandWithRemoteType)
                .mended_by(Change::set_key("type", "stdio")),
        ),
        _ => Some(refused(server, 0, FlawKind::RemoteWithoutUrl)),
    }
}

/// References in the settings of a sign-in, where Claude Code does not fill them in.
fn unfilled_sign_in(server: &Server, entry: Json) -> Option<Flaw> {
    if let Some(helper) =
        entry.get("headersHelper").filter(|helper| helper.raw().contains("${user_config."))
    {
        return Some(doubtful(refused(
            server,
            helper.span().start,
            FlawKind::OptionInHeadersHelper,
        )));
    }
    entry
        .members_of("oauth")
        .into_iter()
        .filter(|member| member.value.raw().contains("${"))
        .find_map(|member| {
            let (certainty, kind) = match member.name.as_str() {
                "clientId" | "scopes" => {
                    (Certainty::Likely, FlawKind::UnfilledInOauth { key: member.name })
                }
                "authServerMetadataUrl" | "callbackPort" => {
                    (Certainty::Certain, FlawKind::RefusedInOauth { key: member.name })
                }
                _ => return None,
            };
            Some(Flaw { certainty, ..refused(server, member.value.span().start, kind) })
        })
}

fn command(server: &Server, entry: Json) -> Option<Flaw> {
    match entry.get("command").map(|json| (json, json.string())) {
        Some((_, Some(command))) if !command.is_empty() => None,
        Some((json, Some(_))) => Some(refused(server, json.span().start, FlawKind::EmptyCommand)),
        Some((json, None)) => {
            let flaw = refused(
                server,
                json.span().start,
                FlawKind::CommandIsNoText { found: json.kind() },
            );
            let remedy = command_apart_from_arguments(entry, json)
                .or_else(|| lifted_out_of_command(entry, json));
            Some(Flaw { remedy, ..flaw })
        }
        None if entry.members().iter().any(|member| member.value.get("command").is_some()) => {
            let names = entry.members().into_iter().map(|member| member.name).collect();
            let is_a_map = entry.members().iter().all(|member| member.value.is_object())
                && entry.get("transport").is_none();
            let remedy =
                Remedy::out_of_entry(&server.name, names, server.owner.scope).filter(|_| is_a_map);
            Some(Flaw { remedy, ..refused(server, 0, FlawKind::HoldsOtherServers) })
        }
        None if entry.get("serverUrl").is_some() => {
            let flaw = refused(server, 0, FlawKind::ServerUrl);
            Some(flaw.mended_by(Change::RenameKey("serverUrl".to_owned(), "url")))
        }
        None => Some(refused(server, 0, FlawKind::NoCommand)),
    }
}

/// OpenCode has the program and its arguments in one list, and its variables under `environment`.
fn command_apart_from_arguments(entry: Json, command: Json) -> Option<Remedy> {
    let words: Vec<String> =
        command.items().into_iter().map(Json::string).collect::<Option<_>>()?;
    let (program, arguments) = words.split_first().filter(|_| entry.get("args").is_none())?;
    let mut changes = vec![Change::set(Part::Command, program), Change::set_key("args", arguments)];
    if entry.get("environment").is_some() && entry.get("env").is_none() {
        changes.push(Change::RenameKey("environment".to_owned(), "env"));
    }
    Some(Remedy::Entry(changes))
}

/// Zed has `path`, `args` and `env` inside `command`.
fn lifted_out_of_command(entry: Json, command: Json) -> Option<Remedy> {
    let mut changes = vec![Change::set(Part::Command, command.text("path")?)];
    for key in ["args", "env"] {
        if let Some(value) = command.get(key).filter(|value| value.kind() != JsonKind::Null) {
            entry.get(key).is_none().then_some(())?;
            changes.push(Change::set_key(key, value.raw().parse::<Value>().ok()?));
        }
    }
    Some(Remedy::Entry(changes))
}

/// `"args": "-y acme --headless"`. Returns `None` where a word may be part of a path or is quoted.
fn split_arguments(arguments: Json) -> Option<Remedy> {
    let line = arguments
        .string()
        .filter(|line| !line.contains(['"', '\'']) && !runner::may_have_space_in_path(line))?;
    Some(Change::set_key("args", Vec::from_iter(line.split_whitespace())).into())
}

fn value_types(server: &Server, entry: Json) -> Option<Flaw> {
    let keys: &[&str] = if is_remote(entry) { &["headers"] } else { &["args", "env"] };
    keys.iter().find_map(|&key| {
        let container = entry.get(key)?;
        let found = container.kind();
        let (fits, kind) = match key {
            "args" => (container.is_array(), FlawKind::ArgumentsAreNoList { found }),
            _ => (container.is_object(), FlawKind::SettingsAreNoObject { key, found }),
        };
        if !fits {
            let remedy = split_arguments(container).filter(|_| key == "args");
            return Some(Flaw { remedy, ..refused(server, container.span().start, kind) });
        }
        let items = container
            .items()
            .into_iter()
            .enumerate()
            .map(|(index, item)| (Part::Argument(index), item));
        let setting = if key == "env" { Part::Env } else { Part::Header };
        let members =
            container.members().into_iter().map(|member| (setting(member.name), member.value));
        let odd: Vec<_> =
            items.chain(members).filter(|(_, value)| !value.raw().starts_with('"')).collect();
        let (_, first) = odd.first()?;
        let quoted = |(part, value): &(Part, Json)| {
            matches!(value.kind(), JsonKind::Number | JsonKind::Boolean)
                .then(|| Change::set(part.clone(), value.raw()))
        };
        let remedy = odd.iter().map(quoted).collect::<Option<_>>().map(Remedy::Entry);
        Some(Flaw {
            remedy,
            ..refused(
                server,
                first.span().start,
                FlawKind::ValueIsNoText { key, found: first.kind() },
            )
        })
    })
}

/// `"C:\new\tools"` is valid JSON, and holds a line break and a tab.
fn escaped_path(server: &Server, entry: Json) -> Option<Flaw> {
    // A script or a private key may hold line breaks and indentation, but no control character inside a word.
    pattern!(
        MANGLED = r"(?x) [\x08\x0c] | [^\s] [\t\r] [A-Za-z0-9] | ^ [\t\r] [a-z]
        | ^ (?: [A-Za-z]: | \\ | \.{1,2} | %[A-Za-z]+% ) (?: [^\s\\]* \\ [^\n]* )? [\n\t\r] | ^ \\ [^\s]* \n"
    );
    let is_mangled = |value: &str| value.contains(char::is_control) && MANGLED.is_match(value);
    let field = server
        .fields
        .iter()
        .find(|field| !matches!(field.part, Part::Header(_)) && is_mangled(&field.value))?;
    let written = serde_json::to_string(&field.value).ok()?;
    Some(doubtful(refused(
        server,
        entry.raw().find(&written).map_or(0, |at| entry.span().start + at),
        FlawKind::EscapeInPath { part: field.part.clone() },
    )))
}

fn value_in_key(server: &Server, entry: Json) -> Option<Flaw> {
    let mut settings = entry.members_of("env").into_iter().chain(entry.members_of("headers"));
    let setting =
        settings.find(|setting| setting.name.contains('=') || setting.name.contains(": "))?;
    Some(doubtful(refused(server, setting.key.span().start, FlawKind::ValueInName)))
}
