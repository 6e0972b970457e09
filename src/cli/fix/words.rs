//! What `mcpwhy fix` says when it asks, and when it leaves a fault.

use std::path::Path;

use crate::base::text;
use crate::repair::{Consent, Doubt, Exposure, Skip};
use crate::report::edits;
use crate::report::redact::Redactor;
use crate::report::render::text::paragraph;

pub fn offer_of_shells_value(name: &str, doubt: Option<&Doubt>, redactor: &Redactor) -> String {
    match doubt {
        None => format!("Use the {name} that this shell has?"),
        Some(doubt) => {
            format!("This shell has {name}, but {}. Use it here?", words_of_doubt(doubt, redactor))
        }
    }
}

fn words_of_doubt(doubt: &Doubt, redactor: &Redactor) -> String {
    match doubt {
        Doubt::UsedBy(server) => {
            format!("it may be meant for server \"{}\"", redactor.name(server))
        }
        Doubt::OneOfSeveral => {
            "the error does not say which of the entry's credentials was refused".to_owned()
        }
    }
}

/// What the user is asked to agree to, with each entry that a host would be given.
pub fn consent(consent: &Consent, redactor: &Redactor) -> String {
    let warning = paragraph("  note: ", &words_of_consent(consent, redactor));
    let Consent::GivesEntries(entries) = consent else { return warning };
    entries.iter().fold(warning, |out, (name, entry)| out + &edits::whole_entry(name, entry))
}

fn words_of_consent(consent: &Consent, redactor: &Redactor) -> String {
    let shown = |path: &Path| redactor.name(&path.to_string_lossy());
    match consent {
        Consent::GivesEntries(entries) => {
            let names =
                text::list(entries.iter().map(|(name, _)| format!("\"{}\"", redactor.name(name))));
            format!("this gives Claude {names}, which it does not run so far")
        }
        Consent::OtherProject(project) => {
            format!("this edit is in the project {}, which is not this folder's", shown(project))
        }
        Consent::ExposesSecret(file, Exposure::TrackedByGit) => {
            format!("this puts a secret into {}, which git tracks", shown(file))
        }
        Consent::ExposesSecret(file, Exposure::ReadableByOthers) => format!(
            "this puts a secret into {}, which other users of this machine can read (`chmod 600` stops that)",
            shown(file)
        ),
    }
}

pub fn reason(skip: &Skip, redactor: &Redactor) -> String {
    const AT_A_PROMPT: &str = "To decide, run `mcpwhy fix` in a terminal, without --yes";
    match skip {
        Skip::NoValue(name) => format!("no new value of {} is known for this server; run `mcpwhy fix` in a terminal and type it", redactor.name(name)),
        Skip::DoubtfulValue(name, doubt) => format!("this shell has {}, but {}. {AT_A_PROMPT}", redactor.name(name), words_of_doubt(doubt, redactor)),
        Skip::BrokenValue(name) => format!("what was pasted for {} is cut short, or has several lines; copy just the value, and run `mcpwhy fix` again", redactor.name(name)),
        Skip::SecretInArgument => "it would put a secret into an argument, which other programs can read".into(),
        Skip::SecretInTeamsFile => "it would put a secret into a file that your team shares".into(),
        Skip::NotApproved => "it needs your own copy of the team's entry, which is made only once you have approved the server".into(),
        Skip::NoPlace => "the file has something else where the edit would go".into(),
        Skip::Linked(other) => format!("a link makes its file one with {}, which others read too", redactor.name(other)),
        Skip::NeedsConsent(consent) => format!("{}. {AT_A_PROMPT}", words_of_consent(consent, redactor)),
        Skip::NoEffect => "the edit would not end the fault".into(),
        Skip::Unreadable(file, reason) => redactor.name(&format!("{file}: {reason}")),
    }
}
