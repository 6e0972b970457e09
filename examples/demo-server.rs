//! A made-up MCP server on stdio, for trying mcpwhy and for its tests. It reaches no network.
//!
//! Its tool `whoami` takes only the token `demo-token` in `DEMO_TOKEN`. `DEMO_QUIRK` gives it a fault.
#![allow(clippy::disallowed_types, reason = "one quirk is to leave a child behind")]

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde_json::{Value, json};

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn tool(name: &str) -> Value {
    let schema =
        if variable("DEMO_QUIRK") == "schema" { json!({}) } else { json!({ "type": "object" }) };
    json!({ "name": name, "inputSchema": schema, "annotations": { "readOnlyHint": variable("DEMO_QUIRK") != "writes" } })
}

fn result(request: &Value, quirk: &str) -> Option<Value> {
    let capabilities = json!({ "tools": {}, "prompts": {} });
    Some(match request["method"].as_str()? {
        "server/discover" if quirk == "modern" => {
            json!({ "supportedVersions": ["2026-07-28"], "capabilities": capabilities })
        }
        "initialize" if quirk != "modern" => {
            let about = json!({ "name": "demo", "version": "1" });
            json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": about })
        }
        "prompts/list" if quirk == "prompts" => json!({ "prompts": [{ "name": "greet" }] }),
        "tools/list" if matches!(quirk, "prompts" | "empty") => json!({ "tools": [] }),
        "tools/list" if request["params"]["cursor"].is_null() => {
            json!({ "tools": [tool("version")], "nextCursor": "2" })
        }
        "tools/list" => json!({ "tools": [tool("whoami")] }),
        "tools/call" => {
            let token = variable("DEMO_TOKEN");
            let text = match &*token {
                "demo-token" => "You are the demo user".to_owned(),
                _ => format!("401 Unauthorized: the token {token} is not valid"),
            };
            json!({ "content": [{ "type": "text", "text": text }], "isError": token != "demo-token" && quirk != "unflagged" })
        }
        _ => return None,
    })
}

/// A child that adds to the file `beat` for as long as it lives. Like a browser, it leaves the process group.
fn start_child() -> io::Result<std::process::Child> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.env("DEMO_QUIRK", "beat").spawn()
}

fn beat() -> io::Result<()> {
    let mut file = std::fs::File::create("beat")?;
    loop {
        file.write_all(b".")?;
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn main() -> io::Result<()> {
    let (quirk, mut out) = (variable("DEMO_QUIRK"), io::stdout());
    match &*quirk {
        "beat" => return beat(),
        "idle" => return Ok(()),
        "flags" => match std::env::args().skip(1).find(|flag| flag != "--headless").as_deref() {
            Some("--help") => return writeln!(out, "Usage: demo [--headless] [--allow-writes]"),
            Some(flag) => return Err(io::Error::other(format!("unknown option '{flag}'"))),
            None => {}
        },
        "hang" => return start_child()?.wait().map(drop),
        "child" => {
            start_child()?;
            while !std::fs::exists("beat")? {}
        }
        "profile" if variable("DEMO_PROFILE").is_empty() => {
            return Err(io::Error::other("nothing to load"));
        }
        _ => {}
    }
    let mut lines = io::stdin().lock().lines();
    while let Some(line) = lines.next() {
        let request: Value = serde_json::from_str(&line?)?;
        if quirk == "ping" && request["method"] == "tools/list" {
            writeln!(out, "{}", json!({ "jsonrpc": "2.0", "id": "p", "method": "ping" }))?;
            lines.next();
        }
        let (key, value) = match result(&request, &quirk) {
            _ if request["id"].is_null() => continue,
            Some(result) => ("result", result),
            None => ("error", json!({ "code": -32601, "message": "Method not found" })),
        };
        let noise = match &*quirk {
            "banner" => "Ready\n",
            "noise" => "Loading... ",
            _ => "",
        };
        writeln!(out, "{noise}{}", json!({ "jsonrpc": "2.0", "id": request["id"], key: value }))?;
        if quirk == "brief" && request["params"]["cursor"].is_string() {
            return Err(io::Error::other("out of memory"));
        }
    }
    Ok(())
}
