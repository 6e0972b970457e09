//! `mcpwhy probe`: start servers as their hosts would, and report what happens.

mod choose;
mod start;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
pub use start::start_all;

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::prompt;
use crate::base::text;
use crate::collect::{Case, FailedCall, Plugins, WhichLogs};
use crate::correlate::{Diagnosis, Filter, prepare};
use crate::launch::probe::{Call, Options};
use crate::report::redact::{Redacted, Redactor};
use crate::report::{self, Report, message};
use crate::rules::hosts::Host;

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
    /// Start it as each of these hosts would [default: its own; with --plugin, all that load plugins]
    #[arg(long = "host", value_enum, value_name = "HOST", value_delimiter = ',')]
    pub hosts: Vec<Host>,
    /// If it fails, hand it this shell's environment and folder, and find what matters (12 launches at most)
    #[arg(long)]
    pub compare: bool,
    #[command(flatten)]
    pub steps: StepArguments,
}

/// The options that `probe` shares with `fix --probe`.
#[derive(Debug, Default, clap::Args)]
pub struct StepArguments {
    /// Call this tool, which tests the key. Its result is not shown
    #[arg(long, value_name = "TOOL")]
    pub call: Option<String>,
    /// The call's arguments, as a JSON object
    #[arg(long, value_name = "JSON", requires = "call")]
    pub args: Option<String>,
    /// How long each step may take [default: the host's own]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub timeout: Option<u64>,
}

impl StepArguments {
    pub fn options(&self) -> Result<Options, String> {
        let arguments = serde_json::from_str(self.args.as_deref().unwrap_or("{}")).ok();
        let arguments = arguments
            .filter(Value::is_object)
            .ok_or("--args takes a JSON object, such as '{\"id\": 1}'")?;
        Ok(Options {
            call: self.call.clone().map(|tool| Call { tool, arguments, only_if_read_only: false }),
            compare: false,
            timeout: self.timeout.map(Duration::from_secs),
        })
    }
}

impl Arguments {
    /// `None` stands for each server's own host.
    fn hosts(&self) -> Vec<Option<Host>> {
        match (self.hosts.as_slice(), &self.plugin) {
            ([], None) => vec![None],
            ([], Some(_)) => Host::FOR_PLUGINS.map(Some).into(),
            (hosts, _) => text::distinct(hosts.iter().copied().map(Some)),
        }
    }
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    if context.common.home.is_some() {
        return Err(
            "probe starts only this machine's own servers, so it takes no --home".to_owned()
        );
    }
    let options = Options { compare: arguments.compare, ..arguments.steps.options()? };
    let names: Vec<&str> =
        arguments.names.iter().chain(&context.common.server).map(String::as_str).collect();
    if names.is_empty() && !arguments.all && arguments.plugin.is_none() {
        let exit = super::servers::run(context)?;
        let hint =
            "\nNothing was started. Choose one with `mcpwhy probe NAME`, or all with --all.\n";
        return context.print(if context.common.format == Format::Text { hint } else { "" }, exit);
    }
    let probe_each = |options: &Options| probe_as_each_host(context, arguments, &names, options);
    match probe_each(&options)? {
        (_, Some((tool, shown)))
            if context.common.format == Format::Text && is_call_wanted(&shown) =>
        {
            Ok(probe_each(&Options { call: Some(Call::harmless(tool)), ..options })?.0)
        }
        (exit, _) => Ok(exit),
    }
}

/// A tool that is harmless to call: its name, and that name as it may be shown.
type HarmlessTool = (String, String);

/// Shows one report for all hosts. Also returns a tool that would test the key.
fn probe_as_each_host(
    context: Context,
    arguments: &Arguments,
    names: &[&str],
    options: &Options,
) -> Result<(Exit, Option<HarmlessTool>), String> {
    let (mut reports, mut options, mut harmless) = (Vec::new(), options.clone(), None);
    for host in arguments.hosts() {
        let outcome = probe_as(host, context, arguments, names, &options)?;
        if let Some(call) = options.call.as_mut().filter(|_| arguments.hosts.is_empty()) {
            call.only_if_read_only |= outcome.has_called;
        }
        reports.push(outcome.report);
        harmless = outcome.harmless;
    }
    let report = report::of_probes(reports).ok_or("there is no host to probe for")?;
    Ok((context.show(&report)?, harmless))
}

/// What came of a probe as one host.
struct Outcome {
    report: Redacted<Report>,
    harmless: Option<HarmlessTool>,
    has_called: bool,
}

fn probe_as(
    host: Option<Host>,
    context: Context,
    arguments: &Arguments,
    names: &[&str],
    options: &Options,
) -> Result<Outcome, String> {
    let reads_calls = arguments.plugin.is_none();
    let mut case =
        context.gather(&[], if reads_calls { WhichLogs::All } else { WhichLogs::Desktop })?;
    let failed_calls = if reads_calls { failed_calls(&mut case) } else { Vec::new() };
    if let Some(folder) = &arguments.plugin {
        use_plugin(&mut case, folder, context)?;
    }
    let redactor = Redactor::for_case(&mut case);
    choose::choose(&mut case, names, host)?;
    if options.call.is_some() && case.inventory.declared.servers.len() > 1 {
        return Err("--call is for one server; name it".to_owned());
    }
    let print = |text: &str| {
        _ = (context.common.format == Format::Text).then(|| context.output.print(text))
    };
    start_all(&mut case, host, options, &redactor, &print)?;
    case.probe.iter_mut().for_each(|probe| probe.recall(&failed_calls, options.tool()));
    prepare(&mut case, &Filter::default());
    let diagnosis = Diagnosis::of(&case, &Filter::default());
    let harmless = diagnosis
        .tool_to_test_the_key(&case)
        .map(|tool| (tool.clone(), redactor.show(&message::name(tool))));
    let has_called = case.probe.iter().flat_map(|probe| &probe.servers).any(|it| it.was_called);
    Ok(Outcome {
        report: report::of_diagnosis(&case, &diagnosis, &redactor, None),
        harmless,
        has_called,
    })
}

fn failed_calls(case: &mut Case) -> Vec<FailedCall> {
    prepare(case, &Filter::default());
    Diagnosis::of(case, &Filter::default())
        .assessments
        .iter()
        .filter_map(|each| each.failed_call())
        .collect()
}

pub fn is_call_wanted(tool: &str) -> bool {
    let question = format!("Call {tool} now, to test the key? The server marks it as read-only");
    prompt::is_possible() && prompt::confirm(&question, false)
}

fn use_plugin(case: &mut Case, folder: &Path, context: Context) -> Result<(), String> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    let real = real.ok_or_else(|| format!("{}: there is no such folder", folder.display()))?;
    case.use_plugin(Plugins::find(&[real], Some(context.machine.os)));
    Ok(())
}
