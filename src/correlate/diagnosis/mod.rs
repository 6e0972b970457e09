//! The last step: the findings of every server, and what they add up to.

mod drift;
pub mod filter;
mod gaps;
pub mod mending;
pub mod outlook;
mod projects;
mod requests;
pub(super) mod subjects;
mod verdict;

use std::cmp::Reverse;
use std::rc::Rc;

use filter::{Filter, Unmatched};
pub use gaps::Gap;
pub use requests::EvidenceRequest;
pub use verdict::Verdict;

use super::join::{Subject, progress};
use super::judgement::own_entry::OwnEntry;
use super::judgement::{Basis, Judged, Judgement, Remark, Repair, SubjectProblems};
use super::plan::Plan;
use super::problem::Problem;
use crate::base::time::Time;
use crate::collect::FailedCall;
use crate::collect::{Case, Caveat};
use crate::config::Server;
use crate::rules::causes::{Cause, Family};
use crate::rules::hosts::CommandLine;
use crate::scan::{Moment, Stage, Step};

/// A problem, how much it matters, and what to do about it.
#[derive(Debug, Clone)]
pub struct Finding {
    pub problem: Rc<Problem>,
    pub judgement: Judgement,
    pub plan: Plan,
}

impl Finding {
    pub fn new(Judged { problem, judgement, .. }: Judged, plan: Plan) -> Finding {
        Finding { problem, judgement, plan }
    }

    pub fn cause(&self) -> Cause {
        self.problem.cause()
    }

    pub fn is_live(&self) -> bool {
        self.judgement.is_live()
    }

    /// It is a fault now, and a restart alone is not known to end it.
    pub fn needs_mending(&self) -> bool {
        self.is_live() && self.judgement.repair != Some(Repair::ByFix)
    }

    /// How far the server must get to show that the problem is over. With a bad key, it connects all the same.
    pub fn stage_of_proof(&self) -> Stage {
        let never_runs = matches!(self.cause().family(), Family::NotLaunched | Family::CommandLine)
            && self.problem.step.is_none();
        let failed_early = self
            .problem
            .with_symptoms()
            .any(|it| matches!(it.step, Some(Step::Start | Step::PoolStart | Step::List)));
        if never_runs || failed_early { Stage::Connected } else { Stage::CallSucceeded }
    }

    /// Lower is better supported. What stops a server outright goes before what would hurt it once started.
    fn support_rank(&self) -> (bool, Basis, bool) {
        let Finding { problem, judgement, .. } = self;
        let is_certain =
            self.cause().family() == Family::NotLaunched && !problem.excerpts.is_empty();
        let fits_a_log = judgement.basis == Basis::Predicted && !problem.evidence.quotes.is_empty();
        let starts = !matches!(
            self.cause(),
            Cause::UserConfigUnsupported | Cause::EnvReserved | Cause::UserConfigUnset
        );
        (!is_certain, if fits_a_log { Basis::Logged } else { judgement.basis }, starts)
    }
}

/// One server, or the app as a whole, and what was found about it.
#[derive(Debug)]
pub struct Assessment<'a> {
    pub subject: Subject<'a>,
    pub findings: Vec<Finding>,
    pub stage: Stage,
    /// A plugin's server also has an entry in the user's own config, as the fixes advise.
    pub has_own_entry: bool,
    /// That entry works, so the plugin's own faults do not matter.
    pub is_replaced: bool,
    /// The host would have logged it at its latest start.
    pub is_expected: bool,
}

impl<'a> Assessment<'a> {
    fn of(case: &Case, each: &SubjectProblems<'a>, all: &[SubjectProblems]) -> Assessment<'a> {
        let subject = each.subject.clone();
        let finding =
            |judged: &Judged| Finding::new(judged.clone(), Plan::for_user(case, &subject, judged));
        let own_entry = OwnEntry::of(&subject, case, all);
        // A file, or a name that is only in a list of rejected servers, has nothing that could run.
        let can_run = subject.definition.is_some() || !subject.server_logs.is_empty();
        Assessment {
            findings: each.problems.iter().map(finding).collect(),
            stage: if can_run { each.stage(case) } else { Stage::NotSeen },
            has_own_entry: own_entry.is_some(),
            is_replaced: own_entry.is_some_and(|own| own.works()) && !each.has_fault(),
            is_expected: progress::is_expected(case, &subject),
            subject,
        }
    }

    /// The findings that make the verdict.
    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_live())
    }

    pub fn has_fault(&self) -> bool {
        self.faults().next().is_some()
    }

    /// A current fault in the host's log that only a call can show to be over.
    pub fn failed_call(&self) -> Option<FailedCall> {
        let is_late = |found: &&Finding| {
            found.problem.with_symptoms().any(|it| matches!(it.step, Some(Step::Call | Step::Run)))
        };
        let worst = self.faults().filter(is_late).max_by_key(|found| found.judgement.severity)?;
        let faults = self.subject.server_logs.iter().flat_map(|(_, log)| &log.faults);
        let latest = faults
            .filter(|fault| {
                fault.tool.is_some()
                    && worst.problem.with_symptoms().any(|it| it.cause == fault.cause)
            })
            .max_by(|a, b| a.last.order().cmp(&b.last.order()));
        let server = self.subject.definition?;
        Some(FailedCall {
            key: server.key(),
            app: server.owner.app,
            tool: latest.and_then(|fault| fault.tool),
        })
    }

    /// It keeps the verdict from being healthy, though no fault of it is known.
    pub fn is_missing(&self) -> bool {
        self.stage == Stage::NotSeen && self.is_expected && !self.has_own_entry
    }

    /// It was seen working, but what it needs may have gone since.
    pub fn is_in_doubt(&self) -> bool {
        self.findings.iter().any(|found| found.judgement.remark == Some(Remark::ConnectedEarlier))
    }

    /// Where its entry is not at hand, it may.
    pub fn may_have_key(&self) -> bool {
        let has_key =
            |server: &Server| server.has_credential() || CommandLine::of(server).is_wrapped();
        self.subject.definition.is_none_or(has_key)
    }

    pub fn last_seen(&self) -> Option<Time> {
        progress::last_seen(&self.subject)
    }

    /// The server's latest starts and failures, oldest first.
    pub fn timeline(&self) -> Vec<Moment> {
        // A symptom is shown under the cause that explains it.
        let is_found = |cause: &Cause| self.findings.iter().any(|found| found.cause() == *cause);
        let logged = self.subject.server_logs.iter().flat_map(|(_, log)| &log.moments);
        let mut moments: Vec<Moment> = logged
            .map(|moment| Moment { cause: moment.cause.filter(is_found), ..*moment })
            .collect();
        moments.sort_by_key(|moment| moment.time.clock());
        moments
    }
}

/// All that was decided about a case.
#[derive(Debug)]
pub struct Diagnosis<'a> {
    pub assessments: Vec<Assessment<'a>>,
    pub verdict: Verdict,
    pub unmatched: Option<Unmatched>,
}

impl<'a> Diagnosis<'a> {
    pub fn of(case: &'a Case, filter: &Filter) -> Diagnosis<'a> {
        let all = subjects::judged(case);
        let mut assessments: Vec<Assessment> =
            all.iter().map(|each| Assessment::of(case, each, &all)).collect();
        let unmatched = filter.apply(case, &mut assessments);
        Diagnosis { verdict: verdict::of_diagnosis(case, &assessments), assessments, unmatched }
    }

    pub fn gaps(&self, case: &Case) -> Vec<Gap> {
        match self.unmatched {
            Some(_) => gaps::of_projects(case),
            None => gaps::of_diagnosis(case, &self.assessments, self.verdict),
        }
    }

    pub fn requests(&self, case: &Case) -> Vec<EvidenceRequest> {
        match self.unmatched {
            Some(_) => Vec::new(),
            None => requests::of_diagnosis(case, &self.assessments, self.verdict),
        }
    }

    /// After a probe of one server that left only its key untested: a tool that is harmless to call.
    pub fn tool_to_test_the_key(&self, case: &Case) -> Option<String> {
        let [only] = self.assessments.as_slice() else { return None };
        self.harmless_tool(case).filter(|_| only.may_have_key() || self.verdict != Verdict::Healthy)
    }

    /// After a probe that called nothing: a read-only tool that needs no arguments.
    pub fn harmless_tool(&self, case: &Case) -> Option<String> {
        let tool = self.gaps(case).into_iter().find_map(|gap| match gap {
            Gap::OfProbe {
                caveat: Caveat::NothingCalled(tools) | Caveat::CallFailsInLog(tools),
                ..
            } => tools.into_iter().find(|tool| tool.is_read_only && tool.required.is_empty()),
            _ => None,
        });
        tool.map(|tool| tool.name)
    }

    /// Every finding: current before past, the worst first, then the best supported.
    pub fn ranked(&self) -> Vec<(&Assessment<'a>, &Finding)> {
        let mut all: Vec<_> = self
            .assessments
            .iter()
            .flat_map(|each| each.findings.iter().map(move |found| (each, found)))
            .collect();
        all.sort_by_key(|(assessment, found)| {
            let recency = Reverse(found.problem.last_seen());
            let is_symptom = found.cause().is_plain() || found.cause() == Cause::FailureCached;
            let is_past = !found.judgement.is_current();
            (
                is_past,
                Reverse(found.judgement.severity),
                assessment.has_own_entry,
                is_symptom,
                found.support_rank(),
                recency,
            )
        });
        all
    }
}
