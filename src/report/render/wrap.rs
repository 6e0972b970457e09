//! Fits prose to the terminal. A word, a path and a command are never split.

use std::sync::OnceLock;

use textwrap::core::{Word, display_width};

/// Longer lines are hard to read. A pipe and a file get this width too.
const WIDEST: usize = 110;
const NARROWEST: usize = 40;
/// Stands for a space inside a command while the text is wrapped.
const KEPT_SPACE: char = '\u{a0}';

static WIDTH: OnceLock<usize> = OnceLock::new();

pub fn fit_to(columns: usize) {
    WIDTH.get_or_init(|| columns.clamp(NARROWEST, WIDEST));
}

/// `text` wrapped after `lead`, with its further lines under its first.
pub fn paragraph(lead: &str, text: &str) -> String {
    wrapped(lead, &" ".repeat(display_width(lead)), text, width())
}

/// The same after a long `lead`, with its further lines indented only a little.
pub fn headline(lead: &str, text: &str) -> String {
    wrapped(lead, "    ", text, width())
}

fn width() -> usize {
    WIDTH.get().copied().unwrap_or(WIDEST)
}

fn wrapped(lead: &str, indent: &str, text: &str, width: usize) -> String {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let unbroken = |(index, piece): (usize, &str)| {
        if is_paired && index % 2 == 1 {
            piece.replace(' ', &KEPT_SPACE.to_string())
        } else {
            piece.to_owned()
        }
    };
    let text = text.split('`').enumerate().map(unbroken).collect::<Vec<_>>().join("`");
    let options = textwrap::Options::new(width)
        .initial_indent(lead)
        .subsequent_indent(indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::Custom(words));
    textwrap::fill(&text, options).replace(KEPT_SPACE, " ") + "\n"
}

/// Japanese and Chinese have no spaces, and may be broken between any two characters. Unicode's
/// own rules would break paths and Korean words too.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_unspaced = |c: char| matches!(c, '\u{3001}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ff01}'..='\u{ff60}');
    let pieces = line.split_inclusive(' ').flat_map(move |word| {
        let is_code = word.contains(['/', '\\', '`']) && word.starts_with(|c: char| c.is_ascii());
        let mut starts = word
            .char_indices()
            .skip(1)
            .filter(move |&(_, c)| !is_code && is_unspaced(c) && !"、。，）」".contains(c))
            .map(|(at, _)| at);
        let mut start = Some(0);
        std::iter::from_fn(move || {
            let from = std::mem::replace(&mut start, starts.next())?;
            Some(&word[from..start.unwrap_or(word.len())])
        })
    });
    Box::new(pieces.map(Word::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn japanese_is_wrapped_and_a_command_a_path_and_a_korean_word_are_not() {
        let lines = wrapped("> ", "  ", &"認証に失敗しました。".repeat(8), 40);
        assert!(lines.lines().count() > 3 && lines.lines().all(|line| display_width(line) <= 40));
        for whole in [
            "`claude mcp login a-long-name`",
            "/Users/ann/書類/設定ファイル/server.js",
            "실행할수있는프로그램또는배치파일",
        ] {
            assert!(wrapped("", "", &format!("one two {whole} three"), 12).contains(whole));
        }
    }
}
