//! Turns a log into a bounded [`Summary`] of what happened to each server.
//!
//! ```text
//! lines -> frame ---------> formats -> Event -> summarizer -> fold -> Summary
//!       -> paste -> frame -^
//! ```
//!
//! `frame` cuts lines into entries, and `paste` first undoes what people do to them. Each of the
//! `formats` says what its entries mean. One `fold` judges a launch. Whether a fault still holds is
//! decided later, from all summaries.
//!
//! `leap` and `skim` are short cuts, which `tests` compares with reading every line.

pub mod archive;
mod blocks;
mod bytes;
mod entry;
mod event;
mod fault;
mod fold;
mod formats;
mod frame;
mod key;
mod leap;
mod line;
mod lines;

pub mod paste;
pub mod progress;
pub mod record;
mod server_log;
mod skim;
mod source;
mod summarizer;
mod summary;
#[cfg(test)]
mod tests;
mod unreadable;

use std::io;

pub use blocks::{Stream, read_once};

pub use entry::{EntryKind, LogEntry};
pub use event::{AppEvent, CallError, Event, Failure, Remote, Statement, ToolId};
pub use fault::{Fault, Step};
pub use fold::reconsider;
pub use formats::claude_code::timer_overshot;
pub use formats::outcome::{may_be_error as result_may_be_error, of_call as error_of_call};

pub use formats::{EntryReader, condensed};
use frame::{Framer, Head, Run};
pub use key::{Launcher, ServerKey};
pub use line::{Channel, Line, LineData, LineRef, Placing};
use lines::{Leap, RawLine, Visitor};

pub use server_log::{Moment, ServerLog, Stage, Success, Witness};
use skim::Skim;
pub use source::LogSource;
pub use summarizer::Summarizer;
pub use summary::{AppStart, LogFile, Naming, Summary};
pub use unreadable::Unreadable;

/// Reads a log as a host wrote it. On an error, the summary holds all that came before it.
pub fn read_log(source: &LogSource, stream: Stream) -> (Summary, io::Result<()>) {
    let mut reading = Reading::new(source);
    let outcome = lines::split(stream, &mut reading);
    (reading.finish(), outcome)
}

/// Whether a file opens with an entry that has a time.
pub fn has_own_times(opening: &[u8]) -> bool {
    Head::timed(opening).is_some() || opening.starts_with(b"{\"debug\":")
}

/// Reads each line by the fastest route that gives the same result as reading it in full.
struct Reading {
    framer: Framer,
    skim: Skim,
    /// The kind of run that the latest line may have begun.
    run: Option<Run>,
}

impl Reading {
    fn new(source: &LogSource) -> Reading {
        Reading { framer: Framer::new(source), skim: Skim::default(), run: None }
    }

    fn finish(mut self) -> Summary {
        self.skim.end_run(&mut self.framer);
        self.framer.finish()
    }
}

impl Visitor for Reading {
    fn line(&mut self, line: RawLine) {
        if self.skim.passes(line) {
            self.run = None;
        } else {
            let was_running = self.skim.end_run(&mut self.framer);
            self.run = self.framer.line(line);
            self.skim.begin(was_running, self.run, line, &mut self.framer);
        }
    }

    fn leap(&mut self, block: &[u8], number: u64) -> Leap {
        match self.run {
            Some(Run::Debug) => leap::over_debug_entries(block, number, &mut self.framer),
            Some(Run::UntimedDebug) => leap::over_untimed_debug_entries(block),
            Some(Run::OtherMatters) => leap::over_other_matters(block, number, &mut self.framer),
            Some(Run::Stderr) => leap::over_stderr(block),
            _ => Leap::default(),
        }
    }
}
