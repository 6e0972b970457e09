//! Gathers a [`Case`]: locates or opens the files, scans the logs, and reads the configs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::case::{Case, Facts, Origin, Target};
use crate::events::{Launcher, Summary};
use crate::hosts::claude_code;
use crate::inventory::{self, Inventory};
use crate::locate::Survey;
use crate::machine::{Machine, Os};
use crate::source::{self, Haul, Unread};

/// Of a ticket's files, so many are enough to tell the sender's system by.
const SAMPLED_PATHS: usize = 100;

/// Which logs to scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    AllLogs,
    /// Enough to tell the live folders from stale ones.
    DesktopLogs,
}

pub fn collect(machine: &Machine, target: &Target, reach: Reach, threads: usize) -> Case {
    let mut case = match target {
        Target::ThisMachine => located(machine, Survey::of_machine(machine), reach, threads),
        Target::Home(home) => located(machine, Survey::of_home(machine, home), reach, threads),
        Target::Paths(paths) => sent(machine, paths, threads),
    };
    let refusals = std::mem::take(&mut case.inventory.declared.refusals);
    case.unread.extend(refusals.into_iter().map(|(file, reason)| Unread::partly(&file, reason)));
    case.unread.sort();
    case.unread.dedup();
    case
}

fn located(machine: &Machine, mut survey: Survey, reach: Reach, threads: usize) -> Case {
    let mut files = survey.desktop_logs();
    let (project_logs, debug_logs) = survey.claude_code_logs();
    let records = survey.wrap_records();
    if reach == Reach::AllLogs {
        files.extend(project_logs.into_iter().chain(records));
    }
    let Haul { mut logs, mut unread, .. } = source::read_logs(&files, threads);
    let data = survey.choose_live(&logs);
    let desktop_os =
        logs.app_starts.iter().rev().find_map(|start| start.os).or(data.as_ref().map(|data| data.os));
    let inventory = inventory::located(machine, &mut survey, data.as_ref(), desktop_os, &mut unread);
    if reach == Reach::AllLogs {
        add_debug_logs(&mut logs, &debug_logs, &inventory, threads, &mut unread);
    }
    let own = machine.profile.as_ref().filter(|_| survey.is_own);
    let facts = Facts {
        origin: Origin::Located,
        os: own.map(|profile| profile.os).or(survey.layout_found()).or(logs.os()),
        desktop_os: desktop_os.or(survey.layout_found()),
        collected_at: machine.now,
        offset: logs.offset().or_else(|| own.map(|_| machine.offset())),
    };
    let local = own.map(|profile| (machine.exe.clone(), profile.home.clone()));
    unread.append(&mut survey.unread);
    Case {
        facts,
        inventory,
        logs,
        places: survey.places,
        unread,
        tallies: Vec::new(),
        local,
        now: machine.now,
    }
}

/// Debug logs of all projects share a folder. This project's are those of the sessions in its own logs. Of the
/// others, only what concerns a server that never got as far as a log of its own is taken.
fn add_debug_logs(
    logs: &mut Summary,
    files: &[PathBuf],
    inventory: &Inventory,
    threads: usize,
    unread: &mut Vec<Unread>,
) {
    let sessions: BTreeSet<&str> = logs.files.iter().filter_map(|file| file.session.as_deref()).collect();
    let is_ours =
        |file: &PathBuf| file.file_stem().is_some_and(|stem| sessions.contains(&*stem.to_string_lossy()));
    let (ours, others): (Vec<PathBuf>, Vec<PathBuf>) = files.iter().cloned().partition(is_ours);
    let (ours, mut others) = (source::read_logs(&ours, threads), source::read_logs(&others, threads));

    let has_log = |name: &str| {
        let mut of_code = logs.tracks.keys().filter(|key| key.launcher == Launcher::Code);
        of_code.any(|key| key.server.as_ref().is_some_and(|folder| claude_code::is_slug_of(folder, name)))
    };
    let unlogged: Vec<_> =
        inventory.declared.servers.iter().filter(|server| !has_log(&server.key())).collect();
    others.logs.tracks.retain(|key, track| match &key.server {
        Some(name) => unlogged.iter().any(|server| server.name == *name && server.owner.app == key.app()),
        None => {
            let names: Vec<&String> = track.faults.values().flat_map(|fault| &fault.names).collect();
            unlogged.iter().any(|server| names.iter().any(|name| server.refers_to(name)))
        }
    });
    for mut haul in [ours, others] {
        logs.merge(haul.logs);
        unread.append(&mut haul.unread);
    }
}

fn sent(machine: &Machine, paths: &[PathBuf], threads: usize) -> Case {
    let Haul { logs, configs, mut pasted, mut unread, mut bundle, .. } = source::read_paths(paths, threads);
    let from_path = |path: &Path| {
        // The folders above a given path are this machine's, and say nothing of the sender's.
        let inner = paths.iter().find_map(|given| path.strip_prefix(given).ok())?;
        Os::from_paths(&format!("/{}", inner.display().to_string().replace('\\', "/")))
    };
    let from_files = || {
        let by_log = logs.files.iter().take(SAMPLED_PATHS).find_map(|file| from_path(Path::new(&*file.name)));
        by_log.or_else(|| {
            configs.values().find_map(|config| Os::from_paths(crate::words::start_of(&config.text, 1 << 16)))
        })
    };
    let os = logs.os().or_else(from_files);
    let dated = logs.files.iter().filter_map(|file| Some((file.newest?.clock(), &*file.name)));
    let mut inventory = inventory::sent(configs, os, dated.max().map(|(_, name)| name));
    if logs.tracks.values().any(|track| track.latest().is_some()) {
        // A host launched a server, so it could read the real file. The pasted copy was broken on the way.
        pasted.flaws.clear();
    }
    inventory.declared.append(pasted);
    let facts =
        Facts { origin: Origin::Sent, os, desktop_os: os, collected_at: machine.now, offset: logs.offset() };
    let mut case = Case {
        facts,
        inventory,
        logs,
        places: Vec::new(),
        unread: Vec::new(),
        tallies: Vec::new(),
        local: None,
        now: machine.now,
    };
    bundle.restore(&mut case, &mut unread);
    case.unread.append(&mut unread);
    case
}
