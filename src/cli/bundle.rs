//! `mcpwhy bundle`: the one command that writes a file for the user.

use std::io;
use std::path::{Path, PathBuf};

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use super::{diagnose, prompt};
use crate::base::{files, limits, text};
use crate::collect::{Case, WhichLogs};
use crate::correlate::{keep_only, prepare};
use crate::locate::Machine;
use crate::report::SCHEMA;
use crate::report::bundle::pack;
use crate::report::message;
use crate::report::redact::{Redactor, Users, conversation_lines, withhold_calls};

#[derive(Debug, Default, clap::Args)]
pub struct Arguments {
    /// Pack these instead of this machine's files
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Where to write it [default: mcpwhy-DATE.zip]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace FILE if it exists
    #[arg(long, requires = "output")]
    pub force: bool,
    /// Keep the errors of failed tool calls, which may quote a conversation
    #[arg(long)]
    pub call_errors: bool,
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    let Context { machine, common, output } = context;
    let Arguments { paths, output: file, force, call_errors } = arguments;
    let (file, force) = (file.as_deref(), *force);
    let format = common.format_among(&[Format::Json], "bundle")?;
    let mut case = context.gather(paths, WhichLogs::All)?;
    let exit = Exit::after_reading(&case.unread);
    for unread in case.unread.iter().filter(|unread| unread.was_given) {
        output.complain(&format!("{}: {}", unread.file, unread.reason));
    }
    if exit == Exit::Unusable && case.logs.files.is_empty() && case.inventory.files_read == 0 {
        return Ok(exit);
    }
    // What is known of other projects is no business of whoever gets the bundle.
    case.other_projects.clear();
    case.inventory.of_other_projects.clear();
    let home = common.home.as_ref().or(machine.profile.as_ref().map(|profile| &profile.home));
    let redactor =
        Redactor::for_case(&mut case).hiding(Users::of(&case, home.map(PathBuf::as_path)));
    let file = file.map_or_else(|| free_name(machine, Path::new("")), Path::to_owned);
    if is_input(&file, paths, &case) {
        return Err(format!("{} is one of the files to pack; give another name", file.display()));
    }
    if let Some(name) = &common.server {
        keep_only(&mut case, name);
        let declared = &case.inventory.declared;
        if case.logs.server_logs.is_empty()
            && declared.servers.is_empty()
            && declared.flaws.is_empty()
        {
            output.complain("no server has the name given with --server, so no bundle was written");
            return Ok(Exit::Inconclusive);
        }
    }
    prepare(&mut case, &common.filter());
    let keeps_errors =
        *call_errors || (format == Format::Text && offer_call_errors(context, &case, &redactor)?);
    withhold_calls(&mut case.logs, keeps_errors);
    let report = diagnose::report(&mut case, &common.filter(), &redactor, None);
    let packed = pack(&redactor.redact(case), &report, &redactor)
        .map_err(|error| format!("cannot make the bundle: {error}"))?;
    let write = if force { files::replace } else { files::create };
    write(&file, &packed.zip).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!(
                "{} exists already; give another name, or --force to replace it",
                file.display()
            )
        }
        _ => format!("cannot write {}: {error}", file.display()),
    })?;

    let name = text::printable(&file.to_string_lossy());
    let text = if format == Format::Json {
        format!(
            "{:#}\n",
            serde_json::json!({ "schema": SCHEMA, "file": name, "bytes": packed.zip.len(), "contents": packed.account })
        )
    } else {
        let lines: String = packed.account.iter().map(|line| format!("  {line}\n")).collect();
        let advice = "Look it over before you post it in public. Every file in it is plain text, and free text in logs/ can hold\nprivate words that mcpwhy does not recognise. The two reports quote a few of those lines.";
        format!(
            "Wrote {name} ({}). {}\n{lines}{advice}\n",
            limits::size(packed.zip.len() as u64),
            report.summary
        )
    };
    output.print(&text).map(|()| exit)
}

/// On a terminal, shows what failed calls said, and asks whether the bundle may hold it.
fn offer_call_errors(context: Context, case: &Case, redactor: &Redactor) -> Result<bool, String> {
    let errors = text::distinct(
        conversation_lines(&case.logs)
            .map(|line| redactor.show(&message::log_text(None, &line.text))),
    );
    if errors.is_empty() || !prompt::is_possible() {
        return Ok(false);
    }
    let lines: String = errors.iter().map(|error| format!("  {error}\n")).collect();
    context.output.print(&format!(
        "These errors of failed tool calls help support, and may quote a conversation:\n{lines}"
    ))?;
    Ok(prompt::confirm("Keep them in the bundle?", false))
}

/// Whether writing `file` would destroy something that was given or read.
fn is_input(file: &Path, given: &[PathBuf], case: &Case) -> bool {
    let logs = case.logs.files.iter().map(|log| Path::new(&*log.name));
    let mut inputs = logs.chain(given.iter().chain(&case.inventory.files).map(PathBuf::as_path));
    file.exists() && inputs.any(|input| same_file::is_same_file(input, file).unwrap_or(false))
}

/// A name in `folder` that no file has yet.
pub fn free_name(machine: &Machine, folder: &Path) -> PathBuf {
    let day = machine.now.format("%Y-%m-%d");
    let name = |number: u32| {
        folder.join(if number == 1 {
            format!("mcpwhy-{day}.zip")
        } else {
            format!("mcpwhy-{day}-{number}.zip")
        })
    };
    (1..10_000).map(name).find(|file| !file.exists()).unwrap_or_else(|| name(1))
}
