//! What the hosts demand of an entry. Claude Code's demands are measured. Desktop's are known only in part.

use super::{App, Field, Json, Owner, Part, Scope, Weight};
use crate::hosts::{claude_code, desktop};

const REMOTE_TYPES: &[&str] = &["http", "streamable-http", "sse", "ws"];

pub struct Defect {
    pub weight: Weight,
    pub offset: usize,
    pub problem: String,
    pub mend: String,
}

fn refused(offset: usize, problem: impl Into<String>, mend: impl Into<String>) -> Defect {
    Defect { weight: Weight::Refused, offset, problem: problem.into(), mend: mend.into() }
}

pub fn is_remote(entry: Json) -> bool {
    let typed = entry.text("type").is_some_and(|kind| REMOTE_TYPES.contains(&kind.as_str()));
    entry.get("url").is_some() && (typed || entry.get("command").is_none())
}

pub fn check(name: &str, entry: Json, owner: &Owner, fields: &[Field]) -> Option<Defect> {
    if !entry.is_object() {
        let problem = format!("is {}, not an object", entry.kind());
        return Some(refused(0, problem, "Write it as {\"command\": \"...\", \"args\": [...]}."));
    }
    let defect = match (owner.scope, owner.app) {
        (Scope::Desktop, _) => for_desktop(name, entry),
        (Scope::Extension, _) => None,
        // Cowork leaves remote servers to claude.ai, whose demands are unknown.
        (_, Some(App::Cowork)) if is_remote(entry) => None,
        (_, Some(App::Cowork)) => command(entry).or_else(|| value_types(entry).map(doubtful)),
        _ => for_claude_code(name, entry, owner),
    };
    defect.or_else(|| escaped_path(entry, fields)).or_else(|| value_in_key(entry))
}

fn doubtful(defect: Defect) -> Defect {
    Defect { weight: Weight::Doubtful, ..defect }
}

fn for_desktop(name: &str, entry: Json) -> Option<Defect> {
    let has_command = entry.text("command").is_some_and(|command| !command.is_empty());
    if let Some(url) = entry.get("url").filter(|_| !has_command) {
        return Some(refused(
            url.span().start,
            "has a \"url\", but this file takes only servers with a \"command\"",
            "Remove the entry and add the URL as a connector in Claude's settings, or launch it with mcp-remote.",
        ));
    }
    let reserved = desktop::reserved_start(name).map(|prefix| {
        let problem = format!("has a name that starts with \"{prefix}\", which builds 1.x refuse for Cowork");
        doubtful(refused(0, problem, "Rename the server."))
    });
    command(entry).or_else(|| value_types(entry).map(doubtful)).or(reserved)
}

fn for_claude_code(name: &str, entry: Json, owner: &Owner) -> Option<Defect> {
    if owner.scope != Scope::Plugin && claude_code::RESERVED_NAMES.contains(&name) {
        return Some(refused(0, "has a name that Claude Code reserves", "Rename the server."));
    }
    let remote = match entry.get("type").map(|kind| (kind, kind.string().unwrap_or_default())) {
        Some((_, kind)) if REMOTE_TYPES.contains(&kind.as_str()) => true,
        Some((json, kind)) if kind != "stdio" => {
            let mend = "Use \"stdio\", \"http\", \"sse\" or \"ws\", in lower case.";
            return Some(refused(json.span().start, "has a \"type\" that Claude Code does not know", mend));
        }
        _ => false,
    };
    let url = entry.get("url");
    match url.map(|url| (url.span().start, url.string())) {
        Some((offset, _)) if !remote && entry.get("command").is_none() => Some(refused(
            offset,
            "has a \"url\" but no \"type\"",
            "Add \"type\": \"http\" (or \"sse\") to the entry.",
        )),
        _ if !remote => command(entry).or_else(|| value_types(entry)),
        // Published plugins leave the address empty for a connector that each user chooses.
        Some((offset, Some(url))) if url.is_empty() => Some(Defect {
            weight: if owner.scope == Scope::Plugin { Weight::Remark } else { Weight::Refused },
            ..refused(
                offset,
                "has an empty \"url\", so Claude Code cannot connect to it",
                "Give it an address.",
            )
        }),
        Some((_, Some(_))) => value_types(entry).or_else(|| unfilled_sign_in(entry)),
        _ => Some(refused(0, "is remote but has no \"url\"", "Put its address in a string under \"url\".")),
    }
}

/// References in the settings of a sign-in, where Claude Code does not fill them in.
fn unfilled_sign_in(entry: Json) -> Option<Defect> {
    if let Some(helper) = entry.get("headersHelper").filter(|helper| helper.raw().contains("${user_config."))
    {
        let problem = "uses a plugin option in \"headersHelper\", which Claude Code refuses to run";
        return Some(doubtful(refused(
            helper.span().start,
            problem,
            "Use the option in \"headers\" instead.",
        )));
    }
    entry.members_of("oauth").into_iter().filter(|member| member.value.raw().contains("${")).find_map(
        |member| {
            let (weight, outcome) = match member.name.as_str() {
                "clientId" | "scopes" => (Weight::Doubtful, "which Claude Code leaves as written"),
                "authServerMetadataUrl" | "callbackPort" => {
                    (Weight::Refused, "for which Claude Code skips the server")
                }
                _ => return None,
            };
            let problem = format!("has a reference in oauth.{}, {outcome}", member.name);
            Some(Defect { weight, ..refused(member.value.span().start, problem, "Write the value itself.") })
        },
    )
}

fn command(entry: Json) -> Option<Defect> {
    let mend = "Put the program's name in \"command\", and its arguments in \"args\".";
    match entry.get("command").map(|json| (json, json.string())) {
        Some((_, Some(command))) if !command.is_empty() => None,
        Some((json, Some(_))) => Some(refused(json.span().start, "has an empty \"command\"", mend)),
        Some((json, None)) => {
            Some(refused(json.span().start, format!("has {} as \"command\"", json.kind()), mend))
        }
        None if entry.members().iter().any(|member| member.value.get("command").is_some()) => Some(refused(
            0,
            "holds other servers",
            "Remove this level, so that they stand directly in \"mcpServers\".",
        )),
        None if entry.get("serverUrl").is_some() => Some(refused(
            0,
            "has a \"serverUrl\", which Claude does not read",
            "Use \"type\": \"http\" and \"url\".",
        )),
        None => Some(refused(0, "has no \"command\"", mend)),
    }
}

fn value_types(entry: Json) -> Option<Defect> {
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
            return Some(refused(container.span().start, problem, format!("Write it as {form}.")));
        }
        let mut values =
            container.items().into_iter().chain(container.members().into_iter().map(|m| m.value));
        let odd = values.find(|value| !value.raw().starts_with('"'))?;
        let problem = format!("has {} in \"{key}\", where only strings may stand", odd.kind());
        Some(refused(odd.span().start, problem, "Put the value in double quotes."))
    })
}

/// `"C:\new\tools"` is valid JSON, and holds a line break and a tab.
fn escaped_path(entry: Json, fields: &[Field]) -> Option<Defect> {
    let is_mangled = |value: &str| {
        let control = |c: char| matches!(c, '\n' | '\t' | '\r' | '\u{8}' | '\u{c}');
        value.starts_with(|c: char| c.is_ascii_alphabetic())
            && value[1..]
                .strip_prefix(':')
                .is_some_and(|path| path.starts_with(|c| c == '\\' || control(c)) && path.contains(control))
    };
    let field =
        fields.iter().find(|field| !matches!(field.part, Part::Header(_)) && is_mangled(&field.value))?;
    let written = serde_json::to_string(&field.value).ok()?;
    Some(doubtful(refused(
        entry.raw().find(&written).map_or(0, |at| entry.span().start + at),
        format!(
            "has a path in {} in which JSON reads \\n, \\t, \\r, \\b or \\f as a control character",
            field.part
        ),
        "Write each \\ in a Windows path as \\\\, or use / instead.",
    )))
}

fn value_in_key(entry: Json) -> Option<Defect> {
    let mut settings = entry.members_of("env").into_iter().chain(entry.members_of("headers"));
    let setting = settings.find(|setting| setting.name.contains('=') || setting.name.contains(": "))?;
    let mend = "Write it as \"NAME\": \"value\".";
    Some(doubtful(refused(setting.key.span().start, "has a value inside a setting's name", mend)))
}
