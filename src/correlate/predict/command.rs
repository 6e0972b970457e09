//! A command line that cannot work, by its words.

use super::disk::for_fact;
use super::for_fields;
use crate::base::text::pattern;
use crate::collect::Origin;
use crate::config::runner::{self, Runner, WordKind};
use crate::config::{Change, FactKind, Field, Part, Remedy, Scope, Server, Slot, is_url, remedy};
use crate::correlate::{Conclusion, Severity};
use crate::rules::causes::{Cause, Detail};
use crate::rules::hosts::Host;

/// At most one for each cause, the surest first.
pub fn in_command(server: &Server, host: Host, origin: Origin) -> Vec<Conclusion> {
    let Some(command) = server.field(&Part::Command).filter(|_| server.starts()) else {
        return Vec::new();
    };
    // A sender writes such a path in place of a private one.
    let example = example_path(server).filter(|_| origin == Origin::Located);
    let by_words = [
        url_as_command(server, command, host),
        assignment(server, command),
        shell_word(server, command),
        whole_line(server, command),
        stray_space(server, command),
        example,
        quoted_path(server),
        script_with_arguments(server),
    ];
    let on_disk = server.disk_facts.iter().filter_map(|fact| for_fact(server, fact));
    let doubts = [
        tilde_in_command(server, command),
        unplaced_script(server, host),
        docker_without_stdin(server),
    ];
    let mut found: Vec<Conclusion> = Vec::new();
    for conclusion in
        by_words.into_iter().flatten().chain(on_disk).chain(doubts.into_iter().flatten())
    {
        if found
            .iter()
            .all(|known| known.cause != conclusion.cause && known.parts != conclusion.parts)
        {
            found.push(conclusion);
        }
    }
    found
}

fn url_as_command(server: &Server, command: &Field, host: Host) -> Option<Conclusion> {
    let url = Some(command.value.trim()).filter(|value| is_url(value))?;
    let changes = match host {
        Host::ClaudeCode => {
            let unused = ["command", "args", "env"].map(|key| Change::Remove(Slot::Key(key)));
            let remote =
                [Change::set_key("type", remedy::likely_type(url)), Change::set(Part::Url, url)];
            Some(remote.into_iter().chain(unused).collect())
        }
        _ => remedy::bridge_to(url).map(Vec::from),
    };
    let conclusion = for_fields(server, Cause::TransportMismatch, Severity::Error, &[command])?;
    let remedy =
        changes.filter(|_| server.fields.len() == 1 && !url.contains(' ')).map(Remedy::Entry);
    Some(Conclusion { remedy, ..conclusion.worded_as("url-command") })
}

fn assignment(server: &Server, command: &Field) -> Option<Conclusion> {
    command.value.split_once('=').filter(|(name, _)| runner::is_identifier(name))?;
    let conclusion = for_fields(server, Cause::CommandNotFound, Severity::Error, &[command])?;
    Some(conclusion.worded_as("assignment"))
}

fn shell_word(server: &Server, command: &Field) -> Option<Conclusion> {
    let word = command.value.split(' ').next();
    word.filter(|word| ["cd", "source", ".", "export", "set"].contains(word))?;
    let conclusion = for_fields(server, Cause::CommandNotFound, Severity::Warning, &[command])?;
    Some(conclusion.worded_as("shell-word"))
}

fn script_with_arguments(server: &Server) -> Option<Conclusion> {
    let is_joined = |(field, kind): &(&Field, WordKind)| {
        let script = field.value.split_once(" --").map(|(script, _)| script);
        *kind == WordKind::Script && script.is_some_and(runner::is_script_file)
    };
    let (field, _) = server.words().find(is_joined)?;
    let conclusion = for_fields(server, Cause::ModuleNotFound, Severity::Warning, &[field])?;
    Some(conclusion.worded_as("with-arguments"))
}

fn stray_space(server: &Server, command: &Field) -> Option<Conclusion> {
    let program = Some(command.value.trim()).filter(|it| !it.is_empty() && *it != command.value)?;
    let conclusion = for_fields(server, Cause::CommandNotFound, Severity::Warning, &[command])?;
    Some(
        conclusion
            .worded_as("stray-space")
            .mended_by(Change::Tidy(Part::Command, program.to_owned())),
    )
}

/// Quotes as a terminal needs them, where no shell stands between.
fn quoted_path(server: &Server) -> Option<Conclusion> {
    pattern!(QUOTED = r#"^(?:"((?:/|[A-Za-z]:[/\\])[^"]*)"|'(/[^']*)')$"#);
    let has_shell = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Program
            && matches!(
                runner::runner_of(&field.value),
                Some(Runner::Shell | Runner::Relay | Runner::Bridge)
            )
    };
    (!server.words().any(has_shell) && !server.runs_elsewhere()).then_some(())?;
    let (field, _) = server
        .words()
        .skip(1)
        .find(|(it, kind)| *kind == WordKind::Value && QUOTED.is_match(&it.value))?;
    let bare = Change::Tidy(field.part.clone(), field.value[1..field.value.len() - 1].to_owned());
    let conclusion = for_fields(server, Cause::PathNotFound, Severity::Warning, &[field])?;
    Some(conclusion.worded_as("quoted").mended_by(bare))
}

pub(super) fn is_relative(path: &str) -> bool {
    pattern!(PLACED = r"^(?:[/\\$%~]|[A-Za-z]:)");
    !PLACED.is_match(path)
}

/// A command as typed in a terminal. Claude Code does not split it into words. Whether Claude
/// Desktop does is unknown, so it is only a warning, which a logged connection overrules.
fn whole_line(server: &Server, command: &Field) -> Option<Conclusion> {
    let line = command.value.trim();
    let bare = line
        .split_once(' ')
        .map(|(first, _)| first)
        .filter(|first| !first.contains(['/', '\\', '$', '%']));
    let program = server.disk_fact(FactKind::CommandLine).map(|fact| &*fact.subject).or(bare)?;
    let conclusion = for_fields(server, Cause::CommandNotFound, Severity::Warning, &[command])?;
    Some(Conclusion {
        remedy: split_command(server, line, program),
        ..conclusion.worded_as("command-line")
    })
}

/// Whether a word may be the rest of the unquoted path before it.
fn may_have_space_in_path(line: &str) -> bool {
    let words: Vec<&str> = runner::shell_words(line).map(|word| word.as_str()).collect();
    words.windows(2).any(|pair| {
        let is_open = pair[0].contains(['/', '\\'])
            && !pair[0].starts_with('@')
            && !pair[0].contains("://")
            && !pair[0].ends_with(['"', '\''])
            && !runner::is_script_file(pair[0]);
        is_open && is_relative(pair[1]) && !pair[1].starts_with(['-', '"', '\''])
    })
}

/// Nothing where the line needs a shell, or can be split in two ways.
fn split_command(server: &Server, line: &str, program: &str) -> Option<Remedy> {
    pattern!(PLAIN = r#"^(?:[^"'&|;<>`*~]+|"[^"]*"|'[^']*')$"#);
    let rest = line.strip_prefix(program).filter(|_| !program.contains('='))?;
    let words = runner::shell_words(Some(rest).filter(|rest| !may_have_space_in_path(rest))?);
    let plain = words.map(|word| {
        PLAIN.is_match(word.as_str()).then(|| word.as_str().trim_matches(['"', '\'']).to_owned())
    });
    let words: Vec<String> = plain.collect::<Option<_>>()?;
    let arguments = match server.field(&Part::Argument(0)) {
        Some(_) => Change::InsertArguments(0, words),
        None => Change::set_key("args", words),
    };
    Some(Remedy::Entry(vec![Change::set(Part::Command, program), arguments]))
}

fn tilde_in_command(server: &Server, command: &Field) -> Option<Conclusion> {
    let conclusion = for_fields(server, Cause::CommandNotFound, Severity::Warning, &[command])?;
    command.value.starts_with("~/").then(|| conclusion.worded_as("tilde"))
}

fn example_path(server: &Server) -> Option<Conclusion> {
    pattern!(
        EXAMPLE = r"(?i-u)^(?:[a-z]:)?[/\\](?:(?:absolute|full|your)[/\\])?path[/\\]to[/\\]|^(?:[a-z]:)?[/\\](?:users|home)[/\\](?:username|your_?-?(?:user_?)?name)(?:[/\\]|$)"
    );
    let (field, kind) = server.words().skip(1).find(|(field, _)| EXAMPLE.is_match(&field.value))?;
    let conclusion = for_fields(server, Cause::PathNotFound, Severity::Warning, &[field])?;
    (kind != WordKind::Script)
        .then(|| conclusion.with(Detail::Path, &field.value).worded_as("example"))
}

/// A script that only a shell, or only the right working folder, would find.
fn unplaced_script(server: &Server, host: Host) -> Option<Conclusion> {
    let words = server.endpoint();
    let kinds = runner::kinds_on_this_disk(&words);
    let index = kinds.iter().position(|kind| *kind == WordKind::Script)?;
    let script = server
        .field(&Part::Argument(index.checked_sub(1)?))
        .filter(|it| runner::is_script_file(&it.value))?;
    let conclusion = for_fields(server, Cause::ModuleNotFound, Severity::Warning, &[script])?
        .with(Detail::Path, &script.value);
    let has_folder = kinds.contains(&WordKind::Folder)
        || words.iter().any(|word| word.starts_with("--directory="));
    if script.value.starts_with('~') {
        return Some(conclusion.worded_as("tilde"));
    }
    let is_lost = host == Host::Desktop && server.owner.scope == Scope::Desktop && !has_folder;
    (is_lost && is_relative(&script.value)).then(|| conclusion.worded_as("relative"))
}

fn docker_without_stdin(server: &Server) -> Option<Conclusion> {
    pattern!(INTERACTIVE = r"^(?:--interactive|-[a-z]*i[a-z]*$)");
    let words: Vec<(&Field, WordKind)> = server.words().collect();
    let (run, _) = words
        .get(1)
        .filter(|(word, _)| server.runner() == Some(Runner::Docker) && word.value == "run")?;
    let has_stdin = words
        .iter()
        .any(|(word, _)| INTERACTIVE.is_match(&word.value) || word.value.contains(" -i"));
    let conclusion = for_fields(server, Cause::TransportMismatch, Severity::Warning, &[run])
        .filter(|_| !has_stdin)?;
    Some(
        conclusion
            .worded_as("no-stdin")
            .mended_by(Change::InsertArguments(1, vec!["-i".to_owned()])),
    )
}
