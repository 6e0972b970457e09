//! `mcpwhy servers`: every configured server, and whether it will start.

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use crate::collect::WhichLogs;
use crate::correlate::{Diagnosis, Filter, prepare};
use crate::report::redact::Redactor;
use crate::report::{listing, render};

pub fn run(context: Context) -> CommandResult {
    let (common, wanted) = (context.common, context.common.server.as_deref());
    let format = common.format_among(&[Format::Json], "servers")?;
    let mut case = context.gather(&[], WhichLogs::All)?;
    let redactor = Redactor::for_case(&mut case);
    prepare(&mut case, &Filter::default());
    let servers =
        listing::servers(&case, &Diagnosis::of(&case, &Filter::default()), wanted, &redactor);
    let text = match format {
        Format::Json => render::json(&servers),
        _ => render::listing::servers(&servers),
    };
    let matches_none = wanted.is_some() && servers.servers.is_empty();
    context.print(&text, if matches_none { Exit::Inconclusive } else { Exit::Fine })
}
