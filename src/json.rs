//! JSON that is kept as text until someone needs its value. Numbers stay exact, and what nobody reads costs no tree.

use std::{cell::Cell, collections::BTreeMap, io};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, Error, value::MapDeserializer},
};
use serde_json::value::RawValue;

use crate::text::{excerpt, steers_terminal};

pub type Payload = Box<RawValue>;

/// An object, read one level deep.
pub type JsonObject = BTreeMap<String, Box<RawValue>>;

/// A string or an integer of any size, as the client wrote it.
#[derive(Clone, Debug, Serialize)]
pub struct RequestId(Box<RawValue>);

impl<'de> Deserialize<'de> for RequestId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        if raw.get().starts_with('"') || integer(raw.get()).is_some() {
            Ok(RequestId(raw))
        } else {
            Err(D::Error::custom("expected a string or an integer"))
        }
    }
}

/// A tool's result in both of the forms that a reply carries.
pub struct ToolOutput {
    pub structured: Payload,
    pub indented: String,
}

impl ToolOutput {
    pub fn new(value: &impl Serialize) -> ToolOutput {
        ToolOutput { structured: payload(value), indented: written(|out| serde_json::to_writer_pretty(out, value)) }
    }
}

pub fn payload(value: &impl Serialize) -> Payload {
    RawValue::from_string(written(|out| serde_json::to_writer(out, value))).expect("serde_json wrote it")
}

pub fn append(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(Buffer(out), value).expect(STRING_KEYS);
}

fn written(write: impl FnOnce(Buffer) -> serde_json::Result<()>) -> String {
    let mut out = Vec::with_capacity(512);
    write(Buffer(&mut out)).expect(STRING_KEYS);
    String::from_utf8(out).expect("serde_json wrote it")
}

/// serde_json fails only on a map whose keys are not strings.
const STRING_KEYS: &str = "our types have string keys";

/// Most pieces of JSON are one byte, such as a quote or a comma. A plain `Vec` would call `memcpy` for each, and musl's
/// is slow enough to make that a fifth of a tool call.
struct Buffer<'a>(&'a mut Vec<u8>);

impl io::Write for Buffer<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        match piece {
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(piece),
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// JSON text that is safe to show. serde_json escapes only the ASCII control codes.
pub fn printable(json: &str) -> String {
    let escaped = |c: char| if c >= '\x7f' && steers_terminal(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    json.chars().map(escaped).collect()
}

/// Reads an object into a struct. The error names the member at fault.
pub fn decode<T: DeserializeOwned>(object: &JsonObject) -> Result<T, String> {
    let current = Cell::new(None);
    let members = object.iter().map(|(name, value)| (name.as_str(), &**value));
    let members = members.inspect(|(name, _)| current.set(Some(*name)));
    let decoded = T::deserialize(MapDeserializer::<_, serde_json::Error>::new(members));
    decoded.map_err(|error| match current.get() {
        // Only an error inside a member has a position, and that position is of no use to the reader.
        Some(name) if error.line() > 0 => {
            let position = format!(" at line {} column {}", error.line(), error.column());
            format!("{name}: {}", excerpt(error.to_string().trim_end_matches(&position)))
        }
        _ => error.to_string(),
    })
}

/// The value of a JSON text that is a whole number, such as `1800`, `1800.0` or `1.8e3`, saturating at the type's
/// ends. It works on the digits, since a float would take `0.99999999999999999999` for 1.
pub fn integer(json: &str) -> Option<i128> {
    if let Ok(plain) = json.parse() {
        return Some(plain);
    }
    let (sign, unsigned) = json.strip_prefix('-').map_or((1, json), |rest| (-1, rest));
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let exponent = exponent.parse::<i32>().unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX });
    let zeros = u32::try_from(i64::from(exponent) + whole.len() as i64 - significant.len() as i64).ok()?;
    Some(sign * significant.parse().unwrap_or(i128::MAX).saturating_mul(10_i128.saturating_pow(zeros)))
}

/// Whether arrays and objects nest more than `limit` deep. serde_json does not count inside text that it keeps raw.
pub fn nests_past(json: &[u8], limit: usize) -> bool {
    if memchr::memchr2_iter(b'[', b'{', json).nth(limit).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0_usize, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == limit => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_exactly() {
        let whole = [("1800", 1800), ("1800.0", 1800), ("1.8e3", 1800), ("18000E-1", 1800), ("-2.50e+1", -25)];
        let extreme =
            [("9007199254740993.0", 9007199254740993), ("-0.0e-99999999999", 0), ("1e99999999999", i128::MAX)];
        for (json, value) in whole.into_iter().chain(extreme) {
            assert_eq!(integer(json), Some(value), "{json}");
        }
        for json in ["0.5", "0.99999999999999999999", "1e-1", "1e-99999999999", "\"1\"", "true", "null", "[1]"] {
            assert_eq!(integer(json), None, "{json}");
        }
    }

    #[test]
    fn only_real_brackets_count_as_nesting() {
        assert!(!nests_past(br#"[[],[],{"\"[[[":1}]"#, 2));
        assert!(nests_past(br#"["\\",[{}]]"#, 2));
    }
}
