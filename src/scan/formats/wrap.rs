//! The records of `mcpwhy wrap`.
//!
//! ```text
//! {"mcpwhy_wrap":1,"server":"acme",…,"variables":[{"name":"TOKEN","shape":"placeholder"}]}
//! ```

use super::Events;
use crate::base::Certainty;
use crate::base::text;
use crate::config::Shape;
use crate::config::secrecy::{is_address, is_credential};
use crate::rules::causes::Cause;
use crate::scan::record::{Record, Variable};
use crate::scan::{Event, Launcher, ServerKey, Statement, Step};

pub fn read(line: &[u8], out: &mut Events) {
    let Some(record) = Record::parse(line) else { return };
    let launcher = if record.claude_code { Launcher::CodeWrap } else { Launcher::Wrap };
    let key =
        ServerKey { in_plugin: record.plugin, ..ServerKey::new(launcher, Some(&record.server)) };
    out.named(key, event(&record), &record.describe());
}

fn event(record: &Record) -> Event {
    let named = |is_wanted: fn(&Variable) -> bool| {
        text::distinct(
            record
                .variables
                .iter()
                .filter(|each| is_wanted(each))
                .flat_map(Variable::names_at_fault),
        )
    };
    let placeholders = named(|variable| variable.shape == Shape::Placeholder);
    // An empty value is a fault only in a credential or an address. Other settings may be optional.
    let absent = named(|Variable { name, shape, .. }| {
        *shape == Shape::Missing
            || (*shape == Shape::Empty && (is_credential(name) || is_address(name)))
    });
    let (cause, names) = match (&record.error, record.claude_code) {
        (Some(_), _) => (Cause::CredentialMissing, Vec::new()),
        _ if placeholders.is_empty() && absent.is_empty() => {
            return Event::Witnessed(named(|variable| variable.shape == Shape::Set));
        }
        (None, true) => (Cause::EnvUnset, [placeholders, absent].concat()),
        (None, false) if placeholders.is_empty() => (Cause::CredentialMissing, absent),
        (None, false) => (Cause::EnvNotExpanded, placeholders),
    };
    Statement { names, ..Statement::new(cause, Step::Witness, Certainty::Certain) }.into()
}
