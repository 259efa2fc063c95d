//! The inside of `timekeeper-conformance`, shared by its binary and its tests.
//! It is not an offered interface: only the command line and the file formats are.
#![doc(hidden)]

pub mod cli;
pub mod client;
pub mod json_schema;
pub mod jsonrpc;
pub mod lines;
pub mod meta;
pub mod official;
pub mod process;
pub mod record;
pub mod report;
pub mod revision;
pub mod server;
pub mod transcript;
pub mod verdict;
