//! Tests of the whole product, nearly all through the real binary. Every log in them is constructed.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]
#![allow(clippy::disallowed_types, reason = "the tests run the binary, and servers on loopback")]

mod logs;
mod sandbox;
mod serve;
mod trial;

mod advice;
mod archives;
mod bundle;
mod cases;
mod check;
mod claude_code;
mod cowork;
mod diagnosis;
mod each;
mod fixes;
#[cfg(target_os = "linux")]
mod harm;
mod input;
mod layouts;
mod limits;
#[cfg(target_os = "linux")]
mod mistakes;
mod output;
mod pastes;
mod probe;
mod projects;
mod properties;
mod repair;
mod samples;
mod secrets;
mod source;
mod stored;
mod undo;
#[cfg(windows)]
mod windows;
#[cfg(unix)]
mod wrap;
