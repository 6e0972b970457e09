//! Turns a log into a bounded [`Summary`] of what happened to each server.
//!
//! `frame` cuts lines into entries, one module for each kind of log says what an entry means, and `attempt`
//! judges each try at starting a server. Whether a fault still holds is decided later, from all summaries.

mod attempt;
mod bytes;
mod clue;
mod code_log;
mod frame;
mod ledger;
mod main_log;
mod mcp_log;
mod paste;
mod stderr;
mod summary;
mod traffic;
mod witness;

use std::borrow::Cow;
use std::sync::Arc;

pub use frame::{LogName, read_short, read_stream};
pub use ledger::Ledger;
use serde::{Deserialize, Serialize};
pub use summary::{AppStart, Fault, LogFile, Outcome, Phase, Strength, Summary, Track};

use crate::config::App;
use crate::time::Time;

/// What started the server, and so which log tells of it. One server can fail under one launcher only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
pub struct Key {
    pub launcher: Launcher,
    pub server: Option<String>,
    /// A plugin's name or id, as logged.
    pub plugin: Option<String>,
    /// It is a plugin's server, even if the plugin is not named.
    pub in_plugin: bool,
    pub project: Option<String>,
}

impl Key {
    /// From a name as logged, which for a plugin's server is `plugin:NAME:SERVER`.
    pub fn new(launcher: Launcher, name: Option<&str>) -> Key {
        let name = name.map(|name| crate::words::start_of(name, 200));
        let parts = name.and_then(|name| name.strip_prefix("plugin:")?.split_once(':'));
        Key {
            launcher,
            server: parts.map(|(_, server)| server).or(name).map(str::to_owned),
            plugin: parts.map(|(plugin, _)| plugin.to_owned()),
            in_plugin: parts.is_some(),
            project: None,
        }
    }

    /// The inverse of [`Key::new`].
    pub fn logged_name(&self) -> Option<String> {
        let server = self.server.as_ref()?;
        Some(
            self.plugin.as_ref().map_or_else(|| server.clone(), |plugin| format!("plugin:{plugin}:{server}")),
        )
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

/// Who wrote a line, and how.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// The host, at level debug or info.
    Info,
    /// The host, at level warn or error.
    Alarm,
    /// The server.
    Stderr,
    /// A line of a paste, in no log's format.
    Text,
}

/// One entry of a log, without its frame.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub number: u64,
    pub time: Option<Time>,
    pub launcher: Launcher,
    pub channel: Channel,
    pub server: Option<&'a str>,
    pub text: &'a [u8],
    /// The end of the line, which `text` may not reach.
    pub tail: &'a [u8],
}

/// An entry that is kept, as evidence or for a bundle. Its text is not yet redacted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u64,
    pub time: Option<Time>,
    pub channel: Channel,
    pub text: Cow<'static, str>,
}

impl Line {
    /// What it says, without the JSON that it is kept in.
    pub fn message(&self) -> Cow<'_, str> {
        let record = || {
            let text = Some(&self.text).filter(|text| text.starts_with(crate::record::OPENING))?;
            Some(serde_json::from_str::<crate::record::Record>(text).ok()?.describe().into())
        };
        traffic::error_text(&self.text).or_else(record).unwrap_or(Cow::Borrowed(&self.text))
    }

    /// A total order, so that summaries merge to the same result in any order. It proves no real order.
    pub fn order(&self) -> impl Ord + '_ {
        (self.time.map(Time::clock), &self.file, self.number, &self.text)
    }
}
