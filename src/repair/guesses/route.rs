//! An address whose machine answers, but not as an MCP server at that path. The host and the port never
//! change, so a key goes nowhere new.

use super::Guess;
use crate::base::text::{self, pattern};
use crate::config::{Address, Change, Field, Part, Server, is_url, remedy};
use crate::correlate::problem::Problem;
use crate::rules::causes::Cause;

pub(super) fn on_same_origin(server: &Server, problem: &Problem) -> Vec<Guess> {
    let is_address = |field: &&Field| {
        matches!(field.part, Part::Url | Part::Argument(_)) && is_url(&field.value)
    };
    let is_servers_own =
        server.is_remote() || server.endpoint().iter().any(|word| word.contains("mcp-remote"));
    let Some(field) = server
        .fields
        .iter()
        .find(is_address)
        .filter(|_| problem.is_about_a_route() && is_servers_own)
    else {
        return Vec::new();
    };
    let guess = |url: String| {
        let kind = remedy::likely_type(&url);
        let retype = (server.is_remote() && server.transport().as_deref() != Some(kind))
            .then(|| Change::set_key("type", kind));
        Guess::safe(Vec::from_iter(
            [Change::set(field.part.clone(), url)].into_iter().chain(retype),
        ))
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

fn usual_routes(url: &str) -> Vec<String> {
    pattern!(PARTS = r"^(https?://[^/?#$]+)(/[^?#]*?)??(?:/mcp|/sse)?/*(\?.*)?$");
    let Some(parts) = PARTS.captures(url) else { return Vec::new() };
    let [origin, path, query] =
        [1, 2, 3].map(|index| parts.get(index).map_or("", |part| part.as_str()));
    let routes = [path.trim_end_matches('/'), ""]
        .into_iter()
        .flat_map(|path| ["mcp", "sse"].map(|end| format!("{origin}{path}/{end}{query}")));
    text::distinct(routes.filter(|route| route != url))
}

#[cfg(test)]
mod tests {
    use super::usual_routes;

    #[test]
    fn every_route_stays_on_its_origin() {
        assert_eq!(usual_routes("http://a:1"), ["http://a:1/mcp", "http://a:1/sse"]);
        assert_eq!(
            usual_routes("https://a/v1/sse?k=1"),
            ["https://a/v1/mcp?k=1", "https://a/mcp?k=1", "https://a/sse?k=1"]
        );
        assert!(usual_routes("https://${HOST}/x").is_empty());
    }
}
