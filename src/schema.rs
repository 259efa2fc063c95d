//! The types that `build.rs` generates from `schema/`: one module per era and per tool, and two that they share.
#![allow(clippy::all)] // typify's output is never patched.

include!(concat!(env!("OUT_DIR"), "/types.rs"));
