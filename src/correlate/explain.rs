//! Root cause over symptom: a fault that another explains becomes that one's evidence.

use chrono::TimeDelta;

use super::Draft;
use super::history::History;
use crate::causes::{Cause, Flag};
use crate::config::Part;
use crate::events::Phase;
use crate::report::{Severity, State};
use crate::words::{is_address, is_credential};

pub fn fold_symptoms(drafts: &mut Vec<Draft>, history: &History) {
    let mut index = 0;
    while let Some(symptom) = drafts.get(index) {
        let is_root = |root: &Draft| explains(root, symptom) && coincide(root, symptom, history);
        let roots = drafts
            .iter()
            .enumerate()
            .filter(|&(other, root)| other != index && symptom.last.is_some() && is_root(root));
        let Some((root, _)) = roots.min_by_key(|(_, root)| (root.state, root.severity, root.basis)) else {
            index += 1;
            continue;
        };
        let symptom = drafts.remove(index);
        let root = &mut drafts[root - usize::from(root > index)];
        if root.state == State::Current && symptom.is_live() {
            (root.severity, root.remark) = (root.severity.min(symptom.severity), None);
        }
        if root.last.is_none() {
            (root.count, root.first_seen, root.last) = (symptom.count, symptom.first_seen, symptom.last);
        }
        root.quotes.extend(symptom.quotes);
    }
}

/// Whether the two were at fault at the same time.
fn coincide(root: &Draft, symptom: &Draft, history: &History) -> bool {
    match (root.state, symptom.state, &symptom.last) {
        (State::Current, State::Current, _) => root.is_live() || root.last.is_none(),
        // What the server was given is mended, and it has not been refused since.
        (State::Resolved, _, Some(last)) if matches!(root.phase, Some(Phase::Config | Phase::Witness)) => {
            root.cleared_by.as_ref().is_some_and(|mended| history.follows(last, mended, TimeDelta::zero()))
        }
        (State::Resolved | State::Stale, State::Resolved | State::Stale, Some(last)) => {
            let apart = |a, b| history.follows(a, b, TimeDelta::minutes(2));
            root.last.as_ref().is_some_and(|own| !apart(own, last) && !apart(last, own))
        }
        _ => false,
    }
}

fn explains(root: &Draft, symptom: &Draft) -> bool {
    use Cause::*;
    let is_bad_value = matches!(
        root.cause,
        EnvNotExpanded
            | SessionDirNotExpanded
            | EnvDefaulted
            | EnvUnset
            | EnvWithheld
            | UserConfigUnset
            | UserConfigUnsupported
            | PlaceholderSyntax
    );
    let is_bad_credential = matches!(root.cause, CredentialMissing | CredentialMalformed);
    let is_minor = root.severity == Severity::Note;
    let in_part = |test: fn(&Part) -> bool| root.parts.iter().any(|(part, _)| test(part));
    let names = || {
        root.variables.iter().map(String::as_str).chain(root.parts.iter().filter_map(|(part, _)| part.key()))
    };
    let on_credential = names().any(is_credential)
        || root.parts.iter().any(|(_, is_credential)| *is_credential)
        || in_part(|part| matches!(part, Part::Header(_)));
    let on_address = names().any(is_address) || in_part(|part| *part == Part::Url);
    let same_names = symptom.variables.iter().any(|name| names().any(|own| own == name));
    // A default is a real value, and a blank in a sent config is probably its sender's redaction.
    let is_known = root.remark.is_none() || root.cause == EnvUnset;
    // An endpoint may answer a bad key with any status.
    let is_vague =
        symptom.cause == Unreachable && symptom.wording.is_none_or(|wording| wording.has(Flag::HidesKey));
    match symptom.cause {
        _ if root.cause == symptom.cause || !is_known => false,
        ServerCrashed => {
            !is_minor
                && !matches!(root.cause, PendingApproval | UnknownHostWarning)
                && root.phase != Some(Phase::Call)
                || (root.phase == Some(Phase::Call) && symptom.phase == Some(Phase::Run) && !is_minor)
        }
        StartupTimeout => {
            !is_minor
                && matches!(root.phase, Some(Phase::Start | Phase::PoolStart))
                && root.cause != ServerCrashed
        }
        CredentialMissing => is_bad_value && (same_names || (symptom.variables.is_empty() && on_credential)),
        CredentialMalformed => is_bad_value && on_credential,
        AuthRejected | AuthForbidden | OauthRequired if is_bad_value => on_credential,
        AuthRejected | AuthForbidden | OauthRequired => {
            is_bad_credential
                && (root.last.is_none()
                    || root.phase != Some(Phase::Call)
                    || symptom.phase == Some(Phase::Call))
                && (on_credential || root.variables.is_empty())
        }
        Unreachable | ConfigInvalid => {
            !is_minor
                && (is_bad_value || root.cause == CredentialMissing)
                && (on_address || (on_credential && is_vague))
                && (symptom.cause == Unreachable || symptom.mend.is_none())
        }
        CommandNotFound => {
            !is_minor
                && ((is_bad_value && in_part(|part| *part == Part::Command))
                    || matches!(root.cause, ConfigInvalid | PathWithSpaces))
        }
        ModuleNotFound | PermissionDenied => {
            let on_path = in_part(|part| matches!(part, Part::Command | Part::Argument(_))) && !on_credential;
            !is_minor && ((is_bad_value && on_path) || root.cause == ConfigInvalid && root.last.is_none())
        }
        _ => false,
    }
}
