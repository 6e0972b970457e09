//! Looks for servers in other editors' configs, and in the local scope of other folders.

use std::path::Path;

use super::{Reader, owner};
use crate::base::paths::join;
use crate::base::text;
use crate::config::{FlawKind, Scope};
use crate::rules::Declared;
use crate::rules::hosts::claude_code::OTHER_EDITORS;

/// Gives those that Claude Code lacks here, each as the flaw of its file.
pub fn read(reader: &mut Reader, home: &Path, global: &Path) -> Declared {
    let mut found = Declared::wanting(reader.declared.wanted.as_deref());
    let Some(cwd) = reader.cwd.clone().filter(|_| reader.locator.is_own && global.exists()) else {
        return found;
    };
    for &(editor, in_project, file, key) in OTHER_EDITORS {
        let path = join(if in_project { &cwd } else { home }, file);
        if let Some(config) = path.exists().then(|| reader.disk.load_aside(&path)).flatten() {
            found.add_elsewhere(
                &reader.declared,
                &config,
                vec![key.to_owned()],
                &owner(Scope::Project),
                |names| FlawKind::OnlyInOtherEditor { editor, names },
            );
        }
    }
    let wanted = reader.declared.wanted.clone();
    let may_count =
        |name: &str| wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name));
    let folders = reader
        .of_other_projects
        .iter()
        .filter(|(name, _)| may_count(name))
        .map(|(_, folder)| folder.clone());
    // The home folder is where people run `claude mcp add` and mean every project.
    let mut folders = text::distinct(folders);
    folders.retain(|folder| wanted.is_some() || Path::new(folder) == home);
    if let Some(folder) = folders.pop()
        && let Some(document) = reader.disk.load_aside(global)
    {
        let from = vec!["projects".to_owned(), folder.clone(), "mcpServers".to_owned()];
        found.add_elsewhere(&reader.declared, &document, from, &owner(Scope::Local), |names| {
            FlawKind::OnlyInOtherFolder { folder, names }
        });
    }
    found
}
