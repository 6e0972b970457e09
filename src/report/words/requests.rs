//! What the report asks for, in words.

use crate::base::Os;
use crate::collect::Case;
use crate::correlate::EvidenceRequest;
use crate::report::message::{Message, message, name, own};
use crate::rules::hosts::{claude_code, desktop};

const AGAIN: &str =
    "Please quit Claude fully, start it again, and make the problem happen once more.";

pub fn request(request: &EvidenceRequest, case: &Case) -> Message {
    let desktop_logs = folder(case.machine.os_of(None), |os| desktop::usual_folders(os).1);
    let code_logs = folder(case.machine.os, claude_code::usual_log_root);
    match request {
        EvidenceRequest::Probe => {
            message!("`mcpwhy probe NAME` starts a server as Claude would, and needs no log.")
        }
        EvidenceRequest::RunAgain => {
            message!(
                "Quit Claude fully, start it, make the problem happen, and run mcpwhy again. `mcpwhy paths` shows where it looks."
            )
        }
        EvidenceRequest::StartClaudeCode => {
            message!(
                "For Claude Code, start `claude` once in the project's folder, then run mcpwhy there."
            )
        }
        EvidenceRequest::Bundle => message!(
            "{again} Then run `mcpwhy bundle` (for Claude Code, in the project's folder), and send the zip that it writes.",
            again = own(AGAIN)
        ),
        EvidenceRequest::Files => message!("{again} Then send these as files:", again = own(AGAIN)),
        EvidenceRequest::DesktopLogs => message!(
            "For Claude Desktop or Cowork: main.log and the files that start with mcp. Help > Troubleshooting > Show Logs opens their folder, usually {desktop_logs}.",
            desktop_logs = own(desktop_logs)
        ),
        EvidenceRequest::ClaudeCodeLogs => message!(
            "For Claude Code: the server's mcp-logs folder, from your project's folder under {code_logs}.",
            code_logs = own(code_logs)
        ),
        EvidenceRequest::Entry => {
            message!(
                "The server's entry from your config, with its keys removed. Logs can hold keys too, so please do not post them in public."
            )
        }
        EvidenceRequest::DesktopServerLog(server) => message!(
            "Please also send the whole of mcp-server-{server}.log, which holds the server's last words, and main.log, which holds them for an extension. Both are in {desktop_logs}.",
            server = name(server),
            desktop_logs = own(desktop_logs)
        ),
        EvidenceRequest::ClaudeCodeServerLog => message!(
            "Please also send the server's mcp-logs folder, which holds its last words. It is in your project's folder under {code_logs}.",
            code_logs = own(code_logs)
        ),
        EvidenceRequest::ServerLog => {
            message!("Please also send the server's own log, which may say why it exited.")
        }
        EvidenceRequest::EntryOfRefusedServer => {
            message!(
                "A ${VARIABLE} that was not filled in is refused just like a wrong key. To rule that out, please send the server's entry from your config, with its keys removed, and for a Cowork plugin also main.log."
            )
        }
        EvidenceRequest::CallErrors => {
            message!(
                "A bundle leaves out what a failed call said, since that may quote a conversation. If you can share it, please run `mcpwhy bundle --call-errors` and send that zip."
            )
        }
    }
}

fn folder(os: Option<Os>, of: fn(Os) -> &'static str) -> String {
    match os {
        Some(os) => format!("`{}`", of(os)),
        None => Os::ALL.map(|os| format!("`{}` on {}", of(os), os.label())).join(", "),
    }
}
