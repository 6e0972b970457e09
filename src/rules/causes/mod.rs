//! The causes. Each has one data file beside this module, with its wordings, explanation and fixes.

mod detail;
mod index;
mod known;
mod matcher;
mod memo;
mod notices;
mod pattern;
mod shared;
mod situation;
#[cfg(test)]
mod tests;
mod wording;

use std::sync::{LazyLock, OnceLock};

pub use detail::{Detail, DetailValue, Details, pieces};
pub use known::KnownWording;
pub use matcher::{
    Clue, Mistake, SeenIn, callers_mistake, classify, details_in_passing, is_closing_hint,
    is_prose, variables_in,
};
pub(crate) use notices::phrases;
pub use notices::{may_be_notice, may_be_notice_of_claude_code, read_notice, search_for};
use serde::{Deserialize, Serialize};
pub use situation::Situation;
pub use wording::{
    Advice, CauseFile, Confidence, EntryOwner, Flag, Install, ServerKind, Validity, Wording,
};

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
    EnvNotInherited = "env-not-inherited",
    CredentialMissing = "credential-missing",
    CredentialMalformed = "credential-malformed",
    AuthRejected = "auth-rejected",
    AuthForbidden = "auth-forbidden",
    OauthRequired = "oauth-required",
    OauthBroken = "oauth-broken",
    PendingApproval = "pending-approval",
    ServerDisabled = "server-disabled",
    PolicyBlocked = "policy-blocked",
    ServerShadowed = "server-shadowed",
    FailureCached = "failure-cached",
    ConfigInvalid = "config-invalid",
    CommandNotFound = "command-not-found",
    PathWithSpaces = "path-with-spaces",
    PermissionDenied = "permission-denied",
    RuntimeTooOld = "runtime-too-old",
    ModuleNotFound = "module-not-found",
    PathNotFound = "path-not-found",
    DependencyBroken = "dependency-broken",
    PackageNotFound = "package-not-found",
    InstallFailed = "install-failed",
    StdoutPollution = "stdout-pollution",
    TransportMismatch = "transport-mismatch",
    ProtocolMismatch = "protocol-mismatch",
    StartupTimeout = "startup-timeout",
    PortInUse = "port-in-use",
    TlsFailure = "tls-failure",
    ProxyInterferes = "proxy-interferes",
    RateLimited = "rate-limited",
    Unreachable = "unreachable",
    ServerCrashed = "server-crashed",
    HandshakeFailed = "handshake-failed",
    NoTools = "no-tools",
    ToolRejected = "tool-rejected",
    CallFailed = "call-failed",
    CallTimeout = "call-timeout",
}

/// Causes that the rules treat alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// The server does not get the value that its entry refers to.
    UnfilledReference,
    /// The server lacks a credential, or had one refused.
    Credential,
    /// The host does not launch the server at all.
    NotLaunched,
    /// The entry's command line or address cannot lead to a running server.
    CommandLine,
    /// The cause names the step that failed, and no reason.
    Plain,
    Other,
}

impl Cause {
    pub fn file(self) -> &'static CauseFile {
        static FILES: [OnceLock<CauseFile>; Cause::ALL.len()] =
            [const { OnceLock::new() }; Cause::ALL.len()];
        FILES[self as usize]
            .get_or_init(|| toml::from_str(self.source()).expect("a test reads every cause file"))
    }

    /// By its name in the file, as a bundle stores it. Code names a [`KnownWording`] or a [`Situation`] instead.
    pub fn wording(self, name: &str) -> Option<&'static Wording> {
        let CauseFile { notices, wordings, situations, .. } = self.file();
        notices.iter().chain(wordings).chain(situations).find(|wording| wording.name == name)
    }

    /// Of two causes that are equally sure, the one with the lower number is the root.
    pub fn precedence(self) -> usize {
        static PLACES: LazyLock<Vec<usize>> = LazyLock::new(|| {
            let place = |cause| shared::SHARED.precedence.iter().position(|it| it == cause);
            Cause::ALL.iter().map(|cause| place(cause).unwrap_or(usize::MAX)).collect()
        });
        PLACES[self as usize]
    }

    pub fn family(self) -> Family {
        use Cause::*;
        match self {
            EnvNotExpanded
            | SessionDirNotExpanded
            | EnvDefaulted
            | EnvUnset
            | EnvWithheld
            | UserConfigUnset
            | UserConfigUnsupported
            | PlaceholderSyntax => Family::UnfilledReference,
            CredentialMissing | CredentialMalformed | AuthRejected | AuthForbidden
            | OauthRequired => Family::Credential,
            ConfigInvalid | PendingApproval | ServerDisabled | PolicyBlocked => Family::NotLaunched,
            CommandNotFound | PermissionDenied | ModuleNotFound | PathNotFound
            | TransportMismatch => Family::CommandLine,
            ServerCrashed | StartupTimeout | HandshakeFailed | NoTools | CallFailed
            | CallTimeout => Family::Plain,
            EnvReserved | UnknownHostWarning | EnvNotInherited | OauthBroken | ServerShadowed
            | FailureCached | PathWithSpaces | RuntimeTooOld | DependencyBroken
            | PackageNotFound | InstallFailed | StdoutPollution | ProtocolMismatch | PortInUse
            | TlsFailure | ProxyInterferes | RateLimited | Unreachable | ToolRejected => {
                Family::Other
            }
        }
    }

    pub fn is_plain(self) -> bool {
        self.family() == Family::Plain
    }

    /// It may well end by itself, so it turns stale with time.
    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Cause::Unreachable | Cause::RateLimited | Cause::CallFailed | Cause::CallTimeout
        )
    }

    pub fn is_about_credentials(self) -> bool {
        self.family() == Family::Credential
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
            let nearest = all()
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
                .filter(|c| likeness(c) > 0.8);
            let hint = nearest.map(|cause| format!("did you mean {cause}? ")).unwrap_or_default();
            format!("no such cause; {hint}`mcpwhy explain` lists them")
        })
    }
}
