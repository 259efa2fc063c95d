//! The transcript format: one JSON object a line, appended as things happen. `docs/clients.md` describes it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Tells apart the processes that wrote to one file.
    pub launch: u64,
    /// Milliseconds since that launch.
    pub ms: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    Start {
        version: u32,
        harness: String,
        unix_seconds: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        client: Option<String>,
        command: Vec<String>,
    },
    /// At most one line, with its newline. A line that came in pieces takes several entries.
    Data {
        from: Side,
        data: Data,
    },
    Closed {
        from: Side,
    },
    Signal {
        number: i32,
    },
    Exit {
        status: u8,
    },
    /// Later releases may add events.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Client,
    Server,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Data {
    Text(String),
    Bytes(Vec<u8>),
}

impl Data {
    fn new(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Bytes(bytes.to_vec()), |text| Self::Text(text.to_owned()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// Appends one launch to a file that other launches may be writing too. Nothing is buffered.
pub struct Writer {
    file: File,
    launch: u64,
    started: Instant,
}

impl Writer {
    pub fn start(path: &Path, client: Option<String>, command: Vec<String>) -> Result<Self> {
        let start = || -> io::Result<Self> {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            let mut writer = Self { file, launch: 0, started: Instant::now() };
            let unix_seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            let harness = env!("CARGO_PKG_VERSION").to_owned();
            writer.append([Event::Start { version: VERSION, harness, unix_seconds, client, command }])?;
            Ok(writer)
        };
        start().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn data(&mut self, from: Side, bytes: &[u8]) -> io::Result<()> {
        let pieces = bytes.split_inclusive(|&byte| byte == b'\n');
        self.append(pieces.map(|piece| Event::Data { from, data: Data::new(piece) }))
    }

    pub fn append(&mut self, events: impl IntoIterator<Item = Event>) -> io::Result<()> {
        self.file.lock()?;
        let written = self.append_locked(events);
        self.file.unlock().and(written)
    }

    fn append_locked(&mut self, events: impl IntoIterator<Item = Event>) -> io::Result<()> {
        let length = self.file.metadata()?.len();
        // A launch that was killed inside a write leaves half a line. Start a new one after it.
        let mut last = [b'\n'];
        if length > 0 {
            self.file.seek(SeekFrom::End(-1))?;
            self.file.read_exact(&mut last)?;
        }
        let mut lines = if last == *b"\n" { Vec::new() } else { vec![b'\n'] };
        for event in events {
            if matches!(event, Event::Start { .. }) {
                // The file's length is a unique number for the launch, since each launch appends to it.
                self.launch = length;
            }
            let entry = Entry { launch: self.launch, ms: self.started.elapsed().as_millis() as u64, event };
            serde_json::to_writer(&mut lines, &entry)?;
            lines.push(b'\n');
        }
        self.file.write_all(&lines)
    }
}

/// Reads a transcript, and can go on when it has grown.
pub struct Reader {
    file: BufReader<File>,
    lines_read: usize,
}

impl Reader {
    pub fn new(file: File) -> Self {
        Self { file: BufReader::new(file), lines_read: 0 }
    }

    /// Runs `work` while no launch can write.
    pub fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.file().lock()?;
        let result = work(self);
        self.file().unlock()?;
        result
    }

    pub fn file(&self) -> &File {
        self.file.get_ref()
    }

    /// The next entry, skipping any that a kill cut short. `None` means that there is no more yet.
    pub fn entry(&mut self) -> Result<Option<Entry>> {
        for line in self.file.by_ref().split(b'\n') {
            self.lines_read += 1;
            match serde_json::from_slice(&line?) {
                Ok(Entry { event: Event::Start { version, .. }, .. }) if version != VERSION => {
                    bail!("the transcript is of version {version}, and this release reads version {VERSION}")
                }
                Ok(entry) => return Ok(Some(entry)),
                Err(error) if error.is_eof() => {}
                Err(error) => {
                    return Err(error).context(format!("the transcript is damaged in line {}", self.lines_read));
                }
            }
        }
        Ok(None)
    }
}

/// Hands `each` whatever arrives, as it arrives, until the input ends or `each` fails.
pub fn for_each_chunk(mut input: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut chunk = vec![0; 1 << 16];
    loop {
        match input.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Ok(length) => each(&chunk[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
