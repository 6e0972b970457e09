//! The start of an entry, in each host's format.

use crate::events::{Channel, Launcher, main_log};
use crate::time::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Head<'a> {
    pub time: Option<Time>,
    pub launcher: Launcher,
    pub channel: Channel,
    pub server: Option<&'a str>,
    pub text: &'a [u8],
}

/// A `[level] ` at the start, whether it is in capitals as Claude Code writes it, and what follows.
fn level(text: &[u8]) -> Option<(Channel, bool, &[u8])> {
    let (channel, length) = match text {
        [b'[', b'i', b'n', b'f', b'o', b']', ..] | [b'[', b'I', b'N', b'F', b'O', b']', ..] => {
            (Channel::Info, 6)
        }
        [b'[', b'w', b'a', b'r', b'n', b']', ..] | [b'[', b'W', b'A', b'R', b'N', b']', ..] => {
            (Channel::Alarm, 6)
        }
        _ if text.starts_with(b"[debug]") || text.starts_with(b"[DEBUG]") => (Channel::Info, 7),
        _ if text.starts_with(b"[error]") || text.starts_with(b"[ERROR]") => (Channel::Alarm, 7),
        _ => return None,
    };
    Some((channel, text[1].is_ascii_uppercase(), text[length..].trim_ascii_start()))
}

/// A `[name] ` at the start that `accept` likes the rest after. A name may hold brackets itself.
fn bracketed<'a, T>(text: &'a [u8], accept: impl Fn(&'a [u8]) -> Option<T>) -> Option<(&'a str, T)> {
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
    pub fn timed(line: &'a [u8]) -> Option<Head<'a>> {
        let (time, length) = Time::read(line)?;
        Head::after_time(Some(time), line[length..].strip_prefix(b" ")?)
    }

    /// Whether it is an entry of `main.log` that does not matter. Its time is not read.
    pub fn is_uneventful(line: &[u8]) -> bool {
        let rest = line.get("2026-08-29 11:20:31".len()..).and_then(|rest| rest.strip_prefix(b" "));
        rest.and_then(level)
            .is_some_and(|(channel, in_capitals, text)| !in_capitals && !main_log::matters(text, channel))
    }

    /// An entry whose time was left out or masked.
    pub fn untimed(line: &'a [u8]) -> Option<Head<'a>> {
        let line = line.trim_ascii_start();
        let is_masked_time = |byte: &u8| byte.is_ascii_digit() || b"TZXx*:.- ".contains(byte);
        let text = &line[line.iter().take(32).take_while(|byte| is_masked_time(byte)).count()..];
        let is_tagged =
            [main_log::HOST_CONFIG, main_log::MANAGER].iter().any(|tag| text.starts_with(tag.as_bytes()));
        let bare =
            |launcher| Some(Head { time: None, launcher, channel: Channel::Alarm, server: None, text });
        match text {
            _ if is_tagged => bare(Launcher::Pool),
            _ if line.starts_with(b"MCP server \"") && crate::events::bytes::holds(line, "\": ") => {
                Some(Head { channel: Channel::Info, ..bare(Launcher::Code)? })
            }
            _ => Head::after_time(None, text)
                .filter(|head| head.launcher != Launcher::Pool || main_log::matters(head.text, head.channel)),
        }
    }

    fn after_time(time: Option<Time>, rest: &'a [u8]) -> Option<Head<'a>> {
        let head = |launcher, channel, server, text| Some(Head { time, launcher, channel, server, text });
        let Some((channel, in_capitals, text)) = level(rest) else {
            let (server, (channel, _, text)) =
                bracketed(rest, |rest| level(rest).filter(|(_, capitals, _)| !capitals))?;
            return head(Launcher::Chat, channel, Some(server), text);
        };
        match time {
            _ if in_capitals => head(Launcher::Code, channel, None, text),
            Some(Time::Local(_)) => head(Launcher::Pool, channel, None, text),
            None if main_log::matters(text, channel) => head(Launcher::Pool, channel, None, text),
            _ => match bracketed(text, Some) {
                Some((server, text)) => head(Launcher::Chat, channel, Some(server), text),
                None => {
                    head(if time.is_some() { Launcher::Chat } else { Launcher::Pool }, channel, None, text)
                }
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
            ("2025-06-XXTXX:XX:XX.XXXZ [s] [error] text", Launcher::Chat, Some("s")),
        ] {
            let head = Head::timed(line.as_bytes()).or(Head::untimed(line.as_bytes())).unwrap();
            assert_eq!(
                (head.launcher, head.server, head.channel, head.text),
                (launcher, server, Channel::Alarm, &b"text"[..])
            );
        }
    }
}
