//! What a text is, by how it opens.

use std::io;

use super::bundle::BundleParts;
use super::interest::Interest;
use crate::base::Omission;
use crate::base::text::{self, pattern};
use crate::config::{Json, Member};
use crate::scan::{LogSource, Unreadable, paste};

/// The start of a text.
#[derive(Clone, Copy)]
pub struct Opening<'a> {
    pub text: &'a str,
    /// The text does not go on.
    pub is_whole: bool,
}

pub enum TextKind {
    BundleMember,
    Config,
    /// It holds no servers, but may hold their values.
    OtherJson,
    /// A person put it together.
    Paste,
    Log,
    /// A picture, a program or a conversation, with why it is not read.
    NoEvidence(String),
}

impl TextKind {
    /// An error says why it is not to be read.
    pub fn of(source: &LogSource, interest: Interest, opening: Opening) -> io::Result<TextKind> {
        let Opening { text, is_whole } = opening;
        if interest == Interest::Private || is_private_content(text) {
            return Ok(TextKind::NoEvidence(Omission::Private.to_string()));
        }
        match (!source.is_log).then(|| unreadable(text)).flatten() {
            Some(reason @ Unreadable::NotText) => {
                return Ok(TextKind::NoEvidence(reason.to_string()));
            }
            Some(reason) => return Err(reason.into()),
            None => {}
        }
        if BundleParts::is_member(text::start_of(text, 1024)) {
            return Ok(TextKind::BundleMember);
        }
        let is_paste = paste::is_paste(source, text);
        let may_be_json = is_paste && !source.is_log;
        Ok(match interest {
            Interest::Config if is_paste || text.trim_start().starts_with('{') => TextKind::Config,
            _ if !is_paste => TextKind::Log,
            _ if may_be_json && is_export(opening) => return Err(Unreadable::JsonExport.into()),
            _ if may_be_json && is_whole && is_config(&source.file, text) => TextKind::Config,
            Interest::IfConfig if !text.contains("\"timestamp\"") => TextKind::OtherJson,
            _ => TextKind::Paste,
        })
    }
}

/// Whether a file under another name opens like a transcript, the prompt history or a credential
/// store. Nothing more of it is read.
fn is_private_content(opening: &str) -> bool {
    pattern!(
        PRIVATE_JSON = r#"^\s*\{\s*"(?:display|parentUuid|claudeAiOauth|mcpOAuth)" ?:|^\{"type": ?"(?:user|assistant|summary|queue-operation|file-history-snapshot)""#
    );
    PRIVATE_JSON.is_match(text::start_of(opening, 200))
}

/// A ticket system's export has a message about servers inside a string.
fn is_export(Opening { text: opening, is_whole }: Opening) -> bool {
    pattern!(
        QUOTED =
            r#"\\"mcpServers\\"|\\n[^"]{0,80}(?:\[(?:error|info|warn|ERROR|DEBUG)\]|MCP server)"#
    );
    pattern!(OWN = r#"[^\\]"(?:mcpServers|command|debug|sessionId)" ?:"#);
    let is_json =
        opening.trim_start().starts_with(['{', '[']) && (!is_whole || Json::parse(opening).is_ok());
    is_json
        && opening.contains("\\n")
        && QUOTED.is_match(opening)
        && !OWN.is_match(opening)
        && !opening.contains("\"error\":")
}

/// Why a file that opens so cannot be read as text.
fn unreadable(opening: &str) -> Option<Unreadable> {
    if opening.starts_with("%PDF-") {
        Some(Unreadable::Document("a PDF"))
    } else if text::start_of(opening, 1024).contains('\0') {
        Some(Unreadable::NotText)
    } else {
        is_encoded_mail(opening).then_some(Unreadable::EncodedMail)
    }
}

fn is_config(name: &str, text: &str) -> bool {
    let text = text.trim();
    if !text.starts_with('{') || !text.ends_with('}') {
        return false;
    }
    let declares = text.contains("mcpServers")
        || (name.ends_with(".json") && (text.contains("\"command\"") || has_remote_entry(text)));
    // A paste can hold a config and then something else that ends in a brace.
    let is_followed = match Json::parse_at(text, 0) {
        Some(first) => first.span().end < text.len(),
        None => text
            .lines()
            .skip_while(|line| line.trim_end() != "}")
            .any(|line| line.starts_with(|c: char| c.is_alphanumeric() || c == '[')),
    };
    declares && (name.ends_with(".json") || !is_followed)
}

/// Tickets and API replies have a "url" too. An entry's stands beside little else.
fn has_remote_entry(text: &str) -> bool {
    let is_entry =
        |member: &Member| member.value.get("url").is_some() && member.value.get("id").is_none();
    let entries =
        |root: Json| [root.members(), root.members_of("servers")].concat().iter().any(is_entry);
    text.contains("\"url\"") && Json::parse(text).ok().is_none_or(entries)
}

/// Whether a server's entry may stand somewhere in a text.
pub fn may_hold_config(text: &str) -> bool {
    let is_key =
        |key: &&str| text.split(key).skip(1).any(|rest| rest.starts_with(['"', '”', '“', '\'']));
    ["command", "url", "env", "args", "headers"].iter().any(is_key)
}

/// Mailers break and escape lines, so that names in them would be misread.
fn is_encoded_mail(text: &str) -> bool {
    const HEADER: &str = "Content-Transfer-Encoding: ";
    let mut encodings = text.lines().filter_map(|line| line.strip_prefix(HEADER));
    text.contains(HEADER)
        && encodings.any(|it| matches!(it.trim_end(), "quoted-printable" | "base64"))
}
