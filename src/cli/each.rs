//! `mcpwhy --each`: many people's tickets, each judged by itself.

use std::path::PathBuf;

use super::args::{Common, Format};
use super::output::{Output, with_progress};
use super::{Exit, Outcome};
use crate::case::Target;
use crate::collect::{Reach, collect};
use crate::machine::Machine;
use crate::redact::Redactor;
use crate::render::listing::Totals;
use crate::{diagnose, parallel, render};

/// Tickets judged between two prints. It bounds memory, and keeps the output in the order given.
const BATCH: usize = 64;

pub fn run(machine: &Machine, common: &Common, tickets: &[PathBuf], output: &Output) -> Outcome {
    let format = common.format_among(&[Format::Json], "--each")?;
    if common.home.is_some() {
        return Err("give either --home or --each".to_owned());
    }
    let judge = |reports: &mut Vec<_>, &(index, ticket): &(usize, &PathBuf)| {
        let mut case = collect(machine, &Target::Paths(vec![ticket.clone()]), Reach::AllLogs, 1);
        let redactor = Redactor::for_case(&case);
        reports.push((
            index,
            diagnose(&mut case, &common.filter(), &redactor, Some(ticket.display().to_string())),
        ));
    };
    let (mut totals, mut exit) = (Totals::default(), Exit::Fine);
    for batch in tickets.iter().enumerate().collect::<Vec<_>>().chunks(BATCH) {
        let mut reports: Vec<_> = with_progress(|| parallel::fold(batch, parallel::threads(), judge))
            .into_iter()
            .flatten()
            .collect();
        reports.sort_by_key(|(index, _)| *index);
        for (_, report) in &reports {
            exit = exit.min(Exit::of(report));
            output.print(&if format == Format::Json {
                render::json_line(report)
            } else {
                totals.add(report)
            })?;
        }
    }
    if format == Format::Text {
        output.print(&totals.summary())?;
    }
    Ok(exit)
}
