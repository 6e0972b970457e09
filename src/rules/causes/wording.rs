//! The format of a cause's data file. `docs/extending.md` describes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::pattern::Pattern;
use crate::base::{App, Os};
use crate::config::runner::Runner;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CauseFile {
    pub summary: String,
    pub explanation: String,
    /// Headlines, the most exact first. The first whose details are all known is used.
    pub messages: Vec<String>,
    /// What to say under the place in a config.
    pub label: Option<String>,
    /// Advice that circulates and does not work.
    pub note: Option<String>,
    #[serde(rename = "fix")]
    pub fixes: Vec<Advice>,
    #[serde(default, rename = "notice")]
    pub notices: Vec<Wording>,
    #[serde(default, rename = "wording")]
    pub wordings: Vec<Wording>,
    #[serde(default, rename = "situation")]
    pub situations: Vec<Wording>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ServerKind {
    /// A program that the host starts.
    Local,
    /// A local program, such as mcp-remote, that passes everything on to an address.
    Bridge,
    /// An address that Claude Code connects to.
    Remote,
    /// An address that Anthropic's cloud connects to. It has no local log, config or network.
    Connector,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryOwner {
    User,
    Team,
    Plugin,
    Extension,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Install {
    Now,
    IfAbsent,
}

/// The stages of a sign-in, in their order. Of several errors, that of the furthest stage is the cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SignInStage {
    /// The host only says that a sign-in is needed, which every later failure leads to.
    Asked,
    Discovery,
    Registration,
    Consent,
    Exchange,
    FirstUse,
    Expiry,
}

/// Something for a person to do, with what it assumes. It is offered only where that may hold.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advice {
    pub text: String,
    /// Lines to type or paste.
    pub code: Option<String>,
    /// What it applies to. Empty means all.
    #[serde(default)]
    pub apps: Vec<App>,
    #[serde(default)]
    pub systems: Vec<Os>,
    #[serde(default)]
    pub runners: Vec<Runner>,
    #[serde(default)]
    pub kinds: Vec<ServerKind>,
    #[serde(default)]
    pub owners: Vec<EntryOwner>,
    /// It changes the server's entry, which an extension and a connector do not let their user do.
    #[serde(default)]
    pub edits: bool,
    /// It adds this to the command line, so it applies only where that does not hold it yet.
    pub lacks: Option<String>,
    /// It goes on with the command that installs the missing program, or else this `runtime`.
    pub install: Option<Install>,
    pub runtime: Option<String>,
    /// It is for a plugin's author, so `check` gives it and a diagnosis does not.
    #[serde(default)]
    pub author: bool,
    /// It applies only where none before it does.
    #[serde(default)]
    pub fallback: bool,
    #[serde(default)]
    pub needs_mcpwhy: bool,
    /// Whether the host must start the server anew afterwards. It must, unless this says otherwise.
    pub restart: Option<bool>,
}

/// One way in which a cause shows: words in any error text (a wording), a host's own statement (a
/// notice), or something in a config or on the disk (a situation).
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    /// Unique within its cause. Bundles store it.
    pub name: String,
    pub confidence: Confidence,
    pub seen_in: Validity,
    pub flags: Vec<Flag>,
    pub stage: Option<SignInStage>,
    /// Each with an example that it wins.
    pub patterns: BTreeMap<Pattern, String>,
    pub unless: Vec<Pattern>,
    /// Lines that must not give this cause.
    pub ignores: Vec<String>,
    /// A notice has literals of which one must occur, one expression, and its examples.
    pub anchors: Vec<String>,
    pub regex: Option<super::notices::Expression>,
    pub examples: Vec<String>,
    /// These three replace the cause's own, where they apply.
    pub messages: Vec<String>,
    pub label: Option<String>,
    #[serde(rename = "fix")]
    pub fixes: Vec<Advice>,
}

/// How much a wording shows. Of several in one failure, the most confident is the cause.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confidence {
    /// It only picks the line to quote, of a failure that the host has logged.
    #[default]
    Weak,
    /// It explains a failure, and in a paste it shows one.
    Likely,
    /// General words, which count even where a log shows no failure.
    Strong,
    /// A program's own words for just this cause.
    Certain,
    /// The server tells what it received, which is as true in a warning.
    Witnessed,
}

/// Where a wording means what it says.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    #[default]
    Anywhere,
    /// Not in a call's error: a tool's missing file is ordinary.
    Start,
    /// Only in the host's own complaint about a start.
    Host,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    /// Take variables' names from anywhere in the text.
    Names,
    /// Any one of those variables would do.
    Alternatives,
    /// The text is the server's echo of what it received.
    Echo,
    /// The echo has lost the capitals of its names.
    UpperCase,
    /// With a key sent to a remote server, this is how a refused key looks.
    HidesKey,
    /// The same for a local server that was given a key.
    MayBeKey,
    /// Nothing listens at the address.
    Refused,
    /// It is no error, and explains only a start that was never answered.
    Banner,
    /// It may match across several indented lines of stderr.
    Multiline,
    /// It is worth a note, and is no fault.
    Harmless,
    /// The server starts in spite of the notice, so a connection does not clear it.
    StartsAnyway,
    /// The notice's names are plugin options.
    Options,
    /// Only a hosted connector fails in these words.
    Hosted,
    /// Only Claude Code writes this notice. The others are Claude Desktop's.
    ClaudeCode,
}

impl Wording {
    pub fn is_notice(&self) -> bool {
        self.regex.is_some()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }
}

impl ServerKind {
    pub fn label(self) -> &'static str {
        match self {
            ServerKind::Local => "a local server",
            ServerKind::Bridge => "mcp-remote",
            ServerKind::Remote => "a remote server",
            ServerKind::Connector => "a connector",
        }
    }
}
