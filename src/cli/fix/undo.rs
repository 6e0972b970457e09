//! `mcpwhy fix --undo`.

use std::path::Path;

use super::mode::{Mode, wait_for_desktop};
use crate::cli::context::Context;
use crate::cli::exit::{CommandResult, Exit};
use crate::locate::Locator;
use crate::repair::backup::Store;
use crate::repair::undo::{self, Kept, Outcome, Reversal, Undone};
use crate::report::message;
use crate::report::redact::Redactor;

const NOTHING: &str = "There is nothing to undo.\n";

pub(super) fn run(context: Context, mode: Mode, is_dry: bool) -> CommandResult {
    let state = context.machine.profile.as_ref().map(|profile| profile.state());
    let places = state.zip(Locator::of_machine(context.machine).global_config());
    let (state, global_config) = places.ok_or("this user has no home folder")?;
    let Some(folder) = undo::last_run(&state) else { return context.print(NOTHING, Exit::Fine) };
    let mut outcome = Reversal::of(&folder)?.outcome;
    if !is_dry {
        wait_for_desktop(context, mode, outcome.undone.iter().map(|(file, _)| file.as_path()))?;
        let Some(written) =
            undo::undo_last_run(Store { state: &state, global_config: &global_config })?
        else {
            return context.print(NOTHING, Exit::Fine);
        };
        outcome = written;
    }
    let exit = if outcome.kept.is_empty() { Exit::Fine } else { Exit::Problems };
    context.print(&words(&outcome, is_dry), exit)
}

fn words(outcome: &Outcome, is_dry: bool) -> String {
    let shown = |path: &Path| Redactor::default().show(&message::path(path));
    let undone = outcome.undone.iter().map(|(file, how)| {
        let verb = match (how, is_dry) {
            (Undone::Restored, true) => "Would restore",
            (Undone::Removed, true) => "Would remove",
            (Undone::Reverted, true) => "Would take the edits out of",
            (Undone::Restored, false) => "Restored",
            (Undone::Removed, false) => "Removed",
            (Undone::Reverted, false) => "Took the edits out of",
        };
        format!("{verb} {}\n", shown(file))
    });
    let kept = outcome.kept.iter().map(|Kept { file, server }| {
        let place = server.as_ref().map_or("what was edited".to_owned(), |name| {
            format!("the entry \"{}\"", Redactor::default().show(&message::name(name)))
        });
        format!(
            "In {}, {place} has changed again, and stays as it is. The old files are in {}\n",
            shown(file),
            shown(&outcome.folder)
        )
    });
    let lines: String = undone.chain(kept).collect();
    if lines.is_empty() {
        "The files are as they were before the last run.\n".to_owned()
    } else {
        lines
    }
}
