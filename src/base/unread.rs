//! A file that could not be read, and why.

use std::path::Path;
use std::{fmt, io};

use serde::Serialize;

use super::limits;

/// A file that was not read, or not all of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
pub struct Unread {
    pub file: String,
    pub reason: String,
    /// The user named it, so the run ends with exit code 2.
    #[serde(skip)]
    pub was_given: bool,
    /// It may show a fault, so nothing can be called healthy without it.
    #[serde(skip)]
    pub is_gap: bool,
}

/// Why mcpwhy itself left a file unread, or a part of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Omission {
    Private,
    LinksOutside,
    NotRegular,
    TooManyFiles,
    TooManyServers,
    ConfigsTooLarge,
    Backup,
    OtherInstall,
    BundleWithoutHistory,
    DamagedInBundle,
    OwnReport,
    NoServerInManifest,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Omission::Private => write!(f, "conversations and credential stores are never opened"),
            Omission::LinksOutside => {
                write!(f, "it links to a file outside the folder; name it to have it read")
            }
            Omission::NotRegular => write!(f, "it is not a regular file"),
            Omission::TooManyFiles => {
                write!(f, "it holds more than {} files; give a smaller folder", limits::FILES)
            }
            Omission::TooManyServers => write!(
                f,
                "a config may hold {} servers of {} each at most",
                limits::SERVERS,
                limits::size(limits::ENTRY_BYTES as u64)
            ),
            Omission::ConfigsTooLarge => {
                write!(f, "the configs exceed {} in all", limits::size(limits::SENT_CONFIG_BYTES))
            }
            Omission::Backup => write!(f, "it is named as a backup, so it was not judged"),
            Omission::OtherInstall => {
                write!(f, "it belongs to another install than the newest log, so it was not judged")
            }
            Omission::BundleWithoutHistory => {
                write!(f, "it holds logs of a bundle, without that bundle's history.json")
            }
            Omission::DamagedInBundle => write!(f, "an entry's copy in the bundle is damaged"),
            Omission::OwnReport => write!(f, "it is a report of mcpwhy's, which holds no logs"),
            Omission::NoServerInManifest => write!(f, "its manifest.json has no mcp_config"),
        }
    }
}

impl std::error::Error for Omission {}

impl Unread {
    pub fn given(path: &Path, error: &io::Error) -> Unread {
        Unread { was_given: true, ..Unread::found(path, error) }
    }

    pub fn found(path: &Path, error: &io::Error) -> Unread {
        const SHARING_VIOLATION: i32 = 32;
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
            io::ErrorKind::PermissionDenied => "permission to read it was denied".to_owned(),
            _ if cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION) => {
                "another program has locked it; quit Claude and try again".to_owned()
            }
            _ => error.to_string(),
        };
        Unread::partly(&path.display().to_string(), reason)
    }

    pub fn partly(file: &str, reason: impl ToString) -> Unread {
        Unread { file: file.to_owned(), reason: reason.to_string(), was_given: false, is_gap: true }
    }
}
