//! Opens what was given or located, tells each file's kind by its content, and hands it to its reader.

mod archive;
mod filter;
pub mod progress;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use archive::{Budget, Format};
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use filter::{Interest, is_skipped_folder};
use serde::{Deserialize, Serialize};

use crate::bundle::Contents;
use crate::config::{Declared, Document, Loaded};
use crate::events::{self, LogName, Summary};
use crate::{limits, parallel};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// A file that was not read, or not all of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Unread {
    pub file: String,
    pub reason: String,
    /// The user named it, so the run ends with exit code 2.
    #[serde(skip)]
    pub was_given: bool,
}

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

    pub fn partly(file: &str, reason: impl Into<String>) -> Unread {
        Unread { file: file.to_owned(), reason: reason.into(), was_given: false }
    }
}

/// What some files held.
#[derive(Debug, Default)]
pub struct Haul {
    pub logs: Summary,
    pub configs: BTreeMap<PathBuf, Loaded>,
    /// The servers in pasted texts.
    pub pasted: Declared,
    pub unread: Vec<Unread>,
    pub bundle: Contents,
    /// Shared by all threads of a run.
    config_bytes: Arc<AtomicU64>,
}

/// Reads files that are known to be logs.
pub fn read_logs(files: &[PathBuf], threads: usize) -> Haul {
    let regular: Vec<&PathBuf> = files.iter().filter(|file| file.is_file()).collect();
    Haul::join(parallel::fold(&regular, threads, |haul: &mut Haul, file| {
        haul.read_file(file, Interest::Log, false)
    }))
}

/// Reads files, folders and standard input.
pub fn read_paths(paths: &[PathBuf], threads: usize) -> Haul {
    let mut problems = Haul::default();
    let mut files: Vec<(PathBuf, bool)> = Vec::new();
    for path in paths {
        if path != Path::new(STDIN) && path.is_dir() {
            files.extend(walk(path, &mut problems.unread).into_iter().map(|file| (file, false)));
        } else {
            files.push((path.clone(), true));
        }
    }
    files.sort_by(|a, b| (a.0.as_os_str(), !a.1).cmp(&(b.0.as_os_str(), !b.1)));
    files.dedup_by(|a, b| a.0.as_os_str() == b.0.as_os_str());
    let mut hauls = parallel::fold(&files, threads, |haul: &mut Haul, (file, given)| {
        haul.config_bytes.clone_from(&problems.config_bytes);
        haul.read_file(file, Interest::of(&file.to_string_lossy(), *given), *given);
    });
    hauls.push(problems);
    Haul::join(hauls)
}

/// The regular files under a folder. A link to a folder is not followed, so a loop cannot arise.
pub fn walk(folder: &Path, unread: &mut Vec<Unread>) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !is_skipped_folder(&entry.path().to_string_lossy())
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(_) if files.len() == limits::FILES => {
                let error = io::Error::other(format!(
                    "it holds more than {} files; give a smaller folder",
                    limits::FILES
                ));
                unread.push(Unread::given(folder, &error));
                return Vec::new();
            }
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => {}
            // A link in a ticket could lead to one of this machine's own files.
            Ok(entry) if entry.path_is_symlink() => {
                let target = dunce::canonicalize(entry.path()).ok().filter(|target| target.is_file());
                if target.is_some_and(|target| !target.starts_with(crate::locate::real(folder))) {
                    unread.push(Unread::partly(
                        &entry.path().to_string_lossy(),
                        "it links to a file outside the folder; name it to have it read",
                    ));
                }
            }
            Ok(entry) => {
                unread.push(Unread::partly(&entry.path().to_string_lossy(), "it is not a regular file"))
            }
            Err(error) => {
                let (path, was_given) = (error.path().unwrap_or(folder).to_owned(), error.depth() == 0);
                let error = error.into_io_error().unwrap_or_else(|| io::Error::other("it cannot be listed"));
                unread.push(Unread { was_given, ..Unread::found(&path, &error) });
            }
        }
    }
    files
}

impl Haul {
    fn join(hauls: Vec<Haul>) -> Haul {
        let mut hauls = hauls.into_iter();
        let mut all = hauls.next().unwrap_or_default();
        for mut haul in hauls {
            all.logs.merge(haul.logs);
            all.configs.append(&mut haul.configs);
            all.pasted.append(haul.pasted);
            all.unread.append(&mut haul.unread);
            all.bundle.append(haul.bundle);
        }
        all.logs.files.sort_by(|a, b| a.name.cmp(&b.name));
        all.pasted.servers.sort_by(|a, b| (&a.entry.file, a.entry.line).cmp(&(&b.entry.file, b.entry.line)));
        all
    }

    fn read_file(&mut self, path: &Path, interest: Interest, was_given: bool) {
        let name = path.to_string_lossy();
        let mut budget = Budget::default();
        let outcome = match interest {
            Interest::None => Ok(()),
            Interest::Private => {
                Err(io::Error::other("conversations and credential stores are never opened"))
            }
            _ if name == STDIN => {
                self.read_stream("(standard input)", interest, &mut io::stdin().lock(), None, &mut budget)
            }
            _ => File::open(path)
                .and_then(|file| self.read_stream(&name, interest, &mut &file, Some(&file), &mut budget)),
        };
        if let Err(error) = outcome {
            // A file that could be opened, and holds nothing to read, is no mistake in the command.
            let is_content =
                matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof);
            self.unread.push(Unread { was_given: was_given && !is_content, ..Unread::found(path, &error) });
        }
    }

    /// `file` is the same stream, where it may be possible to seek in it.
    fn read_stream(
        &mut self,
        name: &str,
        interest: Interest,
        reader: &mut dyn Read,
        file: Option<&File>,
        budget: &mut Budget,
    ) -> io::Result<()> {
        let mut head = Vec::with_capacity(limits::PASTE_BYTES + 1);
        let started = reader.take(limits::PASTE_BYTES as u64 + 1).read_to_end(&mut head);
        let is_whole = head.len() <= limits::PASTE_BYTES;
        let mut all = head.as_slice().chain(reader.take(if is_whole { 0 } else { u64::MAX }));
        if let Some(format) = Format::of(&head) {
            started?;
            return archive::read(self, name, format, &mut all, file, budget);
        }
        let opening = encoding_rs::UTF_8.decode(&head[..head.len().min(1024)]).0;
        let log = LogName::new(name);
        if opening.contains('\0') && !log.is_log {
            let reason =
                "it is not text, or is UTF-16 without a byte-order mark; a screenshot cannot be read";
            return Err(io::Error::new(io::ErrorKind::InvalidData, reason));
        }
        if Contents::is_member(&opening) {
            let document = Document::read(name, &mut all)?;
            return started.and_then(|_| self.bundle.read_member(&document, &mut self.logs));
        }
        if interest == Interest::Config {
            return started.and_then(|_| self.keep_config(Document::read(name, &mut all)?));
        }
        let mut counted = progress::Counted::new(&mut all);
        let (mut summary, outcome) = if is_whole {
            let text = encoding_rs::UTF_8.decode(&head).0;
            if !log.is_log && filter::is_config(name, &text) {
                return self.keep_config(Document::read(name, &mut head.as_slice())?);
            }
            if !log.is_log && filter::is_encoded_mail(&text) {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    "it is an encoded e-mail; open it, and save its text and attachments",
                ));
            }
            if interest == Interest::IfConfig && !text.contains("\"timestamp\"") {
                return Ok(());
            }
            let configs = if !log.is_log && filter::may_hold_config(&text) {
                self.pasted.add_fragments(&Document::new(name, &*text))
            } else {
                Vec::new()
            };
            counted.add(head.len());
            (events::read_short(&log, &text, &configs), started.map(drop))
        } else {
            let mut builder = DecodeReaderBytesBuilder::new();
            events::read_stream(&log, &mut builder.utf8_passthru(true).strip_bom(true).build(&mut counted))
        };
        summary.files.iter_mut().for_each(|file| file.bytes = counted.total());
        self.logs.merge(summary);
        outcome
    }

    fn keep_config(&mut self, document: Document) -> io::Result<()> {
        let size = document.text.len() as u64;
        if self.config_bytes.fetch_add(size, Ordering::Relaxed) + size > limits::SENT_CONFIG_BYTES {
            return Err(io::Error::other(format!(
                "the configs exceed {} in all",
                limits::size(limits::SENT_CONFIG_BYTES)
            )));
        }
        self.configs.insert(PathBuf::from(&document.file), Arc::new(document));
        Ok(())
    }
}
