//! Who decides on an edit, and the wait for a Claude Desktop that would undo it.

use std::path::Path;

use crate::cli::context::Context;
use crate::cli::prompt;
use crate::launch::running::is_desktop_running;
use crate::rules::hosts::desktop;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Ask,
    Yes,
    OnlyShow,
}

pub fn wait_for_desktop<'a>(
    context: Context,
    mode: Mode,
    mut files: impl Iterator<Item = &'a Path>,
) -> Result<(), String> {
    const RUNNING: &str = "Claude Desktop is running, and would write its old config back. Quit it fully; closing its window is not enough";
    let is_its_config = files.any(|file| file.ends_with(desktop::CONFIG_FILE));
    while is_its_config && is_desktop_running(context.machine) {
        if mode != Mode::Ask || !prompt::confirm(&format!("{RUNNING}. Done?"), true) {
            return Err(format!("{RUNNING}. Nothing was changed."));
        }
    }
    Ok(())
}
