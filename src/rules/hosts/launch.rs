//! Exactly what a host would start on this machine: the values, the environment and the folder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use super::{Environment, Expansion, Host, HostContext, claude_code, desktop};
use crate::base::Os;
use crate::config::{Field, Form, Part, Reference, Server, Shape, substitute};

pub type Variables = BTreeMap<String, String>;

/// What Claude Code's settings put over the shell's variables.
pub type SettingsEnv = BTreeMap<String, SetBy>;

#[derive(Debug, Clone)]
pub struct SetBy {
    pub value: String,
    pub file: String,
}

/// The variables as Claude Code has them.
pub fn overlaid(shell: &Variables, settings: &SettingsEnv) -> Variables {
    let settings = settings.iter().map(|(name, set)| (name.clone(), set.value.clone()));
    shell.clone().into_iter().chain(settings).collect()
}

/// What the hosts find around them on the machine that this program runs on.
#[derive(Debug, Clone)]
pub struct Surroundings {
    pub os: Os,
    pub home: PathBuf,
    /// Where Claude Code is started.
    pub project: PathBuf,
    /// This shell's own folder.
    pub cwd: PathBuf,
    /// The folder of Claude Code's plugins.
    pub plugin_store: PathBuf,
    pub shell: Variables,
    pub settings: SettingsEnv,
    /// Claude Desktop's PATH, as it last logged it.
    pub desktop_path: Option<Vec<String>>,
}

impl Surroundings {
    pub fn in_shell(&self, name: &str) -> Option<&str> {
        self.os.variable(&self.shell, name)
    }

    pub fn in_claude_code(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(|set| set.value.as_str()).or_else(|| self.in_shell(name))
    }
}

#[derive(Debug, Clone)]
pub struct LaunchPlan {
    pub host: Host,
    pub os: Os,
    /// Each field, with its references filled in as the host fills them.
    pub values: Vec<(Part, String)>,
    pub environment: Variables,
    pub folder: PathBuf,
    /// The host's PATH is not known, so this shell's stands in.
    pub is_path_a_guess: bool,
    /// References whose values cannot be seen from here, such as a sensitive option.
    pub unseen: Vec<String>,
}

impl LaunchPlan {
    pub fn new(server: &Server, host: Host, around: &Surroundings) -> LaunchPlan {
        let own = own_variables(server, host, around);
        let source: Variables = match host {
            Host::ClaudeCode => overlaid(&around.shell, &around.settings),
            _ => inherited_by_desktop(around),
        };
        let mut filler = Filler { server, around, own: &own, source: &source, unseen: Vec::new() };
        let values = filler.fill_all(host);
        let unseen = filler.unseen;
        let mut environment = if host == Host::ClaudeCode {
            inherited_by_claude_code(source, around.os)
        } else {
            source
        };
        environment.extend(own.into_iter().filter(|(name, _)| name.starts_with("CLAUDE")));
        for (part, value) in &values {
            if let Part::Env(key) = part {
                environment
                    .retain(|name, _| around.os != Os::Windows || !name.eq_ignore_ascii_case(key));
                environment.insert(key.clone(), value.clone());
            }
        }
        let has_own_path = values.iter().any(|(part, _)| part.key() == Some("PATH"));
        let is_path_a_guess =
            host != Host::ClaudeCode && around.desktop_path.is_none() && !has_own_path;
        LaunchPlan {
            host,
            os: around.os,
            values,
            environment,
            folder: folder(host, around),
            is_path_a_guess,
            unseen,
        }
    }

    /// The command and its arguments.
    pub fn words(&self) -> Vec<&str> {
        let is_word =
            |(part, _): &&(Part, String)| matches!(part, Part::Command | Part::Argument(_));
        self.values.iter().filter(is_word).map(|(_, value)| value.as_str()).collect()
    }

    pub fn url(&self) -> Option<&str> {
        self.values.iter().find(|(part, _)| *part == Part::Url).map(|(_, url)| url.trim())
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.os.variable(&self.environment, name)
    }

    /// How long the host waits for a start.
    pub fn timeout(&self) -> Duration {
        let set = self.variable("MCP_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        match self.host {
            Host::ClaudeCode => Duration::from_millis(set.unwrap_or(30_000).into()),
            _ => Duration::from_secs(60),
        }
    }

    pub fn path(&self) -> Vec<PathBuf> {
        std::env::split_paths(self.variable("PATH").unwrap_or_default()).collect()
    }
}

/// The names that the host itself gives a value for this server.
fn own_variables(server: &Server, host: Host, around: &Surroundings) -> Variables {
    let text = |path: PathBuf| path.display().to_string();
    let mut own = Vec::new();
    if host == Host::ClaudeCode {
        own.extend([
            ("CLAUDECODE", "1".to_owned()),
            ("CLAUDE_PROJECT_DIR", text(around.project.clone())),
        ]);
    }
    if let Some(plugin) = server.owner.plugin() {
        let id = plugin.id.clone().unwrap_or_else(|| format!("{}@inline", plugin.name));
        let data = around
            .plugin_store
            .join("data")
            .join(id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"));
        own.push((desktop::PLUGIN_ROOT, plugin.folder.clone()));
        own.extend((host != Host::CoworkCloud).then(|| ("CLAUDE_PLUGIN_DATA", text(data))));
    } else if let Some(extension) = &server.owner.package {
        let folders =
            [("DESKTOP", "Desktop"), ("DOCUMENTS", "Documents"), ("DOWNLOADS", "Downloads")];
        own.extend(folders.map(|(name, folder)| (name, text(around.home.join(folder)))));
        own.extend([
            ("__dirname", extension.folder.clone()),
            ("pathSeparator", std::path::MAIN_SEPARATOR_STR.to_owned()),
            ("HOME", text(around.home.clone())),
        ]);
    }
    own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn inherited_by_desktop(around: &Surroundings) -> Variables {
    let mut inherited = safelisted(around.shell.clone(), around.os);
    if let Some(path) =
        around.desktop_path.as_ref().and_then(|path| std::env::join_paths(path).ok())
    {
        inherited.retain(|name, _| !name.eq_ignore_ascii_case("PATH"));
        inherited.insert("PATH".to_owned(), path.to_string_lossy().into_owned());
    }
    inherited
}

fn safelisted(mut variables: Variables, os: Os) -> Variables {
    let spelt =
        |name: &str| if os == Os::Windows { name.to_ascii_uppercase() } else { name.to_owned() };
    variables.retain(|name, _| desktop::fills_in(&spelt(name), os) != Some(false));
    variables
}

fn inherited_by_claude_code(mut all: Variables, os: Os) -> Variables {
    let is = |name: &str, value: &str| all.get(name).is_some_and(|set| set == value);
    let is_restricted = is("CLAUDE_CODE_MCP_ALLOWLIST_ENV", "1")
        || (is("CLAUDE_CODE_ENTRYPOINT", "local-agent")
            && !is("CLAUDE_CODE_MCP_ALLOWLIST_ENV", "0"));
    all.retain(|name, _| claude_code::passes_on(name));
    if is_restricted { safelisted(all, os) } else { all }
}

fn folder(host: Host, around: &Surroundings) -> PathBuf {
    match (host, around.os) {
        (Host::ClaudeCode, _) => around.project.clone(),
        (_, Os::Windows) => {
            PathBuf::from(around.in_shell("SYSTEMROOT").unwrap_or(r"C:\Windows")).join("System32")
        }
        (Host::CoworkLocal, Os::Macos) => PathBuf::from("/private/var/empty"),
        _ => PathBuf::from("/"),
    }
}

/// Turns the rulings on a server's references into text.
struct Filler<'a> {
    server: &'a Server,
    around: &'a Surroundings,
    own: &'a Variables,
    source: &'a Variables,
    unseen: Vec<String>,
}

impl Filler<'_> {
    fn fill_all(&mut self, host: Host) -> Vec<(Part, String)> {
        let server = self.server;
        let names = server.references().map(|it| &it.name);
        let shapes: Environment = names
            .filter_map(|name| Some((name.clone(), Shape::of(self.variable(name)?))))
            .collect();
        let rulings = HostContext { host, os: Some(self.around.os), environment: Some(&shapes) }
            .rulings(self.server);
        let fill = |field: &Field| {
            let value = substitute(&field.value, |reference| {
                let (.., ruling) = rulings
                    .iter()
                    .find(|(its, own, _)| its.part == field.part && *own == reference)?;
                self.text_of(reference, ruling.expansion)
            });
            let value = match field.part {
                Part::Header(_) => self.expand(&value).trim().to_owned(),
                _ if self.own.contains_key("__dirname") => {
                    value.replace("${/}", std::path::MAIN_SEPARATOR_STR)
                }
                _ => value,
            };
            (field.part.clone(), value)
        };
        server.fields.iter().map(fill).collect()
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.around.os.variable(self.source, name)
    }

    /// Nothing where it stays as written.
    fn text_of(&mut self, reference: &Reference, expansion: Expansion) -> Option<String> {
        let text = match (&reference.form, expansion) {
            (_, Expansion::AsWritten | Expansion::FilledLater | Expansion::Dropped) => return None,
            (_, Expansion::Empty) => Some(String::new()),
            (Form::Variable { default }, Expansion::Default(_)) => default.clone(),
            (Form::Option { .. }, _) => {
                let package = self.server.owner.package.as_ref();
                let key = reference.name.trim_start_matches("user_config.");
                package.and_then(|package| package.values.get(key)).map(|value| self.expand(value))
            }
            (_, Expansion::Unknown) => return self.variable(&reference.name).map(str::to_owned),
            _ => self
                .own
                .get(&reference.name)
                .map(String::as_str)
                .or(self.variable(&reference.name))
                .map(str::to_owned),
        };
        self.unseen.extend(text.is_none().then(|| reference.name.clone()));
        text
    }

    /// The second pass, which a header's value and an option's get.
    fn expand(&self, text: &str) -> String {
        substitute(text, |Reference { name, form, .. }| {
            let is_filled =
                matches!(form, Form::Variable { .. }) && !claude_code::withholds(name, true);
            self.own
                .get(name)
                .map(String::as_str)
                .or(self.variable(name))
                .filter(|_| is_filled)
                .map(str::to_owned)
        })
    }
}
