//! Which servers Claude Code starts: approval, policy and precedence, as measured on 2.1.358.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Variables, policy, tools};
use crate::config::{DiskFact, FactKind, Field, Reason, Scope, Server, Standing, Status};

/// Where settings come from, from the lowest precedence to the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    User,
    Project,
    Local,
    Managed,
}

/// The keys of a settings file that bear on servers. One key of the wrong type voids the whole file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub enabled_mcpjson_servers: Vec<String>,
    pub disabled_mcpjson_servers: Vec<String>,
    pub enable_all_project_mcp_servers: Option<bool>,
    pub allowed_mcp_servers: Option<Vec<Value>>,
    pub denied_mcp_servers: Vec<Value>,
    pub allow_managed_mcp_servers_only: bool,
    pub strict_plugin_only_customization: Value,
    pub enabled_plugins: BTreeMap<String, Value>,
    pub plugin_configs: BTreeMap<String, Value>,
    pub env: BTreeMap<String, Value>,
    pub permissions: BTreeMap<String, Value>,
    pub hooks: BTreeMap<String, IgnoredAny>,
}

impl Settings {
    /// Nothing where Claude Code ignores the file. Managed settings survive an invalid key.
    pub fn parse(text: &str, layer: Layer) -> Option<Settings> {
        let mut all: serde_json::Map<String, Value> = serde_json::from_str(text).ok()?;
        if layer == Layer::Managed {
            if let Some(list) = all.get_mut("allowedMcpServers").filter(|list| !list.is_array()) {
                *list = Value::Array(Vec::new());
            }
            all.retain(|key, value| {
                serde_json::from_value::<Settings>(serde_json::json!({ key: value })).is_ok()
            });
        }
        serde_json::from_value(Value::Object(all)).ok()
    }

    pub fn allows_only_plugins(&self) -> bool {
        let setting = &self.strict_plugin_only_customization;
        *setting == true
            || setting.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == "mcp"))
    }
}

#[derive(Debug)]
pub struct SettingsFile {
    pub layer: Layer,
    pub file: String,
    pub settings: Settings,
}

#[derive(Debug, Default)]
pub struct Rules {
    /// From the lowest precedence to the highest.
    pub sources: Vec<SettingsFile>,
    /// Settings files that mention an approval, and that Claude Code cannot parse.
    pub void_files: Vec<String>,
    /// The git root, or else the working folder.
    pub project: String,
    pub trusted: bool,
    /// In the home folder, local settings count without trust.
    pub is_home: bool,
    /// Claude Code's environment.
    pub variables: Variables,
    /// `disabledMcpServers` of the project.
    pub switched_off: Vec<String>,
    /// `managed-mcp.json`, where there is one.
    pub managed_file: Option<String>,
}

impl Rules {
    /// Decides each server's standing. Of two in one scope with one name, the earlier is the nearer.
    pub fn apply(&self, servers: &mut [Server]) {
        for server in servers.iter_mut().filter(|server| server.starts()) {
            if let Some(standing) = self.standing(server) {
                server.standing = standing;
            }
            server.disk_facts.extend(self.denial(server));
        }
        let rank = |scope| {
            [Scope::Managed, Scope::Local, Scope::Project, Scope::User]
                .iter()
                .position(|s| *s == scope)
        };
        let mut order: Vec<usize> =
            (0..servers.len()).filter(|&index| servers[index].starts()).collect();
        order.sort_by_key(|&index| rank(servers[index].owner.scope).unwrap_or(usize::MAX));
        let mut winners: Vec<usize> = Vec::new();
        for index in order {
            let server = &servers[index];
            let beats = |winner: &&Server| match (winner.owner.scope, server.owner.scope) {
                (Scope::Plugin, _) => {
                    winner.owner == server.owner && !server.is_remote() && is_twin(winner, server)
                }
                (_, Scope::Plugin) => winner.endpoint() == server.endpoint(),
                _ => winner.name == server.name,
            };
            match winners.iter().map(|&winner| &servers[winner]).find(beats) {
                Some(winner) => {
                    let reason = Reason::ShadowedBy {
                        scope: winner.owner.scope,
                        server: winner.name.clone(),
                        file: winner.entry.file.clone(),
                    };
                    servers[index].standing = Standing::new(Status::Shadowed, reason);
                }
                None => winners.push(index),
            }
        }
    }

    fn standing(&self, server: &Server) -> Option<Standing> {
        if let Some(reason) = self.barrier(server) {
            return Some(Standing::new(Status::Blocked, reason));
        }
        let is_safe_mode =
            self.variables.get("CLAUDE_CODE_SAFE_MODE").is_some_and(|value| value == "1");
        if is_safe_mode && server.owner.scope != Scope::Managed {
            return Some(Standing::new(Status::Blocked, Reason::SafeMode));
        }
        let approval = (server.owner.scope == Scope::Project).then(|| self.approval(&server.name));
        let may_start = approval.as_ref().is_none_or(|standing| standing.status == Status::Starts);
        if may_start && self.switched_off.contains(&server.key()) {
            return Some(Standing::new(Status::Disabled, Reason::SwitchedOff));
        }
        approval
    }

    fn find(&self, test: impl Fn(&SettingsFile) -> bool) -> Option<&SettingsFile> {
        self.sources.iter().rev().find(|source| test(source))
    }

    fn denial(&self, server: &Server) -> Option<DiskFact> {
        self.sources.iter().find_map(|source| {
            let rules = source.settings.permissions.get("deny")?.as_array()?;
            let mut rules = rules.iter().filter_map(Value::as_str);
            let rule = rules.find(|rule| tools::covers_all(rule, &server.key()))?;
            Some(DiskFact {
                found: Some(source.file.clone()),
                ..DiskFact::new(FactKind::ToolsDenied, rule)
            })
        })
    }

    fn barrier(&self, server: &Server) -> Option<Reason> {
        if let Some(file) =
            self.managed_file.as_ref().filter(|_| server.owner.scope != Scope::Managed)
        {
            return Some(Reason::HiddenByManagedFile { file: file.clone() });
        }
        policy::barrier(&self.sources, &self.variables, server)
    }

    fn approval(&self, name: &str) -> Standing {
        let holds = |names: &[String]| names.iter().any(|each| each == name);
        if let Some(source) = self.find(|source| holds(&source.settings.disabled_mcpjson_servers)) {
            return Standing::new(
                Status::Rejected,
                Reason::RejectedIn { file: source.file.clone() },
            );
        }
        let counts = |source: &SettingsFile| {
            self.trusted
                || matches!(source.layer, Layer::User | Layer::Managed)
                || (self.is_home && source.layer == Layer::Local)
        };
        let by_name = |source: &SettingsFile| holds(&source.settings.enabled_mcpjson_servers);
        let all = |source: &SettingsFile| source.settings.enable_all_project_mcp_servers;
        let key = |source: &SettingsFile| {
            if by_name(source) { "enabledMcpjsonServers" } else { "enableAllProjectMcpServers" }
        };
        // In a trusted folder the highest source decides. Elsewhere any that counts and says yes does.
        let decider = self
            .find(|source| counts(source) && all(source).is_some_and(|yes| yes || self.trusted));
        let approver = self.find(|source| counts(source) && by_name(source));
        if let Some(source) = approver.or(decider.filter(|source| all(source) == Some(true))) {
            return Standing::new(
                Status::Starts,
                Reason::Approved { key: key(source), file: source.file.clone() },
            );
        }
        let ignored = self.find(|source| by_name(source) || all(source) == Some(true));
        let reason = match (ignored, decider, self.void_files.first()) {
            (Some(source), Some(decider), _) => Reason::ApprovalOverridden {
                overriding: decider.file.clone(),
                file: source.file.clone(),
            },
            (Some(source), None, _) => Reason::FolderNotTrusted {
                key: key(source),
                file: source.file.clone(),
                folder: self.project.clone(),
            },
            (None, _, Some(file)) => Reason::SettingsIgnored { file: file.clone() },
            (None, _, None) => Reason::NotApproved,
        };
        Standing::new(Status::Pending, reason)
    }
}

fn is_twin(a: &Server, b: &Server) -> bool {
    let same = |(a, b): (&Field, &Field)| a.part == b.part && a.value == b.value;
    a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(same)
}
