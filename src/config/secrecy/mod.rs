//! What is secret. Every decision to hide something is made in this module.
//!
//! - In a config, a value is hidden by its place, whatever it looks like. Only what is known to be
//!   harmless shows (`json`, `value`, `argument`).
//! - In a log, the configs' hidden values are found again (`known`), and so is whatever stands
//!   beside a credential's label (`labels`) or looks generated (`looks`).

mod argument;
mod blank;
mod joint;
mod json;
mod known;
mod labels;
mod looks;
mod names;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;

use std::ops::Range;

pub use argument::logins;
pub use blank::holds_blank;
pub use json::{excerpt, mask, secrets};
pub use known::{Known, Occurrence};
pub use looks::issued_tokens;
pub use looks::{is_key_as_name, looks_generated};
pub use names::{is_address, is_credential};
pub use value::{Role, RoleReader, mask_reference, mask_value};
pub use vocabulary::is_common_word;

use crate::base::text;

pub const HIDDEN: &str = "[hidden]";

/// A literal value from a config or the environment, to be hidden wherever it reappears.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    pub value: String,
    /// Its name or place says so. Other values are hidden merely to be safe.
    pub is_credential: bool,
    /// The field that holds it, such as `env.DB_HOST`, which is shown in its stead.
    pub place: Option<String>,
    /// The server in whose lines alone it is hidden. A credential has none, and is hidden everywhere.
    pub server: Option<String>,
}

impl Secret {
    pub fn credential(value: impl Into<String>) -> Secret {
        Secret { value: value.into(), is_credential: true, place: None, server: None }
    }

    /// Says whose entry holds it. That narrows where it is hidden, unless it may be a credential:
    /// a passphrase, a long number, or anything else that is no plain word, host or path.
    pub fn of_server(self, server: Option<&str>) -> Secret {
        let value = &self.value;
        let is_plain = looks::is_path(value)
            || (value.is_ascii()
                && !value.contains(' ')
                && value.contains(|c: char| !c.is_ascii_digit()));
        let server = server.filter(|_| !self.is_credential && is_plain && !looks_secret(value));
        Secret { server: server.map(str::to_owned), ..self }
    }
}

/// Some bytes of a value that may not be shown.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Private {
    range: Range<usize>,
    is_credential: bool,
}

pub fn secrets_of_variable(name: &str, value: &str) -> Vec<Secret> {
    let place = json::place_of_setting("env", name);
    value::secrets(text::start_of(value, 1 << 14), Role::of_setting(name), Some(&place))
}

/// Of a command and its arguments.
pub fn secrets_of_command(words: &[String]) -> Vec<Secret> {
    let mut roles = RoleReader::default();
    let of_word = |(index, word): (usize, &String)| {
        let place = index.checked_sub(1).map(|index| format!("args.{index}"));
        value::secrets(word, roles.read(word), place.as_deref())
    };
    words.iter().enumerate().flat_map(of_word).collect()
}

/// The values in some lines of a log that only a line above them marks, and those that are worth
/// looking for elsewhere.
pub fn secrets_of_lines(lines: &str) -> Vec<Secret> {
    let is_worth_learning = |range: &Range<usize>| {
        let before = lines[..range.start].rsplit('\n').next().unwrap_or_default();
        !before.contains(char::is_alphanumeric)
            || lines[range.clone()].contains('\n')
            || looks::is_distinctive(&lines[range.clone()])
    };
    let values = labels::values(lines).into_iter().filter(is_worth_learning);
    let pieces = values.flat_map(|range| lines[range].lines());
    pieces.map(|piece| Secret::credential(piece.trim_matches([' ', '\t', '\'', '"']))).collect()
}

/// Credentials that no config names, as far as their label or their issuer's prefix shows them.
pub fn marked_credentials(text: &str) -> Vec<Range<usize>> {
    [labels::values(text), looks::issued_tokens(text)].concat()
}

/// All that is hidden in free text without being known.
pub fn suspects(text: &str) -> Vec<Range<usize>> {
    [marked_credentials(text), labels::unvetted_inputs(text), looks::generated_runs(text)].concat()
}

/// Where a part of `text` lies in it.
fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether a value may be a secret by its looks alone, whatever it is called.
pub fn looks_secret(value: &str) -> bool {
    let is_mixed = |word: &str| {
        word.len() >= 8 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    };
    let is_password = !looks::is_path(value)
        && !value.contains("://")
        && value.split(['.', ' ', ':']).any(is_mixed);
    is_password || !marked_credentials(value).is_empty() || !looks::generated_runs(value).is_empty()
}
