//! Who else would see a secret that is written into a file.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::files;
use crate::base::paths::real;
use crate::base::text;
use crate::config::secrecy::{self, Secret, looks_secret};
use crate::correlate::Consent;

/// What the user must agree to before a secret goes into the file. Nothing for a private one, or
/// one that is not there yet, since that is made private.
pub fn consent_for_secret(file: &Path) -> Option<Consent> {
    let target = Some(real(&files::behind_links(file))).filter(|target| target.exists())?;
    if target.ancestors().skip(1).any(|folder| tracks(folder, &target)) {
        Some(Consent::SecretInTrackedFile(file.to_owned()))
    } else {
        is_readable_by_others(&target).then(|| Consent::SecretInOpenFile(file.to_owned()))
    }
}

/// Whether `folder` is the root of a repository whose index lists `file`. Git is not run, since a
/// repository's own settings can make it start programs.
fn tracks(folder: &Path, file: &Path) -> bool {
    let Some(index) = git_folder(folder).and_then(|git| std::fs::read(git.join("index")).ok())
    else {
        return false;
    };
    let relative = file.strip_prefix(folder).unwrap_or(file).to_string_lossy().replace('\\', "/");
    let holds = |needle: &[u8]| memchr::memmem::find(&index, needle).is_some();
    // Version 4 shortens the paths, and a split index keeps them elsewhere. Either may list the file.
    let hides_paths = index.get(7) == Some(&4) || holds(b"link\0\0");
    hides_paths || holds(format!("{relative}\0").as_bytes())
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if !git.is_file() {
        return Some(git);
    }
    Some(root.join(std::fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim()))
}

#[cfg(unix)]
fn is_readable_by_others(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const READ: u32 = 0o4;
    const ENTER: u32 = 0o1;
    let grants = |path: &Path, right: u32| {
        path.metadata().is_ok_and(|data| {
            // Many systems give each user a group of their own, under the user's number.
            let has_shared_group = data.gid() != data.uid();
            data.mode() & right != 0 || (has_shared_group && data.mode() & (right << 3) != 0)
        })
    };
    grants(file, READ) && file.ancestors().skip(1).all(|folder| grants(folder, ENTER))
}

/// Windows keeps a user's profile private, and no secret is written outside it.
#[cfg(not(unix))]
fn is_readable_by_others(_: &Path) -> bool {
    false
}

/// Whether the `new` text of a config holds a secret that the `old` one does not.
pub fn has_new_secret(old: &str, new: &str) -> bool {
    // A repair of form leaves the count as it was. That the old text holds the value at all proves
    // nothing, since a password such as `postgres` is also a word.
    let is_only_rewritten = |value: &str| occurrences(old, value) >= occurrences(new, value).max(1);
    let known =
        LazyCell::new(|| BTreeSet::from_iter(secrecy::secrets(old).into_iter().map(|it| it.value)));
    let [_, changed] = text::differing_lines(old, new);
    secrecy::secrets_within(new, changed).iter().any(|Secret { value, is_credential, .. }| {
        (*is_credential || looks_secret(value))
            && !known.contains(value)
            && !is_only_rewritten(value)
    })
}

/// How often a text holds a value, as it is or with JSON's escapes. A word of a placeholder such as
/// `your_postgres_password` does not count.
fn occurrences(text: &str, value: &str) -> usize {
    let is_real = |&(at, _): &(usize, &str)| {
        let start = text[..at].rfind('"').map_or(0, |quote| quote + 1);
        !secrecy::holds_blank(text[start..].split('"').next().unwrap_or_default())
    };
    let count = |form: &str| text.match_indices(form).filter(is_real).count();
    count(value).max(count(Value::from(value).to_string().trim_matches('"')))
}

#[cfg(test)]
mod tests {
    use super::has_new_secret;

    #[test]
    fn a_short_secret_that_only_gets_its_quotes_is_not_new() {
        let config = |value: &str| {
            format!(r#"{{"mcpServers": {{"a": {{"env": {{"X_PASSWORD": {value}}}}}}}}}"#)
        };
        for old in ["12345678", "“12345678”", r#""\u201c12345678\u201d""#] {
            assert!(!has_new_secret(&config(old), &config("\"12345678\"")), "{old}");
        }
    }

    #[test]
    fn a_password_is_new_although_the_file_holds_it_as_a_word() {
        let config = |password: &str, key: &str| {
            format!(
                "{{\"mcpServers\": {{\"postgres\": {{\n\"{key}\": {{\"DB_PASSWORD\": \"{password}\"}}\n}}}}}}"
            )
        };
        for blank in ["", "your_postgres_password", "<your postgres password>"] {
            assert!(has_new_secret(&config(blank, "env"), &config("postgres", "env")), "{blank}");
        }
        assert!(!has_new_secret(&config("postgres", "environment"), &config("postgres", "env")));
    }
}
