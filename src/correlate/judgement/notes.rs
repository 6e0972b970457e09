//! Rules that say more of a problem, and leave its severity as it is.

use super::context::Context;
use super::{Decision, Judged, Note};
use crate::base::{App, Certainty, text};
use crate::config::Server;
use crate::correlate::join::chronology::ONE_LAUNCH;
use crate::correlate::problem::{observed, refusal};
use crate::rules::causes::Cause;
use crate::scan::Step;

/// Confirms a problem if an echoed placeholder, a `wrap` record or a probe shows what the server received.
pub fn seen_by_the_server(context: Context, judged: &Judged) -> Option<Decision> {
    (observed::shows_what_arrived(judged.logged_at?.fault) || context.case.is_probe())
        .then_some(Decision::Confirm)
}

/// Confirms a live problem if a probe launched the server, since the probe itself passed the predicted
/// values.
pub fn seen_by_the_probe(context: Context, judged: &Judged) -> Option<Decision> {
    (context.case.is_probe() && context.subject.was_launched() && judged.is_live())
        .then_some(Decision::Confirm)
}

/// Adds a note if the log misleads: it says "sign in" where a key was refused, or "401" where none was sent.
pub fn refusal_explained(context: Context, judged: &Judged) -> Option<Decision> {
    let (fault, server) = (judged.logged_at?.fault, context.subject.definition);
    let refused = refusal::is_refused_key_behind_sign_in(fault, server)
        .then_some(Note::RefusedKeyLedToSignIn);
    refused
        .or_else(|| refusal::is_refusal_without_key(fault, server).then_some(Note::NoKeySent))
        .map(Decision::AddNote)
}

/// Adds a note if the log covers only Cowork's copy of the server, or omits the call's result.
pub fn partial_evidence(_: Context, judged: &Judged) -> Option<Decision> {
    let fault = judged.logged_at?.fault;
    match (fault.step, fault.certainty) {
        (Step::PoolStart, _) => Some(Decision::AddNote(Note::OnlyCoworksCopy)),
        (Step::Call, Certainty::Likely) => Some(Decision::AddNote(Note::ResultNotLogged)),
        _ => None,
    }
}

/// Adds a note if several plugins have a server of the logged name.
pub fn plugin_is_a_guess(context: Context, judged: &Judged) -> Option<Decision> {
    (judged.logged_at.is_some() && context.subject.is_guess)
        .then_some(Decision::AddNote(Note::PluginIsAGuess))
}

/// Adds a note that names the problem's project, if the logs cover several projects.
pub fn one_project_of_several(context: Context, judged: &Judged) -> Option<Decision> {
    let own = judged.logged_at?.key.project.as_ref()?;
    let mut projects =
        context.case.logs.server_logs.keys().filter_map(|other| other.project.as_ref());
    projects.any(|other| other != own).then(|| Decision::AddNote(Note::InProject(own.clone())))
}

/// Returns the server's entry, if the problem is live and the server runs under Claude Code.
fn claude_codes_entry<'a>(context: Context<'_, 'a>, judged: &Judged) -> Option<&'a Server> {
    context
        .subject
        .definition
        .filter(|_| context.subject.app == Some(App::ClaudeCode) && judged.is_live())
}

/// Adds a note if the entry has a `cwd` or `envFile` that would have helped, but that Claude Code ignores.
pub fn ignored_key(context: Context, judged: &Judged) -> Option<Decision> {
    let helps = [
        ("cwd", [Cause::ModuleNotFound, Cause::PathNotFound]),
        ("envFile", [Cause::EnvUnset, Cause::CredentialMissing]),
    ];
    let (key, _) =
        helps.into_iter().find(|(_, causes)| causes.contains(&judged.problem.cause()))?;
    claude_codes_entry(context, judged)?
        .entry
        .value()?
        .get(key)
        .map(|_| Decision::AddNote(Note::IgnoredKey(key)))
}

/// Adds a note if a refused key comes from this shell, since the failing `claude` may have been started
/// without that variable.
pub fn key_from_the_shell(context: Context, judged: &Judged) -> Option<Decision> {
    let is_refused = judged.problem.cause() == Cause::AuthRejected && !context.case.is_probe();
    let server = claude_codes_entry(context, judged).filter(|_| is_refused)?;
    let around = &context.case.local.as_ref()?.around;
    let references =
        server.fields.iter().filter(|it| it.is_credential).flat_map(|it| &it.references);
    let names = references.map(|it| it.name.clone());
    let in_shell = text::distinct(
        names.filter(|name| !around.settings.contains_key(name) && around.in_shell(name).is_some()),
    );
    (!in_shell.is_empty()).then_some(Decision::AddNote(Note::KeyFromShell(in_shell)))
}

/// A server that fails to start has started before, so something has changed since.
pub fn last_worked(context: Context, judged: &Judged) -> Option<Decision> {
    let logged = context
        .current_fault(judged)
        .filter(|it| it.fault.step == Step::Start && judged.is_live())?;
    let successes = context.subject.logs().filter_map(|log| Some((log, log.handshake.as_ref()?)));
    let (log, line) = successes
        .filter(|(_, line)| logged.time.follows_by(line, &logged.fault.last, ONE_LAUNCH))
        .max_by_key(|(_, line)| line.time.map(|it| it.clock()))?;
    let starts = context
        .case
        .logs
        .app_starts
        .iter()
        .filter(|_| context.subject.app != Some(App::ClaudeCode));
    let then = starts
        .filter(|start| logged.time.follows(&start.line, line))
        .filter_map(|start| start.build)
        .next_back();
    let builds = then.zip(context.case.logs.build()).filter(|(then, now)| then != now);
    Some(Decision::AddNote(Note::LastWorked {
        time: line.time?,
        version: log.version().map(str::to_owned),
        builds,
    }))
}
