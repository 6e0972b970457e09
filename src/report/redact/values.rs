//! The known values, sorted by where each is hidden. A credential is hidden everywhere. Any other
//! value is hidden only in its own server's lines, since in another's it is an ordinary word.

use std::collections::BTreeMap;

use crate::config::secrecy::{Known, Occurrence, Secret};
use crate::rules::hosts::claude_code::slug;

#[derive(Debug, Default)]
pub struct KnownValues {
    everywhere: Known,
    /// The values of each server whose entry is known, keyed by the slug of each of its names.
    by_server: BTreeMap<String, Known>,
    /// The values of all servers together, for a line whose server has no known entry.
    of_any_server: Known,
}

impl KnownValues {
    /// Each item of `servers` lists the names of one server whose entry is known.
    pub fn new(
        secrets: Vec<Secret>,
        servers: impl IntoIterator<Item = Vec<String>>,
    ) -> KnownValues {
        let (narrow, everywhere): (Vec<Secret>, Vec<Secret>) =
            secrets.into_iter().partition(|secret| secret.server.is_some());
        let mut by_server: BTreeMap<String, Vec<Secret>> = BTreeMap::new();
        for names in servers {
            let own = narrow.iter().filter(|secret| {
                secret.server.as_ref().is_some_and(|server| names.contains(server))
            });
            names.iter().for_each(|name| {
                by_server.entry(slug(name)).or_default().extend(own.clone().cloned())
            });
        }
        KnownValues {
            everywhere: Known::new(everywhere),
            by_server: by_server
                .into_iter()
                .map(|(name, secrets)| (name, Known::new(secrets)))
                .collect(),
            of_any_server: Known::new(narrow),
        }
    }

    /// The values that are hidden in every text.
    pub fn find(&self, text: &str) -> Vec<Occurrence<'_>> {
        self.everywhere.find(text)
    }

    /// All the values that are hidden in a line of this server.
    pub fn find_in_line(&self, text: &str, server: Option<&str>) -> Vec<Occurrence<'_>> {
        let own = server.and_then(|name| self.by_server.get(&slug(name)));
        [self.find(text), own.unwrap_or(&self.of_any_server).find(text)].concat()
    }
}
