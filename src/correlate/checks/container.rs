//! A container that cannot speak to its host.

use crate::base::text::pattern;
use crate::config::runner::{Runner, WordKind};
use crate::config::{Change, Field, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;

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
