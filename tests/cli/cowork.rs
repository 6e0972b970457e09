//! Cowork's warnings, joined to the plugin's config and followed through time.

use serde_json::json;

use crate::logs::*;
use crate::sandbox::Sandbox;

#[test]
fn a_warning_is_tied_to_its_config_line_and_a_connection_does_not_clear_it() {
    let report =
        cowork(&with_token("${ACME_TOKEN}"), &(founding_log("09:00") + &founding_log("10:00")))
            .diagnose();
    assert_eq!(report.findings(), [FOUNDING_CASE]);
    let finding = &report.0["findings"][0];
    assert_eq!(
        [&finding["plugin"], &finding["basis"], &finding["count"]],
        [&json!("acme-tools"), &json!("logged"), &json!(2)]
    );
    assert_eq!([&finding["config"][0]["line"], &finding["config"][0]["column"]], [10, 24]);
    assert_eq!(
        [&finding["first_seen"], &finding["last_seen"]],
        ["2026-10-15T09:00:00", "2026-10-15T10:00:00"]
    );
}

#[test]
fn the_config_shows_what_the_log_does_not() {
    let quiet = app_start("09:00") + &plugin_connects("09:00");
    let report = cowork(&with_token("${ACME_TOKEN}"), &quiet).diagnose();
    assert_eq!(
        (report.findings(), report.text("/findings/0/basis")),
        (vec![FOUNDING_CASE.to_owned()], "predicted")
    );
    assert_eq!(
        cowork(&with_token("${ACME_TOKEN:-}"), &quiet).diagnose().findings(),
        ["warning env-defaulted acme ACME_TOKEN"]
    );
}

#[test]
fn a_prediction_for_a_newer_build_is_a_warning_that_names_the_last_known() {
    let report =
        cowork(&with_token("${ACME_TOKEN}"), &app_start("09:00").replace("2.19675", "5.1231"))
            .diagnose();
    assert_eq!(report.findings(), ["warning env-not-expanded acme ACME_TOKEN"]);
    assert!(report.text("/findings/0/notes/0").contains("3.1623.0"));
}

#[test]
fn only_the_variable_still_at_fault_is_named() {
    let earlier = app_start("08:00") + &safelist_warning("08:00", "ACME_TOKEN, ACME_URL");
    let sandbox = cowork(&with_token("${ACME_TOKEN}"), &founding_log("09:00"));
    assert_eq!(
        sandbox.write(&format!("{DATA}/logs/main1.log"), earlier).diagnose().findings(),
        [FOUNDING_CASE]
    );
}

#[test]
fn a_healthy_plugin_comes_with_its_blind_spot() {
    let report = cowork(&with_token("made-up"), &(app_start("09:00") + &plugin_connects("09:00")))
        .diagnose();
    assert_eq!((report.verdict(), report.text("/servers/0/stage")), ("healthy", "connected"));
    assert!(report.text("/notes/0").contains("check the key"));
}

#[test]
fn a_marketplace_plugin_is_found_through_a_path_of_the_vm() {
    let store = format!("{DATA}/local-agent-mode-sessions/a/o/cowork_plugins");
    let installed = json!({ "version": 2, "plugins": { "acme-tools@shop": [{ "installPath": "/sessions/x/mnt/.claude/cowork_plugins/cache/shop/acme-tools/1" }] } });
    let manifest = json!({ "name": "acme-tools", "mcpServers": ["./servers.json"] });
    let report = Sandbox::with(&[
        (MAIN_LOG, &founding_log("09:00").replace("plugin_01Acme", "acme-tools@shop")),
        (&format!("{store}/installed_plugins.json"), &installed.to_string()),
        (
            &format!("{store}/cache/shop/acme-tools/1/.claude-plugin/plugin.json"),
            &manifest.to_string(),
        ),
        (&format!("{store}/cache/shop/acme-tools/1/servers.json"), &with_token("${ACME_TOKEN}")),
    ])
    .diagnose();
    assert_eq!(report.findings(), [FOUNDING_CASE]);
    assert!(report.text("/findings/0/config/0/file").ends_with("servers.json"));
}

#[test]
fn a_warning_goes_stale_when_the_config_was_changed_and_fails_in_another_way() {
    let dropped = host_warning(
        "10:00",
        "config references plugin user configuration (key) — user_config is not supported on the desktop host bridge; dropping server",
    );
    let report = cowork(
        &with_token("${user_config.key}"),
        &(founding_log("09:00") + &app_start("10:00") + &dropped),
    )
    .diagnose();
    assert_eq!(report.faults(), ["error user-config-unsupported acme user_config.key"]);
}

#[test]
fn an_entry_that_connects_without_the_key_is_no_workaround() {
    let sandbox = cowork(
        &with_token("${ACME_TOKEN}"),
        &(founding_log("09:00") + &pool_connects("09:00", "acme")),
    );
    for env in [json!({}), json!({ "ACME_TOKEN": "" }), json!({ "ACME_KEY": "made-up-value" })] {
        let report = sandbox.write(DESKTOP_CONFIG, with_env(env)).diagnose();
        assert_eq!(report.faults(), [FOUNDING_CASE]);
        assert!(report.text("/findings/0/fixes/0").starts_with("Put ACME_TOKEN under"));
    }
    assert_eq!(
        sandbox.write(DESKTOP_CONFIG, with_token("made-up-value")).diagnose().verdict(),
        "healthy"
    );
}

#[test]
fn a_connection_since_the_app_started_overrules_a_predicted_drop() {
    let config = with_env(json!({ "PYTHONPATH": "/a" }));
    let log = app_start("09:00") + &plugin_connects("09:01");
    assert_eq!(cowork(&config, &log).diagnose().findings(), ["note env-reserved acme PYTHONPATH"]);
    assert_eq!(
        cowork(&config, &(log + &app_start("10:00"))).diagnose().findings(),
        ["error env-reserved acme PYTHONPATH"]
    );
}

#[test]
fn a_workaround_counts_under_another_name_and_in_a_bundle_of_the_plugin_alone() {
    let sandbox = cowork(
        &with_token("${ACME_TOKEN}"),
        &(founding_log("09:00") + &pool_connects("09:00", "mine")),
    );
    sandbox.write(DESKTOP_CONFIG, with_token("made-up-value").replace("\"acme\"", "\"mine\""));
    let worked_around = ["note env-not-expanded acme ACME_TOKEN"];
    assert_eq!(sandbox.diagnose().findings(), worked_around);
    sandbox.run(&["bundle", "--home", ".", "--server", "acme-tools", "--output", "b.zip"]);
    assert_eq!(sandbox.report(&["b.zip"]).findings(), worked_around);
}

#[test]
fn in_logs_alone_only_a_call_shows_a_workaround() {
    let with = |log: ServerLog| {
        log.sandbox().write(MAIN_LOG, founding_log("09:00")).report(&["."]).faults()
    };
    assert_eq!(with(ServerLog::starting("09:00").handshake()), [FOUNDING_CASE]);
    assert!(with(ServerLog::starting("09:00").handshake().call("fine", false)).is_empty());
}

#[test]
fn a_ticket_is_judged_and_mended_by_its_live_config() {
    let packaged = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    let read = main_line(
        "09:00",
        "info",
        r"Reading claude_desktop_config.json from C:\Users\ann\AppData\Roaming\Claude\claude_desktop_config.json",
    );
    let sandbox =
        Sandbox::with(&[("AppData/Local/Claude/Logs/main.log", &(founding_log("09:00") + &read))]);
    let names_the_package =
        |fix: &str| fix.contains(r"%LOCALAPPDATA%\Packages\Claude_pzs8sxrjxfjjc");
    assert!(names_the_package(sandbox.report(&["."]).text("/findings/0/fixes/0")));

    sandbox
        .write(&format!("{packaged}/claude_desktop_config.json"), "{}")
        .write(DESKTOP_CONFIG, "{,}");
    let report = sandbox
        .write(&format!("{packaged}/claude_desktop_config - Copy.json"), "{,}")
        .report(&["."]);
    let fix = report.text("/findings/0/fixes/0");
    assert!(names_the_package(fix) && !fix.contains(r"AppData\Roaming"), "{fix}");
    assert_eq!(
        (report.findings(), report.items("/unread").len()),
        (vec![FOUNDING_CASE.to_owned()], 2)
    );
}

#[test]
fn the_folder_that_a_ticket_was_unpacked_into_is_not_the_senders() {
    let folder = "AppData/Local/Temp/ticket";
    let sandbox = Sandbox::with(&[
        (&format!("{folder}/main.log"), &founding_log("09:00")),
        (&format!("{folder}/claude_desktop_config.json"), "{}"),
    ]);
    assert!(!sandbox.report(&[folder]).text("/findings/0/fixes/0").contains("Temp"));
}

#[test]
fn an_own_entry_without_the_value_is_no_fix() {
    let sandbox = cowork(&with_token("${ACME_TOKEN}"), &founding_log("09:00"));
    let fix = |own: String| {
        sandbox.write(DESKTOP_CONFIG, own).diagnose().text("/findings/0/fixes/0").to_owned()
    };
    assert!(fix(with_env(json!({}))).contains("ACME_TOKEN"));
    assert!(fix(with_token("made-up-7c1d90e2b4")).contains("Restart and see"));
}
