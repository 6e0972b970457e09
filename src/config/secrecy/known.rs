//! Finds the values of the configs and the environment where a log repeats them, or a piece of them.
//!
//! All values lie in one buffer, with a sorted list of places in it. That takes some five bytes for
//! each byte of secret, however the values are cut.

use std::ops::Range;
use std::sync::OnceLock;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::*;

use super::looks::{is_distinctive, is_path, looks_generated};
use super::secret::Secret;
use super::vocabulary::is_common_word;
use crate::base::text::pattern;

/// Shorter values are not searched for: hiding every `1` would make the evidence unreadable.
const SHORTEST_CREDENTIAL: usize = 4;
const SHORTEST_PIECE: usize = 6;
/// A piece may start at any word of a value, and anywhere within this many bytes of its end.
const TAIL: usize = 96;
/// Places are sorted by their first `SORTED_BYTES` bytes. A search tries `NEIGHBOURS` places on each side
/// of where the text would sort.
const SORTED_BYTES: usize = 24;
const NEIGHBOURS: usize = 4;
/// With this many slots in `Places::openings` for each place, few texts fall into one by chance.
const SLOTS_PER_PLACE: usize = 32;

#[derive(Debug, Default)]
pub struct Known {
    /// The values in lower case, each with a zero after it.
    buffer: Vec<u8>,
    /// Each secret, with its offset in `buffer`.
    secrets: Vec<(usize, Secret)>,
    places: OnceLock<Places>,
}

/// The offsets in the buffer at which a match may start.
#[derive(Debug)]
struct Places {
    sorted: Vec<u32>,
    /// For each `slot_of`, whether a place falls into it. This spares most of a text the search in `sorted`.
    openings: Vec<bool>,
}

/// Hashes the first bytes of a text, as many as the shortest match has. `slots` is a power of two.
fn slot_of(text: &[u8], slots: usize) -> usize {
    let opening: [u8; SHORTEST_CREDENTIAL] = text.first_chunk().copied().unwrap_or_default();
    (u32::from_le_bytes(opening).wrapping_mul(0x9e37_79b1) >> 16) as usize & (slots - 1)
}

/// Where a text holds a known value or a piece of one.
#[derive(Debug, Clone)]
pub struct Occurrence<'a> {
    pub range: Range<usize>,
    pub secret: &'a Secret,
    /// The match is a credential, and is too distinctive to be a word or a name.
    pub is_unmistakable: bool,
}

impl Known {
    /// Indexes the secrets. Among duplicates of one value, keeps the first credential, or else the first.
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> Known {
        let is_findable = |Secret { value, is_credential, .. }: &Secret| {
            value.len() >= if *is_credential { SHORTEST_CREDENTIAL } else { SHORTEST_PIECE }
                && !is_common_word(value)
        };
        let mut secrets: Vec<Secret> = secrets.into_iter().filter(is_findable).collect();
        secrets.sort_by(|a, b| (&a.value, !a.is_credential).cmp(&(&b.value, !b.is_credential)));
        secrets.dedup_by(|a, b| a.value == b.value);
        let mut known = Known::default();
        for secret in secrets {
            let start = known.buffer.len();
            known
                .buffer
                .extend(secret.value.bytes().map(|byte| byte.to_ascii_lowercase()).chain([0]));
            known.secrets.push((start, secret));
        }
        known
    }

    pub fn find(&self, text: &str) -> Vec<Occurrence<'_>> {
        if self.secrets.is_empty() {
            return Vec::new();
        }
        let mut found = self.find_plain(text);
        if text.contains(['%', '\\', '&', '+']) {
            let (plain, origins) = unescape(text);
            let restored = self.find_plain(&plain).into_iter().map(|occurrence| Occurrence {
                range: origins[occurrence.range.start]..origins[occurrence.range.end],
                ..occurrence
            });
            found.extend(restored);
        }
        found.extend(self.find_in_base64(text));
        found
    }

    fn find_in_base64<'a>(&'a self, text: &str) -> Vec<Occurrence<'a>> {
        pattern!(RUN = r"[A-Za-z0-9+/_-]{8,}=*");
        let lenient = GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true);
        let decoder = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient);
        let occurrence = |run: regex::Match| {
            let decoded = decoder.decode(run.as_str().replace('-', "+").replace('_', "/")).ok()?;
            let inner = self.find_plain(str::from_utf8(&decoded).ok()?).pop()?;
            Some(Occurrence {
                range: run.range(),
                is_unmistakable: inner.secret.is_credential,
                ..inner
            })
        };
        RUN.find_iter(text).filter_map(occurrence).collect()
    }

    fn key(&self, place: u32) -> &[u8] {
        let rest = &self.buffer[place as usize..];
        &rest[..rest.len().min(SORTED_BYTES)]
    }

    fn places(&self) -> &Places {
        self.places.get_or_init(|| {
            let mut places = Vec::new();
            for (start, Secret { value, .. }) in &self.secrets {
                let may_start = |at: &usize| value.len() - at <= TAIL || is_boundary(value, *at);
                let starts = (0..=value.len().saturating_sub(SHORTEST_PIECE)).filter(may_start);
                places.extend(starts.filter_map(|at| u32::try_from(start + at).ok()));
            }
            places.sort_unstable_by(|&a, &b| self.key(a).cmp(self.key(b)));
            let slots =
                places.len().saturating_mul(SLOTS_PER_PLACE).clamp(1, 1 << 16).next_power_of_two();
            let mut openings = vec![false; slots];
            places.iter().for_each(|&place| openings[slot_of(self.key(place), slots)] = true);
            Places { sorted: places, openings }
        })
    }

    fn find_plain(&self, text: &str) -> Vec<Occurrence<'_>> {
        let (Places { sorted: places, openings }, lower) =
            (self.places(), text.to_ascii_lowercase());
        let mut found: Vec<Occurrence> = Vec::new();
        for (start, _) in text.char_indices() {
            let rest = &lower.as_bytes()[start..];
            if !openings[slot_of(rest, openings.len())]
                || found.last().is_some_and(|last| start < last.range.end)
            {
                continue;
            }
            let rank = places
                .partition_point(|&place| self.key(place) < &rest[..rest.len().min(SORTED_BYTES)]);
            let near =
                &places[rank.saturating_sub(NEIGHBOURS)..places.len().min(rank + NEIGHBOURS)];
            let occurrences = near.iter().filter_map(|&place| {
                let shared = self.buffer[place as usize..]
                    .iter()
                    .zip(rest)
                    .take_while(|(a, b)| a == b && **a != 0)
                    .count();
                (shared >= SHORTEST_CREDENTIAL).then_some(())?;
                let owner = self.secrets.partition_point(|(start, _)| *start <= place as usize) - 1;
                judge(text, start..start + shared, &self.secrets[owner].1)
            });
            found.extend(
                occurrences
                    .max_by_key(|it| (it.range.end, it.range.len() == it.secret.value.len())),
            );
        }
        found
    }
}

/// Whether offset `at` is a character boundary that is not inside a word.
fn is_boundary(text: &str, at: usize) -> bool {
    let is_in_word = |at: Option<usize>| {
        at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric)
    };
    text.is_char_boundary(at) && !(is_in_word(at.checked_sub(1)) && is_in_word(Some(at)))
}

/// Decides whether the bytes that a text shares with a secret are an occurrence of it. Returns `None` if
/// the match is a coincidence.
fn judge<'a>(text: &str, shared: Range<usize>, secret: &'a Secret) -> Option<Occurrence<'a>> {
    let Secret { value, is_credential, .. } = secret;
    let occurrence = |range: Range<usize>| {
        let is_unmistakable = *is_credential && is_distinctive(&text[range.clone()]);
        Some(Occurrence { range, secret, is_unmistakable })
    };
    if shared.len() == value.len() {
        let stands_alone = is_boundary(text, shared.start) && is_boundary(text, shared.end);
        pattern!(BEFORE_A_MODULE = r#"(?:named|module|package|import name) ['"]$"#);
        let is_module = !is_credential && BEFORE_A_MODULE.is_match(&text[..shared.start]);
        let is_sure = (is_distinctive(value) && !is_module)
            || (stands_alone && !is_module && (*is_credential || !is_in_a_name(text, &shared)));
        return occurrence(shared).filter(|_| is_sure);
    }
    let end = (shared.start..=shared.end).rev().find(|&end| is_boundary(text, end))?;
    let piece =
        text[shared.start..end].trim_matches(|c: char| c.is_ascii_punctuation() || c == ' ');
    let is_long_enough = piece.len() >= SHORTEST_PIECE && is_boundary(text, shared.start);
    if !is_long_enough || is_common_word(piece) || is_path(value) || value.contains("://") {
        return None;
    }
    // A piece may be an ordinary word, as an issuer's prefix or an item in a list of settings often is.
    let may_be_a_password = !looks_generated(value)
        && (*is_credential
            || value.contains(|c: char| !c.is_ascii_alphabetic() && !" _-.,/".contains(c)));
    let is_word = !is_distinctive(piece) && !piece.contains(char::is_numeric) && piece.len() < 10;
    let range = crate::base::text::span(text, piece);
    let is_harmless = if may_be_a_password {
        !is_credential && !is_distinctive(piece) && is_in_a_name(text, &range)
    } else {
        is_word || (!is_credential && !is_distinctive(piece) && !looks_generated(value))
    };
    occurrence(range).filter(|_| !is_harmless)
}

/// Whether a word is part of a longer name, of a variable, a module, a package or a file.
fn is_in_a_name(text: &str, word: &Range<usize>) -> bool {
    pattern!(GOES_ON = r"^[_./-][A-Za-z0-9]");
    !is_path(&text[word.clone()])
        && (text[..word.start].ends_with(['_', '-', '/', '\\', '@'])
            || GOES_ON.is_match(&text[word.end..]))
}

/// Undoes URL, HTML and string escapes, and returns the text with the original offset of each byte. The
/// text is decoded because encoders differ too much to list every encoded form of a value.
fn unescape(text: &str) -> (String, Vec<usize>) {
    pattern!(
        ESCAPE = r"(?x) (?<bytes> (?: (?: % | \\x ) [0-9A-Fa-f]{2} )+ ) | (?: \\u | &\#x ) (?<hex> [0-9A-Fa-f]{4} | [0-9A-Fa-f]{2}; )
        | &\# (?<decimal> [0-9]{2,5} ); | & (?<entity> quot | lt | gt | amp | apos ); | \\ (?<mark> [[:punct:]] ) | \+"
    );
    let (mut plain, mut origins, mut copied) = (String::new(), Vec::new(), 0);
    for escape in ESCAPE.captures_iter(text) {
        let group = |name| escape.name(name).map(|group| group.as_str().trim_end_matches(';'));
        let numbered = |name, radix| char::from_u32(u32::from_str_radix(group(name)?, radix).ok()?);
        let meaning = match (group("bytes"), group("entity")) {
            (Some(bytes), _) => percent_encoding::percent_decode_str(&bytes.replace("\\x", "%"))
                .decode_utf8_lossy()
                .into_owned(),
            (_, Some(entity)) => match entity {
                "quot" => "\"",
                "lt" => "<",
                "gt" => ">",
                "amp" => "&",
                _ => "'",
            }
            .to_owned(),
            _ => numbered("hex", 16)
                .or(numbered("decimal", 10))
                .or(escape.name("mark").and_then(|mark| mark.as_str().chars().next()))
                .unwrap_or(' ')
                .to_string(),
        };
        let Some(whole) = escape.get(0) else { continue };
        plain.push_str(&text[copied..whole.start()]);
        origins.extend(copied..whole.start());
        plain.push_str(&meaning);
        // In a run of `%XX` escapes, map each byte to its own escape. Otherwise map it to the start.
        let width = if whole.len() == 3 * meaning.len() { 3 } else { 0 };
        origins.extend((0..meaning.len()).map(|byte| whole.start() + byte * width));
        copied = whole.end();
    }
    plain.push_str(&text[copied..]);
    origins.extend(copied..=text.len());
    (plain, origins)
}
