//! `mcpwhy probe`: start servers as their hosts would, and report what happens.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::prompt;
use crate::base::{App, text, threads};
use crate::collect::{Case, Caveat, Plugins, Probe, Probed, WhichLogs, inspect};
use crate::config::{Server, Status};
use crate::correlate::{Assessment, Diagnosis, Filter, prepare, servers_called};
use crate::launch::probe::{self, Call, Options};
use crate::report;
use crate::report::message;
use crate::report::redact::Redactor;
use crate::report::steps;
use crate::rules::hosts::{Host, claude_code};
use crate::scan::{Stage, Summary};

/// Servers that are probed at one time.
const AT_ONCE: usize = 4;
const SUGGESTED_NAMES: usize = 12;

#[derive(Debug, Default, clap::Args)]
pub struct Arguments {
    /// The servers to start. With none, they are listed
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Every server that its host would start
    #[arg(long, conflicts_with_all = ["names", "call"])]
    pub all: bool,
    /// Take the servers from this plugin's folder, instead of those installed
    #[arg(long, value_name = "DIR")]
    pub plugin: Option<PathBuf>,
    /// Start it as this host would
    #[arg(long, value_enum, value_name = "HOST")]
    pub host: Option<Host>,
    /// Call this tool, which tests the key. Its result is not shown
    #[arg(long, value_name = "TOOL")]
    pub call: Option<String>,
    /// The call's arguments, as a JSON object
    #[arg(long, value_name = "JSON", requires = "call")]
    pub args: Option<String>,
    /// If it fails, hand it this shell's environment and folder, and find what matters (12 launches at most)
    #[arg(long)]
    pub compare: bool,
    /// How long each step may take [default: the host's own]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub timeout: Option<u64>,
}

impl Arguments {
    fn options(&self) -> Result<Options, String> {
        let arguments = serde_json::from_str(self.args.as_deref().unwrap_or("{}"))
            .ok()
            .filter(Value::is_object);
        let arguments = arguments.ok_or("--args takes a JSON object, such as '{\"id\": 1}'")?;
        Ok(Options {
            call: self.call.clone().map(|tool| Call { tool, arguments }),
            compare: self.compare,
            timeout: self.timeout.map(Duration::from_secs),
        })
    }
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    Ok(probe_and_show(context, arguments)?.0)
}

/// Probes one server, and tells how far it got.
pub fn try_one(context: Context, name: &str, host: Host) -> Result<Option<Stage>, String> {
    let arguments =
        Arguments { names: vec![name.to_owned()], host: Some(host), ..Arguments::default() };
    Ok(probe_and_show(context, &arguments)?.1)
}

/// Gives the exit, and the stage of the server that got least far.
fn probe_and_show(
    context: Context,
    arguments: &Arguments,
) -> Result<(Exit, Option<Stage>), String> {
    if context.common.home.is_some() {
        return Err(
            "probe starts only this machine's own servers, so it takes no --home".to_owned()
        );
    }
    let options = arguments.options()?;
    let mut case = context.gather(&[], WhichLogs::Desktop)?;
    if let Some(folder) = &arguments.plugin {
        use_plugin(&mut case, folder, context)?;
    }
    let redactor = Redactor::for_case(&mut case);
    let names: Vec<&str> =
        arguments.names.iter().chain(&context.common.server).map(String::as_str).collect();
    if names.is_empty() && !arguments.all && arguments.plugin.is_none() {
        let exit = super::servers::run(context)?;
        let hint =
            "\nNothing was started. Choose one with `mcpwhy probe NAME`, or all with --all.\n";
        return context
            .print(if context.common.format == Format::Text { hint } else { "" }, exit)
            .map(|exit| (exit, None));
    }
    choose(&mut case, &names, arguments.host)?;
    if options.call.is_some() && case.inventory.declared.servers.len() > 1 {
        return Err("--call is for one server; name it".to_owned());
    }
    let mut probe = |options: &Options| {
        start_all(context, &mut case, arguments.host, options, &redactor)?;
        prepare(&mut case, &Filter::default());
        let diagnosis = Diagnosis::of(&case, &Filter::default());
        let exit = context.show(&report::of_diagnosis(&case, &diagnosis, &redactor, None))?;
        let stage = diagnosis
            .assessments
            .iter()
            .map(|each| if each.has_fault() { Stage::Failed } else { each.stage })
            .min();
        Ok::<_, String>(((exit, stage), diagnosis.tool_to_test_the_key(&case)))
    };
    let (outcome, tool) = probe(&options)?;
    let Some(tool) =
        tool.filter(|tool| is_call_wanted(context, &redactor.show(&message::name(tool))))
    else {
        return Ok(outcome);
    };
    let call = Some(Call { tool, arguments: serde_json::json!({}) });
    Ok(probe(&Options { call, ..options })?.0)
}

fn is_call_wanted(context: Context, tool: &str) -> bool {
    let question = format!("Call {tool} now, to test the key? The server marks it as read-only");
    context.common.format == Format::Text
        && prompt::is_possible()
        && prompt::confirm(&question, false)
}

fn use_plugin(case: &mut Case, folder: &Path, context: Context) -> Result<(), String> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    let real = real.ok_or_else(|| format!("{}: there is no such folder", folder.display()))?;
    case.use_plugin(Plugins::find(&[real], Some(context.machine.os)));
    Ok(())
}

/// Leaves only the wanted servers in the case. No name means all.
fn choose(case: &mut Case, names: &[&str], host: Option<Host>) -> Result<(), String> {
    let mut chosen: Vec<Server> = Vec::new();
    if names.is_empty() {
        let all = case
            .inventory
            .declared
            .servers
            .iter()
            .filter(|it| it.standing.status != Status::Shadowed);
        chosen.extend(of_host(all.collect(), host).into_iter().cloned());
    } else {
        for name in text::distinct(names.iter()) {
            chosen.extend(named(case, name, host)?.into_iter().cloned());
        }
        // A file's flaw is why its entries are invalid.
        let is_unread_in = |file: &str| {
            chosen.iter().any(|it| it.standing.status == Status::Invalid && it.entry.file == file)
        };
        case.inventory.declared.flaws.retain(|(_, flaw)| is_unread_in(&flaw.excerpt.file));
        case.inventory.rejected.clear();
    }
    if chosen.is_empty() && case.inventory.declared.flaws.is_empty() {
        return Err("there is no server to probe".to_owned());
    }
    for server in &mut chosen {
        server.owner.app = host.map(Host::app).or(server.owner.app);
    }
    case.inventory.declared.servers = chosen;
    Ok(())
}

/// The host's own. Where it has none, it is to try another host's.
fn of_host(servers: Vec<&Server>, host: Option<Host>) -> Vec<&Server> {
    let is_own = |server: &&Server| host.is_none_or(|host| server.owner.app == Some(host.app()));
    let own: Vec<&Server> = servers.iter().copied().filter(is_own).collect();
    if own.is_empty() { servers } else { own }
}

fn named<'a>(case: &'a Case, name: &str, host: Option<Host>) -> Result<Vec<&'a Server>, String> {
    let mut found = of_host(servers_called(&case.inventory.declared, Some(name)), host);
    if found.iter().any(|server| server.starts()) {
        found.retain(|server| server.starts());
    }
    let apps = text::distinct(found.iter().filter_map(|server| server.owner.app).map(App::label));
    match apps.len() {
        0 => Err(unknown(case, name)),
        1 => Ok(found),
        _ => Err(format!("{} each define {name}; choose one with --host", text::list(apps))),
    }
}

fn unknown(case: &Case, name: &str) -> String {
    let declared = &case.inventory.declared;
    let mut names = text::distinct(declared.servers.iter().map(|server| server.name.as_str()));
    names.sort_by_key(|known| strsim::damerau_levenshtein(known, name));
    names.truncate(SUGGESTED_NAMES);
    if claude_code::is_hosted(name) {
        format!(
            "{name} is a hosted connector, which is reached from Anthropic's cloud and cannot be probed from here"
        )
    } else if Path::new(name).exists() {
        format!(
            "{name}: probe takes a server's name, and never starts what is in a PATH; for your own plugin, use --plugin"
        )
    } else if names.is_empty() || !declared.flaws.is_empty() {
        format!("no config that can be read defines a server {name}; run mcpwhy to see why")
    } else {
        format!("there is no server {name}; the nearest names are {}", text::list(names))
    }
}

/// Replaces the case's logs with what the servers do now.
fn start_all(
    context: Context,
    case: &mut Case,
    host: Option<Host>,
    options: &Options,
    redactor: &Redactor,
) -> Result<(), String> {
    case.logs = Summary::default();
    (case.unread, case.other_projects) = (Vec::new(), Vec::new());
    case.probe = Some(Probe { host, servers: Vec::new() });
    let is_launched = |each: &&Assessment| {
        each.outlook().is_some_and(|it| matches!(it.status, Status::Starts | Status::Fails))
    };
    let predicted = Diagnosis::of(case, &Filter::default()).assessments;
    let launched: Vec<&Server> =
        predicted.iter().filter(is_launched).filter_map(|each| each.subject.definition).collect();
    let servers = &case.inventory.declared.servers;
    let around = &case.local.as_ref().ok_or("this user has no home folder")?.around;
    let print = |text: &str| {
        _ = (context.common.format == Format::Text).then(|| context.output.print(text))
    };
    let results = threads::fold(servers, AT_ONCE, |results: &mut Vec<_>, server| {
        let host = host.unwrap_or(Host::of(server.owner.app.unwrap_or(App::ClaudeCode)));
        let is_here = case.machine.os_of(Some(host.app())).is_none_or(|os| os == around.os);
        let result = if !is_here || !launched.iter().any(|it| std::ptr::eq(*it, server)) {
            let mut probed = Probed::new(server);
            probed.caveats.push(if is_here { Caveat::NotStarted } else { Caveat::OtherSystem });
            (probed, Summary::default())
        } else {
            // Several servers' steps would mix, so each one's wait for its end.
            let held = std::cell::RefCell::new(String::new());
            let tell = |text: &str| {
                if servers.len() == 1 { print(text) } else { held.borrow_mut().push_str(text) }
            };
            tell(&steps::heading(server, host, redactor));
            let result =
                probe::probe(server, host, around, options, &|step| tell(&steps::line(step)));
            print(&(held.take() + "\n"));
            result
        };
        results.push(result);
    });
    let (servers, logs): (Vec<Probed>, Vec<Summary>) = results.into_iter().flatten().unzip();
    logs.into_iter().for_each(|logs| case.logs.merge(logs));
    case.probe = Some(Probe { host, servers });
    inspect(case, host);
    Ok(())
}
