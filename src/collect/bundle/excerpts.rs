//! `logs/NN-NAME.txt`: the kept lines of one log, which a person can read and may delete.
//!
//! After a header, each row has an id, the line's number, its time, its placing, its channel and
//! its text, with tabs between them. `history.json` refers to rows by their ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LOG_OPENING, VERSION, line_number, word};
use crate::base::frozen_enum;
use crate::base::time::Time;
use crate::scan::LineData;
use crate::scan::{Channel, Line, LogFile, Placing};

pub type RowId = u32;

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    version: u32,
    file: String,
    newest: Option<String>,
    /// A number that all logs of one session share.
    session: Option<usize>,
}

frozen_enum!(StoredChannel for Channel {
    Host = "host", Stderr = "stderr", Pasted = "pasted", CallError = "call-error", Withheld = "withheld",
});

/// The lines that a bundle's history refers to, each with its id.
#[derive(Debug, Default)]
pub struct Rows<'a> {
    by_file: BTreeMap<&'a str, Vec<(RowId, &'a Line)>>,
    count: RowId,
}

/// One member of `logs/`.
pub struct Excerpted {
    pub file: String,
    pub text: String,
    pub lines: usize,
    /// How many of the lines were written by a server or a sender, rather than by the host.
    pub free_lines: usize,
}

impl<'a> Rows<'a> {
    pub fn id(&mut self, line: &'a Line) -> RowId {
        let rows = self.by_file.entry(&line.file).or_default();
        if let Some((id, _)) = rows.iter().rev().take(200).find(|(_, known)| *known == line) {
            return *id;
        }
        self.count += 1;
        rows.push((self.count, line));
        self.count
    }

    pub fn write(mut self, files: &[LogFile]) -> serde_json::Result<Vec<Excerpted>> {
        let mut members = Vec::new();
        for file in files {
            let Some(mut rows) = self.by_file.remove(&*file.name) else { continue };
            rows.sort_by_key(|(id, line)| (line.number, *id));
            let header = Header {
                version: VERSION,
                file: file.name.to_string(),
                newest: file.newest.map(|time| time.to_string()),
                session: file
                    .session
                    .as_ref()
                    .and_then(|_| files.iter().position(|other| other.session == file.session)),
            };
            let mut all = format!("{LOG_OPENING}{}\n", serde_json::to_string(&header)?);
            all.extend(rows.iter().map(|(id, line)| row(*id, line)));
            let free_lines = rows.iter().filter(|(_, line)| line.channel != Channel::Host).count();
            members.push(Excerpted { file: header.file, text: all, lines: rows.len(), free_lines });
        }
        Ok(members)
    }
}

fn row(id: RowId, line: &Line) -> String {
    let text = &line.text;
    let time = line.time.map(|time| time.to_string()).unwrap_or_default();
    let placing = match line.placing {
        Placing::OwnTime => String::new(),
        Placing::SetBackTo(time) => format!("set-back {time}"),
        Placing::FileDate(date) => format!("file-date {date}"),
    };
    let channel = serde_json::to_value(StoredChannel::from(line.channel)).unwrap_or_default();
    format!(
        "{id}\t{}\t{time}\t{placing}\t{}\t{text}\n",
        line.number,
        channel.as_str().unwrap_or_default()
    )
}

/// Reads an excerpt. Rows that cannot be parsed are skipped, since the sender may have edited the file.
pub fn read<'a>(
    header: Header,
    rows: impl Iterator<Item = &'a str>,
) -> (LogFile, Vec<(RowId, Line)>) {
    let name: Arc<str> = header.file.into();
    let lines: Vec<(RowId, Line)> = rows.filter_map(|row| parse_row(&name, row)).collect();
    let file = LogFile {
        name,
        bytes: 0,
        is_placed_by_date: lines
            .iter()
            .any(|(_, line)| matches!(line.placing, Placing::FileDate(_))),
        is_known: true,
        newest: header.newest.and_then(|time| Time::parse(&time)),
        session: header.session.map(|number| number.to_string()),
    };
    (file, lines)
}

fn parse_row(file: &Arc<str>, row: &str) -> Option<(RowId, Line)> {
    let mut fields = row.splitn(6, '\t');
    let [id, number, time, placing, channel] =
        std::array::from_fn(|_| fields.next().unwrap_or_default());
    let placing = match placing.split_once(' ') {
        Some(("set-back", time)) => Placing::SetBackTo(Time::parse(time)?),
        Some(("file-date", date)) => Placing::FileDate(Time::parse(date)?),
        _ => Placing::OwnTime,
    };
    let line = LineData {
        file: Arc::clone(file),
        number: line_number(number)?,
        time: Time::parse(time),
        placing,
        channel: word::<StoredChannel>(channel)?.into(),
        text: fields.next().unwrap_or_default().to_owned(),
    };
    Some((id.parse().ok()?, line.into()))
}
