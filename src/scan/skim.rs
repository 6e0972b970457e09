//! The fast way through successful JSON-RPC traffic, which is nearly all of a large log. In a run of such
//! traffic only the first and the last occurrence of each event matter, so the lines are recognised here
//! and do not go through the fold one by one.

use super::formats::exchange::Exchange;
use super::formats::traffic::{self, Message};
use super::frame::{Framer, Run, minute_of};
use super::lines::RawLine;
use super::{Channel, Event, Launcher, LineRef, ToolId};
use crate::base::time::Time;

/// The length of a time such as `2026-09-29T04:39:30.790Z`.
const STAMP: usize = 24;
/// The most entries in `Skim::routines`, which is about one for each tool.
const TOOLS: usize = 64;

/// The number and the time stamp of a skipped line.
type Mark = (u64, [u8; STAMP]);

/// What a routine message does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Routine {
    Call,
    Success(Option<ToolId>),
}

#[derive(Default)]
pub struct Skim {
    is_running: bool,
    /// What stands between the time and the message in a run of traffic.
    frame: Vec<u8>,
    /// The open requests of the run's server, borrowed from the reader.
    exchange: Exchange,
    latest: Option<Mark>,
    /// The minute of the run's latest line, to notice a clock that is set back.
    minute: u128,
    /// Each kind of routine message, with its first and its last line in the run.
    routines: Vec<(Routine, Mark, Mark)>,
}

impl Skim {
    /// Starts a run after a line that was read in full. `was_running` says that this line ended a
    /// previous run.
    #[inline]
    pub fn begin(
        &mut self,
        was_running: bool,
        run: Option<Run>,
        line: RawLine,
        framer: &mut Framer,
    ) {
        match run {
            Some(Run::Traffic(offset)) => {
                self.frame.clear();
                self.frame.extend_from_slice(line.head.get(STAMP..offset).unwrap_or(b"\n"));
                self.minute = minute_of(line.head);
            }
            // Stderr only interrupts a server's messages, so resume the previous run.
            Some(Run::Stderr) if was_running => {}
            _ => return,
        }
        self.is_running = true;
        self.swap_exchange(framer);
    }

    fn swap_exchange(&mut self, framer: &mut Framer) {
        let server = framer.speaker.as_ref().and_then(|(_, server)| server.as_deref());
        std::mem::swap(&mut self.exchange, framer.out.exchanges.of(server));
    }

    /// Skips the line and returns true if it continues the run.
    #[inline]
    pub fn passes(&mut self, line: RawLine) -> bool {
        let Some((stamp, rest)) =
            line.head.split_first_chunk::<STAMP>().filter(|_| self.is_running)
        else {
            return false;
        };
        let mark = (line.number, *stamp);
        let passes = stamp[4] == b'-'
            && minute_of(stamp) >= self.minute
            && !line.tail.ends_with(b"{")
            && self.routines.len() < TOOLS
            && rest.strip_prefix(self.frame.as_slice()).is_some_and(|message| {
                self.passes_message(traffic::parse(message, line.tail), mark)
            });
        if passes {
            (self.latest, self.minute) = (Some(mark), minute_of(stamp));
        }
        passes
    }

    fn passes_message(&mut self, message: Message, mark: Mark) -> bool {
        if !self.exchange.is_routine(&message) {
            return false;
        }
        let routine = match self.exchange.read(message) {
            Some((Event::Called, _)) => Routine::Call,
            Some((Event::Returned { tool, .. }, _)) => Routine::Success(tool),
            _ => return true,
        };
        match self.routines.iter_mut().find(|(known, ..)| *known == routine) {
            Some((.., last)) => *last = mark,
            None => self.routines.push((routine, mark, mark)),
        }
        true
    }

    /// Ends the run, with the effect that reading its lines would have had. Returns whether a run was
    /// under way.
    #[inline]
    pub fn end_run(&mut self, framer: &mut Framer) -> bool {
        if let Some((number, stamp)) = self.latest.take() {
            framer.tick(number, time(stamp));
        }
        if self.is_running {
            self.swap_exchange(framer);
            self.record_routines(framer);
        }
        std::mem::take(&mut self.is_running)
    }

    fn record_routines(&mut self, framer: &mut Framer) {
        let out = &mut framer.out.summarizer;
        let server = framer.speaker.as_ref().and_then(|(_, name)| name.as_deref());
        // Unless the server is known to be sound, also replay the first occurrences: the first success
        // implies a handshake, or clears a fault.
        if !out.is_sound(Launcher::Chat, server) {
            let repeated = self.routines.iter().filter(|(_, first, last)| first != last);
            let firsts: Vec<_> =
                repeated.map(|&(routine, first, _)| (routine, first, first)).collect();
            self.routines.extend(firsts);
        }
        self.routines.sort_unstable_by_key(|(.., (number, _))| *number);
        for (routine, _, (number, stamp)) in self.routines.drain(..) {
            let event = match routine {
                Routine::Call => Event::Called,
                Routine::Success(tool) => Event::Returned { tool, was_read: true },
            };
            let line = LineRef::new(number, time(stamp), Channel::Host, "");
            out.record(Launcher::Chat, server, event, line);
        }
    }
}

fn time(stamp: [u8; STAMP]) -> Option<Time> {
    Time::read(&stamp).map(|(time, _)| time)
}
