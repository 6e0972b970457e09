//! How a command ends.

use crate::base::Unread;
use crate::correlate::Verdict;
use crate::report::Report;

/// From the most pressing to the least, which is how `--each` chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Unusable,
    Problems,
    Inconclusive,
    Fine,
    /// `wrap` ends only if it could not hand over to the server.
    NotLaunched(u8),
}

impl Exit {
    pub fn of(report: &Report) -> Exit {
        match report.verdict {
            Verdict::Problems => Exit::Problems,
            Verdict::Inconclusive => Exit::Inconclusive,
            Verdict::Healthy => Exit::Fine,
        }
        .min(Exit::after_reading(&report.unread))
    }

    pub fn after_reading(unread: &[Unread]) -> Exit {
        if unread.iter().any(|unread| unread.was_given) { Exit::Unusable } else { Exit::Fine }
    }

    pub fn code(self) -> u8 {
        match self {
            Exit::Fine => 0,
            Exit::Problems => 1,
            Exit::Unusable => 2,
            Exit::Inconclusive => 3,
            Exit::NotLaunched(code) => code,
        }
    }
}

/// A command's exit, or why it could not do its job.
pub type CommandResult = Result<Exit, String>;
