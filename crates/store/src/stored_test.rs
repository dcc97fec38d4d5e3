//! The choices of one execution, as text.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use quod_ir::{EntryId, Program, StaticId};
use quod_ledger::{Choices, ObjectName, Placement};
use quod_logic::{Sort, integer};
use serde::{Deserialize, Serialize};

/// Each list of numbers is one string, with spaces between. An object is `static.N` or `new.N`, and
/// then `/OFFSET` for each pointer that leads on from it.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredTest {
    pub entry: String,
    /// An unbounded integer has a sign; bits have none.
    inputs: BTreeMap<String, String>,
    /// By `OBJECT EPOCH`: each offset and its byte.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    bytes: BTreeMap<String, String>,
    /// `null`, `fresh OFFSET SIZE` or `beside OBJECT DISTANCE`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pointers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    addresses: BTreeMap<String, u64>,
    /// By `ARRAY INDEX`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    elements: BTreeMap<String, String>,
}

impl StoredTest {
    pub fn of(program: &Program, entry: EntryId, choices: &Choices) -> Self {
        let is_unbounded =
            program.variables.values().any(|it| it.sort == Sort::Int && it.shown.is_some());
        let number =
            |&value: &u128| if is_unbounded { unbounded(value) } else { value.to_string() };
        let (memory, list) = (&choices.memory, |words: Vec<String>| words.join(" "));
        let inputs = choices
            .inputs
            .iter()
            .map(|(name, values)| (name.clone(), list(values.iter().map(number).collect())));
        let bytes = memory.bytes.iter().map(|((name, epoch), bytes)| {
            (
                format!("{} {epoch}", object(name)),
                list(bytes.iter().map(|(at, byte)| format!("{at} {byte}")).collect()),
            )
        });
        let pointers = memory.placements.iter().map(|(name, placement)| {
            let placement = match placement {
                Placement::Null => "null".into(),
                Placement::Fresh { offset, size } => format!("fresh {offset} {size}"),
                Placement::Beside { other, distance } => {
                    format!("beside {} {distance}", object(other))
                }
            };
            (object(name), placement)
        });
        let elements = memory
            .elements
            .iter()
            .map(|(&(array, at), &value)| (format!("{array} {}", unbounded(at)), unbounded(value)));
        StoredTest {
            entry: program.entries[entry].function.clone(),
            inputs: inputs.collect(),
            bytes: bytes.collect(),
            pointers: pointers.collect(),
            addresses: memory.addresses.iter().map(|(name, &at)| (object(name), at)).collect(),
            elements: elements.collect(),
        }
    }

    pub fn choices(&self) -> Option<Choices> {
        let mut choices = Choices::default();
        for (name, values) in &self.inputs {
            choices.inputs.insert(
                name.clone(),
                values.split_whitespace().map(parse_number).collect::<Option<_>>()?,
            );
        }
        for (key, bytes) in &self.bytes {
            let ((name, epoch), words) =
                (key.split_once(' ')?, Vec::from_iter(bytes.split_whitespace()));
            let (name, epoch) = (parse_object(name)?, epoch.parse().ok()?);
            for pair in words.chunks_exact(2) {
                choices.memory.set_byte(&name, epoch, pair[0].parse().ok()?, pair[1].parse().ok()?);
            }
        }
        for (name, placement) in &self.pointers {
            let placement = match Vec::from_iter(placement.split(' '))[..] {
                ["null"] => Placement::Null,
                ["fresh", offset, size] => {
                    Placement::Fresh { offset: offset.parse().ok()?, size: size.parse().ok()? }
                }
                ["beside", other, by] => {
                    Placement::Beside { other: parse_object(other)?, distance: by.parse().ok()? }
                }
                _ => return None,
            };
            choices.memory.placements.insert(parse_object(name)?, placement);
        }
        for (name, &address) in &self.addresses {
            choices.memory.addresses.insert(parse_object(name)?, address);
        }
        for (key, value) in &self.elements {
            let (array, at) = key.split_once(' ')?;
            choices
                .memory
                .elements
                .insert((array.parse().ok()?, parse_number(at)?), parse_number(value)?);
        }
        Some(choices)
    }
}

fn unbounded(code: u128) -> String {
    format!("{:+}", integer::try_decode(code).unwrap_or_default())
}

fn parse_number(text: &str) -> Option<u128> {
    match text.starts_with(['+', '-']) {
        true => {
            Some(integer::encode(&text.parse::<BigInt>().ok()?)).filter(|&it| integer::is_exact(it))
        }
        false => text.parse().ok(),
    }
}

fn object(name: &ObjectName) -> String {
    match name {
        ObjectName::Static(id) => format!("static.{}", id.0),
        ObjectName::Allocated(number) => format!("new.{number}"),
        ObjectName::Reached(parent, offset) => format!("{}/{offset}", object(parent)),
    }
}

fn parse_object(text: &str) -> Option<ObjectName> {
    /// No execution follows a longer chain of the caller's pointers.
    const MAX_DEPTH: usize = 300;
    let mut parts = text.splitn(MAX_DEPTH, '/');
    let root = match parts.next()?.split_once('.')? {
        ("static", number) => ObjectName::Static(StaticId(number.parse().ok()?)),
        ("new", number) => ObjectName::Allocated(number.parse().ok()?),
        _ => return None,
    };
    parts.try_fold(root, |parent, offset| {
        Some(ObjectName::Reached(parent.into(), offset.parse().ok()?))
    })
}
