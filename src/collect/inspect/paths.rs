//! Whether the script and the folders among an entry's arguments are there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::scripts;
use crate::base::files;
use crate::base::paths::join;
use crate::base::text::pattern;
use crate::config::runner::{self, Runner, WordKind};
use crate::config::{DiskFact, FactKind, Scope, Server, references};
use crate::locate::programs::with_ending;
use crate::rules::hosts::{Host, LaunchPlan, Surroundings};

pub fn look(server: &Server, plan: &LaunchPlan, around: &Surroundings) -> Vec<DiskFact> {
    let words = plan.words();
    let (mut disk_facts, mut folder) = (Vec::new(), plan.folder.clone());
    for (index, kind) in runner::kinds_on_this_disk(&words).into_iter().enumerate().skip(1) {
        let (flag, word) =
            match words[index].split_once('=').filter(|(flag, _)| flag.starts_with("--")) {
                Some(joined) => joined,
                None => (words[index - 1], words[index]),
            };
        let kind = match kind {
            _ if !references(word).is_empty() => continue,
            WordKind::Script if runner::is_script_file(word) => FactKind::ScriptMissing,
            WordKind::Folder => FactKind::FolderMissing,
            WordKind::Flag if flag == "--directory" && word != words[index] => {
                FactKind::FolderMissing
            }
            WordKind::Value if is_input_path(flag, word, &around.home) => FactKind::PathMissing,
            _ => continue,
        };
        let path = folder.join(word);
        // Whether a server takes such a list is not known.
        if !path.exists() && !word.split(',').all(|item| folder.join(item).exists()) {
            let meant = meant_by(word, server, around)
                .filter(|path| path.exists())
                .or_else(|| in_this_home(word, &around.home))
                .or_else(|| (kind == FactKind::ScriptMissing).then(|| scripts::meant_by(&path))?);
            let fact = match config_folder(server).filter(|above| {
                kind == FactKind::ScriptMissing
                    && folder == plan.folder
                    && above.join(word).exists()
            }) {
                Some(above) => DiskFact::new(FactKind::BesideConfig, word).found_at(Some(above)),
                None => DiskFact::new(kind, word).found_at(meant.as_deref()),
            };
            let folder_changed =
                path.ancestors().find_map(|above| files::modified(&above.metadata().ok()?));
            disk_facts.push(DiskFact { argument: Some(index - 1), folder_changed, ..fact });
            if kind == FactKind::FolderMissing {
                break;
            }
        } else if kind == FactKind::FolderMissing && flag != "--project" {
            folder = path;
        }
    }
    disk_facts
}

fn config_folder(server: &Server) -> Option<&Path> {
    Path::new(&server.entry.file).parent().filter(|_| server.owner.scope == Scope::Project)
}

/// A full path to a folder or a settings file, and not a route or something that the server writes.
fn is_input_path(flag: &str, word: &str, home: &Path) -> bool {
    pattern!(
        OTHER_FLAG = r"(?i)^-.*(?:out|log|db|database|cache|te?mp|data|stor|state|session|save|download|profile|endpoint|route|url|base|prefix|exclude|ignore|remote|sock)"
    );
    pattern!(
        ROOTED =
            r"^(?:~|/(?:Users|home|Volumes|mnt|media|opt|srv|etc|var|usr)|[A-Za-z]:)[/\\][^*?]*$"
    );
    let ending = Path::new(word).extension().map(|ending| ending.to_string_lossy().to_lowercase());
    (ROOTED.is_match(word)
        || (Path::new(word).starts_with(home)
            && home.parent().is_some()
            && !word.contains(['*', '?'])))
        && !OTHER_FLAG.is_match(flag)
        && ending
            .is_none_or(|ending| ["json", "yaml", "yml", "toml", "pem", "env"].contains(&&*ending))
}

/// Where a path that starts with `~`, or that counts on the entry's `cwd`, was meant to lead.
fn meant_by(word: &str, server: &Server, around: &Surroundings) -> Option<PathBuf> {
    let from_home =
        |path: &str| Some(join(&around.home, &path.strip_prefix('~')?.replace('\\', "/")));
    from_home(word).or_else(|| {
        let cwd = server.entry.value()?.text("cwd")?;
        let base = from_home(&cwd).unwrap_or_else(|| join(&around.project, "").join(cwd));
        Some(join(&base, word)).filter(|_| Path::new(word).is_relative())
    })
}

/// A Python beside the script or in the project that has one of `modules`.
pub fn virtual_environment(
    server: &Server,
    plan: &LaunchPlan,
    around: &Surroundings,
    modules: &BTreeSet<String>,
) -> Option<DiskFact> {
    server.runner().filter(|runner| *runner == Runner::Python)?;
    let words = plan.words();
    let kinds = runner::kinds_on_this_disk(&words);
    let script = kinds
        .iter()
        .position(|kind| *kind == WordKind::Script)
        .map(|at| plan.folder.join(words[at]));
    let above = script.iter().flat_map(|script| script.ancestors().skip(1).take(3));
    let folders = above.chain((plan.host == Host::ClaudeCode).then_some(&*around.project));
    let mut candidates =
        folders.flat_map(|folder| [".venv", "venv", "env"].map(|name| folder.join(name)));
    candidates.find_map(|venv| {
        let python =
            ["bin/python", "Scripts/python"].iter().find_map(|it| with_ending(&join(&venv, it)))?;
        let module = modules.iter().find(|module| has_module(&venv, module))?;
        (Path::new(words[0]).parent() != python.parent())
            .then(|| DiskFact::new(FactKind::ModuleIn, module).found_at(Some(&python)))
    })
}

fn has_module(venv: &Path, module: &str) -> bool {
    let top = module.split('.').next().unwrap_or(module);
    let libraries = ["lib/python*/site-packages", "Lib/site-packages"]
        .iter()
        .flat_map(|it| crate::locate::expand(venv, it));
    let mut places =
        libraries.flat_map(|library| [library.join(top), library.join(format!("{top}.py"))]);
    runner::is_identifier(top) && places.any(|place| place.exists())
}

/// The same path under this user's home folder, for one that another machine's config has.
fn in_this_home(word: &str, home: &Path) -> Option<PathBuf> {
    pattern!(IN_A_HOME = r"^(?:/Users|/home|[A-Za-z]:[/\\]Users)[/\\][^/\\]+[/\\](.+)");
    Some(join(home, &IN_A_HOME.captures(word)?[1].replace('\\', "/"))).filter(|path| path.exists())
}
