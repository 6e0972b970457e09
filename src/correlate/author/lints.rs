//! What an author should know about a field, though no host refuses it.

use crate::base::text::pattern;
use crate::config::secrecy::{holds_blank, looks_generated};
use crate::config::{Field, Part, Scope, Server};

const INTERPRETERS: &[&str] = &["node", "bun", "python", "python3", "bash", "sh", "ruby"];

#[derive(Debug, Clone, Copy)]
pub enum Lint {
    RelativePath,
    CredentialInClear,
}

pub fn lints(server: &Server) -> impl Iterator<Item = (&Field, Lint)> {
    pattern!(SCRIPT = r"^[A-Za-z0-9_][A-Za-z0-9_./-]*\.(?:[cm]?js|ts|py|sh|rb)$");
    // To `npx`, a name such as `chart.js` is a package.
    let runs_files =
        server.endpoint().first().is_some_and(|command| INTERPRETERS.contains(command));
    let is_relative =
        move |value: &str| value.starts_with("./") || (runs_files && SCRIPT.is_match(value));
    let lint = move |field: &Field| {
        let is_literal = field.references.is_empty() && !holds_blank(&field.value);
        match field.part {
            Part::Command | Part::Argument(0) if is_relative(&field.value) => {
                Some(Lint::RelativePath)
            }
            _ if field.is_credential
                && is_literal
                && field.value.split(|c: char| !c.is_ascii_alphanumeric()).any(looks_generated) =>
            {
                Some(Lint::CredentialInClear)
            }
            _ => None,
        }
    };
    server
        .fields
        .iter()
        .filter(|_| server.owner.scope == Scope::Plugin)
        .filter_map(move |field| Some((field, lint(field)?)))
}
