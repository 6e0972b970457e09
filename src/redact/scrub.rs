//! Which redaction each text of each output gets. Every struct is taken apart whole, so that a new field
//! does not compile until it is dealt with here.

use super::Redactor;
use crate::listing::{Listed, Places, Received, Servers};
use crate::locate::Place;
use crate::report::{Evidence, Excerpt, Finding, Report, Row, ServerState};
use crate::source::Unread;
use crate::words;

/// The longest line of evidence. It is cut after masking.
const EVIDENCE_BYTES: usize = 220;

pub trait Scrub {
    fn scrub(&mut self, redactor: &Redactor);
}

/// A name, a path, or one line of mcpwhy's own words.
impl Scrub for String {
    fn scrub(&mut self, redactor: &Redactor) {
        *self = redactor.label(self);
    }
}

impl<T: Scrub> Scrub for Option<T> {
    fn scrub(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|item| item.scrub(redactor));
    }
}

impl<T: Scrub> Scrub for Vec<T> {
    fn scrub(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|item| item.scrub(redactor));
    }
}

/// Implements [`Scrub`] from the fields that hold text, and those that hold none.
macro_rules! scrub {
    ($type:ident { $($text:ident),* } without text { $($other:ident),* }) => {
        impl Scrub for $type {
            fn scrub(&mut self, redactor: &Redactor) {
                let $type { $($text,)* $($other: _,)* } = self;
                $($text.scrub(redactor);)*
            }
        }
    };
}

scrub!(Report { summary, findings, servers, references, notes, requests, connector_references, desktop_version, unread, ticket } without text { schema, verdict, os, read });
scrub!(ServerState { name, plugin } without text { app, stage, timeline });
scrub!(Row { plugin, server, file, field, reference } without text { line, hosts });
scrub!(Unread { file, reason } without text { was_given });
scrub!(Place { path, detail } without text { kind, state });
scrub!(Places { places, desktop_config, unread } without text { schema });
scrub!(Servers { servers, problems, unread } without text { schema });
scrub!(Listed { name, plugin, file, reason, receives, fixes } without text { host, line, scope, status });
scrub!(Received { field } without text { shape });

impl Scrub for Finding {
    fn scrub(&mut self, redactor: &Redactor) {
        let Finding {
            server,
            plugin,
            variables,
            config,
            evidence,
            message,
            notes,
            fixes,
            when,
            cause: _,
            severity: _,
            state: _,
            basis: _,
            app: _,
            count: _,
            first_seen: _,
            last_seen: _,
        } = self;
        let texts: [&mut dyn Scrub; 8] = [server, plugin, variables, config, evidence, message, notes, when];
        texts.into_iter().for_each(|text| text.scrub(redactor));
        fixes.iter_mut().for_each(|fix| *fix = redactor.prose(fix));
    }
}

impl Scrub for Excerpt {
    fn scrub(&mut self, redactor: &Redactor) {
        let [before, at, after] = self.pieces().map(|piece| redactor.label(piece));
        let Excerpt { file, text, highlight, label, line: _, column: _ } = self;
        *highlight = before.len()..before.len() + at.len();
        *text = before + &at + &after;
        file.scrub(redactor);
        label.scrub(redactor);
    }
}

impl Scrub for Evidence {
    fn scrub(&mut self, redactor: &Redactor) {
        let Evidence { file, text, line: _ } = self;
        let masked = redactor.quote(text.trim());
        let start = words::start_of(&masked, EVIDENCE_BYTES);
        *text = if start.len() < masked.len() { format!("{start}...") } else { masked };
        file.scrub(redactor);
    }
}
