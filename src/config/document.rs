//! A config file's text.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Flaw, Snippet, Spot, Weight, secrecy};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
}

#[derive(Debug)]
pub struct Document {
    pub file: String,
    pub text: String,
    /// How it was saved, since the hosts refuse some encodings.
    pub encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
}

pub type Loaded = Arc<Document>;

/// Where configs come from: a disk, or the members of a ticket.
pub trait Files {
    fn load(&mut self, path: &Path) -> Option<Loaded>;
}

impl Document {
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Document {
        Document {
            file: file.into(),
            text: text.into(),
            encoding: Encoding::Utf8,
            line_starts: OnceLock::new(),
        }
    }

    pub fn read(file: &str, reader: &mut dyn Read) -> io::Result<Document> {
        let mut bytes = Vec::new();
        reader.take(limits::CONFIG_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limits::CONFIG_BYTES {
            return Err(io::Error::other(format!(
                "a config may be {} at most",
                limits::size(limits::CONFIG_BYTES)
            )));
        }
        let encoding = match encoding_rs::Encoding::for_bom(&bytes) {
            None => Encoding::Utf8,
            Some((marked, _)) if marked == encoding_rs::UTF_8 => Encoding::Utf8WithBom,
            Some(_) => Encoding::Utf16,
        };
        Ok(Document { encoding, ..Document::new(file, encoding_rs::UTF_8.decode(&bytes).0) })
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The byte at a line and a byte column, both from 1, moved back to a character's start.
    pub(super) fn offset_of(&self, line: usize, column: usize) -> usize {
        let start = self.line_starts().get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        crate::words::start_of(&self.text, start + column.saturating_sub(1)).len()
    }

    pub(super) fn snippet(&self, span: std::ops::Range<usize>) -> Snippet {
        let line = self.line_of(span.start);
        let column = self.text[self.line_starts()[line - 1]..span.start].chars().count() + 1;
        Snippet { file: self.file.clone(), line, column, text: self.text[span].to_owned() }
    }

    pub fn spot(&self, offset: usize) -> Spot {
        let place = self.snippet(offset..offset);
        let start = self.line_starts()[place.line - 1];
        let line = self.text[start..].lines().next().unwrap_or_default();
        let (text, highlight) = secrecy::excerpt(line, offset - start, None);
        Spot { file: place.file, line: place.line, column: place.column, text, highlight }
    }

    pub(super) fn flaw(&self, offset: usize, problem: impl Into<String>, mend: impl Into<String>) -> Flaw {
        Flaw {
            weight: Weight::Refused,
            is_encoding: false,
            problem: problem.into(),
            mend: mend.into(),
            spot: self.spot(offset),
        }
    }
}
