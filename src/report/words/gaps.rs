//! What the report cannot know, in words.

use std::path::Path;

use super::caveats;
use crate::base::paths::file_name;
use crate::base::{limits, text};
use crate::collect::Case;
use crate::correlate::{Gap, Unmatched};
use crate::locate::ProjectChoice;
use crate::report::redact::Redactor;

pub fn gap(gap: &Gap, case: &Case, redactor: &Redactor) -> String {
    let folder = |folder: &Path| redactor.name(&folder.to_string_lossy());
    match gap {
        Gap::CoworkKeyUntested => "A Cowork plugin's refused call is not known to reach any log. If its tools still fail with an auth error, check the key itself.".to_owned(),
        Gap::KeyUntested if case.has_mcpwhy => "A connection does not test a server's key. `mcpwhy probe NAME --call TOOL` does.".to_owned(),
        Gap::KeyUntested => "A connection does not test a server's key. Using one of its tools does.".to_owned(),
        Gap::NotSeen(servers) => format!(
            "The logs do not show {} working at the latest start of Claude.",
            some_of(servers.iter().map(|name| format!("\"{name}\"")), redactor)
        ),
        Gap::UnknownLogs(files) => format!(
            "No line that mcpwhy knows was found in {}.",
            some_of(files.iter().map(|file| file_name(file)), redactor)
        ),
        Gap::ProjectChosen(ProjectChoice::Above(project)) => format!("For Claude Code, the project above this folder was judged: {}", folder(project)),
        Gap::ProjectChosen(ProjectChoice::MostRecent(project)) => format!("This folder is no project of Claude Code, so the most recently used one was judged: {}", folder(project)),
        Gap::OtherProjectsFail(projects) => format!(
            "A server failed in the latest session of another project. To see why, run mcpwhy in {}.",
            some_of(projects.iter().map(|(project, servers)| format!("{} ({})", project.display(), some_of(servers, redactor))), redactor)
        ),
        Gap::DefinedElsewhere(servers) => format!(
            "Defined only for another project, so not started here: {}.",
            some_of(servers.iter().map(|(name, project)| format!("\"{name}\" in {project}")), redactor)
        ),
        Gap::UnseenOption { server, option } => format!(
            "Server \"{}\" starts only if {} has a value, which mcpwhy cannot see. If it is missing, run /plugin manage in claude.",
            redactor.name(server),
            redactor.name(option)
        ),
        Gap::CopyDrifted { server, parts } => format!(
            "Your own copy of \"{}\" in ~/.claude.json is used in place of the team's entry, and differs from it in {}. If the team has changed its entry, remove your copy with `claude mcp remove --scope local {}`, and run `mcpwhy fix` again.",
            redactor.name(server),
            some_of(parts.iter().map(ToString::to_string), redactor),
            super::shell::word(&redactor.name(server), case.machine.os.unwrap_or(crate::base::Os::Linux))
        ),
        Gap::PlacedByDate => "Some logs have no times, so they were put in order by their files' dates.".to_owned(),
        Gap::HostedSignIn(references) => format!("A hosted connector signs in through Anthropic's cloud and leaves no details here. Send {} to Anthropic's support soon, since such traces expire.", text::list(references)),
        Gap::MixedHomes => "These logs come from several home folders, and were judged as one machine's. Give them to --each, one path for each.".to_owned(),
        Gap::TooManyServers => format!("The logs name more than {} servers, which is the limit. The others were not judged.", limits::SERVERS),
        Gap::OfProbe { server, caveat } => caveats::caveat(caveat, &redactor.name(server), case, redactor),
    }
}

pub fn unmatched(unmatched: &Unmatched, redactor: &Redactor) -> String {
    const NONE: &str = "No server has the name given with --server.";
    match unmatched {
        Unmatched::Since => {
            "No server was logged in the time given with --since. Give an earlier time, or none."
                .to_owned()
        }
        Unmatched::Server(names) if names.is_empty() => NONE.to_owned(),
        Unmatched::Server(names) => {
            format!("{NONE} The names include {}.", some_of(names, redactor))
        }
    }
}

/// Only masking knows where a credential stands in clear.
pub fn exposure(case: &Case, redactor: &Redactor) -> Option<String> {
    let files = redactor.exposures(&case.logs);
    let list = some_of(files.iter().map(|file| file_name(file)), redactor);
    (!files.is_empty() && !case.is_probe()).then(|| format!("A credential stands in clear in {list}. If that file was shared, replace the credential with a new one."))
}

/// The first few of some names, and how many more there are.
fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, redactor: &Redactor) -> String {
    const SHOWN: usize = 5;
    let items = text::distinct(items.into_iter().map(|item| redactor.name(item.as_ref())));
    let rest = (items.len() > SHOWN).then(|| format!("{} more", items.len() - SHOWN));
    text::list(items.into_iter().take(SHOWN).chain(rest))
}
