//! What is known apart from any one case: the causes, and what each host does with an entry.

pub mod causes;
mod declared;
pub mod entry;
pub mod hosts;
pub mod runtimes;

pub use declared::{Declared, Layout, declare_extension, declare_plugin, declare_with_manifest};
