//! `mcpwhy --each`: many people's tickets, each judged by itself.

use std::path::PathBuf;

use super::common::Format;
use super::context::Context;
use super::diagnose;
use super::exit::{CommandResult, Exit};
use super::output::with_progress;
use crate::base::threads;
use crate::collect::{ScanOptions, Target, WhichLogs, collect};
use crate::report::redact::Redactor;
use crate::report::render;
use crate::report::render::listing::Totals;

/// Tickets judged between two prints. It bounds memory, and keeps the output in the order given.
const BATCH: usize = 64;

pub fn run(context: Context, tickets: &[PathBuf]) -> CommandResult {
    let Context { machine, common, output } = context;
    let format = common.format_among(&[Format::Json, Format::Markdown], "--each")?;
    if common.home.is_some() {
        return Err("give either --home or --each".to_owned());
    }
    let judge = |reports: &mut Vec<_>, &(index, ticket): &(usize, &PathBuf)| {
        let mut case = collect(
            machine,
            &Target::Paths(vec![ticket.clone()]),
            ScanOptions { threads: 1, ..context.scan_options(WhichLogs::All) },
        );
        let redactor = Redactor::for_case(&mut case);
        reports.push((
            index,
            diagnose::report(
                &mut case,
                &common.filter(),
                &redactor,
                Some(ticket.display().to_string()),
            ),
        ));
    };
    let (mut totals, mut exit) = (Totals::default(), Exit::Fine);
    for batch in tickets.iter().enumerate().collect::<Vec<_>>().chunks(BATCH) {
        let mut reports: Vec<_> =
            with_progress(|| threads::fold(batch, threads::available(), judge))
                .into_iter()
                .flatten()
                .collect();
        reports.sort_by_key(|(index, _)| *index);
        for (_, report) in &reports {
            exit = exit.min(Exit::of(report));
            output.print(&match format {
                Format::Json => render::json_line(report),
                Format::Markdown => render::markdown::ticket(report, common.verbose),
                _ => totals.add(report),
            })?;
        }
    }
    if format == Format::Text {
        output.print(&totals.summary())?;
    }
    Ok(exit)
}
