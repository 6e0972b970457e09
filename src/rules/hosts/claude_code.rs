//! The facts about Claude Code, measured on 2.1.358 for Linux. The folders of other systems are from reports.

use crate::base::Os;

/// Read as empty in a remote server's `url` and `headers`, in any case. A sample: the full list is not public.
const WITHHELD_FROM_REMOTE: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    "ANTHROPIC_AWS_API_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_OAUTH_ACCESS_TOKEN",
    "CLOUDSDK_AUTH_ACCESS_TOKEN",
    "AZURE_CLIENT_SECRET",
    "AZURE_CLIENT_CERTIFICATE_PASSWORD",
    "AZURE_PASSWORD",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "NPM_TOKEN",
    "NODE_AUTH_TOKEN",
    "PYPI_TOKEN",
    "TWINE_PASSWORD",
    "UV_PUBLISH_TOKEN",
    "PIP_INDEX_URL",
    "CARGO_REGISTRY_TOKEN",
    "GEM_HOST_API_KEY",
    "VAULT_TOKEN",
    "CONSUL_HTTP_TOKEN",
    "NOMAD_TOKEN",
    "SLACK_WEBHOOK_URL",
    "SONAR_TOKEN",
    "HTTPS_PROXY",
    "INPUT_ANTHROPIC_API_KEY",
];
/// Read as empty in a local server's `env` as well.
const WITHHELD_FROM_ALL: &[&str] = &[
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "MCP_CLIENT_SECRET",
    "OTEL_EXPORTER_OTLP_HEADERS",
    "OTEL_SERVICE_NAME",
];

pub fn withholds(name: &str, toward_remote: bool) -> bool {
    let holds = |list: &[&str]| list.iter().any(|withheld| withheld.eq_ignore_ascii_case(name));
    holds(WITHHELD_FROM_ALL) || (toward_remote && holds(WITHHELD_FROM_REMOTE))
}

/// Whether a server inherits this variable of Claude Code's.
pub fn passes_on(name: &str) -> bool {
    name != "CLAUDE_CODE_OAUTH_TOKEN" && !name.starts_with("OTEL_")
}

/// Whether a server outside a plugin may not have this name. A space, `.` and `_` count as one.
pub fn reserves(name: &str) -> bool {
    const RESERVED: &[&str] = &[
        "workspace",
        "computer-use",
        "claude-in-chrome",
        "Claude_Preview",
        "Claude_Browser",
        "Claude_in_Chrome",
    ];
    RESERVED.contains(&&*name.replace([' ', '.'], "_"))
}

/// A project's or server's name as a folder name: each UTF-16 unit that is no ASCII letter or digit becomes `-`.
pub fn slug(name: &str) -> String {
    let plain = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    name.encode_utf16().map(plain).collect()
}

/// Whether `folder` is the slug of `name`. A long slug is cut at 200 and ends in a hash.
pub fn is_slug_of(folder: &str, name: &str) -> bool {
    let slug = slug(name);
    folder == slug || (slug.len() > 200 && folder.starts_with(&slug[..200]))
}

/// The folder of projects' `mcp-logs-*`, under the cache folder.
pub fn log_root(os: Os) -> &'static str {
    if os == Os::Windows { "claude-cli-nodejs/Cache" } else { "claude-cli-nodejs" }
}

/// The same, as a user would type it.
pub fn usual_log_root(os: Os) -> &'static str {
    match os {
        Os::Windows => "%LOCALAPPDATA%\\claude-cli-nodejs\\Cache",
        Os::Macos => "~/Library/Caches/claude-cli-nodejs",
        Os::Linux => "~/.cache/claude-cli-nodejs",
    }
}

/// The administrator's folder, under the disk's root.
pub fn managed_folder(os: Os) -> &'static str {
    match os {
        Os::Windows => "Program Files/ClaudeCode",
        Os::Macos => "Library/Application Support/ClaudeCode",
        Os::Linux => "etc/claude-code",
    }
}

/// Files in which people put servers, and which Claude Code does not read them from.
pub const UNREAD_IN_CONFIG_FOLDER: &[&str] =
    &["settings.json", "settings.local.json", "mcp.json", ".mcp.json"];
pub const UNREAD_IN_PROJECT: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/mcp.json",
    ".claude/.mcp.json",
    ".claude.json",
];
/// The same, but another tool may be their reader.
pub const OTHER_TOOLS_IN_PROJECT: &[&str] = &["mcp.json", "claude_desktop_config.json"];

/// Whether a logged name, or its slug, is that of a connector of claude.ai.
pub fn is_hosted(name: &str) -> bool {
    name.starts_with("claude.ai ") || name.starts_with("claude-ai-")
}

/// How the variables start in which a plugin's hooks, and never its servers, get its options.
pub const OPTION_VARIABLE: &str = "CLAUDE_PLUGIN_OPTION_";

/// Other editors' configs: the editor, whether the file is in the project or under the home folder, its path, and its key.
pub const OTHER_EDITORS: &[(&str, bool, &str, &str)] = &[
    ("VS Code", true, ".vscode/mcp.json", "servers"),
    ("VS Code", true, ".vscode/mcp.json", "mcpServers"),
    ("Cursor", true, ".cursor/mcp.json", "mcpServers"),
    ("Cursor", false, ".cursor/mcp.json", "mcpServers"),
    ("Windsurf", false, ".codeium/windsurf/mcp_config.json", "mcpServers"),
];
