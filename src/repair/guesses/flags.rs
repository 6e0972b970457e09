//! A flag that the server refused: the nearest one in its own usage, or none at all.

use std::ops::Range;

use super::Guess;
use crate::base::text::{self, pattern};
use crate::config::{Change, Part, Server};
use crate::correlate::checks;
use crate::correlate::plan::Consent;
use crate::correlate::problem::Problem;
use crate::rules::causes::{Cause, Detail, KnownWording};

/// A flag that is less similar than this, by Jaro and Winkler, is not offered.
const SIMILAR: f64 = 0.88;
const NEAREST: usize = 2;

/// The index of the refused argument, and its flag without any `=value`.
fn refused<'a>(server: &Server, problem: &'a Problem) -> Option<(usize, &'a str)> {
    let named =
        problem.detail(Detail::Flag).filter(|_| problem.is_worded_as(KnownWording::BadArgument))?;
    let flag = named.split('=').next()?;
    server.fields.iter().find_map(|field| match field.part {
        Part::Argument(index) if field.value.split('=').next() == Some(flag) => Some((index, flag)),
        _ => None,
    })
}

/// The arguments that `--help` should replace, if the server refused a flag.
pub fn arguments_for_help(server: &Server, problem: &Problem) -> Option<Range<usize>> {
    refused(server, problem).map(|(index, flag)| with_value(server, index, flag))
}

/// The flag's argument, and the next one if that may be its value.
fn with_value(server: &Server, index: usize, flag: &str) -> Range<usize> {
    let word = |index| server.field(&Part::Argument(index)).map(|field| field.value.as_str());
    let may_have_value =
        word(index) == Some(flag) && word(index + 1).is_some_and(|next| !next.starts_with('-'));
    index..index + 1 + usize::from(may_have_value)
}

pub(super) fn in_place_of_refused(server: &Server, problem: &Problem, usage: &str) -> Vec<Guess> {
    let Some((index, flag)) = refused(server, problem) else { return Vec::new() };
    let written = server.field(&Part::Argument(index)).map_or(flag, |field| &field.value);
    let consent = || Some(Consent::ChangesArgument(flag.to_owned()));
    let near = nearest(flag, usage);
    let is_only_slip =
        |other: &str| near.iter().copied().filter(|it| is_slip(flag, it)).eq([other]);
    let renamed = near.iter().map(|other| Guess {
        changes: vec![Change::set(Part::Argument(index), written.replacen(flag, other, 1))],
        consent: if is_only_slip(other) { None } else { consent() },
    });
    // The next word may be the flag's value, or an argument of its own.
    let mut ranges = vec![with_value(server, index, flag), index..index + 1];
    ranges.dedup();
    let dropped = ranges
        .into_iter()
        .map(|range| Guess { changes: vec![Change::RemoveArguments(range)], consent: consent() });
    renamed.chain(dropped).collect()
}

/// A server that never answers may be listening on a port without saying so.
pub(super) fn without_port(server: &Server, problem: &Problem) -> Option<Guess> {
    (problem.cause() == Cause::StartupTimeout)
        .then(|| Guess::safe(checks::without_listening(server)))
}

fn nearest<'a>(flag: &str, usage: &'a str) -> Vec<&'a str> {
    pattern!(FLAG = r"--[A-Za-z][A-Za-z0-9_-]{1,60}");
    let similarity = |other: &str| strsim::jaro_winkler(&letters(flag), &letters(other));
    let mut flags = text::distinct(FLAG.find_iter(usage).map(|found| found.as_str()));
    flags.retain(|other| *other != flag && (is_slip(flag, other) || similarity(other) >= SIMILAR));
    flags.sort_by(|a, b| similarity(b).total_cmp(&similarity(a)));
    flags.truncate(NEAREST);
    flags
}

/// One letter is missing, added or swapped, past the first two. A replaced letter is no slip, since it
/// turns `--db-ro` into `--db-rw`.
fn is_slip(written: &str, other: &str) -> bool {
    let (written, other) = (letters(written), letters(other));
    let is_replaced = strsim::hamming(&written, &other) == Ok(1);
    !is_replaced
        && written.get(..2) == other.get(..2)
        && strsim::damerau_levenshtein(&written, &other) <= usize::from(written.len() > 3)
}

fn letters(flag: &str) -> String {
    flag.to_lowercase().replace(['-', '_'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_never_turns_a_meaning_round() {
        for (written, other) in
            [("--headles", "--headless"), ("--read_only", "--readOnly"), ("-port", "--port")]
        {
            assert!(is_slip(written, other), "{written}");
        }
        for (written, other) in [
            ("--disallow-writes", "--allow-writes"),
            ("--safe", "--unsafe"),
            ("--no-x", "--x"),
            ("--db-ro", "--db-rw"),
            ("--no-delete", "--do-delete"),
            ("--sync", "--async"),
        ] {
            assert!(!is_slip(written, other), "{written}");
        }
    }

    #[test]
    fn the_nearest_flag_of_the_usage_comes_first() {
        let usage = "Unknown option '--headles'\n  --header <text>\n  --headless\n  --viewport";
        assert_eq!(nearest("--headles", usage).first(), Some(&"--headless"));
        assert!(nearest("--read-only", usage).is_empty());
    }
}
