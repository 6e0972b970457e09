//! An edit, in words for a person who makes it by hand.

use serde_json::Value;

use super::{Writer, entry};
use crate::base::paths::file_name;
use crate::base::text;
use crate::config::secrecy::{HIDDEN, RoleReader, mask_value};
use crate::config::{Change, Field, Part, Remedy, Scope, Server, Slot};
use crate::report::FixText;
use crate::report::message::{Message, message, name, own, quoted};
use crate::rules::causes::{Cause, Detail};

impl Writer<'_> {
    pub(super) fn remedy(&self, remedy: &Remedy, out: &mut FixText) {
        let is_flaw = self.finding.problem.details.contains_key(&Detail::Mend);
        match (remedy, self.subject.definition) {
            (Remedy::CopyToDesktop, _) => self.copy_steps(out),
            (Remedy::Entry(changes), Some(server)) if !is_flaw => {
                let edits =
                    text::list(changes.iter().filter_map(|change| self.change(server, change)));
                out.say(format!("In {}, {edits}.", self.entry_of(server)));
                out.conclude(self.caveat(server, changes));
            }
            (Remedy::LocalCopy(changes), Some(server)) => {
                let edits =
                    text::list(changes.iter().filter_map(|change| self.change(server, change)));
                out.say(format!(
                    "`{}` is shared with your team, and this holds only for you. Copy the entry on line {} into `~/.claude.json`, under \"projects\", this project's folder and \"mcpServers\". In that copy, {edits}.",
                    self.file(&server.entry.file),
                    server.entry.line
                ));
                out.conclude(self.caveat(server, changes));
            }
            (Remedy::RemoveEntry, Some(server)) => out.say(format!(
                "In {}, remove this entry. It hides another of the same name, which Claude then uses.",
                self.entry_of(server)
            )),
            (Remedy::Approve, _) => {
                out.say("Or add its name to \"enabledMcpjsonServers\" in the project's `.claude/settings.local.json`.")
            }
            _ => out.say(self.fill("{mend}")),
        }
    }

    /// A paste's file is the reader's own, so its entry is named by its server.
    pub(super) fn entry_of(&self, server: &Server) -> String {
        match server.entry.file.ends_with(".json") {
            true => format!(
                "`{}`, in the entry on line {}",
                self.file(&server.entry.file),
                server.entry.line
            ),
            false => format!("the entry of \"{}\"", self.name(&server.name)),
        }
    }

    /// The folders above a sent file are the reader's own.
    pub(super) fn file(&self, path: &str) -> String {
        let is_own = self.case.is_some_and(|case| case.local.is_some());
        self.name(if is_own { path } else { file_name(path) })
    }

    fn caveat(&self, server: &Server, changes: &[Change]) -> &'static str {
        let takes_a_value = changes.iter().any(|change| {
            matches!(
                change,
                Change::Supply(..) | Change::SupplyIfRefused(..) | Change::SupplyPassword(_)
            )
        });
        match self.finding.cause() {
            _ if takes_a_value
                && server.owner.scope == Scope::Project
                && server.entry.file.ends_with(".json") =>
            {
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
                    part => format!("set {} to `{value}`", self.say(self.place(part))),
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
            Change::RenameKey(old, new) => {
                self.say(message!("rename {old} to {new}", old = quoted(old), new = quoted(new)))
            }
            Change::JoinDoubled(key) => {
                format!("move all that the two \"{key}\" objects hold into one")
            }
            Change::MoveIntoEnv(key) => {
                self.say(message!("move {key} into \"env\"", key = quoted(key)))
            }
            Change::MoveOptionIntoEnv(index) => {
                let assignment = server
                    .field(&Part::Argument(index + 1))
                    .and_then(|it| it.value.split_once('='));
                self.say(message!(
                    "move the variable {key} from \"args\" into \"env\", dropping the option before it",
                    key = quoted(assignment.map_or("", |(key, _)| key))
                ))
            }
            Change::RenameVariable(old, new) => self.say(message!(
                "rename {old} under \"env\" to {new}",
                old = quoted(old),
                new = quoted(new)
            )),
            Change::RemoveArguments(range) => {
                let words = range.clone().filter_map(|index| server.field(&Part::Argument(index)));
                let words: Vec<String> =
                    words.map(|field| self.value(server, &field.part, &field.value)).collect();
                format!("remove `{}` from \"args\"", words.join(", "))
            }
            Change::Replace(part, old, new) => self.say(message!(
                "write `{new}` in place of `{old}` in {place}",
                new = name(new),
                old = name(old),
                place = self.place(part)
            )),
            Change::EncodePassword(part) => self.say(message!(
                "percent-encode the password in {place}: write %40 for @, %23 for #, %2F for / and %3F for ?",
                place = self.place(part)
            )),
            Change::SupplyPassword(part) => self.say(message!(
                "put the right password into {place}, as `user:password@` before the host, with %40 for any @ in it, %23 for # and %2F for /",
                place = self.place(part)
            )),
            Change::Remove(Slot::Field(part)) => format!("remove {}", self.say(self.place(part))),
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
                self.say(self.place(part))
            ),
            Change::Supply(part, _) | Change::SupplyIfRefused(part, _)
                if server.field(part).and_then(Field::key_without_one_bearer).is_some() =>
            {
                format!(
                    "write {} as `Bearer` just once, a space, and a valid key",
                    self.say(self.place(part))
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
            Change::Supply(part, variable) | Change::SupplyIfRefused(part, variable) => {
                let kind = if self.finding.cause() == Cause::AuthRejected {
                    "a valid"
                } else {
                    "your own"
                };
                let verb = if server.field(part).is_some() { "set" } else { "add" };
                format!(
                    "{verb} {} {} {kind} {}",
                    self.say(self.place(part)),
                    if verb == "set" { "to" } else { "with" },
                    entry::value_noun(&self.name(variable))
                )
            }
        })
    }

    /// A field as its owner sees it, and never by its index.
    pub(super) fn place(&self, part: &Part) -> Message {
        let server = self.subject.definition;
        let is_url = server.and_then(|it| it.field(part)?.url()).is_some();
        match (part, server.and_then(|it| it.flag_of(part))) {
            (Part::Env(key), _) => message!("{key} under \"env\"", key = quoted(key)),
            (Part::Header(key), _) => message!("{key} under \"headers\"", key = quoted(key)),
            (Part::Argument(_), Some(flag)) => message!("the value of `{flag}`", flag = name(flag)),
            (Part::Argument(_), None) if is_url => message!("the URL in \"args\""),
            (Part::Argument(index), None) => {
                message!("the {nth} item of \"args\"", nth = own(text::ordinal(index + 1)))
            }
            (Part::Command | Part::Url, _) => message!("{key}", key = quoted(part)),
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
