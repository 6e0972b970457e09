//! An address whose machine answers, but not as an MCP server at that path. The host and the port never
//! change, so a key goes nowhere new.

use super::Guess;
use crate::base::text::{self, pattern};
use crate::config::{Address, Change, Field, Part, Server, is_url, remedy};
use crate::correlate::plan::Consent;
use crate::correlate::problem::Problem;
use crate::rules::causes::Cause;
use crate::rules::hosts::CommandLine;

pub(super) fn on_same_origin(server: &Server, problem: &Problem) -> Vec<Guess> {
    let is_address = |field: &&Field| {
        matches!(field.part, Part::Url | Part::Argument(_)) && is_url(&field.value)
    };
    let is_servers_own = server.is_remote() || CommandLine::of(server).is_bridge();
    let Some(field) = server
        .fields
        .iter()
        .find(is_address)
        .filter(|_| problem.is_about_a_route() && is_servers_own)
    else {
        return Vec::new();
    };
    let guess = |(url, keeps_path): (String, bool)| {
        let kind = remedy::likely_type(&url);
        let retype = (server.is_remote() && server.transport().as_deref() != Some(kind))
            .then(|| Change::set_key("type", kind));
        let changes = [Change::set(field.part.clone(), url)].into_iter().chain(retype).collect();
        Guess { changes, consent: (!keeps_path).then_some(Consent::ShortensPath) }
    };
    usual_routes(&field.value).into_iter().map(guess).collect()
}

/// A server on this machine that speaks plain HTTP. Nothing leaves the machine unencrypted.
pub(super) fn without_tls(server: &Server, problem: &Problem) -> Option<Guess> {
    let url = &server.field(&Part::Url).filter(|_| problem.cause() == Cause::TlsFailure)?.value;
    let rest = url
        .strip_prefix("https://")
        .filter(|_| Address::parse(url).is_some_and(|it| it.is_loopback() && it.port.is_some()))?;
    Some(Guess::safe([Change::set(Part::Url, format!("http://{rest}"))]))
}

/// Each route, and whether it keeps all of the path but a last `/mcp` or `/sse`.
fn usual_routes(url: &str) -> Vec<(String, bool)> {
    pattern!(PARTS = r"^(https?://[^/?#$]+)(/[^?#]*?)??(?:/mcp|/sse)?/*(\?.*)?$");
    let Some(parts) = PARTS.captures(url) else { return Vec::new() };
    let [origin, path, query] =
        [1, 2, 3].map(|index| parts.get(index).map_or("", |part| part.as_str()));
    let own = path.trim_end_matches('/');
    let under = |path: &str| {
        ["mcp", "sse"].map(|end| (format!("{origin}{path}/{end}{query}"), path == own))
    };
    text::distinct([own, ""].into_iter().flat_map(under).filter(|(route, _)| route != url))
}

#[cfg(test)]
mod tests {
    use super::usual_routes;

    #[test]
    fn every_route_stays_on_its_origin_and_a_shorter_path_is_marked() {
        let route = |url: &str, keeps_path| (url.to_owned(), keeps_path);
        assert_eq!(
            usual_routes("http://a:1"),
            [route("http://a:1/mcp", true), route("http://a:1/sse", true)]
        );
        assert_eq!(
            usual_routes("https://a/ro/sse?k=1"),
            [
                route("https://a/ro/mcp?k=1", true),
                route("https://a/mcp?k=1", false),
                route("https://a/sse?k=1", false)
            ]
        );
        assert!(usual_routes("https://${HOST}/x").is_empty());
    }
}
