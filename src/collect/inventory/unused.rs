//! Sent configs that no host reads, and that must not be judged as live.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::Omission;
use crate::base::paths::name_of;
use crate::base::text::pattern;
use crate::rules::hosts::desktop::CONFIG_FILE;

/// Each such config, with the reason.
pub fn among(configs: &[&PathBuf], newest_log: Option<&str>) -> Vec<(PathBuf, Omission)> {
    // People also make a copy in order to send it, so one is set aside only where its original came too.
    let originals: BTreeSet<String> =
        configs.iter().filter(|config| !is_backup(config)).map(|config| name_of(config)).collect();
    let has_original = |copy: &Path| {
        let name = name_of(copy);
        originals.iter().any(|original| name.starts_with(original.trim_end_matches(".json")))
    };
    let home_of = |config: &Path, folder: &str| {
        let path = config.to_string_lossy().replace('\\', "/");
        Some(path.split_once(folder).filter(|_| path.ends_with(CONFIG_FILE))?.0.to_owned())
    };
    // Only the classic install keeps its logs beside its config.
    let is_classic =
        newest_log.is_some_and(|log| log.replace('\\', "/").contains("AppData/Roaming/"));
    let (live, left) = if is_classic {
        ("AppData/Roaming/", "AppData/Local/")
    } else {
        ("AppData/Local/", "AppData/Roaming/")
    };
    let homes: Vec<String> = configs.iter().filter_map(|config| home_of(config, live)).collect();
    let unused = |config: &&PathBuf| {
        let reason = if is_backup(config) && has_original(config) {
            Omission::Backup
        } else if newest_log.is_some()
            && home_of(config, left).is_some_and(|home| homes.contains(&home))
        {
            Omission::OtherInstall
        } else {
            return None;
        };
        Some(((*config).clone(), reason))
    };
    configs.iter().filter_map(unused).collect()
}

/// The names that people, Explorer and Finder give to a copy.
fn is_backup(config: &Path) -> bool {
    pattern!(
        BACKUP = r"(?:^|[ ._-])(?:bak|backup|old|orig|copy|kopie|copie|copia|cópia|копия)(?:$|[ 0-9._-])|コピー|복사본|副本|~$"
    );
    BACKUP.is_match(&name_of(config).to_lowercase())
}
