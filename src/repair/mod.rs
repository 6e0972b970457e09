//! Applies a plan's edit to the user's configs, and writes them without losing anything.
//!
//! `editor` makes the edits, `edited` holds their result in memory, where it can be judged again,
//! `backup` writes it, and `undo` takes it back.

pub mod backup;
mod change;
mod edited;
mod editor;
mod entry;
mod exposure;
pub mod guesses;
mod lock;
pub mod plugin;

pub mod undo;
mod values;

pub use edited::EditedFiles;
use edited::FileEdit;

pub use editor::{Applied, Editor, is_switched_off};
pub use values::{Doubt, ShellValue, Supplied, ValueSource, WantedValue};

use crate::correlate::Consent;

/// Why a remedy is left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Skip {
    /// Nobody gave this variable a value, or a new one.
    NoValue(String),
    /// The shell has a value for this variable, which may be meant for something else.
    DoubtfulValue(String, Doubt),
    /// What was pasted for this variable is not one whole value.
    BrokenValue(String),
    SecretInArgument,
    SecretInTeamsFile,
    /// The edit belongs in the user's own copy of a team's entry, and that copy would start unasked.
    NotApproved,
    /// Something else stands where the edit would go.
    NoPlace,
    /// A link makes the file one with this other, which has other readers.
    Linked(String),
    /// There is nobody to ask.
    NeedsConsent(Consent),
    /// The fault would still be there.
    NoEffect,
    /// With the file, and what is wrong.
    Unreadable(String, String),
}
