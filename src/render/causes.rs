//! `mcpwhy explain`, and the causes page of the docs. Both come from the causes' files.

use colored::Colorize;
use serde_json::json;

use super::markdown::{escape, fix};
use super::table::columns;
use super::text::{paragraph, plain_marks};
use super::{Block, blocks};
use crate::causes::{Cause, Fix};

fn general(fix: &Fix) -> String {
    let apps = fix.apps.iter().map(|app| app.label()).chain(fix.systems.iter().map(|os| os.label()));
    let scope: Vec<&str> = apps.chain(fix.author.then_some("for the author")).collect();
    let text = fix.text.replace("{names}", "NAME").replace("{name}", "NAME");
    if scope.is_empty() { text } else { format!("({}) {text}", scope.join(", ")) }
}

fn example(cause: Cause) -> Option<&'static String> {
    let sheet = cause.sheet();
    sheet.notices.iter().chain(&sheet.wordings).find_map(|wording| wording.matches.first())
}

pub fn text(cause: Option<Cause>) -> String {
    let Some(cause) = cause else {
        let rows: Vec<Vec<String>> = Cause::ALL
            .iter()
            .map(|cause| vec![cause.id().bold().to_string(), cause.sheet().summary.clone()])
            .collect();
        return format!("{}\nMore on one: mcpwhy explain CAUSE\n", columns(&rows, ""));
    };
    let sheet = cause.sheet();
    let mut out =
        format!("{}: {}\n\n{}", cause.id().bold(), sheet.summary, paragraph("", sheet.explanation.trim()));
    out.extend(
        example(cause)
            .map(|line| format!("\n{}\n{}", "In a log".bold(), paragraph("  ", &plain_marks(line)))),
    );
    out += &format!("\n{}\n", "What to do".bold());
    for fix in sheet.fixes.iter().map(general) {
        out.extend(blocks(&fix).into_iter().map(|block| match block {
            Block::Prose(text) => paragraph("  - ", text),
            Block::Code(lines) => lines.iter().map(|line| format!("        {line}\n")).collect(),
        }));
    }
    out
}

fn chosen(cause: Option<Cause>) -> impl Iterator<Item = Cause> {
    Cause::ALL.iter().copied().filter(move |each| cause.is_none_or(|cause| cause == *each))
}

pub fn markdown(cause: Option<Cause>) -> String {
    let section = |cause: Cause| {
        let sheet = cause.sheet();
        let fixes: String = sheet.fixes.iter().map(|each| fix(&general(each))).collect();
        format!(
            "## {cause}\n\n{}.\n\n{}\n\n{fixes}",
            escape(&sheet.summary),
            escape(sheet.explanation.trim())
        )
    };
    let heading = if cause.is_none() {
        "# Causes\n\nThis page is the output of `mcpwhy explain --format markdown`.\n\n"
    } else {
        ""
    };
    format!("{heading}{}\n", chosen(cause).map(section).collect::<String>().trim_end())
}

pub fn json(cause: Option<Cause>) -> String {
    let entry = |cause: Cause| {
        let sheet = cause.sheet();
        let fixes: Vec<String> = sheet.fixes.iter().map(general).collect();
        json!({ "id": cause, "summary": sheet.summary, "explanation": sheet.explanation.trim(), "fixes": fixes })
    };
    format!(
        "{:#}\n",
        json!({ "schema": crate::report::SCHEMA, "causes": chosen(cause).map(entry).collect::<Vec<_>>() })
    )
}
