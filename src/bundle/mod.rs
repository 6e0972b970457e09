//! The zip that a user sends to support. `docs/support.md` describes its format.
//!
//! It holds the lines and entries that a diagnosis rests on, so its reader judges them afresh. Users keep
//! bundles, so every later release must read the types here as they are written now.

mod read;
mod write;

use chrono::NaiveDateTime;
pub use read::Contents;
use serde::{Deserialize, Serialize};
pub use write::pack;

use crate::case::{Facts, Tally};
use crate::config::{Flaw, Owner, Spot, Standing};
use crate::hosts::Environment;
use crate::inventory::DesktopConfig;
use crate::locate::Place;
use crate::source::Unread;

const VERSION: u32 = 1;
/// How the bundle's text members start, by which they are known wherever they are unpacked.
const LOG_OPENING: &str = "# mcpwhy log excerpt ";
const REPORT_OPENING: &str = "# mcpwhy report";

/// `manifest.json`.
#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    mcpwhy_bundle: u32,
    written_by: String,
    written_at: NaiveDateTime,
    machine: Facts,
    desktop_version: Option<String>,
    environment: Option<Environment>,
    desktop_config: Option<DesktopConfig>,
    connector_references: Vec<String>,
    too_many_servers: bool,
    tallies: Vec<Tally>,
    places: Vec<Place>,
    unread: Vec<Unread>,
}

/// `configs.json`.
#[derive(Debug, Serialize, Deserialize)]
struct Configs {
    mcpwhy_configs: u32,
    files_read: usize,
    servers: Vec<StoredServer>,
    flaws: Vec<(Owner, Flaw)>,
    rejected: Vec<(String, Spot)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredServer {
    name: String,
    file: String,
    line: usize,
    column: usize,
    owner: Owner,
    /// Decided where the bundle was made, since the settings that decide it stay there.
    standing: Standing,
    /// The entry's own flaw counts. It does not where its whole file goes unread.
    is_judged: bool,
    /// The entry's lines, masked.
    entry: Vec<String>,
}

/// The first line of a member of `logs/`. Each further line is an entry: its line number, time, launcher,
/// channel, server and text, with tabs between them.
#[derive(Debug, Serialize, Deserialize)]
struct LogHeader {
    version: u32,
    file: String,
    project: Option<String>,
    is_short: bool,
    is_paste: bool,
}
