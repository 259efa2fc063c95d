//! All that differs between operating systems. Both modules offer the same names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::pin::Pin;

pub use system::*;
use tokio::io::{AsyncRead, AsyncWrite};

/// stdin and stdout. Dropping this leaves them as they were found.
pub struct Streams {
    pub input: Box<dyn AsyncRead + Unpin>,
    pub output: Box<dyn AsyncWrite + Unpin>,
    /// Ready when nobody reads stdout any more, where the system tells.
    pub output_closed: Pin<Box<dyn Future<Output = ()>>>,
    _restore: Vec<Box<dyn std::any::Any>>,
}

impl Streams {
    /// Works on any kind of stream, at the price of a hop to another thread for each read and write.
    fn threaded() -> Streams {
        Streams {
            input: Box::new(tokio::io::stdin()),
            output: Box::new(tokio::io::stdout()),
            output_closed: Box::pin(std::future::pending()),
            _restore: Vec::new(),
        }
    }
}
