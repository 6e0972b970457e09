//! The answer, as every format shows it. The JSON Schema is generated from these types.

use schemars::JsonSchema;
use serde::Serialize;

use super::FixText;
use crate::base::time::Time;
use crate::base::{App, Os, Unread, text};
use crate::config::Excerpt;
use crate::correlate::{Basis, Severity, State, Verdict};
use crate::rules::causes::Cause;
use crate::rules::hosts::Host;
use crate::scan::{Moment, Stage};

pub const SCHEMA: u32 = 1;

/// What `mcpwhy` and `mcpwhy check` print with `--format json`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    /// The verdict in a sentence.
    pub summary: String,
    /// Current before past; then error, warning, note; then the best supported first.
    pub findings: Vec<WordedFinding>,
    pub servers: Vec<ServerState>,
    /// Only from `check`: what each reference becomes in each host.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub references: Vec<Row>,
    /// Blind spots that apply, and other advice.
    pub notes: Vec<String>,
    /// What evidence is missing and how to get it, in words for the person who has the problem.
    pub requests: Vec<String>,
    /// The `ofid_` references of hosted connectors, for Anthropic's support.
    pub connector_references: Vec<String>,
    pub os: Option<Os>,
    pub desktop_version: Option<String>,
    pub read: Read,
    pub unread: Vec<Unread>,
    /// Only with `--each`: the path that this report is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// It is a diagnosis, and no probe or check.
    #[serde(skip)]
    pub is_of_logs: bool,
}

impl Report {
    /// Adds what a probe for another host showed. Cowork's two hosts often show the same, which stands once.
    pub(super) fn with(mut self, other: Report) -> Report {
        if other.verdict < self.verdict {
            (self.verdict, self.summary) = (other.verdict, other.summary);
        }
        for finding in other.findings {
            if !self
                .findings
                .iter()
                .any(|it| it.app == finding.app && it.message == finding.message)
            {
                self.findings.push(finding);
            }
        }
        self.findings.sort_by_key(|finding| !finding.is_live());
        for server in other.servers {
            match self.servers.iter_mut().find(|it| it.app == server.app && it.name == server.name)
            {
                Some(known) if server.stage < known.stage => *known = server,
                Some(_) => {}
                None => self.servers.push(server),
            }
        }
        self.notes = text::distinct(self.notes.into_iter().chain(other.notes));
        self.requests = text::distinct(self.requests.into_iter().chain(other.requests));
        self
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Read {
    pub logs: usize,
    pub log_bytes: u64,
    pub configs: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct WordedFinding {
    pub cause: Cause,
    pub severity: Severity,
    pub state: State,
    pub basis: Basis,
    /// The config key, without `plugin:NAME:`.
    pub server: Option<String>,
    /// The plugin's name, or else its logged id.
    pub plugin: Option<String>,
    pub app: Option<App>,
    /// Bare names. Plugin options are `user_config.KEY`.
    pub variables: Vec<String>,
    pub config: Vec<Excerpt>,
    /// A few lines, the newest among them.
    pub evidence: Vec<Evidence>,
    pub count: usize,
    /// ISO 8601. It ends in `Z` where it is UTC; otherwise it is the sender's local time.
    #[schemars(with = "Option<String>")]
    pub first_seen: Option<Time>,
    #[schemars(with = "Option<String>")]
    pub last_seen: Option<Time>,
    pub message: String,
    pub notes: Vec<String>,
    /// The best first. Lines that start with four spaces are to be typed or pasted as they are.
    #[schemars(with = "Vec<String>")]
    pub fixes: Vec<FixText>,
    /// `mcpwhy fix` can apply one of them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub fixable: bool,
    /// The command line that applies it.
    #[serde(skip)]
    pub fix_command: String,
    /// How often and when, in words.
    #[serde(skip)]
    pub when: String,
}

impl WordedFinding {
    pub fn is_live(&self) -> bool {
        self.state == State::Current && self.severity != Severity::Note
    }

    /// `error`, `warning` or `note` while it is current, and then its state.
    pub fn standing(&self) -> &'static str {
        if self.state == State::Current { self.severity.into() } else { self.state.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Evidence {
    pub file: String,
    pub line: u64,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ServerState {
    pub name: Option<String>,
    pub plugin: Option<String>,
    pub app: Option<App>,
    pub stage: Stage,
    /// The time of its latest line in the logs.
    #[schemars(with = "Option<String>")]
    pub last_seen: Option<Time>,
    /// How far it got and when, in words.
    #[serde(skip)]
    pub progress: String,
    /// Only from `probe`: how many tools it lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<usize>,
    /// Its latest starts and failures, oldest first.
    pub timeline: Vec<Moment>,
}

impl ServerState {
    pub fn title(&self) -> String {
        let name = self.name.as_deref().unwrap_or("(unnamed)");
        self.plugin
            .as_ref()
            .map_or_else(|| name.to_owned(), |plugin| format!("{name} (plugin {plugin})"))
    }
}

/// One reference, and what it becomes.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Row {
    pub plugin: Option<String>,
    pub server: String,
    pub file: String,
    pub line: usize,
    pub field: String,
    pub reference: String,
    pub hosts: Vec<Cell>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Cell {
    pub host: Host,
    pub becomes: String,
    pub is_fault: bool,
}

/// How far a server got, in words.
pub fn describe(stage: Stage) -> &'static str {
    match stage {
        Stage::Failed => "failed",
        Stage::NotSeen => "not seen in the logs",
        Stage::Connected => "connected",
        Stage::CallSucceeded => "a call returned no error",
    }
}
