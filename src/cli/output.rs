//! The one way to standard output, and the progress line.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use colored::Colorize;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use terminal_size::Width;

use crate::base::limits;
use crate::report::message;
use crate::report::redact::Redactor;
use crate::report::render::wrap;
use crate::scan::progress;

pub struct Output(ColorChoice);

impl Output {
    pub fn new(color: clap::ColorChoice) -> Output {
        // colored and anstream rank the colour variables differently. So colored always styles, and anstream
        // alone decides what reaches the terminal.
        colored::control::set_override(true);
        if let Some((Width(columns), _)) = terminal_size::terminal_size_of(io::stdout()) {
            wrap::fit_to(columns.into());
        }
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
            Redactor::default().show(&message::given(problem))
        );
    }
}

/// Runs `work`. Past a second, a terminal is told how much has been read.
pub fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let status = |state: &ProgressState, line: &mut dyn std::fmt::Write| {
        // Nothing read yet may mean that somebody is pasting into standard input.
        if state.elapsed() >= Duration::from_secs(1) && progress::total() > 0 {
            let _ = write!(line, "Reading logs: {}", limits::size(progress::total()));
        }
    };
    let style = ProgressStyle::with_template("{status}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style.with_key("status", status));
    bar.enable_steady_tick(Duration::from_millis(200));
    let result = work();
    bar.finish_and_clear();
    result
}
