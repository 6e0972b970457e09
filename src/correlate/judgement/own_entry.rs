//! A plugin's problem stops mattering once the same server works from an entry that the user made.

use super::context::{Context, SubjectProblems};
use super::{Decision, Judged, Note, Remark, Repair};
use crate::base::paths::file_name;
use crate::base::{App, text};
use crate::collect::{Case, Origin};
use crate::config::secrecy::is_credential;
use crate::config::{Field, Part, Scope};
use crate::correlate::join::Subject;
use crate::correlate::join::subject::is_same_server;
use crate::correlate::problem::Problem;
use crate::rules::causes::Cause;
use crate::rules::hosts::CommandLine;
use crate::rules::hosts::desktop::CONFIG_FILE;
use crate::scan::Stage;

/// Adds a note if the user's own entry lacks the credential too. A connection proves nothing here, since
/// a server connects without its key.
pub(super) fn lacks_the_key(context: Context, judged: &Judged) -> Option<Decision> {
    let own = OwnEntry::for_problem(context, judged).filter(|_| judged.is_live())?;
    let names = own.lacking(&judged.problem);
    (!names.is_empty()).then(|| Decision::AddNote(Note::OwnEntryLacks { file: own.file(), names }))
}

pub(super) fn worked_around(context: Context, judged: &Judged) -> Option<Decision> {
    let own =
        OwnEntry::for_problem(context, judged).filter(|own| judged.is_live() && own.works())?;
    let remark = Remark::WorkedAround { file: own.file(), severity: judged.judgement.severity };
    own.lacking(&judged.problem).is_empty().then_some(Decision::Excuse(remark))
}

/// Marks a problem as repaired if its fix, an entry of the user's own, is already in place.
pub(super) fn awaits_restart(context: Context, judged: &Judged) -> Option<Decision> {
    let is_open = judged.judgement.repair.is_none()
        && is_mended_by_own_entry(context.subject, &judged.problem);
    let own = OwnEntry::for_problem(context, judged).filter(|_| is_open)?;
    let is_by_fix = context.subject.definition.is_some_and(|server| !server.mends.is_empty());
    let repair = if is_by_fix { Repair::ByFix } else { Repair::ByHand };
    (!judged.is_live() || own.lacking(&judged.problem).is_empty())
        .then_some(Decision::MarkRepaired(repair, None))
}

/// Whether the problem is specific to Cowork, so that an entry in Claude Desktop's own config avoids it.
pub fn is_mended_by_own_entry(subject: &Subject, problem: &Problem) -> bool {
    use Cause::*;
    let in_cowork =
        subject.app == Some(App::Cowork) || (subject.app.is_none() && subject.plugin.is_some());
    in_cowork
        && subject.name.is_some()
        && subject.definition.is_none_or(|server| !server.is_remote())
        && matches!(
            problem.cause(),
            EnvNotExpanded
                | SessionDirNotExpanded
                | EnvDefaulted
                | EnvReserved
                | UserConfigUnsupported
        )
}

/// An entry of the user's own for a plugin's server.
pub struct OwnEntry<'c> {
    subject: &'c Subject<'c>,
    /// The stage that the entry's server reached, or `None` if it has a fault of its own.
    stage: Option<Stage>,
}

impl<'c> OwnEntry<'c> {
    /// Finds the user's own entry for a plugin's server. If there are several, takes the one that got
    /// furthest.
    pub fn of(
        plugins: &Subject,
        case: &Case,
        all: &'c [SubjectProblems<'c>],
    ) -> Option<OwnEntry<'c>> {
        let app = plugins.app.filter(|app| plugins.plugin.is_some() || *app == App::Cowork)?;
        let fits = |each: &&SubjectProblems| {
            is_same_server(&each.subject, plugins) && app_served(case, &each.subject) == Some(app)
        };
        let own = |each: &'c SubjectProblems| OwnEntry {
            subject: &each.subject,
            stage: (!each.has_fault()).then(|| each.stage(case)),
        };
        all.iter().filter(fits).map(own).max_by_key(|own| own.stage)
    }

    fn for_problem(context: Context<'c, 'c>, judged: &Judged) -> Option<OwnEntry<'c>> {
        judged
            .judgement
            .is_current()
            .then(|| OwnEntry::of(context.subject, context.case, context.all))?
    }

    pub fn works(&self) -> bool {
        self.stage >= Some(Stage::Connected)
    }

    fn file(&self) -> String {
        self.subject
            .definition
            .map_or(CONFIG_FILE, |server| file_name(&server.entry.file))
            .to_owned()
    }

    /// The credentials of a plugin's problem that this entry does not supply.
    fn lacking(&self, problem: &Problem) -> Vec<String> {
        let Some(server) = self.subject.definition else { return Vec::new() };
        let filled = || server.fields.iter().filter(|field| !field.value.trim().is_empty());
        let in_argument =
            |field: &Field| field.is_credential && matches!(field.part, Part::Argument(_));
        let has_other_source = CommandLine::of(server).wrap_option("--env-file").is_some()
            || filled().any(in_argument);
        if self.subject.has_successful_call() || has_other_source {
            return Vec::new();
        }
        if problem.fields().is_empty() {
            // A log names the referenced variables but not their keys in the entry, so any credential counts.
            let has_any = filled().any(|field| field.is_credential);
            return problem
                .variables
                .iter()
                .filter(|name| !has_any && is_credential(name))
                .cloned()
                .collect();
        }
        let lacking = problem
            .fields()
            .iter()
            .filter(|it| it.holds_credential && filled().all(|field| field.part != it.part));
        text::distinct(lacking.filter_map(|it| it.part.key().map(str::to_owned)))
    }
}

/// The app in which a subject can stand in for a plugin's server.
fn app_served(case: &Case, subject: &Subject) -> Option<App> {
    let Some(server) = subject.definition else {
        // With only logs to go by, it takes a successful call to show that the entry has real values.
        let works = subject.app == Some(App::Desktop) && subject.has_successful_call();
        return (case.machine.origin == Origin::Sent && works).then_some(App::Cowork);
    };
    match server.owner.scope {
        Scope::Desktop => Some(App::Cowork),
        Scope::Plugin => None,
        _ => server
            .owner
            .app
            .filter(|app| *app == App::ClaudeCode && CommandLine::of(server).is_wrapped()),
    }
}
