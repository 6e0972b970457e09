//! What Cowork, Claude Desktop and Claude Code do with a config. `check`, `servers` and diagnosis all ask here.

pub mod approval;
pub mod claude_code;
pub mod desktop;
mod expansion;
mod launcher;

use std::collections::BTreeMap;

pub use expansion::{Fate, Ruling, Situation};
pub use launcher::Launch;
use serde::{Deserialize, Serialize};

use crate::config::App;

/// A launcher with rules of its own.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    CoworkLocal,
    CoworkCloud,
    Desktop,
}

impl Host {
    /// The launcher whose traces the app's logs hold.
    pub fn of(app: App) -> Host {
        match app {
            App::ClaudeCode => Host::ClaudeCode,
            App::Cowork => Host::CoworkCloud,
            App::Desktop => Host::Desktop,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Host::ClaudeCode => "Claude Code",
            Host::CoworkLocal => "local Cowork",
            Host::CoworkCloud => "cloud Cowork",
            Host::Desktop => "Claude Desktop",
        }
    }
}

/// What can be said of a value without showing it. The worst of a field's references is the field's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Set,
    Unknown,
    Empty,
    Placeholder,
}

impl Shape {
    pub fn of(value: &str) -> Shape {
        if value.is_empty() {
            Shape::Empty
        } else if value.contains("${") && !crate::config::references(value).is_empty() {
            Shape::Placeholder
        } else {
            Shape::Set
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Shape::Set => "set",
            Shape::Unknown => "unknown",
            Shape::Empty => "empty",
            Shape::Placeholder => "placeholder",
        }
    }
}

/// The shapes of the variables that Claude Code would see. A name that is absent is unset.
pub type Environment = BTreeMap<String, Shape>;

/// A Claude Desktop build, which compares numerically.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build(pub u32, pub u32, pub u32);

impl Build {
    pub fn parse(text: &str) -> Option<Build> {
        let mut numbers = text.split('.').map(|part| part.parse().ok());
        Some(Build(numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0)))
    }
}

impl std::fmt::Display for Build {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
