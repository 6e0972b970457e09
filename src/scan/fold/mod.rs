//! Judges a server's launches, step by step. Events from every log, and from a probe, come here.
//!
//! *That* a step failed is decided from the events alone. *Why* is then sought in the free text
//! around the failure. Where no wording says more, the step's plain cause stands.

mod calls;
mod stderr;
mod suspect;
#[cfg(test)]
mod tests;

pub use stderr::{HELD_LINES, is_always_held};
use stderr::{LAST_WORDS, Stderr};

use std::sync::Arc;

use calls::Calls;
use chrono::TimeDelta;
use suspect::Suspect;

use super::line::keep_later;
use super::{
    Channel, Event, Failure, Fault, Line, LineRef, Remote, ServerLog, Stage, Statement, Step,
    Witness,
};
use crate::base::Certainty;
use crate::base::time::{Time, Zone};
use crate::rules::causes::{Cause, Flag, SeenIn};

/// A host that disconnects sooner than this did not time out on the handshake. Claude Desktop often
/// starts two copies and drops one at once.
const A_WAIT: TimeDelta = TimeDelta::seconds(3);
/// `claude mcp list` lets go of a server within this time.
const A_LISTING: TimeDelta = TimeDelta::milliseconds(500);
/// Entries closer together than this describe the same failure.
const ONE_FAILURE: TimeDelta = TimeDelta::seconds(30);

/// What is known of the launch under way.
#[derive(Debug, Default)]
struct Launch {
    start: Option<Line>,
    asked: Option<Line>,
    handshake: Option<Line>,
    declares_tools: Option<bool>,
    list: Option<Line>,
    calls: Calls,
    failure: Option<(Line, Failure, Step)>,
    /// The best explanation so far among the host's errors and the stderr lines that are no longer held.
    complaint: Option<Suspect>,
    /// The first error of the host's that names no cause, and came before any handshake.
    odd_error: Option<Line>,
    stderr: Stderr,
    /// The line at which the host released or stopped the server.
    left: Option<Line>,
    is_stopping: bool,
    /// A failure of this launch has already been recorded.
    has_failed: bool,
}

impl Launch {
    fn first_line(&self) -> Option<Line> {
        self.start.as_ref().or(self.asked.as_ref()).cloned()
    }
}

/// Follows one server through one file.
#[derive(Debug, Default)]
pub struct Fold {
    file: Arc<str>,
    launch: Launch,
    /// Kept across launches, because a host logs the remote details before the launch that they belong to.
    remote: Option<Remote>,
    since: Option<Time>,
    log: ServerLog,
}

impl Fold {
    pub fn new(file: Arc<str>, since: Option<Time>) -> Fold {
        Fold { file, since, ..Fold::default() }
    }

    pub fn apply(&mut self, event: Event, line: LineRef) {
        // Stderr and the protocol are two pipes, so a reply's stderr may come just after it.
        if !matches!(event, Event::Stderr | Event::Complained | Event::CallFailed { .. }) {
            self.judge_reply();
        }
        // Each arm copies the line only if it keeps it.
        let file = &self.file;
        match event {
            Event::Remote(remote) => self.reached_remotely(remote),
            Event::Launched => self.launched(line.keep(file)),
            Event::Asked => self.asked(line.keep(file)),
            Event::Answered { declares_tools } => {
                self.answered(line.keep(file));
                self.launch.declares_tools = declares_tools.or(self.launch.declares_tools);
            }
            Event::Listed { tools } => self.listed(tools, line.keep(file)),
            Event::ListFailed { is_unsupported } => {
                self.list_failed(is_unsupported, line.keep(file))
            }
            Event::ToolWithheld => self.tool_withheld(line.keep(file)),
            Event::Called => self.called(),
            Event::Returned { tool, was_read } => self.returned(tool, was_read, line.keep(file)),
            Event::CallFailed { tool, error } => self.call_failed(tool, error, line.keep(file)),
            Event::Failed(failure) => self.failed(failure, line.keep(file)),
            Event::PoolFailed(failure) => self.pool_failed(failure, line.keep(file)),
            Event::Complained => self.complained(line.keep(file)),
            Event::Stderr => self.hold(line),
            Event::Released => drop(self.launch.left.get_or_insert(line.keep(file))),
            Event::Stopping => self.stopping(line.keep(file)),
            Event::Reloaded => self.reloaded(line.keep(file)),
            Event::Witnessed(set) => {
                self.log.witness = Some(Witness { line: line.keep(file), set })
            }
            Event::Stated(statement) => self.record(Fault::new(*statement, line.keep(file))),
        }
    }

    /// Ends the last launch, at the end of the file.
    pub fn finish(&mut self) -> ServerLog {
        self.judge_reply();
        self.close(None);
        std::mem::take(&mut self.log)
    }

    pub fn is_connected(&self) -> bool {
        self.launch.handshake.is_some()
    }

    pub fn is_sound(&self) -> bool {
        self.is_connected() && self.launch.failure.is_none() && self.launch.calls.are_sound()
    }

    /// Whether the launch failed more than `margin` before `line`, which then belongs to a later launch.
    fn failed_before(&self, line: &Line, margin: TimeDelta) -> bool {
        let failure = self.launch.failure.as_ref();
        failure.is_some_and(|(failure, ..)| lasted(failure, line, margin) == Some(true))
    }

    fn reached_remotely(&mut self, remote: Remote) {
        // A host logs the connection's options before the next launch's first line. Record a pending
        // failure now, so that it does not get those options.
        if remote != Remote::default() {
            self.judge_failure();
        }
        self.remote = Some(remote.or(self.remote.take().unwrap_or_default()));
    }

    fn launched(&mut self, line: Line) {
        self.close(Some(&line));
        self.launch.start = Some(line);
    }

    fn asked(&mut self, line: Line) {
        // A server can die before it is asked anything, so a request just after a failure is still part
        // of the failed launch.
        let is_next_launch = self.is_connected()
            || self.launch.asked.is_some()
            || self.failed_before(&line, TimeDelta::seconds(1));
        if is_next_launch {
            self.close(Some(&line));
        }
        self.launch.asked = Some(line);
    }

    fn answered(&mut self, line: Line) {
        self.judge_failure();
        let launch = &mut self.launch;
        (launch.complaint, launch.left, launch.is_stopping) = (None, None, false);
        // A start-up banner explains no later failure.
        let banner = launch.stderr.keep_echoes();
        if !banner.is_empty() {
            self.log.banner = banner;
        }
        launch.handshake = Some(line);
    }

    /// Records a handshake that a later step implies, since the file may begin after the real one.
    fn imply_handshake(&mut self, line: &Line) {
        if !self.is_connected() || self.launch.failure.is_some() {
            self.answered(line.with_text(String::new()).with_channel(Channel::Host));
        }
    }

    fn listed(&mut self, tools: Option<usize>, line: Line) {
        self.imply_handshake(&line);
        if tools == Some(0) && self.launch.declares_tools != Some(false) {
            self.list_failed(false, line);
        } else {
            self.launch.list = Some(line);
        }
    }

    fn list_failed(&mut self, is_unsupported: bool, line: Line) {
        if !self.is_connected() {
            self.imply_handshake(&line);
        }
        // A host asks every server for tools, even one that offers only resources or prompts. Such a
        // server is not at fault.
        if !self.launch.declares_tools.unwrap_or(!is_unsupported) {
            return;
        }
        let on_stderr = self.launch.stderr.best(SeenIn::Any, LAST_WORDS);
        let suspect = Suspect::better(Suspect::read(&line, SeenIn::Any), on_stderr);
        let mut fault =
            self.fault(Cause::NoTools, Step::List, suspect.filter(Suspect::is_decisive), line);
        // A server that lacks its key may say so only in its banner.
        fault.stderr.splice(0..0, self.log.banner.iter().cloned());
        self.record(fault);
        self.launch.list = None;
    }

    fn tool_withheld(&mut self, line: Line) {
        let suspect = Suspect::read(&line, SeenIn::Any)
            .filter(|found| found.clue.cause == Cause::ToolRejected);
        self.record(self.fault(Cause::ToolRejected, Step::List, suspect, line));
    }

    fn pool_failed(&mut self, failure: Failure, line: Line) {
        self.consider(&line);
        self.record_failure(line, failure, Step::PoolStart);
    }

    fn failed(&mut self, failure: Failure, line: Line) {
        // Ignore the end of a server that the host is stopping. Also ignore a drop with no handshake in
        // this file: the line that stopped the server may be in an earlier file.
        if self.launch.is_stopping || (failure == Failure::Dropped && !self.is_connected()) {
            return;
        }
        let is_after_handshake =
            matches!(failure, Failure::Exited | Failure::Dropped) && self.is_connected();
        if (self.is_connected() && !is_after_handshake) || self.failed_before(&line, ONE_FAILURE) {
            self.close(Some(&line));
        }
        self.consider(&line);
        let step = match self.is_connected() {
            true if self.launch.calls.is_under_way => Step::Call,
            true => Step::Run,
            false => Step::Start,
        };
        match &mut self.launch.failure {
            // A host tells of one failure in several entries, and a later one may name the step.
            Some((_, known @ Failure::NoConnection, _)) => *known = failure,
            Some(_) => {}
            None => self.launch.failure = Some((line, failure, step)),
        }
    }

    fn reloaded(&mut self, line: Line) {
        self.log.reload = Some(line.clone());
        self.stopping(line);
    }

    fn stopping(&mut self, line: Line) {
        self.launch.is_stopping = true;
        self.launch.left.get_or_insert(line);
    }

    /// Keeps a line of the host's if it would explain a failure better than those before it.
    fn consider(&mut self, line: &Line) {
        let suspect = Suspect::read(line, SeenIn::Any).filter(Suspect::names_a_cause);
        self.launch.complaint = Suspect::better(self.launch.complaint.take(), suspect);
    }

    fn complained(&mut self, line: Line) {
        let Some(suspect) = Suspect::read(&line, SeenIn::Any).filter(Suspect::names_a_cause) else {
            if self.launch.asked.is_some() && !self.is_connected() && line.time.is_some() {
                self.launch.odd_error.get_or_insert(line);
            }
            return;
        };
        if self.is_connected() && suspect.clue.cause != Cause::StdoutPollution {
            // After the handshake, other errors are harmless: a tool's own text, or a dropped idle stream.
            return;
        }
        if self.is_connected() {
            // The host recovers from stray output, so it is only a possible fault unless a failure follows.
            let mut fault = self.fault(Cause::StdoutPollution, Step::Run, None, line);
            suspect.explain(&mut fault);
            self.record(fault.with_certainty(Certainty::Possible));
        }
        self.launch.complaint = Suspect::better(self.launch.complaint.take(), Some(suspect));
    }

    fn hold(&mut self, line: LineRef) {
        if let Some(oldest) =
            self.launch.stderr.hold(line, &self.file).filter(|_| !self.is_connected())
        {
            let suspect = Suspect::read(&oldest, SeenIn::Any)
                .map(|it| it.with_names_from(self.launch.stderr.lines.front()));
            self.launch.complaint = Suspect::better(self.launch.complaint.take(), suspect);
        }
    }

    /// Ends the launch. `next` is the first line of the one that follows it.
    fn close(&mut self, next: Option<&Line>) {
        if self.launch.failure.is_some() {
            self.judge_failure();
        } else if !self.is_connected() {
            self.judge_silence(next);
        } else if next.is_none() {
            self.judge_last_words();
        }
        let was_called = self.launch.calls.are_logged;
        self.close_calls();
        let Launch { start, asked, handshake, list, left, .. } = std::mem::take(&mut self.launch);
        keep_later(&mut self.log.start, start.or(asked));
        let was_kept =
            list.as_ref().zip(left).and_then(|(list, left)| lasted(list, &left, A_LISTING));
        let is_session = was_called || was_kept != Some(false);
        keep_later(&mut self.log.list_in_session, list.clone().filter(|_| is_session));
        keep_later(&mut self.log.list, list);
        if let Some(handshake) = handshake {
            self.log.note(&handshake, Stage::Connected, None);
            self.log.handshake = Some(handshake);
        }
    }

    fn judge_failure(&mut self) {
        if let Some((line, failure, step)) = self.launch.failure.take() {
            self.record_failure(line, failure, step);
            (self.launch.stderr, self.launch.complaint) = (Stderr::default(), None);
            self.launch.has_failed = true;
        }
    }

    /// Returns the line that best explains a failure. A start-up banner counts only if `was_awaited`,
    /// which says that the host is known to have waited for the handshake.
    fn best_suspect(&self, lines: usize, was_awaited: bool) -> Option<Suspect> {
        let stderr = &self.launch.stderr;
        let is_awaited = was_awaited && !self.is_connected() && self.remote.is_none();
        let best = Suspect::better(self.launch.complaint.clone(), stderr.best(SeenIn::Any, lines));
        match best.filter(|best| is_awaited || !best.has(Flag::Banner)) {
            Some(best) if best.is_decisive() => Some(best),
            weak => stderr.best_across_lines(lines).or(weak),
        }
    }

    fn record_failure(&mut self, line: Line, failure: Failure, step: Step) {
        let plain = match failure {
            Failure::TimedOut => Cause::StartupTimeout,
            Failure::Refused => Cause::HandshakeFailed,
            _ if self.remote.is_some() => Cause::Unreachable,
            _ => Cause::ServerCrashed,
        };
        let lines = if matches!(step, Step::Run | Step::Call) { LAST_WORDS } else { HELD_LINES };
        // A server that is still running has survived its warnings, so only a decisive line counts.
        let is_running = matches!(failure, Failure::TimedOut | Failure::Refused);
        let is_unanswered =
            failure == Failure::TimedOut && !self.is_connected() && self.remote.is_none();
        let suspect = (is_unanswered.then(|| self.launch.stderr.announced_port()).flatten())
            .or_else(|| self.best_suspect(lines, failure == Failure::TimedOut))
            .filter(|suspect| !is_running || suspect.is_decisive());
        let needs_last_words = failure != Failure::Refused
            && suspect.as_ref().is_none_or(|suspect| suspect.is_warning);
        // The host's own words may say how the step failed, though not why.
        let how = suspect.is_none().then(|| Suspect::read(&line, SeenIn::Any)).flatten();
        let how = how.filter(|it| it.clue.cause == plain && !it.clue.wording.fixes.is_empty());
        let mut fault = self.fault(plain, step, suspect, line);
        if let Some(how) = how {
            (fault.wording, fault.details) = (Some(how.clue.wording), how.clue.details.clone());
        }
        if needs_last_words
            && let Some(words) = self.launch.stderr.last_words()
            && !fault.quotes.contains(words)
        {
            fault.quotes.insert(fault.quotes.len() - 1, words.clone());
        }
        self.record(fault);
    }

    /// Judges a launch whose handshake was never answered, although the host logged no failure.
    fn judge_silence(&mut self, next: Option<&Line>) {
        let launch = &self.launch;
        if launch.has_failed {
            return;
        }
        let waited =
            |end: &Line| launch.asked.as_ref().and_then(|asked| lasted(asked, end, A_WAIT));
        let gave_up = match (&launch.left, next) {
            (Some(left), _) => {
                Some(left).filter(|_| launch.asked.is_some() && waited(left) != Some(false))
            }
            (None, Some(next)) => launch.asked.as_ref().filter(|_| waited(next) == Some(true)),
            (None, None) => None,
        };
        if let Some(error) =
            launch.odd_error.clone().filter(|_| gave_up.is_none() && next.is_none())
        {
            return self.record_failure(error, Failure::Refused, Step::Start);
        }
        if let Some(line) = gave_up {
            return self.record_failure(line.clone(), Failure::TimedOut, Step::Start);
        }
        let may_count = launch.asked.is_some() || launch.complaint.is_some() || next.is_none();
        let Some(suspect) =
            self.best_suspect(HELD_LINES, launch.asked.is_some()).filter(|_| may_count)
        else {
            return;
        };
        // With none of the host's lines, an error on stderr is all there is.
        let is_all = launch.start.is_none()
            && launch.asked.is_none()
            && launch.left.is_none()
            && next.is_none();
        let is_crash = !suspect.is_warning
            && suspect.clue.cause == Cause::ServerCrashed
            && (launch.stderr.has_stack_trace || suspect.line.channel == Channel::Stderr);
        if suspect.is_decisive() || (is_all && is_crash) {
            let (cause, line) = (suspect.clue.cause, suspect.line.clone());
            // A pasted auth error may come from a tool. Record it as a failed call, which a later
            // connection does not clear.
            let is_refusal = line.channel == Channel::Pasted && cause.is_about_credentials();
            let certainty =
                if suspect.has(Flag::Harmless) { Certainty::Possible } else { Certainty::Certain };
            let fault = self.fault(
                cause,
                if is_refusal { Step::Call } else { Step::Start },
                Some(suspect),
                line,
            );
            self.record(fault.with_certainty(certainty));
        }
    }

    /// Records a fault if the file ends with a connected server whose last stderr lines name a cause.
    fn judge_last_words(&mut self) {
        let suspect = self.launch.stderr.best(SeenIn::Call, LAST_WORDS);
        if let Some(suspect) = suspect.filter(Suspect::is_telling) {
            let line = suspect.line.clone();
            let certainty = if self.launch.calls.is_under_way {
                Certainty::Likely
            } else {
                Certainty::Possible
            };
            let fault = self.fault(Cause::CallFailed, Step::Call, Some(suspect), line);
            self.record(fault.with_certainty(certainty));
        }
    }

    /// Builds the fault that `line` shows. The cause is the suspect's if it names one, and `plain` otherwise.
    fn fault(&self, plain: Cause, step: Step, suspect: Option<Suspect>, line: Line) -> Fault {
        let mut fault = Fault::new(Statement::new(plain, step, Certainty::Certain), line);
        (fault.remote, fault.stderr) =
            (self.remote.clone(), self.launch.stderr.lines.iter().cloned().collect());
        fault.launch = self.launch.first_line();
        fault.follows_a_call |= self.launch.calls.have_begun();
        if let Some(suspect) = suspect {
            suspect.explain(&mut fault);
        }
        fault
    }

    fn record(&mut self, fault: Fault) {
        let before_window = self
            .since
            .zip(fault.last.time)
            .is_some_and(|(since, time)| Zone(None).is_before(time, since));
        if !before_window {
            self.log.add(fault);
        }
    }
}

/// Whether more than `margin` passed between two lines. Returns `None` if either line has no time.
fn lasted(from: &Line, to: &Line, margin: TimeDelta) -> Option<bool> {
    to.since(from).map(|gap| gap > margin)
}

/// Looks again for the cause of a fault that an older release could not explain.
pub fn reconsider(fault: &mut Fault) {
    let seen_in = if fault.cause == Cause::CallFailed { SeenIn::Call } else { SeenIn::Any };
    let lines = fault.stderr.iter().chain(&fault.quotes).filter(|_| fault.cause.is_plain());
    let best = lines.map(|line| Suspect::read(line, seen_in)).fold(None, Suspect::better);
    if let Some(suspect) = best.filter(Suspect::is_decisive) {
        suspect.explain(fault);
    }
}
