//! The answer, as every format shows it. The JSON Schema is generated from these types.

use schemars::JsonSchema;
use serde::Serialize;

use crate::causes::Cause;
use crate::config::{App, Spot};
use crate::hosts::Host;
use crate::machine::Os;
use crate::source::Unread;
use crate::time::Time;

pub const SCHEMA: u32 = 1;

/// Declares an enum whose variants are written as the given words in every format.
macro_rules! labelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $label)] $variant,)*
        }

        impl $name {
            pub fn label(self) -> &'static str {
                match self { $($name::$variant => $label,)* }
            }
        }
    };
}

labelled! {
    Verdict {
        /// A current error or warning exists.
        Problems = "problems",
        /// None does, and there is too little evidence to say that all is well.
        Inconclusive = "inconclusive",
        /// None does, and a server was seen working. For `check`: a config was read.
        Healthy = "healthy",
    }
}

labelled! {
    Severity {
        Error = "error",
        Warning = "warning",
        Note = "note",
    }
}

labelled! {
    State {
        Current = "current",
        /// Later evidence cleared it.
        Resolved = "resolved",
        /// The server was removed, is absent from later starts, or has since failed in another way.
        Stale = "stale",
    }
}

labelled! {
    Basis {
        /// The server's side shows what arrived.
        Confirmed = "confirmed",
        /// A log shows it.
        Logged = "logged",
        /// It follows from the config alone.
        Predicted = "predicted",
    }
}

labelled! {
    /// How far a server got.
    Stage {
        Failed = "failed",
        NotSeen = "not-seen",
        /// It completed the handshake, which does not test its key.
        Connected = "connected",
        CallSucceeded = "call-succeeded",
    }
}

impl Stage {
    pub fn describe(self) -> &'static str {
        match self {
            Stage::Failed => "failed",
            Stage::NotSeen => "not seen in the logs",
            Stage::Connected => "connected, key unverified",
            Stage::CallSucceeded => "a call succeeded",
        }
    }
}

/// What `mcpwhy` and `mcpwhy check` print with `--format json`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    /// The verdict in a sentence.
    pub summary: String,
    /// Current before past; then error, warning, note; then the best supported first.
    pub findings: Vec<Finding>,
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
}

impl Report {
    /// How far a server got, in words.
    pub fn progress(&self, server: &ServerState) -> &'static str {
        match (server.stage, self.verdict) {
            (Stage::Failed, Verdict::Healthy) => "replaced by your own entry",
            (stage, _) => stage.describe(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Read {
    pub logs: usize,
    pub log_bytes: u64,
    pub configs: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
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
    /// Lines that start with four spaces are to be typed or pasted as they are.
    pub fixes: Vec<String>,
    /// How often and when, in words.
    #[serde(skip)]
    pub when: String,
}

impl Finding {
    pub fn is_live(&self) -> bool {
        self.state == State::Current && self.severity != Severity::Note
    }

    /// `error`, `warning` or `note` while it is current, and then its state.
    pub fn standing(&self) -> &'static str {
        if self.state == State::Current { self.severity.label() } else { self.state.label() }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Excerpt {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line, with its values hidden.
    pub text: String,
    #[serde(skip)]
    pub highlight: std::ops::Range<usize>,
    /// What is wrong at this place.
    pub label: String,
}

impl Excerpt {
    pub fn new(spot: Spot, label: impl Into<String>) -> Excerpt {
        let Spot { file, line, column, text, highlight } = spot;
        Excerpt { file, line, column, text, highlight, label: label.into() }
    }

    /// The text before, at and after the place.
    pub fn pieces(&self) -> [&str; 3] {
        let split = || {
            Some([
                self.text.get(..self.highlight.start)?,
                self.text.get(self.highlight.clone())?,
                self.text.get(self.highlight.end..)?,
            ])
        };
        split().unwrap_or([&self.text, "", ""])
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
    /// Its latest starts and failures, oldest first.
    pub timeline: Vec<Moment>,
}

impl ServerState {
    pub fn title(&self) -> String {
        let name = self.name.as_deref().unwrap_or("(unnamed)");
        self.plugin.as_ref().map_or_else(|| name.to_owned(), |plugin| format!("{name} (plugin {plugin})"))
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub time: Time,
    pub stage: Stage,
    pub cause: Option<Cause>,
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
