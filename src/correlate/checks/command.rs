//! A `command` that is not the name of a program.

use crate::base::text::pattern;
use crate::config::runner::Runner;
use crate::config::{Change, FactKind, Field, Part, Remedy, Server, runner};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::Situation;

/// `"command": "TOKEN=x acme"`
pub fn assignment(server: &Server, command: &Field) -> Option<Problem> {
    command.value.split_once('=').filter(|(name, _)| runner::is_identifier(name))?;
    Some(Problem::in_fields(Situation::AssignmentAsCommand, Severity::Error, server, &[command]))
}

/// `"command": "cd /srv && acme"`
pub fn shell_word(server: &Server, command: &Field) -> Option<Problem> {
    command
        .value
        .split(' ')
        .next()
        .filter(|word| ["cd", "source", ".", "export", "set"].contains(word))?;
    Some(Problem::in_fields(Situation::ShellWordAsCommand, Severity::Warning, server, &[command]))
}

/// `"command": "npx "`
pub fn stray_space(server: &Server, command: &Field) -> Option<Problem> {
    let program = Some(command.value.trim()).filter(|it| !it.is_empty() && *it != command.value)?;
    let problem =
        Problem::in_fields(Situation::SpaceAroundCommand, Severity::Warning, server, &[command]);
    Some(problem.with_remedy(Some(Change::Tidy(Part::Command, program.to_owned()))))
}

/// `"command": "~/bin/acme"`, where the disk cannot be seen.
pub fn tilde(server: &Server, command: &Field) -> Option<Problem> {
    let situation = Situation::TildeInCommand { path: (&command.value).into() };
    command
        .value
        .starts_with("~/")
        .then(|| Problem::in_fields(situation, Severity::Warning, server, &[command]))
}

/// `"command": "npx -y acme"`. Claude Code does not split it into words. Whether Claude Desktop
/// does is unknown, so it is only a warning, which a logged connection overrules.
pub fn holds_arguments(server: &Server, command: &Field) -> Option<Problem> {
    let line = command.value.trim();
    let bare = line
        .split_once(' ')
        .map(|(first, _)| first)
        .filter(|first| !first.contains(['/', '\\', '$', '%']));
    let program = server.disk_fact(FactKind::CommandLine).map(|fact| &*fact.subject).or(bare)?;
    let problem =
        Problem::in_fields(Situation::CommandHoldsArguments, Severity::Warning, server, &[command]);
    Some(problem.with_remedy(split_command(server, line, program)))
}

/// Nothing where the line needs a shell, or can be split in two ways.
fn split_command(server: &Server, line: &str, program: &str) -> Option<Remedy> {
    pattern!(PLAIN = r#"^(?:[^"'&|;<>`*~]+|"[^"]*"|'[^']*')$"#);
    let rest = line.strip_prefix(program).filter(|_| !program.contains('='))?;
    let words =
        runner::shell_words(Some(rest).filter(|rest| !runner::may_have_space_in_path(rest))?);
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

/// `"command": "cmd", "args": ["C:/", "npx"]`. Git Bash takes the `/c` of `claude mcp add` for a drive.
pub fn mangled_cmd_flag(server: &Server, command: &Field) -> Option<Problem> {
    let flag = server.field(&Part::Argument(0)).filter(|flag| {
        runner::program_name(&command.value) == "cmd" && ["C:/", "C:\\"].contains(&&*flag.value)
    })?;
    let problem = Problem::in_fields(Situation::CmdFlagAsPath, Severity::Error, server, &[flag]);
    Some(problem.with_remedy(Some(Change::set(Part::Argument(0), "/c"))))
}

/// `python3 server.js`, or `node server.py`.
pub fn wrong_runtime(server: &Server, command: &Field) -> Option<Problem> {
    let script = server.field(&Part::Argument(0))?;
    let found = match (runner::runner_of(&command.value)?, script.value.rsplit_once('.')?.1) {
        (Runner::Python, "js" | "mjs" | "cjs") => "node",
        (Runner::Node, "py") if script.value.contains('\\') => "python",
        (Runner::Node, "py") => "python3",
        _ => return None,
    };
    let problem = Problem::in_fields(
        Situation::WrongRuntime { found: found.into() },
        Severity::Warning,
        server,
        &[command],
    );
    Some(problem.with_remedy(Some(Change::set(Part::Command, found))))
}
