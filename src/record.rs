//! The record that `mcpwhy wrap` writes and a diagnosis reads: one JSON object for each launch.
//!
//! Users keep these, so every later release must read this format.

use serde::{Deserialize, Serialize};

use crate::time::Time;
use crate::words;

pub const VERSION: u32 = 1;
/// How each line starts, by which it is known under any file name.
pub const OPENING: &str = "{\"mcpwhy_wrap\":";
/// The records' folder, inside the state folder.
pub const FOLDER: &str = "wrap";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub mcpwhy_wrap: u32,
    pub time: Time,
    pub server: String,
    /// Claude Code launched it.
    pub claude_code: bool,
    /// It was launched as a plugin's server.
    pub plugin: bool,
    pub variables: Vec<Variable>,
    /// Why the server was not launched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrival {
    Missing,
    Empty,
    Placeholder,
    Set,
}

impl Arrival {
    fn label(self) -> &'static str {
        match self {
            Arrival::Missing => "missing",
            Arrival::Empty => "empty",
            Arrival::Placeholder => "placeholder",
            Arrival::Set => "set",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// What the server gets.
    pub shape: Arrival,
    /// In characters, where it is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    /// The names in its placeholders.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refers_to: Vec<String>,
    /// What the host gave, where the env file replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived: Option<Arrival>,
}

impl Variable {
    pub fn names_at_fault(&self) -> Vec<String> {
        if self.refers_to.is_empty() { vec![self.name.clone()] } else { self.refers_to.clone() }
    }
}

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}", self.name, self.shape.label().replace("placeholder", "a placeholder"))?;
        if let Some(length) = self.length {
            write!(f, " ({})", words::count(length, "character"))?;
        }
        if !self.refers_to.is_empty() {
            write!(f, " for {}", words::list(self.refers_to.iter().map(|name| format!("${{{name}}}"))))?;
        }
        self.arrived
            .map_or(Ok(()), |arrived| write!(f, ", from the env file (from the host: {})", arrived.label()))
    }
}

impl Record {
    /// The record in words.
    pub fn describe(&self) -> String {
        let parts = self.error.iter().cloned().chain(self.variables.iter().map(Variable::to_string));
        format!("mcpwhy wrap: {}", parts.collect::<Vec<_>>().join("; "))
    }
}
