//! The key that says which server, under which launcher, an event belongs to.

use crate::base::{App, text};
use crate::rules::hosts::claude_code::slug;

/// What started the server, and so which log records it. A server can fail under one launcher and work
/// under another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Launcher {
    /// Claude Code: `mcp-logs-*`, debug logs and `claude mcp list`.
    Code,
    /// Claude Desktop's pools for Cowork: `main.log`.
    Pool,
    /// Claude Desktop's chat: `mcp.log` and `mcp-server-*.log`.
    Chat,
    /// A paste that does not show its launcher.
    Unknown,
    /// `mcpwhy wrap` under Claude Code.
    CodeWrap,
    /// `mcpwhy wrap` under any other host.
    Wrap,
}

/// Identifies one server under one launcher, as the logs name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServerKey {
    pub launcher: Launcher,
    pub server: Option<String>,
    /// A plugin's name or id, as logged.
    pub plugin: Option<String>,
    /// The server belongs to a plugin, even if the log does not name the plugin.
    pub in_plugin: bool,
    pub project: Option<String>,
}

impl ServerKey {
    /// Parses a name as logged, which for a plugin's server is `plugin:NAME:SERVER`.
    pub fn new(launcher: Launcher, name: Option<&str>) -> ServerKey {
        let name = name.map(|name| text::start_of(name, 200));
        let parts = name.and_then(|name| name.strip_prefix("plugin:")?.split_once(':'));
        ServerKey {
            launcher,
            server: parts.map(|(_, server)| server).or(name).map(str::to_owned),
            plugin: parts.map(|(plugin, _)| plugin.to_owned()),
            in_plugin: parts.is_some(),
            project: None,
        }
    }

    /// The inverse of [`ServerKey::new`].
    pub fn logged_name(&self) -> Option<String> {
        let server = self.server.as_ref()?;
        Some(
            self.plugin
                .as_ref()
                .map_or_else(|| server.clone(), |plugin| format!("plugin:{plugin}:{server}")),
        )
    }

    /// Whether `--server` may mean this server. Names are compared as slugs, because a log folder's name
    /// is one.
    pub fn may_be_called(&self, wanted: &str) -> bool {
        let wanted = slug(wanted).to_ascii_lowercase();
        let names =
            self.logged_name().into_iter().chain(self.server.clone()).chain(self.plugin.clone());
        names.map(|name| slug(&name).to_ascii_lowercase()).any(|name| {
            name == wanted
                || (name.starts_with("plugin-")
                    && format!("{name}-").contains(&format!("-{wanted}-")))
        })
    }

    pub fn app(&self) -> Option<App> {
        match self.launcher {
            Launcher::Code | Launcher::CodeWrap => Some(App::ClaudeCode),
            Launcher::Unknown => None,
            Launcher::Pool | Launcher::Chat | Launcher::Wrap if self.in_plugin => Some(App::Cowork),
            Launcher::Pool | Launcher::Chat | Launcher::Wrap => Some(App::Desktop),
        }
    }
}
