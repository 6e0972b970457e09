//! Tests of the cause files themselves.

use super::index::Index;
use super::matcher::lower_case;
use super::shared::{SHARED, languages};
use super::*;

fn error_cause(line: &str) -> Option<Cause> {
    classify(line, SeenIn::Any).map(|clue| clue.cause)
}

fn all(part: fn(&'static CauseFile) -> &'static Vec<Wording>) -> Vec<(Cause, &'static Wording)> {
    let of_cause = |&cause: &Cause| part(cause.file()).iter().map(move |each| (cause, each));
    Cause::ALL.iter().flat_map(of_cause).collect()
}

fn assert_none(wrong: Vec<String>) {
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn every_pattern_wins_its_example_and_no_counterexample_gives_its_cause() {
    let mut wrong = Vec::new();
    for (cause, wording) in all(|file| &file.wordings) {
        for (pattern, example) in &wording.patterns {
            let winner =
                classify(example, SeenIn::Any).map(|clue| (clue.cause, &clue.wording.name));
            if winner != Some((cause, &wording.name))
                || !pattern.regex().is_match(&lower_case(example))
            {
                wrong.push(format!("{cause} {}: {winner:?} for {example}", pattern.source));
            }
        }
        let caught = wording.ignores.iter().filter(|line| error_cause(line) == Some(cause));
        wrong.extend(caught.map(|line| format!("{cause} must ignore: {line}")));
        wording.unless.iter().for_each(|veto| _ = veto.regex());
    }
    assert_none(wrong);
}

#[test]
fn every_pattern_is_short_in_lower_case_and_has_an_anchor() {
    let mut wrong = Vec::new();
    for (cause, wording) in all(|file| &file.wordings) {
        assert!(!wording.patterns.is_empty(), "{cause} {}", wording.name);
        for pattern in wording.patterns.keys() {
            let (source, anchors) =
                (pattern.source.replace(r"\W", ""), pattern.parts().into_iter().next());
            if source.len() > 110
                || source != source.to_lowercase()
                || anchors.as_ref().is_none_or(|part| part.iter().any(|it| it.len() < 2))
            {
                wrong.push(format!("{cause}: {source} {anchors:?}"));
            }
        }
    }
    assert_none(wrong);
}

#[test]
fn the_index_finds_what_running_every_pattern_finds() {
    let wordings = all(|file| &file.wordings);
    let index = Index::new(wordings.iter().map(|&(cause, wording)| (Some(cause), wording)));
    let of_wordings = wordings.iter().flat_map(|(_, it)| it.patterns.values().chain(&it.ignores));
    let of_languages = languages().flat_map(|language| language.examples.into_keys());
    for text in of_wordings.cloned().chain(of_languages) {
        let lower = lower_case(&text);
        let is_match = |pattern: &pattern::Pattern| pattern.regex().is_match(&lower);
        let slow = wordings
            .iter()
            .filter(|(_, it)| it.patterns.keys().any(is_match) && !it.unless.iter().any(is_match))
            .map(|(_, it)| &it.name);
        let fast = index.hits(&lower, |_| true).map(|(_, wording, _)| &wording.name);
        assert_eq!(Vec::from_iter(fast), Vec::from_iter(slow), "{text}");
    }
}

#[test]
fn every_notice_wins_its_examples() {
    for (cause, notice) in all(|file| &file.notices) {
        let winner = |line: &String| read_notice(line).map(|clue| (clue.cause, &clue.wording.name));
        assert!(!notice.examples.is_empty(), "{cause} {}", notice.name);
        for line in &notice.examples {
            assert_eq!(winner(line), Some((cause, &notice.name)), "{line}");
        }
        for line in &notice.ignores {
            assert_ne!(winner(line), Some((cause, &notice.name)), "{line}");
        }
    }
}

#[test]
fn every_language_gives_the_causes_of_its_examples() {
    let examples = languages().flat_map(|language| language.examples);
    let missed = examples.filter(|(line, cause)| error_cause(line) != Some(*cause));
    assert_none(
        missed
            .map(|(line, cause)| format!("{cause}: {:?} for {line}", error_cause(&line)))
            .collect(),
    );
}

#[test]
fn every_shared_list_matches_its_examples_and_no_counterexample() {
    let shared = &*SHARED;
    for list in [
        &shared.harmless,
        &shared.prose,
        &shared.invalid_parameters,
        &shared.not_there,
        &shared.bare_not_found,
        &shared.closing_hint,
        &shared.context,
    ] {
        let index = Index::of(list);
        for wording in list {
            wording.patterns.values().for_each(|line| assert!(index.matches(line), "{line}"));
            wording.ignores.iter().for_each(|line| assert!(!index.matches(line), "{line}"));
        }
    }
}

#[test]
fn notices_stay_within_the_simd_search() {
    let anchors: Vec<&String> =
        all(|file| &file.notices).iter().flat_map(|(_, notice)| &notice.anchors).collect();
    assert!(anchors.len() <= 64, "{} anchors", anchors.len());
    // Shorter literals slow the search, and occur in base64 by chance.
    assert_eq!(anchors.iter().find(|anchor| anchor.len() < 8), None);
}

#[test]
fn every_cause_has_a_file_a_place_an_explanation_and_a_fix() {
    let files =
        glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/src/rules/causes/*.toml")).unwrap();
    assert_eq!(files.count(), Cause::ALL.len() + 1, "a file is not listed in causes!");
    for &cause in Cause::ALL {
        let file = cause.file();
        assert!(cause.precedence() < Cause::ALL.len() && file.explanation.len() > 80, "{cause}");
        assert!(file.fixes.iter().any(|fix| !fix.author), "{cause}");
        let last = pieces(file.messages.last().unwrap());
        assert!(
            last.iter().all(|(_, detail)| detail.is_none_or(|it| it == Detail::Server)),
            "{cause}"
        );
        for wording in file.notices.iter().chain(&file.wordings).chain(&file.situations) {
            assert!(
                std::ptr::eq(cause.wording(&wording.name).unwrap(), wording),
                "{cause} {}",
                wording.name
            );
        }
    }
}

#[test]
fn the_code_and_the_files_name_the_same_situations() {
    let known = <KnownWording as strum::VariantArray>::VARIANTS.iter().map(|known| known.wording());
    let in_code: Vec<&Wording> =
        Situation::all().iter().map(Situation::wording).chain(known).collect();
    let unused = all(|file| &file.situations)
        .into_iter()
        .filter(|(_, it)| !in_code.iter().any(|own| std::ptr::eq(*own, *it)));
    assert_none(unused.map(|(cause, it)| format!("{cause} {}", it.name)).collect());
}

#[test]
fn names_and_details_come_from_the_message() {
    let names = |text| classify(text, SeenIn::Any).unwrap().names.clone();
    assert_eq!(names("Error: ACME_API_KEY environment variable is required"), ["ACME_API_KEY"]);
    assert_eq!(names("getaddrinfo ENOTFOUND ${db_host}"), ["DB_HOST"]);
    assert_eq!(names("Invalid URL: ${BASE_URL}/api"), ["BASE_URL"]);
    for (text, detail, value) in [
        ("listen EADDRINUSE: address already in use 127.0.0.1:9960", Detail::Port, "9960"),
        ("No module named 'Acme.tools'", Detail::Module, "Acme.tools"),
        (r"spawn C:\My Tools\acme.exe ENOENT", Detail::Path, r"C:\My Tools\acme.exe"),
    ] {
        assert_eq!(classify(text, SeenIn::Any).unwrap().details[&detail].text(), Some(value));
    }
}

#[test]
fn a_notice_survives_a_wrap_at_any_point() {
    let tag = "[PluginMcpHostConfig] ";
    let rest = "Plugin \"p\" server \"s\": config references environment variables outside the MCP stdio \
                safelist: API_TOKEN, BASE_URL -- left unexpanded (the desktop host does not expose";
    for at in 1..rest.len() {
        let notice = read_notice(&format!("{tag}{} {}", &rest[..at], &rest[at..])).unwrap();
        assert_eq!(notice.names, ["API_TOKEN", "BASE_URL"], "wrapped at {at}");
    }
}

fn all_advice() -> Vec<(Cause, &'static Advice)> {
    let of_cause = |&cause: &Cause| {
        let CauseFile { fixes, notices, wordings, situations, .. } = cause.file();
        let own = notices.iter().chain(wordings).chain(situations).flat_map(|it| &it.fixes);
        fixes.iter().chain(own).map(move |advice| (cause, advice))
    };
    Cause::ALL.iter().flat_map(of_cause).filter(|(_, advice)| !advice.author).collect()
}

#[test]
fn advice_declares_what_its_words_assume() {
    use ServerKind::*;
    let assumptions: [(&[&str], &[ServerKind]); 4] = [
        (&["\"args\"", "\"command\"", "stdio", "entry's \"env\""], &[Local, Bridge]),
        (&["\"type\"", "\"headers\"", "\"url\"", "claude mcp log"], &[Remote]),
        (&["VPN", "address in the config", "port in the config"], &[Local, Bridge, Remote]),
        (&[".mcp-auth"], &[Bridge]),
    ];
    let mut wrong = Vec::new();
    for (cause, advice) in all_advice() {
        // A whole new entry assumes nothing of the present one.
        let code = advice.code.as_deref().filter(|code| !code.contains("{ \"command\":"));
        let words = format!("{} {}", advice.text, code.unwrap_or_default());
        let named =
            assumptions.iter().filter(|(signs, _)| signs.iter().any(|sign| words.contains(sign)));
        let allowed: Vec<ServerKind> = named.flat_map(|(_, kinds)| *kinds).copied().collect();
        // Advice about an entry that is neither kind yet speaks of both.
        let is_about_the_form = matches!(cause, Cause::ConfigInvalid | Cause::TransportMismatch)
            && advice.kinds.len() == 3;
        if !allowed.is_empty()
            && !is_about_the_form
            && (advice.kinds.is_empty() || advice.kinds.iter().any(|kind| !allowed.contains(kind)))
        {
            wrong.push(format!("{cause} is offered for any of {:?}: {words}", advice.kinds));
        }
    }
    assert_none(wrong);
}

#[test]
fn no_advice_only_sends_its_reader_away() {
    let is_empty = |text: &str| {
        ["documentation", "update the server", "do what the"]
            .iter()
            .any(|it| text.to_lowercase().contains(it))
    };
    assert_none(
        all_advice()
            .iter()
            .filter(|(_, advice)| is_empty(&advice.text))
            .map(|(cause, advice)| format!("{cause}: {}", advice.text))
            .collect(),
    );
}
