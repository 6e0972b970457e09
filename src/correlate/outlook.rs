//! What will happen to one entry at its host's next start, as `mcpwhy servers` lists it.

use super::{Assessment, Conclusion, predict};
use crate::base::App;
use crate::collect::Case;
use crate::config::{Part, Server, Shape, Status};
use crate::rules::causes::Cause;
use crate::rules::hosts::desktop::{self, Support};
use crate::rules::hosts::{Expansion, Host};
use crate::scan::Step;

#[derive(Debug)]
pub struct Outlook {
    pub status: Status,
    /// What stands in its way, where that is not in the entry's own standing.
    pub obstacle: Option<Obstacle>,
    /// What each field with a reference will hold.
    pub receives: Vec<(Part, Shape)>,
}

#[derive(Debug)]
pub enum Obstacle {
    OptionUnset(String),
    OptionUnsupported(String),
    /// A required option whose value would be in a credential store. The server may well start.
    OptionUnseen(String),
    ReservedName(Part),
}

/// What keeps a server that its host does start from coming up.
fn failure<'a>(assessment: &'a Assessment) -> Option<&'a Conclusion> {
    use Cause::*;
    let is_fatal = |found: &&Conclusion| {
        let is_predicted = found.is_foreseen
            && matches!(
                found.cause,
                CommandNotFound
                    | PermissionDenied
                    | ModuleNotFound
                    | PathNotFound
                    | TransportMismatch
            );
        let mut logged = found.symptoms.iter().copied().chain([(found.cause, found.step)]);
        let failed_to_start =
            logged.any(|(cause, step)| step == Some(Step::Start) && !cause.is_transient());
        is_predicted || (failed_to_start && !found.needs_only_a_restart())
    };
    assessment.conclusions.iter().filter(|found| found.is_live()).find(is_fatal)
}

/// A server's status with its faults taken into account, and the fault that it rests on.
pub fn with_faults<'a>(
    status: Status,
    assessment: &'a Assessment,
) -> (Status, Option<&'a Conclusion>) {
    if status != Status::Starts {
        return (status, assessment.conclusions.iter().find(|it| it.is_live() && it.is_foreseen));
    }
    failure(assessment).map_or((status, None), |fault| (Status::Fails, Some(fault)))
}

pub fn of(case: &Case, server: &Server) -> Outlook {
    let app = server.owner.app;
    let host = Host::of(app.unwrap_or(App::ClaudeCode));
    let rulings = case.host_context(host).rulings(server);
    let receives = rulings.chunk_by(|a, b| a.0.part == b.0.part).map(|uses| {
        let worst = uses.iter().map(|(.., ruling)| ruling.expansion.shape()).max();
        (uses[0].0.part.clone(), worst.unwrap_or(Shape::Set))
    });
    let by_option = rulings.iter().find(|(.., ruling)| ruling.expansion == Expansion::Dropped).map(
        |(_, reference, _)| match host {
            Host::ClaudeCode => Obstacle::OptionUnset(reference.name.clone()),
            _ => Obstacle::OptionUnsupported(reference.name.clone()),
        },
    );
    let (status, obstacle) = match by_option.or_else(|| reserved_name(case, server, host)) {
        Some(obstacle) if server.starts() => (Status::Dropped, Some(obstacle)),
        _ => (server.standing.status, server.unseen_option().map(Obstacle::OptionUnseen)),
    };
    Outlook { status, obstacle, receives: receives.collect() }
}

fn reserved_name(case: &Case, server: &Server, host: Host) -> Option<Obstacle> {
    let reserves = host == Host::CoworkCloud
        && case.logs.build().is_none_or(|build| build >= desktop::RESERVES_SINCE);
    let mut keys = predict::reserved_keys(server).into_iter();
    let (field, _) = keys.find(|(_, grade)| reserves && *grade == Support::Measured)?;
    Some(Obstacle::ReservedName(field.part.clone()))
}
