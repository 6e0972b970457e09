//! MCP configs: their text, the servers that they define, and the references in those servers' fields.

mod address;
pub mod difference;
mod disk_fact;
mod document;
pub mod edit;
pub mod env_file;
mod excerpt;
pub mod flaw;
mod insertion;
mod json;
mod reference;
pub mod remedy;
pub mod runner;
pub mod secrecy;
mod server;
mod shape;
mod standing;
pub mod syntax;
mod url;

use std::collections::BTreeMap;

pub use address::{Address, is_url};
pub use disk_fact::{DiskFact, FactKind};
pub use document::{Document, Encoding, Files, Loaded};
pub use excerpt::Excerpt;
pub use flaw::{Flaw, FlawKind, ProperFile};
pub use insertion::Insertion;
pub use json::{Json, JsonKind, Member};
pub use reference::{Form, Reference, references, substitute, try_substitute};
pub use remedy::{Change, Destination, Remedy, Slot};
use serde::Serialize;
pub use server::{Field, KeySent, Mend, Part, REMOTE_TYPES, Server, Snippet, is_remote};
pub use shape::Shape;
pub use standing::{Reason, Standing, Status};
pub use url::UrlInField;

use crate::base::App;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
    /// Whether the entry is the user's to edit.
    pub fn is_users(self) -> bool {
        !matches!(self, Scope::Plugin | Scope::Extension | Scope::Managed)
    }
}

/// Whose definition it is.
#[derive(Debug, Clone, PartialEq, Eq)]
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
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Package {
    pub name: String,
    /// What the host's store and warnings call it: `plugin_01…` or `name@marketplace`.
    pub id: Option<String>,
    pub folder: String,
    /// The declared options. Absent where the manifest was not seen.
    pub options: Option<BTreeMap<String, DeclaredOption>>,
    /// Their defaults, and the values that are not in a credential store.
    pub values: BTreeMap<String, String>,
}

/// What is known of a declared option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DeclaredOption {
    pub required: bool,
    pub has_default: bool,
    pub sensitive: bool,
    /// It takes several values.
    pub multiple: bool,
    /// Whether the user gave it a value, where that can be seen without opening a credential store.
    pub is_set: Option<bool>,
}
