//! What users see of the samples, and the docs that are generated.

use crate::sandbox::{Sandbox, in_repository, run};

/// The output with its exit code, the same on every day and system.
fn shown(arguments: &[&str]) -> String {
    let done = run(Sandbox::new().command().current_dir(in_repository("")).args(arguments), b"");
    assert_eq!(done.err, "");
    let age = regex::Regex::new("[0-9]+ days ago").unwrap();
    format!("{}exit {}", age.replace_all(&done.out, "N days ago").replace('\\', "/"), done.code)
}

#[test]
fn the_broken_machine() {
    insta::assert_snapshot!(shown(&["sample-logs/cowork-auth-failure"]));
}

#[test]
fn the_broken_machine_as_a_reply() {
    insta::assert_snapshot!(shown(&["sample-logs/cowork-auth-failure", "--format", "markdown"]));
}

#[test]
fn the_fixed_machine() {
    insta::assert_snapshot!(shown(&["--home", "sample-logs/cowork-fixed"]));
}

#[test]
fn its_servers() {
    insta::assert_snapshot!(shown(&["servers", "--home", "sample-logs/cowork-fixed"]));
}

#[test]
fn its_plugin_checked() {
    insta::assert_snapshot!(shown(&[
        "check",
        "sample-logs/cowork-fixed/AppData/Roaming/Claude/local-agent-mode-sessions"
    ]));
}

#[test]
fn all_as_tickets() {
    insta::assert_snapshot!(shown(&["--each", "sample-logs/cowork-*", "sample-logs/healthy"]));
}

#[test]
fn the_generated_docs_are_current() {
    for (file, command) in
        [("docs/causes.md", "explain --format markdown"), ("docs/report.schema.json", "schema")]
    {
        let printed = Sandbox::new().run(&command.split(' ').collect::<Vec<_>>()).out;
        assert!(
            std::fs::read_to_string(in_repository(file)).unwrap() == printed,
            "run: cargo run -- {command} > {file}"
        );
    }
}
