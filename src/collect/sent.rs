//! The case that some files give, which somebody chose and may have edited.

use std::path::{Path, PathBuf};

use super::inputs::{self, Inputs};
use super::{Case, MachineInfo, Origin, ScanOptions, inventory};
use crate::base::{Os, text};
use crate::locate::Machine;

/// Of a ticket's files, so many are enough to tell the sender's system by.
const SAMPLED_PATHS: usize = 100;

pub fn case(machine: &Machine, paths: &[PathBuf], options: ScanOptions) -> Case {
    let Inputs { logs, configs, mut pasted, mut secrets, unread, bundle, .. } =
        inputs::read_paths(paths, options);
    let from_path = |path: &Path| {
        // The folders above a given path are this machine's, and say nothing of the sender's.
        let inner = paths.iter().find_map(|given| path.strip_prefix(given).ok())?;
        Os::from_paths(&format!("/{}", inner.display().to_string().replace('\\', "/")))
    };
    let from_files = || {
        let by_log = logs
            .files
            .iter()
            .take(SAMPLED_PATHS)
            .find_map(|file| from_path(Path::new(&*file.name)));
        by_log.or_else(|| {
            configs
                .values()
                .find_map(|config| Os::from_paths(text::start_of(&config.text, 1 << 16)))
        })
    };
    let os = logs.os().or_else(from_files);
    let dated = logs.files.iter().filter_map(|file| Some((file.newest?.clock(), &*file.name)));
    let mut inventory =
        inventory::sent(configs, os, dated.max().map(|(_, name)| name), options.wanted);
    if logs.server_logs.values().any(|server_log| server_log.latest().is_some()) {
        // A host launched a server, so it could read the real file. The pasted copy was broken on the way.
        pasted.flaws.clear();
    }
    inventory.declared.append(pasted);
    inventory.secrets.append(&mut secrets);
    let info = MachineInfo {
        origin: Origin::Sent,
        os,
        desktop_os: os,
        collected_at: machine.now,
        offset: logs.offset(),
    };
    let mut case = Case { unread, ..Case::new(info, inventory, logs) };
    bundle.restore(&mut case);
    case.with_refusals()
}
