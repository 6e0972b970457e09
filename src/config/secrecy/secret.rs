//! A value that must not be shown.

use std::ops::Range;

use super::free_text::looks_secret;
use super::looks;

pub const HIDDEN: &str = "[hidden]";

/// A literal value from a config or the environment, to be hidden wherever it reappears.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    pub value: String,
    /// The value's name or place marks it as a credential. Other values are hidden merely to be safe.
    pub is_credential: bool,
    /// The field that holds it, such as `env.DB_HOST`, which is shown in its stead.
    pub place: Option<String>,
    /// If set, the value is hidden only in this server's lines. A credential has `None`, and is hidden
    /// everywhere.
    pub server: Option<String>,
}

impl Secret {
    pub fn credential(value: impl Into<String>) -> Secret {
        Secret { value: value.into(), is_credential: true, place: None, server: None }
    }

    /// Limits the hiding of this value to the lines of `server`. A value that may be a credential stays
    /// hidden everywhere: a passphrase, a long number, or anything else that is not a plain word, host or
    /// path.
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
pub struct Private {
    pub range: Range<usize>,
    pub is_credential: bool,
}
