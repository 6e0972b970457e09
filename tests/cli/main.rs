//! Tests of the whole product, nearly all through the real binary. Every log in them is constructed.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod logs;
mod sandbox;

mod archives;
mod bundle;
mod check;
mod claude_code;
mod cowork;
mod diagnosis;
mod each;
mod fixes;
mod input;
mod layouts;
mod limits;
mod output;
mod pastes;
mod properties;
mod samples;
mod secrets;
#[cfg(windows)]
mod windows;
#[cfg(unix)]
mod wrap;
