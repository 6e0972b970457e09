//! Finds the hosts' files under a user's folders, and notes every place that it looks.

mod desktop;
mod machine;
pub mod programs;
mod projects;

use std::io;
use std::path::{Path, PathBuf};

pub use desktop::{DataFolder, LoggedDates};
pub use machine::{Machine, Profile, WRAP_RECORDS};
pub use projects::{LoggedProject, ProjectChoice};
use serde::Serialize;

use crate::base::paths::{join, name_of, real};
use crate::base::{Os, Unread, limits, text};
use crate::rules::hosts::claude_code;
use crate::rules::hosts::desktop::PACKAGES;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlaceKind {
    DesktopLogs,
    DesktopData,
    ClaudeCodeLogs,
    ClaudeCodeConfig,
    WrapRecords,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Absent,
    Found,
    /// The host currently uses this place, among several candidates.
    Live,
    Stale,
}

/// A place that was searched.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub kind: PlaceKind,
    pub path: String,
    pub state: Presence,
    /// What was there.
    pub detail: String,
}

#[derive(Debug, Clone)]
pub struct Locator {
    /// The profiles to search. The first has the home folder that Claude Code uses.
    profiles: Vec<Profile>,
    /// The search is for the user who runs mcpwhy, so this machine's environment applies.
    pub is_own: bool,
    /// Claude Code's working folder, where one is known.
    pub project: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`.
    config_override: Option<PathBuf>,
    /// `CLAUDE_CODE_PLUGIN_CACHE_DIR`.
    plugins_override: Option<PathBuf>,
    /// `CLAUDE_USER_DATA_DIR`, and the system of the app that would use it.
    data_override: Option<(PathBuf, Os)>,
    layouts_found: Vec<Os>,
    pub places: Vec<Place>,
    pub unread: Vec<Unread>,
}

impl Locator {
    fn new(profiles: Vec<Profile>, project: Option<PathBuf>) -> Locator {
        Locator {
            profiles,
            is_own: false,
            project,
            config_override: None,
            plugins_override: None,
            data_override: None,
            layouts_found: Vec::new(),
            places: Vec::new(),
            unread: Vec::new(),
        }
    }

    pub fn of_machine(machine: &Machine) -> Locator {
        let windows = machine.is_wsl().then(|| desktop::windows_profile(machine)).flatten();
        let profiles = machine.profile.iter().cloned().chain(windows).collect();
        Locator {
            is_own: true,
            plugins_override: machine.folder_var("CLAUDE_CODE_PLUGIN_CACHE_DIR"),
            config_override: machine.folder_var("CLAUDE_CONFIG_DIR"),
            data_override: machine
                .folder_var("CLAUDE_USER_DATA_DIR")
                .map(|folder| (folder, machine.os)),
            ..Locator::new(profiles, Some(real(&machine.cwd)))
        }
    }

    pub fn of_home(machine: &Machine, home: &Path) -> Locator {
        let project = Some(real(&machine.cwd))
            .filter(|cwd| cwd.starts_with(real(home)) && *cwd != real(home));
        Locator::new(Os::ALL.map(|os| Profile::under(home, os)).into(), project)
    }

    pub fn home(&self) -> Option<&Path> {
        self.profiles.first().map(|profile| profile.home.as_path())
    }

    /// mcpwhy's own folder, in each layout that is searched.
    pub fn state_folders(&self) -> Vec<PathBuf> {
        self.profiles.iter().map(Profile::state).collect()
    }

    /// `~/.claude.json`, or what replaces it.
    pub fn global_config(&self) -> Option<PathBuf> {
        let legacy =
            Some(self.claude_folder()?.join(".config.json")).filter(|legacy| legacy.exists());
        legacy
            .or_else(|| Some(self.config_override.as_deref().or(self.home())?.join(".claude.json")))
    }

    /// `~/.claude`, or what replaces it.
    pub fn claude_folder(&self) -> Option<PathBuf> {
        self.config_override.clone().or_else(|| Some(self.home()?.join(".claude")))
    }

    /// `~/.claude/plugins`, or what replaces it.
    pub fn plugin_store(&self, claude_folder: &Path) -> PathBuf {
        self.plugins_override.clone().unwrap_or_else(|| claude_folder.join("plugins"))
    }

    /// The system whose layout held logs.
    pub fn layout_found(&self) -> Option<Os> {
        self.layouts_found.first().copied()
    }

    pub fn note(&mut self, kind: PlaceKind, path: &Path, detail: Option<String>) {
        let state = if detail.is_some() { Presence::Found } else { Presence::Absent };
        let path = path.display().to_string();
        if self.places.iter().all(|place| place.path != path || place.kind != kind) {
            self.places.push(Place { kind, path, state, detail: detail.unwrap_or_default() });
        }
    }

    /// Returns a folder's entries, sorted. A folder that exists but cannot be listed is added to `unread`.
    pub fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        match std::fs::read_dir(folder) {
            Ok(entries) => {
                let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
                paths.sort();
                paths
            }
            Err(error) => {
                if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
                    self.unread.push(Unread::found(folder, &error));
                }
                Vec::new()
            }
        }
    }

    fn note_files(&mut self, kind: PlaceKind, folder: &Path, files: &[PathBuf]) {
        self.note(kind, folder, folder.is_dir().then(|| text::count(files.len(), "file")));
    }

    /// The project's `mcp-logs-*` files (every project's, where none is known), and the newest debug logs.
    pub fn claude_code_logs(&mut self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let mut files = Vec::new();
        for profile in
            self.profiles.clone().into_iter().take(if self.is_own { 1 } else { Os::ALL.len() })
        {
            let root = join(&profile.cache, claude_code::log_root(profile.os));
            let project = self.project.as_ref().map(|project| project.display().to_string());
            let mut folders = self.list(&root);
            folders.retain(|folder| {
                project
                    .as_ref()
                    .is_none_or(|project| claude_code::is_slug_of(&name_of(folder), project))
            });
            if folders.is_empty() {
                self.note(
                    PlaceKind::ClaudeCodeLogs,
                    &project.map_or(root.clone(), |name| root.join(claude_code::slug(&name))),
                    None,
                );
            }
            for folder in folders {
                let servers = self
                    .list(&folder)
                    .into_iter()
                    .filter(|server| name_of(server).starts_with("mcp-logs-"));
                let found: Vec<PathBuf> = servers.flat_map(|server| self.list(&server)).collect();
                self.note_files(PlaceKind::ClaudeCodeLogs, &folder, &found);
                self.layouts_found.push(profile.os);
                files.extend(found);
            }
        }
        let Some(folder) = self.claude_folder().map(|folder| folder.join("debug")) else {
            return (files, Vec::new());
        };
        let mut debug = self.list(&folder);
        debug.retain(|file| name_of(file).ends_with(".txt"));
        self.note_files(PlaceKind::ClaudeCodeLogs, &folder, &debug);
        debug.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.metadata().and_then(|data| data.modified()).ok())
        });
        if debug.len() > limits::DEBUG_LOGS {
            let reason = format!(
                "only the newest {} of its {} debug logs are read; give the folder as a PATH to read all",
                limits::DEBUG_LOGS,
                debug.len()
            );
            // Older debug logs say nothing of the latest start, so skipping them leaves no gap.
            let older = Unread::partly(&folder.to_string_lossy(), reason);
            self.unread.push(Unread { is_gap: false, ..older });
        }
        debug.truncate(limits::DEBUG_LOGS);
        (files, debug)
    }

    pub fn wrap_records(&mut self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for profile in self.profiles.clone() {
            // Windows may redirect the writes of a packaged app's child process into the package's folder.
            let redirected = PACKAGES.iter().flat_map(|package| {
                expand(&profile.cache, &format!("{package}/LocalCache/Local/mcpwhy"))
            });
            for state in std::iter::once(profile.state()).chain(redirected) {
                let found = self.list(&state.join(WRAP_RECORDS));
                self.note_files(PlaceKind::WrapRecords, &state.join(WRAP_RECORDS), &found);
                files.extend(found);
            }
        }
        files
    }
}

/// Returns the folders under `base` that match `pattern`. Case is ignored, because a Windows profile may
/// be read from Linux.
pub fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let step = |folders: Vec<PathBuf>, part: &str| {
        let part = part.to_ascii_lowercase();
        let fits = |path: &PathBuf| {
            let name = name_of(path).to_ascii_lowercase();
            part.strip_suffix('*').map_or(name == part, |start| name.starts_with(start))
                && path.is_dir()
        };
        let entries =
            folders.iter().filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
        let mut found: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(fits).collect();
        found.sort();
        found
    };
    pattern.split('/').fold(vec![base.to_owned()], step)
}
