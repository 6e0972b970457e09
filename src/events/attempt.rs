//! One try at starting and using a server, and the judgement of how it went.

use super::clue::Clue;
use super::stderr::{HELD_LINES, LAST_WORDS, Stderr};
use super::summary::keep_later;
use super::{Channel, Fault, Line, Outcome, Phase, Strength, Track};
use crate::causes::{Cause, Flag, Reading, Voice};
use crate::time::Time;

/// What the end of a file allows to be concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Another attempt follows.
    Next,
    WholeLog,
    ShortLog,
    Paste,
}

#[derive(Debug, Default)]
struct State {
    start: Option<Line>,
    asked: Option<Line>,
    handshake: Option<Line>,
    call: Option<Line>,
    /// The line that shows the failure, whatever caused it.
    failure: Option<(Line, Phase)>,
    /// A call that failed in words that name no cause.
    failed_call: Option<Line>,
    /// The best of the host's lines, and of stderr lines that are no longer held.
    clue: Option<Clue>,
    stderr: Stderr,
    closing: bool,
    headers: Option<(Line, bool)>,
    /// The id of a call in a log that does not show results, and the line that tells of it.
    open_call: Option<(u64, Line)>,
}

/// Follows one server through one file.
#[derive(Debug, Default)]
pub struct Attempt {
    state: State,
    pub track: Track,
}

impl Attempt {
    pub fn is_connected(&self) -> bool {
        self.state.handshake.is_some()
    }

    pub fn start(&mut self, line: Line) {
        self.close(Ending::Next);
        self.state.start = Some(line);
    }

    /// The host sent `initialize`.
    pub fn ask(&mut self, line: Line) {
        let after_an_old_attempt = self.is_connected()
            || self.state.failure.as_ref().is_some_and(|(failure, _)| {
                // A server can die before it is asked anything.
                failure
                    .time
                    .zip(line.time)
                    .is_none_or(|(failed, asked)| (asked.clock() - failed.clock()).num_seconds() > 1)
            });
        if after_an_old_attempt {
            self.close(Ending::Next);
        }
        self.state.asked.get_or_insert(line);
    }

    pub fn handshake(&mut self, line: Line) {
        if self.state.failure.is_some() {
            self.settle_failure();
        }
        self.state.clue = None;
        self.state.closing = false;
        // A start-up banner explains no later failure.
        keep_later(&mut self.track.banner, self.state.stderr.keep_echoes());
        self.state.handshake = Some(line);
    }

    pub fn call_succeeded(&mut self, line: Line) {
        if !self.is_connected() || self.state.failure.is_some() {
            self.handshake(line.clone());
        }
        self.settle_call();
        self.state.stderr.lines.clear();
        (self.state.call, self.state.clue) = (Some(line), None);
    }

    /// A call failed. Its text is kept only if it names a cause, since it may be part of a conversation.
    pub fn call_failed(&mut self, line: Line, without_text: &'static str) {
        if let Some(clue) = Clue::read(&line, Voice::Call) {
            // Claude Code logs one failure in several entries.
            let is_echo = |fault: &Fault| {
                fault
                    .last
                    .time
                    .zip(line.time)
                    .is_some_and(|(a, b)| (b.clock() - a.clock()).num_milliseconds().abs() < 50)
            };
            if !self
                .track
                .faults
                .get(&(clue.reading.cause, Phase::Call, Strength::Fault))
                .is_some_and(is_echo)
            {
                let echo = self.state.stderr.echo();
                self.record(Phase::Call, Strength::Fault, echo.or(Some(clue)), Some(line));
            }
        } else {
            self.state.failed_call = Some(Line { text: without_text.into(), ..line });
        }
    }

    pub fn call_opened(&mut self, id: u64, line: Line) {
        self.settle_call();
        self.state.stderr.keep_echoes();
        self.state.open_call = Some((id, line));
    }

    /// A reply whose content the log leaves out. Only stderr can tell that it was a refusal.
    pub fn answered(&mut self, id: u64, line: Line) {
        if self.state.open_call.as_ref().is_none_or(|(open, _)| *open != id) {
            if !self.is_connected() {
                self.handshake(line);
            }
            return;
        }
        let recovers = |line: &Line| ["etry", "efresh"].iter().any(|word| line.text.contains(word));
        let refusal = self.state.stderr.best(Voice::Call, HELD_LINES).filter(Clue::is_telling);
        if refusal.is_some() && !self.state.stderr.lines.iter().any(recovers) {
            self.record(Phase::Call, Strength::Likely, refusal, Some(line));
            self.state.stderr.lines.clear();
        } else {
            self.call_succeeded(Line { text: super::traffic::CALL_SUCCEEDED.into(), ..line });
        }
        self.state.open_call = None;
    }

    /// The host says that the attempt failed.
    pub fn fail(&mut self, line: Line) {
        self.fail_in(if self.is_connected() { Phase::Run } else { Phase::Start }, line);
    }

    pub fn fail_in(&mut self, phase: Phase, line: Line) {
        if self.state.closing && phase != Phase::PoolStart {
            return;
        }
        self.suspect(&line);
        if self.state.failure.is_none() || phase == Phase::PoolStart {
            self.state.failure = Some((line, phase));
        }
    }

    /// A line of the host's that would explain a failure.
    pub fn suspect(&mut self, line: &Line) {
        let clue = Clue::read(line, Voice::Any).filter(|clue| !clue.has(Flag::Exit));
        self.state.clue = Clue::better(self.state.clue.take(), clue);
    }

    /// An error of the host's, which is a failure if it names a cause.
    pub fn complain(&mut self, line: Line) {
        match Clue::read(&line, Voice::Any) {
            Some(clue) if clue.has(Flag::Exit) => self.fail(line),
            Some(clue) if clue.is_decisive() && !self.is_connected() => self.fail(line),
            Some(clue) if clue.reading.cause == Cause::StdoutPollution => {
                // The host gets over it, unless a failure follows.
                self.suspect(&line);
                self.record(Phase::Run, Strength::Hint, Some(clue), None);
            }
            _ => self.suspect(&line),
        }
    }

    /// The host is shutting the server down, so its exit is no fault.
    pub fn shut_down(&mut self) {
        self.state.closing = true;
    }

    /// The line that tells whether requests hold a credential.
    pub fn sends_key(&mut self, line: Line, sends: bool) {
        self.state.headers = Some((line, sends));
    }

    pub fn hold(&mut self, line: Line) {
        if let Some(oldest) = self.state.stderr.hold(line).filter(|_| !self.is_connected()) {
            self.state.clue = Clue::better(self.state.clue.take(), Clue::read(&oldest, Voice::Any));
        }
    }

    /// One of the host's own statements, which needs no failure to back it.
    pub fn notice(&mut self, reading: Reading, line: Line) {
        let phase = if reading.wording.has(Flag::StartsAnyway) { Phase::Config } else { Phase::Start };
        let strength = if reading.wording.has(Flag::Harmless) { Strength::Hint } else { Strength::Fault };
        self.track.add(Fault {
            wording: Some(reading.wording),
            names: reading.names,
            ..lone(reading.cause, phase, strength, line)
        });
    }

    pub fn close(&mut self, ending: Ending) {
        if self.state.failure.is_some() {
            self.settle_failure();
        } else if self.state.failed_call.is_some() {
            self.settle_call();
        } else {
            self.settle_silence(ending);
        }
        let State { start, asked, handshake, call, .. } = std::mem::take(&mut self.state);
        let mut trail: Vec<Line> = start.or(asked).into_iter().collect();
        keep_later(&mut self.track.start, trail.clone());
        if let Some(handshake) = handshake {
            self.track.note(handshake.time, Outcome::Connected);
            trail.push(handshake);
            keep_later(&mut self.track.handshake, trail.clone());
        }
        if let Some(call) = call {
            self.track.note(call.time, Outcome::CallSucceeded);
            trail.push(call);
            keep_later(&mut self.track.call, trail);
        }
    }

    fn best_clue(&mut self, lines: usize) -> Option<Clue> {
        match Clue::better(self.state.clue.take(), self.state.stderr.best(Voice::Any, lines)) {
            Some(best) if best.is_decisive() => Some(best),
            weak => self.state.stderr.best_across_lines(lines).or(weak),
        }
    }

    fn settle_failure(&mut self) {
        let Some((failure, phase)) = self.state.failure.take() else { return };
        let clue = self.best_clue(if phase == Phase::Run { LAST_WORDS } else { HELD_LINES });
        self.record(phase, Strength::Fault, clue, Some(failure));
        self.state.stderr.lines.clear();
        self.state.failed_call = None;
    }

    fn settle_call(&mut self) {
        let Some(call) = self.state.failed_call.take() else { return };
        if let Some(clue) = self.state.stderr.best(Voice::Call, LAST_WORDS).filter(Clue::is_decisive) {
            self.record(Phase::Call, Strength::Fault, Some(clue), Some(call));
        } else {
            keep_later(&mut self.track.failed_call, vec![call]);
        }
    }

    /// The host logged no failure. Stderr then counts only beside an unanswered `initialize`, or in an excerpt.
    fn settle_silence(&mut self, ending: Ending) {
        let is_excerpt = matches!(ending, Ending::ShortLog | Ending::Paste);
        if self.is_connected() {
            if ending != Ending::Next
                && let Some(clue) = self.state.stderr.best(Voice::Call, LAST_WORDS).filter(Clue::is_telling)
            {
                let strength = if ending == Ending::Paste { Strength::Likely } else { Strength::Hint };
                self.record(Phase::Call, strength, Some(clue), None);
            }
        } else if (self.state.asked.is_some() || is_excerpt)
            && let Some(clue) = self.best_clue(HELD_LINES)
        {
            let wording = clue.reading.wording;
            let is_crash =
                self.state.stderr.stack_frame.is_some() && clue.reading.cause == Cause::ServerCrashed;
            if clue.is_decisive()
                || is_crash
                || (clue.line.channel == Channel::Text
                    && wording.has(Flag::Exit)
                    && is_about_mcp(&clue.line.text))
            {
                let strength = if wording.has(Flag::Harmless) { Strength::Hint } else { Strength::Fault };
                // A pasted refusal may well be a tool's, which a connection does not clear.
                let is_refusal =
                    clue.line.channel == Channel::Text && clue.reading.cause.is_about_credentials();
                self.record(if is_refusal { Phase::Call } else { Phase::Start }, strength, Some(clue), None);
            }
        }
    }

    fn record(&mut self, phase: Phase, strength: Strength, clue: Option<Clue>, failure: Option<Line>) {
        let state = &self.state;
        let last_words = state.stderr.last_words();
        let named = clue.as_ref().map(|clue| &clue.line).or(last_words);
        // A server that never answered may have said what it was doing instead, and a warning may mislead.
        let is_partial = |clue: &Clue| clue.reading.cause == Cause::StartupTimeout || clue.is_warning();
        let context = last_words.filter(|_| clue.as_ref().is_some_and(is_partial));
        let mut quotes: Vec<Line> = named.into_iter().chain(context).chain(&failure).cloned().collect();
        quotes.dedup_by_key(|line| line.number);
        let Some(last) = failure.as_ref().or(named).cloned() else { return };

        let (headers, call) =
            (state.headers.as_ref().map(|(line, _)| line), state.open_call.as_ref().map(|(_, line)| line));
        let before = [state.start.as_ref(), state.asked.as_ref(), state.handshake.as_ref(), headers, call];
        let unheld = named.filter(|line| state.stderr.lines.iter().all(|held| held.number != line.number));
        let after = [unheld, state.stderr.stack_frame.as_ref(), failure.as_ref()];
        let trail = before
            .into_iter()
            .flatten()
            .chain(&state.stderr.lines)
            .chain(after.into_iter().flatten())
            .cloned()
            .collect();

        // An HTTP request that fails in unknown words has no process that could have crashed.
        let unexplained = if headers.is_some() { Cause::Unreachable } else { Cause::ServerCrashed };
        let reading = clue
            .map(|clue| clue.reading)
            .filter(|reading| headers.is_none() || reading.cause != Cause::ServerCrashed);
        self.track.add(Fault {
            wording: reading.as_ref().map(|reading| reading.wording),
            sent_key: state.headers.as_ref().map(|(_, sends)| *sends),
            quotes,
            trail,
            names: reading.as_ref().map(|reading| reading.names.clone()).unwrap_or_default(),
            ..lone(reading.map_or(unexplained, |reading| reading.cause), phase, strength, last)
        });
    }
}

fn is_about_mcp(text: &str) -> bool {
    ["MCP", "mcp", "Server disconnected", "Server transport"].iter().any(|word| text.contains(word))
}

/// A fault that one line shows by itself.
pub fn lone(cause: Cause, phase: Phase, strength: Strength, line: Line) -> Fault {
    Fault {
        cause,
        phase,
        strength,
        wording: None,
        names: Vec::new(),
        sent_key: None,
        quotes: vec![line.clone()],
        trail: vec![line.clone()],
        spans: vec![(line.time.map(Time::clock).map(|clock| (clock, clock)), 1)],
        first: line.clone(),
        last: line,
    }
}
