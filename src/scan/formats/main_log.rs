//! Claude Desktop's `main.log`, which tells of the servers that it starts for Cowork.
//!
//! ```text
//! 2026-09-25 01:25:23 [info] Starting app { appVersion: '1.34493.1', platform: 'win32' }
//! 2026-09-25 01:25:24 [info] [LocalMcpServerManager] Connecting to plugin:tools:acme
//! 2026-09-25 01:25:25 [info] [LocalMcpServerManager] Connected to plugin:tools:acme (3 tools)
//! ```

use super::{Events, notice, outcome, words};
use crate::base::Certainty;
use crate::base::{Build, Os};
use crate::rules::causes::{Cause, may_be_notice};
use crate::scan::bytes::{between, opens};
use crate::scan::{
    AppEvent, EntryKind, Event, Failure, Launcher, LogEntry, Remote, ServerKey, Statement, Step,
};

pub const HOST_CONFIG: &str = "[PluginMcpHostConfig]";
pub const MANAGER: &str = "[LocalMcpServerManager] ";
const APP_START: &str = "Starting app";
const BRIDGE: &str = "[localMcpBridge] announcing ";
const THIRD_PARTY: &str = "[custom3p-mcp] ";
const SECOND_LAUNCH: &str = "Not main instance";
const CONFIG_READ: &str = "Reading claude_desktop_config.json from ";
const LAUNCH: &str = "Launching MCP Server: ";

/// Whether an entry may concern a server or the app's start. This runs on every line, so it must be fast.
#[inline]
pub fn matters(text: &[u8], kind: EntryKind) -> bool {
    let is_event = match text {
        [b'[', b'P' | b'L' | b'l' | b'c', ..] => {
            opens(text, &[HOST_CONFIG, MANAGER, BRIDGE, THIRD_PARTY])
        }
        [b'S' | b'N' | b'R' | b'L', ..] => {
            opens(text, &[APP_START, SECOND_LAUNCH, CONFIG_READ, LAUNCH])
        }
        _ => false,
    };
    // At level info, every known notice starts with one of these prefixes.
    let may_notify = kind == EntryKind::Alarm
        || matches!(text, [b'[', b'P' | b'L', ..] | [b'P' | b'R' | b'E', ..]);
    is_event || (may_notify && may_be_notice(text))
}

pub fn read(entry: &LogEntry, out: &mut Events) {
    let text = words(entry);
    if text.starts_with(HOST_CONFIG) {
        return host_config(&text, entry.kind, out);
    }
    if let Some(event) = about_the_app(&text) {
        return out.app(event, &text);
    }
    if notice::read(&text, || ServerKey::new(Launcher::Pool, None), out) {
        return;
    }
    let about_a_server = match text.strip_prefix(MANAGER) {
        Some(rest) => manager(rest),
        None => bridge(&text).or_else(|| third_party(&text)),
    };
    let Some((name, events)) = about_a_server else { return };
    for event in events {
        out.named(ServerKey::new(Launcher::Pool, Some(name)), event, &text);
    }
}

fn about_the_app(text: &str) -> Option<AppEvent> {
    if text.strip_prefix(APP_START).is_some_and(|rest| rest.trim_start().starts_with('{')) {
        let build = between(text, "appVersion: '", "'").and_then(Build::parse);
        let os = between(text, "platform: '", "'").and_then(Os::from_platform);
        Some(AppEvent::Started { build, os })
    } else if text.starts_with(SECOND_LAUNCH) {
        Some(AppEvent::StartUndone)
    } else if let Some(path) = text.strip_prefix(CONFIG_READ) {
        Some(AppEvent::ConfigRead(path.trim().to_owned()))
    } else if let Some(name) = text.strip_prefix(LAUNCH) {
        Some(AppEvent::ChatLaunching(name.trim().to_owned()))
    } else {
        text.strip_prefix(MANAGER)?.starts_with("Closing all (").then_some(AppEvent::StoppingAll)
    }
}

/// Reads a `[PluginMcpHostConfig]` entry. The wording changes between builds, so an unknown one is
/// reported too.
fn host_config(text: &str, kind: EntryKind, out: &mut Events) {
    if ["excluded from host bridging", "exclusion override"]
        .iter()
        .any(|words| text.contains(words))
    {
        return;
    }
    let subject = || notice::subject_in_desktop(text);
    if !notice::read(text, subject, out) {
        let certainty =
            if kind == EntryKind::Alarm { Certainty::Likely } else { Certainty::Possible };
        let statement = Statement::new(Cause::UnknownHostWarning, Step::Config, certainty);
        out.named(subject(), statement.into(), text);
    }
}

const ANSWERED: Event = Event::Answered { declares_tools: None };
const LISTED: Event = Event::Listed { tools: None };

fn manager(text: &str) -> Option<(&str, Vec<Event>)> {
    const FAILURES: [&str; 3] = [
        "Failed to connect to ",
        "Failed to create proxy for ",
        "ensureAllConfiguredConnected failed for ",
    ];
    let text = text.trim_end();
    Some(if let Some(name) = text.strip_prefix("Connecting to ") {
        (name, vec![Event::Launched, Event::Asked])
    } else if let Some(rest) = text.strip_prefix("Connected to ") {
        (rest.rsplit_once(" (").map_or(rest, |(name, _)| name), vec![ANSWERED, LISTED])
    } else if let Some((name, _)) = text.split_once(" negotiated protocol version") {
        (name, vec![ANSWERED])
    } else if let Some(rest) = FAILURES.iter().find_map(|head| text.strip_prefix(head)) {
        // A plugin's key holds colons, so the error begins at a colon with a space.
        let (name, error) = rest.split_once(": ").unwrap_or((rest.trim_end_matches(':'), ""));
        (name, vec![Event::Failed(outcome::of_start(error))])
    } else if let Some(rest) = text.strip_prefix("Plugin MCP config ") {
        (between(rest, " for ", ", closing")?, vec![Event::Reloaded])
    } else if let Some(name) = text.strip_prefix("Closing ") {
        (name, vec![Event::Stopping])
    } else if let Some(name) = text.strip_suffix(" disconnected") {
        (name, vec![Event::Failed(Failure::Dropped)])
    } else if let Some(name) = text.strip_suffix(" has no tools") {
        (name, vec![Event::ListFailed { is_unsupported: false }])
    } else if let Some(name) = text.strip_prefix("No config for ") {
        (name, vec![Event::Failed(Failure::NoConnection)])
    } else {
        (text.split_once(" error: ")?.0, vec![Event::Complained])
    })
}

fn bridge(text: &str) -> Option<(&str, Vec<Event>)> {
    Some((text.strip_prefix(BRIDGE)?.rsplit_once(": ")?.0, vec![LISTED]))
}

/// Reads a `[custom3p-mcp]` entry. A third-party install logs these as it connects to its administrator's
/// servers.
fn third_party(text: &str) -> Option<(&str, Vec<Event>)> {
    let rest = text.strip_prefix(THIRD_PARTY)?;
    let remote = Event::Remote(Remote::default());
    let events = if rest.starts_with("connected") {
        vec![ANSWERED, LISTED]
    } else if rest.starts_with("default OAuth probe failed") {
        vec![remote, Event::Complained]
    } else if rest.starts_with("connect failed") {
        let failed = Event::Failed(outcome::of_start(rest));
        if rest.contains("endpoint") || rest.contains("HTTP ") {
            vec![remote, failed]
        } else {
            vec![failed]
        }
    } else {
        return None;
    };
    Some((between(rest, "name: '", "'")?, events))
}
