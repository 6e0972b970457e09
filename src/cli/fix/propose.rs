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
use crate::config::secrecy::{self, Secret};
use crate::config::{Destination, Remedy, Server};
use crate::correlate::diagnosis::mending::{FindingKey, mended_with};
use crate::correlate::plan::{Consent, PlannedEdit};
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
    /// The entries that were changed, or put where a host reads them: each name, with the app that reads it.
    pub edited_entries: BTreeSet<(String, App)>,
    /// The values that were given. They are in no config yet, and are masked like those that are.
    given: Vec<Secret>,
}

impl Edits {
    pub fn has_edited(&self, target: &Target) -> bool {
        self.edited_entries.contains(&(target.name.clone(), target.app))
    }
}

/// The machine as it would be with some edits.
pub struct Proposal {
    pub edits: Edits,
    pub case: Case,
    pub redactor: Redactor,
}

/// The server that a fault is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub name: String,
    pub app: App,
    pub plugin: Option<String>,
}

impl Target {
    /// Returns `None` for a file, and for a server that only a log names.
    pub fn of(assessment: &Assessment) -> Option<Target> {
        let server = assessment.subject.definition?;
        let plugin = server.owner.plugin().map(|plugin| plugin.name.clone());
        Some(Target { name: server.name.clone(), app: server.owner.app?, plugin })
    }

    pub fn is(&self, server: &Server) -> bool {
        server.name == self.name
            && server.owner.app == Some(self.app)
            && server.owner.plugin().map(|plugin| &plugin.name) == self.plugin.as_ref()
    }
}

/// An edit that is made in memory, and not yet agreed to.
pub struct Candidate {
    pub next: Proposal,
    pub consents: Vec<Consent>,
    /// The name and the text of each entry that the user is asked to let Claude run.
    entries: Vec<(String, String)>,
}

pub(super) struct Proposer<'a> {
    pub context: Context<'a>,
    pub mode: Mode,
    /// An edit that needs a yes is left, since there is nobody to ask and it would be made or started.
    pub skips_consents: bool,
    pub logs: MachineLogs,
    /// The servers as they were before any edit of this run.
    pub originals: Vec<Server>,
    /// The faults whose edits have been offered.
    pub offered: Vec<FindingKey>,
}

impl Proposer<'_> {
    /// The machine as it is.
    pub fn begin(&mut self) -> Proposal {
        let (edited_files, mended, apps, edited_entries, given) = Default::default();
        let run = FixRun::at(self.context.machine.now);
        let start = self.judge(Edits { edited_files, run, mended, apps, edited_entries, given });
        self.originals = start.case.inventory.declared.servers.clone();
        start
    }

    /// Offers the edits that the evidence determines: for one server, or with `None` for the files as a whole.
    pub fn offer_edits(
        &mut self,
        mut agreed: Proposal,
        target: Option<&Target>,
    ) -> Result<Proposal, String> {
        let Context { common, output, .. } = self.context;
        for _ in 0..ROUNDS {
            let Proposal { case, redactor, .. } = &agreed;
            let diagnosis = Diagnosis::of(case, &common.filter());
            let is_next = |(each, found): &(&Assessment, &Finding)| {
                found.plan.is_fixable()
                    && Target::of(each).as_ref() == target
                    && !self.offered.contains(&FindingKey::of(each, found))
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
            let key = FindingKey::of(assessment, finding);
            self.offered.push(key.clone());
            output.print(&report::edits::heading(&report::headline(
                case, assessment, finding, redactor,
            )))?;
            let ends_it = |candidate: Candidate| {
                let after = Diagnosis::of(&candidate.next.case, &common.filter());
                key.is_ended(&diagnosis, &after).then_some(candidate).ok_or(Skip::NoEffect)
            };
            let edit = finding.plan.edit.as_ref().ok_or(Skip::NoPlace);
            match edit
                .and_then(|edit| self.candidate(&agreed, assessment, finding, edit))
                .and_then(ends_it)
            {
                Ok(candidate) => {
                    self.show(&agreed, &candidate)?;
                    if self.is_wanted(&candidate)? {
                        agreed = candidate.next;
                    }
                }
                Err(skip) => self.tell_skip(&skip, redactor)?,
            }
        }
        Ok(agreed)
    }

    pub fn tell_skip(&self, skip: &Skip, redactor: &Redactor) -> Result<(), String> {
        self.context.output.print(&report::edits::left(&redactor.fill(&words::reason(skip))))
    }

    /// Reads the machine as it would be with the edits.
    pub fn case_with(&self, edits: &Edits) -> Case {
        let machine =
            Machine { edited_files: edits.edited_files.contents(), ..self.context.machine.clone() };
        self.logs.clone().into_case(&machine)
    }

    pub fn judge(&self, edits: Edits) -> Proposal {
        let mut case = self.case_with(&edits);
        edits.run.mark(&mut case, &edits.edited_files.versions());
        case.inventory.secrets.extend(edits.given.iter().cloned());
        let redactor = Redactor::for_case(&mut case);
        prepare(&mut case, &self.context.common.filter());
        Proposal { edits, case, redactor }
    }

    /// What has been agreed, with one more edit.
    pub fn candidate(
        &self,
        agreed: &Proposal,
        assessment: &Assessment,
        finding: &Finding,
        edit: &PlannedEdit,
    ) -> Result<Candidate, Skip> {
        let subject = &assessment.subject;
        let mut values = Values::new(&agreed.redactor, self.mode == Mode::Ask);
        let mut edits = agreed.edits.clone();
        let editor = Editor::new(&agreed.case, &self.originals, edits.edited_files, &mut values)
            .ok_or(Skip::NoPlace)?;
        let Applied { edited_files, consents, entries } = editor.apply(edit, subject.definition)?;
        if let Some(consent) = consents.first().filter(|_| self.skips_consents) {
            return Err(Skip::NeedsConsent(consent.clone()));
        }
        edits.edited_files = edited_files;
        let app = match edit.remedy {
            Remedy::CopyToDesktop | Remedy::Move { to: Destination::Desktop, .. } => {
                Some(App::Desktop)
            }
            _ => subject.app,
        };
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
        edits
            .edited_entries
            .extend(entries.iter().filter_map(|(name, _)| Some((name.clone(), app?))));
        edits.given.extend(values.secrets());
        Ok(Candidate { next: self.judge(edits), consents, entries })
    }

    pub fn show(&self, agreed: &Proposal, candidate: &Candidate) -> Result<(), String> {
        let Candidate { next, consents, entries } = candidate;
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
        for (name, entry) in entries.iter().filter(|_| candidate.changes_what_runs()) {
            // Values are shown only to a user who is asked to let Claude run a new entry.
            let is_new = consents.iter().any(|it| matches!(it, Consent::GivesEntries(_)));
            let shown =
                if is_new && self.mode == Mode::Ask { entry.clone() } else { secrecy::mask(entry) };
            output.print(&report::edits::whole_entry(name, &shown))?;
        }
        Ok(())
    }

    /// Asks, if there is somebody to ask.
    pub fn is_wanted(&self, candidate: &Candidate) -> Result<bool, String> {
        let question =
            if candidate.changes_what_runs() { "Let Claude run this?" } else { "Make this edit?" };
        let is_wanted =
            self.mode != Mode::Ask || prompt::confirm(question, candidate.consents.is_empty());
        let ending = if is_wanted { "\n".to_owned() } else { report::edits::left("you declined") };
        self.context.output.print(&ending).map(|()| is_wanted)
    }
}

impl Candidate {
    fn changes_what_runs(&self) -> bool {
        self.consents.iter().any(|it| {
            matches!(
                it,
                Consent::GivesEntries(_) | Consent::ChangesArgument(_) | Consent::SwitchedOff
            )
        })
    }
}
