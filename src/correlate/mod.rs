//! Joins the logs to the configs, and decides what is wrong with each server now.
//!
//! ```text
//! join -> problem, checks -> judgement -> plan -> diagnosis
//! ```
//!
//! Each folder is one step, and imports only from those before it. `author` takes the same steps
//! for `mcpwhy check`, which has no logs and judges several hosts at once.

pub mod join;

pub mod problem;

pub mod checks;

pub mod judgement;

pub mod plan;

pub mod diagnosis;

pub mod author;

pub use diagnosis::filter::{Filter, Unmatched, keep_only, servers_called};
pub use diagnosis::{Assessment, Diagnosis, EvidenceRequest, Finding, Gap, Verdict};
pub use join::Subject;
pub use judgement::{Basis, Note, Remark, State};
pub use plan::{Consent, Facts, Fix, FixStep, Plan};
pub use problem::{Problem, Severity};

use crate::base::time::Zone;
use crate::collect::Case;

/// Drops from the logs what is not to be judged, so that a bundle does not hold it either.
pub fn prepare(case: &mut Case, filter: &Filter) {
    if let Some(since) = filter.since {
        diagnosis::filter::forget_before(
            &mut case.logs,
            since.time(case.now),
            Zone(case.machine.offset),
        );
    }
    problem::excuses::settle(case);
}
