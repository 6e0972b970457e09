//! Makes the edits of `mcpwhy check --fix`, first in memory and then in the plugin's folder.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::change::edits_of;
use super::{EditedFiles, FileEdit, Skip};
use crate::base::files;
use crate::base::paths::real;
use crate::config::edit::find;
use crate::config::{Change, Json, Server};
use crate::correlate::author::edits::{LAUNCHER_FILE, PluginEdit};

const LAUNCHER: &str = include_str!("launcher.cjs");

#[derive(Clone, Default)]
pub struct PluginFiles {
    pub edited: EditedFiles,
    /// The launchers that are to be written.
    pub launchers: BTreeSet<PathBuf>,
}

impl PluginFiles {
    pub fn with(mut self, edit: &PluginEdit) -> Result<PluginFiles, Skip> {
        match edit {
            PluginEdit::Syntax(file) => self.edited.edit(file, FileEdit::MendSyntax)?,
            PluginEdit::Entry(server, changes) => self.change(server, changes)?,
            PluginEdit::ThroughLauncher(server, changes, _) => {
                let launcher = folder_of(server)?.join(LAUNCHER_FILE);
                match std::fs::read(&launcher) {
                    Ok(present) if present == LAUNCHER.as_bytes() => {}
                    _ if launcher.symlink_metadata().is_ok() => return Err(Skip::NoPlace),
                    _ => _ = self.launchers.insert(launcher),
                }
                self.change(server, changes)?;
            }
        }
        Ok(self)
    }

    fn change(&mut self, server: &Server, changes: &[Change]) -> Result<(), Skip> {
        let file = Path::new(&server.entry.file);
        // A link may lead out of the plugin, to somebody's own config.
        if !real(file).starts_with(real(&folder_of(server)?.join("."))) {
            return Err(Skip::Linked(real(file).display().to_string()));
        }
        let root = Json::parse(&self.edited.open(file)?.text).map_err(|_| Skip::NoPlace)?;
        let places =
            [vec!["mcpServers".to_owned(), server.name.clone()], vec![server.name.clone()]];
        let is_the_entry = |keys: &Vec<String>| {
            find(root, keys).map(Json::raw) == server.entry.value().map(Json::raw)
        };
        let place = places.into_iter().find(is_the_entry).ok_or(Skip::NoPlace)?;
        for change in changes {
            for edit in edits_of(server, change).ok_or(Skip::NoPlace)? {
                self.edited.edit(file, FileEdit::Json(edit.under(&place)))?;
            }
        }
        self.edited.close_unedited();
        Ok(())
    }

    /// The launchers go first, so that no entry ever names one that is not there.
    pub fn write(&self) -> io::Result<()> {
        self.launchers.iter().try_for_each(|file| std::fs::write(file, LAUNCHER))?;
        self.edited.contents().iter().try_for_each(|(file, bytes)| files::replace(file, bytes))
    }
}

fn folder_of(server: &Server) -> Result<&Path, Skip> {
    server.owner.plugin().map(|plugin| Path::new(&plugin.folder)).ok_or(Skip::NoPlace)
}
