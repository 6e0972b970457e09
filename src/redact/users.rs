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
            let mut forms = vec![masked('/'), masked('\\'), (slug(&path), format!("{}user", slug(above)))];
            // A name of two words is no ordinary word, so it goes wherever it stands.
            forms.extend(name.contains(' ').then(|| (name.clone(), USER.to_owned())));
            Some(forms)
        };
        Users { home: home.filter(|home| home.is_absolute()).and_then(forms).unwrap_or_default() }
    }

    pub fn mask(&self, text: &str) -> String {
        pattern!(
            IN_PATH = r#"([/\\](?:[Uu]sers|home|media)[/\\]+)(?:(?:[^/\\"':,\n]|\\ |'[A-Z]){0,40}[^/\\"':, \n]([/\\])|[^/\\"':, \n]+)"#
        );
        // A cloud drive's folder is named after its account.
        pattern!(ACCOUNT = r"([/\\])[A-Za-z0-9._+-]+@[a-z][a-z0-9.-]*\.[a-z]{2,}([/\\])");
        pattern!(IN_URL = r"(%(?:5C|2F)(?:Users|home)%(?:5C|2F))(?:[A-Za-z0-9._-]|%20)+");
        pattern!(IN_SLUG = r#"((?:^|[/\\ "'])(?:[A-Za-z]-|-mnt-[a-z])?-(?:Users|home)-)([A-Za-z0-9-]+)"#);
        // A slug does not show where a name such as ann-lee ends, so all of it goes. A number keeps projects apart.
        let in_slug = |found: &regex::Captures| match found[2].split('-').next() {
            Some("user") => found[0].to_owned(),
            _ => format!(
                "{}user-{}",
                &found[1],
                found[2].bytes().fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 9973)
            ),
        };
        let text = self.home.iter().fold(text.to_owned(), |text, (path, masked)| text.replace(path, masked));
        let text = IN_PATH.replace_all(&text, format!("${{1}}{USER}${{2}}"));
        let text = ACCOUNT.replace_all(&text, format!("${{1}}{USER}${{2}}"));
        IN_SLUG.replace_all(&IN_URL.replace_all(&text, format!("${{1}}{USER}")), in_slug).into_owned()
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
        assert_eq!(
            users.mask("C%3A%5CUsers%5Cann%5Cx smart-home-hub"),
            "C%3A%5CUsers%5C[user]%5Cx smart-home-hub"
        );
        for path in
            [r"C:\Users\Ann O'Lee\x", r"/Users/Ann\ Lee/x", "/media/Lee/x", "/a/Drive-Lee@example.com/x"]
        {
            assert!(!users.mask(path).contains("Lee"), "{}", users.mask(path));
        }
        assert!(
            !Users::new(Some(&std::env::temp_dir().join("Ann Lee")))
                .mask(r"HOME=C:\Users\Ann Lee")
                .contains("Lee")
        );
        assert!(!users.mask("cache/-Users-ann-lee-proj/").contains("lee"));
    }
}
