//! How far a server got at its host's latest start. A success at an earlier start does not count.

use super::chronology::{AT_ALL, Chronology, ONE_LAUNCH, ONE_PAIR};
use super::presence;
use super::subject::Subject;
use crate::base::App;
use crate::base::paths::file_name;
use crate::base::time::Time;
use crate::collect::Case;
use crate::scan::{Launcher, Line, ServerKey, ServerLog, Stage};

/// Returns the stage that the server reached. `has_failed` says that one of its current problems shows a
/// failure.
pub fn stage(case: &Case, subject: &Subject, has_failed: bool) -> Stage {
    let time = Chronology::of(case);
    if has_failed {
        Stage::Failed
    } else if !worked_at_latest_start(case, subject) {
        Stage::NotSeen
    } else if subject.logs().any(|log| was_called_since_launch(time, log)) {
        Stage::CallSucceeded
    } else {
        Stage::Connected
    }
}

fn was_called_since_launch(time: Chronology, log: &ServerLog) -> bool {
    log.call.as_ref().is_some_and(|call| {
        log.start.as_ref().is_none_or(|start| !time.follows_by(&call.line, start, ONE_LAUNCH))
    })
}

pub fn worked_at_latest_start(case: &Case, subject: &Subject) -> bool {
    let time = Chronology::of(case);
    let host_started = latest_start(case, subject);
    let is_recent = |log: &&ServerLog| {
        log.latest()
            .is_some_and(|line| host_started.is_none_or(|start| !precedes_start(time, line, start)))
    };
    let mut recent = subject.logs().filter(is_recent);
    recent.clone().any(|log| log.handshake.is_some()) && !recent.any(|log| is_unanswered(time, log))
}

fn precedes_start(time: Chronology, line: &Line, start: &Line) -> bool {
    // Allow a margin between files, since a command such as `claude mcp get` logs a session with just one
    // server.
    let is_ordered = line.file == start.file || line.time.is_none();
    time.follows_by(line, start, if is_ordered { AT_ALL } else { ONE_LAUNCH })
}

/// Whether the log shows no completed handshake for its latest launch.
fn is_unanswered(time: Chronology, log: &ServerLog) -> bool {
    let Some(start) = &log.start else { return false };
    let margin = if start.time.is_some() { ONE_PAIR } else { AT_ALL };
    log.handshake.as_ref().is_none_or(|handshake| time.follows_by(handshake, start, margin))
}

/// The first line of the host's latest start or session.
fn latest_start<'a>(case: &'a Case, subject: &Subject) -> Option<&'a Line> {
    match subject.app? {
        App::Desktop | App::Cowork => case.logs.app_starts.last().map(|start| &start.line),
        App::ClaudeCode => latest_session(case, subject),
    }
}

/// Returns the latest launch in Claude Code's latest session, or `None` if the subject has lines in that
/// session.
fn latest_session<'a>(case: &'a Case, subject: &Subject) -> Option<&'a Line> {
    let session = |line: &'a Line| {
        let file = case.logs.files.iter().find(|file| file.name == line.file);
        // A debug log is named after its session.
        let name = || file_name(&line.file).trim_end_matches(".txt");
        file.and_then(|file| file.session.as_deref()).unwrap_or_else(name)
    };
    let in_its_project = |key: &ServerKey| {
        key.project.is_none()
            || subject
                .server_logs
                .iter()
                .any(|(own, _)| own.project.is_none() || own.project == key.project)
    };
    let of_host = case
        .logs
        .server_logs
        .iter()
        .filter(|(key, _)| key.launcher == Launcher::Code && in_its_project(key));
    let launch =
        of_host.filter_map(|(_, log)| log.launch()).max_by(|a, b| a.order().cmp(&b.order()))?;
    let mut own = case
        .logs
        .server_logs
        .iter()
        .filter(|(key, _)| subject.server_logs.iter().any(|(own, _)| own == key));
    let is_in_it =
        own.any(|(_, log)| log.latest().is_some_and(|line| session(line) == session(launch)));
    (!is_in_it).then_some(launch)
}

/// Whether the host would have logged the server at its latest start.
pub fn is_expected(case: &Case, subject: &Subject) -> bool {
    let Some(server) = subject.definition else {
        // A hosted connector may never be used, and is in nobody's config.
        let is_launched = subject.logs().any(|log| log.launch().is_some());
        return subject.name.is_some()
            && is_launched
            && !subject.is_hosted()
            && presence::why_gone(case, subject).is_none();
    };
    let is_logged = |test: &dyn Fn(&ServerKey) -> bool| case.logs.server_logs.keys().any(test);
    server.starts()
        && match subject.app {
            // Cowork leaves remote servers to claude.ai, and logs the others once its pool runs.
            Some(App::Cowork) => {
                !server.is_remote() && is_logged(&|key| key.launcher == Launcher::Pool)
            }
            Some(_) => true,
            // A paste may show an entry twice, or a log without the server's name.
            None => !is_logged(&|key| key.server.is_none() || key.server == subject.name),
        }
}

pub fn last_seen(subject: &Subject) -> Option<Time> {
    let latest = subject.logs().filter_map(ServerLog::latest);
    latest.max_by(|a, b| a.order().cmp(&b.order()))?.time
}
