//! What code can see in a config or on the disk. Each situation has its words in its cause's file,
//! and carries the details that those words name.

use super::{Cause, Detail, DetailValue, Details, Wording};

macro_rules! situations {
    ($($(#[$doc:meta])* $variant:ident $({ $($field:ident: $detail:ident),* })? = $cause:ident $name:literal,)*) => {
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub enum Situation {
            $($(#[$doc])* $variant $({ $($field: DetailValue),* })?,)*
        }

        impl Situation {
            /// Its cause, and its name in that cause's file.
            fn place(&self) -> (Cause, &'static str) {
                match self { $(Situation::$variant { .. } => (Cause::$cause, $name),)* }
            }

            pub fn details(&self) -> Details {
                match self {
                    $(Situation::$variant $({ $($field),* })? => Details::from([$($((Detail::$detail, $field.clone())),*)?]),)*
                }
            }

            /// One of each, with empty details.
            #[cfg(test)]
            pub fn all() -> Vec<Situation> {
                vec![$(Situation::$variant $({ $($field: "".into()),* })?),*]
            }
        }
    };
}

situations! {
    /// A settings file overrides the shell's value of the refused key.
    KeyFromSettings { file: File } = AuthRejected "from-settings",
    /// The only credential in the entry is the password in a URL.
    UrlPasswordRefused = AuthRejected "url-password",
    /// A call's error, in unknown words, holds one of the entry's values.
    CallErrorNamesValue { keys: Keys } = CallFailed "names-a-value",
    /// `"command": "npx -y acme"`
    CommandHoldsArguments = CommandNotFound "command-line",
    /// `"command": "~/bin/acme"`
    TildeInCommand { path: Path } = CommandNotFound "tilde",
    /// The program is on no PATH, and in no usual folder.
    ProgramNowhere { program: Program } = CommandNotFound "nowhere",
    /// No program is at the full path.
    ProgramMissing { path: Path } = CommandNotFound "missing",
    /// The program is installed, but not on the host's PATH.
    ProgramOffPath { program: Program, found: Found } = CommandNotFound "off-path",
    /// The program on a script's first line is not there.
    InterpreterMissing { path: Path } = CommandNotFound "interpreter",
    /// A script's first line ends in a carriage return.
    WindowsLineEnds { path: Path } = CommandNotFound "line-ends",
    /// `"command": "npx "`
    SpaceAroundCommand = CommandNotFound "stray-space",
    /// `"command": "TOKEN=x acme"`
    AssignmentAsCommand = CommandNotFound "assignment",
    /// `"command": "cmd"` on macOS or Linux.
    CmdOutsideWindows { program: Program } = CommandNotFound "windows-only",
    /// `"command": "cd"`
    ShellWordAsCommand = CommandNotFound "shell-word",
    /// The command is `python`, and the system has only `python3`.
    OnlyPython3 { program: Program, found: Found } = CommandNotFound "python3",
    /// `"args": ["C:/", "npx"]`, as Git Bash leaves `cmd /c`.
    CmdFlagAsPath = CommandNotFound "mangled-c",
    /// A whole file has a flaw.
    FlawedFile { file: File, problem: Problem, mend: Mend } = ConfigInvalid "file",
    /// One entry has a flaw.
    FlawedEntry { problem: Problem, mend: Mend } = ConfigInvalid "entry",
    /// `wrap` could not read its env file.
    UnusableEnvFile = ConfigInvalid "env-file",
    /// `"args": ["mcp-remote", "example.com/mcp"]`
    BridgeUrlWithoutScheme = ConfigInvalid "url-no-scheme",
    /// `"arg"` in place of `"args"`.
    MisspeltEntryKey { flag: Flag, found: Found } = ConfigInvalid "near-miss-key",
    /// The entry has two `env` objects.
    EnvTwice = ConfigInvalid "env-twice",
    /// The script is in another language than the command runs.
    WrongRuntime { found: Found } = ConfigInvalid "wrong-runtime",
    /// `-e NAME=value` stood after the `--` of `claude mcp add`, so it became two arguments.
    EnvOptionAmongArguments { flag: Flag } = ConfigInvalid "env-option",
    /// `"--header", "Authorization Bearer x"`
    HeaderWithoutColon = CredentialMalformed "no-colon",
    /// `"TOKEN": "'x'"`
    KeyInQuotes { keys: Keys } = CredentialMalformed "quoted",
    /// `postgres://app:p#ss@host`
    PasswordNotEncoded = CredentialMalformed "url-password",
    /// An argument is a variable's bare name, where its value must stand.
    NameAsValue { flag: Flag } = CredentialMalformed "name-as-value",
    /// `"TOKEN": "<your token>"`
    BlankLeftIn = CredentialMissing "blank",
    /// `"TOKEN": ""`
    EmptyCredential = CredentialMissing "empty",
    /// A plugin is published with a blank in it.
    ShippedBlank = CredentialMissing "shipped-blank",
    /// `"environment"` in place of `"env"`.
    VariablesUnderOtherKey { flag: Flag } = CredentialMissing "env-misspelt",
    /// `"args": ["-e", "TOKEN=x"]`, for a program that reads no such flag.
    VariableAmongArguments = CredentialMissing "env-in-args",
    /// A remote server's key stands under `env`.
    KeyInEnvOfRemote = CredentialMissing "env-of-remote",
    /// `postgres://app@host`, for a database that wants a password.
    UrlLacksPassword = CredentialMissing "url-password",
    /// The entry has `ACME_TOKEN`, and the server asks for `ACME_BOT_TOKEN`.
    MisspeltVariable { flag: Flag } = CredentialMissing "near-miss",
    /// The variable is a key of the entry itself.
    VariableBesideCommand = CredentialMissing "variable-beside-command",
    /// A sent config has a default for a key, and its user's shell is not known.
    DefaultIfUnset = EnvDefaulted "if-unset",
    /// What Cowork makes of a reference in a remote entry is not known.
    RemoteReferenceInCowork = EnvNotExpanded "remote-unknown",
    /// A shell script counts on a variable that Cowork does not pass on.
    ScriptInheritsVariable = EnvNotExpanded "script-inherits",
    /// A sent config refers to a key, and may be a Cowork plugin's.
    UnfilledIfCowork = EnvNotExpanded "if-cowork",
    /// A plugin refers to a variable that only some systems have.
    OneSystemsVariable = EnvNotExpanded "system-variable",
    /// Claude Desktop fills in no reference in its own config.
    ReferenceInDesktopConfig = EnvNotExpanded "in-desktop-config",
    /// An extension uses an option with several values inside a longer text.
    ListOptionInText = EnvNotExpanded "list-option",
    /// Only one report says that Cowork reserves the name.
    ReservedByOneReport = EnvReserved "one-report",
    /// `${CLAUDE_PLUGIN_ROOT}` in an entry that is in no plugin.
    PluginRootOutsidePlugin = EnvUnset "plugin-variable",
    /// `${workspaceFolder}`, which only VS Code fills in.
    EditorsVariable = EnvUnset "editor-variable",
    /// A log shows `${CLAUDE_PLUGIN_ROOT}` as written, and the entry is not at hand.
    PluginRootUnfilled = EnvUnset "plugin-root-unseen",
    /// No script is at the path.
    ScriptMissing { path: Path } = ModuleNotFound "missing",
    /// Claude Desktop starts a server in a folder of its own choosing.
    RelativeScript { path: Path } = ModuleNotFound "relative",
    /// `"args": ["~/server.js"]`
    TildeInScript { path: Path } = ModuleNotFound "tilde",
    /// A plugin or an extension lacks the script that it names.
    ScriptNotShipped { path: Path } = ModuleNotFound "not-shipped",
    /// A plugin names its script without `${CLAUDE_PLUGIN_ROOT}`.
    RelativeScriptInPlugin { path: Path } = ModuleNotFound "relative-in-plugin",
    /// The path holds in the config's folder, and claude starts below that.
    ScriptBesideConfig { path: Path, found: Found } = ModuleNotFound "beside-config",
    /// `"args": ["server.js --port 1"]`
    ScriptHoldsArguments = ModuleNotFound "with-arguments",
    /// `python -m acme-mcp`
    HyphenInModule { module: Module } = ModuleNotFound "hyphen",
    /// A relative script counts on the entry's `"cwd"`.
    ScriptNeedsCwd { path: Path } = ModuleNotFound "needs-cwd",
    /// A rule under `permissions.deny` covers all the server's tools.
    ToolsDenied { tool: Tool, file: File } = NoTools "denied",
    /// `/path/to/folder`, as a README has it.
    ExamplePath { path: Path } = PathNotFound "example",
    /// A plugin names a path in its author's home folder.
    PathInAuthorsHome { path: Path } = PathNotFound "authors-home",
    /// `"args": ["'/my docs'"]`
    PathInQuotes = PathNotFound "quoted",
    /// `"args": ["/a,/b"]`
    PathsInOneArgument = PathNotFound "joined",
    /// A project's server has not been approved.
    Pending { reason: Reason } = PendingApproval "standing",
    /// The program may not be run.
    NoExecuteBit { path: Path } = PermissionDenied "no-execute-bit",
    /// A policy bars the server.
    Blocked { reason: Reason } = PolicyBlocked "standing",
    /// A server's last words, in unknown terms, hold one of the entry's values.
    CrashNamesValue { keys: Keys } = ServerCrashed "names-a-value",
    /// No line of the server's own is at hand.
    SaidNothing = ServerCrashed "said-nothing",
    /// The user turned a project's server down.
    Rejected { reason: Reason } = ServerDisabled "was-rejected",
    /// The server is switched off.
    Disabled { reason: Reason } = ServerDisabled "standing",
    /// Another entry is used in its place.
    Shadowed { reason: Reason } = ServerShadowed "standing",
    /// `"command": "https://example.com/mcp"`
    UrlAsCommand = TransportMismatch "url-command",
    /// `docker run` without `-i`.
    ContainerWithoutStdin = TransportMismatch "no-stdin",
    /// `"type": "sse"` with an address that ends in `/mcp`.
    SseTypeAtMcpUrl = TransportMismatch "sse-at-mcp",
    /// An extension's optional setting arrives as written when it is left empty.
    OptionalSetting = UserConfigUnset "optional",
    /// `docker run -e TOKEN` with no such variable under `env`.
    ContainerInheritsVariable = EnvNotInherited "container",
    /// `mcp dev server.py`
    RunsTheInspector = StdoutPollution "inspector",
    /// `sh -c "acme 2>&1"`
    StderrIntoStdout = StdoutPollution "stderr-joined",
    /// `${CLAUDE_PLUGIN_OPTION_KEY}`, which only a hook gets.
    OptionAsVariable { flag: Flag } = EnvNotExpanded "option-variable",
    /// `node --inspect-brk server.js`
    WaitsForDebugger = StartupTimeout "waits-for-debugger",
    /// The host's timer fired long after its limit.
    SleptThroughTimeout = StartupTimeout "slept",
    /// `host.docker.internal` in an entry that starts no container.
    DockerHostOutsideDocker = Unreachable "docker-host",
    /// `localhost` in an entry that starts a container.
    LocalhostInContainer = Unreachable "localhost-in-container",
}

impl Situation {
    pub fn cause(&self) -> Cause {
        self.place().0
    }

    pub fn wording(&self) -> &'static Wording {
        let (cause, name) = self.place();
        cause.wording(name).expect("a test finds every situation in its file")
    }
}
