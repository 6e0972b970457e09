//! The words for what qualifies a finding.

use crate::report::message::{Message, list, message, name, own};

use crate::correlate::problem::Reach;
use crate::correlate::{Note, Remark};
use crate::rules::hosts::Host;

pub fn remark(remark: &Remark) -> Message {
    message!(match remark {
        Remark::FailedOtherwiseSince => "a later start failed in another way",
        Remark::NoLongerStarted => "it is no longer started",
        Remark::Removed => "no config here has it any more",
        Remark::NotSeenSince => "not seen since",
        Remark::Aged => "it has started cleanly since, and the logs go on for over a week",
        Remark::ConfigChanged => "the config no longer has it",
        Remark::OnlyMentioned => "the log mentions this, and shows no failure",
        Remark::CallSucceeded => "but a log shows a call returning no error",
        Remark::Connects => "but a log shows it connecting",
        Remark::ConnectedEarlier => "it has connected, but perhaps before this was so",
        Remark::WorkedAround { file, .. } => {
            return message!("worked around: it connects from {file}", file = name(file));
        }
        Remark::OnlyInTheCopy => {
            "the logs show servers being launched, so perhaps only the sent copy has this"
        }
        Remark::AnotherVersionWorks => {
            "one of several pasted versions, and a log shows a call returning no error"
        }
        Remark::SendersRedaction => "probably its sender's redaction",
        Remark::NotKnownFromFiles => "not known from these files",
        Remark::Allowed => "allowed",
    })
}

pub fn note(note: &Note) -> Message {
    let hosts = |hosts: &[Host]| list(hosts.iter().map(|host| own(host.label())));
    match note {
        Note::ConfigStillHasIt => {
            message!("the latest start does not log this, but the config still has it")
        }
        Note::OnlyRestartLeft => message!("the config has been fixed since"),
        Note::ChangedByHand => message!("the config may have been fixed since"),
        Note::InProject(folder) => {
            message!("this was in the project whose logs are under {folder}", folder = name(folder))
        }
        Note::RefusedKeyLedToSignIn => {
            message!("a key was sent, and the client fell back to a sign-in because it was refused")
        }
        Note::NoKeySent => {
            message!(
                "no key was sent; if the server takes one rather than a sign-in, add it to \"headers\""
            )
        }
        Note::KeyFromShell(names) => message!(
            "this shell has {names}; a claude that was started without it sends the placeholder, which is refused alike",
            names = list(names.iter().map(name))
        ),
        Note::IgnoredKey(key) => {
            message!("Claude Code ignores the entry's \"{key}\"", key = own(key))
        }
        Note::OnlyCoworksCopy => {
            message!("this is the copy that serves Cowork and Code sessions; chat may work")
        }
        Note::ResultNotLogged => {
            message!("the server said this, but the log does not show the call's result")
        }
        Note::PluginIsAGuess => {
            message!("several plugins have a server of this name, so which one is meant is a guess")
        }
        Note::AssumedCowork => {
            message!("no log shows where this plugin is used; this applies to Cowork")
        }
        Note::RuleLastSeenOn { known, this } => message!(
            "this rule was last seen on Claude Desktop {known}, and this is {this}",
            known = own(known),
            this = own(this)
        ),
        Note::RestsOnOneReport(build) => {
            message!("this rests on one report, of Claude Desktop {build}", build = own(build))
        }
        Note::OwnEntryLacks { file, names } => message!(
            "your own entry in {file} has no value for {names}",
            file = name(file),
            names = list(names.iter().map(name))
        ),
        Note::LastWorked { time, version, builds } => {
            let (then, now) =
                builds.map(|(then, now)| (then.to_string(), now.to_string())).unwrap_or_default();
            let template = match (version, builds) {
                (_, Some(_)) => {
                    "it last connected on {time}, under Claude Desktop {then}; this is {now}"
                }
                (Some(_), None) => {
                    "it last connected on {time}, as version {version}; look for what has changed since"
                }
                (None, None) => "it last connected on {time}; look for what has changed since",
            };
            message!(
                template,
                time = own(time.brief()),
                version = name(version.as_deref().unwrap_or_default()),
                then = own(then),
                now = own(now)
            )
        }
        Note::Affects(Reach { hosts: failing, systems, works }) => {
            let template = match (systems.is_empty(), works.is_empty()) {
                (true, true) => "affects {failing}",
                (true, false) => "affects {failing}; works in {works}",
                (false, true) => "affects {failing} on {systems}",
                (false, false) => "affects {failing} on {systems}; works in {works}",
            };
            message!(
                template,
                failing = hosts(failing),
                systems = list(systems.iter().map(|os| own(os.label()))),
                works = hosts(works)
            )
        }
    }
}
