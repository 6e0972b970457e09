//! Decides what each variable will be, and describes it without its value.

use crate::base::text;
use crate::config::env_file::Values;
use crate::config::secrecy::is_key_as_name;
use crate::config::{Form, Reference, Shape, references, substitute};
use crate::locate::Machine;
use crate::scan::record::Variable;

/// Variables reported at one launch.
const REPORTED: usize = 64;
/// Claude Code passes on the user's whole environment, in which these hold shell code.
const SHELL_CODE: &[&str] =
    &["PS1", "PS2", "PS3", "PS4", "PROMPT", "RPROMPT", "BASH_FUNC_", "FZF_", "LESS", "npm_"];

#[derive(Debug)]
pub struct Filled {
    /// What to set on top of the inherited environment.
    pub changes: Values,
    pub variables: Vec<Variable>,
}

/// Whether a host was meant to fill the reference in. A `$NAME` or `%NAME%` may be part of a real value.
fn is_placeholder(value: &str, reference: &Reference) -> bool {
    reference.form != Form::Foreign || value[reference.span.clone()].starts_with("${env:")
}

fn arrival(value: Option<&str>) -> Shape {
    match value {
        None => Shape::Missing,
        Some("") => Shape::Empty,
        Some(value)
            if value.contains("${")
                && references(value).iter().any(|it| is_placeholder(value, it)) =>
        {
            Shape::Placeholder
        }
        Some(_) => Shape::Set,
    }
}

pub fn fill(machine: &Machine, named: &[String], file: Option<&Values>) -> Filled {
    let is_setting = |name: &str| !SHELL_CODE.iter().any(|start| name.starts_with(start));
    let unexpanded = machine
        .env
        .iter()
        .filter(|(name, value)| is_setting(name) && arrival(Some(value)) == Shape::Placeholder);
    let names = named
        .iter()
        .chain(file.into_iter().flat_map(Values::keys))
        .chain(unexpanded.map(|(name, _)| name));
    // A real value from the host wins.
    let source = |name: &str| {
        let in_file = file?.get(name).map(String::as_str).filter(|value| !value.is_empty());
        machine.var(name).filter(|value| arrival(Some(value)) == Shape::Set).or(in_file)
    };

    let mut filled = Filled { changes: Values::new(), variables: Vec::new() };
    for name in text::distinct(names) {
        let given = machine.var(name);
        let arrived = arrival(given);
        let (written, mut left) = (given.unwrap_or_default(), Vec::new());
        let mut value = substitute(written, |reference| {
            is_placeholder(written, reference).then_some(())?;
            let inner = source(&reference.name);
            left.extend(inner.is_none().then(|| reference.name.clone()));
            inner.map(str::to_owned)
        });
        if (value.is_empty() || !left.is_empty())
            && let Some(own) = source(name)
        {
            (value, left) = (own.to_owned(), Vec::new());
        }
        let shape = match arrived {
            _ if !left.is_empty() => Shape::Placeholder,
            Shape::Missing
                if value.is_empty() && !file.is_some_and(|file| file.contains_key(name)) =>
            {
                Shape::Missing
            }
            _ if value.is_empty() => Shape::Empty,
            _ => Shape::Set,
        };
        let length = (shape == Shape::Set).then(|| value.chars().count());
        let is_changed = shape != Shape::Missing && given != Some(&value);
        if filled.variables.len() < REPORTED {
            let refers_to = text::distinct(left)
                .into_iter()
                .filter(|name| !is_key_as_name(name))
                .take(8)
                .collect();
            filled.variables.push(Variable {
                name: name.clone(),
                shape,
                length,
                refers_to,
                arrived: Some(arrived).filter(|_| is_changed && shape == Shape::Set),
            });
        }
        if is_changed {
            filled.changes.insert(name.clone(), value);
        }
    }
    filled
}
