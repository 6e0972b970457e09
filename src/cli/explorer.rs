//! A start by a double click on Windows, whose window would close before anyone could read it.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::{bundle, fix, probe, prompt};

/// Whether Explorer started this process, rather than a shell.
#[cfg(windows)]
pub fn is_parent() -> bool {
    use winsafe::{HPROCESSLIST, co};

    let Ok(mut snapshot) = HPROCESSLIST::CreateToolhelp32Snapshot(co::TH32CS::SNAPPROCESS, None)
    else {
        return false;
    };
    let processes: Vec<(u32, u32, String)> = snapshot
        .iter_processes()
        .flatten()
        .map(|entry| (entry.th32ProcessID, entry.th32ParentProcessID, entry.szExeFile()))
        .collect();
    let find = |wanted: u32| processes.iter().find(|(id, ..)| *id == wanted);
    find(std::process::id())
        .and_then(|(_, parent, _)| find(*parent))
        .is_some_and(|(.., name)| name.eq_ignore_ascii_case("explorer.exe"))
}

#[cfg(not(windows))]
pub fn is_parent() -> bool {
    false
}

/// Leads from the diagnosis to the fix, a probe and a bundle, and waits for Enter.
pub fn linger(context: Context, paths: &[PathBuf], diagnosed: Exit) {
    let Context { machine, output, .. } = context;
    let offer = |question: &str, default: bool, command: &dyn Fn() -> CommandResult| {
        let outcome = prompt::confirm(question, default).then(command).transpose();
        outcome.inspect_err(|problem| output.complain(problem)).ok().flatten()
    };
    let mut exit = diagnosed;
    if paths.is_empty() && exit == Exit::Problems {
        let fix = || fix::run(context, &fix::Arguments::default());
        exit = offer("Fix it now? Each edit is shown first.", true, &fix).unwrap_or(exit);
    }
    if paths.is_empty() && exit != Exit::Fine {
        let all = probe::Arguments { all: true, ..Default::default() };
        offer("Start your servers as Claude would, to see more?", true, &|| {
            probe::run(context, &all)
        });
    }
    let file = bundle::free_name(machine, machine.exe.parent().unwrap_or(Path::new("")));
    let arguments =
        bundle::Arguments { paths: paths.to_vec(), output: Some(file), ..Default::default() };
    offer("Write a redacted zip for support?", false, &|| bundle::run(context, &arguments));
    prompt::line("Press Enter to close:");
}
