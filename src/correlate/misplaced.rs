//! A server fails for want of a value that its entry does hold, in a place where it has no effect.
//! Such a place is no fault by itself, so this only explains a failure.

use super::Conclusion;
use crate::base::text::pattern;
use crate::config::runner::WordKind;
use crate::config::secrecy::is_credential;
use crate::config::{Change, Field, Json, Part, Remedy, Server, Slot};
use crate::rules::causes::{Cause, Detail};
use crate::rules::hosts::CommandLine;

pub fn explain(server: &Server, conclusion: &mut Conclusion) {
    if !conclusion.is_live() || conclusion.is_foreseen {
        return;
    }
    let explained = match conclusion.cause {
        Cause::CredentialMissing
        | Cause::EnvNotInherited
        | Cause::OauthRequired
        | Cause::AuthRejected => under_another_key(server, conclusion)
            .or_else(|| among_arguments(server, conclusion))
            .or_else(|| in_env_of_remote(server, conclusion))
            .or_else(|| header_without_colon(server, conclusion))
            .or_else(|| key_in_quotes(server, conclusion)),
        Cause::PathNotFound => paths_in_one_argument(server, conclusion),
        _ => None,
    };
    if let Some(explained) = explained {
        *conclusion = explained;
    }
}

fn recast(conclusion: &Conclusion, cause: Cause, situation: &str) -> Conclusion {
    let mut symptoms = conclusion.symptoms.clone();
    symptoms.push((conclusion.cause, conclusion.step));
    Conclusion { cause, symptoms, ..conclusion.clone() }.worded_as(situation)
}

/// Whether the variables are those that the server asks for and lacks, or else its only credential.
fn holds_what_is_missed(variables: Json, server: &Server, conclusion: &Conclusion) -> bool {
    let is_missed = |name: &String| match conclusion.variables.as_slice() {
        [] => is_credential(name) && !server.has_credential(),
        missed => missed.contains(name) && !server.sets_env(name),
    };
    variables.members().iter().any(|variable| is_missed(&variable.name))
}

fn under_another_key(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    const KEYS: &[&str] =
        &["environment", "envs", "Env", "ENV", "envVars", "env_vars", "variables"];
    let entry = server.entry.value().filter(|_| !server.is_remote())?;
    let holds =
        |key: &&&str| entry.get(key).is_some_and(|it| holds_what_is_missed(it, server, conclusion));
    let key = KEYS.iter().find(holds)?;
    let found =
        recast(conclusion, Cause::CredentialMissing, "env-misspelt").with(Detail::Flag, key);
    let emptied = entry.get("env").map(|_| Change::Remove(Slot::Key("env")));
    let changes = emptied.into_iter().chain([Change::RenameKey(key, "env")]);
    let is_free = entry.get("env").is_none_or(|env| env.is_object() && env.members().is_empty());
    let remedy = is_free.then(|| Remedy::Entry(changes.collect()));
    Some(Conclusion { remedy, ..found })
}

/// As `claude mcp add NAME -- PROGRAM -e KEY=VALUE` leaves it.
fn among_arguments(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    let words: Vec<(&Field, WordKind)> = server.words().collect();
    // Before the server's own name, a program such as `env` may read them.
    let own =
        words.iter().rev().take_while(|(_, kind)| matches!(kind, WordKind::Value | WordKind::Flag));
    let assigned = own.filter_map(|(word, _)| Some(word.value.split_once('=')?.0.to_owned()));
    let variables: Vec<String> =
        assigned.filter(|name| conclusion.variables.contains(name)).collect();
    (!variables.is_empty()).then(|| Conclusion {
        variables,
        ..recast(conclusion, Cause::CredentialMissing, "env-in-args")
    })
}

fn in_env_of_remote(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    let entry = server.entry.value().filter(|entry| entry.get("oauth").is_none())?;
    let sends_nothing = server.is_remote() && !server.sends_key() && !server.has_headers_helper;
    // Where a sign-in is offered, that may be all that is wanted.
    let may_sign_in =
        conclusion.cause == Cause::OauthRequired && !conclusion.is_worded_as("no-registration");
    (sends_nothing && !may_sign_in && holds_what_is_missed(entry.get("env")?, server, conclusion))
        .then(|| recast(conclusion, Cause::CredentialMissing, "env-of-remote"))
}

fn header_without_colon(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    let words = server.endpoint();
    let lacks_colon = |pair: &[&str]| {
        pair[0] == "--header" && !pair[1].contains(':') && !pair[1].starts_with('$')
    };
    (CommandLine::of(server).is_bridge() && words.windows(2).any(lacks_colon))
        .then(|| recast(conclusion, Cause::CredentialMalformed, "no-colon"))
}

/// Quotes as a shell or an env file takes them off, and no host does.
fn key_in_quotes(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    pattern!(QUOTED = r#"^(Bearer )?(?:"([^"]+)"|'([^']+)')$"#);
    let is_quoted = |field: &&Field| {
        field.is_credential && field.references.is_empty() && QUOTED.is_match(&field.value)
    };
    let field =
        server.fields.iter().find(is_quoted).filter(|_| conclusion.cause == Cause::AuthRejected)?;
    let bare = QUOTED.replace(&field.value, "$1$2$3").into_owned();
    let found = recast(conclusion, Cause::CredentialMalformed, "quoted")
        .with(Detail::Keys, field.part.key()?);
    Some(found.mended_by(Change::Tidy(field.part.clone(), bare)))
}

fn paths_in_one_argument(server: &Server, conclusion: &Conclusion) -> Option<Conclusion> {
    let mut arguments = server.fields.iter().filter(|it| matches!(it.part, Part::Argument(_)));
    arguments
        .any(|argument| argument.value.contains(",/") || argument.value.matches(":\\").count() > 1)
        .then(|| recast(conclusion, Cause::PathNotFound, "joined"))
}
