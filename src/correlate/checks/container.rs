//! A container that cannot speak to its host, or does not get its variables.

use crate::base::text::pattern;
use crate::config::runner::{Runner, WordKind, is_identifier};
use crate::config::secrecy::is_credential;
use crate::config::{Change, Field, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;
use crate::rules::hosts::CommandLine;

/// `docker run acme`, which needs `-i` to read its standard input.
pub fn without_stdin(server: &Server) -> Option<Problem> {
    pattern!(INTERACTIVE = r"^(?:--interactive|-[a-z]*i[a-z]*$)");
    let words: Vec<(&Field, WordKind)> = server.words().collect();
    let (run, _) = words
        .get(1)
        .filter(|(word, _)| server.runner() == Some(Runner::Docker) && word.value == "run")?;
    let has_stdin = words
        .iter()
        .any(|(word, _)| INTERACTIVE.is_match(&word.value) || word.value.contains(" -i"));
    let problem =
        Problem::in_fields(Situation::ContainerWithoutStdin, Severity::Warning, server, &[run]);
    (!has_stdin)
        .then(|| problem.with_remedy(Some(Change::InsertArguments(1, vec!["-i".to_owned()]))))
}

/// `docker run -e TOKEN acme`, in a host that gives a server only the variables under `env`.
pub fn inherited_variables(server: &Server) -> Option<Problem> {
    let words: Vec<&Field> = server.words().map(|(field, _)| field).collect();
    let is_inherited = |pair: &&[&Field]| {
        ["-e", "--env"].contains(&&*pair[0].value)
            && is_identifier(&pair[1].value)
            && !server.sets_env(&pair[1].value)
    };
    let fields: Vec<&Field> = words
        .windows(2)
        .filter(is_inherited)
        .map(|pair| pair[1])
        .filter(|field| is_credential(&field.value))
        .collect();
    let problem =
        Problem::in_fields(Situation::ContainerInheritsVariable, Severity::Note, server, &fields);
    let variables = fields.iter().map(|field| field.value.clone()).collect();
    (server.runner() == Some(Runner::Docker)
        && !fields.is_empty()
        && !CommandLine::of(server).is_wrapped())
    .then_some(Problem { variables, ..problem })
}
