//! `--server` and `--since`.

use super::workaround::is_same_server;
use super::{Assessment, Subject, subject};
use crate::case::Case;
use crate::causes::Cause;
use crate::events::{Line, Summary};
use crate::time::{Since, Time, Zone};
use crate::words;

/// Names offered where `--server` matches none.
const OFFERED: usize = 12;

/// Narrows a diagnosis to one server, or to recent entries.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub server: Option<String>,
    pub since: Option<Since>,
}

impl Filter {
    /// Drops what was not asked for. If that leaves nothing, says why.
    pub(crate) fn apply(&self, case: &Case, assessments: &mut Vec<Assessment>) -> Option<String> {
        if self.since.is_some() && case.logs.tracks.is_empty() {
            assessments.clear();
            return Some(
                "No server was logged in the time given with --since. Give an earlier time, or none."
                    .to_owned(),
            );
        }
        let wanted = self.server.as_ref()?;
        let names = words::distinct(assessments.iter().filter_map(|each| each.subject.name.clone()));
        // A broken file may be why the server is not there.
        let is_about_a_file = |each: &Assessment| {
            each.subject.name.is_none()
                && each.drafts.iter().any(|draft| draft.is_live() && draft.cause == Cause::ConfigInvalid)
        };
        assessments.retain(|each| each.subject.is_called(wanted) || is_about_a_file(each));
        assessments.is_empty().then(|| match words::list(names.iter().take(OFFERED)) {
            list if list.is_empty() => "No server has the name given with --server.".to_owned(),
            list => format!("No server has the name given with --server. The names include {list}."),
        })
    }
}

/// Drops the other servers' lines and entries, so that a bundle holds only this one's.
pub fn keep_only(case: &mut Case, name: &str) {
    let mut subjects = subject::gather(case);
    let wanted: Vec<_> = subjects.iter().filter(|subject| subject.is_called(name)).cloned().collect();
    // The user's own entry for a plugin's server decides whether the plugin's fault matters.
    let is_copy =
        |subject: &Subject| wanted.iter().any(|of| of.plugin.is_some() && is_same_server(of, subject));
    subjects.retain(|subject| subject.is_called(name) || is_copy(subject));
    let keys: Vec<_> =
        subjects.iter().flat_map(|subject| &subject.tracks).map(|(key, _)| (*key).clone()).collect();
    let entries: Vec<_> =
        subjects.iter().filter_map(|subject| subject.definition).map(|server| server.entry.clone()).collect();
    case.logs.tracks.retain(|key, _| keys.contains(key));
    case.inventory.declared.servers.retain(|server| entries.contains(&server.entry));
}

/// Forgets what was certainly logged before `since`.
pub fn forget_before(logs: &mut Summary, since: Time, zone: Zone) {
    let is_old = |line: &Line| {
        line.time.is_some_and(|time| {
            zone.least_gap(time, since) > chrono::TimeDelta::zero()
                || matches!(since, Time::Local(clock) if time.clock() < clock)
        })
    };
    logs.tracks.retain(|_, track| {
        track.faults.retain(|_, fault| !is_old(&fault.last));
        track.latest().is_some_and(|line| !is_old(line))
    });
}
