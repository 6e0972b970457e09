//! What Cowork, Claude Desktop and Claude Code do with a config. `check`, `servers` and diagnosis all ask here.

pub mod approval;
pub mod claude_code;
mod command_line;
pub mod desktop;
mod expansion;
mod launch;
mod policy;
mod proxy;
pub mod tools;

use std::collections::BTreeMap;

pub use command_line::CommandLine;
pub use expansion::{Expansion, HostContext, Ruling};
pub use launch::{LaunchPlan, SetBy, SettingsEnv, Surroundings, Variables, overlaid};
pub use proxy::proxy_for;
use serde::Serialize;

use crate::base::App;
use crate::config::Shape;

/// A launcher with rules of its own.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    CoworkLocal,
    CoworkCloud,
    Desktop,
}

impl Host {
    /// The hosts that load a plugin.
    pub const FOR_PLUGINS: [Host; 3] = [Host::ClaudeCode, Host::CoworkLocal, Host::CoworkCloud];

    /// The launcher whose traces the app's logs hold.
    pub fn of(app: App) -> Host {
        match app {
            App::ClaudeCode => Host::ClaudeCode,
            App::Cowork => Host::CoworkCloud,
            App::Desktop => Host::Desktop,
        }
    }

    pub fn app(self) -> App {
        match self {
            Host::ClaudeCode => App::ClaudeCode,
            Host::CoworkLocal | Host::CoworkCloud => App::Cowork,
            Host::Desktop => App::Desktop,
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

/// The shapes of the variables that Claude Code would see. A name that is absent is unset.
pub type Environment = BTreeMap<String, Shape>;
