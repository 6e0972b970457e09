//! Puts what was found into words: headlines, fixes, blind spots and requests.

mod entry;
mod gaps;
mod shell;
mod steps;

pub use gaps::rotation;
pub use shell::approve_for_one_run;

use crate::case::Case;
use crate::causes::{Cause, Fix, Flag};
use crate::config::App;
use crate::correlate::{Assessment, Draft, Subject};
use crate::events::Outcome;
use crate::machine::Os;
use crate::report::{Evidence, Finding, Moment, Read, Report, SCHEMA, ServerState, Stage, State, Verdict};
use crate::time::{Time, Zone};
use crate::words::{self, is_credential};

const QUOTES: usize = 3;

/// Whom a finding's fixes are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    User { app: Option<App>, os: Option<Os> },
    Author,
}

pub fn report(case: &Case, assessments: &[Assessment]) -> Report {
    let mut drafts: Vec<(&Assessment, &Draft)> =
        assessments.iter().flat_map(|each| each.drafts.iter().map(move |draft| (each, draft))).collect();
    drafts.sort_by_key(|(assessment, draft)| {
        let recency = std::cmp::Reverse(draft.last.as_ref().and_then(|line| line.time).map(Time::clock));
        let is_symptom = draft.cause == Cause::ServerCrashed;
        (
            draft.state != State::Current,
            draft.severity,
            assessment.has_copy,
            is_symptom,
            draft.doubt(),
            recency,
        )
    });
    let findings: Vec<Finding> =
        drafts.into_iter().map(|(assessment, draft)| diagnosed(case, assessment, draft)).collect();
    let is_server =
        |assessment: &&Assessment| assessment.subject.name.is_some() || assessment.stage >= Stage::Connected;
    let servers: Vec<ServerState> = assessments.iter().filter(is_server).map(state).collect();

    let any = |stage| assessments.iter().any(|assessment| assessment.stage == stage && !assessment.has_copy);
    let is_incomplete = case.logs.overflowed
        || gaps::mixes_homes(case)
        || case.unread.iter().any(|unread| unread.was_given)
        || any(Stage::Failed);
    let verdict = if findings.iter().any(Finding::is_live) {
        Verdict::Problems
    } else if (any(Stage::Connected) || any(Stage::CallSucceeded)) && !is_incomplete {
        Verdict::Healthy
    } else {
        Verdict::Inconclusive
    };
    let logs = &case.logs.files;
    Report {
        schema: SCHEMA,
        verdict,
        summary: summary(verdict, assessments, servers.len()),
        notes: gaps::blind_spots(case, assessments, verdict),
        requests: gaps::requests(case, assessments, verdict),
        connector_references: case.logs.references.iter().cloned().collect(),
        os: case.facts.os_of(None),
        desktop_version: case.logs.build().map(|build| build.to_string()),
        read: Read {
            logs: logs.len(),
            log_bytes: logs.iter().map(|file| file.bytes).sum(),
            configs: case.inventory.files_read,
        },
        unread: case.unread.clone(),
        references: Vec::new(),
        ticket: None,
        findings,
        servers,
    }
}

fn summary(verdict: Verdict, assessments: &[Assessment], servers: usize) -> String {
    let has_problem = |assessment: &&Assessment| {
        assessment.subject.name.is_some() && assessment.drafts.iter().any(Draft::is_live)
    };
    match (verdict, assessments.iter().filter(has_problem).count()) {
        (Verdict::Problems, 0) => "Found a problem.".to_owned(),
        (Verdict::Problems, 1) if servers == 1 => "1 server has a problem.".to_owned(),
        (Verdict::Problems, 1) => format!("1 of {} has a problem.", words::count(servers, "server")),
        (Verdict::Problems, many) => format!("{many} of {servers} servers have a problem."),
        (Verdict::Healthy, _) => "Nothing wrong was found.".to_owned(),
        (Verdict::Inconclusive, _) => "Not enough evidence to say.".to_owned(),
    }
}

fn state(assessment: &Assessment) -> ServerState {
    let subject = &assessment.subject;
    let mut moments: Vec<(Time, Outcome)> =
        subject.tracks.iter().flat_map(|(_, track)| track.moments.iter().copied()).collect();
    moments.sort_by_key(|&(time, _)| time.clock());
    let moment = |(time, outcome)| match outcome {
        Outcome::Connected => Moment { time, stage: Stage::Connected, cause: None },
        Outcome::CallSucceeded => Moment { time, stage: Stage::CallSucceeded, cause: None },
        // A symptom is shown under the cause that explains it.
        Outcome::Failed(cause) => Moment {
            time,
            stage: Stage::Failed,
            cause: Some(cause).filter(|cause| assessment.drafts.iter().any(|draft| draft.cause == *cause)),
        },
    };
    let timeline = moments.into_iter().map(moment).collect();
    ServerState {
        name: subject.name.clone(),
        plugin: subject.plugin.clone(),
        app: subject.app,
        stage: assessment.stage,
        timeline,
    }
}

fn diagnosed(case: &Case, assessment: &Assessment, draft: &Draft) -> Finding {
    let subject = &assessment.subject;
    let mut finding =
        finding(subject, draft, Audience::User { app: subject.app, os: case.facts.os_of(subject.app) });
    if draft.state == State::Current {
        steps::tailor(case, assessment, draft, &mut finding.fixes);
        // Once the fix is in place, a restart is just what is needed.
        finding.notes.retain(|note| !assessment.has_copy || draft.cause.sheet().note.as_ref() != Some(note));
    } else {
        finding.fixes.clear();
    }
    let is_same = |tally: &&crate::case::Tally| {
        (tally.cause, &tally.server, &tally.plugin) == (draft.cause, &subject.name, &subject.plugin)
    };
    if let Some(tally) = case.tallies.iter().find(is_same).filter(|tally| tally.count > finding.count) {
        (finding.count, finding.first_seen) = (tally.count, tally.first_seen);
    }
    let times = (finding.count > 1).then(|| format!("{} times", finding.count));
    let last = finding.last_seen.map(|time| {
        let build = case.logs.build().filter(|_| {
            draft.state == State::Current && subject.app.is_some_and(|app| app != App::ClaudeCode)
        });
        let details = format!(
            "{}{}",
            time.brief(),
            build.map(|build| format!(", Claude Desktop {build}")).unwrap_or_default()
        );
        let lead = if times.is_some() { "last " } else { "" };
        Zone(case.facts.offset)
            .ago(time, case.now)
            .map_or_else(|| format!("{lead}{details}"), |ago| format!("{lead}{ago} ({details})"))
    });
    finding.when = times.into_iter().chain(last).collect::<Vec<_>>().join(", ");
    finding
}

/// A draft in the words of its cause's file.
pub fn finding(subject: &Subject, draft: &Draft, audience: Audience) -> Finding {
    let sheet = draft.cause.sheet();
    let named = sheet.message_with_names.as_ref().filter(|_| !draft.variables.is_empty());
    let own = draft.message.as_ref().or(draft.wording.and_then(|wording| wording.message.as_ref()));
    let fill = |text: &str| fill(text, subject, draft);
    let headline = fill(own.or(named).unwrap_or(&sheet.message));
    let first = draft.wording.and_then(|wording| wording.fix.as_ref());
    let is_sole = draft.wording.is_some_and(|wording| wording.has(Flag::SoleFix));
    let general = general_fixes(&sheet.fixes, audience).into_iter().filter(|_| !is_sole);
    let fixes = match &draft.mend {
        Some(mend) => vec![mend.clone()],
        None => first.cloned().into_iter().chain(general).map(|fix| fill(&fix)).collect(),
    };
    let quote = |line: &crate::events::Line| Evidence {
        file: line.file.to_string(),
        line: line.number,
        text: line.message().into_owned(),
    };
    let mut evidence: Vec<Evidence> = Vec::new();
    for quoted in draft.quotes.iter().map(quote) {
        if evidence.len() < QUOTES && evidence.iter().all(|known| known.text != quoted.text) {
            evidence.push(quoted);
        }
    }
    let myth = sheet.note.iter().filter(|_| draft.is_live() && audience != Audience::Author);
    Finding {
        cause: draft.cause,
        severity: draft.severity,
        state: draft.state,
        basis: draft.basis,
        server: subject.name.clone(),
        plugin: subject.plugin.clone(),
        app: subject.app,
        variables: draft.variables.clone(),
        config: draft.excerpts.clone(),
        evidence,
        count: draft.count,
        first_seen: draft.first_seen,
        last_seen: draft.last.as_ref().and_then(|line| line.time),
        message: draft
            .remark
            .as_ref()
            .map_or_else(|| headline.clone(), |remark| format!("{headline} ({remark})")),
        notes: draft.notes.iter().chain(myth).cloned().collect(),
        fixes,
        when: String::new(),
    }
}

/// The fixes that fit. Where the app or the system is not known, each says which it is for.
fn general_fixes(fixes: &[Fix], audience: Audience) -> Vec<String> {
    let Audience::User { app, os } = audience else {
        let has_own = fixes.iter().any(|fix| fix.author);
        return fixes.iter().filter(|fix| fix.author == has_own).map(|fix| fix.text.clone()).collect();
    };
    let fits = |fix: &&Fix| {
        !fix.author
            && app.is_none_or(|app| fix.apps.is_empty() || fix.apps.contains(&app))
            && os.is_none_or(|os| fix.systems.is_empty() || fix.systems.contains(&os))
    };
    let labelled = |fix: &Fix| {
        let apps = fix.apps.iter().filter(|_| app.is_none()).map(|app| app.label());
        let scope: Vec<&str> =
            apps.chain(fix.systems.iter().filter(|_| os.is_none()).map(|os| os.label())).collect();
        if scope.is_empty() { fix.text.clone() } else { format!("({}) {}", scope.join(", "), fix.text) }
    };
    fixes.iter().filter(fits).map(labelled).collect()
}

/// Fills in a cause file's `{server}`, `{name}`, `{names}`, `{placeholders}` and `{values}`, in one pass.
fn fill(template: &str, subject: &Subject, draft: &Draft) -> String {
    const LISTED: usize = 4;
    let names = &draft.variables;
    let list = |dress: fn(&String) -> String| {
        let rest = (names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED));
        words::list(names.iter().take(LISTED).map(dress).chain(rest))
    };
    let value = |key: &str| match key {
        "server" => Some(
            subject
                .name
                .as_ref()
                .map_or("the server".to_owned(), |name| format!("server \"{}\"", words::printable(name))),
        ),
        "name" => Some(names.first().map_or("NAME".to_owned(), |name| words::printable(name))),
        "names" if names.is_empty() => Some("the key".to_owned()),
        "names" => Some(list(|name| words::printable(name))),
        "placeholders" => Some(list(|name| format!("${{{name}}}"))),
        "values" if names.len() > 1 => Some("values".to_owned()),
        "values" => Some(
            names
                .first()
                .filter(|name| is_credential(name))
                .map_or("value".to_owned(), |name| entry::noun(name)),
        ),
        _ => None,
    };
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        match piece.split_once('}').and_then(|(key, rest)| Some((value(key)?, rest))) {
            Some((value, rest)) => text + &value + rest,
            None => text + "{" + piece,
        }
    })
}
