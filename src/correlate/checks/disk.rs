//! A command line that cannot work, by what the disk shows.

use crate::config::runner::is_relative;
use crate::config::{Change, DiskFact, FactKind, Field, Part, Remedy, Scope, Server};
use crate::correlate::problem::{Kind, Prediction, Problem, Severity};
use crate::rules::causes::{Cause, Detail, Situation};

/// Nothing for a fact that is no fault.
pub fn of_fact(server: &Server, fact: &DiskFact) -> Option<Problem> {
    let field = server.field(&fact.part())?;
    let (kind, severity) = kind_of(server, field, fact)?;
    let is_about_a_name = matches!(fact.kind, FactKind::ProgramNowhere | FactKind::OffPath);
    let problem = Problem::in_fields(kind, severity, server, &[field])
        .with_detail(if is_about_a_name { Detail::Program } else { Detail::Path }, &fact.subject)
        .with_prediction(|it| Prediction { disk_fact: Some(fact.clone()), ..it });
    let remedy = match (problem.situation(), &fact.found) {
        (Some(Situation::CmdOutsideWindows { .. }), _) => without_cmd(server),
        (Some(Situation::OnlyPython3 { .. }), Some(python)) => {
            Some(Change::set(Part::Command, python).into())
        }
        (Some(Situation::ProgramOffPath { .. } | Situation::ScriptBesideConfig { .. }), _)
        | (_, None) => None,
        (_, Some(found)) => Some(Change::set(fact.part(), in_place_of(server, fact, found)).into()),
    };
    Some(problem.with_remedy(remedy))
}

/// A name that is not found is only a warning, since the host's PATH may differ from the one that
/// is known. So is a folder, which the server may create.
fn kind_of(server: &Server, field: &Field, fact: &DiskFact) -> Option<(Kind, Severity)> {
    use Severity::{Error, Warning};
    use Situation::*;
    let (path, program) = ((&fact.subject).into(), (&fact.subject).into());
    let is_tilde = fact.subject.starts_with('~');
    let (situation, severity) = match (fact.kind, fact.found.as_ref().map(Into::into)) {
        (FactKind::ProgramMissing, _) if is_tilde => (TildeInCommand { path }, Error),
        (FactKind::ProgramMissing, _) => (ProgramMissing { path }, Error),
        (FactKind::ProgramNowhere, _) if fact.subject == "cmd" => {
            (CmdOutsideWindows { program }, Warning)
        }
        (FactKind::ProgramNowhere, Some(found)) => (OnlyPython3 { program, found }, Warning),
        (FactKind::ProgramNowhere, None) => (ProgramNowhere { program }, Warning),
        (FactKind::OffPath, Some(found)) => (ProgramOffPath { program, found }, Warning),
        (FactKind::WindowsLineEnds, _) => (WindowsLineEnds { path }, Error),
        (FactKind::InterpreterMissing, _) => (InterpreterMissing { path }, Error),
        (FactKind::NotExecutable, _) => (NoExecuteBit { path }, Error),
        (FactKind::ScriptMissing, _) => missing_script(server, field, fact),
        (FactKind::BesideConfig, Some(found)) => (ScriptBesideConfig { path, found }, Error),
        (FactKind::FolderMissing, _) => return Some((Cause::PathNotFound.into(), Error)),
        // Many servers fill in a `~` themselves.
        (FactKind::PathMissing, found) if !(is_tilde && found.is_some()) => {
            return Some((Cause::PathNotFound.into(), Warning));
        }
        _ => return None,
    };
    Some((situation.into(), severity))
}

fn missing_script(server: &Server, field: &Field, fact: &DiskFact) -> (Situation, Severity) {
    let (path, is_relative) = ((&fact.subject).into(), is_relative(&field.value));
    match server.owner.scope {
        Scope::Plugin if is_relative => {
            (Situation::RelativeScriptInPlugin { path }, Severity::Warning)
        }
        // A plugin's script may be built only for its release.
        Scope::Plugin | Scope::Extension => {
            (Situation::ScriptNotShipped { path }, Severity::Warning)
        }
        _ if fact.subject.starts_with('~') => (Situation::TildeInScript { path }, Severity::Error),
        Scope::Desktop if is_relative => (Situation::RelativeScript { path }, Severity::Warning),
        _ => (Situation::ScriptMissing { path }, Severity::Error),
    }
}

/// The argument with `found` for the path in it, which may follow a flag and `=`.
fn in_place_of(server: &Server, fact: &DiskFact, found: &str) -> String {
    let flag = server.field(&fact.part()).and_then(|field| field.value.strip_suffix(&fact.subject));
    format!("{}{found}", flag.unwrap_or_default())
}

/// `cmd /c`, copied from instructions for Windows.
fn without_cmd(server: &Server) -> Option<Remedy> {
    let words = server.endpoint();
    let [_, "/c" | "/C", program, arguments @ ..] = words.as_slice() else { return None };
    let changes = vec![Change::set(Part::Command, *program), Change::set_key("args", arguments)];
    (!program.contains(' ')).then_some(Remedy::Entry(changes))
}
