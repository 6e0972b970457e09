//! The words for each flaw of a file or an entry.

use crate::config::flaw::{FlawKind, Mistake, ProperFile};
use crate::report::message::{Message, message, name, own, quoted, some_of, stored};

const RESAVE: &str =
    "Save it as UTF-8 without a BOM. In Notepad, choose that under Save As > Encoding.";
const COMMAND: &str = "Put the program's name in \"command\", and its arguments in \"args\".";

/// What is wrong, to follow the name of the file or the server, and a sentence that says what to do.
pub fn flaw(kind: &FlawKind) -> (Message, Message) {
    use FlawKind::*;
    match kind {
        NotJson(mistake) => of_syntax("is not valid JSON: {mistake}", *mistake),
        PastedNotJson(mistake) => {
            of_syntax("holds a config that is not valid JSON: {mistake}", *mistake)
        }
        UnreadFile { app, proper } => (
            message!(
                "holds servers, but {app} does not read them from this file",
                app = own(app.label())
            ),
            move_to(*proper),
        ),
        OnlyInOtherEditor { editor, names } => (
            message!(
                "has {names} for {editor} only, and Claude Code does not read that file",
                names = some_of(names.iter().map(quoted)),
                editor = own(editor)
            ),
            message!(
                "Add each entry with `claude mcp add-json NAME 'ENTRY'`, or copy it under \"mcpServers\" in the project's .mcp.json."
            ),
        ),
        OnlyInOtherFolder { folder, names } => (
            message!(
                "has {names} only for the folder {folder}, where `claude mcp add` was run",
                names = some_of(names.iter().map(quoted)),
                folder = name(folder)
            ),
            message!(
                "Run that `claude mcp add` again here, or with `--scope user` to have it in every folder."
            ),
        ),
        PluginNameUnfit => (
            message!(
                "has no \"name\", or one with a space, so Claude Code loads nothing of this plugin"
            ),
            message!("Give it a \"name\" such as \"my-plugin\"."),
        ),
        OptionWithoutTitle { option } => (
            message!(
                "has no \"title\" for the option {option}, so Claude Code loads nothing of this plugin",
                option = quoted(option)
            ),
            message!("Add a \"title\" to that option."),
        ),
        UnknownKeyInOption { option, key } => (
            message!(
                "has the unknown key {key} in the option {option}, so Claude Code loads nothing of this plugin",
                key = quoted(key),
                option = quoted(option)
            ),
            message!("Remove that key."),
        ),
        PastedUnreadFile { file } => (
            message!(
                "shows servers in {file}, where Claude Code does not read them",
                file = name(file)
            ),
            move_to(ProperFile::Project),
        ),
        BrokenByEncoding => (
            message!(
                "is saved in another encoding than UTF-8, and is not valid JSON when read as UTF-8"
            ),
            message!(RESAVE),
        ),
        GarbledByEncoding => (
            message!("is saved in another encoding than UTF-8, which garbles this text"),
            message!(RESAVE),
        ),
        Utf16 => (message!("is saved as UTF-16, not UTF-8"), message!(RESAVE)),
        ByteOrderMarkInPlugin => (
            message!("starts with a byte-order mark, which Claude Code refuses in a plugin"),
            message!(RESAVE),
        ),
        FileIsNoObject { found } => (
            message!("is {found}, not an object", found = own(found)),
            message!("Write it as {\"mcpServers\": {\"name\": {...}}}."),
        ),
        MisspeltKey { key } => (
            message!("has servers under \"{key}\", which is not read", key = name(key)),
            message!("Rename it to \"mcpServers\", in just that case."),
        ),
        ListUnderMisspeltKey { key } => (
            message!("has servers under \"{key}\", which is not read", key = name(key)),
            message!(
                "Write it as \"mcpServers\": {\"name\": {...}}, with each server under its name."
            ),
        ),
        ServersUnderSecondKey { key } => (
            message!("has servers under \"{key}\", which is not read", key = name(key)),
            message!("Move them into \"mcpServers\"."),
        ),
        NoServersKey => (
            message!("has no \"mcpServers\" key"),
            message!("Put the servers inside {\"mcpServers\": {...}}."),
        ),
        ServersAreNoObject { found } => (
            message!("has {found} as \"mcpServers\"", found = own(found)),
            message!("Make it an object, with each server under its name."),
        ),
        ServersKeyTwice => (
            message!("has \"mcpServers\" more than once, and only the last is read"),
            message!("Move these servers into the last \"mcpServers\", and remove this one."),
        ),
        ServerOutsideServers => {
            (message!("has a server outside \"mcpServers\""), message!("Move it inside."))
        }
        ServerInsideEntry => (
            message!("has a server inside the entry of another, where it is not read"),
            message!(
                "Cut this entry out, and delete the comma that parted it from its neighbour. Paste it right after \"mcpServers\": {, with a comma at its end."
            ),
        ),
        BundledServer => (
            message!("names a bundled server, which is not judged with the plugin"),
            message!("Run mcpwhy check on that file."),
        ),
        RefusedPath => (
            message!("has a path in \"mcpServers\" that Claude Code refuses"),
            message!("The path must start with ./, end in .json, and stay inside the plugin."),
        ),
        MissingFile => (
            message!("names a file in \"mcpServers\" that is not there"),
            message!("Add the file, or correct the path."),
        ),
        EntryIsNoObject { found } => (
            message!("is {found}, not an object", found = own(found)),
            message!("Write it as {\"command\": \"...\", \"args\": [...]}."),
        ),
        UrlInDesktopConfig => (
            message!("has a \"url\", but this file takes only servers with a \"command\""),
            message!(
                "Remove the entry and add the URL as a connector in Claude's settings, or launch it with mcp-remote."
            ),
        ),
        NameReservedByCowork { prefix } => (
            message!(
                "has a name that starts with \"{prefix}\", which builds 1.x refuse for Cowork",
                prefix = own(prefix)
            ),
            message!("Rename the server."),
        ),
        NameReservedByClaudeCode => {
            (message!("has a name that Claude Code reserves"), message!("Rename the server."))
        }
        WrongType { key, found, wanted } => (
            message!(
                "has {found} as \"{key}\", where {wanted} must stand",
                key = own(key),
                found = own(found),
                wanted = own(wanted)
            ),
            message!("Write it as {wanted}.", wanted = own(wanted)),
        ),
        MetadataUrlNotHttps => (
            message!("has an authServerMetadataUrl that is not https"),
            message!("Use its https address."),
        ),
        UnknownType => (
            message!("has a \"type\" that Claude Code does not know"),
            message!(
                "For an entry with a \"command\", write \"stdio\". For one with a \"url\", write \"http\", or \"sse\" if the address ends in /sse."
            ),
        ),
        UrlWithoutType { likely } => (
            message!("has a \"url\" but no \"type\""),
            message!("Add \"type\": \"{likely}\" to the entry.", likely = own(likely)),
        ),
        EmptyUrl => (
            message!("has an empty \"url\", so Claude Code cannot connect to it"),
            message!("Give it an address."),
        ),
        UrlWithoutScheme => (
            message!("has a \"url\" with no scheme"),
            message!("Put https:// before it, or http:// for a local server."),
        ),
        CommandWithRemoteType => (
            message!("has a \"command\", but the \"type\" of a remote server"),
            message!("Set \"type\" to \"stdio\"."),
        ),
        RemoteWithoutUrl => (
            message!("is remote but has no \"url\""),
            message!("Put its address in a string under \"url\"."),
        ),
        OptionInHeadersHelper => (
            message!("uses a plugin option in \"headersHelper\", which Claude Code refuses to run"),
            message!("Use the option in \"headers\" instead."),
        ),
        UnfilledInOauth { key } => (
            message!(
                "has a reference in oauth.{key}, which Claude Code leaves as written",
                key = name(key)
            ),
            message!("Write the value itself."),
        ),
        RefusedInOauth { key } => (
            message!(
                "has a reference in oauth.{key}, for which Claude Code skips the server",
                key = name(key)
            ),
            message!("Write the value itself."),
        ),
        EmptyCommand => (message!("has an empty \"command\""), message!(COMMAND)),
        CommandIsNoText { found } => (
            message!("has {found} as \"command\"", found = own(found)),
            message!(
                "Put the program's name in \"command\" as a string, with its arguments in \"args\" and its variables in \"env\" beside it."
            ),
        ),
        NoCommand => (message!("has no \"command\""), message!(COMMAND)),
        HoldsOtherServers => (
            message!("holds other servers"),
            message!("Remove this level, so that they stand directly in \"mcpServers\"."),
        ),
        ServerUrl => (
            message!("has a \"serverUrl\", which Claude does not read"),
            message!("Use \"type\": \"http\" and \"url\"."),
        ),
        ArgumentsAreNoList { found } => (
            message!("has {found} as \"args\"", found = own(found)),
            message!("Write it as [\"a\", \"b\"]."),
        ),
        SettingsAreNoObject { key, found } => (
            message!("has {found} as \"{key}\"", key = own(key), found = own(found)),
            message!("Write it as {\"NAME\": \"value\"}."),
        ),
        ValueIsNoText { key, found } => (
            message!(
                "has {found} in \"{key}\", where only strings may stand",
                key = own(key),
                found = own(found)
            ),
            message!("Put the value in double quotes."),
        ),
        EscapeInPath { part } => (
            message!(
                "has a path in {part} in which JSON reads \\n, \\t, \\r, \\b or \\f as a control character",
                part = name(part)
            ),
            message!("Write each \\ in a Windows path as \\\\, or use / instead."),
        ),
        ValueInName => (
            message!("has a value inside a setting's name"),
            message!("Write it as \"NAME\": \"value\"."),
        ),
        Stored { problem, fix } => (stored(problem), stored(fix)),
    }
}

fn of_syntax(template: &'static str, mistake: Mistake) -> (Message, Message) {
    use Mistake::*;
    let (problem, fix) = match mistake {
        Empty => ("the file is empty", "Put {\"mcpServers\": {}} in it, or delete it."),
        RichText => (
            "it was saved as rich text",
            "Save it as plain text. In TextEdit: Format > Make Plain Text.",
        ),
        NoOuterBraces => {
            ("its outer braces are missing", "Put { before the first line, and } after the last.")
        }
        Unclosed => {
            ("it ends before all brackets and quotes are closed", "Add the missing }, ] or \".")
        }
        SingleBackslash => (
            "a backslash is not doubled",
            "Write each \\ in a Windows path as \\\\, or use / instead.",
        ),
        CurlyQuotes => {
            ("it has curly quotes", "Replace each with a straight \", in a plain-text editor.")
        }
        BrokenString => (
            "a string is not closed, or holds a line break or tab",
            "Keep it on one line, and end it with \".",
        ),
        Comment => ("it has a comment", "Remove the comment. JSON allows none."),
        TrailingComma => ("a comma stands before a closing bracket", "Remove this comma."),
        SingleQuotes => ("it has single quotes", "Use double quotes."),
        InvisibleCharacter => (
            "it has an invisible character, as copied from a web page",
            "Retype the spaces on this line.",
        ),
        CodeFence => {
            ("it holds a Markdown code fence", "Remove the lines that start with three backticks.")
        }
        TextAfterEnd => (
            "more text follows its closing brace",
            "Keep one outer { }, with all servers in one \"mcpServers\".",
        ),
        MissingComma => ("a comma is missing", "Add a comma after this value."),
        MismatchedBrackets => {
            ("its brackets do not match", "Close each [ with ] and each { with }.")
        }
        MissingColon => {
            ("a colon is missing after a name", "Write each member as \"name\": value.")
        }
        Other => (
            "something here is not JSON",
            "Put names and texts in double quotes, with commas between them.",
        ),
    };
    (message!(template, mistake = own(problem)), message!(fix))
}

fn move_to(file: ProperFile) -> Message {
    message!(match file {
        ProperFile::User =>
            "Add them with `claude mcp add --scope user`, or move them to \"mcpServers\" in ~/.claude.json.",
        ProperFile::Project =>
            "Move them to .mcp.json in the project's folder, or add them with `claude mcp add`.",
        ProperFile::Plugin => "Move it to .mcp.json in the plugin's folder.",
        ProperFile::Managed => "Move them to managed-mcp.json in the same folder.",
        ProperFile::WithoutTxt =>
            "The editor added .txt to its name. Move them to claude_desktop_config.json.",
    })
}
