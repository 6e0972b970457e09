//! The lines that give a paste its structure: statuses, calls, and what is left of a frame.

use crate::base::text::pattern;
use crate::scan::bytes::{between, holds, opens};
use crate::scan::formats::{desktop, main_log};
use crate::scan::frame::Head;
use crate::scan::{EntryKind, Launcher};

/// A server's line in `claude mcp list` or `/mcp`.
pub struct StatusLine<'a> {
    pub server: Option<&'a str>,
    pub url: Option<&'a str>,
    /// The status alone. The command is left out, because its arguments may be secret.
    pub text: &'a str,
}

pub fn listed_status(line: &str) -> Option<StatusLine<'_>> {
    pattern!(
        LISTED = r"(?x) ^ (?: [^A-Za-z0-9\x20]{1,3} \x20+ )? (?: [0-9]+\. \x20 )? (?<name> [^\x20].{0,100}? )
            (?: :\x20 (?: .*? \x20 )?? - | \x20+ · | \x20\x20 ) \x20* (?: [^A-Za-z0-9\x20]{1,4} \x20+ )?
            (?<status> (?: [Cc]onnected | Failed\x20to\x20connect | failed | Connection\x20error | [Nn]eeds\x20auth[a-z]*
              | Pending\x20approval | Disabled\x20for\x20this ) (?: \x20* $ | \x20+ (?: [^A-Za-z0-9\x20] | project ) .* ) )"
    );
    pattern!(
        NAMELESS = r"^(?:[-✘✗×⏸!] +)+((?:Failed to connect|Pending approval|Needs authentication).*)|^(?:[!△⚠] )?([Cc]onnected . tools fetch failed.*)"
    );
    if !["onnect", "ailed", "eeds auth", "Pending", "Disabled"]
        .iter()
        .any(|word| line.contains(word))
    {
        return None;
    }
    if let Some(name) = between(line, "Reconnected to ", ", but fetching tools failed") {
        return Some(StatusLine { server: Some(name), url: None, text: line });
    }
    if let Some(found) = NAMELESS.captures(line) {
        return Some(StatusLine {
            server: None,
            url: None,
            text: found.get(1).or(found.get(2))?.as_str(),
        });
    }
    let found = LISTED.captures(line)?;
    let (name, status) = (found.name("name")?, found.name("status")?);
    let target = line[name.end()..status.start()].trim_start_matches([':', ' ']);
    let url = Some(target).filter(|target| crate::config::is_url(target));
    Some(StatusLine { server: Some(name.as_str().trim()), url, text: status.as_str() })
}

/// A line of `claude mcp get` or of a panel, without its label and its mark.
pub fn detailed_status(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("Status:").or_else(|| line.strip_prefix("Issue:"))?;
    Some(rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric()))
}

/// The server in a transcript's `⏺ server - tool (MCP)(…)`.
pub fn called_server(text: &str) -> Option<&str> {
    let call = text.split_once("(MCP)")?.0.trim_start_matches(|c: char| !c.is_alphanumeric());
    let name = call.split_once(" - ").or_else(|| call.rsplit_once(':'))?.0;
    Some(name.trim())
}

/// Parses the start of an entry whose time was left out or masked.
pub fn untimed_head(line: &[u8]) -> Option<Head<'_>> {
    let line = line.trim_ascii_start();
    let is_masked_time = |byte: &&u8| byte.is_ascii_digit() || b"TZXx*:.- ".contains(byte);
    let text = &line[line.iter().take(32).take_while(is_masked_time).count()..];
    let bare = |launcher, kind, text| Some(Head { time: None, launcher, kind, server: None, text });
    let tags = [main_log::HOST_CONFIG, main_log::MANAGER];
    if opens(text, &tags) {
        bare(Launcher::Pool, EntryKind::Alarm, text)
    } else if line.starts_with(b"MCP server \"") && holds(line, "\": ") {
        bare(Launcher::Code, EntryKind::Info, line)
    } else {
        let is_sure = |head: &Head| {
            head.launcher != Launcher::Pool || main_log::matters(head.text, head.kind)
        };
        Head::after_time(None, text)
            .filter(is_sure)
            .or_else(|| frameless_head(std::str::from_utf8(line).ok()?))
    }
}

/// Parses an entry of Claude Desktop that has lost part of its prefix, or the text of one of its pop-ups.
fn frameless_head(line: &str) -> Option<Head<'_>> {
    pattern!(
        SCRAPS = r"^(?:[0-9TZ:.+s -]|\[(?:info|warn|error|[0-9TZ:.-]+)\]|\[(?<name>[^\]]{1,100})\]|MCP (?<popup>[^:]{1,100}): )*$"
    );
    let head = |server, text: &'_ str| {
        let text = &line.as_bytes()[line.len() - text.len()..];
        Some(Head { time: None, launcher: Launcher::Chat, kind: EntryKind::Alarm, server, text })
    };
    if let Some(name) = line.strip_prefix("Could not attach to MCP server ") {
        return head(Some(name.trim_end_matches('.')), line);
    }
    let at = desktop::OPENINGS.iter().filter_map(|opening| line.find(opening)).min()?;
    let scraps = SCRAPS.captures(&line[..at])?;
    head(scraps.name("name").or(scraps.name("popup")).map(|name| name.as_str()), &line[at..])
}

/// Whether a failure is worded as Claude Code words it. Many programs print "Connection failed", but
/// Claude Code follows that with a code or a duration.
pub fn is_claude_codes_wording(failure: &str) -> bool {
    let rest = failure.strip_prefix("Connection failed");
    rest.is_none_or(|rest| {
        rest.starts_with(" (") || rest.starts_with(" after ") || rest.contains("MCP")
    })
}

/// The command lines that `claude mcp list` and `claude mcp get` print, each as its words.
pub fn commands(paste: &str) -> Vec<Vec<String>> {
    crate::base::text::pattern!(
        COMMAND = r"(?mR)^[^:\n]{1,100}(?::[^ \n]+)*: (.+) - [✘✗✔✓⚠!⏸]|^ *Command: (.+)\r?\n *Args: (.+)$"
    );
    let words = |found: regex::Captures| {
        let parts = found.iter().skip(1).flatten();
        parts.flat_map(|part| part.as_str().split_whitespace()).map(str::to_owned).collect()
    };
    COMMAND.captures_iter(paste).map(words).collect()
}

/// Whether a line is one of the errors with which `claude mcp add` refuses its own command line.
pub fn is_usage_error(line: &str) -> bool {
    const OPENINGS: &[&str] = &["error: unknown option", "error: missing required argument"];
    opens(line.as_bytes(), OPENINGS)
}
