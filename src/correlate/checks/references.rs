//! References that a host does not fill in, and names that it reserves.

use std::collections::BTreeMap;

use crate::base::{Certainty, text};
use crate::config::secrecy::is_credential;
use crate::config::{Change, Field, Form, Part, Reference, Scope, Server, runner, try_substitute};
use crate::correlate::problem::{
    DropReason, EXCERPTS, FaultyField, Kind, Prediction, Problem, Severity,
};
use crate::rules::causes::{Cause, Detail, Situation};
use crate::rules::hosts::{CommandLine, Expansion, Host, HostContext, claude_code, desktop};

/// A reference, and the field that holds it.
type Use<'a> = (&'a Field, &'a Reference);

/// `"TOKEN": "${TOKEN}"` in a host that leaves it as written, and the like: one problem for each cause.
pub fn in_references(server: &Server, context: &HostContext) -> Vec<Problem> {
    let mut by_cause: BTreeMap<Cause, (Vec<Use>, Option<DropReason>)> = BTreeMap::new();
    let mut unknown = Vec::new();
    for (field, reference, ruling) in context.rulings(server) {
        if let Some(cause) = ruling.cause {
            let (uses, dropped_for) = by_cause.entry(cause).or_default();
            uses.push((field, reference));
            if ruling.expansion == Expansion::Dropped {
                let reason = if context.host == Host::ClaudeCode {
                    DropReason::OptionUnset
                } else {
                    DropReason::OptionUnsupported
                };
                dropped_for.get_or_insert_with(|| reason(reference.name.clone()));
            }
        } else if ruling.expansion == Expansion::Unknown
            && !desktop::is_system_variable(&reference.name)
        {
            unknown.push((field, reference));
        }
    }
    let is_in_doubt =
        context.host == Host::CoworkCloud && !by_cause.contains_key(&Cause::EnvNotExpanded);
    let situation = if server.is_remote() {
        Situation::RemoteReferenceInCowork
    } else {
        Situation::ScriptInheritsVariable
    };
    let doubt = of_uses(situation, Severity::Note, server, &unknown).filter(|_| is_in_doubt);
    let faults = by_cause.into_iter().filter_map(|(cause, (uses, dropped_for))| {
        Some(
            of_cause(server, context.host, cause, uses)?
                .with_prediction(|it| Prediction { dropped_for, ..it }),
        )
    });
    doubt.into_iter().chain(faults).collect()
}

fn holds_credential((field, reference): &Use) -> bool {
    is_credential(&reference.name) || field.is_credential
}

fn of_cause(server: &Server, host: Host, cause: Cause, mut uses: Vec<Use>) -> Option<Problem> {
    let is_on_credential = uses.iter().any(holds_credential);
    if cause == Cause::EnvDefaulted && (is_on_credential || host == Host::ClaudeCode) {
        // Under Claude Code, a default for any other variable that is unset is just what its author meant.
        uses.retain(holds_credential);
    }
    let severity = match (cause, is_on_credential) {
        (Cause::EnvDefaulted, false) => Severity::Note,
        // A server may have a template syntax of its own.
        (Cause::EnvDefaulted | Cause::EnvUnset | Cause::SessionDirNotExpanded, _)
        | (Cause::PlaceholderSyntax, false) => Severity::Warning,
        _ => Severity::Error,
    };
    let is_list = |(_, reference): &Use| server.setting(reference).is_some_and(|it| it.multiple);
    let kind: Kind = if cause == Cause::EnvNotExpanded
        && server.owner.scope == Scope::Extension
        && uses.iter().all(is_list)
    {
        Situation::ListOptionInText.into()
    } else if cause == Cause::EnvUnset
        && uses.iter().all(|(_, reference)| reference.name == "workspaceFolder")
    {
        Situation::EditorsVariable.into()
    } else if let Some(option) = uses
        .iter()
        .find_map(|(_, it)| it.name.strip_prefix(claude_code::OPTION_VARIABLE))
        .filter(|_| cause == Cause::EnvNotExpanded)
    {
        let mut declared = server
            .owner
            .package
            .iter()
            .flat_map(|it| it.options.iter().flatten())
            .map(|(key, _)| key);
        Situation::OptionAsVariable {
            flag: declared
                .find(|key| key.eq_ignore_ascii_case(option))
                .map_or(option.to_lowercase().into(), Into::into),
        }
        .into()
    } else {
        cause.into()
    };
    Some(of_uses(kind, severity, server, &uses)?.with_detail(Detail::Host, host.app().label()))
}

/// Nothing if there are no uses.
fn of_uses(
    kind: impl Into<Kind>,
    severity: Severity,
    server: &Server,
    uses: &[Use],
) -> Option<Problem> {
    let excerpt = |(field, reference): &Use| server.reference_excerpt(field, reference);
    let faulty = |used: &Use| FaultyField {
        part: used.0.part.clone(),
        holds_credential: holds_credential(used),
    };
    (!uses.is_empty()).then(|| Problem {
        variables: text::distinct(uses.iter().map(|(_, reference)| reference.name.clone())),
        excerpts: uses.iter().take(EXCERPTS).map(excerpt).collect(),
        prediction: Some(Prediction {
            fields: uses.iter().map(faulty).collect(),
            ..Prediction::default()
        }),
        ..Problem::new(kind, severity)
    })
}

fn all_uses(server: &Server) -> impl Iterator<Item = Use<'_>> {
    server.fields.iter().flat_map(|field| field.references.iter().map(move |each| (field, each)))
}

/// `"env": {"PYTHONPATH": "…"}` in a plugin, for which cloud Cowork drops the server.
pub fn in_reserved_keys(server: &Server) -> Option<Problem> {
    let certainty = |field: &Field| {
        if let Part::Env(key) = &field.part { desktop::reserves(key) } else { None }
    };
    let fields: Vec<&Field> =
        server.fields.iter().filter(|field| certainty(field).is_some()).collect();
    fields.first()?;
    let Some(certain) = fields.iter().find(|field| certainty(field) == Some(Certainty::Certain))
    else {
        return Some(Problem::in_fields(
            Situation::ReservedByOneReport,
            Severity::Warning,
            server,
            &fields,
        ));
    };
    let dropped_for = Some(DropReason::ReservedName(certain.part.clone()));
    Some(
        Problem::in_fields(Cause::EnvReserved, Severity::Error, server, &fields)
            .with_prediction(|it| Prediction { dropped_for, ..it }),
    )
}

/// What can be said of a Claude Code config whose user's environment cannot be seen.
pub fn with_unknown_environment(server: &Server, may_be_cowork: bool) -> Vec<Problem> {
    let is_key = |used: &Use| {
        server.starts() && holds_credential(used) && matches!(used.1.form, Form::Variable { .. })
    };
    let (defaulted, plain): (Vec<Use>, Vec<Use>) =
        all_uses(server).filter(is_key).partition(|(_, reference)| reference.literal.is_some());
    let if_unset = of_uses(Situation::DefaultIfUnset, Severity::Note, server, &defaulted);
    let in_cowork = of_uses(Situation::UnfilledIfCowork, Severity::Note, server, &plain);
    if_unset.into_iter().chain(in_cowork.filter(|_| may_be_cowork)).collect()
}

/// An extension's optional settings that arrive as written when they are left empty.
pub fn in_optional_settings(server: &Server) -> Option<Problem> {
    let may_be_empty = |(_, reference): &Use| {
        server.setting(reference).is_some_and(|it| !it.required && !it.has_default)
    };
    let uses: Vec<Use> = all_uses(server).filter(may_be_empty).collect();
    of_uses(Situation::OptionalSetting, Severity::Note, server, &uses)
        .filter(|_| server.owner.scope == Scope::Extension)
}

pub fn fields_at_fault<'a>(
    server: &'a Server,
    problem: &Problem,
) -> impl Iterator<Item = &'a Field> {
    let parts = text::distinct(problem.fields().iter().map(|field| &field.part));
    parts.into_iter().filter_map(|part| server.field(part))
}

/// `${NAME}` in place of `$NAME` or `%NAME%`.
pub fn with_braces(server: &Server, problem: &Problem) -> Vec<Change> {
    let braced = |reference: &Reference| match reference.form {
        Form::Foreign
            if reference.literal.is_none()
                && runner::is_identifier(&reference.name.replace('-', "_")) =>
        {
            Ok(Some(format!("${{{}}}", runner::as_identifier(&reference.name))))
        }
        // An operator such as `:?` has no plain twin.
        Form::Foreign => Err(()),
        Form::Variable { .. } | Form::Option { .. } => Ok(None),
    };
    let rewritten = |field: &Field| {
        Some(Change::set(field.part.clone(), try_substitute(&field.value, braced).ok()?))
    };
    fields_at_fault(server, problem).map(rewritten).collect::<Option<_>>().unwrap_or_default()
}

/// The values of the variables that Claude Code finds unset, written into the entry.
pub fn own_values(server: &Server, problem: &Problem) -> Vec<Change> {
    let is_users = |name: &String| {
        name != desktop::PLUGIN_ROOT && !desktop::SESSION_FOLDERS.contains(&name.as_str())
    };
    let names = &problem.variables;
    let fields = fields_at_fault(server, problem).filter(|_| {
        names.iter().all(is_users) && problem.situation() != Some(&Situation::EditorsVariable)
    });
    fields.map(|field| Change::Fill(field.part.clone(), names.clone())).collect()
}

/// The values themselves, for Claude Desktop's config. mcp-remote fills in its headers from `env`, so there they go.
pub fn filled_in(server: &Server, problem: &Problem) -> Vec<Change> {
    let launch = CommandLine::of(server);
    let changes = |field: &Field| match field.references.iter().all(|it| it.form != Form::Foreign)
        && launch.mcp_remote_reads(server, field)
    {
        true => field
            .references
            .iter()
            .map(|it| Change::Supply(Part::Env(it.name.clone()), it.name.clone()))
            .collect(),
        false => vec![Change::Fill(
            field.part.clone(),
            field.references.iter().map(|it| it.name.clone()).collect(),
        )],
    };
    fields_at_fault(server, problem).flat_map(changes).collect()
}
