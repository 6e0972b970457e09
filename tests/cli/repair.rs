//! `mcpwhy fix`. Its dialogue is tested through a pseudo-terminal, in `tests/e2e/fix.py`.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::logs::*;
use crate::sandbox::{Run, Sandbox, demo_server, seeded};

pub const GLOBAL: &str = "claude/.claude.json";
pub const SHARED: &str = "proj/.mcp.json";
pub const TOKEN: &str = "made-up-7c1d90e2b4";

/// Under Windows every sandbox has the one state folder.
pub fn in_turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub fn fix(sandbox: &Sandbox, options: &[&str]) -> Run {
    let run = sandbox.run_here(&[("ACME_TOKEN", TOKEN)], &[&["fix"], options].concat());
    assert!(!(run.out.clone() + &run.err).contains(TOKEN), "{run:?}");
    run
}

pub fn with_file(path: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::in_project();
    sandbox.write(path, text);
    sandbox
}

pub fn entry(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.read(path)).unwrap()["mcpServers"]["acme"].take()
}

pub fn with_port() -> String {
    config(json!({ "command": demo_server(), "env": { "PORT": 80 } }))
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn nothing_changes_without_consent() {
    let sandbox = with_file(GLOBAL, &with_port());
    for options in [&[][..], &["--dry-run", "--yes"]] {
        let run = fix(&sandbox, options);
        assert!(
            run.code == 1 && run.out.contains("+ ") && run.out.contains("Nothing was changed"),
            "{run:?}"
        );
        assert_eq!(sandbox.read(GLOBAL), with_port());
    }
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn one_run_mends_a_fault_that_another_hid() {
    let _turn = in_turn();
    let broken = config(
        json!({ "command": demo_server(), "env": { "ACME_TOKEN": "<your token>", "PORT": 80 } }),
    );
    let sandbox = with_file(GLOBAL, &broken.replace(": 80", ": 80,"));
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    assert_eq!(entry(&sandbox, GLOBAL)["env"], json!({ "ACME_TOKEN": TOKEN, "PORT": "80" }));
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_shared_file_gets_a_reference_and_a_pending_server_no_approval() {
    let _turn = in_turn();
    let text = config(json!({ "command": demo_server(), "env": { "ACME_TOKEN": "<your token>" } }));
    let sandbox = with_file(SHARED, &text);
    assert_eq!(fix(&sandbox, &["--yes"]).code, 1);
    assert!(!sandbox.path("proj/.claude").exists());
    let state = json!({ "projects": { sandbox.cwd.to_str().unwrap(): { "hasTrustDialogAccepted": true } } });
    sandbox
        .write(GLOBAL, state.to_string())
        .write("claude/settings.json", r#"{"enableAllProjectMcpServers":true}"#);
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    assert_eq!(entry(&sandbox, SHARED)["env"]["ACME_TOKEN"], "${ACME_TOKEN}");
    assert!(
        ![GLOBAL, "claude/settings.json"].iter().any(|file| sandbox.read(file).contains(TOKEN))
    );
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_read_only_file_stops_the_whole_run() {
    let _turn = in_turn();
    let sandbox = with_file(GLOBAL, &with_port());
    let mut permissions = sandbox
        .write(SHARED, r#"{"mcpServers":{},}"#)
        .path(SHARED)
        .metadata()
        .unwrap()
        .permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path(SHARED), permissions).unwrap();
    let run = fix(&sandbox, &["--yes"]);
    assert!(run.code == 2 && run.err.contains("read-only"), "{run:?}");
    assert_eq!(sandbox.read(GLOBAL), with_port());
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_name_that_two_servers_share_is_not_filled_unasked() {
    let entry = json!({ "command": demo_server(), "env": { "API_KEY": "<your key>" } });
    let text = json!({ "mcpServers": { "weather": entry, "billing": entry } }).to_string();
    let sandbox = with_file(GLOBAL, &text);
    assert_eq!(sandbox.run_here(&[("API_KEY", TOKEN)], &["fix", "--yes"]).code, 1);
    assert_eq!(sandbox.read(GLOBAL), text);
}

#[cfg(target_os = "linux")]
#[test]
fn no_password_goes_into_an_argument() {
    let text = config(json!({ "command": demo_server(), "args": ["${DATABASE_URL}"] }));
    let sandbox = with_file(".config/Claude/claude_desktop_config.json", &text);
    let run = sandbox
        .run_here(&[("DATABASE_URL", "postgres://u:s3cretPw99@localhost/db")], &["fix", "--yes"]);
    assert!(run.code == 1 && run.out.contains("secret into an argument"), "{run:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_founding_case_needs_only_a_restart_afterwards() {
    let sandbox =
        with_file(".config/Claude/logs/main.log", &founding_log("09:00").replace("win32", "linux"));
    install_plugin(&sandbox, ".config/Claude", &with_token("${ACME_TOKEN}"));
    let run = fix(&sandbox, &["--yes"]);
    assert!(run.code == 0 && run.out.contains("but for a restart"), "{run:?}");
    let own = ".config/Claude/claude_desktop_config.json";
    assert_eq!(entry(&sandbox, own)["env"]["ACME_TOKEN"], TOKEN);
    assert!(fix(&sandbox, &["--undo"]).out.starts_with("Removed") && !sandbox.path(own).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_version_1_backup_is_restored() {
    let sandbox = Sandbox::in_project();
    let fixture = |name: &str| {
        std::fs::read_to_string(
            crate::sandbox::in_repository("tests/fixtures/backup-v1").join(name),
        )
        .unwrap()
    };
    for name in ["run.json", "0.before", "0.after"] {
        let text = fixture(name).replace("/home/user", sandbox.home.to_str().unwrap());
        sandbox.write(&format!(".local/state/mcpwhy/backups/1/{name}"), text);
    }
    assert_eq!(fix(sandbox.write(".claude.json", fixture("0.after")), &["--undo"]).code, 0);
    assert_eq!(sandbox.read(".claude.json"), fixture("0.before"));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    #[cfg_attr(windows, ignore = "it writes to the real profile")]
    fn only_the_fault_changes_and_undo_restores_it(other in ".{0,20}", gap in "[ \t]{0,3}", end in "(\r?\n)?") {
        let _turn = in_turn();
        let parts = json!({ "note": other, "mcpServers": { "acme": { "command": demo_server(), "env": { "PORT": 80 } } } });
        let text = format!("{parts:#}").replace('\n', &format!("{gap}{end}"));
        let sandbox = with_file(GLOBAL, &text);
        prop_assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
        prop_assert_eq!(sandbox.read(GLOBAL), text.replace(r#""PORT": 80"#, r#""PORT": "80""#));
        prop_assert_eq!(fix(&sandbox, &["--undo"]).code, 0);
        prop_assert_eq!(sandbox.read(GLOBAL), text);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_mend_that_would_change_a_value_is_left() {
    for bytes in [
        &b"\xef\xbb\xbf{\"mcpServers\":{\"a\":{\"command\":\"npx\",\"env\":{\"PW\":\"p\xe4ss\"},}}}"[..],
        br#"{"mcpServers":{"a":{"command":"npx","env":{"DIRS":"C:\data;\\nas\share"}}}}"#,
    ] {
        let sandbox = Sandbox::in_project();
        assert_eq!(fix(sandbox.write(GLOBAL, bytes), &["--yes"]).code, 1);
        assert_eq!(std::fs::read(sandbox.path(GLOBAL)).unwrap(), bytes);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_config_that_cannot_be_read_is_named_and_is_no_success() {
    let run = fix(&with_file(&format!("{GLOBAL}/a"), ""), &["--yes"]);
    assert!(run.code == 1 && run.err.contains(".claude.json: it is not a regular file"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn no_link_is_cut() {
    let sandbox = with_file("claude/mcp.json", &config(json!({ "command": demo_server() })));
    std::os::unix::fs::symlink("../kept.json", sandbox.path(GLOBAL)).unwrap();
    assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    assert!(sandbox.path(GLOBAL).is_symlink() && entry(&sandbox, "kept.json").is_object());

    let sandbox = with_file(GLOBAL, &with_port());
    std::fs::hard_link(sandbox.path(GLOBAL), sandbox.path("twin.json")).unwrap();
    assert_eq!((fix(&sandbox, &["--yes"]).code, sandbox.read(GLOBAL)), (2, with_port()));
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_server_that_was_pasted_too_deep_is_moved() {
    let _turn = in_turn();
    let (acme, program) = (json!({ "command": demo_server(), "args": [] }), demo_server());
    for wrong in [
        json!({ "mcpServers": { "mcpServers": { "acme": acme } } }),
        json!({ "mcpServers": { "other": { "command": program, "acme": acme } } }),
    ] {
        let sandbox = with_file(GLOBAL, &format!("{wrong:#}"));
        assert_eq!((fix(&sandbox, &["--yes"]).code, &entry(&sandbox, GLOBAL)), (0, &acme));
        assert_eq!(sandbox.read(GLOBAL).matches("acme").count(), 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_was_copied_from_a_terminal_or_from_windows_is_mended() {
    let program = demo_server().display().to_string();
    let refusal = "Connection failed: HTTP 401 Unauthorized";
    let remote = |value: &str| json!({ "type": "http", "url": "https://example.com/mcp", "headers": { "Authorization": value } });
    for (before, logged, after) in [
        (json!({ "command": "npx " }), "", json!({ "command": "npx" })),
        (
            json!({ "command": "cmd", "args": ["/c", "npx", "acme"] }),
            "",
            json!({ "command": "npx", "args": ["acme"] }),
        ),
        (
            json!({ "command": program, "args": ["\"/usr\""] }),
            "",
            json!({ "command": program, "args": ["/usr"] }),
        ),
        (
            json!({ "command": program, "args": ["--root /usr"] }),
            "Server stderr: error: unrecognized arguments: --root /usr",
            json!({ "command": program, "args": ["--root", "/usr"] }),
        ),
        (remote("made-up-key"), refusal, remote("Bearer made-up-key")),
        (remote("Bearer Bearer made-up-key"), refusal, remote("Bearer made-up-key")),
    ] {
        let sandbox = with_file(GLOBAL, &config(before));
        if !logged.is_empty() {
            let log = code_log(
                "09:00",
                &[("error", logged), ("error", "Connection failed: Connection closed")],
            );
            sandbox.write_code_log(&log);
        }
        let run = sandbox.run_here(&[], &["fix", "--yes"]);
        assert_eq!((run.code, entry(&sandbox, GLOBAL)), (0, after), "{run:?}");
    }
}

/// A limit on the size of files stops the write at each of its stages. With its signal ignored
/// that is a full disk, and otherwise a kill.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_every_config_whole() {
    const BLOCK: usize = 512;
    let shared = r#"{"mcpServers":{},}"#;
    // The edit adds two bytes, so only the new text is past two blocks.
    let global = with_port() + &" ".repeat(2 * BLOCK - with_port().len());
    for (blocks, signal) in [(0, ""), (1, ""), (2, ""), (0, "-"), (1, "-"), (2, "-")] {
        let sandbox = with_file(GLOBAL, &global);
        let script = format!(
            "trap '{signal}' XFSZ; ulimit -c 0; ulimit -f {blocks}; \"$0\" fix --yes; exit"
        );
        let mut shell = sandbox.write(SHARED, shared).command_for("/bin/sh".as_ref());
        shell.env("CLAUDE_CONFIG_DIR", sandbox.path("claude")).args([
            "-c",
            &script,
            crate::sandbox::BINARY,
        ]);
        let run = crate::sandbox::run(&mut shell, b"");
        let is_told = run.code == 2 && run.err.contains("nothing was changed");
        assert!(if signal.is_empty() { is_told } else { run.code > 128 }, "{run:?}");
        assert_eq!([sandbox.read(GLOBAL), sandbox.read(SHARED)], [&global, shared]);
        assert!(fix(&sandbox, &["--undo"]).out.contains("nothing to undo"));
        assert_eq!(fix(&sandbox, &["--yes"]).code, 0);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_run_that_was_killed_between_two_files_is_undone() {
    let _turn = in_turn();
    let (sandbox, shared) = (with_file(GLOBAL, &with_port()), r#"{"mcpServers":{},}"#);
    assert_eq!(fix(sandbox.write(SHARED, shared), &["--yes"]).code, 0);
    assert_eq!(fix(sandbox.write(SHARED, shared), &["--undo"]).code, 0);
    assert_eq!([sandbox.read(GLOBAL), sandbox.read(SHARED)], [&with_port(), shared]);
}

#[cfg(target_os = "linux")]
#[test]
fn no_secret_goes_through_a_link_into_a_shared_file() {
    let sandbox = with_file(SHARED, &with_token("${ACME_TOKEN}"));
    let link = sandbox
        .write(".config/Claude/logs/main.log", "")
        .path(".config/Claude/claude_desktop_config.json");
    std::os::unix::fs::symlink(sandbox.path(SHARED), link).unwrap();
    let run = fix(&sandbox, &["--yes"]);
    assert!(run.code == 1 && run.out.contains("a link makes"), "{run:?}");
    assert_eq!(sandbox.read(SHARED), with_token("${ACME_TOKEN}"));
}

#[test]
#[cfg_attr(windows, ignore = "it writes to the real profile")]
fn a_command_line_that_may_hold_a_path_with_a_space_is_left() {
    let text = config(json!({ "command": "node /opt/My Tools/server.js" }));
    let sandbox = with_file(GLOBAL, &text);
    assert_eq!((fix(&sandbox, &["--yes"]).code, sandbox.read(GLOBAL)), (1, text));
}

#[cfg(target_os = "linux")]
#[test]
fn one_run_mends_the_encoding_and_what_is_inside() {
    let text = config(json!({ "command": demo_server(), "env": { "ACME_TOKEN": "<your token>" } }));
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (sandbox, file) = (Sandbox::in_project(), ".config/Claude/claude_desktop_config.json");
    assert_eq!(fix(sandbox.write(file, wide), &["--yes"]).code, 0);
    assert_eq!(entry(&sandbox, file)["env"]["ACME_TOKEN"], TOKEN);
}
