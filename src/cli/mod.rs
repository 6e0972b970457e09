//! The command line: reads the arguments, runs one command, and chooses the exit code.

mod args;
mod bundle;
mod check;
mod common;
mod completions;
mod context;
mod diagnose;
mod each;
mod exit;
mod explain;
mod explorer;
mod fix;
mod output;
#[cfg(unix)]
mod password_mode;
mod paths;
mod plugin_fix;
mod probe;
mod prompt;
mod schema;
mod serve;
mod servers;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use context::{Context, expand_wildcards};
pub use diagnose::report as diagnose;
use exit::{CommandResult, Exit};
use output::Output;

use crate::launch::wrap;
use crate::locate::Machine;
use crate::report::message;

use crate::report::redact::Redactor;

pub fn main() -> ExitCode {
    main_on(&Machine::detect())
}

/// Runs the command line as if on this machine.
pub fn main_on(machine: &Machine) -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            print_usage(&error);
            let is_wrap = std::env::args_os().nth(1).is_some_and(|word| word == "wrap");
            return ExitCode::from(if !error.use_stderr() {
                0
            } else if is_wrap {
                wrap::OWN_FAILURE
            } else {
                Exit::Unusable.code()
            });
        }
    };

    let output = Output::new(cli.common.color);
    let context = Context { machine, common: &cli.common, output: &output };
    let exit = run(&cli, context).unwrap_or_else(|problem| {
        output.complain(&problem);
        Exit::Unusable
    });
    if cli.command.is_none() && explorer::is_parent() {
        explorer::linger(context, &cli.paths, exit);
    }
    ExitCode::from(exit.code())
}

fn print_usage(error: &clap::Error) {
    let plain = error.to_string();
    let masked: Vec<String> =
        plain.lines().map(|line| Redactor::default().show(&message::given(line))).collect();
    let _ = if error.use_stderr() && !plain.lines().eq(&masked) {
        writeln!(std::io::stderr(), "{}", masked.join("\n"))
    } else {
        error.print()
    };
}

fn run(cli: &Cli, context: Context) -> CommandResult {
    if cli.command.is_some() && (cli.each || !cli.paths.is_empty()) {
        return Err("a command goes first, before any PATH".to_owned());
    }
    if let [word] = cli.paths.as_slice()
        && !word.exists()
        && let Some(command) = nearest_command(word)
    {
        return Err(format!(
            "{}: there is no such file, folder or command; did you mean {command}?",
            word.display()
        ));
    }
    match &cli.command {
        None if cli.each => each::run(context, &expand_wildcards(&cli.paths)),
        None => diagnose::run(context, &cli.paths),
        Some(Command::Check(arguments)) => check::run(context, arguments),
        Some(Command::Probe(arguments)) => probe::run(context, arguments),
        Some(Command::Fix(arguments)) => fix::run(context, arguments),
        Some(Command::Serve) => serve::run(context),
        Some(Command::Servers) => servers::run(context),
        Some(Command::Paths) => paths::run(context),
        Some(Command::Bundle(arguments)) => bundle::run(context, arguments),
        Some(Command::Explain { cause }) => explain::run(context, *cause),
        Some(Command::Schema) => schema::run(context),
        Some(Command::Completions { shell }) => completions::run(context, Cli::command(), *shell),
        Some(Command::Wrap(options)) => Ok(Exit::NotLaunched(wrap::run(context.machine, options))),
    }
}

fn nearest_command(word: &Path) -> Option<String> {
    let is_near = |name: &&str| strsim::damerau_levenshtein(name, &word.to_string_lossy()) == 1;
    Cli::command().get_subcommands().map(clap::Command::get_name).find(is_near).map(str::to_owned)
}
