//! What will happen to one entry at its host's next start, as `mcpwhy servers` lists it. It only
//! reads the judgements.

use super::{Assessment, Finding};
use crate::base::App;
use crate::collect::Case;
use crate::config::{Part, Server, Shape, Status};
use crate::correlate::judgement::Obstacle;
use crate::rules::hosts::Host;

#[derive(Debug)]
pub struct Outlook<'a> {
    pub status: Status,
    /// The finding that keeps the server from coming up.
    pub finding: Option<&'a Finding>,
}

impl Assessment<'_> {
    /// Nothing for a server whose entry is not at hand.
    pub fn outlook(&self) -> Option<Outlook<'_>> {
        let server = self.subject.definition?;
        if !server.starts() {
            let finding = self.faults().find(|finding| finding.problem.is_predicted());
            return Some(Outlook { status: server.standing.status, finding });
        }
        let obstacles = self.findings.iter().filter_map(|finding| {
            match finding.judgement.obstacle.as_ref()? {
                Obstacle::Dropped(_) => {
                    Some(Outlook { status: Status::Dropped, finding: Some(finding) })
                }
                Obstacle::FailsToStart => {
                    Some(Outlook { status: Status::Fails, finding: Some(finding) })
                }
            }
        });
        let worst = obstacles.min_by_key(|outlook| outlook.status != Status::Dropped);
        Some(worst.unwrap_or(Outlook { status: Status::Starts, finding: None }))
    }
}

/// What each field with a reference will hold.
pub fn receives(case: &Case, server: &Server) -> Vec<(Part, Shape)> {
    let rulings =
        case.host_context(Host::of(server.owner.app.unwrap_or(App::ClaudeCode))).rulings(server);
    let of_field = rulings.chunk_by(|a, b| a.0.part == b.0.part).map(|uses| {
        let worst = uses.iter().map(|(.., ruling)| ruling.expansion.shape()).max();
        (uses[0].0.part.clone(), worst.unwrap_or(Shape::Set))
    });
    of_field.collect()
}
