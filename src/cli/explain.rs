//! `mcpwhy explain`: one cause, or the list of all.

use super::common::Format;
use super::context::Context;
use super::exit::{CommandResult, Exit};
use crate::report::render;
use crate::rules::causes::Cause;

pub fn run(context: Context, cause: Option<Cause>) -> CommandResult {
    let text = match context.common.format_among(&[Format::Json, Format::Markdown], "explain")? {
        Format::Json => render::causes::json(cause),
        Format::Markdown => render::causes::markdown(cause),
        _ => render::causes::text(cause),
    };
    context.print(&text, Exit::Fine)
}
