//! The variables that Claude Code would see, as shapes, and their values for masking.

use crate::config::secrecy::{self, Secret};
use crate::config::{Server, references};
use crate::hosts::approval::{Layer, Rules, Settings};
use crate::hosts::{Environment, Shape, desktop};
use crate::machine::Machine;
use crate::words::{self, is_credential};

pub fn read(
    machine: &Machine,
    global: &Settings,
    rules: &Rules,
    servers: &[Server],
) -> (Environment, Vec<Secret>) {
    let applied = rules
        .sources
        .iter()
        .filter(|source| rules.trusted || matches!(source.layer, Layer::User | Layer::Managed));
    let layers: Vec<&Settings> =
        std::iter::once(global).chain(applied.map(|source| &source.settings)).collect();
    let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let value_of = |name: &str| {
        let from_settings = layers.iter().rev().find_map(|settings| settings.env.get(name));
        from_settings.map(text).or_else(|| machine.var(name).map(str::to_owned))
    };

    let mut names = Vec::new();
    for field in servers.iter().flat_map(|server| &server.fields) {
        for reference in &field.references {
            names.push(reference.name.clone());
            let default =
                reference.literal.clone().map(|default| references(&format!("{}}}", &field.value[default])));
            names.extend(default.into_iter().flatten().map(|inner| inner.name));
        }
    }
    let values: Vec<(String, String)> = words::distinct(names)
        .into_iter()
        .filter_map(|name| Some((name.clone(), value_of(&name)?)))
        .collect();
    let shapes = values.iter().map(|(name, value)| (name.clone(), Shape::of(value))).collect();

    // A server inherits the rest of the environment too, and may echo any credential in it.
    let all_settings = std::iter::once(global).chain(rules.sources.iter().map(|source| &source.settings));
    let in_settings =
        all_settings.flat_map(|settings| &settings.env).map(|(name, value)| (name.clone(), text(value)));
    let inherited =
        machine.env.clone().into_iter().chain(in_settings).filter(|(name, _)| is_credential(name));
    let private = values.into_iter().chain(inherited).filter(|(name, _)| !desktop::is_system_variable(name));
    (shapes, private.flat_map(|(name, value)| secrecy::secrets_of_variable(&name, &value)).collect())
}
