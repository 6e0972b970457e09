//! MCP configs: their text, the servers that they define, and the references in those servers' fields.

mod declaration;
mod document;
pub mod env_file;
mod insertion;
mod json;
mod misplaced;
mod paste;
mod plugin;
mod reference;
pub mod secrecy;
mod server;
mod shape;
mod syntax;

use std::collections::BTreeMap;

pub use declaration::{Declared, Layout};
pub use document::{Document, Files, Loaded};
pub use insertion::Insertion;
pub use json::{Json, Member};
pub use plugin::{declare_extension, declare_plugin};
pub use reference::{Form, Reference, references};
use serde::{Deserialize, Serialize};
pub use server::{Field, Part, Server, Snippet};

/// The product in which a server is installed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum App {
    ClaudeCode,
    Cowork,
    Desktop,
}

impl App {
    pub fn label(self) -> &'static str {
        match self {
            App::ClaudeCode => "Claude Code",
            App::Cowork => "Cowork",
            App::Desktop => "Claude Desktop",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    User,
    Local,
    Project,
    Managed,
    Plugin,
    Desktop,
    Extension,
}

impl Scope {
    pub fn label(self) -> &'static str {
        match self {
            Scope::User => "user",
            Scope::Local => "local",
            Scope::Project => "project",
            Scope::Managed => "managed",
            Scope::Plugin => "plugin",
            Scope::Desktop => "desktop",
            Scope::Extension => "extension",
        }
    }
}

/// Whose definition it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    /// Absent for a sent file that could belong to more than one app.
    pub app: Option<App>,
    pub scope: Scope,
    pub package: Option<Package>,
}

impl Owner {
    pub fn new(app: Option<App>, scope: Scope) -> Owner {
        Owner { app, scope, package: None }
    }

    pub fn plugin(&self) -> Option<&Package> {
        self.package.as_ref().filter(|_| self.scope == Scope::Plugin)
    }
}

/// A plugin or an extension.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    /// What the host's store and warnings call it: `plugin_01…` or `name@marketplace`.
    pub id: Option<String>,
    pub folder: String,
    /// The declared options. Absent where the manifest was not seen.
    pub options: Option<BTreeMap<String, Setting>>,
}

/// What is known of a declared option. Its value is never kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    pub required: bool,
    pub has_default: bool,
    pub sensitive: bool,
    /// Whether the user gave it a value, where that can be seen without opening a credential store.
    pub is_set: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Starts,
    Pending,
    Rejected,
    Disabled,
    Blocked,
    Shadowed,
    Invalid,
    Dropped,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Status::Starts => "starts",
            Status::Pending => "pending",
            Status::Rejected => "rejected",
            Status::Disabled => "disabled",
            Status::Blocked => "blocked",
            Status::Shadowed => "shadowed",
            Status::Invalid => "invalid",
            Status::Dropped => "dropped",
        }
    }
}

/// Whether the host starts a server, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub status: Status,
    pub reason: String,
}

impl Standing {
    pub fn new(status: Status, reason: impl Into<String>) -> Standing {
        Standing { status, reason: reason.into() }
    }
}

/// A place in a config, with its line as it may be shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line, or a part of it, with its values masked.
    pub text: String,
    /// The bytes of `text` to point at.
    pub highlight: std::ops::Range<usize>,
}

/// How much a flaw matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// The host is known to refuse it.
    Refused,
    /// It is very likely a mistake, but the host's reaction is not known, or the host starts the server.
    Doubtful,
    /// It may well be meant.
    Remark,
}

/// Something wrong with a file or an entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub weight: Weight,
    /// It is in how the file was saved, which may have happened when a copy was made.
    pub is_encoding: bool,
    pub problem: String,
    pub mend: String,
    pub spot: Spot,
}
