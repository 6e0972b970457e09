//! Asks a local server for its `--help`. The text is searched for flags, and never shown.

use std::time::{Duration, Instant};

use super::link::{Incoming, Link};
use super::stdio::Pipes;
use crate::config::Part;
use crate::rules::hosts::LaunchPlan;

const HELP_BYTES: usize = 64 * 1024;
/// A server that ignores `--help` starts as usual, and is stopped after this time.
const HELP_WAIT: Duration = Duration::from_secs(10);

/// `--help` takes the place of the argument with the index `from`, and of all that follow it.
pub fn help_text(plan: &LaunchPlan, from: usize) -> String {
    let mut plan = plan.clone();
    plan.values.retain(|(part, _)| !matches!(part, Part::Argument(index) if *index >= from));
    plan.values.push((Part::Argument(from), "--help".to_owned()));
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
