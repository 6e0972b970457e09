//! `mcpwhy --each`.

use serde_json::Value;

use crate::logs::*;
use crate::sandbox::Sandbox;

fn tickets() -> Sandbox {
    Sandbox::with(&[
        ("t/broken/main.log", &founding_log("09:00")),
        ("t/fine/main.log", &(app_start("10:00") + &plugin_connects("10:00"))),
        ("t/vague.txt", "help"),
    ])
}

#[test]
fn tickets_are_judged_apart_and_a_bad_one_stops_nothing() {
    let done = tickets().run(&["--each", "gone", "t/*", "--format", "json"]);
    let line = |line| {
        let report: Value = serde_json::from_str(line).unwrap();
        format!(
            "{} {}",
            report["ticket"].as_str().unwrap().replace('\\', "/"),
            report["verdict"].as_str().unwrap()
        )
    };
    assert_eq!(
        Vec::from_iter(done.out.lines().map(line)),
        ["gone inconclusive", "t/broken problems", "t/fine healthy", "t/vague.txt inconclusive"]
    );
    assert_eq!(done.code, 2);
}

#[test]
fn the_most_pressing_ticket_gives_the_exit_code() {
    let sandbox = tickets();
    let code = |paths: &[&str]| sandbox.run(&[&["--each"], paths].concat()).code;
    assert_eq!([code(&["t/*"]), code(&["t/fine", "t/vague.txt"]), code(&["t/fine"])], [1, 3, 0]);
}
