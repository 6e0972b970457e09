//! `mcpwhy servers` and `mcpwhy paths`: what is configured, and where mcpwhy looked.

use serde::Serialize;

use crate::advice::approve_for_one_run;
use crate::case::Case;
use crate::causes::Cause;
use crate::config::{App, Scope, Server, Standing, Status};
use crate::correlate::predict;
use crate::hosts::desktop::{self, Grade};
use crate::hosts::{Fate, Host, Shape, Situation};
use crate::locate::Place;
use crate::machine::Os;
use crate::redact::{Redacted, Redactor};
use crate::report::SCHEMA;
use crate::source::Unread;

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
    pub fixes: Vec<String>,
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

pub fn places(case: &Case) -> Redacted<Places> {
    let mut places = case.places.clone();
    places.sort_by_key(|place| place.kind);
    let desktop_config = case.inventory.desktop_config.as_ref().and_then(|config| config.path.clone());
    Redactor::for_case(case).redact(Places {
        schema: SCHEMA,
        places,
        desktop_config,
        unread: case.unread.clone(),
    })
}

pub fn servers(case: &Case, only: Option<&str>) -> Redacted<Servers> {
    let declared = &case.inventory.declared;
    let wanted = declared.servers.iter().filter(|server| {
        only.is_none_or(|name| server.name.eq_ignore_ascii_case(name) || server.key() == name)
    });
    let problems = declared.flaws.iter().map(|(_, flaw)| {
        format!("{}:{}:{} {}. {}", flaw.spot.file, flaw.spot.line, flaw.spot.column, flaw.problem, flaw.mend)
    });
    let servers = Servers {
        schema: SCHEMA,
        servers: wanted.map(|server| listed(case, server)).collect(),
        problems: problems.collect(),
        unread: case.unread.clone(),
    };
    Redactor::for_case(case).redact(servers)
}

fn listed(case: &Case, server: &Server) -> Listed {
    let app = server.owner.app;
    let (host, os) = (Host::of(app.unwrap_or(App::ClaudeCode)), case.facts.os_of(app));
    let rulings = Situation { host, os, environment: case.inventory.environment.as_ref() }.rulings(server);
    let receives = rulings.chunk_by(|a, b| a.0.part == b.0.part).map(|uses| Received {
        field: uses[0].0.part.to_string(),
        shape: uses.iter().map(|(.., ruling)| ruling.fate.shape()).max().unwrap_or(Shape::Set),
    });
    let by_option = rulings.iter().find(|(.., ruling)| ruling.fate == Fate::Dropped).map(
        |(_, reference, _)| match host {
            Host::ClaudeCode => {
                format!("{} is not declared, or is required and has no value", reference.name)
            }
            _ => format!("cloud Cowork does not support {}", reference.name),
        },
    );
    let reserves =
        host == Host::CoworkCloud && case.logs.build().is_none_or(|build| build >= desktop::RESERVES_SINCE);
    let reserved =
        predict::reserved_keys(server).into_iter().find(|(_, grade)| reserves && *grade == Grade::Measured);
    let dropped =
        by_option.or(reserved.map(|(field, _)| format!("cloud Cowork reserves the name in {}", field.part)));
    let Standing { status, reason } = match dropped {
        Some(reason) if server.starts() => Standing::new(Status::Dropped, reason),
        _ => match server.unseen_option() {
            Some(option) => Standing::new(
                Status::Starts,
                format!("only if {option} has a value, which mcpwhy cannot see; /plugin manage sets it"),
            ),
            None => server.standing.clone(),
        },
    };
    let general = |cause: Cause| {
        cause
            .sheet()
            .fixes
            .iter()
            .filter(|fix| fix.apps.is_empty() || fix.apps.contains(&App::ClaudeCode))
            .map(|fix| fix.text.clone())
    };
    let fixes = match status {
        Status::Pending => {
            let once = format!(
                "For one run only{}: {}",
                if os == Some(Os::Windows) { ", in PowerShell" } else { "" },
                approve_for_one_run(&server.name, os.unwrap_or(Os::Linux))
            );
            general(Cause::PendingApproval).chain([once]).collect()
        }
        Status::Rejected => general(Cause::ServerDisabled).collect(),
        _ => server.flaw.iter().map(|flaw| flaw.mend.clone()).collect(),
    };
    Listed {
        name: server.name.clone(),
        plugin: server.owner.plugin().map(|plugin| plugin.name.clone()),
        host: app,
        file: server.entry.file.clone(),
        line: server.entry.line,
        scope: server.owner.scope,
        status,
        reason,
        receives: receives.collect(),
        fixes,
    }
}
