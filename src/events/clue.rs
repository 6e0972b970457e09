//! Lines that name a cause, and which of several is the root.

use super::{Channel, Line};
use crate::causes::{Flag, Reading, Voice, classify};
use crate::words;

/// A wording below this rank explains a failure, and establishes none.
const DECISIVE: u8 = 50;
/// From this rank up, a wording is specific enough to count where the log shows no failure at all.
const TELLING: u8 = 69;
/// From this rank up, a wording tells what the server received, which is as true in a warning.
const FACTUAL: u8 = 95;

#[derive(Debug, Clone)]
pub struct Clue {
    rank: u8,
    pub reading: Reading,
    pub line: Line,
}

impl Clue {
    pub fn read(line: &Line, voice: Voice) -> Option<Clue> {
        let voice =
            if voice == Voice::Any && line.channel == Channel::Stderr { Voice::Stderr } else { voice };
        let reading = classify(&line.message(), voice)?;
        // The fatal line beats a warning that the server went on from.
        let lead = words::start_of(&line.text, 48).to_ascii_lowercase();
        let goes_on =
            ["warn", "info", "debug", "notice", "deprecat"].iter().any(|level| lead.contains(level));
        let is_minor = goes_on && !lead.contains("error") && reading.wording.rank < FACTUAL;
        Some(Clue { rank: reading.wording.rank / if is_minor { 2 } else { 1 }, reading, line: line.clone() })
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.reading.wording.has(flag)
    }

    /// The server went on after saying it.
    pub fn is_warning(&self) -> bool {
        self.rank < self.reading.wording.rank
    }

    pub fn is_decisive(&self) -> bool {
        self.rank >= DECISIVE
    }

    pub fn is_telling(&self) -> bool {
        self.rank >= TELLING
    }

    /// The better of two. Of equals the one that names variables, then a message over its bare code, then the later.
    pub fn better(a: Option<Clue>, b: Option<Clue>) -> Option<Clue> {
        a.into_iter().chain(b).max_by_key(|clue| {
            let is_message = !clue.line.text.trim_start().starts_with("code: ");
            (clue.rank, !clue.reading.names.is_empty(), is_message, clue.line.number)
        })
    }
}
