//! Files on this machine. Every write is atomic: a file is written whole or not at all.

use std::fs::Metadata;
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use chrono::{DateTime, NaiveDateTime};
use tempfile::NamedTempFile;

/// The start of a temporary file's name. Six random characters follow.
const TEMPORARY: &str = ".mcpwhy-";

/// Writes `bytes` to a temporary file in the folder of `file`. Only its owner can read the new file.
fn written_beside(file: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut temporary = tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)?;
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

/// Creates a file with these bytes. Fails if the file exists.
pub fn create(file: &Path, bytes: &[u8]) -> io::Result<()> {
    written_beside(file, bytes)?.persist_noclobber(file)?;
    Ok(())
}

/// A file's new content, already written to a temporary file beside it, so that a full disk cannot
/// interrupt the replacement.
pub struct Replacement {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// Writes the temporary file. A symbolic link is followed rather than replaced, and the file keeps
    /// its permissions and its owner.
    pub fn prepare(file: &Path, bytes: &[u8]) -> io::Result<Replacement> {
        let target = behind_links(file);
        let old = target.metadata().ok();
        old.iter().try_for_each(may_replace)?;
        let temporary = written_beside(&target, bytes)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                // Ignore a failure to set the group: the owner may not be a member of it.
                let _ = fchown(temporary.as_file(), None, Some(old.gid()));
                fchown(temporary.as_file(), Some(old.uid()), None)?;
            }
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(Replacement { temporary, target })
    }

    #[cfg(not(windows))]
    pub fn put_in_place(self) -> io::Result<()> {
        self.temporary.persist(self.target)?;
        Ok(())
    }

    /// `ReplaceFile` keeps the old file's ACL, which a rename would lose. A virus scanner or an
    /// indexer may hold either file for a moment, so a refusal is tried again.
    #[cfg(windows)]
    pub fn put_in_place(self) -> io::Result<()> {
        /// Access denied, a sharing or lock violation, and the three errors of `ReplaceFile` itself.
        const PASSING: [i32; 6] = [5, 32, 33, 1175, 1176, 1177];
        const TRIES: usize = 40;
        let (temporary, target) =
            (self.temporary.into_temp_path(), std::path::absolute(self.target)?);
        let replace = || match (target.to_str(), temporary.to_str()) {
            (Some(old), Some(new)) if target.exists() => {
                winsafe::ReplaceFile(old, new, None, winsafe::co::REPLACEFILE::default())
                    .map_err(|error| io::Error::from_raw_os_error(error.raw().cast_signed()))
            }
            _ => std::fs::rename(&temporary, &target),
        };
        for _ in 1..TRIES {
            match replace() {
                Err(error) if error.raw_os_error().is_some_and(|code| PASSING.contains(&code)) => {
                    std::thread::sleep(std::time::Duration::from_millis(100));
                }
                outcome => return outcome,
            }
        }
        replace()
    }
}

pub fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::prepare(file, bytes)?.put_in_place()
}

/// Removes the temporary files that a killed run left beside a file. They may hold a secret.
pub fn remove_leftovers(file: &Path) {
    let folder = behind_links(file).parent().map(std::fs::read_dir);
    for entry in folder.into_iter().flatten().flatten().flatten() {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(TEMPORARY));
        if random
            .is_some_and(|it| it.len() == 6 && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        {
            _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Makes a folder, and those above it, that only its owner can open.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Follows symbolic links to their final target, even if that target does not exist yet.
pub fn behind_links(file: &Path) -> PathBuf {
    const LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    std::iter::successors(Some(file.to_owned()), next).take(LINKS).last().unwrap_or_default()
}

fn may_replace(old: &Metadata) -> io::Result<()> {
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    #[cfg(unix)]
    if old.nlink() > 1 {
        return Err(io::Error::other("it has a hard link, which replacing it would cut"));
    }
    Ok(())
}

/// When a file was last written, in UTC.
pub fn modified(file: &Metadata) -> Option<NaiveDateTime> {
    let since_1970 = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    let time =
        DateTime::from_timestamp(since_1970.as_secs().try_into().ok()?, since_1970.subsec_nanos());
    Some(time?.naive_utc())
}
