//! What the entries take from outside their configs: variables, and `wrap`'s env files.

use std::path::Path;

use super::{Disk, Inventory};
use crate::base::{App, text};
use crate::config::secrecy::{self, Secret, is_credential};
use crate::config::{Files, Server, Shape, env_file, references};
use crate::rules::hosts::{CommandLine, Host, LaunchPlan, Surroundings, desktop};

/// Learns the shapes of the variables, and all values that a server may echo. `around` is known
/// only on the user's own machine.
pub fn learn(inventory: &mut Inventory, home: Option<&Path>, around: Option<&Surroundings>) {
    let servers = &inventory.declared.servers;
    let in_files = servers.iter().flat_map(|server| {
        in_env_file(server, home, around)
            .into_iter()
            .map(|secret| secret.of_server(Some(&server.name)))
    });
    inventory.secrets.extend(in_files);
    let Some(around) = around else { return };
    let with_value = |name: String| Some((name.clone(), around.in_claude_code(&name)?));
    let names = text::distinct(servers.iter().flat_map(names_used_by));
    let used: Vec<(String, &str)> = names.into_iter().filter_map(with_value).collect();
    inventory.environment =
        Some(used.iter().map(|(name, value)| (name.clone(), Shape::of(value))).collect());

    // A server inherits the rest of the environment too, and may echo any credential in it.
    let inherited = around.shell.iter().map(|(name, value)| (name.clone(), value.as_str()));
    let private = used.into_iter().chain(inherited.filter(|(name, _)| is_credential(name)));
    for (name, value) in private.filter(|(name, _)| !desktop::is_system_variable(name)) {
        let mut users: Vec<_> = servers
            .iter()
            .filter(|server| server.refers_to(&name))
            .map(|server| Some(&*server.name))
            .collect();
        users.extend(users.is_empty().then_some(None));
        for secret in secrecy::secrets_of_variable(&name, value) {
            inventory.secrets.extend(users.iter().map(|user| secret.clone().of_server(*user)));
        }
    }
}

/// Those in a default count too: `${A:-${B}}`.
fn names_used_by(server: &Server) -> Vec<String> {
    let mut names = Vec::new();
    for field in &server.fields {
        for reference in &field.references {
            names.push(reference.name.clone());
            let default = reference.literal.clone().map(|span| format!("{}}}", &field.value[span]));
            names.extend(default.iter().flat_map(|text| references(text)).map(|inner| inner.name));
        }
    }
    names
}

fn in_env_file(server: &Server, home: Option<&Path>, around: Option<&Surroundings>) -> Vec<Secret> {
    let Some(written) = CommandLine::of(server).wrap_option("--env-file") else {
        return Vec::new();
    };
    let as_launched = around.and_then(|around| {
        let host = Host::of(server.owner.app.unwrap_or(App::ClaudeCode));
        let plan = LaunchPlan::new(server, host, around);
        CommandLine::of_words(&plan.words()).wrap_option("--env-file").map(str::to_owned)
    });
    let file = as_launched
        .unwrap_or_else(|| written.replacen("${HOME}", "~", 1).replacen("${USERPROFILE}", "~", 1));
    let file = env_file::in_home(Path::new(&file), home);
    let file = around.map_or(file.clone(), |around| around.project.join(&file));
    Disk::default()
        .load(&file)
        .map(|document| env_file::secrets(&document.text))
        .unwrap_or_default()
}
