//! A tool's arguments as typed data, which `build.rs` fills in, and the JSON Schema that declares them.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::json::{self, Payload};

#[derive(Serialize)]
pub struct Argument {
    #[serde(skip)]
    pub name: &'static str,
    #[serde(skip)]
    pub required: bool,
    #[serde(skip)]
    pub default: Option<DefaultValue>,
    /// Whether `""` is an error, although the argument is optional.
    #[serde(skip)]
    pub refuses_empty: bool,
    /// Another name for this argument. If that one has a value, `""` is allowed here.
    #[serde(skip)]
    pub other_spelling: Option<&'static str>,
    /// Whether 0 reaches the tool although it is below the minimum, since some models fill every argument.
    #[serde(skip)]
    pub allows_zero: bool,
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub examples: &'static [&'static str],
    pub description: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Kind {
    String {
        #[serde(skip_serializing_if = "Option::is_none")]
        max_length: Option<usize>,
    },
    Array {
        items: &'static Kind,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_items: Option<usize>,
    },
    Integer {
        #[serde(skip_serializing_if = "Option::is_none")]
        minimum: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        maximum: Option<i64>,
    },
}

pub enum DefaultValue {
    Integer(i64),
    /// The local zone, which is known only at launch. It is not declared if it has no name.
    LocalZone,
}

pub fn declare(arguments: &[Argument], local_zone: Option<&str>) -> Payload {
    let property = |argument| Property::new(argument, local_zone);
    json::payload(&InputSchema {
        properties: arguments.iter().map(property).collect(),
        required: arguments.iter().filter(|argument| argument.required).map(|argument| argument.name).collect(),
    })
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "object")]
struct InputSchema<'a> {
    #[serde(serialize_with = "by_name")]
    properties: Vec<Property<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    required: Vec<&'a str>,
}

#[derive(Serialize)]
struct Property<'a> {
    #[serde(flatten)]
    argument: &'a Argument,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Value>,
}

impl<'a> Property<'a> {
    fn new(argument: &'a Argument, local_zone: Option<&str>) -> Property<'a> {
        let default = argument.default.as_ref().and_then(|default| match *default {
            DefaultValue::Integer(integer) => Some(integer.into()),
            DefaultValue::LocalZone => local_zone.map(Value::from),
        });
        Property { argument, default }
    }
}

fn by_name<S: Serializer>(properties: &[Property], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(properties.iter().map(|property| (property.argument.name, property)))
}
