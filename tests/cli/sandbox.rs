//! A scratch home folder, and the binary run in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mcpwhy::base::Os;
use mcpwhy::base::paths::join;
use mcpwhy::collect::Target;
use mcpwhy::collect::{ScanOptions, collect};
use mcpwhy::locate::{Machine, Profile};
use mcpwhy::report::redact::Redactor;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcpwhy");

pub struct Sandbox {
    pub home: PathBuf,
    pub cwd: PathBuf,
    folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A file of the repository. Cargo runs tests from its root.
pub fn in_repository(path: &str) -> PathBuf {
    join(&std::env::current_dir().unwrap(), path)
}

/// The server in `examples`, which `cargo test` builds.
pub fn demo_server() -> PathBuf {
    let name = format!("demo-server{}", std::env::consts::EXE_SUFFIX);
    dunce::canonicalize(BINARY).unwrap().with_file_name("examples").join(name)
}

/// A property test's settings: the same cases at every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_time: 5000,
        ..Default::default()
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A run that does not read its input may have ended already.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap().join("home");
        mcpwhy::base::files::create_private_folder(&home).unwrap();
        let sandbox = Sandbox { cwd: home.clone(), home, folder };
        sandbox.install("../bin/npx").install("../bin/node").install("../bin/mcpwhy");
        sandbox
    }

    /// One whose working folder is a project's, `proj`.
    pub fn in_project() -> Sandbox {
        let sandbox = Sandbox::new();
        std::fs::create_dir(sandbox.path("proj")).unwrap();
        Sandbox { cwd: sandbox.path("proj"), ..sandbox }
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        join(&self.home, path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Sandbox {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Claude Code's log of the server `acme` in the working folder, as Linux keeps it.
    pub fn write_code_log(&self, log: &str) -> &Sandbox {
        let slug = self.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.write(&format!(".cache/claude-cli-nodejs/{slug}/mcp-logs-acme/1.jsonl"), log)
    }

    /// A program that is there to be found, and is never run.
    pub fn install(&self, path: &str) -> &Sandbox {
        let path = if cfg!(windows) { format!("{path}.exe") } else { path.to_owned() };
        self.write(&path, "#!/bin/sh\n");
        #[cfg(unix)]
        std::fs::set_permissions(
            self.path(&path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        self
    }

    pub fn programs(&self) -> PathBuf {
        self.folder.path().join("bin")
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command_for(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", self.programs())
            .current_dir(&self.cwd);
        command
    }

    pub fn command(&self) -> Command {
        self.command_for(Path::new(BINARY))
    }

    /// A run on "this machine". Windows does not take its home folder from a variable.
    pub fn run_here(&self, env: &[(&str, &str)], arguments: &[&str]) -> Run {
        let mut command = self.command();
        // Windows opens no socket without it.
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command.env("CLAUDE_CONFIG_DIR", self.path("claude")).envs(env.iter().copied());
        run(command.args(arguments), b"")
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        run(self.command().args(arguments), b"")
    }

    pub fn report(&self, arguments: &[&str]) -> Report {
        self.run(&[arguments, &["--format", "json"]].concat()).report()
    }

    /// Diagnoses the home folder. Windows does not let a test move its known folders, so this uses `--home`.
    pub fn diagnose(&self) -> Report {
        self.report(&["--home", self.home.to_str().unwrap()])
    }

    /// A machine of any system, whose disk is this sandbox.
    pub fn machine(&self, os: Os, env: &[(&str, &str)]) -> Machine {
        Machine {
            edited_files: Default::default(),
            os,
            profile: Some(Profile::under(&self.home, os)),
            root: self.home.parent().unwrap().to_owned(),
            cwd: self.cwd.clone(),
            exe: "/opt/mcpwhy".into(),
            env: env
                .iter()
                .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
                .chain([("PATH".to_owned(), self.programs().display().to_string())])
                .collect(),
            now: "2026-10-15T12:00:00".parse().unwrap(),
        }
    }

    /// What plain `mcpwhy` would say on that machine.
    pub fn diagnose_as(&self, os: Os, env: &[(&str, &str)]) -> Report {
        diagnose(&self.machine(os, env), &Target::ThisMachine, 1)
    }
}

pub fn diagnose(machine: &Machine, target: &Target, threads: usize) -> Report {
    let mut case = collect(machine, target, ScanOptions { threads, ..ScanOptions::default() });
    let redactor = Redactor::for_case(&mut case);
    Report(
        serde_json::to_value(&*mcpwhy::cli::diagnose(
            &mut case,
            &Default::default(),
            &redactor,
            None,
        ))
        .unwrap(),
    )
}

/// Diagnoses one text, given on standard input.
pub fn paste(text: impl AsRef<[u8]>) -> Report {
    run(Sandbox::new().command().args(["-", "--format", "json"]), text.as_ref()).report()
}

impl Run {
    pub fn report(&self) -> Report {
        Report(serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:?}")))
    }
}

#[derive(Debug, PartialEq)]
pub struct Report(pub Value);

impl Report {
    pub fn verdict(&self) -> &str {
        self.text("/verdict")
    }

    pub fn text(&self, pointer: &str) -> &str {
        self.0
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_else(|| panic!("no {pointer} in {:#}", self.0))
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.0
            .pointer(pointer)
            .and_then(Value::as_array)
            .unwrap_or_else(|| panic!("no {pointer} in {:#}", self.0))
    }

    /// Each finding as `STANDING CAUSE SERVER VARIABLES`. The standing is its severity while it is current.
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            let standing =
                &finding[if finding["state"] == "current" { "severity" } else { "state" }];
            let words = [standing, &finding["cause"], &finding["server"]].into_iter();
            words
                .chain(finding["variables"].as_array().unwrap())
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.items("/findings").iter().map(line).collect()
    }

    /// The findings that make the verdict.
    pub fn faults(&self) -> Vec<String> {
        self.findings()
            .into_iter()
            .filter(|line| line.starts_with("error") || line.starts_with("warning"))
            .collect()
    }
}
