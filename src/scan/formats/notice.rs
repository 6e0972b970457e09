//! The hosts' own statements about a config, which count with no failure beside them.
//!
//! ```text
//! [PluginMcpHostConfig] Plugin "plugin_01…" server "acme": config uses environment variables …
//! Plugin MCP server error - mcp-config-invalid: MCP server acme invalid: Missing environment …
//! ```

use super::Events;
use crate::base::text::pattern;
use crate::rules::causes::{Flag, read_notice};
use crate::scan::bytes::between;
use crate::scan::{Launcher, ServerKey};

/// Gives the events of a notice, or returns false if `text` is not a known notice. `subject` gives the
/// server to use if the notice names none.
pub fn read(text: &str, subject: impl FnOnce() -> ServerKey, out: &mut Events) -> bool {
    let Some(clue) = read_notice(text) else { return false };
    let launcher = if clue.wording.has(Flag::ClaudeCode) { Launcher::Code } else { Launcher::Pool };
    let mut keys: Vec<ServerKey> =
        clue.servers.iter().map(|server| ServerKey::new(launcher, Some(server))).collect();
    if keys.is_empty() {
        keys.push(ServerKey { launcher, ..subject() });
    }
    for key in keys {
        let in_plugin = key.in_plugin || clue.plugin.is_some();
        let key = ServerKey { in_plugin, plugin: clue.plugin.clone().or(key.plugin), ..key };
        out.named(key, clue.clone().into(), text);
    }
    true
}

/// The plugin and the server that a `[PluginMcpHostConfig]` line is about.
pub fn subject_in_desktop(text: &str) -> ServerKey {
    pattern!(
        SUBJECT = r#"Plugin *(?:"|“)([^"“”]{1,200})(?:"|”)(?: *(?:MCPB *)?server *(?:"|“)([^"“”]{1,200})(?:"|”))?"#
    );
    let plain =
        || Some((between(text, "Plugin \"", "\"")?, Some(between(text, " server \"", "\"")?)));
    let garbled = || {
        SUBJECT
            .captures(text)
            .and_then(|found| Some((found.get(1)?.as_str(), found.get(2).map(|m| m.as_str()))))
    };
    let (plugin, server) = plain().or_else(garbled).unzip();
    // A plugin's id has no spaces, so any space in it comes from line wrapping in a paste.
    let plugin = plugin
        .map(|id| if id.starts_with("plugin_") { id.replace(' ', "") } else { id.to_owned() });
    ServerKey { plugin, in_plugin: true, ..ServerKey::new(Launcher::Pool, server.flatten()) }
}

/// Returns the server that a notice of Claude Code is about. A plugin's notice may omit the plugin or the
/// server.
pub fn subject_in_claude_code(text: &str) -> ServerKey {
    let server =
        text.rsplit_once("MCP server ").and_then(|(_, rest)| Some(rest.split_once(" invalid")?.0));
    let key = ServerKey::new(Launcher::Code, server.or_else(|| between(text, "MCP server '", "'")));
    let plugin =
        between(text, ": Plugin ", " has an invalid").map(str::to_owned).or(key.plugin.clone());
    ServerKey {
        in_plugin: key.in_plugin || text.contains("Plugin ") || text.contains("plugin MCP"),
        plugin,
        ..key
    }
}
