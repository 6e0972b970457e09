//! A start by a double click on Windows, whose window would close before anyone could read it.

use std::path::Path;

use super::args::Cli;
use super::output::Output;
use super::save;
use crate::machine::Machine;

/// Whether Explorer started this process, rather than a shell.
#[cfg(windows)]
pub fn is_parent() -> bool {
    use winsafe::{HPROCESSLIST, co};

    let Ok(mut snapshot) = HPROCESSLIST::CreateToolhelp32Snapshot(co::TH32CS::SNAPPROCESS, None) else {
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

/// Offers a bundle, and waits for Enter.
pub fn linger(cli: &Cli, machine: &Machine, output: &Output) {
    let ask = |question: &str| {
        let mut answer = String::new();
        let _ = output.print(question);
        let _ = std::io::stdin().read_line(&mut answer);
        answer.trim().to_ascii_lowercase()
    };
    if ask("\nTo write a redacted zip for support, type y and press Enter. To close, press Enter: ")
        .starts_with('y')
    {
        let file = save::free_name(machine, machine.exe.parent().unwrap_or(Path::new("")));
        if let Err(problem) = save::bundle(machine, &cli.common, &cli.paths, Some(&file), false, output) {
            output.complain(&problem);
        }
        ask("\nPress Enter to close: ");
    }
}
