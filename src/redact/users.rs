//! User names in paths.

use std::path::Path;

use crate::hosts::claude_code::slug;
use crate::words::pattern;

const USER: &str = "[user]";

#[derive(Debug, Default)]
pub struct Users {
    /// The home folder, as a path and as Claude Code's slug. It need not lie under `Users` or `home`.
    home: Vec<(String, String)>,
}

impl Users {
    pub fn new(home: Option<&Path>) -> Users {
        let forms = |home: &Path| {
            let name = home.file_name()?.to_string_lossy().into_owned();
            let path = home.to_string_lossy().trim_end_matches(['/', '\\']).to_owned();
            let above = path.strip_suffix(&name)?;
            let masked =
                |separator: char| (format!("{path}{separator}"), format!("{above}{USER}{separator}"));
            Some(vec![masked('/'), masked('\\'), (slug(&path), format!("{}user", slug(above)))])
        };
        Users { home: home.filter(|home| home.is_absolute()).and_then(forms).unwrap_or_default() }
    }

    pub fn mask(&self, text: &str) -> String {
        pattern!(
            IN_PATH =
                r#"([/\\](?:[Uu]sers|home)[/\\]+)(?:[^/\\"':,\n]{0,40}[^/\\"':, \n]([/\\])|[^/\\"':, \n]+)"#
        );
        pattern!(IN_SLUG = r"(-(?:Users|home)-)[A-Za-z0-9]+");
        let text = self.home.iter().fold(text.to_owned(), |text, (path, masked)| text.replace(path, masked));
        IN_SLUG
            .replace_all(&IN_PATH.replace_all(&text, format!("${{1}}{USER}${{2}}")), "${1}user")
            .into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_from_every_kind_of_path() {
        let users = Users::default();
        assert_eq!(users.mask(r"'C:\\Users\\Ann Lee\\x'"), r"'C:\\Users\\[user]\\x'");
        assert_eq!(users.mask("in /home/ann, /Users/ann/y"), "in /home/[user], /Users/[user]/y");
        assert_eq!(users.mask("cache/-home-ann-proj/"), "cache/-home-user-proj/");
    }
}
