//! What `mcpwhy fix` shows of an edit. Each line is masked as part of its whole file.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use colored::Colorize;
use similar::{ChangeTag, TextDiff};

use super::steps;
use crate::base::text::pattern;
use crate::base::{App, text};
use crate::collect::StepOutcome;
use crate::config::secrecy;
use crate::correlate::author::edits::Settings;
use crate::report::message;
use crate::report::redact::Redactor;
use crate::report::render::wrap::paragraph;

/// A longer line is a whole file without line ends, so only the place of the change is shown.
const LINE_BYTES: usize = 400;

pub fn heading(headline: &str) -> String {
    paragraph(&format!("{} ", "fault:".red().bold()), headline)
}

pub fn note(text: &str) -> String {
    paragraph("  note: ", text)
}

pub fn left(reason: &str) -> String {
    paragraph(&format!("  {} ", "left:".yellow().bold()), reason) + "\n"
}

pub fn change(file: &Path, old: &str, new: &str, redactor: &Redactor) -> String {
    let mut out = format!("  {} {}\n", "in".bold(), redactor.show(&message::path(file)));
    if old == new {
        return out + "    the same text, saved as UTF-8 without a byte-order mark\n";
    }
    let first_difference = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let [in_old, in_new] = text::differing_lines(old, new);
    let (masked_old, masked_new) =
        (secrecy::mask_within(old, in_old.clone()), secrecy::mask_within(new, in_new.clone()));
    let [old_lines, new_lines] =
        [&masked_old, &masked_new].map(|text| text.split('\n').collect::<Vec<_>>());
    let [plain_old, plain_new] =
        [&old[in_old], &new[in_new]].map(|text| text.split('\n').collect::<Vec<_>>());
    for change in TextDiff::from_slices(&plain_old, &plain_new).iter_all_changes() {
        let (text, line, mark) = match change.tag() {
            ChangeTag::Equal => continue,
            // An empty file is not worth a line.
            ChangeTag::Delete if old.trim() == "{}" => continue,
            ChangeTag::Delete => {
                (old, change.old_index().and_then(|at| old_lines.get(at)), "-".red())
            }
            ChangeTag::Insert => {
                (new, change.new_index().and_then(|at| new_lines.get(at)), "+".green())
            }
        };
        let line = match line.filter(|line| line.len() <= LINE_BYTES) {
            Some(line) => without_false_zeros(line, change.value()).trim_end().replace('\t', "  "),
            None => secrecy::excerpt(text, first_difference, None).0,
        };
        out += &format!("  {mark} {}\n", redactor.show(&message::name(&line)));
    }
    if masked_old == masked_new {
        out += "    only a hidden value changes\n";
    }
    out
}

/// Masking writes 0 for a number, to keep the text valid JSON. Here that would read as the value.
fn without_false_zeros<'a>(masked: &'a str, plain: &str) -> Cow<'a, str> {
    pattern!(ZERO = r#"(": ?)0(?-u:\b)"#);
    if ZERO.is_match(plain) {
        masked.into()
    } else {
        ZERO.replace_all(masked, format!("${{1}}{}", secrecy::HIDDEN))
    }
}

/// An entry that the user is to approve. Nobody can approve a command with pieces hidden, so every
/// key is shown, and only what may be a credential is not.
pub fn whole_entry(name: &str, entry: &str) -> String {
    let text = entry
        .parse::<serde_json::Value>()
        .map_or_else(|_| entry.to_owned(), |value| format!("{value:#}"));
    let is_secret = |secret: &secrecy::Secret| secret.is_credential;
    let redactor = Redactor::new(secrecy::secrets(entry).into_iter().filter(is_secret), []);
    let lines = format!("{}: {text}", serde_json::Value::from(name));
    let shown: String = lines
        .lines()
        .map(|line| format!("    {}\n", redactor.show(&message::log_text(None, line))))
        .collect();
    let count_code = |text: &str| {
        ["$(", "`", "--", ";", "|", "&", "<", ">", "\\n"]
            .iter()
            .map(|sign| text.matches(sign).count())
            .sum::<usize>()
    };
    if count_code(&shown) < count_code(&lines) {
        return shown
            + &note(
                "a hidden part of this entry may be a command. Read it in the file before you agree",
            );
    }
    shown
}

/// What a plugin's users must do, once its server starts through the launcher.
pub fn lines_for_readme(Settings { file, variables }: &Settings, redactor: &Redactor) -> String {
    let lead = message::message!(
        "\nFor your README:\n\n    In Cowork, create the file `{file}` in your home folder, readable only by you, with these lines.\n    In Claude Code, that file works too, and so do variables of your shell.\n\n",
        file = message::name(file)
    );
    let line = |variable: &String| {
        redactor.fill(&message::message!(
            "        {variable}={blank}\n",
            variable = message::name(variable),
            blank = message::name(super::entry::blank(variable))
        ))
    };
    redactor.fill(&lead) + &variables.iter().map(line).collect::<String>()
}

pub fn trial_heading(server: &str, app: App) -> String {
    format!(
        "{} {server}, started as {} would. Nothing is written yet.\n",
        "trial:".bold(),
        app.label()
    )
}

/// How one start in a trial ended. Each text is masked already.
pub enum AttemptEnd {
    CallWorks,
    Lists(usize),
    Fails(String),
    Unknown(String),
}

pub fn attempt(end: &AttemptEnd, time: Duration) -> String {
    let (outcome, words) = match end {
        AttemptEnd::CallWorks => {
            (StepOutcome::Passed, "it starts, and the call returns no error".to_owned())
        }
        AttemptEnd::Lists(tools) => {
            (StepOutcome::Passed, format!("it starts, and lists {}", text::count(*tools, "tool")))
        }
        AttemptEnd::Fails(headline) => {
            (StepOutcome::Failed, headline.trim_end_matches('.').to_owned())
        }
        AttemptEnd::Unknown(why) => (StepOutcome::Unknown, format!("the trial cannot tell. {why}")),
    };
    paragraph(
        &format!("  {} ", steps::mark(outcome)),
        &format!("{words} ({} ms)", time.as_millis()),
    )
}
