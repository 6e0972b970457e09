//! Gathers a [`Case`]: locates or opens the files, scans the logs, and reads the configs.

pub mod bundle;
mod case;
mod head;
mod inputs;
mod inspect;
mod interest;
mod inventory;
pub mod journal;
mod located;
mod plugins;
mod probe;
mod sent;
mod text_kind;

pub use case::{Case, MachineInfo, Origin, OtherProject, OwnMachine, Target};

pub use inspect::inspect;
pub use inventory::{DesktopConfig, Inventory};
pub use located::MachineLogs;
pub use plugins::{Assumption, Plugins};
pub use probe::{
    Caveat, FailedCall, OfferedTool, Probe, ProbeStep, Probed, StepOutcome, StepResult,
};

use crate::base::time::Time;
use crate::locate::{Locator, Machine};

/// Which logs to scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhichLogs {
    All,
    /// Enough to tell the live folders from stale ones.
    Desktop,
}

#[derive(Debug, Clone, Copy)]
pub struct ScanOptions<'a> {
    pub which: WhichLogs,
    pub threads: usize,
    /// Faults from before this time are not counted.
    pub since: Option<Time>,
    /// The name given with `--server`. That server is kept however many others there are.
    pub wanted: Option<&'a str>,
}

impl Default for ScanOptions<'_> {
    fn default() -> Self {
        ScanOptions { which: WhichLogs::All, threads: 1, since: None, wanted: None }
    }
}

pub fn collect(machine: &Machine, target: &Target, options: ScanOptions) -> Case {
    let locator = match target {
        Target::ThisMachine => Locator::of_machine(machine),
        Target::Home(home) => Locator::of_home(machine, home),
        Target::Paths(paths) => return sent::case(machine, paths, options),
    };
    MachineLogs::scan(locator, options).into_case(machine)
}
