//! An edit that would mend a fault. A report words it, and `mcpwhy fix` applies it.

use std::ops::Range;

use serde_json::Value;

use super::runner::WordKind;
use super::secrecy::{Role, mask_value};
use super::{Part, Scope, is_url};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    /// Changes to the server's own entry.
    Entry(Vec<Change>),
    /// The user's own copy of a plugin's entry in Claude Desktop's config, with the values in it.
    CopyToDesktop,
    /// The same changes in the user's local-scope copy of a team's entry, since they hold only for this user.
    LocalCopy(Vec<Change>),
    Approve,
    /// Servers that stand in the file, under these keys, are copied into Claude Code's local scope.
    Copy {
        from: Vec<String>,
        names: Vec<String>,
    },
    /// The entry goes, so that the one which it shadows is used.
    RemoveEntry,
    /// The plain mends of a file that is not JSON.
    Syntax,
    /// The same text as UTF-8 without a mark.
    Resave,
    /// This key of the file becomes `mcpServers`.
    RenameKey(String),
    /// Servers that stand in the file, under these keys, go where they are read.
    Move {
        from: Vec<String>,
        names: Vec<String>,
        to: Destination,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    SameFile,
    /// `~/.claude.json`, for every project.
    User,
    /// `~/.claude.json`, for this project.
    Local,
    /// The project's `.mcp.json`.
    Project,
    Desktop,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Set(Slot, Value),
    /// The same for a value that is private, and differs from the old one only by stray characters.
    Tidy(Part, String),

    Remove(Slot),
    /// One of the entry's keys, and its right name.
    RenameKey(String, &'static str),
    /// The entry has this key twice. The two objects become one, and the later value of a name stays.
    JoinDoubled(&'static str),
    /// A key of the entry itself that is meant as a variable.
    MoveIntoEnv(String),
    /// The argument at this index is `-e`, and the next is the `NAME=value` that is meant as a variable.
    MoveOptionIntoEnv(usize),
    /// A variable under `env`, and its right name.
    RenameVariable(String, String),
    RemoveArguments(Range<usize>),
    /// A harmless piece of a field, and what takes its place. The rest of the field may be private.
    Replace(Part, String, String),
    /// Percent-encodes the password of the URL in a field.
    EncodePassword(Part),
    /// A new password for the URL in a field, which is asked for.
    SupplyPassword(Part),
    InsertArguments(usize, Vec<String>),
    /// The values of the field's references to these variables, in their place.
    Fill(Part, Vec<String>),
    /// A new value for the field, which is asked for under this variable's name.
    Supply(Part, String),
    /// The same for one of several credentials, any of which may be the one that was refused.
    SupplyIfRefused(Part, String),
}

/// A place in an entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    Key(&'static str),
    Field(Part),
}

impl Change {
    pub fn set(part: Part, text: impl Into<String>) -> Change {
        Change::Set(Slot::Field(part), Value::String(text.into()))
    }

    pub fn set_key(key: &'static str, value: impl Into<Value>) -> Change {
        Change::Set(Slot::Key(key), value.into())
    }
}

/// The package that lets a host without remote servers reach one.
pub const BRIDGE: &str = "mcp-remote";

impl Remedy {
    /// Whether a remote entry would become one that starts the bridge.
    pub fn adds_bridge(&self) -> bool {
        let names_bridge = |change: &Change| matches!(change, Change::Set(Slot::Key("args"), words) if words[1] == BRIDGE && words[2].as_str().is_some_and(is_url));
        matches!(self, Remedy::Entry(changes) if changes.iter().any(names_bridge))
    }

    /// Servers that were pasted one level too deep go beside the entry that holds them.
    pub fn out_of_entry(entry: &str, names: Vec<String>, scope: Scope) -> Option<Remedy> {
        let from = vec!["mcpServers".to_owned(), entry.to_owned()];
        matches!(scope, Scope::Desktop | Scope::User | Scope::Project).then_some(Remedy::Move {
            from,
            names,
            to: Destination::SameFile,
        })
    }
}

impl From<Change> for Remedy {
    fn from(change: Change) -> Remedy {
        Remedy::Entry(vec![change])
    }
}

/// What makes an entry start mcp-remote, for a host that takes only commands. Nothing for an
/// address with a private part, which every program on the machine could read in an argument.
pub fn bridge_to(url: &str) -> Option<[Change; 2]> {
    let is_public = mask_value(url, Role::Word(WordKind::Value)) == url;
    is_public
        .then(|| [Change::set(Part::Command, "npx"), Change::set_key("args", ["-y", BRIDGE, url])])
}

/// The transport that an address is most likely to speak.
pub fn likely_type(url: &str) -> &'static str {
    if url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse")) {
        "sse"
    } else {
        "http"
    }
}
