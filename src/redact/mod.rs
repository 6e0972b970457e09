//! Takes secrets and control characters out of everything that is shown or packed.
//!
//! Config lines are already masked by place. Here, values that are known from the configs are masked wherever
//! they reappear, and then whatever has a credential's shape.

mod known;
mod scrub;
mod shapes;
mod users;

use std::collections::BTreeSet;
use std::ops::Range;

use known::Known;
pub use scrub::Scrub;
pub use users::Users;

use crate::case::Case;
use crate::config::Declared;
use crate::config::secrecy::{self, HIDDEN, Secret};
use crate::events::Summary;
use crate::words;

/// A value that has been through a [`Redactor`]. Renderers take nothing else, so printing a secret does not compile.
#[derive(Debug)]
pub struct Redacted<T>(T);

impl<T> std::ops::Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// How sure it is that some bytes are a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    /// They could be, so they are masked in text that comes from a log.
    Possible,
    /// Their surroundings say so.
    Labelled,
    /// They are a known credential or have an issuer's prefix, so they are masked even in a name or a path.
    Sure,
}

#[derive(Debug)]
pub struct Redactor {
    known: Known,
    /// Servers', plugins' and variables' names, which stay readable.
    names: BTreeSet<String>,
    users: Option<Users>,
}

impl Redactor {
    pub fn new(
        secrets: impl IntoIterator<Item = Secret>,
        names: impl IntoIterator<Item = String>,
    ) -> Redactor {
        let names: BTreeSet<String> = names.into_iter().collect();
        Redactor {
            known: Known::new(secrets.into_iter().filter(|secret| !names.contains(&secret.value))),
            names,
            users: None,
        }
    }

    pub fn for_configs(declared: &Declared) -> Redactor {
        Redactor::new(secrets_in(declared), names_in(declared))
    }

    pub fn for_case(case: &Case) -> Redactor {
        let logged = case.logs.secrets.iter().map(|(secret, _)| secret);
        let secrets =
            secrets_in(&case.inventory.declared).chain(case.inventory.secrets.iter().chain(logged).cloned());
        let named =
            case.logs.tracks.values().flat_map(|track| track.faults.values()).flat_map(|fault| &fault.names);
        let misplaced = named.filter(|name| secrecy::is_key_as_name(name));
        let secrets =
            secrets.chain(misplaced.map(|name| Secret { value: name.clone(), is_credential: true }));
        let keys = case.logs.tracks.keys().flat_map(|key| key.server.iter().chain(&key.plugin)).cloned();
        Redactor::new(secrets, names_in(&case.inventory.declared).chain(keys))
    }

    /// Masks user names in paths too, for what is sent to somebody else.
    pub fn hiding(self, users: Users) -> Redactor {
        Redactor { users: Some(users), ..self }
    }

    pub fn redact<T: Scrub>(&self, mut value: T) -> Redacted<T> {
        value.scrub(self);
        Redacted(value)
    }

    /// For text from a log.
    pub fn quote(&self, text: &str) -> String {
        words::printable(&self.mask(text, Certainty::Possible))
    }

    /// For a name, a path, or a line of mcpwhy's own words.
    pub fn label(&self, text: &str) -> String {
        words::printable(&self.mask(text, Certainty::Sure))
    }

    /// The same for several lines.
    pub fn prose(&self, text: &str) -> String {
        self.mask(text, Certainty::Sure).split('\n').map(words::printable).collect::<Vec<_>>().join("\n")
    }

    /// The log files in whose kept lines a credential stands in clear.
    pub fn exposures(&self, logs: &Summary) -> BTreeSet<String> {
        let faults = logs.tracks.values().flat_map(|track| track.faults.values());
        let holds_one = |text: &str| {
            self.find(text, Certainty::Labelled)
                .iter()
                .any(|range| range.len() >= 12 && text[range.clone()].contains(|c: char| c.is_ascii_digit()))
        };
        let lines = faults
            .flat_map(|fault| &fault.trail)
            .filter(|line| !line.text.starts_with(crate::record::OPENING) && holds_one(&line.text));
        let in_arguments =
            logs.secrets.iter().filter(|(secret, _)| secret.is_credential).map(|(_, file)| file);
        // What a working server prints is mostly prose, so only a sure find counts there.
        let banners = logs.tracks.values().flat_map(|track| &track.banner);
        let in_banners = banners.filter(|line| !self.find(&line.text, Certainty::Sure).is_empty());
        lines
            .chain(in_banners)
            .map(|line| &line.file)
            .chain(in_arguments)
            .map(|file| file.to_string())
            .collect()
    }

    fn find(&self, text: &str, least: Certainty) -> Vec<Range<usize>> {
        let mut found = self.known.find(text);
        found.extend(shapes::find(text, least));
        let is_name = |range: &Range<usize>| self.names.contains(&text[range.clone()]);
        let mut ranges: Vec<_> = found
            .into_iter()
            .filter(|(range, certainty)| {
                *certainty >= least && (*certainty == Certainty::Sure || !is_name(range))
            })
            .map(|(range, _)| range)
            .collect();
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    fn mask(&self, text: &str, least: Certainty) -> String {
        // A colour code inside a secret would hide it from the search, and a terminal would show it whole.
        let text = &*words::without_colours(text);
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for range in self.find(text, least) {
            if range.start > copied || masked.is_empty() {
                masked.push_str(&text[copied..range.start]);
                masked.push_str(HIDDEN);
            }
            copied = copied.max(range.end);
        }
        masked.push_str(&text[copied..]);
        self.users.as_ref().map(|users| users.mask(&masked)).unwrap_or(masked)
    }
}

fn secrets_in(declared: &Declared) -> impl Iterator<Item = Secret> {
    declared
        .servers
        .iter()
        .flat_map(|server| secrecy::secrets(&server.entry.text))
        .chain(declared.stray_secrets.iter().cloned())
}

fn names_in(declared: &Declared) -> impl Iterator<Item = String> {
    declared.servers.iter().flat_map(|server| {
        let package =
            server.owner.package.iter().flat_map(|package| std::iter::once(&package.name).chain(&package.id));
        let variables =
            server.fields.iter().flat_map(|field| &field.references).map(|reference| &reference.name);
        let variables = variables.filter(|name| !secrecy::is_key_as_name(name));
        std::iter::once(&server.name).chain(package).chain(variables).cloned()
    })
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    fn knowing(value: &str) -> Redactor {
        Redactor::new([Secret { value: value.to_owned(), is_credential: true }], [])
    }

    #[test]
    fn a_known_value_is_masked_in_every_encoding() {
        let redactor = knowing("open sesame/now");
        assert_eq!(
            redactor.quote("a open sesame/now b open%20sesame%2Fnow c open+sesame%2fnow"),
            "a [hidden] b [hidden] c [hidden]"
        );
        assert_eq!(knowing("pä-ss_word").quote(r"p%C3%A4%2Dss%5Fword p\u00e4-ss_word"), "[hidden] [hidden]");
        for user in ["", "a:", "ab:", "abc:"] {
            assert_eq!(redactor.label(&BASE64_STANDARD.encode(format!("{user}open sesame/now"))), "[hidden]");
        }
    }

    #[test]
    fn so_is_its_start_where_a_line_was_cut() {
        assert_eq!(knowing("open sesame now").quote("tried open sesa..."), "tried [hidden]...");
    }

    #[test]
    fn a_plain_word_is_hidden_only_whole_and_only_in_a_log() {
        assert_eq!(knowing("local").quote("local on localhost"), "[hidden] on localhost");
        assert_eq!(knowing("claude").label("Quit Claude"), "Quit Claude");
    }

    #[test]
    fn a_stray_escape_does_not_take_a_secrets_start() {
        assert_eq!(knowing("open sesame").quote("\u{1b}open sesame"), "?[hidden]");
    }

    #[test]
    fn short_values_do_not_shred_the_evidence() {
        assert_eq!(knowing("1").quote("status 401"), "status 401");
        assert_eq!(knowing("true").quote("isError: true"), "isError: true");
    }

    #[test]
    fn unknown_credentials_go_by_their_shape() {
        for (text, secret) in [
            ("Authorization: Bearer plainword", "plainword"),
            ("invalid token made-up-0123", "made-up-0123"),
            ("{\\\"api_key\\\": \\\"two words\\\"}", "words"),
            ("PASSWORD=swordfish", "swordfish"),
            ("PASSWORD=SWORD_FISH", "FISH"),
            ("user: ann password:\tswordfish host: db", "swordfish"),
            ("{\"X-Api-Key\":[\"swordfish\"]} map[X-Api-Key:[swordfish]]", "swordfish"),
            ("[('x-api-key', 'swordfish')] {b'x-api-key': b'swordfish'}", "swordfish"),
            ("Authorization: SSWS sword4fish <password>swordfish</password>", "fish"),
            ("password: swordfish", "swordfish"),
            ("server --token swordfish --x", "swordfish"),
            ("DRIVER={x};UID=sa;PWD={sword;fish};", "fish"),
            ("APP_PASSWORD=abcd efgh ijkl fish", "fish"),
            ("Passwort: Swordfish1 ungültig, パスワード：sword4fish が無効です", "fish"),
            ("curl --user ann:swordfish --x", "swordfish"),
            ("[type=extra_forbidden, input_value='swordfish', input_type=str]", "swordfish"),
            ("[type=missing, input_value={'host': 'db', 'd...wordfish'}, input_type=dict]", "wordfish"),
            ("postgres://app:sword@fish@db/x", "fish"),
            ("GET /v1?sig=swordfish&a=b", "swordfish"),
            ("got wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY here", "K7MDENG"),
            ("ghp_\u{1b}[0maaaaaaaaaaaaaaaaaaaaaaaa", "aaaaaaaa"),
        ] {
            let masked = knowing("").quote(text);
            assert!(!masked.contains(secret), "{masked}");
        }
    }

    #[test]
    fn what_explains_a_fault_stays_readable() {
        for text in [
            "Invalid token: ${API_TOKEN}",
            "Missing API key: ACME_API_KEY is not set",
            "token: expired",
            "PWD=/opt/acme Passwort: fehlt トークン: ${API_TOKEN}",
            "[type=int_parsing, input_value='${PORT}', input_type=str]",
            "Access denied (using password: YES)",
            "missing bearer token",
            "Authorization: header is badly formatted",
            "Plugin \"plugin_01AbCdEfGhJkLmNpQrStUvWx\" ofid_0a1b2c3d4e5f6a7b",
            "Cannot find module '/Users/ann/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'",
            "ERR_UNKNOWN_FILE_EXTENSION UnsupportedClassVersionError 2026-10-15T09:00:00.120Z",
            "SyntaxError: Unexpected token '.'",
            "Missing environment variables: API_TOKEN, B",
            "Authentication failed: 401 Unauthorized",
            r#"{"error": "invalid_token", "error_description": "Invalid API key"}"#,
        ] {
            assert_eq!(knowing("").quote(text), text);
        }
    }
}
