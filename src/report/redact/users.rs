//! People's names and e-mail addresses.

use std::path::Path;

use crate::base::paths::name_of;
use crate::base::text::{self, pattern};
use crate::collect::{Case, Origin};
use crate::config::secrecy::is_common_word;
use crate::rules::hosts::claude_code::slug;
use crate::scan::ServerLog;

pub const USER: &str = "[user]";

#[derive(Debug, Default)]
pub struct Users {
    /// The home folder, as a path and as Claude Code's slug. It need not lie under `Users` or `home`.
    home: Vec<(String, String)>,
    /// The names of home folders, which are hidden wherever they stand as a word.
    names: Option<regex::Regex>,
}

pattern!(
    IN_PATH = r#"([/\\](?:[Uu]sers|home|media)[/\\]+)(?:((?:[^/\\"':,\n]|\\ |'[A-Z]){0,40}[^/\\"':, \n])([/\\])|([^/\\"':, \n]+))"#
);

/// The accounts that a case's paths and variables name, the home folder's first.
fn account_names(case: &Case, home: Option<&Path>) -> Vec<String> {
    pattern!(
        IN_VARIABLE = r#"(?-u:\b)(?:USER|USERNAME|LOGNAME)["']?(?:=|: ?)["']?([A-Za-z0-9._-]+)"#
    );
    pattern!(WEB_ADDRESS = r"https?://[^ ]*");
    const SHARED: &[&str] = &[
        "root",
        "node",
        "app",
        "admin",
        "public",
        "shared",
        "runner",
        "claude",
        "home",
        "linuxbrew",
    ];
    let lines = case.logs.server_logs.values().flat_map(ServerLog::lines).map(|line| &*line.text);
    let entries = case.inventory.declared.servers.iter().map(|server| &*server.entry.text);
    let mut names = Vec::from_iter(home.map(name_of));
    for text in lines.chain(entries).chain(case.logs.config_path()) {
        // On the web, `/users/` is followed by anything.
        let text = &*WEB_ADDRESS.replace_all(text, "");
        let in_paths =
            IN_PATH.captures_iter(text).filter_map(|found| found.get(2).or(found.get(4)));
        let in_variables = IN_VARIABLE.captures_iter(text).filter_map(|found| found.get(1));
        names.extend(in_paths.chain(in_variables).map(|name| name.as_str().to_owned()));
    }
    names.retain(|name| {
        name.len() >= 3
            && name.starts_with(char::is_alphabetic)
            && !is_common_word(name)
            && !SHARED.contains(&&*name.to_lowercase())
    });
    text::distinct(names)
}

impl Users {
    pub fn of(case: &Case, home: Option<&Path>) -> Users {
        const NAMES: usize = 50;
        let own = home.filter(|_| case.machine.origin == Origin::Located);
        let names: Vec<String> =
            account_names(case, own).iter().take(NAMES).map(|name| regex::escape(name)).collect();
        let source = format!(r"(?i)(^|[^[:alnum:]])(?:{})($|[^[:alnum:]])", names.join("|"));
        Users {
            names: regex::Regex::new(&source).ok().filter(|_| !names.is_empty()),
            ..Users::at(home)
        }
    }

    fn at(home: Option<&Path>) -> Users {
        let forms = |home: &Path| {
            let name = home.file_name()?.to_string_lossy().into_owned();
            let path = home.to_string_lossy().trim_end_matches(['/', '\\']).to_owned();
            let above = path.strip_suffix(&name)?;
            let masked = |separator: char| {
                (format!("{path}{separator}"), format!("{above}{USER}{separator}"))
            };
            let mut forms =
                vec![masked('/'), masked('\\'), (slug(&path), format!("{}user", slug(above)))];
            // A name with a space cannot be an ordinary word, so it is hidden everywhere.
            forms.extend(name.contains(' ').then(|| (name.clone(), USER.to_owned())));
            Some(forms)
        };
        Users {
            home: home.filter(|home| home.is_absolute()).and_then(forms).unwrap_or_default(),
            names: None,
        }
    }

    pub fn mask(&self, text: &str) -> String {
        // The pattern skips packages such as `name@1.2.3` and `name@latest`. `git@` is no person, and stays.
        pattern!(MAIL = r"[A-Za-z0-9._+-]+(?:@|%40)[A-Za-z][A-Za-z0-9.-]*\.[A-Za-z]{2,}");
        let in_mail = |found: &regex::Captures| {
            if found[0].starts_with("git@") { found[0].to_owned() } else { USER.to_owned() }
        };
        pattern!(IN_URL = r"(%(?:5C|2F)(?:Users|home)%(?:5C|2F))(?:[A-Za-z0-9._-]|%20)+");
        pattern!(
            IN_SLUG = r#"((?:^|[/\\ "'])(?:[A-Za-z]-|-mnt-[a-z])?-(?:Users|home)-)([A-Za-z0-9-]+)"#
        );
        // A slug does not show where a name such as ann-lee ends, so hide all the rest of it. A short
        // hash keeps projects apart.
        let in_slug = |found: &regex::Captures| match found[2].split('-').next() {
            Some("user") => found[0].to_owned(),
            _ => format!(
                "{}user-{}",
                &found[1],
                found[2].bytes().fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 9973)
            ),
        };
        let text = self
            .home
            .iter()
            .fold(text.to_owned(), |text, (path, masked)| text.replace(path, masked));
        let text = IN_PATH.replace_all(&text, format!("${{1}}{USER}${{3}}"));
        let text = MAIL.replace_all(&text, in_mail);
        let text = IN_URL.replace_all(&text, format!("${{1}}{USER}"));
        let text = IN_SLUG.replace_all(&text, in_slug).into_owned();
        // Replace twice: a match consumes the separator after it, which an adjacent name needs to match.
        let without_names = |text: String, names: &regex::Regex| {
            names.replace_all(&text, format!("${{1}}{USER}${{2}}")).into_owned()
        };
        self.names.iter().chain(&self.names).fold(text, without_names)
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
        for path in [
            r"C:\Users\Ann O'Lee\x",
            r"/Users/Ann\ Lee/x",
            "/media/Lee/x",
            "/a/Drive-Lee@example.com/x",
        ] {
            assert!(!users.mask(path).contains("Lee"), "{}", users.mask(path));
        }
        assert!(
            !Users::at(Some(&std::env::temp_dir().join("Ann Lee")))
                .mask(r"HOME=C:\Users\Ann Lee")
                .contains("Lee")
        );
        assert!(!users.mask("cache/-Users-ann-lee-proj/").contains("lee"));
    }
}
