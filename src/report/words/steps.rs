//! A probe's steps, a line for each.

use colored::{ColoredString, Colorize};

use crate::collect::{ProbeStep, StepOutcome, StepResult};
use crate::config::Server;
use crate::report::message;
use crate::report::redact::Redactor;
use crate::rules::hosts::Host;

pub fn heading(server: &Server, host: Host, redactor: &Redactor) -> String {
    format!(
        "{} {} as {} would\n",
        "Probing".bold(),
        redactor.show(&message::name(&server.name)),
        host.label()
    )
}

pub fn line(StepResult { step, outcome, time }: &StepResult) -> String {
    let mark = mark(*outcome);
    let label = match step {
        ProbeStep::Launch => "launch",
        ProbeStep::Handshake => "handshake",
        ProbeStep::SignIn => "OAuth discovery",
        ProbeStep::List => "tool list",
        ProbeStep::Call => "call",
        ProbeStep::Compare => "as in this shell",
    };
    format!("  {mark} {label:<16} {:>6} ms\n", time.as_millis())
}

pub(super) fn mark(outcome: StepOutcome) -> ColoredString {
    match outcome {
        StepOutcome::Passed => "ok    ".green(),
        StepOutcome::Failed => "FAILED".red().bold(),
        StepOutcome::Unknown => "?     ".yellow(),
    }
}
