//! What the report cannot know, and how to get it.

use std::collections::BTreeSet;

use crate::case::{Case, Origin};
use crate::causes::Cause;
use crate::config::App;
use crate::correlate::{Assessment, Draft};
use crate::events::{Channel, Launcher, Line, Track};
use crate::hosts::{claude_code, desktop};
use crate::limits;
use crate::machine::Os;
use crate::report::{Stage, Verdict};
use crate::words;

/// Whether the logs come from more than one home folder. One machine's success must not vouch for another.
pub fn mixes_homes(case: &Case) -> bool {
    if case.facts.origin != Origin::Sent {
        return false;
    }
    let mut folders: Vec<&str> =
        case.logs.files.iter().filter_map(|file| Some(file.name.rsplit_once(['/', '\\'])?.0)).collect();
    folders.dedup();
    let home = |folder: &str| {
        let path = format!("/{}/", folder.replace('\\', "/"));
        let start = ["/AppData/", "/Library/", "/.config/", "/.cache/"]
            .iter()
            .filter_map(|mark| path.rfind(mark))
            .max();
        start.map(|end| path[..end].to_owned())
    };
    words::distinct(folders.into_iter().filter_map(home)).len() > 1
}

pub fn blind_spots(case: &Case, assessments: &[Assessment], verdict: Verdict) -> Vec<String> {
    let unverified = |app| {
        assessments
            .iter()
            .any(|each| each.stage == Stage::Connected && each.subject.app == Some(app) && !each.has_copy)
    };
    let mut notes = Vec::new();
    if verdict == Verdict::Healthy && unverified(App::Cowork) {
        notes.push("A Cowork plugin's refused call is not known to reach any log. If its tools still fail with an auth error, check the key itself.".to_owned());
    }
    let failed_calls: Vec<String> = assessments.iter().filter_map(failed_call).collect();
    if verdict == Verdict::Healthy
        && failed_calls.is_empty()
        && (unverified(App::Desktop) || unverified(App::ClaudeCode))
    {
        notes.push(
            "A connection does not test a server's key. Use one of its tools, then run mcpwhy again."
                .to_owned(),
        );
    }
    notes.extend(failed_calls);
    let unseen = assessments
        .iter()
        .filter(|each| each.stage == Stage::NotSeen && each.subject.app == Some(App::ClaudeCode));
    for server in unseen.filter_map(|each| each.subject.definition) {
        notes.extend(server.unseen_option().map(|option| format!("Server \"{}\" starts only if {option} has a value, which mcpwhy cannot see. If it is missing, run /plugin manage in claude.", server.name)));
    }
    if !case.logs.references.is_empty() {
        let references = words::list(&case.logs.references);
        notes.push(format!("A hosted connector signs in through Anthropic's cloud and leaves no details here. Send {references} to Anthropic's support soon, since such traces expire."));
    }
    if mixes_homes(case) {
        notes.push("These logs come from several home folders, and were judged as one machine's. Give them to --each, one path for each.".to_owned());
    }
    if case.logs.overflowed {
        notes.push(format!(
            "The logs name more than {} servers, which is the limit. The others were not judged.",
            limits::SERVERS
        ));
    }
    let unknown: Vec<&str> = case
        .logs
        .files
        .iter()
        .filter(|file| !file.is_known && file.bytes > 0)
        .map(|file| words::file_name(&file.name))
        .collect();
    if verdict == Verdict::Inconclusive && !unknown.is_empty() {
        let rest = (unknown.len() > 3).then(|| words::count(unknown.len() - 3, "more file"));
        notes.push(format!(
            "No line that mcpwhy knows was found in {}.",
            words::list(unknown.iter().take(3).map(|name| (*name).to_owned()).chain(rest))
        ));
    }
    notes
}

/// A tool's own error is no fault of the connection. As a server's last word it may still be the user's problem.
fn failed_call(assessment: &Assessment) -> Option<String> {
    let latest = |part: fn(&Track) -> &Vec<Line>| {
        assessment
            .subject
            .tracks
            .iter()
            .filter_map(|(_, track)| part(track).last())
            .max_by(|a, b| a.order().cmp(&b.order()))
    };
    let failed = latest(|track| &track.failed_call).filter(|_| assessment.stage != Stage::Failed)?;
    let name = assessment.subject.name.as_ref()?;
    latest(|track| &track.call).is_none_or(|call| call.order() < failed.order()).then(|| {
        format!("The latest call to \"{name}\" failed with an error that names no known cause. It may hold private text, so it is not quoted: see line {} of {}.", failed.number, words::file_name(&failed.file))
    })
}

pub fn rotation(files: &BTreeSet<String>) -> Option<String> {
    let names = words::distinct(files.iter().map(|file| words::file_name(file)));
    let list = words::list(names.iter().take(3));
    (!files.is_empty()).then(|| format!("A credential stands in clear in {list}. If that file was shared, replace the credential with a new one."))
}

fn folder(os: Option<Os>, of: fn(Os) -> &'static str) -> String {
    match os {
        Some(os) => of(os).to_owned(),
        None => Os::ALL.map(|os| format!("{} on {}", of(os), os.label())).join(", "),
    }
}

/// mcp.log and `claude mcp list` say that a server ended. Only its own log says why.
fn lacks_last_words(draft: &Draft) -> bool {
    let is_own = |line: &Line| {
        line.channel == Channel::Stderr
            || ["mcp-server-", "mcp-logs-"].iter().any(|name| line.file.contains(name))
    };
    draft.is_live() && draft.cause == Cause::ServerCrashed && !draft.quotes.iter().any(is_own)
}

pub fn requests(case: &Case, assessments: &[Assessment], verdict: Verdict) -> Vec<String> {
    let os = case.facts.os_of(None);
    let desktop_logs = || folder(os, |os| desktop::usual_folders(os).1);
    if verdict != Verdict::Inconclusive {
        let is_bare = |each: &&Assessment| {
            case.facts.origin == Origin::Sent && each.drafts.iter().any(lacks_last_words)
        };
        let ask = |each: &Assessment| {
            match (each.subject.app, &each.subject.name) {
            (Some(App::Desktop), Some(name)) => Some(format!("Please also send the whole of mcp-server-{name}.log, which holds the server's last words. It is in {}.", desktop_logs())),
            (Some(App::Cowork), _) => None,
            _ => Some("The server's own log may say why it exited. Please run `mcpwhy` on that machine (for Claude Code, in the project's folder), or send the zip that `mcpwhy bundle` writes there.".to_owned()),
        }
        };
        let is_unseen_key = |each: &Assessment| {
            let is_refused =
                each.drafts.iter().any(|draft| draft.is_live() && draft.cause == Cause::AuthRejected);
            case.facts.origin == Origin::Sent && is_refused && each.subject.definition.is_none()
        };
        let for_config = assessments.iter().any(is_unseen_key).then(|| "A ${VARIABLE} that was not filled in is refused just like a wrong key. To rule that out, please send the server's entry from your config, with its keys removed, and for a Cowork plugin also main.log.".to_owned());
        return words::distinct(assessments.iter().filter(is_bare).filter_map(ask).chain(for_config));
    }
    let has_seen = |launcher| case.logs.tracks.keys().any(|key| key.launcher == launcher);
    let (saw_code, saw_desktop) = (
        has_seen(Launcher::Code),
        has_seen(Launcher::Pool) || has_seen(Launcher::Chat) || !case.logs.app_starts.is_empty(),
    );
    if case.facts.origin == Origin::Located {
        let mut requests = vec!["Quit Claude fully, start it, make the problem happen, and run mcpwhy again. `mcpwhy paths` shows where it looks.".to_owned()];
        requests.extend((!saw_desktop).then(|| {
            "For Claude Code, start `claude` once in the project's folder, then run mcpwhy there.".to_owned()
        }));
        return requests;
    }
    let mut requests = vec!["Please quit Claude fully, start it again, and make the problem happen once more. Then run `mcpwhy bundle` and send the zip that it writes, or send these as files:".to_owned()];
    if saw_desktop || !saw_code {
        requests.push(format!("For Claude Desktop or Cowork: main.log and the files that start with mcp. Help > Troubleshooting > Show Logs opens their folder, usually {}.", desktop_logs()));
    }
    if saw_code || !saw_desktop {
        requests.push(format!(
            "For Claude Code: the server's mcp-logs folder, from your project's folder under {}.",
            folder(case.facts.os, claude_code::usual_log_root)
        ));
    }
    requests.push("The server's entry from your config, with its keys removed. Logs can hold keys too, so please do not post them in public.".to_owned());
    requests
}
