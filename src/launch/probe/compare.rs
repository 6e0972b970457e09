//! "It works in my terminal": finds what the terminal gives a server, and the host does not.

use super::Launch;
use super::probe_log::ProbeLog;
use crate::base::Certainty;
use crate::collect::{Caveat, ProbeStep, StepOutcome};
use crate::rules::causes::{Cause, KnownWording};
use crate::rules::hosts::Surroundings;
use crate::scan::{Statement, Step};

/// Of 12 launches, one has failed, one has all of the shell, and one none of it.
const FOR_NARROWING: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Difference<'a> {
    Folder,
    Variable(&'a str, &'a str),
}

pub fn run(mut launch: Launch, around: &Surroundings, log: &mut ProbeLog) {
    match log.failed_step() {
        Some(ProbeStep::Call) if !log.is_tool_read_only => {
            return log.caveat(Caveat::CallNotRepeated);
        }
        Some(ProbeStep::Call) => {}
        _ => launch.call = None,
    }
    let all = differences(launch, around);
    let works = |given: &[Difference]| {
        let mut plan = launch.plan.clone();
        for difference in given {
            match *difference {
                Difference::Folder => plan.folder = around.cwd.clone(),
                Difference::Variable(name, value) => {
                    _ = plan.environment.insert(name.to_owned(), value.to_owned())
                }
            }
        }
        Launch { plan: &plan, ..launch }.works()
    };
    if all.is_empty() || !works(&all) {
        log.caveat(Caveat::FailsInShellToo);
        return log.step(ProbeStep::Compare, StepOutcome::Failed);
    }
    // A first start may fail for its own reasons, such as a download.
    if works(&[]) {
        log.caveat(Caveat::WorksNow);
        return log.step(ProbeStep::Compare, StepOutcome::Unknown);
    }
    let (needed, is_all) = narrow(&all, FOR_NARROWING, works);
    log.caveat(Caveat::WorksInShell { is_narrowed: is_all });
    record_cause(&needed, log);
    log.step(ProbeStep::Compare, StepOutcome::Passed);
}

/// What the entry sets itself is the same in a terminal.
fn differences<'a>(launch: Launch, around: &'a Surroundings) -> Vec<Difference<'a>> {
    let differs = |(name, value): &(&String, &String)| {
        launch.plan.variable(name) != Some(value) && !launch.server.sets_env(name)
    };
    let variables =
        around.shell.iter().filter(differs).map(|(name, value)| Difference::Variable(name, value));
    variables.chain((launch.plan.folder != around.cwd).then_some(Difference::Folder)).collect()
}

/// Of items that work together, those that are needed, found by halving. Also whether that is all
/// of them: the launches may run out first.
fn narrow<T: Copy>(
    mut items: &[T],
    mut launches: usize,
    works: impl Fn(&[T]) -> bool,
) -> (Vec<T>, bool) {
    let mut needed = Vec::new();
    let mut attempt = |given: &[T]| {
        launches = launches.checked_sub(1)?;
        Some(works(given))
    };
    while !items.is_empty() {
        // With the first `enough` items it works, and with the first `too_few` it does not.
        let (mut too_few, mut enough) = (0, items.len());
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            match attempt(&[&needed, &items[..middle]].concat()) {
                Some(true) => enough = middle,
                Some(false) => too_few = middle,
                None => return (needed, false),
            }
        }
        needed.push(items[too_few]);
        items = &items[..too_few];
        match if items.is_empty() { Some(true) } else { attempt(&needed) } {
            Some(false) => {}
            outcome => return (needed, outcome.is_some()),
        }
    }
    (needed, true)
}

fn record_cause(needed: &[Difference], log: &mut ProbeLog) {
    let plain = Statement::new(Cause::EnvNotInherited, Step::Start, Certainty::Certain);
    let name = |difference: &Difference| match difference {
        Difference::Variable(name, _) => Some((*name).to_owned()),
        Difference::Folder => None,
    };
    let names: Vec<String> = needed.iter().filter_map(name).collect();
    if needed.contains(&Difference::Folder) {
        let wording = Some(KnownWording::NeedsShellsFolder.wording());
        log.record(
            Statement { wording, ..plain.clone() },
            "It works only when it is started in this folder",
        );
    }
    if !names.is_empty() {
        let words = format!(
            "It works only when it is given {} from this shell",
            crate::base::text::list(&names)
        );
        log.record(Statement { names, ..plain }, &words);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #![proptest_config(crate::testing::seeded(256))]

            #[test]
            fn only_what_is_needed_is_named(count in 1..200usize, picks in prop::collection::btree_set(0..200usize, 1..3)) {
                let wanted: std::collections::BTreeSet<usize> = picks.iter().map(|pick| pick % count).collect();
                let (items, launches) = (Vec::from_iter(0..count), std::cell::Cell::new(0));
                let (needed, is_all) = narrow(&items, FOR_NARROWING, |given| {
                    launches.set(launches.get() + 1);
                    wanted.iter().all(|item| given.contains(item))
                });
                prop_assert!(launches.get() <= FOR_NARROWING && needed.iter().all(|item| wanted.contains(item)));
                prop_assert!(!is_all || needed.len() == wanted.len());
    prop_assert!(is_all || wanted.len() > 1);
            }
        }
}
