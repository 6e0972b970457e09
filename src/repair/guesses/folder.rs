//! `uv run` works in its project's folder, and Claude Desktop starts it elsewhere.

use super::Guess;
use crate::config::runner::{Runner, WordKind, is_relative};
use crate::config::{Change, Scope, Server};
use crate::correlate::problem::Problem;
use crate::rules::hosts::Surroundings;
use crate::scan::Step;

/// Names the folder in which mcpwhy runs, if that holds the script or declares the program.
pub(super) fn for_uv(server: &Server, problem: &Problem, around: &Surroundings) -> Option<Guess> {
    let words = server.endpoint();
    let is_unplaced = server.owner.scope == Scope::Desktop
        && server.runner() == Some(Runner::Uv)
        && problem.step != Some(Step::Call)
        && words.contains(&"run")
        && !words
            .iter()
            .any(|word| word.starts_with("--directory") || word.starts_with("--project"));
    let project =
        std::fs::read_to_string(around.cwd.join("pyproject.toml")).ok().filter(|_| is_unplaced)?;
    let project: toml::Table = project.parse().ok()?;
    let scripts = project.get("project").and_then(|about| about.get("scripts"));
    let is_here = |word: &str| {
        (word.ends_with(".py") && around.cwd.join(word).is_file() && is_relative(word))
            || scripts.is_some_and(|all| all.get(word).is_some())
    };
    server
        .words()
        .skip(1)
        .find(|(field, kind)| *kind != WordKind::Flag && is_here(&field.value))?;
    let folder = around.cwd.display().to_string();
    Some(Guess::safe([Change::InsertArguments(0, vec!["--directory".to_owned(), folder])]))
}
