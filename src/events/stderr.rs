//! A server's latest lines of stderr. They are read only if something fails, so a chatty server costs little.

use std::collections::VecDeque;

use super::Line;
use super::clue::Clue;
use crate::causes::{Flag, Voice};
use crate::config::secrecy::{Role, mask_value};

/// Lines held for each server.
pub const HELD_LINES: usize = 30;
/// Of those, how many may explain what happens after the handshake.
pub const LAST_WORDS: usize = 12;
/// Lines that a wording with the flag `multiline` may span.
const SPANNED_LINES: usize = 4;

#[derive(Debug, Default)]
pub struct Stderr {
    pub lines: VecDeque<Line>,
    /// The first frame of a stack trace. The others tell nothing more.
    pub stack_frame: Option<Line>,
    previous: Previous,
}

/// The line before, as far as it tells what the next one is.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Previous {
    #[default]
    Dropped,
    Held,
    PythonFrame(u64),
}

impl Stderr {
    /// Gives the oldest line if that no longer fits. Source code in a stack trace is not held: it talks of
    /// errors that did not happen.
    pub fn hold(&mut self, line: Line) -> Option<Line> {
        let text = line.text.trim_start();
        match std::mem::take(&mut self.previous) {
            Previous::PythonFrame(number) if line.number <= number + 1 && line.text.starts_with("    ") => {}
            // Carets point into the line of source above them.
            previous if text.contains('^') && text.trim_matches(['^', '~']).is_empty() => {
                self.lines.truncate(self.lines.len().saturating_sub(usize::from(previous == Previous::Held)));
            }
            _ if ["at ", "File \"", "goroutine "].iter().any(|start| text.starts_with(start)) => {
                if text.starts_with('F') {
                    self.previous = Previous::PythonFrame(line.number);
                }
                self.stack_frame.get_or_insert(line);
            }
            _ => {
                self.previous = Previous::Held;
                let line = without_argument(line, self.lines.back());
                self.lines.push_back(without_payload(line));
            }
        }
        (self.lines.len() > HELD_LINES).then(|| self.lines.pop_front())?
    }

    /// Gives up all lines but those that may show a placeholder which the server received.
    pub fn keep_echoes(&mut self) -> Vec<Line> {
        let (echoes, rest): (Vec<Line>, Vec<Line>) =
            self.lines.drain(..).partition(|line| line.text.contains("${"));
        self.lines.extend(echoes);
        self.previous = Previous::Dropped;
        rest
    }

    pub fn echo(&self) -> Option<Clue> {
        let candidates = self.lines.iter().filter(|line| line.text.contains("${"));
        candidates.filter_map(|line| Clue::read(line, Voice::Call)).rfind(|clue| clue.has(Flag::Echo))
    }

    fn latest(&self, lines: usize) -> impl Iterator<Item = &Line> {
        self.lines.iter().skip(self.lines.len().saturating_sub(lines))
    }

    pub fn best(&self, voice: Voice, lines: usize) -> Option<Clue> {
        self.latest(lines).map(|line| Clue::read(line, voice)).fold(None, Clue::better)
    }

    /// The best clue that line breaks cut into pieces.
    pub fn best_across_lines(&self, lines: usize) -> Option<Clue> {
        let lines: Vec<&Line> = self.latest(lines).collect();
        let continues = |pair: &[&Line]| {
            pair[1].number <= pair[0].number + 1
                && (pair[0].text.len() >= 60 || pair[1].text.starts_with("  "))
        };
        let read = |window: &[&Line]| {
            window.windows(2).all(continues).then_some(())?;
            let text = window.iter().map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
            let clue = Clue::read(&Line { text: text.into(), ..window[0].clone() }, Voice::Any)?;
            (clue.is_decisive() && (window.len() == 2 || clue.has(Flag::Multiline))).then_some(clue)
        };
        lines.windows(2).chain(lines.windows(SPANNED_LINES)).map(read).fold(None, Clue::better)
    }

    /// The last line that says anything. Node.js ends a crash with a hint and its version.
    pub fn last_words(&self) -> Option<&Line> {
        self.lines.iter().rfind(|line| {
            line.text.contains(char::is_alphabetic)
                && !["Node.js v", "(Use `node"].iter().any(|end| line.text.starts_with(end))
        })
    }
}

/// Node.js prints a list of arguments one to a line, which parts a credential from the flag that marks it.
fn without_argument(mut line: Line, previous: Option<&Line>) -> Line {
    fn item(line: &Line) -> Option<&str> {
        line.text.trim().trim_end_matches(',').strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])
    }
    if let Some((flag, value)) = previous.and_then(item).zip(item(&line))
        && Role::of_argument(flag, value) == Role::Credential
    {
        line.text = line.text.replacen(value, &mask_value(value, Role::Credential), 1).into();
    }
    line
}

/// A server that logs its traffic would bring the conversation into the evidence.
fn without_payload(mut line: Line) -> Line {
    if line.text.contains("jsonrpc") || line.text.contains("tools/call") {
        let after = |key: &&str| line.text.find(*key).map(|at| at + key.len());
        if let Some(end) = ["params", "arguments", "result"].iter().filter_map(after).min() {
            line.text.to_mut().replace_range(end.., " [left out]");
        }
    }
    line
}
