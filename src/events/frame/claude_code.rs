//! Claude Code's frames: debug logs, and `mcp-logs` as JSON Lines or as an array.

use super::Framer;
use super::joining::Joined;
use crate::events::bytes::{after, holds, json_field, json_string, start};
use crate::events::{Channel, Entry, Launcher, code_log};
use crate::time::Time;

impl Framer {
    pub(super) fn debug_entry(&mut self, entry: Entry<'_>) {
        let unquoted = entry.text.starts_with(b"\"MCP server").then(|| json_string(entry.text)).flatten();
        let text = unquoted.as_ref().map_or(entry.text, |text| text.as_bytes());
        let named = text.strip_prefix(b"MCP server \"").and_then(|rest| {
            let end = memchr::memchr(b'"', start(rest, 200))?;
            let message = &rest[end + 1..];
            Some((
                std::str::from_utf8(&rest[..end]).ok()?,
                message.strip_prefix(b":").unwrap_or(message).trim_ascii_start(),
            ))
        });
        if let Some((server, text)) = named {
            self.speak(Launcher::Code, Some(server));
            self.ledger.accept(Entry { server: Some(server), text, ..entry });
            // Older versions write the rest of a server's stderr on lines of its own.
            if !self.ledger.file.is_paste && !text.starts_with(b"Server stderr") {
                self.speaker = None;
            }
            return;
        }
        self.speaker = None;
        code_log::read_unnamed(&mut self.ledger, entry);
        // In a paste, such a line may be a server's own. Claude Code's is told by its time and its level.
        let is_own =
            entry.time.is_some_and(|time| matches!(time, Time::Utc(_))) || entry.channel == Channel::Info;
        if self.ledger.file.is_paste
            && entry.channel == Channel::Alarm
            && (!is_own || holds(entry.text, "MCP"))
            && !crate::causes::may_be_notice(entry.text)
        {
            self.ledger.accept(Entry { launcher: Launcher::Unknown, channel: Channel::Text, ..entry });
        }
    }

    /// Reads a line of `mcp-logs` or of `wrap`'s record, if it is one.
    pub(super) fn json(&mut self, text: &[u8], number: u64) -> bool {
        let text = text.trim_ascii_start();
        let entry = Entry {
            number,
            time: None,
            launcher: Launcher::Code,
            channel: Channel::Info,
            server: None,
            text,
            tail: b"",
        };
        if text.starts_with(crate::record::OPENING.as_bytes()) {
            self.ledger.accept(Entry { launcher: Launcher::Wrap, ..entry });
            return true;
        }
        let body = text.strip_prefix(b"[").unwrap_or(text);
        let (is_whole, body) =
            body.strip_prefix(b"{").map_or((false, body), |body| (true, body.trim_ascii_start()));
        let member = |key: &str| {
            // Claude Code writes the message first. A tool that sorts keys does not.
            let elsewhere = || after(body, key).filter(|_| is_whole && holds(body, "\"sessionId\":"));
            body.strip_prefix(key.as_bytes()).or_else(elsewhere)
        };
        let debug = member("\"debug\":").map(|message| (Channel::Info, message));
        let Some((channel, message)) = debug.or_else(|| Some((Channel::Alarm, member("\"error\":")?))) else {
            return false;
        };
        let Some(message) = json_string(message) else { return false };
        let entry = Entry { channel, text: message.as_bytes(), ..entry };
        if !is_whole {
            self.hold(Joined::ArrayItem, &entry);
            return true;
        }
        let time = json_field(text, "\"timestamp\":");
        if time.is_none() && channel == Channel::Alarm && self.topic.is_none() {
            return false;
        }
        if self.ledger.file.session.is_none() {
            self.ledger.file.session = json_field(text, "\"sessionId\":").map(Into::into);
        }
        self.code_entry(Entry { time: time.and_then(|time| Time::parse(&time)), ..entry });
        true
    }

    pub(super) fn code_entry(&mut self, entry: Entry<'_>) {
        self.ledger.file.is_known = true;
        self.ledger.file.newest = entry.time.or(self.ledger.file.newest);
        let topic = self.topic.as_ref().map(|(_, server)| server.as_str());
        // What `/bug` attaches has this form too, and holds Claude Code's own errors.
        let is_bug_report =
            topic.is_none() && self.ledger.file.session.is_none() && entry.channel == Channel::Alarm;
        if !is_bug_report
            || ["MCP", "mcp", "Connection failed", "Server stderr"]
                .iter()
                .any(|word| holds(start(entry.text, 200), word))
        {
            self.ledger.accept(Entry { server: topic, ..entry });
        }
    }
}
