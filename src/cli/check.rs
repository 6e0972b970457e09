//! `mcpwhy check`: what each host will do with a plugin, from its configs alone.

use std::path::PathBuf;

use super::context::{Context, expand_wildcards};
use super::exit::CommandResult;
use super::plugin_fix;
use crate::base::{Os, text};
use crate::collect::Plugins;
use crate::correlate::author::CheckOptions;
use crate::rules::causes::Cause;
use crate::rules::hosts::Host;
use crate::{correlate, report};

#[derive(Debug, clap::Args)]
pub struct Arguments {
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
    /// Make the safe edits in each plugin's own folder
    #[arg(long)]
    fix: bool,
    /// With --fix: show the edits, and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

pub fn run(context: Context, arguments: &Arguments) -> CommandResult {
    let options = CheckOptions {
        hosts: text::distinct(arguments.hosts.clone()),
        systems: text::distinct(arguments.systems.clone()),
        allowed: arguments.allowed.clone(),
        server: context.common.server.clone(),
    };
    let paths = expand_wildcards(&arguments.paths);
    if arguments.fix {
        context.common.format_among(&[], "check --fix")?;
        plugin_fix::run(context, &paths, &options, arguments.dry_run)?;
    }
    let found = Plugins::find(&paths, options.only_system());
    let checked = correlate::author::check(&found, &options);
    context.show(&report::check::report(&found, &checked, &options))
}
