//! What to ask for, where more evidence would settle something.

use super::{Assessment, Finding, Verdict};
use crate::base::App;
use crate::collect::{Case, Origin};
use crate::rules::causes::Cause;
use crate::scan::{Channel, Launcher, Line};

#[derive(Debug)]
pub enum EvidenceRequest {
    Probe,
    RunAgain,
    StartClaudeCode,
    Bundle,
    /// After a restart, the files that the next requests name.
    Files,
    DesktopLogs,
    ClaudeCodeLogs,
    Entry,
    /// The log that holds the last words of this server, of a known host or of any.
    DesktopServerLog(String),
    ClaudeCodeServerLog,
    ServerLog,
    /// To tell a wrong key from a reference that was not filled in.
    EntryOfRefusedServer,
    CallErrors,
}

pub fn of_diagnosis(
    case: &Case,
    assessments: &[Assessment],
    verdict: Verdict,
) -> Vec<EvidenceRequest> {
    let call_errors =
        assessments.iter().any(has_withheld_error).then_some(EvidenceRequest::CallErrors);
    let requests = match (verdict, case.machine.origin) {
        _ if case.is_probe() => Vec::new(),
        (Verdict::Inconclusive, _) if case.local.is_some() => try_again(case),
        (Verdict::Inconclusive, _) if case.has_mcpwhy => vec![Some(EvidenceRequest::Bundle)],
        (Verdict::Inconclusive, _) => send_files(case),
        (_, Origin::Sent) => {
            let entry = assessments
                .iter()
                .any(is_refused_unseen)
                .then_some(EvidenceRequest::EntryOfRefusedServer);
            assessments.iter().map(last_words).chain([entry, call_errors]).collect()
        }
        (_, Origin::Located) => vec![call_errors],
    };
    requests.into_iter().flatten().collect()
}

fn try_again(case: &Case) -> Vec<Option<EvidenceRequest>> {
    vec![
        (!case.inventory.declared.servers.is_empty()).then_some(EvidenceRequest::Probe),
        Some(EvidenceRequest::RunAgain),
        (!saw_desktop(case)).then_some(EvidenceRequest::StartClaudeCode),
    ]
}

fn send_files(case: &Case) -> Vec<Option<EvidenceRequest>> {
    let (code, desktop) = (saw(case, Launcher::Code), saw_desktop(case));
    vec![
        Some(EvidenceRequest::Files),
        (desktop || !code).then_some(EvidenceRequest::DesktopLogs),
        (code || !desktop).then_some(EvidenceRequest::ClaudeCodeLogs),
        Some(EvidenceRequest::Entry),
    ]
}

fn saw(case: &Case, launcher: Launcher) -> bool {
    case.logs.server_logs.keys().any(|key| key.launcher == launcher)
}

fn saw_desktop(case: &Case) -> bool {
    saw(case, Launcher::Pool) || saw(case, Launcher::Chat) || !case.logs.app_starts.is_empty()
}

/// mcp.log and `claude mcp list` say that a server ended. Only its own log says why.
fn last_words(each: &Assessment) -> Option<EvidenceRequest> {
    let is_own = |line: &Line| {
        line.channel == Channel::Stderr
            || ["mcp-server-", "mcp-logs-"].iter().any(|name| line.file.contains(name))
    };
    let is_bare = |fault: &&Finding| {
        fault.cause() == Cause::ServerCrashed && !fault.problem.evidence.quotes.iter().any(is_own)
    };
    each.faults().find(is_bare)?;
    match (each.subject.app, &each.subject.name) {
        (Some(App::Cowork), _) => None,
        (Some(App::Desktop), Some(name)) => Some(EvidenceRequest::DesktopServerLog(name.clone())),
        (Some(App::ClaudeCode), _) => Some(EvidenceRequest::ClaudeCodeServerLog),
        _ => Some(EvidenceRequest::ServerLog),
    }
}

fn is_refused_unseen(each: &Assessment) -> bool {
    each.subject.definition.is_none() && each.faults().any(|it| it.cause() == Cause::AuthRejected)
}

fn has_withheld_error(each: &Assessment) -> bool {
    let mut lines =
        each.faults().filter(|it| it.cause().is_plain()).flat_map(|it| &it.problem.evidence.quotes);
    lines.any(|line| line.channel == Channel::Withheld)
}
