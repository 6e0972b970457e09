//! Reads a server's OAuth metadata in the order that Claude Code does. It registers nothing.

use serde_json::Value;

use super::http::{self, Client};
use super::link::NoReply;
use crate::base::text::pattern;
use crate::config::Json;

const METADATA_BYTES: u64 = 64 * 1024;

pub enum SignIn {
    Sound,
    /// With the step that fails.
    Broken(String),
    /// Nothing speaks of OAuth, so the server wants a key.
    NotOffered,
}

/// `challenge` is the refusal's `WWW-Authenticate`.
/// `settings` is the entry's `oauth` object.
pub fn discover(client: &Client, challenge: &str, settings: Option<Json>) -> SignIn {
    let setting = |key| settings.and_then(|settings| settings.text(key));
    let has_client_id = setting("clientId").is_some();
    let outcome = match setting("authServerMetadataUrl") {
        Some(place) => judge_issuer(client, vec![place.clone()], has_client_id)
            .and_then(|found| found.ok_or_else(|| not_found(&place))),
        None => follow(client, challenge, has_client_id),
    };
    outcome.unwrap_or_else(SignIn::Broken)
}

/// Returns `None` if no place has the issuer's metadata.
fn judge_issuer(
    client: &Client,
    places: Vec<String>,
    has_client_id: bool,
) -> Result<Option<SignIn>, String> {
    let metadata = first_found(client, places)?;
    metadata.map(|it| check_issuer(&it, has_client_id).map(|()| SignIn::Sound)).transpose()
}

fn not_found(issuer: &str) -> String {
    format!("HTTP 404 trying to load OAuth metadata of the authorization server {issuer}")
}

fn follow(client: &Client, challenge: &str, has_client_id: bool) -> Result<SignIn, String> {
    pattern!(NAMED = r#"resource_metadata="?([^", ]+)"#);
    let (origin, path) = split(client.url());
    // Claude Code reads no further once the first challenge is Basic.
    let named = NAMED
        .captures(challenge)
        .filter(|_| !challenge.starts_with("Basic"))
        .map(|found| vec![found[1].to_owned()]);
    let speaks_of_oauth = named.is_some();
    let usual = format!("{origin}/.well-known/oauth-protected-resource");
    let resource =
        first_found(client, named.unwrap_or_else(|| vec![format!("{usual}{path}"), usual]))?;
    if let Some(named) = resource.as_ref().and_then(|metadata| metadata["resource"].as_str())
        && !covers(named, client.url())
    {
        let expected = format!("{origin}{}", http::path(client.url()));
        return Err(format!("Protected resource {named} does not match expected {expected}"));
    }
    let issuer =
        resource.as_ref().and_then(|metadata| metadata["authorization_servers"][0].as_str());
    let issuer = issuer.unwrap_or(&origin);
    match judge_issuer(client, places_of_issuer(issuer), has_client_id)? {
        Some(sign_in) => Ok(sign_in),
        None if resource.is_none() && !speaks_of_oauth => Ok(SignIn::NotOffered),
        None => Err(not_found(issuer)),
    }
}

/// The origin, and the path without a slash at its end.
fn split(url: &str) -> (String, String) {
    (http::origin(url).unwrap_or_default(), http::path(url).trim_end_matches('/').to_owned())
}

/// Whether a resource is the server's address, or lies above it. A slash too many is a mismatch.
fn covers(resource: &str, url: &str) -> bool {
    let (above, own) = (http::path(resource), http::path(url));
    let is_above = own
        .strip_prefix(&above)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || above.ends_with('/'));
    http::origin(resource) == http::origin(url) && is_above
}

fn places_of_issuer(issuer: &str) -> Vec<String> {
    let (origin, path) = split(issuer);
    vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ]
}

/// A 4xx or a 502 leads to the next place. Any other failure ends the search, as it does for the host.
fn first_found(client: &Client, mut places: Vec<String>) -> Result<Option<Value>, String> {
    places.dedup();
    for place in places {
        let failed = |how: &str| format!("{how} trying to load OAuth metadata from {place}");
        let mut response = client.get(&place).map_err(|reason| match reason {
            NoReply::Failed(words) | NoReply::Certain(_, words) => failed(&words),
            _ => failed("No answer"),
        })?;
        match response.status() {
            status if status.is_client_error() || status == 502 => continue,
            status if !status.is_success() => {
                return Err(failed(&format!("HTTP {}", status.as_u16())));
            }
            _ => {}
        }
        let body = response.body_mut().with_config().limit(METADATA_BYTES).reader();
        return serde_json::from_reader(body).map(Some).map_err(|_| failed("No JSON"));
    }
    Ok(None)
}

fn check_issuer(metadata: &Value, has_client_id: bool) -> Result<(), String> {
    let required = ["authorization_endpoint", "token_endpoint", "response_types_supported"];
    if let Some(key) = required.iter().find(|key| metadata[key].is_null()) {
        return Err(format!("The authorization server's metadata has no {key}"));
    }
    let can_register = metadata["registration_endpoint"].is_string()
        || metadata["client_id_metadata_document_supported"] == true;
    if !can_register && !has_client_id {
        return Err(
            "Incompatible auth server: does not support dynamic client registration".to_owned()
        );
    }
    match metadata["code_challenge_methods_supported"].as_array() {
        Some(methods) if !methods.contains(&"S256".into()) => {
            Err("The authorization server does not support code challenge method S256".to_owned())
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_the_addresses_under_it() {
        let is_covered = |resource| covers(resource, "https://a.example/v1/mcp?key=1");
        assert!(
            ["https://a.example", "https://a.example/v1", "https://a.example/v1/mcp"]
                .into_iter()
                .all(is_covered)
        );
        assert!(
            !["https://a.example/v1/mcp/", "https://a.example/v", "http://a.example"]
                .into_iter()
                .any(is_covered)
        );
    }
}
