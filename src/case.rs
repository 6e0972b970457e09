//! Everything that was gathered about one person's problem, before any of it is judged.

use std::path::PathBuf;

use chrono::NaiveDateTime;
use serde::{Deserialize, Serialize};

use crate::causes::Cause;
use crate::config::App;
use crate::events::Summary;
use crate::inventory::Inventory;
use crate::locate::Place;
use crate::machine::Os;
use crate::source::Unread;
use crate::time::{Offset, Time};

/// What to diagnose.
#[derive(Debug, Clone)]
pub enum Target {
    ThisMachine,
    Home(PathBuf),
    Paths(Vec<PathBuf>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The files were found where the hosts keep them, so they are the live ones, and complete.
    Located,
    /// Somebody chose them, and may have edited them.
    Sent,
}

/// What is known of the machine that the files come from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Facts {
    pub origin: Origin,
    /// The system that Claude Code runs on.
    pub os: Option<Os>,
    /// The system that Claude Desktop runs on. Under WSL it is another.
    pub desktop_os: Option<Os>,
    pub collected_at: NaiveDateTime,
    pub offset: Option<Offset>,
}

impl Facts {
    pub fn os_of(&self, app: Option<App>) -> Option<Os> {
        if app == Some(App::ClaudeCode) { self.os.or(self.desktop_os) } else { self.desktop_os.or(self.os) }
    }
}

/// How often a fault occurred in the whole logs, of which a bundle holds only a few lines.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tally {
    pub cause: Cause,
    pub server: Option<String>,
    pub plugin: Option<String>,
    pub count: usize,
    pub first_seen: Option<Time>,
}

#[derive(Debug)]
pub struct Case {
    pub facts: Facts,
    pub inventory: Inventory,
    pub logs: Summary,
    pub places: Vec<Place>,
    pub unread: Vec<Unread>,
    pub tallies: Vec<Tally>,
    /// This program and the home folder, where the case is about the machine that it runs on.
    pub local: Option<(PathBuf, PathBuf)>,
    pub now: NaiveDateTime,
}
