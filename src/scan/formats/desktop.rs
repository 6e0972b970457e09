//! Claude Desktop's `mcp.log` and `mcp-server-NAME.log`, which tell of the chat's servers.
//!
//! ```text
//! 2026-09-29T04:39:30.790Z [acme] [info] Initializing server... { metadata: undefined }
//! 2026-09-29T04:39:30.812Z [acme] [info] Message from client: method="initialize" id=0 params
//! Error: ACME_TOKEN is required
//! 2026-09-29T04:39:31.004Z [acme] [info] Server transport closed unexpectedly, this is likely …
//! ```

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::exchange::Exchanges;
use super::{Logged, outcome, traffic, words};
use crate::base::text::pattern;
use crate::scan::bytes::{self, between};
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

pub fn read<'a>(entry: &LogEntry<'a>, exchanges: &mut Exchanges) -> Vec<Logged<'a>> {
    if let Some(message) = entry.text.strip_prefix(traffic::OPENING) {
        return Vec::from_iter(
            exchanges.of(entry.server).read(traffic::parse(message, entry.tail)),
        );
    }
    // An entry that starts with `{` is the metadata object that Desktop prints after a message.
    if entry.text.starts_with(b"{") {
        let metadata = bytes::text(entry.text);
        let command = std::iter::once(exchanges.of(entry.server).endpoint.clone());
        let arguments = list(&metadata, "args: [").map(|args| AppEvent::ArgumentsLogged {
            server: entry.server.map(str::to_owned),
            words: command.chain(args).collect(),
        });
        let events =
            arguments.into_iter().chain(list(&metadata, "paths: [").map(AppEvent::PathLogged));
        return events.map(|event| Logged::App(event, "".into())).collect();
    }
    let whole = words(entry);
    let text = without_trailer(&whole);
    let own = |event| vec![Logged::Own(event, text.to_owned().into())];
    let named_in_2024 = between(text, "Could not start MCP server ", ": ")
        .or_else(|| between(text, "connection to server ", ": "));
    if let Some(name) = named_in_2024 {
        let key = ServerKey::new(Launcher::Chat, entry.server.or(Some(name)));
        return vec![Logged::Named(
            key,
            Event::Failed(outcome::of_start(text)),
            text.to_owned().into(),
        )];
    }
    if let Some(command) = between(text, "Using MCP server command: ", " with ") {
        exchanges.of(entry.server).endpoint = command.to_owned();
    }
    let opens = |heads: &[&str]| heads.iter().any(|head| text.starts_with(head));
    if opens(&["Initializing server"]) {
        exchanges.of(entry.server).forget();
        own(Event::Launched)
    } else if opens(&["Shutting down server"]) || text.contains("(intentional shutdown)") {
        own(Event::Stopping)
    } else if opens(&[
        "Server transport closed unexpectedly",
        "Server disconnected",
        "UtilityProcess exited",
        "MCP Node Host fatal",
    ]) {
        own(Event::Failed(Failure::Exited))
    } else if opens(&["Client transport closed", "Server transport closed (renderer"]) {
        own(Event::Released)
    } else if opens(&["Couldn"]) && text.contains(" for Cowork and Code sessions") {
        own(Event::PoolFailed(outcome::of_start(text)))
    } else if entry.kind == EntryKind::Alarm
        && opens(&["spawn ", "Failed to spawn", "UtilityProcess spawn", "Could not attach"])
    {
        own(Event::Failed(outcome::of_start(text)))
    } else {
        let mut events =
            if entry.kind == EntryKind::Alarm { own(Event::Complained) } else { Vec::new() };
        events.push(Logged::App(AppEvent::Remarked, text.to_owned().into()));
        events
    }
}

/// Cuts off an entry's metadata, which only repeats the message with a stack, and its advice for developers.
fn without_trailer(text: &str) -> &str {
    static TRAILERS: LazyLock<[Finder; 5]> = LazyLock::new(|| {
        [
            " { metadata:",
            " {\"context\"",
            " {\"stack\"",
            ", this is likely due to",
            " For troubleshooting guidance",
        ]
        .map(Finder::new)
    });
    TRAILERS
        .iter()
        .fold(text, |text, mark| &text[..mark.find(text.as_bytes()).unwrap_or(text.len())])
}

/// Parses a list of strings as Node.js prints it. Returns `None` if the list was cut short.
fn list(metadata: &str, opening: &str) -> Option<Vec<String>> {
    pattern!(QUOTED = r#"'([^'\n]*)'|"([^"\n]*)""#);
    let printed = between(metadata, opening, "[length]").filter(|it| !it.contains("more item"))?;
    let items = QUOTED.captures_iter(printed).filter_map(|found| found.get(1).or(found.get(2)));
    Some(items.map(|item| item.as_str().replace(r"\\", "\\")).collect())
}
