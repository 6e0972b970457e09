//! The command line's definition.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::causes::Cause;
use crate::hosts::Host;
use crate::machine::Os;
use crate::time::Since;
use crate::wrap;

const AFTER_HELP: &str = "\
Examples:
  mcpwhy                      Diagnose this machine
  mcpwhy ticket.zip           Diagnose what somebody sent
  mcpwhy bundle               Write a redacted zip to send to support
  mcpwhy check my-plugin      Lint a plugin before its release

Exit codes: 0 healthy, 1 problems, 2 wrong usage or an unreadable path, 3 inconclusive.";

/// Tells you why an MCP server fails under Claude Desktop, Cowork or Claude Code, and what to do about it.
///
/// It works offline, changes nothing, and masks your secrets.
#[derive(Debug, Parser)]
#[command(name = "mcpwhy", version, after_help = AFTER_HELP, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Logs, configs, folders, archives or pasted text to diagnose instead of this machine; - is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Treat each PATH as another person's ticket, and sum up
    #[arg(long, requires = "paths")]
    pub each: bool,
    #[command(flatten)]
    pub common: Common,
}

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

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Lint plugins before release, from their configs alone
    Check {
        /// Plugin folders, config files, or repositories of plugins
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
        /// Judge for these hosts only
        #[arg(long = "host", value_enum, value_name = "HOST", value_delimiter = ',')]
        hosts: Vec<Host>,
        /// Judge for these systems only
        #[arg(long = "os", value_enum, value_name = "OS", value_delimiter = ',')]
        systems: Vec<Os>,
        /// Accept this cause: it becomes a note
        #[arg(long = "allow", value_name = "CAUSE", value_delimiter = ',')]
        allowed: Vec<Cause>,
    },
    /// List every configured server: where it is defined, whether it starts, what it will receive
    Servers,
    /// Show every place searched, and which log folder and config are live
    Paths,
    /// Write a redacted zip to send to support
    Bundle {
        /// Pack these instead of this machine's files
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Where to write it [default: mcpwhy-DATE.zip]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Replace FILE if it exists
        #[arg(long, requires = "output")]
        force: bool,
    },
    /// Launch a server, record the shape of what it received, and fill secrets from a file
    Wrap(wrap::Options),
    /// Explain a cause, or list them all
    Explain {
        /// A cause's id, such as env-not-expanded
        cause: Option<Cause>,
    },
    /// Print the JSON Schema of the report
    Schema,
    /// Print completions for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}
