//! The operating systems.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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

    /// A variable's value. Windows ignores the case of names.
    pub fn variable<'a>(self, all: &'a BTreeMap<String, String>, name: &str) -> Option<&'a str> {
        let any_case = || all.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1);
        all.get(name).or_else(|| (self == Os::Windows).then(any_case)?).map(String::as_str)
    }

    /// Guesses the operating system from the paths in a text.
    pub fn from_paths(text: &str) -> Option<Os> {
        memchr::memchr2(b'/', b'\\', text.as_bytes())?;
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
