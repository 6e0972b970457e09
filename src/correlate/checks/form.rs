//! A key of an entry that no host reads, where one that the entry lacks was meant.

use crate::config::{Change, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;

/// `"arg": ["server.js"]`. The host starts the command with no arguments.
pub fn misspelt_arguments(server: &Server) -> Option<Problem> {
    let entry = server.entry.value().filter(|entry| entry.get("args").is_none())?;
    let is_near = |name: &str| {
        ["arguments", "argv", "params", "parameters"].contains(&name)
            || strsim::damerau_levenshtein(name, "args") <= 1
    };
    let key = entry
        .members()
        .into_iter()
        .find(|member| member.value.is_array() && is_near(&member.name.to_lowercase()))?;
    let situation = Situation::MisspeltEntryKey { flag: (&key.name).into(), found: "args".into() };
    let problem = Problem::at_place(
        situation,
        Severity::Warning,
        server.entry.excerpt(key.key.span().start, None),
    );
    Some(problem.with_remedy(Some(Change::RenameKey(key.name, "args"))))
}
