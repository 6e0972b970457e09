//! Which of a machine's servers a probe is about.

use std::path::Path;

use crate::base::{App, text};
use crate::collect::Case;
use crate::config::{Server, Status};
use crate::correlate::servers_called;
use crate::rules::hosts::{Host, claude_code};

const SUGGESTED_NAMES: usize = 12;

/// Leaves only the wanted servers in the case. No name means all.
pub fn choose(case: &mut Case, names: &[&str], host: Option<Host>) -> Result<(), String> {
    let mut chosen: Vec<Server> = Vec::new();
    if names.is_empty() {
        let all = case
            .inventory
            .declared
            .servers
            .iter()
            .filter(|it| it.standing.status != Status::Shadowed);
        chosen.extend(of_host(all.collect(), host).into_iter().cloned());
    } else {
        for name in text::distinct(names.iter()) {
            chosen.extend(named(case, name, host)?.into_iter().cloned());
        }
        // A file's flaw is why its entries are invalid, and a manifest's is why its plugin is not loaded.
        let is_unread_in = |file: &str| {
            let is_in_plugin = |server: &Server| {
                server.owner.plugin().is_some_and(|it| Path::new(file).starts_with(&it.folder))
            };
            chosen.iter().any(|it| !it.starts() && (it.entry.file == file || is_in_plugin(it)))
        };
        case.inventory.declared.flaws.retain(|(_, flaw)| is_unread_in(&flaw.excerpt.file));
        case.inventory.rejected.clear();
    }
    if chosen.is_empty() && case.inventory.declared.flaws.is_empty() {
        return Err("there is no server to probe".to_owned());
    }
    for server in &mut chosen {
        server.owner.app = host.map(Host::app).or(server.owner.app);
    }
    case.inventory.declared.servers = chosen;
    Ok(())
}

/// The host's own. Where it has none, it is to try another host's.
fn of_host(servers: Vec<&Server>, host: Option<Host>) -> Vec<&Server> {
    let is_own = |server: &&Server| host.is_none_or(|host| server.owner.app == Some(host.app()));
    let own: Vec<&Server> = servers.iter().copied().filter(is_own).collect();
    if own.is_empty() { servers } else { own }
}

fn named<'a>(case: &'a Case, name: &str, host: Option<Host>) -> Result<Vec<&'a Server>, String> {
    let mut found = of_host(servers_called(&case.inventory.declared, Some(name)), host);
    if found.iter().any(|server| server.starts()) {
        found.retain(|server| server.starts());
    }
    let apps = text::distinct(found.iter().filter_map(|server| server.owner.app).map(App::label));
    match apps.len() {
        0 => Err(unknown(case, name)),
        1 => Ok(found),
        _ => Err(format!("{} each define {name}; choose one with --host", text::list(apps))),
    }
}

fn unknown(case: &Case, name: &str) -> String {
    let declared = &case.inventory.declared;
    let names = text::distinct(declared.servers.iter().map(|server| server.name.as_str()));
    let names = text::nearest(names, name, SUGGESTED_NAMES);
    if claude_code::is_hosted(name) {
        format!(
            "{name} is a hosted connector, which is reached from Anthropic's cloud and cannot be probed from here"
        )
    } else if Path::new(name).exists() {
        format!(
            "{name}: probe takes a server's name, and never starts what is in a PATH; for your own plugin, use --plugin"
        )
    } else if names.is_empty() || !declared.flaws.is_empty() {
        format!("no config that can be read defines a server {name}; run mcpwhy to see why")
    } else {
        format!("there is no server {name}; the nearest names are {}", text::list(names))
    }
}
