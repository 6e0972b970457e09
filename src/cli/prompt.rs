//! Questions to the person at the terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal;

/// Keys that follow Enter within this time belong to a paste of several lines.
const WITHIN_A_PASTE: Duration = Duration::from_millis(100);
/// Linux cuts a longer line to this length, where the terminal does not mark it as a paste.
const CUT_LINE_BYTES: usize = 4095;
/// The exit code of a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()
}

/// Asks until the answer is yes, no or Enter alone. The end of the input is a no.
pub fn confirm(question: &str, default: bool) -> bool {
    loop {
        let answer = line(&format!("{question} [{}]", if default { "Y/n" } else { "y/N" }));
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return true,
            "n" | "no" => return false,
            "" => return default && !answer.is_empty(),
            _ => {}
        }
    }
}

/// An answer as a plain line, which also works where the input is a pipe.
pub fn line(question: &str) -> String {
    let (mut answer, mut out) = (String::new(), io::stdout());
    let _ = write!(out, "{question} ").and_then(|()| out.flush());
    let _ = io::stdin().read_line(&mut answer);
    answer
}

/// Reads a value of any length and any number of lines, without echoing it. A value that the
/// terminal may have cut short is an error.
pub fn hidden_value(question: &str) -> io::Result<String> {
    let typed = read_hidden(question);
    writeln!(io::stdout())?;
    let typed = typed?.unwrap_or_else(|| std::process::exit(INTERRUPTED));
    if typed.lines().any(|line| line.len() == CUT_LINE_BYTES) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(typed)
}

fn read_hidden(question: &str) -> io::Result<Option<String>> {
    let ask = || write!(io::stdout(), "{question}: ").and_then(|()| io::stdout().flush());
    #[cfg(unix)]
    let _restores_terminal = super::password_mode::PasswordMode::wait_for_input(ask)?;
    let _raw_mode = RawMode::enter()?;
    #[cfg(not(unix))]
    ask()?;
    read_until_enter()
}

/// The terminal hands over each key and shows none, until this is dropped. Its usual mode would
/// cut a long line short.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<RawMode> {
        terminal::enable_raw_mode().map(|()| RawMode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

/// Nothing after Ctrl-C.
fn read_until_enter() -> io::Result<Option<String>> {
    let (mut text, mut follows_enter) = (String::new(), false);
    while !follows_enter || event::poll(WITHIN_A_PASTE)? {
        let (code, modifiers) = match event::read()? {
            Event::Paste(pasted) => {
                text.push_str(&pasted);
                continue;
            }
            Event::Key(KeyEvent {
                code,
                modifiers,
                kind: KeyEventKind::Press | KeyEventKind::Repeat,
                ..
            }) => (code, modifiers),
            _ => continue,
        };
        // AltGr arrives as Ctrl with Alt, and types an ordinary character.
        match (code, modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Char('c' | 'd'), true) => return Ok(None),
            (KeyCode::Char('u'), true) => text.clear(),
            (KeyCode::Char('j'), true) => text.push('\n'),
            (KeyCode::Enter, _) => text.push('\r'),
            (KeyCode::Tab, _) => text.push('\t'),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
            (KeyCode::Char(typed), false) => text.push(typed),
            _ => continue,
        }
        follows_enter = text.ends_with(['\r', '\n']);
    }
    Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n")))
}
