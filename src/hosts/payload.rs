//! Reads a few values out of a large JSON text whose shape is not ours. No tree is built, so megabytes of some tool's
//! output cost no memory, and a value of an unexpected type is only absent.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserializer as _,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_bytes::ByteBuf;
use serde_json::{Deserializer, value::RawValue};

/// No host writes an object with more. Those beyond are not read.
const MAX_MEMBERS: usize = 1000;

/// The object that a host wrote to the hook's stdin.
#[derive(Clone)]
pub struct Payload<'a>(BTreeMap<String, Loose<'a>>);

impl<'a> Payload<'a> {
    pub fn parse(json: &'a str) -> Result<Payload<'a>, String> {
        let object = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        Ok(Payload(Loose(object).members()))
    }

    pub fn get(&self, name: &str) -> Option<Loose<'a>> {
        self.0.get(name).copied()
    }

    /// For a host that has its own name for a member. `None` changes nothing.
    pub fn with(mut self, name: &str, value: Option<Loose<'a>>) -> Payload<'a> {
        self.0.extend(value.map(|value| (name.into(), value)));
        self
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.json() == "true")
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.text()
    }

    pub fn required(&self, name: &str) -> Result<String, String> {
        self.text(name).ok_or_else(|| format!("it has no {name}"))
    }
}

/// A JSON value that has not been parsed yet.
#[derive(Clone, Copy)]
pub struct Loose<'a>(&'a RawValue);

impl<'a> Loose<'a> {
    /// The value that the text begins with, whatever follows it.
    pub fn first_in(text: &'a str) -> Option<Loose<'a>> {
        Deserializer::from_str(text).into_iter().next()?.ok().map(Loose)
    }

    pub fn json(self) -> &'a str {
        self.0.get()
    }

    /// Read as bytes, since a JavaScript host may write half a surrogate pair.
    pub fn text(self) -> Option<String> {
        let bytes: ByteBuf = serde_json::from_str(Some(self.json()).filter(|json| json.starts_with('"'))?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    /// An object's members. Any other value has none.
    pub fn members(self) -> BTreeMap<String, Loose<'a>> {
        let mut members = BTreeMap::new();
        self.each('{', |name, value| {
            if let Some(name) = name.filter(|_| members.len() < MAX_MEMBERS) {
                members.insert(name, value);
            }
        });
        members
    }

    /// The first `Some` that `find` returns for an array's items.
    pub fn find_item<T>(self, mut find: impl FnMut(Loose<'a>) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.each('[', |_, item| found = found.take().or_else(|| find(item)));
        found
    }

    fn each(self, opening: char, visit: impl FnMut(Option<String>, Loose<'a>)) {
        if self.json().starts_with(opening) {
            // The text is known to be JSON.
            _ = Deserializer::from_str(self.json()).deserialize_any(Each(visit));
        }
    }
}

struct Each<F>(F);

impl<'a, F: FnMut(Option<String>, Loose<'a>)> Visitor<'a> for Each<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((name, value)) = members.next_entry::<ByteBuf, _>()? {
            self.0(String::from_utf8(name.into_vec()).ok(), Loose(value));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(None, Loose(item));
        }
        Ok(())
    }
}
