//! Several words in one argument.

use crate::config::runner::{self, WordKind};
use crate::config::{Change, Field, Part, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::{KnownWording, Situation};

/// `"args": ["server.js --port 1"]`
pub fn script_with_arguments(server: &Server) -> Option<Problem> {
    let is_joined = |(field, kind): &(&Field, WordKind)| {
        let script = field.value.split_once(" --").map(|(script, _)| script);
        *kind == WordKind::Script && script.is_some_and(runner::is_script_file)
    };
    let (field, _) = server.words().find(is_joined)?;
    Some(Problem::in_fields(Situation::ScriptHoldsArguments, Severity::Warning, server, &[field]))
}

/// `"--repository /path"` in one string, where that is the argument which the server refused.
pub fn flag_apart_from_value(server: &Server, problem: &Problem) -> Vec<Change> {
    let parted = |field: &Field| {
        let Part::Argument(index) = field.part else { return None };
        let (flag, value) = field.value.split_once(' ').filter(|(flag, value)| {
            flag.starts_with("--")
                && problem.quotes_word(flag)
                && !flag.contains('=')
                && !value.contains(['"', '\''])
                && !value.contains(" -")
        })?;
        Some(vec![
            Change::set(field.part.clone(), flag),
            Change::InsertArguments(index + 1, vec![value.trim().to_owned()]),
        ])
    };
    server
        .fields
        .iter()
        .filter(|_| problem.is_worded_as(KnownWording::BadArgument))
        .find_map(parted)
        .unwrap_or_default()
}
