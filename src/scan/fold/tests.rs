//! The design's table of steps, from events alone.

use super::*;
use crate::scan::{CallError, ToolId};

const ANSWERED: Event = Event::Answered { declares_tools: Some(true) };
const TOOL: Option<ToolId> = Some(ToolId(1));
const OTHER_TOOL: Option<ToolId> = Some(ToolId(2));

/// The uncleared causes after a launch in which these happen, ten seconds apart.
fn causes(events: impl IntoIterator<Item = (Event, &'static str)>) -> Vec<Cause> {
    let mut fold = Fold::default();
    let opening = [(Event::Launched, ""), (Event::Asked, "")];
    for ((event, text), number) in opening.into_iter().chain(events).zip(0..) {
        let time = Time::parse(&format!("2026-10-15T09:{:02}:{}0Z", number / 6, number % 6));
        let channel = if matches!(event, Event::Stderr) { Channel::Stderr } else { Channel::Host };
        fold.apply(event, LineRef::new(number, time, channel, text));
    }
    let faults = fold.finish().faults.into_iter();
    faults
        .filter(|fault| fault.cleared_by.is_none() && fault.certainty < Certainty::Possible)
        .map(|fault| fault.cause)
        .collect()
}

/// The same for calls. An error's text stands for its failure, and no text for a success.
fn after_calls(calls: &[(Option<ToolId>, &'static str)]) -> Vec<Cause> {
    let call = |&(tool, text): &(_, &'static str)| {
        let reply = match text {
            "" => Event::Returned { tool, was_read: true },
            _ => Event::CallFailed { tool, error: CallError::Reported },
        };
        [(Event::Called, ""), (reply, text)]
    };
    causes([(ANSWERED, "")].into_iter().chain(calls.iter().flat_map(call)))
}

#[test]
fn each_step_has_a_plain_cause_for_unknown_words() {
    let failed_call = |error| Event::CallFailed { tool: None, error };
    for (events, cause) in [
        (vec![Event::Failed(Failure::Exited)], Cause::ServerCrashed),
        (
            vec![Event::Remote(Remote::default()), Event::Failed(Failure::NoConnection)],
            Cause::Unreachable,
        ),
        (vec![Event::Failed(Failure::TimedOut)], Cause::StartupTimeout),
        (vec![Event::Stopping], Cause::StartupTimeout),
        (vec![Event::Launched], Cause::StartupTimeout),
        (vec![Event::Failed(Failure::Refused)], Cause::HandshakeFailed),
        (vec![ANSWERED, Event::ListFailed { is_unsupported: true }], Cause::NoTools),
        (vec![ANSWERED, Event::Listed { tools: Some(0) }], Cause::NoTools),
        (vec![ANSWERED, Event::ToolWithheld], Cause::ToolRejected),
        (vec![ANSWERED, failed_call(CallError::Reported)], Cause::CallFailed),
        (vec![ANSWERED, failed_call(CallError::TimedOut)], Cause::CallTimeout),
        (vec![ANSWERED, failed_call(CallError::Disconnected)], Cause::ServerCrashed),
    ] {
        assert_eq!(causes(events.into_iter().map(|event| (event, "the moon is full"))), [cause]);
    }
}

#[test]
fn a_log_that_ends_in_mid_step_shows_no_failure() {
    assert_eq!(causes([(Event::Stderr, "loading")]), []);
    assert_eq!(causes([(ANSWERED, ""), (Event::Called, "")]), []);
}

#[test]
fn a_server_that_declares_no_tools_needs_none() {
    let answered = Event::Answered { declares_tools: Some(false) };
    assert_eq!(causes([(answered, ""), (Event::ListFailed { is_unsupported: false }, "no")]), []);
}

#[test]
fn the_callers_own_doing_is_no_fault() {
    assert_eq!(
        after_calls(&[(TOOL, "Invalid arguments for tool get"), (TOOL, "Page 7 not found")]),
        []
    );
    let cancelled = Event::CallFailed { tool: TOOL, error: CallError::Cancelled };
    assert_eq!(causes([(ANSWERED, ""), (cancelled, "AbortError")]), []);
}

#[test]
fn one_odd_error_after_a_success_is_no_fault_and_two_are() {
    assert_eq!(after_calls(&[(TOOL, ""), (OTHER_TOOL, "odd")]), []);
    assert_eq!(after_calls(&[(TOOL, ""), (OTHER_TOOL, "odd"), (TOOL, "odd")]), [Cause::CallFailed]);
    assert_eq!(
        after_calls(&[(TOOL, ""), (OTHER_TOOL, "odd"), (TOOL, ""), (OTHER_TOOL, "odd")]),
        [Cause::CallFailed]
    );
}

#[test]
fn within_a_launch_only_the_same_tool_clears_a_refusal() {
    assert_eq!(after_calls(&[(TOOL, "401 Unauthorized"), (OTHER_TOOL, "")]), [Cause::AuthRejected]);
    assert_eq!(after_calls(&[(TOOL, "401 Unauthorized"), (TOOL, "")]), []);
}

#[test]
fn an_unread_reply_is_judged_by_the_stderr_on_either_side() {
    let reply = || (Event::Returned { tool: None, was_read: false }, "");
    let around = |events: [(Event, &'static str); 2]| {
        causes([(ANSWERED, ""), (Event::Called, "")].into_iter().chain(events))
    };
    assert_eq!(
        around([(Event::Stderr, "GET /geometry: 401 Unauthorized"), reply()]),
        [Cause::AuthRejected]
    );
    assert_eq!(
        around([reply(), (Event::Stderr, "GET /userinfo: 401 Unauthorized")]),
        [Cause::AuthRejected]
    );
    assert_eq!(around([(Event::Stderr, "401 Unauthorized, retrying"), reply()]), []);
}

#[test]
fn a_stack_frame_explains_nothing_whatever_space_indents_it() {
    let frame = (Event::Stderr, "\u{a0}\u{a0}at unauthorized (/app/index.js:1:2)");
    assert_eq!(causes([frame, (Event::Failed(Failure::Exited), "")]), [Cause::ServerCrashed]);
}
