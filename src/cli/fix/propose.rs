//! Goes through the findings one by one: makes the edit in memory, judges the result, shows it, and asks.

use std::collections::{BTreeMap, BTreeSet};

use super::mode::Mode;
use super::values::Values;
use super::words;
use crate::base::App;
use crate::cli::context::Context;
use crate::cli::prompt;
use crate::collect::journal::FixRun;
use crate::collect::{Case, MachineLogs};
use crate::config::secrecy::Secret;
use crate::config::{Remedy, Server};
use crate::correlate::Consent;
use crate::correlate::diagnosis::mending::{FindingKey, mended_with};
use crate::correlate::{Assessment, Diagnosis, Finding, prepare};
use crate::locate::Machine;
use crate::repair::{Applied, EditedFiles, Editor, Skip};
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
    finding: &'a Finding,
}

/// What an edit needs a yes for, with the name and the text of each entry that it moves or approves.
struct Question {
    consents: Vec<Consent>,
    entries: Vec<(String, String)>,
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
            let diagnosis = Diagnosis::of(case, &common.filter());
            let is_next = |(each, found): &(&Assessment, &Finding)| {
                found.plan.is_fixable() && !tried.contains(&FindingKey::of(each, found))
            };
            // A file in another encoding takes no other edit.
            let can_wait = |(_, found): &(_, &Finding)| {
                found.plan.edit.as_ref().is_none_or(|edit| edit.remedy != Remedy::Resave)
            };
            let Some((assessment, finding)) =
                diagnosis.open_faults().filter(is_next).min_by_key(can_wait)
            else {
                break;
            };
            tried.push(FindingKey::of(assessment, finding));
            output.print(&report::edits::heading(&report::headline(
                case, assessment, finding, redactor,
            )))?;
            let task = Task { originals: &originals, diagnosis: &diagnosis, assessment, finding };
            match self.with_remedy(&agreed, task) {
                Ok((next, question)) if self.is_wanted(&agreed, &next, &question)? => agreed = next,
                Ok(_) => output.print(&report::edits::left("you declined"))?,
                Err(skip) => {
                    output.print(&report::edits::left(&redactor.fill(&words::reason(&skip))))?
                }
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
    fn with_remedy(&self, agreed: &Proposal, task: Task) -> Result<(Proposal, Question), Skip> {
        let Task { originals, diagnosis, assessment, finding } = task;
        let (subject, key) = (&assessment.subject, FindingKey::of(assessment, finding));
        let edit = finding.plan.edit.as_ref().ok_or(Skip::NoPlace)?;
        let mut values = Values::new(&agreed.redactor, self.mode == Mode::Ask);
        let mut edits = agreed.edits.clone();
        let editor = Editor::new(&agreed.case, originals, edits.edited_files, &mut values)
            .ok_or(Skip::NoPlace)?;
        let Applied { edited_files, consents, entries } = editor.apply(edit, subject.definition)?;
        if let Some(consent) = consents.first().filter(|_| self.mode == Mode::Yes) {
            return Err(Skip::NeedsConsent(consent.clone()));
        }
        edits.edited_files = edited_files;
        let app =
            if edit.remedy == Remedy::CopyToDesktop { Some(App::Desktop) } else { subject.app };
        edits.run.mends.extend(mended_with(assessment, finding));
        if let Some(server) = subject.name.clone().zip(app) {
            let proof = finding.stage_of_proof();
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
            key.is_ended(diagnosis, &Diagnosis::of(&next.case, &self.context.common.filter()));
        is_ended.then_some((next, Question { consents, entries })).ok_or(Skip::NoEffect)
    }

    /// Shows an edit, and asks if there is somebody to ask.
    fn is_wanted(
        &self,
        agreed: &Proposal,
        next: &Proposal,
        Question { consents, entries }: &Question,
    ) -> Result<bool, String> {
        let (output, before, after) =
            (self.context.output, &agreed.edits.edited_files, &next.edits.edited_files);
        for file in after.files_changed_since(before) {
            let [old, new] =
                [before, after].map(|edited_files| edited_files.text_of(file).unwrap_or_default());
            output.print(&report::edits::change(file, &old, &new, &next.redactor))?;
        }
        for consent in consents {
            output.print(&report::edits::note(&next.redactor.fill(&words::consent(consent))))?;
        }
        let gives_entries = consents.iter().any(|it| matches!(it, Consent::GivesEntries(_)));
        for (name, entry) in entries.iter().filter(|_| gives_entries) {
            output.print(&report::edits::whole_entry(name, entry))?;
        }
        let question = if gives_entries { "Let Claude run this?" } else { "Make this edit?" };
        let is_wanted = self.mode != Mode::Ask || prompt::confirm(question, consents.is_empty());
        output.print("\n").map(|()| is_wanted)
    }
}
