//! Entries and files that their host does not use: flawed, unapproved, switched off or shadowed.

use crate::base::paths::file_name;
use crate::config::{Excerpt, FactKind, Flaw, Remedy, Server, Standing, Status};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::{DetailValue, Situation};

pub fn of_files_flaw(flaw: &Flaw) -> Problem {
    let kind = DetailValue::Flaw(flaw.kind.clone());
    let file = file_name(&flaw.excerpt.file).into();
    of_flaw(flaw, Situation::FlawedFile { file, problem: kind.clone(), mend: kind })
}

pub fn of_entrys_flaw(flaw: &Flaw) -> Problem {
    let kind = DetailValue::Flaw(flaw.kind.clone());
    of_flaw(flaw, Situation::FlawedEntry { problem: kind.clone(), mend: kind })
}

fn of_flaw(flaw: &Flaw, situation: Situation) -> Problem {
    Problem::at_place(situation, flaw.certainty.into(), flaw.excerpt.clone())
        .with_remedy(flaw.remedy.clone())
}

pub fn of_status(standing: &Standing, excerpt: Excerpt) -> Problem {
    let reason = DetailValue::Reason(standing.reason.clone());
    let (situation, severity) = match standing.status {
        Status::Pending => (Situation::Pending { reason }, Severity::Error),
        Status::Rejected => (Situation::Rejected { reason }, Severity::Warning),
        Status::Blocked => (Situation::Blocked { reason }, Severity::Error),
        Status::Shadowed => (Situation::Shadowed { reason }, Severity::Note),
        _ => (Situation::Disabled { reason }, Severity::Note),
    };
    Problem::at_place(situation, severity, excerpt)
        .with_remedy((standing.status == Status::Pending).then_some(Remedy::Approve))
}

/// `"permissions": {"deny": ["mcp__acme"]}`
pub fn denied_tools(server: &Server) -> Option<Problem> {
    let fact = server.disk_fact(FactKind::ToolsDenied)?;
    let situation =
        Situation::ToolsDenied { tool: (&fact.subject).into(), file: fact.found.as_ref()?.into() };
    Some(Problem::at_place(situation, Severity::Warning, server.excerpt()))
}
