//! Turns a message into text, with each argument masked as its type demands.

use super::Redactor;
use crate::base::text;
use crate::report::message::{Argument, Message};
use crate::report::shell;

impl Redactor {
    pub fn fill(&self, message: &Message) -> String {
        let mut pieces = message.template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let named = piece.split_once('}').and_then(|(name, rest)| {
                Some((&message.arguments.iter().find(|(own, _)| *own == name)?.1, rest))
            });
            match named {
                Some((argument, rest)) => filled += &(self.in_sentence(argument) + rest),
                None => filled += &format!("{{{piece}"),
            }
        }
        filled
    }

    /// Masks one argument that stands outside a sentence, in a table or a block of code.
    pub fn show(&self, argument: &Argument) -> String {
        match argument {
            Argument::Name(text) | Argument::Stored(text) => self.name(text),
            Argument::ConfigValue(text) => self.word(text),
            Argument::LogText { server, text } => self.quote_from(server.as_deref(), text),
            Argument::Given(text) => self.argument(text),
            Argument::Own(words) => words.clone(),
            Argument::Count(number, noun) => text::count(*number, noun),
            Argument::List(items, shown) => {
                let items = text::distinct(items.iter().map(|item| self.in_sentence(item)));
                let rest = (items.len() > *shown).then(|| format!("{} more", items.len() - shown));
                text::list(items.into_iter().take(*shown).chain(rest))
            }
            Argument::ShellWord(word, os) => shell::word(&self.in_sentence(word), *os),
            Argument::Clause(message) => self.fill(message),
        }
    }

    /// Masks an argument for a sentence. Backticks mark code there, so those in foreign text become
    /// apostrophes.
    fn in_sentence(&self, argument: &Argument) -> String {
        match argument {
            Argument::Name(_)
            | Argument::ConfigValue(_)
            | Argument::LogText { .. }
            | Argument::Given(_) => self.show(argument).replace('`', "'"),
            Argument::Own(_)
            | Argument::Stored(_)
            | Argument::Count(..)
            | Argument::List(..)
            | Argument::ShellWord(..)
            | Argument::Clause(_) => self.show(argument),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::secrecy::Secret;
    use crate::report::message::{log_text, message, name, own, some_of};

    #[test]
    fn an_argument_is_masked_by_its_type_and_is_never_read_as_a_template() {
        let redactor = Redactor::new([Secret::credential("made-up-41x")], []);
        let message = message!(
            "{\"a\": {server}} said {said} {times}",
            server = name("{said}`"),
            said = log_text(None, "got made-up-41x"),
            times = own("twice")
        );
        assert_eq!(redactor.fill(&message), "{\"a\": {said}'} said got [hidden] twice");
    }

    #[test]
    fn a_long_list_says_how_many_it_leaves_out() {
        assert_eq!(
            Redactor::default().show(&some_of((1..8).map(name))),
            "1, 2, 3, 4, 5 and 2 more"
        );
    }
}
