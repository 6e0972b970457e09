//! Asks a local server for its `--help`. The text is searched for flags, and never shown.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::link::{Incoming, Link};
use super::stdio::Pipes;
use crate::config::Part;
use crate::rules::hosts::LaunchPlan;

const HELP_BYTES: usize = 64 * 1024;
/// A server that ignores `--help` starts as usual, and is stopped after this time.
const HELP_WAIT: Duration = Duration::from_secs(10);

/// `--help` takes the place of the refused arguments. The others stay, since one may be a restriction.
pub fn help_text(plan: &LaunchPlan, refused: Range<usize>) -> String {
    let mut plan = plan.clone();
    plan.values.retain_mut(|(part, value)| match part {
        Part::Argument(index) if *index == refused.start => {
            "--help".clone_into(value);
            true
        }
        Part::Argument(index) => !refused.contains(index),
        _ => true,
    });
    let Ok(pipes) = Pipes::open(&plan) else { return String::new() };
    let (deadline, mut text) = (Instant::now() + HELP_WAIT, String::new());
    while text.len() < HELP_BYTES
        && let Some(left) = deadline.checked_duration_since(Instant::now())
        && let Ok(Incoming::Text(line) | Incoming::Stderr(line)) = pipes.inbox().recv_timeout(left)
    {
        text.extend([&line, "\n"]);
    }
    text
}
