//! Whose events they are.

use crate::base::{App, text};
use crate::rules::hosts::claude_code::slug;

/// What started the server, and so which log tells of it. One server can fail under one launcher only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Launcher {
    /// Claude Code: `mcp-logs-*`, debug logs and `claude mcp list`.
    Code,
    /// Claude Desktop's pools for Cowork: `main.log`.
    Pool,
    /// Claude Desktop's chat: `mcp.log` and `mcp-server-*.log`.
    Chat,
    /// A paste that does not say.
    Unknown,
    /// `mcpwhy wrap` under Claude Code.
    CodeWrap,
    /// `mcpwhy wrap` under any other host.
    Wrap,
}

/// Whose events they are.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServerKey {
    pub launcher: Launcher,
    pub server: Option<String>,
    /// A plugin's name or id, as logged.
    pub plugin: Option<String>,
    /// It is a plugin's server, even if the plugin is not named.
    pub in_plugin: bool,
    pub project: Option<String>,
}

impl ServerKey {
    /// From a name as logged, which for a plugin's server is `plugin:NAME:SERVER`.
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

    /// Whether `--server` may mean this server. A log folder has its name only as a slug.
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
