//! The only reader of the environment, the known folders and the clock. All else takes a [`Machine`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{Local, NaiveDateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::time::Offset;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Os {
    Windows,
    Macos,
    Linux,
}

impl Os {
    pub const ALL: [Os; 3] = [Os::Windows, Os::Macos, Os::Linux];

    /// From Node's `process.platform`, as the hosts log it.
    pub fn from_platform(platform: &str) -> Option<Os> {
        Os::ALL.into_iter().find(|os| os.platform() == platform)
    }

    pub fn platform(self) -> &'static str {
        match self {
            Os::Windows => "win32",
            Os::Macos => "darwin",
            Os::Linux => "linux",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Os::Windows => "Windows",
            Os::Macos => "macOS",
            Os::Linux => "Linux",
        }
    }

    /// The system that a text's paths give away.
    pub fn from_paths(text: &str) -> Option<Os> {
        let signs = [
            (":\\", Os::Windows),
            ("/AppData/", Os::Windows),
            ("C:/", Os::Windows),
            ("/Library/", Os::Macos),
            ("/opt/homebrew/", Os::Macos),
            ("/Users/", Os::Macos),
            ("/.config/Claude", Os::Linux),
        ];
        let drive = |at: usize| text[..at].ends_with(|c: char| c.is_ascii_uppercase());
        let shows = |sign: &str| text.match_indices(sign).any(|(at, _)| sign != ":\\" || drive(at));
        signs.into_iter().find(|(sign, _)| shows(sign)).map(|(_, os)| os)
    }
}

/// One user's folders, as one system lays them out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    pub os: Os,
    pub home: PathBuf,
    /// `%APPDATA%`, `~/Library/Application Support` or `~/.config`.
    pub config: PathBuf,
    /// `%LOCALAPPDATA%`, `~/Library/Caches` or `~/.cache`.
    pub cache: PathBuf,
}

impl Profile {
    /// The default layout of `os` under `home`.
    pub fn under(home: &Path, os: Os) -> Profile {
        let (config, cache) = match os {
            Os::Windows => ("AppData/Roaming", "AppData/Local"),
            Os::Macos => ("Library/Application Support", "Library/Caches"),
            Os::Linux => (".config", ".cache"),
        };
        Profile { os, home: home.to_owned(), config: join(home, config), cache: join(home, cache) }
    }

    /// mcpwhy's own folder. It ignores `XDG_STATE_HOME`, which the hosts do not pass on to a server.
    pub fn state(&self) -> PathBuf {
        match self.os {
            Os::Windows => self.cache.join("mcpwhy"),
            Os::Macos => self.config.join("mcpwhy"),
            Os::Linux => join(&self.home, ".local/state/mcpwhy"),
        }
    }
}

/// Appends `a/b/c` part by part, so that a Windows path is shown with its own separator.
pub fn join(base: &Path, parts: &str) -> PathBuf {
    parts
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .fold(base.to_owned(), |path, part| path.join(part))
}

#[derive(Debug, Clone)]
pub struct Machine {
    pub os: Os,
    /// Absent where the system knows no home folder for this user.
    pub profile: Option<Profile>,
    /// The folder that holds `/etc`, `/Library` and `/mnt`.
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub exe: PathBuf,
    pub env: BTreeMap<String, String>,
    pub now: NaiveDateTime,
}

impl Machine {
    pub fn detect() -> Machine {
        let os = match std::env::consts::OS {
            "windows" => Os::Windows,
            "macos" => Os::Macos,
            _ => Os::Linux,
        };
        let profile = || {
            Some(Profile {
                os,
                home: dirs::home_dir()?,
                config: dirs::config_dir()?,
                cache: dirs::cache_dir()?,
            })
        };
        let text = |value: std::ffi::OsString| value.to_string_lossy().into_owned();
        Machine {
            os,
            profile: profile(),
            root: PathBuf::from(if os == Os::Windows { "C:\\" } else { "/" }),
            cwd: std::env::current_dir().unwrap_or_default(),
            exe: std::env::current_exe().unwrap_or_else(|_| "mcpwhy".into()),
            env: std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect(),
            now: Utc::now().naive_utc(),
        }
    }

    /// A variable's value. Windows ignores the case of names.
    pub fn var(&self, name: &str) -> Option<&str> {
        let any_case =
            || self.env.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        self.env.get(name).or_else(|| (self.os == Os::Windows).then(any_case)?).map(String::as_str)
    }

    /// A variable that names a folder, unless it is empty.
    pub fn folder_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub fn is_wsl(&self) -> bool {
        self.os == Os::Linux && (self.var("WSL_DISTRO_NAME").is_some() || self.var("WSL_INTEROP").is_some())
    }

    /// This machine's zone. It may be applied to this machine's logs only.
    pub fn offset(&self) -> Offset {
        let seconds = self.now.and_utc().with_timezone(&Local).offset().local_minus_utc();
        Offset { minutes_east: (seconds / 60) as i16, known_at: self.now }
    }
}
