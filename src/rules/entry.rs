//! What the hosts demand of an entry. Claude Code's demands are measured. Desktop's are known only in part.

use serde_json::Value;

use crate::base::text::pattern;
use crate::base::{App, Os};
use crate::config::{
    Change, Flaw, Json, JsonKind, Owner, Part, REMOTE_TYPES, Remedy, Scope, Server, Slot, Snippet,
    Standing, Status, Weight, is_remote, is_url, remedy,
};
use crate::rules::hosts::{claude_code, desktop};

/// Reads an entry, and judges it as its host would. `os` chooses among an extension's `platform_overrides`.
pub fn read(name: String, entry: Snippet, owner: Owner, os: Option<Os>) -> Option<Server> {
    let mut server = Server::parse(name, entry, owner, os)?;
    server.flaw = check(&server, server.entry.value()?);
    if let Some(flaw) = server.flaw.as_ref().filter(|flaw| flaw.weight != Weight::Doubtful) {
        server.standing = Standing::new(Status::Invalid, flaw.problem.clone());
    }
    Some(server)
}

fn refused(
    server: &Server,
    offset: usize,
    problem: impl Into<String>,
    mend: impl Into<String>,
) -> Flaw {
    Flaw::new(server.entry.excerpt(offset, None), problem, mend)
}

fn check(server: &Server, entry: Json) -> Option<Flaw> {
    if !entry.is_object() {
        let problem = format!("is {}, not an object", entry.kind());
        return Some(refused(
            server,
            0,
            problem,
            "Write it as {\"command\": \"...\", \"args\": [...]}.",
        ));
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
    Flaw { weight: Weight::Doubtful, ..flaw }
}

fn for_desktop(server: &Server, entry: Json) -> Option<Flaw> {
    let has_command = entry.text("command").is_some_and(|command| !command.is_empty());
    if let Some(url) = entry.get("url").filter(|_| !has_command) {
        return Some(refused(
            server,
            url.span().start,
            "has a \"url\", but this file takes only servers with a \"command\"",
            "Remove the entry and add the URL as a connector in Claude's settings, or launch it with mcp-remote.",
        )).map(|flaw| Flaw { remedy: bridged(entry), ..flaw });
    }
    let reserved = desktop::reserved_start(&server.name).map(|prefix| {
        let problem =
            format!("has a name that starts with \"{prefix}\", which builds 1.x refuse for Cowork");
        doubtful(refused(server, 0, problem, "Rename the server."))
    });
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
        let problem = format!("has {} as \"{key}\", where {kind} must stand", value.kind());
        let flaw = refused(server, value.span().start, problem, format!("Write it as {kind}."));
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
        Some(refused(
            server,
            url.span().start,
            "has an authServerMetadataUrl that is not https",
            "Use its https address.",
        ))
    };
    (TYPES.iter().chain(remote_keys).find_map(|key| wrong(entry, key)))
        .or_else(|| IN_OAUTH.iter().find_map(|key| wrong(oauth?, key)))
        .or_else(plain_metadata)
}

fn for_claude_code(server: &Server, entry: Json) -> Option<Flaw> {
    if server.owner.scope != Scope::Plugin && claude_code::reserves(&server.name) {
        return Some(refused(
            server,
            0,
            "has a name that Claude Code reserves",
            "Rename the server.",
        ));
    }
    let remote = match entry.get("type").map(|kind| (kind, kind.string().unwrap_or_default())) {
        Some((_, kind)) if REMOTE_TYPES.contains(&kind.as_str()) => true,
        Some((json, kind)) if kind != "stdio" => {
            let mend = "Use \"stdio\", \"http\", \"sse\" or \"ws\", in lower case.";
            return Some(refused(
                server,
                json.span().start,
                "has a \"type\" that Claude Code does not know",
                mend,
            ))
            .map(|flaw| Flaw {
                remedy: meant_type(&kind).map(|meant| Change::set_key("type", meant).into()),
                ..flaw
            });
        }
        _ => false,
    };
    let url = entry.get("url");
    match url.map(|url| (url.span().start, url.string())) {
        Some((offset, url)) if !remote && entry.get("command").is_none() => {
            let named = entry.text("transport").and_then(|transport| meant_type(&transport));
            let kind = named.unwrap_or(remedy::likely_type(&url.unwrap_or_default()));
            let mend = format!("Add \"type\": \"{kind}\" to the entry.");
            Some(
                refused(server, offset, "has a \"url\" but no \"type\"", mend)
                    .mended_by(Change::set_key("type", kind)),
            )
        }
        _ if !remote => command(server, entry).or_else(|| value_types(server, entry)),
        // Published plugins leave the address empty for a connector that each user chooses.
        Some((offset, Some(url))) if url.is_empty() => Some(Flaw {
            weight: if server.owner.scope == Scope::Plugin {
                Weight::Remark
            } else {
                Weight::Refused
            },
            ..refused(
                server,
                offset,
                "has an empty \"url\", so Claude Code cannot connect to it",
                "Give it an address.",
            )
        }),
        Some((offset, Some(url))) if !url.contains("://") && !url.contains("${") => Some(refused(
            server,
            offset,
            "has a \"url\" with no scheme",
            "Put https:// before it, or http:// for a local server.",
        )),
        Some((_, Some(_))) => {
            value_types(server, entry).or_else(|| unfilled_sign_in(server, entry))
        }
        None if entry.text("command").is_some() => Some(
            refused(
                server,
                0,
                "has a \"command\", but the \"type\" of a remote server",
                "Set \"type\" to \"stdio\".",
            )
            .mended_by(Change::set_key("type", "stdio")),
        ),
        _ => Some(refused(
            server,
            0,
            "is remote but has no \"url\"",
            "Put its address in a string under \"url\".",
        )),
    }
}

/// References in the settings of a sign-in, where Claude Code does not fill them in.
fn unfilled_sign_in(server: &Server, entry: Json) -> Option<Flaw> {
    if let Some(helper) =
        entry.get("headersHelper").filter(|helper| helper.raw().contains("${user_config."))
    {
        let problem = "uses a plugin option in \"headersHelper\", which Claude Code refuses to run";
        return Some(doubtful(refused(
            server,
            helper.span().start,
            problem,
            "Use the option in \"headers\" instead.",
        )));
    }
    entry
        .members_of("oauth")
        .into_iter()
        .filter(|member| member.value.raw().contains("${"))
        .find_map(|member| {
            let (weight, outcome) = match member.name.as_str() {
                "clientId" | "scopes" => (Weight::Doubtful, "which Claude Code leaves as written"),
                "authServerMetadataUrl" | "callbackPort" => {
                    (Weight::Refused, "for which Claude Code skips the server")
                }
                _ => return None,
            };
            let problem = format!("has a reference in oauth.{}, {outcome}", member.name);
            Some(Flaw {
                weight,
                ..refused(server, member.value.span().start, problem, "Write the value itself.")
            })
        })
}

fn command(server: &Server, entry: Json) -> Option<Flaw> {
    let mend = "Put the program's name in \"command\", and its arguments in \"args\".";
    match entry.get("command").map(|json| (json, json.string())) {
        Some((_, Some(command))) if !command.is_empty() => None,
        Some((json, Some(_))) => {
            Some(refused(server, json.span().start, "has an empty \"command\"", mend))
        }
        Some((json, None)) => Some(refused(
            server,
            json.span().start,
            format!("has {} as \"command\"", json.kind()),
            mend,
        )),
        None if entry.members().iter().any(|member| member.value.get("command").is_some()) => {
            let mend = "Remove this level, so that they stand directly in \"mcpServers\".";
            let names = entry.members().into_iter().map(|member| member.name).collect();
            let is_a_map = entry.members().iter().all(|member| member.value.is_object())
                && entry.get("transport").is_none();
            let remedy =
                Remedy::out_of_entry(&server.name, names, server.owner.scope).filter(|_| is_a_map);
            Some(Flaw { remedy, ..refused(server, 0, "holds other servers", mend) })
        }
        None if entry.get("serverUrl").is_some() => Some(refused(
            server,
            0,
            "has a \"serverUrl\", which Claude does not read",
            "Use \"type\": \"http\" and \"url\".",
        )),
        None => Some(refused(server, 0, "has no \"command\"", mend)),
    }
}

fn value_types(server: &Server, entry: Json) -> Option<Flaw> {
    let keys: &[&str] = if is_remote(entry) { &["headers"] } else { &["args", "env"] };
    keys.iter().find_map(|&key| {
        let container = entry.get(key)?;
        let (fits, form) = if key == "args" {
            (container.is_array(), "[\"a\", \"b\"]")
        } else {
            (container.is_object(), "{\"NAME\": \"value\"}")
        };
        if !fits {
            let problem = format!("has {} as \"{key}\"", container.kind());
            return Some(refused(
                server,
                container.span().start,
                problem,
                format!("Write it as {form}."),
            ));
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
        let problem = format!("has {} in \"{key}\", where only strings may stand", first.kind());
        let quoted = |(part, value): &(Part, Json)| {
            matches!(value.kind(), JsonKind::Number | JsonKind::Boolean)
                .then(|| Change::set(part.clone(), value.raw()))
        };
        let remedy = odd.iter().map(quoted).collect::<Option<_>>().map(Remedy::Entry);
        Some(Flaw {
            remedy,
            ..refused(server, first.span().start, problem, "Put the value in double quotes.")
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
        format!(
            "has a path in {} in which JSON reads \\n, \\t, \\r, \\b or \\f as a control character",
            field.part
        ),
        "Write each \\ in a Windows path as \\\\, or use / instead.",
    )))
}

fn value_in_key(server: &Server, entry: Json) -> Option<Flaw> {
    let mut settings = entry.members_of("env").into_iter().chain(entry.members_of("headers"));
    let setting =
        settings.find(|setting| setting.name.contains('=') || setting.name.contains(": "))?;
    let mend = "Write it as \"NAME\": \"value\".";
    Some(doubtful(refused(
        server,
        setting.key.span().start,
        "has a value inside a setting's name",
        mend,
    )))
}
