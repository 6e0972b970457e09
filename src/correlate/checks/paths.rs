//! A path among the arguments that leads nowhere, by its words alone.

use crate::base::text::pattern;
use crate::config::runner::is_relative;
use crate::config::runner::{self, Runner, WordKind};
use crate::config::{Change, Field, Part, Scope, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;
use crate::rules::hosts::Host;

/// `"args": ["'/my docs'"]`: quotes as a terminal needs them, where no shell stands between.
pub fn quoted_path(server: &Server) -> Option<Problem> {
    pattern!(QUOTED = r#"^(?:"((?:/|[A-Za-z]:[/\\])[^"]*)"|'(/[^']*)')$"#);
    let has_shell = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Program
            && matches!(
                runner::runner_of(&field.value),
                Some(Runner::Shell | Runner::Relay | Runner::Bridge)
            )
    };
    (!server.words().any(has_shell) && !server.runs_elsewhere()).then_some(())?;
    let (field, _) = server
        .words()
        .skip(1)
        .find(|(it, kind)| *kind == WordKind::Value && QUOTED.is_match(&it.value))?;
    let bare = Change::Tidy(field.part.clone(), field.value[1..field.value.len() - 1].to_owned());
    Some(
        Problem::in_fields(Situation::PathInQuotes, Severity::Warning, server, &[field])
            .with_remedy(Some(bare)),
    )
}

/// `/path/to/folder` or `/Users/username`, copied from a README.
pub fn example_path(server: &Server) -> Option<Problem> {
    pattern!(
        EXAMPLE = r"(?i-u)^(?:[a-z]:)?[/\\](?:(?:absolute|full|your)[/\\])?path[/\\]to[/\\]|^(?:[a-z]:)?[/\\](?:users|home)[/\\](?:username|your_?-?(?:user_?)?name)(?:[/\\]|$)"
    );
    let (field, kind) = server.words().skip(1).find(|(field, _)| EXAMPLE.is_match(&field.value))?;
    let situation = Situation::ExamplePath { path: (&field.value).into() };
    (kind != WordKind::Script)
        .then(|| Problem::in_fields(situation, Severity::Warning, server, &[field]))
}

/// `~/server.js` or `./server.js`: a script that only a shell, or only the right working folder, would find.
pub fn unplaced_script(server: &Server, host: Host) -> Option<Problem> {
    let words = server.endpoint();
    let kinds = runner::kinds_on_this_disk(&words);
    let index = kinds.iter().position(|kind| *kind == WordKind::Script)?;
    let script = server
        .field(&Part::Argument(index.checked_sub(1)?))
        .filter(|it| runner::is_script_file(&it.value))?;
    let has_folder = kinds.contains(&WordKind::Folder)
        || words.iter().any(|word| word.starts_with("--directory="));
    let starts_anywhere =
        host == Host::Desktop && server.owner.scope == Scope::Desktop && !has_folder;
    let path = (&script.value).into();
    let situation =
        if script.value.starts_with('~') {
            Situation::TildeInScript { path }
        } else if is_relative(&script.value)
            && !has_folder
            && server.owner.app.is_none()
            && server.owner.package.is_none()
            && let Some(cwd) = server.entry.value()?.text("cwd").filter(|cwd| !is_relative(cwd))
        {
            let problem = Problem::in_fields(
                Situation::ScriptNeedsCwd { path },
                Severity::Warning,
                server,
                &[script],
            );
            let in_folder = Change::InsertArguments(0, vec!["--directory".to_owned(), cwd]);
            return Some(problem.with_remedy(
                (runner::runner_of(words[0]) == Some(Runner::Uv)).then_some(in_folder),
            ));
        } else {
            (starts_anywhere && is_relative(&script.value))
                .then_some(Situation::RelativeScript { path })?
        };
    Some(Problem::in_fields(situation, Severity::Warning, server, &[script]))
}

/// `/Users/ann/acme/server.js` in a plugin, which only its author's machine has.
pub fn in_authors_home(server: &Server) -> Option<Problem> {
    pattern!(IN_A_HOME = r"^(?:/Users|/home|[A-Za-z]:[/\\]Users)[/\\][^/\\$]+[/\\]");
    let on_this_disk = runner::kinds_on_this_disk(&server.endpoint()).len();
    let mut words = server.words().take(on_this_disk).filter(|_| server.owner.package.is_some());
    let (field, _) = words.find(|(field, _)| IN_A_HOME.is_match(&field.value))?;
    let situation = Situation::PathInAuthorsHome { path: field.value.split(" -").next()?.into() };
    Some(Problem::at_place(situation, Severity::Error, server.field_excerpt(field)))
}
