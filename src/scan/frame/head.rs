//! The start of an entry, in each host's format.

use crate::base::time::Time;
use crate::scan::formats::main_log;
use crate::scan::{EntryKind, Launcher};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Head<'a> {
    pub time: Option<Time>,
    pub launcher: Launcher,
    pub kind: EntryKind,
    pub server: Option<&'a str>,
    pub text: &'a [u8],
}

/// Parses a leading `[level] `. Returns the entry's kind, whether the level is in capitals (as Claude
/// Code writes it), and the rest of the text.
#[inline(always)]
fn level(text: &[u8]) -> Option<(EntryKind, bool, &[u8])> {
    let (kind, length) = match text {
        [b'[', b'i', b'n', b'f', b'o', b']', ..] | [b'[', b'I', b'N', b'F', b'O', b']', ..] => {
            (EntryKind::Info, 6)
        }
        [b'[', b'w', b'a', b'r', b'n', b']', ..] | [b'[', b'W', b'A', b'R', b'N', b']', ..] => {
            (EntryKind::Alarm, 6)
        }
        _ if text.starts_with(b"[debug]") || text.starts_with(b"[DEBUG]") => (EntryKind::Info, 7),
        _ if text.starts_with(b"[error]") || text.starts_with(b"[ERROR]") => (EntryKind::Alarm, 7),
        _ => return None,
    };
    Some((kind, text[1].is_ascii_uppercase(), text[length..].trim_ascii_start()))
}

/// Returns a line's first 16 bytes, such as `2026-09-29T04:39`, as a number that sorts in time order. If
/// the number falls from one line to the next, the clock may have been set back.
pub fn minute_of(line: &[u8]) -> u128 {
    line.first_chunk().map_or(0, |bytes| u128::from_be_bytes(*bytes))
}

/// Parses a leading `[name] `, provided that `accept` accepts the text after it. The name may itself hold
/// brackets.
fn bracketed<'a, T>(
    text: &'a [u8],
    accept: impl Fn(&'a [u8]) -> Option<T>,
) -> Option<(&'a str, T)> {
    let inner = text.strip_prefix(b"[")?;
    let mut depth = 0usize;
    for (at, byte) in inner.iter().take(200).enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' if depth > 0 => depth -= 1,
            b']' => {
                return Some((
                    std::str::from_utf8(&inner[..at]).ok()?,
                    accept(inner[at + 1..].strip_prefix(b" ")?)?,
                ));
            }
            _ => {}
        }
    }
    None
}

impl<'a> Head<'a> {
    #[inline]
    pub fn timed(line: &'a [u8]) -> Option<Head<'a>> {
        let (time, length) = Time::read(line)?;
        Head::after_time(Some(time), line[length..].strip_prefix(b" ")?)
    }

    /// An entry of a debug log from the versions that wrote no times.
    #[inline]
    pub fn untimed_debug(line: &'a [u8]) -> Option<Head<'a>> {
        let (kind, _, text) = level(line).filter(|(_, in_capitals, _)| *in_capitals)?;
        Some(Head { time: None, launcher: Launcher::Code, kind, server: None, text })
    }

    /// Whether `line` is an entry of `main.log` that can be skipped. For speed, its time is not parsed.
    pub fn is_uneventful(line: &[u8]) -> bool {
        let Some((time, [b' ', rest @ ..])) =
            line.split_first_chunk::<{ "2026-08-29 11:20:31".len() }>()
        else {
            return false;
        };
        time[4] == b'-'
            && level(rest).is_some_and(|(kind, in_capitals, text)| {
                !in_capitals && !main_log::matters(text, kind)
            })
    }

    pub fn after_time(time: Option<Time>, rest: &'a [u8]) -> Option<Head<'a>> {
        let head = |launcher, kind, server, text| Some(Head { time, launcher, kind, server, text });
        let Some((kind, in_capitals, text)) = level(rest) else {
            let (server, (kind, _, text)) =
                bracketed(rest, |rest| level(rest).filter(|(_, capitals, _)| !capitals))?;
            return head(Launcher::Chat, kind, Some(server), text);
        };
        match time {
            _ if in_capitals => head(Launcher::Code, kind, None, text),
            Some(Time::Local(_)) => head(Launcher::Pool, kind, None, text),
            None if main_log::matters(text, kind) => head(Launcher::Pool, kind, None, text),
            _ => match bracketed(text, Some) {
                Some((server, text)) => head(Launcher::Chat, kind, Some(server), text),
                None => head(
                    if time.is_some() { Launcher::Chat } else { Launcher::Pool },
                    kind,
                    None,
                    text,
                ),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_gives_its_launcher_and_server() {
        for (line, launcher, server) in [
            ("2026-09-29T04:39:30.790Z [error] [a [b] c] text", Launcher::Chat, Some("a [b] c")),
            ("2026-09-29T04:39:30.790Z [a [b] c] [error] text", Launcher::Chat, Some("a [b] c")),
            ("2024-12-04T03:32:52.217Z [error] text", Launcher::Chat, None),
            ("2026-08-29 11:20:31 [error] text", Launcher::Pool, None),
            ("2026-01-12T09:19:33.356Z [ERROR] text", Launcher::Code, None),
            ("[ERROR] text", Launcher::Code, None),
        ] {
            let head =
                Head::timed(line.as_bytes()).or(Head::untimed_debug(line.as_bytes())).unwrap();
            assert_eq!(
                (head.launcher, head.server, head.kind, head.text),
                (launcher, server, EntryKind::Alarm, &b"text"[..])
            );
        }
    }
}
