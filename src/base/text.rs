//! Small helpers for the words in names and messages.

use std::borrow::Cow;
use std::ops::Range;

/// Declares a regular expression that is compiled on first use, so that a run pays only for those it needs.
macro_rules! pattern {
    ($name:ident = $source:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($source).expect("patterns in the source are valid")
        });
    };
}
pub(crate) use pattern;

/// `a`, `a and b`, `a, b and c`.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// `1 log`, `2 logs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The longest start of `text` that fits in `bytes`.
pub fn start_of(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// Like [`start_of`], but never ends inside a word: half a secret could no longer be recognised and masked.
pub fn whole_words(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let start = start_of(text, bytes);
    start.trim_end_matches(|c: char| c.is_ascii_graphic() && c != ',' && c != '"')
}

/// The items in their first order, without repeats.
pub fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// Whether a terminal would act on a character, or would show text around it out of order.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Removes colour and cursor codes. Any other escape stays, since removing it would take the characters
/// after it too, and a secret that lacks its start would not be recognised.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    pattern!(CODE = r"\x1b\[[0-9;?]*[A-Khlm]");
    if memchr::memchr(0x1b, text.as_bytes()).is_some() {
        CODE.replace_all(text, "")
    } else {
        text.into()
    }
}

/// Makes text safe to print on one line: white space becomes a space, and an unprintable character `?`.
pub fn printable(text: &str) -> String {
    let plain = |c: char| {
        if c.is_ascii_whitespace() {
            ' '
        } else if is_unprintable(c) {
            '?'
        } else {
            c
        }
    };
    text.chars().map(plain).collect()
}

/// Returns the byte range of `part` in `text`. `part` must be a slice of `text`.
pub fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// `1st`, `2nd`, `11th`.
pub fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// The start of a text, with dots where it is cut. Mask a text first, because half of a secret is no
/// longer recognised.
pub fn shortened(text: &str, limit: usize) -> String {
    let start = start_of(text, limit);
    if start.len() < text.len() { format!("{start}...") } else { text.to_owned() }
}

/// Returns, for each of two texts, the whole lines from their first difference to their last.
pub fn differing_lines(old: &str, new: &str) -> [Range<usize>; 2] {
    let length_of_same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let lines = |text| str::split_inclusive(text, '\n');
    let start: usize = lines(old).zip(lines(new)).map_while(length_of_same).sum();
    let from_the_end = lines(&old[start..]).rev().zip(lines(&new[start..]).rev());
    let after: usize = from_the_end.map_while(length_of_same).sum();
    [start..old.len() - after, start..new.len() - after]
}

/// The `count` names that are most like `wanted`, the nearest first.
pub fn nearest<T: AsRef<str>>(mut names: Vec<T>, wanted: &str, count: usize) -> Vec<T> {
    /// The time of a comparison grows with both lengths, and `wanted` may be anybody's text.
    const COMPARED_BYTES: usize = 100;
    names.sort_by_cached_key(|name| {
        strsim::damerau_levenshtein(name.as_ref(), start_of(wanted, COMPARED_BYTES))
    });
    names.truncate(count);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_between_the_first_difference_and_the_last_differ() {
        assert_eq!(differing_lines("a\nb\nc\nd\ne", "a\nB\nc\nDD\ne"), [2..8, 2..9]);
        assert_eq!(differing_lines("a\na\n", "a\na\na\n"), [4..4, 4..6]);
        assert_eq!(differing_lines("same", "same"), [4..4, 4..4]);
    }

    #[test]
    fn a_cut_drops_the_word_that_it_would_split() {
        assert_eq!(whole_words("token abcdefgh", 10), "token ");
        assert_eq!(whole_words("認証に失敗", 7), "認証");
    }
}
