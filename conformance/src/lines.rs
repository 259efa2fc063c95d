//! Reads lines up to a limit, so that a program under test cannot use up the harness's memory.

use std::io::{self, BufRead, Read};

/// What ended a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Newline,
    EndOfInput,
    /// The limit was passed. The rest of the line, which may never end, is still unread.
    Limit,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    /// Without the final `\n`.
    pub bytes: Vec<u8>,
    pub ending: Ending,
}

/// Reads the next line, holding at most one byte more than `limit`. `None` is the end of input.
pub fn read_line(reader: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_until(b'\n', &mut bytes)?;
    let ending = match bytes.pop_if(|last| *last == b'\n') {
        Some(_) => Ending::Newline,
        None if bytes.is_empty() => return Ok(None),
        None if bytes.len() > limit => Ending::Limit,
        None => Ending::EndOfInput,
    };
    Ok(Some(Line { bytes, ending }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_ended_each_line() {
        let mut input = &b"1234\n\n123456"[..];
        let mut next = || read_line(&mut input, 4).unwrap().map(|line| (line.bytes, line.ending));
        assert_eq!(next(), Some((b"1234".to_vec(), Ending::Newline)));
        assert_eq!(next(), Some((Vec::new(), Ending::Newline)));
        assert_eq!(next(), Some((b"12345".to_vec(), Ending::Limit)));
        assert_eq!(next(), Some((b"6".to_vec(), Ending::EndOfInput)));
        assert_eq!(next(), None);
    }

    #[test]
    fn gives_up_on_an_endless_line() {
        let mut endless = io::BufReader::new(io::repeat(b'x'));
        let line = read_line(&mut endless, 1000).unwrap().unwrap();
        assert_eq!((line.bytes.len(), line.ending), (1001, Ending::Limit));
    }
}
