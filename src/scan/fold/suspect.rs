//! Lines that may explain a failure, and the choice of the best among them.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::config::secrecy::is_credential;
use crate::rules::causes::{Clue, Confidence, Flag, SeenIn, classify, variables_in};
use crate::scan::{Channel, Fault, Line};

#[derive(Debug, Clone)]
pub struct Suspect {
    /// The wording's confidence, or `Weak` if the line is a warning.
    confidence: Confidence,
    /// The line's level is below error, so the server probably kept running.
    pub is_warning: bool,
    pub clue: Arc<Clue>,
    pub line: Line,
}

impl Suspect {
    pub fn read(line: &Line, seen_in: SeenIn) -> Option<Suspect> {
        let seen_in = if seen_in == SeenIn::Any && line.channel == Channel::Stderr {
            SeenIn::Stderr
        } else {
            seen_in
        };
        let clue = classify(&line.text, seen_in)?;
        // A warning counts as weak, so that a fatal line beats it. Ignore WARN in a host's line: it is
        // quoted from the server.
        let is_warning = line.channel != Channel::Host
            && clue.is_below_error_level
            && clue.wording.confidence < Confidence::Witnessed
            && !clue.wording.has(Flag::Banner);
        let confidence = if is_warning { Confidence::Weak } else { clue.wording.confidence };
        Some(Suspect { confidence, is_warning, clue, line: line.clone() })
    }

    /// A server may say that its key is missing, and name the variable on the next line.
    pub fn with_names_from(mut self, next: Option<&Line>) -> Suspect {
        if let Some(next) = next.filter(|_| self.has(Flag::Names) && self.clue.names.is_empty()) {
            let names = variables_in(&next.text).into_iter().filter(|name| is_credential(name));
            Arc::make_mut(&mut self.clue).names.extend(names);
        }
        self
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.clue.wording.has(flag)
    }

    /// Whether the line gives a specific cause, and not only that something failed.
    pub fn names_a_cause(&self) -> bool {
        !self.clue.cause.is_plain()
    }

    /// Makes this line the fault's first quote. If the line names a cause, the fault takes that cause.
    pub fn explain(&self, fault: &mut Fault) {
        if self.names_a_cause() || self.clue.cause == fault.cause {
            (fault.cause, fault.wording) = (self.clue.cause, Some(self.clue.wording));
            fault.names.clone_from(&self.clue.names);
            fault.details.clone_from(&self.clue.details);
        }
        if fault.quotes.first() != Some(&self.line) {
            fault.quotes.retain(|line| *line != self.line);
            fault.quotes.insert(0, self.line.clone());
        }
    }

    pub fn is_decisive(&self) -> bool {
        self.confidence >= Confidence::Likely
    }

    pub fn is_telling(&self) -> bool {
        self.confidence >= Confidence::Strong
    }

    /// The better of two: the further stage of a sign-in, the surer, the root, the one with more to tell, and then the later.
    pub fn better(a: Option<Suspect>, b: Option<Suspect>) -> Option<Suspect> {
        let stage = |it: &Suspect| it.clue.wording.stage.filter(|_| !it.is_warning);
        match (&a, &b) {
            (Some(first), Some(second))
                if stage(first).zip(stage(second)).is_some_and(|(a, b)| a != b) =>
            {
                if stage(first) > stage(second) { a } else { b }
            }
            (Some(first), Some(second)) if first.worth() > second.worth() => a,
            _ => b.or(a),
        }
    }

    fn worth(&self) -> impl Ord + use<> {
        let Clue { cause, names, details, .. } = &*self.clue;
        let weight = (!self.has(Flag::Banner), self.confidence, !self.is_warning);
        let is_message = !self.line.text.trim_start().starts_with("code: ");
        (
            weight,
            Reverse(cause.precedence()),
            !names.is_empty(),
            details.len(),
            is_message,
            self.line.number,
        )
    }
}
