//! Which proxy Claude Code sends a request through. Loopback is no exception.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::config::Address;

/// The variable that applies to a URL, and its value.
pub fn proxy_for<'a>(
    url: &str,
    variable: impl Fn(&str) -> Option<&'a str>,
) -> Option<(&'static str, &'a str)> {
    let either_case = |name: &str| {
        variable(&name.to_ascii_lowercase()).or(variable(name)).filter(|value| !value.is_empty())
    };
    let address = Address::parse(url)?;
    // The variable of the URL's own scheme comes first, and any other stands in for it.
    let own = if url.starts_with("https:") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let name = [own, "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"]
        .into_iter()
        .find(|name| either_case(name).is_some())?;
    let mut exceptions = either_case("NO_PROXY").unwrap_or_default().split([',', ' ']);
    (!exceptions.any(|item| covers(item, &address))).then_some((name, either_case(name)?))
}

fn covers(item: &str, address: &Address) -> bool {
    let is_under = |domain: &Address| {
        (address.host == domain.host || address.host.ends_with(&format!(".{}", domain.host)))
            && domain.port.is_none_or(|port| address.port == Some(port))
    };
    if let Ok(range) = item.parse::<IpNet>() {
        return address
            .host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|ip| range.contains(&ip));
    }
    item == "*"
        || Address::parse(item.trim_start_matches(['*', '.'])).is_some_and(|it| is_under(&it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_covers_its_domain_and_its_port_only() {
        let is_proxied = |url, exceptions: &'static str| {
            let variable = |name: &str| match name {
                "HTTP_PROXY" => Some("http://proxy"),
                "NO_PROXY" => Some(exceptions),
                _ => None,
            };
            proxy_for(url, variable).is_some()
        };
        assert!(is_proxied("http://127.0.0.1:1/mcp", "localhost"));
        assert!(is_proxied("http://localhost:1/mcp", "localhost:2"));
        assert!(!is_proxied("http://a.example.com/mcp", "x, .example.com"));
        assert!(is_proxied("https://example.com/mcp", ""));
        assert!(!is_proxied("http://127.0.0.1:1/mcp", "127.0.0.0/8"));
        assert!(is_proxied("http://10.0.0.1/mcp", "127.0.0.0/8"));
    }
}
