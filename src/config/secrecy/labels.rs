//! Values in free text that a credential's label marks.
//!
//! There is one rule: after such a label, whatever signs and words join them, the first thing that
//! is not known to be harmless is the value, and it is hidden to its end. `joint` reads the signs.

use std::ops::Range;

use super::blank::holds_blank;
use super::joint::{Gap, Joint};
use super::login::logins;
use super::looks::{is_path, looks_generated};
use super::names::{is_credential, is_password, marks_credential, may_mark_credential};
use super::role::after_scheme;
use super::vocabulary::{is_common_word, is_linking_word};
use crate::base::text::span;
use crate::base::text::{self, pattern};

/// The most bytes that are read of a value in brackets.
const LONGEST: usize = 2000;
/// How many harmless words may stand between a label and its value.
const WORDS_BETWEEN: usize = 5;

pub fn values(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<&str> = Vec::new();
    let mut taken = 0;
    for label in labels(text) {
        if label.at.start >= taken {
            let values = label.values(text);
            // In `key="password" value="x"`, the first value is the label of the second.
            let last =
                values.last().filter(|value| !is_credential(value) || value.contains([' ', '=']));
            taken = last.map_or(taken, |value| span(text, value).end);
            found.extend(values);
        }
    }
    found.extend(in_phrases(text).chain(logins(text).map(|login| &text[login])));
    found.into_iter().filter(|value| !is_no_value(value)).map(|value| span(text, value)).collect()
}

/// A name, a flag or a word that says that a credential may follow.
struct Label<'a> {
    at: Range<usize>,
    /// The label as written, or `key` for a label in another language than English.
    name: &'a str,
}

/// Words for a password, a key or a token in other languages than English.
const FOREIGN_LABELS: &[&str] = &[
    "passwort",
    "kennwort",
    "schlüssel",
    "mot de passe",
    "contraseña",
    "senha",
    "wachtwoord",
    "hasło",
    "пароль",
    "パスワード",
    "キー",
    "トークン",
    "密码",
    "密碼",
    "密钥",
    "令牌",
    "비밀번호",
    "토큰",
];

fn labels(text: &str) -> impl Iterator<Item = Label<'_>> {
    pattern!(NAME = &format!(r"(?i:{})|[A-Za-z_-](?:\.?[A-Za-z0-9_-])*", FOREIGN_LABELS.join("|")));
    let is_foreign = |word: &str| {
        !word.is_ascii() || FOREIGN_LABELS.iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    NAME.find_iter(text).filter_map(move |found| {
        let name = if is_foreign(found.as_str()) { "key" } else { found.as_str() };
        may_mark_credential(name).then(|| Label { at: found.range(), name })
    })
}

impl<'a> Label<'a> {
    /// Walks over the harmless words after the label, to the value. A list or an object may hold several.
    fn values(&self, text: &'a str) -> Vec<&'a str> {
        let (before, mut rest) = (&text[..self.at.start], &text[self.at.end..]);
        if let Some(content) = element_content(before, rest) {
            return vec![content];
        }
        let mut is_linked = true;
        for position in 0..=WORDS_BETWEEN {
            let Some(gap) = Gap::read(rest, position == 0 && self.ends_a_value(before)) else {
                break;
            };
            // The signs bind a value to the label only across linking words, such as `value` or
            // `is set to`. After any other word, they belong to that word.
            let joint = match gap.joint {
                Joint::Binding if !is_linked => break,
                joint if is_linked => joint,
                _ => Joint::Space,
            };
            let (values, end) = self.read_at(before, gap.next, joint, position == 0);
            let values: Vec<&str> =
                values.into_iter().filter(|value| marks_credential(self.name, value)).collect();
            if !values.is_empty()
                || (self.name.starts_with('-') && !is_linking_word(&gap.next[..end]))
            {
                return values.into_iter().filter(|value| !is_no_value(value)).collect();
            }
            let is_aside = gap.next.starts_with('(')
                || self.names_its_owner(&text[self.at.end..span(text, gap.next).start]);
            is_linked &=
                is_aside || is_linking_word(gap.next[..end].trim_matches(['"', '\'', '\\']));
            rest = &gap.next[end..];
        }
        Vec::new()
    }

    /// Whether the label is itself a value, as in `"error": "invalid_token", "error_description": …`.
    fn ends_a_value(&self, before: &str) -> bool {
        !self.name.starts_with('-')
            && before.trim_end_matches(['"', '\'', '\\', ' ']).ends_with([':', '='])
    }

    /// Whether the words after the label name the credential's owner, as in `password for user app:`.
    fn names_its_owner(&self, between: &str) -> bool {
        between.starts_with(" for ") && !between.contains(':')
    }

    /// The values that `text` opens with, and the length of the string, brackets or word that was read.
    fn read_at(
        &self,
        before: &str,
        text: &'a str,
        joint: Joint,
        is_adjacent: bool,
    ) -> (Vec<&'a str>, usize) {
        pattern!(WRAPPER = r#"^(?:[A-Z][A-Za-z]*\((?-u:\s)*|b)\\*["']"#);
        pattern!(WORD = r#"(?s)^.[^\s:=,;"'()\[\]{}<>]*"#);
        let rest = WRAPPER.find(text).map_or(text, |wrapper| &text[wrapper.end() - 1..]);
        let end_of = |part: &str| span(text, part).end;
        if rest.trim_start_matches('\\').starts_with(['"', '\'', '`']) {
            let string = quoted(rest);
            let value = after_scheme(string);
            let after = &text[end_of(string)..];
            // In a list, a string is a name and not a value if a colon follows it or if it is itself a label.
            let is_name = is_linking_word(value)
                || (joint == Joint::List
                    && is_credential(value)
                    && !value.contains(char::is_numeric));
            let is_key = joint == Joint::List
                && after.trim_start_matches(['\\', '"', '\'']).starts_with(':');
            let is_value = !is_name
                && !is_key
                && if is_adjacent || joint != Joint::Space {
                    is_quoted_value(self.name, joint, value)
                } else {
                    is_odd_in_a_sentence(value, false)
                };
            (Vec::from_iter(is_value.then_some(value)), end_of(string))
        } else if rest.starts_with(['[', '(', '{']) && joint != Joint::Space {
            let (values, inside) = bracketed(rest, joint);
            (values, end_of(inside))
        } else if let Some(aside) = rest.split_inclusive(')').next().filter(|it| {
            it.starts_with('(') && it.ends_with(')') && !it.contains(|c: char| c.is_ascii_digit())
        }) {
            (Vec::new(), end_of(aside))
        } else {
            let rest = rest.trim_start_matches(['[', '(', '{']);
            let value = self.bare(before, joint, is_adjacent, after_scheme(rest));
            (
                Vec::from_iter(value),
                WORD.find(rest).map_or(text.len(), |word| end_of(word.as_str())),
            )
        }
    }

    /// Reads a value without quotes. It may hold spaces, so it ends where a sentence or the next pair begins.
    fn bare(
        &self,
        before: &str,
        joint: Joint,
        is_adjacent: bool,
        rest: &'a str,
    ) -> Option<&'a str> {
        let label = self.name;
        let line = rest.split(['\n', '"', '\'', '`']).next()?.split("</").next()?;
        let line = if before.ends_with(['?', '&']) { line.split(['&', ' ']).next()? } else { line };
        let trimmed = |value: &'a str| value.trim_end_matches(['\\', ',', ';', '.', ')', ' ']);
        let mut words = line.split([' ', '\t']);
        let first = words.next()?;
        if label.eq_ignore_ascii_case("cookie") || label.eq_ignore_ascii_case("set-cookie") {
            return Some(trimmed(line)).filter(|line| line.contains('='));
        }
        // These values may be several words: a person chooses a password, and an `Authorization` header
        // has a scheme before its key.
        let may_be_words =
            is_password(label) || label.to_ascii_lowercase().ends_with("authorization");
        let is_more = |word: &&'a str| {
            word.starts_with(char::is_alphanumeric)
                && !word.contains(['=', ':'])
                && !is_common_word(trimmed(word))
        };
        let is_closed = first.ends_with([',', ';', ')', '}']) || looks_generated(first);
        let may_go_on =
            !is_closed && (joint == Joint::Binding || (joint == Joint::Colon && may_be_words));
        let last = words.clone().take_while(is_more).last().filter(|_| may_go_on).unwrap_or(first);
        let value = trimmed(&line[..span(line, last).end]);

        let is_word = value.chars().all(|c| c.is_alphabetic() || "-_/:".contains(c));
        let goes_on =
            words.next().is_some_and(|word| !word.is_empty() && !word.contains([':', '=']));
        let is_shouted_password =
            is_password(label) && value.contains('_') && !value.contains(['/', '\\']);
        let is_harmless = is_common_word(first.trim_matches(|c: char| !c.is_alphanumeric()))
            || (is_name(value) && !is_shouted_password);
        let is_value = match joint {
            Joint::Binding => true,
            _ if is_harmless => false,
            _ if label.starts_with('-') => true,
            // A snake-case word such as `invalid_grant` is an error's or a setting's name.
            Joint::Colon
                if is_word && value.contains('_') && value.split('_').any(is_common_word) =>
            {
                false
            }
            Joint::Colon if is_word => {
                may_be_words || (value.is_ascii() && !goes_on && !label.eq_ignore_ascii_case("key"))
            }
            Joint::Colon => true,
            Joint::Space | Joint::List => is_odd_in_a_sentence(value, is_adjacent),
        };
        is_value.then_some(value)
    }
}

/// Whether a word is too odd to be part of a sentence, and so may be a value. Unless it directly follows
/// the label, a number, an address, a version or a name with a dot or a hyphen counts as ordinary.
fn is_odd_in_a_sentence(word: &str, is_adjacent: bool) -> bool {
    pattern!(
        ORDINARY = r"^(?:[0-9.:,TZ+-]+[a-z]{0,3}|v[0-9.]+|[a-z0-9]+(?:[.:/@_-][a-z0-9]{1,12})+:?|[A-Z]+[0-9]+:?|.*[=:(<].*)$"
    );
    pattern!(SIGN_IN_A_WORD = r"[A-Za-z][!#$%^&*@+][A-Za-z]");
    let is_odd = word.contains(char::is_numeric) || SIGN_IN_A_WORD.is_match(word);
    word.len() >= 6
        && (looks_generated(word) || (is_odd && (is_adjacent || !ORDINARY.is_match(word))))
}

/// The text of an XML element whose name is the label, whatever attributes it has.
fn element_content<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    pattern!(CONTENT = r"^(?:\s[^<>]*)?>(?:<!\[CDATA\[)?([^\n]*?)(?:\]\]>)?</");
    pattern!(IN_A_TAG = r"<(?:[A-Za-z]+:)?$");
    IN_A_TAG
        .is_match(before)
        .then(|| CONTENT.captures(after))??
        .get(1)
        .map(|content| content.as_str())
}

/// What is inside the string that `text` opens with. It ends with its line at the latest.
fn quoted(text: &str) -> &str {
    let opening = text.trim_start_matches('\\');
    let (quote, is_escaped_text) = (&opening[..1], opening.len() < text.len());
    let inside = opening[1..].lines().next().unwrap_or(&opening[1..]);
    let mut ends = inside.match_indices(quote).map(|(end, _)| end);
    let end = ends.find(|&end| is_escaped_text || !inside[..end].ends_with('\\'));
    inside[..end.unwrap_or(inside.len())].trim_end_matches('\\')
}

fn is_quoted_value(label: &str, joint: Joint, value: &str) -> bool {
    // These hold no secret: `Unexpected token 'export'`, `missing key: 'baseUrl'`, `KeyError: 'ORDER_ID'`.
    let is_word = value.chars().all(|c| c.is_alphabetic() || "-_/:.".contains(c));
    match joint {
        Joint::Binding | Joint::List => true,
        Joint::Colon => !(is_word && matches!(&*label.to_ascii_lowercase(), "key" | "keyerror")),
        Joint::Space => {
            label.starts_with('-')
                || is_password(label)
                || value.len() >= if is_word { 16 } else { 6 }
        }
    }
}

/// Reads the brackets that `text` opens with. Returns the values to hide, and all the text inside. The
/// values are the strings that are not keys or, if there are no strings, the whole inside.
fn bracketed(text: &str, joint: Joint) -> (Vec<&str>, &str) {
    pattern!(
        PIECE = r#"(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')(?<key> ?:)?|[\[\](){}]"#
    );
    let text = text::start_of(text, LONGEST);
    let (mut depth, mut strings, mut end) = (0_usize, Vec::new(), None);
    for piece in PIECE.captures_iter(text) {
        match (piece.name("string"), &piece[0]) {
            (Some(_), _) if piece.name("key").is_some() => {}
            (Some(string), _) => strings.push(quoted(string.as_str())),
            (None, "[" | "(" | "{") => depth += 1,
            (None, _) => depth = depth.saturating_sub(1),
        }
        if depth == 0 {
            end = piece.get(0).map(|close| close.start());
            break;
        }
    }
    let inside = end.map(|end| &text[1..end]).or(text[1..].lines().next()).unwrap_or(&text[..0]);
    // After a colon, words in brackets are a remark.
    let is_remark = joint == Joint::Colon
        && (inside.contains(' ') || (text.starts_with('(') && !is_odd_in_a_sentence(inside, true)));
    let is_bare = strings.is_empty() && !is_remark && !is_mask(inside);
    (if is_bare { vec![inside] } else { strings }, inside)
}

/// Whether bracketed text comes from earlier masking: `[hidden]`, or a place such as `[env.TOKEN]`.
fn is_mask(inside: &str) -> bool {
    pattern!(
        MASK = r"^(?:hidden|user|url|command|(?:env|headers|args|options|userConfig)\.[A-Za-z0-9_.-]+)$"
    );
    MASK.is_match(inside)
}

/// Whether a word is a path, a URL, a flag, a status, or the name of a variable or an error.
fn is_name(word: &str) -> bool {
    pattern!(
        NAME = r"^(?:[A-Z]+(?:_[A-Z]+[0-9]?)+|E[A-Z]{4,14}|TOKEN|KEY|[A-Za-z.]*(?:Error|Exception):?|[0-9]{3}:?|[a-z]+://.*|-.*)$"
    );
    NAME.is_match(word) || is_path(word)
}

/// Whether `value` is a placeholder, a blank or a word such as `undefined`. These stay visible, because
/// they are the evidence of the fault.
fn is_no_value(value: &str) -> bool {
    pattern!(
        PLACEHOLDER = r"^(?:\$\{[A-Za-z_][A-Za-z0-9_.:]*\}|(?:%24|\$)%7B.*|[$%][A-Z_]+%?|<your)$"
    );
    let word = value.trim_matches(|c: char| !c.is_alphanumeric());
    let is_its_own_name = word.contains('_') && is_name(word) && is_credential(word);
    word.is_empty()
        || is_common_word(word)
        || is_its_own_name
        || PLACEHOLDER.is_match(value)
        || holds_blank(value)
        || (value.starts_with('[') && is_mask(word))
}

/// Values with no label of their own: after `Bearer` or a phrase of SQL, joined to `-p`, or in a key block.
fn in_phrases(text: &str) -> impl Iterator<Item = &str> {
    pattern!(
        PHRASE = r#"(?x)
        (?: (?i-u: bearer ) | Basic ) \x20+ ( [^\x20\n"'`,\\]{6,} )
        | (?: mysql [^\n]{0,80}? \x20-p | redis-cli [^\n]{0,80}? \x20-a\x20 ) ( [^\x20\n]+ )
        | (?i-u: identified \x20 by ) \x20 ["']? ( [^\n"']+ )
        | (?: ^ | [\x20"'] ) -p ( [A-Za-z]+ [0-9!-&*+@] [^\x20\n"']{3,} | [0-9]+ [A-Za-z] [^\x20\n"']{3,} )
        | -----BEGIN [A-Z\x20]* KEY----- ( (?: [^-] | -[^-] )+ )
        | ( [A-Za-z0-9+/=]+ ) (?: \\n ['"] \x20 \+ )? \n [\x20'"]* -----END"#
    );
    PHRASE.captures_iter(text).filter_map(|hit| Some(hit.iter().skip(1).flatten().next()?.as_str()))
}

/// Text of unknown meaning that a user or a caller supplied: a URL's query values, and the input
/// that pydantic refused.
pub fn unvetted_inputs(text: &str) -> Vec<Range<usize>> {
    pattern!(
        INPUT = r#"[?&][A-Za-z0-9_.-]+=([^& "'`)\\]{4,})|input_value='?(.+?)'?(?:, input_type=|$)"#
    );
    pattern!(ERROR_CODE = r"^[?&](?:\w+_)?error(?:_code)?=[a-z]+(?:_[a-z]+)+$");
    let inputs = INPUT
        .captures_iter(text)
        .filter(|hit| !ERROR_CODE.is_match(&hit[0]))
        .filter_map(|hit| hit.get(1).or(hit.get(2)));
    inputs.filter(|input| !is_no_value(input.as_str())).map(|input| input.range()).collect()
}
