//! The edit that mends a fault, where the config, the disk or a log determines one.

use serde_json::Value;

use crate::base::text::pattern;
use crate::base::{App, Os, text};
use crate::collect::Case;
use crate::config::runner::{self, Runner, WordKind};
use crate::config::secrecy::{holds_blank, is_credential};
use crate::config::{Change, FactKind, Field, Form, Part, Remedy, Scope, Server, Slot};
use crate::correlate::{Conclusion, Subject};
use crate::rules::causes::{Cause, Detail, Flag};
use crate::rules::hosts::{CommandLine, desktop};

/// Whether it is a fault of Cowork's, which the user's own entry does not have.
pub fn needs_own_entry(subject: &Subject, conclusion: &Conclusion) -> bool {
    use Cause::*;
    let in_cowork =
        subject.app == Some(App::Cowork) || (subject.app.is_none() && subject.plugin.is_some());
    in_cowork
        && subject.name.is_some()
        && subject.definition.is_none_or(|server| !server.is_remote())
        && matches!(
            conclusion.cause,
            EnvNotExpanded
                | SessionDirNotExpanded
                | EnvDefaulted
                | EnvReserved
                | UserConfigUnsupported
        )
}

pub fn of(case: &Case, subject: &Subject, conclusion: &Conclusion) -> Option<Remedy> {
    if needs_own_entry(subject, conclusion) {
        return Some(Remedy::CopyToDesktop);
    }
    let Some(server) = subject.definition else { return conclusion.remedy.clone() };
    let is_in_code = subject.app == Some(App::ClaudeCode);
    // A plugin's own files are replaced at its next update.
    if !server.owner.scope.is_users() {
        return conclusion.remedy.clone().filter(|_| conclusion.cause == Cause::ConfigInvalid);
    }
    let changes = match conclusion.cause {
        _ if conclusion.remedy.is_some() => match conclusion.remedy.clone()? {
            Remedy::Entry(changes) => changes,
            other => return Some(other),
        },
        Cause::EnvUnset if conclusion.is_worded_as("editor-variable") => Vec::new(),
        Cause::EnvUnset | Cause::EnvDefaulted if is_in_code => own_values(server, conclusion),
        Cause::CommandNotFound => {
            located_program(server, conclusion, case.machine.os_of(subject.app))
        }
        Cause::ModuleNotFound => Vec::from_iter(
            virtual_environment(server, conclusion).or_else(|| module_in_cwd(server, conclusion)),
        ),
        Cause::DependencyBroken if conclusion.is_worded_as("python-mcp-2") => pin(server),
        Cause::TransportMismatch => other_transport(server, conclusion),
        Cause::PlaceholderSyntax if is_in_code => with_braces(server, conclusion),
        Cause::EnvNotExpanded | Cause::PlaceholderSyntax if subject.app == Some(App::Desktop) => {
            filled_in(server, conclusion)
        }
        Cause::CredentialMissing | Cause::EnvNotInherited => missing_values(server, conclusion),
        Cause::AuthRejected => new_keys(server, conclusion),
        Cause::ConfigInvalid if conclusion.is_worded_as("bad-argument") => {
            flag_apart_from_value(server, conclusion)
        }
        _ => Vec::new(),
    };
    let is_personal = server.owner.scope == Scope::Project
        && server.owner.app == Some(App::ClaudeCode)
        && changes.iter().any(|change| is_personal(server, change));
    (!changes.is_empty())
        .then(|| if is_personal { Remedy::LocalCopy(changes) } else { Remedy::Entry(changes) })
}

/// Whether a change holds only for this user: a variable's value, or a full path that the entry did not have.
fn is_personal(server: &Server, change: &Change) -> bool {
    pattern!(FULL_PATH = r"(?:^|=)(?:/|[A-Za-z]:[/\\])");
    match change {
        Change::Fill(..) => true,
        Change::Set(_, Value::String(text)) => {
            FULL_PATH.is_match(text)
                && !server.fields.iter().any(|field| field.value.contains(text))
        }
        _ => false,
    }
}

/// The values of the variables that Claude Code finds unset, written into the entry.
fn own_values(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let is_users = |name: &String| {
        name != desktop::PLUGIN_ROOT && !desktop::SESSION_FOLDERS.contains(&name.as_str())
    };
    let names = &conclusion.variables;
    let fields = fields_at_fault(server, conclusion).filter(|_| names.iter().all(is_users));
    fields.map(|field| Change::Fill(field.part.clone(), names.clone())).collect()
}

fn located_program(server: &Server, conclusion: &Conclusion, os: Option<Os>) -> Vec<Change> {
    let found =
        |kind| server.disk_fact(kind).and_then(|fact| Some((&fact.subject, fact.found.as_ref()?)));
    let (program, runtime) = (found(FactKind::ProgramAt), found(FactKind::RuntimeIn));
    let is_missed =
        |name: &String| conclusion.detail(Detail::Program).is_some_and(|missed| missed == name);
    if !program.iter().chain(&runtime).any(|(name, _)| is_missed(name)) {
        return Vec::new();
    }
    let path = |folder: &String| {
        let own = server.field(&Part::Env("PATH".to_owned())).map(|field| &*field.value);
        let is_filled = server.owner.app == Some(App::ClaudeCode) || os == Some(Os::Windows);
        let rest =
            own.unwrap_or(if is_filled { "${PATH}" } else { "/usr/local/bin:/usr/bin:/bin" });
        format!("{folder}{}{rest}", if os == Some(Os::Windows) { ';' } else { ':' })
    };
    let command = program.map(|(_, file)| Change::set(Part::Command, file));
    command
        .into_iter()
        .chain(runtime.map(|(_, folder)| Change::set(Part::Env("PATH".to_owned()), path(folder))))
        .collect()
}

fn virtual_environment(server: &Server, conclusion: &Conclusion) -> Option<Change> {
    let fact = server
        .disk_fact(FactKind::ModuleIn)
        .filter(|fact| conclusion.detail(Detail::Module) == Some(&fact.subject));
    let is_direct =
        server.endpoint().first().and_then(|it| runner::runner_of(it)) == Some(Runner::Python);
    let python = fact.and_then(|fact| fact.found.as_ref()).filter(|_| is_direct);
    python.map(|python| Change::set(Part::Command, python))
}

/// `python -m` counts on the entry's `cwd`, which Claude Code ignores.
fn module_in_cwd(server: &Server, conclusion: &Conclusion) -> Option<Change> {
    let missed = conclusion.detail(Detail::Module)?;
    let is_missed = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Module && field.value.split('.').next() == missed.split('.').next()
    };
    let folder = server.entry.value()?.text("cwd").filter(|it| !it.starts_with(['~', '.']))?;
    let applies = server.runner() == Some(Runner::Python)
        && server.words().any(is_missed)
        && !server.sets_env("PYTHONPATH");
    applies.then(|| Change::set(Part::Env("PYTHONPATH".to_owned()), folder))
}

/// `"--repository /path"` in one string, where that is the argument which the server refused.
fn flag_apart_from_value(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let parted = |field: &Field| {
        let Part::Argument(index) = field.part else { return None };
        let (flag, value) = field.value.split_once(' ').filter(|(flag, value)| {
            flag.starts_with("--")
                && is_quoted(conclusion, flag)
                && !flag.contains('=')
                && !value.contains(['"', '\''])
                && !value.contains(" -")
        })?;
        Some(vec![
            Change::set(field.part.clone(), flag),
            Change::InsertArguments(index + 1, vec![value.trim().to_owned()]),
        ])
    };
    server.fields.iter().find_map(parted).unwrap_or_default()
}

fn pin(server: &Server) -> Vec<Change> {
    let is_uvx = |(field, kind): (&Field, WordKind)| {
        kind == WordKind::Program && runner::program_name(&field.value) == "uvx"
    };
    let after_uvx =
        server.words().position(is_uvx).filter(|_| !server.endpoint().contains(&"mcp<2"));
    Vec::from_iter(
        after_uvx.map(|index| {
            Change::InsertArguments(index, vec!["--with".to_owned(), "mcp<2".to_owned()])
        }),
    )
}

fn other_transport(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let answers = conclusion
        .detail(Detail::Transport)
        .or(conclusion.is_worded_as("sse-refused").then_some("http"));
    let is_new = |kind: &&str| server.is_remote() && server.transport().as_deref() != Some(kind);
    Vec::from_iter(answers.filter(is_new).map(|kind| Change::Set(Slot::Key("type"), kind.into())))
}

fn fields_at_fault<'a>(
    server: &'a Server,
    conclusion: &Conclusion,
) -> impl Iterator<Item = &'a Field> {
    let parts = text::distinct(conclusion.parts.iter().map(|(part, _)| part));
    parts.into_iter().filter_map(|part| server.field(part))
}

fn with_braces(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let rewritten = |field: &Field| {
        let mut value = field.value.clone();
        for reference in field.references.iter().rev().filter(|it| it.form == Form::Foreign) {
            // An operator such as `:?` has no plain twin.
            (reference.literal.is_none() && runner::is_identifier(&reference.name)).then_some(())?;
            value.replace_range(reference.span.clone(), &format!("${{{}}}", reference.name));
        }
        Some(Change::set(field.part.clone(), value))
    };
    fields_at_fault(server, conclusion).map(rewritten).collect::<Option<_>>().unwrap_or_default()
}

fn filled_in(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let launch = CommandLine::of(server);
    let changes = |field: &Field| match field.references.iter().all(|it| it.form != Form::Foreign)
        && launch.mcp_remote_reads(server, field)
    {
        true => field
            .references
            .iter()
            .map(|it| Change::Supply(Part::Env(it.name.clone()), it.name.clone()))
            .collect(),
        false => vec![Change::Fill(
            field.part.clone(),
            field.references.iter().map(|it| it.name.clone()).collect(),
        )],
    };
    fields_at_fault(server, conclusion).flat_map(changes).collect()
}

fn supply(server: &Server, field: &Field) -> Option<Change> {
    let name = match &field.part {
        Part::Env(key) => key.clone(),
        Part::Header(_) => format!(
            "{}_TOKEN",
            crate::rules::hosts::claude_code::slug(&server.name).replace('-', "_").to_uppercase()
        ),
        _ => return None,
    };
    Some(Change::Supply(field.part.clone(), name))
}

fn missing_values(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    if !conclusion.parts.is_empty() {
        return fields_at_fault(server, conclusion)
            .map(|field| supply(server, field))
            .collect::<Option<_>>()
            .unwrap_or_default();
    }
    let has_choice = conclusion
        .wording
        .is_some_and(|wording| wording.has(Flag::Alternatives) || !wording.fixes.is_empty());
    // A container gets only the variables that its arguments name.
    if server.is_remote() || has_choice || server.runner() == Some(Runner::Docker) {
        return Vec::new();
    }
    let is_unset = |name: &&String| {
        server
            .field(&Part::Env((*name).clone()))
            .is_none_or(|it| it.value.is_empty() || holds_blank(&it.value))
    };
    conclusion
        .variables
        .iter()
        .filter(is_unset)
        .map(|name| Change::Supply(Part::Env(name.clone()), name.clone()))
        .collect()
}

/// New values for the credentials that the error names, or for the only one. Where it names none of
/// several, any may be the refused one.
fn new_keys(server: &Server, conclusion: &Conclusion) -> Vec<Change> {
    let credentials = || server.fields.iter().filter(|field| field.is_credential);
    let is_named = |field: &&Field| field.part.key().is_some_and(|key| is_quoted(conclusion, key));
    let named: Vec<&Field> = credentials().filter(is_named).collect();
    let is_certain = !named.is_empty() || credentials().count() == 1;
    let suspects = if named.is_empty() { credentials().collect() } else { named };
    let is_literal =
        |field: &&Field| field.references.is_empty() && field.part.key().is_some_and(is_credential);
    let changes = suspects.into_iter().filter(is_literal).filter_map(|field| supply(server, field));
    changes
        .map(|change| match change {
            Change::Supply(part, name) if !is_certain => Change::SupplyIfRefused(part, name),
            certain => certain,
        })
        .collect()
}

/// Whether the finding's evidence holds a name or a flag, as a whole word.
fn is_quoted(conclusion: &Conclusion, name: &str) -> bool {
    let mut words = conclusion
        .quotes
        .iter()
        .flat_map(|line| line.text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    words.any(|word| word == name)
}
