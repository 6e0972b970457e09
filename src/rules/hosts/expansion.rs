//! What each reference becomes in each host.

use super::{CommandLine, Environment, Host, claude_code, desktop};
use crate::base::Os;
use crate::config::secrecy::is_credential;
use crate::config::{
    DeclaredOption, Field, Form, Part, Reference, Scope, Server, Shape, references,
};
use crate::rules::causes::Cause;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    Filled,
    /// Filled from a variable or option that cannot be seen from here.
    FilledIfSet,
    /// The host leaves it, and a shell, mcp-remote or `mcpwhy wrap` fills it in.
    FilledLater,
    Default(Shape),
    Empty,
    AsWritten,
    /// The host does not start the server.
    Dropped,
    /// No source says what the host does.
    Unknown,
}

impl Expansion {
    pub fn shape(self) -> Shape {
        match self {
            Expansion::Filled => Shape::Set,
            Expansion::Default(shape) => shape,
            Expansion::Empty => Shape::Empty,
            Expansion::AsWritten => Shape::Placeholder,
            Expansion::FilledIfSet
            | Expansion::FilledLater
            | Expansion::Dropped
            | Expansion::Unknown => Shape::Unknown,
        }
    }
}

/// A reference's expansion, and the cause if that is a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ruling {
    pub expansion: Expansion,
    pub cause: Option<Cause>,
}

fn fine(expansion: Expansion) -> Ruling {
    Ruling { expansion, cause: None }
}

fn fault(expansion: Expansion, cause: Cause) -> Ruling {
    Ruling { expansion, cause: Some(cause) }
}

/// A host, and what is known of the machine that it runs on.
#[derive(Debug, Clone, Copy)]
pub struct HostContext<'a> {
    pub host: Host,
    pub os: Option<Os>,
    pub environment: Option<&'a Environment>,
}

impl HostContext<'_> {
    /// The ruling on every reference of a server.
    pub fn rulings<'s>(&self, server: &'s Server) -> Vec<(&'s Field, &'s Reference, Ruling)> {
        let launch = CommandLine::of(server);
        let all = server
            .fields
            .iter()
            .flat_map(|field| field.references.iter().map(move |each| (field, each)));
        all.map(|(field, reference)| {
            (field, reference, self.rule(server, &launch, field, reference))
        })
        .collect()
    }

    fn rule(
        &self,
        server: &Server,
        launch: &CommandLine,
        field: &Field,
        reference: &Reference,
    ) -> Ruling {
        let ruling = match (self.host, &reference.form) {
            (
                Host::CoworkLocal | Host::CoworkCloud,
                Form::Variable { .. } | Form::Option { .. },
            ) if field.is_remote() => fine(Expansion::Unknown),
            _ if reference.name.starts_with(claude_code::OPTION_VARIABLE)
                && reference.literal.is_none() =>
            {
                fault(Expansion::AsWritten, Cause::EnvNotExpanded)
            }
            (_, Form::Foreign) => fault(Expansion::AsWritten, Cause::PlaceholderSyntax),
            _ if server.owner.scope == Scope::Extension => in_extension(server, field, reference),
            (Host::Desktop, _) if is_path_in_path(field, reference) => fine(Expansion::Filled),
            (Host::Desktop, _) => fault(Expansion::AsWritten, Cause::EnvNotExpanded),
            (_, Form::Option { has_default }) => self.option(server, reference, *has_default),
            (Host::ClaudeCode, Form::Variable { default }) => {
                self.in_claude_code(server, field, &reference.name, default)
            }
            (_, Form::Variable { default }) => self.in_cowork(&reference.name, default),
        };
        if !matches!(ruling.expansion, Expansion::AsWritten | Expansion::Default(_))
            || !launch.fills(server, field, reference)
        {
            return ruling;
        }
        let restricted =
            self.host != Host::ClaudeCode && !desktop::is_system_variable(&reference.name);
        let cannot_inherit = restricted && launch.script_inherits(server, field, &reference.name);
        fine(if cannot_inherit && is_credential(&reference.name) {
            Expansion::Unknown
        } else {
            Expansion::FilledLater
        })
    }

    fn in_cowork(&self, name: &str, default: &Option<String>) -> Ruling {
        if desktop::SESSION_FOLDERS.contains(&name) {
            return match self.host {
                Host::CoworkCloud => fault(Expansion::AsWritten, Cause::SessionDirNotExpanded),
                // A local session has the project folder in its environment. Whether it expands it is unknown.
                _ => fine(if name == "CLAUDE_PLUGIN_DATA" {
                    Expansion::Filled
                } else {
                    Expansion::Unknown
                }),
            };
        }
        let filled = match self.os {
            _ if name == desktop::PLUGIN_ROOT => Some(true),
            Some(os) => desktop::fills_in(name, os),
            None if name == "PATH" => Some(true),
            None => (!desktop::is_system_variable(name)).then_some(false),
        };
        match (filled, default) {
            (Some(true), _) => fine(Expansion::Filled),
            (None, _) => fine(Expansion::Unknown),
            (Some(false), Some(default)) => {
                fault(Expansion::Default(default_shape(default)), Cause::EnvDefaulted)
            }
            (Some(false), None) => fault(Expansion::AsWritten, Cause::EnvNotExpanded),
        }
    }

    fn in_claude_code(
        &self,
        server: &Server,
        field: &Field,
        name: &str,
        default: &Option<String>,
    ) -> Ruling {
        let is_plugin_folder =
            name == desktop::PLUGIN_ROOT || desktop::SESSION_FOLDERS.contains(&name);
        if is_plugin_folder && server.owner.scope == Scope::Plugin && default.is_none() {
            return fine(Expansion::Filled);
        }
        if (field.is_remote() || matches!(field.part, Part::Env(_)))
            && claude_code::withholds(name, field.is_remote())
        {
            return fault(Expansion::Empty, Cause::EnvWithheld);
        }
        let Some(environment) = self.environment else { return fine(Expansion::FilledIfSet) };
        // Header values are expanded a second time.
        let twice = matches!(field.part, Part::Header(_));
        match (environment.get(name), default) {
            (Some(Shape::Empty), _) => fault(Expansion::Empty, Cause::EnvUnset),
            (Some(Shape::Placeholder), _) if twice => fine(Expansion::FilledIfSet),
            (Some(Shape::Placeholder), _) => fault(Expansion::AsWritten, Cause::EnvUnset),
            (Some(_), _) => fine(Expansion::Filled),
            (None, None) => fault(Expansion::AsWritten, Cause::EnvUnset),
            (None, Some(default)) => {
                match references(&format!("{default}}}")).first().filter(|_| twice) {
                    Some(inner) if default.starts_with("${") => {
                        self.in_claude_code(server, field, &inner.name, &None)
                    }
                    _ => fault(Expansion::Default(default_shape(default)), Cause::EnvDefaulted),
                }
            }
        }
    }

    fn option(&self, server: &Server, reference: &Reference, has_default: bool) -> Ruling {
        let declared = server.owner.package.as_ref().and_then(|package| package.options.as_ref());
        let setting = server.setting(reference);
        match (self.host, setting) {
            (Host::CoworkCloud, _) => fault(Expansion::Dropped, Cause::UserConfigUnsupported),
            (Host::CoworkLocal, Some(setting)) if setting.has_default => {
                fine(Expansion::Default(Shape::Set))
            }
            (Host::CoworkLocal, _) => fault(Expansion::Unknown, Cause::UserConfigUnsupported),
            _ if server.owner.scope != Scope::Plugin
                || declared.is_some_and(|options| options.is_empty()) =>
            {
                fault(Expansion::AsWritten, Cause::UserConfigUnset)
            }
            _ if has_default || (declared.is_some() && setting.is_none()) => {
                fault(Expansion::Dropped, Cause::UserConfigUnset)
            }
            (
                _,
                Some(
                    DeclaredOption { is_set: Some(true), .. }
                    | DeclaredOption { has_default: true, .. },
                ),
            ) => fine(Expansion::Filled),
            (_, Some(DeclaredOption { is_set: Some(false), required: true, .. })) => {
                fault(Expansion::Dropped, Cause::UserConfigUnset)
            }
            (_, Some(DeclaredOption { is_set: Some(false), .. })) => fine(Expansion::Empty),
            _ => fine(Expansion::FilledIfSet),
        }
    }
}

fn in_extension(server: &Server, field: &Field, reference: &Reference) -> Ruling {
    let is_whole_argument =
        matches!(field.part, Part::Argument(_)) && reference.span.len() == field.value.len();
    match (&reference.form, server.setting(reference)) {
        (_, Some(DeclaredOption { multiple: true, .. })) if !is_whole_argument => {
            fault(Expansion::AsWritten, Cause::EnvNotExpanded)
        }
        (Form::Option { has_default: false }, Some(_)) => fine(Expansion::FilledIfSet),
        (Form::Option { .. }, _) => fault(Expansion::AsWritten, Cause::UserConfigUnset),
        (Form::Variable { default: None }, _)
            if desktop::EXTENSION_NAMES.contains(&reference.name.as_str()) =>
        {
            fine(Expansion::Filled)
        }
        _ => fault(Expansion::AsWritten, Cause::EnvNotExpanded),
    }
}

/// The one reference that Claude Desktop fills in for its own config.
fn is_path_in_path(field: &Field, reference: &Reference) -> bool {
    field.part.key().is_some_and(|key| key.eq_ignore_ascii_case("PATH"))
        && reference.name.eq_ignore_ascii_case("PATH")
}

/// References do not nest, so one in a default arrives as written.
fn default_shape(default: &str) -> Shape {
    if default.contains("${") { Shape::Placeholder } else { Shape::of(default) }
}
