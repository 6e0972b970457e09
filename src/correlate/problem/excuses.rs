//! A call that asks for something that is not there is usually the caller's mistake. This module
//! finds the cases in which it is not.

use super::details::named_in;
use crate::base::Certainty;
use crate::collect::Case;
use crate::config::{Field, Part};
use crate::correlate::join::chronology::{AT_ALL, Chronology};
use crate::correlate::join::{Subject, subject};
use crate::rules::causes::KnownWording;
use crate::scan::Fault;

/// Turns each such failure into a fault, or forgets it.
pub fn settle(case: &mut Case) {
    let mut at_fault = Vec::new();
    for subject in subject::gather(case) {
        for (key, log) in &subject.server_logs {
            let excused = log.faults.iter().filter(|fault| fault.certainty == Certainty::Unlikely);
            let own = excused.filter(|fault| is_servers_own(case, &subject, fault));
            at_fault.extend(own.map(|fault| ((*key).clone(), fault.kind())));
        }
    }
    for (key, log) in &mut case.logs.server_logs {
        for fault in
            log.faults.iter_mut().filter(|fault| at_fault.contains(&(key.clone(), fault.kind())))
        {
            fault.certainty = Certainty::Certain;
        }
        log.faults.retain(|fault| fault.certainty != Certainty::Unlikely);
    }
}

/// Whether what is missing is something that the server needs, and not what the caller asked for.
fn is_servers_own(case: &Case, subject: &Subject, fault: &Fault) -> bool {
    let is_configured =
        subject.definition.is_some_and(|server| named_in(server, &fault.last.text).any(is_place));
    // One bare 404 is a missing record, and several point at a wrong address. A caller may ask twice
    // for one missing record, but an error that never changes does not depend on the question.
    let is_bare_404 = fault.wording.is_some_and(|wording| wording.is(KnownWording::BareNotFound));
    let is_constant =
        if is_bare_404 { fault.count() >= 2 } else { fault.count() >= 3 && !fault.has_varied };
    is_configured || (is_constant && !has_success_since_first(case, subject, fault))
}

/// Whether a call has succeeded since the failures began, or earlier in the latest one's launch.
fn has_success_since_first(case: &Case, subject: &Subject, fault: &Fault) -> bool {
    let time = Chronology::of(case);
    subject.logs().filter_map(|log| log.call.as_ref()).any(|success| {
        let precedes_launch =
            fault.launch.as_ref().is_some_and(|launch| time.follows(&success.line, launch));
        let precedes_first =
            fault.first_seen.is_some_and(|first| time.has_passed(&success.line, first, AT_ALL));
        !(precedes_launch && precedes_first)
    })
}

/// A plain word among the arguments may be in any error.
fn is_place(field: &Field) -> bool {
    matches!(field.part, Part::Env(_)) || field.value.contains(['/', '\\', '.'])
}
