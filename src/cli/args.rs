//! The command line's definition.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::common::Common;
use super::{bundle, check, fix, probe};

use crate::launch::wrap;
use crate::rules::causes::Cause;

const AFTER_HELP: &str = "\
Examples:
  mcpwhy                      Diagnose this machine
  mcpwhy probe NAME           Start a server as Claude would
  mcpwhy fix                  Fix the configs, after asking
  mcpwhy ticket.zip           Diagnose what somebody sent
  mcpwhy bundle               Write a redacted zip to send to support
  mcpwhy check my-plugin      Lint a plugin before its release

Exit codes: 0 healthy, 1 problems, 2 wrong usage or an unreadable path, 3 inconclusive.";

/// Tells you why an MCP server fails under Claude Desktop, Cowork or Claude Code, and what to do about it.
///
/// A diagnosis works offline, starts nothing and changes nothing. Every command masks your secrets.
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

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Start a server as Claude would, and see what no log shows
    Probe(probe::Arguments),
    /// Make the edits that fix a server, after showing each and asking
    Fix(fix::Arguments),
    /// Lint plugins before release, from their configs alone
    Check(check::Arguments),
    /// List every configured server: where it is defined, whether it starts, what it will receive
    Servers,
    /// Show every place searched, and which log folder and config are live
    Paths,
    /// Write a redacted zip to send to support
    Bundle(bundle::Arguments),
    /// Launch a server, record the shape of what it received, and fill secrets from a file
    Wrap(wrap::Options),
    /// Be an MCP server on stdio, so that Claude can ask for a diagnosis
    Serve,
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
