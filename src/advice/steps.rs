//! Fixes written for this very server, file and system, in steps that a non-programmer can finish.

use super::entry::{self, Entry};
use super::shell;
use crate::case::{Case, Origin};
use crate::causes::Cause;
use crate::config::{App, Insertion, Part, Scope, Server};
use crate::correlate::{Assessment, Draft};
use crate::hosts::desktop::{self, CONFIG_FILE};
use crate::hosts::{Launch, claude_code};
use crate::machine::Os;
use crate::words::{self, printable};

const RESTART: &str = "Save, start Claude, and run mcpwhy again.";

/// Puts fixes for this server in place of, or beside, its cause's general ones.
pub fn tailor(case: &Case, assessment: &Assessment, draft: &Draft, fixes: &mut Vec<String>) {
    use Cause::*;
    let subject = &assessment.subject;
    let (server, os) = (subject.definition, case.facts.os_of(subject.app));
    let is_cowork_fault = matches!(
        draft.cause,
        EnvNotExpanded | SessionDirNotExpanded | EnvDefaulted | EnvReserved | UserConfigUnsupported
    );
    let is_local = server.is_none_or(|server| !server.is_remote());
    let Some(name) = subject.name.as_ref().filter(|_| draft.mend.is_none()) else { return };
    let in_cowork = subject.app == Some(App::Cowork) || (subject.app.is_none() && subject.plugin.is_some());
    if let Some(file) = server.and_then(|server| Launch::of(server).wrap_option("--env-file")).map(printable)
    {
        let is_absent = matches!(draft.cause, EnvNotExpanded | EnvUnset | CredentialMissing);
        if is_absent && draft.parts.iter().all(|(part, _)| matches!(part, Part::Env(_))) {
            let lines = code(env_lines(&draft.variables));
            let fix = match draft.variables.is_empty() {
                true => format!("Add the variable to {file}, then start Claude again."),
                false => {
                    format!("Add this to {file}, with your own values, then start Claude again:\n{lines}")
                }
            };
            return fixes.insert(0, fix);
        } else if is_absent {
            return;
        } else if matches!(draft.cause, AuthRejected | CredentialMalformed) {
            return fixes.insert(
                0,
                format!("Its values come from {file}. Check them there, then start Claude again."),
            );
        }
    }
    if in_cowork && is_cowork_fault && is_local {
        let entry = server.map_or_else(
            || Entry::outline(name, &draft.variables),
            |server| Entry::literal(server, plugin_root(case, server)),
        );
        *fixes = vec![match assessment.has_copy {
            true => format!(
                "{CONFIG_FILE} has an entry for it, which has not been seen working yet. Quit Claude fully, start it, and run mcpwhy again."
            ),
            false => paste_steps(case, &entry, os),
        }];
    } else if subject.app == Some(App::Desktop)
        && draft.cause == EnvNotExpanded
        && server.is_none_or(|server| server.owner.scope == Scope::Desktop)
    {
        let placeholders = words::list(draft.variables.iter().map(|name| format!("${{{name}}}")));
        let replace = format!(
            "Replace {placeholders} with the value itself. In a Windows path, double each backslash."
        );
        *fixes =
            vec![numbered([quit(os).to_owned(), open_config(case, os, true), replace, RESTART.to_owned()])];
    } else if draft.cause == PendingApproval {
        let command = shell::approve_for_one_run(name, os.unwrap_or(Os::Linux));
        let shell = if os == Some(Os::Windows) { ", in PowerShell" } else { "" };
        fixes.insert(
            1.min(fixes.len()),
            format!("To approve it for one run only{shell}:\n{}", code([command])),
        );
    }
    if let Some(server) = server
        .filter(|_| matches!(draft.cause, EnvNotExpanded | EnvUnset) && is_local && !assessment.has_copy)
    {
        fixes
            .splice(1.min(fixes.len())..1.min(fixes.len()), wrap_steps(case, server, subject.app, draft, os));
    }
    if in_cowork && is_cowork_fault && is_local {
        let wish = if matches!(draft.cause, EnvReserved) {
            "to leave that name out of \"env\""
        } else {
            "to have the server read its settings from a file under the home folder"
        };
        fixes.push(format!(
            "The plugin's own copy stays broken, and an update undoes any edit to it. Ask its author {wish}."
        ));
    }
}

/// The plugin's folder on its own machine, where that is known.
fn plugin_root<'a>(case: &Case, server: &'a Server) -> Option<&'a str> {
    server
        .owner
        .plugin()
        .map(|plugin| plugin.folder.as_str())
        .filter(|folder| case.facts.origin == Origin::Located && !folder.starts_with("/mnt/"))
}

fn code(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}

fn numbered(steps: impl IntoIterator<Item = String>) -> String {
    steps
        .into_iter()
        .zip(1..)
        .map(|(step, number)| format!("{number}. {step}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn env_lines(names: &[String]) -> Vec<String> {
    names.iter().map(|name| format!("{}={}", printable(name), entry::blank(name))).collect()
}

/// The app rewrites its config from memory, so it must not be running.
fn quit(os: Option<Os>) -> &'static str {
    match os {
        Some(Os::Windows) => "Quit Claude from its icon in the tray. Closing the window is not enough.",
        Some(Os::Macos) => "Quit Claude with Cmd+Q. Closing the window is not enough.",
        _ => "Quit Claude fully. Closing the window is not enough.",
    }
}

fn open_config(case: &Case, os: Option<Os>, exists: bool) -> String {
    let found = case.inventory.desktop_config.as_ref().and_then(|config| config.path.as_deref());
    let lead = if exists { "Keep a copy of this file as a backup, then open it" } else { "Create this file" };
    let named = format!("Keep a copy of {CONFIG_FILE} as a backup, then open it");
    let is_located = case.facts.origin == Origin::Located;
    let exact = found.filter(|path| is_located && !path.contains("[user]"));
    if let Some(path) = found.filter(|_| exact.is_none()).and_then(desktop::in_local_app_data) {
        return format!("{lead} in Notepad: {}", printable(&path));
    }
    let is_placed = exact.is_some()
        || found.is_some_and(|path| path.replace('\\', "/").contains("AppData/Roaming/Claude"));
    let may_be_virtual = case.logs.config_path().is_some_and(|path| path.contains("Roaming"));
    let lead = match os == Some(Os::Windows) && !is_placed && may_be_virtual {
        true => {
            format!("If {} holds a {CONFIG_FILE}, use that one in this step. {lead}", desktop::PACKAGED_DATA)
        }
        false => lead.to_owned(),
    };
    match (exact.or(case.logs.config_path()), os) {
        (Some(path), Some(os)) if !path.contains("[user]") => {
            // Under WSL, /mnt/c/Users is C:\Users to a Windows program.
            let on_drive = path
                .strip_prefix("/mnt/")
                .and_then(|rest| rest.split_once('/'))
                .filter(|(drive, _)| drive.len() == 1 && os == Os::Windows);
            let path = on_drive.map_or(path.to_owned(), |(drive, rest)| {
                format!("{}:\\{}", drive.to_uppercase(), rest.replace('/', "\\"))
            });
            match shell::edit(&path, os, exists) {
                Some(command) => format!("{lead}:\n{}", code([command])),
                None => format!("{lead} in Notepad: {}", printable(&path)),
            }
        }
        (_, Some(os)) => {
            format!(
                "{named}. If there are several, `mcpwhy paths` shows the live one. It is usually in {}",
                desktop::usual_folders(os).0
            )
        }
        (_, None) => format!(
            "{named}. It is usually in {} on Windows, and in {} on macOS.",
            desktop::usual_folders(Os::Windows).0,
            desktop::usual_folders(Os::Macos).0
        ),
    }
}

/// The instruction and the text to paste, such that the file is valid JSON afterwards.
fn insertion_step(insertion: Option<&Insertion>, entry: &Entry) -> String {
    let nest = |open: &str, close: &str| -> Vec<String> {
        let inner = entry.lines().into_iter().map(|line| format!("  {line}"));
        std::iter::once(open.to_owned()).chain(inner).chain([close.to_owned()]).collect()
    };
    let blanks = match entry.lines().concat().contains(entry::COPY) {
        true => {
            "with your own values, and those from the server's entry in the plugin's .mcp.json, in place of the <blanks>"
        }
        false => "with your own values in place of the <blanks>",
    };
    match insertion {
        Some(Insertion::WholeFile) => {
            format!("Make this its whole content, {blanks}:\n{}", code(nest("{ \"mcpServers\": {", "} }")))
        }
        Some(&Insertion::AfterBrace { line, ends_line, in_servers, has_members }) => {
            let place = match (ends_line, in_servers) {
                (true, _) => format!("After line {line}"),
                (false, true) => format!("On line {line}, right after the {{ that follows \"mcpServers\""),
                (false, false) => format!("On line {line}, right after the first {{"),
            };
            let lines = if in_servers { entry.lines() } else { nest("\"mcpServers\": {", "}") };
            format!("{place}, insert this, {blanks}:\n{}{}", code(lines), if has_members { "," } else { "" })
        }
        Some(Insertion::Broken) | None => format!(
            "Insert this right after \"mcpServers\": {{, {blanks}. Add a comma at its end if another server follows. If the file is new, put {{\"mcpServers\": {{ before it and }}}} after it:\n{}",
            code(entry.lines())
        ),
    }
}

fn paste_steps(case: &Case, entry: &Entry, os: Option<Os>) -> String {
    let insertion = case.inventory.desktop_config.as_ref().map(|config| &config.insertion);
    let exists = insertion != Some(&Insertion::WholeFile);
    numbered([
        quit(os).to_owned(),
        open_config(case, os, exists),
        insertion_step(insertion, entry),
        RESTART.to_owned(),
    ])
}

/// The same server behind `mcpwhy wrap`, which keeps the secret out of the config.
fn wrap_steps(
    case: &Case,
    server: &Server,
    app: Option<App>,
    draft: &Draft,
    os: Option<Os>,
) -> Option<String> {
    // `wrap` never puts a value into an argument, and an extension's manifest is not the user's to edit.
    if draft.variables.is_empty()
        || draft.parts.iter().any(|(part, _)| !matches!(part, Part::Env(_)))
        || server.owner.scope == Scope::Extension
    {
        return None;
    }
    let here = case.local.as_ref().filter(|_| case.facts.os == os);
    let program = here.map_or("<your full path to mcpwhy>".to_owned(), |(exe, _)| exe.display().to_string());
    let file = format!("~/.mcpwhy-{}.env", claude_code::slug(words::start_of(&server.name, 60)));
    let in_claude_code = app == Some(App::ClaudeCode);
    let (entry, names) =
        Entry::wrapped(server, plugin_root(case, server), &program, &file, &draft.variables, in_claude_code);
    let placing = match (server.owner.scope, in_claude_code) {
        (Scope::Plugin, true) => {
            format!(
                "Add this to \"mcpServers\" in your project's .mcp.json, then start claude and approve it:\n{}",
                code(entry.lines())
            )
        }
        (Scope::Plugin | Scope::Project, false) => {
            let insertion = case.inventory.desktop_config.as_ref().map(|config| &config.insertion);
            let step = insertion_step(insertion, &entry);
            format!(
                "Do the steps of the first fix, but paste this text instead:\n{}",
                step.split_once('\n').map_or("", |(_, text)| text)
            )
        }
        _ => format!(
            "In {}, replace the entry that starts on line {} with this:\n{}",
            words::file_name(&server.entry.file),
            server.entry.line,
            code(entry.lines())
        ),
    };
    let caveat = if in_claude_code {
        ""
    } else {
        " This is tested under Claude Code with Cowork's restricted environment, and not in Cowork itself."
    };
    let home = here.map(|(_, home)| home.as_path());
    let create = format!(
        "Create {file}, in your home folder{}",
        match shell::create_private(&file, os, home) {
            Some(command) => format!(":\n{}", code([command])),
            None if os == Some(Os::Windows) => ".".to_owned(),
            None => format!(". On macOS or Linux, run `chmod 600 {file}` too."),
        }
    );
    let fill = format!("Put this in it, with your own values:\n{}", code(env_lines(&names)));
    Some(format!(
        "Or keep the secret in a file of its own, with mcpwhy wrap.{caveat}\n{}",
        numbered([create, fill, placing])
    ))
}
