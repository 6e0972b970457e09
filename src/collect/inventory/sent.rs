//! Configs that somebody sent. Their names and folders are all that tells whose they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{DesktopConfig, Inventory, unused};
use crate::base::Certainty;
use crate::base::paths::name_of;
use crate::base::{App, Os, limits};
use crate::config::ProperFile;
use crate::config::Reason;
use crate::config::secrecy::secrets;
use crate::config::{
    Document, Files, Insertion, Json, Loaded, Owner, Package, Scope, Standing, Status,
};
use crate::rules::{Declared, Layout, declare_extension, declare_plugin};

/// The sent configs, and which of them a plugin has claimed.
struct Tree {
    documents: BTreeMap<PathBuf, Loaded>,
    claimed: BTreeSet<PathBuf>,
}

impl Files for Tree {
    fn load(&mut self, path: &Path) -> Option<Loaded> {
        self.claimed.insert(path.to_owned());
        self.documents.get(path).cloned()
    }

    fn are_complete(&self) -> bool {
        false
    }
}

/// `newest_log` is the path of the log with the latest entry.
pub fn sent(
    mut documents: BTreeMap<PathBuf, Loaded>,
    os: Option<Os>,
    newest_log: Option<&str>,
    wanted: Option<&str>,
) -> Inventory {
    let secrets = documents.values().flat_map(|document| secrets(&document.text)).collect();
    let mut inventory = Inventory {
        files_read: documents.len(),
        files: documents.keys().cloned().collect(),
        secrets,
        declared: Declared::wanting(wanted),
        ..Inventory::default()
    };
    for (path, reason) in unused::among(&Vec::from_iter(documents.keys()), newest_log) {
        let Some(document) = documents.remove(&path) else { continue };

        inventory.declared.refusals.push((document.file.clone(), reason));
    }
    let plugins: BTreeSet<PathBuf> =
        documents.iter().filter_map(|(path, document)| plugin_folder(path, document)).collect();
    let mut tree = Tree { documents, claimed: BTreeSet::new() };
    for folder in plugins {
        // A manifest that was attached by itself has lost its own folder.
        if let Some(manifest) = tree.documents.remove(&folder.join("plugin.json")) {
            tree.documents
                .entry(folder.join(".claude-plugin").join("plugin.json"))
                .or_insert(manifest);
        }
        let name = name_of(&folder);
        let known = Package {
            id: name.starts_with("plugin_").then(|| name.clone()),
            name,
            ..Package::default()
        };
        inventory
            .declared
            .append(declare_plugin(&mut tree, &folder, app_of(&folder), known).unwrap_or_default());
    }
    let mut settings = Vec::new();
    for (path, document) in tree.documents.iter().filter(|(path, _)| !tree.claimed.contains(*path))
    {
        match name_of(path).as_str() {
            _ if is_another_tools(path) => {}
            name if name.starts_with("settings") || name.starts_with("managed-settings") => {
                settings.push(document)
            }
            name => add_file(&mut inventory, name, document, os),
        }
    }
    settings.into_iter().for_each(|document| add_settings(&mut inventory, document));
    inventory
}

fn is_another_tools(config: &Path) -> bool {
    const FOLDERS: &[&str] = &[".vscode", ".cursor", ".gemini", ".codex", ".roo", ".kiro", ".zed"];
    config.parent().is_some_and(|folder| FOLDERS.contains(&name_of(folder).as_str()))
}

fn plugin_folder(path: &Path, document: &Document) -> Option<PathBuf> {
    let folder = path.parent()?;
    let is_plugins = || {
        app_of(folder).is_some()
            || document.text.contains("${CLAUDE_PLUGIN_")
            || document.text.contains("${user_config.")
    };
    match name_of(path).as_str() {
        "plugin.json" if name_of(folder) == ".claude-plugin" => folder.parent().map(Path::to_owned),
        "plugin.json" if !name_of(folder).starts_with('.') => Some(folder.to_owned()),
        ".mcp.json" if is_plugins() => Some(folder.to_owned()),
        _ => None,
    }
}

/// The app in whose plugin store a folder lies.
fn app_of(folder: &Path) -> Option<App> {
    let path = folder.to_string_lossy().replace('\\', "/");
    if path.contains("cowork_plugins/") || name_of(folder).starts_with("plugin_0") {
        Some(App::Cowork)
    } else {
        path.contains(".claude/plugins/").then_some(App::ClaudeCode)
    }
}

fn add_file(inventory: &mut Inventory, name: &str, document: &Document, os: Option<Os>) {
    let declared = &mut inventory.declared;
    let in_claude_code = |scope| Owner::new(Some(App::ClaudeCode), scope);
    match name {
        _ if name.starts_with("claude_desktop_config") => {
            declared.add_file(
                document,
                &Owner::new(Some(App::Desktop), Scope::Desktop),
                Layout::AmongSettings,
            );
            inventory.desktop_config = Some(DesktopConfig {
                path: Some(document.file.clone()),
                insertion: Insertion::find(document),
            });
        }
        "manifest.json" => {
            declared.append(declare_extension(document, None, os).unwrap_or_default())
        }
        "managed-mcp.json" => {
            declared.add_file(document, &in_claude_code(Scope::Managed), Layout::AmongSettings)
        }
        ".claude.json" | "claude.json" => {
            let Some(root) = declared.open(document, &in_claude_code(Scope::User)) else { return };
            let of_projects = root
                .members_of("projects")
                .into_iter()
                .map(|project| (project.value, Scope::Local));
            for (holder, scope) in std::iter::once((root, Scope::User)).chain(of_projects) {
                if let Some(servers) = holder.get("mcpServers") {
                    declared.add_map(document, servers, &in_claude_code(scope));
                }
            }
        }
        _ if name.ends_with("mcp.json") || document.text.contains("mcpServers") => {
            declared.add_file(document, &Owner::new(None, Scope::Project), Layout::WrappedOrBare);
        }
        _ => {}
    }
}

/// Approval depends on files that are seldom all sent. A rejection in any one of them is certain.
fn add_settings(inventory: &mut Inventory, document: &Document) {
    let declared: &mut Declared = &mut inventory.declared;

    declared.add_misplaced(
        document,
        &Owner::new(Some(App::ClaudeCode), Scope::User),
        Certainty::Certain,
        ProperFile::Project,
        None,
    );
    let rejected = Json::parse(&document.text)
        .ok()
        .and_then(|root| root.get("disabledMcpjsonServers"))
        .map(Json::items);
    for item in rejected.into_iter().flatten().take(limits::SERVERS) {
        let Some(name) = item.string() else { continue };
        match declared
            .servers
            .iter_mut()
            .find(|server| server.name == name && server.owner.scope == Scope::Project)
        {
            Some(server) => {
                server.owner.app = Some(App::ClaudeCode);
                server.standing = Standing::new(
                    Status::Rejected,
                    Reason::RejectedIn { file: document.file.clone() },
                );
            }
            None => inventory.rejected.push((name, document.excerpt(item.span().start))),
        }
    }
}
