//! What users see of the samples, and the docs that are generated.

use crate::cases::same_everywhere;
use crate::sandbox::{Sandbox, in_repository, run};

/// The output with its exit code, the same on every day and system.
fn shown(arguments: &[&str]) -> String {
    let done = run(Sandbox::new().command().current_dir(in_repository("")).args(arguments), b"");
    assert_eq!(done.err, "");
    format!("{}exit {}", same_everywhere(&done.out), done.code)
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

/// Runs the made-up machine of `examples/sample.rs`, which lies in the sandbox.
#[cfg(target_os = "linux")]
fn on_sample_machine(sandbox: &Sandbox, arguments: &str) -> crate::sandbox::Run {
    let sample = sandbox.path("sample");
    if !sample.exists() {
        // A copy would still be open for writing in any process that another test forks meanwhile.
        let mut copy = sandbox.command_for("/bin/cp".as_ref());
        run(copy.arg(crate::sandbox::demo_server().with_file_name("sample")).arg(&sample), b"");
    }
    run(sandbox.command_for(&sample).args(arguments.split_whitespace()), b"")
}

#[cfg(target_os = "linux")]
#[test]
fn the_steps_in_the_readme_mend_the_sample_machine() {
    let sandbox = Sandbox::new();
    for (arguments, code) in [
        ("", 1),
        ("probe demo --call whoami", 1),
        ("fix --yes --probe --call whoami", 0),
        ("probe demo --call whoami --host desktop", 0),
        ("fix --undo", 0),
    ] {
        let done = on_sample_machine(&sandbox, arguments);
        assert_eq!(done.code, code, "{arguments}: {done:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_picture_in_the_readme_is_current() {
    let (sandbox, command) = (Sandbox::new(), "fix --yes --probe --call whoami");
    let shown = on_sample_machine(&sandbox, &format!("{command} --color always")).out;
    let shown = ["sample-machine/home", "sample"]
        .iter()
        .zip(["~", "~/sample"])
        .fold(shown, |text, (path, short)| {
            text.replace(sandbox.path(path).to_str().unwrap(), short)
        });
    let without_times = regex::Regex::new(r" \([0-9]+ ms\)").unwrap().replace_all(&shown, "");
    let picture =
        anstyle_svg::Term::new().render_svg(&format!("$ mcpwhy {command}\n{without_times}"));
    let file = in_repository("docs/report.svg");
    if std::env::var_os("UPDATE_CASES").is_some() {
        std::fs::write(&file, &picture).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == picture,
        "run: UPDATE_CASES=1 cargo test picture"
    );
}
