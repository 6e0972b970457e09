//! Splits a stream into lines, in bounded memory. It knows bytes and lines, and nothing of Claude.

use std::io;

use super::blocks::{self, Stream};

/// The most bytes of a line's start that a visitor sees.
pub const HEAD: usize = 32 * 1024;
/// The bytes of a line's end that a visitor always sees, however long the line is.
pub const TAIL: usize = 256;

/// A line without its ending. A line of any length is represented by its head and its tail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawLine<'a> {
    pub number: u64,
    pub head: &'a [u8],
    pub tail: &'a [u8],
}

impl<'a> RawLine<'a> {
    pub fn new(number: u64, bytes: &'a [u8]) -> Self {
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        RawLine {
            number,
            head: &bytes[..bytes.len().min(HEAD)],
            tail: &bytes[bytes.len().saturating_sub(TAIL)..],
        }
    }
}

/// The part of a block that a visitor skips, without being shown its lines.
#[derive(Debug, Default, Clone, Copy)]
pub struct Leap {
    /// The length of the skipped part, which always ends at the end of a line.
    pub bytes: usize,
    pub lines: u64,
    /// Bytes already searched. Do not call `leap` again before this offset.
    pub searched: usize,
}

pub trait Visitor {
    fn line(&mut self, line: RawLine<'_>);

    /// Lets the visitor skip lines. `block` starts at line `number`, and may end in the middle of a line.
    fn leap(&mut self, _block: &[u8], _number: u64) -> Leap {
        Leap::default()
    }
}

impl<F: FnMut(RawLine<'_>)> Visitor for F {
    fn line(&mut self, line: RawLine<'_>) {
        self(line);
    }
}

/// Shows the visitor each line. On a read error, every line before it has been visited.
///
/// It reads rather than maps the file: a live log that is truncated would kill a mapping process.
pub fn split(stream: Stream, visitor: &mut (impl Visitor + Send)) -> io::Result<()> {
    let mut splitter = Splitter { visitor, unfinished: Vec::new(), number: 1 };
    let outcome = blocks::for_each(stream, &mut |block| splitter.take(block));
    if !splitter.unfinished.is_empty() {
        splitter.finish_line();
    }
    outcome
}

struct Splitter<'a, V> {
    visitor: &'a mut V,
    /// A line that began in an earlier block, without its middle if it is long.
    unfinished: Vec<u8>,
    number: u64,
}

impl<V: Visitor> Splitter<'_, V> {
    fn take(&mut self, block: &[u8]) {
        let (mut start, mut searched) = (0, 0);
        while let Some(length) = memchr::memchr(b'\n', &block[start..]) {
            let line = &block[start..start + length];
            if self.unfinished.is_empty() {
                self.visitor.line(RawLine::new(self.number, line));
            } else {
                self.go_on(line);
                self.finish_line();
            }
            (start, self.number) = (start + length + 1, self.number + 1);
            if start >= searched {
                let leap = self.visitor.leap(&block[start..], self.number);
                (searched, start) = (start + leap.searched, start + leap.bytes);
                self.number += leap.lines;
            }
        }
        self.go_on(&block[start..]);
    }

    fn go_on(&mut self, piece: &[u8]) {
        // Keep one byte more than the tail, because a final carriage return is stripped later.
        const END: usize = TAIL + 1;
        let (head, rest) =
            piece.split_at(piece.len().min(HEAD.saturating_sub(self.unfinished.len())));
        self.unfinished.extend_from_slice(head);
        self.unfinished.extend_from_slice(&rest[rest.len().saturating_sub(END)..]);
        if self.unfinished.len() > HEAD + END {
            self.unfinished.drain(HEAD..self.unfinished.len() - END);
        }
    }

    fn finish_line(&mut self) {
        self.visitor.line(RawLine::new(self.number, &self.unfinished));
        self.unfinished.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;

    use super::*;
    use crate::scan::blocks::BUFFER;

    struct Trickle<'a>(&'a [u8], usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let size = buffer.len().min(self.1);
            self.0.read(&mut buffer[..size])
        }
    }

    fn owned(line: RawLine<'_>) -> (u64, Vec<u8>, Vec<u8>) {
        (line.number, line.head.to_vec(), line.tail.to_vec())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(48))]

        #[test]
        fn any_chunking_gives_the_lines_of_a_plain_split(
            lengths in prop::collection::vec(prop_oneof![0..40usize, HEAD - 2..HEAD + TAIL + 4, Just(BUFFER + 7)], 0..6),
            ending in prop_oneof![Just("\n"), Just("\r\n")],
            chunk in prop_oneof![64..300usize, Just(BUFFER)],
        ) {
            let line = |length: &usize| (0..*length).map(|at| char::from(b'a' + (at % 23) as u8)).collect::<String>();
            let text = lengths.iter().map(line).collect::<Vec<_>>().join(ending);
            let mut seen = Vec::new();
            split(Stream::Shared(&mut Trickle(text.as_bytes(), chunk)), &mut |line: RawLine| seen.push(owned(line))).unwrap();
            let plain = text.split_terminator('\n').zip(1..).map(|(line, n)| owned(RawLine::new(n, line.as_bytes())));
            prop_assert!(seen == plain.collect::<Vec<_>>());
        }
    }
}
