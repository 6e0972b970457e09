//! The case of a machine whose files lie where the hosts keep them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::inputs::{self, Inputs};
use super::{
    Case, Inventory, MachineInfo, Origin, OtherProject, OwnMachine, ScanOptions, WhichLogs,
    inspect, inventory, journal,
};
use crate::base::Unread;
use crate::locate::{Locator, LoggedDates, LoggedProject, Machine, Profile, ProjectChoice};
use crate::rules::hosts::{Surroundings, claude_code};
use crate::scan::{Launcher, Summary};

/// What a machine's logs hold. They are scanned once, whatever number of edits `fix` then judges.
#[derive(Clone)]
pub struct MachineLogs {
    locator: Locator,
    logs: Summary,
    /// The debug logs of sessions that left no log in this project.
    other_sessions: Summary,
    unread: Vec<Unread>,
    project_choice: Option<ProjectChoice>,
    other_projects: Vec<OtherProject>,
    wanted: Option<String>,
}

impl MachineLogs {
    pub fn scan(mut locator: Locator, options: ScanOptions) -> MachineLogs {
        let (project_choice, mut others) = locator.choose_project();
        let mut files = locator.desktop_logs();
        let (project_logs, mut debug_logs) = locator.claude_code_logs();
        let records = locator.wrap_records();
        match options.which {
            WhichLogs::All => files.extend(project_logs.into_iter().chain(records)),
            WhichLogs::Desktop => (others, debug_logs) = Default::default(),
        }
        let Inputs { mut logs, unread, .. } = inputs::read_logs(&files, options);

        // Debug logs of all projects share a folder. Each is named after its session.
        let sessions: BTreeSet<&str> =
            logs.files.iter().filter_map(|file| file.session.as_deref()).collect();
        let is_ours = |file: &PathBuf| {
            file.file_stem().is_some_and(|stem| sessions.contains(&*stem.to_string_lossy()))
        };
        let (ours, rest): (Vec<PathBuf>, Vec<PathBuf>) = debug_logs.into_iter().partition(is_ours);
        let (ours, rest) = (inputs::read_logs(&ours, options), inputs::read_logs(&rest, options));
        logs.merge(ours.logs);
        MachineLogs {
            locator,
            logs,
            other_sessions: rest.logs,
            unread: [unread, ours.unread, rest.unread].concat(),
            project_choice,
            other_projects: others.into_iter().map(latest_session).collect(),
            wanted: options.wanted.map(str::to_owned),
        }
    }

    /// Reads the configs, and looks at the disk.
    pub fn into_case(self, machine: &Machine) -> Case {
        let MachineLogs {
            mut locator,
            mut logs,
            other_sessions,
            mut unread,
            project_choice,
            other_projects,
            wanted,
        } = self;
        let data = locator.choose_live(&dates(&logs));
        let desktop_os = logs
            .app_starts
            .iter()
            .rev()
            .find_map(|start| start.os)
            .or(data.as_ref().map(|data| data.os));
        let mut inventory = inventory::located(
            machine,
            &mut locator,
            data.as_ref(),
            desktop_os,
            wanted.as_deref(),
            &mut unread,
        );
        logs.merge(about_unlogged_servers(other_sessions, &logs, &inventory));
        let own = machine.profile.as_ref().filter(|_| locator.is_own);
        let info = MachineInfo {
            origin: Origin::Located,
            os: own.map(|profile| profile.os).or(locator.layout_found()).or(logs.os()),
            desktop_os: desktop_os.or(locator.layout_found()),
            collected_at: machine.now,
            offset: logs.offset().or_else(|| own.map(|_| machine.offset())),
        };
        let local = own.and_then(|profile| local(machine, profile, &locator, &inventory, &logs));
        inventory::variables::learn(
            &mut inventory,
            locator.home(),
            local.as_ref().map(|it| &it.around),
        );
        unread.append(&mut locator.unread);
        let states = locator.state_folders();
        let mut case = Case {
            has_mcpwhy: local.is_some(),
            probe: None,
            machine: info,
            inventory,
            logs,
            places: locator.places,
            unread,
            project_choice,
            other_projects,
            local,
            now: machine.now,
        };
        states.iter().for_each(|state| journal::recall(&mut case, state));
        inspect(&mut case, None);
        case.with_refusals()
    }
}

fn local(
    machine: &Machine,
    profile: &Profile,
    locator: &Locator,
    inventory: &Inventory,
    logs: &Summary,
) -> Option<OwnMachine> {
    let (claude_folder, project) = (locator.claude_folder()?, locator.project.clone()?);
    Some(OwnMachine {
        exe: machine.exe.clone(),
        root: machine.root.clone(),
        state: profile.state(),
        global_config: locator.global_config()?,

        user_settings: claude_folder.join("settings.json"),
        around: Surroundings {
            os: machine.os,
            home: profile.home.clone(),
            project,
            cwd: machine.cwd.clone(),
            plugin_store: locator.plugin_store(&claude_folder),
            shell: machine.env.clone(),
            settings: inventory.settings_env.clone(),
            desktop_path: logs.desktop_path.as_ref().map(|(_, folders)| folders.clone()),
        },
    })
}

fn latest_session(project: LoggedProject) -> OtherProject {
    let read =
        |log: &PathBuf| inputs::read_logs(std::slice::from_ref(log), ScanOptions::default()).logs;
    let session = |logs: &Summary| logs.files.first().and_then(|file| file.session.clone());
    let mut summaries = project.newest_logs.iter().map(read);
    let mut latest_session = summaries.next().unwrap_or_default();
    let latest = session(&latest_session);
    summaries
        .take_while(|logs| session(logs) == latest)
        .for_each(|logs| latest_session.merge(logs));
    OtherProject { folder: project.folder, latest_session }
}

fn dates(logs: &Summary) -> LoggedDates<'_> {
    let dated = logs.files.iter().filter_map(|file| Some((Path::new(&*file.name), file.newest?)));
    let naming_log = logs.config_read.as_ref().map(|named| Path::new(&*named.line.file));
    LoggedDates { newest: dated.collect(), config: naming_log.zip(logs.config_path()) }
}

/// Of other sessions, only what concerns a server that never got as far as a log of its own.
fn about_unlogged_servers(mut others: Summary, logs: &Summary, inventory: &Inventory) -> Summary {
    let has_log = |name: &str| {
        let mut of_code = logs.server_logs.keys().filter(|key| key.launcher == Launcher::Code);
        of_code.any(|key| {
            key.server.as_ref().is_some_and(|folder| claude_code::is_slug_of(folder, name))
        })
    };
    let unlogged: Vec<_> =
        inventory.declared.servers.iter().filter(|server| !has_log(&server.key())).collect();
    others.server_logs.retain(|key, server_log| match &key.server {
        Some(name) => {
            unlogged.iter().any(|server| server.name == *name && server.owner.app == key.app())
        }
        None => {
            let names: Vec<&String> =
                server_log.faults.iter().flat_map(|fault| &fault.names).collect();
            unlogged.iter().any(|server| names.iter().any(|name| server.refers_to(name)))
        }
    });
    others
}
