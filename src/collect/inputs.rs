//! Opens what was given or located, tells each file's kind by its content, and hands it to its reader.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bundle::BundleParts;
use super::interest::{Interest, is_skipped_folder};
use super::text_kind::{Opening, TextKind, may_hold_config};
use super::{ScanOptions, head};
use crate::base::Omission;
use crate::base::paths::real;
use crate::base::time::Time;
use crate::base::{Unread, files, limits, threads};
use crate::config::secrecy::{self, Secret};
use crate::config::{Document, Loaded};
use crate::rules::Declared;
use crate::scan::archive::{self, ArchiveKind, Budget};
use crate::scan::{self, LogSource, Stream, Summary, paste};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// What some files held.
#[derive(Debug, Default)]
pub struct Inputs {
    pub logs: Summary,
    pub configs: BTreeMap<PathBuf, Loaded>,
    /// The servers in pasted texts.
    pub pasted: Declared,
    /// The hidden values of texts that are not kept as configs.
    pub secrets: Vec<Secret>,
    pub unread: Vec<Unread>,
    pub bundle: BundleParts,
    /// Shared by all threads of a run.
    config_bytes: Arc<AtomicU64>,
    since: Option<Time>,
    wanted: Option<Arc<str>>,
    /// When the file that is being read was last written, if its lines may not tell.
    date: Option<Time>,
    /// Thousands of small files are read faster without a new buffer for each.
    spare_head: Vec<u8>,
}

/// Reads files that are known to be logs.
pub fn read_logs(files: &[PathBuf], options: ScanOptions) -> Inputs {
    let regular: Vec<&PathBuf> = files.iter().filter(|file| file.is_file()).collect();
    Inputs::join(threads::fold(&regular, options.threads, |inputs: &mut Inputs, file| {
        inputs.adopt(options);
        inputs.read_file(file, Interest::Log, false)
    }))
}

/// Reads files, folders and standard input.
pub fn read_paths(paths: &[PathBuf], options: ScanOptions) -> Inputs {
    let mut problems = Inputs::default();
    let mut files: Vec<(PathBuf, bool)> = Vec::new();
    for path in paths {
        if path != Path::new(STDIN) && path.is_dir() {
            files.extend(walk(path, &mut problems.unread).into_iter().map(|file| (file, false)));
        } else {
            files.push((path.clone(), true));
        }
    }
    files.sort_unstable_by(|a, b| (a.0.as_os_str(), !a.1).cmp(&(b.0.as_os_str(), !b.1)));
    files.dedup_by(|a, b| a.0.as_os_str() == b.0.as_os_str());
    let mut parts = threads::fold(&files, options.threads, |inputs: &mut Inputs, (file, given)| {
        inputs.adopt(options);
        inputs.config_bytes.clone_from(&problems.config_bytes);
        inputs.read_file(file, Interest::of(&file.to_string_lossy(), *given), *given);
    });
    parts.push(problems);
    Inputs::join(parts)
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
                let error = io::Error::other(Omission::TooManyFiles);
                unread.push(Unread::given(folder, &error));
                return Vec::new();
            }
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => {}
            // A link in a ticket could lead to one of this machine's own files.
            Ok(entry) if entry.path_is_symlink() => {
                let target =
                    dunce::canonicalize(entry.path()).ok().filter(|target| target.is_file());
                if target.is_some_and(|target| !target.starts_with(real(folder))) {
                    unread.push(Unread::partly(
                        &entry.path().to_string_lossy(),
                        Omission::LinksOutside,
                    ));
                }
            }
            Ok(entry) => {
                unread.push(Unread::partly(&entry.path().to_string_lossy(), Omission::NotRegular))
            }
            Err(error) => {
                let (path, was_given) =
                    (error.path().unwrap_or(folder).to_owned(), error.depth() == 0);
                let error = error
                    .into_io_error()
                    .unwrap_or_else(|| io::Error::other("it cannot be listed"));
                unread.push(Unread { was_given, ..Unread::found(&path, &error) });
            }
        }
    }
    files
}

impl archive::Members for Inputs {
    fn member(
        &mut self,
        name: &str,
        path: &str,
        date: Option<Time>,
        reader: &mut dyn Read,
        budget: &mut Budget,
    ) -> io::Result<()> {
        self.date = date;
        match Interest::of_member(path) {
            Interest::None => Ok(()),
            interest => self.read_stream(name, interest, Stream::Confined(reader), None, budget),
        }
    }

    fn decompressed(
        &mut self,
        name: &str,
        reader: &mut dyn Read,
        budget: &mut Budget,
    ) -> io::Result<()> {
        self.read_stream(name, Interest::of(name, true), Stream::Confined(reader), None, budget)
    }
    fn skipped(&mut self, member: Unread) {
        self.unread.push(member);
    }
}

impl Inputs {
    fn adopt(&mut self, options: ScanOptions) {
        self.since = options.since;
        self.wanted = self.wanted.take().or_else(|| options.wanted.map(Arc::from));
    }

    fn join(parts: Vec<Inputs>) -> Inputs {
        let mut parts = parts.into_iter();
        let mut all = parts.next().unwrap_or_default();
        for mut inputs in parts {
            all.logs.merge(inputs.logs);
            all.configs.append(&mut inputs.configs);
            all.pasted.append(inputs.pasted);
            all.secrets.append(&mut inputs.secrets);
            all.unread.append(&mut inputs.unread);
            all.bundle.append(inputs.bundle);
        }
        all.logs.files.sort_by(|a, b| a.name.cmp(&b.name));
        all.pasted
            .servers
            .sort_by(|a, b| (&a.entry.file, a.entry.line).cmp(&(&b.entry.file, b.entry.line)));
        all
    }

    fn read_file(&mut self, path: &Path, interest: Interest, was_given: bool) {
        let name = path.to_string_lossy();
        let mut budget = Budget::default();
        let outcome = match interest {
            Interest::None => Ok(()),
            Interest::Private => Err(io::Error::other(Omission::Private)),
            _ if name == STDIN => self.read_stream(
                "(standard input)",
                interest,
                Stream::Shared(&mut io::stdin()),
                None,
                &mut budget,
            ),
            _ => File::open(path).and_then(|file| {
                self.read_stream(
                    &name,
                    interest,
                    Stream::Shared(&mut &file),
                    Some(&file),
                    &mut budget,
                )
            }),
        };
        if let Err(error) = outcome {
            // A file that could be opened, and holds nothing to read, is no mistake in the command.
            let is_content =
                matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof);
            self.unread.push(Unread {
                was_given: was_given && !is_content,
                ..Unread::found(path, &error)
            });
        }
    }

    /// `file` is the same stream, where it may be possible to seek in it.
    fn read_stream(
        &mut self,
        name: &str,
        interest: Interest,
        mut stream: Stream,
        file: Option<&File>,
        budget: &mut Budget,
    ) -> io::Result<()> {
        let mut buffer = std::mem::take(&mut self.spare_head);
        buffer.resize(limits::PASTE_BYTES, 0);
        let (length, started) = head::fill(&mut stream, &mut buffer);
        let head = &buffer[..length];
        if let Some(file) = file {
            let data = (!scan::has_own_times(head)).then(|| file.metadata().ok()).flatten();
            self.date = data.as_ref().and_then(files::modified).map(Time::Utc);
        }
        let is_whole = head.len() < limits::PASTE_BYTES;
        let mut nothing = io::empty();
        let rest = if is_whole { Stream::Shared(&mut nothing) } else { stream.reborrow() };
        let outcome = match ArchiveKind::of(head) {
            // What could be read of a damaged archive may hold whole members.
            Some(format) => archive::read(self, name, format, &mut head.chain(rest), file, budget),
            None => {
                let opening = Opening { text: &encoding_rs::UTF_8.decode(head).0, is_whole };
                self.read_text(name, interest, opening, head, rest)
            }
        };
        self.spare_head = buffer;
        outcome.and(started)
    }

    fn read_text(
        &mut self,
        name: &str,
        interest: Interest,
        opening: Opening,
        head: &[u8],
        rest: Stream,
    ) -> io::Result<()> {
        let source = LogSource {
            date: self.date,
            since: self.since,
            wanted: self.wanted.clone(),
            ..LogSource::new(name)
        };
        match TextKind::of(&source, interest, opening)? {
            TextKind::BundleMember => self
                .bundle
                .read_member(&Document::read(name, &mut head.chain(rest))?, &mut self.logs),
            TextKind::Config => self.keep_config(Document::read(name, &mut head.chain(rest))?),
            TextKind::OtherJson => {
                self.secrets.extend(secrecy::secrets(opening.text));
                Ok(())
            }
            TextKind::NoEvidence(reason) => {
                self.unread.push(Unread { is_gap: false, ..Unread::partly(name, reason) });
                Ok(())
            }
            TextKind::Paste => self.read_log(&source, Some(opening), head, rest),
            TextKind::Log => self.read_log(&source, None, head, rest),
        }
    }

    /// `paste` is the text's opening, where a person put it together.
    fn read_log(
        &mut self,
        source: &LogSource,
        paste: Option<Opening>,
        head: &[u8],
        rest: Stream,
    ) -> io::Result<()> {
        let ((mut summary, outcome), bytes) = head::with_text(head, rest, |text| match paste {
            None => scan::read_log(source, text),
            Some(Opening { text: opening, is_whole }) => {
                let plain = paste::unescape(opening);
                self.secrets.extend(
                    paste::commands(&plain)
                        .iter()
                        .flat_map(|words| secrecy::secrets_of_command(words)),
                );
                if may_hold_config(&plain) {
                    self.secrets.extend(secrecy::secrets(&plain));
                }
                let configs = match is_whole
                    && !source.is_log
                    && (may_hold_config(&plain)
                        || plain.contains("claude mcp ")
                        || plain.contains(" Failed to connect"))
                {
                    true => self.pasted.add_fragments(&Document::new(&source.file, plain)),
                    false => Vec::new(),
                };
                scan::paste::read(source, opening, text, &configs)
            }
        });
        summary.files.iter_mut().for_each(|file| file.bytes = bytes);
        self.logs.merge(summary);
        outcome
    }

    fn keep_config(&mut self, document: Document) -> io::Result<()> {
        let size = document.text.len() as u64;
        if self.config_bytes.fetch_add(size, Ordering::Relaxed) + size > limits::SENT_CONFIG_BYTES {
            return Err(io::Error::other(Omission::ConfigsTooLarge));
        }
        self.configs.insert(PathBuf::from(&document.file), Arc::new(document));
        Ok(())
    }
}
