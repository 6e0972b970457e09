//! A plugin's fault stops mattering once the same server works from an entry that the user made.

use super::{Assessment, Draft, Subject};
use crate::config::{App, Field, Part, Scope, Server};
use crate::hosts::Launch;
use crate::report::{Severity, Stage};
use crate::words::{self, is_credential};

/// An entry of the user's own.
struct Copy<'a> {
    serves: App,
    server: &'a Server,
    /// How far it got, if it has no fault of its own.
    stage: Option<Stage>,
}

pub fn apply(assessments: &mut [Assessment]) {
    let copies: Vec<Copy> = assessments.iter().filter_map(Copy::of).collect();
    for assessment in assessments {
        let Subject { app, name, plugin, .. } = &assessment.subject;
        let is_plugins = plugin.is_some() || *app == Some(App::Cowork);
        let found = copies
            .iter()
            .find(|copy| is_plugins && Some(copy.serves) == *app && Some(&copy.server.name) == name.as_ref());
        assessment.has_copy = found.is_some();
        let Some(copy) = found.filter(|copy| copy.stage >= Some(Stage::Connected)) else { continue };
        let file = words::file_name(&copy.server.entry.file);
        for draft in assessment.drafts.iter_mut().filter(|draft| draft.is_live()) {
            let lacking = copy.lacks(draft);
            if lacking.is_empty() {
                draft.severity = Severity::Note;
                draft.remark = Some(format!("worked around: it connects from {file}"));
            } else {
                let names = words::list(lacking);
                draft.notes.push(format!("your own entry in {file} connects, but has no value for {names}"));
                draft.mend = Some(format!(
                    "Put {names} under \"env\" in that entry, with your own value. Then quit Claude fully and start it again."
                ));
            }
        }
    }
}

impl<'a> Copy<'a> {
    fn of(assessment: &Assessment<'a>) -> Option<Copy<'a>> {
        let server = assessment.subject.definition?;
        let serves = match (server.owner.scope, server.owner.app) {
            (Scope::Desktop, _) => App::Cowork,
            (Scope::Plugin, _) => return None,
            (_, app) => app.filter(|app| *app == App::ClaudeCode && Launch::of(server).is_wrapped())?,
        };
        let is_sound = !assessment.drafts.iter().any(Draft::is_live);
        Some(Copy { serves, server, stage: is_sound.then_some(assessment.stage) })
    }

    /// The credentials of a plugin's fault that this entry does not supply. A server connects without its key.
    fn lacks(&self, fault: &Draft) -> Vec<String> {
        let filled = || self.server.fields.iter().filter(|field| !field.value.trim().is_empty());
        let in_argument = |field: &Field| field.is_credential && matches!(field.part, Part::Argument(_));
        let has_other_source =
            Launch::of(self.server).wrap_option("--env-file").is_some() || filled().any(in_argument);
        if self.stage == Some(Stage::CallSucceeded) || has_other_source {
            return Vec::new();
        }
        if fault.parts.is_empty() {
            // A log names the references, and not the keys that they stand under.
            let has_any = filled().any(|field| field.is_credential);
            return fault.variables.iter().filter(|name| !has_any && is_credential(name)).cloned().collect();
        }
        let is_lacking =
            |(part, is_secret): &&(Part, bool)| *is_secret && filled().all(|field| field.part != *part);
        words::distinct(
            fault.parts.iter().filter(is_lacking).filter_map(|(part, _)| part.key().map(str::to_owned)),
        )
    }
}
