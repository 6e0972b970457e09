//! Builds a case from events, so that no test here depends on a log's format.

use std::path::Path;

use chrono::{NaiveDateTime, TimeDelta};

use crate::base::time::Time;
use crate::base::{Build, Certainty, Os};
use crate::collect::{Case, Inventory, MachineInfo, Origin, ScanOptions, Target, collect};
use crate::locate::{Machine, Profile};
use crate::rules::causes::Cause::EnvNotExpanded;
use crate::scan::Launcher::{self, Pool};
use crate::scan::{
    AppEvent, CallError, Channel, Event, Failure, LineRef, LogSource, Statement, Step, Summarizer,
    Summary, ToolId,
};

pub const LISTED: Event = Event::Listed { tools: None };
pub const ANSWERED: Event = Event::Answered { declares_tools: None };

/// One log about the server `acme`. Each line is five seconds after the last.
pub struct Log {
    out: Summarizer,
    launcher: Launcher,
    server: &'static str,
    pub clock: NaiveDateTime,
    number: u64,
}

impl Log {
    pub fn of(launcher: Launcher) -> Log {
        let clock = Time::parse("2026-10-01T09:00:00Z").unwrap().clock();
        Log {
            out: Summarizer::new(&LogSource::new("log")),
            launcher,
            server: "acme",
            clock,
            number: 0,
        }
    }

    /// Cowork's log about the server `acme` of the plugin `tools`.
    pub fn of_plugin() -> Log {
        Log { server: "plugin:tools:acme", ..Log::of(Pool) }
    }

    pub fn line<'a>(&mut self, text: &'a str) -> LineRef<'a> {
        (self.number, self.clock) = (self.number + 1, self.clock + TimeDelta::seconds(5));
        self.out.tick(self.number, Time::Utc(self.clock));
        LineRef::new(self.number, Some(Time::Utc(self.clock)), Channel::Host, text)
    }

    pub fn of_server(mut self, server: &str, event: Event, text: &str) -> Log {
        let line = self.line(text);
        self.out.record(self.launcher, Some(server), event, line);
        self
    }

    pub fn says(self, event: Event, text: &str) -> Log {
        let server = self.server;
        self.of_server(server, event, text)
    }

    pub fn then(self, event: impl Into<Event>) -> Log {
        self.says(event.into(), "")
    }

    pub fn under(self, launcher: Launcher) -> Log {
        Log { launcher, ..self }
    }

    pub fn about(self, server: &'static str) -> Log {
        Log { server, ..self }
    }

    pub fn hours_later(self, hours: i64) -> Log {
        Log { clock: self.clock + TimeDelta::hours(hours), ..self }
    }

    pub fn of_no_server(mut self, event: Event) -> Log {
        let line = self.line("");
        self.out.record(self.launcher, None, event, line);
        self
    }

    pub fn app_start(self) -> Log {
        self.app_start_on(None)
    }

    pub fn app_start_on(mut self, build: Option<Build>) -> Log {
        let line = self.line("");
        self.out.record_for_app(Pool, AppEvent::Started { build, os: None }, line);
        self
    }

    pub fn connects(self) -> Log {
        self.then(Event::Launched).then(ANSWERED)
    }

    pub fn crashes(self, stderr: &str) -> Log {
        self.then(Event::Launched).says(Event::Stderr, stderr).then(Event::Failed(Failure::Exited))
    }

    pub fn call_fails(self, text: &str) -> Log {
        self.then(Event::Called)
            .says(Event::CallFailed { tool: Some(ToolId(1)), error: CallError::Reported }, text)
    }

    pub fn other_tool_works(self) -> Log {
        self.then(Event::Called).then(Event::Returned { tool: Some(ToolId(2)), was_read: true })
    }

    pub fn case(self) -> Case {
        let logs: Summary = self.out.finish();
        let machine = MachineInfo {
            origin: Origin::Sent,
            os: None,
            desktop_os: None,
            collected_at: self.clock,
            offset: None,
        };
        Case::new(machine, Inventory::default(), logs)
    }

    /// The case of a Linux machine with these files under its home. The project is the folder `work`.
    pub fn on_machine(self, files: &[(&str, &str)]) -> Case {
        self.with_files(files, |_| Target::ThisMachine)
    }

    /// The case of a ticket that holds these files.
    pub fn sent_with(self, files: &[(&str, &str)]) -> Case {
        self.with_files(files, |folder| Target::Paths(vec![folder.to_owned()]))
    }

    fn with_files(self, files: &[(&str, &str)], target: fn(&Path) -> Target) -> Case {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path();
        for (name, text) in files {
            let file = home.join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let machine = Machine {
            os: Os::Linux,
            profile: Some(Profile::under(home, Os::Linux)),
            root: home.to_owned(),
            cwd: home.join("work"),
            exe: "mcpwhy".into(),
            env: [("IN_SHELL".to_owned(), "made-up".to_owned())].into(),
            now: self.clock,
            edited_files: Default::default(),
        };
        Case { logs: self.out.finish(), ..collect(&machine, &target(home), ScanOptions::default()) }
    }
}

pub fn warning() -> Statement {
    Statement {
        names: vec!["TOKEN".to_owned()],
        ..Statement::new(EnvNotExpanded, Step::Config, Certainty::Certain)
    }
}

pub const REFUSED: &str = "401 Unauthorized";
pub const NO_MODULE: &str = "Cannot find module 'a'";
