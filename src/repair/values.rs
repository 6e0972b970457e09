//! The values that only the user has, and whether one from the shell may be taken unasked.

use super::Skip;
use crate::base::text::pattern;
use crate::config::secrecy::{holds_blank, looks_secret};
use crate::config::{Server, Shape};
use crate::rules::hosts::{Surroundings, desktop};

/// A value that an edit needs.
pub struct WantedValue<'a> {
    /// The variable that would hold it.
    pub name: &'a str,
    pub in_shell: Option<ShellValue<'a>>,
    pub default: Option<&'a str>,
}

#[derive(Clone)]
pub struct ShellValue<'a> {
    pub value: &'a str,
    /// With a doubt, it is taken only after a yes.
    pub doubt: Option<Doubt>,
}

/// Why the shell's value may be meant for something else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    /// This other server's entry holds the same value, or takes it from the same variable.
    UsedBy(String),
    /// The entry has several credentials, and the error does not say which one was refused.
    OneOfSeveral,
}

#[derive(Debug, Clone)]
pub struct Supplied {
    pub value: String,
    pub is_from_shell: bool,
}

/// The environment, or a person at a prompt.
pub trait ValueSource {
    fn value(&mut self, wanted: &WantedValue) -> Result<Supplied, Skip>;
}

/// What the user's shell has to offer one server.
#[derive(Clone, Copy)]
pub struct Shell<'a> {
    pub around: &'a Surroundings,
    pub server: &'a Server,
    /// Every configured server, before any edit of this run.
    pub originals: &'a [Server],
    /// The same with the edits so far.
    pub servers: &'a [Server],
}

impl<'a> Shell<'a> {
    /// For a variable that the entry itself refers to.
    pub fn for_reference(self, name: &str) -> Option<ShellValue<'a>> {
        let is_stable = desktop::is_system_variable(name);
        let value = self.usable(name).filter(|_| is_stable || !is_shells_own(name))?;
        let holder = self.others(self.originals).find(|other| !is_stable && holds(other, value));
        Some(ShellValue { value, doubt: holder.map(|other| Doubt::UsedBy(other.name.clone())) })
    }

    /// For a field that only happens to have the variable's name. `refused` is the key that it holds now.
    pub fn for_field(self, name: &str, refused: Option<&str>) -> Option<ShellValue<'a>> {
        let value =
            self.usable(name).filter(|value| !is_shells_own(name) && refused != Some(value))?;
        let uses_it = |other: &&Server| {
            holds(other, value)
                || (refused.is_some() && other.refers_to(name))
                || (is_generic(name) && (other.sets_env(name) || other.refers_to(name)))
        };
        let user = self.others(self.servers).find(uses_it);
        Some(ShellValue { value, doubt: user.map(|other| Doubt::UsedBy(other.name.clone())) })
    }

    fn usable(self, name: &str) -> Option<&'a str> {
        self.around
            .in_shell(name)
            .filter(|value| Shape::of(value) == Shape::Set && !holds_blank(value))
    }

    fn others(self, servers: &'a [Server]) -> impl Iterator<Item = &'a Server> {
        servers
            .iter()
            .filter(move |other| other.name != self.server.name || other.owner != self.server.owner)
    }
}

/// Whether an entry has a value written out. A short value, such as a port, says nothing of whose it is.
fn holds(server: &Server, value: &str) -> bool {
    server
        .fields
        .iter()
        .any(|field| field.value.contains(value) && (field.is_credential || looks_secret(value)))
}

/// The variables that a shell or the system sets. A server that has a setting of such a name means something else.
fn is_shells_own(name: &str) -> bool {
    const OWN: &[&str] = &[
        "PWD",
        "OLDPWD",
        "SHLVL",
        "_",
        "HOST",
        "HOSTNAME",
        "NAME",
        "UID",
        "MAIL",
        "LANG",
        "LANGUAGE",
        "DISPLAY",
        "TMPDIR",
        "USERDOMAIN",
        "SESSIONNAME",
    ];
    let name = name.to_ascii_uppercase();
    desktop::is_system_variable(&name) || OWN.contains(&&*name)
}

/// A name such as `API_KEY` says nothing of whose it is.
fn is_generic(name: &str) -> bool {
    pattern!(
        GENERIC = r"(?i)^(?:_?(?:api|key|token|secret|access|auth|bearer|client|id|password))+$"
    );
    GENERIC.is_match(name)
}
