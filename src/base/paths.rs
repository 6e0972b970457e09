//! Paths, of this system and of others.

use std::path::{Path, PathBuf};

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Appends `a/b/c` part by part, so that a Windows path is shown with its own separator.
pub fn join(base: &Path, parts: &str) -> PathBuf {
    parts
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .fold(base.to_owned(), |path, part| path.join(part))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Resolves the path's links, as Claude Code does to identify a project. Returns the path unchanged on
/// failure.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Returns a file stem for `name` that differs from other names' stems, even on a case-insensitive disk.
pub fn stem_for(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if name.len() <= 60 && name.chars().all(is_plain) {
        return name.to_owned();
    }
    let readable: String =
        name.to_ascii_lowercase().chars().filter(|&c| is_plain(c)).take(40).collect();
    let mut checksum = flate2::Crc::new();
    checksum.update(name.as_bytes());
    format!("{readable}_{:08x}", checksum.sum())
}
