//! Where the values for an edit come from: the environment, or the person at the terminal.

use std::collections::BTreeMap;

use crate::cli::prompt;
use crate::config::secrecy::{self, Secret};
use crate::repair::{ShellValue, Skip, Supplied, ValueSource, WantedValue};
use crate::report::message;

use crate::report::redact::Redactor;
use crate::rules::hosts::desktop;

pub struct Values<'a> {
    redactor: &'a Redactor,
    may_ask: bool,
    given: BTreeMap<String, Supplied>,
}

impl<'a> Values<'a> {
    pub fn new(redactor: &'a Redactor, may_ask: bool) -> Values<'a> {
        Values { redactor, may_ask, given: BTreeMap::new() }
    }

    pub fn secrets(&self) -> Vec<Secret> {
        let private = self.given.iter().filter(|(name, _)| !desktop::is_system_variable(name));
        private
            .flat_map(|(name, supplied)| secrecy::secrets_of_variable(name, &supplied.value))
            .collect()
    }

    fn ask(&self, wanted: &WantedValue) -> Result<Supplied, Skip> {
        let name = self.redactor.show(&message::name(wanted.name));
        if let Some(ShellValue { value, doubt }) = &wanted.in_shell
            && prompt::confirm(
                &self
                    .redactor
                    .fill(&super::words::offer_of_shells_value(wanted.name, doubt.as_ref())),
                doubt.is_none(),
            )
        {
            return Ok(from_shell(value));
        }
        let otherwise = if wanted.default.is_some() { "takes its default" } else { "skips it" };
        let question =
            format!("Type or paste {name}. It is not shown, and Enter alone {otherwise}");
        let pasted = prompt::hidden_value(&question)
            .map_err(|_| Skip::BrokenValue(wanted.name.to_owned()))?;
        match unwrapped(&pasted, wanted.name)
            .ok_or_else(|| Skip::BrokenValue(wanted.name.to_owned()))?
        {
            "" => by_default(wanted),
            value => Ok(Supplied { value: value.to_owned(), is_from_shell: false }),
        }
    }
}

impl ValueSource for Values<'_> {
    fn value(&mut self, wanted: &WantedValue) -> Result<Supplied, Skip> {
        if let Some(supplied) = self.given.get(wanted.name) {
            return Ok(supplied.clone());
        }
        let supplied = match &wanted.in_shell {
            _ if self.may_ask => self.ask(wanted)?,
            Some(ShellValue { value, doubt: None }) => from_shell(value),
            Some(ShellValue { doubt: Some(doubt), .. }) => {
                return Err(Skip::DoubtfulValue(wanted.name.to_owned(), doubt.clone()));
            }
            None => by_default(wanted)?,
        };
        self.given.insert(wanted.name.to_owned(), supplied.clone());
        Ok(supplied)
    }
}

fn from_shell(value: &str) -> Supplied {
    Supplied { value: value.to_owned(), is_from_shell: true }
}

fn by_default(wanted: &WantedValue) -> Result<Supplied, Skip> {
    let value = wanted.default.ok_or_else(|| Skip::NoValue(wanted.name.to_owned()))?;
    Ok(Supplied { value: value.to_owned(), is_from_shell: false })
}

/// A paste without what stood around the value where it was copied: `NAME=` and quotes. Nothing
/// where it is cut short, or has several lines that are neither a key block nor JSON.
fn unwrapped<'t>(pasted: &'t str, name: &str) -> Option<&'t str> {
    let text = pasted.trim();
    let assigned = text
        .trim_start_matches("export ")
        .strip_prefix(name)
        .and_then(|rest| rest.strip_prefix('='));
    let text = assigned.unwrap_or(text);
    let inside = |(open, close): (char, char)| {
        text.strip_prefix(open)?.trim_end_matches(',').strip_suffix(close)
    };
    let value = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(inside)
        .unwrap_or(text);
    let is_whole = match value.starts_with("-----BEGIN") {
        true => value.contains("-----END"),
        false => !value.contains('\n') || value.parse::<serde_json::Value>().is_ok(),
    };
    is_whole.then_some(value)
}

#[cfg(test)]
mod tests {
    use super::unwrapped;

    #[test]
    fn a_paste_arrives_whole_or_is_refused() {
        let key = "-----BEGIN KEY-----\nAAAA\n-----END KEY-----";
        for (pasted, value) in [
            (" abc\n", Some("abc")),
            ("export TOKEN='abc'", Some("abc")),
            ("\"abc\",", Some("abc")),
            ("a\"bc=", Some("a\"bc=")),
            (key, Some(key)),
            ("{\n\"a\": 1\n}", Some("{\n\"a\": 1\n}")),
            ("-----BEGIN KEY-----", None),
            ("abc\ndef", None),
        ] {
            assert_eq!(unwrapped(pasted, "TOKEN"), value, "{pasted}");
        }
    }
}
