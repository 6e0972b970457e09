//! What is secret. Every decision to hide something is made in this module.
//!
//! - In a config, a value is hidden by its place, whatever it looks like. Only what is known to be
//!   harmless shows (`json`, `value`, `argument`).
//! - In a log, the configs' hidden values are found again (`known`), and so is whatever stands
//!   beside a credential's label (`labels`) or looks generated (`looks`).

mod argument;
mod blank;
mod free_text;
mod joint;
mod json;
mod known;
mod labels;
mod learning;
mod login;
mod looks;
mod names;
mod role;
mod secret;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;

pub use blank::holds_blank;
pub use free_text::{looks_secret, marked_credentials, suspects};
pub use json::{excerpt, mask, mask_within, secrets, secrets_within};
pub use known::{Known, Occurrence};
pub use learning::{secrets_of_command, secrets_of_lines, secrets_of_variable};
pub use login::logins;
pub use looks::issued_tokens;
pub use looks::{is_key_as_name, looks_generated};
pub use names::{is_address, is_credential};
pub use role::{Role, RoleReader};
pub use secret::{HIDDEN, Secret};
pub use value::{mask_reference, mask_value};
pub use vocabulary::is_common_word;
