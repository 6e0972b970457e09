//! A package that is not pinned, and whose newest release may be what broke.

use super::Guess;
use crate::base::text::pattern;
use crate::config::runner::WordKind;
use crate::config::{Change, Server};
use crate::correlate::problem::Problem;
use crate::scan::Step;

pub(super) fn that_last_worked(
    server: &Server,
    problem: &Problem,
    version: Option<&str>,
) -> Option<Guess> {
    pattern!(UNPINNED = r"^((?:@[a-z0-9._-]+/)?[A-Za-z0-9._-]+)(?:@latest)?$");
    // A server writes its version itself, so anything else could name another package.
    pattern!(VERSION = r"^[0-9]{1,6}(?:\.[0-9]{1,6}){1,3}$");
    let is_suspect = problem.step == Some(Step::Start) && !problem.cause().is_about_credentials();
    let version = version.filter(|version| is_suspect && VERSION.is_match(version))?;
    let (field, _) = server.words().find(|(_, kind)| *kind == WordKind::Package)?;
    let package = &UNPINNED.captures(&field.value)?[1];
    Some(Guess::safe([Change::set(field.part.clone(), format!("{package}@{version}"))]))
}
