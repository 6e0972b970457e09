//! Keys of an entry that its host does not read: a misspelt one, or one that a second of its name hides.

use crate::config::{Change, Member, Server};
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

/// Of two `env` objects only the last counts, so the variables of the first are lost.
pub fn doubled_env(server: &Server) -> Option<Problem> {
    let (_, overridden) = server.entry.value()?.members_and_overridden();
    let loses_a_variable = |hidden: &Member| {
        hidden.name == "env"
            && hidden.value.members().iter().any(|variable| !server.sets_env(&variable.name))
    };
    let hidden = overridden.into_iter().find(loses_a_variable)?;
    let place = server.entry.excerpt(hidden.key.span().start, None);
    Some(
        Problem::at_place(Situation::EnvTwice, Severity::Warning, place)
            .with_remedy(Some(Change::JoinDoubled("env"))),
    )
}
