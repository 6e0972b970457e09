//! A URL in a field, taken apart as its writer meant it. A parser of the standard would cut a
//! password at its first `#`, which is just the mistake to find.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::references;
use super::secrecy::{self, HIDDEN};
use crate::base::text::pattern;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Debug, Clone)]
pub struct UrlInField<'a> {
    text: &'a str,
    scheme: &'a str,
    /// The user and the password, without the `@`. It is empty where there are none.
    login: Range<usize>,
    pub host: &'a str,
}

impl<'a> UrlInField<'a> {
    /// The URL that a value is, or that follows its `--flag=`.
    pub fn find(text: &'a str) -> Option<UrlInField<'a>> {
        pattern!(SCHEME = r"^(?:--[a-z-]+=)?([a-z][a-z0-9+]*)://");
        pattern!(PORT_AND_REST = r"^[^:]*:[0-9]{2,5}[/?]");
        let scheme = SCHEME.captures(text)?;
        let start = scheme.get(0)?.end();
        let is_login = |login: &Range<usize>| {
            login.start == start && !PORT_AND_REST.is_match(&text[login.clone()])
        };
        let login = secrecy::logins(text).next().filter(is_login).unwrap_or(start..start);
        let rest = text[login.end..].strip_prefix('@').unwrap_or(&text[login.end..]);
        Some(UrlInField {
            text,
            scheme: scheme.get(1)?.as_str(),
            login,
            host: rest.split([':', '/', '?', '#']).next()?,
        })
    }

    pub fn password(&self) -> Option<&'a str> {
        Some(self.text[self.login.clone()].split_once(':')?.1)
            .filter(|it| !it.is_empty() && references(it).is_empty())
    }

    /// Whether it leads to a database or the like, and surely has no password.
    pub fn lacks_password(&self) -> bool {
        let login = &self.text[self.login.clone()];
        let is_service =
            !["http", "https", "ws", "wss", "file", "sqlite", "git+https"].contains(&self.scheme);
        is_service
            && !login.trim_end_matches(':').contains(':')
            && !login.contains(HIDDEN)
            && !login.contains('$')
            && !self.text.contains("password=")
    }

    /// Whether the password holds a character at which every parser ends the login.
    pub fn has_cut_password(&self) -> bool {
        self.password().is_some_and(|it| it.contains(['#', '/', '?']) && !secrecy::holds_blank(it))
    }

    /// The whole value with this password, as it was typed, in the URL.
    pub fn with_password(&self, password: &str) -> String {
        let user = self.text[self.login.clone()].split(':').next().unwrap_or_default();
        let rest =
            self.text[self.login.end..].strip_prefix('@').unwrap_or(&self.text[self.login.end..]);
        format!(
            "{}{user}:{}@{rest}",
            &self.text[..self.login.start],
            utf8_percent_encode(password, RESERVED)
        )
    }

    /// The whole value with its password encoded. What was encoded already stays as it is.
    pub fn with_encoded_password(&self) -> Option<String> {
        Some(self.with_password(&percent_decode_str(self.password()?).decode_utf8().ok()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_runs_to_the_last_at_sign() {
        let url = UrlInField::find("--url=postgres://app:p@s#s/1%21@db:5432/shop").unwrap();
        assert!(url.has_cut_password() && url.host == "db");
        assert_eq!(
            url.with_encoded_password().unwrap(),
            "--url=postgres://app:p%40s%23s%2F1%21@db:5432/shop"
        );
    }

    #[test]
    fn a_port_is_no_password() {
        for text in
            ["https://a.example:8443/mcp?mail=a@b.example", "http://localhost:4873/@acme/mcp"]
        {
            assert_eq!(UrlInField::find(text).unwrap().password(), None, "{text}");
        }
    }

    #[test]
    fn a_password_is_added_with_or_without_a_user() {
        for (text, with) in
            [("redis://db/0", "redis://:a%23@db/0"), ("mysql://app@db", "mysql://app:a%23@db")]
        {
            let url = UrlInField::find(text).unwrap();
            assert!(url.lacks_password());
            assert_eq!(url.with_password("a#"), with);
        }
    }
}
