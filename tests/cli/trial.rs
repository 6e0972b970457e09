//! `mcpwhy fix --probe`, against the server in `examples`.

use serde_json::{Value, json};

use crate::logs::config;
use crate::sandbox::{Run, Sandbox, demo_server};

const FILE: &str = "claude/.claude.json";

fn with_flags(flags: &[&str]) -> Value {
    json!({ "command": demo_server(), "args": flags, "env": { "DEMO_QUIRK": "flags", "DEMO_TOKEN": "demo-token" } })
}

/// Returns the run, and the config before and after it.
fn trial(text: &str, options: &[&str]) -> (Run, String, String) {
    let sandbox = Sandbox::in_project();
    sandbox.write(FILE, text);
    let run = sandbox.run_here(&[], &[&["fix", "--probe", "--server", "acme"], options].concat());
    (run, text.to_owned(), sandbox.read(FILE))
}

#[test]
fn a_mistyped_flag_is_found_in_the_help_and_seen_to_work() {
    let (run, before, after) =
        trial(&config(with_flags(&["--headles"])), &["--yes", "--call", "whoami"]);
    assert!(run.code == 0 && run.out.contains("works   acme: a call returned"), "{run:?}");
    assert_eq!(after, before.replace("--headles", "--headless"));
    assert!(!run.out.contains("demo user") && !run.out.contains("Usage"), "{run:?}");
}

#[test]
fn nothing_is_written_unless_the_server_gets_past_the_failed_step() {
    for (flags, option) in [
        (&["--headles"][..], "--dry-run"),
        (&["--disallow-writes"], "--yes"),
        (&["--headles", "--read-only"], "--yes"),
    ] {
        let (run, before, after) = trial(&config(with_flags(flags)), &[option]);
        assert_eq!((run.code, after), (1, before), "{run:?}");
        assert!(!run.out.contains("works "), "{run:?}");
    }
}

#[test]
fn slips_of_form_are_mended_one_after_another() {
    let entry = json!({ "type": "local", "command": [demo_server(), "--headles"], "environment": with_flags(&[])["env"] });
    let text = config(entry).replacen('{', "{ // ours\n", 1);
    let (run, _, after) = trial(&text, &["--yes", "--call", "whoami"]);
    assert_eq!(run.code, 0, "{run:?}");
    let entry = &after.parse::<Value>().unwrap()["mcpServers"]["acme"];
    assert_eq!((&entry["args"], &entry["type"]), (&json!(["--headless"]), &json!("stdio")));
}

#[test]
fn both_of_two_env_objects_are_kept() {
    let entry = json!({ "command": demo_server(), "env": { "DEMO_TOKEN": "demo-token" }, "more": { "B": "1" } });
    let (run, _, after) =
        trial(&config(entry).replace("\"more\"", "\"env\""), &["--yes", "--call", "whoami"]);
    assert_eq!(run.code, 0, "{run:?}");
    let env = &after.parse::<Value>().unwrap()["mcpServers"]["acme"]["env"];
    assert_eq!(env, &json!({ "DEMO_TOKEN": "demo-token", "B": "1" }));
}

#[test]
fn a_probe_names_the_trial_that_mends_what_only_it_saw() {
    let sandbox = Sandbox::in_project();
    let entry = json!({ "command": demo_server(), "env": { "DEMO_TOKEN": "stale-token" } });
    sandbox.write(FILE, config(entry));
    let run = sandbox.run_here(&[], &["probe", "acme", "--call", "whoami"]);
    assert!(run.out.contains("mcpwhy fix --probe --server acme"), "{run:?}");
}

#[test]
fn other_editors_shapes_lose_nothing() {
    let env = json!({ "DEMO_TOKEN": "demo-token" });
    for entry in [
        json!({ "command": { "path": demo_server(), "args": ["-y", "acme"], "env": env } }),
        json!({ "command": demo_server(), "args": "-y acme", "env": env }),
    ] {
        let (run, _, after) = trial(&config(entry), &["--yes", "--call", "whoami"]);
        let entry = &after.parse::<Value>().unwrap()["mcpServers"]["acme"];
        assert_eq!(
            (run.code, &entry["args"], &entry["env"]),
            (0, &json!(["-y", "acme"]), &env),
            "{run:?}"
        );
    }
}

#[test]
fn a_diagnosis_of_a_refused_flag_leads_to_the_trial() {
    let sandbox = Sandbox::in_project();
    sandbox.write(FILE, config(with_flags(&["--headles"])));
    let run = sandbox.run_here(&[], &["probe", "acme"]);
    assert!(run.out.contains("Next: run `mcpwhy fix --probe --server acme`"), "{run:?}");
}

#[test]
fn servers_under_another_editors_key_in_the_users_file_are_a_fault() {
    let (run, before, after) =
        trial(&config(with_flags(&[])).replace("mcpServers", "servers"), &["--yes"]);
    assert!(run.code == 1 && run.out.contains("\"servers\"") && before == after, "{run:?}");
}

#[test]
fn an_entry_that_another_editor_had_switched_off_is_not_started() {
    let entry = json!({ "type": "local", "command": [demo_server()], "enabled": false });
    let (run, before, after) = trial(&config(entry), &["--yes"]);
    assert!(run.code == 1 && !run.out.contains("trial:") && before == after, "{run:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_tool_that_failed_shows_that_it_works() {
    let sandbox = Sandbox::in_project();
    sandbox.write(
        FILE,
        config(json!({ "command": demo_server(), "env": { "DEMO_TOKEN": "stale-token" } })),
    );
    let entries = [
        "Successfully connected",
        "Calling MCP tool: whoami",
        "Tool 'whoami' failed after 0s: 401 Unauthorized",
    ];
    sandbox.write_code_log(&crate::logs::code_log("09:00", &entries.map(|text| ("debug", text))));
    let run = sandbox.run_here(
        &[("DEMO_TOKEN", "demo-token")],
        &["fix", "--yes", "--probe", "--call", "version"],
    );
    assert!(run.out.contains("edited  acme"), "{run:?}");
    let exit_of = |tool| sandbox.run_here(&[], &["probe", "acme", "--call", tool]).code;
    assert_eq!((exit_of("version"), exit_of("whoami")), (3, 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_trial_starts_no_namesake_in_another_app_and_no_entry_that_is_switched_off() {
    let sandbox = Sandbox::in_project();
    let mistyped = json!({ "command": demo_server(), "arg": ["--headless"] });
    let mut switched_off = mistyped.clone();
    switched_off["disabled"] = true.into();
    sandbox.write(
        FILE,
        json!({ "mcpServers": { "acme": mistyped, "off": switched_off } }).to_string(),
    );
    sandbox.write(".config/Claude/claude_desktop_config.json", config(with_flags(&[])));
    let run = sandbox.run_here(&[], &["fix", "--probe", "--yes"]);
    assert_eq!(run.out.matches("trial: ").count(), 1, "{run:?}");
}

#[test]
fn a_refused_env_option_is_moved_only_with_a_yes() {
    let (run, before, after) = trial(&config(with_flags(&["-e", "MODE=read"])), &["--yes"]);
    assert!(before == after && run.out.contains("takes away `-e`"), "{run:?}");
}

#[test]
fn an_entry_that_is_switched_off_is_tried_by_name_and_not_switched_on_by_a_rename() {
    let mut entry = with_flags(&["--headles"]);
    entry["disabled"] = true.into();
    assert!(trial(&config(entry.clone()), &["--yes"]).0.out.contains("FAILED"));
    let (run, before, after) =
        trial(&json!({ "mcpservers": { "acme": entry } }).to_string(), &["--yes"]);
    assert_eq!((run.code, after), (1, before), "{run:?}");
}

#[test]
fn a_trial_never_drops_the_variable_of_a_refused_env_option() {
    for flags in [&["-e", "MODE=read", "stdio"][..], &["-e", "DEMO_TOKEN=another"]] {
        let (run, ..) = trial(&config(with_flags(flags)), &["--yes"]);
        assert!(run.out.contains("sets no variable") && !run.out.contains("takes away"), "{run:?}");
    }
}
