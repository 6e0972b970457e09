//! The edits of an entry's JSON that a change stands for, where it needs no value from the user.

use serde_json::Value;

use crate::config::edit::{Edit, Keys};
use crate::config::{Change, Part, Server, Slot};

fn keys_of(slot: &Slot) -> Keys {
    let keys = |keys: &[&str]| keys.iter().map(|key| (*key).to_owned()).collect();
    match slot {
        Slot::Key(key) => keys(&[key]),
        Slot::Field(Part::Command) => keys(&["command"]),
        Slot::Field(Part::Url) => keys(&["url"]),
        Slot::Field(Part::Argument(index)) => keys(&["args", &index.to_string()]),
        Slot::Field(Part::Env(key)) => keys(&["env", key]),
        Slot::Field(Part::Header(key)) => keys(&["headers", key]),
    }
}

pub fn set(part: &Part, text: String) -> Edit {
    Edit::Set(keys_of(&Slot::Field(part.clone())), Value::String(text))
}

/// The keys of each edit start at the entry. Returns `None` if the change needs a value, or the
/// entry has no place for it.
pub fn edits_of(server: &Server, change: &Change) -> Option<Vec<Edit>> {
    let edit = match change {
        Change::Set(slot, value) => Edit::Set(keys_of(slot), value.clone()),
        Change::Tidy(part, text) => set(part, text.clone()),
        Change::Replace(part, old, new) => {
            let value = &server.field(part)?.value;
            // A host's name comes after the login, which may hold the same letters.
            let at = value.rfind(old)?;
            set(part, [&value[..at], new, &value[at + old.len()..]].concat())
        }
        Change::EncodePassword(part) => {
            set(part, server.field(part)?.url()?.with_encoded_password()?)
        }
        Change::RenameKey(old, new) => Edit::Rename(vec![old.clone()], (*new).to_owned()),
        Change::RenameVariable(old, new) => {
            Edit::Rename(vec!["env".to_owned(), old.clone()], new.clone())
        }
        Change::JoinDoubled(key) => {
            let moved = server.entry.value()?.members_of(key).into_iter();
            let moved = moved.map(|it| {
                Edit::SetText(vec![(*key).to_owned(), it.name], it.value.raw().to_owned())
            });
            return Some(
                [Edit::Remove(keys_of(&Slot::Key(key)))].into_iter().chain(moved).collect(),
            );
        }
        Change::MoveIntoEnv(name) => {
            let value = server.entry.value()?.text(name)?;
            return Some(vec![
                set(&Part::Env(name.clone()), value),
                Edit::Remove(vec![name.clone()]),
            ]);
        }
        Change::MoveOptionIntoEnv(index) => {
            let (name, value) = server.field(&Part::Argument(index + 1))?.value.split_once('=')?;
            let removal = edits_of(server, &Change::RemoveArguments(*index..index + 2))?;
            return Some(
                [vec![set(&Part::Env(name.to_owned()), value.to_owned())], removal].concat(),
            );
        }
        Change::Remove(slot) => Edit::Remove(keys_of(slot)),
        Change::InsertArguments(index, words) => {
            Edit::Insert(vec!["args".to_owned()], *index, words.clone())
        }
        Change::RemoveArguments(range) => {
            let first = Edit::Remove(keys_of(&Slot::Field(Part::Argument(range.start))));
            return Some(vec![first; range.len()]);
        }
        Change::Fill(..)
        | Change::Supply(..)
        | Change::SupplyIfRefused(..)
        | Change::SupplyPassword(_) => return None,
    };
    Some(vec![edit])
}
