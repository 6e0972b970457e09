//! What a log's path and the options say about it before it is read. Where its lines disagree, they win.

use crate::base::time::Time;
use crate::scan::Launcher;

#[derive(Debug, Clone)]
pub struct LogSource {
    pub file: String,
    /// The file is named like a log, rather than like a note or a message.
    pub is_log: bool,
    /// The launcher and the server that the file's path names.
    pub topic: Option<(Launcher, String)>,
    /// The slug of Claude Code's working folder.
    pub project: Option<String>,
    /// When the file was last written. This orders it among other files if none of its lines has a time.
    pub date: Option<Time>,
    /// Faults from before this time are not counted.
    pub since: Option<Time>,
    /// The name given with `--server`.
    pub wanted: Option<std::sync::Arc<str>>,
}

impl LogSource {
    pub fn new(path: &str) -> LogSource {
        let mut parts = path.rsplit(['/', '\\']);
        let (name, folder, above) =
            (parts.next().unwrap_or(path), parts.next().unwrap_or(""), parts.next());
        let stem = name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".log");
        let of_desktop = stem
            .and_then(|stem| stem.strip_prefix("mcp-server-"))
            .map(|server| (Launcher::Chat, server));
        let of_code = folder.strip_prefix("mcp-logs-").map(|server| (Launcher::Code, server));
        let topic = of_code.or(of_desktop);
        LogSource {
            file: path.to_owned(),
            is_log: topic.is_some() || stem.is_some() || folder == "debug",
            topic: topic.map(|(launcher, server)| (launcher, server.to_owned())),
            project: of_code.and(above).map(str::to_owned),
            date: None,
            since: None,
            wanted: None,
        }
    }
}
