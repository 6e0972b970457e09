//! Lists every server and every flawed file with its problems, and has them judged.

use crate::base::App;
use crate::collect::Case;
use crate::config::Reason;
use crate::config::{Standing, Status};
use crate::correlate::checks::{self, standing};
use crate::correlate::join::{Subject, subject};
use crate::correlate::judgement::{Judged, LoggedAt, SubjectProblems, judge};
use crate::correlate::problem::{Problem, observed};
use crate::rules::hosts::Host;

pub fn judged(case: &Case) -> Vec<SubjectProblems<'_>> {
    judge(case, unjudged(case))
}

pub fn unjudged(case: &Case) -> Vec<SubjectProblems<'_>> {
    let alone =
        |subject, problem| SubjectProblems { subject, problems: vec![Judged::new(problem, None)] };
    let servers = subject::gather(case).into_iter().map(|subject| {
        let predicted =
            predictions(case, &subject).into_iter().map(|problem| Judged::new(problem, None));
        SubjectProblems {
            problems: observations(case, &subject).chain(predicted).collect(),
            subject,
        }
    });
    let files = case.inventory.declared.flaws.iter().map(|(owner, flaw)| {
        alone(Subject::flawed_file(owner, flaw), standing::of_files_flaw(flaw))
    });
    // A sent settings file may reject a server whose definition was not sent.
    let rejected = case.inventory.rejected.iter().map(|(name, excerpt)| {
        let subject =
            Subject { app: Some(App::ClaudeCode), name: Some(name.clone()), ..Subject::default() };
        let standing = Standing::new(Status::Rejected, Reason::Rejected);
        alone(subject, standing::of_status(&standing, excerpt.clone()))
    });
    servers.chain(files).chain(rejected).collect()
}

fn observations<'a>(case: &Case, subject: &Subject<'a>) -> impl Iterator<Item = Judged<'a>> {
    let faults = subject
        .server_logs
        .iter()
        .flat_map(|&(key, log)| log.faults.iter().map(move |fault| LoggedAt { key, log, fault }));
    faults.filter_map(move |at| {
        Some(Judged::new(observed::of_fault(case, subject, at.fault)?, Some(at)))
    })
}

fn predictions(case: &Case, subject: &Subject) -> Vec<Problem> {
    let Some(server) = subject.definition else { return Vec::new() };
    let app = subject.predicted_app();
    let context = case
        .host_context(case.probe.as_ref().and_then(|probe| probe.host).unwrap_or(Host::of(app)));
    let mut problems =
        checks::in_host(server, &context, case.logs.build().filter(|_| app != App::ClaudeCode));
    problems.extend(checks::in_values(server, case.machine.origin));
    problems.extend(checks::in_command_line(server, context.host, case.machine.origin));
    if app == App::ClaudeCode && context.environment.is_none() {
        problems.extend(checks::with_unknown_environment(server, subject.app.is_none()));
    }
    problems
}
