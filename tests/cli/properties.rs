//! What holds for any input.

use mcpwhy::case::Target;
use mcpwhy::config::{Json, secrecy};
use mcpwhy::machine::Os;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::logs::*;
use crate::sandbox::{Sandbox, diagnose, seeded};

fn attempt() -> impl Strategy<Value = String> {
    (0..8u8, 0..24u8).prop_map(|(kind, hour)| {
        let at = format!("{hour:02}:00");
        let start = ServerLog::starting(&at);
        match kind {
            0 => start.stderr("Error: Cannot find module 'zod'").crash().text,
            1 => start.handshake().call("401 Unauthorized", true).text,
            2 => start.handshake().call("fine", false).text,
            3 => start.crash().text,
            4 => founding_log(&at),
            5 => app_start(&at) + &plugin_connects(&at),
            6 => code_log(&at, &[("error", "Connection failed (ECONNREFUSED): Unable to connect")]),
            _ => code_log(&at, &[("debug", "Successfully connected (transport: stdio) in 9ms")]),
        }
    })
}

/// The text with parts cut out and odd pieces put in.
fn damaged(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop::sample::select(vec![
        "", "\n", "\r", "\"", "\\", "${", "}", "{", "[", "]", ": ", "é", "認", "\0", "\u{1b}[",
    ]);
    (text, prop::collection::vec((any::<Index>(), 0..12usize, piece), 1..6)).prop_map(|(text, edits)| {
        let mut bytes = text.into_bytes();
        for (at, length, piece) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), piece.bytes());
        }
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn threads_and_the_order_of_files_change_nothing(
        (logs, order) in prop::collection::vec(attempt(), 6).prop_flat_map(|logs| (Just(logs), Just(Vec::from_iter(0..6)).prop_shuffle()))
    ) {
        let sandbox = Sandbox::new();
        let paths = |order: &[usize]| Target::Paths(order.iter().map(|number| sandbox.path(&format!("{number}.log"))).collect());
        for (number, log) in logs.iter().enumerate() {
            sandbox.write(&format!("{number}.log"), log);
        }
        let machine = sandbox.machine(Os::Linux, &[]);
        prop_assert_eq!(diagnose(&machine, &paths(&[0, 1, 2, 3, 4, 5]), 1), diagnose(&machine, &paths(&order), 4));
    }

    /// Entries whose level alternates never form a run, so each is read in full.
    #[test]
    fn skimming_changes_nothing(steps in prop::collection::vec(0..6u8, 1..24)) {
        let step = |log: ServerLog, step: &u8| match step {
            0 => log.call("401 Unauthorized", true),
            1 => log.call("no such item", true),
            2 => log.stderr("Invalid API key"),
            _ => log.call("fine", false),
        };
        let log = steps.iter().fold(ServerLog::starting("09:00").handshake(), step).text;
        let levels = log.lines().zip(["[info]", "[debug]"].into_iter().cycle());
        let unskimmed: String = levels.map(|(line, level)| line.replace("[info]", level) + "\n").collect();
        let sandbox = Sandbox::new();
        let read = |log: &str| {
            let target = Target::Paths(vec![sandbox.write("mcp-server-acme.log", log).home.clone()]);
            let report = diagnose(&sandbox.machine(Os::Linux, &[]), &target, 1);
            ["findings", "servers", "notes"].map(|key| report.0[key].clone())
        };
        prop_assert_eq!(read(&log), read(&unskimmed));
    }

    #[test]
    fn damaged_files_give_a_verdict_that_fits_the_findings(
        log in damaged(prop::collection::vec(attempt(), 3).prop_map(|logs| logs.concat())),
        config in damaged(Just(with_token("${ACME_TOKEN}"))),
    ) {
        let sandbox = Sandbox::new();
        sandbox.write("main.log", &log).write("paste.txt", [&config[..], &log].concat()).write(".mcp.json", &config);
        let report = diagnose(&sandbox.machine(Os::Linux, &[]), &Target::Paths(vec![sandbox.home.clone()]), 1);
        prop_assert_eq!(report.verdict() == "problems", !report.faults().is_empty());
    }

    #[test]
    fn a_position_leads_back_to_its_value(key in "\\PC{0,8}", value in "\\PC{0,20}", pretty in any::<bool>()) {
        let json = serde_json::json!({ "before": [&value], &key: &value });
        let text = if pretty { format!("{json:#}") } else { json.to_string() };
        let span = Json::parse(&text).unwrap().get(&key).unwrap().span();
        prop_assert_eq!(serde_json::from_str::<String>(&text[span]).unwrap(), value);
    }

    #[test]
    fn masking_keeps_a_config_valid_and_its_lines_in_place(values in prop::collection::vec("[ -~é\n]{0,24}|\\$\\{[A-Z]{3}(:-[a-z]{9})?\\}", 3)) {
        let text = config(serde_json::json!({ "command": values[0], "args": ["--key", values[1]], "env": { "A": values[2] } }));
        let masked = secrecy::mask(&text);
        prop_assert!(Json::parse(&masked).is_ok());
        prop_assert_eq!(masked.lines().count(), text.lines().count());
    }
}
