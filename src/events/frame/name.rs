//! What a log's path says about it. The lines themselves always win.

use crate::events::Launcher;

#[derive(Debug, Clone)]
pub struct LogName {
    pub file: String,
    /// It is named as logs are, rather than as a note or a message.
    pub is_log: bool,
    /// The server that it is about.
    pub topic: Option<(Launcher, String)>,
    /// The slug of Claude Code's working folder.
    pub project: Option<String>,
}

impl LogName {
    pub fn new(path: &str) -> LogName {
        let mut parts = path.rsplit(['/', '\\']);
        let (name, folder, above) = (parts.next().unwrap_or(path), parts.next().unwrap_or(""), parts.next());
        let stem = name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".log");
        let of_desktop =
            stem.and_then(|stem| stem.strip_prefix("mcp-server-")).map(|server| (Launcher::Chat, server));
        let of_code = folder.strip_prefix("mcp-logs-").map(|server| (Launcher::Code, server));
        let topic = of_code.or(of_desktop);
        LogName {
            file: path.to_owned(),
            is_log: topic.is_some() || stem.is_some() || folder == "debug",
            topic: topic.map(|(launcher, server)| (launcher, server.to_owned())),
            project: of_code.and(above).map(str::to_owned),
        }
    }
}
