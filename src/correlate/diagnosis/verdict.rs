//! The one-word answer.

use schemars::JsonSchema;
use serde::Serialize;

use super::Assessment;
use crate::base::text;
use crate::collect::{Case, Origin};
use crate::correlate::join::presence;
use crate::scan::Stage;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// A current error or warning exists.
    Problems,
    /// None does, and there is too little evidence to say that all is well.
    Inconclusive,
    /// None does, and every server worked at its host's latest start. For `check`: a config was read.
    Healthy,
}

pub fn of_diagnosis(case: &Case, assessments: &[Assessment]) -> Verdict {
    let counts = |each: &&Assessment| {
        !each.has_own_entry && presence::why_gone(case, &each.subject).is_none()
    };
    let any = |stage| assessments.iter().filter(counts).any(|each| each.stage == stage);
    let is_incomplete = has_dropped_servers(case)
        || mixes_homes(case)
        || case.probe.as_ref().is_some_and(crate::collect::Probe::has_gap)
        || case.unread.iter().any(|unread| unread.is_gap)
        || any(Stage::Failed)
        || assessments.iter().any(|each| each.is_missing() || each.is_in_doubt());
    if assessments.iter().any(Assessment::has_fault) {
        Verdict::Problems
    } else if (any(Stage::Connected) || any(Stage::CallSucceeded)) && !is_incomplete {
        Verdict::Healthy
    } else {
        Verdict::Inconclusive
    }
}

/// Whether the logs come from more than one home folder. One machine's success must not vouch for another.
pub fn mixes_homes(case: &Case) -> bool {
    if case.machine.origin != Origin::Sent {
        return false;
    }
    let mut folders: Vec<&str> = case
        .logs
        .files
        .iter()
        .filter_map(|file| Some(file.name.rsplit_once(['/', '\\'])?.0))
        .collect();
    folders.dedup();
    let home = |folder: &str| {
        let path = format!("/{}/", folder.replace('\\', "/"));
        let start = ["/AppData/", "/Library/", "/.config/", "/.cache/"]
            .iter()
            .filter_map(|mark| path.rfind(mark))
            .max();
        start.map(|end| path[..end].to_owned())
    };
    text::distinct(folders.into_iter().filter_map(home)).len() > 1
}

/// Whether the logs name more servers than the limit, and the one asked about may be among those left out.
pub fn has_dropped_servers(case: &Case) -> bool {
    case.logs.overflowed && !case.logs.server_logs.values().any(|log| log.is_wanted)
}
