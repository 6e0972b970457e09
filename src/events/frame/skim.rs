//! The fast way through the two runs of lines that make up nearly all of a large log. Of such a run only the
//! end matters, so its lines are recognised here and not read.

use super::Framer;
use super::head::Head;
use crate::events::traffic::{self, Traffic};
use crate::events::{Channel, Entry, Launcher};
use crate::scan::Line;
use crate::time::Time;

/// The bytes of `2026-09-29T04:39:30.790Z`.
const STAMP: usize = 24;

#[derive(Default)]
pub struct Skim {
    run: Option<Run>,
    /// What stands between the time and the message in a run of traffic.
    frame: Vec<u8>,
    /// The start of the latest line that was passed over.
    latest: Option<[u8; STAMP]>,
    /// The number and the start of the latest of them that is a successful result.
    success: Option<(u64, [u8; STAMP])>,
}

#[derive(Clone, Copy)]
enum Run {
    /// Entries of `main.log` on other matters.
    OtherMatters,
    /// One server's requests and successful results.
    Traffic,
}

impl Skim {
    pub fn follow_other_matters(&mut self) {
        self.run = Some(Run::OtherMatters);
    }

    /// Starts a run if `text`, which ends `line`, is a message.
    pub fn follow_traffic(&mut self, line: &[u8], text: &[u8]) {
        let end = (line.len() + traffic::OPENING.len()).saturating_sub(text.len());
        if text.starts_with(traffic::OPENING)
            && line.get(STAMP - 1) == Some(&b'Z')
            && let Some(frame) = line.get(STAMP..end)
        {
            frame.clone_into(&mut self.frame);
            self.run = Some(Run::Traffic);
        }
    }

    /// Whether the line continues the run.
    pub fn passes(&mut self, line: Line<'_>) -> bool {
        let Some((stamp, rest)) =
            line.head.split_first_chunk::<STAMP>().filter(|(stamp, _)| stamp[4] == b'-')
        else {
            return false;
        };
        match self.run {
            Some(Run::OtherMatters) if Head::is_uneventful(line.head) => {}
            Some(Run::Traffic) if !line.tail.ends_with(b"{") => {
                match rest
                    .strip_prefix(self.frame.as_slice())
                    .map(|message| traffic::read(message, line.tail))
                {
                    Some(Traffic::Other) => {}
                    Some(Traffic::CallSucceeded) => self.success = Some((line.number, *stamp)),
                    _ => return false,
                }
            }
            _ => return false,
        }
        self.latest = Some(*stamp);
        true
    }
}

impl Framer {
    /// Ends the run, with the effect that reading its lines would have had.
    pub(super) fn end_run(&mut self) {
        let read = |stamp: [u8; STAMP]| Time::read(&stamp).map(|(time, _)| time);
        self.skim.run = None;
        if let Some(time) = self.skim.latest.take().and_then(read) {
            (self.time, self.ledger.file.newest) = (Some(time), Some(time));
        }
        if let Some((number, stamp)) = self.skim.success.take() {
            self.ledger.accept(Entry {
                number,
                time: read(stamp),
                launcher: Launcher::Chat,
                channel: Channel::Info,
                server: self.speaker.as_ref().and_then(|(_, server)| server.as_deref()),
                text: traffic::CALL_SUCCEEDED.as_bytes(),
                tail: b"",
            });
        }
    }
}
