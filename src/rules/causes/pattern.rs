//! A pattern: a short regular expression in lower case, with `<list>` for any word of a list and
//! `{detail}` for something to capture.

use std::cmp::Reverse;
use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use super::shared::words;

/// What a pattern may capture: its name there, the group that it fills, and what it matches.
const CAPTURES: &[(&str, &str, &str)] = &[
    ("{variable}", "variable", r"[a-z][a-z0-9_]+(?:\.[a-z0-9_]+)?"),
    ("{program}", "program", r#"[^ '"`:;,()\\/]+"#),
    ("{runtime}", "program", "<runtime>"),
    ("{path}", "path", r#"[^'"`]+"#),
    ("{full_path}", "path", r#"(?:[a-z]:|[^ '"`:@/\\]*[.~$}%])?[/\\][^'"`]*"#),
    ("{script}", "path", r#"[^'"`]+\.(?:py|[cm]?[jt]s)"#),
    ("{module}", "module", r#"[^ '"`,;()]+"#),
    ("{package}", "package", r#"[^ '"`,;()]*[^ '"`,;().]"#),
    ("{version}", "version", r"[0-9]+(?:[.-][0-9]+)*"),
    ("{flag}", "flag", r"-[a-z0-9-]+"),
    ("{tool}", "tool", r#"[^'"]+"#),
    ("{url}", "url", r"https?://[^ ]+"),
    ("{address}", "address", r"(?:\[[0-9a-f:]+\]|::1|[a-z0-9.-]*[a-z0-9])(?::[0-9]{2,5})?"),
    ("{hostname}", "hostname", r"[a-z0-9_.-]*[a-z0-9]"),
    ("{cache}", "cache", "[0-9a-f]{16}"),
    ("{transport}", "transport", "http|sse"),
    ("{port}", "port", "[0-9]{2,5}"),
];

/// Literals of which a text must hold one.
pub type Part = Vec<String>;

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    pub source: String,
    /// A run pays only for the expressions whose parts it meets.
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            // ASCII classes compile many times faster than Unicode ones.
            let ascii = [
                (r"\b", r"(?-u:\b)"),
                (r"\d", "[0-9]"),
                (r"\w", "[0-9a-z_]"),
                (r"\W", "[^0-9a-z_]"),
                (r"\s", r"[ \t]"),
            ];
            let mut source =
                ascii.iter().fold(self.source.clone(), |text, (from, to)| text.replace(from, to));
            for (name, group, expression) in CAPTURES {
                source = source.replace(name, &format!("(?P<{group}>{expression})"));
            }
            for (name, list) in words() {
                let mark = format!("<{name}>");
                let is_list = |&(at, _): &(usize, &str)| !source[..at].ends_with("?P");
                let places: Vec<usize> =
                    source.rmatch_indices(&mark).filter(is_list).map(|(at, _)| at).collect();
                for at in places {
                    let choices: Vec<String> =
                        list.iter().map(|word| regex::escape(word)).collect();
                    source
                        .replace_range(at..at + mark.len(), &format!("(?:{})", choices.join("|")));
                }
            }
            Regex::new(&source).expect("a test compiles every pattern")
        })
    }

    /// Whether it is plain text, which its one part decides.
    pub fn is_literal(&self) -> bool {
        !self.source.contains(['\\', '(', '[', '{', '<', '.', '*', '+', '?', '^', '$', '|'])
    }

    /// The parts that every match holds, the most telling first. One that is in most texts is left out.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = required_parts(&self.source);
        parts.sort_by_cached_key(|part| Reverse(worth(part)));
        let is_rare = |literal: &String| literal.len() > 2 || literal.contains(['%', '$', '`']);
        let is_useful = |(rank, part): &(usize, Part)| {
            (*rank == 0 && shortest(part) > 1) || part.iter().all(is_rare)
        };
        parts.into_iter().enumerate().filter(is_useful).map(|(_, part)| part).collect()
    }
}

fn shortest(part: &Part) -> usize {
    part.iter().map(String::len).min().unwrap_or(0)
}

/// How seldom a text holds a part by chance. Some word of a long list is in most lines.
fn worth(part: &Part) -> (bool, usize) {
    (shortest(part) > 1, shortest(part).min(12) * if part.len() > 6 { 1 } else { 4 })
}

/// The parts of an expression that are literals or choices of literals, and that must occur.
fn required_parts(source: &str) -> Vec<Part> {
    match branches(source)[..] {
        [only] => parts_of_branch(only),
        ref several => vec![one_part_of_each(several)],
    }
}

/// Splits an expression at each `|` that is outside every group.
fn branches(source: &str) -> Vec<&str> {
    let (mut branches, mut start, mut at) = (Vec::new(), 0, 0);
    while at < source.len() {
        if source[at..].starts_with('|') {
            branches.push(&source[start..at]);
            start = at + 1;
        }
        at += atom_length(&source[at..]);
    }
    branches.push(&source[start..]);
    branches
}

/// A text that matches any of the branches holds the most telling part of that branch.
fn one_part_of_each(branches: &[&str]) -> Part {
    let most_telling = |branch: &&str| parts_of_branch(branch).into_iter().max_by_key(worth);
    branches.iter().filter_map(most_telling).flatten().collect()
}

fn parts_of_branch(source: &str) -> Vec<Part> {
    let (mut parts, mut run, mut rest) = (Vec::new(), String::new(), source);
    while !rest.is_empty() {
        let (atom, after) = rest.split_at(atom_length(rest));
        let is_repeat =
            |text: &str| text.starts_with('{') && text[1..].starts_with(char::is_numeric);
        let is_optional = after.starts_with(['?', '*']) || is_repeat(after);
        match literal(atom).filter(|_| !is_optional) {
            Some(character) => run.push(character),
            None => {
                parts.push(vec![std::mem::take(&mut run)]);
                parts.extend(choices(atom).filter(|_| !is_optional));
            }
        }
        rest = after;
    }
    parts.push(vec![run]);
    parts
}

/// The length of the character, escape, class, group, list or capture that `text` starts with.
fn atom_length(text: &str) -> usize {
    let first = |text: &str| text.chars().next().map_or(0, char::len_utf8);
    let close = match text.as_bytes()[0] {
        b'\\' => return 1 + first(&text[1..]),
        b'(' => ')',
        b'[' => ']',
        b'{' => '}',
        b'<' if text[1..].split_once('>').is_some_and(|(name, _)| words().contains_key(name)) => {
            '>'
        }
        _ => return first(text),
    };
    let mut at = 1;
    while at < text.len() && !text[at..].starts_with(close) {
        let nests = close == ')' || text[at..].starts_with('\\');
        at += if nests { atom_length(&text[at..]) } else { first(&text[at..]) };
    }
    (at + 1).min(text.len())
}

fn literal(atom: &str) -> Option<char> {
    let mut characters = atom.chars();
    match [characters.next(), characters.next(), characters.next()] {
        [Some(character), None, _] if !".*+?^$|".contains(character) => Some(character),
        [Some('\\'), Some(mark), None] if mark.is_ascii_punctuation() => Some(mark),
        _ => None,
    }
}

/// The words of a list, or the most telling part of each branch of a group.
fn choices(atom: &str) -> Option<Part> {
    if let Some(inside) = atom.strip_prefix("(?:").and_then(|rest| rest.strip_suffix(')')) {
        return Some(one_part_of_each(&branches(inside)));
    }
    let list = atom.strip_prefix(['<', '{'])?.trim_end_matches(['>', '}']);
    words().get(list).filter(|_| atom != "{variable}").cloned()
}

impl Ord for Pattern {
    fn cmp(&self, other: &Pattern) -> std::cmp::Ordering {
        self.source.cmp(&other.source)
    }
}

impl PartialOrd for Pattern {
    fn partial_cmp(&self, other: &Pattern) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}
