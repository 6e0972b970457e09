//! An edit, in words for a person who makes it by hand.

use serde_json::Value;

use super::{Writer, entry};
use crate::base::paths::file_name;
use crate::base::text;
use crate::config::secrecy::{HIDDEN, RoleReader, mask_value};
use crate::config::{Change, Field, Part, Remedy, Scope, Server, Slot};
use crate::report::FixText;
use crate::rules::causes::{Cause, Detail};

impl Writer<'_> {
    pub(super) fn remedy(&self, remedy: &Remedy, out: &mut FixText) {
        let is_flaw = self.finding.problem.details.contains_key(&Detail::Mend);
        match (remedy, self.subject.definition) {
            (Remedy::CopyToDesktop, _) => self.copy_steps(out),
            (Remedy::Entry(changes), Some(server)) if !is_flaw => {
                let edits = text::list(changes.iter().filter_map(|change| self.change(server, change)));
                out.say(format!("In `{}`, in the entry on line {}, {edits}.", self.file(&server.entry.file), server.entry.line));
                out.conclude(self.caveat(server, changes));
            }
            (Remedy::LocalCopy(changes), Some(server)) => {
                let edits = text::list(changes.iter().filter_map(|change| self.change(server, change)));
                out.say(format!("`{}` is shared with your team, and this holds only for you. Copy the entry on line {} into `~/.claude.json`, under \"projects\", this project's folder and \"mcpServers\". In that copy, {edits}.", self.file(&server.entry.file), server.entry.line));
                out.conclude(self.caveat(server, changes));
            }
            (Remedy::Approve, _) => out.say("Or add its name to \"enabledMcpjsonServers\" in the project's `.claude/settings.local.json`."),
            _ => out.say(self.fill("{mend}")),
        }
    }

    /// The folders above a sent file are the reader's own.
    pub(super) fn file(&self, path: &str) -> String {
        let is_own = self.case.is_some_and(|case| case.local.is_some());
        self.name(if is_own { path } else { file_name(path) })
    }

    fn caveat(&self, server: &Server, changes: &[Change]) -> &'static str {
        let takes_a_value = changes
            .iter()
            .any(|change| matches!(change, Change::Supply(..) | Change::SupplyIfRefused(..)));
        match self.finding.cause() {
            _ if takes_a_value && server.owner.scope == Scope::Project => {
                "Others may read that file, so write a reference such as ${NAME} for a secret, and set that variable."
            }

            Cause::AuthRejected => {
                "The old one may be mistyped, expired or revoked, or belong to another account."
            }
            Cause::ModuleNotFound
                if matches!(changes, [Change::Set(Slot::Field(Part::Command), _)]) =>
            {
                "That Python has the module."
            }
            _ => "",
        }
    }

    fn change(&self, server: &Server, change: &Change) -> Option<String> {
        let shown = |index: usize, words: &[String]| self.arguments(server, index, words);
        Some(match change {
            Change::Set(Slot::Field(part), value) => {
                let value = self.value(server, part, value.as_str()?);
                match part {
                    Part::Argument(_) => format!(
                        "replace `{}` with `{value}`",
                        self.value(server, part, &server.field(part)?.value)
                    ),
                    part => format!("set {} to `{value}`", self.place(part)),
                }
            }
            Change::Set(Slot::Key(key), Value::Array(items)) => {
                let words: Vec<String> =
                    items.iter().filter_map(|item| Some(item.as_str()?.to_owned())).collect();
                format!("set \"{key}\" to `[{}]`", shown(0, &words))
            }
            Change::Set(Slot::Key(key), value) => format!("set \"{key}\" to `{value}`"),
            Change::Remove(Slot::Key(key)) => {
                format!("remove \"{}\"", server.entry.value()?.member(key)?.name)
            }
            Change::RenameKey(old, new) => format!("rename \"{old}\" to \"{new}\""),
            Change::Remove(Slot::Field(part)) => format!("remove {}", self.place(part)),
            Change::InsertArguments(0, words) => {
                format!("put `{}` first in \"args\"", shown(0, words))
            }
            Change::InsertArguments(index, words) => {
                let before = Part::Argument(index - 1);
                let word = &server.field(&before)?.value;
                // A flag may have been parted from its value just before.
                let word = word
                    .split_once(' ')
                    .filter(|_| word.starts_with("--"))
                    .map_or(&**word, |it| it.0);
                format!(
                    "put `{}` after `{}` in \"args\"",
                    shown(*index, words),
                    self.value(server, &before, word)
                )
            }
            Change::Tidy(part, _) => format!(
                "remove the spaces, quotes or brackets around the value of {}",
                self.place(part)
            ),
            Change::Supply(part, _) | Change::SupplyIfRefused(part, _)
                if server.field(part).and_then(Field::key_without_one_bearer).is_some() =>
            {
                format!(
                    "write {} as `Bearer` just once, a space, and a valid key",
                    self.place(part)
                )
            }
            Change::Fill(part, names) => {
                let field = server.field(part)?;
                let written =
                    field.references.iter().filter(|it| names.contains(&it.name)).map(|it| {
                        format!(
                            "`{}`",
                            self.name(&crate::config::secrecy::mask_reference(&field.value, it))
                        )
                    });
                format!("replace {} with the value itself", text::list(written))
            }
            Change::Supply(part, name) | Change::SupplyIfRefused(part, name) => {
                let kind = if self.finding.cause() == Cause::AuthRejected {
                    "a valid"
                } else {
                    "your own"
                };
                let verb = if server.field(part).is_some() { "set" } else { "add" };
                format!(
                    "{verb} {} {} {kind} {}",
                    self.place(part),
                    if verb == "set" { "to" } else { "with" },
                    entry::value_noun(&self.name(name))
                )
            }
        })
    }

    fn place(&self, part: &Part) -> String {
        match part {
            Part::Env(key) => format!("\"{}\" under \"env\"", self.name(key)),
            Part::Header(key) => format!("\"{}\" under \"headers\"", self.name(key)),
            part => format!("\"{part}\""),
        }
    }

    /// A field's new value as JSON, masked as the old one would be.
    fn value(&self, server: &Server, part: &Part, value: &str) -> String {
        let masked = match server.field(part) {
            _ if matches!(part, Part::Command) || part.key() == Some("PATH") => value.to_owned(),
            Some(field) => mask_value(value, field.role),
            None => mask_value(value, RoleReader::default().read(value)),
        };
        self.json(&masked)
    }

    /// New arguments from `index` on.
    fn arguments(&self, server: &Server, index: usize, words: &[String]) -> String {
        let mut roles = RoleReader::default();
        let before = server.endpoint().into_iter().take(index + 1);
        before.for_each(|word| _ = roles.read(word.split(' ').next().unwrap_or(word)));
        let shown = words.iter().map(|word| self.json(&mask_value(word, roles.read(word))));
        shown.collect::<Vec<_>>().join(", ")
    }

    fn json(&self, masked: &str) -> String {
        Value::from(self.name(masked).replace(HIDDEN, entry::COPY)).to_string()
    }
}
