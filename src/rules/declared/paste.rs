//! Configs that stand in a message, among other text.

use std::ops::RangeInclusive;

use super::{Declared, looks_like_server};
use crate::base::Certainty;
use crate::base::paths::file_name;
use crate::base::text::pattern;
use crate::base::{App, limits};
use crate::config::FlawKind;
use crate::config::{Document, Flaw, Json, Member, Owner, Scope, syntax};
use crate::rules::hosts::{claude_code, desktop};

impl Declared {
    /// Adds the entries that stand anywhere in a pasted text, and gives the lines that they cover.
    pub fn add_fragments(&mut self, paste: &Document) -> Vec<RangeInclusive<usize>> {
        pattern!(ENTRY = r#"("[^"\n]{1,100}")[ \t]*:[ \t\r\n]*\{"#);
        let document = &Document::new(&paste.file, syntax::straightened(&paste.text));
        let mut covered = Vec::new();
        for found in ENTRY.captures_iter(&document.text).take(limits::SERVERS) {
            let parse = |at: Option<usize>| Json::parse_at(&document.text, at?);
            let (key, value) =
                (parse(found.get(1).map(|m| m.start())), parse(found.get(0).map(|m| m.end() - 1)));
            let (Some(key), Some(value)) = (key, value.filter(|value| looks_like_server(*value)))
            else {
                continue;
            };
            let Some(name) = key.string().filter(|_| !value.raw().contains("\"stack\"")) else {
                continue;
            };
            self.add_fragment(document, Member { name, key, value });
            covered.push(document.line_of(key.span().start)..=document.line_of(value.span().end));
        }
        self.add_commands(paste);
        self.flaws.extend(mistake(paste).map(|flaw| (Owner::new(None, Scope::Project), flaw)));
        covered
    }

    fn add_fragment(&mut self, document: &Document, entry: Member) {
        let (text, start) = (&document.text, entry.key.span().start);
        let unknown = Owner::new(None, Scope::Project);
        if let Some(key) = editors_key_above(text, start) {
            if !is_another_editors(text) {
                let flaw = document.flaw(key, FlawKind::MisspeltKey { key: "servers".to_owned() });
                self.add_unread_fragment(document, entry, &unknown, flaw);
            }
            return;
        }
        // Of several versions of an entry, a heading does not say which one ran.
        let is_only_version = text.matches(&format!("{}:", entry.key.raw())).count() <= 1;
        let file = file_named_above(text, start).filter(|_| is_only_version).unwrap_or_default();
        let in_claude_code = Owner::new(Some(App::ClaudeCode), Scope::User);
        let is_unread = |name: &&str| file.ends_with(&format!(".claude/{name}"));
        if claude_code::UNREAD_IN_CONFIG_FOLDER.iter().any(is_unread) {
            let flaw = document
                .flaw(start, FlawKind::PastedUnreadFile { file: file_name(&file).to_owned() });
            return self.add_unread_fragment(document, entry, &in_claude_code, flaw);
        }
        let owner = match file_name(&file) {
            desktop::CONFIG_FILE => Owner::new(Some(App::Desktop), Scope::Desktop),
            ".claude.json" => in_claude_code,
            _ => unknown,
        };
        self.add_entries(document, [entry], &owner);
    }

    /// A paste is only a copy, so its flaw is in doubt. Entries with the same flaw share one.
    fn add_unread_fragment(
        &mut self,
        document: &Document,
        entry: Member,
        owner: &Owner,
        flaw: Flaw,
    ) {
        self.add_unread_entries(
            document,
            [entry],
            owner,
            Flaw { certainty: Certainty::Likely, ..flaw },
        );
        self.flaws.dedup_by(|(_, next), (_, first)| next.kind == first.kind);
    }
}

/// The config's path, where a line that holds little else stands right above the JSON around `offset`.
fn file_named_above(text: &str, offset: usize) -> Option<String> {
    pattern!(
        HEADING = r"(?i)^[ \t#*`$/]*(?:(?:my|in|file:|cat) +`?)?((?:[~%./]|[a-z]:\\|[a-z]+/)[^`\x22]*\.json|[a-z_]+\.json)[ \t`*:]*$"
    );
    pattern!(JSON = r#"^[ \t]*(?:$|`+(?:json.?)?$|`?[{\["])|^[ \t]+[}\]]"#);
    let mut above = text[..offset].lines().rev();
    let heading = above.find(|line| !JSON.is_match(line))?;
    Some(HEADING.captures(heading)?[1].replace('\\', "/"))
}

/// Where VS Code's key is, if the entry at `offset` stands under it.
fn editors_key_above(text: &str, offset: usize) -> Option<usize> {
    let latest = |key| text[..offset].rfind(key);
    latest("\"servers\"").filter(|&key| Some(key) > latest("\"mcpServers\""))
}

/// Whether a text names VS Code, or shows Claude's config too.
fn is_another_editors(text: &str) -> bool {
    ["\"mcpServers\"", "VS Code", "VSCode", "vscode"].iter().any(|sign| text.contains(sign))
}

/// The mistake in a whole config that stands in a message. One that its sender cut or annotated is not judged.
fn mistake(paste: &Document) -> Option<Flaw> {
    pattern!(BLOCK = r"(?msR)^`?\{[ \t]*$.*?^\}`?[ \t]*$");
    pattern!(EDITED = r#"(?m)\.\.\.|…|(?:^|[ \t,])(?://|/\*|#|<-)|:[ \t]*[<*xX]"#);
    let block = BLOCK.find_iter(&paste.text).find(|block| block.as_str().contains("mcpServers"))?;
    if EDITED.is_match(block.as_str()) {
        return None;
    }
    // Blank lines keep the line numbers those of the paste.
    let text =
        "\n".repeat(paste.line_of(block.start()) - 1) + block.as_str().trim_end().trim_matches('`');
    let config = Document::new(&paste.file, text);
    let flaw = syntax::explain(&config, &Json::parse(&config.text).err()?);
    let FlawKind::NotJson(mistake) = flaw.kind else { return None };
    Some(Flaw { certainty: Certainty::Likely, kind: FlawKind::PastedNotJson(mistake), ..flaw })
}
