//! One start of a server from the edits in memory, and what came of it.

use std::time::{Duration, Instant};

use super::propose::{Proposal, Proposer, Target};
use crate::cli::probe::start_all;
use crate::collect::{Case, Caveat, FailedCall, ProbeStep, Probed};
use crate::config::{Server, Status};
use crate::correlate::diagnosis::mending::FindingKey;
use crate::correlate::{Assessment, Diagnosis, Filter, Finding, prepare};
use crate::launch::probe::Options;
use crate::report;
use crate::report::edits::AttemptEnd;
use crate::report::redact::Redactor;
use crate::rules::causes::Detail;
use crate::scan::Stage;

pub struct Attempt {
    /// Holds only the server that was started, with the probe's events as its logs.
    pub case: Case,
    pub faults: Vec<FaultKey>,
    time: Duration,
}

/// Tells one fault from the next across attempts. Two refused flags are two faults.
pub type FaultKey = (FindingKey, Option<String>);

pub fn fault_key(assessment: &Assessment, finding: &Finding) -> FaultKey {
    (FindingKey::of(assessment, finding), finding.problem.detail(Detail::Flag).map(str::to_owned))
}

impl Attempt {
    pub fn make(
        proposer: &Proposer,
        proposal: &Proposal,
        target: &Target,
        options: &Options,
        failed_calls: &[FailedCall],
    ) -> Result<Attempt, String> {
        let mut case = proposer.case_with(&proposal.edits);
        let declared = &mut case.inventory.declared;
        declared.servers.retain(|it| target.is(it) && it.standing.status != Status::Shadowed);
        declared.servers.truncate(1);
        declared.flaws.clear();
        case.inventory.rejected.clear();
        let began = Instant::now();
        start_all(&mut case, None, options, &proposal.redactor, &|_| {})?;
        case.probe.iter_mut().for_each(|probe| probe.recall(failed_calls, options.tool()));
        prepare(&mut case, &Filter::default());
        let time = began.elapsed();
        let faults = Diagnosis::of(&case, &Filter::default())
            .faults()
            .map(|(each, found)| fault_key(each, found))
            .collect();
        Ok(Attempt { case, faults, time })
    }

    pub fn diagnosis(&self) -> Diagnosis<'_> {
        Diagnosis::of(&self.case, &Filter::default())
    }

    pub fn server(&self) -> Option<&Server> {
        self.case.inventory.declared.servers.first()
    }

    fn probed(&self) -> Option<&Probed> {
        self.case.probe.as_ref()?.servers.first()
    }

    /// The processes that were started. A remote server counts as one.
    pub fn launches(&self) -> usize {
        let is_local = self.server().is_some_and(|server| !server.is_remote());
        self.probed().filter(|_| is_local).map_or(1, |probed| probed.launches.max(1))
    }

    pub fn passed(&self) -> Option<ProbeStep> {
        self.probed()?.passed
    }

    /// Whether a fault of the earlier attempt is over. An attempt that cannot tell has ended none.
    pub fn has_ended(&self, fault: &FaultKey, earlier: &Attempt) -> bool {
        let faults = &self.faults;
        let has_moved_on = if faults.is_empty() {
            self.reached() >= Stage::Connected
        } else {
            !faults.contains(fault)
        };
        self.passed() > earlier.passed() || (self.passed() == earlier.passed() && has_moved_on)
    }

    /// How far the server got, whatever went wrong after that.
    pub fn reached(&self) -> Stage {
        let mut caveats = self.probed().into_iter().flat_map(|probed| &probed.caveats);
        let was_other_tool = caveats.any(|caveat| matches!(caveat, Caveat::CallFailsInLog(_)));
        match self.passed() {
            Some(ProbeStep::Call) if !was_other_tool => Stage::CallSucceeded,
            Some(ProbeStep::List | ProbeStep::Call) => Stage::Connected,
            _ => Stage::NotSeen,
        }
    }

    pub fn line(&self, redactor: &Redactor) -> String {
        let diagnosis = self.diagnosis();
        let fault = diagnosis.faults().next();
        let end = match (fault, self.reached()) {
            (Some((each, found)), _) => {
                AttemptEnd::Fails(report::headline(&self.case, each, found, redactor))
            }
            (None, Stage::CallSucceeded) => AttemptEnd::CallWorks,
            (None, Stage::Connected) => {
                AttemptEnd::Lists(self.probed().and_then(|it| it.tools).unwrap_or_default())
            }
            (None, _) => AttemptEnd::Unknown(
                report::of_diagnosis(&self.case, &diagnosis, redactor, None).notes.join(" "),
            ),
        };
        report::edits::attempt(&end, self.time)
    }
}
