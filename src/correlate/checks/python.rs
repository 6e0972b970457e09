//! A Python that lacks a module, or has the wrong version of one.

use crate::config::runner::{self, Runner, WordKind};
use crate::config::{Change, FactKind, Field, Part, Server};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::{Detail, KnownWording, Situation};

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

/// `python -m acme-mcp`, with the name of the package in place of its module's.
pub fn hyphen_in_module(server: &Server) -> Option<Problem> {
    let (field, _) = server.words().find(|(field, kind)| {
        *kind == WordKind::Module
            && field.value.contains('-')
            && server.runner() != Some(Runner::Java)
    })?;
    let situation = Situation::HyphenInModule { module: (&field.value).into() };
    Some(
        Problem::in_fields(situation, Severity::Warning, server, &[field])
            .with_remedy(Some(Change::set(field.part.clone(), field.value.replace('-', "_")))),
    )
}

/// `-m package.module` in place of `package/module.py`, for a file with a relative import.
pub fn as_module(server: &Server, problem: &Problem) -> Vec<Change> {
    let changes = || {
        let (script, _) = server
            .words()
            .find(|(_, kind)| *kind == WordKind::Script)
            .filter(|_| server.runner() == Some(Runner::Python))?;
        let Part::Argument(index) = script.part else { return None };
        let mut parts = script.value.strip_suffix(".py")?.rsplitn(3, ['/', '\\']);
        let (module, package, above) =
            (parts.next()?, parts.next()?, parts.next().filter(|above| *above != "."));
        let is_possible = runner::is_identifier(module)
            && runner::is_identifier(package)
            && !server.sets_env("PYTHONPATH");
        let path = above.map(|above| Change::set(Part::Env("PYTHONPATH".to_owned()), above));
        let own = [
            Change::set(script.part.clone(), "-m"),
            Change::InsertArguments(index + 1, vec![format!("{package}.{module}")]),
        ];
        is_possible.then(|| own.into_iter().chain(path).collect())
    };
    changes().filter(|_| problem.is_worded_as(KnownWording::RelativeImport)).unwrap_or_default()
}
