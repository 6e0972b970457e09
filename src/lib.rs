//! mcpwhy tells why an MCP server fails under Claude, and what to do about it.
//!
//! [`diagnose`] is the whole pipeline, and `docs/design.md` gives the reasons for it. The command line is the
//! interface that stays stable; this library serves the binary, the tests and the fuzzers.

mod advice;
pub mod bundle;
pub mod case;
pub mod causes;
pub mod check;
pub mod cli;
pub mod collect;
pub mod config;
mod correlate;
pub mod events;
mod hosts;
mod inventory;
mod limits;
mod listing;
mod locate;
pub mod machine;
mod parallel;
mod record;
pub mod redact;
pub mod render;
pub mod report;
mod scan;
mod source;
mod time;
mod words;
mod wrap;

use case::Case;
pub use correlate::Filter;
use redact::{Redacted, Redactor};
use report::Report;
use time::Zone;

/// Judges what [`collect::collect`] gathered: machine, locate, source, scan, events and config come before
/// this, and a renderer after it.
pub fn diagnose(
    case: &mut Case,
    filter: &Filter,
    redactor: &Redactor,
    ticket: Option<String>,
) -> Redacted<Report> {
    if let Some(since) = filter.since {
        correlate::forget_before(&mut case.logs, since.time(case.now), Zone(case.facts.offset));
    }
    let mut assessments = correlate::correlate(case);
    let unmatched = filter.apply(case, &mut assessments);
    let mut report = advice::report(case, &assessments);
    if let Some(reason) = unmatched {
        (report.notes, report.requests) = (vec![reason], Vec::new());
    }
    report.notes.extend(advice::rotation(&redactor.exposures(&case.logs)));
    redactor.redact(Report { ticket, ..report })
}

#[cfg(test)]
mod testing {
    /// A property test's settings: the same cases at every run.
    pub fn seeded(cases: u32) -> proptest::test_runner::Config {
        let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
        proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
    }
}
