//! Finds the plugins and configs under the given paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::config::{
    App, Declared, Document, Files, Layout, Owner, Package, Scope, declare_extension, declare_plugin,
};
use crate::inventory::Disk;
use crate::locate::{name_of, real};
use crate::source::{self, Unread};

#[derive(Default)]
pub struct Found {
    pub disk: Disk,
    pub declared: Declared,
    pub plugins: usize,
    /// Configs that belong to no plugin.
    pub lone_configs: usize,
    pub notes: Vec<String>,
    seen: BTreeSet<PathBuf>,
}

/// The plugin's folder that a config file belongs to.
fn plugin_folder(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    match name_of(file).as_str() {
        "plugin.json" if name_of(&real(&folder.join("."))) == ".claude-plugin" => folder.parent(),
        ".mcp.json" => Some(folder),
        _ => None,
    }
}

impl Found {
    pub fn add_path(&mut self, path: &Path) {
        if let Err(error) = path.metadata() {
            return self.disk.unread.push(Unread::given(path, &error));
        }
        if !path.is_dir() {
            return self.add_file(path, true);
        }
        let mut problems = Vec::new();
        let mut files = source::walk(path, &mut problems);
        self.disk.unread.extend(problems.into_iter().filter(|problem| problem.was_given));
        files.sort();
        files.iter().for_each(|file| self.add_file(file, false));
    }

    fn add_file(&mut self, file: &Path, was_given: bool) {
        let name = name_of(file);
        if let Some(folder) = plugin_folder(file) {
            return self.add_plugin(folder);
        }
        if !(was_given || name == "manifest.json")
            || source::Interest::of(&file.to_string_lossy(), true) == source::Interest::Private
        {
            return;
        }
        let Some(document) = self.disk.load(file) else {
            return self
                .disk
                .unread
                .iter_mut()
                .for_each(|unread| unread.was_given |= was_given && Path::new(&unread.file) == file);
        };
        if let Some(extension) = declare_extension(&document, None, self.declared.os) {
            self.declared.append(extension);
        } else if name.starts_with("claude_desktop_config") {
            self.declared.add_file(
                &document,
                &Owner::new(Some(App::Desktop), Scope::Desktop),
                Layout::AmongSettings,
            );
        } else if was_given
            && ["mcpServers", "\"command\"", "\"url\""].iter().any(|key| document.text.contains(key))
        {
            self.add_lone(&document);
        } else {
            return;
        }
        self.lone_configs += 1;
    }

    fn add_lone(&mut self, document: &Document) {
        self.notes.push(format!("{} is judged as a plugin's config.", document.file));
        self.declared.add_file(document, &Owner::new(None, Scope::Plugin), Layout::WrappedOrBare);
    }

    fn add_plugin(&mut self, folder: &Path) {
        let whole = real(&folder.join("."));
        if !self.seen.insert(whole.clone()) {
            return;
        }
        let known = Package { name: name_of(&whole), ..Package::default() };
        let Some(plugin) = declare_plugin(&mut self.disk, folder, None, known) else { return };
        if !folder.join(".claude-plugin").join("plugin.json").exists() {
            self.notes.push(format!(
                "{} has no plugin.json beside it, and is judged as a plugin's.",
                folder.join(".mcp.json").display()
            ));
        }
        self.plugins += 1;
        self.declared.append(plugin);
    }
}
