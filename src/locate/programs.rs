//! Finds programs, on a PATH and where installers and version managers put them.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::paths::name_of;

/// Folders for programs under the home folder. A `*` stands for a version.
const IN_HOME: &[&str] = &[
    ".local/bin",
    ".cargo/bin",
    ".bun/bin",
    ".deno/bin",
    ".volta/bin",
    ".npm-global/bin",
    "go/bin",
    ".dotnet/tools",
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
    ".asdf/installs/*/*/bin",
    ".local/share/mise/installs/*/*/bin",
    ".pyenv/versions/*/bin",
    "Library/Python/*/bin",
    "Library/pnpm",
    ".local/share/pnpm",
    ".docker/bin",
    "scoop/shims",
    "AppData/Roaming/npm",
    "AppData/Roaming/nvm/*",
    "AppData/Roaming/Python/*/Scripts",
    "AppData/Local/nvm/*",
    "AppData/Local/Programs/Python/*",
    "AppData/Local/Programs/Python/*/Scripts",
    "AppData/Local/Microsoft/WinGet/Links",
];
/// Folders for programs under the disk's root.
const IN_ROOT: &[&str] = &[
    "opt/homebrew/bin",
    "usr/local/bin",
    "usr/bin",
    "bin",
    "home/linuxbrew/.linuxbrew/bin",
    "snap/bin",
    "Program Files/nodejs",
    "Program Files/Docker/Docker/resources/bin",
    "Windows/System32",
];

/// The folders outside a PATH that may hold a program. Of several versions, the newest comes first.
pub fn usual_folders(home: &Path, root: &Path) -> Vec<PathBuf> {
    let version = |folder: &PathBuf| -> Vec<u64> {
        let text = folder.to_string_lossy();
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
    };
    let newest_first = |(base, pattern): (&Path, &&str)| {
        let mut folders = super::expand(base, pattern);
        folders.sort_by_cached_key(|folder| std::cmp::Reverse(version(folder)));
        folders
    };
    let patterns = IN_HOME.iter().map(|it| (home, it)).chain(IN_ROOT.iter().map(|it| (root, it)));
    patterns.flat_map(newest_first).collect()
}

pub fn is_bare_name(program: &str) -> bool {
    !program.contains(std::path::is_separator)
}

/// Returns the file at `path`, on Windows with an ending added if needed, as in `npx.cmd` for `npx`. The
/// endings are fixed, because not every host passes `PATHEXT` on.
pub fn with_ending(path: &Path) -> Option<PathBuf> {
    const ENDINGS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];
    let name = name_of(path);
    let is_whole =
        !cfg!(windows) || ENDINGS.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let endings: &[&str] = if is_whole { &[""] } else { &ENDINGS };
    // The app aliases in WindowsApps are links that cannot be followed, so `is_file` misses them.
    let is_there = |file: &PathBuf| {
        file.is_file() || (cfg!(windows) && file.symlink_metadata().is_ok_and(|it| !it.is_dir()))
    };
    endings.iter().map(|ending| path.with_file_name(format!("{name}{ending}"))).find(is_there)
}

/// Finds a program in `folders`. Relative folders are skipped, since a host may start a server anywhere.
pub fn find_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let folders = folders.iter().filter(|folder| folder.is_absolute());
    folders.filter_map(|folder| with_ending(&folder.join(name))).find(|file| is_executable(file))
}

#[cfg(unix)]
pub fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|data| data.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(_: &Path) -> bool {
    true
}

/// Returns the interpreter in a script's `#!` line: a path, or the program's name after `env`.
pub fn interpreter(script: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(script)
        .ok()
        .filter(|_| cfg!(unix))?
        .take(256)
        .read_to_end(&mut head)
        .ok()?;
    let head = String::from_utf8_lossy(&head);
    let mut words =
        head.strip_prefix("#!")?.split('\n').next()?.split(' ').filter(|word| !word.is_empty());
    let first = words.next()?;
    let named = first
        .ends_with("/env")
        .then(|| words.find(|word| !word.starts_with('-') && !word.contains('=')));
    named.unwrap_or(Some(first)).map(str::to_owned)
}
