//! What a value's place in an entry says about it.

use super::names::{is_credential, marks_credential};
use crate::base::text::{self, pattern};
use crate::config::runner::{self, WordKind, WordReader};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The value is a credential. Only references and a scheme such as `Bearer` may show.
    Credential,
    /// The value may be anything. Only references, and a path between them, may show.
    Private,
    /// A command, an argument or a URL, of which the harmless parts show.
    Word(WordKind),
}

impl Role {
    /// Returns the role of the value of the variable or header `name`.
    pub fn of_setting(name: &str) -> Role {
        if is_credential(text::start_of(name, 100)) { Role::Credential } else { Role::Private }
    }
}

/// Gives each word of a command line its role, the command first.
#[derive(Clone, Default)]
pub struct RoleReader {
    words: WordReader,
    previous: String,
    follows_launchers_flag: bool,
}

impl RoleReader {
    pub fn read(&mut self, word: &str) -> Role {
        let kind = self.words.read(word);
        let previous = std::mem::replace(&mut self.previous, text::start_of(word, 100).to_owned());
        let is_launchers =
            std::mem::replace(&mut self.follows_launchers_flag, kind == WordKind::Flag);
        let is_name = matches!(&*previous, "-e" | "--env" | "--var") && runner::is_identifier(word);
        // `docker run -e TOKEN` takes no value, and `mcp-proxy -e TOKEN VALUE` does.
        let is_label = previous.starts_with('-')
            || !word.starts_with('-')
                && !previous.contains('.')
                && previous.starts_with(char::is_uppercase);
        match kind {
            WordKind::Value if is_name && (is_launchers || !word.contains(char::is_lowercase)) => {
                Role::Word(WordKind::Name)
            }
            WordKind::Value if is_label && marks_credential(&previous, word) => Role::Credential,
            _ if is_launchers
                && previous.starts_with("--")
                && marks_credential(&previous, word) =>
            {
                Role::Credential
            }
            kind => Role::Word(kind),
        }
    }
}

/// A credential without the `Bearer` before it.
pub(super) fn after_scheme(value: &str) -> &str {
    pattern!(
        SCHEME = r"(?i-u)^(?:authorization: *)?(?:bearer|basic|token|bot|ssws|api-?key)(?: +|$)"
    );
    &value[SCHEME.find(value).map_or(0, |scheme| scheme.end())..]
}
