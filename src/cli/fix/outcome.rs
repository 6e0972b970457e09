//! How a run of `mcpwhy fix` ends: the faults that are left, a line for each server that had one,
//! and a last line about all servers.

use std::collections::BTreeMap;

use crate::base::{App, text};
use crate::cli::context::Context;
use crate::cli::exit::{CommandResult, Exit};
use crate::collect::Case;
use crate::correlate::{Assessment, Diagnosis, Filter, Finding, prepare};
use crate::report::message;
use crate::report::redact::Redactor;
use crate::report::{self, render};
use crate::scan::Stage;

/// Each server that was edited or tried, with how far it got in a trial that settled the matter.
pub type Results = BTreeMap<(String, App), Option<Stage>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    /// A trial got as far as a successful call.
    CallWorks,
    /// A trial got as far as the tool list, which is past the step that had failed.
    Connects,
    /// It was not tried, or not as far as the step that had failed.
    Edited,
    Left,
}

pub fn conclude(
    context: Context,
    case: &mut Case,
    results: &Results,
    redactor: &Redactor,
) -> CommandResult {
    let filter = context.common.filter();
    prepare(case, &filter);
    let mut diagnosis = Diagnosis::of(case, &filter);
    if diagnosis.unmatched.is_some() {
        return context.show(&report::of_diagnosis(case, &diagnosis, redactor, None));
    }
    diagnosis.assessments.iter_mut().for_each(|each| drop_disproved(each, results));
    let endings = endings(&diagnosis.assessments, results);
    let count_faults = |filter: &Filter| Diagnosis::of(case, filter).open_faults().count();
    let unasked = count_faults(&Filter { server: None, ..filter.clone() })
        .saturating_sub(count_faults(&filter));
    diagnosis.assessments.iter_mut().for_each(|each| each.findings.retain(Finding::needs_mending));
    let left = report::of_diagnosis(case, &diagnosis, redactor, None);
    let unread: Vec<_> = left.unread.iter().filter(|unread| unread.is_gap).collect();
    unread.iter().for_each(|it| context.output.complain(&format!("{}: {}", it.file, it.reason)));

    let mut out = String::new();
    if !left.findings.is_empty() {
        out = format!(
            "\nStill to be fixed:\n\n{}",
            render::text::findings(&left, context.common.verbose)
        );
    }
    out.extend(
        endings
            .iter()
            .map(|((name, _), ending)| line(&redactor.show(&message::name(name)), *ending)),
    );
    let has = |wanted| endings.values().any(|ending| *ending == wanted);
    let is_broken = has(Ending::Left) || !left.findings.is_empty();
    let last = match left.findings.len() {
        0 if is_broken => "A server still fails.".to_owned(),
        0 if unasked > 0 => format!(
            "No fault of this server is left. The other servers have {}; `mcpwhy` shows them.",
            text::count(unasked, "fault")
        ),
        0 if !unread.is_empty() => "No fault is left in what could be read.".to_owned(),
        0 if has(Ending::Edited) => {
            "No fault is left but for a restart, which will show whether the edits work.".to_owned()
        }
        0 if !endings.is_empty() => "No fault is left.".to_owned(),
        0 => "No fault is left that the configs or the logs show. `mcpwhy probe` may see more."
            .to_owned(),
        faults => format!("Still to be fixed: {}.", text::count(faults + unasked, "fault")),
    };
    context.print(
        &format!("{out}{last}\n"),
        if is_broken || !unread.is_empty() { Exit::Problems } else { Exit::Fine },
    )
}

/// A logged fault is over once a trial has got past its step. For one that stays, a second trial is no advice.
fn drop_disproved(each: &mut Assessment, results: &Results) {
    let server =
        each.subject.name.clone().zip(each.subject.app).filter(|_| each.subject.plugin.is_none());
    if let Some(Some(reached)) = server.and_then(|server| results.get(&server)) {
        each.findings.retain(|found| found.stage_of_proof() > *reached);
        each.findings.iter_mut().for_each(|found| found.plan.drop_trial());
    }
}

/// The ending of each server that was edited or has a fault.
fn endings(assessments: &[Assessment], results: &Results) -> BTreeMap<(String, App), Ending> {
    let mut endings: BTreeMap<_, _> =
        results.iter().map(|(server, tried)| (server.clone(), after_edit(*tried))).collect();
    for each in assessments.iter().filter(|each| each.has_fault()) {
        let Some((name, app)) = each.subject.name.clone().zip(each.subject.app) else { continue };
        // A plugin's server is mended by an entry in Claude Desktop's config.
        let app = if each.has_own_entry && app == App::Cowork { App::Desktop } else { app };
        let ending = endings.entry((name, app)).or_insert(Ending::Edited);
        if each.faults().any(Finding::needs_mending) {
            *ending = Ending::Left;
        }
    }
    endings
}

fn after_edit(tried: Option<Stage>) -> Ending {
    match tried {
        Some(Stage::CallSucceeded) => Ending::CallWorks,
        Some(Stage::Connected) => Ending::Connects,
        Some(Stage::Failed) => Ending::Left,
        Some(Stage::NotSeen) | None => Ending::Edited,
    }
}

fn line(name: &str, ending: Ending) -> String {
    match ending {
        Ending::CallWorks => format!("  works   {name}: a call returned no error\n"),
        Ending::Connects => {
            format!("  works   {name}: it starts and lists its tools; calls are untested\n")
        }
        Ending::Edited => format!("  edited  {name}: not seen to work yet\n"),
        Ending::Left => format!("  left    {name}\n"),
    }
}
