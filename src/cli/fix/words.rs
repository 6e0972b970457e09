//! What `mcpwhy fix` says when it asks, and when it leaves a fault.

use crate::correlate::Consent;
use crate::repair::{Doubt, Skip};
use crate::report::message::{Message, list, message, name, own, path, quoted};

pub fn offer_of_shells_value(variable: &str, doubt: Option<&Doubt>) -> Message {
    match doubt {
        None => message!("Use the {variable} that this shell has?", variable = name(variable)),
        Some(it) => message!(
            "This shell has {variable}, but {doubt}. Use it here?",
            variable = name(variable),
            doubt = self::doubt(it)
        ),
    }
}

fn doubt(doubt: &Doubt) -> Message {
    match doubt {
        Doubt::UsedBy(server) => {
            message!("it may be meant for server {server}", server = quoted(server))
        }
        Doubt::OneOfSeveral => {
            message!("the error does not say which of the entry's credentials was refused")
        }
    }
}

pub fn consent(consent: &Consent) -> Message {
    match consent {
        Consent::GivesEntries(servers) => message!(
            "this gives Claude an entry for {servers} that it does not run so far",
            servers = list(servers.iter().map(quoted))
        ),
        Consent::ChangesArgument(flag) => message!(
            "this takes away `{flag}`, which may have been meant to restrict the server",
            flag = name(flag)
        ),
        Consent::ShortensPath => {
            message!(
                "this takes away a part of the address, which may have been meant to restrict the server"
            )
        }
        Consent::OtherPackage(package) => message!(
            "this makes Claude download and run the package {package}",
            package = own(package)
        ),
        Consent::SwitchedOff => {
            message!(
                "the entry is marked as switched off, which Claude ignores, so this lets Claude run it"
            )
        }
        Consent::OtherProject(project) => message!(
            "this edit is in the project {project}, which is not this folder's",
            project = path(project)
        ),
        Consent::SecretInTrackedFile(file) => {
            message!("this puts a secret into {file}, which git tracks", file = path(file))
        }
        Consent::SecretInOpenFile(file) => message!(
            "this puts a secret into {file}, which other users of this machine can read (`chmod 600` stops that)",
            file = path(file)
        ),
    }
}

pub fn reason(skip: &Skip) -> Message {
    let decide = own("To decide, run `mcpwhy fix` in a terminal, without --yes");
    match skip {
        Skip::NoValue(variable) => message!(
            "no new value of {variable} is known for this server; run `mcpwhy fix` in a terminal and type it",
            variable = name(variable)
        ),
        Skip::DoubtfulValue(variable, it) => message!(
            "this shell has {variable}, but {doubt}. {decide}",
            variable = name(variable),
            doubt = doubt(it),
            decide = decide
        ),
        Skip::BrokenValue(variable) => message!(
            "what was pasted for {variable} is cut short, or has several lines; copy just the value, and run `mcpwhy fix` again",
            variable = name(variable)
        ),
        Skip::SecretInArgument => {
            message!("it would put a secret into an argument, which other programs can read")
        }
        Skip::SecretInTeamsFile => {
            message!("it would put a secret into a file that your team shares")
        }
        Skip::NotApproved => {
            message!(
                "it needs your own copy of the team's entry, which is made only once you have approved the server"
            )
        }
        Skip::NoPlace => message!("the file has something else where the edit would go"),
        Skip::Linked(other) => message!(
            "a link makes its file one with {other}, which others read too",
            other = path(other)
        ),
        Skip::NeedsConsent(it) => {
            message!("{consent}. {decide}", consent = consent(it), decide = decide)
        }
        Skip::NoEffect => message!("the edit would not end the fault"),
        Skip::Unreadable(file, reason) => {
            message!("{file}: {reason}", file = path(file), reason = name(reason))
        }
    }
}
