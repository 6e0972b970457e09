//! Joins the logs to the configs, and decides what is wrong with each server now.

mod draft;
mod explain;
mod filter;
mod history;
mod observe;
pub mod predict;
mod subject;
mod workaround;

pub use draft::Draft;
pub use filter::{Filter, forget_before, keep_only};
use history::History;
pub use subject::Subject;

use crate::case::{Case, Origin};
use crate::causes::Cause;
use crate::config::{App, Scope, Status};
use crate::hosts::{Host, Situation};
use crate::report::{Basis, Severity, Stage, State};

/// One server, or the app as a whole, and what was found about it.
#[derive(Debug)]
pub struct Assessment<'a> {
    pub subject: Subject<'a>,
    pub drafts: Vec<Draft>,
    pub stage: Stage,
    /// A plugin's server also has an entry in the user's own config, as the fixes advise.
    pub has_copy: bool,
}

pub fn correlate(case: &Case) -> Vec<Assessment<'_>> {
    let history = History::new(case);
    let assess = |subject| assess(case, &history, subject);
    let mut assessments: Vec<Assessment> = subject::gather(case).into_iter().map(assess).collect();
    add_file_findings(case, &mut assessments);
    workaround::apply(case.facts.origin, &mut assessments);
    assessments
}

fn assess<'a>(case: &'a Case, history: &History, subject: Subject<'a>) -> Assessment<'a> {
    let predicted = predictions(case, &subject);
    let mut drafts = history.drafts(&subject, &predicted);
    for mut prediction in predicted {
        history.weigh(&subject, &mut prediction);
        match drafts.iter_mut().find(|logged| logged.cause == prediction.cause) {
            Some(logged) => logged.join(prediction),
            None => drafts.push(prediction),
        }
    }
    explain::fold_symptoms(&mut drafts, history);
    if case.facts.origin == Origin::Sent && history.was_launched(&subject) {
        // The host ran it, so a flaw in a sent copy of its entry came with the copying.
        let has_other = drafts.iter().any(|draft| draft.is_live() && draft.basis != Basis::Predicted);
        let is_flaw = |draft: &&mut Draft| {
            draft.cause == Cause::ConfigInvalid && draft.basis == Basis::Predicted && draft.quotes.is_empty()
        };
        drafts.iter_mut().filter(is_flaw).filter(|_| has_other).for_each(Draft::doubt_the_copy);
    }
    if is_a_version_of_what_works(case, &subject) {
        for draft in drafts.iter_mut().filter(|draft| draft.is_live() && draft.last.is_none()) {
            draft.severity = Severity::Note;
            draft.remark =
                Some("one of several pasted versions, and a log shows a call succeeding".to_owned());
        }
    }
    let stage = history.stage(&subject, &drafts);
    Assessment { subject, drafts, stage, has_copy: false }
}

/// A paste may show an entry before and after a change, and does not say which one ran.
fn is_a_version_of_what_works(case: &Case, subject: &Subject) -> bool {
    let Some(server) = subject.definition.filter(|server| server.owner.app.is_none()) else { return false };
    let mut others = case.inventory.declared.servers.iter().filter(|other| other.entry != server.entry);
    others.any(|other| other.name == server.name && other.entry.file == server.entry.file)
        && case.logs.tracks.iter().any(|(key, track)| key.server == subject.name && !track.call.is_empty())
}

fn predictions(case: &Case, subject: &Subject) -> Vec<Draft> {
    let Some(server) = subject.definition else { return Vec::new() };
    // A plugin that was sent without a log may be used anywhere, so it is judged where it can fail.
    let assumed = if server.owner.scope == Scope::Plugin && subject.tracks.is_empty() {
        App::Cowork
    } else {
        App::ClaudeCode
    };
    let app = subject.app.unwrap_or(assumed);
    let situation = Situation {
        host: Host::of(app),
        os: case.facts.os_of(Some(app)),
        environment: case.inventory.environment.as_ref(),
    };
    let build = case.logs.build().filter(|_| app != App::ClaudeCode);
    let mut drafts = predict::for_server(server, &situation, build);
    drafts.extend(predict::in_values(server, case.facts.origin));
    if app == App::ClaudeCode && situation.environment.is_none() {
        drafts.extend(predict::with_unknown_environment(server, subject.app.is_none()));
    }
    if subject.app.is_none() && app == App::Cowork {
        for draft in drafts.iter_mut().filter(|draft| draft.cause != Cause::ConfigInvalid) {
            draft.severity = draft.severity.max(Severity::Warning);
            draft.notes.push("no log shows where this plugin is used; this applies to Cowork".to_owned());
        }
    }
    drafts
}

/// Flaws of whole files, and rejections of servers whose definitions are not at hand.
fn add_file_findings<'a>(case: &'a Case, assessments: &mut Vec<Assessment<'a>>) {
    let alone =
        |subject, draft| Assessment { subject, drafts: vec![draft], stage: Stage::NotSeen, has_copy: false };
    for (owner, flaw) in &case.inventory.declared.flaws {
        let mut draft = predict::for_file(flaw);
        let same_app = |app: Option<App>| subject::same_family(app, owner.app);
        for other in assessments.iter_mut().filter(|other| {
            other.subject.name.is_none() && !other.subject.tracks.is_empty() && same_app(other.subject.app)
        }) {
            let is_same =
                |logged: &mut Draft| logged.cause == Cause::ConfigInvalid && logged.state == State::Current;
            for mut logged in other.drafts.extract_if(.., is_same) {
                logged.join(draft);
                draft = logged;
            }
        }
        let was_run = |other: &Assessment| {
            same_app(other.subject.app)
                && other.subject.name.is_some()
                && History::new(case).was_launched(&other.subject)
        };
        let explains_more = |other: &Assessment| {
            other.drafts.iter().any(|draft| draft.is_live() && draft.basis != Basis::Predicted)
        };
        if case.facts.origin == Origin::Sent
            && draft.basis == Basis::Predicted
            && assessments.iter().any(|other| was_run(other) && (flaw.is_encoding || explains_more(other)))
        {
            draft.doubt_the_copy();
        }
        let plugin = owner.plugin().map(|plugin| plugin.name.clone());
        assessments.push(alone(Subject { app: owner.app, plugin, ..Subject::default() }, draft));
    }
    for (name, spot) in &case.inventory.rejected {
        let subject = Subject { app: Some(App::ClaudeCode), name: Some(name.clone()), ..Subject::default() };
        assessments.push(alone(
            subject,
            predict::for_status(Status::Rejected, "disabledMcpjsonServers names it", spot.clone()),
        ));
    }
}
