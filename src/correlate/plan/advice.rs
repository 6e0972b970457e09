//! Picks, of a cause's advice, what applies to this user's host, system and launcher.

use super::{Fix, FixStep};
use crate::base::{App, Os};
use crate::collect::Case;
use crate::config::Server;
use crate::config::runner::Runner;
use crate::correlate::join::Subject;
use crate::correlate::problem::Problem;
use crate::rules::causes::Advice;

/// Whom a fix is for. What is not known rules no advice out.
#[derive(Debug, Clone, Copy)]
pub struct Audience {
    pub app: Option<App>,
    pub os: Option<Os>,
    pub is_author: bool,
    pub has_mcpwhy: bool,
    runner: Option<Runner>,
    is_remote: bool,
}

impl Audience {
    pub const AUTHOR: Audience = Audience {
        app: None,
        os: None,
        is_author: true,
        has_mcpwhy: true,
        runner: None,
        is_remote: false,
    };

    pub fn of(case: &Case, subject: &Subject) -> Audience {
        let is_logged_remote =
            subject.logs().flat_map(|log| &log.faults).any(|fault| fault.remote.is_some());
        Audience {
            app: subject.app,
            os: case.machine.os_of(subject.app),
            is_author: false,
            has_mcpwhy: case.has_mcpwhy,
            runner: subject.definition.and_then(Server::runner),
            is_remote: subject
                .definition
                .map_or(is_logged_remote || subject.is_hosted(), Server::is_remote),
        }
    }

    fn is_for(&self, advice: &Advice) -> bool {
        (self.is_author || !advice.author)
            && (self.has_mcpwhy || !advice.needs_mcpwhy)
            && self.app.is_none_or(|app| advice.apps.is_empty() || advice.apps.contains(&app))
            && self.os.is_none_or(|os| advice.systems.is_empty() || advice.systems.contains(&os))
            && (advice.runners.is_empty()
                || self.runner.is_some_and(|it| advice.runners.contains(&it)))
            && advice.remote.is_none_or(|remote| remote == self.is_remote)
    }
}

pub fn fixes(problem: &Problem, audience: &Audience) -> Vec<Fix> {
    let lists = problem
        .wording()
        .into_iter()
        .map(|wording| &wording.fixes)
        .chain([&problem.cause().file().fixes]);
    let chosen =
        lists.map(|list| choose(list, problem, audience)).find(|chosen| !chosen.is_empty());
    // Where the system or the host is not known, the advice for each is one fix.
    let fix = |alternatives: &[&'static Advice]| {
        let restarts =
            !audience.is_author && alternatives.iter().any(|advice| advice.restart != Some(false));
        let steps = alternatives.iter().map(|&advice| FixStep::Advise(advice));
        Fix { steps: steps.chain(restarts.then_some(FixStep::Restart)).collect() }
    };
    chosen.unwrap_or_default().chunk_by(|a, b| !overlap(a, b)).map(fix).collect()
}

fn choose(list: &'static [Advice], problem: &Problem, audience: &Audience) -> Vec<&'static Advice> {
    let can_fill = |advice: &&Advice| {
        advice.code.iter().chain([&advice.text]).all(|text| problem.can_fill(text))
    };
    let has_own = audience.is_author && list.iter().any(|advice| advice.author);
    let mut chosen: Vec<&Advice> = Vec::new();
    for advice in list
        .iter()
        .filter(|advice| audience.is_for(advice) && advice.author == has_own)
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
    shares(&a.apps, &b.apps) && shares(&a.systems, &b.systems)
}
