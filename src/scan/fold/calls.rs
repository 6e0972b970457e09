//! Judges the tool calls of a launch. Many failed calls are no fault of the server's.

use super::Fold;
use super::stderr::{HELD_LINES, LAST_WORDS};
use super::suspect::Suspect;
use crate::base::Certainty;
use crate::base::text::pattern;
use crate::rules::causes::{Cause, KnownWording, Mistake, SeenIn, callers_mistake};
use crate::scan::line::keep_later;
use crate::scan::{CallError, Channel, Failure, Fault, Line, Stage, Step, Success, ToolId};

/// The most failing tools that are tracked in one launch.
const FAILING: usize = 32;

#[derive(Debug, Default)]
pub struct Calls {
    pub is_under_way: bool,
    /// The log records the calls themselves, and not only their outcomes.
    pub are_logged: bool,
    /// The latest reply. It is judged later, because its stderr may be logged just after it.
    reply: Option<Reply>,
    success: Option<(Line, Option<ToolId>)>,
    /// The latest call ended in an error that matches no known wording.
    ended_oddly: bool,
    failing: Vec<Failing>,
}

impl Calls {
    pub fn are_sound(&self) -> bool {
        self.failing.is_empty() && self.reply.is_none()
    }

    pub fn have_begun(&self) -> bool {
        self.are_logged || self.success.is_some() || !self.failing.is_empty()
    }
}

#[derive(Debug)]
struct Reply {
    tool: Option<ToolId>,
    error: Option<CallError>,
    line: Line,
    /// Further entries about the same error, which a host may log several times.
    retold: Vec<Line>,
}

/// A fault of one tool, which a success of that tool would clear.
#[derive(Debug)]
struct Failing {
    fault: Fault,
    /// The fault has occurred once, in an unknown wording, after a success. Such a fault is not recorded.
    is_isolated: bool,
}

/// Whether two calls may be of the same tool. A call whose tool is not logged matches any.
fn may_be_same(a: Option<ToolId>, b: Option<ToolId>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

impl Fold {
    pub(super) fn called(&mut self) {
        self.launch.stderr.keep_echoes();
        (self.launch.calls.is_under_way, self.launch.calls.are_logged) = (true, true);
    }

    pub(super) fn returned(&mut self, tool: Option<ToolId>, was_read: bool, line: Line) {
        self.imply_handshake(&line);
        self.launch.calls.is_under_way = false;
        if was_read {
            self.succeeded(tool, line);
        } else {
            self.launch.calls.reply = Some(Reply { tool, error: None, line, retold: Vec::new() });
        }
    }

    pub(super) fn call_failed(&mut self, tool: Option<ToolId>, error: CallError, line: Line) {
        let calls = &mut self.launch.calls;
        let is_another = calls.is_under_way || !calls.are_logged;
        let same_call = calls
            .reply
            .as_mut()
            .filter(|reply| reply.error.is_some() && may_be_same(reply.tool, tool));
        if let Some(reply) = same_call.filter(|reply| !is_another && reply.retold.len() < 3) {
            return reply.retold.push(line);
        }
        self.judge_reply();
        if error == CallError::Disconnected {
            if !self.is_connected() {
                self.imply_handshake(&line);
            }
            self.launch.calls.is_under_way = true;
            // The host wrote this error, so the line is not marked as a tool's output.
            return self.failed(Failure::Exited, line.with_channel(Channel::Host));
        }
        self.launch.calls.is_under_way = false;
        self.launch.calls.reply =
            Some(Reply { tool, error: Some(error), line, retold: Vec::new() });
    }

    pub(super) fn judge_reply(&mut self) {
        let Some(Reply { tool, error, line, retold }) = self.launch.calls.reply.take() else {
            return;
        };
        let Some(error) = error else { return self.judge_unread_reply(tool, line) };
        if let Some(mut fault) = self.fault_of_call(error, line, &retold) {
            fault.tool = tool;
            let is_odd = error == CallError::Reported
                && fault.cause == Cause::CallFailed
                && fault.wording.is_none()
                && fault.certainty == Certainty::Certain;
            self.keep_failing(fault, is_odd);
        }
    }

    /// Returns `None` if the failed call is not the server's fault, as when it was cancelled.
    fn fault_of_call(&self, error: CallError, line: Line, retold: &[Line]) -> Option<Fault> {
        let stderr = &self.launch.stderr;
        let in_error = [&line]
            .into_iter()
            .chain(retold)
            .map(|line| Suspect::read(line, SeenIn::Call))
            .fold(None, Suspect::better);
        let is_known = |it: &Suspect| it.names_a_cause() || it.clue.cause == Cause::CallFailed;
        let in_error = in_error.filter(is_known);
        let on_stderr = || stderr.best(SeenIn::Call, LAST_WORDS).filter(Suspect::is_decisive);
        let fault = |plain, suspect| self.fault(plain, Step::Call, suspect, line.clone());
        match error {
            CallError::Cancelled => None,
            // If stderr echoes an unfilled placeholder, that is the root cause of the error.
            _ if in_error.is_some() => Some(fault(Cause::CallFailed, stderr.echo().or(in_error))),
            CallError::InvalidParameters | CallError::Unflagged => None,
            CallError::TimedOut => Some(fault(Cause::CallTimeout, on_stderr())),
            CallError::NotConnected | CallError::Disconnected => {
                Some(fault(Cause::CallFailed, on_stderr()))
            }
            CallError::Reported | CallError::WithoutArguments => {
                match (callers_mistake(&line.text), on_stderr()) {
                    (Some(Mistake::InvalidParameters), _) => None,
                    (Some(mistake), None) => {
                        // A call without arguments named no record, so "not found" is the server's fault.
                        let asked_for_nothing = error == CallError::WithoutArguments;
                        let certainty = if asked_for_nothing {
                            Certainty::Certain
                        } else {
                            Certainty::Unlikely
                        };
                        let mut fault = fault(Cause::CallFailed, None).with_certainty(certainty);
                        if mistake == Mistake::MaybeNotThere {
                            fault.wording = Some(KnownWording::BareNotFound.wording());
                        }
                        Some(fault)
                    }
                    (_, suspect) => Some(fault(Cause::CallFailed, suspect)),
                }
            }
        }
    }

    /// A reply whose content is not logged is no success while stderr shows a refusal beside it.
    /// Text in a box is something that the server displays, such as the call's own input.
    fn judge_unread_reply(&mut self, tool: Option<ToolId>, line: Line) {
        pattern!(RECOVERY = r"(?i-u)\b(?:retry|retrying|retried|refreshing|refreshed)\b");
        let stderr = &self.launch.stderr;
        let Some(refusal) = stderr
            .best(SeenIn::Call, HELD_LINES)
            .filter(|it| it.is_telling() && !it.line.text.starts_with('│'))
        else {
            return self.succeeded(tool, line);
        };
        // If the server retried, it may have succeeded, so record neither a fault nor a success.
        let mut since_refusal =
            stderr.lines.iter().filter(|line| line.number >= refusal.line.number);
        if !since_refusal.any(|line| RECOVERY.is_match(&line.text)) {
            let line = line.with_text(String::new());
            let mut fault = self.fault(Cause::CallFailed, Step::Call, Some(refusal), line);
            fault.tool = tool;
            self.keep_failing(fault.with_certainty(Certainty::Likely), false);
        }
        self.launch.stderr.lines.clear();
    }

    fn keep_failing(&mut self, fault: Fault, is_odd: bool) {
        let calls = &mut self.launch.calls;
        let follows_an_odd_one = std::mem::replace(&mut calls.ended_oddly, is_odd);
        let is_same = |known: &&mut Failing| {
            known.fault.kind() == fault.kind() && known.fault.tool == fault.tool
        };
        if let Some(known) = calls.failing.iter_mut().find(is_same) {
            known.is_isolated = false;
            return known.fault.repeat(fault);
        }
        let is_isolated = is_odd && calls.success.is_some() && !follows_an_odd_one;
        calls.failing.push(Failing { fault, is_isolated });
        if calls.failing.len() > FAILING {
            let oldest = calls.failing.remove(0);
            self.record_failing(oldest);
        }
    }

    fn succeeded(&mut self, tool: Option<ToolId>, line: Line) {
        let calls = &mut self.launch.calls;
        let is_cleared = |failing: &mut Failing| may_be_same(failing.fault.tool, tool);
        for mut cleared in calls.failing.extract_if(.., is_cleared).collect::<Vec<_>>() {
            if cleared.fault.certainty != Certainty::Unlikely {
                cleared.fault.cleared_by = Some(line.clone());
                self.record_failing(cleared);
            }
        }
        self.launch.stderr.lines.retain(|said| said.number > line.number);
        self.launch.complaint = None;
        (self.launch.calls.success, self.launch.calls.ended_oddly) = (Some((line, tool)), false);
    }

    fn record_failing(&mut self, failing: Failing) {
        if !failing.is_isolated {
            self.record(failing.fault);
        }
    }

    pub(super) fn close_calls(&mut self) {
        let Calls { failing, success, .. } = std::mem::take(&mut self.launch.calls);
        failing.into_iter().for_each(|failing| self.record_failing(failing));
        if let Some((line, tool)) = success {
            self.log.note(&line, Stage::CallSucceeded, None);
            let launch = self.launch.first_line();
            keep_later(&mut self.log.call, Some(Success { line, tool, launch }));
        }
    }
}
