//! A program that the host does not find, and that is installed elsewhere.

use crate::base::{App, Os};
use crate::config::{Change, FactKind, Part, Server};
use crate::correlate::problem::Problem;
use crate::rules::causes::Detail;

/// The program's full path, and a `PATH` with the folder of its runtime.
pub fn located_program(server: &Server, problem: &Problem, os: Option<Os>) -> Vec<Change> {
    let found =
        |kind| server.disk_fact(kind).and_then(|fact| Some((&fact.subject, fact.found.as_ref()?)));
    let (program, runtime) = (found(FactKind::ProgramAt), found(FactKind::RuntimeIn));
    let is_missed =
        |name: &String| problem.detail(Detail::Program).is_some_and(|missed| missed == name);
    if !program.iter().chain(&runtime).any(|(name, _)| is_missed(name)) {
        return Vec::new();
    }
    let path = |folder: &String| {
        let own = server.field(&Part::Env("PATH".to_owned())).map(|field| &*field.value);
        let is_filled = server.owner.app == Some(App::ClaudeCode) || os == Some(Os::Windows);
        let rest =
            own.unwrap_or(if is_filled { "${PATH}" } else { "/usr/local/bin:/usr/bin:/bin" });
        format!("{folder}{}{rest}", if os == Some(Os::Windows) { ';' } else { ':' })
    };
    let command = program.map(|(_, file)| Change::set(Part::Command, file));
    command
        .into_iter()
        .chain(runtime.map(|(_, folder)| Change::set(Part::Env("PATH".to_owned()), path(folder))))
        .collect()
}
