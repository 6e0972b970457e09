//! Which tools a host keeps from the model. Only Claude Code's rules are established.

use super::Host;
use crate::base::text::pattern;
use crate::config::{Json, JsonKind};

const LONGEST_NAME: usize = 128;
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
/// A schema is judged down to this depth.
const DEPTH: usize = 8;

/// Whether one of Claude Code's permission rules is about every tool of a server.
pub fn covers_all(rule: &str, server: &str) -> bool {
    let name = server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    match rule.strip_suffix('*') {
        Some(start) => format!("mcp__{name}__").starts_with(start),
        None => rule == format!("mcp__{name}"),
    }
}

/// `server` is the name under which the host logs it.
pub fn why_withheld(host: Host, server: &str, tool: Json) -> Option<String> {
    pattern!(PROPERTY = r"^[a-zA-Z0-9_.-]{1,64}$");
    if host != Host::ClaudeCode {
        return None;
    }
    let full_name = format!("mcp__{server}__{}", tool.text("name").unwrap_or_default());
    if full_name.chars().count() > LONGEST_NAME {
        return Some(format!(
            "with the server's name, its name is longer than {LONGEST_NAME} characters"
        ));
    }
    let is_object = |schema: &Json| {
        schema.text("type").as_deref() == Some("object") || schema.get("anyOf").is_some()
    };
    let Some(schema) = tool.get("inputSchema").filter(is_object) else {
        return Some("its inputSchema does not have the type object".to_owned());
    };
    let odd = schema
        .members_of("properties")
        .into_iter()
        .find(|property| !PROPERTY.is_match(&property.name));
    odd.map(|property| {
        format!("the property \"{}\" has a name that the API does not allow", property.name)
    })
    .or_else(|| {
        is_invalid(schema, DEPTH).then(|| "its inputSchema is not valid JSON Schema".to_owned())
    })
}

fn is_invalid(schema: Json, depth: usize) -> bool {
    let mut types = schema.text("type").into_iter().chain(schema.strings("type"));
    let properties = schema.members_of("properties").into_iter().map(|property| property.value);
    types.any(|name| !TYPES.contains(&&*name))
        || is_other_than(schema.get("required"), JsonKind::List)
        || is_other_than(schema.get("properties"), JsonKind::Object)
        || (depth > 0
            && properties.chain(schema.get("items")).any(|inner| is_invalid(inner, depth - 1)))
}

/// Claude Code takes a null for an absent key here.
fn is_other_than(value: Option<Json>, kind: JsonKind) -> bool {
    value.is_some_and(|value| ![kind, JsonKind::Null].contains(&value.kind()))
}

pub fn is_read_only(tool: Json) -> bool {
    tool.get("annotations").and_then(|hints| hints.get("readOnlyHint")).is_some_and(Json::is_true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claude_code_withholds_what_its_api_would_refuse() {
        let is_withheld = |name: &str, schema: &str| {
            let tool = format!(r#"{{"name":"{name}","inputSchema":{schema}}}"#);
            why_withheld(Host::ClaudeCode, "a", Json::parse(&tool).unwrap()).is_some()
        };
        let with = |property: &str| format!(r#"{{"type":"object","properties":{{{property}}}}}"#);
        assert!(!is_withheld("a b", &with(r#""type":{"type":["string","null"]},"required":{}"#)));
        assert!(
            is_withheld(&"n".repeat(121), &with("")) && !is_withheld(&"n".repeat(120), &with(""))
        );
        for schema in [
            "{}".to_owned(),
            with(r#""a[b]":{}"#),
            with(r#""a":{"type":"int"}"#),
            with(r#""a":{"required":true}"#),
        ] {
            assert!(is_withheld("t", &schema), "{schema}");
        }
    }
}
