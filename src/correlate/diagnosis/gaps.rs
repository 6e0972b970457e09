//! What a diagnosis cannot know, or has left out.

use std::path::PathBuf;

use super::verdict::{has_dropped_servers, mixes_homes};
use super::{Assessment, Verdict, drift, projects};
use crate::base::App;
use crate::collect::{Case, Caveat, Probe};
use crate::config::Part;
use crate::locate::ProjectChoice;
use crate::scan::Stage;

#[derive(Debug)]
pub enum Gap {
    /// A plugin's server has connected, and its refused calls would reach no log.
    CoworkKeyUntested,
    /// These servers have connected, and no call of theirs is logged, so their keys are untested.
    NotCalled(Vec<String>),
    /// These servers were not seen working at their host's latest start.
    NotSeen(Vec<String>),
    /// These files hold no line of a known format.
    UnknownLogs(Vec<String>),
    ProjectChosen(ProjectChoice),
    /// Each project's folder, with the servers that failed in its latest session.
    OtherProjectsFail(Vec<(PathBuf, Vec<String>)>),
    /// Each server, with the folder of the project that defines it.
    DefinedElsewhere(Vec<(String, String)>),
    /// The server starts only if the option has a value, which is in a credential store.
    UnseenOption {
        server: String,
        option: String,
    },
    /// The user's own copy of a team's entry differs from it in these fields.
    CopyDrifted {
        server: String,
        parts: Vec<Part>,
    },
    PlacedByDate,

    /// The references that a hosted connector's failures gave.
    HostedSignIn(Vec<String>),
    MixedHomes,
    TooManyServers,
    OfProbe {
        server: String,
        caveat: Caveat,
    },
}

pub fn of_diagnosis(case: &Case, assessments: &[Assessment], verdict: Verdict) -> Vec<Gap> {
    if let Some(probe) = &case.probe {
        return assessments.iter().flat_map(|each| of_probe(probe, each)).collect();
    }
    let mut gaps = match verdict {
        Verdict::Healthy => untested_keys(assessments),
        Verdict::Inconclusive => unseen(case, assessments),
        Verdict::Problems => Vec::new(),
    };
    gaps.extend(of_projects(case));
    gaps.extend(assessments.iter().filter_map(unseen_option));
    gaps.extend(
        drift::drifted_copies(case).map(|(server, parts)| Gap::CopyDrifted { server, parts }),
    );
    gaps.extend(of_logs(case));
    gaps
}

/// Which of Claude Code's projects was judged, and what is known of the others.
pub fn of_projects(case: &Case) -> Vec<Gap> {
    let gaps = [
        case.project_choice.clone().map(Gap::ProjectChosen),
        if_any(projects::failing(case)).map(Gap::OtherProjectsFail),
        if_any(projects::defined_elsewhere(case)).map(Gap::DefinedElsewhere),
    ];
    gaps.into_iter().flatten().collect()
}

fn if_any<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

fn untested_keys(assessments: &[Assessment]) -> Vec<Gap> {
    let is_untested = |each: &&Assessment| {
        each.stage == Stage::Connected && !each.has_own_entry && each.may_have_key()
    };
    let (in_cowork, others): (Vec<_>, Vec<_>) = assessments
        .iter()
        .filter(is_untested)
        .partition(|each| each.subject.app == Some(App::Cowork));
    let names = if_any(others.iter().filter_map(|each| each.subject.name.clone()));
    (!in_cowork.is_empty())
        .then_some(Gap::CoworkKeyUntested)
        .into_iter()
        .chain(names.map(Gap::NotCalled))
        .collect()
}

fn unseen(case: &Case, assessments: &[Assessment]) -> Vec<Gap> {
    let missing = assessments.iter().filter(|each| each.is_missing());
    let unknown = case.logs.files.iter().filter(|file| !file.is_known && file.bytes > 0);
    let gaps = [
        if_any(missing.filter_map(|each| each.subject.name.clone())).map(Gap::NotSeen),
        if_any(unknown.map(|file| file.name.to_string())).map(Gap::UnknownLogs),
    ];
    gaps.into_iter().flatten().collect()
}

fn unseen_option(each: &Assessment) -> Option<Gap> {
    let is_unseen = each.stage == Stage::NotSeen && each.subject.app == Some(App::ClaudeCode);
    let server = each.subject.definition.filter(|_| is_unseen)?;
    Some(Gap::UnseenOption { server: server.name.clone(), option: server.unseen_option()? })
}

fn of_logs(case: &Case) -> impl Iterator<Item = Gap> {
    let logs = &case.logs;
    let placed_by_date = logs.files.iter().filter(|file| file.is_placed_by_date).count();
    let gaps = [
        (placed_by_date > 1).then_some(Gap::PlacedByDate),
        if_any(logs.references.iter().cloned()).map(Gap::HostedSignIn),
        mixes_homes(case).then_some(Gap::MixedHomes),
        has_dropped_servers(case).then_some(Gap::TooManyServers),
    ];
    gaps.into_iter().flatten()
}

fn of_probe(probe: &Probe, each: &Assessment) -> Vec<Gap> {
    let matters = |caveat: &&Caveat| match caveat {
        Caveat::NothingCalled(_) | Caveat::CallFailed { .. } => !each.has_fault(),
        _ => true,
    };
    let probed = each.subject.definition.and_then(|server| probe.of(server));
    let Some((probed, server)) = probed.zip(each.subject.name.as_ref()) else { return Vec::new() };
    let gap = |caveat: &Caveat| Gap::OfProbe { server: server.clone(), caveat: caveat.clone() };
    probed.caveats.iter().filter(matters).map(gap).collect()
}
