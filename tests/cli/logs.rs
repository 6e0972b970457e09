//! Logs and configs in the hosts' formats. A time is given as `HH:MM`, on 2026-10-15.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const DATA: &str = "AppData/Roaming/Claude";
pub const MAIN_LOG: &str = "AppData/Roaming/Claude/logs/main.log";
pub const DESKTOP_CONFIG: &str = "AppData/Roaming/Claude/claude_desktop_config.json";
pub const PLUGIN: &str = "local-agent-mode-sessions/account/org/rpm/plugin_01Acme";
pub const FOUNDING_CASE: &str = "error env-not-expanded acme ACME_TOKEN";

pub fn main_line(at: &str, level: &str, text: &str) -> String {
    format!("2026-10-15 {at}:00 [{level}] {text}\n")
}

pub fn app_start(at: &str) -> String {
    main_line(
        at,
        "info",
        "Starting app {\n  appVersion: '2.19675.0',\n  isPackaged: true,\n  platform: 'win32'\n}",
    )
}

pub fn host_warning(at: &str, text: &str) -> String {
    main_line(
        at,
        "warn",
        &format!("[PluginMcpHostConfig] Plugin \"plugin_01Acme\" server \"acme\": {text}"),
    )
}

pub fn safelist_warning(at: &str, names: &str) -> String {
    host_warning(
        at,
        &format!(
            "config references environment variables outside the MCP stdio safelist: {names} — left unexpanded (the desktop host does not expose arbitrary host env to plugin servers)"
        ),
    )
}

pub fn pool_connects(at: &str, key: &str) -> String {
    main_line(at, "info", &format!("[LocalMcpServerManager] Connecting to {key}"))
        + &main_line(at, "info", &format!("[LocalMcpServerManager] Connected to {key} (3 tools)"))
}

pub fn plugin_connects(at: &str) -> String {
    pool_connects(at, "plugin:acme-tools:acme")
}

/// One start of the app, as in the founding case.
pub fn founding_log(at: &str) -> String {
    app_start(at) + &safelist_warning(at, "ACME_TOKEN") + &plugin_connects(at)
}

pub fn config(entry: Value) -> String {
    format!("{:#}\n", json!({ "mcpServers": { "acme": entry } }))
}

pub fn with_env(env: Value) -> String {
    config(json!({ "command": "npx", "args": ["-y", "acme-mcp"], "env": env }))
}

pub fn with_token(value: &str) -> String {
    with_env(json!({ "ACME_TOKEN": value }))
}

pub fn install_plugin(sandbox: &Sandbox, data: &str, config: &str) {
    sandbox.write(&format!("{data}/{PLUGIN}/.mcp.json"), config);
    sandbox
        .write(&format!("{data}/{PLUGIN}/.claude-plugin/plugin.json"), r#"{"name": "acme-tools"}"#);
}

/// A Windows home folder with one Cowork plugin.
pub fn cowork(config: &str, main_log: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[(MAIN_LOG, main_log)]);
    install_plugin(&sandbox, DATA, config);
    sandbox
}

/// `mcp-server-acme.log`, built entry by entry.
#[derive(Default)]
pub struct ServerLog {
    pub text: String,
    at: String,
}

impl ServerLog {
    pub fn starting(at: &str) -> ServerLog {
        ServerLog::default().start(at)
    }

    pub fn entry(mut self, level: &str, text: &str) -> ServerLog {
        let tick = self.text.lines().count() % 1000;
        self.text += &format!(
            "2026-10-15T{}:00.{tick:03}Z [acme] [{level}] {text} {{ metadata: undefined }}\n",
            self.at
        );
        self
    }

    pub fn message(self, side: &str, message: Value) -> ServerLog {
        self.entry("info", &format!("Message from {side}: {message}"))
    }

    pub fn start(self, at: &str) -> ServerLog {
        ServerLog { at: at.to_owned(), ..self }
            .entry("info", "Initializing server...")
            .entry("info", "Server started and connected successfully")
            .message(
                "client",
                json!({ "method": "initialize", "params": {}, "jsonrpc": "2.0", "id": 0 }),
            )
    }

    pub fn stderr(mut self, text: &str) -> ServerLog {
        self.text += &format!("{text}\n");
        self
    }

    pub fn handshake(self) -> ServerLog {
        self.message(
            "server",
            json!({ "jsonrpc": "2.0", "id": 0, "result": { "protocolVersion": "2025-06-18" } }),
        )
    }

    pub fn call(self, result: &str, is_error: bool) -> ServerLog {
        let result =
            json!({ "content": [{ "type": "text", "text": result }], "isError": is_error });
        self.message(
            "client",
            json!({ "method": "tools/call", "params": { "name": "get" }, "jsonrpc": "2.0", "id": 5 }),
        )
        .message("server", json!({ "jsonrpc": "2.0", "id": 5, "result": result }))
    }

    pub fn crash(self) -> ServerLog {
        self.entry("info", "Server transport closed unexpectedly, this is likely due to the process exiting early.")
            .entry("error", "Server disconnected. For troubleshooting guidance, please visit our docs")
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::with(&[(&format!("{DATA}/logs/mcp-server-acme.log"), &self.text)])
    }
}

/// A file of Claude Code's `mcp-logs`, from pairs of `debug` or `error` and a text.
pub fn code_log(at: &str, entries: &[(&str, &str)]) -> String {
    let all = [("debug", "Starting connection with timeout of 30000ms")]
        .into_iter()
        .chain(entries.iter().copied());
    let line = |(tick, (level, text)): (usize, (&str, &str))| {
        format!(
            "{}\n",
            json!({ level: text, "timestamp": format!("2026-10-15T{at}:00.{tick}00Z"), "sessionId": "s" })
        )
    };
    all.enumerate().map(line).collect()
}
