//! Goes through the findings one by one: makes the edit in memory, judges the result, shows it, and asks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Mode;
use super::values::Values;
use super::words;
use crate::base::App;
use crate::cli::context::Context;
use crate::cli::prompt;
use crate::collect::journal::FixRun;
use crate::collect::{Case, MachineLogs};
use crate::config::secrecy::Secret;
use crate::config::{Remedy, Server};
use crate::correlate::mending::{FindingKey, mended_with};
use crate::correlate::{Assessment, Conclusion, Diagnosis, correlate, is_fixable, prepare};
use crate::locate::Machine;
use crate::repair::{Consent, EditedFiles, Planned, Planner, Skip};
use crate::report;
use crate::report::redact::Redactor;
use crate::scan::Stage;

/// One mend can bare the next fault, as in a file with several mistakes. This bounds the chain.
const ROUNDS: usize = 200;

/// The edits that have been agreed to.
#[derive(Clone)]
pub struct Edits {
    pub edited_files: EditedFiles,
    pub run: FixRun,
    /// The servers that were mended, each with the app that will start it, and the stage that a
    /// probe must reach to show that the fault is over.
    pub mended: BTreeMap<(String, App), Stage>,
    pub apps: BTreeSet<App>,
    /// The values that were given. They are in no config yet, and are masked like those that are.
    given: Vec<Secret>,
}

/// The machine as it would be with some edits.
pub struct Proposal {
    pub edits: Edits,
    pub case: Case,
    pub redactor: Redactor,
}

/// A fault that is to be mended.
#[derive(Clone, Copy)]
struct Task<'a> {
    /// The servers as they were before any edit of this run.
    originals: &'a [Server],
    diagnosis: &'a Diagnosis<'a>,
    assessment: &'a Assessment<'a>,
    conclusion: &'a Conclusion,
}

pub(super) struct Proposer<'a> {
    pub context: Context<'a>,
    pub mode: Mode,
    pub logs: MachineLogs,
}

impl Proposer<'_> {
    pub fn propose(&self) -> Result<Proposal, String> {
        let Context { common, machine, output } = self.context;
        let (edited_files, mended, apps, given) = Default::default();
        let mut agreed =
            self.judge(Edits { edited_files, run: FixRun::at(machine.now), mended, apps, given });
        let originals = agreed.case.inventory.declared.servers.clone();
        let mut tried = Vec::new();
        for _ in 0..ROUNDS {
            let Proposal { case, redactor, .. } = &agreed;
            let diagnosis = correlate(case, &common.filter());
            let is_next = |(each, found): &(&Assessment, &Conclusion)| {
                is_fixable(case, &each.subject, found)
                    && !tried.contains(&FindingKey::of(each, found))
            };
            // A file in another encoding takes no other edit.
            let can_wait =
                |(_, found): &(_, &Conclusion)| found.planned_remedy() != Some(&Remedy::Resave);
            let Some((assessment, conclusion)) =
                diagnosis.open_faults().filter(is_next).min_by_key(can_wait)
            else {
                break;
            };
            tried.push(FindingKey::of(assessment, conclusion));
            output.print(&report::edits::heading(&report::headline(
                case, assessment, conclusion, redactor,
            )))?;
            let task =
                Task { originals: &originals, diagnosis: &diagnosis, assessment, conclusion };
            match self.with_remedy(&agreed, task) {
                Ok((next, consents)) if self.is_wanted(&agreed, &next, &consents)? => agreed = next,
                Ok(_) => output.print(&report::edits::left("you declined"))?,
                Err(skip) => output.print(&report::edits::left(&words::reason(&skip, redactor)))?,
            }
        }
        Ok(agreed)
    }

    fn judge(&self, edits: Edits) -> Proposal {
        let machine =
            Machine { edited_files: edits.edited_files.contents(), ..self.context.machine.clone() };
        let mut case = self.logs.clone().into_case(&machine);
        edits.run.mark(&mut case, &edits.edited_files.versions());
        case.inventory.secrets.extend(edits.given.iter().cloned());
        let redactor = Redactor::for_case(&mut case);
        prepare(&mut case, &self.context.common.filter());
        Proposal { edits, case, redactor }
    }

    /// What has been agreed, with one more edit that ends the fault, and what that edit needs a yes for.
    fn with_remedy(&self, agreed: &Proposal, task: Task) -> Result<(Proposal, Vec<Consent>), Skip> {
        let Task { originals, diagnosis, assessment, conclusion } = task;
        let (subject, key) = (&assessment.subject, FindingKey::of(assessment, conclusion));
        let remedy = conclusion.planned_remedy().ok_or(Skip::NoPlace)?;
        let mut values = Values::new(&agreed.redactor, self.mode == Mode::Ask);
        let mut edits = agreed.edits.clone();
        let planner = Planner::new(&agreed.case, originals, edits.edited_files, &mut values)
            .ok_or(Skip::NoPlace)?;
        let Planned { edited_files, consents } =
            planner.apply(remedy, subject.definition, Path::new(&key.file))?;
        if let Some(consent) = consents.first().filter(|_| self.mode == Mode::Yes) {
            return Err(Skip::NeedsConsent(consent.clone()));
        }
        edits.edited_files = edited_files;
        let app = if *remedy == Remedy::CopyToDesktop { Some(App::Desktop) } else { subject.app };
        edits.run.mends.extend(mended_with(assessment, conclusion));
        if let Some(server) = subject.name.clone().zip(app) {
            let proof = if conclusion.needs_a_call_to_test() {
                Stage::CallSucceeded
            } else {
                Stage::Connected
            };
            edits
                .mended
                .entry(server)
                .and_modify(|known| *known = proof.max(*known))
                .or_insert(proof);
        }
        edits.apps.extend(app);
        edits.given.extend(values.secrets());
        let next = self.judge(edits);
        let is_ended =
            key.is_ended(diagnosis, &correlate(&next.case, &self.context.common.filter()));
        is_ended.then_some((next, consents)).ok_or(Skip::NoEffect)
    }

    /// Shows an edit, and asks if there is somebody to ask.
    fn is_wanted(
        &self,
        agreed: &Proposal,
        next: &Proposal,
        consents: &[Consent],
    ) -> Result<bool, String> {
        let (output, before, after) =
            (self.context.output, &agreed.edits.edited_files, &next.edits.edited_files);
        for file in after.files_changed_since(before) {
            let [old, new] =
                [before, after].map(|edited_files| edited_files.text_of(file).unwrap_or_default());
            output.print(&report::edits::change(file, &old, &new, &next.redactor))?;
        }
        for consent in consents {
            output.print(&words::consent(consent, &next.redactor))?;
        }
        let gives_entries = consents.iter().any(|it| matches!(it, Consent::GivesEntries(_)));
        let question = if gives_entries { "Let Claude run this?" } else { "Make this edit?" };
        let is_wanted = self.mode != Mode::Ask || prompt::confirm(question, consents.is_empty());
        output.print("\n").map(|()| is_wanted)
    }
}
