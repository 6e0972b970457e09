//! What a logged fault means, given the host and the server's config.

use super::{Draft, Subject};
use crate::case::Case;
use crate::causes::{Cause, Flag};
use crate::config::{App, Scope};
use crate::events::{Fault, Phase, Strength};
use crate::hosts::{Environment, Fate, Host, Situation, desktop};
use crate::record::Record;
use crate::report::{Basis, Excerpt, Severity};

/// A fault as a draft, read in the light of the host and the config. Nothing where the config shows it harmless.
pub fn observed(case: &Case, subject: &Subject, fault: &Fault) -> Option<Draft> {
    let has = |flag| fault.wording.is_some_and(|wording| wording.has(flag));
    let server = subject.definition;
    let sends_key = fault.sent_key.or_else(|| {
        server.filter(|s| s.sends_key() || (s.is_remote() && !s.has_headers_helper)).map(|s| s.sends_key())
    });
    let has_key_in_url = server.is_some_and(|server| {
        server.is_remote()
            && server.endpoint().iter().any(|url| url.contains(['?', '@']) || url.contains("${"))
    });
    let is_arrival = has(Flag::Echo) || fault.phase == Phase::Witness;
    let all_are =
        |test: &dyn Fn(&str) -> bool| !fault.names.is_empty() && fault.names.iter().all(|name| test(name));
    let in_claude_code = subject.app == Some(App::ClaudeCode);
    let cause = match fault.cause {
        Cause::OauthRequired if has(Flag::HidesKey) && sends_key == Some(true) => Cause::AuthRejected,
        Cause::AuthRejected if sends_key == Some(false) && !has_key_in_url && fault.phase != Phase::Call => {
            Cause::OauthRequired
        }
        Cause::EnvNotExpanded if has(Flag::Echo) && all_are(&|name| name.starts_with("user_config.")) => {
            Cause::UserConfigUnset
        }
        Cause::EnvNotExpanded if is_arrival && in_claude_code => Cause::EnvUnset,
        Cause::EnvNotExpanded
            if has(Flag::Echo)
                && subject.app == Some(App::Cowork)
                && all_are(&|name| desktop::SESSION_FOLDERS.contains(&name)) =>
        {
            Cause::SessionDirNotExpanded
        }
        cause => cause,
    };
    let is_hosted = subject
        .name
        .as_deref()
        .is_some_and(|name| name.starts_with("claude.ai ") || name.starts_with("claude-ai-"));
    let severity = match fault.strength {
        // A hosted connector that wants a sign-in is common, and perhaps never used.
        _ if is_hosted && cause == Cause::OauthRequired => Severity::Note,
        Strength::Fault if cause == Cause::ServerDisabled => Severity::Warning,
        Strength::Fault => Severity::Error,
        Strength::Likely => Severity::Warning,
        Strength::Hint => Severity::Note,
    };
    let mut draft = Draft {
        basis: if is_arrival { Basis::Confirmed } else { Basis::Logged },
        variables: fault.names.clone(),
        quotes: fault.quotes.clone(),
        count: fault.count(),
        first_seen: fault.first.time,
        last: Some(fault.last.clone()),
        phase: Some(fault.phase),
        wording: fault.wording.filter(|_| cause == fault.cause),
        ..Draft::new(cause, severity)
    };
    if let Some(server) = server.filter(|_| fault.phase == Phase::Config && !fault.names.is_empty()) {
        // The host warns about a reference even where a later program fills it in.
        let host = Host::of(subject.app.unwrap_or(App::ClaudeCode));
        let unset = Environment::new();
        let rulings =
            Situation { host, os: case.facts.os_of(subject.app), environment: Some(&unset) }.rulings(server);
        draft.variables.retain(|name| {
            let mut uses = rulings.iter().filter(|(_, reference, _)| reference.name == *name).peekable();
            uses.peek().is_none() || uses.any(|(.., ruling)| ruling.fate != Fate::FilledLater)
        });
        draft.variables.first()?;
    }
    if in_claude_code && server.is_none() && !is_hosted && case.inventory.environment.is_some() {
        draft.notes.push(
            "no config here defines this server; if you have removed it, this no longer matters".to_owned(),
        );
    }
    describe(&mut draft, subject, fault);
    Some(draft)
}

fn describe(draft: &mut Draft, subject: &Subject, fault: &Fault) {
    let error = (fault.phase == Phase::Witness)
        .then(|| serde_json::from_str::<Record>(&fault.last.text).ok()?.error)
        .flatten();
    if error.is_some() {
        draft.message =
            Some("mcpwhy wrap could not use the env file of {server}, so it did not start it".to_owned());
        draft.mend = Some("Mend the env file as the quoted line says, then start Claude again.".to_owned());
    }
    if fault.cause == Cause::OauthRequired && draft.cause == Cause::AuthRejected {
        draft
            .notes
            .push("a key was sent, and the client fell back to a sign-in because it was refused".to_owned());
    } else if fault.cause == Cause::AuthRejected && draft.cause == Cause::OauthRequired {
        draft.notes.push(
            "no key was sent; if the server takes one rather than a sign-in, add it to \"headers\""
                .to_owned(),
        );
    }
    match (fault.phase, fault.strength) {
        (Phase::PoolStart, _) => draft
            .notes
            .push("this is the copy that serves Cowork and Code sessions; chat may work".to_owned()),
        (Phase::Call, Strength::Likely) => {
            draft.notes.push("the server said this, but the log does not show the call's result".to_owned())
        }
        (Phase::Call | Phase::Run, Strength::Hint) => {
            draft.remark = Some("the log mentions this, and shows no failure".to_owned())
        }
        _ => {}
    }
    if subject.is_guess {
        draft
            .notes
            .push("several plugins have a server of this name, so which one is meant is a guess".to_owned());
    }
    if let Some(server) = subject
        .definition
        .filter(|server| server.owner.scope != Scope::Extension && draft.excerpts.is_empty())
    {
        draft.excerpts.push(Excerpt::new(server.spot(), ""));
    }
}
