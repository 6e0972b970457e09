//! One entry of a log, with its prefix (the "frame") parsed into time, level and server.

use super::Launcher;
use crate::base::time::Time;

#[derive(Debug, Clone, Copy)]
pub struct LogEntry<'a> {
    pub number: u64,
    pub time: Option<Time>,
    /// The launcher that wrote the log, which decides the entry's format.
    pub launcher: Launcher,
    pub kind: EntryKind,
    pub server: Option<&'a str>,
    pub text: &'a [u8],
    /// The end of the line, which `text` may not reach.
    pub tail: &'a [u8],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    /// The host logged the entry at level debug or info.
    Info,
    /// The host logged the entry at level warn or error.
    Alarm,
    /// An entry of the host's that names no server.
    General,
    Stderr,
    /// A server's status, as `claude mcp list` or `/mcp` shows it.
    Status,
    /// The URL that `claude mcp list` prints before a status.
    Url,
    /// A tool's result, as a transcript shows it.
    ToolResult,
    /// The error that `claude mcp add` printed about its own command line.
    RefusedAdd,
    /// Any other line of a paste.
    Loose,
}
