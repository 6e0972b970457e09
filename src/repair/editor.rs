//! The edits that a remedy stands for.

use std::path::{Path, PathBuf};

use super::change::{edits_of, set};
use super::edited::SHARED_FILE;
use super::entry::RealValues;
use super::exposure::{consent_for_secret, has_new_secret};
use super::values::{Doubt, Shell, ShellValue, ValueSource, WantedValue};
use super::{EditedFiles, FileEdit, Skip};
use crate::base::paths::join;
use crate::collect::{Case, OwnMachine};
use crate::config::Status;
use crate::config::edit::{Edit, Keys, find};
use crate::config::secrecy;
use crate::config::{Change, Destination, Field, Json, Part, Reference, Remedy, Scope, Server};
use crate::correlate::plan::entry::{Entry, filled};
use crate::correlate::plan::{Consent, PlannedEdit};
use crate::rules::hosts::CommandLine;

const SERVERS: &str = "mcpServers";

pub struct Editor<'a> {
    case: &'a Case,
    local: &'a OwnMachine,
    /// The servers as they were before any edit of this run.
    originals: &'a [Server],
    edited_files: EditedFiles,
    source: &'a mut dyn ValueSource,
    entries: Vec<(String, String)>,
}

/// The files with a plan's edit in them.
pub struct Applied {
    pub edited_files: EditedFiles,
    /// What the user must agree to: the plan's own consents, and those for the secrets that were written.
    pub consents: Vec<Consent>,
    /// The name and the text of each entry that was changed, moved or approved.
    pub entries: Vec<(String, String)>,
}

/// A change with its value, where it needed one from the user.
struct Resolved {
    /// Their keys start at the entry.
    edits: Vec<Edit>,
    /// It holds a value that is this user's alone.
    is_personal: bool,
}

/// Whether an entry has another editor's switch set to off.
pub fn is_switched_off(entry: Option<Json>) -> bool {
    let value_of = |key| Some(entry?.get(key)?.raw());
    value_of("enabled") == Some("false") || value_of("disabled") == Some("true")
}

fn keys<T: AsRef<str>>(above: &[T], below: &[&str]) -> Keys {
    above.iter().map(AsRef::as_ref).chain(below.iter().copied()).map(str::to_owned).collect()
}

impl<'a> Editor<'a> {
    pub fn new(
        case: &'a Case,
        originals: &'a [Server],
        edited_files: EditedFiles,
        source: &'a mut dyn ValueSource,
    ) -> Option<Editor<'a>> {
        Some(Editor {
            case,
            local: case.local.as_ref()?,
            originals,
            edited_files,
            source,
            entries: Vec::new(),
        })
    }

    pub fn apply(mut self, edit: &PlannedEdit, server: Option<&Server>) -> Result<Applied, Skip> {
        let PlannedEdit { remedy, file, consents } = edit;
        let before = self.edited_files.clone();
        match (remedy, server) {
            (Remedy::Syntax, _) => self.edited_files.edit(file, FileEdit::MendSyntax),
            (Remedy::Resave, _) => self.edited_files.edit(file, FileEdit::Resave),
            (Remedy::RenameKey(key), _) => self.rename_map(file, key),
            (Remedy::Move { from, names, to }, _) => self.move_entries(file, from, names, *to),
            (Remedy::Entry(changes), Some(server)) => self.change_entry(server, changes, false),
            (Remedy::LocalCopy(changes), Some(server)) => self.change_entry(server, changes, true),
            (Remedy::CopyToDesktop, Some(server)) => self.copy_to_desktop(server),
            (Remedy::Copy { from, names }, _) => self.copy_entries(file, from, names),
            (Remedy::RemoveEntry, Some(server)) => self.remove_entry(server),
            (Remedy::Approve, Some(server)) => self.approve(server),
            (_, None) => Err(Skip::NoPlace),
        }?;
        self.edited_files.close_unedited();
        let changed: Vec<PathBuf> =
            self.edited_files.files_changed_since(&before).map(Path::to_owned).collect();
        changed.first().ok_or(Skip::NoEffect)?;
        let mut consents = consents.clone();
        consents.extend(
            self.entries
                .iter()
                .any(|(_, entry)| is_switched_off(Json::parse(entry).ok()))
                .then_some(Consent::SwitchedOff),
        );
        for file in changed {
            consents.extend(self.guard_secrets(&file, &before.text_of(&file)?)?);
        }
        Ok(Applied { edited_files: self.edited_files, consents, entries: self.entries })
    }

    /// Looks at who could read a secret that the file did not hold in its `old` text.
    fn guard_secrets(&self, file: &Path, old: &str) -> Result<Option<Consent>, Skip> {
        if !has_new_secret(old, &self.edited_files.text_of(file)?) {
            return Ok(None);
        }
        if file.ends_with(SHARED_FILE) {
            return Err(Skip::SecretInTeamsFile);
        }
        Ok(consent_for_secret(file))
    }

    fn edit(&mut self, file: &Path, edit: Edit) -> Result<(), Skip> {
        self.edited_files.edit(file, FileEdit::Json(edit))
    }

    /// The JSON text that stands at a place.
    fn at(&mut self, file: &Path, keys: &[String]) -> Result<Option<String>, Skip> {
        let text = &self.edited_files.open(file)?.text;
        Ok(find(Json::parse(text).map_err(|_| Skip::NoPlace)?, keys)
            .map(|json| json.raw().to_owned()))
    }

    /// Sets what must not be there yet.
    fn add(&mut self, file: &Path, edit: Edit) -> Result<(), Skip> {
        if self.at(file, edit.keys())?.is_some() {
            Err(Skip::NoPlace)
        } else {
            self.edit(file, edit)
        }
    }

    fn desktop_config(&self) -> Result<PathBuf, Skip> {
        let config = self.case.inventory.desktop_config.as_ref();
        config.and_then(|config| config.path.as_ref()).map(PathBuf::from).ok_or(Skip::NoPlace)
    }

    fn shell<'s>(&self, server: &'s Server) -> Shell<'s>
    where
        'a: 's,
    {
        Shell {
            around: &self.local.around,
            server,
            originals: self.originals,
            servers: &self.case.inventory.declared.servers,
        }
    }

    /// Every entry under the key is read afterwards, so one that is switched off needs the user's yes.
    fn rename_map(&mut self, file: &Path, key: &str) -> Result<(), Skip> {
        let map = self.at(file, &[key.to_owned()])?.ok_or(Skip::NoPlace)?;
        let entries = Json::parse(&map).map(Json::members).unwrap_or_default().into_iter();
        let switched_off = entries.filter(|entry| is_switched_off(Some(entry.value)));
        self.entries.extend(switched_off.map(|entry| (entry.name, entry.value.raw().to_owned())));
        self.edit(file, Edit::Rename(vec![key.to_owned()], SERVERS.to_owned()))
    }

    fn copy_to_desktop(&mut self, server: &Server) -> Result<(), Skip> {
        let copy = Entry::own_copy(
            server,
            &mut RealValues { shell: self.shell(server), source: self.source },
        )?
        .to_json();
        self.add(&self.desktop_config()?, Edit::Set(keys(&[SERVERS], &[&server.name]), copy))
    }

    fn approve(&mut self, server: &Server) -> Result<(), Skip> {
        let entry = server.entry.value().ok_or(Skip::NoPlace)?.raw().to_owned();
        self.entries.push((server.name.clone(), entry));
        let settings = join(&self.local.around.project, ".claude/settings.local.json");
        self.edit(
            &settings,
            Edit::Insert(
                keys(&["enabledMcpjsonServers"], &[]),
                usize::MAX,
                vec![server.name.clone()],
            ),
        )
    }

    fn local_scope(&self) -> Keys {
        keys(&["projects", &self.case.inventory.project_key, SERVERS], &[])
    }

    fn copy_entries(&mut self, file: &Path, from: &[String], names: &[String]) -> Result<(), Skip> {
        for name in names {
            let entry = self.at(file, &keys(from, &[name]))?.ok_or(Skip::NoPlace)?;
            self.add(
                &self.local.global_config,
                Edit::SetText(keys(&self.local_scope(), &[name]), entry.clone()),
            )?;
            self.entries.push((name.clone(), entry));
        }
        Ok(())
    }

    fn remove_entry(&mut self, server: &Server) -> Result<(), Skip> {
        let is_shadowed = |other: &&Server| {
            other.name == server.name && other.standing.status == Status::Shadowed
        };
        for other in self.case.inventory.declared.servers.iter().filter(is_shadowed) {
            self.entries.extend(
                other.entry.value().map(|entry| (other.name.clone(), entry.raw().to_owned())),
            );
        }
        let place = self.place_of(server)?;
        self.edit(server.entry.file.as_ref(), Edit::Remove(place))
    }

    fn move_entries(
        &mut self,
        file: &Path,
        from: &[String],
        names: &[String],
        to: Destination,
    ) -> Result<(), Skip> {
        let local = self.local;
        let (target, map) = match to {
            Destination::SameFile => (file.to_owned(), vec![SERVERS]),
            Destination::User => (local.global_config.clone(), vec![SERVERS]),
            Destination::Local => (
                local.global_config.clone(),
                vec!["projects", &self.case.inventory.project_key, SERVERS],
            ),
            Destination::Project => (local.around.project.join(".mcp.json"), vec![SERVERS]),
            Destination::Desktop => (self.desktop_config()?, vec![SERVERS]),
        };

        for name in names {
            let entry = self.at(file, &keys(from, &[name]))?.ok_or(Skip::NoPlace)?;
            self.edit(file, Edit::Remove(keys(from, &[name])))?;
            self.add(&target, Edit::SetText(keys(&map, &[name]), entry.clone()))?;
            self.entries.push((name.clone(), entry));
        }
        match self.at(file, from)? {
            Some(rest) if rest == "{}" && !from.is_empty() => {
                self.edit(file, Edit::Remove(from.to_vec()))
            }
            _ => Ok(()),
        }
    }

    /// Where the entry stands, if it is still the one that was judged.
    fn place_of(&mut self, server: &Server) -> Result<Keys, Skip> {
        let judged = server.entry.value().map(|value| value.raw().to_owned());
        let maps = match server.owner.scope {
            Scope::Local => vec![vec!["projects", &self.case.inventory.project_key, SERVERS]],
            _ => vec![vec![SERVERS], vec![]],
        };
        let mut places = maps.iter().map(|map| keys(map, &[&server.name]));
        places
            .find(|place| self.at(server.entry.file.as_ref(), place) == Ok(judged.clone()))
            .ok_or(Skip::NoPlace)
    }

    /// The team's file gets only what holds for everyone. `is_personal` says that the changes do not.
    fn change_entry(
        &mut self,
        server: &Server,
        changes: &[Change],
        is_personal: bool,
    ) -> Result<(), Skip> {
        let (mut file, mut entry) = (PathBuf::from(&server.entry.file), self.place_of(server)?);
        let resolved = self.resolve_all(server, changes)?;
        if server.owner.scope == Scope::Project
            && (is_personal || resolved.iter().any(|it| it.is_personal))
        {
            (file, entry) = (self.local.global_config.clone(), self.copy_to_local_scope(server)?);
        }
        resolved
            .into_iter()
            .flat_map(|it| it.edits)
            .try_for_each(|edit| self.edit(&file, edit.under(&entry)))?;
        let edited = self.at(&file, &entry)?;
        self.entries.extend(edited.map(|text| (server.name.clone(), text)));
        Ok(())
    }

    /// A local-scope entry starts without approval, so only a server that has it is copied.
    fn copy_to_local_scope(&mut self, server: &Server) -> Result<Keys, Skip> {
        if !server.starts() {
            return Err(Skip::NotApproved);
        }
        let entry =
            server.entry.value().and_then(|entry| entry.raw().parse().ok()).ok_or(Skip::NoPlace)?;
        let place = keys(&self.local_scope(), &[&server.name]);
        self.add(&self.local.global_config, Edit::Set(place.clone(), entry))?;
        Ok(place)
    }

    /// Of several credentials that may each be the refused one, a new value for any is enough.
    fn resolve_all(&mut self, server: &Server, changes: &[Change]) -> Result<Vec<Resolved>, Skip> {
        let (mut resolved, mut passed_over) = (Vec::new(), None);
        for change in changes {
            match (self.resolve(server, change), change) {
                (
                    Err(skip @ (Skip::NoValue(_) | Skip::DoubtfulValue(..))),
                    Change::SupplyIfRefused(..),
                ) => _ = passed_over.get_or_insert(skip),
                (outcome, _) => resolved.push(outcome?),
            }
        }
        passed_over.filter(|_| resolved.is_empty()).map_or(Ok(resolved), Err)
    }

    fn resolve(&mut self, server: &Server, change: &Change) -> Result<Resolved, Skip> {
        let edit = match change {
            Change::Fill(part, names) => {
                let field = server.field(part).ok_or(Skip::NoPlace)?;
                let launch = CommandLine::of(server);
                let stays =
                    |it: &Reference| launch.fills(server, field, it) || !names.contains(&it.name);
                set(
                    part,
                    filled(
                        server,
                        field,
                        &mut RealValues { shell: self.shell(server), source: self.source },
                        stays,
                    )?,
                )
            }
            Change::SupplyPassword(part) => return self.supplied_password(server, part),
            Change::Supply(part, name) => return self.supplied(server, part, name, None),
            Change::SupplyIfRefused(part, name) => {
                return self.supplied(server, part, name, Some(Doubt::OneOfSeveral));
            }
            plain => {
                return Ok(Resolved {
                    edits: edits_of(server, plain).ok_or(Skip::NoPlace)?,
                    is_personal: false,
                });
            }
        };
        Ok(Resolved { edits: vec![edit], is_personal: false })
    }

    /// No variable of the shell is known to hold a URL's password, so it is always typed.
    fn supplied_password(&mut self, server: &Server, part: &Part) -> Result<Resolved, Skip> {
        let url = server.field(part).and_then(Field::url).ok_or(Skip::NoPlace)?;
        let supplied =
            self.source.value(&WantedValue { name: "PASSWORD", in_shell: None, default: None })?;
        Ok(Resolved {
            edits: vec![set(part, url.with_password(&supplied.value))],
            is_personal: true,
        })
    }

    /// A field's new value. Where the shell has it, the team's file gets a reference to it instead.
    fn supplied(
        &mut self,
        server: &Server,
        part: &Part,
        name: &str,
        doubt: Option<Doubt>,
    ) -> Result<Resolved, Skip> {
        let field = server.field(part);
        let (old, bare_key) =
            (field.map(|it| it.value.as_str()), field.and_then(Field::key_without_one_bearer));
        let mut schemes = ["Bearer ", "Basic ", "Token "].into_iter();
        let scheme = schemes
            .find(|it| bare_key.is_some() || old.is_some_and(|old| old.starts_with(it)))
            .unwrap_or_default();
        let refused = old
            .filter(|old| !old.is_empty() && !secrecy::holds_blank(old))
            .map(|old| old.trim_start_matches(scheme));
        let in_shell = self
            .shell(server)
            .for_field(name, refused)
            .map(|it| ShellValue { doubt: it.doubt.or(doubt), ..it });
        // The old key may be right, once it has its scheme.
        let supplied = self.source.value(&WantedValue { name, in_shell, default: bare_key })?;
        let value = supplied.value.strip_prefix(scheme).unwrap_or(&supplied.value);
        let is_reference = server.owner.scope == Scope::Project
            && supplied.is_from_shell
            && value == supplied.value;
        let text =
            if is_reference { format!("{scheme}${{{name}}}") } else { format!("{scheme}{value}") };
        Ok(Resolved {
            edits: vec![set(
                part,
                field
                    .and_then(Field::flag_and_value)
                    .map_or(text.clone(), |(flag, _)| format!("{flag}={text}")),
            )],
            is_personal: !is_reference && Some(value) != bare_key,
        })
    }
}
