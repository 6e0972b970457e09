//! Servers that stand where their host does not read them.

use std::collections::HashSet;

use super::{
    Declared, is_misspelt_key, is_parked, looks_like_server, moved_inside, under_wrong_key,
};
use crate::base::{App, limits};
use crate::config::{Destination, Document, Flaw, Json, Member, Owner, Remedy, Scope, Weight};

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
            let problem = "has \"mcpServers\" more than once, and only the last is read";
            let mend = "Move these servers into the last \"mcpServers\", and remove this one.";
            self.add_unread_entries(
                document,
                lost,
                owner,
                document.flaw(first.key.span().start, problem, mend),
            );
        }
    }

    /// Adds the servers that stand beside `mcpServers`: at the top, or under another editor's key.
    pub(super) fn add_strays(&mut self, document: &Document, top: &[Member], owner: &Owner) {
        let doubtful = |flaw| Flaw { weight: Weight::Doubtful, ..flaw };
        let is_server = |member: &&Member| {
            member.value.text("command").is_some()
                && !member.name.ends_with("Config")
                && !is_parked(&member.name)
        };
        if let Some(stray) = top.iter().filter(|_| owner.scope == Scope::Desktop).find(is_server) {
            let (start, problem) = (stray.key.span().start, "has a server outside \"mcpServers\"");
            let flaw = document
                .flaw(start, problem, "Move it inside.")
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
                let flaw = under_wrong_key(
                    document,
                    key.key.span().start,
                    &key.name,
                    "Move them into \"mcpServers\".",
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
            let problem = "has a server inside the entry of another, where it is not read";
            let mend = "Cut this entry out, and delete the comma that parted it from its neighbour. Paste it right after \"mcpServers\": {, with a comma at its end.";
            let flaw = Flaw {
                weight: Weight::Doubtful,
                remedy: Remedy::out_of_entry(&entry.name, vec![inner.name.clone()], owner.scope),
                ..document.flaw(inner.key.span().start, problem, mend)
            };
            self.add_unread_entries(document, [inner], owner, flaw);
        }
    }

    /// Adds the servers of a file that its host never opens, if it has any.
    pub fn add_misplaced(
        &mut self,
        document: &Document,
        owner: &Owner,
        weight: Weight,
        mend: &str,
        to: Option<Destination>,
    ) {
        let Some(map) = Json::parse(&document.text).ok().and_then(|root| root.member("mcpServers"))
        else {
            return;
        };
        let mut entries = map.value.members();
        entries.retain(|entry| self.servers.iter().all(|server| server.name != entry.name));
        if !entries.is_empty() {
            let host = owner.app.unwrap_or(App::ClaudeCode).label();
            let problem = format!("holds servers, but {host} does not read them from this file");
            let names = entries.iter().map(|entry| entry.name.clone()).collect();
            let remedy = to.map(|to| Remedy::Move { from: vec![map.name.clone()], names, to });
            let flaw =
                Flaw { weight, remedy, ..document.flaw(map.key.span().start, problem, mend) };
            self.add_unread_entries(document, entries, owner, flaw);
        }
    }
}
