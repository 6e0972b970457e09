//! Reads a bundle's members, in a zip or unpacked.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::configs::Configs;
use super::excerpts::{self, RowId};
use super::history::History;
use super::manifest::Manifest;
use super::{LOG_OPENING, REPORT_OPENING, VERSION, version_1};
use crate::base::Omission;
use crate::base::Unread;
use crate::collect::Case;
use crate::config::Document;
use crate::scan::{Line, Summary, Unreadable};

#[derive(Debug, Default)]
pub struct BundleParts {
    manifests: Vec<Manifest>,
    configs: Vec<Configs>,
    reports: Vec<String>,
    /// Histories and rows are keyed by their bundle's path, since a ticket can hold several bundles.
    histories: Vec<(PathBuf, History)>,
    rows: BTreeMap<PathBuf, BTreeMap<RowId, Line>>,
}

/// The first key of a JSON object, and the number that it holds.
fn first_member(text: &str) -> Option<(&str, u32)> {
    let (key, rest) =
        text.trim_start().strip_prefix('{')?.trim_start().strip_prefix('"')?.split_once("\":")?;
    let number = rest.trim_start().split([',', '}']).next()?;
    Some((key, number.trim_end().parse().ok()?))
}

impl BundleParts {
    /// Whether a file that starts with `opening` was written by mcpwhy. Its reports quote logs, and must
    /// not be read as logs.
    pub fn is_member(opening: &str) -> bool {
        let is_json = first_member(opening).is_some_and(|(key, _)| {
            matches!(key, "mcpwhy_bundle" | "mcpwhy_configs" | "mcpwhy_history")
                || (key == "schema" && opening.contains("\"verdict\""))
        });
        is_json || opening.starts_with(LOG_OPENING) || opening.starts_with(REPORT_OPENING)
    }

    pub fn read_member(&mut self, document: &Document, logs: &mut Summary) -> io::Result<()> {
        let text = &document.text;
        match first_member(text) {
            Some(("mcpwhy_bundle", version)) => self.manifests.push(parse(text, version)?),
            Some(("mcpwhy_configs", version)) => self.configs.push(parse(text, version)?),
            Some(("mcpwhy_history", version)) => {
                self.histories.push((root(&document.file), parse(text, version)?))
            }
            _ => match text.strip_prefix(LOG_OPENING) {
                Some(excerpt) => self.read_excerpt(&document.file, excerpt, logs)?,
                None => self.reports.push(document.file.clone()),
            },
        }
        Ok(())
    }

    fn read_excerpt(&mut self, member: &str, text: &str, logs: &mut Summary) -> io::Result<()> {
        let mut rows = text.lines();
        let header = rows.next().unwrap_or_default();
        match first_member(header).map_or(VERSION, |(_, version)| version) {
            1 => logs.merge(version_1::read(parse(header, 1)?, rows)),
            version => {
                let (file, lines) = excerpts::read(parse(header, version)?, rows);
                logs.files.push(file);
                self.rows.entry(root(member)).or_default().extend(lines);
            }
        }
        Ok(())
    }

    pub fn append(&mut self, mut other: BundleParts) {
        self.manifests.append(&mut other.manifests);
        self.configs.append(&mut other.configs);
        self.reports.append(&mut other.reports);
        self.histories.append(&mut other.histories);
        for (root, rows) in other.rows {
            self.rows.entry(root).or_default().extend(rows);
        }
    }

    /// Adds to a case what its bundle knew of the machine that it was made on.
    pub fn restore(mut self, case: &mut Case) {
        for (root, history) in self.histories {
            case.logs.merge(history.restore(&self.rows.remove(&root).unwrap_or_default()));
        }
        let reason = Omission::BundleWithoutHistory;
        case.unread.extend(
            self.rows
                .keys()
                .map(|root| Unread::partly(&root.join("logs").to_string_lossy(), reason)),
        );
        match self.manifests.into_iter().max_by_key(|manifest| manifest.written_at) {
            Some(manifest) => manifest.restore(case),
            None => {
                let reason = Omission::OwnReport;
                case.unread.extend(self.reports.iter().map(|file| Unread::partly(file, reason)));
            }
        }
        self.configs.into_iter().for_each(|configs| configs.restore(case));
    }
}

fn parse<T: DeserializeOwned>(text: &str, version: u32) -> io::Result<T> {
    if version > VERSION {
        return Err(Unreadable::NewerBundle(version).into());
    }
    serde_json::from_str(text).map_err(|_| Unreadable::DamagedBundle.into())
}

/// The zip or the folder that a member is in.
fn root(member: &str) -> PathBuf {
    let folder = Path::new(member).parent().unwrap_or(Path::new(""));
    folder.parent().filter(|_| folder.ends_with("logs")).unwrap_or(folder).to_owned()
}
