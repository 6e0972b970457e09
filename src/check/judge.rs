//! A server's faults across hosts and systems, for its author.

use std::collections::BTreeMap;

use super::{Options, hosts, situation, systems};
use crate::case::Origin;
use crate::causes::Cause;
use crate::config::secrecy::{holds_blank, looks_random};
use crate::config::{Field, Part, Scope, Server};
use crate::correlate::{Draft, predict};
use crate::hosts::{Host, desktop};
use crate::machine::Os;
use crate::report::Severity;
use crate::words::{self, pattern};

const INTERPRETERS: &[&str] = &["node", "bun", "python", "python3", "bash", "sh", "ruby"];

/// Where a cause applies.
type Places = BTreeMap<Host, Vec<Os>>;

/// One draft for each cause, which says where the server fails and where it does not.
pub fn drafts(server: &Server, options: &Options) -> Vec<Draft> {
    let (hosts, systems) = (hosts(server, options), systems(options));
    // The system matters only to a system's own variables.
    let mut references = server.fields.iter().flat_map(|field| &field.references);
    let alike =
        if references.any(|each| desktop::is_system_variable(&each.name)) { 1 } else { systems.len() };

    let mut by_cause: BTreeMap<Cause, (Draft, Places)> = BTreeMap::new();
    let mut doubtful = Vec::new();
    for (&host, group) in hosts.iter().flat_map(|host| systems.chunks(alike).map(move |group| (host, group)))
    {
        for draft in predict::for_server(server, &situation(host, group[0]), None) {
            doubtful.extend((draft.is_live() || draft.message.is_some()).then_some(host));
            let (known, places) =
                by_cause.entry(draft.cause).or_insert_with(|| (draft.clone(), Places::new()));
            places.entry(host).or_default().extend(group);
            keep_worst(known, draft);
        }
    }
    let is_in_doubt = |host: &&Host| {
        doubtful.contains(host)
            || (server.is_remote() && **host == Host::CoworkLocal && doubtful.contains(&Host::CoworkCloud))
    };
    let works = words::list(hosts.iter().filter(|host| !is_in_doubt(host)).map(|host| host.label()));

    let describe = |(mut draft, places): (Draft, Places)| {
        if draft.is_live() && draft.cause != Cause::ConfigInvalid {
            draft.notes.insert(0, reach(&places, systems, &works));
        }
        if draft.cause == Cause::EnvNotExpanded
            && draft.variables.iter().all(|name| desktop::is_system_variable(name))
            && server.owner.scope == Scope::Plugin
        {
            draft.mend = Some(
                "Only some systems fill this name in. Have the server find the folder itself.".to_owned(),
            );
            draft.severity =
                draft.severity.max(if systems.len() > 1 { Severity::Warning } else { Severity::Error });
        }
        if draft.cause == Cause::EnvNotExpanded && places.keys().eq([&Host::Desktop]) {
            draft.mend = Some("Claude Desktop fills in no variable here. Write the value itself, or supply it with `mcpwhy wrap --env-file`.".to_owned());
        }
        draft
    };
    by_cause.into_values().map(describe).chain(bad_values(server)).collect()
}

fn keep_worst(known: &mut Draft, draft: Draft) {
    if draft.severity < known.severity {
        *known = draft;
    } else if draft.severity == known.severity {
        known.variables = words::distinct(known.variables.drain(..).chain(draft.variables));
        known.excerpts.extend(draft.excerpts);
        known.excerpts.sort_by_key(|excerpt| (excerpt.line, excerpt.column));
        known.excerpts.dedup_by_key(|excerpt| (excerpt.line, excerpt.column));
    }
}

/// `affects cloud Cowork on Windows; works in Claude Code`.
fn reach(places: &Places, systems: &[Os], works: &str) -> String {
    let on = places.values().next().filter(|on| on.len() < systems.len());
    let on = on.map(|on| format!(" on {}", words::list(on.iter().map(|os| os.label())))).unwrap_or_default();
    let elsewhere = if works.is_empty() { String::new() } else { format!("; works in {works}") };
    format!("affects {}{on}{elsewhere}", words::list(places.keys().map(|host| host.label())))
}

fn bad_values(server: &Server) -> impl Iterator<Item = Draft> {
    let for_author = |draft: Draft| {
        match draft.cause {
        Cause::CredentialMissing if server.owner.scope == Scope::Plugin => Draft {
            severity: Severity::Warning,
            message: Some("{server} ships with a blank that its users would have to edit".to_owned()),
            mend: Some("An edit to an installed plugin is lost at its next update. Have the server read the value from a file under the home folder.".to_owned()),
            ..draft
        },
        _ => draft,
    }
    };
    predict::in_values(server, Origin::Located).into_iter().filter(Draft::is_live).map(for_author)
}

/// What an author should know, though no host refuses it.
pub fn remarks(server: &Server) -> impl Iterator<Item = String> {
    pattern!(SCRIPT = r"^[A-Za-z0-9_][A-Za-z0-9_./-]*\.(?:[cm]?js|ts|py|sh|rb)$");
    // To `npx`, a name such as `chart.js` is a package.
    let runs_files = server.endpoint().first().is_some_and(|command| INTERPRETERS.contains(command));
    let is_relative = move |value: &str| value.starts_with("./") || (runs_files && SCRIPT.is_match(value));
    let remark = move |field: &Field| {
        let is_literal = field.references.is_empty() && !holds_blank(&field.value);
        let advice = match field.part {
            Part::Command | Part::Argument(0) if is_relative(&field.value) => {
                "is a relative path, and no host starts a server in its plugin's folder. Start it with ${CLAUDE_PLUGIN_ROOT}/"
            }
            _ if field.is_credential
                && is_literal
                && field.value.split(|c: char| !c.is_ascii_alphanumeric()).any(looks_random) =>
            {
                "holds a credential in clear, which goes to everyone who has the plugin"
            }
            _ => return None,
        };
        Some(format!("{}:{}: {} {advice}.", server.entry.file, server.line_of(field), field.part))
    };
    server.fields.iter().filter(|_| server.owner.scope == Scope::Plugin).filter_map(remark)
}
