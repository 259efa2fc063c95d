//! `install`, `uninstall` and `doctor`, each run in a home folder of its own.
#![cfg(unix)]

mod doctor;
mod earlier;
mod files;
mod generated;
mod guard;
mod hosts;
mod mixed;
mod more_hosts;
mod ownership;
mod support;
mod switches;
