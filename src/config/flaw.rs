//! What can be wrong with the form of a file or an entry. `report` has the words for each.

use super::{Excerpt, JsonKind, Part, Remedy};
use crate::base::{App, Certainty};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    /// How sure it is that the host refuses the file or the entry.
    pub certainty: Certainty,
    /// It is in how the file was saved, which may have happened when a copy was made.
    pub is_encoding: bool,
    /// The edit that removes it, where only one is possible.
    pub remedy: Option<Remedy>,
    pub excerpt: Excerpt,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FlawKind {
    NotJson(Mistake),
    /// A message holds a config that is not JSON.
    PastedNotJson(Mistake),
    /// The host does not read servers from this file.
    UnreadFile {
        app: App,
        proper: ProperFile,
    },
    /// Only another editor's config has these servers.
    OnlyInOtherEditor {
        editor: &'static str,
        names: Vec<String>,
    },
    /// Only the local scope of another folder has these servers.
    OnlyInOtherFolder {
        folder: String,
        names: Vec<String>,
    },
    /// Claude Code refuses to load a plugin with one of these three.
    PluginNameUnfit,
    OptionWithoutTitle {
        option: String,
    },
    UnknownKeyInOption {
        option: String,
        key: String,
    },
    /// A message shows servers under the name of a file that Claude Code does not read.
    PastedUnreadFile {
        file: String,
    },
    BrokenByEncoding,
    GarbledByEncoding,
    Utf16,
    ByteOrderMarkInPlugin,
    FileIsNoObject {
        found: JsonKind,
    },
    /// `"servers"` or `"mcpservers"` in place of `"mcpServers"`.
    MisspeltKey {
        key: String,
    },
    ListUnderMisspeltKey {
        key: String,
    },
    /// The file has `"mcpServers"`, and more servers under this key.
    ServersUnderSecondKey {
        key: String,
    },
    NoServersKey,
    ServersAreNoObject {
        found: JsonKind,
    },
    ServersKeyTwice,
    ServerOutsideServers,
    ServerInsideEntry,
    /// A plugin names a `.mcpb` file among its servers.
    BundledServer,
    /// A plugin names a file of servers by a path that its host refuses.
    RefusedPath,
    /// A plugin names a file of servers that it lacks.
    MissingFile,
    EntryIsNoObject {
        found: JsonKind,
    },
    UrlInDesktopConfig,
    NameReservedByCowork {
        prefix: &'static str,
    },
    NameReservedByClaudeCode,
    WrongType {
        key: &'static str,
        found: JsonKind,
        wanted: JsonKind,
    },
    MetadataUrlNotHttps,
    UnknownType,
    UrlWithoutType {
        likely: &'static str,
    },
    EmptyUrl,
    UrlWithoutScheme,
    CommandWithRemoteType,
    RemoteWithoutUrl,
    OptionInHeadersHelper,
    /// A reference under `"oauth"` that is left as written.
    UnfilledInOauth {
        key: String,
    },
    /// A reference under `"oauth"` for which the server is skipped.
    RefusedInOauth {
        key: String,
    },
    EmptyCommand,
    CommandIsNoText {
        found: JsonKind,
    },
    NoCommand,
    HoldsOtherServers,
    /// The entry has Windsurf's `"serverUrl"`.
    ServerUrl,
    ArgumentsAreNoList {
        found: JsonKind,
    },
    /// The key is `"env"` or `"headers"`.
    SettingsAreNoObject {
        key: &'static str,
        found: JsonKind,
    },
    ValueIsNoText {
        key: &'static str,
        found: JsonKind,
    },
    /// `"C:\new\tools"` is valid JSON, and holds a line break and a tab.
    EscapeInPath {
        part: Part,
    },
    /// `"TOKEN=x": ""`
    ValueInName,
    /// A bundle holds a flaw as the words that it had where the bundle was made.
    Stored {
        problem: String,
        fix: String,
    },
}

/// Why a text is not JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    Empty,
    RichText,
    NoOuterBraces,
    Unclosed,
    SingleBackslash,
    CurlyQuotes,
    BrokenString,
    Comment,
    TrailingComma,
    SingleQuotes,
    InvisibleCharacter,
    CodeFence,
    TextAfterEnd,
    MissingComma,
    MismatchedBrackets,
    MissingColon,
    Other,
}

/// Where the servers of an unread file belong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProperFile {
    /// `~/.claude.json`
    User,
    /// The project's `.mcp.json`.
    Project,
    /// The plugin's `.mcp.json`.
    Plugin,
    /// `managed-mcp.json`
    Managed,
    /// The same file without the `.txt` that an editor added to its name.
    WithoutTxt,
}

impl Flaw {
    /// A flaw for which the host refuses the file or the entry.
    pub fn new(excerpt: Excerpt, kind: FlawKind) -> Flaw {
        Flaw { kind, certainty: Certainty::Certain, is_encoding: false, remedy: None, excerpt }
    }

    pub fn mended_by(self, remedy: impl Into<Remedy>) -> Flaw {
        Flaw { remedy: Some(remedy.into()), ..self }
    }
}
