//! Servers that the user has set up, but not for Claude Code in this folder.

use super::Declared;
use crate::base::Certainty;
use crate::config::{Document, Flaw, FlawKind, Json, Owner, Remedy, edit};

impl Declared {
    /// Notes the servers under the keys `from` as a fault, if `here` has no server at all, or if
    /// one of them is the wanted one. Beside other servers, they may be meant for just where they are.
    pub fn add_elsewhere(
        &mut self,
        here: &Declared,
        document: &Document,
        from: Vec<String>,
        owner: &Owner,
        kind: impl FnOnce(Vec<String>) -> FlawKind,
    ) {
        let Some(map) = Json::parse(&document.text).ok().and_then(|root| edit::find(root, &from))
        else {
            return;
        };
        let is_lacking = |name: &str| {
            let is_new = here.servers.iter().chain(&self.servers).all(|it| it.name != name);
            is_new
                && self
                    .wanted
                    .as_ref()
                    .map_or(here.servers.is_empty(), |wanted| wanted.eq_ignore_ascii_case(name))
        };
        let mut entries = map.members();
        entries.retain(|entry| entry.value.is_object() && is_lacking(&entry.name));
        let Some(first) = entries.first() else { return };
        let names: Vec<String> = entries.iter().map(|entry| entry.name.clone()).collect();
        let flaw = document
            .flaw(first.key.span().start, kind(names.clone()))
            .mended_by(Remedy::Copy { from, names });
        let doubtful = Flaw { certainty: Certainty::Likely, ..flaw };
        self.add_unread_entries(document, entries, owner, doubtful);
    }
}
