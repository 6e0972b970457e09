//! `mcpwhy paths`: where mcpwhy looked.

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use crate::collect::WhichLogs;
use crate::report::redact::Redactor;
use crate::report::{listing, render};

pub fn run(context: Context) -> CommandResult {
    let format = context.common.format_among(&[Format::Json], "paths")?;
    let mut case = context.gather(&[], WhichLogs::Desktop)?;
    let redactor = Redactor::for_case(&mut case);
    let places = listing::places(&case, &redactor);
    let text = match format {
        Format::Json => render::json(&places),
        _ => render::listing::places(&places),
    };
    context.print(&text, Exit::Fine)
}
