//! The safe edits that `mcpwhy check --fix` makes in a plugin's own folder.

use std::path::{Path, PathBuf};

use crate::base::paths::stem_for;
use crate::base::text;
use crate::config::{Change, Field, Form, Part, Remedy, Server, Slot};
use crate::correlate::diagnosis::Finding;
use crate::correlate::join::Subject;
use crate::rules::causes::Cause;

pub const LAUNCHER_FILE: &str = "mcp-launcher.cjs";

pub enum PluginEdit<'a> {
    /// The file is not JSON, and each of its mistakes has one plain fix.
    Syntax(PathBuf),
    Entry(&'a Server, Vec<Change>),
    /// The entry starts its server through the launcher, which must be shipped with it.
    ThroughLauncher(&'a Server, Vec<Change>, Settings),
}

impl PluginEdit<'_> {
    /// The config that the edit changes.
    pub fn file(&self) -> &Path {
        match self {
            PluginEdit::Syntax(file) => file,
            PluginEdit::Entry(server, _) | PluginEdit::ThroughLauncher(server, ..) => {
                Path::new(&server.entry.file)
            }
        }
    }
}

/// What a plugin's users must write where, once it has the launcher.
#[derive(Debug, Clone)]
pub struct Settings {
    /// A file's name in the home folder.
    pub file: String,
    pub variables: Vec<String>,
}

pub fn edit_for<'a>(subject: &Subject<'a>, finding: &Finding) -> Option<PluginEdit<'a>> {
    let problem = Some(&finding.problem).filter(|_| finding.is_live())?;
    let server = subject.definition.filter(|server| server.owner.plugin().is_some());
    match (&problem.remedy, server) {
        (Some(Remedy::Syntax), _) if subject.plugin.is_some() => {
            Some(PluginEdit::Syntax(problem.excerpts.first()?.file.clone().into()))
        }
        (Some(Remedy::Entry(changes)), Some(server)) => {
            Some(PluginEdit::Entry(server, changes.clone()))
        }
        (None, Some(server))
            if problem.cause() == Cause::EnvNotExpanded && problem.situation().is_none() =>
        {
            through_launcher(server, &problem.variables)
        }
        _ => None,
    }
}

/// Returns `None` unless Node.js runs the server, and each use of `variables` is a whole value under `env`.
fn through_launcher<'a>(server: &'a Server, variables: &[String]) -> Option<PluginEdit<'a>> {
    let command =
        server.field(&Part::Command).filter(|it| ["node", "npx"].contains(&&*it.value))?;
    let fields = server
        .fields
        .iter()
        .filter(|field| field.references.iter().any(|it| variables.contains(&it.name)));
    let pairs: Vec<(&str, &str)> = fields.map(key_and_variable).collect::<Option<_>>()?;
    let file = format!(".{}.env", stem_for(&server.owner.plugin()?.name));
    let names = pairs.iter().map(|(key, variable)| {
        if key == variable { (*key).to_owned() } else { format!("{key}={variable}") }
    });
    let first = [format!("${{CLAUDE_PLUGIN_ROOT}}/{LAUNCHER_FILE}"), file.clone()];
    let words =
        first.into_iter().chain(names).chain(["--".to_owned(), command.value.clone()]).collect();
    let is_all =
        server.fields.iter().filter(|it| matches!(it.part, Part::Env(_))).count() == pairs.len();
    let removals: Vec<Slot> = if is_all {
        vec![Slot::Key("env")]
    } else {
        pairs.iter().map(|(key, _)| Slot::Field(Part::Env((*key).to_owned()))).collect()
    };
    let changes = [Change::set(Part::Command, "node"), Change::InsertArguments(0, words)]
        .into_iter()
        .chain(removals.into_iter().map(Change::Remove))
        .collect();
    let variables = text::distinct(pairs.iter().map(|(_, variable)| (*variable).to_owned()));
    Some(PluginEdit::ThroughLauncher(server, changes, Settings { file, variables }))
}

fn key_and_variable(field: &Field) -> Option<(&str, &str)> {
    match (&field.part, &field.references[..]) {
        (Part::Env(key), [only])
            if only.span.len() == field.value.len()
                && only.form == (Form::Variable { default: None }) =>
        {
            Some((key, &only.name))
        }
        _ => None,
    }
}
