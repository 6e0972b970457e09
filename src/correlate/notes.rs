//! What qualifies a conclusion. `report` has the words for each.

use super::Assessment;
use crate::base::{App, Build, Os, text};
use crate::collect::Case;
use crate::config::Server;
use crate::rules::causes::Cause;
use crate::rules::hosts::Host;

/// Why a conclusion is only a note, or is past.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remark {
    FailedOtherwiseSince,
    NoLongerStarted,
    Removed,
    NotSeenSince,
    Aged,
    ConfigChanged,
    OnlyMentioned,
    CallSucceeded,
    Connects,
    /// It connected, and what it needs may have gone since.
    ConnectedEarlier,
    /// It connects from the user's own entry in this file.
    WorkedAround(String),
    OnlyInTheCopy,
    AnotherVersionWorks,
    SendersRedaction,
    NotKnownFromFiles,
    Allowed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    ConfigStillHasIt,
    OnlyRestartLeft,
    ChangedByHand,
    /// With the name of the project's log folder.
    InProject(String),
    RefusedKeyLedToSignIn,
    NoKeySent,
    /// The key comes from these variables, which only the shell sets.
    KeyFromShell(Vec<String>),
    /// The entry has this key, and Claude Code does not read it.
    IgnoredKey(&'static str),
    OnlyCoworksCopy,
    ResultNotLogged,
    PluginIsAGuess,
    AssumedCowork,
    RuleLastSeenOn {
        known: Build,
        this: Build,
    },
    RestsOnOneReport(Build),
    OwnEntryLacks {
        file: String,
        names: Vec<String>,
    },
    /// For an author: the hosts where it fails, on which systems if not on all, and where it works.
    Affects {
        hosts: Vec<Host>,
        systems: Vec<Os>,
        works: Vec<Host>,
    },
}

/// What its entry and this machine say of a fault under Claude Code.
pub(super) fn add_for_claude_code(case: &Case, assessment: &mut Assessment) {
    let subject = &assessment.subject;
    let Some(server) = subject.definition.filter(|_| subject.app == Some(App::ClaudeCode)) else {
        return;
    };
    let ignored = |key| server.entry.value()?.get(key).map(|_| Note::IgnoredKey(key));
    for conclusion in assessment.conclusions.iter_mut().filter(|it| it.is_live()) {
        conclusion.notes.extend(match conclusion.cause {
            Cause::ModuleNotFound | Cause::PathNotFound => ignored("cwd"),
            Cause::EnvUnset | Cause::CredentialMissing => ignored("envFile"),
            Cause::AuthRejected if !case.is_probe() => key_from_shell(case, server),
            _ => None,
        });
    }
}

fn key_from_shell(case: &Case, server: &Server) -> Option<Note> {
    let around = &case.local.as_ref()?.around;
    let references =
        server.fields.iter().filter(|it| it.is_credential).flat_map(|it| &it.references);
    let names = references.map(|it| it.name.clone());
    let in_shell =
        names.filter(|name| !around.settings.contains_key(name) && around.in_shell(name).is_some());
    Some(text::distinct(in_shell)).filter(|names| !names.is_empty()).map(Note::KeyFromShell)
}
