//! What a probe could not see, in words.

use crate::report::message::{Message, given, list, message, name, own, quoted, shell_word};

use crate::base::{Os, limits};
use crate::collect::{Case, Caveat};

pub fn caveat(caveat: &Caveat, server: &str, case: &Case) -> Message {
    let os = case.machine.os.unwrap_or(Os::Linux);
    let command = |tool: &str| {
        message!(
            "`mcpwhy probe {server} --call {tool}`",
            server = shell_word(name(server), os),
            tool = shell_word(name(tool), os)
        )
    };
    let suggestion = |tool: &Option<String>| match tool {
        Some(tool) => message!("This one is read-only: {command}", command = command(tool)),
        None => {
            message!("Choose a tool that changes nothing: {command}", command = command("TOOL"))
        }
    };
    let server = quoted(server);
    match caveat {
        Caveat::Reconstructed { is_path_a_guess: true } => message!(
            "Claude Desktop's environment and working folder are reconstructed from public reports. Its log names no PATH, so this shell's stood in."
        ),
        Caveat::Reconstructed { .. } => message!(
            "Claude Desktop's environment and working folder are reconstructed from public reports. The PATH is the entry's own, or the one in its log."
        ),
        Caveat::NotStarted => message!(
            "{server} was not started, since Claude would not start it. `mcpwhy servers` says why.",
            server = server
        ),
        Caveat::OtherSystem => message!(
            "{server} was not started, since the Claude that starts it runs on another system. Run mcpwhy there.",
            server = server
        ),
        Caveat::ConnectsFromCloud => message!(
            "{server} is reached from Anthropic's cloud, so it cannot be probed from here.",
            server = server
        ),
        Caveat::Unseen(names) => message!(
            "{server} was not started: the value of {names} is in a credential store, which mcpwhy never opens.",
            server = server,
            names = list(names.iter().map(name))
        ),
        Caveat::HeadersHelper => message!(
            "{server} was not probed: its headers come from a \"headersHelper\", which a probe does not run.",
            server = server
        ),
        Caveat::WebSocket => {
            message!("{server} was not probed: a probe does not speak WebSocket.", server = server)
        }
        Caveat::Redirected(url) => message!(
            "{server} redirects to {url}, where a request would arrive without its headers or its body. If you trust that address, put it in \"url\".",
            server = server,
            url = given(url.split(['?', '#']).next().unwrap_or(url))
        ),
        Caveat::TooLong => message!(
            "{server} sent more than a probe reads: {size} in a message, or {tools} tools.",
            server = server,
            size = own(limits::size(limits::MESSAGE_BYTES as u64)),
            tools = own(limits::TOOLS)
        ),
        Caveat::OnlyPromptsOrResources => message!(
            "{server} has prompts or resources, and no tools. If it should have some, check that its entry has its key and every other setting.",
            server = server
        ),
        Caveat::SignInIsSound => message!(
            "The OAuth metadata of {server} is sound. Stored tokens are never read, so sign in from `/mcp` in Claude Code to go further.",
            server = server
        ),
        Caveat::NothingCalled(tool) => message!(
            "Only a call tests the key of {server}. {suggestion}",
            server = server,
            suggestion = suggestion(tool)
        ),
        Caveat::NoSuchTool(tool) => message!(
            "{server} has no tool of that name, so nothing was called. {suggestion}",
            server = server,
            suggestion = suggestion(tool)
        ),
        Caveat::CallFailed { has_wrong_arguments: true } => message!(
            "The tool refused its arguments, so the key is untested. Give them with --args."
        ),
        Caveat::CallFailed { .. } => message!(
            "The call failed in a way that may be about its arguments, so the key is untested. Try other --args, or another tool."
        ),
        Caveat::CallNotRepeated => message!(
            "--compare would repeat the call, and does that only for a tool that is marked as read-only."
        ),
        Caveat::WorksNow => message!(
            "{server} worked at a later start, with nothing from this shell. Its first start may have been slowed by a download.",
            server = server
        ),
        Caveat::DoubtfulResult => message!(
            "The result is not flagged as an error, and reads as if it may be one. It is not shown, since it may be your data. Try another tool."
        ),
        Caveat::ExtraRoots => message!(
            "This system does not trust the certificate of {server}. Claude Code also trusts NODE_EXTRA_CA_CERTS, which a probe does not read.",
            server = server
        ),
        Caveat::FailsInShellToo => message!(
            "{server} fails with this shell's whole environment and folder too, so Claude's environment is not the difference.",
            server = server
        ),
        Caveat::WorksInShell { is_narrowed: true } => message!(
            "--compare handed {server} this shell's whole environment and folder, and it worked.",
            server = server
        ),
        Caveat::WorksInShell { .. } => message!(
            "--compare handed {server} this shell's whole environment and folder, and it worked. The 12 launches ran out before all that it needs was found. Add what is named, and compare again.",
            server = server
        ),
    }
}
