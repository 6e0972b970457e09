//! Fills an entry with the user's real values.

use super::Skip;
use super::values::{Shell, ValueSource, WantedValue};
use crate::config::Field;
use crate::config::secrecy::secrets_of_variable;
use crate::correlate::plan::entry::{Filler, Need};
use crate::rules::hosts::desktop;

pub struct RealValues<'a> {
    pub shell: Shell<'a>,
    pub source: &'a mut dyn ValueSource,
}

impl Filler for RealValues<'_> {
    type Error = Skip;

    fn text(&self, field: &Field) -> String {
        field.value.clone()
    }

    fn plugin_root(&self) -> String {
        self.shell
            .server
            .owner
            .package
            .as_ref()
            .map(|package| package.folder.clone())
            .unwrap_or_default()
    }

    fn value(&mut self, need: Need) -> Result<String, Skip> {
        if need.is_secret && need.is_argument {
            return Err(Skip::SecretInArgument);
        }
        let name = &need.variable;
        let value = self
            .source
            .value(&WantedValue {
                name,
                in_shell: self.shell.for_reference(name),
                default: need.default,
            })?
            .value;
        // A variable's name may not say that its value holds a password.
        let holds_secret = !desktop::is_system_variable(name)
            && secrets_of_variable(name, &value).iter().any(|secret| secret.is_credential);
        if holds_secret && need.is_argument { Err(Skip::SecretInArgument) } else { Ok(value) }
    }
}
