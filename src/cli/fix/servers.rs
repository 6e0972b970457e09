//! Takes the faulty servers one by one: first the edits that the evidence determines, then a trial.

use std::collections::{BTreeMap, BTreeSet};

use super::mode::Mode;
use super::outcome::Results;
use super::propose::{Proposal, Proposer, Target};
use super::trial::Trial;
use crate::base::{App, text};
use crate::cli::prompt;
use crate::config::{Server, Status};
use crate::correlate::{Assessment, Diagnosis};
use crate::launch::probe::Options;
use crate::repair::is_switched_off;
use crate::report::message;

/// Returns the edits to write, and how each server fared. `is_trial_ordered` stands for `--probe`.
pub fn mend_each(
    proposer: &mut Proposer,
    is_trial_ordered: bool,
    options: &Options,
) -> Result<(Proposal, Results), String> {
    let start = proposer.begin();
    let mut agreed = proposer.offer_edits(start, None)?;
    let mut permissions = Permissions::new(proposer.mode, is_trial_ordered);
    if options.call.is_some() && to_visit(proposer, &agreed, &permissions).len() > 1 {
        return Err("--call is for one server; name it with --server".to_owned());
    }

    let (mut visited, mut results, mut options) = (Vec::new(), Results::new(), options.clone());
    loop {
        let mut due = to_visit(proposer, &agreed, &permissions);
        due.retain(|target| !visited.contains(target));
        let Some(target) = due.first().cloned() else { break };
        let before = agreed.edits.clone();
        agreed = proposer.offer_edits(agreed, Some(&target))?;
        let started = to_start(&agreed, &target, proposer.context.common.server.is_some());
        visited.extend([target.clone()].into_iter().chain(started.clone()));
        if let Some(started) = started
            && permissions.allow(&target, &due, |servers| is_trial_wanted(&agreed, servers))
        {
            let server = (started.name.clone(), started.app);
            let (kept, reached) = Trial::new(proposer, started, options.clone()).run(agreed)?;
            // `--call` is for one server, and an edit may bring in another.
            options.call = None;
            agreed = kept.unwrap_or_else(|| proposer.judge(before));
            results.extend(reached.map(|stage| (server, Some(stage))));
        }
        agreed = proposer.offer_edits(agreed, None)?;
    }
    agreed.edits.mended.keys().for_each(|server| _ = results.entry(server.clone()).or_default());
    Ok((agreed, results))
}

/// The servers with a fault, those whose entries have been edited, and the one that is named. A server
/// that may not be started is left out unless there is an edit for it.
fn to_visit(proposer: &Proposer, agreed: &Proposal, permissions: &Permissions) -> Vec<Target> {
    let filter = proposer.context.common.filter();
    let diagnosis = Diagnosis::of(&agreed.case, &filter);
    let is_edited =
        |each: &Assessment| Target::of(each).is_some_and(|target| agreed.edits.has_edited(&target));
    let others =
        diagnosis.assessments.iter().filter(|each| filter.server.is_some() || is_edited(each));
    let with_edit = diagnosis.open_faults().filter(|(_, found)| found.plan.is_fixable());
    let with_edit: BTreeSet<Target> = with_edit.filter_map(|(each, _)| Target::of(each)).collect();
    let all = diagnosis.open_faults().map(|(each, _)| each).chain(others).filter_map(Target::of);
    text::distinct(
        all.filter(|target| with_edit.contains(target) || !permissions.is_refused(target)),
    )
}

/// The entry that a trial would start, if its host would start it and an edit could help.
/// An entry that is marked as switched off starts only if the user has named it, or agreed to an edit of it.
/// A plugin's server is mended by the user's own entry in Claude Desktop's config.
fn to_start(agreed: &Proposal, target: &Target, is_named: bool) -> Option<Target> {
    let own_copy = Target { app: App::Desktop, plugin: None, ..target.clone() };
    let has_own_copy = target.app == App::Cowork
        && agreed.edits.mended.contains_key(&(target.name.clone(), App::Desktop));
    let target = if has_own_copy { own_copy } else { target.clone() };
    let can_start = |server: &Server| {
        target.is(server)
            && server.owner.scope.is_users()
            && (is_named
                || !is_switched_off(server.entry.value())
                || agreed.edits.has_edited(&target))
            && matches!(server.standing.status, Status::Starts | Status::Fails)
    };
    agreed.case.inventory.declared.servers.iter().any(can_start).then_some(target)
}

/// Which servers a trial may start.
enum Permissions {
    /// The options decide for all servers.
    ForAll(bool),
    /// The user's answer for each server that a question has named.
    Asked(BTreeMap<Target, bool>),
}

impl Permissions {
    fn new(mode: Mode, is_trial_ordered: bool) -> Permissions {
        if mode == Mode::Ask && !is_trial_ordered {
            Permissions::Asked(BTreeMap::new())
        } else {
            Permissions::ForAll(is_trial_ordered)
        }
    }

    fn is_refused(&self, target: &Target) -> bool {
        match self {
            Permissions::ForAll(answer) => !answer,
            Permissions::Asked(answers) => answers.get(target) == Some(&false),
        }
    }

    /// One question covers all servers that are `due`. A server that a later edit brings in gets its own.
    fn allow(
        &mut self,
        target: &Target,
        due: &[Target],
        ask: impl FnOnce(&[Target]) -> bool,
    ) -> bool {
        let answers = match self {
            Permissions::ForAll(answer) => return *answer,
            Permissions::Asked(answers) => answers,
        };
        if let Some(&answer) = answers.get(target) {
            return answer;
        }
        let unasked: Vec<Target> =
            due.iter().filter(|it| !answers.contains_key(it)).cloned().collect();
        let answer = ask(&unasked);
        answers.extend(unasked.into_iter().map(|it| (it, answer)));
        answer
    }
}

fn is_trial_wanted(agreed: &Proposal, servers: &[Target]) -> bool {
    let names =
        text::distinct(servers.iter().map(|it| agreed.redactor.show(&message::name(&it.name))));
    let question = format!(
        "Start {} as Claude would, to try the fix before anything is written?",
        text::list(names)
    );
    prompt::confirm(&question, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yes_covers_only_the_servers_that_its_question_named() {
        let [a, b, later] = ["a", "b", "later"].map(|name| Target {
            name: name.to_owned(),
            app: App::ClaudeCode,
            plugin: None,
        });
        let mut permissions = Permissions::new(Mode::Ask, false);
        assert!(permissions.allow(&a, &[a.clone(), b.clone()], |named| named.len() == 2));
        let due = [b.clone(), later.clone()];
        assert!(permissions.allow(&b, &due, |_| false));
        assert!(!permissions.allow(&later, &due, |named| named != &due[1..]));
    }
}
