//! The names and folders that a suggested command needs. A command is offered only where all of its are known.

use super::Problem;
use crate::base::text::pattern;
use crate::config::runner::{Runner, WordKind};
use crate::config::secrecy::mask_value;
use crate::config::{Part, Server};
use crate::correlate::join::Subject;
use crate::rules::causes::{Cause, Detail};

pub fn for_commands(
    problem: &Problem,
    subject: &Subject,
) -> impl Iterator<Item = (Detail, String)> {
    let server = subject.definition;
    let logged_name = || subject.server_logs.iter().find_map(|(key, _)| key.logged_name());
    let url = server
        .and_then(|it| it.field(&Part::Url))
        .filter(|url| url.references.is_empty() && mask_value(&url.value, url.role) == url.value);
    let (folder, venv) =
        virtual_environment(server).filter(|_| problem.cause() == Cause::CommandNotFound).unzip();
    let all = [
        (Detail::ServerName, server.map(Server::key).or_else(logged_name)),
        (Detail::PluginId, server.and_then(|it| it.owner.plugin()?.id.clone())),
        (Detail::Endpoint, url.map(|url| url.value.clone())),
        (Detail::OwnPackage, server.and_then(own_package)),
        (Detail::LocalImage, local_image(problem, server)),
        (
            Detail::Folder,
            folder.or_else(|| {
                built_project(
                    problem.detail(Detail::Path).or_else(|| word(server?, WordKind::Script))?,
                )
            }),
        ),
        (Detail::Venv, venv),
    ];
    all.into_iter().filter_map(|(detail, text)| Some((detail, text?)))
}

fn word(server: &Server, wanted: WordKind) -> Option<&str> {
    server.words().filter(|(_, kind)| *kind == wanted).last().map(|(field, _)| &*field.value)
}

fn own_package(server: &Server) -> Option<String> {
    pattern!(PUBLISHED = r"^(?:@[a-z0-9._-]+/)?[A-Za-z0-9._-]+$");
    Some(without_version(word(server, WordKind::Package)?).to_owned())
        .filter(|it| PUBLISHED.is_match(it))
}

fn local_image(problem: &Problem, server: Option<&Server>) -> Option<String> {
    let is_docker =
        server.map_or(problem.quotes_word("docker"), |it| it.runner() == Some(Runner::Docker));
    let image = problem.detail(Detail::Package).or_else(|| word(server?, WordKind::Image))?;
    (is_docker && !image.contains('/')).then(|| image.to_owned())
}

/// `/srv/acme` for `/srv/acme/dist/index.js`.
fn built_project(script: &str) -> Option<String> {
    pattern!(BUILT = r"^((?:/|[A-Za-z]:[/\\]).*)[/\\](?:dist|build|out|lib)[/\\].*\.[cm]?js$");
    Some(BUILT.captures(script)?[1].to_owned())
        .filter(|folder| !folder.contains("node_modules") && !folder.contains('$'))
}

/// The folder above the virtual environment that holds the command, and that environment's name.
fn virtual_environment(server: Option<&Server>) -> Option<(String, String)> {
    pattern!(IN_VENV = r"^(.+)[/\\](\.?venv|env)[/\\](?:bin|Scripts)[/\\][^/\\]+$");
    let found = IN_VENV.captures(&server?.field(&Part::Command)?.value)?;
    Some((found[1].to_owned(), found[2].to_owned()))
}

pub(super) fn without_version(package: &str) -> &str {
    let start = package.char_indices().skip(1).find(|(_, c)| "@=<>".contains(*c));
    &package[..start.map_or(package.len(), |(at, _)| at)]
}
