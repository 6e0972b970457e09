//! The words for each step of a fix.

use super::finding::variables;
use super::{Writer, entry};
use crate::base::{App, Os};
use crate::correlate::{Fix, FixStep};
use crate::report::FixText;
use crate::report::message::name;
use crate::report::shell;
use crate::rules::causes::{Advice, Cause};

impl Writer<'_> {
    pub fn fix(&self, fix: &Fix) -> FixText {
        let mut text = FixText::default();
        fix.steps.iter().for_each(|step| self.step(step, &mut text));
        text
    }

    fn step(&self, step: &FixStep, out: &mut FixText) {
        let server = self.redactor.show(&name(self.subject.name.as_deref().unwrap_or_default()));
        let os = self.audience.os.unwrap_or(Os::Linux);
        match step {
            FixStep::Advise(advice) => self.advice(advice, out),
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
            FixStep::Probe => {
                let is_in_call =
                    matches!(self.finding.cause(), Cause::CallFailed | Cause::CallTimeout);
                out.say("Start the server as its host would, and see all that it says:");
                out.code([format!(
                    "mcpwhy probe {} {}",
                    shell::word(&server, os),
                    if is_in_call { "--call TOOL" } else { "--compare" }
                )]);
            }
            FixStep::Restart => out.conclude(format!("Then {}.", self.restart())),
            FixStep::RestartAndSee => out.say(format!("The config has what was missing, but has not been seen to work. Restart and see: {}, then run mcpwhy again.", self.restart())),
FixStep::OnlyRestart => out.say(format!(
                "The config holds the fix already. Only a restart is left: {}.",
                self.restart()
            )),
        }
    }

    /// Where the app or the system is not known, each piece says which it is for.
    fn advice(&self, advice: &'static Advice, out: &mut FixText) {
        let apps =
            advice.apps.iter().filter(|_| self.audience.app.is_none()).map(|app| app.label());
        let systems =
            advice.systems.iter().filter(|_| self.audience.os.is_none()).map(|os| os.label());
        let scope = apps.chain(systems).collect::<Vec<_>>().join(", ");
        let text = self.fill(&advice.text);
        out.say(if scope.is_empty() { text } else { format!("({scope}) {text}") });
        out.code(advice.code.iter().map(|code| self.fill_code(code)));
    }

    fn restart(&self) -> &'static str {
        match (self.audience.app, self.audience.os) {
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
