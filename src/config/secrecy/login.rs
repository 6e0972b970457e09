//! The user and the password in a URL.

use std::ops::Range;

use crate::base::text::pattern;

/// Finds each `user:password` before a host. People leave any character in a password unescaped, so the
/// login runs to the last `@`.
pub fn logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    pattern!(
        LOGIN = r#"(?x)
        :// ( [^/:\x20"']* : [^\x20]+ | [^/\x20]+ ) @
        | (?: ^ | [=\x20"'] ) ( [A-Za-z0-9_.-]+ [:/] [^\x20/] [^\x20]* ) @
          (?: tcp\( | unix\( | // | localhost | [0-9]+ (?: \.[0-9]+ ){3} | [a-z][a-z0-9-]* (?: \.[a-z] | :[0-9]{2,5} (?: [/:] | $ ) ) )"#
    );
    // `registry:4873/@scope/name` is a port and a package.
    pattern!(PORT_AND_PATH = r"^[A-Za-z0-9.-]+:[0-9]{2,5}/(?:[a-z0-9_.-]+/)*$");
    let found = text.contains('@').then(|| LOGIN.captures_iter(text)).into_iter().flatten();
    let logins = found.filter_map(|hit| hit.get(1).or(hit.get(2)));
    logins.filter(|login| !PORT_AND_PATH.is_match(login.as_str())).map(|login| login.range())
}
