//! The corpus in `tests/cases`. `docs/extending.md` says how to add to it.

use std::path::{Path, PathBuf};

use mcpwhy::collect::{ScanOptions, Target, collect};
use mcpwhy::config::Status;
use mcpwhy::correlate::{Diagnosis, Filter, Finding, prepare};
use mcpwhy::locate::Machine;
use mcpwhy::report::listing;
use mcpwhy::report::redact::Redactor;
use mcpwhy::scan::Step;
use serde::Deserialize;

use crate::sandbox::{Run, Sandbox, in_repository, run};

/// `case.toml`. A person writes it, so rewriting the reports cannot make a wrong answer pass.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    args: Vec<String>,
    verdict: String,
    findings: Vec<String>,
}

struct Case {
    folder: PathBuf,
    expected: Expected,
    sandbox: Sandbox,
}

impl Case {
    fn load(folder: &Path) -> Case {
        let text = std::fs::read_to_string(folder.join("case.toml")).unwrap();
        Case {
            folder: folder.to_owned(),
            expected: toml::from_str(&text).unwrap(),
            sandbox: Sandbox::new(),
        }
    }

    fn run(&self, command: &[&str], options: &[&str]) -> Run {
        let mut program = self.sandbox.command();
        program.current_dir(self.folder.join("input"));
        run(program.args(command).args(&self.expected.args).args(options), b"")
    }

    fn check_answer(&self, done: &Run) -> Result<(), String> {
        let (report, expected) = (done.report(), &self.expected);
        if report.verdict() == expected.verdict && report.findings() == expected.findings {
            return Ok(());
        }
        Err(format!("{} with {:?}", report.verdict(), report.findings()))
    }

    fn check_text(&self) -> Result<(), String> {
        let (file, text) = (self.folder.join("report.txt"), self.run(&[], &[]).out);
        if std::env::var_os("UPDATE_CASES").is_some() {
            std::fs::write(&file, same_everywhere(&text)).unwrap();
        }
        if std::fs::read_to_string(&file).is_ok_and(|expected| expected == same_everywhere(&text)) {
            return Ok(());
        }
        Err(format!("report.txt differs from this; UPDATE_CASES=1 rewrites it:\n{text}"))
    }

    fn check_directly(&self) -> Result<(), String> {
        self.check_answer(&self.run(&[], &["--format", "json"]))?;
        self.check_text()
    }

    fn check_through_bundle(&self) -> Result<(), String> {
        self.run(&["bundle"], &["--output", self.sandbox.path("sent.zip").to_str().unwrap()]);
        self.check_answer(&self.sandbox.run(&["sent.zip", "--format", "json"]))
    }
}

/// The text without what depends on the day or the system.
pub fn same_everywhere(text: &str) -> String {
    let age = regex::Regex::new("[0-9]+ days ago").unwrap();
    age.replace_all(text, "N days ago").replace('\\', "/")
}

fn check_all(check: fn(&Case) -> Result<(), String>) {
    let folders = std::fs::read_dir(in_repository("tests/cases")).unwrap();
    let folders: Vec<PathBuf> = folders.map(|entry| entry.unwrap().path()).collect();
    let failure = |folder: &PathBuf| {
        let problem = check(&Case::load(folder)).err()?;
        Some(format!("{}: {problem}", folder.file_name().unwrap().display()))
    };
    let failures: Vec<String> = folders.iter().filter_map(failure).collect();
    assert!(!folders.is_empty() && failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn each_case_gives_its_report() {
    check_all(Case::check_directly);
}

#[test]
fn each_case_gives_the_same_answer_through_its_bundle() {
    check_all(Case::check_through_bundle);
}

/// What `mcpwhy servers` and the diagnosis say of one case must fit together. The command lists only a home
/// folder's servers, so this calls what it calls.
fn check_against_servers(case: &Case) -> Result<(), String> {
    let input = case.folder.join("input");
    let target = if case.expected.args[0] == "--home" {
        Target::Home(input)
    } else {
        Target::Paths(vec![input])
    };
    let machine = Machine {
        profile: None,
        env: Default::default(),
        cwd: case.sandbox.path(""),
        ..Machine::detect()
    };
    let mut gathered = collect(&machine, &target, ScanOptions::default());
    let redactor = Redactor::for_case(&mut gathered);
    prepare(&mut gathered, &Filter::default());
    let diagnosis = Diagnosis::of(&gathered, &Filter::default());
    let defined = diagnosis.assessments.iter().filter(|it| it.subject.definition.is_some());
    for (assessment, listed) in
        defined.zip(&listing::servers(&gathered, &diagnosis, None, &redactor).servers)
    {
        let is_lasting = |fault: &Finding| {
            fault.problem.step == Some(Step::Start) && !fault.cause().is_transient()
        };
        let agrees = match listed.status {
            Status::Fails | Status::Dropped => {
                assessment.faults().next().is_some() && !listed.fixes.is_empty()
            }
            Status::Starts => !assessment.faults().any(is_lasting),
            _ => !assessment.subject.definition.unwrap().starts(),
        };
        if !agrees {
            return Err(format!("{listed:?}"));
        }
    }
    Ok(())
}

#[test]
fn servers_and_the_diagnosis_agree_on_each_case() {
    check_all(check_against_servers);
}
