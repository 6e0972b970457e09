//! Reads a bundle's members, in a zip or unpacked.

use std::io;

use serde::de::{DeserializeOwned, IntoDeserializer};

use super::{Configs, LOG_OPENING, LogHeader, Manifest, REPORT_OPENING, VERSION};
use crate::case::Case;
use crate::config::{Document, Json, Server, Snippet};
use crate::events::{Entry, Ledger, Summary};
use crate::source::Unread;
use crate::time::Time;

#[derive(Debug, Default)]
pub struct Contents {
    manifests: Vec<Manifest>,
    configs: Vec<Configs>,
    reports: Vec<String>,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is a damaged part of a bundle")
}

fn check_version(version: u32) -> io::Result<()> {
    let newer = format!("it is in bundle format {version}, which needs a newer mcpwhy");
    if version > VERSION { Err(io::Error::new(io::ErrorKind::Unsupported, newer)) } else { Ok(()) }
}

/// The first key of a JSON object, and the number that it holds.
fn first_member(text: &str) -> Option<(&str, u32)> {
    let (key, rest) =
        text.trim_start().strip_prefix('{')?.trim_start().strip_prefix('"')?.split_once("\":")?;
    Some((key, Json::parse_at(rest, 0)?.raw().parse().ok()?))
}

impl Contents {
    /// Whether a file that opens so was written by mcpwhy. Its reports quote logs, and are no logs themselves.
    pub fn is_member(opening: &str) -> bool {
        let is_json = first_member(opening).is_some_and(|(key, _)| {
            matches!(key, "mcpwhy_bundle" | "mcpwhy_configs")
                || (key == "schema" && opening.contains("\"verdict\""))
        });
        is_json || opening.starts_with(LOG_OPENING) || opening.starts_with(REPORT_OPENING)
    }

    pub fn read_member(&mut self, document: &Document, logs: &mut Summary) -> io::Result<()> {
        let text = &document.text;
        match first_member(text) {
            Some(("mcpwhy_bundle", version)) => self.manifests.push(parse(text, version)?),
            Some(("mcpwhy_configs", version)) => self.configs.push(parse(text, version)?),
            _ => match text.strip_prefix(LOG_OPENING) {
                Some(excerpt) => logs.merge(replay(excerpt)?),
                None => self.reports.push(document.file.clone()),
            },
        }
        Ok(())
    }

    pub fn append(&mut self, mut other: Contents) {
        self.manifests.append(&mut other.manifests);
        self.configs.append(&mut other.configs);
        self.reports.append(&mut other.reports);
    }

    /// Adds to a case what its bundle knew of the machine that it was made on.
    pub fn restore(&mut self, case: &mut Case, unread: &mut Vec<Unread>) {
        let alone = self.reports.iter().filter(|_| self.manifests.is_empty());
        unread.extend(
            alone.map(|file| Unread::partly(file, "it is a report of mcpwhy's, which holds no logs")),
        );
        if let Some(manifest) = self.manifests.drain(..).max_by_key(|manifest| manifest.written_at) {
            case.facts = manifest.machine;
            case.inventory.environment = manifest.environment;
            case.inventory.desktop_config = manifest.desktop_config;
            case.logs.references.extend(manifest.connector_references);
            case.logs.overflowed |= manifest.too_many_servers;
            (case.tallies, case.places) = (manifest.tallies, manifest.places);
            unread.extend(manifest.unread);
        }
        let declared = &mut case.inventory.declared;
        for configs in self.configs.drain(..) {
            for stored in configs.servers {
                let entry = Snippet {
                    file: stored.file,
                    line: stored.line,
                    column: stored.column,
                    text: stored.entry.join("\n"),
                };
                let file = entry.file.clone();
                match Server::parse(stored.name, entry, stored.owner, case.facts.desktop_os) {
                    Some(server) if declared.servers.iter().any(|known| known.entry == server.entry) => {}
                    Some(server) => declared.servers.push(Server {
                        standing: stored.standing,
                        flaw: server.flaw.filter(|_| stored.is_judged),
                        ..server
                    }),
                    None => unread.push(Unread::partly(&file, "an entry's copy in the bundle is damaged")),
                }
            }
            declared.flaws.extend(configs.flaws);
            case.inventory.rejected.extend(configs.rejected);
            case.inventory.files_read += configs.files_read;
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str, version: u32) -> io::Result<T> {
    check_version(version)?;
    serde_json::from_str(text).map_err(|_| damaged())
}

/// Feeds an excerpt's entries to the same reader that the whole log went through.
fn replay(excerpt: &str) -> io::Result<Summary> {
    let mut lines = excerpt.lines();
    let header = lines.next().unwrap_or_default();
    let header: LogHeader = parse(header, first_member(header).map_or(VERSION, |(_, version)| version))?;
    let mut ledger = Ledger::new(&header.file, header.project, header.is_short, header.is_paste);
    // Somebody may have deleted or edited lines before sending it.
    lines.filter_map(entry).for_each(|entry| ledger.accept(entry));
    Ok(ledger.finish())
}

fn entry(line: &str) -> Option<Entry<'_>> {
    fn word<T: DeserializeOwned>(text: &str) -> Option<T> {
        T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(text)).ok()
    }
    let [number, time, launcher, channel, server, text] =
        line.splitn(6, '\t').collect::<Vec<_>>().try_into().ok()?;
    Some(Entry {
        number: number
            .parse::<u32>()
            .map(u64::from)
            .or_else(|_| number.parse::<u64>().map(|number| number.min(1 << 60)))
            .ok()?,
        time: Time::parse(time),
        launcher: word(launcher)?,
        channel: word(channel)?,
        server: Some(server).filter(|name| !name.is_empty()),
        text: text.as_bytes(),
        tail: b"",
    })
}
