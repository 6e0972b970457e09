//! What a bundle may hold of a case.

use std::sync::Arc;

use super::scrub::scrub;
use super::{Redactor, Scrub};
use crate::base::text::{self, pattern};
use crate::collect::{Case, DesktopConfig, Inventory};
use crate::config::secrecy::{self, is_common_word};
use crate::config::{DiskFact, Flaw, Owner, Package, Server, Snippet};
use crate::rules::Declared;
use crate::scan::{Channel, Line, LogFile, Naming, ServerKey, ServerLog, Summary};

/// Takes out what may be part of a conversation: a call's error, what a server printed once it had
/// been called, and the lines around a pasted error.
pub fn withhold_calls(logs: &mut Summary, keeps_errors: bool) {
    for fault in logs.server_logs.values_mut().flat_map(|log| &mut log.faults) {
        let (quotes, follows_a_call) = (fault.quotes.clone(), fault.follows_a_call);
        let is_private = |line: &Line| may_quote_conversation(line, follows_a_call);
        fault.stderr.retain(|line| {
            quotes.contains(line) || !(follows_a_call || line.channel == Channel::Pasted)
        });
        for line in fault.lines_mut().filter(|line| !keeps_errors && is_private(line)) {
            (line.text, line.channel) = (words_of_errors(&line.text), Channel::Withheld);
        }
        if fault.quotes.iter().any(|line| line.channel == Channel::Withheld) {
            fault.read_details_anew();
        }
    }
}

/// Returns the lines that may quote a conversation, which a bundle holds only if the user agrees.
pub fn conversation_lines(logs: &Summary) -> impl Iterator<Item = &Line> {
    let faults = logs.server_logs.values().flat_map(|log| &log.faults);
    let of_fault = faults.flat_map(|fault| {
        fault
            .quotes
            .iter()
            .chain([&fault.last])
            .filter(|line| may_quote_conversation(line, fault.follows_a_call))
    });
    of_fault.filter(|line| !line.text.is_empty())
}

fn may_quote_conversation(line: &Line, follows_a_call: bool) -> bool {
    match line.channel {
        Channel::CallError => true,
        Channel::Stderr | Channel::Pasted => follows_a_call,
        Channel::Host | Channel::Withheld => false,
    }
}

/// Keeps only the generic words of an error: common words, statuses, codes, and names of exceptions and
/// variables. The rest becomes `...`.
fn words_of_errors(text: &str) -> String {
    pattern!(
        TELLING = r"^(?:[45][0-9]{2}|32[0-9]{3}|E[A-Z]{4,14}|MCP|API|[A-Z]+(?:_[A-Z]+)+|[A-Za-z.]*(?:Error|Exception))$"
    );
    let kept = |word| {
        let bare = str::trim_matches(word, |c: char| c.is_ascii_punctuation());
        if is_common_word(bare) || TELLING.is_match(bare) { word } else { "..." }
    };
    let mut words: Vec<&str> = text.split_whitespace().map(kept).collect();
    words.dedup();
    words.join(" ")
}

impl Scrub for Case {
    fn scrub(&mut self, redactor: &Redactor) {
        let Case {
            inventory,
            logs,
            places,
            unread,
            project_choice,
            other_projects,
            local,
            has_mcpwhy: _,
            probe: _,
            machine: _,
            now: _,
        } = self;
        (*project_choice, *other_projects, *local) = (None, Vec::new(), None);
        let texts: [&mut dyn Scrub; 4] = [inventory, logs, places, unread];
        texts.into_iter().for_each(|text| text.scrub(redactor));
    }
}

impl Scrub for Inventory {
    fn scrub(&mut self, redactor: &Redactor) {
        let Inventory {
            declared,
            environment,
            secrets,
            settings_env,
            project_key,
            desktop_config,
            rejected,
            of_other_projects,
            files,
            files_read: _,
            apps_read: _,
        } = self;
        (*secrets, *settings_env, *project_key, *of_other_projects, *files) = Default::default();
        environment.iter_mut().for_each(|all| all.retain(|name, _| !secrecy::is_key_as_name(name)));
        let texts: [&mut dyn Scrub; 3] = [declared, desktop_config, rejected];
        texts.into_iter().for_each(|text| text.scrub(redactor));
    }
}

// A bundle holds no refusals, which have become part of `Case::unread`.
scrub!(Declared { servers, flaws } and not { os, wanted, refusals });
scrub!(DesktopConfig { path } and not { insertion });
scrub!(Owner { package } and not { app, scope });

scrub!(Naming { line, name } and not {});
scrub!(ServerKey { server, plugin, project } and not { launcher, in_plugin });
scrub!(LogFile { name } and not { bytes, is_placed_by_date, is_known, newest, session });

impl Scrub for DiskFact {
    fn scrub(&mut self, redactor: &Redactor) {
        let DiskFact { subject, found, kind: _, argument: _, folder_changed: _ } = self;
        *subject = redactor.word(subject);
        found.scrub(redactor);
    }
}

impl Scrub for Package {
    fn scrub(&mut self, redactor: &Redactor) {
        let Package { name, id, folder, values, options: _ } = self;
        values.clear();
        let texts: [&mut dyn Scrub; 3] = [name, id, folder];
        texts.into_iter().for_each(|text| text.scrub(redactor));
    }
}

// A flaw's kind and a standing's reason are masked as they are put into words.
scrub!(Flaw { excerpt } and not { kind, remedy, certainty, is_encoding });

impl Scrub for Server {
    fn scrub(&mut self, redactor: &Redactor) {
        let Server {
            name,
            owner,
            entry,
            fields,
            flaw,
            standing: _,
            disk_facts,
            has_headers_helper: _,
            saved: _,
            mends: _,
        } = self;
        fields.retain(|field| field.has_cut_password);
        fields.iter_mut().for_each(|field| (field.value, field.references) = Default::default());
        let texts: [&mut dyn Scrub; 5] = [name, owner, entry, flaw, disk_facts];
        texts.into_iter().for_each(|text| text.scrub(redactor));
    }
}

impl Scrub for Snippet {
    fn scrub(&mut self, redactor: &Redactor) {
        // An invisible character in a key is a finding, so it must survive as a JSON escape.
        let escape = |c: char| match c {
            '\t' => " ".to_owned(),
            _ if text::is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
            _ => c.to_string(),
        };
        let line = |line: &str| redactor.name(&line.chars().map(escape).collect::<String>());
        self.text = secrecy::mask(&self.text).lines().map(line).collect::<Vec<_>>().join("\n");
        self.file.scrub(redactor);
    }
}

impl Scrub for Summary {
    fn scrub(&mut self, redactor: &Redactor) {
        for (mut key, mut log) in std::mem::take(&mut self.server_logs) {
            scrub_log(&mut log, key.server.as_deref(), redactor);
            key.scrub(redactor);
            self.add_server_log(key, log);
        }
        let Summary {
            files,
            app_starts,
            config_read,
            launch,
            secrets,
            desktop_path,
            server_logs: _,
            overflowed: _,
            os_hint: _,
            references: _,
        } = self;
        (*secrets, *desktop_path) = Default::default();
        app_starts.iter_mut().for_each(|start| start.line.scrub(redactor));
        let texts: [&mut dyn Scrub; 3] = [files, config_read, launch];
        texts.into_iter().for_each(|text| text.scrub(redactor));
    }
}

fn scrub_log(log: &mut ServerLog, server: Option<&str>, redactor: &Redactor) {
    log.banner.clear();
    for line in log.lines_mut() {
        line.text = redactor.quote_from(server, &line.text);
        line.file.scrub(redactor);
    }
    for fault in &mut log.faults {
        fault.details.clear();
        fault.names.scrub(redactor);
        let addresses = fault.remote.iter_mut().flat_map(|remote| &mut remote.address);
        addresses.for_each(|address| address.host = redactor.quote_from(server, &address.host));
    }
    log.witness.iter_mut().for_each(|witness| witness.set.scrub(redactor));
}

impl Scrub for Line {
    fn scrub(&mut self, redactor: &Redactor) {
        self.text = redactor.quote(&self.text);
        self.file.scrub(redactor);
    }
}

impl Scrub for Arc<str> {
    fn scrub(&mut self, redactor: &Redactor) {
        *self = redactor.name(self).into();
    }
}
