//! HTTP as the host speaks it. A server's configured headers go to its own origin, and no other.

use std::io::{ErrorKind, Read};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::request::Builder;
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Body, Error, Proxy};
use url::{Position, Url};

use super::link::NoReply;
use crate::collect::Caveat;
use crate::config::Part;
use crate::rules::causes::Cause;
use crate::rules::hosts::{LaunchPlan, proxy_for};
use crate::scan::condensed;

const CLIENT_CERTIFICATE: &str = "CLAUDE_CODE_CLIENT_CERT";

const REDIRECTS: usize = 5;
const REFUSAL_BYTES: u64 = 8 * 1024;

pub type Headers = Vec<(String, String)>;

/// An answer whose status is no success.
pub struct Refusal {
    pub status: StatusCode,
    pub challenge: String,
    pub body: String,
}

impl Refusal {
    pub fn of(response: Response<Body>) -> Refusal {
        let (status, challenge) = (response.status(), header(&response, "www-authenticate"));
        let mut body = Vec::new();
        let _ = response.into_body().into_reader().take(REFUSAL_BYTES).read_to_end(&mut body);
        Refusal { status, challenge, body: String::from_utf8_lossy(&body).into_owned() }
    }

    pub fn words(&self) -> String {
        condensed(&format!("HTTP {} {} {}", self.status, self.body, self.challenge)).into_owned()
    }
}

/// Several lines of one header are joined by commas.
pub fn header(response: &Response<Body>, name: &str) -> String {
    let values = response.headers().get_all(name).iter().filter_map(|value| value.to_str().ok());
    Vec::from_iter(values).join(", ")
}

/// A text as MCP puts it into a header: in Base64, unless it is plain ASCII.
pub fn header_value(text: &str) -> String {
    let is_plain = text.trim() == text
        && text.chars().all(|c| matches!(c, ' '..='~'))
        && !text.starts_with("=?base64?");
    if is_plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}

#[derive(Clone)]
pub struct Client {
    plan: LaunchPlan,
    /// Absent for a stream that must last for every step.
    pub timeout: Option<Duration>,
}

impl Client {
    pub fn new(plan: &LaunchPlan, timeout: Duration) -> Client {
        Client { plan: plan.clone(), timeout: Some(timeout) }
    }

    pub fn url(&self) -> &str {
        self.plan.url().unwrap_or_default()
    }

    pub fn proxy(&self, url: &str) -> Option<&str> {
        proxy_for(url, |name| self.plan.variable(name)).map(|(_, proxy)| proxy)
    }

    /// A request to the MCP server itself.
    pub fn to_server(
        &self,
        method: Method,
        url: &str,
        more: Headers,
        body: &str,
    ) -> Result<Response<Body>, NoReply> {
        let configured = self.plan.values.iter().filter_map(|(part, value)| match part {
            Part::Header(name) => Some((name.clone(), value.clone())),
            _ => None,
        });
        let configured: Headers = configured.collect();
        let is_free = |(name, _): &&(String, String)| {
            !more.iter().any(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        self.follow(url, method == Method::GET, |url| {
            if !configured.is_empty() && origin(url) != origin(self.url()) {
                return Err(NoReply::Unknown(Caveat::Redirected(url.to_owned())));
            }
            self.request(method.clone(), url, configured.iter().filter(is_free).chain(&more), body)
        })
    }

    /// A request for public metadata, with none of the configured headers.
    pub fn get(&self, url: &str) -> Result<Response<Body>, NoReply> {
        let accept = [("Accept".to_owned(), "application/json".to_owned())];
        self.follow(url, true, |url| self.request(Method::GET, url, accept.iter(), ""))
    }

    fn follow(
        &self,
        url: &str,
        is_get: bool,
        ask: impl Fn(&str) -> Result<Response<Body>, NoReply>,
    ) -> Result<Response<Body>, NoReply> {
        let mut url = url.to_owned();
        for _ in 0..=REDIRECTS {
            let response = ask(&url)?;
            let location = header(&response, "location");
            if !response.status().is_redirection() || location.is_empty() {
                return Ok(response);
            }
            url = resolve(&url, &location);
            // Any other redirect turns a POST into a GET.
            if !is_get && ![307, 308].contains(&response.status().as_u16()) {
                return Err(NoReply::Unknown(Caveat::Redirected(url)));
            }
        }
        Err(NoReply::Failed("The address redirects without end".to_owned()))
    }

    fn request<'a>(
        &self,
        method: Method,
        url: &str,
        headers: impl Iterator<Item = &'a (String, String)>,
        body: &str,
    ) -> Result<Response<Body>, NoReply> {
        let request = headers.fold(self.addressed(url).method(method), |request, (name, value)| {
            request.header(name, value)
        });
        let send = || match body {
            "" => self.agent(url)?.run(request.body(())?),
            _ => self.agent(url)?.run(request.body(body)?),
        };
        send().map_err(|error| {
            // A server that misses a client's certificate may reset the connection before its alert arrives.
            let was_cut_off = url.starts_with("https:") && is_cut_off(&error);
            match (in_words(error), self.own_tls_setting()) {
                (NoReply::Certain(Cause::TlsFailure, _), Some(name)) => {
                    NoReply::Unknown(Caveat::TlsSetting(name))
                }
                (_, Some(CLIENT_CERTIFICATE)) if was_cut_off => {
                    NoReply::Unknown(Caveat::TlsSetting(CLIENT_CERTIFICATE))
                }
                (reason, _) => reason,
            }
        })
    }

    /// The host reads a URL as a browser does: it encodes a space, and `*.localhost` is this machine.
    fn addressed(&self, text: &str) -> Builder {
        let Ok(mut url) = Url::parse(text) else { return Request::builder().uri(text) };
        let name = url[Position::BeforeHost..Position::AfterPort].to_owned();
        let is_local_name = url.domain().is_some_and(|domain| domain.ends_with(".localhost"));
        if is_local_name
            && url.scheme() == "http"
            && self.proxy(text).is_none()
            && url.set_host(Some("localhost")).is_ok()
        {
            return Request::builder().uri(url.as_str()).header("Host", name);
        }
        Request::builder().uri(url.as_str())
    }

    /// Returns a variable that changes TLS for Claude Code, and that a probe does not follow.
    fn own_tls_setting(&self) -> Option<&'static str> {
        let is_set =
            |name: &&str| self.plan.variable(name).is_some_and(|value| !["", "1"].contains(&value));
        [CLIENT_CERTIFICATE, "NODE_TLS_REJECT_UNAUTHORIZED", "NODE_EXTRA_CA_CERTS"]
            .into_iter()
            .find(is_set)
    }

    fn agent(&self, url: &str) -> Result<Agent, Error> {
        let has_own_tls = cfg!(any(windows, target_os = "macos"));
        let provider = if has_own_tls { TlsProvider::NativeTls } else { TlsProvider::Rustls };
        let tls = TlsConfig::builder().provider(provider).root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(self.proxy(url).map(Proxy::new).transpose()?)
            .http_status_as_error(false)
            .max_redirects(0)
            .accept_encoding("identity")
            .timeout_global(self.timeout)
            .user_agent(concat!("mcpwhy/", env!("CARGO_PKG_VERSION")));
        Ok(config.build().new_agent())
    }
}

/// A system words its errors in the user's language, so the usual ones go by their kind.
fn in_words(error: Error) -> NoReply {
    let text = error.to_string();
    let is_tls = ["certificate", "tls", "invalidcontenttype"]
        .iter()
        .any(|word| text.to_lowercase().contains(word));
    match error {
        Error::Timeout(_) => NoReply::TimedOut,
        Error::HostNotFound => NoReply::Failed("ENOTFOUND".to_owned()),
        Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
            NoReply::Failed("Connection refused".to_owned())
        }
        Error::Http(_) | Error::BadUri(_) => NoReply::Certain(
            Cause::ConfigInvalid,
            "The URL or a header holds characters that HTTP does not allow".to_owned(),
        ),
        Error::InvalidProxyUrl | Error::ConnectProxyFailed(_) => {
            NoReply::Certain(Cause::ProxyInterferes, text)
        }
        _ if is_tls => NoReply::Certain(Cause::TlsFailure, text),
        _ => NoReply::Failed(text),
    }
}

fn is_cut_off(error: &Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error, Error::Io(error) if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof))
}

/// `https://host:port`, without a login and without the scheme's usual port.
pub fn origin(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin().ascii_serialization())
}

pub fn path(url: &str) -> String {
    Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default()
}

/// Where a link leads from `base`.
pub fn resolve(base: &str, link: &str) -> String {
    Url::parse(base).and_then(|base| base.join(link)).map_or_else(|_| link.to_owned(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_resolved_against_its_base() {
        for (link, url) in [
            ("/m?id=1", "https://a.example/m?id=1"),
            ("?id=1", "https://a.example/x/sse?id=1"),
            ("./m", "https://a.example/x/m"),
            ("../m", "https://a.example/m"),
            ("//b.example/m", "https://b.example/m"),
            ("http://b.example/", "http://b.example/"),
        ] {
            assert_eq!(resolve("https://A.example:443/x/sse?key=1", link), url);
        }
    }
}
