//! `mcpwhy check --fix`: makes one safe edit after another in memory, shows them, and writes them.

use std::collections::BTreeSet;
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

/// One edit can bare the next fault. This bounds the chain in each file.
const ROUNDS: usize = 200;

pub fn run(
    context: Context,
    paths: &[PathBuf],
    options: &CheckOptions,
    is_dry: bool,
) -> Result<(), String> {
    let Changes { files, settings } = edited(paths, options);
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

fn edited(paths: &[PathBuf], options: &CheckOptions) -> Changes {
    let mut changes = Changes::default();
    for _ in 0..ROUNDS {
        let found =
            Plugins::find_with_edits(paths, options.only_system(), changes.files.edited.contents());
        let findings = check(&found, options).findings;
        let edits = findings.iter().filter_map(|(subject, finding)| edit_for(subject, finding));
        // The launcher hides the command that the other edits are about, so it comes last.
        let (launchers, others) =
            edits.partition(|edit| matches!(edit, PluginEdit::ThroughLauncher(..)));
        if !changes.make(others) && !changes.make(launchers) {
            break;
        }
    }
    changes
}

#[derive(Default)]
struct Changes {
    files: PluginFiles,
    /// What the users of each plugin that got the launcher must set.
    settings: Vec<Settings>,
}

impl Changes {
    /// Makes one edit in each file, since an edit rests on the file as it was judged. Returns whether any
    /// file has changed.
    fn make(&mut self, edits: Vec<PluginEdit>) -> bool {
        let mut changed = BTreeSet::new();
        for edit in edits {
            let file = edit.file().to_owned();
            if !changed.contains(&file)
                && let Ok(next) = self.files.clone().with(&edit)
                && next.edited.text_of(&file) != self.files.edited.text_of(&file)
            {
                if let PluginEdit::ThroughLauncher(.., own) = edit {
                    self.settings.push(own);
                }
                changed.insert(file);
                self.files = next;
            }
        }
        !changed.is_empty()
    }
}
