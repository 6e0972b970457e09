//! Passes over whole blocks of lines that cannot matter, by searching the buffer instead of framing
//! each line.

use aho_corasick::{AhoCorasick, Match};
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};

use super::fold::{HELD_LINES, is_always_held};
use super::formats::claude_code::{self, ALARM_MARKS, LEVELS_AFTER_A_TIME, ON_MCP};
use super::formats::desktop;
use super::frame::{Framer, Head, minute_of};
use super::lines::Leap;
use super::record;
use crate::base::time::Time;
use crate::rules::causes::{may_be_notice_of_claude_code, phrases};

/// Returns strings that identify the other formats: every entry that is not from a debug log holds one.
fn marks_of_other_formats() -> impl Iterator<Item = &'static str> {
    desktop::LEVEL_MARKS.into_iter().chain(claude_code::JSON_MARKS).chain([record::OPENING])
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

/// Returns the marks at which a leap through a debug log ends. Those of the alarms come first.
fn marks_in_debug_log() -> impl Iterator<Item = &'static str> {
    ALARM_MARKS.into_iter().chain(ON_MCP).chain(marks_of_other_formats())
}

/// The whole lines before the first that may matter. An alarm matters only if it may be a notice.
fn idle_debug_lines<'a>(block: &'a [u8], marks: &AhoCorasick) -> &'a [u8] {
    let may_matter = |mark: &Match| {
        let rest = &block[mark.end()..];
        let is_alarm = mark.pattern().as_usize() < ALARM_MARKS.len();
        !is_alarm
            || memchr(b'\n', rest).is_none_or(|end| may_be_notice_of_claude_code(&rest[..end]))
    };
    lines_before(block, marks.find_iter(block).find(may_matter))
}

/// Skips a debug log's entries that are not about MCP. The time of the last skipped entry is noted,
/// unless another timed entry follows in the block.
pub fn over_debug_entries(block: &[u8], number: u64, framer: &mut Framer) -> Leap {
    phrases!(MARKS = marks_in_debug_log());
    let lines = idle_debug_lines(block, &MARKS);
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

/// Skips the same entries in a log of the versions that wrote no times. The leap ends at an entry that
/// has a time, so there is none to look for among the skipped ones.
pub fn over_untimed_debug_entries(block: &[u8]) -> Leap {
    phrases!(MARKS = marks_in_debug_log().chain(LEVELS_AFTER_A_TIME));
    let lines = idle_debug_lines(block, &MARKS);
    over(lines, lines.len())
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
    phrases!(MARKS = marks_of_other_formats().chain(ON_MCP));
    let lines = lines_before(block, MARKS.find(block));
    let held = backwards(lines).take_while(|(_, line)| is_always_held(line)).nth(HELD_LINES + 1);
    over(&lines[..held.map_or(0, |(start, _)| start)], lines.len())
}
