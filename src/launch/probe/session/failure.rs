//! Tells of a step that failed, after a second look where one can say more.

use std::io;
use std::time::Duration;

use super::Session;
use crate::base::Certainty;
use crate::collect::{Caveat, ProbeStep, StepOutcome};
use crate::config::KeySent;
use crate::launch::probe::http::Refusal;
use crate::launch::probe::link::NoReply;
use crate::launch::probe::oauth::{self, SignIn};
use crate::launch::probe::probe_log::ProbeLog;
use crate::launch::probe::remote::Transport;
use crate::locate::programs::is_bare_name;
use crate::rules::causes::Detail;
use crate::rules::causes::{Cause, KnownWording, SeenIn, classify};
use crate::scan::{CallError, Event, Failure, Statement, Step};

/// For trying the other transport.
const SECOND_LOOK: Duration = Duration::from_secs(2);

impl Session<'_, '_> {
    pub(super) fn broke(&mut self, step: ProbeStep, reason: NoReply) {
        let is_remote_start = step == ProbeStep::Handshake && self.transport.is_some();
        let (failure, words) = match reason {
            NoReply::Unknown(caveat) => {
                self.log.caveat(caveat);
                return self.log.step(step, StepOutcome::Unknown);
            }
            NoReply::NotStarted(program, error) => {
                return self.record_not_started(&program, &error);
            }
            NoReply::Certain(cause, words) => return self.record_cause(step, cause, &words),
            NoReply::HttpStatus(refusal)
                if step != ProbeStep::Call && self.wants_sign_in(&refusal) =>
            {
                return self.sign_in(step, &refusal);
            }
            // With no key sent, or a web page in reply, it is not a key that lacks rights.
            NoReply::HttpStatus(refusal)
                if is_remote_start
                    && refusal.status == 403
                    && (refusal.words().contains("<html") || !self.may_send_key()) =>
            {
                return self.record_cause(
                    step,
                    Cause::Unreachable,
                    &format!("Turned away with {}", refusal.words()),
                );
            }
            NoReply::HttpStatus(refusal) => (Failure::NoConnection, refusal.words()),
            NoReply::Failed(words) => (Failure::NoConnection, words),
            NoReply::RpcError(words) => (Failure::Refused, words),
            NoReply::Exited(words) => (Failure::Exited, words),
            NoReply::TimedOut => (
                Failure::TimedOut,
                format!("No answer in {:.0} s", self.log.time_in_step().as_secs_f32()),
            ),
        };
        if is_remote_start
            && failure != Failure::Refused
            && let Some(other) = self.other_transport(&words)
        {
            return self.record_cause(
                step,
                Cause::TransportMismatch,
                &format!("The address answers as {other}"),
            );
        }
        let event = match (step, failure) {
            (ProbeStep::Launch | ProbeStep::Handshake, _) | (_, Failure::Exited) => {
                Event::Failed(failure)
            }
            (ProbeStep::Call, Failure::TimedOut) => {
                Event::CallFailed { tool: None, error: CallError::TimedOut }
            }
            (ProbeStep::Call, _) => Event::CallFailed { tool: None, error: CallError::Reported },
            _ => Event::ListFailed { is_unsupported: false },
        };
        self.log.record(event, &words);
        self.log.step(step, StepOutcome::Failed);
    }

    /// The system would not start the program.
    fn record_not_started(&mut self, program: &str, error: &io::Error) {
        let (cause, wording) = match error.kind() {
            io::ErrorKind::NotFound => (Cause::CommandNotFound, KnownWording::NoSuchProgramFile),
            io::ErrorKind::PermissionDenied => {
                (Cause::PermissionDenied, KnownWording::NotExecutable)
            }
            _ => {
                return self.broke(
                    ProbeStep::Launch,
                    NoReply::Failed(format!("{program} could not be started: {error}")),
                );
            }
        };
        // Each of those wordings is about a full path.
        let (detail, wording) = if is_bare_name(program) {
            (Detail::Program, None)
        } else {
            (Detail::Path, Some(wording.wording()))
        };
        let statement = Statement {
            wording,
            details: [(detail, program.into())].into(),
            ..Statement::new(cause, Step::Start, Certainty::Certain)
        };
        self.log.record(statement, &format!("{program} could not be started: {error}"));
        self.log.step(ProbeStep::Launch, StepOutcome::Failed);
    }

    fn record_cause(&mut self, step: ProbeStep, cause: Cause, words: &str) {
        // A wording that is about another program's TLS would give that program's fix.
        let clue = classify(words, SeenIn::Any).filter(|clue| {
            clue.cause == cause
                && (cause != Cause::TlsFailure || clue.wording.is(KnownWording::NotTls))
        });
        let (wording, details) =
            clue.map(|clue| (Some(clue.wording), clue.details.clone())).unwrap_or_default();
        let failed = match step {
            ProbeStep::List => Step::List,
            ProbeStep::Call => Step::Call,
            _ => Step::Start,
        };
        self.log.record(
            Statement { wording, details, ..Statement::new(cause, failed, Certainty::Certain) },
            words,
        );
        self.log.step(step, StepOutcome::Failed);
    }

    /// A key that was sent and refused needs no second look.
    fn wants_sign_in(&self, refusal: &Refusal) -> bool {
        let is_challenge =
            refusal.status == 401 || refusal.challenge.contains("insufficient_scope");
        is_challenge && self.launch.server.key_sent() != KeySent::InHeader
    }

    fn may_send_key(&self) -> bool {
        matches!(self.launch.server.key_sent(), KeySent::InHeader | KeySent::PerhapsInUrl)
    }

    fn sign_in(&mut self, step: ProbeStep, refusal: &Refusal) {
        self.log.step(step, StepOutcome::Unknown);
        let settings = self.launch.server.entry.value().and_then(|entry| entry.get("oauth"));
        match oauth::discover(&self.client(), &refusal.challenge, settings) {
            SignIn::Broken(words) => {
                self.record_cause(ProbeStep::SignIn, Cause::OauthBroken, &words)
            }
            SignIn::NotOffered => {
                let cause = if self.may_send_key() {
                    Cause::AuthRejected
                } else {
                    Cause::CredentialMissing
                };
                self.record_cause(ProbeStep::SignIn, cause, &refusal.words());
            }
            SignIn::Sound => {
                self.log.record(
                    Statement::new(Cause::OauthRequired, Step::Start, Certainty::Possible),
                    &refusal.words(),
                );
                self.log.caveat(Caveat::SignInIsSound);
                self.log.step(ProbeStep::SignIn, StepOutcome::Passed);
            }
        }
    }

    /// The transport that the address does speak. `words` tell how the configured one failed.
    fn other_transport(&self, words: &str) -> Option<Transport> {
        let is_explained = classify(words, SeenIn::Any).is_some_and(|clue| {
            clue.cause == Cause::RateLimited || clue.cause.is_about_credentials()
        });
        let other =
            if self.transport? == Transport::Http { Transport::Sse } else { Transport::Http };
        let log = &mut ProbeLog::new(self.launch.server, self.launch.plan.host, &|_| {});
        let mut launch = self.launch;
        launch.timeout = launch.timeout.min(SECOND_LOOK);
        let mut session = Session { launch, transport: Some(other), log };
        (!is_explained
            && session.open().and_then(|mut peer| session.shake_hands(&mut peer)).is_ok())
        .then_some(other)
    }
}
