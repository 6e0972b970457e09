//! The real values for an entry's fields.

use serde_json::{Value, json};

use super::Skip;
use super::values::{Shell, ValueSource, WantedValue};
use crate::config::secrecy::{is_credential, secrets_of_variable};
use crate::config::{Field, Form, Part, Reference};
use crate::rules::hosts::{CommandLine, desktop};

/// A field with values in place of the references that nothing else will fill in. With `only`, just
/// those to these variables.
pub fn filled(
    shell: Shell,
    field: &Field,
    only: Option<&[String]>,
    source: &mut dyn ValueSource,
) -> Result<String, Skip> {
    let server = shell.server;
    let launch = CommandLine::of(server);
    let is_open = |it: &&Reference| {
        !launch.fills(server, field, it) && only.is_none_or(|names| names.contains(&it.name))
    };
    let (mut value, mut rest) = (String::new(), 0);
    for reference in field.references.iter().filter(is_open) {
        value.extend([
            &field.value[rest..reference.span.start],
            &value_of(shell, field, reference, source)?,
        ]);
        rest = reference.span.end;
    }
    Ok(value + &field.value[rest..])
}

fn value_of(
    shell: Shell,
    field: &Field,
    reference: &Reference,
    source: &mut dyn ValueSource,
) -> Result<String, Skip> {
    let server = shell.server;
    let is_word = matches!(field.part, Part::Command | Part::Argument(_));
    let package = server.owner.package.as_ref();
    if let Some(package) = package.filter(|_| reference.name == desktop::PLUGIN_ROOT) {
        return Ok(package.folder.clone());
    }
    let is_secret = !desktop::is_system_variable(&reference.name)
        && (field.is_credential
            || is_credential(&reference.name)
            || server.setting(reference).is_some_and(|it| it.sensitive));
    if is_secret && is_word {
        return Err(Skip::SecretInArgument);
    }
    let (name, default) = match (&reference.form, reference.name.strip_prefix("user_config.")) {
        (_, Some(option)) => {
            let name = field.part.key().filter(|_| reference.span.len() == field.value.len());
            (
                name.map_or_else(|| option.to_uppercase(), str::to_owned),
                package.and_then(|it| it.values.get(option)),
            )
        }
        (Form::Variable { default }, _) => (reference.name.clone(), default.as_ref()),
        _ => (reference.name.clone(), None),
    };
    let wanted = WantedValue {
        name: &name,
        in_shell: shell.for_reference(&name),
        default: default.map(String::as_str),
    };
    let value = source.value(&wanted)?.value;
    let holds_secret = !desktop::is_system_variable(&name)
        && secrets_of_variable(&name, &value).iter().any(|secret| secret.is_credential);
    if holds_secret && is_word { Err(Skip::SecretInArgument) } else { Ok(value) }
}

/// A plugin's entry for Claude Desktop's config, where nothing is filled in.
pub fn own_copy(shell: Shell, source: &mut dyn ValueSource) -> Result<Value, Skip> {
    let server = shell.server;
    let (launch, mut entry, mut arguments) =
        (CommandLine::of(server), json!({ "command": "", "args": [] }), Vec::new());
    for field in &server.fields {
        let value = filled(shell, field, None, source)?;
        match &field.part {
            Part::Command => entry["command"] = value.into(),
            Part::Argument(_) => arguments.push(value),
            Part::Env(key) => entry["env"][key] = value.into(),
            Part::Url | Part::Header(_) => return Err(Skip::NoPlace),
        }
        // mcp-remote fills these in itself, from its own environment.
        let for_bridge = field
            .references
            .iter()
            .filter(|it| launch.mcp_remote_reads(server, field) && !server.sets_env(&it.name));
        for Reference { name, .. } in for_bridge {
            entry["env"][name] = source
                .value(&WantedValue { name, in_shell: shell.for_reference(name), default: None })?
                .value
                .into();
        }
    }
    // The host gives a plugin's server this one, and the copy is no plugin's.
    if let Some(plugin) = server.owner.plugin() {
        entry["env"][desktop::PLUGIN_ROOT] = plugin.folder.clone().into();
    }
    entry["args"] = arguments.into();
    Ok(entry)
}
