//! `mcpwhy schema`: the JSON Schema of the report.

use schemars::generate::SchemaSettings;

use super::context::Context;
use super::exit::{CommandResult, Exit};
use crate::report::Report;

pub fn run(context: Context) -> CommandResult {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = generator.into_root_schema_for::<Report>();
    context.print(&format!("{:#}\n", schema.as_value()), Exit::Fine)
}
