//! Takes back the last run's edits wherever they still stand, whatever else has changed since.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::backup::{Store, about, prepare};
use super::edited::{EditedFile, FileEdit, read_if_there};
use crate::base::files;
use crate::collect::journal::{self, FixRun, Versions};
use crate::config::Json;
use crate::config::difference::{self, Difference, is_same};
use crate::config::edit::{Edit, find};

/// What becomes of a file of the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Undone {
    /// Nothing else has written to it, so its old bytes return.
    Restored,
    /// The run made it, and nothing else has written to it.
    Removed,
    /// The run's edits are taken out, and what others have written since stays.
    Reverted,
}

/// An edit that cannot be taken back, since its place has changed again.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kept {
    pub file: PathBuf,
    /// The server whose entry it is in.
    pub server: Option<String>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub undone: Vec<(PathBuf, Undone)>,
    pub kept: BTreeSet<Kept>,
    /// The folder of the run's copies.
    pub folder: PathBuf,
}

/// The undoing of one run, worked out and not yet written.
pub struct Reversal {
    run: FixRun,
    /// The new bytes of each file in `outcome.undone`. One that is removed has none.
    contents: Vec<Option<Vec<u8>>>,
    pub outcome: Outcome,
}

/// The folder of the last run that changed something and has not been undone.
pub fn last_run(state: &Path) -> Option<PathBuf> {
    let is_open = |folder: &PathBuf| {
        folder.join(journal::FILE).exists() && !FixRun::read(folder).is_ok_and(|run| run.is_undone)
    };
    journal::runs(state).into_iter().map(|(_, folder)| folder).rfind(is_open)
}

/// Nothing where there is no run to undo.
pub fn undo_last_run(store: Store) -> Result<Option<Outcome>, String> {
    let _own_lock = store.lock_out_other_runs()?;
    let Some(folder) = last_run(store.state) else { return Ok(None) };
    let _claude_codes_lock =
        store.lock_out_claude_code(&FixRun::read(&folder).map_err(about(&folder))?.files)?;
    Reversal::of(&folder)?.write().map(Some)
}

/// A file of the run that is not as it was before the run.
struct Written {
    file: PathBuf,
    /// Its old bytes, or none if the run made it. Absent where something else has written to it since.
    old_bytes: Option<Option<Vec<u8>>>,
    now: EditedFile,
    edits: Vec<Difference>,
}

impl Reversal {
    pub fn of(folder: &Path) -> Result<Reversal, String> {
        let run = FixRun::read(folder).map_err(about(folder))?;
        let read = |(index, versions)| Written::read(folder, index, versions).transpose();
        let written: Vec<Written> = run
            .versions(folder)
            .into_iter()
            .enumerate()
            .filter_map(read)
            .collect::<Result<_, _>>()?;
        let kept: BTreeSet<Kept> = written.iter().flat_map(Written::kept).collect();
        // A server's edits go together, across files too: an entry that was moved must not be lost or doubled.
        let stays = |edit: &Difference| {
            edit.server()
                .is_some_and(|name| kept.iter().any(|it| it.server.as_deref() == Some(name)))
        };
        let reversed = written.into_iter().filter_map(|written| written.reversed(&stays));
        let (undone, contents) = reversed.map(|(file, how, bytes)| ((file, how), bytes)).unzip();
        Ok(Reversal { run, contents, outcome: Outcome { undone, kept, folder: folder.to_owned() } })
    }

    pub(super) fn write(self) -> Result<Outcome, String> {
        let Reversal { run, contents, outcome } = self;
        let files = || outcome.undone.iter().map(|(file, _)| file);
        let prepare_one = |(file, bytes): (&PathBuf, Option<Vec<u8>>)| {
            bytes.map(|bytes| prepare(file, &bytes)).transpose()
        };
        let replacements: Vec<_> =
            files().zip(contents).map(prepare_one).collect::<Result<_, _>>()?;
        for (file, replacement) in files().zip(replacements) {
            replacement
                .map_or_else(|| fs::remove_file(files::behind_links(file)), |it| it.put_in_place())
                .map_err(about(file))?;
        }
        let close = || match outcome.kept.is_empty() {
            true => fs::remove_dir_all(&outcome.folder),
            false => files::replace(
                &outcome.folder.join(journal::FILE),
                &serde_json::to_vec_pretty(&FixRun { is_undone: true, ..run })?,
            ),
        };
        close().map_err(about(&outcome.folder))?;
        Ok(outcome)
    }
}

impl Written {
    fn read(folder: &Path, index: usize, versions: Versions) -> Result<Option<Written>, String> {
        let [before, after] =
            journal::copies(folder, index).map(|copy| read_if_there(&copy).map_err(about(folder)));
        let (before, after) = (before?, after?);
        let now = EditedFile::read(&versions.file).map_err(about(&versions.file))?;
        Ok((now.original != before).then(|| Written {
            old_bytes: (now.original == after).then_some(before),
            edits: difference::between(&versions.before, &versions.after),
            file: versions.file,
            now,
        }))
    }

    /// The run's edits of this file that others have written over. A mend of the syntax or the
    /// encoding has no place of its own, and stays once the file has changed again.
    fn kept(&self) -> Vec<Kept> {
        let kept = |server: Option<&str>| Kept {
            file: self.file.clone(),
            server: server.map(str::to_owned),
        };
        match self.old_bytes {
            Some(_) => Vec::new(),
            None if self.edits.is_empty() => vec![kept(None)],
            None => self
                .edits
                .iter()
                .filter(|edit| !take_back(&mut self.now.clone(), edit))
                .map(|edit| kept(edit.server()))
                .collect(),
        }
    }

    /// The file without the edits that can go. Nothing where none can.
    fn reversed(
        mut self,
        stays: &dyn Fn(&Difference) -> bool,
    ) -> Option<(PathBuf, Undone, Option<Vec<u8>>)> {
        if let Some(bytes) = self.old_bytes.filter(|_| !self.edits.iter().any(stays)) {
            let how = if bytes.is_some() { Undone::Restored } else { Undone::Removed };
            return Some((self.file, how, bytes));
        }
        let text = self.now.text.clone();
        for edit in self.edits.iter().filter(|edit| !stays(edit)) {
            take_back(&mut self.now, edit);
        }
        (self.now.text != text).then(|| (self.file, Undone::Reverted, Some(self.now.bytes())))
    }
}

/// Whether the file is without the edit afterwards.
fn take_back(file: &mut EditedFile, edit: &Difference) -> bool {
    let Ok(root) = Json::parse(&file.text) else { return false };
    let now = find(root, &edit.keys).map(Json::raw);
    if is_same(now, edit.before.as_deref()) {
        return true;
    }
    let keys = edit.keys.clone();
    let inverse = match &edit.before {
        _ if !is_same(now, edit.after.as_deref()) => {
            now.and_then(|now| without_added_names(edit, now))
        }
        Some(before) => Some(Edit::SetText(keys, before.clone())),
        None => Some(Edit::Remove(keys)),
    };
    inverse.and_then(|inverse| file.apply(&FileEdit::Json(inverse))).is_some()
}

/// A list of approved servers may have grown since, so only the run's own names are taken out.
fn without_added_names(edit: &Difference, now: &str) -> Option<Edit> {
    let names = |list: &str| {
        serde_json::from_str::<Vec<String>>(list).ok().filter(|_| edit.server().is_none())
    };
    let (before, after) =
        (names(edit.before.as_deref().unwrap_or("[]"))?, names(edit.after.as_ref()?)?);
    let mut now = names(now)?;
    now.retain(|name| before.contains(name) || !after.contains(name));
    Some(Edit::Set(edit.keys.clone(), now.into()))
}
