//! Finds the servers in a document, as its host would.

mod commands;
mod elsewhere;
mod misplaced;
mod paste;
mod plugin;

pub use plugin::{declare_extension, declare_plugin, declare_with_manifest};

use super::entry;
use crate::base::Certainty;
use crate::base::Omission;
use crate::base::{App, Os, limits};
use crate::config::{
    Destination, Document, Encoding, Flaw, Json, Member, Owner, Remedy, Scope, Server, Standing,
    Status, syntax,
};
use crate::config::{FlawKind, Reason};

/// Where a kind of file keeps its servers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Under `mcpServers`, which must be there: a project's `.mcp.json`.
    Wrapped,
    /// Under `mcpServers`, among other settings: `claude_desktop_config.json`, `~/.claude.json`.
    AmongSettings,
    /// Under `mcpServers` or at the top: a plugin's `.mcp.json`.
    WrappedOrBare,
}

/// What some configs declare.
#[derive(Debug, Default, Clone)]
pub struct Declared {
    pub servers: Vec<Server>,
    /// Flaws of whole files. An entry's flaw is in its [`Server`].
    pub flaws: Vec<(Owner, Flaw)>,
    /// Files that were read in part, with the limit that they passed.
    pub refusals: Vec<(String, Omission)>,
    /// The system for which extensions are read.
    pub os: Option<Os>,
    /// The name given with `--server`. That entry is read even past the limit on servers.
    pub wanted: Option<String>,
}

impl Declared {
    pub fn wanting(wanted: Option<&str>) -> Declared {
        Declared { wanted: wanted.map(str::to_owned), ..Declared::default() }
    }

    /// The document's JSON, or nothing after noting why its host refuses it.
    pub fn open<'a>(&mut self, document: &'a Document, owner: &Owner) -> Option<Json<'a>> {
        let is_plugin = owner.scope == Scope::Plugin;
        if document.text.trim().is_empty() && !is_plugin {
            return None;
        }
        let is_manifest = document.file.ends_with("plugin.json");
        let measured = !matches!(owner.app, Some(App::Cowork | App::Desktop));
        let resaved = |kind| Flaw {
            is_encoding: true,
            remedy: (document.encoding != Encoding::Other).then_some(Remedy::Resave),
            ..document.flaw(0, kind)
        };
        let flaw = match Json::parse(&document.text) {
            // In some code pages, a character's second byte is that of a backslash.
            Err(error)
                if document.encoding == Encoding::Other
                    && syntax::is_after_garbled_text(document, &error) =>
            {
                resaved(FlawKind::BrokenByEncoding)
            }
            Err(error) => syntax::explain(document, &error),
            Ok(_) if document.encoding == Encoding::Other => {
                let garbled = document.text.find('\u{fffd}').unwrap_or_default();

                Flaw {
                    certainty: Certainty::Likely,
                    is_encoding: true,
                    ..document.flaw(garbled, FlawKind::GarbledByEncoding)
                }
            }
            Ok(_) if document.encoding == Encoding::Utf16 => {
                let certainty = if measured { Certainty::Certain } else { Certainty::Likely };
                Flaw { certainty, ..resaved(FlawKind::Utf16) }
            }
            Ok(_)
                if document.encoding == Encoding::Utf8WithBom
                    && is_plugin
                    && !is_manifest
                    && measured =>
            {
                resaved(FlawKind::ByteOrderMarkInPlugin)
            }
            Ok(root) if !root.is_object() => {
                document.flaw(root.span().start, FlawKind::FileIsNoObject { found: root.kind() })
            }
            Ok(root) => return Some(root),
        };
        self.refuse(document, owner, flaw)
    }

    /// Notes a file's flaw. Where only its encoding is at fault, its content is still worth judging.
    fn refuse<'a>(
        &mut self,
        document: &'a Document,
        owner: &Owner,
        flaw: Flaw,
    ) -> Option<Json<'a>> {
        let readable = flaw.certainty != Certainty::Certain || owner.app.is_none();
        self.flaws.push((owner.clone(), flaw));
        Json::parse(&document.text).ok().filter(|root| readable && root.is_object())
    }

    pub fn add_file(&mut self, document: &Document, owner: &Owner, layout: Layout) {
        if let Some(root) = self.open(document, owner) {
            self.add_root(document, root, owner, layout);
        }
    }

    fn add_root(&mut self, document: &Document, root: Json, owner: &Owner, layout: Layout) {
        let (members, overridden) = root.members_and_overridden();
        if let Some(map) = members.iter().find(|member| member.name == "mcpServers") {
            self.add_map(document, map.value, owner);
            self.add_overridden(document, map.value, &overridden, owner);
            if owner.scope != Scope::Plugin {
                self.add_strays(document, &members, owner);
            }
        } else if let Some(key) = members.iter().find(|member| is_misspelt_key(member)) {
            let kind = match key.value.is_object() {
                true => FlawKind::MisspeltKey { key: key.name.clone() },
                false => FlawKind::ListUnderMisspeltKey { key: key.name.clone() },
            };
            let remedy = key.value.is_object().then(|| Remedy::RenameKey(key.name.clone()));
            let flaw = Flaw { remedy, ..document.flaw(key.key.span().start, kind) };
            self.add_unread_entries(document, key.value.members(), owner, flaw);
        } else if layout == Layout::WrappedOrBare {
            self.add_map(document, root, owner);
        } else {
            let bare: Vec<Member> = members
                .into_iter()
                .filter(|member| looks_like_server(member.value) && !is_parked(&member.name))
                .collect();
            if layout == Layout::Wrapped || !bare.is_empty() {
                let flaw = document.flaw(root.span().start, FlawKind::NoServersKey);
                let flaw = Flaw { remedy: (!bare.is_empty()).then(|| moved_inside(&bare)), ..flaw };
                self.add_unread_entries(document, bare, owner, flaw);
            }
        }
    }

    pub fn add_map(&mut self, document: &Document, map: Json, owner: &Owner) {
        if !map.is_object() {
            let flaw =
                document.flaw(map.span().start, FlawKind::ServersAreNoObject { found: map.kind() });
            // A plugin's list does load, as servers named 0, 1 and so on.
            let certainty = if map.is_array() && owner.scope == Scope::Plugin {
                Certainty::Likely
            } else {
                Certainty::Certain
            };
            self.refuse(document, owner, Flaw { certainty, ..flaw });
        }
        let mut entries = map.members();
        entries.retain(|member| !is_set_aside(member));
        self.add_entries(document, entries.iter().cloned(), owner);
        if owner.scope != Scope::Plugin {
            self.add_nested(document, &entries, owner);
        }
    }

    fn add_entries<'a>(
        &mut self,
        document: &Document,
        entries: impl IntoIterator<Item = Member<'a>>,
        owner: &Owner,
    ) {
        for (index, entry) in entries.into_iter().enumerate() {
            let span = entry.key.span().start..entry.value.span().end;
            let is_wanted =
                self.wanted.as_ref().map(|wanted| wanted.eq_ignore_ascii_case(&entry.name));
            if index >= limits::SERVERS && is_wanted == Some(false) {
                continue;
            }
            if (index < limits::SERVERS || is_wanted == Some(true))
                && span.len() <= limits::ENTRY_BYTES
            {
                self.servers.extend(entry::read(
                    entry.name,
                    document.snippet(span),
                    owner.clone(),
                    self.os,
                ));
                continue;
            }
            self.refusals.push((document.file.clone(), Omission::TooManyServers));
            self.refusals.dedup();
        }
    }

    fn add_unread_entries<'a>(
        &mut self,
        document: &Document,
        entries: impl IntoIterator<Item = Member<'a>>,
        owner: &Owner,
        flaw: Flaw,
    ) {
        let first = self.servers.len();
        self.add_entries(document, entries, owner);
        for server in &mut self.servers[first..] {
            server.standing = Standing::new(Status::Invalid, Reason::FlawedFile(flaw.kind.clone()));
            server.flaw = None;
        }
        self.flaws.push((owner.clone(), flaw));
    }

    pub fn append(&mut self, mut other: Declared) {
        self.servers.append(&mut other.servers);
        self.flaws.append(&mut other.flaws);
        self.refusals.append(&mut other.refusals);
    }
}

fn moved_inside(entries: &[Member]) -> Remedy {
    let names = entries.iter().map(|entry| entry.name.clone()).collect();
    Remedy::Move { from: Vec::new(), names, to: Destination::SameFile }
}

fn looks_like_server(value: Json) -> bool {
    value.text("command").is_some()
        || (value.text("url").is_some() && value.get("type").or(value.get("headers")).is_some())
}

fn is_misspelt_key(member: &Member) -> bool {
    let plain = member.name.to_lowercase().replace(['_', '-', '.', ' '], "");
    let near = plain.len() < 16
        && (plain == "servers" || strsim::damerau_levenshtein(&plain, "mcpservers") <= 2);
    near && !is_parked(&member.name)
        && (member.value.is_object() || member.value.items().into_iter().any(looks_like_server))
        && !looks_like_server(member.value)
}

/// Whether a key is one under which people keep servers that they have switched off: `_disabled`,
/// or `mcpServers` with something added. Its servers are meant not to be read.
fn is_parked(key: &str) -> bool {
    let (key, lower) = (key.trim(), key.to_lowercase());
    let is_altered = key.contains("mcpServers") && !matches!(key, "mcpServers" | "mcpServerss");
    is_altered
        || key.starts_with(|c: char| c.is_ascii_punctuation())
        || ["disabled", "inactive", "unused"].iter().any(|word| lower.contains(word))
}

/// Whether a member of `mcpServers` is no server, but a remark or a group of parked servers.
fn is_set_aside(member: &Member) -> bool {
    let holds_servers =
        || member.value.members().iter().any(|inner| looks_like_server(inner.value));
    match member.value.is_object() {
        true => {
            is_parked(&member.name)
                && !looks_like_server(member.value)
                && (member.value.members().is_empty() || holds_servers())
        }
        false => member.name.starts_with(['$', '_', '/']),
    }
}
