//! Starts the servers of a case, a few at a time.

use crate::base::{App, threads};
use crate::collect::{Case, Caveat, Probe, Probed, inspect};
use crate::config::{Server, Status};
use crate::correlate::{Assessment, Diagnosis, Filter};
use crate::launch::probe::{self, Options};
use crate::report::redact::Redactor;
use crate::report::steps;
use crate::rules::hosts::Host;
use crate::scan::Summary;

/// Servers that are probed at one time.
const AT_ONCE: usize = 4;

/// Replaces the case's logs with what the servers do now. `print` gets each step as it ends.
pub fn start_all(
    case: &mut Case,
    host: Option<Host>,
    options: &Options,
    redactor: &Redactor,
    print: &(dyn Fn(&str) + Sync),
) -> Result<(), String> {
    case.logs = Summary::default();
    (case.unread, case.other_projects) = (Vec::new(), Vec::new());
    case.probe = Some(Probe { host, servers: Vec::new() });
    let is_launched = |each: &&Assessment| {
        each.outlook().is_some_and(|it| matches!(it.status, Status::Starts | Status::Fails))
    };
    let predicted = Diagnosis::of(case, &Filter::default()).assessments;
    let launched: Vec<&Server> =
        predicted.iter().filter(is_launched).filter_map(|each| each.subject.definition).collect();
    let servers = &case.inventory.declared.servers;
    let around = &case.local.as_ref().ok_or("this user has no home folder")?.around;
    let results = threads::fold(servers, AT_ONCE, |results: &mut Vec<_>, server| {
        let host = host.unwrap_or(Host::of(server.owner.app.unwrap_or(App::ClaudeCode)));
        let is_here = case.machine.os_of(Some(host.app())).is_none_or(|os| os == around.os);
        let result = if !is_here || !launched.iter().any(|it| std::ptr::eq(*it, server)) {
            let mut probed = Probed::new(server);
            probed.caveats.push(if is_here { Caveat::NotStarted } else { Caveat::OtherSystem });
            (probed, Summary::default())
        } else {
            // Several servers' steps would mix, so each one's wait for its end.
            let held = std::cell::RefCell::new(String::new());
            let tell = |text: &str| {
                if servers.len() == 1 { print(text) } else { held.borrow_mut().push_str(text) }
            };
            tell(&steps::heading(server, host, redactor));
            let result =
                probe::probe(server, host, around, options, &|step| tell(&steps::line(step)));
            print(&(held.take() + "\n"));
            result
        };
        results.push(result);
    });
    let (servers, logs): (Vec<Probed>, Vec<Summary>) = results.into_iter().flatten().unzip();
    logs.into_iter().for_each(|logs| case.logs.merge(logs));
    case.probe = Some(Probe { host, servers });
    inspect(case, host);
    Ok(())
}
