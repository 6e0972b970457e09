//! What the causes share: `shared.toml`, and the word lists of each language.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Cause, Wording};

macro_rules! languages {
    ($($name:literal)*) => { &[$(include_str!(concat!("languages/", $name, ".toml"))),*] };
}

const LANGUAGE_FILES: &[&str] = languages!(
    "english" "chinese" "dutch" "french" "german" "italian" "japanese" "korean" "polish"
    "portuguese" "russian" "spanish" "turkish"
);

type Words = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shared {
    pub precedence: Vec<Cause>,
    words: Words,

    /// Texts that are no MCP fault, whatever else they match.
    pub harmless: Vec<Wording>,
    /// A sender's own sentences in a paste.
    pub prose: Vec<Wording>,
    pub invalid_parameters: Vec<Wording>,
    pub not_there: Vec<Wording>,
    pub bare_not_found: Vec<Wording>,
    pub closing_hint: Vec<Wording>,
    pub context: Vec<Wording>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    words: Words,
    /// Lines in that language, each with its cause.
    #[cfg_attr(not(test), expect(dead_code))]
    pub examples: BTreeMap<String, Cause>,
}

pub static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    toml::from_str(include_str!("shared.toml")).expect("a test reads shared.toml")
});

pub fn languages() -> impl Iterator<Item = Language> {
    LANGUAGE_FILES.iter().map(|file| toml::from_str(file).expect("a test reads every language"))
}

/// Each list, with the words of every language.
pub fn words() -> &'static Words {
    static WORDS: LazyLock<Words> = LazyLock::new(|| {
        let mut all = SHARED.words.clone();
        for (name, list) in languages().flat_map(|language| language.words) {
            all.entry(name).or_default().extend(list);
        }
        all
    });
    &WORDS
}
