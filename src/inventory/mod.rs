//! Every server that the configs define, with whether its host starts it.

mod claude_code;
mod desktop;
mod sent;
mod unused;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub use sent::sent;
use serde::{Deserialize, Serialize};

use crate::config::secrecy::Secret;
use crate::config::{Declared, Document, Files, Insertion, Loaded, Spot, env_file};
use crate::hosts::{Environment, Launch};
use crate::locate::{DataFolder, Survey};
use crate::machine::{Machine, Os};
use crate::source::Unread;

/// The `claude_desktop_config.json` that a fix goes into.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DesktopConfig {
    /// Where it was read, which for a sent file is not where the app has it.
    pub path: Option<String>,
    pub insertion: Insertion,
}

#[derive(Debug, Default)]
pub struct Inventory {
    pub declared: Declared,
    /// The variables that Claude Code's servers refer to. Known only for the user who runs this program.
    pub environment: Option<Environment>,
    /// The values of those variables, of others in the settings, and of those in `wrap`'s env files.
    pub secrets: Vec<Secret>,
    pub desktop_config: Option<DesktopConfig>,
    /// Servers that a sent settings file rejects, and whose definitions were not sent.
    pub rejected: Vec<(String, Spot)>,
    pub files_read: usize,
}

pub fn located(
    machine: &Machine,
    survey: &mut Survey,
    data: Option<&DataFolder>,
    os: Option<Os>,
    unread: &mut Vec<Unread>,
) -> Inventory {
    let mut disk = Disk::default();
    let mut inventory = Inventory::default();
    claude_code::read(machine, survey, &mut disk, &mut inventory);
    if let Some(data) = data {
        desktop::read(machine, survey, &mut disk, data, os, &mut inventory);
    }
    for server in &inventory.declared.servers {
        let file = Launch::of(server)
            .wrap_option("--env-file")
            .map(|file| env_file::in_home(Path::new(file), survey.home()));
        let document = file.and_then(|file| Disk::default().load(&file));
        inventory.secrets.extend(document.iter().flat_map(|document| env_file::secrets(&document.text)));
    }
    inventory.files_read = disk.files_read;
    unread.append(&mut disk.unread);
    inventory
}

/// Configs on this machine's disks.
#[derive(Debug, Default)]
pub struct Disk {
    pub files_read: usize,
    pub unread: Vec<Unread>,
}

impl Files for Disk {
    fn load(&mut self, path: &Path) -> Option<Loaded> {
        // Opening a named pipe would wait for ever.
        let read = path.metadata().and_then(|data| match data.is_file() {
            true => Document::read(&path.to_string_lossy(), &mut File::open(path)?),
            false => Err(io::Error::other("it is not a regular file")),
        });
        match read {
            Ok(document) => {
                self.files_read += 1;
                return Some(Arc::new(document));
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
            Err(error) => self.unread.push(Unread::found(path, &error)),
        }
        None
    }
}

/// A path that another machine or a VM wrote, moved to where `mark` is here.
fn reroot(written: &str, mark: &str, here: &Path) -> Option<std::path::PathBuf> {
    Some(crate::machine::join(here, written.replace('\\', "/").rsplit_once(mark)?.1))
}
