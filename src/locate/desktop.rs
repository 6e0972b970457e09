//! Claude Desktop's log and data folders, and which of them are live.

use std::path::{Path, PathBuf};

use super::{Locator, Machine, PlaceKind, Presence, Profile, expand};
use crate::base::paths::{join, name_of};
use crate::base::time::Time;
use crate::base::{Os, text};
use crate::rules::hosts::desktop::{self, Base, CONFIG_FILE};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DataFolder {
    pub path: PathBuf,
    pub os: Os,
}

/// What the logs tell about which folders are in use.
#[derive(Debug, Default)]
pub struct LoggedDates<'a> {
    /// Each log, with the time of its newest entry.
    pub newest: Vec<(&'a Path, Time)>,
    /// The log that last named the app's config, and the path that it gave.
    pub config: Option<(&'a Path, &'a str)>,
}

fn base(profile: &Profile, base: Base) -> &Path {
    match base {
        Base::Home => &profile.home,
        Base::Config => &profile.config,
        Base::Cache => &profile.cache,
    }
}

/// Under WSL, finds the Windows profile that has Claude Desktop. The Windows user's name may differ from
/// `$USER`.
pub fn windows_profile(machine: &Machine) -> Option<Profile> {
    let is_drive = |path: &PathBuf| name_of(path).len() == 1;
    let homes = expand(&machine.root, "mnt/*")
        .into_iter()
        .filter(is_drive)
        .flat_map(|drive| expand(&drive, "Users/*"));
    let has_desktop = |profile: &Profile| {
        let mut places =
            desktop::data_folders(Os::Windows).iter().chain(desktop::log_folders(Os::Windows));
        places.any(|&(from, pattern)| !expand(base(profile, from), pattern).is_empty())
    };
    let is_other_user = |profile: &Profile| {
        !name_of(&profile.home).eq_ignore_ascii_case(machine.var("USER").unwrap_or(""))
    };
    homes
        .map(|home| Profile::under(&home, Os::Windows))
        .filter(has_desktop)
        .min_by_key(is_other_user)
}

fn is_mcp_log(path: &Path) -> bool {
    let name = name_of(path);
    let stem =
        name.strip_suffix(".log").map(|stem| stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    stem.is_some_and(|stem| stem == "main" || stem == "mcp" || stem.starts_with("mcp-server-"))
}

/// Returns a path from `AppData`, `Library` or a dot folder onwards, in lower case, so that a logged path
/// can be compared with one found on the disk.
fn tail(path: &str) -> String {
    let path = path.replace('\\', "/").to_ascii_lowercase();
    let start = ["/appdata/", "/library/", "/.var/", "/.config/"]
        .iter()
        .filter_map(|mark| path.rfind(mark))
        .max();
    path[start.unwrap_or(0)..].to_owned()
}

impl Locator {
    fn data_folders(&mut self) -> Vec<DataFolder> {
        let mut folders: Vec<DataFolder> = self
            .data_override
            .iter()
            .map(|(path, os)| DataFolder { path: path.clone(), os: *os })
            .collect();
        for profile in self.profiles.clone() {
            for &(from, pattern) in desktop::data_folders(profile.os) {
                let found = expand(base(&profile, from), pattern);
                if found.is_empty() {
                    self.note(PlaceKind::DesktopData, &join(base(&profile, from), pattern), None);
                }
                folders.extend(found.into_iter().map(|path| DataFolder { path, os: profile.os }));
            }
        }
        folders
    }

    pub fn desktop_logs(&mut self) -> Vec<PathBuf> {
        let inside_data = self
            .data_folders()
            .into_iter()
            .filter(|data| data.os != Os::Macos || self.data_override.is_some());
        let mut places: Vec<(PathBuf, &str, Os)> =
            inside_data.map(|data| (data.path, "logs", data.os)).collect();
        for profile in &self.profiles {
            places.extend(
                desktop::log_folders(profile.os)
                    .iter()
                    .map(|&(from, at)| (base(profile, from).to_owned(), at, profile.os)),
            );
        }
        let mut files = Vec::new();
        for (from, pattern, os) in places {
            let folders = expand(&from, pattern);
            if folders.is_empty() {
                self.note(PlaceKind::DesktopLogs, &join(&from, pattern), None);
            }
            for folder in folders {
                let logs: Vec<PathBuf> =
                    self.list(&folder).into_iter().filter(|file| is_mcp_log(file)).collect();
                self.note_files(PlaceKind::DesktopLogs, &folder, &logs);
                self.layouts_found.extend(logs.first().map(|_| os));
                files.extend(logs);
            }
        }
        text::distinct(files)
    }

    /// Marks the log folder with the newest entry as live, and gives the data folder that goes with it.
    pub fn choose_live(&mut self, logs: &LoggedDates) -> Option<DataFolder> {
        let newest_in = |folder: &str| {
            let inside =
                logs.newest.iter().filter(|(file, _)| file.parent() == Some(Path::new(folder)));
            inside.map(|&(_, time)| time).max_by_key(|time| time.clock())
        };
        let log_places =
            self.places.iter_mut().filter(|place| place.kind == PlaceKind::DesktopLogs);
        let mut dated: Vec<_> =
            log_places.filter_map(|place| Some((newest_in(&place.path)?, place))).collect();
        dated.sort_by_key(|(time, _)| std::cmp::Reverse(Time::clock(*time)));
        for (index, (time, place)) in dated.iter_mut().enumerate() {
            place.state = if index == 0 { Presence::Live } else { Presence::Stale };
            place.detail += &format!(", newest entry {}", time.brief());
        }
        let live_logs = dated.first().map(|(_, place)| place.path.clone());
        let is_live = |log: &Path| live_logs.as_ref().is_some_and(|folder| log.starts_with(folder));
        let logged = logs.config.filter(|(log, _)| is_live(log)).map(|(_, path)| tail(path));

        let folders = self.data_folders();
        let live = folders
            .iter()
            .min_by_key(|data| rank(data, logged.as_deref(), live_logs.as_deref()))
            .cloned();
        for data in &folders {
            let has_config = data.path.join(CONFIG_FILE).is_file();
            self.note(
                PlaceKind::DesktopData,
                &data.path,
                Some(if has_config { format!("holds {CONFIG_FILE}") } else { "no config".into() }),
            );
            let path = data.path.display().to_string();
            for place in self
                .places
                .iter_mut()
                .filter(|place| place.kind == PlaceKind::DesktopData && place.path == path)
            {
                place.state =
                    if Some(data) == live.as_ref() { Presence::Live } else { Presence::Stale };
            }
        }
        live
    }
}

/// Returns the reasons against a data folder being the live one, the strongest first. The lowest rank wins.
fn rank(data: &DataFolder, logged: Option<&str>, live_logs: Option<&str>) -> [bool; 6] {
    let config = tail(&data.path.join(CONFIG_FILE).display().to_string());
    let holds_live_logs =
        live_logs.is_some_and(|logs| Path::new(logs).parent() == Some(&data.path));
    let is_used = data.path.join(CONFIG_FILE).exists()
        || data.path.join("local-agent-mode-sessions").exists();
    // A packaged app logs a virtual `AppData` path, which Windows redirects into the package's folder.
    let seen_as = config.split_once("/localcache/").map(|(_, inner)| format!("/appdata/{inner}"));
    let is_logged =
        logged.is_some_and(|logged| logged == config || Some(logged) == seen_as.as_deref());
    let is_third_party = |path: &str| path.contains("claude-3p");
    let is_other_edition =
        is_third_party(&config) != live_logs.is_some_and(|logs| is_third_party(&tail(logs)));
    [
        is_abandoned(&data.path),
        !is_logged,
        is_other_edition,
        !is_used,
        !holds_live_logs,
        data.os == Os::Linux
            && live_logs.is_none()
            && !config.ends_with("/claude/claude_desktop_config.json"),
    ]
}

fn is_abandoned(data_folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(data_folder).into_iter().flatten().flatten();
    entries.any(|entry| name_of(&entry.path()).starts_with(desktop::ABANDONED_MARKER))
}
