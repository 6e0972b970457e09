//! The options that every command takes.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::base::text;
use crate::base::time::Since;
use crate::correlate::Filter;

#[derive(Debug, Args)]
pub struct Common {
    /// Look in this home folder instead of yours, in every system's layout
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Only this server
    #[arg(long, global = true, value_name = "NAME")]
    pub server: Option<String>,
    /// Only what was logged since then: 30m, 2h, 7d, or a date such as 2026-09-14
    #[arg(long, global = true, value_name = "WHEN")]
    pub since: Option<Since>,
    /// The form of the output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// When to use colour
    #[arg(long, global = true, value_enum, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    pub color: clap::ColorChoice,
    /// Show notes and past findings in full
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Sarif,
}

impl Common {
    pub fn filter(&self) -> Filter {
        Filter { server: self.server.clone(), since: self.since }
    }

    pub fn format_among(&self, others: &[Format], command: &str) -> Result<Format, String> {
        if self.format == Format::Text || others.contains(&self.format) {
            return Ok(self.format);
        }
        let names = [Format::Text]
            .iter()
            .chain(others)
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
        Err(format!("{command} has only the formats {}", text::list(names)))
    }
}
