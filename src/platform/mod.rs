//! All that differs between operating systems. Both modules offer the same names.
#![allow(unsafe_code, reason = "some system calls have no safe wrapper")]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub mod installing;

#[cfg(unix)]
mod descendants;
#[cfg_attr(unix, path = "input_unix.rs")]
#[cfg_attr(windows, path = "input_windows.rs")]
mod input;
#[cfg_attr(unix, path = "job_unix.rs")]
#[cfg_attr(windows, path = "job_windows.rs")]
mod job;
mod process;

use std::pin::Pin;

pub use input::Input;
pub use job::Job;
pub use process::Process;
pub use system::*;
use tokio::io::{AsyncRead, AsyncWrite};

/// musl's own allocator is slow, and maps and unmaps memory dozens of times in each launch.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// stdin and stdout. Dropping this leaves them as they were found.
pub struct Streams {
    pub input: Box<dyn AsyncRead + Unpin>,
    pub output: Box<dyn AsyncWrite + Unpin>,
    /// Ready when there is no point in going on, where the system tells.
    pub interrupted: Pin<Box<dyn Future<Output = ()>>>,
    _restore: Box<dyn std::any::Any>,
}

impl Streams {
    /// Works on any kind of stream, at the price of a hop to another thread for each read and write.
    fn threaded() -> Streams {
        Streams {
            input: Box::new(tokio::io::stdin()),
            output: Box::new(tokio::io::stdout()),
            interrupted: Box::pin(std::future::pending()),
            _restore: Box::new(()),
        }
    }
}
