//! Keys of an entry that its host does not read: a misspelt one, or one that a second of its name hides.

use crate::config::{Change, JsonKind, Member, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;

/// Each key, the kind of its value, and other editors' words for it.
const KEYS: [(&str, JsonKind, &[&str]); 2] = [
    ("args", JsonKind::List, &["arguments", "argv", "params", "parameters"]),
    ("env", JsonKind::Object, &["environment", "envvars", "environmentvariables", "variables"]),
];

/// `"arg": ["server.js"]`. The host starts the command with no arguments.
pub fn misspelt_key(server: &Server) -> Option<Problem> {
    let entry = server.entry.value()?;
    let (member, key) = KEYS.into_iter().filter(|(key, ..)| entry.get(key).is_none()).find_map(
        |(key, kind, synonyms)| {
            let is_meant = |member: &Member| {
                let name = member.name.to_lowercase().replace('_', "");
                let is_near = synonyms.contains(&name.as_str())
                    || strsim::damerau_levenshtein(&name, key) <= 1;
                is_near && member.value.kind() == kind && member.value.raw().contains('"')
            };
            Some((entry.members().into_iter().find(is_meant)?, key))
        },
    )?;
    let situation = Situation::MisspeltEntryKey { flag: (&member.name).into(), found: key.into() };
    let problem = Problem::at_place(
        situation,
        Severity::Warning,
        server.entry.excerpt(member.key.span().start, None),
    );
    Some(problem.with_remedy(Some(Change::RenameKey(member.name, key))))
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
