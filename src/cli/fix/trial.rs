//! The trial: starts a server from the edits in memory, and tries further edits until it works.

use super::attempt::{Attempt, FaultKey, fault_key};
use super::mode::Mode;
use super::propose::{Candidate, Proposal, Proposer, Target};
use crate::cli::probe::is_call_wanted;
use crate::collect::FailedCall;
use crate::correlate::diagnosis::mending::{FindingKey, mended_with};
use crate::correlate::plan::PlannedEdit;
use crate::correlate::{Assessment, Diagnosis, Finding};
use crate::launch::probe::{Call, Options, help_text};
use crate::repair::guesses::{self, Background};
use crate::report::{self, message, render};
use crate::rules::hosts::{Host, LaunchPlan};
use crate::scan::Stage;

/// The most processes that one server's trial starts, `--help` included.
const LAUNCHES: usize = 10;
/// One attempt may take two, since Claude Code replaces a process that exits at its first question.
const LAUNCHES_PER_ATTEMPT: usize = 2;

pub struct Trial<'a, 'b> {
    proposer: &'a Proposer<'b>,
    target: Target,
    options: Options,
    background: Background,
    launches: usize,
    /// A call that fails in the host's log.
    failed_call: Option<FailedCall>,
}

/// Edits, and what the server did with them.
struct Tried {
    proposal: Proposal,
    attempt: Attempt,
}

impl<'a, 'b> Trial<'a, 'b> {
    pub fn new(proposer: &'a Proposer<'b>, target: Target, options: Options) -> Trial<'a, 'b> {
        Trial {
            proposer,
            target,
            options,
            background: Background::default(),
            launches: 0,
            failed_call: None,
        }
    }

    /// Goes on from `proposed`, which has the edits that the evidence determines. Returns the edits
    /// to keep, if the server got past the step that had failed, and how far it got.
    pub fn run(mut self, proposed: Proposal) -> Result<(Option<Proposal>, Option<Stage>), String> {
        let shown = proposed.redactor.show(&message::name(&self.target.name));
        self.print(&report::edits::trial_heading(&shown, self.target.app))?;
        self.learn_from_logs(&proposed);
        let attempt = self.attempt(&proposed)?;
        let mut current = Tried { proposal: proposed, attempt };
        loop {
            if current.attempt.faults.is_empty() && self.adds_a_call(&current) {
                current.attempt = self.attempt(&current.proposal)?;
            }
            match self.past_one_fault(&current)? {
                Some(next) => current = next,
                None if current.attempt.faults.is_empty() => {
                    return self.conclude_without_fault(&current);
                }
                None => return self.conclude_with_faults(current),
            }
        }
    }

    fn print(&self, text: &str) -> Result<(), String> {
        self.proposer.context.output.print(text)
    }

    fn attempt(&mut self, proposal: &Proposal) -> Result<Attempt, String> {
        let attempt = Attempt::make(
            self.proposer,
            proposal,
            &self.target,
            &self.options,
            self.failed_call.as_slice(),
        )?;
        self.launches += attempt.launches();
        self.print(&attempt.line(&proposal.redactor))?;
        Ok(attempt)
    }

    fn may_attempt(&self) -> bool {
        self.launches + LAUNCHES_PER_ATTEMPT <= LAUNCHES
    }

    /// The target's assessment by its host's logs.
    fn in_logs<'d, 'c>(&self, diagnosis: &'d Diagnosis<'c>) -> Option<&'d Assessment<'c>> {
        let is_target = |each: &&Assessment| Target::of(each).as_ref() == Some(&self.target);
        let mut all = diagnosis.assessments.iter().filter(is_target);
        all.clone().find(|each| !each.subject.server_logs.is_empty()).or_else(|| all.next())
    }

    fn learn_from_logs(&mut self, proposal: &Proposal) {
        let diagnosis = self.diagnosis_of(proposal);
        let Some(logged) = self.in_logs(&diagnosis) else { return };
        let version = logged.subject.server_logs.iter().find_map(|(_, log)| log.version());
        self.background.last_version = version.map(str::to_owned);
        self.failed_call = logged.failed_call();
    }

    /// The stage that shows that the edited faults are over. Returns `None` if nothing was edited.
    fn proof(&self, proposal: &Proposal) -> Option<Stage> {
        proposal.edits.mended.get(&(self.target.name.clone(), self.target.app)).copied()
    }

    /// Offers to call a read-only tool, where only a call can show the fault.
    fn adds_a_call(&mut self, Tried { proposal, attempt }: &Tried) -> bool {
        let needs_call =
            self.proof(proposal) != Some(Stage::Connected) || self.failed_call.is_some();
        if self.options.call.is_some()
            || self.proposer.mode != Mode::Ask
            || !needs_call
            || !self.may_attempt()
        {
            return false;
        }
        let tool = attempt.diagnosis().harmless_tool(&attempt.case);
        let wanted =
            tool.filter(|tool| is_call_wanted(&proposal.redactor.show(&message::name(tool))));
        self.options.call = wanted.map(Call::harmless);
        self.options.call.is_some()
    }

    /// Tries the candidates for each fault in turn, and returns the first that ends one.
    fn past_one_fault(&mut self, current: &Tried) -> Result<Option<Tried>, String> {
        let diagnosis = current.attempt.diagnosis();
        for (assessment, finding) in diagnosis.faults() {
            let key = fault_key(assessment, finding);
            for edit in self.candidates(current, assessment, finding) {
                if !self.may_attempt() {
                    return Ok(None);
                }
                match self.proposer.candidate(&current.proposal, assessment, finding, &edit) {
                    Err(skip) => self.proposer.tell_skip(&skip, &current.proposal.redactor)?,
                    Ok(candidate) => {
                        if let Some(next) = self.try_candidate(current, candidate, &key)? {
                            return Ok(Some(next));
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    /// An edit that needs a yes is not even started without one. A safe one is asked about once it has worked.
    fn try_candidate(
        &mut self,
        current: &Tried,
        candidate: Candidate,
        fault: &FaultKey,
    ) -> Result<Option<Tried>, String> {
        let is_safe = candidate.consents.is_empty();
        self.proposer.show(&current.proposal, &candidate)?;
        if !is_safe && !self.proposer.is_wanted(&candidate)? {
            return Ok(None);
        }
        let attempt = self.attempt(&candidate.next)?;
        let is_ended = attempt.has_ended(fault, &current.attempt);
        let is_kept = is_ended && (!is_safe || self.proposer.is_wanted(&candidate)?);
        Ok(is_kept.then_some(Tried { proposal: candidate.next, attempt }))
    }

    fn candidates(
        &mut self,
        current: &Tried,
        assessment: &Assessment,
        finding: &Finding,
    ) -> Vec<PlannedEdit> {
        let is_offered = self.proposer.offered.contains(&FindingKey::of(assessment, finding));
        let determined = finding.plan.edit.clone().filter(|_| !is_offered);
        let guess = |known: &Background| {
            guesses::for_fault(&current.proposal.case, assessment, finding, known)
        };
        let mut guessed = guess(&self.background);
        if determined.is_none()
            && guessed.iter().all(|edit| !edit.consents.is_empty())
            && self.ask_for_help(&current.attempt, finding).is_some()
        {
            guessed = guess(&self.background);
        }
        determined.into_iter().chain(guessed).collect()
    }

    /// Returns `None` unless the server refused a flag, and has not been asked yet.
    fn ask_for_help(&mut self, attempt: &Attempt, finding: &Finding) -> Option<()> {
        let server =
            attempt.server().filter(|_| self.background.help.is_empty() && self.may_attempt())?;
        let refused = guesses::arguments_for_help(server, &finding.problem)?;
        let plan = LaunchPlan::new(
            server,
            Host::of(self.target.app),
            &attempt.case.local.as_ref()?.around,
        );
        self.launches += 1;
        self.background.help = help_text(&plan, refused) + "\n";
        Some(())
    }

    fn diagnosis_of<'c>(&self, proposal: &'c Proposal) -> Diagnosis<'c> {
        Diagnosis::of(&proposal.case, &self.proposer.context.common.filter())
    }

    /// Keeps the edits, and records the logged faults that the last attempt has disproved.
    fn conclude_without_fault(
        &self,
        last: &Tried,
    ) -> Result<(Option<Proposal>, Option<Stage>), String> {
        self.print("\n")?;
        let (reached, diagnosis) = (last.attempt.reached(), self.diagnosis_of(&last.proposal));
        let logged = self.in_logs(&diagnosis);
        let Some(proof) = self.proof(&last.proposal) else {
            // With no edit, a start from here does not outweigh the host's own log.
            let has_logged_fault =
                logged.is_some_and(|each| each.faults().any(Finding::needs_mending));
            return Ok((
                None,
                Some(reached).filter(|it| !has_logged_fault && *it >= Stage::Connected),
            ));
        };
        let mut edits = last.proposal.edits.clone();
        if let Some(each) = logged {
            let disproved = each.faults().filter(|found| found.stage_of_proof() <= reached);
            edits.run.mends.extend(disproved.flat_map(|found| mended_with(each, found)));
        }
        Ok((Some(self.proposer.judge(edits)), Some(reached).filter(|it| *it >= proof)))
    }

    /// Keeps the edits only if the server got past the step that they were for.
    fn conclude_with_faults(
        &self,
        last: Tried,
    ) -> Result<(Option<Proposal>, Option<Stage>), String> {
        let proof = self.proof(&last.proposal);
        let is_kept = proof.is_some_and(|proof| last.attempt.reached() >= proof);
        if proof.is_some() && !is_kept {
            self.print(&report::edits::left(
                "no edit got it past the step that fails, so none is made",
            ))?;
        }
        if proof.is_some() || !self.are_faults_known(&last) {
            self.print(&format!("\nThe trial ended at this:\n\n{}", findings_of(&last)))?;
        }
        Ok((is_kept.then_some(last.proposal), Some(Stage::Failed)))
    }

    /// Whether the logs or the config show all of an attempt's faults. Those are printed when the run ends.
    fn are_faults_known(&self, last: &Tried) -> bool {
        let diagnosis = self.diagnosis_of(&last.proposal);
        let known = self.in_logs(&diagnosis);
        last.attempt.faults.iter().all(|(key, _)| {
            known.is_some_and(|each| each.faults().any(|found| found.cause() == key.cause))
        })
    }
}

/// The attempt's faults in full. Their edits have been tried, so only the steps by hand are given.
fn findings_of(Tried { proposal, attempt }: &Tried) -> String {
    let mut diagnosis = attempt.diagnosis();
    for each in &mut diagnosis.assessments {
        each.findings.retain(Finding::is_live);
        for found in &mut each.findings {
            found.plan.edit = None;
            found.plan.drop_trial();
        }
    }
    render::text::findings(
        &report::of_diagnosis(&attempt.case, &diagnosis, &proposal.redactor, None),
        false,
    )
}
