//! Passes over whole blocks of lines that cannot matter, by searching the buffer instead of framing
//! each line.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Match};
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};

use super::fold::{HELD_LINES, is_always_held};
use super::formats::claude_code::{self, ALARM_MARKS, ON_MCP};
use super::formats::desktop;
use super::frame::{Framer, Head, minute_of};
use super::lines::Leap;
use super::record;
use crate::base::text;
use crate::base::time::Time;
use crate::rules::causes::{may_be_notice_of_claude_code, search_for};

/// Returns strings that identify the other formats: every entry that is not from a debug log holds one.
fn marks_of_other_formats() -> impl Iterator<Item = &'static str> {
    desktop::LEVEL_MARKS.into_iter().chain(claude_code::JSON_MARKS).chain([record::OPENING])
}

/// Builds a searcher for the end of each mark, since a shorter literal is found faster. A mark that ends
/// in `]` or `:` is cut to start at its last letter, which is still rare enough. The other marks, and the
/// opening of a `wrap` record, stay whole.
fn search_for_ends(marks: impl Iterator<Item = &'static str>) -> AhoCorasick {
    let end_of = |mark: &'static str| match mark.rfind(|c: char| c.is_ascii_alphabetic()) {
        Some(last_letter) if mark.ends_with([']', ':']) && mark != record::OPENING => {
            &mark[last_letter..]
        }
        _ => mark,
    };
    search_for(text::distinct(marks.map(end_of)))
}

/// The whole lines before the one that holds a mark.
fn lines_before(block: &[u8], mark: Option<Match>) -> &[u8] {
    let before = mark.map_or(block, |mark| &block[..mark.start()]);
    &before[..memrchr(b'\n', before).map_or(0, |at| at + 1)]
}

/// Yields each line with its offset, from the last line to the first.
fn backwards(lines: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = lines.len().saturating_sub(1);
    let starts =
        memrchr_iter(b'\n', &lines[..end]).map(|at| at + 1).chain((!lines.is_empty()).then_some(0));
    starts.map(move |start| {
        (start, &lines[start..std::mem::replace(&mut end, start.saturating_sub(1))])
    })
}

fn over(lines: &[u8], searched: usize) -> Leap {
    Leap { bytes: lines.len(), lines: bytecount::count(lines, b'\n') as u64, searched }
}

/// Skips a debug log's entries that are not about MCP. The time of the last skipped entry is noted,
/// unless another timed entry follows in the block.
pub fn over_debug_entries(block: &[u8], number: u64, framer: &mut Framer) -> Leap {
    static MARKS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        search_for_ends(ALARM_MARKS.into_iter().chain(ON_MCP).chain(marks_of_other_formats()))
    });
    let may_matter = |mark: &Match| {
        let (before, rest) = block.split_at(mark.end());
        let ends_with = |mark: &str| before.ends_with(mark.as_bytes());
        if ALARM_MARKS.into_iter().any(ends_with) {
            memchr(b'\n', rest).is_none_or(|end| may_be_notice_of_claude_code(&rest[..end]))
        } else {
            ON_MCP.into_iter().chain(marks_of_other_formats()).any(ends_with)
        }
    };
    let lines = lines_before(block, MARKS.find_iter(block).find(may_matter));
    let leap = over(lines, lines.len());
    if block[lines.len()..]
        .get("2026-09-29T04:39:30.790".len()..)
        .is_some_and(|it| it.starts_with(b"Z ["))
    {
        return leap;
    }
    let timed = backwards(lines)
        .zip(1..)
        .find_map(|((_, line), back)| Some((back, Head::timed(line)?.time)));
    if let Some((back, time)) = timed {
        framer.tick(number + leap.lines - back, time);
    }
    leap
}

/// Skips the entries of `main.log` that do not matter. Only the times of the first and the last are noted.
pub fn over_other_matters(block: &[u8], number: u64, framer: &mut Framer) -> Leap {
    let (mut leap, mut last, mut minute) = (Leap::default(), block, 0);
    for end in memchr_iter(b'\n', block) {
        let line = &block[leap.bytes..end];
        if !Head::is_uneventful(line) || minute_of(line) < minute {
            break;
        }
        (last, minute) = (line, minute_of(line));
        leap = Leap { bytes: end + 1, lines: leap.lines + 1, searched: end + 1 };
    }
    if leap.lines > 0 {
        for (number, line) in [(number, block), (number + leap.lines - 1, last)] {
            framer.tick(number, Time::read(line).map(|(time, _)| time));
        }
    }
    leap
}

/// Skips the stderr of a connected server, except for the last lines. Only `HELD_LINES` lines are held,
/// so those would replace the skipped ones anyway.
pub fn over_stderr(block: &[u8]) -> Leap {
    static MARKS: LazyLock<AhoCorasick> =
        LazyLock::new(|| search_for(marks_of_other_formats().chain(ON_MCP)));
    let lines = lines_before(block, MARKS.find(block));
    let held = backwards(lines).take_while(|(_, line)| is_always_held(line)).nth(HELD_LINES + 1);
    over(&lines[..held.map_or(0, |(start, _)| start)], lines.len())
}
