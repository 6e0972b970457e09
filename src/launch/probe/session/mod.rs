//! The steps of one launch: start, handshake, tool list and, if asked for, a call.

pub mod answer;
mod call;
mod failure;
mod handshake;
mod tools;

use std::time::Instant;

use super::Launch;
use super::client_side::ClientSide;
use super::http::Client;
use super::link::{Link, NoReply};
use super::probe_log::ProbeLog;
use super::remote::{Connection, Transport};
use super::reply::Peer;
use super::stdio::Pipes;
use crate::collect::{ProbeStep, StepOutcome};
use crate::scan::{Event, Remote};

struct Session<'a, 'b> {
    launch: Launch<'a>,
    /// Absent for a local server.
    transport: Option<Transport>,
    log: &'a mut ProbeLog<'b>,
}

pub fn run(launch: Launch, log: &mut ProbeLog) {
    let is_sse = launch.server.transport().as_deref() == Some("sse");
    let transport = if is_sse { Transport::Sse } else { Transport::Http };
    Session { launch, transport: launch.server.is_remote().then_some(transport), log }.run();
}

impl Session<'_, '_> {
    fn run(&mut self) {
        if let Some(url) = self.launch.plan.url() {
            let is_proxied = Some(self.client().proxy(url).is_some());
            self.log.record(Event::Remote(Remote { is_proxied, ..Remote::at(url) }), "");
        }
        self.log.record(Event::Launched, "");
        let mut peer = match self.open() {
            Ok(peer) => peer,
            Err(reason) => return self.broke(ProbeStep::Launch, reason),
        };
        if self.transport.is_none() {
            self.log.step(ProbeStep::Launch, StepOutcome::Passed);
        }
        self.log.record(Event::Asked, "");
        match self.shake_hands(&mut peer) {
            Ok(greeting) => {
                self.log
                    .record(Event::Answered { declares_tools: Some(greeting.declares_tools) }, "");
                self.log.mention_stray();
                self.log.step(ProbeStep::Handshake, StepOutcome::Passed);
                self.use_tools(&mut peer, greeting);
            }
            Err(reason) => self.broke(ProbeStep::Handshake, reason),
        }
    }

    fn open(&mut self) -> Result<Peer, NoReply> {
        let link: Box<dyn Link> = match self.transport {
            Some(transport) => Box::new(Connection::open(&self.client(), transport)),
            None => Box::new(Pipes::open(self.launch.plan)?),
        };
        self.log.probed.launches += 1;
        Ok(Peer::new(link, ClientSide::of(self.launch.plan)))
    }

    fn client(&self) -> Client {
        Client::new(self.launch.plan, self.launch.timeout)
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.launch.timeout
    }
}
