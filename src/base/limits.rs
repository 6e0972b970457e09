//! Every limit on input, in one place. `docs/usage.md` states them to users.

const KB: usize = 1024;
const MB: u64 = 1024 * 1024;

/// Distinct servers followed in the logs, and entries read from one config.
pub const SERVERS: usize = 500;
/// A text up to this size, under a name that no host writes, is read as a paste.
pub const PASTE_BYTES: usize = 64 * KB;
/// One config file. `~/.claude.json` grows with use.
pub const CONFIG_BYTES: u64 = 128 * MB;
/// All the configs of one run that were sent rather than located.
pub const SENT_CONFIG_BYTES: u64 = 256 * MB;
/// One server's entry in a config.
pub const ENTRY_BYTES: usize = 64 * KB;
/// Claude Code's debug logs read on a machine, newest first.
pub const DEBUG_LOGS: usize = 50;
/// Files under the given folders.
pub const FILES: usize = 200_000;
/// Everything that one archive expands to, inner archives included.
pub const ARCHIVE_BYTES: u64 = 4096 * MB;
/// Members of one archive, inner archives included.
pub const ARCHIVE_MEMBERS: usize = 20_000;
/// Archives inside one another. A `.tar.gz` counts as two.
pub const ARCHIVE_DEPTH: usize = 4;
/// A zip that cannot be read in place, such as one inside another, is held in memory.
pub const BUFFERED_ZIP_BYTES: u64 = 64 * MB;
/// One message that a probe reads from a server.
pub const MESSAGE_BYTES: usize = 2048 * KB;
/// Tools that a probe lists.
pub const TOOLS: usize = 10_000;
/// The env file of `wrap`.
pub const ENV_FILE_BYTES: u64 = MB;

/// Formats a size for people, such as `64 KB` or `1.5 MB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} bytes"),
        1024..MB => format!("{} KB", bytes / 1024),
        _ if bytes < 1024 * MB => format!("{:.1} MB", bytes as f64 / MB as f64).replace(".0", ""),
        _ => format!("{:.1} GB", bytes as f64 / (1024 * MB) as f64).replace(".0", ""),
    }
}
