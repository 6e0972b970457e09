//! Tests of the cause files themselves.

use super::matcher::SHARED;
use super::*;

fn error_cause(line: &str) -> Option<Cause> {
    classify(line, Voice::Any).map(|reading| reading.cause)
}

fn notice_cause(line: &str) -> Option<Cause> {
    read_notice(line).map(|notice| notice.reading.cause)
}

#[test]
fn every_example_gives_its_own_cause_and_no_counterexample_does() {
    let mut wrong = Vec::new();
    for &cause in Cause::ALL {
        let sheet = cause.sheet();
        let tables = [(&sheet.notices, notice_cause as fn(&str) -> _), (&sheet.wordings, error_cause)];
        for (table, read) in tables {
            for wording in table {
                assert!(!wording.matches.is_empty(), "{cause}: a wording has no example");
                let missed = wording.matches.iter().filter(|line| read(line) != Some(cause));
                wrong.extend(missed.map(|line| format!("{cause} wanted, {:?} given: {line}", read(line))));
                let caught = wording.ignores.iter().filter(|line| read(line) == Some(cause));
                wrong.extend(caught.map(|line| format!("{cause} must ignore: {line}")));
            }
        }
    }
    for line in SHARED.harmless.iter().flat_map(|wording| &wording.matches) {
        wrong.extend(error_cause(line).map(|cause| format!("harmless, but {cause} given: {line}")));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn every_expression_compiles_and_every_anchor_can_match() {
    for &cause in Cause::ALL {
        for notice in &cause.sheet().notices {
            assert!(notice.expressions(true).0.is_some(), "{cause}: a notice needs a regex");
        }
        for wording in &cause.sheet().wordings {
            wording.expressions(false);
            assert!(!wording.is_notice(), "{cause}: a wording needs a rank of 10 or more");
            for anchor in &wording.anchors {
                assert_eq!(*anchor, anchor.to_lowercase(), "{cause}: texts are matched in lower case");
            }
        }
    }
}

#[test]
fn notices_stay_within_the_simd_search() {
    let notices = Cause::ALL.iter().flat_map(|cause| &cause.sheet().notices);
    let anchors: Vec<&String> = notices.flat_map(|notice| &notice.anchors).collect();
    assert!(anchors.len() <= 64, "{} anchors", anchors.len());
    // Shorter literals slow the search, and occur in base64 by chance.
    assert_eq!(anchors.iter().find(|anchor| anchor.len() < 8), None);
}

#[test]
fn every_cause_has_a_file_an_explanation_and_a_fix() {
    let files = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/src/causes/*.toml")).unwrap();
    assert_eq!(files.count(), Cause::ALL.len() + 1, "a file is not listed in causes!");
    for &cause in Cause::ALL {
        assert!(cause.sheet().explanation.len() > 80, "{cause}");
        assert!(cause.sheet().fixes.iter().any(|fix| !fix.author), "{cause}");
    }
}

#[test]
fn names_come_from_the_message() {
    let names = |text| classify(text, Voice::Any).unwrap().names;
    assert_eq!(names("Error: ACME_API_KEY environment variable is required"), ["ACME_API_KEY"]);
    assert_eq!(names("getaddrinfo ENOTFOUND ${db_host}"), ["DB_HOST"]);
    assert_eq!(names("KeyError: 'JIRA_TOKEN'"), ["JIRA_TOKEN"]);
    assert_eq!(names("Invalid URL: ${BASE_URL}/api"), ["BASE_URL"]);
}

#[test]
fn a_notice_survives_a_wrap_at_any_point() {
    let tag = "[PluginMcpHostConfig] ";
    let rest = "Plugin \"p\" server \"s\": config references environment variables outside the MCP stdio \
                safelist: API_TOKEN, BASE_URL -- left unexpanded (the desktop host does not expose";
    for at in 1..rest.len() {
        let notice = read_notice(&format!("{tag}{} {}", &rest[..at], &rest[at..])).unwrap();
        assert_eq!(notice.reading.names, ["API_TOKEN", "BASE_URL"], "wrapped at {at}");
    }
}
