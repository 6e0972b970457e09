//! What every stage needs: text, time, paths, limits and threads.

mod app;
mod certainty;
pub mod files;
mod frozen;
pub mod limits;
mod os;
pub mod paths;
pub mod text;
pub mod threads;
pub mod time;
mod unread;

pub use app::{App, Build};
pub use certainty::Certainty;
pub(crate) use frozen::{frozen_enum, frozen_struct};
pub use os::Os;
pub use unread::{Omission, Unread};
