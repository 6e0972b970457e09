//! The reasons that a judgement gives. `report` has the words for each.

use crate::base::Build;
use crate::base::time::Time;
use crate::correlate::problem::{Reach, Severity};

/// Why a problem is only a note, or is past.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remark {
    FailedOtherwiseSince,
    NoLongerStarted,
    Removed,
    NotSeenSince,
    Aged,
    ConfigChanged,
    OnlyMentioned,
    CallSucceeded,
    Connects,
    /// The server connected, but something that it needs may have been removed since.
    ConnectedEarlier,
    /// The server connects from the user's own entry in `file`. Otherwise the problem would have this
    /// `severity`.
    WorkedAround {
        file: String,
        severity: Severity,
    },
    OnlyInTheCopy,
    AnotherVersionWorks,
    SendersRedaction,
    NotKnownFromFiles,
    Allowed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    ConfigStillHasIt,
    OnlyRestartLeft,
    ChangedByHand,
    /// The problem was logged in the project whose log folder has this name.
    InProject(String),
    RefusedKeyLedToSignIn,
    NoKeySent,
    /// The key comes from these variables, which only the shell sets.
    KeyFromShell(Vec<String>),
    /// The entry has this key, and Claude Code does not read it.
    IgnoredKey(&'static str),
    OnlyCoworksCopy,
    ResultNotLogged,
    PluginIsAGuess,
    AssumedCowork,
    RuleLastSeenOn {
        known: Build,
        this: Build,
    },
    RestsOnOneReport(Build),
    OwnEntryLacks {
        file: String,
        names: Vec<String>,
    },
    Affects(Reach),
    /// The server last connected at this time, in this version and under this build of Claude Desktop.
    /// The build is given only where it has changed since.
    LastWorked {
        time: Time,
        version: Option<String>,
        builds: Option<(Build, Build)>,
    },
}
