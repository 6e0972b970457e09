//! `configs.json`: each server's masked entry, and the flaws of whole files.

use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use serde::{Deserialize, Serialize};

use super::VERSION;
use crate::base::Certainty;
use crate::base::Omission;
use crate::base::{App, Os, Unread, frozen_enum, frozen_struct};
use crate::collect::Case;
use crate::collect::inventory::Inventory;
use crate::config::{
    DeclaredOption, DiskFact, Excerpt, FactKind, Flaw, Mend, Owner, Package, Scope, Server,
    Snippet, Standing, Status,
};
use crate::config::{FlawKind, Reason};
use crate::rules::entry;

#[derive(Debug, Serialize, Deserialize)]
pub struct Configs {
    mcpwhy_configs: u32,
    files_read: usize,
    servers: Vec<StoredServer>,
    flaws: Vec<(StoredOwner, StoredFlaw)>,
    rejected: Vec<(String, StoredExcerpt)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredServer {
    name: String,
    file: String,
    line: usize,
    column: usize,
    owner: StoredOwner,
    /// Stored rather than recomputed, because the settings that decide it are not in the bundle.
    standing: StoredStanding,
    /// Whether the entry's own flaw counts. It does not if the host ignores the entry's whole file.
    is_judged: bool,
    /// The entry's lines, masked.
    entry: Vec<String>,
    /// What the disk showed about the entry, such as a missing script.
    #[serde(default)]
    disk_facts: Vec<StoredFact>,
    #[serde(default)]
    saved: Option<NaiveDateTime>,
    #[serde(default)]
    mends: Vec<StoredMend>,
    /// The fields, such as `args.2`, with a URL whose password needs percent-encoding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cut_passwords: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredOwner {
    app: Option<StoredApp>,
    scope: StoredScope,
    package: Option<StoredPackage>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredPackage {
    name: String,
    id: Option<String>,
    folder: String,
    options: Option<BTreeMap<String, StoredOption>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredFlaw {
    weight: StoredWeight,
    is_encoding: bool,
    problem: String,
    mend: String,
    spot: StoredExcerpt,
}

frozen_struct!(StoredOption for DeclaredOption {
    required: bool, has_default: bool, sensitive: bool, #[serde(default)] multiple: bool,
    is_set: Option<bool>,
});
frozen_struct!(StoredMend for Mend { cause: String, time: NaiveDateTime });
frozen_struct!(StoredFact for DiskFact {
    kind: StoredFactKind, argument: Option<usize>, subject: String, found: Option<String>,
    #[serde(default)] folder_changed: Option<NaiveDateTime>,
});
frozen_enum!(StoredFactKind for FactKind {
    ProgramMissing = "program-missing", ProgramNowhere = "program-nowhere", OffPath = "off-path",
    CommandLine = "command-line", NotExecutable = "not-executable", InterpreterMissing = "interpreter-missing",
    ScriptMissing = "script-missing", FolderMissing = "folder-missing", PathMissing = "path-missing",
    ProgramAt = "program-at", RuntimeIn = "runtime-in", ModuleIn = "module-in", Overridden = "overridden",
    Proxied = "proxied", WindowsLineEnds = "windows-line-ends", ToolsDenied = "tools-denied",
    BesideConfig = "beside-config",
});

#[derive(Debug, Serialize, Deserialize)]
struct StoredStanding {
    status: StoredStatus,
    reason: String,
}

frozen_struct!(StoredExcerpt for Excerpt {
    file: String, line: usize, column: usize, text: String, highlight: std::ops::Range<usize>,
} and label: String::new(), width: 1);

frozen_enum!(StoredApp for App { ClaudeCode = "claude-code", Cowork = "cowork", Desktop = "desktop" });
frozen_enum!(StoredScope for Scope {
    User = "user", Local = "local", Project = "project", Managed = "managed", Plugin = "plugin",
    Desktop = "desktop", Extension = "extension",
});
frozen_enum!(StoredStatus for Status {
    Starts = "starts", Pending = "pending", Rejected = "rejected", Disabled = "disabled",
    Blocked = "blocked", Shadowed = "shadowed", Invalid = "invalid", Dropped = "dropped",
} else Starts);
frozen_enum!(StoredWeight for Certainty { Certain = "refused", Likely = "doubtful", Possible = "remark" } else Possible);

/// Puts flaws and reasons into masked words for a bundle. It is a trait because only `report` has those
/// words.
pub trait Words {
    /// What is wrong, and what to do.
    fn flaw(&self, kind: &FlawKind) -> (String, String);
    fn reason(&self, reason: &Reason) -> String;
}

impl Configs {
    pub fn of(case: &Case, words: &impl Words) -> Configs {
        let Inventory { declared, rejected, files_read, .. } = &case.inventory;
        let stored = |server: &Server| StoredServer {
            name: server.name.clone(),
            file: server.entry.file.clone(),
            line: server.entry.line,
            column: server.entry.column,
            owner: server.owner.clone().into(),
            standing: StoredStanding {
                status: server.standing.status.into(),
                reason: words.reason(&server.standing.reason),
            },
            is_judged: server.flaw.is_some() || server.standing.status != Status::Invalid,
            disk_facts: super::convert(server.disk_facts.clone()),
            saved: server.saved,
            cut_passwords: server
                .fields
                .iter()
                .filter(|it| it.has_cut_password)
                .map(|it| it.part.to_string())
                .collect(),
            mends: super::convert(server.mends.clone()),
            entry: server.entry.text.lines().map(str::to_owned).collect(),
        };
        Configs {
            mcpwhy_configs: VERSION,
            files_read: *files_read,
            servers: declared.servers.iter().map(stored).collect(),
            flaws: declared
                .flaws
                .iter()
                .map(|(owner, flaw)| (owner.clone().into(), StoredFlaw::of(flaw, words)))
                .collect(),
            rejected: rejected.iter().cloned().map(|(name, at)| (name, at.into())).collect(),
        }
    }

    pub fn restore(self, case: &mut Case) {
        let Inventory { declared, rejected, files_read, .. } = &mut case.inventory;
        for stored in self.servers {
            let file = stored.file.clone();
            match stored.restore(case.machine.desktop_os) {
                Some(server)
                    if declared.servers.iter().any(|known| known.entry == server.entry) => {}
                Some(server) => declared.servers.push(server),
                None => case.unread.push(Unread::partly(&file, Omission::DamagedInBundle)),
            }
        }
        declared
            .flaws
            .extend(self.flaws.into_iter().map(|(owner, flaw)| (owner.into(), flaw.into())));
        rejected.extend(self.rejected.into_iter().map(|(name, at)| (name, at.into())));
        *files_read += self.files_read;
    }
}

impl StoredServer {
    fn restore(self, os: Option<Os>) -> Option<Server> {
        let snippet = Snippet {
            file: self.file,
            line: self.line,
            column: self.column,
            text: self.entry.join("\n"),
        };
        let mut server = entry::read(self.name, snippet, self.owner.into(), os)?;
        for field in &mut server.fields {
            field.has_cut_password = self.cut_passwords.contains(&field.part.to_string());
        }
        Some(Server {
            standing: Standing::new(
                self.standing.status.into(),
                Reason::Stored(self.standing.reason),
            ),
            disk_facts: super::convert(self.disk_facts),
            saved: self.saved,
            mends: super::convert(self.mends),
            flaw: server.flaw.filter(|_| self.is_judged),
            ..server
        })
    }
}

fn convert_options<A: Into<B>, B>(options: BTreeMap<String, A>) -> BTreeMap<String, B> {
    options.into_iter().map(|(key, setting)| (key, setting.into())).collect()
}

impl From<Owner> for StoredOwner {
    fn from(owner: Owner) -> StoredOwner {
        let package = |Package { name, id, folder, options, values: _ }| StoredPackage {
            name,
            id,
            folder,
            options: options.map(convert_options),
        };
        StoredOwner {
            app: owner.app.map(Into::into),
            scope: owner.scope.into(),
            package: owner.package.map(package),
        }
    }
}

impl From<StoredOwner> for Owner {
    fn from(stored: StoredOwner) -> Owner {
        let package = |StoredPackage { name, id, folder, options }| Package {
            values: BTreeMap::new(),
            name,
            id,
            folder,
            options: options.map(convert_options),
        };
        Owner {
            app: stored.app.map(Into::into),
            scope: stored.scope.into(),
            package: stored.package.map(package),
        }
    }
}

impl StoredFlaw {
    fn of(flaw: &Flaw, words: &impl Words) -> StoredFlaw {
        let (problem, mend) = words.flaw(&flaw.kind);
        StoredFlaw {
            weight: flaw.certainty.into(),
            is_encoding: flaw.is_encoding,
            problem,
            mend,
            spot: flaw.excerpt.clone().into(),
        }
    }
}

impl From<StoredFlaw> for Flaw {
    fn from(StoredFlaw { weight, is_encoding, problem, mend, spot }: StoredFlaw) -> Flaw {
        Flaw {
            certainty: weight.into(),
            is_encoding,
            kind: FlawKind::Stored { problem, fix: mend },
            remedy: None,
            excerpt: spot.into(),
        }
    }
}
