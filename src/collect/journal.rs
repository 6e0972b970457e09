//! The record of each run of `mcpwhy fix`: its backups, and the faults that it mended.
//!
//! Users keep these files, so the format is fixed. `docs/fix.md` states it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;
use serde::{Deserialize, Serialize};

use super::Case;
use crate::base::time::Time;
use crate::config::difference::{self, Difference};
use crate::config::{Document, Mend, Scope, Server, secrecy};

const FORMAT: u32 = 1;
pub const FILE: &str = "run.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FixRun {
    pub format: u32,
    /// In UTC, as ISO 8601.
    pub time: String,
    pub files: Vec<PathBuf>,
    pub mends: Vec<MendedFault>,
    /// `--undo` took back what it could. The copies stay, since they hold what it could not restore.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_undone: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MendedFault {
    /// The name under which its host logs it.
    pub server: String,
    /// The file that defines it.
    pub config: String,
    /// A cause's id.
    pub cause: String,
}

impl FixRun {
    pub fn at(now: NaiveDateTime) -> FixRun {
        FixRun {
            format: FORMAT,
            time: Time::Utc(now).to_string(),
            files: Vec::new(),
            mends: Vec::new(),
            is_undone: false,
        }
    }

    pub fn read(folder: &Path) -> io::Result<FixRun> {
        let run: FixRun = serde_json::from_slice(&std::fs::read(folder.join(FILE))?)?;
        if run.format == FORMAT {
            Ok(run)
        } else {
            Err(io::Error::other("a later mcpwhy wrote it"))
        }
    }

    /// Tells each mended entry that the faults logged before this run await only a restart, as long
    /// as the entry still holds the run's edit. `versions` are those of the run's files.
    pub fn mark(&self, case: &mut Case, versions: &[Versions]) {
        let Some(time) = Time::parse(&self.time).map(Time::clock) else { return };
        let edits: Vec<(&Path, Difference)> = versions
            .iter()
            .flat_map(|it| {
                difference::between(&it.before, &it.after)
                    .into_iter()
                    .map(|difference| (&*it.file, difference))
            })
            .collect();
        let servers = &mut case.inventory.declared.servers;
        for mend in &self.mends {
            let Some(index) = servers
                .iter()
                .position(|it| it.key() == mend.server && it.entry.file == mend.config)
            else {
                continue;
            };
            let name = servers[index].name.clone();
            if !holds_edits(servers, &name, &edits) {
                continue;
            }
            // The edit may be in the user's own copy of the entry, which the logs then belong to.
            let is_copy = |server: &Server| {
                server.name == name
                    && server.owner.scope == Scope::Local
                    && edits.iter().any(|(file, _)| *file == Path::new(&server.entry.file))
            };
            let mended = servers
                .iter_mut()
                .enumerate()
                .filter(|(at, server)| *at == index || is_copy(server));
            mended.for_each(|(_, server)| {
                server.mends.push(Mend { cause: mend.cause.clone(), time })
            });
        }
    }

    /// The run's files as they were before and after it. A copy that cannot be read counts as empty.
    pub fn versions(&self, folder: &Path) -> Vec<Versions> {
        let text = |path: PathBuf| {
            File::open(path)
                .and_then(|mut file| Document::read("", &mut file))
                .map(|it| it.text)
                .unwrap_or_default()
        };
        let versions = |(index, file): (usize, &PathBuf)| {
            let [before, after] = copies(folder, index).map(text);
            Versions { file: file.clone(), before, after }
        };
        self.files.iter().enumerate().map(versions).collect()
    }
}

/// The text of one file before and after a run.
pub struct Versions {
    pub file: PathBuf,
    pub before: String,
    pub after: String,
}

/// Whether the run edited an entry of this name, and each of those edits is still in its entry.
fn holds_edits(servers: &[Server], name: &str, edits: &[(&Path, Difference)]) -> bool {
    let is_held = |(file, edit): &(&Path, Difference)| {
        let in_file =
            servers.iter().filter(|it| it.name == name && Path::new(&it.entry.file) == *file);
        in_file.filter_map(|it| it.entry.value()).any(|entry| edit.is_held_by(entry))
    };
    let mut own = edits
        .iter()
        .filter(|(_, edit)| edit.server() == Some(name) && edit.after.is_some())
        .peekable();
    own.peek().is_some() && own.all(is_held)
}

/// Where a run keeps its file with this index, as it was before and after.
pub fn copies(folder: &Path, index: usize) -> [PathBuf; 2] {
    ["before", "after"].map(|side| folder.join(format!("{index}.{side}")))
}

pub fn folder(state: &Path) -> PathBuf {
    state.join("backups")
}

/// The number and the folder of each run, oldest first.
pub fn runs(state: &Path) -> Vec<(u64, PathBuf)> {
    let entries = std::fs::read_dir(folder(state)).into_iter().flatten().flatten();
    let numbered =
        entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())));
    let mut runs: Vec<(u64, PathBuf)> = numbered.collect();
    runs.sort();
    runs
}

/// Marks the entries that earlier runs have mended, and learns the values that those runs replaced,
/// since old logs repeat old passwords.
pub fn recall(case: &mut Case, state: &Path) {
    for (_, folder) in runs(state) {
        let Ok(run) = FixRun::read(&folder) else { continue };
        let versions = run.versions(&folder);
        let texts = versions.iter().flat_map(|it| [&it.before, &it.after]);
        case.inventory.secrets.extend(texts.flat_map(|text| secrecy::secrets(text)));
        run.mark(case, &versions);
    }
}
