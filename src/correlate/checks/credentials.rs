//! A credential that is missing or was refused. Its edit asks the user for the value.

use super::recast;
use super::references::fields_at_fault;
use crate::config::runner::{Runner, as_identifier};
use crate::config::secrecy::{holds_blank, is_credential};
use crate::config::{Change, Field, Part, Server};
use crate::correlate::problem::Problem;
use crate::rules::causes::{Cause, Flag, Situation};
use crate::rules::hosts::claude_code::slug;

/// Values for the fields that hold a blank, or for the variables that the server asks for.
pub fn missing_values(server: &Server, problem: &Problem) -> Vec<Change> {
    if !problem.fields().is_empty() {
        return fields_at_fault(server, problem)
            .map(|field| supply(server, field))
            .collect::<Option<_>>()
            .unwrap_or_default();
    }
    let has_choice = problem
        .wording()
        .is_some_and(|wording| wording.has(Flag::Alternatives) || !wording.fixes.is_empty());
    // A container gets only the variables that its arguments name.
    if server.is_remote() || has_choice || server.runner() == Some(Runner::Docker) {
        return Vec::new();
    }
    let is_unset = |name: &&String| {
        server
            .field(&Part::Env((*name).clone()))
            .is_none_or(|it| it.value.is_empty() || holds_blank(&it.value))
    };
    problem
        .variables
        .iter()
        .filter(is_unset)
        .map(|name| Change::Supply(Part::Env(name.clone()), name.clone()))
        .collect()
}

/// New values for the credentials that the error names, or for the only one. Where it names none of
/// several, any may be the refused one.
pub fn new_keys(server: &Server, problem: &Problem) -> Vec<Change> {
    let credentials = || server.fields.iter().filter(|field| field.is_credential);
    let is_named = |field: &&Field| field.part.key().is_some_and(|key| problem.quotes_word(key));
    let named: Vec<&Field> = credentials().filter(is_named).collect();
    let is_certain = !named.is_empty() || credentials().count() == 1;
    let suspects = if named.is_empty() { credentials().collect() } else { named };
    let is_literal =
        |field: &&Field| field.references.is_empty() && field.part.key().is_some_and(is_credential);
    let changes = suspects.into_iter().filter(is_literal).filter_map(|field| supply(server, field));
    changes
        .map(|change| match change {
            Change::Supply(part, name) if !is_certain => Change::SupplyIfRefused(part, name),
            certain => certain,
        })
        .collect()
}

/// A header's or a flag's value is asked for under a name such as `ACME_TOKEN`.
fn supply(server: &Server, field: &Field) -> Option<Change> {
    let name = match &field.part {
        Part::Env(key) => key.clone(),
        Part::Header(_) => format!("{}_TOKEN", slug(&server.name).replace('-', "_").to_uppercase()),
        Part::Argument(_) => as_identifier(&format!(
            "{}-{}",
            slug(&server.name),
            server.flag_of(&field.part)?.trim_start_matches('-')
        )),
        Part::Command | Part::Url => return None,
    };
    Some(Change::Supply(field.part.clone(), name))
}

/// The server asks for a variable that the entry lacks, and the entry has just one whose name is near it.
pub fn misspelt_variable(server: &Server, problem: &Problem) -> Option<Problem> {
    let others = |wanted: &str| {
        let keys = server
            .fields
            .iter()
            .filter_map(|field| if let Part::Env(key) = &field.part { Some(key) } else { None });
        keys.filter(|key| !problem.variables.contains(key) && is_near(key, wanted))
            .collect::<Vec<_>>()
    };
    let mut missing = problem.variables.iter().filter(|name| {
        problem.cause() == Cause::CredentialMissing
            && !server.sets_env(name)
            && !server.runs_elsewhere()
    });
    let (wanted, written) = missing.find_map(|wanted| match others(wanted)[..] {
        [only] => Some((wanted, only)),
        _ => None,
    })?;
    let found = Problem {
        variables: vec![wanted.clone()],
        ..recast(problem, Situation::MisspeltVariable { flag: written.into() })
    };
    Some(found.with_remedy(Some(Change::RenameVariable(written.clone(), wanted.clone()))))
}

/// A slip of the finger, or one word more or less in the middle. Another first word is another service,
/// and another last word is another kind of value.
fn is_near(written: &str, wanted: &str) -> bool {
    let (written, wanted) = (written.to_uppercase(), wanted.to_uppercase());
    let [a, b] = [&written, &wanted].map(|name| name.split('_').collect::<Vec<_>>());
    let (short, long) = if a.len() < b.len() { (&a, &b) } else { (&b, &a) };
    let lacks_a_word = short.len() > 1
        && short.len() + 1 == long.len()
        && (short.first(), short.last()) == (long.first(), long.last())
        && short.iter().all(|word| long.contains(word));
    let is_slip = strsim::damerau_levenshtein(&a.concat(), &b.concat()) <= 1
        && wanted.len() > 7
        && !wanted.ends_with(char::is_numeric);
    lacks_a_word || is_slip
}
