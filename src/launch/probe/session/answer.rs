//! Reads a call's reply. A result is the user's data, so its text goes no further unless it is an error.

use crate::base::text::{self, pattern};
use crate::config::Json;
use crate::launch::probe::reply::Reply;
use crate::launch::probe::validity;
use crate::rules::causes::{SeenIn, classify};
use crate::scan::{CallError, condensed, error_of_call, result_may_be_error};

const READ_BYTES: usize = 4096;
/// A refusal is short. A longer text that mentions one is about it.
const REFUSAL_BYTES: usize = 400;

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Sound,
    /// It may be an error or data.
    Doubtful,
    Error(CallError, String),
}

pub fn read(reply: Reply) -> Answer {
    let flagged = |words: String| Answer::Error(error_of_call(&words), words);
    let text = match reply {
        Ok(text) => text,
        Err(error) => return flagged(condensed(&error.words()).into_owned()),
    };
    let result = match Json::parse(&text) {
        Ok(result) => result,
        Err(error) => return flagged(error.to_string()),
    };
    if let Some(flaw) = validity::flaw_of_tool_result(result) {
        return flagged(flaw);
    }
    let content = result.get("content").map(Json::items).unwrap_or_default();
    let mut texts = content.into_iter().filter_map(|item| item.text("text"));
    let words_of = |text: &str| condensed(text::start_of(text, READ_BYTES)).into_owned();
    if result.get("isError").is_some_and(Json::is_true) {
        flagged(words_of(&Vec::from_iter(texts).join(" ")))
    } else {
        unflagged(&words_of(&texts.next().unwrap_or_default()))
    }
}

/// Many servers return an error as an ordinary result.
fn unflagged(words: &str) -> Answer {
    pattern!(MESSAGE = r#"^\{ ?"(?:detail|message)": ?""#);
    let cause_of = |text: &str| {
        classify(text, SeenIn::Call).map(|clue| clue.cause).filter(|cause| !cause.is_plain())
    };
    let is_refusal = words.len() <= REFUSAL_BYTES
        && cause_of(words).is_some_and(|cause| cause.is_about_credentials());
    let is_error = result_may_be_error(words) || (is_refusal && MESSAGE.is_match(words));
    // Only as many sentences as it takes to name the cause are shown.
    let mut starts = words.match_indices(". ").map(|(end, _)| &words[..end]).chain([words]);
    match starts.find(|start| is_error && cause_of(start).is_some()) {
        Some(start) => Answer::Error(CallError::Unflagged, start.to_owned()),
        None if is_error || is_refusal => Answer::Doubtful,
        None => Answer::Sound,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_told_from_data() {
        for error in [
            "An error occurred: Client error '401 Unauthorized'",
            "Could not fetch issues: 401 Unauthorized",
            "\u{274c} Failed to list: Bad credentials",
            r#"{"errors":[{"message":"Authentication required"}],"data":null}"#,
            r#"{"detail":"Invalid token."}"#,
            r#"{ "ok": false, "error": "invalid_auth" }"#,
        ] {
            assert_eq!(unflagged(error), Answer::Error(CallError::Unflagged, error.to_owned()));
        }
        assert_eq!(
            unflagged("Error: 401 Unauthorized. Private"),
            Answer::Error(CallError::Unflagged, "Error: 401 Unauthorized".to_owned())
        );
        for doubtful in ["Error: the ledger is sealed", "Ticket 12: 401 Unauthorized at login"] {
            assert_eq!(unflagged(doubtful), Answer::Doubtful, "{doubtful}");
        }
        for data in [
            "3 projects",
            r#"{"error":null,"items":[]}"#,
            r#"{"errors":[]}"#,
            r#"{"message":"Hello"}"#,
        ] {
            assert_eq!(unflagged(data), Answer::Sound, "{data}");
        }
    }
}
