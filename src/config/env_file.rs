//! The env file of `wrap`: `NAME=value` lines. Nothing in a value is expanded or unescaped, so a secret stays as typed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::runner::is_identifier;
use super::secrecy::{Secret, secrets_of_variable};
use crate::base::limits;

pub type Values = BTreeMap<String, String>;

/// No host expands `~`.
pub fn in_home(file: &Path, home: Option<&Path>) -> PathBuf {
    file.strip_prefix("~").ok().zip(home).map_or(file.to_owned(), |(inner, home)| home.join(inner))
}

/// The values of all sound lines, to be masked where a server echoes them.
pub fn secrets(text: &str) -> Vec<Secret> {
    let values = lines(text).filter_map(|line| assignment(line.trim()).ok());
    values.flat_map(|(name, value)| secrets_of_variable(&name, &value)).collect()
}

/// An error names the file and the line, and never their content.
pub fn read(path: &Path) -> Result<Values, String> {
    let fail = |problem: String| format!("the env file {} {problem}", path.display());
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound if Path::new(&format!("{}.txt", path.display())).exists() => {
            fail(
                "does not exist; Notepad saved it with .txt at the end, so rename that file"
                    .to_owned(),
            )
        }
        std::io::ErrorKind::NotFound => fail("does not exist".to_owned()),
        _ => fail(format!("cannot be read: {error}")),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > limits::ENV_FILE_BYTES {
        return Err(fail(format!(
            "is not a regular file of at most {}",
            limits::size(limits::ENV_FILE_BYTES)
        )));
    }
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o066 != 0 {
        let quoted = path.display().to_string().replace('\'', r"'\''");
        return Err(fail(format!("is open to other users; run: chmod 600 '{quoted}'")));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(unreadable)?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|(line, problem)| fail(format!("cannot be used: line {line} {problem}")))
}

/// The lines of a text, whether they end in LF, CR LF or a lone CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn parse(text: &str) -> Result<Values, (usize, &'static str)> {
    let lines = lines(text)
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    lines.map(|(line, number)| assignment(line).map_err(|problem| (number, problem))).collect()
}

fn assignment(line: &str) -> Result<(String, String), &'static str> {
    if line.contains(['\0', '\u{fffd}']) {
        return Err("is not in UTF-8; save the file in that encoding");
    }
    let (name, raw) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')
        .ok_or("is not of the form NAME=value")?;
    let (name, value) = (name.trim(), raw.trim_start());
    if !is_identifier(name) {
        return Err("does not start with a variable's name");
    }
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let ends_line = |(at, _): &(usize, &str)| {
                value[at + 2..].trim_start().chars().next().is_none_or(|next| next == '#')
            };
            &value[1..1 + value[1..]
                .match_indices(quote)
                .find(ends_line)
                .ok_or("has a quote that is not closed")?
                .0]
        }
        Some('“' | '‘' | '„') => return Err("has curly quotes; use straight ones, or none"),
        Some('<') if value.ends_with('>') => {
            return Err("still has a placeholder, or its < and >, around the value");
        }
        _ => raw.split(" #").next().unwrap_or(raw).trim(),
    };
    if value.starts_with("<your ") && value.ends_with('>') {
        return Err("still holds a placeholder; put your own value in its place");
    }
    Ok((name.to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_line_end_will_do() {
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(parse(&["# note", "A=1", "B=2", ""].join(end)).unwrap().len(), 2);
        }
    }

    #[test]
    fn a_value_stays_as_typed() {
        let values =
            parse("# keys\r\nexport A = p$a${B}\\n#1 # note\r\n\r\nB=\"x \"y\" #z\" \r\nC='a=b' # note\nD=").unwrap();
        assert_eq!(Vec::from_iter(values.into_values()), ["p$a${B}\\n#1", "x \"y", "a=b", ""]);
    }

    #[test]
    fn a_bad_line_is_given_by_its_number() {
        for bad in ["just-a-secret", "a b=c", "A=\"open", "A=“x”", "A=<your token>", "A=<s3cret>"]
        {
            assert_eq!(parse(&format!("OK=1\n{bad}")).unwrap_err().0, 2, "{bad}");
        }
    }
}
