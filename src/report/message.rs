//! A sentence with typed arguments. An argument's type says where its text comes from, and that
//! alone decides how it is masked. `Redactor::fill` is the one way to turn a message into text.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use crate::base::Os;

#[derive(Debug, Clone)]
pub struct Message {
    /// mcpwhy's own words. `{file}` stands for the argument of that name, and any other brace is text.
    pub template: Cow<'static, str>,
    pub arguments: Vec<(&'static str, Argument)>,
}

#[derive(Debug, Clone)]
pub enum Argument {
    /// A server's, a tool's, a variable's or a key's name, or a path.
    Name(String),
    /// A program, a script or a package out of an entry, which may have arguments run into it.
    ConfigValue(String),
    /// Free text from a log or a server, with the server that it is about.
    LogText {
        server: Option<String>,
        text: String,
    },
    /// Something that was given to mcpwhy on its command line, or an address. It may hold a login.
    Given(String),
    /// Words of mcpwhy's own that were read back from a bundle, and may have been edited there.
    Stored(String),
    /// Words or a number that come from mcpwhy itself.
    Own(String),
    /// `1 log`, `2 logs`.
    Count(usize, &'static str),
    /// `a, b and c`. Past the given number of items, it only says how many more there are.
    List(Vec<Argument>, usize),
    /// One word of a command for this system's shell.
    ShellWord(Box<Argument>, Os),
    Clause(Message),
}

/// `message!("{file} is empty", file = path(file))`
macro_rules! message {
    ($template:expr $(, $name:ident = $argument:expr)* $(,)?) => {
        $crate::report::message::Message {
            template: $template.into(),
            arguments: vec![$((stringify!($name), $argument.into())),*],
        }
    };
}
pub(crate) use message;

impl From<Message> for Argument {
    fn from(message: Message) -> Argument {
        Argument::Clause(message)
    }
}

pub fn name(text: impl ToString) -> Argument {
    Argument::Name(text.to_string())
}

pub fn path(path: impl AsRef<Path>) -> Argument {
    name(path.as_ref().display())
}

pub fn log_text(server: Option<&str>, text: &str) -> Argument {
    Argument::LogText { server: server.map(str::to_owned), text: text.to_owned() }
}

pub fn given(text: &str) -> Argument {
    Argument::Given(text.to_owned())
}

pub fn own(words: impl Display) -> Argument {
    Argument::Own(words.to_string())
}

/// A name in double quotes.
pub fn quoted(text: impl ToString) -> Argument {
    message!("\"{name}\"", name = name(text)).into()
}

pub fn list(items: impl IntoIterator<Item = Argument>) -> Argument {
    Argument::List(items.into_iter().collect(), usize::MAX)
}

/// A list that may be long, of which the first few are shown.
pub fn some_of(items: impl IntoIterator<Item = Argument>) -> Argument {
    Argument::List(items.into_iter().collect(), 5)
}

pub fn shell_word(word: Argument, os: Os) -> Argument {
    Argument::ShellWord(Box::new(word), os)
}

/// Words that an earlier run put into a bundle.
pub fn stored(words: &str) -> Message {
    message!("{words}", words = Argument::Stored(words.to_owned()))
}
