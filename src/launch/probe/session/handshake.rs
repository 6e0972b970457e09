//! The opening, in both eras of the protocol.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Session;
use crate::base::text;
use crate::config::{Json, Scope};
use crate::launch::probe::http::Refusal;
use crate::launch::probe::link::NoReply;
use crate::launch::probe::remote::Transport;
use crate::launch::probe::reply::{ErrorReply, Peer};
use crate::launch::probe::{Launch, validity};
use crate::rules::causes::Cause;
use crate::rules::hosts::Host;

/// The revision that has no `initialize`.
const MODERN: &str = "2026-07-28";
/// Those that have, the newest first.
const LEGACY: [&str; 5] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
/// A server that is silent for so long is taken for a legacy one.
const DISCOVERY: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct Greeting {
    pub declares_tools: bool,
    pub declares_prompts: bool,
    pub declares_resources: bool,
    pub is_modern: bool,
}

impl Greeting {
    fn of(result: Json, is_modern: bool) -> Greeting {
        let declares = |kind| result.get("capabilities").and_then(|all| all.get(kind)).is_some();
        Greeting {
            declares_tools: declares("tools"),
            declares_prompts: declares("prompts"),
            declares_resources: declares("resources"),
            is_modern,
        }
    }

    /// A request's parameters, with what this era wants in each.
    pub fn params(self, peer: &Peer, mut params: Value) -> Value {
        if self.is_modern {
            params["_meta"] = modern_meta(peer);
        }
        params
    }
}

fn client_info() -> Value {
    json!({ "name": "mcpwhy", "version": env!("CARGO_PKG_VERSION") })
}

fn modern_meta(peer: &Peer) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": peer.client.capabilities(),
        "io.modelcontextprotocol/clientInfo": client_info(),
    })
}

impl Session<'_, '_> {
    pub(super) fn shake_hands(&mut self, peer: &mut Peer) -> Result<Greeting, NoReply> {
        let mut deadline = self.deadline();
        if self.asks_for_discovery() {
            let patience = Instant::now() + DISCOVERY.min(self.launch.timeout / 2);
            match self.discover(peer, patience) {
                Ok(Some(greeting)) => return Ok(greeting),
                Err(NoReply::HttpStatus(refusal)) if refusal.status == 401 => {
                    return Err(NoReply::HttpStatus(refusal));
                }
                // A second process would only say the same again.
                Err(reason @ (NoReply::TimedOut | NoReply::Exited(_))) if self.log.is_settled() => {
                    return Err(reason);
                }
                // Claude Desktop asks a throwaway process, and Claude Code replaces one that exits.
                outcome
                    if self.transport.is_some()
                        || self.launch.plan.host != Host::ClaudeCode
                        || matches!(outcome, Err(NoReply::Exited(_))) =>
                {
                    self.reopen(peer)?;
                    deadline = self.deadline();
                }
                _ => {}
            }
        }
        match self.initialize(peer, deadline) {
            Err(NoReply::HttpStatus(refusal)) if self.falls_back_to_sse(&refusal) => {
                self.shake_hands_over_sse(peer).ok_or(NoReply::HttpStatus(refusal))
            }
            outcome => outcome,
        }
    }

    /// Of Claude Desktop's servers, only the extensions on its own Node.js get `server/discover`.
    fn asks_for_discovery(&self) -> bool {
        let Launch { server, plan, .. } = self.launch;
        match plan.host {
            Host::ClaudeCode => self.transport != Some(Transport::Sse),
            _ => server.owner.scope == Scope::Extension && plan.words().first() == Some(&"node"),
        }
    }

    fn falls_back_to_sse(&self, refusal: &Refusal) -> bool {
        self.transport == Some(Transport::Http)
            && [400, 404, 405].contains(&refusal.status.as_u16())
    }

    fn shake_hands_over_sse(&mut self, peer: &mut Peer) -> Option<Greeting> {
        self.transport = Some(Transport::Sse);
        let greeting = self.reopen(peer).and_then(|()| self.initialize(peer, self.deadline())).ok();
        if greeting.is_none() {
            self.transport = Some(Transport::Http);
        }
        greeting
    }

    /// The old process ends first, since it may hold a port or a lock.
    fn reopen(&mut self, peer: &mut Peer) -> Result<(), NoReply> {
        peer.close();
        *peer = self.open()?;
        Ok(())
    }

    /// Nothing where the server answers, and not as a modern one.
    fn discover(
        &mut self,
        peer: &mut Peer,
        deadline: Instant,
    ) -> Result<Option<Greeting>, NoReply> {
        peer.revision = Some(MODERN.to_owned());
        let params = json!({ "_meta": modern_meta(peer) });
        let mut reply = peer.ask("server/discover", params.clone(), deadline, self.log)?;
        // A refusal that names this very revision as supported asks for one more try.
        if reply.as_ref().is_err_and(|error| error.supported.iter().any(|it| it == MODERN)) {
            reply = peer.ask("server/discover", params, deadline, self.log)?;
        }
        let result = reply.as_deref().ok().and_then(|text| Json::parse(text).ok());
        let modern = result
            .filter(|result| result.strings("supportedVersions").iter().any(|it| it == MODERN));
        Ok(modern.map(|result| Greeting::of(result, true)))
    }

    fn initialize(&mut self, peer: &mut Peer, deadline: Instant) -> Result<Greeting, NoReply> {
        peer.revision = None;
        let params = json!({ "protocolVersion": LEGACY[0], "capabilities": peer.client.capabilities(), "clientInfo": client_info() });
        let text = match peer.ask("initialize", params, deadline, self.log)? {
            Ok(text) => text,
            // It was only too slow for the first question.
            Err(error) if error.supported.iter().any(|it| it == MODERN) => {
                return self.discover(peer, deadline)?.ok_or_else(|| refused(&error));
            }
            Err(error) => return Err(refused(&error)),
        };
        let result = Json::parse(&text).map_err(|error| NoReply::RpcError(error.to_string()))?;
        if let Some(flaw) = validity::flaw_of_greeting(result) {
            return Err(NoReply::RpcError(flaw));
        }
        let revision = result.text("protocolVersion").unwrap_or_default();
        if !LEGACY.contains(&&*revision) {
            return Err(mismatch(&[revision]));
        }
        peer.revision = Some(revision);
        peer.notify("notifications/initialized");
        Ok(Greeting::of(result, false))
    }
}

fn refused(error: &ErrorReply) -> NoReply {
    if error.supported.is_empty() {
        NoReply::RpcError(error.words())
    } else {
        mismatch(&error.supported)
    }
}

fn mismatch(revisions: &[String]) -> NoReply {
    NoReply::Certain(
        Cause::ProtocolMismatch,
        format!("The server speaks only the protocol version {}", text::list(revisions)),
    )
}
