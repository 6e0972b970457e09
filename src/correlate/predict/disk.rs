//! A command line that cannot work, by what the disk shows.

use super::command::is_relative;
use super::for_fields;
use crate::config::{Change, DiskFact, FactKind, Part, Remedy, Scope, Server};
use crate::correlate::{Conclusion, Severity};
use crate::rules::causes::{Cause, Detail};

pub fn for_fact(server: &Server, fact: &DiskFact) -> Option<Conclusion> {
    use Cause::*;
    let at = |cause, severity| for_fields(server, cause, severity, &[server.field(&fact.part())?]);
    let is_tilde = fact.subject.starts_with('~');
    let is_written_relative = is_relative(&server.field(&fact.part())?.value);
    // The host's PATH may differ from the one that is known, and a server may create a folder.
    let conclusion = match fact.kind {
        FactKind::ProgramMissing if is_tilde => {
            at(CommandNotFound, Severity::Error)?.worded_as("tilde")
        }
        FactKind::ProgramMissing => at(CommandNotFound, Severity::Error)?.worded_as("missing"),
        FactKind::ProgramNowhere if fact.subject == "cmd" => Conclusion {
            remedy: without_cmd(server),
            ..at(CommandNotFound, Severity::Warning)?.worded_as("windows-only")
        },
        FactKind::ProgramNowhere if fact.found.is_some() => at(CommandNotFound, Severity::Warning)?
            .worded_as("python3")
            .mended_by(Change::set(Part::Command, fact.found.as_ref()?)),
        FactKind::WindowsLineEnds => at(CommandNotFound, Severity::Error)?.worded_as("line-ends"),
        FactKind::ProgramNowhere => at(CommandNotFound, Severity::Warning)?.worded_as("nowhere"),
        FactKind::OffPath => at(CommandNotFound, Severity::Warning)?.worded_as("off-path"),
        FactKind::InterpreterMissing => {
            at(CommandNotFound, Severity::Error)?.worded_as("interpreter")
        }
        FactKind::NotExecutable => {
            at(PermissionDenied, Severity::Error)?.worded_as("no-execute-bit")
        }
        FactKind::ScriptMissing if server.owner.plugin().is_some() && is_written_relative => {
            at(ModuleNotFound, Severity::Warning)?.worded_as("relative-in-plugin")
        }
        // A plugin's script may be built only for its release.
        FactKind::ScriptMissing if server.owner.package.is_some() => {
            at(ModuleNotFound, Severity::Warning)?.worded_as("not-shipped")
        }
        FactKind::ScriptMissing if is_tilde => {
            at(ModuleNotFound, Severity::Error)?.worded_as("tilde")
        }
        FactKind::ScriptMissing if server.owner.scope == Scope::Desktop && is_written_relative => {
            at(ModuleNotFound, Severity::Warning)?.worded_as("relative")
        }
        FactKind::ScriptMissing => at(ModuleNotFound, Severity::Error)?.worded_as("missing"),
        FactKind::BesideConfig => at(ModuleNotFound, Severity::Error)?.worded_as("beside-config"),
        FactKind::FolderMissing => at(PathNotFound, Severity::Error)?,
        // Many servers fill in a `~` themselves.
        FactKind::PathMissing if !(is_tilde && fact.found.is_some()) => {
            at(PathNotFound, Severity::Warning)?
        }
        _ => return None,
    };
    let conclusion = Conclusion { disk_fact: Some(fact.clone()), ..conclusion };
    let is_named = matches!(fact.kind, FactKind::ProgramNowhere | FactKind::OffPath);
    let conclusion =
        conclusion.with(if is_named { Detail::Program } else { Detail::Path }, &fact.subject);
    Some(match &fact.found {
        Some(found) if is_named || fact.kind == FactKind::BesideConfig => {
            conclusion.with(Detail::Found, found)
        }
        Some(found) => {
            conclusion.mended_by(Change::set(fact.part(), in_place_of(server, fact, found)))
        }
        None => conclusion,
    })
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
