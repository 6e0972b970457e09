//! The first step: which entry and which logs are the same server, and what happened to it when.

pub mod chronology;
pub mod presence;
pub mod progress;
pub mod subject;

pub use chronology::Chronology;
pub use subject::Subject;
