//! Rules that make one problem of several, or a more exact one of a vague one.

use std::cmp::Reverse;
use std::rc::Rc;

use super::context::{Context, SubjectProblems};
use super::{Decision, Judged, Judgement, Note, Remark, State};
use crate::base::text;
use crate::correlate::checks;
use crate::correlate::join::Subject;
use crate::correlate::join::subject::same_family;
use crate::correlate::problem::{Evidence, Problem, Severity, details};
use crate::rules::causes::{Cause, KnownWording};

/// Merges the logged problems that share a cause. The most pressing one is kept, or the latest if they tie.
pub fn one_for_each_cause<'a>(context: Context<'_, 'a>) -> Vec<Judged<'a>> {
    let (mut logged, predicted): (Vec<&Judged>, Vec<&Judged>) =
        context.problems.iter().partition(|it| it.logged_at.is_some());
    logged.sort_by_key(|Judged { problem, judgement: it, .. }| {
        (
            problem.cause(),
            !it.is_live(),
            it.state,
            Reverse(it.severity),
            it.basis,
            Reverse(problem.last_seen()),
        )
    });
    let groups = logged.chunk_by(|a, b| a.problem.cause() == b.problem.cause());
    groups
        .map(|group| with_evidence_of_all(group[0], group))
        .chain(predicted.into_iter().cloned())
        .collect()
}

fn with_evidence_of_all<'a>(first: &Judged<'a>, group: &[&Judged]) -> Judged<'a> {
    let all = || {
        group
            .iter()
            .filter(|it| it.judgement.state == first.judgement.state)
            .map(|it| &it.problem.evidence)
    };
    let evidence = Evidence {
        quotes: all().flat_map(|it| it.quotes.clone()).collect(),
        count: all().map(|it| it.count).max().unwrap_or_default(),
        first_seen: all().filter_map(|it| it.first_seen).min_by_key(|time| time.clock()),
        last: first.problem.evidence.last.clone(),
    };
    Judged { problem: Rc::new(Problem { evidence, ..(*first.problem).clone() }), ..first.clone() }
}

/// Merges a predicted problem and a logged problem with the same cause into one.
pub fn logged_and_predicted<'a>(context: Context<'_, 'a>) -> Vec<Judged<'a>> {
    let mut merged: Vec<Judged> = Vec::new();
    for judged in context.problems {
        match merged.iter_mut().find(|earlier| earlier.problem.cause() == judged.problem.cause()) {
            // A value that the sender redacted says nothing of what the server received.
            Some(_) if judged.judgement.remark == Some(Remark::SendersRedaction) => {}
            Some(earlier) if earlier.problem.step.is_none() => {
                if judged.judgement.severity > earlier.judgement.severity {
                    *earlier = judged.clone()
                }
            }
            Some(earlier) if earlier.judgement.is_current() => {
                *earlier = confirmed_by_config(earlier, judged)
            }
            Some(earlier) if judged.is_live() => *earlier = still_in_config(earlier, judged),
            Some(_) => {}
            None => merged.push(judged.clone()),
        }
    }
    merged
}

/// Keeps the predicted problem, with the past one's evidence: the log no longer shows the fault, but the
/// config still has it.
fn still_in_config<'a>(past: &Judged, predicted: &Judged<'a>) -> Judged<'a> {
    let worst =
        if past.judgement.state == State::Stale { Severity::Warning } else { Severity::Error };
    Judged {
        problem: Rc::new(Problem {
            evidence: past.problem.evidence.clone(),
            ..(*predicted.problem).clone()
        }),
        judgement: predicted
            .judgement
            .clone()
            .after(Decision::Limit(worst, Some(Note::ConfigStillHasIt))),
        logged_at: None,
    }
}

fn confirmed_by_config<'a>(logged: &Judged<'a>, predicted: &Judged) -> Judged<'a> {
    let (seen, expected) = ((*logged.problem).clone(), (*predicted.problem).clone());
    // The config says which variables are still at fault, unless it is about others altogether.
    let is_about_the_same = expected.variables.iter().any(|name| seen.variables.contains(name));
    let others = seen.variables.iter().filter(|_| !is_about_the_same);
    let variables = text::distinct(others.chain(&expected.variables).cloned());
    // Keep the log's wording in two cases. A logged refusal settles the doubt about a reserved name, and
    // a banner that names a port says more than a missing flag.
    let log_tells_more =
        seen.cause() == Cause::EnvReserved || seen.is_worded_as(KnownWording::ListensOnAPort);
    let has_better_words =
        expected.wording().is_some_and(|it| !it.messages.is_empty() || seen.wording().is_none());
    let problem = Problem {
        kind: if has_better_words && !log_tells_more { expected.kind } else { seen.kind },
        variables,
        details: seen.details.into_iter().chain(expected.details).collect(),
        excerpts: expected.excerpts,
        prediction: expected.prediction,
        remedy: expected.remedy.filter(|_| !log_tells_more),
        ..seen
    };
    let severity = logged.judgement.severity.max(predicted.judgement.severity);
    Judged {
        problem: Rc::new(problem),
        judgement: Judgement {
            severity,
            remark: logged.judgement.remark.clone().filter(|_| !predicted.is_live()),
            ..logged.judgement.clone()
        },
        ..*logged
    }
}

/// Moves a host's logged complaint about an unreadable config to the first broken file of that host.
pub fn broken_file_in_the_log<'a>(context: Context<'_, 'a>) -> Vec<Judged<'a>> {
    let is_complaint = |judged: &&Judged| {
        judged.problem.cause() == Cause::ConfigInvalid
            && judged.judgement.is_current()
            && judged.logged_at.is_some()
    };
    let file_of = |logs: &SubjectProblems<'a>| {
        let mut files =
            context.all.iter().map(|each| &each.subject).filter(|subject| subject.flaw.is_some());
        files.find(|file| logs.subject.name.is_none() && same_family(file.app, logs.subject.app))
    };
    let is_this = |subject: &Subject| std::ptr::addr_eq(subject, context.subject);
    if context.subject.flaw.is_some() {
        let complaints = context
            .all
            .iter()
            .filter(|logs| file_of(logs).is_some_and(is_this))
            .flat_map(|logs| &logs.problems)
            .filter(is_complaint);
        let with_complaints = |flaw: &Judged<'a>| {
            complaints.clone().fold(flaw.clone(), |flaw, logged| confirmed_by_config(logged, &flaw))
        };
        return context.problems.iter().map(with_complaints).collect();
    }
    let has_file = context.subject.name.is_none()
        && context.all.iter().any(|logs| is_this(&logs.subject) && file_of(logs).is_some());
    context.problems.iter().filter(|judged| !(has_file && is_complaint(judged))).cloned().collect()
}

/// Restates a logged problem if the entry holds the missing value in a place where it has no effect.
pub fn value_in_wrong_place(context: Context, judged: &Judged) -> Option<Problem> {
    let server = context
        .subject
        .definition
        .filter(|_| judged.is_live() && !judged.problem.is_predicted())?;
    checks::explained(server, &judged.problem)
}

/// Adds details from the entry. For example, a log may say that a program is missing without naming it.
pub fn details_from_the_entry(context: Context, judged: &Judged) -> Option<Problem> {
    Some(details::completed(&judged.problem, context.subject))
}
