//! Entries that a paste shows as a command: a `claude mcp add` line, or a failed line of `claude mcp list`.

use serde_json::{Value, json};

use super::Declared;
use crate::base::text::pattern;
use crate::base::{App, limits};
use crate::config::{Document, Owner, Scope, Snippet, is_url, runner};
use crate::rules::entry;

impl Declared {
    /// An entry that the paste also shows as JSON is taken from there.
    pub(super) fn add_commands(&mut self, paste: &Document) {
        pattern!(
            COMMAND = r"(?mR)^[ \t`>$%!❯]*claude mcp add ((?:.*\\\r?\n)*.*?)`?$|^([A-Za-z0-9_-]+): (.+) - [✘✗×] Failed"
        );
        let found: Vec<_> = COMMAND.captures_iter(&paste.text).take(limits::SERVERS).collect();
        // The last attempt is the one that ran, and a command tells more than a list.
        let added =
            found.iter().rev().filter_map(|it| Some((it.get(0)?, added(it.get(1)?.as_str())?)));
        let listed = found.iter().rev().filter_map(|it| {
            Some((it.get(0)?, (it.get(2)?.as_str().to_owned(), listed(it.get(3)?.as_str())?)))
        });
        for (place, (name, value)) in added.chain(listed) {
            if place.len() <= limits::ENTRY_BYTES
                && self.servers.iter().all(|server| server.name != name)
            {
                let text = format!("{}: {value}", Value::from(&*name));
                let snippet = Snippet {
                    file: paste.file.clone(),
                    line: paste.line_of(place.start()),
                    column: 1,
                    text,
                };
                self.servers.extend(entry::read(
                    name,
                    snippet,
                    Owner::new(Some(App::ClaudeCode), Scope::Local),
                    None,
                ));
            }
        }
    }
}

/// A list does not quote its words, so only a line that starts with a launcher's bare name can be split.
fn listed(line: &str) -> Option<Value> {
    let mut words = line.split_whitespace();
    let command =
        words.next().filter(|it| !it.contains(['/', '\\']) && runner::runner_of(it).is_some())?;
    Some(json!({ "command": command, "args": words.collect::<Vec<_>>() }))
}

/// The name and the entry that `claude mcp add` makes of its arguments.
fn added(arguments: &str) -> Option<(String, Value)> {
    let joined = arguments.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut words = runner::shell_words(&joined)
        .map(|word| word.as_str())
        .take_while(|word| !word.starts_with([';', '&', '|', '#']))
        .map(|word| word.replace(['"', '\''], ""));
    let (mut entry, mut operands) = (json!({}), Vec::new());
    while let Some(word) = words.next() {
        let (flag, joined_value) = word
            .split_once('=')
            .filter(|_| word.starts_with("--"))
            .map_or((&*word, None), |(flag, value)| (flag, Some(value.to_owned())));
        let mut value = || joined_value.clone().or_else(|| words.next());
        match flag {
            "--" => break,
            "-t" | "--transport" => entry["type"] = value()?.into(),
            "-e" | "--env" => {
                let setting = value()?;
                let (name, value) = setting.split_once('=')?;
                entry["env"][name] = value.into();
            }
            "-H" | "--header" => {
                let header = value()?;
                let (name, value) = header.split_once(':')?;
                entry["headers"][name] = value.trim().into();
            }
            "-s" | "--scope" | "--client-id" | "--callback-port" => drop(value()),
            _ => operands.push(word),
        }
    }
    let mut operands = operands.into_iter().chain(words);
    let (name, target) =
        (operands.next().filter(|it| !it.starts_with(['-', '<']))?, operands.next()?);
    if entry["type"].as_str().is_some_and(|kind| kind != "stdio") {
        entry["url"] = Some(target).filter(|url| is_url(url))?.into();
    } else {
        (entry["command"], entry["args"]) = (target.into(), operands.collect::<Vec<_>>().into());
    }
    Some((name, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gives_the_entry_that_it_would_write() {
        let local =
            json!({ "env": { "A": "b c" }, "command": "npx", "args": ["-y", "acme", "-e"] });
        assert_eq!(
            added("acme -s user -e A='b c' \\\n -- npx -y acme -e"),
            Some(("acme".to_owned(), local))
        );
        let remote =
            json!({ "type": "http", "headers": { "X-Key": "k" }, "url": "https://a.example/mcp" });
        assert_eq!(
            added("--transport=http acme https://a.example/mcp -H \"X-Key: k\"").unwrap().1,
            remote
        );
        assert_eq!(added("--help"), None);
    }
}
