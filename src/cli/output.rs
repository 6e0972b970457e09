//! The one way to standard output, and the progress line.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use colored::Colorize;

use crate::source::progress;
use crate::{limits, words};

pub struct Output(ColorChoice);

impl Output {
    pub fn new(color: clap::ColorChoice) -> Output {
        // colored and anstream rank the colour variables differently. So colored always styles, and anstream
        // alone decides what reaches the terminal.
        colored::control::set_override(true);
        Output(match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        })
    }

    /// A reader that has gone, as `head` does, is no error.
    pub fn print(&self, text: &str) -> Result<(), String> {
        let mut stream = AutoStream::new(io::stdout().lock(), self.0);
        match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }

    pub fn complain(&self, problem: &str) {
        let _ = writeln!(
            AutoStream::new(io::stderr().lock(), self.0),
            "{} {}",
            "error:".red().bold(),
            words::printable(problem)
        );
    }
}

/// Runs `work`. Past a second, a terminal is told how much has been read.
pub fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            let mut pause = Duration::from_secs(1);
            let mut has_shown = false;
            while waiting.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
                // Nothing read yet may mean that somebody is pasting into standard input.
                if progress::total() > 0 {
                    let _ = write!(io::stderr(), "\rReading logs: {:<12}", limits::size(progress::total()));
                    has_shown = true;
                }
                pause = Duration::from_millis(200);
            }
            if has_shown {
                let _ = write!(io::stderr(), "\r{:26}\r", "");
            }
        });
        let result = work();
        drop(done);
        result
    })
}
