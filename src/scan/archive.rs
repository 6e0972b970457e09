//! Archives, streamed member by member. Nothing is ever extracted to disk.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::rc::Rc;

use zip::result::ZipError;

use super::Unreadable;
use crate::base::time::Time;
use crate::base::{Unread, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchiveKind {
    Zip,
    Gzip,
    Tar,
    Unsupported(&'static str),
}

impl ArchiveKind {
    pub fn of(head: &[u8]) -> Option<ArchiveKind> {
        let magic: [(&[u8], ArchiveKind); 8] = [
            (b"PK\x03\x04", ArchiveKind::Zip),
            (b"PK\x05\x06", ArchiveKind::Zip),
            (b"\x1f\x8b", ArchiveKind::Gzip),
            (b"7z\xbc\xaf", ArchiveKind::Unsupported("7z")),
            (b"Rar!\x1a", ArchiveKind::Unsupported("RAR")),
            (b"\xfd7zXZ", ArchiveKind::Unsupported("xz")),
            (b"\x28\xb5\x2f\xfd", ArchiveKind::Unsupported("zstd")),
            (b"BZh91", ArchiveKind::Unsupported("bzip2")),
        ];
        let is_tar = head.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ")
            && head[..257].contains(&0);
        magic
            .into_iter()
            .find(|(mark, _)| head.starts_with(mark))
            .map(|(_, format)| format)
            .or(is_tar.then_some(ArchiveKind::Tar))
    }
}

/// What one archive has used of its limits.
#[derive(Debug, Default)]
pub struct Budget {
    bytes: Rc<Cell<u64>>,
    members: usize,
    depth: usize,
}

/// Receives the members of an archive, one at a time.
pub trait Members {
    /// Receives one file. `path` is its path inside the archive, and `name` is that path with the
    /// archive's name in front.
    fn member(
        &mut self,
        name: &str,
        path: &str,
        date: Option<Time>,
        reader: &mut dyn Read,
        budget: &mut Budget,
    ) -> io::Result<()>;
    /// Receives the decompressed content of the gzip file `name`.
    fn decompressed(
        &mut self,
        name: &str,
        reader: &mut dyn Read,
        budget: &mut Budget,
    ) -> io::Result<()>;
    fn skipped(&mut self, member: Unread);
}

fn refusal(limit: String) -> io::Error {
    Unreadable::PastLimit(limit).into()
}

fn too_large() -> io::Error {
    refusal(format!("expands to more than {}", limits::size(limits::ARCHIVE_BYTES)))
}

/// Counts expanded bytes against the budget, because an archive's declared sizes can be false.
struct Metered<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.set(self.1.get() + read as u64);
        if self.1.get() > limits::ARCHIVE_BYTES { Err(too_large()) } else { Ok(read) }
    }
}

pub fn read(
    members: &mut dyn Members,
    name: &str,
    format: ArchiveKind,
    reader: &mut dyn Read,
    file: Option<&File>,
    budget: &mut Budget,
) -> io::Result<()> {
    if budget.depth == limits::ARCHIVE_DEPTH {
        return Err(refusal(format!("is nested more than {} deep", limits::ARCHIVE_DEPTH)));
    }
    budget.depth += 1;
    let outcome = match format {
        ArchiveKind::Unsupported(kind) => Err(Unreadable::UnsupportedArchive(kind).into()),
        ArchiveKind::Gzip => {
            let mut inner =
                Metered(flate2::read::MultiGzDecoder::new(reader), budget.bytes.clone());
            members.decompressed(name, &mut inner, budget)
        }
        ArchiveKind::Tar => read_tar(members, name, reader, budget),
        ArchiveKind::Zip => {
            match file.filter(|file| file.metadata().is_ok_and(|data| data.is_file())) {
                Some(file) => read_zip(members, name, BufReader::new(file), budget),
                None => buffer(reader)
                    .and_then(|bytes| read_zip(members, name, Cursor::new(bytes), budget)),
            }
        }
    };
    budget.depth -= 1;
    outcome.map_err(damaged)
}

/// Replaces a decoder's error with `Unreadable::CutShort`, which a user can understand.
fn damaged(error: io::Error) -> io::Error {
    let is_clear = Unreadable::inside(&error).is_some() || error.raw_os_error().is_some();
    if is_clear { error } else { Unreadable::CutShort.into() }
}

fn buffer(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::BUFFERED_ZIP_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::BUFFERED_ZIP_BYTES {
        return Err(refusal(format!(
            "is a piped or inner zip of more than {}",
            limits::size(limits::BUFFERED_ZIP_BYTES)
        )));
    }
    Ok(bytes)
}

/// Reads one member. A member that cannot be read is reported as skipped. Only an exceeded limit stops
/// the whole archive.
fn read_member(
    members: &mut dyn Members,
    archive: &str,
    path: &str,
    date: Option<Time>,
    reader: &mut dyn Read,
    budget: &mut Budget,
) -> io::Result<()> {
    count_members(budget, 1)?;
    // PowerShell writes members' names with backslashes.
    let path = path.replace('\\', "/");
    if path.ends_with('/') {
        return Ok(());
    }
    let name = format!("{archive}/{}", path.trim_start_matches("./").trim_start_matches('/'));
    match members.member(&name, &path, date, reader, budget) {
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Err(error),
        Err(error) => members.skipped(Unread::partly(&name, damaged(error).to_string())),
        Ok(()) => {}
    }
    Ok(())
}

fn count_members(budget: &mut Budget, more: usize) -> io::Result<()> {
    budget.members += more;
    if budget.members > limits::ARCHIVE_MEMBERS {
        return Err(refusal(format!("has more than {} members", limits::ARCHIVE_MEMBERS)));
    }
    Ok(())
}

fn read_tar(
    members: &mut dyn Members,
    name: &str,
    reader: &mut dyn Read,
    budget: &mut Budget,
) -> io::Result<()> {
    for entry in tar::Archive::new(reader).entries()? {
        let mut entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if entry.header().entry_type().is_file() {
            let seconds = entry.header().mtime().ok().and_then(|seconds| seconds.try_into().ok());
            let date = seconds.and_then(|seconds| chrono::DateTime::from_timestamp(seconds, 0));
            read_member(
                members,
                name,
                &path,
                date.map(|date| Time::Utc(date.naive_utc())),
                &mut entry,
                budget,
            )?;
        }
    }
    Ok(())
}

fn read_zip(
    members: &mut dyn Members,
    name: &str,
    mut reader: impl Read + Seek,
    budget: &mut Budget,
) -> io::Result<()> {
    let Ok(mut zip) = zip::ZipArchive::new(&mut reader) else {
        reader.rewind()?;
        return read_cut_zip(members, name, reader, budget);
    };
    count_members(&mut Budget { members: budget.members, ..Budget::default() }, zip.len())?;
    if zip.decompressed_size().is_some_and(|size| size > u128::from(limits::ARCHIVE_BYTES)) {
        return Err(too_large());
    }
    if zip.index_for_name("[Content_Types].xml").is_some() {
        let is_word = zip.index_for_name("word/document.xml").is_some();
        return Err(Unreadable::Document(if is_word {
            "a Word document"
        } else {
            "an Office document"
        })
        .into());
    }
    let mut encrypted = 0;
    for index in 0..zip.len() {
        let path = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match zip.by_index(index) {
            Ok(member) => read_zip_member(members, name, &path, member, budget)?,
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => encrypted += 1,
            Err(error) => members.skipped(Unread::partly(
                &format!("{name}/{path}"),
                format!("it cannot be unpacked: {error}"),
            )),
        }
    }
    if encrypted > 0 {
        return Err(Unreadable::Encrypted.into());
    }
    Ok(())
}

/// Reads a truncated zip from the front, as far as its members go. The index was at the end, and is lost.
fn read_cut_zip(
    members: &mut dyn Members,
    name: &str,
    mut reader: impl Read,
    budget: &mut Budget,
) -> io::Result<()> {
    while let Ok(Some(member)) = zip::read::read_zipfile_from_stream(&mut reader) {
        let path = member.name().unwrap_or_default().into_owned();
        read_zip_member(members, name, &path, member, budget)?;
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

fn read_zip_member(
    members: &mut dyn Members,
    name: &str,
    path: &str,
    member: zip::read::ZipFile<impl Read>,
    budget: &mut Budget,
) -> io::Result<()> {
    let date = zip_date(member.last_modified());
    read_member(members, name, path, date, &mut Metered(member, budget.bytes.clone()), budget)
}

fn zip_date(date: Option<zip::DateTime>) -> Option<Time> {
    Time::parse(&date?.to_string())
}
