//! Everything that was gathered about one person's problem, before any of it is judged.

use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;

use super::Plugins;
use super::inventory::{Inventory, variables};
use crate::base::time::Offset;
use crate::base::{App, Os, Unread};
use crate::config::{FactKind, Server};
use crate::locate::{Place, ProjectChoice};
use crate::rules::hosts::{Host, HostContext, Surroundings};
use crate::scan::Summary;

/// What to diagnose.
#[derive(Debug, Clone)]
pub enum Target {
    ThisMachine,
    Home(PathBuf),
    Paths(Vec<PathBuf>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The files were found where the hosts keep them, so they are the live ones, and complete.
    Located,
    /// Somebody chose them, and may have edited them.
    Sent,
}

/// What is known of the machine that the files come from.
#[derive(Debug, Clone)]
pub struct MachineInfo {
    pub origin: Origin,
    /// The system that Claude Code runs on.
    pub os: Option<Os>,
    /// The system that Claude Desktop runs on. Under WSL it is another.
    pub desktop_os: Option<Os>,
    pub collected_at: NaiveDateTime,
    pub offset: Option<Offset>,
}

impl MachineInfo {
    pub fn os_of(&self, app: Option<App>) -> Option<Os> {
        if app == Some(App::ClaudeCode) {
            self.os.or(self.desktop_os)
        } else {
            self.desktop_os.or(self.os)
        }
    }
}

/// A project of Claude Code that is not judged.
#[derive(Debug, Clone)]
pub struct OtherProject {
    pub folder: PathBuf,
    pub latest_session: Summary,
}

/// The machine that this program runs on.
#[derive(Debug, Clone)]
pub struct OwnMachine {
    pub exe: PathBuf,
    /// The folder that holds `/etc`.
    pub root: PathBuf,
    /// mcpwhy's own folder.
    pub state: PathBuf,
    /// `~/.claude.json`.
    pub global_config: PathBuf,

    pub user_settings: PathBuf,
    pub around: Surroundings,
}

impl OwnMachine {
    /// The path of this program, unless that is in npx's cache, which npm may empty at any time.
    pub fn lasting_exe(&self) -> Option<&Path> {
        Some(&*self.exe).filter(|exe| exe.iter().all(|part| part != "_npx"))
    }

    /// Whether a file came with the project, so that anybody may have written it.
    pub fn is_projects_file(&self, file: &Path) -> bool {
        let Surroundings { project, home, .. } = &self.around;
        let in_project = file.starts_with(project) && !home.starts_with(project);
        self.user_settings.parent() != file.parent() && (in_project || file.ends_with(".mcp.json"))
    }
}

#[derive(Debug)]
pub struct Case {
    pub machine: MachineInfo,
    pub inventory: Inventory,
    pub logs: Summary,
    pub places: Vec<Place>,
    pub unread: Vec<Unread>,
    pub project_choice: Option<ProjectChoice>,
    pub other_projects: Vec<OtherProject>,
    /// Where the case is about the machine that this program runs on.
    pub local: Option<OwnMachine>,
    /// Its owner has mcpwhy, so a fix may tell them to run it.
    pub has_mcpwhy: bool,
    /// Its logs are those of a probe.
    pub probe: Option<super::Probe>,
    pub now: NaiveDateTime,
}

impl Case {
    pub fn is_probe(&self) -> bool {
        self.probe.is_some()
    }

    /// Drops mcpwhy's own server, whose state the model that calls it knows already.
    pub fn leave_out_mcpwhy(&mut self) {
        const NAME: &str = "mcpwhy";
        let is_own = |server: &Server| {
            let words = server.endpoint();
            words.last() == Some(&"serve")
                && (server.name == NAME || words.iter().any(|word| word.contains(NAME)))
        };
        let servers = &mut self.inventory.declared.servers;
        let own: Vec<String> =
            servers.extract_if(.., |server| is_own(server)).map(|it| it.name).collect();
        self.logs.server_logs.retain(|key, _| {
            key.server.as_ref().is_none_or(|name| name != NAME && !own.contains(name))
        });
    }

    /// Drops all that rests on this process's environment being that of the user's shell.
    pub fn forget_shell(&mut self) {
        use FactKind::{OffPath, Overridden, ProgramNowhere, Proxied};
        self.inventory.environment = None;
        for server in &mut self.inventory.declared.servers {
            if server.owner.app == Some(App::ClaudeCode) {
                server.disk_facts.retain(|fact| {
                    ![OffPath, Overridden, ProgramNowhere, Proxied].contains(&fact.kind)
                });
            }
        }
    }

    /// What a host finds on the case's machine.
    pub fn host_context(&self, host: Host) -> HostContext<'_> {
        let environment = self.inventory.environment.as_ref();
        HostContext { host, os: self.machine.os_of(Some(host.app())), environment }
    }

    /// Names the configs that passed a limit among the files that were not read.
    pub(super) fn with_refusals(mut self) -> Case {
        let refusals = std::mem::take(&mut self.inventory.declared.refusals);
        self.unread
            .extend(refusals.into_iter().map(|(file, reason)| Unread::partly(&file, reason)));
        self.unread.sort();
        self.unread.dedup();
        self
    }

    /// Puts a plugin's servers in place of those installed, as `claude --plugin-dir` would load them.
    pub fn use_plugin(&mut self, mut plugin: Plugins) {
        let inventory = &mut self.inventory;
        inventory.declared = plugin.declared;
        inventory.declared.servers.iter_mut().for_each(|it| it.owner.app = Some(App::ClaudeCode));
        inventory.secrets.append(&mut plugin.disk.secrets);
        let around = self.local.as_ref().map(|local| &local.around);
        variables::learn(inventory, around.map(|around| &*around.home), around);
    }

    /// One with nothing known of where its files were found.
    pub fn new(machine: MachineInfo, inventory: Inventory, logs: Summary) -> Case {
        Case {
            now: machine.collected_at,
            machine,
            inventory,
            logs,
            places: Vec::new(),
            unread: Vec::new(),
            project_choice: None,
            other_projects: Vec::new(),
            local: None,
            has_mcpwhy: false,
            probe: None,
        }
    }
}
