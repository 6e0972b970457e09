//! Finds the values to hide in a variable, a command line and a server's output.

use std::ops::Range;

use super::role::{Role, RoleReader};
use super::secret::Secret;
use super::{json, labels, looks, value};
use crate::base::text;

pub fn secrets_of_variable(name: &str, value: &str) -> Vec<Secret> {
    let place = json::place_of_setting("env", name);
    value::secrets(text::start_of(value, 1 << 14), Role::of_setting(name), Some(&place))
}

/// Returns the values to hide in a command and its arguments.
pub fn secrets_of_command(words: &[String]) -> Vec<Secret> {
    let mut roles = RoleReader::default();
    let of_word = |(index, word): (usize, &String)| {
        let place = index.checked_sub(1).map(|index| format!("args.{index}"));
        value::secrets(word, roles.read(word), place.as_deref())
    };
    words.iter().enumerate().flat_map(of_word).collect()
}

/// Returns the labelled values in a log's lines that must be remembered as secrets: those whose label is
/// on an earlier line, those that span lines, and those distinctive enough to search for elsewhere.
pub fn secrets_of_lines(lines: &str) -> Vec<Secret> {
    let is_worth_learning = |range: &Range<usize>| {
        let before = lines[..range.start].rsplit('\n').next().unwrap_or_default();
        !before.contains(char::is_alphanumeric)
            || lines[range.clone()].contains('\n')
            || looks::is_distinctive(&lines[range.clone()])
    };
    let values = labels::values(lines).into_iter().filter(is_worth_learning);
    let pieces = values.flat_map(|range| lines[range].lines());
    pieces.map(|piece| Secret::credential(piece.trim_matches([' ', '\t', '\'', '"']))).collect()
}
