//! What a probe could not see, in words.

use crate::report::message::{
    Argument, Message, given, list, message, name, own, quoted, shell_word,
};

use crate::base::{Os, limits};
use crate::collect::{Case, Caveat, OfferedTool};

pub fn caveat(caveat: &Caveat, server: &str, case: &Case) -> Message {
    let os = case.machine.os.unwrap_or(Os::Linux);
    let suggestion = |tools: &[OfferedTool]| suggested_call(server, tools, os);
    let client_check = message!("`claude mcp get {server}`", server = shell_word(name(server), os));
    let server = quoted(server);
    match caveat {
        Caveat::Reconstructed { is_path_a_guess: true } => {
            message!(
                "Claude Desktop's environment and working folder are reconstructed from public reports. Its log names no PATH, so this shell's stood in."
            )
        }
        Caveat::Reconstructed { .. } => {
            message!(
                "Claude Desktop's environment and working folder are reconstructed from public reports. The PATH is the entry's own, or the one in its log."
            )
        }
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
            "{server} was not probed: its headers come from a \"headersHelper\", which a probe does not run. Run {client_check}, and then `mcpwhy`.",
            server = server,
            client_check = client_check
        ),
        Caveat::WebSocket => {
            message!("{server} was not probed: a probe does not speak WebSocket.", server = server)
        }
        Caveat::Redirected(url) => message!(
            "{server} redirects to {url}, where a request would arrive without its headers or its body. If you trust that address, put it in \"url\". To see what Claude Code does, run {client_check}, and then `mcpwhy`.",
            server = server,
            client_check = client_check,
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
            "The OAuth metadata of {server} is sound. Stored tokens are never read, so if you have not yet, sign in from `/mcp` in Claude Code. If you have, run {client_check}, and then `mcpwhy`.",
            server = server,
            client_check = client_check
        ),
        Caveat::NothingCalled(tool) => message!(
            "Calls are untested, and only a call tests the key of {server}. {suggestion}",
            server = server,
            suggestion = suggestion(tool)
        ),
        Caveat::CallFailsInLog(tool) => message!(
            "{server} starts, but Claude's log has a call of it that failed, and this probe did not repeat it. `mcpwhy` shows that failure. Make the call to see whether it lasts. {suggestion}",
            server = server,
            suggestion = suggestion(tool)
        ),
        Caveat::AsksTheUser => {
            message!(
                "The tool asks for input that a probe cannot give, so the call is untested. Try another tool."
            )
        }
        Caveat::BuiltInRuntime(program) => message!(
            "{server} was not started: it runs on the {program} that Claude Desktop brings, which a probe cannot reach. Nothing needs installing. Run `mcpwhy` to read its log.",
            server = server,
            program = name(program)
        ),
        Caveat::NoSuchTool(tool) => message!(
            "{server} has no tool of that name, so nothing was called. {suggestion}",
            server = server,
            suggestion = suggestion(tool)
        ),
        Caveat::CallFailed { has_wrong_arguments: true } => {
            message!(
                "The tool refused its arguments, so the key is untested. Give them with --args."
            )
        }
        Caveat::CallFailed { .. } => {
            message!(
                "The call failed in a way that may be about its arguments, so the key is untested. Try other --args, or another tool."
            )
        }
        Caveat::NotReadOnly => {
            message!(
                "The tool is not marked as read-only, so it was not called again. To call it under each host all the same, name the hosts with --host."
            )
        }
        Caveat::CallNotRepeated => {
            message!(
                "--compare would repeat the call, and does that only for a tool that is marked as read-only."
            )
        }
        Caveat::WorksNow => message!(
            "{server} worked at a later start, with nothing from this shell. Its first start may have been slowed by a download.",
            server = server
        ),
        Caveat::DoubtfulResult => {
            message!(
                "The result is not flagged as an error, and reads as if it may be one. It is not shown, since it may be your data. Try another tool."
            )
        }
        Caveat::TlsSetting(variable) => message!(
            "TLS to {server} failed here, but Claude Code follows {variable}, which a probe does not. Run {client_check}, and then `mcpwhy`.",
            server = server,
            variable = own(variable),
            client_check = client_check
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

/// The command that calls the first of the tools, and the names of the others.
fn suggested_call(server: &str, tools: &[OfferedTool], os: Os) -> Message {
    let command = |tool: &str| {
        message!(
            "mcpwhy probe {server} --call {tool}",
            server = shell_word(name(server), os),
            tool = shell_word(name(tool), os)
        )
    };
    let Some((first, others)) = tools.split_first() else {
        return message!(
            "Choose a tool that changes nothing: `{command}`",
            command = command("TOOL")
        );
    };
    let lead = own(if first.is_read_only {
        "This one is read-only"
    } else {
        "This is the one, and it may change things"
    });
    let call = match first.required.as_slice() {
        [] => message!("{lead}: `{command}`", lead = lead, command = command(&first.name)),
        required => message!(
            "{lead}: `{command} --args JSON`, where JSON is an object with {required}",
            lead = lead,
            command = command(&first.name),
            required = list(required.iter().map(quoted))
        ),
    };
    match others {
        [] => call,
        _ => message!(
            "{call}. Also read-only: {others}",
            call = call,
            others = list(others.iter().map(with_arguments))
        ),
    }
}

fn with_arguments(tool: &OfferedTool) -> Argument {
    match tool.required.as_slice() {
        [] => name(&tool.name),
        required => message!(
            "{tool} (with {required})",
            tool = name(&tool.name),
            required = list(required.iter().map(quoted))
        )
        .into(),
    }
}
