//! What was seen of an entry on its own machine, without running anything.

use super::Part;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiskFact {
    pub kind: FactKind,
    /// The argument that it is about, or else the command.
    pub argument: Option<usize>,
    /// A program, a path, a variable or a rule.
    pub subject: String,
    /// Where it really is.
    pub found: Option<String>,
    /// For a missing path: when the nearest folder above it last changed, in UTC. The path may have been there until then.
    pub folder_changed: Option<chrono::NaiveDateTime>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FactKind {
    /// A program that is given by its path is not there.
    ProgramMissing,
    /// A program that is given by its name is on no PATH, and in no usual folder. For `python`,
    /// a `python3` may have been found.
    ProgramNowhere,
    /// The program, or the runtime on its first line, is there but not on the host's PATH.
    OffPath,
    /// The command is a program that exists, and then its arguments.
    CommandLine,
    NotExecutable,
    InterpreterMissing,
    /// The program is a script whose first line ends in a carriage return.
    WindowsLineEnds,
    ScriptMissing,
    /// The script's relative path holds in the folder that was found, its config's, and claude starts below that.
    BesideConfig,
    /// The folder in which the launcher is to work is not there.
    FolderMissing,
    /// Another path among the arguments is not there. The server may create it.
    PathMissing,
    /// No fault: where the program is, in case the host does not find it.
    ProgramAt,
    /// No fault: the folder of the runtime that the program needs.
    RuntimeIn,
    /// No fault: a virtual environment's Python has the module that a log misses.
    ModuleIn,
    /// A settings file's `env` overrides the shell's value of a variable.
    Overridden,
    /// A proxy variable covers the server's address.
    Proxied,
    /// A rule under `permissions.deny`, in the settings file that was found, covers all its tools.
    ToolsDenied,
}

impl DiskFact {
    pub fn new(kind: FactKind, subject: impl Into<String>) -> DiskFact {
        DiskFact {
            kind,
            argument: None,
            subject: subject.into(),
            found: None,
            folder_changed: None,
        }
    }

    pub fn found_at(self, place: Option<&std::path::Path>) -> DiskFact {
        DiskFact { found: place.map(|path| path.display().to_string()), ..self }
    }

    pub fn part(&self) -> Part {
        self.argument.map_or(Part::Command, Part::Argument)
    }
}
