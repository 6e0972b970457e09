//! What the rules together make of a sequence of events.

use chrono::TimeDelta;

use super::log::{LISTED, Log, NO_MODULE, REFUSED, warning};
use crate::base::App;
use crate::collect::Case;
use crate::config::Part;
use crate::correlate::judgement::context::Context;
use crate::correlate::judgement::{Judged, State, root_cause};
use crate::correlate::problem::{Evidence, FaultyField, Prediction, Problem, Severity};
use crate::correlate::{Diagnosis, Filter, Subject, Verdict};
use crate::rules::causes::Cause::{self, *};
use crate::scan::Launcher::{Chat, Code, Pool, Wrap};
use crate::scan::{Event, Failure, Statement, Step};

impl Log {
    fn state_of(self, cause: Cause) -> State {
        state_in(&self.case(), cause)
    }
}

fn state_in(case: &Case, cause: Cause) -> State {
    let diagnosis = Diagnosis::of(case, &Filter::default());
    diagnosis.ranked().iter().find(|(_, found)| found.cause() == cause).unwrap().1.judgement.state
}

#[test]
fn a_handshake_clears_a_failed_start_under_the_same_launcher_only() {
    assert_eq!(Log::of(Chat).crashes("").connects().state_of(ServerCrashed), State::Resolved);
    assert_eq!(
        Log::of(Pool).crashes("").hours_later(1).under(Chat).connects().state_of(ServerCrashed),
        State::Current
    );
}

#[test]
fn only_a_call_clears_a_crash_in_a_call() {
    let restarted = || {
        Log::of(Chat).connects().then(Event::Called).then(Event::Failed(Failure::Exited)).connects()
    };
    assert_eq!(restarted().state_of(ServerCrashed), State::Current);
    assert_eq!(restarted().other_tool_works().state_of(ServerCrashed), State::Resolved);
}

#[test]
fn any_tool_clears_a_refusal_only_after_a_new_launch() {
    let refused = || Log::of(Code).connects().call_fails(REFUSED);
    assert_eq!(refused().other_tool_works().state_of(AuthRejected), State::Current);
    assert_eq!(refused().connects().other_tool_works().state_of(AuthRejected), State::Resolved);
}

#[test]
fn a_tool_list_clears_a_failed_one() {
    let restarted =
        || Log::of(Chat).connects().then(Event::ListFailed { is_unsupported: false }).connects();
    assert_eq!(restarted().state_of(NoTools), State::Current);
    assert_eq!(restarted().then(LISTED).state_of(NoTools), State::Resolved);
}

#[test]
fn only_a_session_clears_a_withheld_tool() {
    let listed_again =
        || Log::of(Code).connects().then(Event::ToolWithheld).connects().then(LISTED);
    let mut brief = listed_again();
    brief.clock -= TimeDelta::seconds(5);
    assert_eq!(brief.then(Event::Released).state_of(ToolRejected), State::Current);
    assert_eq!(listed_again().state_of(ToolRejected), State::Resolved);
}

#[test]
fn the_pools_failure_is_cleared_by_the_pool_and_turns_stale_when_it_keeps_quiet() {
    let failed = || Log::of(Chat).then(Event::PoolFailed(Failure::Exited));
    assert_eq!(failed().connects().state_of(ServerCrashed), State::Current);
    assert_eq!(failed().under(Pool).connects().state_of(ServerCrashed), State::Resolved);
    assert_eq!(failed().hours_later(1).connects().state_of(ServerCrashed), State::Stale);
}

#[test]
fn only_a_restart_a_reload_or_a_record_clears_coworks_warning() {
    let warned = || Log::of(Pool).then(warning());
    assert_eq!(warned().connects().state_of(EnvNotExpanded), State::Current);
    assert_eq!(warned().app_start().connects().state_of(EnvNotExpanded), State::Resolved);
    assert_eq!(
        warned().hours_later(1).then(Event::Reloaded).connects().state_of(EnvNotExpanded),
        State::Resolved
    );
    assert_eq!(
        warned().under(Wrap).then(Event::Witnessed(vec!["TOKEN".into()])).state_of(EnvNotExpanded),
        State::Resolved
    );
}

#[test]
fn a_connection_without_claude_codes_warning_clears_it() {
    assert_eq!(Log::of(Code).then(warning()).connects().state_of(EnvNotExpanded), State::Resolved);
}

#[test]
fn a_clean_record_clears_what_wrap_saw() {
    let seen = Statement { step: Step::Witness, ..warning() };
    assert_eq!(
        Log::of(Wrap).then(seen).then(Event::Witnessed(Vec::new())).state_of(EnvNotExpanded),
        State::Resolved
    );
}

#[test]
fn the_latest_launchs_cause_is_the_current_one() {
    assert_eq!(
        Log::of(Chat).crashes(NO_MODULE).crashes("the moon is full").state_of(ModuleNotFound),
        State::Stale
    );
    let refused = || Log::of(Chat).connects().call_fails(REFUSED).connects();
    assert_eq!(refused().call_fails("403 Forbidden").state_of(AuthRejected), State::Stale);
    assert_eq!(refused().call_fails("connect ECONNREFUSED").state_of(AuthRejected), State::Current);
}

#[test]
fn only_a_passing_fault_ages() {
    let after = |error, days: i64| {
        Log::of(Chat).connects().call_fails(error).hours_later(24 * days).connects()
    };
    assert_eq!(after("odd", 6).state_of(CallFailed), State::Current);
    assert_eq!(after("odd", 8).state_of(CallFailed), State::Stale);
    assert_eq!(after(REFUSED, 80).state_of(AuthRejected), State::Current);
}

#[test]
fn a_server_is_removed_only_where_its_config_was_read() {
    let mut case = Log::of(Chat).crashes("").case();
    assert_eq!(state_in(&case, ServerCrashed), State::Current);
    case.inventory.apps_read.push(App::Desktop);
    assert_eq!(state_in(&case, ServerCrashed), State::Stale);
}

#[test]
fn a_start_without_the_server_makes_it_stale_and_one_reconnect_does_not() {
    let other = |log: Log, name| log.of_server(name, Event::Launched, "");
    assert_eq!(
        other(Log::of(Pool).crashes("").app_start(), "b").state_of(ServerCrashed),
        State::Stale
    );
    let one_reconnects = || other(Log::of(Chat).crashes("").hours_later(48), "b");
    assert_eq!(one_reconnects().state_of(ServerCrashed), State::Current);
    assert_eq!(other(one_reconnects(), "c").state_of(ServerCrashed), State::Stale);
}

#[test]
fn an_old_success_does_not_speak_for_the_latest_start() {
    let verdict = |log: Log| Diagnosis::of(&log.case(), &Filter::default()).verdict;
    let worked = || Log::of(Chat).connects().hours_later(1);
    assert_eq!(verdict(worked()), Verdict::Healthy);
    assert_eq!(verdict(worked().app_start()), Verdict::Inconclusive);
    assert_eq!(verdict(worked().then(Event::Launched).then(Event::Asked)), Verdict::Inconclusive);
}

/// Whether a fault in a field, or at a step, swallows a symptom logged at the same time.
fn explains(root: (Cause, Option<Part>, Step), symptom: (Cause, Step)) -> bool {
    let line = Log::of(Chat).line("").keep(&"log".into());
    let logged = |cause, step| Problem {
        step: Some(step),
        evidence: Evidence { last: Some(line.clone()), ..Evidence::default() },
        ..Problem::new(cause, Severity::Error)
    };
    let prediction = root.1.map(|part| Prediction {
        fields: vec![FaultyField { part, holds_credential: false }],
        ..Prediction::default()
    });
    let problems = [Problem { prediction, ..logged(root.0, root.2) }, logged(symptom.0, symptom.1)]
        .map(|problem| Judged::new(problem, None));
    let (case, subject) = (Log::of(Chat).case(), Subject::default());
    let left = root_cause::fold_symptoms(Context {
        case: &case,
        subject: &subject,
        problems: &problems,
        all: &[],
    });
    left.len() == 1 && left[0].problem.cause() == root.0
}

fn unfilled(part: Part) -> (Cause, Option<Part>, Step) {
    (EnvNotExpanded, Some(part), Step::Config)
}

fn in_env(name: &str) -> (Cause, Option<Part>, Step) {
    unfilled(Part::Env(name.to_owned()))
}

#[test]
fn any_reason_explains_a_failed_start() {
    assert!(explains((ModuleNotFound, None, Step::Start), (ServerCrashed, Step::Start)));
    assert!(!explains((AuthRejected, None, Step::Call), (ServerCrashed, Step::Start)));
}

#[test]
fn a_reason_at_the_same_step_explains_its_plain_failure() {
    assert!(explains((Unreachable, None, Step::Call), (CallFailed, Step::Call)));
    assert!(!explains((Unreachable, None, Step::Call), (NoTools, Step::List)));
}

#[test]
fn a_bad_value_explains_a_missing_credential_and_its_refusal() {
    for symptom in [CredentialMissing, CredentialMalformed, AuthRejected, CallFailed] {
        assert!(explains(in_env("TOKEN"), (symptom, Step::Call)), "{symptom}");
        assert!(!explains(in_env("COLOUR"), (symptom, Step::Call)), "{symptom}");
    }
}

#[test]
fn a_bad_address_explains_a_failed_connection() {
    assert!(explains(in_env("BASE_URL"), (Unreachable, Step::Call)));
    assert!(!explains(in_env("COLOUR"), (Unreachable, Step::Call)));
}

#[test]
fn a_bad_command_or_path_explains_what_is_not_found() {
    assert!(explains(unfilled(Part::Command), (CommandNotFound, Step::Start)));
    assert!(explains(unfilled(Part::Argument(0)), (ModuleNotFound, Step::Start)));
    assert!(!explains(unfilled(Part::Argument(0)), (CommandNotFound, Step::Start)));
}
