//! A server fails for want of a value that its entry does hold, in a place where it has no effect.
//! Such a place is no fault by itself, so this only explains a failure.

use super::recast;
use crate::base::text::{self, pattern};
use crate::config::runner::{Runner, WordKind, is_identifier};
use crate::config::secrecy::is_credential;
use crate::config::{Change, Field, Json, KeySent, Part, Remedy, Server, Slot};
use crate::correlate::problem::Problem;
use crate::rules::causes::{Cause, Detail, KnownWording, Situation};
use crate::rules::hosts::CommandLine;

/// The logged problem as the mistake in the entry that explains it, if there is one.
pub fn explained(server: &Server, problem: &Problem) -> Option<Problem> {
    use Cause::*;
    if problem.cause() == PathNotFound {
        return paths_in_one_argument(server, problem);
    }
    if problem.is_worded_as(KnownWording::BadArgument) {
        return refused_env_option(server, problem);
    }
    let checks = [
        under_another_key,
        beside_command,
        among_arguments,
        in_env_of_remote,
        header_without_colon,
        key_in_quotes,
        name_as_value,
    ];
    let lacks_key = matches!(
        problem.cause(),
        CredentialMissing | EnvNotInherited | OauthRequired | AuthRejected
    );
    checks.into_iter().filter(|_| lacks_key).find_map(|check| check(server, problem))
}

/// Whether the variables are those that the server asks for and lacks, or else its only credential.
fn holds_what_is_missed(variables: Json, server: &Server, problem: &Problem) -> bool {
    let is_missed = |name: &String| match problem.variables.as_slice() {
        [] => is_credential(name) && !server.has_credential(),
        missed => missed.contains(name) && !server.sets_env(name),
    };
    variables.members().iter().any(|variable| is_missed(&variable.name))
}

fn under_another_key(server: &Server, problem: &Problem) -> Option<Problem> {
    const KEYS: &[&str] =
        &["environment", "envs", "Env", "ENV", "envVars", "env_vars", "variables"];
    let entry = server.entry.value().filter(|_| !server.is_remote())?;
    let holds =
        |key: &&&str| entry.get(key).is_some_and(|it| holds_what_is_missed(it, server, problem));
    let key = KEYS.iter().find(holds)?;
    let found = recast(problem, Situation::VariablesUnderOtherKey { flag: key.into() });
    let emptied = entry.get("env").map(|_| Change::Remove(Slot::Key("env")));
    let changes = emptied.into_iter().chain([Change::RenameKey((*key).to_owned(), "env")]);
    let is_free = entry.get("env").is_none_or(|env| env.is_object() && env.members().is_empty());
    let remedy = is_free.then(|| Remedy::Entry(changes.collect()));
    Some(Problem { remedy, ..found })
}

/// `"ACME_TOKEN": "…"` stands in the entry itself, and not under `env`.
fn beside_command(server: &Server, problem: &Problem) -> Option<Problem> {
    let entry = server.entry.value().filter(|_| !server.is_remote())?;
    let mut stray = problem
        .variables
        .iter()
        .filter(|name| entry.text(name).is_some() && !server.sets_env(name));
    let name = stray.next()?.clone();
    let found = Problem {
        variables: vec![name.clone()],
        ..recast(problem, Situation::VariableBesideCommand)
    };
    Some(found.with_remedy(Some(Change::MoveIntoEnv(name))))
}

/// As `claude mcp add NAME -- PROGRAM -e KEY=VALUE` leaves it.
fn among_arguments(server: &Server, problem: &Problem) -> Option<Problem> {
    let assigned = own_arguments(server)
        .into_iter()
        .filter_map(|word| Some(word.value.split_once('=')?.0.to_owned()));
    let variables: Vec<String> = assigned.filter(|name| problem.variables.contains(name)).collect();
    (!variables.is_empty())
        .then(|| Problem { variables, ..recast(problem, Situation::VariableAmongArguments) })
}

/// The server refuses the `-e` of that same mistake. To drop it would lose the variable.
fn refused_env_option(server: &Server, problem: &Problem) -> Option<Problem> {
    let flag = problem.detail(Detail::Flag).filter(|flag| ["-e", "--env"].contains(flag))?;
    let options = env_options(server, flag);
    let is_in_env_too = |option: &EnvOption| {
        server.field(&Part::Env(option.name.to_owned())).is_some_and(|it| it.value == option.value)
    };
    if options.iter().all(|option| gets_env(server) && is_in_env_too(option)) {
        return None;
    }
    // Of two values for a name, only the user knows the right one.
    let names = text::distinct(options.iter().map(|option| option.name));
    let is_movable = gets_env(server)
        && names.len() == options.len()
        && !names.iter().any(|name| server.sets_env(name));
    // The last goes first, so that the places of the others stay the same.
    let changes =
        options.iter().rev().map(|option| Change::MoveOptionIntoEnv(option.place)).collect();
    let found = recast(problem, Situation::EnvOptionAmongArguments { flag: flag.into() });
    Some(Problem { remedy: is_movable.then_some(Remedy::Entry(changes)), ..found })
}

/// `-e NAME=value` among a server's own arguments.
struct EnvOption<'a> {
    /// The index of the flag in `args`.
    place: usize,
    name: &'a str,
    value: &'a str,
}

fn env_options<'a>(server: &'a Server, flag: &str) -> Vec<EnvOption<'a>> {
    let option = |pair: &[&'a Field]| {
        let Part::Argument(place) = pair[0].part else { return None };
        let (name, value) = pair[1].value.split_once('=')?;
        (pair[0].value == flag && is_identifier(name)).then_some(EnvOption { place, name, value })
    };
    own_arguments(server).windows(2).filter_map(option).collect()
}

/// Whether the server itself surely gets the entry's `env`. An unknown program with an operand, such as
/// `ssh HOST`, may start it somewhere else.
fn gets_env(server: &Server) -> bool {
    use Runner::*;
    match server.runner() {
        Some(Npx | Uvx | Uv | Node | Python | Java) => true,
        Some(Docker | Bridge | Shell | Relay) => false,
        Some(Other) | None => {
            server.endpoint().iter().skip(1).all(|word| word.starts_with('-') || word.contains('='))
        }
    }
}

/// The arguments after the server's own name. Those before it are read by a program such as `env` or docker.
fn own_arguments(server: &Server) -> Vec<&Field> {
    let words: Vec<(&Field, WordKind)> = server.words().collect();
    let name =
        words.iter().rposition(|(_, kind)| !matches!(kind, WordKind::Value | WordKind::Flag));
    words[name.map_or(0, |at| at + 1)..].iter().map(|(word, _)| *word).collect()
}

fn in_env_of_remote(server: &Server, problem: &Problem) -> Option<Problem> {
    let entry = server.entry.value().filter(|entry| entry.get("oauth").is_none())?;
    let sends_nothing = matches!(server.key_sent(), KeySent::No | KeySent::PerhapsInUrl);
    // Where a sign-in is offered, that may be all that is wanted.
    let may_sign_in = problem.cause() == Cause::OauthRequired
        && !problem.is_worded_as(KnownWording::NoRegistration);
    (sends_nothing && !may_sign_in && holds_what_is_missed(entry.get("env")?, server, problem))
        .then(|| recast(problem, Situation::KeyInEnvOfRemote))
}

fn header_without_colon(server: &Server, problem: &Problem) -> Option<Problem> {
    let words = server.endpoint();
    let lacks_colon = |pair: &[&str]| {
        pair[0] == "--header" && !pair[1].contains(':') && !pair[1].starts_with('$')
    };
    (CommandLine::of(server).is_bridge() && words.windows(2).any(lacks_colon))
        .then(|| recast(problem, Situation::HeaderWithoutColon))
}

/// `"--token", "ACME_TOKEN"`, beside an `ACME_TOKEN` under `env`. A flag such as `--token-env` does ask for a name.
fn name_as_value(server: &Server, problem: &Problem) -> Option<Problem> {
    pattern!(WANTS_A_KEY = "^--(?i:[a-z0-9_-]*(?:token|key|secret|password))$");
    pattern!(WANTS_A_NAME = "(?i)env|var|name");
    let wants_a_key = |flag: &str| WANTS_A_KEY.is_match(flag) && !WANTS_A_NAME.is_match(flag);
    let arguments = own_arguments(server);
    let apart = arguments.windows(2).map(|pair| (&*pair[0].value, &*pair[1].value));
    let mut options = apart.chain(arguments.iter().filter_map(|word| word.flag_and_value()));
    let (flag, _) = options.find(|(flag, value)| wants_a_key(flag) && server.sets_env(value))?;
    (problem.cause() == Cause::AuthRejected)
        .then(|| recast(problem, Situation::NameAsValue { flag: flag.into() }))
}

/// Quotes as a shell or an env file takes them off, and no host does.
fn key_in_quotes(server: &Server, problem: &Problem) -> Option<Problem> {
    pattern!(QUOTED = r#"^(Bearer )?(?:"([^"]+)"|'([^']+)')$"#);
    let is_quoted = |field: &&Field| {
        field.is_credential && field.references.is_empty() && QUOTED.is_match(&field.value)
    };
    let field =
        server.fields.iter().find(is_quoted).filter(|_| problem.cause() == Cause::AuthRejected)?;
    let bare = QUOTED.replace(&field.value, "$1$2$3").into_owned();
    let found = recast(problem, Situation::KeyInQuotes { keys: field.part.key()?.into() });
    Some(found.with_remedy(Some(Change::Tidy(field.part.clone(), bare))))
}

fn paths_in_one_argument(server: &Server, problem: &Problem) -> Option<Problem> {
    let mut arguments = server.fields.iter().filter(|it| matches!(it.part, Part::Argument(_)));
    arguments
        .any(|argument| argument.value.contains(",/") || argument.value.matches(":\\").count() > 1)
        .then(|| recast(problem, Situation::PathsInOneArgument))
}
