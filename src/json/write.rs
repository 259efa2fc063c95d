//! Writes JSON. This is the larger part of what a call costs.

use std::{io, mem::MaybeUninit};

use serde::Serialize;
use serde_json::value::RawValue;

use super::Payload;

/// Most replies fit, and so are not moved as they grow.
const USUAL_BYTES: usize = 512;

pub fn append(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(Pieces(out), value).expect("our types have string keys");
}

pub fn payload(value: &impl Serialize) -> Payload {
    let mut json = Vec::with_capacity(USUAL_BYTES);
    append(&mut json, value);
    // SAFETY: serde_json has just written it. `to_raw_value` would parse it again.
    unsafe { unchecked(json) }
}

/// The JSON string whose text is `compact`, indented as serde_json would. Serializing a value a second time and then
/// escaping that text would take a third of each call.
pub fn indented_string(compact: &RawValue) -> Payload {
    let mut json = Vec::with_capacity(USUAL_BYTES);
    let out = &mut Pieces(&mut json);
    let new_line = |out: &mut Pieces, depth| {
        out.append(br"\n");
        (0..depth).for_each(|_| out.append(b"  "));
    };
    let (mut rest, mut depth) = (compact.get().as_bytes(), 0);
    out.append(b"\"");
    while let [byte, after @ ..] = rest {
        rest = after;
        match (*byte, after) {
            (b'"', _) => rest = escape_again(rest, out),
            (b'[' | b'{', [end @ (b']' | b'}'), after @ ..]) => {
                out.append(&[*byte, *end]);
                rest = after;
            }
            (b'[' | b'{' | b',', _) => {
                depth += usize::from(*byte != b',');
                out.append(&[*byte]);
                new_line(out, depth);
            }
            (b']' | b'}', _) => {
                depth -= 1;
                new_line(out, depth);
                out.append(&[*byte]);
            }
            (b':', _) => out.append(b": "),
            _ => out.append(&[*byte]),
        }
    }
    out.append(b"\"");
    // SAFETY: it is one string. Compact JSON has no control codes, and each quote and backslash has been escaped.
    unsafe { unchecked(json) }
}

/// Writes a string, whose opening quote has been read, as part of another string. Returns what follows it.
fn escape_again<'a>(mut rest: &'a [u8], out: &mut Pieces) -> &'a [u8] {
    out.append(br#"\""#);
    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(b'"', b'\\', rest).expect("a JSON string ends"));
        out.append(plain);
        out.append(&[b'\\', special[0]]);
        match special {
            [b'\\', escaped @ (b'"' | b'\\'), after @ ..] => {
                out.append(&[b'\\', *escaped]);
                rest = after;
            }
            [b'\\', after @ ..] => rest = after,
            _ => return &special[1..],
        }
    }
}

/// # Safety
/// `json` is UTF-8, and one JSON value with no space around it.
unsafe fn unchecked(json: Vec<u8>) -> Payload {
    unsafe { RawValue::from_string_unchecked(String::from_utf8_unchecked(json)) }
}

/// serde_json writes in pieces of a few bytes. musl's `memcpy` is so slow to start that copying them would take a
/// quarter of each call.
struct Pieces<'a>(&'a mut Vec<u8>);

impl Pieces<'_> {
    #[inline(always)]
    fn append(&mut self, piece: &[u8]) {
        match piece.len() {
            0 => {}
            1 => self.0.push(piece[0]),
            _ => self.append_several(piece),
        }
    }

    fn append_several(&mut self, piece: &[u8]) {
        self.0.reserve(piece.len());
        let room = &mut self.0.spare_capacity_mut()[..piece.len()];
        match piece.len() {
            2..4 => copy_both_ends::<2>(piece, room),
            4..8 => copy_both_ends::<4>(piece, room),
            8..16 => copy_both_ends::<8>(piece, room),
            16..32 => copy_both_ends::<16>(piece, room),
            32..64 => copy_both_ends::<32>(piece, room),
            _ => _ = room.write_copy_of_slice(piece),
        }
        // SAFETY: the room has been filled.
        unsafe { self.0.set_len(self.0.len() + piece.len()) }
    }
}

/// Copies a piece of `N` to `2 * N` bytes. A copy of a fixed size needs no `memcpy`.
#[inline(always)]
fn copy_both_ends<const N: usize>(piece: &[u8], room: &mut [MaybeUninit<u8>]) {
    let last = piece.len() - N;
    room[..N].write_copy_of_slice(&piece[..N]);
    room[last..][..N].write_copy_of_slice(&piece[last..][..N]);
}

impl io::Write for Pieces<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    #[inline(always)]
    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        self.append(piece);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection, prelude::*};
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn pieces_of_every_length_are_written_whole() {
        let texts: Vec<String> = (0..80).map(|length| ('#'..).filter(|&c| c != '\\').take(length).collect()).collect();
        assert_eq!(payload(&texts).get(), serde_json::to_string(&texts).unwrap());
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || r#"[\[\]{}",:\\ nu\n\x00\x7fé😀]{0,8}"#;
        let leaves = prop_oneof![
            text().prop_map(Value::from),
            any::<Option<bool>>().prop_map(|it| json!(it)),
            any::<f64>().prop_map(Value::from)
        ];
        leaves.prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                collection::btree_map(text(), inner, 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #[test]
        fn indenting_agrees_with_serde_json(value in any_json()) {
            let expected = serde_json::to_string(&serde_json::to_string_pretty(&value).unwrap()).unwrap();
            prop_assert_eq!(indented_string(&payload(&value)).get().to_owned(), expected);
        }
    }
}
