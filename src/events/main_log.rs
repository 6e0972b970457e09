//! What the entries of Claude Desktop's `main.log` mean.

use super::attempt::{Attempt, lone};
use super::bytes::between;
use super::summary::keep_later;
use super::{AppStart, Channel, Entry, Key, Launcher, Ledger, Line, Phase, Strength};
use crate::causes::{Cause, may_be_notice};
use crate::hosts::Build;
use crate::machine::Os;
use crate::words::pattern;

pub const HOST_CONFIG: &str = "[PluginMcpHostConfig]";
pub const MANAGER: &str = "[LocalMcpServerManager] ";
pub const APP_START: &str = "Starting app";
const BRIDGE: &str = "[localMcpBridge] announcing ";
const THIRD_PARTY: &str = "[custom3p-mcp] connected";
const SECOND_LAUNCH: &str = "Not main instance";
const CONFIG_READ: &str = "Reading claude_desktop_config.json from ";
const LAUNCH: &str = "Launching MCP Server: ";

/// The quick test that most lines fail.
pub fn matters(text: &[u8], channel: Channel) -> bool {
    let starts = |heads: &[&str]| heads.iter().any(|head| text.starts_with(head.as_bytes()));
    let is_event = match text {
        [b'[', b'P' | b'L' | b'l' | b'c', ..] => starts(&[HOST_CONFIG, MANAGER, BRIDGE, THIRD_PARTY]),
        [b'S' | b'N' | b'R' | b'L', ..] => starts(&[APP_START, SECOND_LAUNCH, CONFIG_READ, LAUNCH]),
        _ => false,
    };
    // At level info, the known notices start so.
    let may_notify =
        channel == Channel::Alarm || matches!(text, [b'[', b'P' | b'L', ..] | [b'P' | b'R' | b'E', ..]);
    is_event || (may_notify && may_be_notice(text))
}

pub fn read(ledger: &mut Ledger, entry: Entry<'_>) {
    let line = ledger.line(&entry);
    let text = &*line.text;
    if text.starts_with(HOST_CONFIG) {
        host_config(ledger, line);
    } else if let Some(rest) = text.strip_prefix(MANAGER) {
        if !(may_be_notice(entry.text) && ledger.notice(&line, &Key::new(Launcher::Pool, None))) {
            manager(ledger, rest, &line);
        }
    } else if text.starts_with(APP_START) {
        app_start(ledger, line);
    } else if text.starts_with(SECOND_LAUNCH) {
        // A second launch writes `Starting app` too, and reloads nothing.
        let is_recent = |start: &mut AppStart| start.line.number + 40 > line.number;
        ledger.summary.app_starts.pop_if(is_recent);
    } else if text.starts_with(CONFIG_READ) {
        ledger.glance(text);
        keep_later(&mut ledger.summary.config_read, vec![line]);
    } else if text.starts_with(LAUNCH) {
        keep_later(&mut ledger.summary.launch, vec![line]);
    } else if let Some(name) = connected_elsewhere(text) {
        let attempt = ledger.attempt(Launcher::Pool, Some(name));
        if !attempt.is_connected() {
            attempt.handshake(line.clone());
        }
    } else {
        ledger.notice(&line, &Key::new(Launcher::Pool, None));
    }
}

fn connected_elsewhere(text: &str) -> Option<&str> {
    let bridged = text.strip_prefix(BRIDGE).and_then(|rest| rest.rsplit_once(": ")).map(|(name, _)| name);
    bridged.or_else(|| between(text.strip_prefix(THIRD_PARTY)?, "name: '", "'"))
}

fn app_start(ledger: &mut Ledger, line: Line) {
    if !line.text[APP_START.len()..].trim_start().starts_with('{') {
        return;
    }
    let build = between(&line.text, "appVersion: '", "'").and_then(Build::parse);
    let os = between(&line.text, "platform: '", "'").and_then(Os::from_platform);
    ledger.summary.app_starts.push(AppStart { line, build, os });
    if ledger.summary.app_starts.len() > 1000 {
        ledger.summary.trim();
    }
}

/// The plugin and the server that a `[PluginMcpHostConfig]` line is about.
pub fn subject_of_warning(text: &str) -> Key {
    pattern!(
        SUBJECT =
            r#"Plugin *(?:"|“)([^"“”]{1,200})(?:"|”)(?: *(?:MCPB *)?server *(?:"|“)([^"“”]{1,200})(?:"|”))?"#
    );
    let plain = || Some((between(text, "Plugin \"", "\"")?, Some(between(text, " server \"", "\"")?)));
    let garbled = || {
        SUBJECT
            .captures(text)
            .and_then(|found| Some((found.get(1)?.as_str(), found.get(2).map(|m| m.as_str()))))
    };
    let (plugin, server) = plain().or_else(garbled).unzip();
    // An id holds no space, so one in it comes from a wrapped paste.
    let plugin = plugin.map(|id| if id.starts_with("plugin_") { id.replace(' ', "") } else { id.to_owned() });
    Key { plugin, in_plugin: true, ..Key::new(Launcher::Pool, server.flatten()) }
}

fn host_config(ledger: &mut Ledger, line: Line) {
    let key = subject_of_warning(&line.text);
    let is_harmless =
        ["excluded from host bridging", "exclusion override"].iter().any(|words| line.text.contains(words));
    if !is_harmless && !ledger.notice(&line, &key) {
        let strength = if line.channel == Channel::Alarm { Strength::Likely } else { Strength::Hint };
        ledger.attempt_for(key).track.add(lone(Cause::UnknownHostWarning, Phase::Config, strength, line));
    }
}

fn manager(ledger: &mut Ledger, text: &str, line: &Line) {
    // A plugin's key holds colons, so an error begins at a colon with a space.
    let before_error =
        |rest: &'_ str| rest.split(": ").next().unwrap_or(rest).trim_end_matches(':').to_owned();
    let failures =
        ["Failed to connect to ", "Failed to create proxy for ", "ensureAllConfiguredConnected failed for "];
    let mut on = |name: &str, act: fn(&mut Attempt, Line)| {
        act(ledger.attempt(Launcher::Pool, Some(name)), line.clone())
    };
    if let Some(name) = text.strip_prefix("Connecting to ") {
        on(name, Attempt::start);
    } else if let Some(rest) = text.strip_prefix("Connected to ") {
        on(rest.rsplit_once(" (").map_or(rest, |(name, _)| name), Attempt::handshake);
    } else if let Some((name, _)) = text.split_once(" negotiated protocol version") {
        on(name, Attempt::handshake);
    } else if let Some(rest) = failures.iter().find_map(|head| text.strip_prefix(head)) {
        on(&before_error(rest), |attempt, line| attempt.fail_in(Phase::Start, line));
    } else if let Some(rest) = text.strip_prefix("Plugin MCP config ") {
        if let Some(name) = between(rest, " for ", ", closing") {
            on(name, |attempt, line| {
                attempt.shut_down();
                keep_later(&mut attempt.track.reload, vec![line]);
            });
        }
    } else if text.starts_with("Closing all") {
        ledger.attempts_of(Launcher::Pool, Attempt::shut_down);
    } else if let Some(name) = text.strip_prefix("Closing ") {
        on(name, |attempt, _| attempt.shut_down());
    } else if let Some(name) = text.strip_suffix(" disconnected") {
        // Where the log begins after the connection, the `Closing` line may lie before it too.
        on(name, |attempt, line| {
            if attempt.is_connected() {
                attempt.fail(line);
            }
        });
    } else if let Some(name) =
        text.strip_suffix(" has no tools").or_else(|| text.strip_prefix("No config for "))
    {
        on(name, |attempt, line| keep_later(&mut attempt.track.bare_failure, vec![line]));
    } else if let Some((name, _)) = text.split_once(" error: ") {
        on(name, Attempt::complain);
    }
}
