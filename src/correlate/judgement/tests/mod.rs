//! `rules` shows what each rule changes. `outcomes` tests the rules together.

mod log;
mod outcomes;
mod rules;
