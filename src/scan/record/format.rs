//! The record as it is stored, in version 1. Users keep these, so no field here may change.
//!
//! ```text
//! {"mcpwhy_wrap":1,"time":"2026-10-15T09:00:00.000Z","server":"acme","claude_code":false,
//!  "plugin":true,"variables":[{"name":"TOKEN","shape":"placeholder","refers_to":["TOKEN"]}]}
//! ```

use serde::{Deserialize, Serialize};

use super::{Record, Variable};
use crate::base::frozen_enum;
use crate::base::time::Time;
use crate::config::Shape;

const VERSION: u32 = 1;
/// The start of every record, by which it is recognised under any file name.
pub const OPENING: &str = "{\"mcpwhy_wrap\":";

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    mcpwhy_wrap: u32,
    time: String,
    server: String,
    claude_code: bool,
    plugin: bool,
    variables: Vec<StoredVariable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredVariable {
    name: String,
    shape: StoredShape,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    refers_to: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arrived: Option<StoredShape>,
}

frozen_enum!(StoredShape for Shape {
    Missing = "missing", Empty = "empty", Placeholder = "placeholder", Set = "set",
} else Missing);

impl Record {
    pub fn parse(line: &[u8]) -> Option<Record> {
        let stored: StoredRecord = serde_json::from_slice(line).ok()?;
        let variable = |stored: StoredVariable| Variable {
            name: stored.name,
            shape: stored.shape.into(),
            length: stored.length,
            refers_to: stored.refers_to,
            arrived: stored.arrived.map(Into::into),
        };
        Some(Record {
            time: Time::parse(&stored.time)?,
            server: stored.server,
            claude_code: stored.claude_code,
            plugin: stored.plugin,
            variables: stored.variables.into_iter().map(variable).collect(),
            error: stored.error,
        })
    }

    /// The record's line, without a line end.
    pub fn to_line(&self) -> serde_json::Result<String> {
        let variable = |variable: &Variable| StoredVariable {
            name: variable.name.clone(),
            shape: variable.shape.into(),
            length: variable.length,
            refers_to: variable.refers_to.clone(),
            arrived: variable.arrived.map(Into::into),
        };
        serde_json::to_string(&StoredRecord {
            mcpwhy_wrap: VERSION,
            time: self.time.to_string(),
            server: self.server.clone(),
            claude_code: self.claude_code,
            plugin: self.plugin,
            variables: self.variables.iter().map(variable).collect(),
            error: self.error.clone(),
        })
    }
}
