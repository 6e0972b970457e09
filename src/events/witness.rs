//! What the records of `mcpwhy wrap` mean.

use super::attempt::lone;
use super::summary::keep_later;
use super::{Entry, Fault, Key, Launcher, Ledger, Phase, Strength};
use crate::causes::Cause;
use crate::record::{Arrival, Record, Variable};
use crate::words::{distinct, is_address, is_credential};

pub fn read(ledger: &mut Ledger, entry: Entry<'_>) {
    let Ok(record) = serde_json::from_slice::<Record>(entry.text) else { return };
    let launcher = if record.claude_code { Launcher::CodeWrap } else { Launcher::Wrap };
    let line = ledger.line_saying(
        &Entry { time: Some(record.time), ..entry },
        String::from_utf8_lossy(entry.text).into_owned(),
    );
    let track = &mut ledger
        .attempt_for(Key { in_plugin: record.plugin, ..Key::new(launcher, Some(&record.server)) })
        .track;

    let named = |is_wanted: fn(&Variable) -> bool| {
        distinct(record.variables.iter().filter(|each| is_wanted(each)).flat_map(Variable::names_at_fault))
    };
    let placeholders = named(|variable| variable.shape == Arrival::Placeholder);
    // An env file may well leave an optional setting empty.
    let absent = named(|Variable { name, shape, .. }| {
        *shape == Arrival::Missing || (*shape == Arrival::Empty && (is_credential(name) || is_address(name)))
    });
    let (cause, names) = match (&record.error, record.claude_code) {
        (Some(_), _) => (Cause::CredentialMissing, Vec::new()),
        _ if placeholders.is_empty() && absent.is_empty() => {
            return keep_later(&mut track.witness, vec![line]);
        }
        (None, true) => (Cause::EnvUnset, [placeholders, absent].concat()),
        (None, false) if placeholders.is_empty() => (Cause::CredentialMissing, absent),
        (None, false) => (Cause::EnvNotExpanded, placeholders),
    };
    track.add(Fault { names, ..lone(cause, Phase::Witness, Strength::Fault, line) });
}
