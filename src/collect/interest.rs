//! Which files are worth opening, and which must never be opened.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    /// Code, documentation and other files that come with a plugin or a ticket.
    None,
    /// A conversation or a credential store that the user named.
    Private,
    /// Named as a host's config.
    Config,
    /// Some other JSON file, which counts only if it holds servers or log entries.
    IfConfig,
    /// Anything else. Its content decides.
    Log,
}

const CONFIGS: &[&str] = &[
    ".mcp.json",
    "mcp.json",
    "plugin.json",
    "manifest.json",
    ".claude.json",
    "claude.json",
    "settings.json",
    "settings.local.json",
    "managed-settings.json",
    "managed-mcp.json",
];
const PRIVATE: &[&str] =
    &[".credentials.json", "audit.jsonl", "history.jsonl", ".netrc", ".npmrc", "Cookies"];
/// A plugin's own files talk about errors without having had them.
const CODE: &[&str] = &[
    "js", "mjs", "cjs", "jsx", "ts", "tsx", "py", "pyc", "rb", "go", "rs", "java", "cs", "c", "h",
    "sh", "ps1", "bat", "cmd", "css", "html", "svg", "map", "lock", "toml", "yaml", "yml", "xml",
    "csv", "sql", "ini", "cfg", "pem", "key",
];
const DOCUMENTS: &[&str] = &[
    "README",
    "CHANGELOG",
    "LICENSE",
    "CONTRIBUTING",
    "CONNECTORS",
    "CLAUDE.",
    "AGENTS",
    "SECURITY",
];
const SKIPPED_FOLDERS: &[&str] = &[
    "node_modules",
    ".git",
    "__MACOSX",
    ".venv",
    "venv",
    "__pycache__",
    "site-packages",
    ".mcpb-cache",
    ".ssh",
    "Claude Extensions Settings",
    "Local Storage",
    "Session Storage",
    "IndexedDB",
    "vm_bundles",
    "claude-code-sessions",
];
const PLUGIN_PROSE: &[&str] = &["skills", "commands", "agents", "hooks", "docs"];

fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\'])
}

/// A Cowork session, or what Claude Code keeps of conversations.
fn is_conversation(folder: &str, name: &str) -> bool {
    let is_session = name.strip_prefix("local_").is_some_and(|id| {
        let id = id.trim_end_matches(".json");
        id.len() >= 4 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    });
    is_session
        || (folder == ".claude"
            && !matches!(name, "debug" | "plugins" | "skills")
            && !name.contains('.'))
}

pub fn is_skipped_folder(path: &str) -> bool {
    let mut parts = parts(path).rev();
    let (name, above) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
    SKIPPED_FOLDERS.contains(&name) || is_conversation(above, name)
}

impl Interest {
    /// `given` says that the user named this very file.
    pub fn of(path: &str, given: bool) -> Interest {
        let path = path.trim_end_matches(".gz");
        let mut upwards = parts(path).rev();
        let (name, folder) = (upwards.next().unwrap_or(""), upwards.next().unwrap_or(""));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let in_transcripts =
            path.contains(".claude/projects/") || path.contains(".claude\\projects\\");
        let is_env_file = name.starts_with(".env") || extension == "env";
        if PRIVATE.iter().any(|private| name.starts_with(private))
            || is_env_file
            || in_transcripts
            || is_conversation("", name)
            || is_conversation("", folder)
        {
            return if given { Interest::Private } else { Interest::None };
        }
        if CONFIGS.contains(&name) || name.starts_with("claude_desktop_config") {
            return Interest::Config;
        }
        let is_prose = || {
            DOCUMENTS.iter().any(|start| name.starts_with(start))
                || (extension == "md"
                    && parts(path).rev().take(4).any(|part| PLUGIN_PROSE.contains(&part)))
        };
        match extension {
            _ if given => Interest::Log,
            "json" => Interest::IfConfig,
            _ if name.starts_with('.')
                || name == "Thumbs.db"
                || CODE.contains(&extension)
                || is_prose() =>
            {
                Interest::None
            }
            _ => Interest::Log,
        }
    }

    /// For a member of an archive, whose folders were not walked.
    pub fn of_member(path: &str) -> Interest {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        if folders.any(is_skipped_folder) { Interest::None } else { Interest::of(path, false) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversations_and_credentials_are_never_opened() {
        for path in [
            "h/.claude/.credentials.json",
            "h/.claude/projects/p/s.jsonl",
            "o/local_5e55/x.log",
            "o/local_5e55.json",
            "p/.env",
        ] {
            assert_eq!(
                (Interest::of_member(path), Interest::of(path, true)),
                (Interest::None, Interest::Private),
                "{path}"
            );
        }
        assert_eq!(Interest::of_member("h/.claude/debug/s.txt"), Interest::Log);
        assert_eq!(Interest::of_member("local_logs/main.log"), Interest::Log);
    }
}
