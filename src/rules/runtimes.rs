//! The runtimes that servers need, and how each is installed.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::Os;
use crate::config::runner::program_name;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runtime {
    pub name: String,
    programs: Vec<String>,
    windows: String,
    macos: String,
    linux: String,
    pub without_admin: Option<String>,
}

#[derive(Deserialize)]
struct RuntimesFile {
    runtime: Vec<Runtime>,
}

impl Runtime {
    /// The runtime that brings a program.
    pub fn of(program: &str) -> Option<&'static Runtime> {
        static FILE: LazyLock<RuntimesFile> = LazyLock::new(|| {
            toml::from_str(include_str!("runtimes.toml")).expect("a test reads runtimes.toml")
        });
        FILE.runtime.iter().find(|runtime| runtime.programs.contains(&program_name(program)))
    }

    pub fn install_command(&self, os: Os) -> &str {
        match os {
            Os::Windows => &self.windows,
            Os::Macos => &self.macos,
            Os::Linux => &self.linux,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_known_by_any_spelling() {
        assert_eq!(Runtime::of(r"C:\tools\UVX.exe").unwrap().name, "uv");
        assert!(Runtime::of("acme").is_none());
    }
}
