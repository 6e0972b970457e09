//! `mcpwhy bundle`: the one command that writes a file for the user.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::{Common, Format};
use super::output::Output;
use super::{Exit, Outcome, gather};
use crate::collect::Reach;
use crate::machine::Machine;
use crate::redact::{Redactor, Users};
use crate::{bundle, diagnose, limits, words};

pub fn bundle(
    machine: &Machine,
    common: &Common,
    paths: &[PathBuf],
    file: Option<&Path>,
    force: bool,
    output: &Output,
) -> Outcome {
    let format = common.format_among(&[Format::Json], "bundle")?;
    let mut case = gather(machine, common, paths, Reach::AllLogs)?;
    let exit = Exit::after_reading(&case.unread);
    for unread in case.unread.iter().filter(|unread| unread.was_given) {
        output.complain(&format!("{}: {}", unread.file, unread.reason));
    }
    if exit == Exit::Unusable && case.logs.files.is_empty() && case.inventory.files_read == 0 {
        return Ok(exit);
    }
    let home = common.home.as_ref().or(machine.profile.as_ref().map(|profile| &profile.home));
    let redactor = Redactor::for_case(&case).hiding(Users::new(home.map(PathBuf::as_path)));
    if let Some(name) = &common.server {
        crate::correlate::keep_only(&mut case, name);
        let declared = &case.inventory.declared;
        if case.logs.tracks.is_empty() && declared.servers.is_empty() && declared.flaws.is_empty() {
            output.complain("no server has the name given with --server, so no bundle was written");
            return Ok(Exit::Inconclusive);
        }
    }
    let report = diagnose(&mut case, &common.filter(), &redactor, None);
    let packed = bundle::pack(&case, &report, &redactor)
        .map_err(|error| format!("cannot make the bundle: {error}"))?;

    let file = file.map_or_else(|| free_name(machine, Path::new("")), Path::to_owned);
    let opened = OpenOptions::new().write(true).create_new(!force).create(force).truncate(force).open(&file);
    opened.and_then(|mut opened| opened.write_all(&packed.zip)).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!("{} exists already; give another name, or --force to replace it", file.display())
        }
        _ => format!("cannot write {}: {error}", file.display()),
    })?;

    let name = words::printable(&file.to_string_lossy());
    let text = if format == Format::Json {
        format!(
            "{:#}\n",
            serde_json::json!({ "schema": crate::report::SCHEMA, "file": name, "bytes": packed.zip.len(), "contents": packed.account })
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
