//! `mcpwhy fix --undo` after others have written to the same files, and the locks.

use std::time::Duration;

use serde_json::{Value, json};

use crate::logs::config;
use crate::repair::{GLOBAL, entry, fix, in_turn, with_file, with_port};
use crate::sandbox::{Sandbox, demo_server};

/// Changes the file, and writes it in another layout, as its host would.
fn rewrite(sandbox: &Sandbox, change: impl Fn(&mut Value)) -> Value {
    let mut all: Value = sandbox.read(GLOBAL).parse().unwrap();
    change(&mut all);
    sandbox.write(GLOBAL, all.to_string());
    all
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn undo_takes_back_its_own_edit_and_keeps_what_was_written_since() {
    let _turn = in_turn();
    let sandbox = with_file(GLOBAL, &with_port());
    fix(&sandbox, &["--yes"]);
    let mut wanted = rewrite(&sandbox, |all| {
        all["numStartups"] = 2.into();
        all["mcpServers"]["acme"]["env"]["NEW"] = "x".into();
    });
    wanted["mcpServers"]["acme"]["env"]["PORT"] = 80.into();
    assert_eq!(fix(&sandbox, &["--undo"]).code, 0);
    assert_eq!(sandbox.read(GLOBAL).parse::<Value>().unwrap(), wanted);
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_moved_entry_that_has_changed_since_is_neither_lost_nor_doubled() {
    let _turn = in_turn();
    let sandbox = with_file("claude/mcp.json", &config(json!({ "command": demo_server() })));
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    rewrite(&sandbox, |all| all["mcpServers"]["acme"]["args"] = json!(["--new"]));
    let run = fix(&sandbox, &["--undo"]);
    assert!(run.code == 1 && run.out.contains("\"acme\" has changed again"), "{run:?}");
    assert_eq!(entry(&sandbox, GLOBAL)["args"], json!(["--new"]));
    assert!(!sandbox.read("claude/mcp.json").contains("acme"));
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn what_claude_code_writes_under_its_lock_is_kept() {
    let _turn = in_turn();
    let sandbox = with_file(GLOBAL, &with_port());
    let lock = sandbox.path(&format!("{GLOBAL}.lock"));
    std::fs::create_dir(&lock).unwrap();
    let run = std::thread::scope(|scope| {
        let run = scope.spawn(|| fix(&sandbox, &["--yes"]));
        std::thread::sleep(Duration::from_secs(1));
        assert_eq!(sandbox.read(GLOBAL), with_port());
        sandbox.write(GLOBAL, with_port().replacen('{', "{\"numStartups\": 2,", 1));
        std::fs::remove_dir(&lock).unwrap();
        run.join().unwrap()
    });
    assert_eq!((run.code, &entry(&sandbox, GLOBAL)["env"]["PORT"]), (0, &json!("80")), "{run:?}");
    assert!(sandbox.read(GLOBAL).contains("numStartups") && !lock.exists());
}

#[cfg(unix)]
#[test]
fn an_abandoned_lock_is_taken_over_and_a_killed_runs_file_is_removed() {
    let sandbox = with_file(GLOBAL, &with_port());
    let lock = sandbox.write("claude/.mcpwhy-a1B2c3", "").path(&format!("{GLOBAL}.lock"));
    std::fs::create_dir(&lock).unwrap();
    std::fs::File::open(&lock)
        .unwrap()
        .set_modified(std::time::SystemTime::now() - Duration::from_secs(13))
        .unwrap();
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    assert!(!sandbox.path("claude/.mcpwhy-a1B2c3").exists());
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn of_several_runs_at_once_the_winner_keeps_its_backup() {
    let _turn = in_turn();
    let sandbox = with_file(GLOBAL, &with_port());
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| fix(&sandbox, &["--yes"]))));
    assert_eq!(entry(&sandbox, GLOBAL)["env"]["PORT"], "80");
    assert_eq!((fix(&sandbox, &["--undo"]).code, sandbox.read(GLOBAL)), (0, with_port()));
}
