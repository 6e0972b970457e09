//! The command line: reads the arguments, runs one command, and chooses the exit code.

mod args;
mod each;
mod explorer;
mod output;
mod save;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use args::{Cli, Command, Common, Format};
use clap::{CommandFactory, Parser, ValueEnum};
use output::{Output, with_progress};

use crate::case::{Case, Target};
use crate::collect::{Reach, collect};
use crate::machine::Machine;
use crate::redact::{Redacted, Redactor};
use crate::report::{Report, Verdict};
use crate::source::Unread;
use crate::{Filter, check, diagnose, listing, parallel, render, wrap};

/// From the most pressing to the least, which is how `--each` chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Unusable,
    Problems,
    Inconclusive,
    Fine,
    /// `wrap` ends only if it could not hand over to the server.
    NotLaunched(u8),
}

impl Exit {
    fn of(report: &Report) -> Exit {
        match report.verdict {
            Verdict::Problems => Exit::Problems,
            Verdict::Inconclusive => Exit::Inconclusive,
            Verdict::Healthy => Exit::Fine,
        }
        .min(Exit::after_reading(&report.unread))
    }

    fn after_reading(unread: &[Unread]) -> Exit {
        if unread.iter().any(|unread| unread.was_given) { Exit::Unusable } else { Exit::Fine }
    }

    fn code(self) -> u8 {
        match self {
            Exit::Fine => 0,
            Exit::Problems => 1,
            Exit::Unusable => 2,
            Exit::Inconclusive => 3,
            Exit::NotLaunched(code) => code,
        }
    }
}

/// A command's exit, or why it could not do its job.
type Outcome = Result<Exit, String>;

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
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
    let machine = Machine::detect();
    let output = Output::new(cli.common.color);
    let exit = run(&cli, &machine, &output).unwrap_or_else(|problem| {
        output.complain(&problem);
        Exit::Unusable
    });
    if cli.command.is_none() && explorer::is_parent() {
        explorer::linger(&cli, &machine, &output);
    }
    ExitCode::from(exit.code())
}

fn run(cli: &Cli, machine: &Machine, output: &Output) -> Outcome {
    let common = &cli.common;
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
    let print = |text: String, exit: Exit| output.print(&text).map(|()| exit);
    match &cli.command {
        None if cli.each => each::run(machine, common, &expand_wildcards(&cli.paths), output),
        None => {
            let mut case = gather(machine, common, &cli.paths, Reach::AllLogs)?;
            let redactor = Redactor::for_case(&case);
            show(&diagnose(&mut case, &common.filter(), &redactor, None), common, output)
        }
        Some(Command::Check { paths, hosts, systems, allowed }) => {
            let (hosts, systems) =
                (crate::words::distinct(hosts.clone()), crate::words::distinct(systems.clone()));
            let options =
                check::Options { hosts, systems, allowed: allowed.clone(), server: common.server.clone() };
            show(&check::check(&expand_wildcards(paths), &options), common, output)
        }
        Some(Command::Servers) => {
            let format = common.format_among(&[Format::Json], "servers")?;
            let servers = listing::servers(
                &gather(machine, common, &[], Reach::DesktopLogs)?,
                common.server.as_deref(),
            );
            let exit = if common.server.is_some() && servers.servers.is_empty() {
                Exit::Inconclusive
            } else {
                Exit::Fine
            };
            print(
                if format == Format::Json {
                    render::json(&servers)
                } else {
                    render::listing::servers(&servers)
                },
                exit,
            )
        }
        Some(Command::Paths) => {
            let format = common.format_among(&[Format::Json], "paths")?;
            let places = listing::places(&gather(machine, common, &[], Reach::DesktopLogs)?);
            print(
                if format == Format::Json { render::json(&places) } else { render::listing::places(&places) },
                Exit::Fine,
            )
        }
        Some(Command::Bundle { paths, output: file, force }) => {
            save::bundle(machine, common, paths, file.as_deref(), *force, output)
        }
        Some(Command::Explain { cause }) => {
            let text = match common.format_among(&[Format::Json, Format::Markdown], "explain")? {
                Format::Json => render::causes::json(*cause),
                Format::Markdown => render::causes::markdown(*cause),
                _ => render::causes::text(*cause),
            };
            print(text, Exit::Fine)
        }
        Some(Command::Schema) => {
            let schema = schemars::generate::SchemaSettings::draft2020_12()
                .for_serialize()
                .into_generator()
                .into_root_schema_for::<Report>();
            print(format!("{:#}\n", schema.as_value()), Exit::Fine)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "mcpwhy", &mut script);
            print(String::from_utf8_lossy(&script).into_owned(), Exit::Fine)
        }
        Some(Command::Wrap(options)) => Ok(Exit::NotLaunched(wrap::run(machine, options))),
    }
}

fn nearest_command(word: &Path) -> Option<String> {
    let is_near = |name: &&str| strsim::damerau_levenshtein(name, &word.to_string_lossy()) == 1;
    Cli::command().get_subcommands().map(clap::Command::get_name).find(is_near).map(str::to_owned)
}

impl Common {
    fn filter(&self) -> Filter {
        Filter { server: self.server.clone(), since: self.since }
    }

    fn format_among(&self, others: &[Format], command: &str) -> Result<Format, String> {
        if self.format == Format::Text || others.contains(&self.format) {
            return Ok(self.format);
        }
        let names = [Format::Text]
            .iter()
            .chain(others)
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
        Err(format!("{command} has only the formats {}", crate::words::list(names)))
    }
}

fn gather(machine: &Machine, common: &Common, paths: &[PathBuf], reach: Reach) -> Result<Case, String> {
    let target = match (&common.home, paths) {
        (None, []) => Target::ThisMachine,
        (None, paths) => Target::Paths(expand_wildcards(paths)),
        (Some(home), []) => {
            let refuse = |error| format!("{}: {}", home.display(), Unread::given(home, &error).reason);
            std::fs::read_dir(home).map_err(refuse)?;
            Target::Home(home.clone())
        }
        (Some(_), _) => return Err("give either --home or PATHs".to_owned()),
    };
    Ok(with_progress(|| collect(machine, &target, reach, parallel::threads())))
}

fn show(report: &Redacted<Report>, common: &Common, output: &Output) -> Outcome {
    let exit = Exit::of(report);
    let failed = report.unread.iter().filter(|unread| unread.was_given);
    failed.for_each(|unread| output.complain(&format!("{}: {}", unread.file, unread.reason)));
    let read_nothing = exit == Exit::Unusable && report.read.logs + report.read.configs == 0;
    let text = match common.format {
        Format::Text if read_nothing => String::new(),
        Format::Text => render::text::report(report, common.verbose),
        Format::Json => render::json(report),
        Format::Markdown => render::markdown::report(report, common.verbose),
        Format::Html => render::html::report(report),
        Format::Sarif => render::sarif::report(report),
    };
    output.print(&text).map(|()| exit)
}

/// Windows shells leave `*` and `?` to the program.
fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |path: &Path| {
        let pattern = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())?;
        let found: Vec<PathBuf> = glob::glob(&pattern.replace('[', "[[]")).ok()?.flatten().collect();
        Some(found).filter(|found| !found.is_empty())
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}
