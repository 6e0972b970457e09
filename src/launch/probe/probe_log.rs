//! What a probe saw of one server: the events for the fold, the steps for a person, and the caveats.

use std::time::{Duration, Instant};

use crate::base::text;
use crate::collect::{Caveat, ProbeStep, Probed, StepOutcome, StepResult};
use crate::config::Server;
use crate::rules::causes::{KnownWording, SeenIn, classify};
use crate::rules::hosts::Host;
use crate::scan::{Channel, Event, Launcher, LineRef, LogSource, ServerKey, Summarizer, Summary};

/// The name that its lines have as evidence.
const SOURCE: &str = "probe";
const STRAY_BYTES: usize = 200;
/// A server may listen on a port and answer on its pipes too, so it gets this long after its banner.
const AFTER_BANNER: Duration = Duration::from_secs(8);

pub struct ProbeLog<'a> {
    summarizer: Summarizer,
    key: ServerKey,
    lines: u64,
    pub probed: Probed,
    watch: &'a dyn Fn(&StepResult),
    step_began: Instant,
    latest: Option<(ProbeStep, StepOutcome)>,
    first_stray: Option<String>,
    /// The time at which the server said that it listens on a port.
    listens_since: Option<Instant>,
    has_refused_its_start: bool,
    /// The tool to call is marked as read-only.
    pub is_tool_read_only: bool,
}

impl<'a> ProbeLog<'a> {
    pub fn new(server: &Server, host: Host, watch: &'a dyn Fn(&StepResult)) -> ProbeLog<'a> {
        let launcher = match host {
            Host::ClaudeCode => Launcher::Code,
            Host::Desktop => Launcher::Chat,
            Host::CoworkLocal | Host::CoworkCloud => Launcher::Pool,
        };
        ProbeLog {
            summarizer: Summarizer::new(&LogSource::new(SOURCE)),
            key: ServerKey::new(launcher, Some(&server.key())),
            lines: 0,
            probed: Probed::new(server),
            watch,
            step_began: Instant::now(),
            latest: None,
            first_stray: None,
            listens_since: None,
            has_refused_its_start: false,
            is_tool_read_only: false,
        }
    }

    pub fn record(&mut self, event: impl Into<Event>, text: &str) {
        let event = event.into();
        let channel = match event {
            Event::Stderr => Channel::Stderr,
            Event::CallFailed { .. } => Channel::CallError,
            _ => Channel::Host,
        };
        self.lines += 1;
        let line = LineRef::new(self.lines, None, channel, text);
        self.summarizer.record_for(self.key.clone(), event, line);
    }

    pub fn stderr(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.record(Event::Stderr, line);
            self.note_telling_words(line);
        }
    }

    fn note_telling_words(&mut self, line: &str) {
        let Some(clue) = classify(line, SeenIn::Stderr)
            .filter(|_| self.latest_step() == Some(ProbeStep::Launch))
        else {
            return;
        };
        if clue.wording.is(KnownWording::ListensOnAPort) {
            self.listens_since.get_or_insert_with(Instant::now);
        }
        self.has_refused_its_start |= clue.wording.is(KnownWording::BadArgument);
    }

    fn latest_step(&self) -> Option<ProbeStep> {
        self.latest.map(|(step, _)| step)
    }

    /// Whether stderr has told why the server will not answer: it refuses its arguments, or it has
    /// announced a port and has been silent on its pipes since.
    pub fn is_settled(&self) -> bool {
        self.has_refused_its_start || self.has_outwaited_banner()
    }

    pub fn has_outwaited_banner(&self) -> bool {
        self.latest_step() == Some(ProbeStep::Launch)
            && self.listens_since.is_some_and(|since| since.elapsed() > AFTER_BANNER)
    }

    /// A whole line on stdout that is no message. The hosts get over it, and it may be a server's
    /// last words.
    pub fn stray(&mut self, line: &str) {
        if !self.probed.was_called && !line.trim().is_empty() {
            self.first_stray.get_or_insert_with(|| stray_words(line));
            self.stderr(line);
        }
    }

    /// Text with no line end, which takes the next message with it.
    pub fn stdout_without_line_end(&mut self, line: &str) {
        let before = line.split('{').next().filter(|_| !self.probed.was_called);
        self.record(Event::Complained, &stray_words(before.unwrap_or_default()));
    }

    /// For after the handshake, when it is known to have done no harm.
    pub fn mention_stray(&mut self) {
        if let Some(words) = self.first_stray.take() {
            self.record(Event::Complained, &words);
        }
    }

    pub fn caveat(&mut self, caveat: Caveat) {
        self.probed.caveats.push(caveat);
    }

    pub fn step(&mut self, step: ProbeStep, outcome: StepOutcome) {
        let time = std::mem::replace(&mut self.step_began, Instant::now()).elapsed();
        (self.watch)(&StepResult { step, outcome, time });
        self.latest = Some((step, outcome));
        if outcome == StepOutcome::Passed && step != ProbeStep::Compare {
            self.probed.passed = Some(step);
        }
    }

    pub fn time_in_step(&self) -> Duration {
        self.step_began.elapsed()
    }

    pub fn failed_step(&self) -> Option<ProbeStep> {
        self.latest.filter(|(_, outcome)| *outcome == StepOutcome::Failed).map(|(step, _)| step)
    }

    pub fn has_failed(&self) -> bool {
        self.failed_step().is_some()
    }

    pub fn has_worked(&self) -> bool {
        self.latest.is_some_and(|(_, outcome)| outcome == StepOutcome::Passed)
    }

    pub fn finish(self) -> (Probed, Summary) {
        (self.probed, Summary { files: Vec::new(), ..self.summarizer.finish() })
    }
}

fn stray_words(line: &str) -> String {
    format!("Non-JSON output on stdout: {}", text::whole_words(line, STRAY_BYTES))
}
