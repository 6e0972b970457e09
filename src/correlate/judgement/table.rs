//! Every rule, in the order in which they apply. Each sees what those before it have decided, and
//! is explained where it is defined.

use std::rc::Rc;

use super::context::{Context, SubjectProblems};
use super::{
    AuthorContext, Decision, Judged, author, clearing, doubts, merging, notes, overrule, own_entry,
    repairs, root_cause, staleness, start,
};
use crate::collect::Case;
use crate::correlate::problem::Problem;

pub(super) struct Rule {
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests take each rule by its name"))]
    pub name: &'static str,
    action: Action,
}

enum Action {
    /// Decides something about one problem of a diagnosis.
    Judge(fn(Context, &Judged) -> Option<Decision>),
    /// Decides something about one problem that `check` has found.
    ForAuthor(fn(AuthorContext, &Judged) -> Option<Decision>),
    /// Decides something about one problem, both in a diagnosis and in `check`.
    Everywhere(fn(&Judged) -> Option<Decision>),
    /// Replaces a problem with a more exact one. The judgement stays.
    Restate(fn(Context, &Judged) -> Option<Problem>),
    /// Rebuilds a subject's list of problems, with some merged into others.
    Regroup(for<'a> fn(Context<'_, 'a>) -> Vec<Judged<'a>>),
}

const fn rule(name: &'static str, action: Action) -> Rule {
    Rule { name, action }
}

pub(super) const RULES: &[Rule] = {
    use Action::*;
    &[
        // What a log's line means.
        rule("seen-by-the-server", Judge(notes::seen_by_the_server)),
        rule("hosted-sign-in", Judge(doubts::hosted_sign_in)),
        rule("only-mentioned", Judge(doubts::only_mentioned)),
        rule("refusal-explained", Judge(notes::refusal_explained)),
        rule("partial-evidence", Judge(notes::partial_evidence)),
        rule("plugin-is-a-guess", Judge(notes::plugin_is_a_guess)),
        // Whether a logged problem still holds.
        rule("cleared", Judge(clearing::cleared)),
        rule("server-is-gone", Judge(staleness::server_is_gone)),
        rule("failed-otherwise-since", Judge(staleness::failed_otherwise_since)),
        rule("aged", Judge(staleness::aged)),
        rule("not-logged-since", Judge(staleness::not_logged_since)),
        rule("left-the-config", Judge(staleness::left_the_config)),
        rule("mended-by-fix", Judge(repairs::mended_by_fix)),
        rule("changed-by-hand", Judge(repairs::changed_by_hand)),
        rule("one-project-of-several", Judge(notes::one_project_of_several)),
        rule("one-for-each-cause", Regroup(merging::one_for_each_cause)),
        // How far a prediction can be trusted.
        rule("hosts-affected", ForAuthor(author::hosts_affected)),
        rule("one-systems-variable", ForAuthor(author::one_systems_variable)),
        rule("shipped-blank", ForAuthor(author::shipped_blank)),
        rule("rests-on-one-report", Everywhere(doubts::rests_on_one_report)),
        rule("newer-build", Judge(doubts::newer_build)),
        rule("senders-redaction", Judge(doubts::senders_redaction)),
        rule("shell-unknown", Judge(doubts::shell_unknown)),
        rule("cowork-assumed", Judge(doubts::cowork_assumed)),
        rule("call-succeeded", Judge(overrule::call_succeeded)),
        rule("connects", Judge(overrule::connects)),
        // One problem from several.
        rule("logged-and-predicted", Regroup(merging::logged_and_predicted)),
        rule("root-cause", Regroup(root_cause::fold_symptoms)),
        rule("value-in-wrong-place", Restate(merging::value_in_wrong_place)),
        rule("seen-by-the-probe", Judge(notes::seen_by_the_probe)),
        rule("broken-file-in-the-log", Regroup(merging::broken_file_in_the_log)),
        // Problems that do not matter after all.
        rule("entry-broken-in-sending", Judge(doubts::entry_broken_in_sending)),
        rule("file-broken-in-sending", Judge(doubts::file_broken_in_sending)),
        rule("another-version-works", Judge(doubts::another_version_works)),
        rule("dropped", Judge(start::dropped)),
        rule("own-entry-lacks-the-key", Judge(own_entry::lacks_the_key)),
        rule("worked-around", Judge(own_entry::worked_around)),
        rule("own-entry-awaits-restart", Judge(own_entry::awaits_restart)),
        rule("allowed", ForAuthor(author::allowed)),
        // What follows for the report.
        rule("fails-to-start", Judge(start::fails_to_start)),
        rule("details-from-the-entry", Restate(merging::details_from_the_entry)),
        rule("last-worked", Judge(notes::last_worked)),
        rule("ignored-key", Judge(notes::ignored_key)),
        rule("key-from-the-shell", Judge(notes::key_from_the_shell)),
    ]
};

pub fn judge<'a>(case: &Case, all: Vec<SubjectProblems<'a>>) -> Vec<SubjectProblems<'a>> {
    RULES.iter().fold(all, |all, rule| rule.apply(case, all))
}

pub fn judge_for_author(context: AuthorContext, problem: Problem) -> Judged<'static> {
    RULES
        .iter()
        .fold(Judged::new(problem, None), |judged, rule| rule.apply_for_author(context, judged))
}

impl Rule {
    pub(super) fn apply<'a>(
        &self,
        case: &Case,
        all: Vec<SubjectProblems<'a>>,
    ) -> Vec<SubjectProblems<'a>> {
        let outcome = |each: &SubjectProblems<'a>| {
            let context =
                Context { case, subject: &each.subject, problems: &each.problems, all: &all };
            (!each.problems.is_empty()).then(|| self.outcome(context)).flatten()
        };
        let outcomes: Vec<_> = all.iter().map(outcome).collect();
        let renewed = |(each, new): (SubjectProblems<'a>, Option<_>)| SubjectProblems {
            problems: new.unwrap_or(each.problems),
            ..each
        };
        all.into_iter().zip(outcomes).map(renewed).collect()
    }

    /// Returns one subject's problems after this rule, or `None` if they stay as they are.
    fn outcome<'a>(&self, context: Context<'_, 'a>) -> Option<Vec<Judged<'a>>> {
        let changed = |judged: &Judged<'a>| match self.action {
            Action::Judge(decide) => Some(decided(judged, decide(context, judged)?)),
            Action::Everywhere(decide) => Some(decided(judged, decide(judged)?)),
            Action::Restate(restate) => {
                Some(Judged { problem: Rc::new(restate(context, judged)?), ..judged.clone() })
            }
            Action::ForAuthor(_) | Action::Regroup(_) => None,
        };
        if let Action::Regroup(regroup) = self.action {
            return Some(regroup(context));
        }
        let changes: Vec<Option<Judged>> = context.problems.iter().map(changed).collect();
        let has_any = changes.iter().any(Option::is_some);
        has_any.then(|| {
            changes
                .into_iter()
                .zip(context.problems)
                .map(|(new, old)| new.unwrap_or_else(|| old.clone()))
                .collect()
        })
    }

    pub(super) fn apply_for_author(
        &self,
        context: AuthorContext,
        judged: Judged<'static>,
    ) -> Judged<'static> {
        let decision = match self.action {
            Action::ForAuthor(decide) => decide(context, &judged),
            Action::Everywhere(decide) => decide(&judged),
            Action::Judge(_) | Action::Restate(_) | Action::Regroup(_) => None,
        };
        decision.map(|decision| decided(&judged, decision)).unwrap_or(judged)
    }
}

fn decided<'a>(judged: &Judged<'a>, decision: Decision) -> Judged<'a> {
    Judged { judgement: judged.judgement.clone().after(decision), ..judged.clone() }
}
