//! Which redaction each text of each output gets. Every struct is taken apart whole, so that a new field
//! does not compile until it is dealt with here.

use super::Redactor;
use crate::base::Unread;
use crate::config::Excerpt;
use crate::locate::Place;
use crate::report::listing::{Listed, Places, Received, Servers};
use crate::report::{Evidence, Report, Row, ServerState, WordedFinding};

pub trait Scrub {
    fn scrub(&mut self, redactor: &Redactor);
}

/// A plain string is masked as a name or a path.
impl Scrub for String {
    fn scrub(&mut self, redactor: &Redactor) {
        *self = redactor.name(self);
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

impl<A: Scrub, B: Scrub> Scrub for (A, B) {
    fn scrub(&mut self, redactor: &Redactor) {
        self.0.scrub(redactor);
        self.1.scrub(redactor);
    }
}

/// Implements [`Scrub`] for a struct. The first list has the fields to mask. The second has those that
/// hold no text of the user's, or were masked when they were put into words.
macro_rules! scrub {
    ($type:ident { $($text:ident),* } and not { $($other:ident),* }) => {
        impl Scrub for $type {
            fn scrub(&mut self, redactor: &Redactor) {
                let $type { $($text,)* $($other: _,)* } = self;
                $($text.scrub(redactor);)*
            }
        }
    };
}

pub(super) use scrub;

scrub!(Report { findings, servers, references, connector_references, desktop_version, unread, ticket } and not { schema, verdict, os, read, summary, notes, requests, is_of_logs });
scrub!(ServerState { name, plugin } and not { app, stage, last_seen, timeline, progress, tools });
scrub!(Row { plugin, server, file, field, reference } and not { line, hosts });

scrub!(Place { path, detail } and not { kind, state });
scrub!(Places { places, desktop_config, unread } and not { schema });
scrub!(Servers { servers, problems, unread } and not { schema });
scrub!(Listed { name, plugin, file, receives } and not { host, line, scope, status, reason, fixes });
scrub!(WordedFinding { server, plugin, variables, config, evidence } and not { cause, severity, state, basis, app, count, first_seen, last_seen, message, notes, fixes, fixable, fix_command, when });
scrub!(Received { field } and not { shape });

impl Scrub for Unread {
    fn scrub(&mut self, redactor: &Redactor) {
        let Unread { file, reason, was_given: _, is_gap: _ } = self;
        *file = redactor.argument(file);
        reason.scrub(redactor);
    }
}

impl Scrub for Excerpt {
    fn scrub(&mut self, redactor: &Redactor) {
        let [before, at, after] = self.pieces().map(|piece| redactor.name(piece));
        let Excerpt { file, text, highlight, label: _, line: _, column: _, width: _ } = self;
        *highlight = before.len()..before.len() + at.len();
        *text = before + &at + &after;
        file.scrub(redactor);
    }
}

scrub!(Evidence { file } and not { text, line });
