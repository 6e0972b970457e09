//! The causes. Each has one data file beside this module, with its wordings, explanation and fixes.

mod matcher;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use matcher::{Announcement, Reading, Voice, classify, may_be_notice, read_notice};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::config::App;
use crate::machine::Os;

macro_rules! causes {
    ($($variant:ident = $id:literal,)*) => {
        /// Why a server fails. `mcpwhy explain` describes each.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
        pub enum Cause {
            $(#[serde(rename = $id)] $variant,)*
        }

        impl Cause {
            pub const ALL: &[Cause] = &[$(Cause::$variant,)*];

            pub fn id(self) -> &'static str {
                match self { $(Cause::$variant => $id,)* }
            }

            fn source(self) -> &'static str {
                match self { $(Cause::$variant => include_str!(concat!($id, ".toml")),)* }
            }
        }
    };
}

causes! {
    EnvNotExpanded = "env-not-expanded",
    SessionDirNotExpanded = "session-dir-not-expanded",
    EnvDefaulted = "env-defaulted",
    EnvReserved = "env-reserved",
    UserConfigUnsupported = "user-config-unsupported",
    UnknownHostWarning = "unknown-host-warning",
    EnvUnset = "env-unset",
    EnvWithheld = "env-withheld",
    UserConfigUnset = "user-config-unset",
    PlaceholderSyntax = "placeholder-syntax",
    CredentialMissing = "credential-missing",
    CredentialMalformed = "credential-malformed",
    AuthRejected = "auth-rejected",
    AuthForbidden = "auth-forbidden",
    OauthRequired = "oauth-required",
    PendingApproval = "pending-approval",
    ServerDisabled = "server-disabled",
    PolicyBlocked = "policy-blocked",
    ServerShadowed = "server-shadowed",
    ConfigInvalid = "config-invalid",
    CommandNotFound = "command-not-found",
    PathWithSpaces = "path-with-spaces",
    PermissionDenied = "permission-denied",
    RuntimeTooOld = "runtime-too-old",
    ModuleNotFound = "module-not-found",
    PackageNotFound = "package-not-found",
    StdoutPollution = "stdout-pollution",
    StartupTimeout = "startup-timeout",
    PortInUse = "port-in-use",
    TlsFailure = "tls-failure",
    Unreachable = "unreachable",
    ServerCrashed = "server-crashed",
}

impl Cause {
    pub fn sheet(self) -> &'static Sheet {
        static SHEETS: [OnceLock<Sheet>; Cause::ALL.len()] = [const { OnceLock::new() }; Cause::ALL.len()];
        SHEETS[self as usize]
            .get_or_init(|| toml::from_str(self.source()).expect("a test reads every cause file"))
    }

    /// The server lacks a credential or had one refused.
    pub fn is_about_credentials(self) -> bool {
        use Cause::*;
        matches!(self, CredentialMissing | CredentialMalformed | AuthRejected | AuthForbidden | OauthRequired)
    }

    /// Whether a failed tool call may be put down to this cause. A tool's missing file is ordinary.
    pub fn can_fail_a_call(self) -> bool {
        self.is_about_credentials()
            || matches!(self, Cause::TlsFailure | Cause::Unreachable | Cause::EnvNotExpanded)
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.id())
    }
}

impl std::str::FromStr for Cause {
    type Err = String;

    fn from_str(id: &str) -> Result<Cause, String> {
        let all = || Cause::ALL.iter().copied();
        all().find(|cause| cause.id() == id).ok_or_else(|| {
            let likeness = |cause: &Cause| strsim::jaro_winkler(cause.id(), id);
            let nearest =
                all().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|c| likeness(c) > 0.8);
            let hint = nearest.map(|cause| format!("did you mean {cause}? ")).unwrap_or_default();
            format!("no such cause; {hint}`mcpwhy explain` lists them")
        })
    }
}

/// The contents of a cause's data file. `docs/extending.md` describes the format.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub summary: String,
    pub explanation: String,
    /// The finding's headline, with `{server}` and `{names}` to fill in.
    pub message: String,
    /// The headline where the finding names variables.
    pub message_with_names: Option<String>,
    /// Advice that circulates and does not work.
    pub note: Option<String>,
    #[serde(default, rename = "fix")]
    pub fixes: Vec<Fix>,
    #[serde(default, rename = "notice")]
    pub notices: Vec<Wording>,
    #[serde(default, rename = "wording")]
    pub wordings: Vec<Wording>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    pub text: String,
    /// The apps and the systems that it applies to. Empty means all.
    #[serde(default)]
    pub apps: Vec<App>,
    #[serde(default)]
    pub systems: Vec<Os>,
    /// It is for a plugin's author, so `check` gives it and a diagnosis does not.
    #[serde(default)]
    pub author: bool,
}

/// One way in which a log shows a cause: a host's own statement (a notice), or words in any error text.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    /// Literals of which one must occur. They are searched all at once, and gate the regular expressions.
    anchors: Vec<String>,
    regex: Option<String>,
    unless: Option<String>,
    /// Of several matches, the highest rank is the cause and the others are its symptoms.
    #[serde(default)]
    pub rank: u8,
    /// A headline that is more exact than the cause's own.
    pub message: Option<String>,
    /// A fix to put before the cause's own.
    pub fix: Option<String>,
    #[serde(default)]
    pub flags: Vec<Flag>,
    /// Lines that must give this cause.
    pub matches: Vec<String>,
    /// Lines that must not.
    #[serde(default)]
    pub ignores: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<(Option<Regex>, Option<Regex>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    /// Take variable names from anywhere in the text.
    Names,
    /// The text is the server's echo of what it received.
    Echo,
    /// The echo has lost the capitals of its names.
    UpperCase,
    /// With a key configured, this is how a refused key looks.
    HidesKey,
    /// It can fail a tool call, though its cause otherwise fails only a start.
    InCalls,
    /// Only the server's own process can say this, so a tool's result that says it is about something else.
    NotInCalls,
    /// The host's complaint. On the server's stderr the same words are about something else.
    NotOnStderr,
    /// It may match across several indented lines of stderr.
    Multiline,
    /// Its own fix is all there is to do, and the cause's would mislead.
    SoleFix,
    /// It says only that the server's process ended.
    Exit,
    /// It is worth a note, and is no fault.
    Harmless,
    /// The server starts in spite of the notice, so a connection does not clear it.
    StartsAnyway,
    /// The notice's names are plugin options.
    Options,
    /// Only Claude Code writes this notice. The others are Claude Desktop's.
    ClaudeCode,
}

impl Wording {
    /// Notices are ranked among themselves, below every other wording.
    pub fn is_notice(&self) -> bool {
        self.rank < 10
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }
}
