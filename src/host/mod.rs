//! What surrounds the server in a host: the lifecycle hook, setting up, and the view for the person who waits.

pub mod cleanup;
mod conversation;
pub mod event;
pub mod hook;
pub mod setup;
pub mod timers;
