//! Hands the events of one file to the fold of their server, and sums them up.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::fold::Fold;
use super::line::keep_later;
use super::summary::APP_STARTS;
use super::{
    AppEvent, AppStart, Channel, Event, Launcher, Line, LineRef, LogFile, LogSource, Naming,
    Placing, ServerKey, Summary,
};
use crate::base::text::pattern;
use crate::base::time::{Time, Zone};
use crate::base::{Os, limits};
use crate::config::secrecy;

/// Lines are often a little out of order. A step back by more than this means that the clock was set back.
const SETBACK: TimeDelta = TimeDelta::minutes(1);
const SETBACKS: usize = 64;

pub struct Summarizer {
    pub file: LogFile,

    source: LogSource,
    summary: Summary,
    folds: Vec<Fold>,
    index: BTreeMap<ServerKey, usize>,
    /// Caches the latest lookup in `index`, since consecutive lines are mostly about one server.
    recent: Option<(Launcher, Option<String>, usize)>,
    /// The number of each line at which the clock went back, and the time that it went back to.
    setbacks: Vec<(u64, Time)>,
}

impl Summarizer {
    pub fn new(source: &LogSource) -> Summarizer {
        Summarizer {
            file: LogFile {
                name: source.file.as_str().into(),
                bytes: 0,
                is_placed_by_date: false,
                is_known: false,
                newest: None,
                session: None,
            },

            source: source.clone(),
            summary: Summary::default(),
            folds: Vec::new(),
            index: BTreeMap::new(),
            recent: None,
            setbacks: Vec::new(),
        }
    }

    /// Notes the time of an entry, whether or not it holds an event.
    pub fn tick(&mut self, number: u64, time: Time) {
        let went_back = match (self.file.newest.replace(time), time) {
            (Some(Time::Utc(was)), Time::Utc(now)) | (Some(Time::Local(was)), Time::Local(now)) => {
                was > now && was - now > SETBACK
            }
            _ => false,
        };
        if went_back {
            self.setbacks.drain(..self.setbacks.len().saturating_sub(SETBACKS));
            self.setbacks.push((number, time));
        }
    }

    /// Records an event of the server that `launcher` logs under `name`.
    pub fn record(&mut self, launcher: Launcher, name: Option<&str>, event: Event, line: LineRef) {
        if self.recent_index(launcher, name).is_none() {
            let index = self.index_of(ServerKey::new(launcher, name));
            self.recent = index.map(|index| (launcher, name.map(str::to_owned), index));
        }
        if let Some((.., index)) = self.recent {
            self.folds[index].apply(event, line);
        }
    }

    /// Whether the server of the latest [`Summarizer::record`] has completed its handshake.
    pub fn is_latest_connected(&self) -> bool {
        self.recent.as_ref().is_some_and(|(.., index)| self.folds[*index].is_connected())
    }

    /// Whether a server is known to be connected, with nothing of its launch having failed.
    pub(super) fn is_sound(&self, launcher: Launcher, name: Option<&str>) -> bool {
        self.recent_index(launcher, name).is_some_and(|index| self.folds[index].is_sound())
    }

    fn recent_index(&self, launcher: Launcher, name: Option<&str>) -> Option<usize> {
        let (was, server, index) = self.recent.as_ref()?;
        (*was == launcher && server.as_deref() == name).then_some(*index)
    }

    pub fn record_for(&mut self, key: ServerKey, event: Event, line: LineRef) {
        if let Some(index) = self.index_of(key) {
            self.folds[index].apply(event, line);
        }
    }

    fn is_wanted(&self, key: &ServerKey) -> bool {
        self.source.wanted.as_ref().is_some_and(|wanted| key.may_be_called(wanted))
    }

    fn index_of(&mut self, key: ServerKey) -> Option<usize> {
        let key = ServerKey { project: self.source.project.clone(), ..key };
        if let Some(&index) = self.index.get(&key) {
            return Some(index);
        }
        let limit = if self.is_wanted(&key) { 2 * limits::SERVERS } else { limits::SERVERS };
        if self.folds.len() >= limit {
            self.summary.overflowed = true;
            return None;
        }
        self.folds.push(Fold::new(self.file.name.clone(), self.source.since));
        self.index.insert(key, self.folds.len() - 1);
        Some(self.folds.len() - 1)
    }

    pub fn record_for_app(&mut self, launcher: Launcher, event: AppEvent, line: LineRef) {
        self.note_os_and_references(&line.text);
        let (summary, file) = (&mut self.summary, &self.file.name);
        match event {
            AppEvent::Started { build, os } => {
                summary.app_starts.drain(..summary.app_starts.len().saturating_sub(APP_STARTS));
                summary.app_starts.push(AppStart { line: line.keep(file), build, os });
            }
            AppEvent::StartUndone => {
                summary.app_starts.pop_if(|start| start.line.number + 40 > line.number);
            }
            AppEvent::ConfigRead(name) => {
                keep_later(&mut summary.config_read, Some(Naming { line: line.keep(file), name }))
            }
            AppEvent::ChatLaunching(name) => {
                keep_later(&mut summary.launch, Some(Naming { line: line.keep(file), name }))
            }
            AppEvent::StoppingAll => {
                for (_, &index) in self.index.iter().filter(|(key, _)| key.launcher == launcher) {
                    self.folds[index].apply(Event::Stopping, line.clone());
                }
            }
            AppEvent::ArgumentsLogged { server, words } => {
                let secrets = secrecy::secrets_of_command(&words);
                summary.secrets.extend(
                    secrets
                        .into_iter()
                        .map(|secret| (secret.of_server(server.as_deref()), file.clone())),
                );
                summary.trim_sets();
            }
            AppEvent::PathLogged(folders) => {
                summary.os_hint = summary.os_hint.or_else(|| Os::from_paths(&folders.join("/ ")));
                summary.desktop_path = Some((line.keep(file), folders));
            }
            AppEvent::Remarked => {}
        }
    }

    /// Notes the operating system that a line's paths reveal, and any `ofid_` reference of a connector.
    fn note_os_and_references(&mut self, text: &str) {
        pattern!(REFERENCE = r"ofid_[0-9A-Za-z]{6,64}");
        if self.summary.os_hint.is_none() {
            self.summary.os_hint = Os::from_paths(text);
        }
        if text.contains("ofid_") {
            let found = REFERENCE.find_iter(text).map(|found| found.as_str().to_owned());
            self.summary.references.extend(found);
            self.summary.trim_sets();
            self.file.is_known = true;
        }
    }

    /// Sets how a line is ordered against other files: by its own time, by a time to which the clock was
    /// later set back, or by the file's date.
    fn place(&self, line: &mut Line) {
        let is_contradicted = |(number, to): &&(u64, Time)| {
            *number > line.number
                && line.time.is_some_and(|time| Zone(None).least_gap(*to, time) > TimeDelta::zero())
        };
        let earliest =
            self.setbacks.iter().filter(is_contradicted).min_by_key(|(_, to)| to.clock());
        let placing = match (earliest, self.source.date) {
            (Some(&(_, to)), _) => Placing::SetBackTo(to),
            (None, Some(date)) if self.file.newest.is_none() => Placing::FileDate(date),
            (None, _) => Placing::OwnTime,
        };
        // A change copies the line, and nearly every line has its own time.
        if placing != line.placing {
            line.placing = placing;
        }
    }

    pub fn finish(mut self) -> Summary {
        for (key, index) in std::mem::take(&mut self.index) {
            let mut log = self.folds[index].finish();
            log.is_wanted = self.is_wanted(&key);
            log.lines_mut().for_each(|line| self.place(line));
            let quotes = log.faults.iter().flat_map(|fault| &fault.quotes);
            quotes
                .filter(|line| line.channel != Channel::CallError)
                .for_each(|line| self.note_os_and_references(&line.text));
            let placing = log.lines().next().map(|line| line.placing);
            if let Some(placing) = placing {
                self.file.is_known = true;
                self.file.is_placed_by_date = matches!(placing, Placing::FileDate(_));
                self.summary.add_server_log(key, log);
            }
        }
        let mut starts = std::mem::take(&mut self.summary.app_starts);
        starts.iter_mut().for_each(|start| self.place(&mut start.line));
        self.summary.app_starts = starts;
        self.summary.files.push(self.file);
        self.summary.trim();
        self.summary
    }
}
