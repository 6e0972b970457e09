//! Puts what was decided into words, masks it, and prints or packs it. It decides nothing.

pub mod briefing;
pub mod bundle;
pub mod check;
mod fix_text;
pub mod listing;
pub mod message;
mod model;
pub mod redact;
mod references;
pub mod render;
mod shell;
mod words;

pub use fix_text::{Block, FixText};
pub use model::{Cell, Evidence, Read, Report, Row, SCHEMA, ServerState, WordedFinding};
use redact::{Redacted, Redactor};
pub use words::{edits, steps};

use crate::collect::Case;
use crate::correlate::{Assessment, Diagnosis, Finding};

/// The report of a diagnosis. `ticket` is the path that it is about, where there are several.
pub fn of_diagnosis(
    case: &Case,
    diagnosis: &Diagnosis,
    redactor: &Redactor,
    ticket: Option<String>,
) -> Redacted<Report> {
    redactor.redact(Report { ticket, ..words::report(case, diagnosis, redactor) })
}

/// One finding's message, masked.
pub fn headline(
    case: &Case,
    assessment: &Assessment,
    finding: &Finding,
    redactor: &Redactor,
) -> String {
    words::Writer::for_user(case, &assessment.subject, finding, redactor).worded().message
}

/// One report for the probes of several hosts. The worst verdict counts.
pub fn of_probes(reports: Vec<Redacted<Report>>) -> Option<Redacted<Report>> {
    reports.into_iter().reduce(|all, next| all.join(next, Report::with))
}
