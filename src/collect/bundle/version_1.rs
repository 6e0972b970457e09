//! Opens the logs of a bundle in format 1, which holds entries in the hosts' own formats and no
//! history. Each row has a line's number, time, launcher, channel, server and text.

use serde::Deserialize;

use super::{StoredLauncher, line_number, word};
use crate::base::Certainty;
use crate::base::time::Time;
use crate::rules::causes::Cause;
use crate::scan::LineRef;
use crate::scan::{
    Channel, EntryKind, EntryReader, Fault, LogEntry, LogSource, Statement, Step, Summary,
};

/// What format 1 has in place of a call's error that named no cause.
const WITHHELD: [&str; 3] = [
    r#"Message from server: {"error":{"message":"[left out]"}}"#,
    "Tool '[left out]' failed after 0s: [left out]",
    "⎿ Error: [left out]",
];

#[derive(Debug, Deserialize)]
pub struct OldHeader {
    file: String,
    project: Option<String>,
}

/// How often a finding occurred in the whole logs, of which the bundle holds only the latest.
#[derive(Debug, Deserialize)]
pub struct OldCount {
    cause: String,
    server: Option<String>,
    count: u32,
    first_seen: Option<String>,
}

pub fn read<'a>(header: OldHeader, rows: impl Iterator<Item = &'a str>) -> Summary {
    let source = LogSource { project: header.project, ..LogSource::new(&header.file) };
    let mut reader = EntryReader::new(&source);
    for entry in rows.filter_map(entry) {
        let out = &mut reader.summarizer;
        if let Some(time) = entry.time {
            out.tick(entry.number, time);
        }
        if WITHHELD.iter().any(|text| entry.text == text.as_bytes()) {
            // The error's text was left out, so it may have been the caller's mistake.
            let event = Statement::new(Cause::CallFailed, Step::Call, Certainty::Possible).into();
            out.record(
                entry.launcher,
                entry.server,
                event,
                LineRef::new(entry.number, entry.time, Channel::Host, ""),
            );
        } else {
            reader.read(pasted(entry));
        }
    }
    reader.summarizer.finish()
}

fn entry(row: &str) -> Option<LogEntry<'_>> {
    let [number, time, launcher, channel, server, text] =
        row.splitn(6, '\t').collect::<Vec<_>>().try_into().ok()?;
    let kind = match channel {
        "info" => EntryKind::Info,
        "alarm" => EntryKind::Alarm,
        "stderr" => EntryKind::Stderr,
        "text" => EntryKind::Loose,
        _ => return None,
    };
    Some(LogEntry {
        number: line_number(number)?,
        time: Time::parse(time),
        launcher: word::<StoredLauncher>(launcher)?.into(),
        kind,
        server: Some(server).filter(|name| !name.is_empty()),
        text: text.as_bytes(),
        tail: b"",
    })
}

/// Restores the kind of a pasted status or result, which format 1 marks with a prefix in the text.
fn pasted(entry: LogEntry) -> LogEntry {
    let marks = [("Status: ", EntryKind::Status), ("⎿", EntryKind::ToolResult)];
    let marked = marks
        .into_iter()
        .find_map(|(mark, kind)| Some((entry.text.strip_prefix(mark.as_bytes())?, kind)));
    match marked.filter(|_| entry.kind == EntryKind::Loose) {
        Some((text, kind)) => LogEntry { kind, text: text.trim_ascii_start(), ..entry },
        None => entry,
    }
}

impl OldCount {
    /// Sets this count on the server's matching faults. A lone fault matches whatever its cause, because
    /// the finding may have been counted under its root cause.
    pub fn apply(&self, logs: &mut Summary) {
        let of_server = logs.server_logs.iter_mut().filter(|(key, _)| key.server == self.server);
        let mut faults: Vec<&mut Fault> = of_server.flat_map(|(_, log)| &mut log.faults).collect();
        if faults.len() > 1 {
            faults.retain(|fault| fault.cause.id() == self.cause);
        }
        for fault in faults.into_iter().filter(|fault| fault.count() < self.count as usize) {
            fault.set_count(self.count as usize);
            fault.first_seen = self.first_seen.as_deref().and_then(Time::parse);
        }
    }
}
