//! `mcpwhy explain`, and the causes page of the docs. Both come from the causes' files.

use colored::Colorize;
use serde_json::json;

use super::markdown::{escape, fix};
use super::table::columns;
use super::text::{plain_marks, text_of_fix};
use super::wrap::paragraph;
use crate::report::{FixText, SCHEMA};
use crate::rules::causes::{Advice, Cause, Detail, pieces};

/// A template with each detail's name in capitals.
fn in_general(template: &str) -> String {
    let piece = |(text, detail): (&str, Option<Detail>)| match detail {
        Some(Detail::Names) => format!("{text}NAME"),
        Some(Detail::Values) => format!("{text}value"),
        Some(detail) => format!("{text}{}", <&str>::from(detail).to_uppercase()),
        None => text.to_owned(),
    };
    pieces(template).into_iter().map(piece).collect()
}

fn general(advice: &Advice) -> FixText {
    let apps = advice.apps.iter().map(|app| app.label().to_owned());
    let systems = advice.systems.iter().map(|os| os.label().to_owned());
    let runners = advice.runners.iter().map(|runner| format!("{runner:?}").to_lowercase());
    let kinds = advice.kinds.iter().filter(|_| advice.kinds.len() == 1).map(|kind| kind.label());
    let owners = advice.owners.iter().map(|owner| format!("{owner:?}").to_lowercase());
    let others =
        kinds.chain(advice.author.then_some("for the author")).map(str::to_owned).chain(owners);
    let scope = apps.chain(systems).chain(runners).chain(others).collect::<Vec<_>>().join(", ");
    let text = in_general(&advice.text);
    let mut fix = FixText::default();
    fix.say(if scope.is_empty() { text } else { format!("({scope}) {text}") });
    fix.code(advice.code.iter().flat_map(|code| code.lines()).map(in_general));
    fix
}

fn example(cause: Cause) -> Option<&'static String> {
    let file = cause.file();
    let of_wordings = file.wordings.iter().flat_map(|wording| wording.patterns.values());
    file.notices.iter().flat_map(|notice| &notice.examples).chain(of_wordings).next()
}

/// The explanation and the fixes, as plain text.
pub(super) fn help(cause: Cause) -> String {
    let file = cause.file();
    let fixes = file.fixes.iter().map(|advice| general(advice).to_string());
    std::iter::once(file.explanation.trim().to_owned())
        .chain(fixes)
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub fn text(cause: Option<Cause>) -> String {
    let Some(cause) = cause else {
        let rows: Vec<Vec<String>> = Cause::ALL
            .iter()
            .map(|cause| vec![cause.id().bold().to_string(), cause.file().summary.clone()])
            .collect();
        return format!("{}\nMore on one: mcpwhy explain CAUSE\n", columns(&rows, ""));
    };
    let file = cause.file();
    let mut out = format!(
        "{}: {}\n\n{}",
        cause.id().bold(),
        file.summary,
        paragraph("", file.explanation.trim())
    );
    out.extend(
        example(cause).map(|line| {
            format!("\n{}\n{}", "In a log".bold(), paragraph("  ", &plain_marks(line)))
        }),
    );
    out += &format!("\n{}\n", "What to do".bold());
    out.extend(file.fixes.iter().map(|advice| text_of_fix("  - ", &general(advice))));
    out
}

fn chosen(cause: Option<Cause>) -> impl Iterator<Item = Cause> {
    Cause::ALL.iter().copied().filter(move |each| cause.is_none_or(|cause| cause == *each))
}

pub fn markdown(cause: Option<Cause>) -> String {
    let section = |cause: Cause| {
        let file = cause.file();
        let fixes: String = file.fixes.iter().map(|each| fix(&general(each))).collect();
        let example = example(cause)
            .map(|line| super::markdown::code(&[line.trim()], ""))
            .unwrap_or_default();
        format!(
            "## {cause}\n\n{}.\n\n{example}{}\n\n{fixes}",
            escape(&file.summary),
            escape(file.explanation.trim())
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
        let file = cause.file();
        let fixes: Vec<FixText> = file.fixes.iter().map(general).collect();
        json!({ "id": cause, "summary": file.summary, "explanation": file.explanation.trim(), "fixes": fixes })
    };
    format!(
        "{:#}\n",
        json!({ "schema": SCHEMA, "causes": chosen(cause).map(entry).collect::<Vec<_>>() })
    )
}
