//! A Python that lacks a module, or has the wrong version of one.

use crate::config::runner::{self, Runner, WordKind};
use crate::config::{Change, FactKind, Field, Part, Server};
use crate::correlate::problem::Problem;
use crate::rules::causes::{Detail, KnownWording};

/// The Python of a virtual environment that has the missing module.
pub fn virtual_environment(server: &Server, problem: &Problem) -> Option<Change> {
    let fact = server
        .disk_fact(FactKind::ModuleIn)
        .filter(|fact| problem.detail(Detail::Module) == Some(&fact.subject));
    let is_direct =
        server.endpoint().first().and_then(|it| runner::runner_of(it)) == Some(Runner::Python);
    let python = fact.and_then(|fact| fact.found.as_ref()).filter(|_| is_direct);
    python.map(|python| Change::set(Part::Command, python))
}

/// `python -m` counts on the entry's `cwd`, which Claude Code ignores.
pub fn module_in_cwd(server: &Server, problem: &Problem) -> Option<Change> {
    let missed = problem.detail(Detail::Module)?;
    let is_missed = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Module && field.value.split('.').next() == missed.split('.').next()
    };
    let folder = server.entry.value()?.text("cwd").filter(|it| !it.starts_with(['~', '.']))?;
    let applies = server.runner() == Some(Runner::Python)
        && server.words().any(is_missed)
        && !server.sets_env("PYTHONPATH");
    applies.then(|| Change::set(Part::Env("PYTHONPATH".to_owned()), folder))
}

/// `--with "mcp<2"`, for a server under uvx that was written for version 1 of the SDK.
pub fn pin(server: &Server, problem: &Problem) -> Vec<Change> {
    let is_uvx = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Program && runner::program_name(&field.value) == "uvx"
    };
    let after_uvx = server.words().position(is_uvx).filter(|_| {
        problem.is_worded_as(KnownWording::PythonMcp2) && !server.endpoint().contains(&"mcp<2")
    });
    Vec::from_iter(
        after_uvx.map(|index| {
            Change::InsertArguments(index, vec!["--with".to_owned(), "mcp<2".to_owned()])
        }),
    )
}
