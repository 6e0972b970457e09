//! The checks of an entry. Each file holds one kind of mistake: how to see it in the entry or on the
//! disk, and the edit that mends it. A check returns problems, and judges nothing.
//!
//! An entry holds an edit once its check no longer finds the mistake. For a fault that only a log
//! shows, `config::difference` compares the entry with what `fix` wrote.

mod arguments;
mod command;
mod container;
mod credentials;
mod disk;
mod form;
mod misplaced;
mod paths;
mod program;
mod python;
mod references;
pub mod standing;
mod transport;
mod urls;
mod values;

pub use arguments::without_listening;
pub use paths::in_authors_home;
pub use references::{in_optional_settings, with_unknown_environment};
pub use values::in_values;

use super::problem::Problem;
use crate::base::{App, Build, Os};
use crate::collect::Origin;
use crate::config::{Change, Part, Server, Status};
use crate::rules::causes::{Cause, KnownWording, Situation};
use crate::rules::hosts::{Host, HostContext, desktop};

/// What one host makes of an entry. `build` is Claude Desktop's, where it is known.
pub fn in_host(server: &Server, context: &HostContext, build: Option<Build>) -> Vec<Problem> {
    let mut problems = Vec::from_iter(server.flaw.as_ref().map(standing::of_entrys_flaw));
    let by_status = || standing::of_status(&server.standing, server.excerpt());
    match server.standing.status {
        Status::Starts | Status::Dropped | Status::Fails => {}
        Status::Invalid => return problems,
        Status::Pending => problems.push(by_status()),
        Status::Rejected | Status::Disabled | Status::Blocked | Status::Shadowed => {
            return vec![by_status()];
        }
    }
    problems.extend(references::in_references(server, context));
    problems.extend(urls::cut_password(server));
    problems.extend(urls::sse_at_mcp(server));
    problems.extend(
        container::inherited_variables(server).filter(|_| context.host != Host::ClaudeCode),
    );
    problems.extend(standing::denied_tools(server).filter(|_| context.host == Host::ClaudeCode));
    if context.host == Host::CoworkCloud
        && build.is_none_or(|build| build >= desktop::RESERVES_SINCE)
    {
        problems.extend(references::in_reserved_keys(server));
    }
    problems
}

/// Why a command line cannot work: at most one problem for each cause and field, the surest first.
pub fn in_command_line(server: &Server, host: Host, origin: Origin) -> Vec<Problem> {
    let Some(command) = server.field(&Part::Command).filter(|_| server.starts()) else {
        return Vec::new();
    };
    let by_words = [
        transport::url_as_command(server, command, host),
        command::assignment(server, command),
        command::shell_word(server, command),
        command::holds_arguments(server, command),
        command::stray_space(server, command),
        command::wrong_runtime(server, command),
        // A sender writes such a path in place of a private one.
        paths::example_path(server).filter(|_| origin == Origin::Located),
        paths::quoted_path(server),
        arguments::script_with_arguments(server),
        command::mangled_cmd_flag(server, command),
        form::misspelt_arguments(server),
        form::doubled_env(server),
        arguments::waits_for_debugger(server),
        arguments::pollutes_stdout(server),
        python::hyphen_in_module(server),
        urls::bridge_without_scheme(server),
    ];
    let on_disk = server.disk_facts.iter().filter_map(|fact| disk::of_fact(server, fact));
    let doubts = [
        command::tilde(server, command),
        paths::unplaced_script(server, host),
        container::without_stdin(server),
    ];
    let mut found: Vec<Problem> = Vec::new();
    for problem in by_words.into_iter().flatten().chain(on_disk).chain(doubts.into_iter().flatten())
    {
        if found
            .iter()
            .all(|known| known.cause() != problem.cause() && known.fields() != problem.fields())
        {
            found.push(problem);
        }
    }
    found
}

/// A logged problem as the mistake in the entry that explains it, if there is one.
pub fn explained(server: &Server, problem: &Problem) -> Option<Problem> {
    [misplaced::explained, credentials::misspelt_variable, urls::explained]
        .into_iter()
        .find_map(|check| check(server, problem))
}

/// What was logged stays on as a symptom.
fn recast(problem: &Problem, situation: Situation) -> Problem {
    Problem { symptoms: problem.with_symptoms().collect(), ..problem.clone() }.as_kind(situation)
}

/// The changes that mend a problem whose check gave no edit, mostly because only a log shows it.
/// None where the evidence does not determine them.
pub fn changes_for(
    problem: &Problem,
    server: &Server,
    app: Option<App>,
    os: Option<Os>,
) -> Vec<Change> {
    use Cause::*;
    let in_app = |wanted, changes: &dyn Fn() -> Vec<Change>| {
        if app == Some(wanted) { changes() } else { Vec::new() }
    };
    match problem.cause() {
        EnvUnset | EnvDefaulted => {
            in_app(App::ClaudeCode, &|| references::own_values(server, problem))
        }
        PlaceholderSyntax if app == Some(App::ClaudeCode) => {
            references::with_braces(server, problem)
        }
        EnvNotExpanded | PlaceholderSyntax => {
            in_app(App::Desktop, &|| references::filled_in(server, problem))
        }
        CredentialMissing | EnvNotInherited => credentials::missing_values(server, problem),
        AuthRejected => credentials::new_keys(server, problem),
        CommandNotFound => program::located_program(server, problem, os),
        ModuleNotFound if problem.is_worded_as(KnownWording::RelativeImport) => {
            python::as_module(server, problem)
        }
        ModuleNotFound => Vec::from_iter(
            python::virtual_environment(server, problem)
                .or_else(|| python::module_in_cwd(server, problem)),
        ),
        DependencyBroken => python::pin(server, problem),
        TransportMismatch if problem.is_worded_as(KnownWording::ListensOnAPort) => {
            without_listening(server)
        }
        TransportMismatch => transport::other_transport(server, problem),
        ConfigInvalid => arguments::flag_apart_from_value(server, problem),
        SessionDirNotExpanded
        | EnvReserved
        | UserConfigUnsupported
        | UnknownHostWarning
        | EnvWithheld
        | UserConfigUnset
        | CredentialMalformed
        | AuthForbidden
        | OauthRequired
        | OauthBroken
        | PendingApproval
        | ServerDisabled
        | PolicyBlocked
        | ServerShadowed
        | FailureCached
        | PathWithSpaces
        | PermissionDenied
        | RuntimeTooOld
        | PathNotFound
        | PackageNotFound
        | InstallFailed
        | StdoutPollution
        | ProtocolMismatch
        | StartupTimeout
        | PortInUse
        | TlsFailure
        | ProxyInterferes
        | RateLimited
        | Unreachable
        | ServerCrashed
        | HandshakeFailed
        | NoTools
        | ToolRejected
        | CallFailed
        | CallTimeout => Vec::new(),
    }
}
