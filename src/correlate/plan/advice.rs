//! Picks, of a cause's advice, what applies to this user's server, host and system.

use super::facts::Facts;
use super::steps::{Fix, FixStep};
use crate::correlate::problem::Problem;
use crate::rules::causes::{Advice, EntryOwner};

pub fn fixes(problem: &Problem, facts: &Facts) -> Vec<Fix> {
    let lists = problem
        .wording()
        .into_iter()
        .map(|wording| &wording.fixes)
        .chain([&problem.cause().file().fixes]);
    let chosen = lists.map(|list| choose(list, problem, facts)).find(|chosen| !chosen.is_empty());
    // Where the system, the host or the kind of server is not known, the advice for each is one fix.
    let fix = |alternatives: &[&'static Advice]| {
        let restarts =
            !facts.is_author && alternatives.iter().any(|advice| advice.restart != Some(false));
        let steps = alternatives.iter().map(|&advice| FixStep::Advise(advice));
        let is_plugins = facts.owner == Some(EntryOwner::Plugin)
            && alternatives.iter().any(|advice| advice.edits);
        Fix {
            steps: is_plugins
                .then_some(FixStep::InOwnCopy)
                .into_iter()
                .chain(steps)
                .chain(restarts.then_some(FixStep::Restart))
                .collect(),
        }
    };
    chosen.unwrap_or_default().chunk_by(|a, b| !overlap(a, b)).map(fix).collect()
}

fn choose(list: &'static [Advice], problem: &Problem, facts: &Facts) -> Vec<&'static Advice> {
    let can_fill = |advice: &&Advice| {
        advice.code.iter().chain([&advice.text]).all(|text| problem.can_fill(text))
    };
    let has_own = facts.is_author && list.iter().any(|advice| advice.author);
    let mut chosen: Vec<&Advice> = Vec::new();
    for advice in list
        .iter()
        .filter(|advice| facts.allow(advice) && advice.author == has_own)
        .filter(can_fill)
    {
        if !advice.fallback || chosen.iter().all(|earlier| !overlap(earlier, advice)) {
            chosen.push(advice);
        }
    }
    chosen
}

/// Whether one user can be meant by both.
fn overlap(a: &Advice, b: &Advice) -> bool {
    fn shares<T: PartialEq>(a: &[T], b: &[T]) -> bool {
        a.is_empty() || b.is_empty() || a.iter().any(|item| b.contains(item))
    }
    shares(&a.kinds, &b.kinds) && shares(&a.apps, &b.apps) && shares(&a.systems, &b.systems)
}
