//! Commands to suggest. A name or a path from a file stays text in them.

use std::path::Path;

use crate::base::{Os, text};

/// One argument, for PowerShell on Windows and for a POSIX shell elsewhere.
fn quote(text: &str, os: Os) -> String {
    let text = text::printable(text);
    match os {
        Os::Windows => format!("'{}'", text.replace(['\'', '‘', '’', '‚', '‛'], "''")),
        _ => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The same, with quotes only where they are needed.
pub fn word(text: &str, os: Os) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) { text.to_owned() } else { quote(text, os) }
}

/// Opens a file in a plain-text editor, creating it if need be. Nothing where no spelling of the path is safe in
/// both cmd.exe and PowerShell.
pub fn edit(path: &str, os: Os, exists: bool) -> Option<String> {
    let file = quote(path, os);
    Some(match os {
        Os::Windows if path.contains(['$', '`', '"', '%', '!', '“', '”', '„']) => {
            return None;
        }
        Os::Windows => format!("notepad \"{}\"", text::printable(path)),
        Os::Macos if exists => format!("open -e {file}"),
        Os::Macos => format!("touch {file} && open -e {file}"),
        Os::Linux => format!("nano {file}"),
    })
}

/// Opens a new file that only its owner can read. `file` is `~/` and a name of mcpwhy's own choosing.
pub fn create_private(file: &str, os: Option<Os>, home: Option<&Path>) -> Option<String> {
    let editor = match os? {
        // cmd.exe and PowerShell have no common spelling for the home folder.
        Os::Windows => {
            return edit(
                &home?.join(file.strip_prefix("~/")?).to_string_lossy(),
                Os::Windows,
                false,
            );
        }
        Os::Macos => "open -e",
        Os::Linux => "nano",
    };
    Some(format!("touch {file} && chmod 600 {file} && {editor} {file}"))
}

/// Starts Claude Code with one server approved, and changes no setting.
pub fn approve_for_one_run(server: &str, os: Os) -> String {
    let settings = serde_json::json!({ "enabledMcpjsonServers": [server] }).to_string();
    match os {
        // PowerShell's versions disagree on quotes inside an argument, so the JSON goes through a file.
        Os::Windows => format!(
            "Set-Content $env:TEMP\\approve.json {}; claude --settings $env:TEMP\\approve.json",
            quote(&settings, os)
        ),
        _ => format!("claude --settings {}", quote(&settings, os)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hostile_name_stays_one_argument() {
        assert_eq!(quote("a'; rm $(x)", Os::Linux), r"'a'\''; rm $(x)'");
        assert_eq!(quote("C:\\$(x)'", Os::Windows), "'C:\\$(x)'''");
        assert_eq!(edit("C:\\A & B", Os::Windows, true).unwrap(), "notepad \"C:\\A & B\"");
        assert_eq!(edit("C:\\a%x & calc", Os::Windows, true), None);
    }
}
