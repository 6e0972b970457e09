//! Starts a server as its host would, and tells what happens as the events of a log.
//!
//! It judges nothing itself: the events go to the fold and the catalogue that every log goes to.

mod client_side;
mod compare;
mod event_stream;
#[cfg_attr(unix, path = "group/unix.rs")]
#[cfg_attr(windows, path = "group/windows.rs")]
mod group;
mod help;
mod http;
mod link;
mod oauth;
mod probe_log;
mod process;
mod remote;
mod reply;
mod session;
mod stdio;
mod validity;

use std::time::Duration;

pub use event_stream::EventStream;
pub use help::help_text;
use probe_log::ProbeLog;
pub use reply::Message;
use serde_json::Value;
pub use session::answer;

use crate::collect::{Caveat, Probed, StepResult};
use crate::config::{Scope, Server};
use crate::locate::programs::find_in;
use crate::rules::hosts::{Host, LaunchPlan, Surroundings};
use crate::scan::Summary;

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    /// The user agreed to a read-only tool, or the call has been made under another host already.
    pub only_if_read_only: bool,
}

impl Call {
    /// A call without arguments, of a tool that the server marks as read-only.
    pub fn harmless(tool: String) -> Call {
        Call { tool, arguments: serde_json::json!({}), only_if_read_only: true }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub call: Option<Call>,
    pub compare: bool,
    /// For each step. Absent, it is the host's own.
    pub timeout: Option<Duration>,
}

impl Options {
    pub fn tool(&self) -> Option<&str> {
        self.call.as_ref().map(|call| call.tool.as_str())
    }
}

/// One launch to make.
#[derive(Clone, Copy)]
struct Launch<'a> {
    server: &'a Server,
    plan: &'a LaunchPlan,
    call: Option<&'a Call>,
    timeout: Duration,
}

impl Launch<'_> {
    /// Runs it with nobody watching.
    fn works(self) -> bool {
        let mut log = ProbeLog::new(self.server, self.plan.host, &|_| {});
        session::run(self, &mut log);
        log.has_worked()
    }
}

/// `watch` is told of each step as it ends.
pub fn probe(
    server: &Server,
    host: Host,
    around: &Surroundings,
    options: &Options,
    watch: &dyn Fn(&StepResult),
) -> (Probed, Summary) {
    let plan = LaunchPlan::new(server, host, around);
    let mut log = ProbeLog::new(server, host, watch);
    if let Some(obstacle) = obstacle(server, &plan) {
        log.caveat(obstacle);
        return log.finish();
    }
    if let Some(folder) =
        plan.variable("CLAUDE_PLUGIN_DATA").filter(|_| server.owner.plugin().is_some())
    {
        // The host makes this folder before a start. If that fails, the server will say so.
        let _ = std::fs::create_dir_all(folder);
    }
    if host != Host::ClaudeCode {
        log.caveat(Caveat::Reconstructed { is_path_a_guess: plan.is_path_a_guess });
    }
    let timeout = options.timeout.unwrap_or_else(|| plan.timeout());
    let launch = Launch { server, plan: &plan, call: options.call.as_ref(), timeout };
    session::run(launch, &mut log);
    if options.compare && !server.is_remote() && log.has_failed() {
        compare::run(launch, around, &mut log);
    }
    log.finish()
}

/// Why no launch from here would be the host's.
fn obstacle(server: &Server, plan: &LaunchPlan) -> Option<Caveat> {
    if server.is_remote() && plan.host != Host::ClaudeCode {
        Some(Caveat::ConnectsFromCloud)
    } else if !plan.unseen.is_empty() {
        Some(Caveat::Unseen(plan.unseen.clone()))
    } else if let Some(runtime) = missing_built_in_runtime(server, plan) {
        Some(Caveat::BuiltInRuntime(runtime.to_owned()))
    } else if server.has_headers_helper {
        Some(Caveat::HeadersHelper)
    } else {
        (server.transport().as_deref() == Some("ws")).then_some(Caveat::WebSocket)
    }
}

/// Claude Desktop brings Node.js and uv for its extensions, so a user need not have them.
fn missing_built_in_runtime<'a>(server: &Server, plan: &'a LaunchPlan) -> Option<&'a str> {
    let program = *plan.words().first().filter(|_| server.owner.scope == Scope::Extension)?;
    (["node", "uv"].contains(&program) && find_in(&plan.path(), program).is_none())
        .then_some(program)
}
