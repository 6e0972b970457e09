//! What can be said of the order of two lines. An order that is not certain never clears a fault.

use chrono::TimeDelta;

use crate::base::time::{Time, Zone};
use crate::collect::Case;
use crate::scan::{Line, Placing};

pub const AT_ALL: TimeDelta = TimeDelta::zero();
/// Entries this close together can be one launch, seen by two launchers or in two files.
pub const ONE_LAUNCH: TimeDelta = TimeDelta::minutes(2);

/// Claude Desktop launches two copies this close together. Their stderr is mixed, and one may stay idle.
pub const ONE_PAIR: TimeDelta = TimeDelta::seconds(5);

#[derive(Debug, Clone, Copy, Default)]
pub struct Chronology(Zone);

impl Chronology {
    pub fn of(case: &Case) -> Chronology {
        Chronology(Zone(case.machine.offset))
    }

    /// Whether `later` was certainly logged after `earlier`.
    pub fn follows(self, earlier: &Line, later: &Line) -> bool {
        self.follows_by(earlier, later, AT_ALL)
    }

    /// Whether `later` was certainly logged more than `margin` after `earlier`.
    pub fn follows_by(self, earlier: &Line, later: &Line, margin: TimeDelta) -> bool {
        let times = earlier.logged_at().zip(later.logged_at());
        // A paste can hold main.log and an MCP log one after the other, so line numbers do not order them.
        let is_two_logs =
            matches!(times, Some((Time::Utc(_), Time::Local(_)) | (Time::Local(_), Time::Utc(_))));
        if earlier.file == later.file && !is_two_logs && earlier.number != later.number {
            if later.number < earlier.number || margin <= AT_ALL {
                return later.number > earlier.number;
            }
        } else if let (Placing::FileDate(a), Placing::FileDate(b)) =
            (earlier.placing, later.placing)
        {
            return b.clock() - a.clock() > margin;
        }
        times.is_some_and(|(earlier, later)| self.0.least_gap(earlier, later) > margin)
    }

    /// Whether `time` is certainly more than `margin` after a line.
    pub fn has_passed(self, line: &Line, time: Time, margin: TimeDelta) -> bool {
        line.logged_at().is_some_and(|logged| self.0.least_gap(logged, time) > margin)
    }
}
