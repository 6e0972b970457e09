//! Files as they will be, before anything is written.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::path::{Path, PathBuf};

use super::Skip;
use crate::base::files;
use crate::base::paths::real;
use crate::collect::journal::Versions;
use crate::config::edit::{Edit, find};
use crate::config::{Document, Encoding, Json, syntax};

pub(super) const SHARED_FILE: &str = ".mcp.json";
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, Clone)]
pub enum FileEdit {
    Json(Edit),
    MendSyntax,
    /// As UTF-8 without a mark.
    Resave,
}

#[derive(Debug, Clone)]
pub struct EditedFile {
    /// Absent for a file that is to be made.
    pub original: Option<Vec<u8>>,
    pub text: String,
    encoding: Encoding,
    edits: Vec<FileEdit>,
    /// Its path with every link followed.
    target: PathBuf,
}

impl EditedFile {
    pub(super) fn read(file: &Path) -> io::Result<EditedFile> {
        let original = read_if_there(file)?;
        let document = Document::read("", &mut original.as_deref().unwrap_or_default())?;
        let text = if document.text.trim().is_empty() { "{}\n".to_owned() } else { document.text };
        let target = real(&files::behind_links(file));
        Ok(EditedFile { original, text, encoding: document.encoding, edits: Vec::new(), target })
    }

    pub(super) fn apply(&mut self, edit: &FileEdit) -> Option<()> {
        match (edit, self.encoding) {
            // Its text is not known for certain, so it cannot be written back.
            (_, Encoding::Other) => return None,
            (FileEdit::Resave, _) => self.encoding = Encoding::Utf8,
            (_, Encoding::Utf16) => return None,
            (FileEdit::MendSyntax, _) => self.text = syntax::mended(&self.text)?,
            (FileEdit::Json(edit), _) => self.text = edit.apply(&self.text)?,
        }
        self.edits.push(edit.clone());
        Some(())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mark = if self.encoding == Encoding::Utf8WithBom { BYTE_ORDER_MARK } else { "" };
        [mark, &self.text].concat().into_bytes()
    }

    fn original_text(&self) -> Option<String> {
        Some(Document::read("", &mut self.original.as_deref()?).ok()?.text)
    }

    /// The same edits on the file as it is now, unless what they touch has changed.
    fn rebased(&self, file: &Path) -> Option<EditedFile> {
        let mut fresh = EditedFile::read(file).ok()?;
        let before = self.original_text()?;
        let (before, now) = (Json::parse(&before).ok()?, Json::parse(&fresh.text).ok()?);
        let is_untouched = |edit: &FileEdit| {
            let FileEdit::Json(edit) = edit else { return false };
            let entry = edit.keys().iter().position(|key| key == "mcpServers").map(|at| at + 2);
            let keys = entry.and_then(|length| edit.keys().get(..length)).unwrap_or(edit.keys());
            find(before, keys).map(Json::raw) == find(now, keys).map(Json::raw)
        };
        self.edits.iter().all(is_untouched).then_some(())?;
        self.edits.iter().try_for_each(|edit| fresh.apply(edit))?;
        Some(fresh)
    }
}

pub fn read_if_there(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match file.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(data) if !data.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => std::fs::read(file).map(Some),
    }
}

fn read_or_skip(file: &Path) -> Result<EditedFile, Skip> {
    EditedFile::read(file)
        .map_err(|error| Skip::Unreadable(file.display().to_string(), error.to_string()))
}

#[derive(Debug, Clone, Default)]
pub struct EditedFiles(pub(super) BTreeMap<PathBuf, EditedFile>);

impl EditedFiles {
    /// Returns a file as it will be. It is read from the disk once, so that an edit is made on the same
    /// version that was checked, however long the user takes to answer in between.
    pub(super) fn open(&mut self, file: &Path) -> Result<&mut EditedFile, Skip> {
        Ok(match self.0.entry(file.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(read_or_skip(file)?),
        })
    }

    /// Forgets the files that were opened and not edited.
    pub(super) fn close_unedited(&mut self) {
        self.0.retain(|_, file| !file.edits.is_empty());
    }

    pub fn text_of(&self, file: &Path) -> Result<Cow<'_, str>, Skip> {
        match self.0.get(file) {
            Some(known) => Ok(Cow::Borrowed(&known.text)),
            None => Ok(read_or_skip(file)?.text.into()),
        }
    }

    pub fn edit(&mut self, file: &Path, edit: FileEdit) -> Result<(), Skip> {
        if let Some(other) = self.other_name(file) {
            return Err(Skip::Linked(other.display().to_string()));
        }
        self.open(file)?.apply(&edit).ok_or(Skip::NoPlace)
    }

    /// A name under which the file has another job: a project's shared file, or one that is edited too.
    fn other_name(&self, file: &Path) -> Option<PathBuf> {
        let target = real(&files::behind_links(file));
        let twin = self.0.iter().find(|(name, other)| other.target == target && *name != file);
        let is_shared = target.ends_with(SHARED_FILE) && !file.ends_with(SHARED_FILE);
        twin.map(|(name, _)| name.clone()).or(is_shared.then_some(target))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn files_changed_since(&self, earlier: &EditedFiles) -> impl Iterator<Item = &Path> {
        let bytes = |edited_files: &EditedFiles, file: &Path| {
            edited_files.0.get(file).map(EditedFile::bytes)
        };
        self.paths().filter(move |file| bytes(self, file) != bytes(earlier, file))
    }

    /// Each file's text as it is on the disk and as it will be.
    pub fn versions(&self) -> Vec<Versions> {
        let versions = |(file, edited): (&PathBuf, &EditedFile)| Versions {
            file: file.clone(),
            before: edited.original_text().unwrap_or_default(),
            after: edited.text.clone(),
        };
        self.0.iter().map(versions).collect()
    }

    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.0.iter().map(|(file, edited)| (file.clone(), edited.bytes())).collect()
    }

    /// Reads each file again. Only `busy`, which its host rewrites all the time, may have changed.
    pub fn reread(&mut self, busy: &Path) -> Result<(), String> {
        for (file, edited) in &mut self.0 {
            if read_if_there(file).ok().as_ref() != Some(&edited.original) {
                let rebased = edited.rebased(file).filter(|_| file == busy);
                *edited = rebased.ok_or_else(|| {
                    format!("{} has changed meanwhile; run this again", file.display())
                })?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_between_the_check_and_the_edit_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut edited_files) = (folder.path().join("a.json"), EditedFiles::default());
        std::fs::write(&file, r#"{"mcpServers":{"a":{"url":"http://checked"}}}"#).unwrap();
        edited_files.open(&file).unwrap();
        std::fs::write(&file, r#"{"mcpServers":{"a":{"url":"http://other"}}}"#).unwrap();
        let keys = ["mcpServers", "a", "headers", "X-Key"].map(str::to_owned).into();
        edited_files.edit(&file, FileEdit::Json(Edit::Set(keys, "secret".into()))).unwrap();
        assert!(edited_files.reread(&file).unwrap_err().contains("has changed meanwhile"));
    }

    #[test]
    fn a_busy_file_may_change_anywhere_but_in_the_entry() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut edited_files) = (folder.path().join("a.json"), EditedFiles::default());
        let write = |runs: u8, command: &str| {
            std::fs::write(
                &file,
                format!(r#"{{"runs":{runs},"mcpServers":{{"a":{{"command":"{command}"}}}}}}"#),
            )
            .unwrap()
        };
        write(1, "x");
        let keys = ["mcpServers", "a", "type"].map(str::to_owned).into();
        edited_files.edit(&file, FileEdit::Json(Edit::Set(keys, "stdio".into()))).unwrap();
        write(2, "x");
        assert!(edited_files.reread(Path::new("other")).is_err());
        edited_files.reread(&file).unwrap();
        assert_eq!(
            edited_files.text_of(&file).unwrap(),
            r#"{"runs":2,"mcpServers":{"a":{"command":"x", "type": "stdio"}}}"#
        );
        write(2, "y");
        assert!(edited_files.reread(&file).is_err());
    }
}
