//! `mcpwhy check --fix`: makes one safe edit after another in memory, shows them, and writes them.

use std::path::PathBuf;

use super::context::Context;
use crate::base::text;
use crate::collect::Plugins;
use crate::correlate::author::edits::{PluginEdit, Settings, edit_for};
use crate::correlate::author::{CheckOptions, check};
use crate::repair::EditedFiles;
use crate::repair::plugin::PluginFiles;
use crate::report::edits;
use crate::report::message::{message, path};
use crate::report::redact::Redactor;

/// One edit can bare the next fault. This bounds the chain.
const ROUNDS: usize = 200;

pub fn run(
    context: Context,
    paths: &[PathBuf],
    options: &CheckOptions,
    is_dry: bool,
) -> Result<(), String> {
    let (files, settings) = edited(paths, options);
    let found = Plugins::find_with_edits(paths, options.only_system(), files.edited.contents());
    let redactor = Redactor::for_configs(&found.declared, found.disk.secrets.clone());
    let mut out = String::new();
    for file in files.edited.paths() {
        let on_disk = EditedFiles::default();
        let [old, new] = [&on_disk, &files.edited].map(|it| it.text_of(file).unwrap_or_default());
        out += &edits::change(file, &old, &new, &redactor);
    }
    out.extend(
        files
            .launchers
            .iter()
            .map(|file| redactor.fill(&message!("  new {file}\n", file = path(file)))),
    );
    out.extend(settings.iter().map(|each| edits::lines_for_readme(each, &redactor)));
    let count = files.edited.paths().count() + files.launchers.len();
    let last = match (count, is_dry) {
        (0, _) => "There is no safe edit to make.".to_owned(),
        (_, true) => "Nothing was changed. Without these edits:".to_owned(),
        _ => {
            files.write().map_err(|error| format!("the plugin could not be edited: {error}"))?;
            format!("Changed {}.", text::count(count, "file"))
        }
    };
    context.output.print(&format!("{out}\n{last}\n\n"))
}

fn edited(paths: &[PathBuf], options: &CheckOptions) -> (PluginFiles, Vec<Settings>) {
    let (mut files, mut settings) = (PluginFiles::default(), Vec::new());
    for _ in 0..ROUNDS {
        let found = Plugins::find_with_edits(paths, options.only_system(), files.edited.contents());
        let mut edits: Vec<PluginEdit> = check(&found, options)
            .findings
            .iter()
            .filter_map(|(subject, finding)| edit_for(subject, finding))
            .collect();
        // The launcher hides the command that the other edits are about, so it comes last.
        edits.sort_by_key(|edit| matches!(edit, PluginEdit::ThroughLauncher(..)));
        let made = edits.into_iter().find_map(|edit| {
            Some((
                files
                    .clone()
                    .with(&edit)
                    .ok()
                    .filter(|next| next.edited.contents() != files.edited.contents())?,
                edit,
            ))
        });
        let Some((next, edit)) = made else { break };
        if let PluginEdit::ThroughLauncher(.., own) = edit {
            settings.push(own);
        }
        files = next;
    }
    (files, settings)
}
