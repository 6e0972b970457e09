//! Entries that are JSON: those of `mcp-logs`, one to a line or in an array, and `wrap`'s records.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Framer;
use super::joining::Joined;
use crate::base::time::Time;
use crate::scan::bytes::{after, holds, json_field, json_string, start};
use crate::scan::{EntryKind, Launcher, LogEntry, record};

impl Framer {
    /// Reads a line of `mcp-logs` or a record of `wrap`. Returns false if the line is neither.
    pub fn json(&mut self, text: &[u8], number: u64) -> bool {
        let text = text.trim_ascii_start();
        let entry = LogEntry {
            number,
            time: None,
            launcher: Launcher::Code,
            kind: EntryKind::Info,
            server: None,
            text,
            tail: b"",
        };
        if text.starts_with(record::OPENING.as_bytes()) {
            let time = json_field(text, "\"time\":").and_then(|time| Time::parse(&time));
            self.tick(number, time);
            self.out.read(LogEntry { launcher: Launcher::Wrap, time, ..entry });
            return true;
        }
        let body = text.strip_prefix(b"[").unwrap_or(text);
        let (is_whole, body) =
            body.strip_prefix(b"{").map_or((false, body), |body| (true, body.trim_ascii_start()));
        let member = |key: &str| {
            // Claude Code writes the message's key first, but another tool may have sorted the keys.
            let elsewhere =
                || after(body, key).filter(|_| is_whole && holds(body, "\"sessionId\":"));
            body.strip_prefix(key.as_bytes()).or_else(elsewhere)
        };
        let debug = member("\"debug\":").map(|message| (EntryKind::Info, message));
        let Some((kind, message)) =
            debug.or_else(|| Some((EntryKind::Alarm, member("\"error\":")?)))
        else {
            return false;
        };
        let Some(message) = json_string(message) else { return false };
        let entry = LogEntry { kind, text: message.as_bytes(), ..entry };
        if !is_whole {
            self.hold(Joined::ArrayItem, &entry);
            return true;
        }
        static TIME: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"timestamp\":"));
        let time = TIME.find(text).map(|at| text[at + TIME.needle().len()..].trim_ascii_start());
        let time = time.and_then(|value| value.strip_prefix(b"\""));
        if time.is_none() && kind == EntryKind::Alarm && self.topic.is_none() {
            return false;
        }
        if self.out.summarizer.file.session.is_none() {
            self.out.summarizer.file.session = json_field(text, "\"sessionId\":").map(Into::into);
        }
        self.json_entry(LogEntry {
            time: time.and_then(Time::read).map(|(time, _)| time),
            ..entry
        });
        true
    }

    pub(super) fn json_entry(&mut self, entry: LogEntry<'_>) {
        self.tick(entry.number, entry.time);
        let topic = self.topic.as_ref().map(|(_, server)| server.as_str());
        // The attachment of `/bug` has this form too, but holds errors that are not about MCP.
        let is_bug_report = topic.is_none()
            && self.out.summarizer.file.session.is_none()
            && entry.kind == EntryKind::Alarm;
        if !is_bug_report
            || ["MCP", "mcp", "Connection failed", "Server stderr"]
                .iter()
                .any(|word| holds(start(entry.text, 200), word))
        {
            self.out.read(LogEntry { server: topic, ..entry });
        }
    }
}
