//! What is remembered of the logs. Summaries merge in any order to the same result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::line::keep_later;
use super::{Launcher, Line, ServerKey, ServerLog};
use crate::base::time::{Offset, Time, Zone};
use crate::base::{Build, Os, limits};
use crate::config::secrecy::Secret;

pub(super) const APP_STARTS: usize = 100;
const SECRETS: usize = 256;
const REFERENCES: usize = 5;

/// A start of Claude Desktop. The launch of a second instance does not count.
#[derive(Debug, Clone)]
pub struct AppStart {
    pub line: Line,
    pub build: Option<Build>,
    pub os: Option<Os>,
}

#[derive(Debug, Clone)]
pub struct LogFile {
    pub name: Arc<str>,
    pub bytes: u64,
    /// No line has a time, so the file is placed among others by its date.
    pub is_placed_by_date: bool,
    /// The file holds a line in a known format, or one that names a cause.
    pub is_known: bool,
    pub newest: Option<Time>,
    /// The Claude Code session that wrote it.
    pub session: Option<String>,
}

/// A line, and the path or server that it names.
#[derive(Debug, Clone)]
pub struct Naming {
    pub line: Line,
    pub name: String,
}

impl AsRef<Line> for Naming {
    fn as_ref(&self) -> &Line {
        &self.line
    }
}

#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub server_logs: BTreeMap<ServerKey, ServerLog>,
    /// There were more servers than the limit, and some were left out.
    pub overflowed: bool,
    pub files: Vec<LogFile>,
    /// Oldest first.
    pub app_starts: Vec<AppStart>,
    /// The latest `Reading claude_desktop_config.json from` line.
    pub config_read: Option<Naming>,
    /// The latest `Launching MCP Server` line. An MCP log has the same launch in UTC, which gives the zone.
    pub launch: Option<Naming>,
    /// The latest PATH that Claude Desktop logged.
    pub desktop_path: Option<(Line, Vec<String>)>,
    /// The system, where a path or a line gave it away.
    pub os_hint: Option<Os>,
    /// The `ofid_` references of hosted connectors.
    pub references: BTreeSet<String>,
    /// Credentials that a host logged among a server's arguments, and a file that holds each.
    pub secrets: BTreeSet<(Secret, Arc<str>)>,
}

impl Summary {
    pub fn merge(&mut self, other: Summary) {
        other
            .server_logs
            .into_iter()
            .for_each(|(key, server_log)| self.add_server_log(key, server_log));
        self.overflowed |= other.overflowed;
        self.files.extend(other.files);
        self.app_starts.extend(other.app_starts);
        keep_later(&mut self.config_read, other.config_read);
        keep_later(&mut self.launch, other.launch);
        self.desktop_path = self
            .desktop_path
            .take()
            .into_iter()
            .chain(other.desktop_path)
            .max_by(|a, b| a.0.order().cmp(&b.0.order()));
        self.os_hint = self.os_hint.into_iter().chain(other.os_hint).min();
        self.references.extend(other.references);
        self.secrets.extend(other.secrets);
        self.trim();
    }

    pub fn add_server_log(&mut self, key: ServerKey, server_log: ServerLog) {
        self.server_logs.entry(key).or_default().merge(server_log);
        if self.server_logs.len() > limits::SERVERS {
            let last_unwanted = self.server_logs.iter().rfind(|(_, log)| !log.is_wanted);
            if let Some(key) =
                last_unwanted.or(self.server_logs.last_key_value()).map(|(key, _)| key.clone())
            {
                self.server_logs.remove(&key);
            }
            self.overflowed = true;
        }
    }

    pub(super) fn trim(&mut self) {
        self.app_starts.sort_by(|a, b| a.line.order().cmp(&b.line.order()));
        self.app_starts.drain(..self.app_starts.len().saturating_sub(APP_STARTS));
        self.trim_sets();
    }

    pub(super) fn trim_sets(&mut self) {
        while self.references.len() > REFERENCES {
            self.references.pop_last();
        }
        while self.secrets.len() > SECRETS {
            self.secrets.pop_last();
        }
    }

    /// Returns the path of the config that Claude Desktop last read, as the app logged it.
    pub fn config_path(&self) -> Option<&str> {
        Some(&self.config_read.as_ref()?.name)
    }

    /// The zone of `main.log`, from a launch that both it and an MCP log tell of.
    pub fn offset(&self) -> Option<Offset> {
        let launch = self.launch.as_ref()?;
        let key = ServerKey::new(Launcher::Chat, Some(&launch.name));
        match (launch.line.time?, self.server_logs.get(&key)?.start.as_ref()?.time?) {
            (Time::Local(local), Time::Utc(utc)) => Zone::from_pair(local, utc),
            _ => None,
        }
    }

    pub fn os(&self) -> Option<Os> {
        self.app_starts.iter().rev().find_map(|start| start.os).or(self.os_hint)
    }

    pub fn build(&self) -> Option<Build> {
        self.app_starts.iter().rev().find_map(|start| start.build)
    }
}
