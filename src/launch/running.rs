//! Whether Claude Desktop runs. It writes its config back from memory, which would undo an edit.

use crate::base::text::pattern;
use crate::locate::Machine;

pub fn is_desktop_running(machine: &Machine) -> bool {
    programs(machine).iter().any(|program| is_desktop(program))
}

/// Claude Code's program has the same name, so it goes by the folder.
fn is_desktop(program: &str) -> bool {
    pattern!(
        DESKTOP = r"(?i)/Claude\.app/Contents/MacOS/Claude$|\\(?:AnthropicClaude|WindowsApps\\(?:AnthropicPBC\.)?Claude_[^\\]*)\\(?:[^\\]*\\)?claude\.exe$|/claude-desktop(?:/|$)"
    );
    DESKTOP.is_match(program)
}

#[cfg(target_os = "macos")]
fn programs(_: &Machine) -> Vec<String> {
    let listing = std::process::Command::new("/bin/ps").args(["-xo", "comm="]).output();
    let text = listing.map(|listing| String::from_utf8_lossy(&listing.stdout).into_owned());
    text.unwrap_or_default().lines().map(str::to_owned).collect()
}

#[cfg(windows)]
fn programs(_: &Machine) -> Vec<String> {
    use winsafe::{HPROCESS, HPROCESSLIST, co};

    let Ok(mut snapshot) = HPROCESSLIST::CreateToolhelp32Snapshot(co::TH32CS::SNAPPROCESS, None)
    else {
        return Vec::new();
    };
    let path = |id| {
        let process =
            HPROCESS::OpenProcess(co::PROCESS::QUERY_LIMITED_INFORMATION, false, id).ok()?;
        process.QueryFullProcessImageName(co::PROCESS_NAME::WIN32).ok()
    };
    snapshot.iter_processes().flatten().filter_map(|entry| path(entry.th32ProcessID)).collect()
}

#[cfg(not(any(windows, target_os = "macos")))]
fn programs(machine: &Machine) -> Vec<String> {
    let processes = std::fs::read_dir(machine.root.join("proc")).into_iter().flatten().flatten();
    let programs = processes.filter_map(|process| process.path().join("exe").read_link().ok());
    programs.map(|program| program.display().to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claude_code_is_not_taken_for_the_app() {
        let apps = [
            "/Applications/Claude.app/Contents/MacOS/Claude",
            r"C:\Users\a\AppData\Local\AnthropicClaude\app-1.1.0\claude.exe",
            r"C:\Program Files\WindowsApps\Claude_1.1.0.0_x64__pzs8sxrjxfjjc\app\Claude.exe",
            r"C:\Program Files\WindowsApps\AnthropicPBC.Claude_1.1.0.0_x64__fnn82j28hfe8t\app\claude.exe",
        ];
        assert!(apps.into_iter().all(is_desktop));
        assert!(
            ![r"C:\Users\a\.local\bin\claude.exe", "/home/a/.local/bin/claude"]
                .into_iter()
                .any(is_desktop)
        );
    }
}
