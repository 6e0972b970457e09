//! A server's latest lines of stderr. They are read only if something fails, so a chatty server costs little.

use std::collections::VecDeque;
use std::sync::Arc;

use super::suspect::Suspect;
use crate::base::text::pattern;
use crate::config::secrecy;
use crate::rules::causes::KnownWording;
use crate::rules::causes::{Flag, SeenIn, is_closing_hint};
use crate::scan::{Line, LineRef, bytes};

/// Lines held for each server.
pub const HELD_LINES: usize = 30;
/// How many of the latest held lines may explain a failure after the handshake.
pub const LAST_WORDS: usize = 12;
/// Lines that a wording with the flag `multiline` may span.
const SPANNED_LINES: usize = 4;

#[derive(Debug, Default)]
pub struct Stderr {
    pub lines: VecDeque<Line>,
    pub has_stack_trace: bool,
    previous: Previous,
}

/// What the previous line was, which helps to recognise source code in a stack trace.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Previous {
    #[default]
    Dropped,
    Held,
    PythonFrame(u64),
}

impl Stderr {
    /// Holds a line, and returns the oldest one if that no longer fits. Source code in a stack trace is
    /// not held, because it mentions errors that did not happen.
    pub fn hold(&mut self, line: LineRef, file: &Arc<str>) -> Option<Line> {
        let text = line.text.trim_start();
        match std::mem::take(&mut self.previous) {
            Previous::PythonFrame(number)
                if line.number <= number + 1 && line.text.starts_with("    ") => {}
            // A line of carets marks the line above it as source code, so drop both.
            previous
                if text.bytes().all(|byte| matches!(byte, b'^' | b'~')) && text.contains('^') =>
            {
                self.lines.truncate(
                    self.lines.len().saturating_sub(usize::from(previous == Previous::Held)),
                );
            }
            _ if is_stack_frame(text) => {
                if text.starts_with('F') {
                    self.previous = Previous::PythonFrame(line.number);
                }
                self.has_stack_trace = true;
            }
            _ => {
                self.previous = Previous::Held;

                let line = without_value_of_flag(line.keep(file), self.lines.back());
                self.lines.push_back(without_payload(line));
            }
        }
        (self.lines.len() > HELD_LINES).then(|| self.lines.pop_front())?
    }

    /// Removes and returns the held lines. Lines with `${` stay, since they may echo a placeholder that
    /// the server received.
    pub fn keep_echoes(&mut self) -> Vec<Line> {
        let (echoes, rest): (Vec<Line>, Vec<Line>) = self.lines.drain(..).partition(may_echo);
        self.lines.extend(echoes);
        self.previous = Previous::Dropped;
        rest
    }

    pub fn echo(&self) -> Option<Suspect> {
        let candidates = self.lines.iter().filter(|line| may_echo(line));
        candidates
            .filter_map(|line| Suspect::read(line, SeenIn::Call))
            .rfind(|suspect| suspect.has(Flag::Echo))
    }

    fn latest(&self, lines: usize) -> impl Iterator<Item = &Line> {
        self.lines.iter().skip(self.lines.len().saturating_sub(lines))
    }

    pub fn best(&self, seen_in: SeenIn, lines: usize) -> Option<Suspect> {
        let below = self.latest(lines).skip(1).map(Some).chain([None]);
        let read = |(line, next)| Some(Suspect::read(line, seen_in)?.with_names_from(next));
        self.latest(lines).zip(below).map(read).fold(None, Suspect::better)
    }

    /// Returns a banner that says the server listens on a port, unless an error follows it. What such a
    /// server prints besides, such as "Bearer token required", is about its HTTP clients.
    pub fn announced_port(&self) -> Option<Suspect> {
        let is_error = |line: &&Line| line.text.to_ascii_lowercase().contains("error");
        let since_last_error = self.lines.iter().rev().take_while(|line| !is_error(line));
        let mut suspects = since_last_error.filter_map(|line| Suspect::read(line, SeenIn::Any));
        suspects.find(|suspect| suspect.clue.wording.is(KnownWording::ListensOnAPort))
    }

    /// Returns the best suspect among messages that are split over several lines.
    pub fn best_across_lines(&self, lines: usize) -> Option<Suspect> {
        let lines: Vec<&Line> = self.latest(lines).collect();
        let continues = |pair: &[&Line]| {
            pair[1].number <= pair[0].number + 1
                && (pair[0].text.len() >= 60 || pair[1].text.starts_with("  "))
        };
        let read = |window: &[&Line]| {
            window.windows(2).all(continues).then_some(())?;
            let text = window.iter().map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
            let suspect = Suspect::read(&window[0].with_text(text), SeenIn::Any)?;
            (suspect.is_decisive() && (window.len() == 2 || suspect.has(Flag::Multiline)))
                .then_some(suspect)
        };
        lines.windows(2).chain(lines.windows(SPANNED_LINES)).map(read).fold(None, Suspect::better)
    }

    /// Returns the last line that has a letter in it and is not a closing hint.
    pub fn last_words(&self) -> Option<&Line> {
        self.lines
            .iter()
            .rfind(|line| line.text.contains(char::is_alphabetic) && !is_closing_hint(&line.text))
    }
}

/// Whether a line may repeat a placeholder that the server received.
fn may_echo(line: &Line) -> bool {
    bytes::holds(line.text.as_bytes(), "${")
}

/// Whether `hold` keeps this line whatever came before it.
pub fn is_always_held(line: &[u8]) -> bool {
    let text = bytes::text(line);
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || "[{".contains(c))
        && !is_stack_frame(&text)
}

/// Node.js prints a long list with one item on each line, so a flag's secret can stand below its flag,
/// where masking line by line would miss it.
fn without_value_of_flag(mut line: Line, above: Option<&Line>) -> Line {
    pattern!(LAST_FLAG = r#"['"]--?([A-Za-z][A-Za-z_-]*)['"],$"#);
    pattern!(FIRST_ITEM = r#"^\s*['"]([^-'"$][^'"]*)"#);
    let flag =
        above.filter(|it| it.text.ends_with(',')).and_then(|it| LAST_FLAG.captures(&it.text));
    if flag.is_some_and(|found| secrecy::is_credential(&found[1]))
        && let Some(value) = FIRST_ITEM.captures(&line.text).and_then(|found| found.get(1))
    {
        let range = value.range();
        line.text.replace_range(range, secrecy::HIDDEN);
    }
    line
}

/// Cuts the payload off a JSON-RPC message on stderr, to keep the conversation out of the evidence.
fn without_payload(mut line: Line) -> Line {
    if bytes::holds(line.text.as_bytes(), "jsonrpc") || line.text.contains("tools/call") {
        let after = |key: &&str| line.text.find(*key).map(|at| at + key.len());
        if let Some(end) = ["params", "arguments", "result"].iter().filter_map(after).min() {
            line.text.replace_range(end.., " [left out]");
        }
    }
    line
}

/// Whether `text` is a stack frame of Node.js, Java, .NET, Python or Go. Prose such as "at least one of"
/// is not.
fn is_stack_frame(text: &str) -> bool {
    pattern!(
        FRAME =
            r"^at (?:(?:async |new )?[^ (]+(?: \[as [^ ]+\])? ?(?:\(.*)?|.*:[0-9]+\)?(?: \{)?)$"
    );
    let is_go =
        || text.starts_with("goroutine ") || (text.contains(".go:") && text.contains(" +0x"));
    text.starts_with("File \"") || (text.starts_with("at ") && FRAME.is_match(text)) || is_go()
}
