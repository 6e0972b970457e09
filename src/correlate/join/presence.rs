//! Whether a server that was logged once is still in use.

use chrono::TimeDelta;

use super::chronology::{AT_ALL, Chronology};
use super::subject::{Subject, same_family};
use crate::base::{App, Certainty};
use crate::collect::{Case, Origin};
use crate::config::{Flaw, Owner, Status};
use crate::scan::{Launcher, Line, ServerLog};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gone {
    SwitchedOff,
    Removed,
    /// The host has started again since, and did not launch the server.
    NotSeenSince,
}

/// If no start of the host is logged, a server counts as gone only once others were launched this much later.
const ANOTHER_DAY: TimeDelta = TimeDelta::hours(24);

/// Returns why a server is no longer in use, or `None` if it still is.
pub fn why_gone(case: &Case, subject: &Subject) -> Option<Gone> {
    subject.name.as_ref()?;
    if is_switched_off(subject) {
        Some(Gone::SwitchedOff)
    } else if was_removed(case, subject) {
        Some(Gone::Removed)
    } else {
        (is_absent_from_later_starts(case, subject) || is_absent_on_later_days(case, subject))
            .then_some(Gone::NotSeenSince)
    }
}

fn is_switched_off(subject: &Subject) -> bool {
    use Status::*;
    subject.definition.is_some_and(|server| {
        matches!(server.standing.status, Disabled | Rejected | Blocked | Shadowed)
    })
}

/// Whether the machine's config was read in full and no longer has the server.
fn was_removed(case: &Case, subject: &Subject) -> bool {
    let Some(app) = subject.app.filter(|app| case.inventory.apps_read.contains(app)) else {
        return false;
    };
    let is_broken = |(owner, flaw): &(Owner, Flaw)| {
        owner.app == Some(app) && flaw.certainty == Certainty::Certain
    };
    // Hosted connectors and an administrator's remote servers are in no local config, so their absence
    // proves nothing.
    let is_remote = subject.logs().flat_map(|log| &log.faults).any(|fault| fault.remote.is_some());
    let is_defined_elsewhere = subject.is_hosted() || (is_remote && app != App::ClaudeCode);
    subject.definition.is_none()
        && !is_defined_elsewhere
        && !case.inventory.declared.flaws.iter().any(is_broken)
}

/// The latest launch of each server of the subject's host.
pub fn launches<'a>(case: &'a Case, subject: &Subject) -> Vec<&'a Line> {
    let of_host = case
        .logs
        .server_logs
        .iter()
        .filter(|(key, _)| key.app().is_some() && same_family(key.app(), subject.app));
    of_host.filter_map(|(_, log)| log.launch()).collect()
}

fn follows_all(case: &Case, subject: &Subject, later: &Line, margin: TimeDelta) -> bool {
    subject
        .logs()
        .filter_map(ServerLog::latest)
        .all(|line| Chronology::of(case).follows_by(line, later, margin))
}

/// Whether Claude Desktop has started again since the server's last line, without launching it.
fn is_absent_from_later_starts(case: &Case, subject: &Subject) -> bool {
    let is_located = case.machine.origin == Origin::Located;
    let in_main_log = subject.server_logs.iter().any(|(key, _)| key.launcher == Launcher::Pool);
    // A sent log may be an older copy, so its silence counts only if the sent config lacks the server too.
    let left_the_config = subject.definition.is_none() && case.inventory.desktop_config.is_some();
    let silence_counts = match subject.app {
        // A plugin can be switched off in the account, which no file shows.
        Some(App::Cowork) => in_main_log || is_located || left_the_config,
        Some(App::Desktop) if is_located => subject.definition.is_none(),
        Some(App::Desktop) => in_main_log || left_the_config,
        _ => false,
    };
    let starts = case.logs.app_starts.iter().map(|start| &start.line);
    let later: Vec<&Line> = starts
        .filter(|start| silence_counts && follows_all(case, subject, start, AT_ALL))
        .collect();
    // A start counts once it got as far as launching something, or was followed by another.
    let got_far = |start: &&Line| {
        launches(case, subject).iter().any(|launch| Chronology::of(case).follows(start, launch))
    };
    later.len() > 1 || later.iter().any(got_far)
}

/// Whether at least two other servers were launched over a day after this one's last line. One launch may
/// be only a reconnect, and launches in the same debug log belong to the same session.
fn is_absent_on_later_days(case: &Case, subject: &Subject) -> bool {
    let is_same_session = |launch: &Line| {
        subject.app == Some(App::ClaudeCode)
            && subject.logs().flat_map(ServerLog::lines).any(|line| line.file == launch.file)
    };
    let is_later = |launch: &&&Line| {
        follows_all(case, subject, launch, ANOTHER_DAY) && !is_same_session(launch)
    };
    subject.definition.is_none() && launches(case, subject).iter().filter(is_later).count() > 1
}
