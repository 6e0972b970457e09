//! The private parts of a command, an argument or a URL: all but what is known to be harmless.

use super::labels;
use super::login::logins;
use super::looks::{is_file_name, is_path, looks_generated};
use super::names::{is_credential, marks_credential};
use super::role::{Role, RoleReader, after_scheme};
use super::secret::Private;
use super::vocabulary::is_setting;
use crate::base::text::{pattern, span};
use crate::config::runner::{self, WordKind};

/// How deeply nested command lines and options are parsed. Anything deeper is hidden whole.
const DEPTH: usize = 6;

pub fn private_parts(value: &str, kind: WordKind) -> Vec<Private> {
    let mut finder = Finder { whole: value, parts: Vec::new(), depth: 0 };
    finder.read(value, Role::Word(kind));
    finder.parts
}

struct Finder<'a> {
    whole: &'a str,
    parts: Vec<Private>,
    depth: usize,
}

impl Finder<'_> {
    fn hide(&mut self, part: &str, is_credential: bool) {
        self.parts.push(Private { range: span(self.whole, part), is_credential });
    }

    fn read(&mut self, text: &str, role: Role) {
        self.depth += 1;
        match role {
            Role::Credential => self.hide(after_scheme(text), true),
            Role::Word(kind) if self.depth <= DEPTH => self.word(text, kind),
            _ => self.hide(text, false),
        }
        self.depth -= 1;
    }

    fn word(&mut self, word: &str, kind: WordKind) {
        pattern!(OWN_WORD = r"^[^!?#|;&\x00-\x20]*$");
        pattern!(URL = r"^ *(?:[a-z][a-z0-9+.-]*:)+//");
        pattern!(LAUNCHERS_FLAG = r"^-[A-Z][A-Za-z]{1,20}$");
        let is_own = !matches!(kind, WordKind::Value | WordKind::Flag | WordKind::ShellCode);
        // In a script, an assignment or a call may stand where a program would.
        let is_code = kind == WordKind::Program && word.contains(['=', '(', '\'', '"']);
        let is_package_url = kind == WordKind::Package && word.contains("+http");
        if let Some(scheme) = URL.find(word).filter(|_| !is_package_url) {
            self.url(word, scheme.end());
        } else if is_lone_path(word) && kind != WordKind::ShellCode {
        } else if kind == WordKind::ShellCode || (is_own && word.trim().contains(' ')) {
            self.command_line(word, kind);
        } else if is_own && OWN_WORD.is_match(word.trim()) && !is_mere_token(word) && !is_code {
            labels::values(word).into_iter().for_each(|value| self.hide(&word[value], true));
        } else if kind != WordKind::Flag || !LAUNCHERS_FLAG.is_match(word) {
            self.value(word);
        }
    }

    /// Reads a string that holds several words. `kind` is the kind of the first word.
    fn command_line(&mut self, line: &str, kind: WordKind) {
        let opens_with_program = matches!(kind, WordKind::Program | WordKind::ShellCode);
        let mut roles = RoleReader::default();
        for (index, word) in runner::shell_words(line).map(|word| word.as_str()).enumerate() {
            if word.starts_with([';', '&', '|', '\n']) {
                roles = RoleReader::default();
                continue;
            }
            let word = unquoted(word);
            let role = roles.read(word);
            self.read(
                word,
                if index == 0 && !opens_with_program { Role::Word(kind) } else { role },
            );
        }
    }

    fn value(&mut self, value: &str) {
        pattern!(
            HARMLESS = r"(?x) ^ (?: | -- | --[A-Za-z] [A-Za-z0-9_.-]{0,40} | [-/] [A-Za-z]{1,3} | -[0-9.]{1,5}
              | (?: (?: localhost | [0-9]{1,3} (?: \.[0-9]{1,3} ){3} )? : )? [0-9]{1,5} (?: :[0-9]{1,5} )?
              | [A-Z][A-Z0-9]{0,15} (?: _[A-Z][A-Z0-9]{0,15} )+ | X- [A-Za-z-]{1,30}
              | @ [a-z0-9-]{1,30} / [a-z0-9.-]{1,40} | (?: [a-z]{1,12} [-:] )* mcp (?: [-:] [a-z]{1,12} )* | -Xm[sx] [0-9]{1,5} [mgMG]
              | [a-z-]{1,20} : (?: / [a-z]{1,12} )+ | type=bind (?: , (?: src | source | dst | target ) = / [^,=]* | ,ro | ,readonly )+ ) $"
        );
        pattern!(
            NAMED = r"(?xs) ^ (?: (?<flag> -- [A-Za-z] [A-Za-z0-9_.-]{0,60} | - [A-Za-z] ) [=\x20]
              | (?<property> - (?: D [a-z] [A-Za-z0-9_.-]{0,60} | e [A-Z_]{1,60} | [a-z-]{2,12} ) ) =
              | (?<switch> / [A-Za-z]{1,20} ) : | (?: \$ (?i-u: env: )? )? (?<variable> [A-Za-z_] [A-Za-z0-9_]{0,60} ) =
              | (?<header> [A-Za-z]+ (?: -[A-Za-z]+ )+ | (?i-u: authorization | cookie ) ) : \x20* )"
        );
        if (HARMLESS.is_match(value) && !looks_generated(value))
            || is_setting(value.trim_start_matches('-'))
        {
            return;
        }
        let named = NAMED.captures(value).and_then(|found| {
            let name = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .filter(|name| !looks_generated(name.as_str()))?;
            Some((name.as_str(), found.name("flag").is_some(), &value[found.get(0)?.end()..]))
        });
        match named {
            // Base64 ends in `=`, so it can look like `NAME=` with an empty value. Hide all of it.
            Some((_, false, "" | "=")) => self.hide(value, false),
            // `--project=<project>` is an example's placeholder.
            Some((flag, true, rest)) if rest == format!("<{}>", flag.trim_start_matches('-')) => {}
            Some((flag, true, rest)) if marks_credential(flag, rest) => {
                self.read(unquoted(rest), Role::Credential)
            }
            Some((flag, true, rest)) if flag.starts_with("--") && rest.contains(" -") => {
                self.command_line(rest, WordKind::Value)
            }
            Some((flag, true, rest)) if flag.starts_with("--") => {
                let kind = if matches!(flag, "--from" | "--with" | "--package") {
                    WordKind::Package
                } else {
                    WordKind::Value
                };
                self.read(unquoted(rest), Role::Word(kind))
            }
            Some((flag, true, _)) if flag.len() == 2 && value[2..].starts_with(' ') => {
                self.command_line(value, WordKind::Value)
            }
            Some((name, _, rest)) if is_credential(name) => {
                self.read(unquoted(rest), Role::Credential)
            }
            Some((_, _, rest)) if is_setting(rest) => {}
            Some((_, _, rest)) => self.hide(unquoted(rest), false),
            // A value may be joined to its flag: `-pPASSWORD`.
            None if value.starts_with('-')
                && value.get(1..2).is_some_and(|letter| "pPuUhH".contains(letter)) =>
            {
                self.hide(&value[2..], value[1..].starts_with(['p', 'P']))
            }
            None => self.hide(value, false),
        }
    }

    /// Finds the private parts of a URL. The scheme, the host, the port and path segments that are plain
    /// words stay visible.
    fn url(&mut self, url: &str, after_scheme: usize) {
        pattern!(
            HOST = r"^(?:\$\{[^}]*\}|[A-Za-z0-9_.<>-]|\[[0-9a-f:]+\])*(?::(?:[0-9]{1,5}|\$\{[^}]*\}))?"
        );
        pattern!(PLAIN = r"^[.@]?(?:(?:[A-Za-z][a-z]{0,11}[0-9]?|[0-9]{1,4})(?:[._-]|$))* *$");
        let login = logins(url).next();
        let rest = &url[login.as_ref().map_or(after_scheme, |login| login.end + 1)..];
        login.into_iter().for_each(|login| self.hide(&url[login], true));
        let (host, rest) = rest.split_at(HOST.find(rest).map_or(0, |host| host.end()));
        // Some services put the key into the host's name.
        for label in host.split('.').filter(|label| label.len() >= 24 && looks_generated(label)) {
            self.hide(label, false);
        }
        let (path, query) = rest.split_at(rest.find(['?', ';', '#']).unwrap_or(rest.len()));
        for segment in path.split('/').filter(|segment| !PLAIN.is_match(segment)) {
            self.hide(segment, false);
        }
        // Hide everything after `;` or `#` as one part: in a JDBC address, a value may hold the separators.
        let Some(query) = query.strip_prefix('?') else {
            return self.hide(query.get(1..).unwrap_or(query), false);
        };
        for pair in query.split('&') {
            match pair
                .split_once('=')
                .filter(|(name, _)| runner::is_identifier(&name.replace('-', "_")))
            {
                Some((name, value)) if is_credential(name) => self.hide(value, true),
                Some((_, value)) if is_setting(value) => {}
                Some((_, value)) => self.hide(value, false),
                None => self.hide(pair, false),
            }
        }
    }
}

/// Whether `text` is a single path, perhaps with spaces, and no argument follows it.
fn is_lone_path(text: &str) -> bool {
    let is_part_of_a_name = |word: &str| {
        word.contains(['/', '\\'])
            || word.len() < 6
            || is_file_name(word)
            || word.chars().all(char::is_alphabetic) && word.len() < 13
    };
    let mut words = text.split(' ');
    let is_launcher = words.next().is_some_and(|first| runner::runner_of(first).is_some());
    is_path(text)
        && words.all(|word| {
            !is_launcher && (word == "-" || !word.starts_with('-')) && is_part_of_a_name(word)
        })
        && !(text.starts_with('/')
            && text.split(':').next().is_some_and(|name| {
                name != text && !name[1..].contains('/') && is_credential(name)
            }))
}

/// Whether a word in a package's position is really a key. That happens after a flag that is not known to
/// take a value.
fn is_mere_token(word: &str) -> bool {
    !word.contains(['/', '@', ':', '\\']) && looks_generated(word)
}

fn unquoted(word: &str) -> &str {
    let inside = |quote: char| word.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(word)
}
