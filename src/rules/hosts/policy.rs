//! Claude Code's allow and deny lists, as measured on 2.1.358.

use serde_json::Value;

use super::approval::{Layer, SettingsFile};
use super::launch::Variables;
use crate::base::text::pattern;
use crate::config::{Form, Reason, Scope, Server, substitute};

/// An item of a list. One of another shape is dropped, and the rest of its list applies.
enum Item {
    Name(String),
    Url(String),
    Command(Vec<String>),
}

impl Item {
    fn read(item: &Value) -> Option<Item> {
        let (key, value) = item.as_object().filter(|item| item.len() == 1)?.iter().next()?;
        match key.as_str() {
            "serverName" => Some(Item::Name(value.as_str()?.to_owned())),
            "serverUrl" => Some(Item::Url(value.as_str()?.to_owned())),
            "serverCommand" => serde_json::from_value(value.clone()).ok().map(Item::Command),
            _ => None,
        }
    }

    fn is_of_kind(&self, server: &Server) -> bool {
        match self {
            Item::Name(_) => false,
            Item::Url(_) => server.is_remote(),
            Item::Command(_) => !server.is_remote(),
        }
    }

    fn matches(&self, server: &Server, variables: &Variables) -> bool {
        let own: Vec<String> =
            server.endpoint().iter().map(|word| expand(word, variables)).collect();
        match self {
            Item::Name(name) => *name == server.key(),
            _ if !self.is_of_kind(server) => false,
            Item::Url(wanted) => own.iter().any(|url| url_matches(&expand(wanted, variables), url)),
            Item::Command(words) => words.iter().map(|word| expand(word, variables)).eq(own),
        }
    }
}

fn expand(text: &str, variables: &Variables) -> String {
    substitute(text, |reference| match &reference.form {
        Form::Variable { default } => variables.get(&reference.name).or(default.as_ref()).cloned(),
        Form::Option { .. } | Form::Foreign => None,
    })
}

/// `*` stands for anything within its own part of the address.
fn url_matches(wanted: &str, url: &str) -> bool {
    pattern!(PARTS = r"^([^:/]+)://(?:[^/@]*@)?(\[[^\]]*\]|[^/:?]*)(?::([^/?]*))?(.*)$");
    let parts = |text| {
        PARTS
            .captures(text)
            .map(|found| [1, 2, 3, 4].map(|part| found.get(part).map_or("", |it| it.as_str())))
    };
    let Some(([scheme, host, port, path], own)) = parts(wanted).zip(parts(url)) else {
        return wanted == "*";
    };
    let fits = |wanted: &str, own: &str| {
        let source = format!("^{}$", regex::escape(wanted).replace(r"\*", ".*"));
        regex::Regex::new(&source).is_ok_and(|regex| regex.is_match(own))
    };
    let usual_port = if own[0].eq_ignore_ascii_case("https") { "443" } else { "80" };
    let or_usual =
        |port: &'_ str| if port.is_empty() { usual_port.to_owned() } else { port.to_owned() };
    fits(&scheme.to_lowercase(), &own[0].to_lowercase())
        && fits(&host.to_lowercase(), &own[1].to_lowercase())
        && ((port.is_empty() && host.contains('*')) || fits(&or_usual(port), &or_usual(own[2])))
        && (path.is_empty() || fits(path, if own[3].is_empty() { "/" } else { own[3] }))
}

/// Why the settings bar a server, if they do.
pub fn barrier(sources: &[SettingsFile], variables: &Variables, server: &Server) -> Option<Reason> {
    let items = |list: &[Value]| list.iter().filter_map(Item::read).collect::<Vec<_>>();
    let denies = |source: &&SettingsFile| {
        items(&source.settings.denied_mcp_servers)
            .iter()
            .any(|item| item.matches(server, variables))
    };
    if let Some(source) = sources.iter().rfind(denies) {
        return Some(Reason::Denied { file: source.file.clone() });
    }
    let managed = || sources.iter().filter(|source| source.layer == Layer::Managed);
    if managed().any(|source| source.file == server.entry.file) {
        return None;
    }
    let is_users = matches!(server.owner.scope, Scope::User | Scope::Local | Scope::Project);
    if let Some(source) = managed().find(|source| is_users && source.settings.allows_only_plugins())
    {
        return Some(Reason::OnlyPluginsAllowed { file: source.file.clone() });
    }
    let is_managed_only = managed().any(|source| source.settings.allow_managed_mcp_servers_only);
    let counted =
        sources.iter().filter(|source| !is_managed_only || source.layer == Layer::Managed);
    let lists: Vec<_> = counted
        .filter_map(|it| Some((&it.file, it.settings.allowed_mcp_servers.as_ref()?)))
        .collect();
    let allowed: Vec<Item> = lists.iter().flat_map(|(_, list)| items(list)).collect();
    // A name admits a server only while the list has no item of that server's own kind.
    let has_own_kind = allowed.iter().any(|item| item.is_of_kind(server));
    let admits =
        |item: &Item| item.is_of_kind(server) == has_own_kind && item.matches(server, variables);
    let (file, _) = lists.last().filter(|_| !allowed.iter().any(admits))?;
    Some(Reason::NotOnAllowList { file: (*file).clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_its_part() {
        for (wanted, url, fits) in [
            ("https://example.com", "https://EXAMPLE.com/a?b", true),
            ("https://example.com/*", "https://example.com:8443/a", false),
            ("https://*.example.com/*", "https://a.b.example.com:8443/", true),
            ("https://*.example.com/*", "https://other.test/a.example.com/", false),
            ("https://example.com/mcp", "https://example.com/mcp/", false),
        ] {
            assert_eq!(url_matches(wanted, url), fits, "{wanted} {url}");
        }
    }
}
