//! The words for each step of a fix.

use super::finding::variables;
use super::{Writer, entry};
use crate::base::{App, Os, text};
use crate::correlate::{Fix, FixStep};
use crate::report::FixText;
use crate::report::message::{Message, message, name, own, shell_word};
use crate::report::shell;
use crate::rules::causes::{Advice, Cause, Detail, EntryOwner, Install};
use crate::rules::runtimes::Runtime;
use crate::scan::Step;

impl Writer<'_> {
    pub fn fix(&self, fix: &Fix) -> FixText {
        let mut text = FixText::default();
        fix.steps.iter().for_each(|step| self.step(step, fix, &mut text));
        text
    }

    fn step(&self, step: &FixStep, fix: &Fix, out: &mut FixText) {
        let server = self.redactor.show(&name(self.subject.name.as_deref().unwrap_or_default()));
        let os = self.facts.os.unwrap_or(Os::Linux);
        match step {
            FixStep::Advise(advice) => self.advice(advice, fix, out),
            FixStep::Apply(remedy) => self.remedy(remedy, out),
            FixStep::Wrap => self.wrap_steps(out),
            FixStep::AddToEnvFile(file) if self.finding.problem.variables.is_empty() => {
                out.say(format!("Add the variable to `{}`.", self.name(file)))
            }
            FixStep::AddToEnvFile(file) => {
                out.say(format!("Add this to `{}`, with your own values:", self.name(file)));
                out.code(self.env_lines(&self.finding.problem.variables));
            }
            FixStep::CheckEnvFile(file) => {
                out.say(format!("Its values come from `{}`. Check them there.", self.name(file)))
            }
            FixStep::SupplyInCopy(names) => out.say(format!(
                "Put {} under \"env\" in that entry, with your own value.",
                self.redactor.show(&variables(names.iter().map(name)))
            )),
            FixStep::InOwnCopy => {
                out.say("This entry is a plugin's, and an update undoes any edit to it. Send the following to its author, or do it in a copy of the entry in your own config.")
            }
            FixStep::HandOn => out.say(match self.facts.owner {
                Some(EntryOwner::Extension) => {
                    "An extension's command is not yours to edit. Check its settings under Settings > Extensions. If they are right, remove it and install its latest release, and if that fails too, send this report to its author."
                }
                _ => "Nothing on this machine is known to cause this. Send this report to whoever runs the server.",
            }),
            FixStep::ApproveOnce => {
                out.say(format!(
                    "To approve it for one run only{}:",
                    if os == Os::Windows { ", in PowerShell" } else { "" }
                ));
                out.code([shell::approve_for_one_run(&server, os)]);
            }
            FixStep::AskAuthor => {
                let wish = match self.finding.cause() {
                    Cause::EnvReserved => "to leave that name out of \"env\"",
                    _ => "to have the server read its settings from a file under the home folder",
                };
                out.say(format!("The plugin's own copy stays broken, and an update undoes any edit to it. Ask its author {wish}."));
            }
            FixStep::Trial => {
                out.say("Let mcpwhy start the server and try the likely edits. It keeps only one that works:");
                out.code([format!("mcpwhy fix --probe --server {}", shell::word(&server, os))]);
            }
            FixStep::Probe => {
                let tool = self
                    .finding
                    .problem
                    .detail(Detail::Tool)
                    .map(|tool| shell::word(&self.name(tool), os));
                let option = match (self.finding.problem.step, tool) {
                    (Some(Step::Call), Some(tool)) => format!(" --call {tool}"),
                    (Some(Step::Call), None) => String::new(),
                    _ => " --compare".to_owned(),
                };
                out.say("Start the server as Claude would, and see all that it says:");
                out.code([format!("mcpwhy probe {}{option}", shell::word(&server, os))]);
            }
            FixStep::Restart => out.conclude(format!("Then {}.", self.restart())),
            FixStep::RestartAndSee => out.say(format!(
                "The config has what was missing, but has not been seen to work. Restart and see: {}, then run mcpwhy again.",
                self.restart()
            )),
            FixStep::OnlyRestart => out.say(format!(
                "The config holds the fix already. Only a restart is left: {}.",
                self.restart()
            )),
        }
    }

    /// Where the kind of server, the app or the system is not known, each piece says which it is for.
    fn advice(&self, advice: &'static Advice, fix: &Fix, out: &mut FixText) {
        let apps = advice.apps.iter().filter(|_| self.facts.app.is_none()).map(|app| app.label());
        let systems =
            advice.systems.iter().filter(|_| self.facts.os.is_none()).map(|os| os.label());
        let is_for_other_kinds =
            |step: &FixStep| matches!(step, FixStep::Advise(other) if other.kinds != advice.kinds);
        let has_branches = self.facts.kinds.len() > 1 && fix.steps.iter().any(is_for_other_kinds);
        let kinds = advice
            .kinds
            .iter()
            .filter(|kind| has_branches && self.facts.kinds.contains(kind))
            .map(|kind| kind.label());
        let scope = kinds.chain(apps).chain(systems).collect::<Vec<_>>().join(", ");
        let text = self.fill(&advice.text);
        out.say(if scope.is_empty() { text } else { format!("({scope}) {text}") });
        out.code(advice.code.iter().flat_map(|code| code.lines()).map(|line| self.fill_code(line)));
        let program = advice.runtime.as_deref().or(self.finding.problem.detail(Detail::Program));
        match (advice.install, program.and_then(Runtime::of)) {
            (Some(when), Some(runtime)) => self.install(runtime, when, &advice.systems, out),
            (Some(Install::IfAbsent), None) => {
                out.say("If that finds nothing, install the program first.")
            }
            _ => {}
        }
    }

    fn install(&self, runtime: &Runtime, when: Install, systems: &[Os], out: &mut FixText) {
        let may_be = |os: &Os| {
            self.facts.os.is_none_or(|own| own == *os)
                && (systems.is_empty() || systems.contains(os))
        };
        let systems: Vec<Os> = Os::ALL.into_iter().filter(may_be).collect();
        let commands = text::distinct(systems.iter().map(|os| runtime.install_command(*os)));
        let labelled = |os: &Os| format!("{}  # on {}", runtime.install_command(*os), os.label());
        if when == Install::IfAbsent {
            out.say(format!("If you have none, install {} first:", runtime.name));
        }
        match commands[..] {
            [only] => out.code([only.to_owned()]),
            _ => out.code(systems.iter().map(labelled)),
        }
        runtime.without_admin.iter().for_each(|other_way| out.say(other_way));
    }

    fn restart(&self) -> &'static str {
        match (self.facts.app, self.facts.os) {
            (Some(App::ClaudeCode), _) => "start claude again",
            (Some(_), Some(Os::Windows)) => {
                "quit Claude from its icon in the tray, and start it again"
            }
            (Some(_), Some(Os::Macos)) => "quit Claude with Cmd+Q, and start it again",
            _ => "quit Claude fully, and start it again",
        }
    }

    pub(super) fn env_lines(&self, names: &[String]) -> Vec<String> {
        let names = names.iter().map(|it| self.redactor.show(&name(it)));
        names.map(|name| format!("{name}={}", entry::blank(&name))).collect()
    }
}

impl Writer<'_> {
    /// What only a probe has seen, `fix` sees only in a trial.
    pub(super) fn fix_command(&self) -> Message {
        let case = self.case.filter(|case| case.is_probe() && !self.finding.problem.is_predicted());
        let Some((case, server)) = case.zip(self.subject.name.as_ref()) else {
            return message!("`mcpwhy fix`");
        };
        let server = shell_word(name(server), case.machine.os.unwrap_or(Os::Linux));
        let call = if self.finding.problem.step == Some(Step::Call) {
            " with the same --call and --args"
        } else {
            ""
        };
        message!("`mcpwhy fix --probe --server {server}`{call}", server = server, call = own(call))
    }
}
