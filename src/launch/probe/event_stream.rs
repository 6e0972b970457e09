//! Reads server-sent events.

use std::io::BufRead;
use std::time::Duration;

use crate::base::limits;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ServerEvent {
    pub name: String,
    pub data: String,
    /// The event passed the limit, and `data` is only its start.
    pub is_cut: bool,
}

/// Yields the events that have data, and remembers what a resumed stream needs.
pub struct EventStream<R> {
    reader: R,
    /// The last line ended with a carriage return, so a line feed that follows belongs to it.
    follows_return: bool,
    pub last_id: Option<String>,
    /// How long the server asks a client to wait before it connects again.
    pub retry: Option<Duration>,
}

impl<R: BufRead> EventStream<R> {
    pub fn new(reader: R) -> EventStream<R> {
        EventStream { reader, follows_return: false, last_id: None, retry: None }
    }

    /// Returns the next line, and whether it ended within `limit` bytes.
    fn next_line(&mut self, limit: usize) -> Option<(String, bool)> {
        let mut line = Vec::new();
        while line.len() < limit {
            let buffer = self.reader.fill_buf().ok().filter(|buffer| !buffer.is_empty())?;
            if std::mem::take(&mut self.follows_return) && buffer.starts_with(b"\n") {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\r', b'\n', buffer);
            let (piece, rest) = buffer.split_at(end.unwrap_or(buffer.len()));
            line.extend_from_slice(piece);
            self.follows_return = rest.starts_with(b"\r");
            let used = piece.len() + usize::from(end.is_some());
            self.reader.consume(used);
            if end.is_some() {
                return Some((String::from_utf8_lossy(&line).into_owned(), true));
            }
        }
        Some((String::from_utf8_lossy(&line).into_owned(), false))
    }
}

impl<R: BufRead> Iterator for EventStream<R> {
    type Item = ServerEvent;

    fn next(&mut self) -> Option<ServerEvent> {
        let mut event = ServerEvent::default();
        loop {
            let room = limits::MESSAGE_BYTES.saturating_sub(event.data.len()).max(1);
            let (line, is_whole) = self.next_line(room)?;
            let (field, value) = line.split_once(':').unwrap_or((&line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field.trim_start_matches('\u{feff}') {
                "event" => event.name = value.to_owned(),
                "id" => self.last_id = Some(value.to_owned()),
                "retry" => self.retry = value.parse().ok().map(Duration::from_millis),
                "data" if event.data.is_empty() => event.data = value.to_owned(),
                "data" => event.data.extend(["\n", value]),
                _ if !line.is_empty() => {}
                _ if event.data.is_empty() => event.name.clear(),
                _ => return Some(event),
            }
            if !is_whole {
                return Some(ServerEvent { is_cut: true, ..event });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn an_event_arrives_whole_among_comments(lines in prop::collection::vec("[!-~][ -~]{0,20}", 1..4), end in "\r|\n|\r\n") {
            let data: String = lines.iter().map(|line| format!("data: {line}{end}: alive{end}")).collect();
            let text = format!("\u{feff}id: 1{end}data:{end}{end}event: message{end}{data}{end}");
            let mut stream = EventStream::new(text.as_bytes());
            let event = stream.next().unwrap();
            prop_assert_eq!((event.name, event.data), ("message".to_owned(), lines.join("\n")));
            prop_assert_eq!(stream.next(), None);
            prop_assert_eq!(stream.last_id.as_deref(), Some("1"));
        }
    }
}
