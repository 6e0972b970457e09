//! The facts about Claude Desktop and Cowork, from public reports. `docs/hosts.md` gives their sources.

use crate::base::Certainty;
use crate::base::{Build, Os};
use crate::rules::causes::Cause;

/// The newest build on which the rule behind a cause was seen to hold.
pub fn last_seen_on(cause: Cause) -> Option<Build> {
    match cause {
        Cause::EnvNotExpanded | Cause::EnvDefaulted => Some(Build(3, 1623, 0)),
        Cause::SessionDirNotExpanded | Cause::EnvReserved => Some(Build(2, 19675, 0)),
        Cause::UserConfigUnsupported => Some(Build(5, 1231, u32::MAX)),
        _ => None,
    }
}

/// The data folder of the Windows package, which the app itself sees and logs as `%APPDATA%\Claude`.
pub const PACKAGED_DATA: &str =
    r"%LOCALAPPDATA%\Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude";

/// A path in one of Claude's folders under `AppData\Local`, spelt so that it holds for any user. Other paths
/// there do not count: Windows unpacks a ticket into its `Temp`.
pub fn in_local_app_data(path: &str) -> Option<String> {
    let path = path.replace('/', "\\");
    let inner = path.rsplit_once(r"AppData\Local\")?.1;
    inner
        .trim_start_matches(r"Packages\")
        .trim_start_matches("AnthropicPBC.")
        .starts_with("Claude")
        .then(|| format!(r"%LOCALAPPDATA%\{inner}"))
}

const SAFELIST_UNIX: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
const SAFELIST_WINDOWS: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PROCESSOR_ARCHITECTURE",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
    "PROGRAMFILES",
];
/// Servers receive these on 3.1623.0. Whether a reference to one is filled in, and in which spelling, is unknown.
const PERHAPS_SAFELISTED_WINDOWS: &[&str] = &[
    "ComSpec",
    "SystemRoot",
    "windir",
    "PATHEXT",
    "TMP",
    "ALLUSERSPROFILE",
    "ProgramData",
    "ProgramW6432",
    "CommonProgramFiles",
    "PUBLIC",
    "COMPUTERNAME",
    "OS",
    "NUMBER_OF_PROCESSORS",
];

/// Whether Cowork fills in a variable for a plugin's server, by exact name. Nothing where that is unknown.
pub fn fills_in(name: &str, os: Os) -> Option<bool> {
    match os {
        Os::Windows if SAFELIST_WINDOWS.contains(&name) => Some(true),
        Os::Windows
            if PERHAPS_SAFELISTED_WINDOWS.iter().any(|known| known.eq_ignore_ascii_case(name)) =>
        {
            None
        }
        Os::Windows => Some(false),
        Os::Macos | Os::Linux => Some(SAFELIST_UNIX.contains(&name)),
    }
}

/// Whether it is a system's own variable, whose value is no secret.
pub fn is_system_variable(name: &str) -> bool {
    Os::ALL.into_iter().any(|os| fills_in(name, os) != Some(false))
}

pub const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";
/// Folders that only a session has, so the launcher for cloud sessions does not fill them in.
pub const SESSION_FOLDERS: &[&str] = &["CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"];
/// What an extension's manifest may refer to, besides its options.
pub const EXTENSION_NAMES: &[&str] =
    &["__dirname", "pathSeparator", "HOME", "DESKTOP", "DOCUMENTS", "DOWNLOADS"];

/// No build before 2.x is known to reserve `env` keys.
pub const RESERVES_SINCE: Build = Build(2, 0, 0);
const RESERVED_MEASURED: &[&str] = &["PYTHONPATH", "UV_SYSTEM_CERTS", "CLAUDE_PLUGIN_DATA"];
const RESERVED_REPORTED: &[&str] = &[
    "PATH",
    "HOME",
    "PYTHONHOME",
    "SSL_CERT_FILE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "TMPDIR",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "NODE_EXTRA_CA_CERTS",
];
const RESERVED_PREFIXES_REPORTED: &[&str] =
    &["CLAUDE_", "ANTHROPIC_", "OTEL_", "LD_", "DYLD_", "BASH_FUNC_", "GIT_", "NPM_CONFIG_", "UV_"];

/// Whether this `env` key makes cloud Cowork drop a plugin's server. The full list is not public.
pub fn reserves(key: &str) -> Option<Certainty> {
    let upper = key.to_ascii_uppercase();
    let reported = RESERVED_REPORTED.contains(&upper.as_str())
        || RESERVED_PREFIXES_REPORTED.iter().any(|prefix| upper.starts_with(prefix));
    if RESERVED_MEASURED.contains(&key) {
        Some(Certainty::Certain)
    } else {
        reported.then_some(Certainty::Likely)
    }
}

/// The start of a server's name for which Cowork skips it. Read from builds 1.x.
pub fn reserved_start(name: &str) -> Option<&'static str> {
    const RESERVED: &[&str] = &[
        "claude_in_chrome",
        "claude_browser",
        "claude_preview",
        "computer_use",
        "framebuffer",
        "plugins",
        "skills",
        "mcp_registry",
        "scheduled_tasks",
        "cowork",
        "session_info",
        "dispatch",
    ];
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let plain = words.join("_").to_lowercase();
    RESERVED.iter().copied().find(|start| plain.starts_with(start))
}

/// The folders of the two Windows packages under `%LOCALAPPDATA%`: Anthropic's own, and the Microsoft Store's.
pub const PACKAGES: [&str; 2] = ["Packages/Claude_*", "Packages/AnthropicPBC.Claude_*"];

/// The app leaves a file that starts so in a data folder that it no longer uses. The package's family follows.
pub const ABANDONED_MARKER: &str = ".user-data-left";

/// The folder of the installed extensions, inside the data folder.
pub const EXTENSIONS_FOLDER: &str = "Claude Extensions";

pub const CONFIG_FILE: &str = "claude_desktop_config.json";

/// The folder from which a place is reached.
#[derive(Debug, Clone, Copy)]
pub enum Base {
    Home,
    Config,
    Cache,
}

/// Where each kind of install keeps its data, the newest layout first. A `*` stands for the rest of a name.
pub fn data_folders(os: Os) -> &'static [(Base, &'static str)] {
    match os {
        Os::Windows => &[
            (Base::Cache, "Claude-Data/claude_*"),
            (Base::Cache, "Claude-Data/anthropicpbc.claude_*"),
            (Base::Cache, "Packages/Claude_*/LocalCache/Roaming/Claude"),
            (Base::Cache, "Packages/AnthropicPBC.Claude_*/LocalCache/Roaming/Claude"),
            (Base::Config, "Claude"),
            (Base::Cache, "Claude-3p"),
            (Base::Cache, "Packages/Claude_*/LocalCache/Local/Claude-3p"),
            (Base::Cache, "Packages/AnthropicPBC.Claude_*/LocalCache/Local/Claude-3p"),
            (Base::Config, "Claude-3p"),
        ],
        Os::Macos => &[(Base::Config, "Claude"), (Base::Config, "Claude-3p")],
        Os::Linux => &[
            (Base::Config, "Claude"),
            (Base::Config, "Claude-*"),
            (Base::Home, ".var/app/*/config/Claude"),
        ],
    }
}

/// The log folders that are not a `logs` folder inside a data folder.
pub fn log_folders(os: Os) -> &'static [(Base, &'static str)] {
    match os {
        Os::Windows => &[(Base::Cache, "Claude/Logs")],
        Os::Macos => &[(Base::Home, "Library/Logs/Claude"), (Base::Home, "Library/Logs/Claude-3p")],
        Os::Linux => &[],
    }
}

/// Where an administrator's plugins lie, under the disk's root.
pub fn organisation_plugins(os: Os) -> &'static str {
    match os {
        Os::Windows => "Program Files/Claude/org-plugins",
        Os::Macos => "Library/Application Support/Claude/org-plugins",
        Os::Linux => "etc/claude/org-plugins",
    }
}

/// The usual data folder and log folder, as a user would type them.
pub fn usual_folders(os: Os) -> (&'static str, &'static str) {
    match os {
        Os::Windows => ("%APPDATA%\\Claude\\", "%LOCALAPPDATA%\\Claude\\Logs"),
        Os::Macos => ("~/Library/Application Support/Claude/", "~/Library/Logs/Claude"),
        Os::Linux => ("~/.config/Claude/", "~/.config/Claude/logs"),
    }
}
