//! Claude Desktop's config, its extensions, and Cowork's plugin stores.

use std::path::Path;

use super::{DesktopConfig, Disk, Inventory, reroot};
use crate::base::Certainty;
use crate::base::paths::{join, name_of};
use crate::base::{App, Os};
use crate::config::ProperFile;
use crate::config::Reason;
use crate::config::{Destination, Files, Insertion, Json, Owner, Package, Scope, Standing, Status};
use crate::locate::{DataFolder, Locator, Machine};
use crate::rules::hosts::desktop::{CONFIG_FILE, organisation_plugins};
use crate::rules::{Declared, Layout, declare_extension, declare_plugin};

pub fn read(
    machine: &Machine,
    locator: &mut Locator,
    disk: &mut Disk,
    data: &DataFolder,
    os: Option<Os>,
    inventory: &mut Inventory,
) {
    let path = data.path.join(CONFIG_FILE);
    let config = disk.load(&path);
    let mut declared = Declared::wanting(inventory.declared.wanted.as_deref());
    if let Some(config) = &config {
        inventory.apps_read.push(App::Desktop);
        declared.add_file(
            config,
            &Owner::new(Some(App::Desktop), Scope::Desktop),
            Layout::AmongSettings,
        );
    }
    // Notepad adds this ending unless it is told not to.
    if let Some(text_file) = disk.load(&data.path.join(format!("{CONFIG_FILE}.txt"))) {
        let owner = Owner::new(Some(App::Desktop), Scope::Desktop);

        declared.add_misplaced(
            &text_file,
            &owner,
            Certainty::Certain,
            ProperFile::WithoutTxt,
            Some(Destination::Desktop),
        );
    }
    // A file that is there and cannot be read must not be replaced.
    let absent = if path.exists() { Insertion::Broken } else { Insertion::WholeFile };
    let insertion = config.map_or(absent, |config| Insertion::find(&config));
    inventory.desktop_config =
        Some(DesktopConfig { path: Some(path.display().to_string()), insertion });

    for folder in locator.list(&data.path.join("Claude Extensions")) {
        let manifest = disk.load(&folder.join("manifest.json"));
        let Some(mut extension) =
            manifest.and_then(|m| declare_extension(&m, Some(name_of(&folder)), os))
        else {
            continue;
        };
        for server in extension
            .servers
            .iter_mut()
            .filter(|new| declared.servers.iter().any(|old| old.name == new.name))
        {
            server.standing = Standing::new(Status::Shadowed, Reason::ShadowedByDesktopConfig);
        }
        declared.append(extension);
    }

    let accounts = locator.list(&data.path.join("local-agent-mode-sessions"));
    for account in accounts.iter().filter(|account| name_of(account) != "skills-plugin") {
        for organisation in locator.list(account) {
            synced_plugins(locator, disk, &organisation.join("rpm"), &mut declared);
            marketplace_plugins(disk, &organisation, &mut declared);
        }
    }
    if locator.is_own {
        for folder in locator.list(&join(&machine.root, organisation_plugins(machine.os))) {
            add_plugin(
                disk,
                &folder,
                Package { name: name_of(&folder), ..Package::default() },
                true,
                &mut declared,
            );
        }
    }
    inventory.declared.append(declared);
}

fn add_plugin(
    disk: &mut Disk,
    folder: &Path,
    known: Package,
    enabled: bool,
    declared: &mut Declared,
) {
    // Several accounts can hold the same plugin.
    let is_known = declared
        .servers
        .iter()
        .filter_map(|server| server.owner.plugin())
        .any(|old| old.id.is_some() && old.id == known.id);
    let Some(mut plugin) =
        declare_plugin(disk, folder, Some(App::Cowork), known).filter(|_| !is_known)
    else {
        return;
    };
    if !enabled {
        plugin.flaws.clear();
        plugin.servers.iter_mut().for_each(|server| {
            server.standing = Standing::new(Status::Disabled, Reason::PluginSwitchedOff)
        });
    }
    declared.append(plugin);
}

fn synced_plugins(locator: &mut Locator, disk: &mut Disk, store: &Path, declared: &mut Declared) {
    let manifest = disk.load(&store.join("manifest.json"));
    let listed = manifest
        .as_ref()
        .and_then(|manifest| Json::parse(&manifest.text).ok()?.get("plugins"))
        .map(Json::items);
    for folder in locator.list(store).into_iter().filter(|folder| folder.is_dir()) {
        let id = name_of(&folder);
        let entry = listed.iter().flatten().find(|entry| entry.text("id").as_ref() == Some(&id));
        let name = entry.and_then(|entry| entry.text("name").or_else(|| entry.text("displayName")));
        let known = Package {
            name: name.unwrap_or_else(|| id.clone()),
            id: Some(id),
            ..Package::default()
        };
        add_plugin(disk, &folder, known, true, declared);
    }
}

fn marketplace_plugins(disk: &mut Disk, organisation: &Path, declared: &mut Declared) {
    let store = organisation.join("cowork_plugins");
    let Some(installed) = disk.load(&store.join("installed_plugins.json")) else { return };
    let settings = disk.load(&organisation.join("cowork_settings.json"));
    let enabled = settings
        .as_ref()
        .and_then(|settings| Json::parse(&settings.text).ok()?.get("enabledPlugins"));
    for plugin in
        Json::parse(&installed.text).map(|root| root.members_of("plugins")).unwrap_or_default()
    {
        // Version 1 has one object where version 2 has a list.
        let install = plugin.value.items().pop().unwrap_or(plugin.value);
        let Some(folder) =
            install.text("installPath").and_then(|path| reroot(&path, "cowork_plugins/", &store))
        else {
            continue;
        };
        let is_off = enabled
            .and_then(|enabled| enabled.get(&plugin.name))
            .is_some_and(|value| !value.is_true());
        let name = plugin.name.split('@').next().unwrap_or_default().to_owned();
        add_plugin(
            disk,
            &folder,
            Package { name, id: Some(plugin.name), ..Package::default() },
            !is_off,
            declared,
        );
    }
}
