//! The tool list, page by page.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;

use super::Session;
use super::call::argument_headers;
use super::handshake::Greeting;
use crate::base::{limits, text};
use crate::collect::{Caveat, OfferedTool, ProbeStep, StepOutcome};
use crate::config::Json;
use crate::launch::probe::http::Headers;
use crate::launch::probe::link::NoReply;
use crate::launch::probe::reply::Peer;

use crate::rules::hosts::tools;
use crate::scan::Event;

/// For stderr that belongs to a reply, and for a crash right after it.
pub(super) const STDERR_WAIT: Duration = Duration::from_millis(60);
const WITHHELD: usize = 20;
const NAME_BYTES: usize = 128;
/// At most this many of a tool's required arguments are named.
const REQUIRED_ARGUMENTS: usize = 8;

#[derive(Default)]
struct Listing {
    count: usize,
    /// Why the host keeps a tool from the model.
    withheld: Vec<String>,
    /// Present if the tool to call is among them.
    headers_of_call: Option<Headers>,
}

impl Session<'_, '_> {
    pub(super) fn use_tools(&mut self, peer: &mut Peer, greeting: Greeting) {
        let mut listing = Listing::default();
        if greeting.declares_tools
            && let Err(reason) = self.list(peer, greeting, &mut listing)
        {
            return self.broke(ProbeStep::List, reason);
        }
        if self.transport.is_none()
            && let Some(exit) = peer.linger(STDERR_WAIT, self.log)
        {
            return self.broke(ProbeStep::List, NoReply::Exited(exit));
        }
        self.log.probed.tools = Some(listing.count);

        if greeting.declares_tools
            && listing.count == 0
            && self.offers_more_than_tools(peer, greeting)
        {
            self.log.record(Event::Listed { tools: None }, "");
            self.log.caveat(Caveat::OnlyPromptsOrResources);
            return self.log.step(ProbeStep::List, StepOutcome::Unknown);
        }
        let words = if listing.count == 0 { "The tool list is empty" } else { "" };
        self.log.record(Event::Listed { tools: Some(listing.count) }, words);
        for words in &listing.withheld {
            self.log.record(Event::ToolWithheld, words);
        }
        if greeting.declares_tools && listing.count == 0 {
            return self.log.step(ProbeStep::List, StepOutcome::Failed);
        }
        self.log.step(ProbeStep::List, StepOutcome::Passed);
        let harmless = self.log.probed.harmless_tools();
        match (self.launch.call, listing.headers_of_call) {
            (Some(call), Some(_)) if call.only_if_read_only && !self.log.is_tool_read_only => {
                self.log.caveat(Caveat::NotReadOnly)
            }
            (Some(call), Some(headers)) => self.call(peer, greeting, call, headers),
            (Some(_), None) => self.log.caveat(Caveat::NoSuchTool(harmless)),
            (None, _) if listing.count > 0 => self.log.caveat(Caveat::NothingCalled(harmless)),
            (None, _) => {}
        }
    }

    fn list(
        &mut self,
        peer: &mut Peer,
        greeting: Greeting,
        listing: &mut Listing,
    ) -> Result<(), NoReply> {
        let (deadline, mut params) = (self.deadline(), json!({}));
        let mut cursors = HashSet::new();
        loop {
            let reply =
                peer.ask("tools/list", greeting.params(peer, params), deadline, self.log)?;
            let text = reply.map_err(|error| NoReply::RpcError(error.words()))?;
            let page = Json::parse(&text).ok();
            let tools = page.and_then(|page| page.get("tools")).filter(|tools| tools.is_array());
            let tools = tools
                .ok_or_else(|| NoReply::RpcError("The reply holds no list of tools".to_owned()))?;
            tools.items().into_iter().for_each(|tool| self.note_tool(tool, listing));
            match page
                .and_then(|page| page.text("nextCursor"))
                .filter(|cursor| !cursor.is_empty() && cursors.insert(cursor.clone()))
            {
                Some(_) if listing.count > limits::TOOLS => {
                    return Err(NoReply::Unknown(Caveat::TooLong));
                }
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(()),
            }
        }
    }

    fn offers_more_than_tools(&mut self, peer: &mut Peer, greeting: Greeting) -> bool {
        let deadline = self.deadline();
        let declared =
            [("prompts", greeting.declares_prompts), ("resources", greeting.declares_resources)];
        declared.into_iter().filter(|(_, is_declared)| *is_declared).any(|(kind, _)| {
            let reply = peer.ask(
                &format!("{kind}/list"),
                greeting.params(peer, json!({})),
                deadline,
                self.log,
            );
            let Ok(Ok(text)) = reply else { return false };
            Json::parse(&text)
                .ok()
                .and_then(|page| page.get(kind))
                .is_some_and(|list| !list.items().is_empty())
        })
    }

    fn note_tool(&mut self, tool: Json, listing: &mut Listing) {
        let name = tool.text("name").unwrap_or_default();
        listing.count += 1;
        if let Some(reason) =
            tools::why_withheld(self.launch.plan.host, &self.launch.server.key(), tool)
        {
            listing.withheld.truncate(WITHHELD - 1);
            listing.withheld.push(format!(
                "Skipping tool \"{}\": {}",
                text::start_of(&name, 200),
                text::start_of(&reason, 300)
            ));
        }
        if let Some(call) = self.launch.call.filter(|call| call.tool == name) {
            listing.headers_of_call = Some(argument_headers(tool, call));
            self.log.is_tool_read_only = tools::is_read_only(tool);
        }
        let required =
            tool.get("inputSchema").map(|schema| schema.strings("required")).unwrap_or_default();
        let short = |word: &String| text::start_of(word, NAME_BYTES).to_owned();
        self.log.probed.offered.push(OfferedTool {
            name: short(&name),
            is_read_only: tools::is_read_only(tool),
            required: required.iter().take(REQUIRED_ARGUMENTS).map(short).collect(),
        });
    }
}
