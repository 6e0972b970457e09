//! What a config alone says will go wrong. `check` and diagnosis both ask here.

use std::collections::BTreeMap;

use super::Draft;
use crate::case::Origin;
use crate::causes::Cause;
use crate::config::secrecy::holds_blank;
use crate::config::{Field, Flaw, Form, Part, Reference, Server, Spot, Status, Weight};
use crate::hosts::desktop::{self, Grade};
use crate::hosts::{Build, Fate, Host, Situation};
use crate::report::{Excerpt, Severity};
use crate::words::{self, is_credential};

/// Places shown for one finding. Its `variables` name them all.
const EXCERPTS: usize = 24;

type Use<'a> = (&'a Field, &'a Reference);

pub fn for_file(flaw: &Flaw) -> Draft {
    for_flaw(flaw, words::file_name(&flaw.spot.file))
}

fn for_flaw(flaw: &Flaw, subject: &str) -> Draft {
    let severity = match flaw.weight {
        Weight::Refused => Severity::Error,
        Weight::Doubtful => Severity::Warning,
        Weight::Remark => Severity::Note,
    };
    Draft {
        message: Some(format!("{subject} {}", flaw.problem)),
        mend: Some(flaw.mend.clone()),
        excerpts: vec![Excerpt::new(flaw.spot.clone(), "")],
        ..Draft::new(Cause::ConfigInvalid, severity)
    }
}

pub fn for_status(status: Status, reason: &str, spot: Spot) -> Draft {
    let (cause, severity, headline) = match status {
        Status::Pending => (Cause::PendingApproval, Severity::Error, "waits for approval"),
        Status::Rejected => (Cause::ServerDisabled, Severity::Warning, "was rejected"),
        Status::Blocked => (Cause::PolicyBlocked, Severity::Error, "is barred"),
        Status::Shadowed => (Cause::ServerShadowed, Severity::Note, "is overridden"),
        _ => (Cause::ServerDisabled, Severity::Note, "is not started"),
    };
    Draft {
        message: Some(format!("{{server}} {headline}: {reason}")),
        excerpts: vec![Excerpt::new(spot, "")],
        ..Draft::new(cause, severity)
    }
}

/// The faults of one server in one host. `build` is Claude Desktop's, where it is known.
pub fn for_server(server: &Server, situation: &Situation, build: Option<Build>) -> Vec<Draft> {
    let mut drafts: Vec<Draft> =
        server.flaw.iter().map(|flaw| for_flaw(flaw, "the entry of {server}")).collect();
    match server.standing.status {
        Status::Starts | Status::Dropped => {}
        Status::Invalid => return drafts,
        Status::Pending => drafts.push(for_status(Status::Pending, &server.standing.reason, server.spot())),
        status => return vec![for_status(status, &server.standing.reason, server.spot())],
    }
    let mut by_cause: BTreeMap<Cause, Vec<Use>> = BTreeMap::new();
    let mut unknown = Vec::new();
    for (field, reference, ruling) in situation.rulings(server) {
        match ruling.cause {
            Some(cause) => by_cause.entry(cause).or_default().push((field, reference)),
            None if ruling.fate == Fate::Unknown && !desktop::is_system_variable(&reference.name) => {
                unknown.push((field, reference))
            }
            None => {}
        }
    }
    if situation.host == Host::CoworkCloud
        && !unknown.is_empty()
        && !by_cause.contains_key(&Cause::EnvNotExpanded)
    {
        let message = match server.is_remote() {
            true => "it is not known whether Cowork fills in {names} for the remote {server}",
            false => "the script of {server} uses {names}, which it will not inherit in Cowork",
        };
        drafts.push(Draft {
            message: Some(message.to_owned()),
            mend: Some("Try the plugin in Cowork.".to_owned()).filter(|_| server.is_remote()),
            ..for_uses(server, Cause::EnvNotExpanded, Severity::Note, &unknown, "")
        });
    }
    drafts.extend(
        by_cause.into_iter().filter_map(|(cause, uses)| for_cause(server, situation.host, cause, uses)),
    );
    if situation.host == Host::CoworkCloud && build.is_none_or(|build| build >= desktop::RESERVES_SINCE) {
        drafts.extend(for_reserved_keys(server));
    }
    for draft in drafts.iter_mut().filter(|draft| draft.is_live()) {
        if let Some((known, build)) =
            desktop::last_seen_on(draft.cause).zip(build).filter(|(known, build)| build > known)
        {
            draft.severity = Severity::Warning;
            draft
                .notes
                .push(format!("this rule was last seen on Claude Desktop {known}, and this is {build}"));
        }
    }
    drafts
}

fn holds_credential((field, reference): &Use) -> bool {
    is_credential(&reference.name) || field.is_credential
}

fn for_cause(server: &Server, host: Host, cause: Cause, mut uses: Vec<Use>) -> Option<Draft> {
    let app = if matches!(host, Host::CoworkLocal | Host::CoworkCloud) { "Cowork" } else { host.label() };
    let (severity, label) = match cause {
        Cause::EnvDefaulted if uses.iter().any(holds_credential) => {
            uses.retain(holds_credential);
            (Severity::Warning, format!("{app} uses the default"))
        }
        // There a default for an unset variable is just what its author meant.
        Cause::EnvDefaulted if host == Host::ClaudeCode => return None,
        Cause::EnvDefaulted => (Severity::Note, format!("{app} uses the default")),
        Cause::EnvUnset => (Severity::Warning, "unset or empty in this shell".to_owned()),
        Cause::EnvWithheld => (Severity::Error, "always read as empty".to_owned()),
        Cause::SessionDirNotExpanded => (Severity::Warning, "cloud Cowork leaves this as written".to_owned()),
        Cause::UserConfigUnsupported => (Severity::Error, "Cowork does not support this".to_owned()),
        Cause::UserConfigUnset => {
            (Severity::Error, "not declared, or required and without a value".to_owned())
        }
        // A server may have a template syntax of its own.
        Cause::PlaceholderSyntax if !uses.iter().any(holds_credential) => {
            (Severity::Warning, "passed on as written".to_owned())
        }
        Cause::PlaceholderSyntax => (Severity::Error, "passed on as written".to_owned()),
        _ => (Severity::Error, format!("{app} leaves this as written")),
    };
    Some(for_uses(server, cause, severity, &uses, &label))
}

fn for_uses(server: &Server, cause: Cause, severity: Severity, uses: &[Use], label: &str) -> Draft {
    let excerpt = |(field, reference): &Use| Excerpt::new(server.reference_spot(field, reference), label);
    Draft {
        variables: words::distinct(uses.iter().map(|(_, reference)| reference.name.clone())),
        parts: uses.iter().map(|used| (used.0.part.clone(), holds_credential(used))).collect(),
        excerpts: uses.iter().take(EXCERPTS).map(excerpt).collect(),
        ..Draft::new(cause, severity)
    }
}

fn for_fields(
    server: &Server,
    cause: Cause,
    severity: Severity,
    fields: &[&Field],
    label: &str,
) -> Option<Draft> {
    (!fields.is_empty()).then(|| Draft {
        variables: fields.iter().filter_map(|field| field.part.key()).map(str::to_owned).collect(),
        parts: fields.iter().map(|field| (field.part.clone(), field.is_credential)).collect(),
        excerpts: fields
            .iter()
            .take(EXCERPTS)
            .map(|field| Excerpt::new(server.field_spot(field), label))
            .collect(),
        ..Draft::new(cause, severity)
    })
}

/// The `env` keys for which cloud Cowork drops the server.
pub fn reserved_keys(server: &Server) -> Vec<(&Field, Grade)> {
    let graded = |field: &Field| if let Part::Env(key) = &field.part { desktop::reserves(key) } else { None };
    server.fields.iter().filter_map(|field| Some((field, graded(field)?))).collect()
}

fn for_reserved_keys(server: &Server) -> Option<Draft> {
    let (fields, grades): (Vec<&Field>, Vec<Grade>) = reserved_keys(server).into_iter().unzip();
    let is_measured = grades.contains(&Grade::Measured);
    let severity = if is_measured { Severity::Error } else { Severity::Warning };
    let mut draft = for_fields(server, Cause::EnvReserved, severity, &fields, "its name is reserved")?;
    if !is_measured {
        draft.message = Some("cloud Cowork may drop {server} because its env sets {names}".to_owned());
        let known = desktop::last_seen_on(Cause::EnvReserved)?;
        draft.notes.push(format!("this rests on one report, of Claude Desktop {known}"));
    }
    Some(draft)
}

/// Literal values that cannot work in any host: a blank that was left in, a key that was pasted badly, or a
/// command line in place of a program.
pub fn in_values(server: &Server, origin: Origin) -> Vec<Draft> {
    let with = |test: &dyn Fn(&Field) -> bool| {
        server.fields.iter().filter(|field| server.starts() && test(field)).collect::<Vec<_>>()
    };
    // An argument such as `insert-css` is a package's name.
    let blanks = with(&|field| {
        holds_blank(&field.value)
            && (field.is_credential || field.part.key().is_some() || field.value.contains('<'))
    });
    let empties = with(&|field| field.is_credential && field.part.key().is_some() && field.value.is_empty());
    let left_in = for_fields(server, Cause::CredentialMissing, Severity::Error, &blanks, "a blank was left in").map(|draft| Draft {
        message: Some("the config of {server} still holds a blank where your own value belongs".to_owned()),
        mend: Some("Replace each blank, with any < and > around it, by your own value. Then quit Claude fully and start it again.".to_owned()),
        ..draft
    });
    let left_in = left_in.map(|draft| match origin {
        Origin::Located => draft,
        Origin::Sent => Draft {
            severity: Severity::Note,
            remark: Some("probably its sender's redaction".to_owned()),
            ..draft
        },
    });
    let missing =
        left_in.or_else(|| for_fields(server, Cause::CredentialMissing, Severity::Note, &empties, "empty"));
    let malformed = for_fields(
        server,
        Cause::CredentialMalformed,
        Severity::Warning,
        &with(&|field| is_malformed(field) || (origin == Origin::Located && is_bracketed(field))),
        "holds a line break, a stray space, curly quotes or a blank's < and >",
    );
    missing.into_iter().chain(malformed).chain(needs_a_shell(server)).collect()
}

/// A command as typed in a terminal. No host expands `~`, and Claude Code does not split it into words. Whether
/// Claude Desktop does is unknown, so it is only a warning, which a logged connection overrules.
fn needs_a_shell(server: &Server) -> Option<Draft> {
    let command = server.fields.iter().find(|field| server.starts() && field.part == Part::Command)?;
    let (label, mend) = match command.value.trim().split_once(' ') {
        _ if command.value.starts_with("~/") => ("~ is not expanded", "Write the program's full path."),
        Some((program, _)) if !program.contains(['/', '\\', '$', '%']) => (
            "all of this is taken as the program's name",
            "Keep only the program in \"command\", and put each further word in \"args\".",
        ),
        _ => return None,
    };
    let draft = for_fields(server, Cause::CommandNotFound, Severity::Warning, &[command], label)?;
    let message = "the command of {server} would work only in a shell".to_owned();
    Some(Draft { message: Some(message), mend: Some(mend.to_owned()), ..draft })
}

/// Somebody typed their value between a blank's brackets.
fn is_bracketed(field: &Field) -> bool {
    let is_expected = field.is_credential || field.part.key().is_some_and(words::is_address);
    is_expected && field.value.starts_with('<') && field.value.ends_with('>') && !holds_blank(&field.value)
}

fn is_malformed(field: &Field) -> bool {
    let (value, core) = (&field.value, field.value.trim());
    let has_stray_space = match field.part {
        Part::Header(_) => core.contains(['\n', '\r']),
        // A private key has line breaks within, and one at its end.
        _ => core.len() < value.len() && !core.is_empty() && !core.contains('\n'),
    };
    field.is_credential && (has_stray_space || value.contains(['“', '”', '‘', '’', '\u{200b}']))
}

/// What can be said of a Claude Code config whose user's environment cannot be seen.
pub fn with_unknown_environment(server: &Server, may_be_cowork: bool) -> Vec<Draft> {
    let all = server
        .fields
        .iter()
        .flat_map(|field| field.references.iter().map(move |reference| (field, reference)));
    let (defaulted, plain): (Vec<Use>, Vec<Use>) = all
        .filter(|used| {
            server.starts() && holds_credential(used) && matches!(used.1.form, Form::Variable { .. })
        })
        .partition(|(_, reference)| reference.literal.is_some());
    let note = |cause, uses: &[Use], message: &str| {
        let remark = Some("not known from these files".to_owned());
        (!uses.is_empty()).then(|| Draft {
            message: Some(message.to_owned()),
            remark,
            ..for_uses(server, cause, Severity::Note, uses, "")
        })
    };
    let if_unset = note(
        Cause::EnvDefaulted,
        &defaulted,
        "{server} silently gets a default if {names} is unset, and always in Cowork",
    );
    let in_cowork = note(
        Cause::EnvNotExpanded,
        &plain,
        "if {server} is a Cowork plugin's, it gets the text {placeholders}",
    );
    if_unset.into_iter().chain(in_cowork.filter(|_| may_be_cowork)).collect()
}
