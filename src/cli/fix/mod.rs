//! `mcpwhy fix`: makes the edits that the findings call for.

mod mode;
mod outcome;
mod propose;
mod undo;
mod values;
mod words;

use outcome::Results;
use propose::{Edits, Proposal, Proposer};

use self::mode::{Mode, wait_for_desktop};
use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::{probe, prompt};
use crate::base::{App, text};
use crate::collect::Case;
use crate::repair::backup::{self, Store};
use crate::report::message;
use crate::report::redact::Redactor;
use crate::rules::hosts::Host;
use crate::scan::Stage;

#[derive(Debug, Default, clap::Args)]
pub struct Arguments {
    /// Show the edits, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing: make only the safe edits, with values from the environment
    #[arg(short, long)]
    yes: bool,
    /// Take back the last run's edits
    #[arg(long)]
    undo: bool,
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    context.common.format_among(&[], "fix")?;
    if context.common.home.is_some() {
        return Err("fix repairs only this machine's own configs, so it takes no --home".to_owned());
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
    let proposer = Proposer { context, mode, logs: context.scan_this_machine() };
    let Proposal { mut edits, mut case, redactor } = proposer.propose()?;
    if edits.edited_files.paths().next().is_none() {
        return outcome::conclude(context, &mut case, &Results::new(), &redactor);
    }
    if mode == Mode::OnlyShow {
        return context.print("Nothing was changed. To make these edits, run `mcpwhy fix` in a terminal, or add --yes.\n", Exit::Problems);
    }
    write(context, mode, &case, &mut edits)?;
    let try_out = |((name, app), proof): (&(String, App), &Stage)| {
        let tried =
            (mode == Mode::Ask).then(|| offer_probe(context, name, *app, &redactor)).flatten();
        ((name.clone(), *app), tried.filter(|stage| *stage == Stage::Failed || stage >= proof))
    };
    let results: Results = edits.mended.iter().map(try_out).collect();
    context.output.print(&restart_advice(edits.apps.into_iter()))?;
    outcome::conclude(context, &mut proposer.logs.into_case(context.machine), &results, &redactor)
}

/// How far the server got, if the user wanted it tried. The edits are made by now, so nothing here
/// may end the run as if they were not.
fn offer_probe(context: Context, name: &str, app: App, redactor: &Redactor) -> Option<Stage> {
    let question = format!(
        "Start {} now, as {} would, to see whether it works?",
        redactor.show(&message::name(name)),
        app.label()
    );
    prompt::confirm(&question, true).then_some(())?;
    probe::try_one(context, name, Host::of(app))
        .inspect_err(|problem| context.output.complain(problem))
        .ok()?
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
