//! Finds the wordings that match a text, while compiling and running few of their patterns.
//!
//! Each pattern has parts that every match must hold: `no module named {module}` cannot match without
//! "no module named ". One search finds all such parts in a text. A pattern runs only if it has them all.

use daachorse::{DoubleArrayAhoCorasick, DoubleArrayAhoCorasickBuilder};
use foldhash::HashMap;

use super::matcher::{READ_BYTES, lower_case};
use super::pattern::{Part, Pattern};
use super::{Cause, Wording};
use crate::base::text;

/// The number that an index gives to a [`Part`].
type PartId = usize;

/// Some wordings, the one that wins first.
pub struct Index {
    /// Finds the literals of all parts. For thousands of literals, daachorse builds and searches twice as
    /// fast as aho-corasick.
    literals: DoubleArrayAhoCorasick<PartId>,
    /// For each part, the places in `entries` of the wordings that have it as a pattern's most telling one.
    anchored: Vec<Vec<usize>>,
    entries: Vec<Entry>,
}

struct Entry {
    cause: Option<Cause>,
    wording: &'static Wording,
    patterns: Vec<Guarded>,
    vetoes: Vec<Guarded>,
}

/// A pattern, with the parts that a text must hold for it to be run.
struct Guarded {
    pattern: &'static Pattern,
    parts: Vec<PartId>,
}

impl Guarded {
    /// `held` is sorted, and lists the parts that `lower` holds.
    fn matches(&self, lower: &str, held: &[PartId]) -> bool {
        let is_decided_by_its_part = || self.pattern.is_literal() && !self.parts.is_empty();
        self.parts.iter().all(|part| held.binary_search(part).is_ok())
            && (is_decided_by_its_part() || self.pattern.regex().is_match(lower))
    }
}

/// A wording that matches, and those of its patterns that do.
pub type Hit = (Option<Cause>, &'static Wording, Vec<&'static Pattern>);

impl Index {
    pub fn of(wordings: &'static [Wording]) -> Index {
        Index::new(wordings.iter().map(|wording| (None, wording)))
    }

    pub fn new(wordings: impl Iterator<Item = (Option<Cause>, &'static Wording)>) -> Index {
        let mut ids: HashMap<Part, PartId> = HashMap::default();
        let mut guarded = |pattern: &'static Pattern| {
            let id_of = |part| {
                let next = ids.len();
                *ids.entry(part).or_insert(next)
            };
            Guarded { pattern, parts: pattern.parts().into_iter().map(id_of).collect() }
        };
        let entry = |(cause, wording): (_, &'static Wording)| Entry {
            cause,
            wording,
            patterns: wording.patterns.keys().map(&mut guarded).collect(),
            vetoes: wording.unless.iter().map(&mut guarded).collect(),
        };
        let entries: Vec<Entry> = wordings.map(entry).collect();
        let mut anchored = vec![Vec::new(); ids.len()];
        for (place, entry) in entries.iter().enumerate() {
            let anchors = entry.patterns.iter().filter_map(|it| it.parts.first());
            anchors.for_each(|&anchor| anchored[anchor].push(place));
        }
        let literals = ids.iter().flat_map(|(part, &id)| part.iter().map(move |it| (it, id)));
        let literals =
            DoubleArrayAhoCorasickBuilder::new().use_prefilter(false).build_with_values(literals);
        Index { literals: literals.expect("a test builds every index"), anchored, entries }
    }

    /// The wordings that match a text in lower case, of those that `may_apply`.
    pub fn hits(
        &self,
        lower: &str,
        may_apply: impl Fn(&Wording) -> bool,
    ) -> impl Iterator<Item = Hit> {
        let held = sorted(self.literals.find_overlapping_iter(lower).map(|found| found.value()));
        let places = sorted(held.iter().flat_map(|&part| &self.anchored[part]).copied());
        let candidates = places.into_iter().map(|place| &self.entries[place]);
        candidates.filter(move |entry| may_apply(entry.wording)).filter_map(move |entry| {
            let matches = |guarded: &&Guarded| guarded.matches(lower, &held);
            let matching: Vec<_> =
                entry.patterns.iter().filter(matches).map(|it| it.pattern).collect();
            let is_hit = !matching.is_empty() && !entry.vetoes.iter().any(|veto| matches(&veto));
            is_hit.then_some((entry.cause, entry.wording, matching))
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.hits(&lower_case(text::start_of(text, READ_BYTES)), |_| true).next().is_some()
    }
}

/// The numbers in rising order, without repeats.
fn sorted(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    /// Room for the numbers of most lines, so that the list seldom grows.
    const USUAL: usize = 32;
    let mut sorted = Vec::with_capacity(USUAL);
    sorted.extend(numbers);
    sorted.sort_unstable();
    sorted.dedup();
    sorted
}
