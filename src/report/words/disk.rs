//! What a look at the disk showed, in words.

use crate::config::{DiskFact, FactKind};
use crate::report::message::{Argument, Message, message, name, own};

pub fn fact(DiskFact { kind, subject, found, .. }: &DiskFact) -> Message {
    let state = own(match kind {
        FactKind::ProgramMissing
        | FactKind::ScriptMissing
        | FactKind::FolderMissing
        | FactKind::PathMissing => "is not there",
        FactKind::ProgramNowhere => "is on no PATH, and in no usual folder",
        FactKind::OffPath => "is not on the host's PATH",
        FactKind::CommandLine => "is a program with its arguments in one string",
        FactKind::NotExecutable => "may not be executed",
        FactKind::InterpreterMissing => "is an interpreter that is not there",
        FactKind::WindowsLineEnds => "has Windows line ends",
        FactKind::BesideConfig => "is not in the folder where Claude starts",
        FactKind::ProgramAt | FactKind::RuntimeIn | FactKind::ModuleIn => "is installed",
        FactKind::Overridden => "is overridden by a settings file",
        FactKind::Proxied => "sends the requests through a proxy",
        FactKind::ToolsDenied => "is a rule that denies all of the server's tools",
    });
    let said = message!(
        "{subject} {state}",
        subject = Argument::ConfigValue(subject.clone()),
        state = state
    );
    match found {
        Some(place) => message!("{said}; see {place}", said = said, place = name(place)),
        None => said,
    }
}
