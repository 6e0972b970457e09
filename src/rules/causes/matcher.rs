//! Says which cause a text names, and reads the variables and the details out of it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::{Arc, LazyLock};

use super::index::Index;
use super::memo::Memo;
use super::pattern::Pattern;
use super::shared::SHARED;
use super::{Cause, DetailValue, Details, Flag, Validity, Wording};
use crate::base::text::{self, pattern};

/// A cause is named near the front of a line. Further in, it is being talked about.
pub(super) const READ_BYTES: usize = 1000;
pub(super) const MAX_NAMES: usize = 32;

/// What a text says about a cause.
#[derive(Debug, Clone)]
pub struct Clue {
    pub cause: Cause,
    pub wording: &'static Wording,
    /// The variables that it names.
    pub names: Vec<String>,
    pub details: Details,
    /// Whom it is about, where a host's notice says so.
    pub plugin: Option<String>,
    pub servers: Vec<String>,
    /// The text opens with a level below error, such as `WARN`.
    pub is_below_error_level: bool,
}

/// Where an error text stood, as far as that limits what it can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SeenIn {
    Any,
    Stderr,
    Call,
}

/// Why a failed call may be the caller's own fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    InvalidParameters,
    NotThere,
    /// A bare 404: a missing record, or a wrong base URL.
    MaybeNotThere,
}

/// The harmless texts, which have no cause and outrank all others, and then the causes' wordings.
static WORDINGS: LazyLock<Index> = LazyLock::new(|| {
    let of_cause =
        |&cause: &Cause| cause.file().wordings.iter().map(move |each| (Some(cause), each));
    let mut wordings: Vec<_> = SHARED.precedence.iter().flat_map(of_cause).collect();
    wordings.sort_by_key(|(_, wording)| Reverse(wording.confidence));
    Index::new(SHARED.harmless.iter().map(|each| (None, each)).chain(wordings))
});

macro_rules! shared_list {
    ($list:ident) => {{
        static INDEX: LazyLock<Index> = LazyLock::new(|| Index::of(&SHARED.$list));
        &*INDEX
    }};
}

pub fn is_prose(text: &str) -> bool {
    shared_list!(prose).matches(text)
}

pub fn is_closing_hint(text: &str) -> bool {
    shared_list!(closing_hint).matches(text)
}

pub fn callers_mistake(error: &str) -> Option<Mistake> {
    if shared_list!(invalid_parameters).matches(error) {
        Some(Mistake::InvalidParameters)
    } else if shared_list!(bare_not_found).matches(error) {
        Some(Mistake::MaybeNotThere)
    } else {
        shared_list!(not_there).matches(error).then_some(Mistake::NotThere)
    }
}

/// What a line that names no cause tells in passing.
pub fn details_in_passing(text: &str) -> Details {
    let lower = lower_case(text);
    let patterns: Vec<_> =
        shared_list!(context).hits(&lower, |_| true).flat_map(|hit| hit.2).collect();
    captured(text, &lower, &patterns).1
}

/// The cause that an error text names most confidently.
pub fn classify(text: &str, seen_in: SeenIn) -> Option<Arc<Clue>> {
    thread_local!(static RECENT: RefCell<[Memo<Option<Arc<Clue>>>; 3]> = RefCell::default());
    let text = text::start_of(text, READ_BYTES);
    RECENT.with_borrow_mut(|recent| {
        recent[seen_in as usize].get(text, || best_clue(text, seen_in).map(Arc::new))
    })
}

fn best_clue(whole: &str, seen_in: SeenIn) -> Option<Clue> {
    let text = &*without_asides(whole);
    let lower = lower_case(text);
    let is_in_place = |wording: &Wording| match wording.seen_in {
        Validity::Anywhere => true,
        Validity::Start => seen_in != SeenIn::Call,
        Validity::Host => seen_in == SeenIn::Any,
    };
    for (cause, wording, patterns) in WORDINGS.hits(&lower, is_in_place) {
        let cause = cause?;
        let (captured_names, details) = captured(text, &lower, &patterns);
        let names = names(text, wording, captured_names);
        if !wording.has(Flag::Echo) || !names.is_empty() {
            let is_below_error_level = is_below_error_level(whole);
            return Some(Clue {
                cause,
                wording,
                names,
                details,
                plugin: None,
                servers: Vec::new(),
                is_below_error_level,
            });
        }
    }
    None
}

/// The variables and the details that some patterns capture, in the text's own case.
fn captured<'a>(text: &'a str, lower: &str, patterns: &[&Pattern]) -> (Vec<&'a str>, Details) {
    let (mut names, mut details) = (Vec::new(), Details::new());
    for regex in patterns
        .iter()
        .filter(|it| !it.is_literal())
        .map(|it| it.regex())
        .filter(|regex| regex.captures_len() > 1)
    {
        for found in regex.captures_iter(lower) {
            for (group, part) in regex.capture_names().zip(found.iter()) {
                let Some((group, part)) = group.zip(part) else { continue };
                match group.parse() {
                    Ok(detail) => drop(
                        details
                            .entry(detail)
                            .or_insert(DetailValue::FromLog(text[part.range()].trim().to_owned())),
                    ),
                    Err(_) => names.push(&text[part.range()]),
                }
            }
        }
    }
    (names, details)
}

fn names(text: &str, wording: &Wording, mut captured: Vec<&str>) -> Vec<String> {
    if wording.has(Flag::Names) {
        return variables_in(text);
    }
    // An echo is told from a template in a program's source by its capitals.
    if wording.has(Flag::Echo) && !wording.has(Flag::UpperCase) {
        captured
            .retain(|name| name.starts_with("user_config.") || !name.contains(char::is_lowercase));
    }
    let spell = if wording.has(Flag::UpperCase) { str::to_uppercase } else { str::to_owned };
    text::distinct(captured).into_iter().take(MAX_NAMES).map(spell).collect()
}

/// The words of a text that look like variables' names.
pub fn variables_in(text: &str) -> Vec<String> {
    pattern!(
        VARIABLE = r"(?-u:\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?-u:\b)|(?-u:\b)(?:TOKEN|APIKEY|PASSWORD)(?-u:\b)"
    );
    pattern!(
        ERROR_CODE = r"^(?:ERR|ERROR|YOUR|CLIENT_HTTP|CONNECTION|INVALID|MISSING|NO)_|_(?:ERROR|MISSING|REQUIRED|FOUND|FAILED)$"
    );
    let names = VARIABLE.find_iter(text).map(|name| name.as_str());
    let names = text::distinct(names.filter(|name| !ERROR_CODE.is_match(name)));
    names.into_iter().take(MAX_NAMES).map(str::to_owned).collect()
}

/// The text without what it says of another, optional variable.
fn without_asides(text: &str) -> Cow<'_, str> {
    pattern!(
        ASIDE = r"[(;,.] ?(?:[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:,| and)? )+(?:is|are) optional|[(;,.] ?[Oo]ptional: [A-Z][A-Z0-9_, ]+"
    );
    if text.contains("ptional") { ASIDE.replace_all(text, "") } else { text.into() }
}

/// Lower case with every byte offset unchanged.
pub(super) fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |c: char| {
        c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c)
    };
    text.chars().map(|c| if c.is_ascii() { c.to_ascii_lowercase() } else { lower(c) }).collect()
}

/// Whether a line opens with a level below error. Part of a path or of a longer word does not count as a
/// level.
fn is_below_error_level(line: &str) -> bool {
    let lead = text::whole_words(line, 48).to_ascii_lowercase();
    let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'/' | b'_' | b'\\');
    let words = || lead.as_bytes().split(is_gap);
    let is_lower = |word: &[u8]| {
        matches!(word, b"warn" | b"info" | b"debug" | b"notice" | b"deprecated")
            || word.ends_with(b"warning")
    };
    words().any(is_lower) && !words().any(|word| word.ends_with(b"error") || word == b"fatal")
}
