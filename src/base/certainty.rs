//! How sure it is that something is a fault. Logs, configs and the hosts' rules share this scale.

/// From the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A log shows the failure, or the host is known to refuse the config.
    Certain,
    /// Very likely a fault, but the outcome was not seen. For example, a server complained during a call
    /// whose result is not logged, or a host's rule rests on one report.
    Likely,
    /// Worth a note. A log mentions it but shows no failure, or the config may be intended.
    Possible,
    /// Probably not the server's fault, as when a call asks for a missing record.
    Unlikely,
}
