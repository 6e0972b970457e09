//! The plugins that are installed in Claude Code.

use std::path::{Path, PathBuf};

use super::{Reader, is_folder};
use crate::base::App;
use crate::base::paths::{join, name_of};
use crate::collect::inventory::reroot;
use crate::config::Reason;
use crate::config::{Files, Json, Owner, Package, Scope, Standing, Status};
use crate::rules::hosts::approval::Layer;
use crate::rules::{Declared, declare_plugin};

pub fn read(reader: &mut Reader) {
    let store = reader.locator.plugin_store(&reader.folder);
    let installed = reader.load(&store.join("installed_plugins.json"));
    let marketplaces =
        installed.as_ref().and_then(|_| reader.disk.load(&store.join("known_marketplaces.json")));
    let marketplaces = marketplaces.as_ref().and_then(|document| Json::parse(&document.text).ok());
    let plugins = installed
        .as_ref()
        .and_then(|document| Json::parse(&document.text).ok())
        .map(|root| root.members_of("plugins"));
    for plugin in plugins.unwrap_or_default() {
        let applies = |install: &Json| match install.text("projectPath") {
            Some(path) => {
                reader.cwd.iter().chain(&reader.project).any(|folder| is_folder(&path, folder))
            }
            None => true,
        };
        let installs =
            if plugin.value.is_array() { plugin.value.items() } else { vec![plugin.value] };
        let Some(install) = installs.into_iter().rfind(applies) else { continue };
        let (name, marketplace) = plugin.name.split_once('@').unwrap_or((&plugin.name, ""));
        let marketplace = marketplaces.and_then(|all| all.get(marketplace));
        let Some(folder) = folder_of(install, marketplace, &store, reader.locator.is_own) else {
            continue;
        };
        let known =
            Package { name: name.to_owned(), id: Some(plugin.name.clone()), ..Package::default() };
        let mut declared =
            declare_plugin(reader.disk, &folder, Some(App::ClaudeCode), known.clone())
                .unwrap_or_default();
        if !join(&folder, ".claude-plugin/plugin.json").exists() {
            add_marketplace_entry(
                reader,
                marketplace,
                Package { folder: folder.display().to_string(), ..known },
                &mut declared,
            );
        }
        add(reader, &plugin.name, false, declared);
    }
    for folder in reader.locator.list(&reader.folder.join("skills")) {
        if join(&folder, ".claude-plugin/plugin.json").exists() {
            let id = format!("{}@skills-dir", name_of(&folder));
            let known =
                Package { name: name_of(&folder), id: Some(id.clone()), ..Package::default() };
            let declared = declare_plugin(reader.disk, &folder, Some(App::ClaudeCode), known);
            add(reader, &id, true, declared.unwrap_or_default());
        }
    }
    read_synced(reader, &store);
}

/// Reads the plugins that were added on claude.ai or in Cowork. They have no install record, and
/// a plugin of the same name from another source wins.
fn read_synced(reader: &mut Reader, store: &Path) {
    let accounts = reader.locator.list(&store.join("synced"));
    let folders = accounts.iter().flat_map(|account| reader.locator.list(account));
    let mut plugins: Vec<_> =
        folders.map(|folder| (name_and_generation(&folder), folder)).collect();
    plugins.sort_by(|(a, _), (b, _)| b.cmp(a));
    for ((name, _), folder) in plugins {
        let known = reader.declared.servers.iter().filter(|server| server.starts());
        if known.filter_map(|server| server.owner.plugin()).any(|plugin| plugin.name == name) {
            continue;
        }
        let id = format!("{name}@synced");
        let package = Package { name, id: Some(id.clone()), ..Package::default() };
        let declared = declare_plugin(reader.disk, &folder, Some(App::ClaudeCode), package);
        add(reader, &id, true, declared.unwrap_or_default());
    }
}

/// A synced plugin's folder is called `NAME`, or `NAME~g2` and so on after an update.
fn name_and_generation(folder: &Path) -> (String, u64) {
    let whole = name_of(folder);
    let parts = whole.rsplit_once("~g");
    parts
        .and_then(|(name, number)| Some((name.to_owned(), number.parse().ok()?)))
        .unwrap_or((whole, 0))
}

/// A plugin in a marketplace that is a local folder is read from there, and not from its installed copy.
fn folder_of(
    install: Json,
    marketplace: Option<Json>,
    store: &Path,
    is_own: bool,
) -> Option<PathBuf> {
    let source = || {
        let marketplace = marketplace.filter(|known| {
            known.get("source").and_then(|s| s.text("source")).as_deref() == Some("directory")
        })?;
        let relative = install.get("entryDeclarations")?.text("relativeSource")?;
        Some(join(Path::new(&marketplace.text("installLocation")?), &relative))
            .filter(|folder| is_own && folder.is_dir())
    };
    let written = install.text("installPath")?;
    let as_written = Some(PathBuf::from(&written)).filter(|folder| is_own && folder.is_dir());
    source().or(as_written).or_else(|| reroot(&written, ".claude/plugins/", store))
}

/// A marketplace's own `mcpServers` for a plugin count only where the plugin has no manifest.
fn add_marketplace_entry(
    reader: &mut Reader,
    marketplace: Option<Json>,
    package: Package,
    declared: &mut Declared,
) -> Option<()> {
    let location = marketplace?.text("installLocation").filter(|_| reader.locator.is_own)?;
    let listing =
        reader.disk.load(&join(Path::new(&location), ".claude-plugin/marketplace.json"))?;
    let entries = Json::parse(&listing.text).ok()?.get("plugins")?.items();
    let servers = entries
        .into_iter()
        .find(|entry| entry.text("name").as_ref() == Some(&package.name))?
        .get("mcpServers")?;
    let owner = Owner { app: Some(App::ClaudeCode), scope: Scope::Plugin, package: Some(package) };
    servers.is_object().then(|| declared.add_map(&listing, servers, &owner))
}

/// Applies the settings to a plugin: whether it is on, and which options have values.
fn add(reader: &mut Reader, id: &str, on_by_default: bool, mut plugin: Declared) {
    let sources = || reader.rules.sources.iter().rev();
    let switch = sources().find_map(|source| source.settings.enabled_plugins.get(id));
    let is_on = switch.map_or(on_by_default, |switch| *switch != serde_json::Value::Bool(false));
    let value_of = |key: &str| {
        let mut counted =
            sources().filter(|source| matches!(source.layer, Layer::User | Layer::Managed));
        counted.find_map(|source| source.settings.plugin_configs.get(id)?.get("options")?.get(key))
    };
    for server in &mut plugin.servers {
        if !is_on {
            server.standing =
                Standing::new(Status::Disabled, Reason::PluginNotEnabled { id: id.to_owned() });
        }
        let Some(package) = &mut server.owner.package else { continue };
        for (key, setting) in package.options.iter_mut().flatten() {
            let value = value_of(key);
            setting.is_set = (value.is_some() || !setting.sensitive).then_some(value.is_some());
            let text =
                value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            package.values.extend(text.map(|text| (key.clone(), text)));
        }
    }
    plugin.flaws.retain(|_| is_on);
    reader.declared.append(plugin);
}
