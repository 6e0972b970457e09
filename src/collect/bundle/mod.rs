//! The zip that a user sends to support. `docs/support.md` describes its format.
//!
//! Users keep bundles, so the types of `manifest`, `configs`, `history` and `excerpts` are the format
//! itself. They share no type with the rest of the code, and no field of theirs may change.

pub mod configs;
pub mod excerpts;
pub mod history;
pub mod manifest;
mod read;
mod version_1;

pub use read::BundleParts;

use crate::base::frozen_enum;
use crate::scan::Launcher;

pub const VERSION: u32 = 2;
const THIS_RELEASE: &str = concat!("mcpwhy ", env!("CARGO_PKG_VERSION"));
/// The first words of the bundle's text members, by which they are recognised wherever they are unpacked.
pub const LOG_OPENING: &str = "# mcpwhy log excerpt ";
pub const REPORT_OPENING: &str = "# mcpwhy report";

frozen_enum!(StoredLauncher for Launcher {
    Code = "code", Pool = "pool", Chat = "chat", Unknown = "unknown",
    CodeWrap = "code-wrap", Wrap = "wrap",
});

/// Converts each item, to its stored twin or from it.
fn convert<A: Into<B>, B>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}

/// A stored enum, from its word.
fn word<T: serde::de::DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_value(text.into()).ok()
}

/// Parses a line number, and caps it so that later additions cannot overflow.
fn line_number(text: &str) -> Option<u64> {
    text.parse::<u64>().ok().map(|number| number.min(1 << 60))
}
