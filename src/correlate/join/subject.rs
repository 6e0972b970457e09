//! Decides which definition and which logs are the same server.

use crate::base::App;
use crate::base::Certainty;
use crate::collect::Case;
use crate::config::{Flaw, Owner, Scope, Server, Status};
use crate::rules::causes::Cause;
use crate::rules::causes::Wording;
use crate::rules::hosts::{CommandLine, claude_code};
use crate::scan::Channel;
use crate::scan::Fault;
use crate::scan::{Launcher, ServerKey, ServerLog};

#[derive(Debug, Default, Clone)]
pub struct Subject<'a> {
    pub app: Option<App>,
    pub name: Option<String>,
    /// The plugin's name, or else its logged id.
    pub plugin: Option<String>,
    pub plugin_id: Option<String>,
    pub definition: Option<&'a Server>,
    pub server_logs: Vec<(&'a ServerKey, &'a ServerLog)>,
    /// A warning was joined to this subject by a server name that several plugins share.
    pub is_guess: bool,
    /// Set if the subject is not a server but a config file, which has this flaw.
    pub flaw: Option<&'a Flaw>,
}

/// Whether two apps may share their logs, as Cowork and Claude Desktop do. An unknown app matches any.
pub fn same_family(a: Option<App>, b: Option<App>) -> bool {
    a.zip(b).is_none_or(|(a, b)| (a == App::ClaudeCode) == (b == App::ClaudeCode))
}

/// Whether `plugin` is an id rather than a name. Warnings use the id and connection lines the name, and
/// no line has both.
fn is_id(plugin: &str) -> bool {
    plugin.starts_with("plugin_") || plugin.contains('@') || !plugin.contains(char::is_alphanumeric)
}

pub fn gather(case: &Case) -> Vec<Subject<'_>> {
    let mut subjects: Vec<Subject> =
        case.inventory.declared.servers.iter().map(Subject::defined).collect();
    let mut server_logs: Vec<(&ServerKey, &ServerLog)> = case.logs.server_logs.iter().collect();
    // The fullest names go first, so that the vaguer ones find a subject to join.
    server_logs.sort_by_key(|(key, _)| {
        let is_vague = !matches!(key.launcher, Launcher::Code | Launcher::Pool | Launcher::Chat);
        (
            key.server.is_none(),
            is_vague,
            // A key with a project comes from a log folder, which has only a slug of the server's name.
            key.project.is_some(),
            PluginNaming::of(key),
        )
    });
    for (key, server_log) in server_logs {
        let found = if key.server.is_some() {
            best_fit(&mut subjects, key, server_log)
        } else {
            owner_of_unnamed(&subjects, key, server_log)
        };
        let index = found.unwrap_or_else(|| {
            let plugin = key
                .plugin
                .as_deref()
                .map(|plugin| plugin.split('@').next().unwrap_or(plugin).to_owned());
            subjects.push(Subject { name: key.server.clone(), plugin, ..Subject::default() });
            subjects.len() - 1
        });
        let subject = &mut subjects[index];
        subject.app = subject.app.or(key.app());
        subject.plugin = subject.plugin.take().or_else(|| key.plugin.clone());
        subject.plugin_id =
            subject.plugin_id.take().or_else(|| key.plugin.clone().filter(|plugin| is_id(plugin)));
        subject.server_logs.push((key, server_log));
    }
    subjects
}

/// How well a log names a server's plugin, the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PluginNaming {
    ByName,
    NoPlugin,
    Unnamed,
    ById,
}

impl PluginNaming {
    fn of(key: &ServerKey) -> PluginNaming {
        match &key.plugin {
            Some(plugin) if is_id(plugin) => PluginNaming::ById,
            Some(_) => PluginNaming::ByName,
            None if key.in_plugin => PluginNaming::Unnamed,
            None => PluginNaming::NoPlugin,
        }
    }
}

fn best_fit(subjects: &mut [Subject], key: &ServerKey, server_log: &ServerLog) -> Option<usize> {
    let score = |subject: &Subject| {
        let is_active = subject.definition.is_none_or(|server| server.starts());
        let may_run =
            subject.definition.is_none_or(|server| server.standing.status == Status::Pending);
        Some((subject.fit(key)?, subject.refers_to_names_in(server_log), is_active, may_run))
    };
    let scores: Vec<_> = subjects.iter().map(score).collect();
    let best = scores.iter().flatten().max()?;
    let index = scores.iter().position(|score| score.as_ref() == Some(best))?;
    subjects[index].is_guess |=
        key.in_plugin && best.0 == Fit::Possible && scores.iter().flatten().count() > 1;
    Some(index)
}

/// Picks the subject for lines that name no server. Takes the only subject that uses their variables, or
/// else the only one with the same cause, the only one with a fault, or the only one at all.
fn owner_of_unnamed(
    subjects: &[Subject],
    key: &ServerKey,
    server_log: &ServerLog,
) -> Option<usize> {
    let concerns_all = |fault: &Fault| match fault.cause {
        Cause::ConfigInvalid => fault.wording.is_none_or(Wording::is_notice),
        cause => matches!(cause, Cause::PolicyBlocked | Cause::UnknownHostWarning),
    };
    let is_general = !server_log.faults.is_empty()
        && server_log.faults.iter().all(|f| concerns_all(f) || f.certainty >= Certainty::Possible);
    if is_general || key.plugin.is_some() {
        return None;
    }
    let only = |test: &dyn Fn(&Subject) -> bool| {
        let mut fitting = subjects
            .iter()
            .enumerate()
            .filter(|(_, subject)| same_family(subject.app, key.app()) && test(subject));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(index, _)| index)
    };
    let has_fault = |subject: &Subject, test: &dyn Fn(Cause) -> bool| {
        subject
            .server_logs
            .iter()
            .flat_map(|(_, server_log)| server_log.faults.iter())
            .any(|f| f.certainty < Certainty::Possible && test(f.cause))
    };
    only(&|subject| subject.refers_to_names_in(server_log))
        .or_else(|| {
            only(&|subject| {
                has_fault(subject, &|cause| {
                    server_log.faults.iter().any(|fault| fault.cause == cause)
                })
            })
        })
        .or_else(|| only(&|subject| has_fault(subject, &|_| true)))
        .or_else(|| only(&|_| true))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Possible,
    Exact,
}

impl<'a> Subject<'a> {
    pub fn defined(server: &'a Server) -> Subject<'a> {
        let plugin = server.owner.plugin();
        Subject {
            app: server.owner.app,
            name: Some(server.name.clone()),
            plugin: plugin.map(|plugin| plugin.name.clone()),
            plugin_id: plugin.and_then(|plugin| plugin.id.clone()),
            definition: Some(server),
            ..Subject::default()
        }
    }

    pub fn flawed_file(owner: &Owner, flaw: &'a Flaw) -> Subject<'a> {
        let plugin = owner.plugin().map(|plugin| plugin.name.clone());
        Subject { app: owner.app, plugin, flaw: Some(flaw), ..Subject::default() }
    }

    /// Returns the app for which the entry is judged. A plugin that was sent without a log may be used in
    /// any app, so it is judged for Cowork, where it is most likely to fail.
    pub fn predicted_app(&self) -> App {
        let is_plugin = self.definition.is_some_and(|server| server.owner.scope == Scope::Plugin);
        self.app.unwrap_or(if is_plugin && self.server_logs.is_empty() {
            App::Cowork
        } else {
            App::ClaudeCode
        })
    }

    /// Whether `--server` means this subject: by its name, its logged name or its plugin's name.
    pub fn is_called(&self, wanted: &str) -> bool {
        let logged = self.full_name();
        self.name
            .iter()
            .chain(&self.plugin)
            .chain(&logged)
            .any(|name| name.eq_ignore_ascii_case(wanted))
    }

    /// The name under which the hosts log it.
    fn full_name(&self) -> Option<String> {
        let name = self.name.as_ref()?;
        Some(
            self.plugin
                .as_ref()
                .map_or_else(|| name.clone(), |plugin| format!("plugin:{plugin}:{name}")),
        )
    }

    /// Whether the subject is a connector of claude.ai. The name alone does not decide: a server that has
    /// an entry or writes to stderr is not a connector.
    pub fn is_hosted(&self) -> bool {
        let has_stderr = |log: &ServerLog| {
            !log.banner.is_empty() || log.lines().any(|line| line.channel == Channel::Stderr)
        };
        self.name.as_deref().is_some_and(claude_code::is_hosted)
            && self.definition.is_none()
            && !self.logs().any(has_stderr)
    }

    pub fn logs(&self) -> impl Iterator<Item = &'a ServerLog> + Clone {
        self.server_logs.iter().map(|&(_, log)| log)
    }

    pub fn has_successful_call(&self) -> bool {
        self.logs().any(|log| log.call.is_some())
    }

    /// Whether a host got as far as starting the server.
    pub fn was_launched(&self) -> bool {
        let shows_launch = |log: &ServerLog| {
            log.launch().is_some()
                || log.faults.iter().any(|fault| fault.cause != Cause::ConfigInvalid)
        };
        self.logs().any(shows_launch)
    }

    fn refers_to_names_in(&self, server_log: &ServerLog) -> bool {
        let mut names = server_log.faults.iter().flat_map(|fault| &fault.names);
        self.definition
            .is_some_and(|server| names.any(|name| server.refers_to(name) || server.sets_env(name)))
    }

    fn fit(&self, key: &ServerKey) -> Option<Fit> {
        let (logged, name) = (key.server.as_deref()?, self.name.as_deref()?);
        if !same_family(self.app, key.app()) {
            return None;
        }
        // A folder of Claude Code's logs has the whole name, as a slug.
        let full = self.full_name()?;
        if key.launcher == Launcher::Code
            && !key.in_plugin
            && claude_code::is_slug_of(logged, &full)
        {
            return Some(Fit::Exact);
        }
        let is_wrap = matches!(key.launcher, Launcher::Wrap | Launcher::CodeWrap);
        let is_alias = self.definition.is_some_and(|server| {
            let extension =
                server.owner.package.as_ref().filter(|_| server.owner.scope == Scope::Extension);
            extension.is_some_and(|package| {
                package.name == logged || package.id.as_deref() == Some(logged)
            }) || (is_wrap && CommandLine::of(server).wrap_option("--name") == Some(logged))
        });
        if logged != name && !is_alias {
            return None;
        }
        self.plugin_fit(key, is_wrap)
    }

    /// Compares the plugins of this subject and of a key whose server name already matches.
    fn plugin_fit(&self, key: &ServerKey, is_wrap: bool) -> Option<Fit> {
        // A lone .mcp.json may be a plugin's or a project's.
        let could_be_either = self.definition.is_some_and(|server| {
            server.owner.app.is_none() && server.owner.scope != Scope::Plugin
        });
        let is_plugin =
            self.plugin.is_some() || self.server_logs.iter().any(|(key, _)| key.in_plugin);
        match (key.plugin.as_deref(), self.plugin.as_deref()) {
            (None, _) if key.in_plugin == is_plugin => Some(Fit::Exact),
            (None, _) => (is_wrap || key.launcher == Launcher::Unknown || could_be_either)
                .then_some(Fit::Possible),
            (Some(_), None) => (could_be_either || is_plugin).then_some(Fit::Possible),
            (Some(logged), Some(own))
                if logged == own || self.plugin_id.as_deref() == Some(logged) =>
            {
                Some(Fit::Exact)
            }
            (Some(logged), Some(own)) if logged.contains('@') => {
                logged.starts_with(&format!("{own}@")).then_some(Fit::Exact)
            }
            (Some(logged), Some(_)) if is_id(logged) => (self.plugin_id.is_none()
                || !logged.starts_with("plugin_"))
            .then_some(Fit::Possible),
            // A plugin that was sent without its manifest is named after its folder, so the names may differ.
            (Some(_), Some(_)) => {
                let is_unnamed = |server: &Server| {
                    server.owner.plugin().is_some_and(|plugin| plugin.options.is_none())
                };
                (self.definition.is_some_and(is_unnamed)
                    && self.server_logs.is_empty()
                    && self.app != Some(App::ClaudeCode))
                .then_some(Fit::Possible)
            }
        }
    }
}

/// Whether two subjects are one server, by their names or by what they launch.
pub fn is_same_server(a: &Subject, b: &Subject) -> bool {
    let same_name =
        a.name.as_ref().zip(b.name.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    let same_launch =
        |(a, b): (&Server, &Server)| a.endpoint().len() > 1 && a.endpoint() == b.endpoint();
    same_name || a.definition.zip(b.definition).is_some_and(same_launch)
}
