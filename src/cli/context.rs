//! What every command is given, and the steps that several share.

use std::path::{Path, PathBuf};

use super::common::{Common, Format};
use super::exit::{CommandResult, Exit};
use super::output::{Output, with_progress};
use crate::base::time::Time;
use crate::base::{Unread, threads};
use crate::collect::{Case, MachineLogs, ScanOptions, Target, WhichLogs, collect};
use crate::locate::{Locator, Machine};
use crate::report::redact::Redacted;
use crate::report::{Report, render};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub machine: &'a Machine,
    pub common: &'a Common,
    pub output: &'a Output,
}

impl<'a> Context<'a> {
    pub fn print(self, text: &str, exit: Exit) -> CommandResult {
        self.output.print(text).map(|()| exit)
    }

    pub fn since(self) -> Option<Time> {
        self.common.since.map(|since| since.time(self.machine.now))
    }

    pub fn gather(self, paths: &[PathBuf], which: WhichLogs) -> Result<Case, String> {
        let Context { machine, common, .. } = self;
        let target = match (&common.home, paths) {
            (None, []) => Target::ThisMachine,
            (None, paths) => Target::Paths(expand_wildcards(paths)),
            (Some(home), []) => {
                let refuse =
                    |error| format!("{}: {}", home.display(), Unread::given(home, &error).reason);
                std::fs::read_dir(home).map_err(refuse)?;
                Target::Home(home.clone())
            }
            (Some(_), _) => return Err("give either --home or PATHs".to_owned()),
        };
        Ok(with_progress(|| collect(machine, &target, self.scan_options(which))))
    }

    pub fn scan_this_machine(self) -> MachineLogs {
        let locator = Locator::of_machine(self.machine);
        with_progress(|| MachineLogs::scan(locator, self.scan_options(WhichLogs::All)))
    }

    pub fn scan_options(self, which: WhichLogs) -> ScanOptions<'a> {
        let wanted = self.common.server.as_deref();
        ScanOptions { which, threads: threads::available(), since: self.since(), wanted }
    }

    pub fn show(self, report: &Redacted<Report>) -> CommandResult {
        let Context { common, output, .. } = self;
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
}

/// Windows shells leave `*` and `?` to the program.
pub fn expand_wildcards(paths: &[PathBuf]) -> Vec<PathBuf> {
    let matches = |path: &Path| {
        let pattern = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())?;
        let found: Vec<PathBuf> =
            glob::glob(&pattern.replace('[', "[[]")).ok()?.flatten().collect();
        Some(found).filter(|found| !found.is_empty())
    };
    paths.iter().flat_map(|path| matches(path).unwrap_or_else(|| vec![path.clone()])).collect()
}
