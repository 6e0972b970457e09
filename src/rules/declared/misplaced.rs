//! Servers that stand where their host does not read them.

use std::collections::HashSet;

use super::{Declared, is_misspelt_key, is_parked, looks_like_server, moved_inside};
use crate::base::Certainty;
use crate::base::{App, limits};
use crate::config::{Destination, Document, Flaw, Json, Member, Owner, Remedy, Scope};
use crate::config::{FlawKind, ProperFile};

impl Declared {
    /// Adds the servers of an earlier `mcpServers` among `overridden`, which `map` replaces whole.
    pub fn add_overridden(
        &mut self,
        document: &Document,
        map: Json,
        overridden: &[Member],
        owner: &Owner,
    ) {
        let earlier: Vec<&Member> =
            overridden.iter().filter(|member| member.name == "mcpServers").collect();
        let Some(first) = earlier.last() else { return };
        let kept: HashSet<String> = map.members().into_iter().map(|member| member.name).collect();
        let mut lost: Vec<Member> =
            earlier.iter().flat_map(|block| block.value.members()).collect();
        lost.retain(|entry| !kept.contains(&entry.name));
        if !lost.is_empty() {
            self.add_unread_entries(
                document,
                lost,
                owner,
                document.flaw(first.key.span().start, FlawKind::ServersKeyTwice),
            );
        }
    }

    /// Adds the servers that stand beside `mcpServers`: at the top, or under another editor's key.
    pub fn add_strays(&mut self, document: &Document, top: &[Member], owner: &Owner) {
        let doubtful = |flaw| Flaw { certainty: Certainty::Likely, ..flaw };
        let is_server = |member: &&Member| {
            member.value.text("command").is_some()
                && !member.name.ends_with("Config")
                && !is_parked(&member.name)
        };
        if let Some(stray) = top.iter().filter(|_| owner.scope == Scope::Desktop).find(is_server) {
            let flaw = document
                .flaw(stray.key.span().start, FlawKind::ServerOutsideServers)
                .mended_by(moved_inside(std::slice::from_ref(stray)));
            self.add_unread_entries(document, [stray.clone()], owner, doubtful(flaw));
        }
        for key in top.iter().filter(|key| key.name != "mcpServers" && is_misspelt_key(key)) {
            // One file may serve two editors, with the same servers under each one's key.
            let mut lost = key.value.members();
            lost.retain(|entry| {
                looks_like_server(entry.value)
                    && self.servers.iter().all(|it| it.name != entry.name)
            });
            if !lost.is_empty() {
                let names = lost.iter().map(|entry| entry.name.clone()).collect();
                let remedy =
                    Remedy::Move { from: vec![key.name.clone()], names, to: Destination::SameFile };
                let flaw = document
                    .flaw(
                        key.key.span().start,
                        FlawKind::ServersUnderSecondKey { key: key.name.clone() },
                    )
                    .mended_by(remedy);
                self.add_unread_entries(document, lost, owner, doubtful(flaw));
            }
        }
    }

    /// Adds a server that was pasted inside another's entry, where no host looks for one.
    pub(super) fn add_nested(&mut self, document: &Document, entries: &[Member], owner: &Owner) {
        const SYSTEMS: &[&str] = &["windows", "win32", "darwin", "macos", "osx", "linux"];
        let is_server = |inner: &Member| {
            looks_like_server(inner.value)
                && inner.value.get("args").or(inner.value.get("url")).is_some()
                && !SYSTEMS.contains(&inner.name.as_str())
                && inner.name != "transport"
                && !is_parked(&inner.name)
        };
        let outer =
            entries.iter().take(limits::SERVERS).filter(|entry| looks_like_server(entry.value));
        let mut nested = outer
            .filter_map(|entry| Some((entry, entry.value.members().into_iter().find(is_server)?)));
        if let Some((entry, inner)) = nested.next() {
            let flaw = Flaw {
                certainty: Certainty::Likely,
                remedy: Remedy::out_of_entry(&entry.name, vec![inner.name.clone()], owner.scope),
                ..document.flaw(inner.key.span().start, FlawKind::ServerInsideEntry)
            };
            self.add_unread_entries(document, [inner], owner, flaw);
        }
    }

    /// Adds the servers of a file that its host never opens, if it has any.
    pub fn add_misplaced(
        &mut self,
        document: &Document,
        owner: &Owner,
        certainty: Certainty,
        proper: ProperFile,
        to: Option<Destination>,
    ) {
        let Some(map) = Json::parse(&document.text).ok().and_then(|root| root.member("mcpServers"))
        else {
            return;
        };
        let mut entries = map.value.members();
        entries.retain(|entry| self.servers.iter().all(|server| server.name != entry.name));
        if !entries.is_empty() {
            let kind = FlawKind::UnreadFile { app: owner.app.unwrap_or(App::ClaudeCode), proper };
            let names = entries.iter().map(|entry| entry.name.clone()).collect();
            let remedy = to.map(|to| Remedy::Move { from: vec![map.name.clone()], names, to });
            let flaw = Flaw { certainty, remedy, ..document.flaw(map.key.span().start, kind) };
            self.add_unread_entries(document, entries, owner, flaw);
        }
    }
}
