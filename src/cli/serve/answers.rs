//! What the two tools of `mcpwhy serve` answer. An `Err` is a tool's error, in words for the model.

use crate::base::{text, threads};
use crate::collect::{ScanOptions, Target, WhichLogs, collect};
use crate::correlate::{Diagnosis, Filter, Unmatched, prepare};
use crate::locate::Machine;
use crate::report::redact::Redactor;
use crate::report::{briefing, message, render};
use crate::rules::causes::Cause;

/// An error lists at most this many of the names that exist.
const NEAR_NAMES: usize = 8;
/// A server's name is shown up to this length.
const NAME_BYTES: usize = 100;

pub fn diagnose(machine: &Machine, server: Option<String>) -> Result<String, String> {
    let options = ScanOptions {
        which: WhichLogs::All,
        threads: threads::available(),
        since: None,
        wanted: server.as_deref(),
    };
    let mut case = collect(machine, &Target::ThisMachine, options);
    let redactor = Redactor::for_case(&mut case);
    case.leave_out_mcpwhy();
    // Claude Code passes the user's shell on, and says so in this variable. Claude Desktop does not.
    if machine.var("CLAUDECODE").is_none() {
        case.forget_shell();
    }
    let filter = Filter { server, since: None };
    prepare(&mut case, &filter);
    let diagnosis = Diagnosis::of(&case, &filter);
    match (&diagnosis.unmatched, &filter.server) {
        (Some(Unmatched::Server(names)), Some(wanted)) => {
            let shown = names
                .iter()
                .map(|name| text::shortened(&redactor.show(&message::name(name)), NAME_BYTES));
            Err(unknown("server", wanted, shown.collect()))
        }
        _ => Ok(briefing::of_diagnosis(&case, &diagnosis, &redactor)),
    }
}

pub fn explain(id: &str) -> Result<String, String> {
    match Cause::ALL.iter().copied().find(|cause| cause.id() == id) {
        Some(cause) => Ok(render::causes::markdown(Some(cause))),
        None => Err(unknown(
            "cause",
            id,
            Cause::ALL.iter().copied().map(|cause| cause.id().to_owned()).collect(),
        )),
    }
}

fn unknown(noun: &str, wanted: &str, known: Vec<String>) -> String {
    let known = text::nearest(known, wanted, NEAR_NAMES);
    if known.is_empty() {
        return format!("There is no {noun} of that name, and no other was found.");
    }
    format!("There is no {noun} of that name. The nearest are {}.", text::list(known))
}
