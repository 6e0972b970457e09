//! The steps of a fix, as data. `report` has the words for each.

use crate::config::Remedy;
use crate::rules::causes::Advice;

/// One way to mend a problem.
#[derive(Debug, Clone)]
pub struct Fix {
    pub steps: Vec<FixStep>,
}

#[derive(Debug, Clone)]
pub enum FixStep {
    /// One of the cause's own pieces of advice.
    Advise(&'static Advice),
    Apply(Remedy),
    /// Start the server through `mcpwhy wrap`, with its secrets in a file.
    Wrap,
    /// The env file that `wrap` reads for it.
    AddToEnvFile(String),
    CheckEnvFile(String),
    /// The user's own copy of a plugin's entry lacks these.
    SupplyInCopy(Vec<String>),
    /// The edit that follows is to an entry that the plugin's next update replaces.
    InOwnCopy,
    /// No advice applies, so the evidence goes to whoever runs or wrote the server.
    HandOn,
    ApproveOnce,
    AskAuthor,
    /// Let `mcpwhy fix` start the server and try edits on it.
    Trial,
    /// See for itself what no log shows.
    Probe,
    Restart,
    /// `mcpwhy fix` has mended it, and the entry still holds that edit.
    OnlyRestart,
    /// The config has changed by other hands, and only the next start can tell whether that helped.
    RestartAndSee,
}

impl Fix {
    pub(super) fn of(step: FixStep) -> Fix {
        Fix { steps: vec![step] }
    }

    pub(super) fn then_restart(step: FixStep) -> Fix {
        Fix { steps: vec![step, FixStep::Restart] }
    }
}
