//! A config file's text.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::FlawKind;
use super::{Excerpt, Flaw, Snippet, secrecy};
use crate::base::{limits, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Not valid UTF-8, and so some code page. Which one is not guessed.
    Other,
}

#[derive(Debug)]
pub struct Document {
    pub file: String,
    pub text: String,
    /// How it was saved, since the hosts refuse some encodings.
    pub encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters lie before each block of [`BLOCK`] bytes.
    characters_before: OnceLock<Vec<usize>>,
}

/// A column is counted from the nearest block, since a whole file may be one line.
const BLOCK: usize = 1024;

pub type Loaded = Arc<Document>;

/// Where configs come from: a disk, or the members of a ticket.
pub trait Files {
    fn load(&mut self, path: &Path) -> Option<Loaded>;

    /// Whether a file that cannot be loaded is really not there. In a ticket it may just not have been sent.
    fn are_complete(&self) -> bool {
        true
    }
}

impl Document {
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Document {
        Document {
            file: file.into(),
            text: text.into(),
            encoding: Encoding::Utf8,
            line_starts: OnceLock::new(),
            characters_before: OnceLock::new(),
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
        let (text, marked, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        let encoding = match encoding_rs::Encoding::for_bom(&bytes) {
            _ if is_garbled => Encoding::Other,
            None => Encoding::Utf8,
            Some(_) if marked == encoding_rs::UTF_8 => Encoding::Utf8WithBom,
            Some(_) => Encoding::Utf16,
        };
        Ok(Document { encoding, ..Document::new(file, text) })
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines =
            || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The byte at a line and a byte column, both from 1, moved back to a character's start.
    pub fn offset_of(&self, line: usize, column: usize) -> usize {
        let start =
            self.line_starts().get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        text::start_of(&self.text, start + column.saturating_sub(1)).len()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let totals = self.characters_before.get_or_init(|| {
            let sums = self.text.as_bytes().chunks(BLOCK).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        totals[offset / BLOCK] + count(&self.text.as_bytes()[offset / BLOCK * BLOCK..offset])
    }

    pub fn snippet(&self, span: std::ops::Range<usize>) -> Snippet {
        let line = self.line_of(span.start);
        let column = self.characters_before(span.start)
            - self.characters_before(self.line_starts()[line - 1])
            + 1;
        Snippet { file: self.file.clone(), line, column, text: self.text[span].to_owned() }
    }

    pub fn excerpt(&self, offset: usize) -> Excerpt {
        let place = self.snippet(offset..offset);
        let start = self.line_starts()[place.line - 1];
        let line = self.text[start..].lines().next().unwrap_or_default();
        let (text, highlight) = secrecy::excerpt(line, offset - start, None);
        Excerpt {
            file: place.file,
            line: place.line,
            column: place.column,
            width: 1,
            text,
            highlight,
            label: String::new(),
        }
    }

    pub fn flaw(&self, offset: usize, kind: FlawKind) -> Flaw {
        Flaw::new(self.excerpt(offset), kind)
    }
}
