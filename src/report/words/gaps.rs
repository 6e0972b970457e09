//! What the report cannot know, in words.

use super::caveats;
use crate::base::paths::file_name;
use crate::base::{Os, limits};
use crate::collect::Case;
use crate::correlate::{Gap, Unmatched};
use crate::locate::ProjectChoice;
use crate::report::message::{
    Message, list, message, name, own, path, quoted, shell_word, some_of,
};
use crate::report::redact::Redactor;

pub fn gap(gap: &Gap, case: &Case) -> Message {
    match gap {
        Gap::CoworkKeyUntested => {
            message!(
                "A Cowork plugin's refused call is not known to reach any log. If its tools still fail with an auth error, check the key itself."
            )
        }
        Gap::NotCalled(servers) => {
            let template = match case.local {
                Some(_) => {
                    "No call to {servers} is seen to succeed, and a connection does not test a key. Use one of the tools, or run `mcpwhy probe {first}`."
                }
                None => {
                    "No call to {servers} is seen to succeed, and a connection does not test a key. If a tool was used and failed, its call did not reach the server: start Claude anew, and send the log that follows."
                }
            };
            let first = shell_word(
                name(servers.first().map_or("", String::as_str)),
                case.machine.os.unwrap_or(Os::Linux),
            );
            message!(template, servers = some_of(servers.iter().map(quoted)), first = first)
        }
        Gap::NotSeen(servers) => message!(
            "The logs do not show {servers} working at the latest start of Claude.",
            servers = some_of(servers.iter().map(quoted))
        ),
        Gap::UnknownLogs(files) => message!(
            "No line that mcpwhy knows was found in {files}.",
            files = some_of(files.iter().map(|file| name(file_name(file))))
        ),
        Gap::ProjectChosen(ProjectChoice::Above(project)) => message!(
            "For Claude Code, the project above this folder was judged: {project}",
            project = path(project)
        ),
        Gap::ProjectChosen(ProjectChoice::MostRecent(project)) => message!(
            "This folder is no project of Claude Code, so the most recently used one was judged: {project}",
            project = path(project)
        ),
        Gap::OtherProjectsFail(projects) => {
            let each = projects.iter().map(|(project, servers)| {
                message!(
                    "{project} ({servers})",
                    project = path(project),
                    servers = some_of(servers.iter().map(name))
                )
                .into()
            });
            message!(
                "A server failed in the latest session of another project. To see why, run mcpwhy in {projects}.",
                projects = some_of(each)
            )
        }
        Gap::DefinedElsewhere(servers) => {
            let each = servers.iter().map(|(server, project)| {
                message!("{server} in {project}", server = quoted(server), project = path(project))
                    .into()
            });
            message!(
                "Defined only for another project, so not started here: {servers}.",
                servers = some_of(each)
            )
        }
        Gap::UnseenOption { server, option } => message!(
            "Server {server} starts only if {option} has a value, which mcpwhy cannot see. If it is missing, run /plugin manage in claude.",
            server = quoted(server),
            option = name(option)
        ),
        Gap::CopyDrifted { server, parts } => message!(
            "Your own copy of {server} in ~/.claude.json is used in place of the team's entry, and differs from it in {parts}. If the team has changed its entry, remove your copy with `claude mcp remove --scope local {word}`, and run `mcpwhy fix` again.",
            server = quoted(server),
            parts = some_of(parts.iter().map(name)),
            word = shell_word(name(server), case.machine.os.unwrap_or(Os::Linux))
        ),
        Gap::PlacedByDate => {
            message!("Some logs have no times, so they were put in order by their files' dates.")
        }
        Gap::HostedSignIn(references) => message!(
            "A hosted connector signs in through Anthropic's cloud and leaves no details here. Send {references} to Anthropic's support soon, since such traces expire.",
            references = list(references.iter().map(name))
        ),
        Gap::MixedHomes => {
            message!(
                "These logs come from several home folders, and were judged as one machine's. Give them to --each, one path for each."
            )
        }
        Gap::TooManyServers => message!(
            "The logs name more than {limit} servers, which is the limit. The others were not judged.",
            limit = own(limits::SERVERS)
        ),
        Gap::OfProbe { server, caveat } => caveats::caveat(caveat, server, case),
    }
}

pub fn unmatched(unmatched: &Unmatched) -> Message {
    match unmatched {
        Unmatched::Since => {
            message!(
                "No server was logged in the time given with --since. Give an earlier time, or none."
            )
        }
        Unmatched::Server(names) if names.is_empty() => {
            message!("No server has the name given with --server.")
        }
        Unmatched::Server(names) => message!(
            "No server has the name given with --server. The names include {names}.",
            names = some_of(names.iter().map(name))
        ),
    }
}

/// Only masking knows where a credential stands in clear.
pub fn exposure(case: &Case, redactor: &Redactor) -> Option<Message> {
    let files = redactor.exposures(&case.logs);
    let names = some_of(files.iter().map(|file| name(file_name(file))));
    (!files.is_empty() && !case.is_probe()).then(|| {
        message!("A credential stands in clear in {files}. If that file was shared, replace the credential with a new one.", files = names)
    })
}

/// Under npx the word `mcpwhy` is not on the user's PATH.
pub fn under_npx(case: &Case) -> Option<Message> {
    case.local.as_ref().filter(|local| local.lasting_exe().is_none())?;
    Some(message!(
        "You ran mcpwhy through npx, so start each `mcpwhy` command with the same npx words. For an entry with `mcpwhy wrap`, install it for good with `npm install --global`."
    ))
}
