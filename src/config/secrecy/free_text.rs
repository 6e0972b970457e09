//! What is hidden in a log's text although no config holds it.

use std::ops::Range;

use super::{labels, looks};

/// Credentials that no config names, as far as their label or their issuer's prefix shows them.
pub fn marked_credentials(text: &str) -> Vec<Range<usize>> {
    [labels::values(text), looks::issued_tokens(text)].concat()
}

/// Finds everything to hide in free text by its label or its looks, without knowing any config's values.
pub fn suspects(text: &str) -> Vec<Range<usize>> {
    [marked_credentials(text), labels::unvetted_inputs(text), looks::generated_runs(text)].concat()
}

/// Whether a value may be a secret by its looks alone, whatever it is called.
pub fn looks_secret(value: &str) -> bool {
    let is_mixed = |word: &str| {
        word.len() >= 8 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    };
    let is_password = !looks::is_path(value)
        && !value.contains("://")
        && value.split(['.', ' ', ':']).any(is_mixed);
    is_password || !marked_credentials(value).is_empty() || !looks::generated_runs(value).is_empty()
}
