//! `mcpwhy probe`, against the server in `examples` and small ones on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::logs::config;
use crate::sandbox::{Report, Sandbox, demo_server};

const CALL: &[&str] = &["--call", "whoami"];

fn with_entry(entry: Value) -> Sandbox {
    let sandbox = Sandbox::in_project();
    sandbox.write("claude/.claude.json", config(entry));
    sandbox
}

fn demo(quirk: &str, token: &str) -> Value {
    json!({ "command": demo_server(), "env": { "DEMO_QUIRK": quirk, "DEMO_TOKEN": token } })
}

fn probe(sandbox: &Sandbox, options: &[&str]) -> Report {
    let arguments = [&["probe", "acme", "--format", "json"], options].concat();
    let run = sandbox.run_here(&[("DEMO_PROFILE", "staging"), ("PAGER", "less")], &arguments);
    assert!(
        !["demo user", "stale-token"].iter().any(|private| run.out.contains(private)),
        "{}",
        run.out
    );
    run.report()
}

#[test]
fn a_sound_server_is_healthy_in_both_eras() {
    for quirk in ["none", "modern", "ping", "banner"] {
        let report = probe(&with_entry(demo(quirk, "demo-token")), CALL);
        assert_eq!(
            (report.verdict(), &report.0["servers"][0]["tools"]),
            ("healthy", &json!(2)),
            "{quirk}"
        );
        assert_eq!(report.findings().len(), usize::from(quirk == "banner"), "{quirk}");
    }
}

#[test]
fn each_step_has_its_cause() {
    for (entry, timeout, finding) in [
        (json!({ "command": "no-such-program" }), "30", "error command-not-found acme"),
        (demo("noise", "demo-token"), "3", "error stdout-pollution acme"),
        (demo("brief", "demo-token"), "30", "error server-crashed acme"),
        (demo("schema", "demo-token"), "30", "warning tool-rejected acme"),
        (demo("none", "stale-token"), "30", "error auth-rejected acme"),
        (demo("unflagged", "stale-token"), "30", "error auth-rejected acme"),
    ] {
        let report = probe(&with_entry(entry), &[CALL, &["--timeout", timeout]].concat());
        assert_eq!(
            (report.faults(), report.text("/findings/0/basis")),
            (vec![finding.to_owned()], "confirmed")
        );
    }
}

#[test]
fn a_plugin_gets_the_literal_text_as_cowork_starts_it() {
    let sandbox = Sandbox::in_project();
    sandbox.write("proj/.claude-plugin/plugin.json", r#"{"name":"tools"}"#);
    sandbox.write("proj/.mcp.json", config(demo("none", "${DEMO_TOKEN}")));
    let report = probe(&sandbox, &[CALL, &["--plugin", ".", "--host", "cowork-cloud"]].concat());
    assert_eq!(report.faults(), ["error env-not-expanded acme DEMO_TOKEN"]);
    assert!(
        report.text("/findings/0/evidence/0/text").contains("token ${DEMO_TOKEN} is not valid")
    );
}

#[test]
fn a_comparison_names_the_one_variable_that_matters() {
    let report =
        probe(&with_entry(demo("profile", "demo-token")), &["--host", "desktop", "--compare"]);
    assert_eq!(report.faults(), ["error env-not-inherited acme DEMO_PROFILE"]);
}

#[test]
fn no_child_outlives_a_timeout_or_a_success() {
    for (quirk, faults) in [("hang", &["error startup-timeout acme"][..]), ("child", &[])] {
        let sandbox = with_entry(demo(quirk, "demo-token"));
        assert_eq!(probe(&sandbox, &["--timeout", "3"]).faults(), faults);
        let beats = sandbox.read("proj/beat");
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(sandbox.read("proj/beat"), beats, "{quirk}");
    }
}

#[test]
fn nothing_starts_unless_it_is_named_and_the_host_would_start_it() {
    let sandbox = Sandbox::in_project();
    sandbox.write("proj/.mcp.json", config(demo("hang", "demo-token")));
    assert_eq!(probe(&sandbox, &[]).faults(), ["error pending-approval acme"]);
    assert!(sandbox.run_here(&[], &["probe"]).out.contains("Nothing was started"));
    for (arguments, words) in [
        (&["acm"][..], "names are acme"),
        (&["."], "--plugin"),
        (&["acme", "--home", "."], "--home"),
    ] {
        let run = sandbox.run_here(&[], &[&["probe"], arguments].concat());
        assert!(run.code == 2 && run.err.contains(words), "{run:?}");
    }
    assert!(!sandbox.path("proj/beat").exists());
}

#[test]
fn a_tool_that_was_not_called_leaves_the_verdict_open() {
    assert_eq!(
        probe(&with_entry(demo("none", "demo-token")), &["--call", "other"]).verdict(),
        "inconclusive"
    );
}

/// The status with any headers, and the body.
type Answer = (String, Value);

/// Gives its origin, and the first line of each request.
fn serve(
    answer: impl Fn(&str, &str, Value) -> Answer + Send + 'static,
) -> (String, Receiver<String>) {
    let (listener, (seen, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let own = origin.clone();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head: Vec<String> = (&mut reader)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let request =
                serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
            let (status, body) = answer(&own, head[0].trim_end_matches(" HTTP/1.1"), request);
            let _ = seen.send(head[0].clone());
            let (body, kind) =
                (body.to_string(), "Content-Type: application/json\r\nConnection: close");
            let _ = write!(
                &stream,
                "HTTP/1.1 {status}\r\n{kind}\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    (origin, requests)
}

fn remote(kind: &str, origin: &str) -> Value {
    json!({ "type": kind, "url": format!("{origin}/mcp") })
}

#[test]
fn the_transport_that_answers_is_named() {
    let (origin, _) = serve(|_, line, request| {
        let result = json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} }, "tools": [{ "name": "a", "inputSchema": { "type": "object" } }] });
        let status = if line == "POST /mcp" { "200 OK" } else { "405 No" };
        (status.to_owned(), json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }))
    });
    assert_eq!(probe(&with_entry(remote("http", &origin)), &[]).verdict(), "healthy");
    let report = probe(&with_entry(remote("sse", &origin)), &[]);
    assert_eq!(report.faults(), ["error transport-mismatch acme"]);
    assert!(report.text("/findings/0/fixes/0").contains(r#""http""#));
}

#[test]
fn oauth_metadata_is_read_and_nothing_is_registered() {
    for (method, finding, verdict) in [
        ("S256", "note oauth-required acme", "inconclusive"),
        ("plain", "error oauth-broken acme", "problems"),
    ] {
        let (origin, requests) = serve(move |own, line, _| match line {
            "GET /.well-known/oauth-protected-resource/mcp" => {
                ("200 OK".into(), json!({ "resource": own, "authorization_servers": [own] }))
            }
            "GET /.well-known/openid-configuration" => (
                "200 OK".into(),
                json!({ "authorization_endpoint": own, "token_endpoint": own, "registration_endpoint": own, "response_types_supported": ["code"], "code_challenge_methods_supported": [method] }),
            ),
            _ => ("401 No".into(), Value::Null),
        });
        let report = probe(&with_entry(remote("http", &origin)), &[]);
        assert_eq!((report.findings(), report.verdict()), (vec![finding.to_owned()], verdict));
        assert!(
            requests
                .try_iter()
                .all(|line| line.starts_with("GET") || line.starts_with("POST /mcp "))
        );
    }
}

#[test]
fn an_answer_that_is_no_handshake_has_its_cause() {
    let refusal = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": 1, "message": "Invalid API key" } });
    for (status, body, cause) in [
        ("200 OK", json!({ "status": "up" }), "unreachable"),
        ("403 No", json!("Invalid Host"), "unreachable"),
        ("200 OK", refusal, "auth-rejected"),
    ] {
        let (origin, _) = serve(move |_, _, _| (status.to_owned(), body.clone()));
        let mut entry = remote("http", &origin);
        if cause == "auth-rejected" {
            entry["headers"] = json!({ "X-Api-Key": "stale-token" });
        }
        assert_eq!(probe(&with_entry(entry), &[]).faults(), [format!("error {cause} acme")]);
    }
}

#[test]
fn a_configured_header_follows_no_redirect_to_another_origin() {
    let (other, requests) = serve(|_, _, _| ("404 No".into(), Value::Null));
    let (origin, _) =
        serve(move |_, _, _| (format!("307 Moved\r\nLocation: {other}/mcp"), Value::Null));
    let mut entry = remote("http", &origin);
    entry["headers"] = json!({ "X-Team": "blue-team" });
    assert_eq!(probe(&with_entry(entry), &[]).verdict(), "inconclusive");
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn a_call_that_is_forbidden_reached_its_server() {
    let (origin, _) = serve(|_, _, request| {
        let result = json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} }, "tools": [{ "name": "whoami", "inputSchema": { "type": "object" } }] });
        match request["method"].as_str() {
            Some("tools/call") => ("403 No".into(), json!({ "error": "API key required" })),
            _ => (
                "200 OK".into(),
                json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }),
            ),
        }
    });
    assert_eq!(
        probe(&with_entry(remote("http", &origin)), CALL).faults(),
        ["error credential-missing acme"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn another_hosts_entry_gets_the_variables_of_the_host_that_is_tried() {
    let sandbox = Sandbox::in_project();
    sandbox.write(
        ".config/Claude/claude_desktop_config.json",
        config(demo("none", "${DEMO_PROFILE}")),
    );
    assert_eq!(probe(&sandbox, &["--host", "claude-code"]).verdict(), "healthy");
}

#[test]
fn a_server_without_tools_may_be_sound_if_it_has_prompts() {
    assert_eq!(probe(&with_entry(demo("prompts", "demo-token")), &[]).verdict(), "inconclusive");
    assert_eq!(
        probe(&with_entry(demo("empty", "demo-token")), &[]).faults(),
        ["error no-tools acme"]
    );
}

#[test]
fn a_program_that_ends_well_has_not_served() {
    let report = probe(&with_entry(demo("idle", "demo-token")), &[]);
    assert!(report.text("/findings/0/message").contains("without serving"), "{:#}", report.0);
}

#[test]
fn a_text_that_was_asked_for_blames_no_key_where_there_is_none() {
    let sandbox =
        with_entry(json!({ "command": demo_server(), "env": { "DEMO_QUIRK": "unflagged" } }));
    let report = probe(&sandbox, &[CALL, &["--args", r#"{"file":"a.md"}"#]].concat());
    assert_eq!(report.verdict(), "inconclusive");
}

#[test]
fn an_entry_in_a_file_that_is_not_read_has_that_for_its_cause() {
    let sandbox = Sandbox::in_project();
    sandbox.write("claude/settings.json", config(demo("none", "demo-token")));
    assert_eq!(probe(&sandbox, &[]).faults(), ["error config-invalid"]);
}

#[test]
fn a_plugin_is_tried_as_each_host_would_start_it() {
    let sandbox = Sandbox::in_project();
    sandbox.write("proj/.claude-plugin/plugin.json", r#"{"name":"tools"}"#);
    sandbox.write("proj/.mcp.json", config(demo("none", "${DEMO_TOKEN}")));
    let arguments = ["probe", "--plugin", ".", "--call", "whoami", "--format", "json"];
    let report = sandbox.run_here(&[("DEMO_TOKEN", "demo-token")], &arguments).report();
    assert_eq!(report.faults(), ["error env-not-expanded acme DEMO_TOKEN"]);
    assert_eq!(report.text("/servers/0/stage"), "call-succeeded");
}

#[test]
fn a_tool_that_may_write_is_called_under_several_hosts_only_if_they_are_named() {
    let sandbox = Sandbox::in_project();
    sandbox.write("proj/.claude-plugin/plugin.json", r#"{"name":"tools"}"#);
    sandbox.write("proj/.mcp.json", config(demo("writes", "demo-token")));
    let calls = |hosts: &[&str]| {
        let arguments =
            [&["probe", "--plugin", ".", "--call", "whoami", "--format", "json"], hosts].concat();
        let run = sandbox.run_here(&[], &arguments);
        (run.out.matches("\"call-succeeded\"").count(), run.code)
    };
    assert_eq!((calls(&[]), calls(&["--host", "claude-code,cowork-local"])), ((1, 3), (2, 0)));
}

#[test]
fn a_call_that_succeeds_outranks_a_predicted_placeholder() {
    let mut entry = demo("none", "demo-token");
    entry["env"]["OTHER_API_KEY"] = "<your key>".into();
    let sandbox = with_entry(entry);
    assert_eq!(probe(&sandbox, &[]).verdict(), "problems");
    assert_eq!(probe(&sandbox, CALL).verdict(), "healthy");
}
