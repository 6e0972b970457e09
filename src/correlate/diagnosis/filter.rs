//! `--server` and `--since`.

use super::Assessment;
use crate::base::text;
use crate::base::time::{Since, Time, Zone};
use crate::collect::Case;
use crate::config::Server;
use crate::correlate::join::subject::{self, Subject, is_same_server};
use crate::rules::Declared;
use crate::rules::causes::Cause;
use crate::scan::{Line, Summary};

/// Narrows a diagnosis to one server, or to recent entries.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub server: Option<String>,
    pub since: Option<Since>,
}

/// The option that left nothing to report.
#[derive(Debug)]
pub enum Unmatched {
    Since,
    /// With the names that there are.
    Server(Vec<String>),
}

impl Filter {
    /// Drops what was not asked for. If that leaves nothing, says why.
    pub(super) fn apply(
        &self,
        case: &Case,
        assessments: &mut Vec<Assessment>,
    ) -> Option<Unmatched> {
        if self.since.is_some() && case.logs.server_logs.is_empty() {
            // A config is at fault now, whenever its server was last logged.
            assessments.retain(Assessment::has_fault);
            if assessments.is_empty() {
                return Some(Unmatched::Since);
            }
        }
        let wanted = self.server.as_ref()?;
        let names = text::distinct(assessments.iter().filter_map(|each| each.subject.name.clone()));
        // A broken file may be why the server is not there.
        let is_about_a_file = |each: &Assessment| {
            each.subject.name.is_none()
                && each
                    .findings
                    .iter()
                    .any(|finding| finding.is_live() && finding.cause() == Cause::ConfigInvalid)
        };
        assessments.retain(|each| each.subject.is_called(wanted) || is_about_a_file(each));
        assessments.is_empty().then_some(Unmatched::Server(names))
    }
}

/// Drops the other servers' lines and entries, so that a bundle holds only this one's.
pub fn keep_only(case: &mut Case, name: &str) {
    let mut subjects = subject::gather(case);
    let wanted: Vec<_> =
        subjects.iter().filter(|subject| subject.is_called(name)).cloned().collect();
    // The user's own entry for a plugin's server decides whether the plugin's fault matters.
    let is_copy = |subject: &Subject| {
        wanted.iter().any(|of| of.plugin.is_some() && is_same_server(of, subject))
    };
    subjects.retain(|subject| subject.is_called(name) || is_copy(subject));
    let keys: Vec<_> = subjects
        .iter()
        .flat_map(|subject| &subject.server_logs)
        .map(|(key, _)| (*key).clone())
        .collect();
    let entries: Vec<_> = subjects
        .iter()
        .filter_map(|subject| subject.definition)
        .map(|server| server.entry.clone())
        .collect();
    case.logs.server_logs.retain(|key, _| keys.contains(key));
    case.inventory.declared.servers.retain(|server| entries.contains(&server.entry));
}

/// Forgets what was certainly logged before `since`.
pub fn forget_before(logs: &mut Summary, since: Time, zone: Zone) {
    let is_old = |line: &Line| line.time.is_some_and(|time| zone.is_before(time, since));
    logs.server_logs.retain(|_, server_log| {
        server_log.faults.retain(|fault| !is_old(&fault.last));
        server_log.latest().is_some_and(|line| !is_old(line))
    });
}

/// The entries that `--server` means, or all of them.
pub fn servers_called<'a>(declared: &'a Declared, wanted: Option<&str>) -> Vec<&'a Server> {
    let is_wanted =
        |server: &&Server| wanted.is_none_or(|name| Subject::defined(server).is_called(name));
    declared.servers.iter().filter(is_wanted).collect()
}
