//! Joins the logs to the configs, and decides what is wrong with each server now.

pub mod check;
mod chronology;
mod clearing;
mod conclusion;
mod details;
mod drift;
mod excuses;
mod filter;
mod fix;
mod gaps;
mod grade;
mod history;
pub mod mending;
mod misplaced;
mod notes;
mod observe;
pub mod outlook;
mod overrule;
pub mod predict;
mod projects;
mod refusal;
mod requests;
mod root_cause;
mod stage;
mod staleness;
mod subject;
#[cfg(test)]
mod tests;
mod verdict;
mod workaround;

use std::cmp::Reverse;

use chronology::Chronology;
pub use conclusion::Conclusion;
pub use filter::{Filter, Unmatched, keep_only, servers_called};
pub use fix::{Audience, Fix, FixStep, is_fixable};
pub use gaps::Gap;
pub use grade::{Basis, Severity, State};
pub use notes::{Note, Remark};
pub use requests::EvidenceRequest;
pub use subject::Subject;
pub use verdict::Verdict;

use crate::base::App;
use crate::base::time::{Time, Zone};
use crate::collect::{Case, Caveat, Origin};
use crate::config::{Scope, Server, Status};
use crate::rules::causes::Cause;
use crate::rules::hosts::{CommandLine, Host};
use crate::scan::{Moment, Stage};

/// One server, or the app as a whole, and what was found about it.
#[derive(Debug)]
pub struct Assessment<'a> {
    pub subject: Subject<'a>,
    pub conclusions: Vec<Conclusion>,
    pub stage: Stage,
    /// A plugin's server also has an entry in the user's own config, as the fixes advise.
    pub has_own_entry: bool,
    /// That entry works, so the plugin's own faults do not matter.
    pub is_replaced: bool,
    /// The host would have logged it at its latest start.
    pub is_expected: bool,
}

impl Assessment<'_> {
    /// The conclusions that make the verdict.
    pub fn faults(&self) -> impl Iterator<Item = &Conclusion> {
        self.conclusions.iter().filter(|conclusion| conclusion.is_live())
    }

    pub fn has_fault(&self) -> bool {
        self.faults().next().is_some()
    }

    /// It keeps the verdict from being healthy, though no fault of it is known.
    pub fn is_missing(&self) -> bool {
        self.stage == Stage::NotSeen && self.is_expected && !self.has_own_entry
    }

    /// It was seen working, but what it needs may have gone since.
    pub fn is_in_doubt(&self) -> bool {
        self.conclusions.iter().any(|found| found.remark == Some(Remark::ConnectedEarlier))
    }

    /// Where its entry is not at hand, it may.
    pub fn may_have_key(&self) -> bool {
        let has_key =
            |server: &Server| server.has_credential() || CommandLine::of(server).is_wrapped();
        self.subject.definition.is_none_or(has_key)
    }

    pub fn last_seen(&self) -> Option<Time> {
        stage::last_seen(&self.subject)
    }

    /// The server's latest starts and failures, oldest first.
    pub fn timeline(&self) -> Vec<Moment> {
        // A symptom is shown under the cause that explains it.
        let is_found = |cause: &Cause| self.conclusions.iter().any(|found| found.cause == *cause);
        let logged = self.subject.server_logs.iter().flat_map(|(_, log)| &log.moments);
        let mut moments: Vec<Moment> = logged
            .map(|moment| Moment { cause: moment.cause.filter(is_found), ..*moment })
            .collect();
        moments.sort_by_key(|moment| moment.time.clock());
        moments
    }
}

/// All that was decided about a case.
#[derive(Debug)]
pub struct Diagnosis<'a> {
    pub assessments: Vec<Assessment<'a>>,
    pub verdict: Verdict,
    pub unmatched: Option<Unmatched>,
}

impl<'a> Diagnosis<'a> {
    pub fn gaps(&self, case: &Case) -> Vec<Gap> {
        match self.unmatched {
            Some(_) => gaps::of_projects(case),
            None => gaps::of_diagnosis(case, &self.assessments, self.verdict),
        }
    }

    pub fn requests(&self, case: &Case) -> Vec<EvidenceRequest> {
        match self.unmatched {
            Some(_) => Vec::new(),
            None => requests::of_diagnosis(case, &self.assessments, self.verdict),
        }
    }

    /// After a probe of one server that left only its key untested: a tool that is harmless to call.
    pub fn tool_to_test_the_key(&self, case: &Case) -> Option<String> {
        let tool = self.gaps(case).into_iter().find_map(|gap| match gap {
            Gap::OfProbe { caveat: Caveat::NothingCalled(tool), .. } => tool,
            _ => None,
        });
        tool.filter(|_| self.assessments.len() == 1)
    }

    /// Every conclusion: current before past, the worst first, then the best supported.
    pub fn ranked(&self) -> Vec<(&Assessment<'a>, &Conclusion)> {
        let mut all: Vec<_> = self
            .assessments
            .iter()
            .flat_map(|each| each.conclusions.iter().map(move |found| (each, found)))
            .collect();
        all.sort_by_key(|(assessment, found)| {
            let recency = Reverse(found.last_seen());
            let is_symptom = found.cause.is_plain() || found.cause == Cause::FailureCached;
            let is_past = found.state != State::Current;
            (
                is_past,
                Reverse(found.severity),
                assessment.has_own_entry,
                is_symptom,
                found.support_rank(),
                recency,
            )
        });
        all
    }
}

/// Drops from the logs what is not to be judged, so that a bundle does not hold it either.
pub fn prepare(case: &mut Case, filter: &Filter) {
    if let Some(since) = filter.since {
        filter::forget_before(&mut case.logs, since.time(case.now), Zone(case.machine.offset));
    }
    excuses::settle(case);
}

pub fn correlate<'a>(case: &'a Case, filter: &Filter) -> Diagnosis<'a> {
    let assess = |subject| assess(case, subject);
    let mut assessments: Vec<Assessment> = subject::gather(case).into_iter().map(assess).collect();
    add_file_findings(case, &mut assessments);
    workaround::apply(case.machine.origin, &mut assessments);
    let unmatched = filter.apply(case, &mut assessments);
    for assessment in &mut assessments {
        let server = assessment.subject.definition;
        assessment
            .conclusions
            .iter_mut()
            .for_each(|conclusion| details::complete(conclusion, server));
        notes::add_for_claude_code(case, assessment);
        let fixes: Vec<_> = assessment
            .conclusions
            .iter()
            .map(|each| fix::for_user(case, assessment, each))
            .collect();
        assessment
            .conclusions
            .iter_mut()
            .zip(fixes)
            .for_each(|(conclusion, fixes)| conclusion.fixes = fixes);
    }
    Diagnosis { verdict: verdict::of_diagnosis(case, &assessments), assessments, unmatched }
}

fn assess<'a>(case: &'a Case, subject: Subject<'a>) -> Assessment<'a> {
    let mut conclusions = logged_and_predicted(case, &subject);
    root_cause::fold_symptoms(&mut conclusions, Chronology::of(case));
    if let Some(server) = subject.definition {
        conclusions.iter_mut().for_each(|conclusion| misplaced::explain(server, conclusion));
    }
    if case.is_probe() && subject.was_launched() {
        // The probe itself handed over what the config predicts.
        conclusions.iter_mut().filter(|it| it.is_live()).for_each(|it| it.basis = Basis::Confirmed);
    }
    if case.machine.origin == Origin::Sent && subject.was_launched() {
        excuse_sent_flaws(&mut conclusions);
    }
    if is_a_version_of_what_works(case, &subject) {
        for conclusion in conclusions
            .iter_mut()
            .filter(|conclusion| conclusion.is_live() && conclusion.last.is_none())
        {
            conclusion.severity = Severity::Note;
            conclusion.remark = Some(Remark::AnotherVersionWorks);
        }
    }
    let stage = stage::stage(case, &subject, &conclusions);
    let is_expected = stage::is_expected(case, &subject);
    Assessment {
        subject,
        conclusions,
        stage,
        has_own_entry: false,
        is_replaced: false,
        is_expected,
    }
}

fn logged_and_predicted(case: &Case, subject: &Subject) -> Vec<Conclusion> {
    let predicted = predictions(case, subject);
    let mut conclusions = history::conclusions(case, subject, &predicted);
    for mut prediction in predicted {
        overrule::weigh(case, subject, &mut prediction);
        match conclusions.iter_mut().find(|logged| logged.cause == prediction.cause) {
            // What its sender took out says nothing of what the server got.
            Some(_) if prediction.remark == Some(Remark::SendersRedaction) => {}
            Some(logged) => logged.join(prediction),
            None => conclusions.push(prediction),
        }
    }
    conclusions
}

fn has_logged_fault(conclusions: &[Conclusion]) -> bool {
    conclusions.iter().any(|it| it.is_live() && it.basis != Basis::Predicted)
}

/// The host ran the server, so a flaw in a sent copy of its entry came with the copying.
fn excuse_sent_flaws(conclusions: &mut [Conclusion]) {
    let is_flaw = |it: &&mut Conclusion| {
        it.cause == Cause::ConfigInvalid && it.basis == Basis::Predicted && it.quotes.is_empty()
    };
    if has_logged_fault(conclusions) {
        conclusions.iter_mut().filter(is_flaw).for_each(Conclusion::blame_the_sending);
    }
}

/// A paste may show an entry before and after a change, and does not say which one ran.
fn is_a_version_of_what_works(case: &Case, subject: &Subject) -> bool {
    let Some(server) = subject.definition.filter(|server| server.owner.app.is_none()) else {
        return false;
    };
    let mut others =
        case.inventory.declared.servers.iter().filter(|other| other.entry != server.entry);
    let mut logs = case.logs.server_logs.iter();
    logs.any(|(key, log)| log.call.is_some() && key.server == subject.name)
        && others.any(|other| other.name == server.name && other.entry.file == server.entry.file)
}

fn predictions(case: &Case, subject: &Subject) -> Vec<Conclusion> {
    let Some(server) = subject.definition else { return Vec::new() };
    // A plugin that was sent without a log may be used anywhere, so it is judged where it can fail.
    let assumed = if server.owner.scope == Scope::Plugin && subject.server_logs.is_empty() {
        App::Cowork
    } else {
        App::ClaudeCode
    };
    let app = subject.app.unwrap_or(assumed);
    let host = case.probe.as_ref().and_then(|probe| probe.host).unwrap_or(Host::of(app));
    let context = case.host_context(host);
    let build = case.logs.build().filter(|_| app != App::ClaudeCode);
    let mut conclusions = predict::for_server(server, &context, build);
    conclusions.extend(predict::in_values(server, case.machine.origin));
    conclusions.extend(predict::in_command(server, context.host, case.machine.origin));
    if app == App::ClaudeCode && context.environment.is_none() {
        conclusions.extend(predict::with_unknown_environment(server, subject.app.is_none()));
    }
    if subject.app.is_none() && app == App::Cowork {
        for conclusion in
            conclusions.iter_mut().filter(|conclusion| conclusion.cause != Cause::ConfigInvalid)
        {
            conclusion.severity = conclusion.severity.min(Severity::Warning);
            conclusion.notes.push(Note::AssumedCowork);
        }
    }
    conclusions
}

/// Flaws of whole files, and rejections of servers whose definitions are not at hand.
fn add_file_findings<'a>(case: &'a Case, assessments: &mut Vec<Assessment<'a>>) {
    let alone = |subject, conclusion| Assessment {
        subject,
        conclusions: vec![conclusion],
        stage: Stage::NotSeen,
        has_own_entry: false,
        is_replaced: false,
        is_expected: false,
    };
    for (owner, flaw) in &case.inventory.declared.flaws {
        let mut conclusion = predict::for_file(flaw);
        let same_app = |app: Option<App>| subject::same_family(app, owner.app);
        for other in assessments.iter_mut().filter(|other| {
            other.subject.name.is_none()
                && !other.subject.server_logs.is_empty()
                && same_app(other.subject.app)
        }) {
            let is_same = |logged: &mut Conclusion| {
                logged.cause == Cause::ConfigInvalid && logged.state == State::Current
            };
            for mut logged in other.conclusions.extract_if(.., is_same) {
                logged.join(conclusion);
                conclusion = logged;
            }
        }
        let was_run = |other: &Assessment| {
            same_app(other.subject.app)
                && other.subject.name.is_some()
                && other.subject.was_launched()
        };

        if case.machine.origin == Origin::Sent
            && conclusion.basis == Basis::Predicted
            && assessments.iter().any(|other| {
                was_run(other) && (flaw.is_encoding || has_logged_fault(&other.conclusions))
            })
        {
            conclusion.blame_the_sending();
        }
        let plugin = owner.plugin().map(|plugin| plugin.name.clone());
        assessments
            .push(alone(Subject { app: owner.app, plugin, ..Subject::default() }, conclusion));
    }
    for (name, excerpt) in &case.inventory.rejected {
        let subject =
            Subject { app: Some(App::ClaudeCode), name: Some(name.clone()), ..Subject::default() };
        assessments.push(alone(
            subject,
            predict::for_status(
                Status::Rejected,
                "disabledMcpjsonServers names it",
                excerpt.clone(),
            ),
        ));
    }
}
