//! Hands over to the server.

use std::ffi::{OsStr, OsString};
use std::io;
use std::process::Command;

use crate::config::env_file::Values;
use crate::machine::Machine;

/// Becomes the server, so its process id, signals and exit code are the server's own.
#[cfg(unix)]
pub fn launch(_: &Machine, program: &OsStr, arguments: &[OsString], changes: &Values) -> io::Error {
    std::os::unix::process::CommandExt::exec(Command::new(program).args(arguments).envs(changes))
}

/// Windows has no `exec`. The server runs as a child, in a job that ends when this process does.
#[cfg(windows)]
pub fn launch(machine: &Machine, program: &OsStr, arguments: &[OsString], changes: &Values) -> io::Error {
    let mut limits = win32job::ExtendedLimitInfo::new();
    limits.limit_kill_on_job_close();
    // Where no job can be had, the server is still worth starting.
    if let Ok(job) = win32job::Job::create_with_limit_info(&limits)
        && job.assign_current_process().is_ok()
    {
        // Closing the job would end this process too, before it could report a failed launch.
        job.into_handle();
    }
    match Command::new(resolve(machine, program)).args(arguments).envs(changes).status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Finds `npx.cmd` for `npx`. `PATHEXT` is not among the variables that every host passes on, and the working
/// folder is not searched, since a host may start a server anywhere.
#[cfg(windows)]
fn resolve(machine: &Machine, program: &OsStr) -> std::path::PathBuf {
    use std::path::{Path, PathBuf};
    const EXTENSIONS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

    let name = program.to_string_lossy().to_ascii_lowercase();
    let endings: &[&str] =
        if EXTENSIONS.iter().any(|extension| name.ends_with(extension)) { &[""] } else { &EXTENSIONS };
    let folders: Vec<PathBuf> = match Path::new(program).components().count() {
        1 => std::env::split_paths(machine.var("PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute())
            .collect(),
        _ => vec![PathBuf::new()],
    };
    let candidates = folders.iter().flat_map(|folder| {
        endings.iter().map(move |ending| folder.join([program, OsStr::new(ending)].join(OsStr::new(""))))
    });
    candidates.into_iter().find(|path| path.is_file()).unwrap_or_else(|| program.into())
}
