//! Gathers the particulars of a finding, from its lines and from the server's entry.

use super::Problem;
use super::commands::{for_commands, without_version};
use crate::base::text;
use crate::config::runner::WordKind;
use crate::config::secrecy::is_common_word;
use crate::config::{Address, Field, Part, Server, is_url};
use crate::correlate::join::Subject;
use crate::rules::causes::{Cause, Detail, DetailValue, Details, Situation, details_in_passing};
use crate::rules::runtimes::Runtime;
use crate::scan::{Channel, Fault};

/// An error names what it is about near its start. Further on, it may only list how the server was started.
const ERROR_BYTES: usize = 240;

/// What the lines of a fault tell.
pub fn in_lines(fault: &Fault) -> Details {
    let named = fault.details.clone().into_iter();
    let address = fault.remote.iter().flat_map(|remote| &remote.address);
    let address =
        address.map(|address| (Detail::Address, DetailValue::FromLog(address.to_string())));
    // A URL in a line that is not quoted may be a link to a manual.
    let quoted = fault.quotes.iter().flat_map(|line| details_in_passing(&line.text));
    let nearby = fault
        .stderr
        .iter()
        .flat_map(|line| details_in_passing(&line.text))
        .filter(|(detail, _)| matches!(detail, Detail::Version | Detail::Cache));
    let mut details = Details::new();
    for (detail, value) in named.chain(address).chain(quoted).chain(nearby) {
        details.entry(detail).or_insert(value);
    }
    // The name of a cache folder looks generated, and is no secret.
    if let Some(DetailValue::FromLog(folder)) = details.remove(&Detail::Cache) {
        details.insert(Detail::Cache, folder.into());
    }
    details
}

/// The problem with what the entry tells, and what follows from its other details.
pub fn completed(problem: &Problem, subject: &Subject) -> Problem {
    let server = subject.definition;
    let situation = server.and_then(|server| value_in_error(problem, server));
    let mut completed = situation.into_iter().fold(problem.clone(), Problem::as_kind);
    let details = &mut completed.details;
    details.extend(for_commands(problem, subject).map(|(detail, text)| (detail, text.into())));
    for (detail, text) in server.map(|server| in_entry(problem, server)).unwrap_or_default() {
        details.entry(detail).or_insert(text.into());
    }
    if let Some(DetailValue::FromLog(package) | DetailValue::FromConfig(package)) =
        details.get_mut(&Detail::Package)
    {
        let unpinned = if problem.cause() == Cause::DependencyBroken {
            without_version(package)
        } else {
            package.as_str()
        };
        *package = unpinned.trim_end_matches("@*").to_owned();
    }
    if let Some(runtime) =
        details.get(&Detail::Program).and_then(|program| Runtime::of(program.text()?))
    {
        details.insert(Detail::Source, (&runtime.name).into());
    }
    if let Some(address) =
        details.get(&Detail::Address).and_then(|value| Address::parse(value.text()?))
    {
        let port = address.port.filter(|_| address.is_loopback());
        details.extend(
            port.map(|port| (Detail::LocalPort, DetailValue::FromConfig(port.to_string()))),
        );
        details.entry(Detail::Hostname).or_insert(DetailValue::FromLog(address.host));
    }
    completed
}

/// The arguments and variables whose values an error holds, whole. A file inside a configured folder
/// is not the folder.
pub fn named_in<'a>(server: &'a Server, error: &str) -> impl Iterator<Item = &'a Field> {
    let goes_on = |c: char| c.is_alphanumeric() || "/\\_-".contains(c);
    server.fields.iter().filter(move |field| {
        let after_flag = field.value.split_once('=').filter(|(flag, _)| flag.starts_with('-'));
        let value = after_flag.map_or(&*field.value, |(_, value)| value);
        let is_whole = |(at, _)| {
            !error[..at].ends_with(goes_on) && !error[at + value.len()..].starts_with(goes_on)
        };
        matches!(field.part, Part::Argument(_) | Part::Env(_))
            && value.len() >= 4
            && value != server.name
            && error.match_indices(value).any(is_whole)
    })
}

/// A failure in unknown words may still say which of the entry's values it is about.
fn value_in_error(problem: &Problem, server: &Server) -> Option<Situation> {
    let is_unexplained = matches!(problem.cause(), Cause::ServerCrashed | Cause::CallFailed)
        && problem.wording().is_none_or(|wording| wording.fixes.is_empty());
    let error = problem
        .evidence
        .quotes
        .first()
        .filter(|line| is_unexplained && line.channel != Channel::Host)?;
    let is_servers_own = |field: &&Field| {
        let is_launchers =
            server.words().any(|(word, kind)| word.part == field.part && kind != WordKind::Value);
        !is_launchers
            && !field.value.starts_with('-')
            && !is_common_word(&field.value)
            && field.value.len() >= 6
    };
    let field = named_in(server, text::start_of(&error.text, ERROR_BYTES)).find(is_servers_own)?;
    let keys = DetailValue::Place(field.part.clone());
    Some(if problem.cause() == Cause::CallFailed {
        Situation::CallErrorNamesValue { keys }
    } else {
        Situation::CrashNamesValue { keys }
    })
}

fn in_entry(problem: &Problem, server: &Server) -> Vec<(Detail, String)> {
    let word = |wanted: WordKind| {
        let words = server
            .words()
            .filter(|(field, kind)| *kind == wanted && !field.value.contains([' ', ':']));
        words.last().map(|(field, _)| field.value.clone())
    };
    let package = || (Detail::Package, word(WordKind::Package).or_else(|| word(WordKind::Image)));
    let program = (Detail::Program, word(WordKind::Program));
    // On stderr, a missing program is one that the server itself starts.
    let is_hosts =
        problem.evidence.quotes.first().is_some_and(|line| line.channel == Channel::Host);
    let url = server.endpoint().into_iter().find(|word| is_url(word));
    let address =
        url.filter(|_| server.is_remote() || problem.step != Some(crate::scan::Step::Call));
    let cause = problem.cause();
    let wanted = [
        (
            cause == Cause::DependencyBroken || (cause == Cause::CommandNotFound && is_hosts),
            program,
        ),
        (matches!(cause, Cause::DependencyBroken | Cause::PackageNotFound), package()),
        (cause == Cause::ModuleNotFound, (Detail::Path, word(WordKind::Script))),
        (cause == Cause::PathNotFound, (Detail::Path, word(WordKind::Folder))),
        (cause == Cause::AuthRejected, (Detail::Keys, keys(server))),
        (
            true,
            (Detail::Address, address.and_then(Address::parse).map(|address| address.to_string())),
        ),
    ];
    wanted
        .into_iter()
        .filter_map(|(applies, (detail, text))| Some((detail, text.filter(|_| applies)?)))
        .collect()
}

/// The variables that hold a server's credentials, or else the fields.
fn keys(server: &Server) -> Option<String> {
    let holders = |field: &Field| match (&field.part, field.references.as_slice()) {
        (Part::Env(key), []) => vec![key.clone()],
        (Part::Header(name), []) => vec![name.clone()],
        (part, []) => Vec::from_iter(server.flag_of(part).map(str::to_owned)),
        (_, references) => references.iter().map(|reference| reference.name.clone()).collect(),
    };
    let keys = server.fields.iter().filter(|field| field.is_credential).flat_map(holders);
    Some(text::list(text::distinct(keys))).filter(|list| !list.is_empty())
}
