//! Edits that may end a fault, where the evidence does not determine one. Only a trial makes them,
//! and it keeps one only after the server has started with it. Each file holds one generator.

mod flags;
mod folder;
mod route;
mod version;

pub use flags::arguments_for_help;

use crate::collect::Case;
use crate::config::{Change, Remedy, Server, Status};
use crate::correlate::judgement::Judged;
use crate::correlate::plan::edit::in_entry_or_copy;
use crate::correlate::plan::{Consent, PlannedEdit};
use crate::correlate::{Assessment, Finding};

/// What is known of a server beyond the launch that failed.
#[derive(Default)]
pub struct Background {
    /// The server's own `--help`, once it has been asked for.
    pub help: String,
    /// The version that it gave when it last started under its host.
    pub last_version: Option<String>,
}

#[derive(Debug, PartialEq)]
struct Guess {
    changes: Vec<Change>,
    consent: Option<Consent>,
}

impl Guess {
    fn safe(changes: impl Into<Vec<Change>>) -> Guess {
        Guess { changes: changes.into(), consent: None }
    }
}

/// The likeliest edit comes first. `case` has all of the machine's entries.
pub fn for_fault(
    case: &Case,
    assessment: &Assessment,
    finding: &Finding,
    known: &Background,
) -> Vec<PlannedEdit> {
    let (subject, problem) = (&assessment.subject, &finding.problem);
    let Some((server, local)) = subject.definition.zip(case.local.as_ref()) else {
        return Vec::new();
    };
    let faults = subject.server_logs.iter().flat_map(|(_, log)| &log.faults);
    let printed = faults.flat_map(|fault| fault.lines()).map(|line| &*line.text);
    let usage = Vec::from_iter(printed.chain([&*known.help])).join("\n");
    let in_entry = (flags::in_place_of_refused(server, problem, &usage).into_iter())
        .chain(flags::without_port(server, problem))
        .chain(route::without_tls(server, problem))
        .chain(route::on_same_origin(server, problem))
        .chain(folder::for_uv(server, problem, &local.around))
        .chain(version::that_last_worked(server, problem, known.last_version.as_deref()))
        .filter_map(|guess| Some((in_entry_or_copy(server, guess.changes)?, guess.consent)));
    let judged =
        Judged { problem: problem.clone(), judgement: finding.judgement.clone(), logged_at: None };
    let planned = |(remedy, consent)| {
        let mut edit = PlannedEdit::of(case, subject, &judged, remedy)?;
        edit.consents.extend(consent);
        Some(edit)
    };
    let removal = shadows_another(case, server).then_some((Remedy::RemoveEntry, None));
    in_entry.chain(removal).filter_map(planned).collect()
}

fn shadows_another(case: &Case, server: &Server) -> bool {
    let is_hidden = |other: &Server| {
        other.name == server.name
            && other.standing.status == Status::Shadowed
            && other.endpoint() != server.endpoint()
    };
    case.inventory.declared.servers.iter().any(is_hidden)
}
