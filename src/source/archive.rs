//! Archives, streamed member by member. Nothing is ever extracted to disk.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::rc::Rc;

use zip::result::ZipError;

use super::{Haul, Interest, Unread};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Zip,
    Gzip,
    Tar,
    Unsupported(&'static str),
}

impl Format {
    pub fn of(head: &[u8]) -> Option<Format> {
        let magic: [(&[u8], Format); 8] = [
            (b"PK\x03\x04", Format::Zip),
            (b"PK\x05\x06", Format::Zip),
            (b"\x1f\x8b", Format::Gzip),
            (b"7z\xbc\xaf", Format::Unsupported("7z")),
            (b"Rar!\x1a", Format::Unsupported("RAR")),
            (b"\xfd7zXZ", Format::Unsupported("xz")),
            (b"\x28\xb5\x2f\xfd", Format::Unsupported("zstd")),
            (b"BZh91", Format::Unsupported("bzip2")),
        ];
        let is_tar = head.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ")
            && head[..257].contains(&0);
        magic
            .into_iter()
            .find(|(mark, _)| head.starts_with(mark))
            .map(|(_, format)| format)
            .or(is_tar.then_some(Format::Tar))
    }
}

/// What one archive has used of its limits.
#[derive(Debug, Default)]
pub struct Budget {
    bytes: Rc<Cell<u64>>,
    members: usize,
    depth: usize,
}

fn refusal(limit: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("the archive {limit}; unpack it and give the folder"))
}

fn too_large() -> io::Error {
    refusal(format!("expands to more than {}", limits::size(limits::ARCHIVE_BYTES)))
}

/// Counts expanded bytes against the budget. A declared size can lie.
struct Metered<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.set(self.1.get() + read as u64);
        if self.1.get() > limits::ARCHIVE_BYTES { Err(too_large()) } else { Ok(read) }
    }
}

pub fn read(
    haul: &mut Haul,
    name: &str,
    format: Format,
    reader: &mut dyn Read,
    file: Option<&File>,
    budget: &mut Budget,
) -> io::Result<()> {
    if budget.depth == limits::ARCHIVE_DEPTH {
        return Err(refusal(format!("is nested more than {} deep", limits::ARCHIVE_DEPTH)));
    }
    budget.depth += 1;
    let outcome = match format {
        Format::Unsupported(kind) => Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("{kind} archives are not supported; unpack it, or ask for a zip"),
        )),
        Format::Gzip => {
            let mut inner = Metered(flate2::read::MultiGzDecoder::new(reader), budget.bytes.clone());
            haul.read_stream(name, Interest::of(name.trim_end_matches(".gz"), true), &mut inner, None, budget)
        }
        Format::Tar => read_tar(haul, name, reader, budget),
        Format::Zip => match file.filter(|file| file.metadata().is_ok_and(|data| data.is_file())) {
            Some(file) => read_zip(haul, name, BufReader::new(file), budget),
            None => buffer(reader).and_then(|bytes| read_zip(haul, name, Cursor::new(bytes), budget)),
        },
    };
    budget.depth -= 1;
    outcome.map_err(damaged)
}

/// Puts a decoder's complaint in the user's words.
fn damaged(error: io::Error) -> io::Error {
    let is_own = error.get_ref().is_some_and(|inner| inner.to_string().starts_with("it "));
    if is_own
        || error.raw_os_error().is_some()
        || matches!(error.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::Unsupported)
    {
        return error;
    }
    io::Error::new(
        io::ErrorKind::InvalidData,
        "it is cut short or damaged; what came before that point was read",
    )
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

/// Reads one member. Its own trouble is noted, and only a passed limit ends the archive.
fn read_member(
    haul: &mut Haul,
    archive: &str,
    path: &str,
    reader: &mut dyn Read,
    budget: &mut Budget,
) -> io::Result<()> {
    count_members(budget, 1)?;
    // PowerShell writes members' names with backslashes.
    let path = path.replace('\\', "/");
    let interest = Interest::of_member(&path);
    if interest == Interest::None || path.ends_with('/') {
        return Ok(());
    }
    let name = format!("{archive}/{}", path.trim_start_matches("./").trim_start_matches('/'));
    match haul.read_stream(&name, interest, reader, None, budget) {
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Err(error),
        Err(error) => haul.unread.push(Unread::partly(&name, damaged(error).to_string())),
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

fn read_tar(haul: &mut Haul, name: &str, reader: &mut dyn Read, budget: &mut Budget) -> io::Result<()> {
    for entry in tar::Archive::new(reader).entries()? {
        let mut entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if entry.header().entry_type().is_file() {
            read_member(haul, name, &path, &mut entry, budget)?;
        }
    }
    Ok(())
}

fn read_zip(
    haul: &mut Haul,
    name: &str,
    mut reader: impl Read + Seek,
    budget: &mut Budget,
) -> io::Result<()> {
    let Ok(mut zip) = zip::ZipArchive::new(&mut reader) else {
        reader.rewind()?;
        return read_cut_zip(haul, name, reader, budget);
    };
    count_members(&mut Budget { members: budget.members, ..Budget::default() }, zip.len())?;
    if zip.decompressed_size().is_some_and(|size| size > u128::from(limits::ARCHIVE_BYTES)) {
        return Err(too_large());
    }
    let mut encrypted = 0;
    for index in 0..zip.len() {
        let path = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match zip.by_index(index) {
            Ok(member) => read_member(haul, name, &path, &mut Metered(member, budget.bytes.clone()), budget)?,
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => encrypted += 1,
            Err(error) => haul
                .unread
                .push(Unread::partly(&format!("{name}/{path}"), format!("it cannot be unpacked: {error}"))),
        }
    }
    if encrypted > 0 {
        return Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "it is encrypted; unpack it with its password and give the folder",
        ));
    }
    Ok(())
}

/// A zip's index is at its end. Without it the members are read from the front, as far as they go.
fn read_cut_zip(haul: &mut Haul, name: &str, mut reader: impl Read, budget: &mut Budget) -> io::Result<()> {
    while let Ok(Some(member)) = zip::read::read_zipfile_from_stream(&mut reader) {
        let path = member.name().unwrap_or_default().into_owned();
        read_member(haul, name, &path, &mut Metered(member, budget.bytes.clone()), budget)?;
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}
