//! Where the files are found, on every system.

use mcpwhy::base::Os;

use crate::logs::*;
use crate::sandbox::Sandbox;

#[test]
fn every_install_is_found() {
    let package = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    for (os, data, logs) in [
        (Os::Windows, DATA, None),
        (Os::Windows, package, None),
        (
            Os::Windows,
            "AppData/Local/Packages/AnthropicPBC.Claude_fnn82j28hfe8t/LocalCache/Roaming/Claude",
            None,
        ),
        (
            Os::Windows,
            "AppData/Local/Claude-Data/anthropicpbc.claude_fnn82j28hfe8t",
            Some("AppData/Local/Claude/logs"),
        ),
        (Os::Windows, package, Some("AppData/Local/Claude/Logs")),
        (
            Os::Windows,
            "AppData/Local/Claude-Data/claude_pzs8sxrjxfjjc",
            Some("AppData/Local/Claude/logs"),
        ),
        (Os::Windows, "AppData/Local/Claude-3p", Some("AppData/Local/Claude-3p/Logs")),
        (Os::Macos, "Library/Application Support/Claude", Some("Library/Logs/Claude")),
        (Os::Macos, "Library/Application Support/Claude-3p", Some("Library/Logs/Claude-3p")),
        (Os::Linux, ".config/Claude", None),
        (Os::Linux, ".config/Claude-work", None),
        (Os::Linux, ".var/app/com.example.Claude/config/Claude", None),
    ] {
        let logs = logs.map_or(format!("{data}/logs"), str::to_owned);
        let sandbox = Sandbox::with(&[(&format!("{logs}/main3.log"), &founding_log("09:00"))]);
        install_plugin(&sandbox, data, &with_token("${ACME_TOKEN}"));
        for report in [sandbox.diagnose_as(os, &[]), sandbox.diagnose()] {
            assert_eq!(report.findings(), [FOUNDING_CASE], "{data}");
            assert_eq!(
                (report.text("/findings/0/basis"), report.items("/findings/0/config").len()),
                ("logged", 1),
                "{data}"
            );
        }
    }
}

#[test]
fn under_wsl_the_windows_profile_is_read() {
    let sandbox = Sandbox::with(&[(
        &format!("../mnt/c/Users/Other Name/{MAIN_LOG}"),
        &founding_log("09:00"),
    )]);
    assert_eq!(
        sandbox.diagnose_as(Os::Linux, &[("WSL_DISTRO_NAME", "Debian")]).findings(),
        [FOUNDING_CASE]
    );
    assert_eq!(sandbox.diagnose_as(Os::Linux, &[]).verdict(), "inconclusive");
}

#[test]
fn entries_tell_the_live_folders_from_stale_ones() {
    let moved = "AppData/Local/Claude-Data/claude_x/claude_desktop_config.json";
    let reads = main_line(
        "10:00",
        "info",
        &format!(
            "Reading claude_desktop_config.json from C:\\Users\\a\\{}",
            moved.replace('/', "\\")
        ),
    );
    // The stale log is written last, so its file is the newer.
    let sandbox = Sandbox::with(&[
        ("AppData/Local/Claude/Logs/main.log", &reads),
        (moved, "{}"),
        (DESKTOP_CONFIG, "not JSON, and not read"),
        (MAIN_LOG, &app_start("09:00")),
    ]);
    let places = sandbox.report(&["paths", "--home", "."]);
    let with_state = |state: &str| -> Vec<String> {
        let chosen = places.items("/places").iter().filter(|place| place["state"] == state);
        chosen.map(|place| place["path"].as_str().unwrap().replace('\\', "/")).collect()
    };
    assert_eq!(
        with_state("live"),
        ["./AppData/Local/Claude/Logs", "./AppData/Local/Claude-Data/claude_x"]
    );
    assert_eq!(with_state("stale"), ["./AppData/Roaming/Claude/logs", "./AppData/Roaming/Claude"]);
    assert!(sandbox.diagnose().findings().is_empty());
}

#[test]
fn claude_codes_logs_are_found_for_this_project_only() {
    let failure = code_log(
        "11:00",
        &[("error", "Connection failed (ENOENT): Executable not found in $PATH: \"npx\"")],
    );
    for (os, root) in [
        (Os::Windows, "AppData/Local/claude-cli-nodejs/Cache"),
        (Os::Macos, "Library/Caches/claude-cli-nodejs"),
        (Os::Linux, ".cache/claude-cli-nodejs"),
    ] {
        let sandbox = Sandbox::in_project();
        let slug = sandbox.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        sandbox.write(&format!("{root}/{slug}/mcp-logs-acme/1.jsonl"), &failure);
        sandbox.write(&format!("{root}/-elsewhere/mcp-logs-other/1.jsonl"), &failure);
        assert_eq!(
            sandbox.diagnose_as(os, &[]).findings(),
            ["error command-not-found acme"],
            "{root}"
        );
    }
}

#[test]
fn a_folder_with_the_apps_marker_is_abandoned() {
    let left = "AppData/Local/Claude-Data/claude_pzs8sxrjxfjjc";
    let sandbox = Sandbox::with(&[
        (&format!("{left}/claude_desktop_config.json"), "{}"),
        (&format!("{left}/.user-data-left.claude_pzs8sxrjxfjjc"), ""),
        (DESKTOP_CONFIG, &with_token("${ACME_TOKEN}")),
    ]);
    assert_eq!(sandbox.diagnose().faults(), [FOUNDING_CASE]);
}

#[test]
fn of_a_synced_plugin_the_latest_generation_is_read() {
    let store = ".claude/plugins/synced/org_account";
    let sandbox = Sandbox::with(&[
        (&format!("{store}/tools/.mcp.json"), &with_token("${OLD_TOKEN}")),
        (&format!("{store}/tools~g2/.mcp.json"), &with_token("${ACME_TOKEN}")),
    ]);
    assert_eq!(sandbox.diagnose_as(Os::Linux, &[]).faults(), ["warning env-unset acme ACME_TOKEN"]);
}
