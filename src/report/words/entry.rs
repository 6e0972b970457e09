//! A server's entry rewritten to be pasted, with a blank wherever a value may not be shown.

use std::convert::Infallible;

use serde_json::Value;

use crate::base::text;
use crate::config::secrecy::{HIDDEN, Role, is_common_word, is_credential, mask_value};
use crate::config::{Field, Reference, Server};
use crate::correlate::plan::entry::{Entry, Filler, Need};
use crate::rules::hosts::CommandLine;

pub const COPY: &str = "<copy from the original>";

/// An entry to print, under its name.
pub struct SuggestedEntry {
    name: String,
    entry: Entry,
}

/// What to call a variable's value: `token` for `ACME_API_TOKEN`.
pub fn noun(name: &str) -> String {
    let name = name.trim_start_matches("user_config.").to_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.as_slice() {
        ["home" | "userprofile"] => "home folder".to_owned(),
        ["claude", .., "dir" | "data" | "root"] => "folder".to_owned(),
        [.., last @ ("token" | "key" | "secret" | "password")] => (*last).to_owned(),
        [] => "value".to_owned(),
        words => words[words.len().saturating_sub(2)..].join(" "),
    }
}

/// The same, but `value` for anything other than a credential.
pub fn value_noun(name: &str) -> String {
    if is_credential(name) { noun(name) } else { "value".to_owned() }
}

pub fn blank(name: &str) -> String {
    format!("<your {}>", noun(name))
}

/// Fills an entry with what may be shown, and with blanks for the rest.
struct Blanks<'a> {
    /// The plugin's folder, where the reader's is known.
    root: Option<&'a str>,
}

impl Filler for Blanks<'_> {
    type Error = Infallible;

    /// A stock setting such as `eu` or `true` shows, since the entry needs it.
    fn text(&self, field: &Field) -> String {
        let is_setting = field.role == Role::Private && is_common_word(&field.value);
        if is_setting { field.value.clone() } else { mask_value(&field.value, field.role) }
    }

    fn plugin_root(&self) -> String {
        self.root.unwrap_or("<your plugin's folder>").replace('\\', "/")
    }

    fn value(&mut self, need: Need) -> Result<String, Infallible> {
        // An option's stored value has not been through masking.
        let is_option = need.reference != need.variable;
        let default =
            need.default.filter(|default| !need.is_secret && !is_option && *default != HIDDEN);
        Ok(default.map_or_else(|| blank(need.reference), str::to_owned))
    }
}

impl SuggestedEntry {
    /// For `claude_desktop_config.json`, where every value must be written out.
    pub fn literal(server: &Server, root: Option<&str>) -> SuggestedEntry {
        let Ok(entry) = Entry::own_copy(server, &mut Blanks { root });
        SuggestedEntry { name: server.name.clone(), entry }
    }

    /// For a server that is known only from a log.
    pub fn outline(name: &str, variables: &[String]) -> SuggestedEntry {
        let env = variables.iter().map(|name| (name.clone(), blank(name))).collect();
        let entry = Entry { command: COPY.to_owned(), args: vec![COPY.to_owned()], env };
        SuggestedEntry { name: name.to_owned(), entry }
    }

    /// Launched through `mcpwhy wrap`, which takes `variables` from `env_file`. Gives the names for that file too.
    pub fn wrapped(
        server: &Server,
        root: Option<&str>,
        program: &str,
        env_file: &str,
        variables: &[String],
        host_expands: bool,
    ) -> (SuggestedEntry, Vec<String>) {
        let launch = CommandLine::of(server);
        let keep = |field: &Field, reference: &Reference| {
            host_expands
                || launch.fills(server, field, reference)
                || (field.part.key().is_some() && variables.contains(&reference.name))
        };
        let Ok(mut entry) = Entry::of(server, &mut Blanks { root }, keep);
        // A variable that is just a reference is filled under its own name, since it may arrive empty.
        let names = server.fields.iter().flat_map(|field| {
            let at_fault =
                field.references.iter().filter(|reference| variables.contains(&reference.name));
            at_fault.map(|reference| {
                field
                    .part
                    .key()
                    .filter(|_| reference.span.len() == field.value.len())
                    .unwrap_or(&reference.name)
                    .to_owned()
            })
        });
        let names = text::distinct(
            names.chain(variables.iter().filter(|name| !server.refers_to(name)).cloned()),
        );
        entry.env.retain(|(key, value)| !(names.contains(key) && value.starts_with("${")));
        if launch.is_wrapped() {
            entry.args.splice(1..1, ["--env-file".to_owned(), env_file.to_owned()]);
        } else {
            let command = std::mem::replace(&mut entry.command, program.to_owned());
            entry.args.splice(
                0..0,
                ["wrap", "--name", &server.name, "--env-file", env_file, "--", &command]
                    .map(str::to_owned),
            );
        }
        (SuggestedEntry { name: server.name.clone(), entry }, names)
    }

    /// The entry as JSON, without a comma at its end.
    pub fn lines(&self) -> Vec<String> {
        let text = |value: &str| Value::from(value.replace(HIDDEN, COPY)).to_string();
        let args: Vec<String> = self.entry.args.iter().map(|argument| text(argument)).collect();
        let mut lines = vec![
            format!("{}: {{", text(&self.name)),
            format!("  \"command\": {},", text(&self.entry.command)),
        ];
        lines.push(format!(
            "  \"args\": [{}]{}",
            args.join(", "),
            if self.entry.env.is_empty() { "" } else { "," }
        ));
        let env: Vec<String> = self
            .entry
            .env
            .iter()
            .map(|(key, value)| format!("{}: {}", text(key), text(value)))
            .collect();
        match env.join(", ") {
            all if all.is_empty() => {}
            all if all.len() <= 80 => lines.push(format!("  \"env\": {{ {all} }}")),
            _ => lines.extend(
                format!("  \"env\": {{\n    {}\n  }}", env.join(",\n    "))
                    .lines()
                    .map(str::to_owned),
            ),
        }
        lines.push("}".to_owned());
        lines
    }
}
