//! Root cause over symptom: a fault that another explains becomes that one's evidence.

use std::cmp::Reverse;
use std::rc::Rc;

use chrono::TimeDelta;

use super::context::Context;
use super::{Judged, Judgement, State};
use crate::config::Part;
use crate::config::secrecy::{is_address, is_credential};
use crate::correlate::join::chronology::{Chronology, ONE_LAUNCH};
use crate::correlate::problem::{Evidence, Problem, Severity};
use crate::rules::causes::Cause::*;
use crate::rules::causes::{Detail, Family, Flag, Situation};
use crate::scan::Step;

/// Each says whether its first argument would explain its second.
const EXPLANATIONS: [fn(&Judged, &Judged) -> bool; 10] = [
    a_failed_sign_in_explains_the_call_for_one,
    a_cut_password_explains_any_failure_to_connect,
    a_placeholder_explains_an_error_that_repeats_it,
    any_reason_explains_a_failed_start,
    a_reason_at_the_same_step_explains_its_plain_failure,
    a_bad_value_explains_a_missing_or_malformed_one,
    a_bad_credential_explains_what_it_leads_to,
    a_bad_address_explains_a_failed_connection,
    a_bad_command_explains_a_missing_program,
    a_bad_path_explains_a_missing_file,
];

pub fn fold_symptoms<'a>(context: Context<'_, 'a>) -> Vec<Judged<'a>> {
    let (mut problems, mut index) = (context.problems.to_vec(), 0);
    while index < problems.len() {
        match root_of(&problems[index], &problems, Chronology::of(context.case)) {
            Some(root) => {
                problems[root] = with_symptom(&problems[root], &problems[index]);
                problems.remove(index);
            }
            None => index += 1,
        }
    }
    problems
}

/// The root with the symptom's lines, and at least the symptom's severity.
fn with_symptom<'a>(root: &Judged<'a>, symptom: &Judged) -> Judged<'a> {
    let (own, its) = (&root.problem.evidence, &symptom.problem.evidence);
    let quotes = [&own.quotes[..], &its.quotes].concat();
    let evidence = Evidence { quotes, ..if own.last.is_some() { own } else { its }.clone() };
    let explained = symptom.problem.with_symptoms().filter(|_| symptom.judgement.is_current());
    let symptoms = root.problem.symptoms.iter().copied().chain(explained).collect();
    let judgement = match root.judgement.is_current() && symptom.is_live() {
        true => Judgement {
            severity: root.judgement.severity.max(symptom.judgement.severity),
            remark: None,
            ..root.judgement.clone()
        },
        false => root.judgement.clone(),
    };
    Judged {
        problem: Rc::new(Problem { evidence, symptoms, ..(*root.problem).clone() }),
        judgement,
        ..*root
    }
}

fn root_of(symptom: &Judged, all: &[Judged], time: Chronology) -> Option<usize> {
    symptom.problem.evidence.last.as_ref()?;
    let roots = all
        .iter()
        .enumerate()
        .filter(|(_, root)| explains(root, symptom) && coincide(root, symptom, time));
    Some(
        roots
            .min_by_key(|(_, root)| {
                (root.judgement.state, Reverse(root.judgement.severity), root.judgement.basis)
            })?
            .0,
    )
}

fn explains(root: &Judged, symptom: &Judged) -> bool {
    // A root that a rule has excused explains nothing, unless it is an unset variable. A default is a
    // real value, and a placeholder in a sent config is probably the sender's redaction.
    let is_established = root.judgement.remark.is_none()
        || root.problem.cause() == EnvUnset
        || root.judgement.state == State::Stale;
    root.problem.cause() != symptom.problem.cause()
        && is_established
        && EXPLANATIONS.iter().any(|rule| rule(root, symptom))
}

/// Whether the two were at fault at the same time.
fn coincide(root: &Judged, symptom: &Judged, time: Chronology) -> bool {
    match (root.judgement.state, symptom.judgement.state, &symptom.problem.evidence.last) {
        (State::Current, State::Current, _) => {
            root.is_live() || root.problem.evidence.last.is_none()
        }
        // The bad value was fixed after the symptom's last occurrence, so it explains the symptom.
        (State::Resolved, _, Some(last))
            if matches!(root.problem.step, Some(Step::Config | Step::Witness)) =>
        {
            root.judgement.cleared_by.as_ref().is_some_and(|mended| time.follows(last, mended))
        }
        (State::Resolved | State::Stale, State::Resolved | State::Stale, Some(last)) => {
            let apart = |a, b| time.follows_by(a, b, ONE_LAUNCH);
            root.problem
                .evidence
                .last
                .as_ref()
                .is_some_and(|own| !apart(own, last) && !apart(last, own))
        }
        _ => false,
    }
}

fn any_reason_explains_a_failed_start(root: &Judged, symptom: &Judged) -> bool {
    let is_reason = !is_minor(root)
        && !root.problem.cause().is_plain()
        && !matches!(
            root.problem.cause(),
            PendingApproval | UnknownHostWarning | ToolRejected | FailureCached
        );
    let at_start = |step| matches!(step, Some(Step::Start | Step::PoolStart));
    if symptom.problem.cause() == ServerCrashed && root.problem.cause().is_plain() {
        !is_minor(root) && at_start(root.problem.step) && at_start(symptom.problem.step)
    } else if symptom.problem.cause() == ServerCrashed {
        is_reason && (root.problem.step != Some(Step::Call) || !at_start(symptom.problem.step))
    } else {
        matches!(symptom.problem.cause(), StartupTimeout | HandshakeFailed)
            && is_reason
            && (at_start(root.problem.step)
                || matches!(
                    root.problem.cause(),
                    TransportMismatch | ConfigInvalid | StdoutPollution
                ))
    }
}

/// Matches one failure that is in two logs, of which only one has the stderr that explains it.
fn a_reason_at_the_same_step_explains_its_plain_failure(root: &Judged, symptom: &Judged) -> bool {
    let is_one_event = root
        .problem
        .last_seen()
        .zip(symptom.problem.last_seen())
        .is_some_and(|(a, b)| (a - b).abs() < TimeDelta::seconds(2));
    symptom.problem.cause().is_plain()
        && !root.problem.cause().is_plain()
        && !is_minor(root)
        && root.problem.step == symptom.problem.step
        && is_one_event
}

fn a_bad_value_explains_a_missing_or_malformed_one(root: &Judged, symptom: &Judged) -> bool {
    let is_named = symptom.problem.variables.iter().any(|name| names(root).any(|own| own == name));
    let is_missed = matches!(symptom.problem.cause(), CredentialMissing | EnvNotInherited)
        && (is_named || (symptom.problem.variables.is_empty() && is_on_credential(root)));
    is_bad_value(root)
        && (is_missed || (symptom.problem.cause() == CredentialMalformed && is_on_credential(root)))
}

fn a_bad_credential_explains_what_it_leads_to(root: &Judged, symptom: &Judged) -> bool {
    let is_unusable =
        matches!(root.problem.cause(), CredentialMissing | CredentialMalformed | EnvNotInherited);
    if !matches!(symptom.problem.cause(), AuthRejected | AuthForbidden | OauthRequired) {
        let is_plain_failure =
            matches!(symptom.problem.cause(), CallFailed | NoTools | HandshakeFailed);
        return is_plain_failure
            && !is_minor(root)
            && (is_bad_value(root) || is_unusable)
            && is_on_credential(root);
    }
    if is_bad_value(root) {
        return is_on_credential(root);
    }
    // A credential that was missed only in a call does not explain a refused connection.
    let is_in_step =
        root.problem.step != Some(Step::Call) || symptom.problem.step == Some(Step::Call);
    is_unusable && is_in_step && (is_on_credential(root) || root.problem.variables.is_empty())
}

fn a_bad_address_explains_a_failed_connection(root: &Judged, symptom: &Judged) -> bool {
    let on_address = names(root).any(is_address) || is_in_part(root, |part| *part == Part::Url);
    // An endpoint may answer a bad key with any status.
    let is_vague = symptom.problem.wording().is_none_or(|wording| wording.has(Flag::HidesKey));
    let fails_on_address = matches!(symptom.problem.cause(), Unreachable | CallFailed)
        || (symptom.problem.cause() == ConfigInvalid && !symptom.problem.is_predicted());
    let follows = (on_address && fails_on_address)
        || (symptom.problem.cause() == Unreachable && is_on_credential(root) && is_vague);
    follows && !is_minor(root) && (is_bad_value(root) || root.problem.cause() == CredentialMissing)
}

fn a_bad_command_explains_a_missing_program(root: &Judged, symptom: &Judged) -> bool {
    let is_in_command = is_bad_value(root)
        && is_in_part(root, |part| *part == Part::Command || part.key() == Some("PATH"));
    let is_url_as_command = root.problem.situation() == Some(&Situation::UrlAsCommand);
    (symptom.problem.cause() == CommandNotFound
        || (is_url_as_command && symptom.problem.cause() == Unreachable))
        && !is_minor(root)
        && (is_in_command
            || matches!(root.problem.cause(), ConfigInvalid | PathWithSpaces | TransportMismatch))
}

fn a_bad_path_explains_a_missing_file(root: &Judged, symptom: &Judged) -> bool {
    let on_path = is_in_part(root, |part| matches!(part, Part::Command | Part::Argument(_)))
        && !is_on_credential(root);
    let is_bad_path = (is_bad_value(root) && on_path)
        || (root.problem.cause() == ConfigInvalid && root.problem.evidence.last.is_none());
    matches!(symptom.problem.cause(), ModuleNotFound | PathNotFound | PermissionDenied)
        && !is_minor(root)
        && (is_bad_path
            || (root.problem.cause() == ModuleNotFound
                && root.problem.is_predicted()
                && symptom.problem.cause() == PathNotFound))
}

fn a_failed_sign_in_explains_the_call_for_one(root: &Judged, symptom: &Judged) -> bool {
    (root.problem.cause(), symptom.problem.cause()) == (OauthBroken, OauthRequired)
        && !is_minor(root)
}

fn a_cut_password_explains_any_failure_to_connect(root: &Judged, symptom: &Judged) -> bool {
    root.problem.situation() == Some(&Situation::PasswordNotEncoded)
        && matches!(
            symptom.problem.cause(),
            Unreachable | CallFailed | AuthRejected | ServerCrashed | NoTools
        )
}

fn a_placeholder_explains_an_error_that_repeats_it(root: &Judged, symptom: &Judged) -> bool {
    let is_repeated = |placeholder: &str| {
        symptom.problem.evidence.quotes.iter().any(|line| line.text.contains(placeholder))
    };
    root.problem.detail(Detail::Placeholder).is_some_and(is_repeated) && !is_minor(root)
}

fn is_minor(root: &Judged) -> bool {
    root.judgement.severity == Severity::Note
}

fn is_bad_value(root: &Judged) -> bool {
    root.problem.cause().family() == Family::UnfilledReference
}

fn is_in_part(root: &Judged, test: fn(&Part) -> bool) -> bool {
    root.problem.fields().iter().any(|field| test(&field.part))
}

/// The variables at fault, and the keys that they stand under.
fn names<'j>(root: &'j Judged) -> impl Iterator<Item = &'j str> {
    root.problem
        .variables
        .iter()
        .map(String::as_str)
        .chain(root.problem.fields().iter().filter_map(|field| field.part.key()))
}

fn is_on_credential(root: &Judged) -> bool {
    names(root).any(is_credential)
        || root
            .problem
            .fields()
            .iter()
            .any(|field| field.holds_credential || matches!(field.part, Part::Header(_)))
}
