//! What an edit of `mcpwhy fix` does to the findings.

use std::collections::BTreeSet;

use super::{Assessment, Diagnosis, Finding};
use crate::base::App;
use crate::collect::journal::MendedFault;
use crate::correlate::plan::PlannedEdit;
use crate::rules::causes::Cause;

/// Tells a finding from the others, across diagnoses.
#[derive(Debug, Clone, PartialEq)]
pub struct FindingKey {
    app: Option<App>,
    plugin: Option<String>,
    server: Option<String>,
    pub cause: Cause,
    edit: Option<PlannedEdit>,
    /// The config in which the fault is.
    file: Option<String>,
}

impl FindingKey {
    pub fn of(Assessment { subject, .. }: &Assessment, finding: &Finding) -> FindingKey {
        FindingKey {
            app: subject.app,
            plugin: subject.plugin.clone(),
            server: subject.name.clone(),
            cause: finding.cause(),
            file: finding.problem.excerpts.first().map(|at| at.file.clone()),
            edit: finding.plan.edit.clone(),
        }
    }

    /// Whether an edit has ended this fault, and has broken no config that was sound.
    pub fn is_ended(&self, before: &Diagnosis, after: &Diagnosis) -> bool {
        let keys = |all: &Diagnosis| -> Vec<FindingKey> {
            all.open_faults().map(|(each, found)| FindingKey::of(each, found)).collect()
        };
        let known = keys(before);
        let is_new_flaw = |key: &FindingKey| {
            key.cause == Cause::ConfigInvalid && self.cause != key.cause && !known.contains(key)
        };
        !keys(after).iter().any(|key| key == self || is_new_flaw(key))
    }
}

impl<'a> Diagnosis<'a> {
    /// The findings that make the verdict, the most pressing first.
    pub fn faults(&self) -> impl Iterator<Item = (&Assessment<'a>, &Finding)> {
        self.ranked().into_iter().filter(|(_, found)| found.is_live())
    }

    pub fn open_faults(&self) -> impl Iterator<Item = (&Assessment<'a>, &Finding)> {
        self.ranked().into_iter().filter(|(_, found)| found.needs_mending())
    }
}

/// The logged faults that a finding stands for: its own, and those that it explains.
pub fn mended_with(assessment: &Assessment, finding: &Finding) -> Vec<MendedFault> {
    let Some(server) = assessment.subject.definition else { return Vec::new() };
    let causes: BTreeSet<Cause> = finding.problem.with_symptoms().map(|it| it.cause).collect();
    let mended = |cause: Cause| MendedFault {
        server: server.key(),
        config: server.entry.file.clone(),
        cause: cause.id().to_owned(),
    };
    causes.into_iter().map(mended).collect()
}
