//! Whether a logged fault still holds. An order that is not certain never clears one.

use chrono::TimeDelta;

use super::observe::observed;
use super::{Draft, Subject};
use crate::case::{Case, Origin};
use crate::causes::Cause;
use crate::config::{App, Scope, Status};
use crate::events::{Fault, Key, Launcher, Line, Phase, Strength, Track};
use crate::hosts::Launch;
use crate::record::{Arrival, Record};
use crate::report::{Severity, Stage, State};
use crate::time::{Time, Zone};

const AT_ALL: TimeDelta = TimeDelta::zero();
/// Entries this close together can be one launch, seen by two launchers or in two files.
const ONE_LAUNCH: TimeDelta = TimeDelta::minutes(2);
/// A rescan logs its warnings just before it reports the change that it found.
const ONE_RESCAN: TimeDelta = TimeDelta::seconds(30);
/// Claude Code logs a config's warnings just before it connects.
const ONE_CONNECT: TimeDelta = TimeDelta::seconds(3);
/// Where no app start is logged, other servers must have started this much later to show that one is gone.
const ANOTHER_DAY: TimeDelta = TimeDelta::hours(24);

pub struct History<'a> {
    case: &'a Case,
    zone: Zone,
}

impl<'a> History<'a> {
    pub fn new(case: &'a Case) -> History<'a> {
        History { case, zone: Zone(case.facts.offset) }
    }

    /// Whether `later` was certainly logged more than `margin` after `earlier`.
    pub fn follows(&self, earlier: &Line, later: &Line, margin: TimeDelta) -> bool {
        let by_position = margin == AT_ALL && earlier.file == later.file;
        match earlier.time.zip(later.time).map(|(a, b)| self.zone.least_gap(a, b)) {
            Some(gap) if !(by_position && gap.abs() < TimeDelta::seconds(2)) => gap > margin,
            _ => by_position && later.number > earlier.number,
        }
    }

    /// A draft for each cause in the subject's logs.
    pub fn drafts(&self, subject: &Subject, predicted: &[Draft]) -> Vec<Draft> {
        let is_gone = self.is_gone(subject);
        let mut drafts: Vec<Draft> = Vec::new();
        for &(key, track) in &subject.tracks {
            for fault in track.faults.values() {
                let Some(mut draft) = observed(self.case, subject, fault) else { continue };
                let still_predicted = predicted.iter().any(|prediction| prediction.cause == draft.cause);
                if let Some(line) = self.clearance(subject, key, track, fault, still_predicted) {
                    (draft.state, draft.cleared_by) = (State::Resolved, Some(line.clone()));
                } else if let Some(reason) = is_gone.or_else(|| {
                    self.is_superseded(track, fault).then_some("a later start failed in another way")
                }) {
                    (draft.state, draft.remark) = (State::Stale, Some(reason.to_owned()));
                } else if fault.phase == Phase::Config
                    && subject.definition.is_some()
                    && !still_predicted
                    && key.launcher == Launcher::Pool
                    && !draft.variables.is_empty()
                {
                    let mut starts = self.case.logs.app_starts.iter();
                    if self.case.facts.origin == Origin::Located
                        && starts.any(|start| self.follows(&fault.last, &start.line, AT_ALL))
                    {
                        (draft.state, draft.remark) =
                            (State::Stale, Some("the config no longer has it".to_owned()));
                    } else {
                        draft.notes.push(
                            "the config at hand no longer has this; quit Claude fully and start it again"
                                .to_owned(),
                        );
                    }
                }
                let mut projects = self.case.logs.tracks.keys().filter_map(|other| other.project.as_ref());
                if let Some(project) = key.project.as_ref().filter(|own| projects.any(|other| other != *own))
                {
                    draft.notes.push(format!("this was in the project whose logs are under {project}"));
                }
                drafts.push(draft);
            }
        }
        // One finding for each cause: the most pressing and latest stands for the others.
        let recency = |draft: &Draft| {
            std::cmp::Reverse(draft.last.as_ref().and_then(|line| line.time).map(Time::clock))
        };
        drafts.sort_by_key(|draft| {
            (draft.cause, !draft.is_live(), draft.state, draft.severity, draft.basis, recency(draft))
        });
        drafts.dedup_by(|other, kept| {
            let is_same = other.cause == kept.cause;
            if is_same && other.state == kept.state {
                kept.quotes.append(&mut other.quotes);
                kept.count = kept.count.max(other.count);
                kept.first_seen =
                    kept.first_seen.into_iter().chain(other.first_seen).min_by_key(|time| time.clock());
            }
            is_same
        });
        drafts
    }

    /// The line that shows a fault to be over.
    fn clearance<'s>(
        &self,
        subject: &Subject<'s>,
        key: &Key,
        track: &'s Track,
        fault: &Fault,
        still_predicted: bool,
    ) -> Option<&'s Line>
    where
        'a: 's,
    {
        // A user's own entry is the same server in every project.
        let is_shared = self.case.facts.origin == Origin::Located
            && subject.definition.is_some_and(|server| server.owner.scope == Scope::User);
        let later = |part: fn(&Track) -> &Vec<Line>, own: TimeDelta, other: TimeDelta| {
            let same_project = |(other, _): &&(&Key, &Track)| {
                is_shared || other.project.is_none() || key.project.is_none() || other.project == key.project
            };
            subject.tracks.iter().filter(same_project).find_map(|(other_key, track)| {
                let margin = if other_key.launcher == key.launcher { own } else { other };
                part(track).last().filter(|line| self.follows(&fault.last, line, margin))
            })
        };
        let call = || later(|track| &track.call, AT_ALL, AT_ALL);
        let handshake = |own, other| later(|track| &track.handshake, own, other);
        match fault.phase {
            Phase::Config if key.launcher == Launcher::Pool => {
                self.clean_restart(subject, &fault.last).or_else(|| self.witnessed(subject, fault))
            }
            Phase::Config => call()
                .or_else(|| self.witnessed(subject, fault))
                .or_else(|| handshake(ONE_CONNECT, ONE_CONNECT).filter(|_| !still_predicted)),
            Phase::Start | Phase::Run if subject.name.is_none() && key.launcher == Launcher::Pool => self
                .case
                .logs
                .app_starts
                .last()
                .map(|start| &start.line)
                .filter(|start| self.follows(&fault.last, start, AT_ALL)),
            Phase::Start | Phase::Run => {
                handshake(AT_ALL, ONE_LAUNCH).or_else(|| later(|track| &track.call, AT_ALL, ONE_LAUNCH))
            }
            Phase::PoolStart => handshake(ONE_LAUNCH, AT_ALL),
            Phase::Call => call(),
            Phase::Witness => {
                let is_unwrapped = subject.definition.is_some_and(|server| !Launch::of(server).is_wrapped());
                let clean = track.witness.last().filter(|line| self.follows(&fault.last, line, AT_ALL));
                clean.or_else(|| {
                    handshake(ONE_LAUNCH, ONE_LAUNCH).filter(|_| is_unwrapped && !still_predicted)
                })
            }
        }
    }

    /// A connection does not clear a warning. A real restart or a reload that reaches the server without it does.
    fn clean_restart<'s>(&self, subject: &Subject<'s>, warning: &Line) -> Option<&'s Line> {
        subject.tracks.iter().filter(|(key, _)| key.launcher == Launcher::Pool).find_map(|(_, track)| {
            let attempt = track.start.last().or(track.handshake.last())?;
            let starts = self.case.logs.app_starts.iter().map(|start| (&start.line, AT_ALL));
            let mut resets = starts.chain(track.reload.last().map(|reload| (reload, ONE_RESCAN)));
            resets
                .any(|(reset, margin)| {
                    self.follows(warning, reset, margin) && self.follows(reset, attempt, AT_ALL)
                })
                .then_some(attempt)
        })
    }

    /// A launch, since the warning, at which `mcpwhy wrap` saw every variable that it names set.
    fn witnessed<'s>(&self, subject: &Subject<'s>, fault: &Fault) -> Option<&'s Line> {
        let mut lines = subject.tracks.iter().filter_map(|(_, track)| track.witness.last());
        lines.find(|line| {
            let variables =
                serde_json::from_str::<Record>(&line.text).map(|record| record.variables).unwrap_or_default();
            let is_set =
                |name: &String| variables.iter().any(|seen| seen.name == *name && seen.shape == Arrival::Set);
            !fault.names.is_empty()
                && fault.names.iter().all(is_set)
                && self.follows(&fault.last, line, -ONE_CONNECT)
        })
    }

    fn is_superseded(&self, track: &Track, fault: &Fault) -> bool {
        let replaces = |later: &&Fault| match (fault.phase, later.phase) {
            (Phase::Witness, Phase::Witness) => true,
            // Once the server starts again, its key is still the one that was refused.
            (Phase::Call, Phase::Start)
                if track.handshake.last().is_some_and(|line| self.follows(&later.last, line, AT_ALL)) =>
            {
                false
            }
            (Phase::Start | Phase::Run | Phase::Call, Phase::Start)
            | (Phase::PoolStart, Phase::PoolStart) => {
                later.wording.is_none_or(|wording| !wording.is_notice())
            }
            _ => false,
        };
        track
            .faults
            .values()
            .filter(|later| later.strength == Strength::Fault && later.cause != fault.cause)
            .filter(replaces)
            .any(|later| {
                let is_symptom = matches!(later.cause, Cause::ServerCrashed | Cause::StartupTimeout);
                let is_pasted = fault.last.time.is_none() || later.last.time.is_none();
                !is_pasted
                    && self.follows(&fault.last, &later.last, if is_symptom { ONE_LAUNCH } else { AT_ALL })
            })
    }

    /// Why the server's logged faults no longer matter, if it has been removed or switched off.
    fn is_gone(&self, subject: &Subject) -> Option<&'static str> {
        subject.name.as_ref()?;
        let is_located = self.case.facts.origin == Origin::Located;
        match subject.definition.map(|server| server.standing.status) {
            Some(Status::Disabled | Status::Rejected | Status::Blocked | Status::Shadowed) => {
                return Some("it is no longer started");
            }
            Some(_) if subject.app != Some(App::Cowork) && is_located => return None,
            _ => {}
        }
        let lines: Vec<&Line> = subject.tracks.iter().filter_map(|(_, track)| track.latest()).collect();
        let after_all = |later: &Line, margin| lines.iter().all(|line| self.follows(line, later, margin));
        let of_family = |(key, _): &(&Key, &Track)| {
            super::subject::same_family(key.app(), subject.app) && key.app().is_some()
        };
        let mut launches = self
            .case
            .logs
            .tracks
            .iter()
            .filter(of_family)
            .filter_map(|(_, track)| track.start.last().or(track.handshake.last()));

        // A start counts once it got as far as launching something, or was followed by another.
        let is_desktop = matches!(subject.app, Some(App::Cowork | App::Desktop));
        let in_main_log = subject.tracks.iter().any(|(key, _)| key.launcher == Launcher::Pool);
        // A sent log may be an older copy, so its silence counts only if the sent config lacks the server too.
        let left_config = subject.definition.is_none() && self.case.inventory.desktop_config.is_some();
        let starts = self.case.logs.app_starts.iter().map(|start| &start.line);
        let later: Vec<&Line> = starts
            .filter(|start| {
                is_desktop && (in_main_log || is_located || left_config) && after_all(start, AT_ALL)
            })
            .collect();
        let got_far = |start: &&Line| launches.clone().any(|launch| self.follows(start, launch, AT_ALL));
        if later.len() > 1 || later.iter().any(got_far) {
            return Some("not seen since");
        }
        if subject.definition.is_some() {
            return None;
        }
        let now = Time::Utc(self.case.facts.collected_at);
        let is_old = lines
            .iter()
            .all(|line| line.time.is_some_and(|time| self.zone.least_gap(time, now) > ANOTHER_DAY));
        // Hosted connectors and `--mcp-config` servers are in no config, so absence alone proves little.
        let session = |line: &Line| {
            self.case
                .logs
                .files
                .iter()
                .find(|file| file.name == line.file)
                .and_then(|file| file.session.as_ref())
        };
        let in_later_session = |launch: &Line| {
            after_all(launch, AT_ALL)
                && session(launch).is_some()
                && lines.iter().all(|line| session(line) != session(launch))
        };
        let is_removed = is_located
            && (is_old || launches.clone().any(in_later_session))
            && subject.app == Some(App::ClaudeCode)
            && self.case.inventory.environment.is_some();
        (is_removed || launches.any(|launch| after_all(launch, ANOTHER_DAY))).then_some("not seen since")
    }

    /// Lets the logs overrule a prediction.
    pub fn weigh(&self, subject: &Subject, prediction: &mut Draft) {
        let reached = self.stage(subject, &[]);
        let has_refusal = subject.tracks.iter().any(|(_, track)| {
            let refusals = track
                .faults
                .values()
                .filter(|fault| fault.cause.is_about_credentials() && fault.strength != Strength::Hint);
            refusals
                .into_iter()
                .any(|fault| track.call.last().is_none_or(|call| !self.follows(&fault.last, call, AT_ALL)))
        });
        let is_doubtful = prediction.severity == Severity::Warning;
        let remark = match prediction.cause {
            Cause::EnvUnset | Cause::EnvDefaulted | Cause::PlaceholderSyntax
                if is_doubtful && reached == Stage::CallSucceeded && !has_refusal =>
            {
                "but a log shows a call succeeding"
            }
            Cause::EnvReserved | Cause::ConfigInvalid | Cause::CommandNotFound
                if is_doubtful && reached >= Stage::Connected =>
            {
                "but a log shows it connecting"
            }
            Cause::EnvReserved if self.connected_since_app_start(subject) => "but a log shows it connecting",
            _ => return,
        };
        (prediction.severity, prediction.remark) = (Severity::Note, Some(remark.to_owned()));
    }

    fn connected_since_app_start(&self, subject: &Subject) -> bool {
        let mut handshakes = subject.tracks.iter().filter_map(|(_, track)| track.handshake.last());
        let start = self.case.logs.app_starts.last();
        start.is_some_and(|start| handshakes.any(|handshake| self.follows(&start.line, handshake, AT_ALL)))
    }

    pub fn was_launched(&self, subject: &Subject) -> bool {
        let shows_launch = |track: &Track| {
            !track.start.is_empty()
                || !track.handshake.is_empty()
                || track.faults.values().any(|f| f.cause != Cause::ConfigInvalid)
        };
        subject.tracks.iter().any(|(_, track)| shows_launch(track))
    }

    pub fn stage(&self, subject: &Subject, drafts: &[Draft]) -> Stage {
        let any = |test: &dyn Fn(&Track) -> bool| subject.tracks.iter().any(|(_, track)| test(track));
        let ended_badly = |track: &Track| {
            track.bare_failure.last().is_some_and(|failure| {
                track.handshake.last().is_none_or(|later| !self.follows(failure, later, AT_ALL))
            })
        };
        if drafts
            .iter()
            .any(|draft| draft.is_live() && (draft.severity == Severity::Error || !draft.quotes.is_empty()))
            || any(&ended_badly)
        {
            Stage::Failed
        } else if any(&|track| !track.call.is_empty()) {
            Stage::CallSucceeded
        } else if any(&|track| !track.handshake.is_empty()) {
            Stage::Connected
        } else {
            Stage::NotSeen
        }
    }
}
