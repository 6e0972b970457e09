//! The replies that Claude Code refuses although they are JSON. Each function returns what is wrong.

use crate::base::text;
use crate::config::{Json, JsonKind};

const CAPABILITIES: [&str; 6] =
    ["tools", "prompts", "resources", "logging", "completions", "experimental"];
/// A key comes from the server, so only its start is repeated.
const KEY_BYTES: usize = 40;

pub fn flaw_of_reply(reply: Json) -> Option<String> {
    let body = if reply.get("result").is_some() { "result" } else { "error" };
    let mut keys = reply.members().into_iter().map(|member| member.name);
    let extra = keys.find(|key| !["jsonrpc", "id", body].contains(&key.as_str()))?;
    Some(format!(
        "The server's response is not a valid MCP response: it has the key \"{}\" beside \"{body}\"",
        text::start_of(&extra, KEY_BYTES)
    ))
}

pub fn flaw_of_greeting(result: Json) -> Option<String> {
    let about = |key| result.get("serverInfo").and_then(|about| about.text(key));
    let capabilities = result.get("capabilities").filter(|all| all.is_object());
    let flaw = match capabilities.filter(|_| about("name").and(about("version")).is_some()) {
        None => Some("it lacks its capabilities, or the name and version in serverInfo".to_owned()),
        Some(all) => wrong_kind(result, "instructions", JsonKind::Text)
            .or_else(|| CAPABILITIES.iter().find_map(|key| wrong_kind(all, key, JsonKind::Object))),
    };
    Some(format!("Invalid result for initialize: {}", flaw?))
}

pub fn flaw_of_tool_result(result: Json) -> Option<String> {
    let blocks = result.get("content").map(Json::items).unwrap_or_default();
    let mut texts = blocks.into_iter().filter(|it| it.text("type").as_deref() == Some("text"));
    let flaw = (!result.is_object())
        .then(|| "it is not an object".to_owned())
        .or_else(|| wrong_kind(result, "content", JsonKind::List))
        .or_else(|| wrong_kind(result, "isError", JsonKind::Boolean))
        .or_else(|| texts.find_map(|block| wrong_kind(block, "text", JsonKind::Text)))?;
    Some(format!("Invalid result for tools/call: {flaw}"))
}

/// A key that is absent is no flaw.
fn wrong_kind(object: Json, key: &str, wanted: JsonKind) -> Option<String> {
    let kind = object.get(key)?.kind();
    (kind != wanted).then(|| format!("\"{key}\" is {kind}, and must be {wanted}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json<'_> {
        Json::parse(text).unwrap()
    }

    #[test]
    fn a_null_is_not_the_same_as_an_absent_key() {
        let greeting = |more: &str| {
            flaw_of_greeting(json(&format!(
                r#"{{"serverInfo":{{"name":"a","version":"1"}},{more}}}"#
            )))
        };
        assert_eq!(greeting(r#""capabilities":{"tools":{},"own":true}"#), None);
        assert!(greeting(r#""capabilities":{"prompts":null}"#).is_some());
        assert!(greeting(r#""capabilities":{},"instructions":null"#).is_some());
        assert_eq!(flaw_of_reply(json(r#"{"jsonrpc":"2.0","id":1,"result":{}}"#)), None);
        assert!(
            flaw_of_reply(json(r#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#)).is_some()
        );
        assert_eq!(flaw_of_tool_result(json(r#"{"content":[{"type":"image"}]}"#)), None);
        for result in [
            r#"{"isError":null}"#,
            r#"{"content":"a"}"#,
            r#"{"content":[{"type":"text","text":{}}]}"#,
        ] {
            assert!(flaw_of_tool_result(json(result)).is_some(), "{result}");
        }
    }
}
