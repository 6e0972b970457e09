//! Puts what was found into words. A user's text enters a sentence only as an argument of a
//! `Message`, and is masked when that is filled in.

mod caveats;
pub mod disk;
pub mod edits;
mod entry;
mod finding;
mod fixes;
mod flaws;
mod gaps;
mod notes;
mod paste_steps;
mod remedy;
mod requests;
mod standing;
pub mod steps;

pub use finding::Writer;
pub use flaws::flaw;
pub use standing::reason;

use super::model::describe;
use super::redact::Redactor;
use crate::base::text;
use crate::base::time::Zone;
use crate::collect::Case;
use crate::correlate::{Assessment, Diagnosis, Finding, Verdict};
use crate::report::{Read, Report, SCHEMA, ServerState};
use crate::scan::Stage;

pub fn report(case: &Case, diagnosis: &Diagnosis, redactor: &Redactor) -> Report {
    let (assessments, verdict) = (&diagnosis.assessments, diagnosis.verdict);
    let worded = |(assessment, finding): (&Assessment, &Finding)| {
        Writer::for_user(case, &assessment.subject, finding, redactor).worded()
    };
    let is_server = |assessment: &&Assessment| {
        assessment.subject.name.is_some() || assessment.stage >= Stage::Connected
    };
    let servers: Vec<ServerState> =
        assessments.iter().filter(is_server).map(|each| state(case, each)).collect();
    let unmatched = diagnosis.unmatched.iter().map(gaps::unmatched);
    let gaps = diagnosis.gaps(case).into_iter().map(|gap| gaps::gap(&gap, case));
    let requests =
        diagnosis.requests(case).into_iter().map(|it| redactor.fill(&requests::request(&it, case)));
    let logs = &case.logs.files;
    Report {
        schema: SCHEMA,
        verdict,
        summary: summary(verdict, assessments, servers.len()),
        notes: text::distinct(
            unmatched
                .chain(gaps)
                .chain(gaps::exposure(case, redactor))
                .chain(gaps::under_npx(case).filter(|_| verdict == Verdict::Problems))
                .map(|note| redactor.fill(&note)),
        ),
        requests: text::distinct(requests),
        connector_references: case.logs.references.iter().cloned().collect(),
        os: case.machine.os_of(None),
        desktop_version: case.logs.build().map(|build| build.to_string()),
        read: Read {
            logs: logs.len(),
            log_bytes: logs.iter().map(|file| file.bytes).sum(),
            configs: case.inventory.files_read,
        },
        unread: case.unread.clone(),
        references: Vec::new(),
        ticket: None,
        is_of_logs: !case.is_probe(),
        findings: diagnosis.ranked().into_iter().map(worded).collect(),
        servers,
    }
}

fn summary(verdict: Verdict, assessments: &[Assessment], servers: usize) -> String {
    let has_problem =
        |assessment: &&Assessment| assessment.subject.name.is_some() && assessment.has_fault();
    match (verdict, assessments.iter().filter(has_problem).count()) {
        (Verdict::Problems, 0) => "Found a problem.".to_owned(),
        (Verdict::Problems, 1) if servers == 1 => "1 server has a problem.".to_owned(),
        (Verdict::Problems, 1) => {
            format!("1 of {} has a problem.", text::count(servers, "server"))
        }
        (Verdict::Problems, many) => format!("{many} of {servers} servers have a problem."),
        (Verdict::Healthy, _) => "Nothing wrong was found.".to_owned(),
        (Verdict::Inconclusive, _) => "Not enough evidence to say.".to_owned(),
    }
}

fn progress(case: &Case, assessment: &Assessment) -> String {
    let seen = assessment.last_seen().map(|time| {
        let ago = Zone(case.machine.offset).ago(time, case.now);
        ago.map_or_else(|| time.brief(), |ago| format!("{ago} ({})", time.brief()))
    });
    let doubt = if assessment.stage == Stage::Connected
        && assessment.may_have_key()
        && assessment.subject.definition.is_some()
    {
        ", key unverified"
    } else {
        ""
    };
    match (assessment.stage, seen.filter(|_| !case.is_probe())) {
        _ if assessment.is_replaced => "replaced by your own entry".to_owned(),
        (Stage::NotSeen, _) if case.is_probe() => "not connected".to_owned(),
        (Stage::NotSeen, Some(seen)) => {
            format!("not seen working at the latest start; last seen {seen}")
        }
        (stage, Some(seen)) => format!("{}{doubt}; last seen {seen}", describe(stage)),
        (stage, None) => format!("{}{doubt}", describe(stage)),
    }
}

fn state(case: &Case, assessment: &Assessment) -> ServerState {
    let subject = &assessment.subject;
    let probed =
        case.probe.as_ref().zip(subject.definition).and_then(|(probe, server)| probe.of(server));
    let tools = probed
        .and_then(|probed| probed.tools)
        .map(|count| format!("; {}", text::count(count, "tool")));
    ServerState {
        name: subject.name.clone(),
        plugin: subject.plugin.clone(),
        app: subject.app,
        stage: assessment.stage,
        last_seen: assessment.last_seen(),
        progress: progress(case, assessment) + &tools.unwrap_or_default(),
        tools: probed.and_then(|probed| probed.tools),
        timeline: assessment.timeline(),
    }
}
