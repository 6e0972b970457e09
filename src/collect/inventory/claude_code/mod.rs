//! Claude Code's configs for one project: user, local, project, managed and plugins.

mod elsewhere;
mod environment;
mod plugins;
mod projects;

use std::path::{Path, PathBuf};

use super::{Disk, Inventory};
use crate::base::Certainty;
use crate::base::paths::{join, name_of, real};
use crate::base::{App, limits};
use crate::config::ProperFile;
use crate::config::Reason;
use crate::config::{
    Destination, Document, Files, Json, Loaded, Member, Owner, Part, Scope, Server, Standing,
    Status, secrecy,
};
use crate::locate::{Locator, Machine, PlaceKind};
use crate::rules::hosts::approval::{Layer, Rules, Settings, SettingsFile};
use crate::rules::hosts::{claude_code, overlaid};
use crate::rules::{Declared, Layout};

/// Loads configs, and notes each as a place that was searched.
struct Reader<'a> {
    locator: &'a mut Locator,
    disk: &'a mut Disk,
    /// `~/.claude`.
    folder: PathBuf,
    cwd: Option<PathBuf>,
    /// The key under which `~/.claude.json` keeps the project.
    project: Option<PathBuf>,
    managed: Option<PathBuf>,
    rules: Rules,
    declared: Declared,
    of_other_projects: Vec<(String, String)>,
}

fn owner(scope: Scope) -> Owner {
    Owner::new(Some(App::ClaudeCode), scope)
}

/// Gives the servers that Claude Code lacks here, and that are set up for another editor or folder.
pub fn read(
    machine: &Machine,
    locator: &mut Locator,
    disk: &mut Disk,
    inventory: &mut Inventory,
) -> Option<Declared> {
    let (folder, home) = (locator.claude_folder()?, locator.home()?.to_owned());
    let global = locator.global_config()?;
    let cwd = locator.project.clone();
    let folders = cwd.as_deref().map(|cwd| upwards(cwd, &home, locator.is_own)).unwrap_or_default();
    let project = git_root(&folders).or(cwd.clone());
    let managed =
        locator.is_own.then(|| join(&machine.root, claude_code::managed_folder(machine.os)));
    let rules = Rules {
        project: project.as_ref().map(|key| key.display().to_string()).unwrap_or_default(),
        is_home: cwd.as_ref() == Some(&real(&home)),
        ..Rules::default()
    };
    let mut reader = Reader {
        locator,
        disk,
        folder,
        cwd,
        project,
        managed,
        rules,
        declared: Declared::wanting(inventory.declared.wanted.as_deref()),
        of_other_projects: Vec::new(),
    };

    let global_env = reader.read_global(&global);
    let broken_settings = reader.read_settings();
    reader.read_server_files(&folders);
    plugins::read(&mut reader);
    inventory.settings_env = environment::in_settings(&global, &global_env, &reader.rules);
    let shell = if reader.locator.is_own { &machine.env } else { &Default::default() };
    reader.rules.variables = overlaid(shell, &inventory.settings_env);
    reader.rules.apply(&mut reader.declared.servers);
    reader.report_broken(&broken_settings);
    reader.read_misplaced(&home);
    let elsewhere = elsewhere::read(&mut reader, &home, &global);
    inventory.project_key = reader.rules.project.clone();
    inventory
        .apps_read
        .extend((reader.cwd.is_some() && !reader.disk.files.is_empty()).then_some(App::ClaudeCode));
    inventory.of_other_projects = reader.of_other_projects;
    inventory.declared.append(reader.declared);
    Some(elsewhere)
}

/// A folder and those above it. What lies above a copy of somebody's home folder is not theirs.
fn upwards(cwd: &Path, home: &Path, is_own: bool) -> Vec<PathBuf> {
    let top = Some(real(home)).filter(|home| !is_own && cwd.starts_with(home));
    let is_inside = |folder: &&Path| top.as_ref().is_none_or(|top| folder.starts_with(top));
    cwd.ancestors().take_while(is_inside).map(Path::to_owned).collect()
}

/// The root of the nearest repository. For a worktree it is the main checkout.
fn git_root(folders: &[PathBuf]) -> Option<PathBuf> {
    let root = folders.iter().find(|folder| folder.join(".git").exists())?;
    let main = || {
        let pointer = Disk::default().load(&root.join(".git"))?;
        let private = real(&root.join(pointer.text.strip_prefix("gitdir:")?.trim()));
        let worktrees = private.parent().filter(|folder| name_of(folder) == "worktrees")?;
        Some(worktrees.parent()?.parent()?.to_owned())
    };
    Some(main().unwrap_or_else(|| root.to_owned()))
}

/// Whether a path in a config is `folder`. On Windows it may be written with either separator, in any case.
fn is_folder(written: &str, folder: &Path) -> bool {
    let folder = folder.to_string_lossy();
    written == folder
        || (folder.contains('\\') && written.replace('/', "\\").eq_ignore_ascii_case(&folder))
}

impl Reader<'_> {
    fn load(&mut self, path: &Path) -> Option<Loaded> {
        let document = self.disk.load(path);
        self.locator.note(
            PlaceKind::ClaudeCodeConfig,
            path,
            document.as_ref().map(|found| limits::size(found.text.len() as u64)),
        );
        document
    }

    /// Reads `~/.claude.json`, and gives its `env`.
    fn read_global(&mut self, path: &Path) -> Settings {
        let Some(document) = self.load(path) else { return Settings::default() };
        let Some(root) = self.declared.open(&document, &owner(Scope::User)) else {
            return Settings::default();
        };
        // The file can be tens of megabytes, so each level is parsed once.
        let (members, overridden) = root.members_and_overridden();
        let get = |name: &str| {
            members.iter().find(|member| member.name == name).map(|member| member.value)
        };
        if let Some(servers) = get("mcpServers") {
            self.declared.add_map(&document, servers, &owner(Scope::User));
            self.declared.add_overridden(&document, servers, &overridden, &owner(Scope::User));
        }
        self.declared.add_strays(&document, &members, &owner(Scope::User));
        let projects = get("projects").map(Json::members).unwrap_or_default();
        if self.project.is_none() {
            // Every project's logs are read then, and may repeat any project's values.
            let home = self.locator.home();
            self.disk
                .secrets
                .extend(home.into_iter().flat_map(|home| projects::secrets(home, &projects)));
        }
        let is_ours =
            |name: &str| self.project.as_ref().is_some_and(|project| is_folder(name, project));
        for other in projects.iter().filter(|other| self.project.is_some() && !is_ours(&other.name))
        {
            let servers = other.value.members_of("mcpServers").into_iter();
            self.of_other_projects.extend(servers.map(|server| (server.name, other.name.clone())));
        }
        if let Some(Member { name, value: project, .. }) =
            projects.iter().find(|it| is_ours(&it.name))
        {
            self.rules.project.clone_from(name);
            if let Some(servers) = project.get("mcpServers") {
                self.declared.add_map(&document, servers, &owner(Scope::Local));
            }
            self.rules.trusted = project.get("hasTrustDialogAccepted").is_some_and(Json::is_true);
            self.rules.switched_off = project.strings("disabledMcpServers");
            let settings = Settings {
                enabled_mcpjson_servers: project.strings("enabledMcpjsonServers"),
                disabled_mcpjson_servers: project.strings("disabledMcpjsonServers"),
                enable_all_project_mcp_servers: project
                    .get("enableAllProjectMcpServers")
                    .filter(|all| all.is_true())
                    .map(|_| true),
                ..Settings::default()
            };
            self.rules.sources.push(SettingsFile {
                layer: Layer::Local,
                file: document.file.clone(),
                settings,
            });
        }

        let env = get("env").and_then(|env| serde_json::from_str(env.raw()).ok());
        Settings { env: env.unwrap_or_default(), ..Settings::default() }
    }

    /// Gives the files that are not JSON.
    fn read_settings(&mut self) -> Vec<Loaded> {
        let mut files = vec![(Layer::User, self.folder.join("settings.json"))];
        files.extend(
            self.cwd.iter().map(|cwd| (Layer::Project, join(cwd, ".claude/settings.json"))),
        );
        let folders = self.project.iter().chain(&self.cwd);
        files.extend(
            folders.map(|folder| (Layer::Local, join(folder, ".claude/settings.local.json"))),
        );
        if let Some(managed) = self.managed.clone() {
            let parts = self.locator.list(&managed.join("managed-settings.d"));
            let parts = parts.into_iter().filter(|part| name_of(part).ends_with(".json"));
            files.extend(
                std::iter::once(managed.join("managed-settings.json"))
                    .chain(parts)
                    .map(|file| (Layer::Managed, file)),
            );
        }
        files.dedup_by(|a, b| a.1 == b.1);
        let mut broken = Vec::new();
        for (layer, path) in files {
            let Some(document) = self.load(&path) else { continue };

            if layer == Layer::Managed {
                self.read_managed_servers(&document);
            }
            match Settings::parse(&document.text, layer) {
                Some(settings) => self.rules.sources.push(SettingsFile {
                    layer,
                    file: document.file.clone(),
                    settings,
                }),
                None => {
                    if document.text.contains("\"enable") {
                        self.rules.void_files.push(document.file.clone());
                    }
                    broken.extend(Json::parse(&document.text).is_err().then_some(document));
                }
            }
        }
        self.rules.sources.sort_by_key(|source| source.layer);
        broken
    }

    /// Only remote servers with a fixed https address load from managed settings.
    fn read_managed_servers(&mut self, settings: &Document) {
        let Some(map) =
            Json::parse(&settings.text).ok().and_then(|root| root.get("managedMcpServers"))
        else {
            return;
        };
        let first = self.declared.servers.len();
        self.declared.add_map(settings, map, &owner(Scope::Managed));
        for server in &mut self.declared.servers[first..] {
            let url = server
                .field(&Part::Url)
                .filter(|url| url.value.starts_with("https://") && url.references.is_empty());
            if url.is_none() || server.has_headers_helper {
                let reason = Reason::UnfitForManagedList;
                server.standing = Standing::new(Status::Disabled, reason);
            }
        }
    }

    /// A broken settings file matters here only if it names a server's variable or its plugin.
    fn report_broken(&mut self, settings: &[Loaded]) {
        for document in settings {
            let is_named = |name: &String| document.text.contains(&format!("\"{name}\""));
            let is_affected = |server: &Server| {
                let mut references = server.references();
                references.any(|reference| is_named(&reference.name))
                    || server
                        .owner
                        .plugin()
                        .and_then(|plugin| plugin.id.as_ref())
                        .is_some_and(is_named)
            };
            if self.declared.servers.iter().any(is_affected) {
                self.declared.open(document, &owner(Scope::User));
            }
        }
    }

    fn read_server_files(&mut self, folders: &[PathBuf]) {
        if let Some(document) =
            self.managed.clone().and_then(|folder| self.load(&folder.join("managed-mcp.json")))
        {
            self.declared.add_file(&document, &owner(Scope::Managed), Layout::AmongSettings);
            self.rules.managed_file = Some(document.file.clone());
        }
        for (height, folder) in folders.iter().enumerate() {
            let path = folder.join(".mcp.json");
            if let Some(document) =
                (height == 0 || path.exists()).then(|| self.load(&path)).flatten()
            {
                self.declared.add_file(&document, &owner(Scope::Project), Layout::Wrapped);
            }
        }
    }

    fn read_misplaced(&mut self, home: &Path) {
        let mut files: Vec<(PathBuf, Scope, Certainty, ProperFile)> = Vec::new();
        files.extend(claude_code::UNREAD_IN_CONFIG_FOLDER.iter().map(|name| {
            (self.folder.join(name), Scope::User, Certainty::Certain, ProperFile::User)
        }));

        files.extend(self.managed.iter().map(|folder| {
            (
                folder.join("managed-settings.json"),
                Scope::Managed,
                Certainty::Certain,
                ProperFile::Managed,
            )
        }));
        if let Some(cwd) = self.cwd.as_ref().filter(|cwd| **cwd != real(home)) {
            let has_own =
                self.declared.servers.iter().any(|server| server.owner.scope == Scope::Project);
            for name in claude_code::UNREAD_IN_PROJECT {
                files.push((
                    join(cwd, name),
                    Scope::Project,
                    Certainty::Certain,
                    ProperFile::Project,
                ));
            }
            for name in claude_code::OTHER_TOOLS_IN_PROJECT {
                let certainty = if has_own { Certainty::Possible } else { Certainty::Likely };
                files.push((join(cwd, name), Scope::Project, certainty, ProperFile::Project));
            }
        }
        for (path, scope, certainty, proper) in files {
            if let Some(document) = self.disk.load_aside(&path) {
                // Whatever masking would hide must not go into a file that is shared.
                let is_private = name_of(&path).contains(".local.") || has_hidden_values(&document);
                let to = match scope {
                    _ if certainty != Certainty::Certain => None,
                    Scope::User => Some(Destination::User),
                    Scope::Project if is_private => Some(Destination::Local),
                    Scope::Project => Some(Destination::Project),
                    _ => None,
                };
                self.declared.add_misplaced(&document, &owner(scope), certainty, proper, to);
            }
        }
    }
}

/// Whether the servers of a file hold anything that masking hides.
fn has_hidden_values(document: &Document) -> bool {
    let servers = Json::parse(&document.text).ok().and_then(|root| root.get("mcpServers"));
    servers.is_some_and(|servers| !secrecy::secrets(servers.raw()).is_empty())
}
