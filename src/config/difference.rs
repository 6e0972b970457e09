//! The places in which two versions of a config differ.
//!
//! `fix` keeps each file as it was before and after a run. Their differences tell whether an entry
//! still holds the run's edit, and what `--undo` has to take back once the file has changed again.

use serde_json::Value;

use super::edit::{Keys, find};
use super::{Json, syntax};
use crate::base::text;

/// Objects deeper than this are compared whole. An entry's variables lie six levels down at most.
const DEPTH: usize = 8;

/// One value that was added, removed or replaced.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub keys: Keys,
    /// How many of the keys lead to a server's entry, where the value is one or lies in one.
    entry_depth: Option<usize>,
    /// The value's JSON text in each version that has it.
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Difference {
    /// The name of the server whose entry differs.
    pub fn server(&self) -> Option<&str> {
        self.keys.get(self.entry_depth?.checked_sub(1)?).map(String::as_str)
    }

    /// Whether a server's entry, as it is now, has the later value.
    pub fn is_held_by(&self, entry: Json) -> bool {
        let inside = &self.keys[self.entry_depth.unwrap_or(self.keys.len())..];
        is_same(find(entry, inside).map(Json::raw), self.after.as_deref())
    }
}

/// Whether two JSON texts mean the same. A host rewrites its file in a layout of its own.
pub fn is_same(a: Option<&str>, b: Option<&str>) -> bool {
    let parsed = |text: Option<&str>| text?.parse::<Value>().ok();
    a == b || parsed(a).is_some_and(|a| Some(a) == parsed(b))
}

/// The differences between two texts. An earlier one that is no JSON counts as it was once mended.
pub fn between(before: &str, after: &str) -> Vec<Difference> {
    let before =
        syntax::mended(if before.trim().is_empty() { "{}" } else { before }).unwrap_or_default();
    let mut found = Vec::new();
    if let (Ok(before), Ok(after)) = (Json::parse(&before), Json::parse(after)) {
        compare(Vec::new(), None, [Some(before), Some(after)], &mut found);
    }
    found
}

fn compare(
    keys: Keys,
    entry_depth: Option<usize>,
    versions: [Option<Json>; 2],
    found: &mut Vec<Difference>,
) {
    let [before, after] = versions.map(|version| version.map(Json::raw));
    if before == after {
        return;
    }
    let is_entry = entry_depth.is_none()
        && (keys.iter().nth_back(1).is_some_and(|above| above == "mcpServers")
            || versions.iter().flatten().any(|value| {
                !keys.is_empty() && value.get("command").or(value.get("url")).is_some()
            }));
    let entry_depth = entry_depth.or(is_entry.then_some(keys.len()));
    let members = versions.map(|version| version.map(Json::members).unwrap_or_default());
    // An entry, or an object in one, comes or goes as a whole, so that nobody is left with half of one.
    let is_whole = (entry_depth.is_some() && versions.iter().any(Option::is_none))
        || versions.iter().flatten().any(|value| !value.is_object())
        || members.iter().all(Vec::is_empty)
        || keys.len() == DEPTH;
    if is_whole {
        let [before, after] = [before, after].map(|text| text.map(str::to_owned));
        return found.push(Difference { keys, entry_depth, before, after });
    }
    let by_name = members.each_ref().map(|members| {
        members
            .iter()
            .map(|member| (&member.name, member.value))
            .collect::<std::collections::BTreeMap<_, _>>()
    });
    for name in text::distinct(members.iter().flatten().map(|member| &member.name)) {
        let inner = by_name.each_ref().map(|members| members.get(name).copied());
        compare([&keys[..], std::slice::from_ref(name)].concat(), entry_depth, inner, found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(before: &str, after: &str) -> Vec<String> {
        let describe =
            |it: Difference| format!("{} of {}", it.keys.join("/"), it.server().unwrap_or("none"));
        between(before, after).into_iter().map(describe).collect()
    }

    #[test]
    fn a_new_entry_is_one_difference_and_a_changed_one_has_one_for_each_value() {
        let old = r#"{"mcpServers": {"a": {"command": "x y"}}}"#;
        assert_eq!(places("", old), ["mcpServers/a of a"]);
        let new = r#"{"mcpServers": {"a": {"command": "x", "args": ["y"]}}, "n": [1]}"#;
        assert_eq!(
            places(old, new),
            ["mcpServers/a/command of a", "mcpServers/a/args of a", "n of none"]
        );
    }

    #[test]
    fn a_mend_of_the_syntax_is_no_difference() {
        assert_eq!(places(r#"{"a": 1,}"#, r#"{"a": 1}"#), [""; 0]);
    }
}
