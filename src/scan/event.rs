//! What a log's entry says happened, in terms that are the same for every log format.

use super::Step;
use crate::base::Certainty;
use crate::base::{Build, Os};
use crate::config::Address;
use crate::rules::causes::{Cause, Clue, Details, Flag, Wording};

/// Something that happened to one server, in the order of a launch's steps.
#[derive(Debug, Clone)]
pub enum Event {
    /// The server is reached over the network. A host may say so before or after the launch.
    Remote(Remote),
    Launched,
    /// The host opened the handshake.
    Asked,
    Answered {
        declares_tools: Option<bool>,
    },
    /// The tool list arrived. `tools` is `None` if the log does not give their number.
    Listed {
        tools: Option<usize>,
    },
    /// `is_unsupported`: the server does not know the request.
    ListFailed {
        is_unsupported: bool,
    },
    /// The host keeps one of the tools from the model.
    ToolWithheld,
    Called,
    /// A call returned no error. If `was_read` is false, the log omits the result, which may still be a
    /// refusal.
    Returned {
        tool: Option<ToolId>,
        was_read: bool,
    },
    CallFailed {
        tool: Option<ToolId>,
        error: CallError,
    },
    Failed(Failure),
    /// The copy that serves Cowork failed to start, as told in the chat's log.
    PoolFailed(Failure),
    /// The host logged an error that shows no failure, and may explain one.
    Complained,
    Stderr,
    /// The host let go of the connection. The server may have died, or the host may have quit.
    Released,
    /// The host is stopping the server, so its exit is no fault.
    Stopping,
    /// The host saw the plugin's config change, and is stopping the server.
    Reloaded,
    /// `mcpwhy wrap` found no variable at fault. Holds the names of those that were set.
    Witnessed(Vec<String>),
    Stated(Box<Statement>),
}

/// How a host says that a server failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// The process ended.
    Exited,
    /// The connection ended, which a host also logs after it has closed one itself.
    Dropped,
    /// The host gave up on the handshake.
    TimedOut,
    /// The handshake was answered with an error, or with something invalid.
    Refused,
    /// The connection failed, and the host does not say at which step.
    NoConnection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallError {
    /// The server reported an error.
    Reported,
    /// The server reported an error for a call without arguments, which cannot have asked for a missing
    /// record.
    WithoutArguments,
    /// The result is not flagged as an error, but its text starts like one.
    Unflagged,
    InvalidParameters,
    Cancelled,
    TimedOut,
    /// The server had already disconnected when the call was made.
    NotConnected,
    /// The server disconnected during the call.
    Disconnected,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remote {
    pub address: Option<Address>,
    /// Whether the requests go through a proxy, where the log tells.
    pub is_proxied: Option<bool>,
    /// Whether the requests hold a credential, where the log tells.
    pub sends_key: Option<bool>,
}

impl Remote {
    pub fn at(url: &str) -> Remote {
        Remote { address: Address::parse(url), ..Remote::default() }
    }

    /// Fills each unknown field from `earlier`.
    pub fn or(self, earlier: Remote) -> Remote {
        Remote {
            address: self.address.or(earlier.address),
            is_proxied: self.is_proxied.or(earlier.is_proxied),
            sends_key: self.sends_key.or(earlier.sends_key),
        }
    }
}

/// A fault that a single line states outright, so it counts even if no step failed.
#[derive(Debug, Clone)]
pub struct Statement {
    pub cause: Cause,
    pub step: Step,
    pub certainty: Certainty,
    pub wording: Option<&'static Wording>,
    pub names: Vec<String>,
    pub details: Details,
}

impl Statement {
    pub fn new(cause: Cause, step: Step, certainty: Certainty) -> Statement {
        Statement {
            cause,
            step,
            certainty,
            wording: None,
            names: Vec::new(),
            details: Details::new(),
        }
    }
}

impl From<Statement> for Event {
    fn from(statement: Statement) -> Event {
        Event::Stated(Box::new(statement))
    }
}

impl From<Clue> for Event {
    /// Converts a clue that was found in a host's notice.
    fn from(Clue { cause, wording, names, details, .. }: Clue) -> Event {
        let step = if wording.has(Flag::StartsAnyway) { Step::Config } else { Step::Start };
        let certainty =
            if wording.has(Flag::Harmless) { Certainty::Possible } else { Certainty::Certain };
        Statement { cause, step, certainty, wording: Some(wording), names, details }.into()
    }
}

/// Identifies a tool by a hash of its name, to avoid an allocation for every call in a large log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ToolId(pub u32);

impl ToolId {
    pub fn of(name: &[u8]) -> ToolId {
        ToolId(
            name.iter().fold(0, |hash, byte| hash.wrapping_mul(31).wrapping_add(u32::from(*byte))),
        )
    }
}

/// Something that happened to a host as a whole.
#[derive(Debug, Clone)]
pub enum AppEvent {
    Started {
        build: Option<Build>,
        os: Option<Os>,
    },
    /// The latest start was only a second instance of the app, which reloads nothing.
    StartUndone,
    /// The app read its config. Holds the path as the app sees it.
    ConfigRead(String),
    /// The chat launches this server. The MCP logs record the same launch in UTC, which reveals the time
    /// zone of `main.log`.
    ChatLaunching(String),
    StoppingAll,
    /// A server's command and its arguments, as older builds log them.
    ArgumentsLogged {
        server: Option<String>,
        words: Vec<String>,
    },
    /// The folders of the PATH that Claude Desktop gives its servers.
    PathLogged(Vec<String>),
    /// Nothing happened, but the text may reveal the operating system or a connector's `ofid_` reference.
    Remarked,
}
