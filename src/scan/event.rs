//! What a log's entry says happened, in terms that no format has a share in.

use super::Step;
use crate::base::Certainty;
use crate::base::{Build, Os};
use crate::config::Address;
use crate::rules::causes::{Cause, Clue, Details, Flag, Wording};

/// Something that happened to one server, in the order of a launch's steps.
#[derive(Debug, Clone)]
pub enum Event {
    /// It is reached over the network. A host may say so before or after the launch.
    Remote(Remote),
    Launched,
    /// The host opened the handshake.
    Asked,
    Answered {
        declares_tools: Option<bool>,
    },
    /// The tool list arrived. Not every log says how long it is.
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
    /// A call returned no error. Unless its content was read, it may still be a refusal.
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
    /// The host saw the plugin's config change, and stops the server.
    Reloaded,
    /// `mcpwhy wrap` found every variable in order. These were set.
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
    /// No connection came about, and the host says no more of the step.
    NoConnection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallError {
    /// The server reported an error.
    Reported,
    /// The same for a call that had no arguments, and so named no record.
    WithoutArguments,
    /// A result that is not flagged as an error opens like one.
    Unflagged,
    InvalidParameters,
    Cancelled,
    TimedOut,
    /// The server had gone before the call.
    NotConnected,
    /// The server went during the call.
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

    /// With what was known before, where this does not tell.
    pub fn or(self, earlier: Remote) -> Remote {
        Remote {
            address: self.address.or(earlier.address),
            is_proxied: self.is_proxied.or(earlier.is_proxied),
            sends_key: self.sends_key.or(earlier.sends_key),
        }
    }
}

/// A fault that one line states by itself, with no failure to back it.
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
    /// From one of the hosts' notices.
    fn from(Clue { cause, wording, names, details, .. }: Clue) -> Event {
        let step = if wording.has(Flag::StartsAnyway) { Step::Config } else { Step::Start };
        let certainty =
            if wording.has(Flag::Harmless) { Certainty::Possible } else { Certainty::Certain };
        Statement { cause, step, certainty, wording: Some(wording), names, details }.into()
    }
}

/// Tells one tool from another. It is a hash, since every call of a large log passes through here.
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
    /// The latest start was a second launch, which reloads nothing.
    StartUndone,
    /// With the path of the config, as the app sees it.
    ConfigRead(String),
    /// The chat launches this server, which the MCP logs tell too, and in UTC.
    ChatLaunching(String),
    StoppingAll,
    /// A server's command and its arguments, as older builds log them.
    ArgumentsLogged {
        server: Option<String>,
        words: Vec<String>,
    },
    /// The folders of the PATH that Claude Desktop gives its servers.
    PathLogged(Vec<String>),
    /// Nothing happened, but the text may give away the system or a connector's reference.
    Remarked,
}
