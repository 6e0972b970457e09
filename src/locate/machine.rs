//! The only reader of the environment, the known folders and the clock. All else takes a [`Machine`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{Local, NaiveDateTime, Utc};

use crate::base::Os;
use crate::base::paths::join;
use crate::base::time::Offset;

/// The folder of `wrap`'s records, inside the state folder.
pub const WRAP_RECORDS: &str = "wrap";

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
    /// Files as `mcpwhy fix` would leave them. They are read in place of those on the disk.
    pub edited_files: BTreeMap<PathBuf, Vec<u8>>,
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
            edited_files: Default::default(),
            os,
            profile: profile(),
            root: PathBuf::from(if os == Os::Windows { "C:\\" } else { "/" }),
            cwd: std::env::current_dir().unwrap_or_default(),
            exe: std::env::current_exe().unwrap_or_else(|_| "mcpwhy".into()),
            env: std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect(),
            now: Utc::now().naive_utc(),
        }
    }

    /// The same machine with the clock read again, for a process that runs for long.
    pub fn at_present(&self) -> Machine {
        Machine { now: Utc::now().naive_utc(), ..self.clone() }
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.os.variable(&self.env, name)
    }

    /// A variable that names a folder, unless it is empty.
    pub fn folder_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub fn is_wsl(&self) -> bool {
        self.os == Os::Linux
            && (self.var("WSL_DISTRO_NAME").is_some() || self.var("WSL_INTEROP").is_some())
    }

    /// Returns this machine's offset from UTC. Apply it only to this machine's logs.
    pub fn offset(&self) -> Offset {
        let seconds = self.now.and_utc().with_timezone(&Local).offset().local_minus_utc();
        Offset { minutes_east: (seconds / 60) as i16, known_at: self.now }
    }
}
