//! Literal values that cannot work in any host: a blank that was left in, or a key that was pasted badly.

use crate::base::text::pattern;
use crate::collect::Origin;
use crate::config::secrecy::{holds_blank, is_address};
use crate::config::{Change, Field, Part, Remedy, Server};
use crate::correlate::problem::{Kind, Problem, Severity};
use crate::rules::causes::{Cause, Detail, Situation};

const STRAY: [char; 5] = ['“', '”', '‘', '’', '\u{200b}'];

pub fn in_values(server: &Server, origin: Origin) -> Vec<Problem> {
    let problem = |kind: Kind, severity, test: &dyn Fn(&Field) -> bool| {
        let fields: Vec<&Field> =
            server.fields.iter().filter(|field| server.starts() && test(field)).collect();
        (!fields.is_empty()).then(|| (Problem::in_fields(kind, severity, server, &fields), fields))
    };
    let is_empty =
        |field: &Field| field.is_credential && field.part.key().is_some() && field.value.is_empty();
    let missing = problem(Situation::BlankLeftIn.into(), Severity::Error, &is_left_blank)
        .or_else(|| problem(Situation::EmptyCredential.into(), Severity::Note, &is_empty));
    let is_untidy =
        |field: &Field| is_malformed(field) || (origin == Origin::Located && is_bracketed(field));
    let malformed = problem(Cause::CredentialMalformed.into(), Severity::Warning, &is_untidy).map(
        |(problem, fields)| {
            problem.with_remedy(
                fields.into_iter().map(tidied).collect::<Option<_>>().map(Remedy::Entry),
            )
        },
    );
    let with_text = |(problem, fields): (Problem, Vec<&Field>)| match fields
        .iter()
        .find_map(|field| field.flag_and_value())
    {
        Some((_, placeholder)) => problem.with_detail(Detail::Placeholder, placeholder),
        None => problem,
    };
    missing.map(with_text).into_iter().chain(malformed).collect()
}

/// `"TOKEN": "<your token>"`. An argument such as `insert-css` is a package's name, and no blank.
fn is_left_blank(field: &Field) -> bool {
    pattern!(IN_BRACKETS = r"^<[a-z]+(?:[_ -][a-z]+){0,5}>$");
    field.flag_and_value().is_some_and(|(_, value)| {
        IN_BRACKETS.is_match(value) || (field.is_credential && holds_blank(value))
    }) || (holds_blank(&field.value)
        && (field.is_credential || field.part.key().is_some() || field.value.contains('<')))
}

/// Somebody typed their value between a blank's brackets.
fn is_bracketed(field: &Field) -> bool {
    let is_expected = field.is_credential || field.part.key().is_some_and(is_address);
    is_expected
        && field.value.starts_with('<')
        && field.value.ends_with('>')
        && !holds_blank(&field.value)
}

fn is_malformed(field: &Field) -> bool {
    let (value, core) = (&field.value, field.value.trim());
    let has_stray_space = match field.part {
        Part::Header(_) => core.contains(['\n', '\r']),
        // A private key has line breaks within, and one at its end.
        _ => core.len() < value.len() && !core.is_empty() && !core.contains('\n'),
    };
    field.is_credential && (has_stray_space || value.contains(STRAY))
}

/// What stands around a value came with the pasting. What stands inside it may belong there.
fn tidied(field: &Field) -> Option<Change> {
    let is_stray = |c: char| {
        c.is_whitespace() || STRAY.contains(&c) || (is_bracketed(field) && "<>".contains(c))
    };
    let (scheme, value) =
        field.value.strip_prefix("Bearer ").map_or(("", &*field.value), |value| ("Bearer ", value));
    let core = value.trim_matches(is_stray);
    (!core.is_empty() && !core.contains(STRAY) && !core.contains(['\n', '\r']))
        .then(|| Change::Tidy(field.part.clone(), format!("{scheme}{core}")))
}
