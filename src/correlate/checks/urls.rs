//! A URL that cannot lead to what its writer meant.

use super::recast;
use crate::base::text::pattern;
use crate::config::runner::{Runner, WordKind};
use crate::config::{Address, Change, Field, Part, Server, UrlInField};
use crate::correlate::problem::{Problem, Severity};
use crate::rules::causes::{Cause, Detail, Situation};
use crate::rules::hosts::CommandLine;

const DOCKER_HOST: &str = "host.docker.internal";

/// `postgres://app:p#ss@db`
pub fn cut_password(server: &Server) -> Option<Problem> {
    let field = server.fields.iter().find(|field| field.has_cut_password && server.starts())?;
    let problem =
        Problem::in_fields(Situation::PasswordNotEncoded, Severity::Warning, server, &[field]);
    Some(problem.with_remedy(Some(Change::EncodePassword(field.part.clone()))))
}

/// `"args": ["mcp-remote", "example.com/mcp"]`
pub fn bridge_without_scheme(server: &Server) -> Option<Problem> {
    pattern!(BARE = r"^(?:localhost|[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::[0-9]+)?(?:/|$)");
    let has_url = server
        .fields
        .iter()
        .any(|field| matches!(field.part, Part::Argument(_)) && field.url().is_some());
    let (field, _) = server
        .words()
        .find(|(field, kind)| *kind == WordKind::Value && BARE.is_match(&field.value))
        .filter(|_| CommandLine::of(server).is_bridge() && !has_url)?;
    let address = Address::parse(&field.value)?;
    let scheme = if address.is_loopback() { "http" } else { "https" };
    let problem =
        Problem::in_fields(Situation::BridgeUrlWithoutScheme, Severity::Warning, server, &[field]);
    let is_plain = field.value.matches(&address.host).count() == 1;
    Some(problem.with_remedy(is_plain.then(|| {
        Change::Replace(
            field.part.clone(),
            address.host.clone(),
            format!("{scheme}://{}", address.host),
        )
    })))
}

/// `"type": "sse"` with an address that ends in `/mcp`. Some servers do speak sse there.
pub fn sse_at_mcp(server: &Server) -> Option<Problem> {
    let url =
        server.field(&Part::Url).filter(|url| url.value.trim_end_matches('/').ends_with("/mcp"))?;
    (server.starts() && server.transport()? == "sse")
        .then(|| Problem::in_fields(Situation::SseTypeAtMcpUrl, Severity::Note, server, &[url]))
}

/// The logged problem as the mistake in a URL that explains it, if there is one.
pub fn explained(server: &Server, problem: &Problem) -> Option<Problem> {
    [at_sign_in_password, wrong_side_of_docker, password]
        .into_iter()
        .find_map(|check| check(server, problem))
}

fn urls(server: &Server) -> impl Iterator<Item = (&Field, UrlInField<'_>)> {
    server.fields.iter().filter_map(|field| Some((field, field.url()?)))
}

/// Some parsers end a login at its first `@`, and take the rest of the password for the host.
fn at_sign_in_password(server: &Server, problem: &Problem) -> Option<Problem> {
    let is_quoted = |password: &str| {
        password.split('@').skip(1).any(|piece| {
            !piece.is_empty()
                && problem.evidence.quotes.iter().any(|line| line.text.contains(piece))
        })
    };
    let (field, _) = urls(server)
        .find(|(_, url)| url.password().is_some_and(is_quoted))
        .filter(|_| problem.cause() == Cause::Unreachable)?;
    Some(
        recast(problem, Situation::PasswordNotEncoded)
            .with_remedy(Some(Change::EncodePassword(field.part.clone()))),
    )
}

/// An address from the instructions for Docker in an entry without it, or the other way round.
fn wrong_side_of_docker(server: &Server, problem: &Problem) -> Option<Problem> {
    let in_container = server.runner() == Some(Runner::Docker);
    let is_quoted =
        |words: &str| problem.evidence.quotes.iter().any(|line| line.text.contains(words));
    (problem.cause() == Cause::Unreachable || problem.cause() == Cause::CallFailed).then_some(())?;
    if in_container {
        let is_refused_here = problem
            .detail(Detail::Address)
            .and_then(Address::parse)
            .is_some_and(|it| it.is_loopback());
        let has_own_network = !server.endpoint().iter().any(|word| word.starts_with("--net"));
        return (is_refused_here && has_own_network)
            .then(|| recast(problem, Situation::LocalhostInContainer));
    }
    let field = server
        .fields
        .iter()
        .find(|field| field.value.contains(DOCKER_HOST))
        .filter(|_| is_quoted(DOCKER_HOST) && !server.runs_elsewhere())?;
    let change =
        Change::Replace(field.part.clone(), DOCKER_HOST.to_owned(), "localhost".to_owned());
    Some(recast(problem, Situation::DockerHostOutsideDocker).with_remedy(Some(change)))
}

/// A server whose entry has no other credential than a URL, and whose password is missing or refused.
fn password(server: &Server, problem: &Problem) -> Option<Problem> {
    // A database's "Authentication required" reads like a sign-in, of which it has none.
    let asks_for_login = problem.cause() == Cause::OauthRequired
        && urls(server).any(|(_, url)| url.lacks_password());
    let is_about_it = (asks_for_login
        || matches!(problem.cause(), Cause::CredentialMissing | Cause::AuthRejected))
        && problem.variables.is_empty();
    let mut logins =
        urls(server).filter(|(_, url)| url.lacks_password() || url.password().is_some());
    let (field, url) = logins.next().filter(|_| is_about_it && logins.next().is_none())?;
    server
        .fields
        .iter()
        .all(|other| !other.is_credential || other.part == field.part)
        .then_some(())?;
    let situation = if url.lacks_password() {
        Situation::UrlLacksPassword
    } else {
        Situation::UrlPasswordRefused
    };
    Some(recast(problem, situation).with_remedy(Some(Change::SupplyPassword(field.part.clone()))))
}
