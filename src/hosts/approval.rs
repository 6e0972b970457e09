//! Which servers Claude Code starts: approval, policy and precedence, as measured on 2.1.358.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::config::{Scope, Server, Standing, Status};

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
    pub allowed_mcp_servers: Option<Vec<Matcher>>,
    pub denied_mcp_servers: Vec<Matcher>,
    pub enabled_plugins: BTreeMap<String, serde_json::Value>,
    pub plugin_configs: BTreeMap<String, serde_json::Value>,
    pub env: BTreeMap<String, serde_json::Value>,
    pub permissions: BTreeMap<String, IgnoredAny>,
    pub hooks: BTreeMap<String, IgnoredAny>,
}

/// An item of an allow or deny list. Only those that name a server were measured.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Matcher {
    server_name: Option<String>,
}

#[derive(Debug)]
pub struct Source {
    pub layer: Layer,
    pub file: String,
    pub settings: Settings,
}

#[derive(Debug, Default)]
pub struct Rules {
    /// From the lowest precedence to the highest.
    pub sources: Vec<Source>,
    /// Settings files that mention an approval, and that Claude Code cannot parse.
    pub void_files: Vec<String>,
    /// The git root, or else the working folder.
    pub project: String,
    pub trusted: bool,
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
        }
        let rank = |scope| {
            [Scope::Managed, Scope::Local, Scope::Project, Scope::User].iter().position(|s| *s == scope)
        };
        let mut order: Vec<usize> = (0..servers.len()).filter(|&index| servers[index].starts()).collect();
        order.sort_by_key(|&index| rank(servers[index].owner.scope).unwrap_or(usize::MAX));
        let mut winners: Vec<usize> = Vec::new();
        for index in order {
            let server = &servers[index];
            let beats = |winner: &&Server| match (winner.owner.scope, server.owner.scope) {
                (Scope::Plugin, _) => false,
                (_, Scope::Plugin) => winner.endpoint() == server.endpoint(),
                _ => winner.name == server.name,
            };
            match winners.iter().map(|&winner| &servers[winner]).find(beats) {
                Some(winner) => {
                    let (name, scope, file) = (&winner.name, winner.owner.scope.label(), &winner.entry.file);
                    let reason = format!("the {scope} server \"{name}\" in {file} is used instead");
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
        let approval = (server.owner.scope == Scope::Project).then(|| self.approval(&server.name));
        let may_start = approval.as_ref().is_none_or(|standing| standing.status == Status::Starts);
        if may_start && self.switched_off.contains(&server.key()) {
            return Some(Standing::new(
                Status::Disabled,
                "it was switched off for this project; /mcp switches it on",
            ));
        }
        approval
    }

    fn find(&self, test: impl Fn(&Source) -> bool) -> Option<&Source> {
        self.sources.iter().rev().find(|source| test(source))
    }

    fn barrier(&self, server: &Server) -> Option<String> {
        if let Some(file) = self.managed_file.as_ref().filter(|_| server.owner.scope != Scope::Managed) {
            return Some(format!("{file} exists, and hides every other server"));
        }
        let key = Some(server.key());
        if let Some(source) =
            self.find(|s| s.settings.denied_mcp_servers.iter().any(|m| m.server_name == key))
        {
            return Some(format!("deniedMcpServers in {} names it", source.file));
        }
        let mut allowed =
            self.sources.iter().flat_map(|source| source.settings.allowed_mcp_servers.iter().flatten());
        let source = self.find(|source| source.settings.allowed_mcp_servers.is_some())?;
        let may_be_allowed =
            allowed.any(|matcher| matcher.server_name.is_none() || matcher.server_name == key);
        (!may_be_allowed).then(|| format!("allowedMcpServers in {} does not name it", source.file))
    }

    fn approval(&self, name: &str) -> Standing {
        let holds = |names: &[String]| names.iter().any(|each| each == name);
        if let Some(source) = self.find(|source| holds(&source.settings.disabled_mcpjson_servers)) {
            return Standing::new(
                Status::Rejected,
                format!("disabledMcpjsonServers in {} names it", source.file),
            );
        }
        let counts = |source: &Source| self.trusted || matches!(source.layer, Layer::User | Layer::Managed);
        let by_name = |source: &Source| holds(&source.settings.enabled_mcpjson_servers);
        let all = |source: &Source| source.settings.enable_all_project_mcp_servers;
        let key = |source: &Source| {
            if by_name(source) { "enabledMcpjsonServers" } else { "enableAllProjectMcpServers" }
        };
        // In a trusted folder the highest source decides. Elsewhere any that counts and says yes does.
        let decider =
            self.find(|source| counts(source) && all(source).is_some_and(|yes| yes || self.trusted));
        let approver = self.find(|source| counts(source) && by_name(source));
        if let Some(source) = approver.or(decider.filter(|source| all(source) == Some(true))) {
            return Standing::new(Status::Starts, format!("{} in {} approves it", key(source), source.file));
        }
        let ignored = self.find(|source| by_name(source) || all(source) == Some(true));
        let reason = match (ignored, decider, self.void_files.first()) {
            (Some(source), Some(decider), _) => format!(
                "enableAllProjectMcpServers is false in {}, which overrides {}",
                decider.file, source.file
            ),
            (Some(source), None, _) => format!(
                "{} in {} is ignored, because {} is not a trusted folder",
                key(source),
                source.file,
                self.project
            ),
            (None, _, Some(file)) => {
                format!("{file} is ignored, because it is not valid JSON or has a key of the wrong type")
            }
            (None, _, None) => "no setting approves it".to_owned(),
        };
        Standing::new(Status::Pending, reason)
    }
}
