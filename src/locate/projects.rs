//! Which of Claude Code's projects to judge.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::Locator;
use crate::base::limits;
use crate::base::paths::{join, name_of, real};
use crate::config::Json;
use crate::rules::hosts::claude_code;

/// How many of the most recently used projects have their logs looked at.
const RECENT: usize = 20;

/// The project that was chosen in place of the working folder, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProjectChoice {
    Above(PathBuf),
    MostRecent(PathBuf),
}

/// A folder in which Claude Code has started servers.
#[derive(Debug, Clone)]
pub struct LoggedProject {
    pub folder: PathBuf,
    /// Each server's newest log, sorted newest first.
    pub newest_logs: Vec<PathBuf>,
}

impl Locator {
    /// Moves from a subfolder to its project, or from a folder that is no project to the most
    /// recently used one. Gives the other projects too.
    pub fn choose_project(&mut self) -> (Option<ProjectChoice>, Vec<LoggedProject>) {
        let (Some(cwd), Some(profile)) =
            (self.project.clone(), self.profiles.first().filter(|_| self.is_own))
        else {
            return (None, Vec::new());
        };
        let (home, root) =
            (real(&profile.home), join(&profile.cache, claude_code::log_root(profile.os)));
        let mut projects = logged_projects(&root);
        let has_logs = |folder: &Path| {
            root.join(claude_code::slug(&folder.to_string_lossy())).is_dir()
                || projects.iter().any(|project| project.folder == folder)
        };
        let has_own_files =
            |folder: &Path| [".git", ".mcp.json"].iter().any(|name| folder.join(name).exists());
        let config = OnceCell::new();
        let is_listed =
            |folder: &Path| lists_project(config.get_or_init(|| self.global_config_text()), folder);
        // Skip the home folder and those above it: they contain projects, but are not projects.
        let mut upwards = cwd.ancestors().filter(|folder| !home.starts_with(folder));
        let choice = match upwards
            .find(|folder| has_logs(folder) || has_own_files(folder) || is_listed(folder))
        {
            Some(nearest) if nearest == cwd => None,
            // Move up only to a project with logs. Otherwise judge what Claude Code would do if started here.
            Some(nearest) => has_logs(nearest).then(|| ProjectChoice::Above(nearest.to_owned())),
            None => projects
                .first()
                .filter(|project| project.folder != cwd)
                .map(|project| ProjectChoice::MostRecent(project.folder.clone())),
        };
        if let Some(ProjectChoice::Above(folder) | ProjectChoice::MostRecent(folder)) = &choice {
            self.project = Some(folder.clone());
        }
        projects.retain(|project| Some(&project.folder) != self.project.as_ref());
        (choice, projects)
    }

    fn global_config_text(&self) -> String {
        let fits = |file: &PathBuf| {
            file.metadata().is_ok_and(|data| data.is_file() && data.len() <= limits::CONFIG_BYTES)
        };
        self.global_config()
            .filter(fits)
            .and_then(|file| fs::read_to_string(file).ok())
            .unwrap_or_default()
    }
}

/// Whether `~/.claude.json` has the folder as a key. On Windows it may use either separator.
fn lists_project(config: &str, folder: &Path) -> bool {
    let path = folder.to_string_lossy();
    [path.replace('\\', "/"), path.into_owned()]
        .into_iter()
        .any(|spelling| config.contains(&format!("{}:", Value::from(spelling))))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|data| data.modified()).ok()
}

/// The projects that still exist, the most recently used first.
fn logged_projects(root: &Path) -> Vec<LoggedProject> {
    let servers =
        |project: &Path| entries(project).filter(|server| name_of(server).starts_with("mcp-logs-"));
    let mut folders: Vec<PathBuf> = entries(root).collect();
    folders.sort_by_cached_key(|folder| {
        Reverse(servers(folder).map(|server| modified(&server)).max())
    });
    // A log is named after the time at which it began.
    let began = |log: &PathBuf| name_of(log);
    let project = |logs: &PathBuf| {
        let mut newest_logs: Vec<PathBuf> = servers(logs)
            .filter_map(|server| entries(&server).filter(|log| log.is_file()).max_by_key(began))
            .collect();
        newest_logs.sort_by_cached_key(|log| Reverse(began(log)));
        let folder = newest_logs.iter().find_map(|log| working_folder(log))?;
        (claude_code::is_slug_of(&name_of(logs), &folder.to_string_lossy()) && folder.is_dir())
            .then_some(LoggedProject { folder, newest_logs })
    };
    let mut projects: Vec<LoggedProject> =
        folders.iter().take(RECENT).filter_map(project).collect();
    projects.sort_by_cached_key(|project| Reverse(project.newest_logs.first().map(began)));
    projects
}

/// Reads the project's real path from a log's `cwd` field, because the log folder's name is a lossy slug.
fn working_folder(log: &Path) -> Option<PathBuf> {
    let mut opening = Vec::new();
    File::open(log).ok()?.take(16 * 1024).read_to_end(&mut opening).ok()?;
    let opening = String::from_utf8_lossy(&opening);
    Some(Json::parse_at(opening.split_once("\"cwd\":")?.1, 0)?.string()?.into())
}
