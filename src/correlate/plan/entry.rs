//! Builds an entry with its references filled in. A report prints the result with blanks, and
//! `mcpwhy fix` writes it with the user's values. Only their [`Filler`]s differ.

use serde_json::{Value, json};

use crate::config::secrecy::is_credential;
use crate::config::{Field, Form, Part, Reference, Server, try_substitute};
use crate::rules::hosts::{CommandLine, desktop};

/// A value that only the user has.
pub struct Need<'a> {
    /// The variable that the reference names, or `user_config.KEY`.
    pub reference: &'a str,
    /// The variable of the user's shell that would hold it.
    pub variable: String,
    pub default: Option<&'a str>,
    pub is_secret: bool,
    /// It goes into the command line, which other programs can read.
    pub is_argument: bool,
}

/// Supplies the texts of an entry.
pub trait Filler {
    type Error;

    /// A field's own text, with its references as they are written.
    fn text(&self, field: &Field) -> String;
    fn plugin_root(&self) -> String;
    fn value(&mut self, need: Need) -> Result<String, Self::Error>;
}

/// A local server's entry.
#[derive(Debug, Default)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

impl Entry {
    /// The server's entry with a value for each reference but those that `stays`.
    pub fn of<F: Filler>(
        server: &Server,
        filler: &mut F,
        stays: impl Fn(&Field, &Reference) -> bool,
    ) -> Result<Entry, F::Error> {
        let mut entry = Entry::default();
        for field in &server.fields {
            let value = filled(server, field, filler, |reference| stays(field, reference))?;
            match &field.part {
                Part::Command => entry.command = value,
                Part::Argument(_) => entry.args.push(value),
                Part::Env(key) => entry.env.push((key.clone(), value)),
                Part::Url | Part::Header(_) => {}
            }
        }
        Ok(entry)
    }

    /// A plugin's entry for Claude Desktop's config, where the host fills nothing in.
    pub fn own_copy<F: Filler>(server: &Server, filler: &mut F) -> Result<Entry, F::Error> {
        let launch = CommandLine::of(server);
        // mcp-remote fills a header in from its own environment, which keeps the secret out of the arguments.
        let is_for_bridge = |field: &Field, reference: &Reference| {
            launch.mcp_remote_reads(server, field)
                && reference.form == Form::Variable { default: None }
        };
        let mut entry = Entry::of(server, filler, |field, reference| {
            launch.fills(server, field, reference) || is_for_bridge(field, reference)
        })?;
        for field in &server.fields {
            for Reference { name, .. } in field
                .references
                .iter()
                .filter(|it| is_for_bridge(field, it) && !launch.fills(server, field, it))
            {
                if !entry.sets(name) {
                    let need = Need {
                        reference: name,
                        variable: name.clone(),
                        default: None,
                        is_secret: true,
                        is_argument: false,
                    };
                    entry.env.push((name.clone(), filler.value(need)?));
                }
            }
        }
        // The plugin's own code may read this variable, which the host gives only to a plugin.
        if server.refers_to(desktop::PLUGIN_ROOT) && !entry.sets(desktop::PLUGIN_ROOT) {
            entry.env.push((desktop::PLUGIN_ROOT.to_owned(), filler.plugin_root()));
        }
        Ok(entry)
    }

    fn sets(&self, name: &str) -> bool {
        self.env.iter().any(|(key, _)| key == name)
    }

    pub fn to_json(&self) -> Value {
        let mut entry = json!({ "command": self.command, "args": self.args });
        self.env.iter().for_each(|(key, value)| entry["env"][key] = value.as_str().into());
        entry
    }
}

/// One field with a value for each reference but those that `stays`.
pub fn filled<F: Filler>(
    server: &Server,
    field: &Field,
    filler: &mut F,
    stays: impl Fn(&Reference) -> bool,
) -> Result<String, F::Error> {
    // The filler's text may be masked, and has the same references in the same order.
    let mut originals = field.references.iter();
    try_substitute(&filler.text(field), |reference| match originals.next() {
        Some(_) if reference.name == desktop::PLUGIN_ROOT && server.owner.package.is_some() => {
            Ok(Some(filler.plugin_root()))
        }
        Some(original) if !stays(original) => {
            filler.value(need(server, field, original, reference)).map(Some)
        }
        _ => Ok(None),
    })
}

/// `shown` is the reference as the filler's text has it, perhaps with its default masked.
fn need<'a>(
    server: &'a Server,
    field: &Field,
    reference: &'a Reference,
    shown: &'a Reference,
) -> Need<'a> {
    let name = &reference.name;
    let (variable, default) = match (name.strip_prefix("user_config."), &shown.form) {
        (Some(option), _) => {
            let key = field.part.key().filter(|_| reference.span.len() == field.value.len());
            (
                key.map_or_else(|| option.to_uppercase(), str::to_owned),
                server.owner.package.as_ref().and_then(|it| it.values.get(option)),
            )
        }
        (None, Form::Variable { default }) => (name.clone(), default.as_ref()),
        (None, _) => (name.clone(), None),
    };
    let is_sensitive = field.is_credential
        || is_credential(name)
        || server.setting(reference).is_some_and(|it| it.sensitive);
    Need {
        reference: name,
        variable,
        default: default.map(String::as_str),
        is_secret: is_sensitive && !desktop::is_system_variable(name),
        is_argument: matches!(field.part, Part::Command | Part::Argument(_)),
    }
}
