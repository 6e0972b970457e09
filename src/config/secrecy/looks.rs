//! What a value's looks say about it.

use std::ops::Range;

use crate::base::text::pattern;
use crate::base::text::span;

const ISSUERS: &str = "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxb- xoxp- xoxa- xoxc- xapp- AKIA ASIA AIza ya29. ntn_ hf_ npm_ pypi- lin_api_ ATATT sbp_ \
    figd_ tvly- pplx- shpat_ dop_v1_ sntrys_ sntryu_ SG. eyJ";

/// Finds tokens that start with a known issuer's prefix, such as `ghp_`.
pub fn issued_tokens(text: &str) -> Vec<Range<usize>> {
    let is_token = |word: &&str| {
        let body = ISSUERS.split(' ').find_map(|prefix| word.strip_prefix(prefix));
        body.filter(|body| body.len() >= 12).is_some_and(|body| {
            body.contains(|c: char| c.is_ascii_digit()) || !body.contains(['-', '_', '.'])
        })
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c));
    let tokens = words.filter(|word| word.len() >= 15).filter(is_token);
    tokens.map(|word| span(text, word.trim_end_matches('.'))).collect()
}

/// Whether a text looks generated rather than written: too little of it reads as words or numbers.
pub fn looks_generated(text: &str) -> bool {
    pattern!(UUID = r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    let words = || text.split(|c: char| !c.is_ascii_alphanumeric());
    let all: usize = words().map(str::len).sum();
    if all < 12 {
        return false;
    }
    let odd: usize = words().map(odd_characters).sum();
    (odd >= 9 && odd * 3 > all) || UUID.is_match(text)
}

/// Counts the characters of a word that are not part of a number or a pronounceable piece.
fn odd_characters(word: &str) -> usize {
    pattern!(
        ORDINARY = r"^(?:[0-9]{0,15}|[A-Z]?[a-z]{1,19}[0-9]{0,4}|[A-Z]{1,19}[0-9]{0,7}|[0-9]+(?:T[0-9]+Z?|Z)|modelcontextprotocol)$"
    );
    pattern!(
        CLASS_NAME = r"^(?:[A-Z][a-z]{2,11}){1,5}(?:Transport|Client|Server|Error|Exception|Provider|Manager|Handler)$"
    );
    pattern!(HUMP = r"[A-Z]?[a-z]{3,}");
    pattern!(UNSPEAKABLE = r"^[a-z]*[b-df-hj-np-tv-xz]{7}[a-z]*$");
    if (ORDINARY.is_match(word) && !UNSPEAKABLE.is_match(word))
        || (word.len() > 15 && CLASS_NAME.is_match(word))
    {
        return 0;
    }
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    let is_readable = |hump: &&str| {
        hump.matches(is_vowel).count() * 4 >= hump.len()
            && hump.split(is_vowel).all(|consonants| consonants.len() <= 3)
    };
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let humps = HUMP.find_iter(word).map(|hump| hump.as_str()).filter(|_| !is_hex);
    word.len() - humps.filter(is_readable).map(str::len).sum::<usize>()
}

/// Whether a variable's name looks like a secret, as when somebody types their key inside `${…}`.
pub fn is_key_as_name(name: &str) -> bool {
    pattern!(PASSWORD = r"^[A-Za-z]*[a-z]{5}[0-9]{2,}$");
    PASSWORD.is_match(name) || (looks_generated(name) && name.contains(char::is_numeric))
}

/// Whether a value could not be mistaken for a word or a name.
pub fn is_distinctive(value: &str) -> bool {
    let is_odd = |c: char| !c.is_ascii_alphabetic() && !" _-.,/".contains(c);
    let is_long_word = |word: &str| word.len() >= 13;
    value.len() >= 8
        && !is_path(value)
        && (value.contains(is_odd) || value.split([' ', '_', '-', '.', ',', '/']).any(is_long_word))
}

pub fn is_file_name(text: &str) -> bool {
    pattern!(
        ENDING = r"(?i-u)\.(?:[cm]?[jt]s|py[cd]?|rb|php|jar|dll|so|dylib|node|exe|cmd|bat|ps1|sh|jsonc?|ya?ml|toml|ini|conf|cfg|env|txt|log|md|csv|db|sqlite3?|duckdb|pem|crt|whl|tgz|gz|zip|csproj|mcpb|sock|xml|html)(?:\.[0-9]+)*$"
    );
    ENDING.is_match(text)
}

pub fn is_path(text: &str) -> bool {
    pattern!(ROOTED = r"^(?:[~.]|\.\.|[A-Za-z]:|\$\{[A-Za-z_.]+\}|%[A-Za-z]+%|\$[A-Z_]+)?[/\\]");
    pattern!(RELATIVE = r"^[A-Za-z0-9_./\\@ -]+$");
    let has_signs = text.contains(['!', '^', '*', '?', '=', '#', '"', '<', '>', '|', '\n']);
    match text {
        "." | ".." | "~" => true,
        _ if has_signs => false,
        _ if is_file_name(text) => ROOTED.is_match(text) || RELATIVE.is_match(text),
        // One base64 text in 64 starts with a slash.
        _ => ROOTED.is_match(text) && !looks_generated(text),
    }
}

/// Finds passwords as password managers make them: symbols among letters and digits, or Apple's three groups.
fn generated_passwords(text: &str) -> Vec<Range<usize>> {
    pattern!(WORD = r"[A-Za-z0-9!@#$%^&*?+~-]{10,}");
    pattern!(THREE_GROUPS = r"^[A-Za-z0-9]{6}-[A-Za-z0-9]{6}-[A-Za-z0-9]{6}$");
    let is_password = |word: &str| {
        let has = |class: fn(char) -> bool| word.contains(class);
        let pieces = || word.split(|c: char| "!@#$^&*?".contains(c));
        has(char::is_numeric)
            && has(char::is_uppercase)
            && has(char::is_lowercase)
            && (THREE_GROUPS.is_match(word)
                || (pieces().count() > 2 && pieces().all(|piece| piece.len() < 10)))
    };
    WORD.find_iter(text)
        .filter(|word| is_password(word.as_str()))
        .map(|word| word.range())
        .collect()
}

/// Where a text names a package or a module, whose words are often run together.
fn names_of_code(text: &str) -> Vec<Range<usize>> {
    pattern!(
        NAME = r"(?-u:\B)@[a-z-]+(?:/|%2[fF])[a-z-]+|(?:module|package|module named) '[a-z_./-]+'|import name '[A-Za-z0-9_]+' from '[A-Za-z0-9_.]+'"
    );
    NAME.find_iter(text).map(|name| name.range()).collect()
}

/// Finds the runs of characters in free text that look generated. Names of files, packages and modules
/// are left out.
pub fn generated_runs(text: &str) -> Vec<Range<usize>> {
    pattern!(RUN = r"[A-Za-z0-9+/_.~-]{12,}=*");
    let is_id = |run: &str| run.contains("plugin_01") || run.contains("ofid_");
    let mut found = generated_passwords(text);
    for run in RUN.find_iter(text).map(|run| run.as_str().trim_end_matches('.')) {
        if is_file_name(run) {
            continue;
        }
        let is_base64 = run.contains(char::is_uppercase) && !run.contains('.');
        if looks_generated(run) && !is_id(run) && (is_base64 || !run.contains('/')) {
            found.push(span(text, run));
        } else {
            let pieces = run.split(['/', '.']).filter(|piece| !is_id(piece));
            let is_generated =
                |piece: &&str| piece.split(['_', '-']).chain([*piece]).any(looks_generated);
            found.extend(pieces.filter(is_generated).map(|piece| span(text, piece)));
        }
    }
    if !found.is_empty() {
        let names = names_of_code(text);
        found
            .retain(|run| !names.iter().any(|name| name.start <= run.start && run.end <= name.end));
    }
    found
}
