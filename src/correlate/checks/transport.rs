//! An entry that speaks another transport than its server.

use crate::config::{Change, Field, Part, Remedy, Server, Slot, is_url, remedy};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::{Detail, KnownWording, Situation};
use crate::rules::hosts::Host;

/// `"command": "https://example.com/mcp"`
pub fn url_as_command(server: &Server, command: &Field, host: Host) -> Option<Problem> {
    let url = Some(command.value.trim()).filter(|value| is_url(value))?;
    let changes = if host == Host::ClaudeCode {
        let unused = ["command", "args", "env"].map(|key| Change::Remove(Slot::Key(key)));
        let remote =
            [Change::set_key("type", remedy::likely_type(url)), Change::set(Part::Url, url)];
        Some(remote.into_iter().chain(unused).collect())
    } else {
        remedy::bridge_to(url).map(Vec::from)
    };
    let remedy =
        changes.filter(|_| server.fields.len() == 1 && !url.contains(' ')).map(Remedy::Entry);
    Some(
        Problem::in_fields(Situation::UrlAsCommand, Severity::Error, server, &[command])
            .with_remedy(remedy),
    )
}

/// The `type` that the address was seen to speak.
pub fn other_transport(server: &Server, problem: &Problem) -> Vec<Change> {
    let has_failed_at_mcp =
        problem.situation() == Some(&Situation::SseTypeAtMcpUrl) && problem.evidence.last.is_some();
    let is_sse_refused = has_failed_at_mcp || problem.is_worded_as(KnownWording::SseRefused);
    let answers = problem.detail(Detail::Transport).or(is_sse_refused.then_some("http"));
    let is_new = |kind: &&str| server.is_remote() && server.transport().as_deref() != Some(kind);
    Vec::from_iter(answers.filter(is_new).map(|kind| Change::Set(Slot::Key("type"), kind.into())))
}
