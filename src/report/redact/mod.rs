//! Takes secrets and control characters out of everything that is shown or packed.
//! `config::secrecy` decides what is secret.

mod case;
mod fill;
mod scrub;
#[cfg(test)]
mod tests;
mod users;
mod values;

use std::collections::BTreeSet;
use std::ops::Range;

pub use case::{conversation_lines, withhold_calls};
pub use scrub::Scrub;
pub use users::{USER, Users};

use foldhash::HashSet;
use values::KnownValues;

use crate::base::text;
use crate::collect::Case;
use crate::config::runner::WordKind;
use crate::config::secrecy::{self, HIDDEN, Occurrence, Role, Secret};
use crate::config::{Scope, Server};
use crate::rules::Declared;
use crate::scan::{Fault, Line, Summary};

/// A value that has been through a [`Redactor`]. Renderers take nothing else, so printing a secret
/// does not compile.
#[derive(Debug)]
pub struct Redacted<T>(T);

impl<T> Redacted<T> {
    /// `join` may only move and drop what the two hold, so that the result stays masked.
    pub(super) fn join(self, other: Redacted<T>, join: fn(T, T) -> T) -> Redacted<T> {
        Redacted(join(self.0, other.0))
    }
}

impl<T> std::ops::Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Bytes to hide, and the field whose value they are.
type Hit<'a> = (Range<usize>, Option<&'a str>);

#[derive(Debug, Default)]
pub struct Redactor {
    known: KnownValues,
    /// Servers', plugins' and variables' names, which stay readable.
    names: BTreeSet<String>,
    users: Option<Users>,
}

impl Redactor {
    pub fn new(
        secrets: impl IntoIterator<Item = Secret>,
        names: impl IntoIterator<Item = String>,
    ) -> Redactor {
        Redactor {
            known: KnownValues::new(Vec::from_iter(secrets), []),
            names: names.into_iter().collect(),
            users: None,
        }
    }

    /// `others` are the values from elsewhere than the entries. `logged` are the servers' names in the logs.
    fn of_entries(
        declared: &Declared,
        others: impl Iterator<Item = Secret>,
        logged: impl Iterator<Item = String>,
    ) -> Redactor {
        let known = KnownValues::new(
            secrets_in(declared).chain(others).collect(),
            declared.servers.iter().map(names_of),
        );
        Redactor { known, names: names_in(declared).chain(logged).collect(), users: None }
    }
    /// Builds a redactor for configs. `others` are further secrets from the files that `declared` was
    /// read from.
    pub fn for_configs(declared: &Declared, others: Vec<Secret>) -> Redactor {
        Redactor::of_entries(declared, others.into_iter(), std::iter::empty())
    }

    /// Builds a redactor for a case. It moves the inventory's secrets out of the case, which no longer
    /// needs them.
    pub fn for_case(case: &mut Case) -> Redactor {
        let of_files = std::mem::take(&mut case.inventory.secrets);
        let (declared, logs) = (&case.inventory.declared, &case.logs);

        let logged = logs.server_logs.keys().flat_map(|key| key.server.iter().chain(&key.plugin));
        Redactor::of_entries(
            declared,
            of_files.into_iter().chain(secrets_in_logs(logs)),
            logged.cloned(),
        )
    }

    /// Masks people's names and addresses too, for what is sent to somebody else.
    pub fn hiding(self, users: Users) -> Redactor {
        Redactor { users: Some(users), ..self }
    }

    pub fn redact<T: Scrub>(&self, mut value: T) -> Redacted<T> {
        value.scrub(self);
        Redacted(value)
    }

    /// Masks free text from a log or a server.
    fn quote(&self, text: &str) -> String {
        self.quote_from(None, text)
    }

    /// Masks free text that is about `server`, if that is known.
    fn quote_from(&self, server: Option<&str>, text: &str) -> String {
        // A colour code inside a secret would hide it from the search.
        let text = &*text::strip_ansi(text);
        let known = self.known.find_in_line(text, server).into_iter();

        let known = known.map(|it| (it.range, it.secret.place.as_deref(), it.is_unmistakable));
        let suspects = secrecy::suspects(text).into_iter().map(|range| (range, None, false));
        let hits = known.chain(suspects).filter(|(range, _, is_unmistakable)| {
            *is_unmistakable || !self.names.contains(&text[range.clone()])
        });
        self.replace(text, hits.map(|(range, place, _)| (range, place)).collect())
    }

    /// Masks a name or a path. Only what is surely a credential is hidden.
    fn name(&self, text: &str) -> String {
        let text = &*text::strip_ansi(text);
        self.replace(text, self.sure_credentials(text))
    }

    /// Masks a program, a path or a package from an entry, which may have arguments in the same string.
    fn word(&self, text: &str) -> String {
        self.name(&secrecy::mask_value(text, Role::Word(WordKind::Script)))
    }

    /// Masks text that repeats one of mcpwhy's own arguments. People give a connection string or
    /// `TOKEN=value` where a path belongs.
    fn argument(&self, text: &str) -> String {
        let marked = secrecy::marked_credentials(text).into_iter().map(|range| (range, None));
        self.replace(text, marked.chain(self.sure_credentials(text)).collect())
    }

    fn sure_credentials(&self, text: &str) -> Vec<Hit<'_>> {
        let known = self.known.find(text).into_iter().filter(|it| it.is_unmistakable);
        let issued = secrecy::issued_tokens(text).into_iter().map(|range| (range, None));
        known.map(|it| (it.range, it.secret.place.as_deref())).chain(issued).collect()
    }

    /// Replaces each hit with its field's name, or with `[hidden]`. Overlapping hits merge, and show the
    /// first name.
    fn replace(&self, text: &str, mut hits: Vec<Hit>) -> String {
        hits.sort_by_key(|(range, _)| range.start);
        hits.dedup_by(|(next, place), (merged, known)| {
            let overlaps = next.start <= merged.end;
            if overlaps {
                (merged.end, *known) = (merged.end.max(next.end), known.or(*place));
            }
            overlaps
        });
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, place) in hits {
            masked.push_str(&text[copied..range.start]);
            masked.push_str(&place.map_or(HIDDEN.to_owned(), |place| format!("[{place}]")));
            copied = range.end;
        }
        masked.push_str(&text[copied..]);
        text::printable(&self.users.as_ref().map(|users| users.mask(&masked)).unwrap_or(masked))
    }

    /// The log files in whose kept lines a credential stands in clear.
    pub fn exposures(&self, logs: &Summary) -> BTreeSet<String> {
        let is_sure = |line: &&Line| {
            let is_whole = |it: &Occurrence| {
                it.secret.is_credential && it.range.len() >= it.secret.value.len().max(9)
            };
            self.known.find(&line.text).iter().any(|it| it.is_unmistakable || is_whole(it))
                || !secrecy::issued_tokens(&line.text).is_empty()
        };
        let is_marked = |line: &&Line| {
            secrecy::marked_credentials(&line.text).into_iter().any(|range| {
                range.len() >= 12 && line.text[range].contains(|c: char| c.is_ascii_digit())
            })
        };
        // A fault refers to one line several times, and faults share lines.
        let mut seen = HashSet::default();
        let of_faults = faults(logs)
            .flat_map(Fault::lines)
            .filter(|line| seen.insert((&line.file, &line.text)));
        let of_faults = of_faults.filter(|line| is_marked(line) || is_sure(line));
        // What a working server prints is mostly prose, so only a sure find counts there.
        let banners = logs.server_logs.values().flat_map(|log| &log.banner).filter(is_sure);
        let in_arguments =
            logs.secrets.iter().filter(|(secret, _)| secret.is_credential).map(|(_, file)| file);
        let files = of_faults.chain(banners).map(|line| &line.file).chain(in_arguments);
        files.map(|file| file.to_string()).collect()
    }
}
fn faults(logs: &Summary) -> impl Iterator<Item = &Fault> {
    logs.server_logs.values().flat_map(|log| &log.faults)
}

/// Returns the secrets that the logs reveal: logged arguments, keys that stand where a variable's name
/// should, and values whose label is on another line.
fn secrets_in_logs(logs: &Summary) -> impl Iterator<Item = Secret> {
    let names = faults(logs).flat_map(|fault| &fault.names);
    let misplaced = names.filter(|name| secrecy::is_key_as_name(name)).map(Secret::credential);
    let on_stderr = faults(logs).flat_map(|fault| {
        let lines: Vec<&str> = fault.stderr.iter().map(|line| &*line.text).collect();
        secrecy::secrets_of_lines(&lines.join("\n"))
    });
    logs.secrets.iter().map(|(secret, _)| secret.clone()).chain(misplaced).chain(on_stderr)
}

/// Returns the secrets of the judged entries. Pass them first, so that a duplicate value is shown under
/// its field in a judged entry.
fn secrets_in(declared: &Declared) -> impl Iterator<Item = Secret> {
    declared.servers.iter().flat_map(|server| {
        secrecy::secrets(&server.entry.text)
            .into_iter()
            .map(|secret| secret.of_server(Some(&server.name)))
    })
}

/// Every name under which a host may log a server.
fn names_of(server: &Server) -> Vec<String> {
    let extension = server.owner.package.iter().filter(|_| server.owner.scope == Scope::Extension);
    let aliases =
        extension.flat_map(|package| std::iter::once(&package.name).chain(&package.id)).cloned();
    [server.name.clone(), server.key()].into_iter().chain(aliases).collect()
}

fn names_in(declared: &Declared) -> impl Iterator<Item = String> {
    declared.servers.iter().flat_map(|server| {
        let package = server
            .owner
            .package
            .iter()
            .flat_map(|package| std::iter::once(&package.name).chain(&package.id));
        let variables = server.references().map(|reference| &reference.name);
        let variables = variables.filter(|name| !secrecy::is_key_as_name(name));
        std::iter::once(&server.name).chain(package).chain(variables).cloned()
    })
}
