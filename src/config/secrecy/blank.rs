//! Blanks: the placeholders, such as `<your token>`, that an example has where a user's value belongs.

use std::ops::Range;

use super::looks::looks_generated;
use super::names::{is_address, is_credential};
use crate::base::text::pattern;

pattern!(OWN = r"<(?:your|copy) [a-zA-Z' ]{1,40}>");

/// Whether a value is an example's blank, such as `<your token>` or `REPLACE_WITH_KEY`.
pub fn is_blank(value: &str) -> bool {
    pattern!(
        BLANK = r"(?ix-u) ^ (?: (?: bearer | basic | token ) \x20 )? (?<blank>
          < [a-z][a-z0-9_.:/'\x20-]{2,80} >
          | (?: [a-z]{2,4} [_-] )? (?: your | replace | insert | paste | enter ) (?: [_\x20-] (?: [a-z]{1,14} | [0-9]{1,3} [a-z]? ) ){1,7}
          | changeme | x{4,} ) $"
    );
    const ASKING: &[&str] = &[
        "your", "my", "here", "me", "this", "changeme", "redacted", "removed", "hidden", "value",
        "name", "user", "username", "email", "id", "path",
    ];
    // The form alone is not enough: some people put their real password between the brackets, and
    // `insert-only` is a setting.
    let asks = |blank: &str| {
        let words = || blank.split(|c: char| !c.is_ascii_alphanumeric());
        let is_asking = |word: &str| {
            let is_name = !word.contains(|c: char| c.is_ascii_digit())
                && (is_credential(word) || is_address(word));
            is_name || ASKING.contains(&word.to_ascii_lowercase().as_str())
        };
        (blank.starts_with(['x', 'X']) || words().any(is_asking)) && !words().any(looks_generated)
    };
    BLANK.captures(value).is_some_and(|found| asks(&found["blank"]))
}

/// Finds the blanks that mcpwhy's own fixes print, such as `<your token>`, in a value.
pub fn own_blanks(value: &str) -> impl Iterator<Item = Range<usize>> {
    value
        .contains('<')
        .then(|| OWN.find_iter(value))
        .into_iter()
        .flatten()
        .map(|blank| blank.range())
}

pub fn holds_blank(value: &str) -> bool {
    is_blank(value) || own_blanks(value).next().is_some()
}
