//! Claude Desktop's `mcp.log` and `mcp-server-NAME.log`, which tell of the chat's servers.
//!
//! ```text
//! 2026-09-29T04:39:30.790Z [acme] [info] Initializing server... { metadata: undefined }
//! 2026-09-29T04:39:30.812Z [acme] [info] Message from client: method="initialize" id=0 params
//! Error: ACME_TOKEN is required
//! 2026-09-29T04:39:31.004Z [acme] [info] Server transport closed unexpectedly, this is likely …
//! ```

use super::exchange::Exchanges;
use super::{Events, outcome, traffic, words};
use crate::base::text::pattern;
use crate::scan::bytes::{self, between, holds, opens};
use crate::scan::{AppEvent, EntryKind, Event, Failure, Launcher, LogEntry, ServerKey};

/// Every entry of Claude Desktop's logs holds one of these: the end of a level such as `[info]`.
pub const LEVEL_MARKS: [&str; 4] = ["fo]", "rn]", "or]", "ug]"];

/// The first words of the entries that matter. A paste may have lost the time and the level before them.
pub const OPENINGS: &[&str] = &[
    "Message from client: ",
    "Message from server: ",
    "Initializing server...",
    "Server transport closed",
    "Server disconnected.",
    "Couldn't start ",
    "Shutting down server...",
];

pub fn read(entry: &LogEntry, exchanges: &mut Exchanges, out: &mut Events) {
    if let Some(message) = entry.text.strip_prefix(traffic::OPENING) {
        let message = traffic::parse(message, entry.tail);
        if let Some((event, words)) = exchanges.of(entry.server).read(message) {
            out.own(event, &words);
        }
        return;
    }
    if entry.text.starts_with(b"{") {
        return read_metadata(entry, &exchanges.of(entry.server).endpoint, out);
    }
    let whole = words(entry);
    let text = without_trailer(&whole);
    // Both messages hold these words, so one search rules them out.
    if text.contains(" server ") {
        if let Some(name) = failed_server_in_2024(text) {
            let key = ServerKey::new(Launcher::Chat, entry.server.or(Some(name)));
            return out.named(key, Event::Failed(outcome::of_start(text)), text);
        }
        if let Some(command) = between(text, "Using MCP server command: ", " with ") {
            exchanges.of(entry.server).endpoint = command.to_owned();
        }
    }
    match event_of(text, entry.kind) {
        Some(event) => {
            if matches!(event, Event::Launched) {
                exchanges.of(entry.server).forget();
            }
            out.own(event, text);
        }
        None => {
            if entry.kind == EntryKind::Alarm {
                out.own(Event::Complained, text);
            }
            out.app(AppEvent::Remarked, text);
        }
    }
}

/// Reads the object that Desktop prints after a message, which may list the arguments and the PATH.
fn read_metadata(entry: &LogEntry, command: &str, out: &mut Events) {
    let metadata = bytes::text(entry.text);
    if let Some(arguments) = list(&metadata, "args: [") {
        let words = std::iter::once(command.to_owned()).chain(arguments).collect();
        out.app(AppEvent::ArgumentsLogged { server: entry.server.map(str::to_owned), words }, "");
    }
    if let Some(folders) = list(&metadata, "paths: [") {
        out.app(AppEvent::PathLogged(folders), "");
    }
}

/// The builds of 2024 name a server that failed in the message, and not in the prefix.
fn failed_server_in_2024(text: &str) -> Option<&str> {
    between(text, "Could not start MCP server ", ": ")
        .or_else(|| between(text, "connection to server ", ": "))
}

/// The step of a launch that a message tells of.
fn event_of(text: &str, kind: EntryKind) -> Option<Event> {
    const EXITS: &[&str] = &[
        "Server transport closed unexpectedly",
        "Server disconnected",
        "UtilityProcess exited",
        "MCP Node Host fatal",
    ];
    const SPAWN_ERRORS: &[&str] =
        &["spawn ", "Failed to spawn", "UtilityProcess spawn", "Could not attach"];
    let lead = text.as_bytes();
    Some(if opens(lead, &["Initializing server"]) {
        Event::Launched
    } else if opens(lead, &["Shutting down server"]) || holds(lead, "(intentional shutdown)") {
        Event::Stopping
    } else if opens(lead, EXITS) {
        Event::Failed(Failure::Exited)
    } else if opens(lead, &["Client transport closed", "Server transport closed (renderer"]) {
        Event::Released
    } else if opens(lead, &["Couldn"]) && text.contains(" for Cowork and Code sessions") {
        Event::PoolFailed(outcome::of_start(text))
    } else if kind == EntryKind::Alarm && opens(lead, SPAWN_ERRORS) {
        Event::Failed(outcome::of_start(text))
    } else {
        return None;
    })
}

/// Cuts off an entry's metadata, which only repeats the message with a stack, and its advice for developers.
fn without_trailer(text: &str) -> &str {
    const TRAILERS: &[&str] = &[
        " { metadata:",
        " {\"context\"",
        " {\"stack\"",
        ", this is likely due to",
        " For troubleshooting guidance",
    ];
    // The first or the second byte of each trailer is one of these, which are rare in a message.
    let mut signs = memchr::memchr3_iter(b'{', b',', b'F', text.as_bytes());
    let start_of_trailer = |sign: usize| {
        let start = if text.as_bytes()[sign] == b',' { sign } else { sign.checked_sub(1)? };
        opens(&text.as_bytes()[start..], TRAILERS).then_some(start)
    };
    &text[..signs.find_map(start_of_trailer).unwrap_or(text.len())]
}

/// Parses a list of strings as Node.js prints it. Returns `None` if the list was cut short.
fn list(metadata: &str, opening: &str) -> Option<Vec<String>> {
    pattern!(QUOTED = r#"'([^'\n]*)'|"([^"\n]*)""#);
    let printed = between(metadata, opening, "[length]").filter(|it| !it.contains("more item"))?;
    let items = QUOTED.captures_iter(printed).filter_map(|found| found.get(1).or(found.get(2)));
    Some(items.map(|item| item.as_str().replace(r"\\", "\\")).collect())
}
