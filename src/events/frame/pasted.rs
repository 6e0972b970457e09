//! The lines that give a paste its structure: headings, fences, statuses and a transcript's marks.

use super::{Framer, LogName, wrapping};
use crate::events::bytes::{after, start};
use crate::events::{Entry, Launcher, paste};

/// A tool's result that opens with none of these is data, such as a list of bug titles.
const TROUBLE: &[&str] = &["error", "fail", "exception", "traceback", "unable", "could not", "cannot", "❌"];

impl Framer {
    /// Whether the line was one of those, and has been dealt with.
    pub(super) fn pasted(&mut self, entry: Entry<'_>) -> bool {
        let text = String::from_utf8_lossy(start(entry.text, 2000));
        let is_indented = text.starts_with("    ");
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '│');
        let entry = Entry { time: None, launcher: Launcher::Code, text: text.as_bytes(), ..entry };
        if let Some(file) = after(entry.text, "==> ").filter(|_| text.ends_with("<==")) {
            self.topic = LogName::new(String::from_utf8_lossy(file).trim_end_matches([' ', '<', '='])).topic;
            self.speaker = self.topic.clone().map(|(launcher, server)| (launcher, Some(server)));
        } else if wrapping::is_break(entry.text) {
            (self.speaker, self.heading, self.in_other_result) = (None, None, false);
        } else if let Some((server, status)) = paste::status(text, self.heading.as_deref()) {
            self.speaker = None;
            self.ledger.accept(Entry { server: Some(&server), text: status.as_bytes(), ..entry });
        } else if let Some(server) = paste::called_server(text) {
            (self.speaker, self.heading, self.in_other_result) = (None, Some(server.to_owned()), false);
        } else if text.starts_with(['⏺', '●']) {
            (self.heading, self.in_other_result) = (None, text.contains('(') && !text.contains("mcp"));
            return self.in_other_result;
        } else if let Some(result) = text.strip_prefix('⎿').map(str::trim_start) {
            self.result(result, entry);
        } else if self.in_other_result && is_indented {
            // The rest of that result.
        } else if let Some(name) = wrapping::heading(text).filter(|_| self.speaker.is_none()) {
            self.heading = None;
            self.topic = Some((Launcher::Code, name.to_owned())).or(self.topic.take());
        } else if text.starts_with("Scope:") || text.starts_with("Status:") {
            self.heading = self.topic.take().map(|(_, name)| name);
            let Some((server, status)) = paste::status(text, Some(self.heading.as_deref().unwrap_or("")))
            else {
                return true;
            };
            self.ledger.accept(Entry {
                server: Some(server.as_str()).filter(|name| !name.is_empty()),
                text: status.as_bytes(),
                ..entry
            });
        } else if crate::causes::may_be_notice(entry.text) {
            self.ledger.accept(Entry { launcher: Launcher::Unknown, ..entry });
        } else {
            self.ledger.glance(text);
            return false;
        }
        true
    }

    /// The first line of a result in a transcript, which decides whether the lines under it are read.
    fn result(&mut self, result: &str, entry: Entry<'_>) {
        let lower = result.to_lowercase();
        self.in_other_result |=
            result.starts_with('[') || (result.starts_with("{\"") && !lower.contains("error"));
        if self.in_other_result {
            return;
        }
        self.ledger.accept(Entry { server: self.heading.as_deref(), ..entry });
        let may_go_on = result == "{" || TROUBLE.iter().any(|word| lower.contains(word));
        self.in_other_result = self.heading.is_some() && !may_go_on;
    }
}
