//! One test for each rule of the table, in the table's order.

use chrono::TimeDelta;

use super::log::{Log, NO_MODULE, REFUSED, warning};
use crate::base::{Build, Certainty, Os};
use crate::collect::{Case, Origin, Probe};
use crate::config::Mend;
use crate::correlate::diagnosis::subjects::unjudged;
use crate::correlate::judgement::table::{RULES, Rule};
use crate::correlate::judgement::{
    AuthorContext, Basis, Judged, Judgement, Note, Obstacle, Remark, Repair, State, SubjectProblems,
};
use crate::correlate::problem::{Prediction, Problem, Reach, Severity};
use crate::rules::causes::Cause::{self, *};
use crate::rules::causes::{Detail, Situation};
use crate::rules::hosts::Host;
use crate::scan::Launcher::{Chat, Code, Pool, Wrap};
use crate::scan::{Event, Failure, ServerKey, Statement, Step};

const DESKTOP: &str = ".config/Claude/claude_desktop_config.json";
const CODE: &str = ".claude.json";
const BROKEN: &str = r#"{"mcpServers": {"acme": {"command": "npx" "args": []}}}"#;
const PLAIN: &str = r#"{"command": "npx", "args": ["-y", "acme-mcp"]}"#;
const WITH_KEY: &str = r#"{"command": "npx", "env": {"TOKEN": "made-up"}}"#;
const WITH_REFERENCE: &str = r#"{"command": "npx", "env": {"TOKEN": "${TOKEN}"}}"#;
const RESERVED: &str = r#"{"command": "npx", "env": {"PYTHONPATH": "lib"}}"#;
/// A build of Claude Desktop that runs Cowork in the cloud.
const CLOUD: Build = Build(2, 19675, 0);

fn rule(name: &str) -> &'static Rule {
    RULES.iter().find(|rule| rule.name == name).unwrap()
}

/// No problem has the property after the rules before this one, and some problem has it after this one.
#[track_caller]
fn assert_brings_about(name: &str, case: &Case, property: fn(&Judged) -> bool) {
    let holds = |all: &[SubjectProblems]| all.iter().flat_map(|each| &each.problems).any(property);
    let earlier = RULES.iter().take_while(|rule| rule.name != name);
    let before = earlier.fold(unjudged(case), |all, rule| rule.apply(case, all));
    assert!(!holds(&before), "it holds without the rule");
    let after = rule(name).apply(case, before);
    assert!(holds(&after), "{:#?}", after.iter().map(|each| &each.problems).collect::<Vec<_>>());
}

fn for_author(name: &str, systems: &[Os], problem: Problem) -> Judgement {
    let context = AuthorContext { systems, allowed: &[EnvReserved] };
    rule(name).apply_for_author(context, Judged::new(problem, None)).judgement
}

fn config(entry: &str) -> String {
    format!(r#"{{"mcpServers": {{"acme": {entry}}}}}"#)
}

fn stated(cause: Cause, step: Step) -> Event {
    Statement::new(cause, step, Certainty::Certain).into()
}

fn on_build(build: Build) -> Log {
    Log::of_plugin().app_start_on(Some(build)).then(Event::Launched)
}

const MANIFEST: (&str, &str) = ("tools/.claude-plugin/plugin.json", r#"{"name": "tools"}"#);

fn with_plugin(log: Log, entry: &str) -> Case {
    log.sent_with(&[MANIFEST, ("tools/.mcp.json", &config(entry))])
}

fn with_own_entry(log: Log, entry: &str) -> Case {
    log.sent_with(&[
        MANIFEST,
        ("tools/.mcp.json", &config(WITH_REFERENCE)),
        (DESKTOP, &config(entry)),
    ])
}

fn as_located(mut case: Case) -> Case {
    case.machine.origin = Origin::Located;
    case
}

fn after_fix(mut case: Case, cause: Cause) -> Case {
    let time = case.now + TimeDelta::days(2);
    case.inventory.declared.servers[0].mends.push(Mend { cause: cause.id().to_owned(), time });
    case
}

fn in_two_projects(mut case: Case) -> Case {
    let (key, log) = case.logs.server_logs.pop_first().unwrap();
    for project in ["a", "b"] {
        case.logs.add_server_log(
            ServerKey { project: Some(project.to_owned()), ..key.clone() },
            log.clone(),
        );
    }
    case
}

#[test]
fn every_rule_has_a_test_of_its_own_name() {
    for (index, rule) in RULES.iter().enumerate() {
        let heading = format!("#[test]\nfn {}()", rule.name.replace('-', "_"));
        assert!(include_str!("rules.rs").replace('\r', "").contains(&heading), "{}", rule.name);
        assert!(RULES[..index].iter().all(|earlier| earlier.name != rule.name), "{}", rule.name);
    }
}

#[test]
fn seen_by_the_server() {
    let case = Log::of(Wrap).then(Statement { step: Step::Witness, ..warning() }).case();
    assert_brings_about("seen-by-the-server", &case, |it| it.judgement.basis == Basis::Confirmed);
}

#[test]
fn hosted_sign_in() {
    let case =
        Log::of(Code).of_server("claude.ai Mail", stated(OauthRequired, Step::Start), "").case();
    assert_brings_about("hosted-sign-in", &case, |it| it.judgement.severity == Severity::Note);
}

#[test]
fn only_mentioned() {
    let case = Log::of(Chat)
        .connects()
        .then(Statement::new(AuthRejected, Step::Run, Certainty::Possible))
        .case();
    assert_brings_about("only-mentioned", &case, |it| {
        it.judgement.remark == Some(Remark::OnlyMentioned)
    });
}

#[test]
fn refusal_explained() {
    let case = Log::of(Code).then(stated(AuthRejected, Step::Start)).sent_with(&[(
        ".mcp.json",
        &config(r#"{"type": "http", "url": "https://a.example/mcp"}"#),
    )]);
    assert_brings_about("refusal-explained", &case, |it| {
        it.judgement.notes.contains(&Note::NoKeySent)
    });
}

#[test]
fn partial_evidence() {
    let case = Log::of(Chat).then(Event::PoolFailed(Failure::Exited)).case();
    assert_brings_about("partial-evidence", &case, |it| {
        it.judgement.notes.contains(&Note::OnlyCoworksCopy)
    });
}

#[test]
fn plugin_is_a_guess() {
    let case = Log::of(Pool).about("plugin:plugin_01AbC:acme").then(warning()).sent_with(&[
        ("a/.claude-plugin/plugin.json", r#"{"name": "a"}"#),
        ("a/.mcp.json", &config(WITH_REFERENCE)),
        ("b/.claude-plugin/plugin.json", r#"{"name": "b"}"#),
        ("b/.mcp.json", &config(WITH_REFERENCE)),
    ]);
    assert_brings_about("plugin-is-a-guess", &case, |it| {
        it.judgement.notes.contains(&Note::PluginIsAGuess)
    });
}

#[test]
fn cleared() {
    let case = Log::of(Chat).crashes("").connects().case();
    assert_brings_about("cleared", &case, |it| it.judgement.state == State::Resolved);
}

#[test]
fn server_is_gone() {
    let case = Log::of(Chat).crashes("").on_machine(&[(DESKTOP, "{}")]);
    assert_brings_about("server-is-gone", &case, |it| it.judgement.remark == Some(Remark::Removed));
}

#[test]
fn failed_otherwise_since() {
    let case = Log::of(Chat).crashes(NO_MODULE).crashes("the moon is full").case();
    assert_brings_about("failed-otherwise-since", &case, |it| {
        it.judgement.remark == Some(Remark::FailedOtherwiseSince)
    });
}

#[test]
fn aged() {
    let case = Log::of(Chat).connects().call_fails("odd").hours_later(200).connects().case();
    assert_brings_about("aged", &case, |it| it.judgement.remark == Some(Remark::Aged));
}

#[test]
fn not_logged_since() {
    let case =
        Log::of(Chat).then(Event::PoolFailed(Failure::Exited)).hours_later(1).connects().case();
    assert_brings_about("not-logged-since", &case, |it| {
        it.judgement.remark == Some(Remark::NotSeenSince)
    });
}

#[test]
fn left_the_config() {
    let case = as_located(with_plugin(Log::of_plugin().then(warning()).app_start(), PLAIN));
    assert_brings_about("left-the-config", &case, |it| {
        it.judgement.remark == Some(Remark::ConfigChanged)
    });
}

#[test]
fn mended_by_fix() {
    let case = after_fix(
        Log::of(Chat).crashes("").on_machine(&[(DESKTOP, &config(PLAIN))]),
        ServerCrashed,
    );
    assert_brings_about("mended-by-fix", &case, |it| it.judgement.repair == Some(Repair::ByFix));
}

#[test]
fn changed_by_hand() {
    let case = with_plugin(Log::of_plugin().then(warning()), PLAIN);
    assert_brings_about("changed-by-hand", &case, |it| it.judgement.repair == Some(Repair::ByHand));
}

#[test]
fn one_project_of_several() {
    let case = in_two_projects(Log::of(Code).crashes("").case());
    assert_brings_about("one-project-of-several", &case, |it| {
        it.judgement.notes.contains(&Note::InProject("a".to_owned()))
    });
}

#[test]
fn one_for_each_cause() {
    let case = Log::of(Chat).crashes("").under(Pool).crashes("").case();
    assert_brings_about("one-for-each-cause", &case, |it| it.problem.evidence.quotes.len() > 1);
}

#[test]
fn rests_on_one_report() {
    let case = with_plugin(on_build(CLOUD), r#"{"command": "npx", "env": {"GIT_DIR": "a"}}"#);
    assert_brings_about("rests-on-one-report", &case, |it| {
        matches!(it.judgement.notes[..], [Note::RestsOnOneReport(_)])
    });
}

#[test]
fn newer_build() {
    let case = with_plugin(on_build(Build(99, 0, 0)), WITH_REFERENCE);
    assert_brings_about("newer-build", &case, |it| {
        matches!(it.judgement.notes[..], [Note::RuleLastSeenOn { .. }])
    });
}

#[test]
fn senders_redaction() {
    let case = Log::of(Chat).sent_with(&[(
        DESKTOP,
        &config(r#"{"command": "npx", "env": {"TOKEN": "<your token>"}}"#),
    )]);
    assert_brings_about("senders-redaction", &case, |it| {
        it.judgement.remark == Some(Remark::SendersRedaction)
    });
}

#[test]
fn shell_unknown() {
    let case = Log::of(Code).connects().sent_with(&[(
        ".mcp.json",
        &config(r#"{"command": "npx", "env": {"TOKEN": "${TOKEN:-}"}}"#),
    )]);
    assert_brings_about("shell-unknown", &case, |it| {
        it.judgement.remark == Some(Remark::NotKnownFromFiles)
    });
}

#[test]
fn cowork_assumed() {
    let case = with_plugin(Log::of_plugin(), WITH_REFERENCE);
    assert_brings_about("cowork-assumed", &case, |it| {
        it.judgement.notes.contains(&Note::AssumedCowork)
    });
}

#[test]
fn call_succeeded() {
    let case =
        Log::of(Code).connects().other_tool_works().on_machine(&[(CODE, &config(WITH_REFERENCE))]);
    assert_brings_about("call-succeeded", &case, |it| {
        it.judgement.remark == Some(Remark::CallSucceeded)
    });
}

#[test]
fn connects() {
    let case = with_plugin(on_build(CLOUD).connects(), RESERVED);
    assert_brings_about("connects", &case, |it| it.judgement.remark == Some(Remark::Connects));
}

#[test]
fn logged_and_predicted() {
    let case = with_plugin(Log::of_plugin().then(warning()), WITH_REFERENCE);
    assert_brings_about("logged-and-predicted", &case, |it| {
        it.problem.is_predicted() && it.problem.step.is_some()
    });
}

#[test]
fn root_cause() {
    let case = Log::of(Pool).then(warning()).connects().call_fails(REFUSED).case();
    assert_brings_about("root-cause", &case, |it| {
        it.problem.symptoms.iter().any(|symptom| symptom.cause == AuthRejected)
    });
}

#[test]
fn value_in_wrong_place() {
    let case = Log::of(Chat).then(stated(CredentialMissing, Step::Start)).sent_with(&[(
        DESKTOP,
        &config(r#"{"command": "npx", "environment": {"TOKEN": "made-up"}}"#),
    )]);
    assert_brings_about("value-in-wrong-place", &case, |it| {
        matches!(it.problem.situation(), Some(Situation::VariablesUnderOtherKey { .. }))
    });
}

#[test]
fn seen_by_the_probe() {
    let case = Case {
        probe: Some(Probe::default()),
        ..Log::of(Code).connects().on_machine(&[(CODE, &config(WITH_REFERENCE))])
    };
    assert_brings_about("seen-by-the-probe", &case, |it| {
        it.problem.cause() == EnvUnset && it.judgement.basis == Basis::Confirmed
    });
}

#[test]
fn broken_file_in_the_log() {
    let case = Log::of(Chat)
        .of_no_server(stated(ConfigInvalid, Step::Config))
        .sent_with(&[(DESKTOP, BROKEN)]);
    assert_brings_about("broken-file-in-the-log", &case, |it| {
        it.problem.is_predicted() && it.problem.step.is_some()
    });
}

#[test]
fn entry_broken_in_sending() {
    let case = Log::of(Chat)
        .connects()
        .call_fails(REFUSED)
        .sent_with(&[(DESKTOP, &config(r#"{"command": "npx", "args": "a"}"#))]);
    assert_brings_about("entry-broken-in-sending", &case, |it| {
        it.judgement.remark == Some(Remark::OnlyInTheCopy)
    });
}

#[test]
fn file_broken_in_sending() {
    let case = Log::of(Chat).connects().call_fails(REFUSED).sent_with(&[(DESKTOP, BROKEN)]);
    assert_brings_about("file-broken-in-sending", &case, |it| {
        it.judgement.remark == Some(Remark::OnlyInTheCopy)
    });
}

#[test]
fn another_version_works() {
    let case = Log::of(Code).connects().other_tool_works().sent_with(&[(
        "mail.txt",
        &format!(
            "Before:\n{}\nAfter:\n{}\n",
            config(r#"{"command": "npx", "args": "acme"}"#),
            config(PLAIN)
        ),
    )]);
    assert_brings_about("another-version-works", &case, |it| {
        it.judgement.remark == Some(Remark::AnotherVersionWorks)
    });
}

#[test]
fn dropped() {
    let case = with_plugin(on_build(CLOUD), RESERVED);
    assert_brings_about("dropped", &case, |it| {
        matches!(it.judgement.obstacle, Some(Obstacle::Dropped(_)))
    });
}

#[test]
fn own_entry_lacks_the_key() {
    let case = with_own_entry(Log::of_plugin().then(warning()), PLAIN);
    assert_brings_about("own-entry-lacks-the-key", &case, |it| {
        matches!(it.judgement.notes[..], [Note::OwnEntryLacks { .. }])
    });
}

#[test]
fn worked_around() {
    let case = with_own_entry(
        Log::of_plugin().then(warning()).under(Chat).about("acme").connects(),
        WITH_KEY,
    );
    assert_brings_about("worked-around", &case, |it| {
        matches!(it.judgement.remark, Some(Remark::WorkedAround { .. }))
    });
}

#[test]
fn own_entry_awaits_restart() {
    let case = with_own_entry(Log::of_plugin().then(warning()), WITH_KEY);
    assert_brings_about("own-entry-awaits-restart", &case, |it| {
        it.judgement.repair == Some(Repair::ByHand)
    });
}

#[test]
fn fails_to_start() {
    let case = Log::of(Chat).crashes(NO_MODULE).case();
    assert_brings_about("fails-to-start", &case, |it| {
        it.judgement.obstacle == Some(Obstacle::FailsToStart)
    });
}

#[test]
fn details_from_the_entry() {
    let case = Log::of(Chat)
        .then(stated(PackageNotFound, Step::Start))
        .sent_with(&[(DESKTOP, &config(PLAIN))]);
    assert_brings_about("details-from-the-entry", &case, |it| {
        it.problem.detail(Detail::Package) == Some("acme-mcp")
    });
}

#[test]
fn last_worked() {
    let case = Log::of(Code).connects().hours_later(30).crashes("").case();
    assert_brings_about("last-worked", &case, |it| {
        matches!(it.judgement.notes[..], [Note::LastWorked { .. }])
    });
}

#[test]
fn ignored_key() {
    let case = Log::of(Code)
        .crashes(NO_MODULE)
        .sent_with(&[(CODE, &config(r#"{"command": "npx", "cwd": "/srv"}"#))]);
    assert_brings_about("ignored-key", &case, |it| {
        it.judgement.notes.contains(&Note::IgnoredKey("cwd"))
    });
}

#[test]
fn key_from_the_shell() {
    let case = Log::of(Code)
        .connects()
        .call_fails(REFUSED)
        .on_machine(&[(CODE, &config(r#"{"command": "npx", "env": {"TOKEN": "${IN_SHELL}"}}"#))]);
    assert_brings_about("key-from-the-shell", &case, |it| {
        it.judgement.notes.contains(&Note::KeyFromShell(vec!["IN_SHELL".to_owned()]))
    });
}

#[test]
fn hosts_affected() {
    let reach = Reach {
        hosts: vec![Host::CoworkLocal],
        systems: Vec::new(),
        works: vec![Host::ClaudeCode],
    };
    let prediction = Some(Prediction { reach: Some(reach.clone()), ..Prediction::default() });
    let problem = Problem { prediction, ..Problem::new(EnvNotExpanded, Severity::Error) };
    assert_eq!(for_author("hosts-affected", &Os::ALL, problem).notes, [Note::Affects(reach)]);
}

#[test]
fn one_systems_variable() {
    let severity = |systems| {
        for_author(
            "one-systems-variable",
            systems,
            Problem::new(Situation::OneSystemsVariable, Severity::Error),
        )
        .severity
    };
    assert_eq!((severity(&Os::ALL), severity(&[Os::Macos])), (Severity::Warning, Severity::Error));
}

#[test]
fn shipped_blank() {
    let problem = Problem::new(Situation::ShippedBlank, Severity::Error);
    assert_eq!(for_author("shipped-blank", &Os::ALL, problem).severity, Severity::Warning);
}

#[test]
fn allowed() {
    let is_live =
        |cause| for_author("allowed", &Os::ALL, Problem::new(cause, Severity::Error)).is_live();
    assert!(!is_live(EnvReserved) && is_live(EnvNotExpanded));
}
