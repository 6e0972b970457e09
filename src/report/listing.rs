//! `mcpwhy servers` and `mcpwhy paths`: what is configured, and where mcpwhy looked.

use serde::Serialize;

use super::FixText;
use super::redact::{Redacted, Redactor};
use super::words::{self, Writer};
use crate::base::{App, Unread};
use crate::collect::Case;
use crate::config::{Scope, Shape, Status};
use crate::correlate::diagnosis::outlook::{self, Outlook};
use crate::correlate::judgement::Obstacle;
use crate::correlate::problem::DropReason;
use crate::correlate::{Assessment, Diagnosis};
use crate::locate::Place;
use crate::report::SCHEMA;
use crate::report::message::{message, name, own, path};

#[derive(Debug, Serialize)]
pub struct Servers {
    pub schema: u32,
    pub servers: Vec<Listed>,
    /// Files whose servers cannot be listed, or are not read.
    pub problems: Vec<String>,
    pub unread: Vec<Unread>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub plugin: Option<String>,
    pub host: Option<App>,
    pub file: String,
    pub line: usize,
    pub scope: Scope,
    pub status: Status,
    pub reason: String,
    pub receives: Vec<Received>,
    pub fixes: Vec<FixText>,
}

#[derive(Debug, Serialize)]
pub struct Received {
    pub field: String,
    pub shape: Shape,
}

#[derive(Debug, Serialize)]
pub struct Places {
    pub schema: u32,
    pub places: Vec<Place>,
    /// The config that Claude Desktop reads, whether or not it exists yet.
    pub desktop_config: Option<String>,
    pub unread: Vec<Unread>,
}

pub fn places(case: &Case, redactor: &Redactor) -> Redacted<Places> {
    let mut places = case.places.clone();
    places.sort_by_key(|place| place.kind);
    let desktop_config =
        case.inventory.desktop_config.as_ref().and_then(|config| config.path.clone());
    redactor.redact(Places { schema: SCHEMA, places, desktop_config, unread: case.unread.clone() })
}

pub fn servers(
    case: &Case,
    diagnosis: &Diagnosis,
    only: Option<&str>,
    redactor: &Redactor,
) -> Redacted<Servers> {
    let declared = &case.inventory.declared;
    let wanted = diagnosis
        .assessments
        .iter()
        .filter(|it| only.is_none_or(|name| it.subject.is_called(name)));
    let problems = declared.flaws.iter().map(|(_, flaw)| {
        let (at, (problem, fix)) = (&flaw.excerpt, words::flaw(&flaw.kind));
        redactor.fill(&message!(
            "{file}:{line}:{column} {problem}. {fix}",
            file = path(&at.file),
            line = own(at.line),
            column = own(at.column),
            problem = problem,
            fix = fix
        ))
    });
    let servers = Servers {
        schema: SCHEMA,
        servers: wanted.filter_map(|each| listed(case, each, redactor)).collect(),
        problems: problems.collect(),
        unread: case.unread.clone(),
    };
    redactor.redact(servers)
}

fn listed(case: &Case, assessment: &Assessment, redactor: &Redactor) -> Option<Listed> {
    let server = assessment.subject.definition?;
    let Outlook { status, finding } = assessment.outlook()?;
    let worded = finding
        .map(|finding| Writer::for_user(case, &assessment.subject, finding, redactor).worded());
    let obstacle =
        finding.and_then(|finding| finding.judgement.obstacle.as_ref()).filter(|_| server.starts());
    let reason = match (obstacle, server.unseen_option()) {
        (Some(Obstacle::FailsToStart), _) => message!(worded.as_ref()?.message.clone()),
        (Some(Obstacle::Dropped(DropReason::OptionUnset(option))), _) => message!(
            "{option} is not declared, or is required and has no value",
            option = name(option)
        ),
        (Some(Obstacle::Dropped(DropReason::OptionUnsupported(option))), _) => {
            message!("cloud Cowork does not support {option}", option = name(option))
        }
        (Some(Obstacle::Dropped(DropReason::ReservedName(field))), _) => {
            message!("cloud Cowork reserves the name in {field}", field = name(field))
        }
        (None, Some(option)) => message!(
            "only if {option} has a value, which mcpwhy cannot see; /plugin manage sets it",
            option = name(option)
        ),
        (None, None) => words::reason(&server.standing.reason),
    };
    let fixes = worded.map(|it| it.fixes).unwrap_or_default();
    Some(Listed {
        name: server.name.clone(),
        plugin: server.owner.plugin().map(|plugin| plugin.name.clone()),
        host: server.owner.app,
        file: server.entry.file.clone(),
        line: server.entry.line,
        scope: server.owner.scope,
        status,
        reason: redactor.fill(&reason),
        receives: outlook::receives(case, server)
            .into_iter()
            .map(|(part, shape)| Received { field: part.to_string(), shape })
            .collect(),
        fixes,
    })
}
