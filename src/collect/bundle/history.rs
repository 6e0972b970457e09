//! `history.json`: what each server's logs showed, step by step. It stores the fold's result, so a bundle
//! gives the same causes as its machine did, even if masking removed the words that showed them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::excerpts::{RowId, Rows};
use super::manifest::StoredOs;
use super::{StoredLauncher, THIS_RELEASE, VERSION};
use crate::base::Certainty;
use crate::base::time::Time;
use crate::base::{Build, frozen_enum};
use crate::config::Address;
use crate::rules::causes::Cause;
use crate::scan::{
    AppStart, Fault, Line, Moment, Naming, Remote, ServerKey, ServerLog, Stage, Statement, Step,
    Success, Summary, ToolId, Witness, reconsider,
};

#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    mcpwhy_history: u32,
    written_by: String,
    app_starts: Vec<StoredAppStart>,
    config_read: Option<(RowId, String)>,
    launch: Option<(RowId, String)>,
    servers: Vec<StoredServerLog>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredAppStart {
    row: RowId,
    build: Option<String>,
    os: Option<StoredOs>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredServerLog {
    launcher: StoredLauncher,
    server: Option<String>,
    plugin: Option<String>,
    in_plugin: bool,
    project: Option<String>,
    start: Option<RowId>,
    handshake: Option<RowId>,
    list: Option<RowId>,
    list_in_session: Option<RowId>,
    call: Option<StoredSuccess>,
    reload: Option<RowId>,
    witness: Option<(RowId, Vec<String>)>,
    faults: Vec<StoredFault>,
    /// Each with its time, stage and cause.
    timeline: Vec<(String, StoredStage, Option<String>)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredSuccess {
    row: RowId,
    tool: Option<u32>,
    launch: Option<RowId>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredFault {
    cause: String,
    step: StoredStep,
    strength: StoredStrength,
    wording: Option<String>,
    names: Vec<String>,
    is_remote: bool,
    sends_key: Option<bool>,
    address: Option<String>,
    is_proxied: Option<bool>,
    tool: Option<u32>,
    quotes: Vec<RowId>,
    stderr: Vec<RowId>,
    cleared_by: Option<RowId>,
    launch: Option<RowId>,
    first_seen: Option<String>,
    last: RowId,
    count: u32,
}

frozen_enum!(StoredStep for Step {
    Config = "config", Start = "start", PoolStart = "pool-start", List = "list", Run = "run",
    Call = "call", Witness = "witness",
});
frozen_enum!(StoredStrength for Certainty {
    Certain = "shown", Likely = "likely", Possible = "hint", Unlikely = "excused",
});
frozen_enum!(StoredStage for Stage {
    Failed = "failed", NotSeen = "not-seen", Connected = "connected", CallSucceeded = "call-succeeded",
});

type Lines = BTreeMap<RowId, Line>;

impl History {
    pub fn of<'a>(logs: &'a Summary, rows: &mut Rows<'a>) -> History {
        let start = |start: &'a AppStart| StoredAppStart {
            row: rows.id(&start.line),
            build: start.build.map(|build| build.to_string()),
            os: start.os.map(Into::into),
        };
        let app_starts = logs.app_starts.iter().map(start).collect();
        let [config_read, launch] = [&logs.config_read, &logs.launch]
            .map(|named| named.as_ref().map(|named| (rows.id(&named.line), named.name.clone())));
        let servers =
            logs.server_logs.iter().map(|(key, log)| StoredServerLog::of(key, log, rows)).collect();
        History {
            mcpwhy_history: VERSION,
            written_by: THIS_RELEASE.to_owned(),
            app_starts,
            config_read,
            launch,
            servers,
        }
    }

    /// Rebuilds the summary. Anything that depends on a row missing from `lines` is left out.
    pub fn restore(self, lines: &Lines) -> Summary {
        let start = |stored: StoredAppStart| {
            let (build, os) =
                (stored.build.and_then(|build| Build::parse(&build)), stored.os.map(Into::into));
            Some(AppStart { line: lines.get(&stored.row)?.clone(), build, os })
        };
        let naming = |(row, name)| Some(Naming { line: lines.get(&row)?.clone(), name });
        let mut logs = Summary {
            app_starts: self.app_starts.into_iter().filter_map(start).collect(),
            config_read: self.config_read.and_then(naming),
            launch: self.launch.and_then(naming),
            ..Summary::default()
        };
        for (key, mut log) in self.servers.into_iter().map(|stored| stored.restore(lines)) {
            if self.written_by != THIS_RELEASE {
                log.faults.iter_mut().for_each(reconsider);
            }
            logs.add_server_log(key, log);
        }
        logs
    }
}

impl StoredServerLog {
    fn of<'a>(key: &ServerKey, log: &'a ServerLog, rows: &mut Rows<'a>) -> StoredServerLog {
        let ServerKey { launcher, server, plugin, in_plugin, project } = key.clone();
        let steps = [&log.start, &log.handshake, &log.list, &log.list_in_session, &log.reload];
        let [start, handshake, list, list_in_session, reload] =
            steps.map(|line| line.as_ref().map(|line| rows.id(line)));
        let moment = |at: &Moment| {
            (at.time.to_string(), at.stage.into(), at.cause.map(|cause| cause.id().to_owned()))
        };
        StoredServerLog {
            launcher: launcher.into(),
            server,
            plugin,
            in_plugin,
            project,
            start,
            handshake,
            list,
            list_in_session,
            reload,
            call: log.call.as_ref().map(|call| StoredSuccess {
                row: rows.id(&call.line),
                tool: call.tool.map(|tool| tool.0),
                launch: call.launch.as_ref().map(|line| rows.id(line)),
            }),
            witness: log
                .witness
                .as_ref()
                .map(|witness| (rows.id(&witness.line), witness.set.clone())),
            faults: log.faults.iter().map(|fault| StoredFault::of(fault, rows)).collect(),
            timeline: log.moments.iter().map(moment).collect(),
        }
    }

    fn restore(self, lines: &Lines) -> (ServerKey, ServerLog) {
        let line = |row: Option<RowId>| lines.get(&row?).cloned();
        let success = |call: StoredSuccess| {
            Some(Success {
                line: line(Some(call.row))?,
                tool: call.tool.map(ToolId),
                launch: line(call.launch),
            })
        };
        let moment = |(time, stage, cause): (String, StoredStage, Option<String>)| {
            Some(Moment {
                time: Time::parse(&time)?,
                stage: stage.into(),
                cause: cause.and_then(|id| id.parse().ok()),
            })
        };
        let log = ServerLog {
            start: line(self.start),
            handshake: line(self.handshake),
            list: line(self.list),
            list_in_session: line(self.list_in_session),
            call: self.call.and_then(success),
            reload: line(self.reload),
            witness: self
                .witness
                .and_then(|(row, set)| Some(Witness { line: line(Some(row))?, set })),
            banner: Vec::new(),
            is_wanted: false,
            faults: self.faults.into_iter().filter_map(|fault| fault.restore(lines)).collect(),
            moments: self.timeline.into_iter().filter_map(moment).collect(),
        };
        let StoredServerLog { launcher, server, plugin, in_plugin, project, .. } = self;
        (ServerKey { launcher: launcher.into(), server, plugin, in_plugin, project }, log)
    }
}

impl StoredFault {
    fn of<'a>(fault: &'a Fault, rows: &mut Rows<'a>) -> StoredFault {
        let remote = fault.remote.clone().unwrap_or_default();
        StoredFault {
            cause: fault.cause.id().to_owned(),
            step: fault.step.into(),
            strength: fault.certainty.into(),
            wording: fault.wording.map(|wording| wording.name.clone()),
            names: fault.names.clone(),
            is_remote: fault.remote.is_some(),
            sends_key: remote.sends_key,
            address: remote.address.map(|address| address.to_string()),
            is_proxied: remote.is_proxied,
            tool: fault.tool.map(|tool| tool.0),
            quotes: fault.quotes.iter().map(|line| rows.id(line)).collect(),
            stderr: fault.stderr.iter().map(|line| rows.id(line)).collect(),
            cleared_by: fault.cleared_by.as_ref().map(|line| rows.id(line)),
            launch: fault.launch.as_ref().map(|line| rows.id(line)),
            first_seen: fault.first_seen.map(|time| time.to_string()),
            last: rows.id(&fault.last),
            count: fault.count().try_into().unwrap_or(u32::MAX),
        }
    }

    fn restore(self, lines: &Lines) -> Option<Fault> {
        let all = |rows: &[RowId]| {
            rows.iter().filter_map(|row| lines.get(row)).cloned().collect::<Vec<_>>()
        };
        let cause: Cause = self.cause.parse().ok()?;
        let wording = self.wording.and_then(|id| cause.wording(&id));
        let statement = Statement {
            wording,
            names: self.names,
            ..Statement::new(cause, self.step.into(), self.strength.into())
        };
        // If the sender deleted the failure's row, keep the fault and use its launch line instead.
        let last = lines.get(&self.last).or_else(|| lines.get(&self.launch?))?;
        let mut fault = Fault::new(statement, last.clone());
        fault.remote = self.is_remote.then_some(Remote {
            sends_key: self.sends_key,
            is_proxied: self.is_proxied,
            address: self.address.and_then(|it| Address::parse(&it)),
        });
        fault.tool = self.tool.map(ToolId);
        (fault.quotes, fault.stderr) = (all(&self.quotes), all(&self.stderr));
        // A bundle stores no details, so they are read from its masked lines.
        fault.read_details_anew();
        fault.cleared_by = all(self.cleared_by.as_slice()).pop();
        fault.launch = all(self.launch.as_slice()).pop();
        fault.first_seen = self.first_seen.and_then(|time| Time::parse(&time));
        fault.set_count(self.count as usize);
        Some(fault)
    }
}
