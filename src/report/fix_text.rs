//! A fix in words. Each output format lays out its blocks in its own way.

use serde::{Serialize, Serializer};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FixText {
    pub blocks: Vec<Block>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    /// Backticks in it mark code.
    Prose(String),
    Numbered(usize, String),
    /// To be typed or pasted as it is.
    Code(Vec<String>),
}

impl FixText {
    pub fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Prose(text.into()));
    }

    pub fn number(&mut self, text: impl Into<String>) {
        let earlier =
            self.blocks.iter().filter(|block| matches!(block, Block::Numbered(..))).count();
        self.blocks.push(Block::Numbered(earlier + 1, text.into()));
    }

    pub fn code(&mut self, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<String> = lines.into_iter().collect();
        self.blocks.extend((!lines.is_empty()).then_some(Block::Code(lines)));
    }

    /// The command, where the fix is to run just one.
    pub fn only_command(&self) -> Option<&str> {
        match &self.blocks[..] {
            [Block::Prose(_), Block::Code(lines)]
            | [Block::Prose(_), Block::Code(lines), Block::Prose(_)]
                if lines.len() == 1 && !lines[0].contains('<') =>
            {
                Some(&lines[0])
            }
            _ => None,
        }
    }

    /// A last sentence. Numbered steps have an end of their own.
    pub fn conclude(&mut self, sentence: impl AsRef<str>) {
        match (self.blocks.as_mut_slice(), sentence.as_ref()) {
            (_, "") | ([.., Block::Numbered(..)], _) => {}
            ([Block::Prose(text)], sentence) => *text = format!("{text} {sentence}"),
            (_, sentence) => self.say(sentence),
        }
    }
}

/// As JSON has it: a line for each block, and code indented by four spaces.
impl std::fmt::Display for FixText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines = self.blocks.iter().flat_map(|block| match block {
            Block::Prose(text) => vec![text.clone()],
            Block::Numbered(number, text) => vec![format!("{number}. {text}")],
            Block::Code(lines) => lines.iter().map(|line| format!("    {line}")).collect(),
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl Serialize for FixText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
