//! Plain `mcpwhy`: the diagnosis.

use std::path::PathBuf;
use std::thread::Builder;

use super::context::Context;
use super::exit::CommandResult;
use crate::collect::{Case, WhichLogs};
use crate::correlate::{Diagnosis, Filter, prepare};
use crate::report::Report;
use crate::report::message;
use crate::report::redact::{Redacted, Redactor};
use crate::rules::causes::{SeenIn, classify};

pub(super) fn run(context: Context, paths: &[PathBuf]) -> CommandResult {
    warm_up();
    let mut case = context.gather(paths, WhichLogs::All)?;
    let redactor = Redactor::for_case(&mut case);
    context.show(&report(&mut case, &context.common.filter(), &redactor, None))
}

/// Builds what a first fault would have to wait for, while the logs are found and read. If a thread
/// cannot be started, its part is built on first use.
fn warm_up() {
    _ = Builder::new().spawn(|| classify("", SeenIn::Any));
    _ = Builder::new().spawn(|| Redactor::default().show(&message::log_text(None, "key: value")));
}

/// Judges a case, and words the result.
pub fn report(
    case: &mut Case,
    filter: &Filter,
    redactor: &Redactor,
    ticket: Option<String>,
) -> Redacted<Report> {
    prepare(case, filter);
    crate::report::of_diagnosis(case, &Diagnosis::of(case, filter), redactor, ticket)
}
