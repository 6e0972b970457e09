//! Looks at the user's own machine for what each entry needs. It reads, and runs nothing.

mod paths;
mod program;
mod scripts;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::Case;
use crate::base::App;
use crate::config::{DiskFact, FactKind, Scope, Server, Shape};
use crate::locate::programs::usual_folders;
use crate::rules::causes::{Cause, Detail};
use crate::rules::hosts::{Host, LaunchPlan, SetBy, Surroundings, proxy_for};
use crate::scan::Summary;

/// `host` replaces each entry's own.
pub fn inspect(case: &mut Case, host: Option<Host>) {
    let Some(local) = &case.local else { return };
    let around = &local.around;
    let elsewhere = LazyCell::new(|| {
        let shell = std::env::split_paths(around.in_shell("PATH").unwrap_or_default());
        shell.chain(usual_folders(&around.home, &local.root)).collect::<Vec<_>>()
    });
    let modules = missed_modules(&case.logs);
    for server in case.inventory.declared.servers.iter_mut().filter(|server| server.starts()) {
        // Under WSL, Claude Desktop's entries are about Windows.
        let app = server.owner.app.unwrap_or(App::ClaudeCode);
        if case.machine.os_of(Some(app)).is_some_and(|os| os != around.os) {
            continue;
        }
        let plan = LaunchPlan::new(server, host.unwrap_or(Host::of(app)), around);
        // An extension's `node` is Claude Desktop's own.
        let has_own_program = server.owner.scope != Scope::Extension;
        let mut disk_facts =
            if has_own_program { program::look(&plan, &|| &elsewhere) } else { Vec::new() };
        disk_facts.extend(paths::look(server, &plan, around));
        disk_facts.extend(paths::virtual_environment(server, &plan, around, &modules));
        disk_facts.extend(in_variables(server, &plan, around));
        // This one is from the settings, which are not read again here.
        disk_facts.extend(server.disk_fact(FactKind::ToolsDenied).cloned());
        server.disk_facts = disk_facts;
    }
    let named =
        case.logs.server_logs.values().flat_map(|log| &log.faults).flat_map(|fault| &fault.names);
    let in_shell = named.filter_map(|name| Some((name.clone(), Shape::of(around.in_shell(name)?))));
    if let Some(environment) = &mut case.inventory.environment {
        in_shell.for_each(|(name, shape)| _ = environment.entry(name).or_insert(shape));
    }
}

fn missed_modules(logs: &Summary) -> BTreeSet<String> {
    let faults = logs.server_logs.values().flat_map(|log| &log.faults);
    let missing = faults.filter(|fault| fault.cause == Cause::ModuleNotFound);
    missing
        .filter_map(|fault| Some(fault.details.get(&Detail::Module)?.text()?.to_owned()))
        .collect()
}

fn in_variables(server: &Server, plan: &LaunchPlan, around: &Surroundings) -> Vec<DiskFact> {
    if plan.host != Host::ClaudeCode {
        return Vec::new();
    }
    let overridden = |name: &String| {
        let SetBy { value, file } = around.settings.get(name)?;
        let fact =
            DiskFact { found: Some(file.clone()), ..DiskFact::new(FactKind::Overridden, name) };
        (around.in_shell(name)? != value).then_some(fact)
    };
    let names = server.references().map(|reference| &reference.name);
    let proxy = plan.url().and_then(|url| proxy_for(url, |name| plan.variable(name)));
    names
        .filter_map(overridden)
        .chain(proxy.map(|(name, _)| DiskFact::new(FactKind::Proxied, name)))
        .collect()
}
