//! Writes the edited files, all or none, with a private copy of each file from before and after.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::lock::{ClaudeCodeLock, OwnLock};
use super::{EditedFiles, undo};
use crate::base::files::{self, Replacement};
use crate::collect::journal::{self, FixRun};

const RUNS_KEPT: usize = 10;

/// The places that a run of `fix` shares with other processes.
#[derive(Clone, Copy)]
pub struct Store<'a> {
    /// mcpwhy's own folder.
    pub state: &'a Path,
    /// `~/.claude.json`, which Claude Code rewrites all the time.
    pub global_config: &'a Path,
}

impl Store<'_> {
    pub(super) fn lock_out_other_runs(self) -> Result<OwnLock, String> {
        OwnLock::take(self.state).map_err(about(self.state))
    }

    /// Takes Claude Code's lock, if its config is among `files`.
    pub(super) fn lock_out_claude_code(
        self,
        files: &[PathBuf],
    ) -> Result<Option<ClaudeCodeLock>, String> {
        let config = files.iter().find(|file| *file == self.global_config);
        config.map(|config| ClaudeCodeLock::take(config).map_err(about(config))).transpose()
    }
}

/// Puts a file's name before an error.
pub(super) fn about(file: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", file.display())
}

/// An error says whether a file has changed.
pub fn write(edited_files: &mut EditedFiles, run: &mut FixRun, store: Store) -> Result<(), String> {
    let unchanged = |problem| format!("{problem}; nothing was changed");
    run.files = edited_files.paths().map(Path::to_owned).collect();
    let _own_lock = store.lock_out_other_runs().map_err(unchanged)?;
    let _claude_codes_lock = store.lock_out_claude_code(&run.files).map_err(unchanged)?;
    edited_files.reread(store.global_config).map_err(unchanged)?;

    edited_files.paths().for_each(files::remove_leftovers);

    let earlier = journal::runs(store.state);
    let number = earlier.last().map_or(1, |(number, _)| number.saturating_add(1));
    let folder = journal::folder(store.state).join(number.to_string());
    // All that takes room on the disk is done before any config changes.
    let saved = save(edited_files, run, &folder).map_err(about(&folder));
    let prepare_one =
        |(file, edited): (&PathBuf, &super::edited::EditedFile)| prepare(file, &edited.bytes());
    let prepared: Result<Vec<Replacement>, String> =
        saved.and_then(|()| edited_files.0.iter().map(prepare_one).collect());
    let replacements =
        prepared.inspect_err(|_| _ = fs::remove_dir_all(&folder)).map_err(unchanged)?;
    for (file, replacement) in edited_files.paths().zip(replacements) {
        if let Err(problem) = replacement.put_in_place().map_err(about(file)) {
            return Err(match undo::Reversal::of(&folder).and_then(undo::Reversal::write) {
                Ok(outcome) if outcome.kept.is_empty() => unchanged(problem),
                _ => format!(
                    "{problem}; other files have changed, and the old ones are in {}",
                    folder.display()
                ),
            });
        }
    }
    earlier.iter().rev().skip(RUNS_KEPT - 1).for_each(|(_, old)| _ = fs::remove_dir_all(old));
    Ok(())
}

pub(super) fn prepare(file: &Path, bytes: &[u8]) -> Result<Replacement, String> {
    let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| Replacement::prepare(file, bytes)).map_err(about(file))
}

/// The record comes last, so a folder without one is of a run that changed nothing.
fn save(edited_files: &EditedFiles, run: &FixRun, folder: &Path) -> io::Result<()> {
    files::create_private_folder(folder)?;
    for (index, edited) in edited_files.0.values().enumerate() {
        let [before, after] = journal::copies(folder, index);
        if let Some(original) = &edited.original {
            files::create(&before, original)?;
        }
        files::create(&after, &edited.bytes())?;
    }
    files::create(&folder.join(journal::FILE), &serde_json::to_vec_pretty(run)?)
}
