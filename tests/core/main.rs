//! Tests of the core, with time passed in: nothing here starts a process or waits.

mod arguments;
mod calendar;
mod clock;
mod declarations;
mod eras;
mod hook;
mod moments;
mod properties;
mod resuming;
mod schedules;
mod store;
mod stream;
mod support;
mod timers;
mod zones;
