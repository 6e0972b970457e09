//! The words for what qualifies a finding.

use std::borrow::Cow;

use crate::base::text;
use crate::correlate::{Note, Remark};
use crate::report::redact::Redactor;
use crate::rules::hosts::Host;

pub fn remark(remark: &Remark, redactor: &Redactor) -> Cow<'static, str> {
    Cow::Borrowed(match remark {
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
        Remark::WorkedAround(file) => {
            return format!("worked around: it connects from {}", redactor.name(file)).into();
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

pub fn note(note: &Note, redactor: &Redactor) -> String {
    let hosts = |hosts: &[Host]| text::list(hosts.iter().map(|host| host.label()));
    match note {
        Note::ConfigStillHasIt => {
            "the latest start does not log this, but the config still has it".into()
        }
        Note::OnlyRestartLeft => "the config has been mended since".into(),
        Note::ChangedByHand => "the config may have been mended since".into(),
        Note::InProject(folder) => {
            format!("this was in the project whose logs are under {}", redactor.name(folder))
        }
        Note::RefusedKeyLedToSignIn => {
            "a key was sent, and the client fell back to a sign-in because it was refused".into()
        }
        Note::NoKeySent => {
            "no key was sent; if the server takes one rather than a sign-in, add it to \"headers\""
                .into()
        }
        Note::KeyFromShell(names) => format!(
            "this shell has {}; a claude that was started without it sends the placeholder, which is refused alike",
            redactor.name(&text::list(names))
        ),
        Note::IgnoredKey(key) => format!("Claude Code ignores the entry's \"{key}\""),
        Note::OnlyCoworksCopy => {
            "this is the copy that serves Cowork and Code sessions; chat may work".into()
        }
        Note::ResultNotLogged => {
            "the server said this, but the log does not show the call's result".into()
        }
        Note::PluginIsAGuess => {
            "several plugins have a server of this name, so which one is meant is a guess".into()
        }
        Note::AssumedCowork => {
            "no log shows where this plugin is used; this applies to Cowork".into()
        }
        Note::RuleLastSeenOn { known, this } => {
            format!("this rule was last seen on Claude Desktop {known}, and this is {this}")
        }
        Note::RestsOnOneReport(build) => {
            format!("this rests on one report, of Claude Desktop {build}")
        }
        Note::OwnEntryLacks { file, names } => {
            format!(
                "your own entry in {} has no value for {}",
                redactor.name(file),
                redactor.name(&text::list(names))
            )
        }
        Note::Affects { hosts: failing, systems, works } => {
            let on = text::list(systems.iter().map(|os| os.label()));
            let on = if on.is_empty() { on } else { format!(" on {on}") };
            let elsewhere = if works.is_empty() {
                String::new()
            } else {
                format!("; works in {}", hosts(works))
            };
            format!("affects {}{on}{elsewhere}", hosts(failing))
        }
    }
}
