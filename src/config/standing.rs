//! Whether a host starts a server, and why. `report` has the words for each reason.

use serde::Serialize;

use super::{FlawKind, Scope};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Starts,
    Pending,
    Rejected,
    Disabled,
    Blocked,
    Shadowed,
    Invalid,
    Dropped,
    /// The host starts it, and it cannot come up.
    Fails,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub status: Status,
    pub reason: Reason,
}

/// Each `file` is the settings file or the config that decides it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    NeedsNoApproval,
    Approved {
        key: &'static str,
        file: String,
    },
    NotApproved,
    ApprovalOverridden {
        overriding: String,
        file: String,
    },
    FolderNotTrusted {
        key: &'static str,
        file: String,
        folder: String,
    },
    SettingsIgnored {
        file: String,
    },
    RejectedIn {
        file: String,
    },
    Rejected,
    SwitchedOff,
    PluginNotEnabled {
        id: String,
    },
    PluginSwitchedOff,
    UnfitForManagedList,
    SafeMode,
    HiddenByManagedFile {
        file: String,
    },
    Denied {
        file: String,
    },
    OnlyPluginsAllowed {
        file: String,
    },
    NotOnAllowList {
        file: String,
    },
    ShadowedBy {
        scope: Scope,
        server: String,
        file: String,
    },
    ShadowedByDesktopConfig,
    FlawedEntry(FlawKind),
    FlawedFile(FlawKind),
    /// A bundle holds a reason as the words that it had where the bundle was made.
    Stored(String),
}

impl Standing {
    pub fn new(status: Status, reason: Reason) -> Standing {
        Standing { status, reason }
    }
}
