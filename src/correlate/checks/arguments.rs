//! Arguments that keep a server from speaking to its host.

use crate::base::text::pattern;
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

/// `node --inspect-brk server.js`
pub fn waits_for_debugger(server: &Server) -> Option<Problem> {
    let is_wait = |(field, kind): &(&Field, WordKind)| {
        *kind == WordKind::Flag
            && ["--inspect-brk", "--inspect-wait"].iter().any(|flag| field.value.starts_with(flag))
    };
    let (field, _) = server.words().find(is_wait)?;
    let Part::Argument(index) = field.part else { return None };
    let problem =
        Problem::in_fields(Situation::WaitsForDebugger, Severity::Warning, server, &[field]);
    Some(problem.with_remedy(Some(Change::RemoveArguments(index..index + 1))))
}

/// `mcp dev server.py`, as the tutorials run it, or a `2>&1` in a shell's script.
pub fn pollutes_stdout(server: &Server) -> Option<Problem> {
    pattern!(INSPECTOR = r"(?:^|[ /\\])(?:fast)?mcp(?:\.exe)? dev ");
    let words: Vec<(&Field, WordKind)> = server.words().collect();
    let runs_inspector = INSPECTOR.is_match(&server.endpoint().join(" "));
    let inspector = words.iter().find(|(field, _)| {
        runs_inspector && (field.value == "dev" || field.value.contains("mcp dev "))
    });
    let joined = || {
        words.iter().find(|(field, kind)| {
            *kind == WordKind::ShellCode
                && field.value.matches('>').count() == 1
                && field.value.trim_end().ends_with(" 2>&1")
        })
    };
    let ((field, _), situation) = inspector
        .map(|it| (it, Situation::RunsTheInspector))
        .or_else(|| Some((joined()?, Situation::StderrIntoStdout)))?;
    Some(Problem::in_fields(situation, Severity::Warning, server, &[field]))
}

/// Takes out the flags that make a server listen on a port, if its entry has any.
pub fn without_listening(server: &Server) -> Vec<Change> {
    pattern!(
        LISTENS = r"^(?:--(?:port|host|http-port)[= ]|--transport[= ](?:sse|http|streamable-?http)$|--(?:sse|http)$)"
    );
    let words: Vec<(&Field, WordKind)> = server.words().skip(1).collect();
    let removal = |index: usize| {
        let (field, _) = words.get(index).filter(|(_, kind)| *kind == WordKind::Value)?;
        let value = words
            .get(index + 1)
            .map(|(next, _)| &next.value)
            .filter(|next| !next.starts_with('-') && !field.value.contains('='));
        let pair = value.map_or(field.value.clone(), |value| format!("{} {value}", field.value));
        LISTENS
            .is_match(&pair)
            .then(|| Change::RemoveArguments(index..index + 1 + usize::from(value.is_some())))
    };
    // From the last to the first, so that each index still holds when its turn comes.
    (0..words.len()).rev().filter_map(removal).collect()
}
