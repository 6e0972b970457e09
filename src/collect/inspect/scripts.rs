//! Where the script is that an entry was meant to name.

use std::path::{Path, PathBuf};

use crate::base::paths::join;
use crate::collect::inventory::Disk;
use crate::config::runner::is_script_file;
use crate::config::{Files, Json};

/// How many folders above a script its project's package.json is looked for.
const HEIGHT: usize = 3;

/// The script that the project's package.json names, or else the only file of that name in a neighbouring folder.
pub fn meant_by(missing: &Path) -> Option<PathBuf> {
    let project = missing
        .ancestors()
        .skip(1)
        .take(HEIGHT)
        .find(|folder| folder.join("package.json").is_file())?;
    named_in_manifest(project).or_else(|| {
        let folders = std::fs::read_dir(project).ok()?.flatten().map(|entry| entry.path());
        let mut namesakes = folders
            .filter(|it| !it.ends_with("node_modules") && !it.ends_with("test"))
            .filter_map(|folder| Some(folder.join(missing.file_name()?)))
            .filter(|file| file.is_file());
        namesakes.next().filter(|_| namesakes.next().is_none())
    })
}

fn named_in_manifest(project: &Path) -> Option<PathBuf> {
    let document = Disk::default().load(&project.join("package.json"))?;
    let manifest = Json::parse(&document.text).ok()?;
    let programs = manifest.members_of("bin");
    let only_program = manifest
        .text("bin")
        .or_else(|| programs.first().filter(|_| programs.len() == 1)?.value.string());
    let started = manifest
        .get("scripts")
        .and_then(|scripts| Some(scripts.text("start")?.strip_prefix("node ")?.to_owned()));
    let names = [only_program, started, manifest.text("main")].into_iter().flatten();
    names
        .filter(|name| is_script_file(name) && !name.contains(".."))
        .map(|name| join(project, name.trim_start_matches("./")))
        .find(|file| file.is_file())
}
