//! What a probe adds to a case, besides the events in its logs.

use std::time::Duration;

use crate::base::App;
use crate::config::Server;
use crate::rules::hosts::Host;
use crate::scan::ToolId;

#[derive(Debug, Clone, Default)]
pub struct Probe {
    /// The host that it stood in for, where that is not each entry's own.
    pub host: Option<Host>,
    pub servers: Vec<Probed>,
}

impl Probe {
    pub fn of(&self, server: &Server) -> Option<&Probed> {
        self.servers
            .iter()
            .find(|probed| probed.key == server.key() && probed.app == server.owner.app)
    }

    /// Only a call of the tool that failed under the host can clear its server. Another may need no key.
    pub fn recall(&mut self, failed_calls: &[FailedCall], called: Option<&str>) {
        for probed in &mut self.servers {
            let is_its = |call: &&FailedCall| call.key == probed.key && call.app == probed.app;
            let Some(FailedCall { tool, .. }) = failed_calls.iter().find(is_its) else { continue };
            let failed =
                probed.offered.iter().find(|it| Some(ToolId::of(it.name.as_bytes())) == *tool);
            let is_untested = match (probed.passed, called) {
                (Some(ProbeStep::List), None) => true,
                (Some(ProbeStep::Call), Some(called)) => failed.is_some_and(|it| it.name != called),
                _ => false,
            };
            if is_untested {
                let tools =
                    failed.map_or_else(|| probed.harmless_tools(), |tool| vec![tool.clone()]);
                probed.caveats.retain(|caveat| !matches!(caveat, Caveat::NothingCalled(_)));
                probed.caveats.push(Caveat::CallFailsInLog(tools));
            }
        }
    }

    pub fn has_gap(&self) -> bool {
        self.servers.iter().flat_map(|probed| &probed.caveats).any(Caveat::is_gap)
    }
}

/// A server whose host has logged a current fault of a call.
pub struct FailedCall {
    pub key: String,
    pub app: Option<App>,
    pub tool: Option<ToolId>,
}

#[derive(Debug, Clone)]
pub struct Probed {
    key: String,
    app: Option<App>,
    pub tools: Option<usize>,
    pub offered: Vec<OfferedTool>,
    pub caveats: Vec<Caveat>,
    /// The last step that passed.
    pub passed: Option<ProbeStep>,
    /// The number of processes that were started, or of connections that were opened.
    pub launches: usize,
    /// A tool was called, whatever came of it. From then on, stray output may hold its result.
    pub was_called: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OfferedTool {
    pub name: String,
    pub is_read_only: bool,
    /// The names of the arguments that a call must have.
    pub required: Vec<String>,
}

/// At most this many tools are suggested for a call.
const SUGGESTED_TOOLS: usize = 3;

impl Probed {
    pub fn new(server: &Server) -> Probed {
        Probed {
            key: server.key(),
            app: server.owner.app,
            tools: None,
            offered: Vec::new(),
            caveats: Vec::new(),
            passed: None,
            launches: 0,
            was_called: false,
        }
    }

    /// A few read-only tools, those with the fewest required arguments first.
    pub fn harmless_tools(&self) -> Vec<OfferedTool> {
        let mut tools: Vec<_> = self.offered.iter().filter(|tool| tool.is_read_only).collect();
        tools.sort_by_key(|tool| tool.required.len());
        tools.into_iter().take(SUGGESTED_TOOLS).cloned().collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProbeStep {
    Launch,
    Handshake,
    SignIn,
    List,
    Call,
    Compare,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepOutcome {
    Passed,
    Failed,
    Unknown,
}

#[derive(Debug, Clone, Copy)]
pub struct StepResult {
    pub step: ProbeStep,
    pub outcome: StepOutcome,
    pub time: Duration,
}

/// Something that a probe could not see, or had to assume.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caveat {
    /// The host's environment and folder are rebuilt from reports of it.
    Reconstructed {
        is_path_a_guess: bool,
    },
    /// The host would not start it.
    NotStarted,
    /// Its host runs on Windows, and this program under WSL.
    OtherSystem,
    ConnectsFromCloud,
    /// References whose values are in a credential store.
    Unseen(Vec<String>),
    HeadersHelper,
    WebSocket,
    /// To this URL, where the request would arrive without its headers or its body.
    Redirected(String),
    TooLong,
    SignInIsSound,
    /// It declares tools and lists none. Some SDKs declare them for every server.
    OnlyPromptsOrResources,
    /// These two hold tools that are harmless to call.
    NothingCalled(Vec<OfferedTool>),
    NoSuchTool(Vec<OfferedTool>),
    /// The host's log has a current fault of a call, which the probe did not repeat. Holds the tool
    /// that failed, or else tools that are harmless to call.
    CallFailsInLog(Vec<OfferedTool>),
    /// The tool wants an answer from the user or the model.
    AsksTheUser,
    /// The extension runs on this program, which Claude Desktop brings and this machine lacks.
    BuiltInRuntime(String),
    CallFailed {
        has_wrong_arguments: bool,
    },
    /// `--compare` would have to repeat a call that may change something.
    CallNotRepeated,
    /// The call was allowed only for a read-only tool, and the server does not mark it so.
    NotReadOnly,
    FailsInShellToo,
    /// A later launch as the host makes it worked.
    WorksNow,
    /// A result that is not flagged as an error may be one.
    DoubtfulResult,
    /// TLS failed here, and this variable changes TLS for the host.
    TlsSetting(&'static str),
    WorksInShell {
        is_narrowed: bool,
    },
}

impl Caveat {
    /// Whether it keeps the verdict from being healthy.
    fn is_gap(&self) -> bool {
        !matches!(self, Caveat::Reconstructed { .. } | Caveat::NothingCalled(_))
    }
}
