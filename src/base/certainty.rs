//! How sure it is that something is a fault. Logs, configs and the hosts' rules share this scale.

/// From the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A log shows the failure, or the host is known to refuse the config.
    Certain,
    /// It is very likely a fault, but the outcome was not seen. A server complained during a call
    /// whose result is not logged, say, or a host's rule rests on one report.
    Likely,
    /// It is worth a note. A log mentions it and shows no failure, or a config may be meant so.
    Possible,
    /// It is probably somebody else's mistake, such as a call that asks for a missing record.
    Unlikely,
}
