//! The record that `mcpwhy wrap` writes and a diagnosis reads: one JSON object for each launch.

mod format;

pub use format::OPENING;

use crate::base::text;
use crate::base::time::Time;
use crate::config::Shape;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub time: Time,
    pub server: String,
    /// Claude Code launched the server.
    pub claude_code: bool,
    /// The server was launched as part of a plugin.
    pub plugin: bool,
    pub variables: Vec<Variable>,
    /// Why the server was not launched.
    pub error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// The shape of the value that the server receives.
    pub shape: Shape,
    /// The value's length in characters, if the variable is set.
    pub length: Option<usize>,
    /// The names in its placeholders.
    pub refers_to: Vec<String>,
    /// The shape of the value that the host gave, if the env file replaced that value.
    pub arrived: Option<Shape>,
}

impl Variable {
    pub fn names_at_fault(&self) -> Vec<String> {
        if self.refers_to.is_empty() { vec![self.name.clone()] } else { self.refers_to.clone() }
    }
}

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} is {}",
            self.name,
            self.shape.to_string().replace("placeholder", "a placeholder")
        )?;
        if let Some(length) = self.length {
            write!(f, " ({})", text::count(length, "character"))?;
        }
        if !self.refers_to.is_empty() {
            write!(
                f,
                " for {}",
                text::list(self.refers_to.iter().map(|name| format!("${{{name}}}")))
            )?;
        }
        self.arrived
            .map_or(Ok(()), |arrived| write!(f, ", from the env file (from the host: {arrived})"))
    }
}

impl Record {
    /// The record in words.
    pub fn describe(&self) -> String {
        let parts =
            self.error.iter().cloned().chain(self.variables.iter().map(Variable::to_string));
        format!("mcpwhy wrap: {}", parts.collect::<Vec<_>>().join("; "))
    }
}
