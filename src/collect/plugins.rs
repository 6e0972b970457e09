//! Finds the plugins and configs under the given paths.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inputs;
use super::interest::Interest;
use super::inventory::Disk;
use crate::base::Omission;
use crate::base::paths::{name_of, real};
use crate::base::{App, Os, Unread};
use crate::config::runner::{WordKind, is_script_file};
use crate::config::{
    DiskFact, Document, FactKind, Field, Files, Loaded, Owner, Package, Part, Scope, Server,
    secrecy,
};
use crate::rules::{
    Declared, Layout, declare_extension, declare_plugin, declare_with_manifest, entry,
};

#[derive(Default)]
pub struct Plugins {
    pub disk: Disk,
    pub declared: Declared,
    /// The entries that have `platform_overrides`, as each system reads them.
    pub overridden: Vec<(Os, Server)>,
    pub plugins: usize,
    /// Configs that belong to no plugin.
    pub lone_configs: usize,
    /// Files that are judged as a plugin's config, though nothing says that they are one.
    pub assumed: Vec<Assumption>,
    seen: BTreeSet<PathBuf>,
}

pub enum Assumption {
    LoneConfig(String),
    NoManifest(PathBuf),
}

/// The surroundings of a manifest that was given alone.
struct Nothing;

impl Files for Nothing {
    fn load(&mut self, _: &Path) -> Option<Loaded> {
        None
    }

    fn are_complete(&self) -> bool {
        false
    }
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

impl Plugins {
    /// `os` chooses among an extension's `platform_overrides`.
    pub fn find(paths: &[PathBuf], os: Option<Os>) -> Plugins {
        Plugins::find_with_edits(paths, os, BTreeMap::new())
    }

    /// `edited` holds files that are read in place of those on the disk.
    pub fn find_with_edits(
        paths: &[PathBuf],
        os: Option<Os>,
        edited: BTreeMap<PathBuf, Vec<u8>>,
    ) -> Plugins {
        let mut found = Plugins::default();
        found.disk.edited_files = edited;
        found.declared.os = os;
        paths.iter().for_each(|path| found.add_path(path));
        found
    }

    /// The files that could not be read, or not all of them.
    pub fn unread(&self) -> Vec<Unread> {
        let refused =
            self.declared.refusals.iter().map(|(file, reason)| Unread::partly(file, reason));
        self.disk.unread.iter().cloned().chain(refused).collect()
    }

    fn add_path(&mut self, path: &Path) {
        if let Err(error) = path.metadata() {
            return self.disk.unread.push(Unread::given(path, &error));
        }
        if !path.is_dir() {
            return self.add_file(path, true);
        }
        let mut problems = Vec::new();
        let mut files = inputs::walk(path, &mut problems);
        self.disk.unread.extend(problems.into_iter().filter(|problem| problem.was_given));
        files.sort();
        files.iter().for_each(|file| self.add_file(file, false));
    }

    fn add_file(&mut self, file: &Path, was_given: bool) {
        let name = name_of(file);
        if let Some(folder) = plugin_folder(file) {
            return self.add_plugin(folder);
        }
        if name.ends_with(".mcpb") || name.ends_with(".dxt") {
            let problem = self.add_packed_extension(file).err();
            return self
                .disk
                .unread
                .extend(problem.map(|error| Unread { was_given, ..Unread::found(file, &error) }));
        }
        if !(was_given || name == "manifest.json")
            || Interest::of(&file.to_string_lossy(), true) == Interest::Private
        {
            return;
        }
        let Some(document) = self.disk.load(file) else {
            return self.disk.unread.iter_mut().for_each(|unread| {
                unread.was_given |= was_given && Path::new(&unread.file) == file
            });
        };
        let folder = file.parent().unwrap_or(Path::new(""));
        if let Some(extension) = declare_extension(&document, None, self.declared.os) {
            // An extension is packed after its build, so a checkout may lack what git ignores.
            let ignored = std::fs::read_to_string(folder.join(".gitignore")).unwrap_or_default();
            let is_built = |inner: &str| {
                ignored
                    .lines()
                    .any(|line| inner.split('/').next() == Some(line.trim().trim_matches('/')))
            };
            self.add_package(extension, |inner| folder.join(inner).exists() || is_built(inner));
        } else if name == "plugin.json" {
            // Without its own folder, it does not show where the files that it names would be.
            let manifest = Some(Arc::clone(&document));
            self.declared.append(
                declare_with_manifest(&mut Nothing, folder, manifest, None, Package::default())
                    .unwrap_or_default(),
            );
        } else if name.starts_with("claude_desktop_config") {
            self.declared.add_file(
                &document,
                &Owner::new(Some(App::Desktop), Scope::Desktop),
                Layout::AmongSettings,
            );
        } else if was_given
            && ["mcpServers", "\"command\"", "\"url\""]
                .iter()
                .any(|key| document.text.contains(key))
        {
            self.add_lone(&document);
        } else {
            return;
        }
        self.lone_configs += 1;
    }

    fn add_lone(&mut self, document: &Document) {
        self.assumed.push(Assumption::LoneConfig(document.file.clone()));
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
            self.assumed.push(Assumption::NoManifest(folder.join(".mcp.json")));
        }
        self.plugins += 1;
        self.add_package(plugin, |inner| folder.join(inner).exists());
    }

    /// `is_shipped` says whether the package holds a file.
    fn add_package(&mut self, mut package: Declared, is_shipped: impl Fn(&str) -> bool) {
        for server in &mut package.servers {
            server.disk_facts = not_shipped(server, &is_shipped);
            for os in
                Os::ALL.into_iter().filter(|_| server.entry.text.contains("platform_overrides"))
            {
                let Server { name, entry, owner, .. } = server.clone();
                let Some(on_system) = entry::read(name, entry, owner, Some(os)) else { continue };
                let disk_facts = not_shipped(&on_system, &is_shipped);
                self.overridden.push((os, Server { disk_facts, ..on_system }));
            }
        }
        self.declared.append(package);
    }

    /// An `.mcpb` file is a zip with a manifest at its top.
    fn add_packed_extension(&mut self, file: &Path) -> io::Result<()> {
        let mut zip = zip::ZipArchive::new(File::open(file)?)?;
        let manifest = Document::read(
            &file.join("manifest.json").to_string_lossy(),
            &mut zip.by_name("manifest.json")?,
        )?;
        let extension = declare_extension(&manifest, None, self.declared.os);
        let extension = extension.ok_or_else(|| io::Error::other(Omission::NoServerInManifest))?;
        self.disk.secrets.extend(secrecy::secrets(&manifest.text));
        self.add_package(extension, |inner| zip.index_for_name(inner).is_some());
        self.lone_configs += 1;
        Ok(())
    }
}

/// The programs and scripts that an entry names inside its package, and that the host will not find.
fn not_shipped(server: &Server, is_shipped: &impl Fn(&str) -> bool) -> Vec<DiskFact> {
    let look_for = |field: &Field| {
        let path = field.value.replace("${/}", "/").replace('\\', "/");
        let roots = ["${CLAUDE_PLUGIN_ROOT}/", "${__dirname}/"];
        let argument = if let Part::Argument(index) = field.part { Some(index) } else { None };
        let missing =
            |path: &str| DiskFact { argument, ..DiskFact::new(FactKind::ScriptMissing, path) };
        let Some(inner) = roots.iter().find_map(|root| path.strip_prefix(root)) else {
            // It is in the plugin's folder, where no host starts the server.
            let is_lost = server.owner.plugin().is_some() && argument == Some(0);
            return (is_lost
                && (is_shipped(&path)
                    || (is_script_file(&path)
                        && !path.contains(['$', '~', ':', '%'])
                        && path.contains('/')))
                && !path.starts_with('/'))
            .then(|| DiskFact {
                found: is_shipped(&path)
                    .then(|| format!("{}{}", roots[0], path.trim_start_matches("./"))),
                ..missing(&path)
            });
        };
        let is_there =
            ["", ".exe", ".js"].iter().any(|ending| is_shipped(&format!("{inner}{ending}")));
        (!is_there && !inner.contains(['$', ' '])).then(|| missing(inner))
    };
    let run =
        server.words().filter(|(_, kind)| matches!(kind, WordKind::Program | WordKind::Script));
    run.filter_map(|(field, _)| look_for(field)).collect()
}
