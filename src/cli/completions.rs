//! `mcpwhy completions`: a shell's completions, from the command line's definition.

use super::context::Context;
use super::exit::{CommandResult, Exit};

pub fn run(
    context: Context,
    mut command: clap::Command,
    shell: clap_complete::Shell,
) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "mcpwhy", &mut script);
    context.print(&String::from_utf8_lossy(&script), Exit::Fine)
}
