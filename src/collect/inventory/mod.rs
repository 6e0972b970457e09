//! Every server that the configs define, with whether its host starts it.

mod claude_code;
mod desktop;
mod sent;
mod unused;
pub mod variables;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDateTime;

pub use sent::sent;

use crate::base::paths::join;
use crate::base::{App, Os, Unread, files};
use crate::config::Server;
use crate::config::secrecy::{self, Secret};
use crate::config::{Document, Excerpt, Files, Insertion, Loaded};
use crate::locate::{DataFolder, Locator, Machine};
use crate::rules::Declared;
use crate::rules::hosts::{Environment, SettingsEnv};

/// The `claude_desktop_config.json` that a fix goes into.
#[derive(Debug, Clone)]
pub struct DesktopConfig {
    /// Where it was read, which for a sent file is not where the app has it.
    pub path: Option<String>,
    pub insertion: Insertion,
}

#[derive(Debug, Default)]
pub struct Inventory {
    pub declared: Declared,
    /// The variables that the servers refer to, as Claude Code sees them. Known only for the user who runs this program.
    pub environment: Option<Environment>,
    /// The hidden values of those variables, of every config that was opened, and of `wrap`'s env files.
    pub secrets: Vec<Secret>,
    /// What Claude Code's settings put over the shell's variables, each with its file.
    pub settings_env: SettingsEnv,
    /// The key under which `~/.claude.json` keeps the project, spelt as it is there.
    pub project_key: String,
    pub desktop_config: Option<DesktopConfig>,
    /// Servers that a sent settings file rejects, and whose definitions were not sent.
    pub rejected: Vec<(String, Excerpt)>,
    pub files_read: usize,
    /// Their paths on this machine.
    pub files: Vec<PathBuf>,
    /// The apps whose configs were found and read, so that a server which is in none has been removed.
    pub apps_read: Vec<App>,
    /// The servers that `~/.claude.json` has for other projects, each with that project's folder.
    pub of_other_projects: Vec<(String, String)>,
}

pub fn located(
    machine: &Machine,
    locator: &mut Locator,
    data: Option<&DataFolder>,
    os: Option<Os>,
    wanted: Option<&str>,
    unread: &mut Vec<Unread>,
) -> Inventory {
    let mut disk = Disk { edited_files: machine.edited_files.clone(), ..Disk::default() };
    let mut inventory = Inventory { declared: Declared::wanting(wanted), ..Inventory::default() };
    let elsewhere = claude_code::read(machine, locator, &mut disk, &mut inventory);
    if let Some(data) = data {
        desktop::read(machine, locator, &mut disk, data, os, &mut inventory);
    }
    // Somebody who has the server in Claude Desktop may not want it in Claude Code.
    let is_meant =
        |server: &Server| wanted.is_none_or(|name| name.eq_ignore_ascii_case(&server.name));
    if !inventory.declared.servers.iter().any(is_meant) {
        inventory.declared.append(elsewhere.unwrap_or_default());
    }
    for server in &mut inventory.declared.servers {
        server.saved = disk.saved(Path::new(&server.entry.file), machine.now);
    }
    if !disk.unread.is_empty() || !inventory.declared.refusals.is_empty() {
        // A server that seems to be gone may be in what was not read.
        inventory.apps_read.clear();
    }
    (inventory.files_read, inventory.files) = (disk.files.len(), disk.files);
    inventory.secrets.append(&mut disk.secrets);
    unread.append(&mut disk.unread);
    inventory
}

/// Configs on this machine's disks.
#[derive(Debug, Default)]
pub struct Disk {
    pub(super) edited_files: BTreeMap<PathBuf, Vec<u8>>,
    pub files: Vec<PathBuf>,
    pub unread: Vec<Unread>,
    /// The hidden values of every file that was loaded, whether or not its entries are judged.
    pub secrets: Vec<Secret>,
}

impl Files for Disk {
    fn load(&mut self, path: &Path) -> Option<Loaded> {
        self.load_aside(path).inspect(|_| self.files.push(path.to_owned()))
    }
}

impl Disk {
    fn saved(&self, path: &Path, now: NaiveDateTime) -> Option<NaiveDateTime> {
        if self.edited_files.contains_key(path) {
            Some(now)
        } else {
            files::modified(&path.metadata().ok()?)
        }
    }

    /// Loads a file that no host reads, so that it does not count as a config.
    fn load_aside(&mut self, path: &Path) -> Option<Loaded> {
        let name = path.to_string_lossy();
        let read = match self.edited_files.get(path) {
            Some(edited) => Document::read(&name, &mut edited.as_slice()),
            // Opening a named pipe would wait for ever.
            None if path.metadata().is_ok_and(|data| !data.is_file()) => {
                Err(io::Error::other("it is not a regular file"))
            }
            None => File::open(path).and_then(|mut file| Document::read(&name, &mut file)),
        };
        match read {
            Ok(document) => {
                self.secrets.extend(secrecy::secrets(&document.text));
                return Some(Arc::new(document));
            }
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) => {}
            Err(error) => self.unread.push(Unread::found(path, &error)),
        }
        None
    }
}

/// A path that another machine or a VM wrote, moved to where `mark` is here.
fn reroot(written: &str, mark: &str, here: &Path) -> Option<std::path::PathBuf> {
    Some(join(here, written.replace('\\', "/").rsplit_once(mark)?.1))
}
