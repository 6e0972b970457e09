//! The state of one file's reading: an [`Attempt`] for each server, and what concerns the whole app.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::attempt::{Attempt, Ending};
use super::bytes::{start, text};
use super::{
    Channel, Entry, Key, Launcher, Line, LogFile, Summary, code_log, main_log, mcp_log, paste, witness,
};
use crate::causes::{Announcement, Flag, read_notice};
use crate::limits;
use crate::machine::Os;
use crate::words::{self, pattern};

/// Of a line that is kept, this much of its text.
const KEPT_BYTES: usize = 1000;

pub struct Ledger {
    pub(super) file: LogFile,
    pub(super) summary: Summary,
    project: Option<String>,
    attempts: Vec<Attempt>,
    index: BTreeMap<Key, usize>,
    /// The latest lookup, since a log's lines mostly follow one server.
    recent: Option<(Launcher, Option<String>, usize)>,
    /// The latest notices, since the same few repeat at every start.
    notices: Vec<(String, Option<Announcement>)>,
    /// Takes the events of servers past the limit.
    overflow: Attempt,
}

impl Ledger {
    pub fn new(name: &str, project: Option<String>, is_short: bool, is_paste: bool) -> Ledger {
        let file = LogFile {
            name: name.into(),
            bytes: 0,
            is_short,
            is_paste,
            is_known: false,
            newest: None,
            session: None,
        };
        Ledger {
            file,
            summary: Summary::default(),
            project,
            attempts: Vec::new(),
            index: BTreeMap::new(),
            recent: None,
            notices: Vec::new(),
            overflow: Attempt::default(),
        }
    }

    pub fn accept(&mut self, entry: Entry<'_>) {
        match (entry.channel, entry.launcher) {
            (_, Launcher::Wrap | Launcher::CodeWrap) => witness::read(self, entry),
            (Channel::Text, _) | (_, Launcher::Unknown) => paste::read(self, entry),
            (Channel::Stderr, _) => {
                let line = self.line(&entry);
                self.attempt(entry.launcher, entry.server).hold(line);
            }
            (_, Launcher::Chat) => mcp_log::read(self, entry),
            (_, Launcher::Pool) => main_log::read(self, entry),
            (_, Launcher::Code) => code_log::read(self, entry),
        }
    }

    pub fn finish(mut self) -> Summary {
        let ending = match self.file {
            LogFile { is_paste: true, .. } => Ending::Paste,
            LogFile { is_short: true, .. } => Ending::ShortLog,
            _ => Ending::WholeLog,
        };
        for (key, index) in std::mem::take(&mut self.index) {
            self.attempts[index].close(ending);
            let track = std::mem::take(&mut self.attempts[index].track);
            if track.lines().next().is_some() {
                self.file.is_known = true;
                self.summary.add_track(key, track);
            }
        }
        self.summary.files.push(self.file);
        self.summary.trim();
        self.summary
    }

    /// The entry as a line to keep.
    pub(super) fn line(&self, entry: &Entry<'_>) -> Line {
        let text = text(start(entry.text, KEPT_BYTES + 4));
        let text = words::whole_words(&text, KEPT_BYTES).trim_end();
        let plain = words::without_colours(text).into_owned();
        self.line_saying(entry, plain)
    }

    /// The entry as a line to keep, with other text.
    pub(super) fn line_saying(&self, entry: &Entry<'_>, text: impl Into<Cow<'static, str>>) -> Line {
        Line {
            file: Arc::clone(&self.file.name),
            number: entry.number,
            time: entry.time,
            channel: entry.channel,
            text: text.into(),
        }
    }

    pub(super) fn attempt(&mut self, launcher: Launcher, name: Option<&str>) -> &mut Attempt {
        let known =
            self.recent.as_ref().filter(|(was, server, _)| *was == launcher && server.as_deref() == name);
        let index = known.map(|&(.., index)| index).or_else(|| {
            let index = self.index_of(Key::new(launcher, name))?;
            self.recent = Some((launcher, name.map(str::to_owned), index));
            Some(index)
        });
        index.map_or(&mut self.overflow, |index| &mut self.attempts[index])
    }

    pub(super) fn attempt_for(&mut self, key: Key) -> &mut Attempt {
        self.index_of(key).map_or(&mut self.overflow, |index| &mut self.attempts[index])
    }

    pub(super) fn attempts_of(&mut self, launcher: Launcher, mut visit: impl FnMut(&mut Attempt)) {
        self.index
            .iter()
            .filter(|(key, _)| key.launcher == launcher)
            .for_each(|(_, &at)| visit(&mut self.attempts[at]));
    }

    fn index_of(&mut self, key: Key) -> Option<usize> {
        let key = Key { project: self.project.clone(), ..key };
        if let Some(&index) = self.index.get(&key) {
            return Some(index);
        }
        if self.attempts.len() == limits::SERVERS {
            self.summary.overflowed = true;
            self.overflow = Attempt::default();
            return None;
        }
        self.attempts.push(Attempt::default());
        self.index.insert(key, self.attempts.len() - 1);
        Some(self.attempts.len() - 1)
    }

    /// Records the line if it is one of the hosts' notices. `about` is whom the line concerns unless it says.
    pub(super) fn notice(&mut self, line: &Line, about: &Key) -> bool {
        let known =
            self.notices.iter().find(|(text, _)| *text == line.text).map(|(_, notice)| notice.clone());
        let notice = known.unwrap_or_else(|| {
            let notice = read_notice(&line.text);
            self.notices.truncate(31);
            self.notices.insert(0, (line.text.to_string(), notice.clone()));
            notice
        });
        let Some(Announcement { reading, plugin, servers }) = notice else { return false };
        let launcher = if reading.wording.has(Flag::ClaudeCode) { Launcher::Code } else { Launcher::Pool };
        let mut keys: Vec<Key> = servers.iter().map(|server| Key::new(launcher, Some(server))).collect();
        if keys.is_empty() {
            keys.push(Key { launcher, ..about.clone() });
        }
        for key in keys {
            let key = Key {
                in_plugin: key.in_plugin || plugin.is_some(),
                plugin: plugin.clone().or(key.plugin),
                ..key
            };
            self.attempt_for(key).notice(reading.clone(), line.clone());
        }
        true
    }

    /// Picks up what a line gives away in passing: its writer's system, and a connector's reference.
    pub(super) fn glance(&mut self, text: &str) {
        pattern!(REFERENCE = r"ofid_[0-9A-Za-z]{6,64}");
        if self.summary.os_hint.is_none() {
            self.summary.os_hint = Os::from_paths(text);
        }
        if text.contains("ofid_") {
            self.summary.references.extend(REFERENCE.find_iter(text).map(|found| found.as_str().to_owned()));
            self.summary.trim();
            self.file.is_known = true;
        }
    }
}
