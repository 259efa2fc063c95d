//! The supervisor behind `run`: a budget around a command, and a hard end that needs no hook.

pub mod environment;
mod supervise;

pub use supervise::{End, supervise};
