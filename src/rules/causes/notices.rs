//! Reads the hosts' own statements. White space is ignored, since pastes are wrapped at any point.

use std::cell::RefCell;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use super::matcher::{MAX_NAMES, READ_BYTES};
use super::memo::Memo;
use super::shared::SHARED;
use super::{Cause, Clue, Details, Flag, Wording};
use crate::base::text;

/// A regular expression in which spaces do not count.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Expression {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Expression {
    fn regex(&self) -> &Regex {
        let compile = || RegexBuilder::new(&self.source).ignore_whitespace(true).build();
        self.compiled.get_or_init(|| compile().expect("a test compiles every notice"))
    }
}

fn notices() -> impl Iterator<Item = (Cause, &'static Wording)> {
    let of_cause = |&cause: &Cause| cause.file().notices.iter().map(move |notice| (cause, notice));
    // A run that finds no fault never parses the other files.
    static CAUSES: LazyLock<Vec<Cause>> = LazyLock::new(|| {
        SHARED
            .precedence
            .iter()
            .copied()
            .filter(|cause| cause.source().contains("[[notice]]"))
            .collect()
    });
    CAUSES.iter().flat_map(of_cause)
}

/// Declares a search for any of some phrases, which is built on first use.
macro_rules! phrases {
    ($name:ident = $list:expr) => {
        static $name: std::sync::LazyLock<aho_corasick::AhoCorasick> =
            std::sync::LazyLock::new(|| $crate::rules::causes::search_for($list));
    };
}
pub(crate) use phrases;

/// The quick test that a line of a host's own log must pass before it is decoded.
pub fn may_be_notice(text: &[u8]) -> bool {
    phrases!(ANCHORS = notices().flat_map(|(_, notice)| &notice.anchors));
    ANCHORS.is_match(text)
}

/// A leftmost match kind lets aho-corasick use its SIMD search, which holds up to 64 literals.
pub fn search_for(literals: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals);
    search.expect("a few dozen literals fit")
}

fn anchors_of_claude_code() -> impl Iterator<Item = &'static str> {
    let own = notices().filter(|(_, notice)| notice.has(Flag::ClaudeCode));
    text::distinct(own.flat_map(|(_, notice)| &notice.anchors).map(String::as_str)).into_iter()
}

pub fn may_be_notice_of_claude_code(text: &[u8]) -> bool {
    phrases!(ANCHORS = anchors_of_claude_code());
    ANCHORS.is_match(text)
}

pub fn read_notice(text: &str) -> Option<Clue> {
    thread_local!(static RECENT: RefCell<Memo<Option<Clue>>> = RefCell::default());
    let text = text::start_of(text, 4 * READ_BYTES);
    may_be_notice(text.as_bytes()).then_some(())?;
    RECENT.with_borrow_mut(|recent| recent.get(text, || best_notice(text)))
}

fn best_notice(text: &str) -> Option<Clue> {
    let (mut squeezed, mut origins) =
        (String::with_capacity(text.len()), Vec::with_capacity(text.len()));
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        squeezed.push(c);
        origins.extend(at..at + c.len_utf8());
    }
    let original = |found: &Captures, group: &str| {
        let part = found.name(group).filter(|part| !part.is_empty())?;
        text.get(origins[part.start()]..=origins[part.end() - 1])
    };
    notices().find_map(|(cause, wording)| {
        wording.anchors.iter().find(|anchor| text.contains(*anchor))?;
        let found = wording.regex.as_ref()?.regex().captures(&squeezed)?;
        if wording.unless.iter().any(|veto| veto.regex().is_match(&text.to_lowercase())) {
            return None;
        }
        let names = found.name("names").map(|list| name_list(list.as_str(), wording));
        if names.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let several = original(&found, "servers").into_iter().flat_map(|list| list.split(','));
        let servers = original(&found, "server")
            .into_iter()
            .chain(several.map(|s| s.trim_matches([' ', '\'', '"'])));
        Some(Clue {
            cause,
            details: Details::new(),
            wording,
            names: names.unwrap_or_default(),
            plugin: original(&found, "plugin").map(str::to_owned),
            servers: servers.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            is_below_error_level: false,
        })
    })
}

/// The names in `A,env:B`. Anything else in the list is a shell's own syntax, which the host misread.
fn name_list(list: &str, wording: &Wording) -> Vec<String> {
    let options = wording.has(Flag::Options);
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || (options && c == '-'))
    };
    let bare = list
        .split(',')
        .map(|name| name.rsplit(':').next().unwrap_or(name).trim_start_matches("user_config."));
    let prefix = if options { "user_config." } else { "" };
    text::distinct(bare.filter(is_name))
        .into_iter()
        .take(MAX_NAMES)
        .map(|name| format!("{prefix}{name}"))
        .collect()
}
