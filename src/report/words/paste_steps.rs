//! The steps in which a person who has never edited JSON can paste a whole entry.

use super::Writer;
use super::entry::{self, SuggestedEntry};
use crate::base::paths::stem_for;
use crate::base::{App, Os};
use crate::collect::{DesktopConfig, Origin};
use crate::config::{Insertion, Scope, Server};
use crate::report::FixText;
use crate::report::message;
use crate::report::redact::USER;
use crate::report::shell;
use crate::rules::hosts::desktop::{self, CONFIG_FILE};

impl Writer<'_> {
    /// The user's own copy of a plugin's entry.
    pub(super) fn copy_steps(&self, out: &mut FixText) {
        let name = self.subject.name.as_deref().unwrap_or_default();
        let entry = match self.subject.definition {
            Some(server) => SuggestedEntry::literal(server, self.plugin_root(server)),
            None => SuggestedEntry::outline(name, &self.finding.problem.variables),
        };
        // The app rewrites its config from memory, so it must not be running.
        out.number(match self.facts.os {
            Some(Os::Windows) => {
                "Quit Claude from its icon in the tray. Closing the window is not enough."
            }
            Some(Os::Macos) => "Quit Claude with Cmd+Q. Closing the window is not enough.",
            _ => "Quit Claude fully. Closing the window is not enough.",
        });
        self.open_config(out);
        let (instruction, lines) = self.insertion(&entry);
        out.number(instruction);
        out.code(lines);
        out.number("Save the file, and start Claude.");
    }

    fn desktop_config(&self) -> Option<&DesktopConfig> {
        self.case?.inventory.desktop_config.as_ref()
    }

    /// The plugin's folder, where its owner is the reader.
    fn plugin_root<'s>(&self, server: &'s Server) -> Option<&'s str> {
        let is_own =
            self.case.is_some_and(|case| case.has_mcpwhy && case.machine.origin == Origin::Located);
        server
            .owner
            .plugin()
            .map(|plugin| plugin.folder.as_str())
            .filter(|folder| is_own && !folder.starts_with("/mnt/"))
    }

    /// The config's path as its owner knows it.
    fn exact_config_path(&self) -> Option<String> {
        let case = self.case?;
        let found = self
            .desktop_config()
            .and_then(|config| config.path.as_deref())
            .filter(|_| case.local.is_some());
        let path = self.redactor.show(&message::name(found.or(case.logs.config_path())?));
        // Under WSL, /mnt/c/Users is C:\Users to a Windows program.
        let on_drive = path.strip_prefix("/mnt/").and_then(|rest| rest.split_once('/'));
        let path = match on_drive
            .filter(|(drive, _)| drive.len() == 1 && self.facts.os == Some(Os::Windows))
        {
            Some((drive, rest)) => {
                format!("{}:\\{}", drive.to_uppercase(), rest.replace('/', "\\"))
            }
            None => path,
        };
        (!path.contains(USER)).then_some(path)
    }

    fn open_config(&self, out: &mut FixText) {
        let exists =
            self.desktop_config().is_none_or(|config| config.insertion != Insertion::WholeFile);
        let lead = if exists {
            "Keep a copy of this file as a backup, then open it"
        } else {
            "Create this file"
        };
        let found = self.desktop_config().and_then(|config| config.path.as_deref());
        let is_own = self.case.is_some_and(|case| case.local.is_some());
        if let Some(path) = found.filter(|_| !is_own).and_then(desktop::in_local_app_data) {
            return out.number(format!("{lead} in Notepad: `{}`", self.name(&path)));
        }
        let is_placed = is_own
            || found.is_some_and(|path| path.replace('\\', "/").contains("AppData/Roaming/Claude"));
        let logged = self.case.and_then(|case| case.logs.config_path());
        let lead = match !is_placed && logged.is_some_and(|path| path.contains("Roaming")) {
            true => format!(
                "If `{}` holds a {CONFIG_FILE}, use that one in this step. {lead}",
                desktop::PACKAGED_DATA
            ),
            false => lead.to_owned(),
        };
        let usually = |os: Os| desktop::usual_folders(os).0;
        let named =
            format!("Keep a copy of {CONFIG_FILE} as a backup, then open it. It is usually in");
        match (self.exact_config_path(), self.facts.os) {
            (Some(path), Some(os)) => match shell::edit(&path, os, exists) {
                Some(command) => {
                    out.number(format!("{lead}:"));
                    out.code([command]);
                }
                None => out.number(format!("{lead} in Notepad: `{}`", self.name(&path))),
            },
            (_, Some(os)) => out.number(format!("{named} `{}`.", usually(os))),
            (_, None) => out.number(format!(
                "{named} `{}` on Windows, and in `{}` on macOS.",
                usually(Os::Windows),
                usually(Os::Macos)
            )),
        }
    }

    fn lines(&self, entry: &SuggestedEntry) -> Vec<String> {
        entry.lines().iter().map(|line| self.redactor.show(&message::name(line))).collect()
    }

    /// The instruction and the text to paste, such that the file is valid JSON afterwards.
    fn insertion(&self, entry: &SuggestedEntry) -> (String, Vec<String>) {
        let own = self.lines(entry);
        let nested = |open: &str, close: &str| -> Vec<String> {
            let inner = own.iter().map(|line| format!("  {line}"));
            std::iter::once(open.to_owned()).chain(inner).chain([close.to_owned()]).collect()
        };
        let blanks = match own.concat().contains(entry::COPY) {
            true => {
                "with your own values, and those from the server's entry in the plugin's .mcp.json, in place of the <placeholders>"
            }
            false => "with your own values in place of the <placeholders>",
        };
        match self.desktop_config().map(|config| &config.insertion) {
            Some(Insertion::WholeFile) => (
                format!("Make this its whole content, {blanks}:"),
                nested("{ \"mcpServers\": {", "} }"),
            ),
            Some(&Insertion::AfterBrace { line, ends_line, in_servers, has_members }) => {
                let place = match (ends_line, in_servers) {
                    (true, _) => format!("After line {line}"),
                    (false, true) => {
                        format!("On line {line}, right after the {{ that follows \"mcpServers\"")
                    }
                    (false, false) => format!("On line {line}, right after the first {{"),
                };
                let mut lines =
                    if in_servers { own.clone() } else { nested("\"mcpServers\": {", "}") };
                lines
                    .last_mut()
                    .filter(|_| has_members)
                    .into_iter()
                    .for_each(|last| last.push(','));
                (format!("{place}, insert this, {blanks}:"), lines)
            }
            Some(Insertion::Broken) | None => {
                let instruction = format!(
                    "Insert this right after \"mcpServers\": {{, {blanks}. Add a comma at its end if another server follows. If the file is new, put {{\"mcpServers\": {{ before it and }}}} after it:"
                );
                (instruction, own)
            }
        }
    }

    /// The same server behind `mcpwhy wrap`, which keeps the secret out of the config.
    pub(super) fn wrap_steps(&self, out: &mut FixText) {
        let Some(server) = self.subject.definition else { return };
        let os = self.facts.os;
        let here = self
            .case
            .and_then(|case| case.local.as_ref())
            .filter(|local| Some(local.around.os) == os);
        let program = here
            .and_then(|local| local.lasting_exe())
            .map_or("<your full path to mcpwhy>".to_owned(), |exe| exe.display().to_string());
        let file = format!(
            "~/.mcpwhy-{}.env",
            stem_for(&self.redactor.show(&message::name(&server.name)))
        );
        let in_claude_code = self.facts.app == Some(App::ClaudeCode);
        let variables = &self.finding.problem.variables;
        let (entry, names) = SuggestedEntry::wrapped(
            server,
            self.plugin_root(server),
            &program,
            &file,
            variables,
            in_claude_code,
        );
        out.say("Or keep the secret in a file of its own, with mcpwhy wrap.");
        if !in_claude_code {
            out.conclude("This is tested under Claude Code with Cowork's restricted environment, and not in Cowork itself.");
        }
        let create = format!("Create `{file}`, in your home folder");
        let command =
            shell::create_private(&file, os, here.map(|local| local.around.home.as_path()));
        out.number(match &command {
            Some(_) => format!("{create}:"),
            None if os == Some(Os::Windows) => format!("{create}."),
            None => format!("{create}. On macOS or Linux, run `chmod 600 {file}` too."),
        });
        out.code(command.map(|command| self.redactor.show(&message::name(&command))));
        out.number("Put this in it, with your own values:");
        out.code(self.env_lines(&names));
        let (instruction, lines) = match (server.owner.scope, in_claude_code) {
            (Scope::Plugin, true) => (
                "Add this to \"mcpServers\" in your project's .mcp.json, then start claude and approve it:".to_owned(),
                self.lines(&entry),
            ),
            (Scope::Plugin | Scope::Project, false) => (
                "Do the steps of the first fix, but paste this text instead:".to_owned(),
                self.insertion(&entry).1,
            ),
            _ => (
                format!("In {}, replace that entry with this:", self.entry_of(server)),
                self.lines(&entry),
            ),
        };
        out.number(instruction);
        out.code(lines);
    }
}
