//! The one call that the user asked for.

use serde_json::{Map, Value, json};

use super::Session;
use super::answer::{self, Answer};
use super::handshake::Greeting;
use super::tools::STDERR_WAIT;
use crate::collect::{Caveat, ProbeStep, StepOutcome};
use crate::config::{Json, Member};
use crate::launch::probe::Call;
use crate::launch::probe::http::{Headers, header_value};
use crate::launch::probe::link::NoReply;
use crate::launch::probe::reply::{Peer, Reply};
use crate::scan::{CallError, Event};

/// A server may ask for more input this often before it answers a call.
const ROUNDS_OF_INPUT: usize = 10;

/// The arguments that a tool marks with `x-mcp-header`, as headers.
pub fn argument_headers(tool: Json, call: &Call) -> Headers {
    let header = |property: Member| {
        let text = match call.arguments.get(&property.name)? {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Some((format!("Mcp-Param-{}", property.value.text("x-mcp-header")?), header_value(&text)))
    };
    let properties = tool.get("inputSchema").map(|schema| schema.members_of("properties"));
    properties.into_iter().flatten().filter_map(header).collect()
}

impl Session<'_, '_> {
    pub(super) fn call(
        &mut self,
        peer: &mut Peer,
        greeting: Greeting,
        call: &Call,
        headers: Headers,
    ) {
        self.log.probed.was_called = true;
        self.log.record(Event::Called, "");
        if greeting.is_modern {
            peer.argument_headers = headers;
        }
        let answer = match self.final_reply(peer, greeting, call) {
            Ok(reply) => self.in_view_of_arguments(answer::read(reply), call),
            Err(reason) => return self.broke(ProbeStep::Call, reason),
        };
        let outcome = match answer {
            _ if peer.client.was_user_asked => self.unknown(Caveat::AsksTheUser),
            Answer::Sound => {
                self.log.record(Event::Returned { tool: None, was_read: true }, "");
                StepOutcome::Passed
            }
            Answer::Doubtful => self.unknown(Caveat::DoubtfulResult),
            Answer::Error(error, words) => {
                peer.linger(STDERR_WAIT, self.log);
                self.log.record(Event::CallFailed { tool: None, error }, &words);
                let has_wrong_arguments = error == CallError::InvalidParameters;
                self.log.caveat(Caveat::CallFailed { has_wrong_arguments });
                if has_wrong_arguments { StepOutcome::Unknown } else { StepOutcome::Failed }
            }
        };
        self.log.step(ProbeStep::Call, outcome);
    }

    fn unknown(&mut self, caveat: Caveat) -> StepOutcome {
        self.log.caveat(caveat);
        StepOutcome::Unknown
    }

    /// A result of the type `input_required` is not the end: the call is sent again with the input.
    fn final_reply(
        &mut self,
        peer: &mut Peer,
        greeting: Greeting,
        call: &Call,
    ) -> Result<Reply, NoReply> {
        let (deadline, mut input) = (self.deadline(), json!({}));
        for _ in 0..ROUNDS_OF_INPUT {
            (input["name"], input["arguments"]) =
                (call.tool.clone().into(), call.arguments.clone());
            let reply = peer.ask("tools/call", greeting.params(peer, input), deadline, self.log)?;
            let result = reply.as_deref().ok().and_then(|text| Json::parse(text).ok());
            match result.filter(|it| it.text("resultType").as_deref() == Some("input_required")) {
                Some(request) => {
                    input = input_for(request, peer).ok_or(NoReply::Unknown(Caveat::AsksTheUser))?
                }
                None => return Ok(reply),
            }
        }
        Err(NoReply::Unknown(Caveat::AsksTheUser))
    }

    fn in_view_of_arguments(&self, answer: Answer, call: &Call) -> Answer {
        let names_a_file = call.arguments.to_string().contains(['/', '\\', '.']);
        match answer {
            // The text may be the start of a file that was asked for.
            Answer::Error(CallError::Unflagged, _)
                if names_a_file && !self.launch.server.has_credential() =>
            {
                Answer::Doubtful
            }
            Answer::Error(CallError::Reported, words) if call.arguments == json!({}) => {
                Answer::Error(CallError::WithoutArguments, words)
            }
            answer => answer,
        }
    }
}

/// Returns `None` if the server asks for something that only a user or a model can give.
fn input_for(request: Json, peer: &mut Peer) -> Option<Value> {
    let mut responses = Map::new();
    for asked in request.members_of("inputRequests") {
        responses.insert(asked.name, peer.client.answer(&asked.value.text("method")?)?);
    }
    let mut input = json!({ "inputResponses": responses });
    if let Some(state) = request.text("requestState") {
        input["requestState"] = state.into();
    }
    (!peer.client.was_user_asked).then_some(input)
}
