//! What a name says about the value that it holds.

const CREDENTIAL_WORDS: &[&str] = &[
    "token",
    "key",
    "apikey",
    "secret",
    "password",
    "passwd",
    "pass",
    "passphrase",
    "pwd",
    "pw",
    "pat",
    "auth",
    "authorization",
    "credential",
    "credentials",
    "creds",
    "bearer",
    "jwt",
    "cookie",
    "pin",
    "dsn",
    "signature",
    "mnemonic",
    "jsessionid",
    "sig",
    "psk",
    "totp",
];

const CREDENTIAL_ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "pass",
    "pwd",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "authkey",
    "licensekey",
];

/// Ordinary words that end as a credential's name does.
const LOOKALIKES: &[&str] =
    &["bypass", "compass", "surpass", "trespass", "overpass", "multipass", "oldpwd", "askpass"];
/// Plurals that mark credentials. `tokens` and `keys` count only after a word such as `api`: `MAX_TOKENS`
/// is a number, and `API_KEYS` a list of credentials.
const PLURALS: &[&str] = &["secrets", "passwords", "cookies", "apikeys"];

/// Flags that take `USER:PASSWORD`, as well as a bare user or Docker's `1000:1000`.
const LOGIN_FLAGS: &[&str] = &["-u", "--user", "--proxy-user", "--login", "--basic", "--account"];

pub fn is_credential(name: &str) -> bool {
    let words = split_name(name);
    let is_marker = |word: &String| {
        CREDENTIAL_WORDS.contains(&word.as_str())
            || PLURALS.contains(&word.as_str())
            || (CREDENTIAL_ENDINGS.iter().any(|end| word.ends_with(end))
                && !LOOKALIKES.iter().any(|end| word.ends_with(end)))
    };
    let is_list = |pair: &[String]| {
        matches!(&*pair[0], "api" | "access" | "bearer") && matches!(&*pair[1], "keys" | "tokens")
    };
    name != "PWD" && (words.iter().any(is_marker) || words.windows(2).any(is_list))
}

/// Whether `name` is that of a password. A person chooses one, so its value may be ordinary words.
pub fn is_password(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["password", "passwd", "passphrase", "pass", "pwd", "mnemonic"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Whether a credential may follow this name or flag.
pub fn may_mark_credential(name: &str) -> bool {
    matches!(name, "PWD" | "-p" | "-P" | "-k") || LOGIN_FLAGS.contains(&name) || is_credential(name)
}

/// Whether `value`, after this name or flag, is a credential.
pub fn marks_credential(name: &str, value: &str) -> bool {
    // Short flags have harmless uses too: `npx -p PACKAGE`, `docker run -p PORT`, `mkdir -p DIR`.
    crate::base::text::pattern!(
        NO_SECRET =
            r"^(?:[-/]|[0-9]{1,5}$|[0-9]+(?:[.:][0-9]+)+$|@[a-z0-9-]+/|[a-z-]*mcp[a-z-]*(?:@|$))"
    );
    crate::base::text::pattern!(USER_AND_GROUP = r"^[0-9]{1,5}:[0-9]{1,5}$");
    crate::base::text::pattern!(NAME = r"^[A-Za-z_-][A-Za-z0-9_.-]*$");
    const PLACES: [&str; 8] = ["file", "path", "env", "url", "mode", "type", "server", "timeout"];
    match name {
        // `PWD` is the working folder in a shell, but the password in an ODBC connection string.
        "PWD" => !value.starts_with(['/', '$']) && !value.contains(":\\") && !value.contains(":/"),
        "-p" | "-P" | "-k" => !NO_SECRET.is_match(value),
        _ if LOGIN_FLAGS.contains(&name) => {
            let is_login = |(_, rest): (&str, &str)| !rest.starts_with(['/', '\\']);
            value.split_once(':').is_some_and(is_login) && !USER_AND_GROUP.is_match(value)
        }
        _ => {
            let is_place = || PLACES.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
            NAME.is_match(name) && is_credential(name) && !is_place() && !value.starts_with("--")
        }
    }
}

/// Whether a name says that it holds an address.
pub fn is_address(name: &str) -> bool {
    let address =
        ["url", "uri", "host", "hostname", "endpoint", "domain", "server", "port", "instance"];
    split_name(name).iter().any(|word| address.contains(&word.as_str()))
}

/// The lower-case words of a name in snake, kebab or camel case.
fn split_name(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_known_by_a_whole_word() {
        for name in
            ["API_KEY", "x-auth", "clientSecret", "GITHUB_PAT", "user_config.api_key", "PGPASSWORD"]
        {
            assert!(is_credential(name), "{name}");
        }
        for name in ["PATH", "KEYBOARD", "AUTHOR", "MAX_TOKENS", "PWD", "BASE_URL"] {
            assert!(!is_credential(name), "{name}");
        }
    }
}
