//! Finds the causes' wordings in a text: one literal search for all anchors, then only their expressions.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use super::{Cause, Flag, Sheet, Wording};
use crate::words::{self, pattern};

/// A cause is named near the front of a line. Further in, it is being talked about.
const READ_BYTES: usize = 1000;
const MAX_NAMES: usize = 32;
/// Texts whose reading is remembered, since a failing server says the same at every start.
const REMEMBERED: usize = 256;

/// What a text says.
#[derive(Debug, Clone)]
pub struct Reading {
    pub cause: Cause,
    pub wording: &'static Wording,
    pub names: Vec<String>,
}

/// What a host's notice says, and about whom.
#[derive(Debug, Clone)]
pub struct Announcement {
    pub reading: Reading,
    pub plugin: Option<String>,
    pub servers: Vec<String>,
}

/// What the causes share, from `shared.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shared {
    /// Word lists that a wording names as `<list>`.
    vocabulary: BTreeMap<String, Vec<String>>,
    /// Texts that are no MCP fault, whatever else they match.
    pub harmless: Vec<Wording>,
}

pub(super) static SHARED: LazyLock<Shared> =
    LazyLock::new(|| toml::from_str(include_str!("shared.toml")).expect("a test reads shared.toml"));

struct Index {
    anchors: AhoCorasick,
    /// The wording of each anchor, by its position in `wordings`.
    owners: Vec<usize>,
    wordings: Vec<(Option<Cause>, &'static Wording)>,
}

impl Index {
    fn new(wordings: Vec<(Option<Cause>, &'static Wording)>, kind: MatchKind) -> Index {
        let (mut anchors, mut owners) = (Vec::new(), Vec::new());
        for (owner, (_, wording)) in wordings.iter().enumerate() {
            for anchor in &wording.anchors {
                let list = SHARED
                    .vocabulary
                    .get(anchor.trim_matches(['<', '>']))
                    .filter(|_| anchor.starts_with('<'));
                anchors.extend(list.map_or(std::slice::from_ref(anchor), Vec::as_slice));
            }
            owners.resize(anchors.len(), owner);
        }
        let mut builder = AhoCorasick::builder();
        let anchors = builder.match_kind(kind).kind(Some(AhoCorasickKind::ContiguousNFA)).build(anchors);
        Index { anchors: anchors.expect("a few thousand short literals fit"), owners, wordings }
    }
}

fn gather(part: fn(&'static Sheet) -> &'static [Wording]) -> Vec<(Option<Cause>, &'static Wording)> {
    Cause::ALL.iter().flat_map(|&cause| part(cause.sheet()).iter().map(move |w| (Some(cause), w))).collect()
}

static WORDINGS: LazyLock<Index> = LazyLock::new(|| {
    let mut wordings = gather(|sheet| &sheet.wordings);
    wordings.sort_by_key(|(_, wording)| std::cmp::Reverse(wording.rank));
    wordings.splice(0..0, SHARED.harmless.iter().map(|wording| (None, wording)));
    Index::new(wordings, MatchKind::Standard)
});

/// A leftmost match kind lets aho-corasick use its SIMD search, which holds up to 64 literals.
static NOTICES: LazyLock<Index> = LazyLock::new(|| {
    let mut notices = gather(|sheet| &sheet.notices);
    notices.sort_by_key(|(_, notice)| std::cmp::Reverse(notice.rank));
    Index::new(notices, MatchKind::LeftmostFirst)
});

impl Wording {
    /// The `regex` and `unless` expressions. Those of a notice ignore white space.
    pub(super) fn expressions(&self, notice: bool) -> &(Option<Regex>, Option<Regex>) {
        let compile = |source: &String| {
            // ASCII classes compile many times faster than Unicode ones, and the anchors are ASCII or literal.
            let mut source = source.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]");
            for (name, list) in &SHARED.vocabulary {
                if source.contains(&format!("<{name}>")) {
                    let choices: Vec<String> = list.iter().map(|word| regex::escape(word)).collect();
                    source = source.replace(&format!("<{name}>"), &format!("(?:{})", choices.join("|")));
                }
            }
            RegexBuilder::new(&source)
                .ignore_whitespace(notice)
                .build()
                .expect("a test compiles every wording")
        };
        self.compiled.get_or_init(|| (self.regex.as_ref().map(compile), self.unless.as_ref().map(compile)))
    }
}

/// Where an error text stood, as far as that limits what it can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Voice {
    Any,
    Stderr,
    Call,
}

/// The best-ranked cause that an error text names.
pub fn classify(text: &str, voice: Voice) -> Option<Reading> {
    thread_local!(static RECENT: RefCell<HashMap<(String, Voice), Option<Reading>>> = RefCell::default());
    RECENT.with_borrow_mut(|recent| {
        if recent.len() == REMEMBERED {
            recent.clear();
        }
        let key = (words::start_of(text, READ_BYTES).to_owned(), voice);
        recent.entry(key).or_insert_with_key(|(text, _)| best_wording(text, voice)).clone()
    })
}

fn best_wording(text: &str, voice: Voice) -> Option<Reading> {
    let lower = lower_case(text);
    let index = &*WORDINGS;
    let mut candidates: Vec<usize> =
        index.anchors.find_overlapping_iter(&lower).map(|hit| index.owners[hit.pattern()]).collect();
    candidates.sort_unstable();
    candidates.dedup();
    for (cause, wording) in candidates.into_iter().map(|candidate| index.wordings[candidate]) {
        let out_of_place = match voice {
            Voice::Any => false,
            Voice::Stderr => wording.has(Flag::NotOnStderr),
            Voice::Call if wording.has(Flag::InCalls) => false,
            Voice::Call => {
                wording.has(Flag::NotInCalls) || cause.is_some_and(|cause| !cause.can_fail_a_call())
            }
        };
        if out_of_place {
            continue;
        }
        let (regex, unless) = wording.expressions(false);
        // An echo is told from other text by its capitals.
        let subject = if wording.has(Flag::Echo) { text } else { &lower };
        if regex.as_ref().is_none_or(|regex| regex.is_match(subject))
            && !unless.as_ref().is_some_and(|unless| unless.is_match(&lower))
        {
            return cause.map(|cause| Reading { cause, wording, names: names_in(text, wording) });
        }
    }
    None
}

/// Lower case with every byte offset unchanged.
fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(lower).collect()
}

fn names_in(text: &str, wording: &Wording) -> Vec<String> {
    pattern!(
        VARIABLE = r"(?-u:\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?-u:\b)|(?-u:\b)(?:TOKEN|APIKEY|PASSWORD)(?-u:\b)"
    );
    pattern!(
        ERROR_CODE = r"^(?:ERR|ERROR|CLIENT_HTTP|CONNECTION|INVALID|MISSING|NO)_|_(?:ERROR|MISSING|REQUIRED|FOUND|FAILED)$"
    );
    let captured = wording.expressions(false).0.as_ref().filter(|_| wording.has(Flag::Echo));
    let names: Vec<&str> = if let Some(regex) = captured {
        regex
            .captures_iter(text)
            .filter_map(|found| found.iter().skip(1).flatten().next())
            .map(|m| m.as_str())
            .collect()
    } else if wording.has(Flag::Names) {
        VARIABLE.find_iter(text).map(|name| name.as_str()).filter(|name| !ERROR_CODE.is_match(name)).collect()
    } else {
        Vec::new()
    };
    let spell = if wording.has(Flag::UpperCase) { str::to_uppercase } else { str::to_owned };
    words::distinct(names).into_iter().take(MAX_NAMES).map(spell).collect()
}

/// The quick test that a line of a host's own log must pass before it is decoded.
pub fn may_be_notice(text: &[u8]) -> bool {
    NOTICES.anchors.is_match(text)
}

/// Reads one of the hosts' own statements. White space is ignored, since pastes are wrapped at any point.
pub fn read_notice(text: &str) -> Option<Announcement> {
    let text = words::start_of(text, 4 * READ_BYTES);
    if !may_be_notice(text.as_bytes()) {
        return None;
    }
    let (mut squeezed, mut origins) = (String::with_capacity(text.len()), Vec::with_capacity(text.len()));
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        squeezed.push(c);
        origins.extend(at..at + c.len_utf8());
    }
    let original = |found: &Captures, group: &str| {
        let part = found.name(group).filter(|part| !part.is_empty())?;
        text.get(origins[part.start()]..=origins[part.end() - 1])
    };
    NOTICES.wordings.iter().find_map(|&(cause, wording)| {
        wording.anchors.iter().find(|anchor| text.contains(*anchor))?;
        let (regex, unless) = wording.expressions(true);
        let found = regex.as_ref()?.captures(&squeezed)?;
        if unless.as_ref().is_some_and(|unless| unless.is_match(&squeezed)) {
            return None;
        }
        let names = found.name("names").map(|list| name_list(list.as_str(), wording));
        if names.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let several = original(&found, "servers").into_iter().flat_map(|list| list.split(','));
        let servers =
            original(&found, "server").into_iter().chain(several.map(|s| s.trim_matches([' ', '\'', '"'])));
        Some(Announcement {
            reading: Reading { cause: cause?, wording, names: names.unwrap_or_default() },
            plugin: original(&found, "plugin").map(str::to_owned),
            servers: servers.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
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
    words::distinct(bare.filter(is_name))
        .into_iter()
        .take(MAX_NAMES)
        .map(|name| format!("{prefix}{name}"))
        .collect()
}
