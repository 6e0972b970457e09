//! `mcpwhy fix`: makes the edits that the findings call for.

mod attempt;
mod mode;
mod outcome;
mod propose;
mod servers;
mod trial;
mod undo;
mod values;
mod words;

use propose::{Edits, Proposal, Proposer};

use self::mode::{Mode, wait_for_desktop};
use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::probe::StepArguments;
use super::prompt;
use crate::base::{App, text};
use crate::collect::Case;
use crate::repair::backup::{self, Store};

#[derive(Debug, Default, clap::Args)]
pub struct Arguments {
    /// Show the edits, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing: make only the safe edits, with values from the environment
    #[arg(short, long)]
    yes: bool,
    /// Start each failing server, try edits on it, and write only those that work
    #[arg(long)]
    probe: bool,
    #[command(flatten)]
    steps: StepArguments,
    /// Take back the last run's edits
    #[arg(long, conflicts_with = "probe")]
    undo: bool,
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    context.common.format_among(&[], "fix")?;
    if context.common.home.is_some() {
        return Err("fix repairs only this machine's own configs, so it takes no --home".to_owned());
    }
    let options = arguments.steps.options()?;
    if !arguments.probe && (options.call.is_some() || options.timeout.is_some()) {
        return Err("--call and --timeout belong to a trial; add --probe".to_owned());
    }
    let mode = match arguments {
        Arguments { dry_run: true, .. } => Mode::OnlyShow,
        Arguments { yes: true, .. } => Mode::Yes,
        _ if prompt::is_possible() => Mode::Ask,
        _ => Mode::OnlyShow,
    };
    if arguments.undo {
        return undo::run(context, mode, arguments.dry_run);
    }
    let mut proposer = Proposer {
        context,
        mode,
        skips_consents: mode == Mode::Yes || (mode == Mode::OnlyShow && arguments.probe),
        logs: context.scan_this_machine(),
        originals: Vec::new(),
        offered: Vec::new(),
    };
    let (Proposal { mut edits, mut case, redactor }, results) =
        servers::mend_each(&mut proposer, arguments.probe, &options)?;
    if edits.edited_files.paths().next().is_none() {
        return outcome::conclude(context, &mut case, &results, &redactor);
    }
    if mode == Mode::OnlyShow {
        let command = if arguments.probe { "mcpwhy fix --probe" } else { "mcpwhy fix" };
        return context.print(
            &format!("Nothing was changed. To make these edits, run `{command}` in a terminal, or add --yes.\n"),
            Exit::Problems,
        );
    }
    write(context, mode, &case, &mut edits)?;
    context.output.print(&restart_advice(edits.apps.into_iter()))?;
    outcome::conclude(context, &mut proposer.logs.into_case(context.machine), &results, &redactor)
}

fn write(context: Context, mode: Mode, case: &Case, edits: &mut Edits) -> Result<(), String> {
    let local = case.local.as_ref().ok_or("this user has no home folder")?;
    let Edits { edited_files, run, .. } = edits;
    wait_for_desktop(context, mode, edited_files.paths())?;
    backup::write(
        edited_files,
        run,
        Store { state: &local.state, global_config: &local.global_config },
    )?;
    context.output.print(&format!(
        "Changed {}. `mcpwhy fix --undo` takes that back.\n",
        text::count(run.files.len(), "file")
    ))
}

fn restart_advice(apps: impl Iterator<Item = App>) -> String {
    let advice = apps.map(|app| match app {
        App::ClaudeCode => "Start claude again.\n",
        App::Desktop | App::Cowork => "Quit Claude Desktop fully if it runs, and start it again.\n",
    });
    text::distinct(advice).concat()
}
