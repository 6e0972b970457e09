//! What clears a fault: only later evidence of the same step, under the same launcher.

use chrono::TimeDelta;

use super::context::{Context, LoggedFault};
use super::{Decision, Judged};
use crate::collect::Origin;
use crate::config::Scope;
use crate::correlate::join::chronology::{AT_ALL, ONE_LAUNCH};
use crate::rules::causes::Cause;
use crate::rules::hosts::CommandLine;
use crate::scan::{Launcher, Line, ServerKey, ServerLog, Step, Success, Witness};

/// A plugin rescan logs its warnings up to this long before it reports the change that it found.
const ONE_RESCAN: TimeDelta = TimeDelta::seconds(30);
/// Claude Code logs a config's warnings up to this long before it connects.
const ONE_CONNECT: TimeDelta = TimeDelta::seconds(3);

/// Resolves a problem if a later line shows that it is over.
pub fn cleared(context: Context, judged: &Judged) -> Option<Decision> {
    cleared_by(context.current_fault(judged)?).cloned().map(Decision::Resolve)
}

fn cleared_by<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    let is_coworks = logged.key.launcher == Launcher::Pool;
    match logged.fault.step {
        Step::Config if is_coworks => clean_restart(logged).or_else(|| witnessed(logged)),
        Step::Config => later_call(logged)
            .or_else(|| witnessed(logged))
            .or_else(|| connection_without_the_warning(logged)),
        Step::Start if is_coworks && logged.subject.name.is_none() => later_app_start(logged),
        Step::Start | Step::Run => later_handshake(logged),
        Step::PoolStart => later_handshake_in_the_pool(logged),
        Step::List => later_tool_list(logged),
        Step::Call => logged.fault.cleared_by.as_ref().or_else(|| later_call(logged)),
        Step::Witness => later_clean_record(logged).or_else(|| connection_without_wrap(logged)),
    }
}

/// Returns the server's logs from the same launcher and project as the fault. A paste with no known
/// launcher matches any launcher, and a user-scope entry on the user's own machine matches any project.
pub fn same_launcher<'a>(logged: LoggedFault<'a>) -> impl Iterator<Item = &'a ServerLog> {
    let is_users =
        logged.subject.definition.is_some_and(|server| server.owner.scope == Scope::User);
    let is_shared = is_users && logged.case.machine.origin == Origin::Located;
    let is_same = move |key: &ServerKey| {
        let in_project =
            key.project.as_ref().zip(logged.key.project.as_ref()).is_none_or(|(a, b)| a == b);
        (key.launcher == logged.key.launcher || logged.key.launcher == Launcher::Unknown)
            && (in_project || is_shared)
    };
    logged.subject.server_logs.iter().filter(move |(key, _)| is_same(key)).map(|&(_, log)| log)
}

/// Finds a handshake after the fault. That clears a failed start, but never a crash during a call.
pub fn later_handshake<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    same_launcher(logged)
        .find_map(|log| log.handshake.as_ref().filter(|line| logged.precedes(line)))
}

fn later_handshake_in_the_pool<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    let mut pool =
        logged.subject.server_logs.iter().filter(|(key, _)| key.launcher == Launcher::Pool);
    pool.find_map(|(_, log)| log.handshake.as_ref().filter(|line| logged.precedes(line)))
}

/// Finds a tool list, or else a successful call, after the fault. Only a real session withholds tools, so
/// only such a session's list clears a withheld tool.
fn later_tool_list<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    let is_withheld = logged.fault.cause == Cause::ToolRejected;
    let list = |log: &'a ServerLog| {
        if is_withheld { log.list_in_session.as_ref() } else { log.list.as_ref() }
    };
    let call = || later_call(logged).filter(|_| !is_withheld);
    same_launcher(logged).filter_map(list).find(|line| logged.precedes(line)).or_else(call)
}

/// Finds a successful call that clears the fault. In a later launch, any tool's success counts. Within
/// one launch only the same tool's does: the fold handles that, unless a log rotation split the launch.
fn later_call<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    let clears = |call: &&Success| match &call.launch {
        _ if logged.fault.step != Step::Call => true,
        Some(launch) => logged.precedes(launch),
        None => call.tool.zip(logged.fault.tool).is_none_or(|(a, b)| a == b),
    };
    let calls = same_launcher(logged).filter_map(|log| log.call.as_ref());
    calls.filter(clears).map(|call| &call.line).find(|line| logged.precedes(line))
}

/// Finds a later start of the app, which clears a fault of the app itself, such as an unreadable config.
fn later_app_start<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    logged.case.logs.app_starts.last().map(|start| &start.line).filter(|line| logged.precedes(line))
}

/// Finds a launch after a restart or a reload that did not repeat Cowork's warning. A connection alone
/// does not clear that warning.
fn clean_restart<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    same_launcher(logged).find_map(|log| {
        let starts = logged.case.logs.app_starts.iter().map(|start| (&start.line, AT_ALL));
        let mut resets = starts.chain(log.reload.iter().map(|reload| (reload, ONE_RESCAN)));
        let launch = log.launch()?;
        resets
            .any(|(reset, margin)| {
                logged.precedes_by(reset, margin) && logged.time.follows(reset, launch)
            })
            .then_some(launch)
    })
}

fn connection_without_the_warning<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    later_handshake(logged)
        .filter(|line| logged.precedes_by(line, ONE_CONNECT) && !logged.is_still_predicted)
}

/// Finds a launch, since the warning, at which `mcpwhy wrap` saw all of the warning's variables set.
fn witnessed<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    let names = &logged.fault.names;
    let saw_all = |witness: &&Witness| {
        !names.is_empty() && names.iter().all(|name| witness.set.contains(name))
    };
    let witnesses = logged.subject.logs().filter_map(|log| log.witness.as_ref());
    witnesses
        .filter(saw_all)
        .map(|witness| &witness.line)
        .find(|line| logged.precedes_by(line, -ONE_CONNECT))
}

fn later_clean_record<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    logged.log.witness.as_ref().map(|witness| &witness.line).filter(|line| logged.precedes(line))
}

/// Finds a later handshake of an entry that no longer uses `wrap`. Such an entry writes no more records,
/// so no record could clear the fault.
fn connection_without_wrap<'a>(logged: LoggedFault<'a>) -> Option<&'a Line> {
    logged
        .subject
        .definition
        .filter(|server| !CommandLine::of(server).is_wrapped() && !logged.is_still_predicted)?;
    logged
        .subject
        .logs()
        .filter_map(|log| log.handshake.as_ref())
        .find(|line| logged.precedes_by(line, ONE_LAUNCH))
}
