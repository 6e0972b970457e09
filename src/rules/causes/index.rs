//! Finds the wordings that match a text, while compiling and running few of their patterns.
//!
//! Each pattern has parts that every match must hold: `no module named {module}` cannot match without
//! "no module named ". One search finds all such parts in a text. A pattern runs only if it has them all.

use daachorse::DoubleArrayAhoCorasick;
use foldhash::HashMap;

use super::matcher::{READ_BYTES, lower_case};
use super::pattern::{Part, Pattern};
use super::{Cause, Wording};
use crate::base::text;

/// Some wordings, the one that wins first.
pub struct Index {
    /// Finds the literals of all parts, each with the number of its part. For thousands of literals,
    /// daachorse builds and searches twice as fast as aho-corasick.
    literals: DoubleArrayAhoCorasick<usize>,
    /// For each part, the places in `entries` of the patterns for which it is the most telling.
    anchored: Vec<Vec<usize>>,
    entries: Vec<Entry>,
}

struct Entry {
    cause: Option<Cause>,
    wording: &'static Wording,
    pattern: &'static Pattern,
    /// The numbers of the parts that a text must hold.
    parts: Vec<usize>,
}

/// A wording that matches, and those of its patterns that do.
pub type Hit = (Option<Cause>, &'static Wording, Vec<&'static Pattern>);

impl Index {
    pub fn of(wordings: &'static [Wording]) -> Index {
        Index::new(wordings.iter().map(|wording| (None, wording)))
    }

    pub fn new(wordings: impl Iterator<Item = (Option<Cause>, &'static Wording)>) -> Index {
        let mut numbers: HashMap<Part, usize> = HashMap::default();
        let (mut anchored, mut entries) = (Vec::new(), Vec::new());
        for (cause, wording) in wordings {
            for pattern in wording.patterns.keys() {
                let number_of = |part| {
                    let next = numbers.len();
                    *numbers.entry(part).or_insert(next)
                };
                let parts: Vec<usize> = pattern.parts().into_iter().map(number_of).collect();
                anchored.resize(numbers.len(), Vec::new());
                if let Some(&anchor) = parts.first() {
                    anchored[anchor].push(entries.len());
                }
                entries.push(Entry { cause, wording, pattern, parts });
            }
        }
        let literals = numbers
            .iter()
            .flat_map(|(part, &number)| part.iter().map(move |literal| (literal, number)));
        let literals =
            DoubleArrayAhoCorasick::with_values(literals).expect("a test builds every index");
        Index { literals, anchored, entries }
    }

    /// The wordings that match a text in lower case, of those that `may_apply`.
    pub fn hits(
        &self,
        lower: &str,
        may_apply: impl Fn(&Wording) -> bool,
    ) -> impl Iterator<Item = Hit> {
        let mut candidates =
            self.candidates(lower).filter(move |it| may_apply(it.wording)).peekable();
        std::iter::from_fn(move || {
            loop {
                let Entry { cause, wording, .. } = **candidates.peek()?;
                let of_wording = std::iter::from_fn(|| {
                    candidates.next_if(|it| std::ptr::eq(it.wording, wording))
                });
                let matching: Vec<&Pattern> = of_wording
                    .map(|entry| entry.pattern)
                    .filter(|pattern| pattern.is_literal() || pattern.regex().is_match(lower))
                    .collect();
                if !matching.is_empty()
                    && !wording.unless.iter().any(|veto| veto.regex().is_match(lower))
                {
                    return Some((cause, wording, matching));
                }
            }
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.hits(&lower_case(text::start_of(text, READ_BYTES)), |_| true).next().is_some()
    }

    /// The entries of which a text holds every part, in their order.
    fn candidates(&self, lower: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let mut is_held = vec![false; self.anchored.len()];
        let mut places = Vec::new();
        for found in self.literals.find_overlapping_iter(lower) {
            let part = found.value();
            if !std::mem::replace(&mut is_held[part], true) {
                places.extend_from_slice(&self.anchored[part]);
            }
        }
        places.sort_unstable();
        let entries = places.into_iter().map(|place| &self.entries[place]);
        entries.filter(move |entry| entry.parts.iter().all(|&part| is_held[part]))
    }
}
