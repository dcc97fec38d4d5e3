//! The oracle that answers with the user's values.

use std::cell::OnceCell;
use std::collections::VecDeque;

use num_bigint::BigInt;
use quod_ir::{Action, Input, InputId, Origin, Program, Representation};
use quod_logic::{FloatFormat, Sort, integer, mask};
use rustc_hash::FxHashMap;

use crate::{ObjectName, Oracle};

pub(crate) struct Given<'a> {
    program: &'a Program,
    /// The values that go to no input by name.
    values: VecDeque<&'a str>,
    named: FxHashMap<&'a str, VecDeque<&'a str>>,
    /// By the array's name and the index.
    elements: FxHashMap<(&'a str, u128), u128>,
    /// The names of the arrays, in the order of their `Havoc` statements.
    arrays: Vec<&'a str>,
    error: &'a OnceCell<String>,
}

impl<'a> Given<'a> {
    pub fn new(
        program: &'a Program,
        inputs: &'a [String],
        error: &'a OnceCell<String>,
    ) -> Result<Self, String> {
        let (values, named, elements, arrays) = Default::default();
        let mut given = Given { program, values, named, elements, arrays, error };
        for text in inputs {
            let Some((name, value)) = text.split_once('=') else {
                given.values.push_back(text);
                continue;
            };
            let element = name.trim().strip_suffix(']').and_then(|rest| rest.split_once('['));
            let name = element.map_or(name, |(name, _)| name).trim();
            match (sort_of(program, name), element) {
                (None, _) => return Err(format!("the program has no input `{name}`")),
                (Some(Sort::Array), Some((_, index))) => {
                    let codes = unbounded(index.trim()).zip(unbounded(value.trim()));
                    let (index, value) = codes.ok_or_else(|| {
                        format!("`{name}` takes integers, as in `{name}[0]=1`, not `{text}`")
                    })?;
                    given.elements.insert((name, index), value);
                }
                (Some(Sort::Array), None) => {
                    return Err(format!(
                        "`{name}` is an array: give its elements, as in `{name}[0]=1`"
                    ));
                }
                (_, Some(_)) => return Err(format!("`{name}` is not an array")),
                (_, None) => given.named.entry(name).or_default().push_back(value),
            }
        }
        Ok(given)
    }
}

/// An input's name, and then the variable's if it is `havoc y`.
fn names(input: &str) -> impl Iterator<Item = &str> {
    std::iter::once(input).chain(input.strip_prefix("havoc "))
}

/// The sort of an input with this name.
fn sort_of(program: &Program, name: &str) -> Option<Sort> {
    let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
    blocks.flat_map(|block| &block.statements).find_map(|statement| match statement.action {
        Action::Havoc { target, input } if program.inputs[input].name == name => {
            Some(program.variables[target].sort)
        }
        _ => None,
    })
}

impl Oracle for Given<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        let input = &self.program.inputs[input];
        let is_given =
            matches!(input.origin, Origin::Call(_) | Origin::Parameter | Origin::Volatile);
        let named = names(&input.name).find_map(|name| self.named.get_mut(name)?.pop_front());
        let Some(text) = named.or_else(|| is_given.then(|| self.values.pop_front()).flatten())
        else {
            return 0;
        };
        parse(text.trim(), input, sort).unwrap_or_else(|expected| {
            self.error.get_or_init(|| format!("`{}` takes {expected}, not `{text}`", input.name));
            0
        })
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }

    fn new_array(&mut self, array: u32, input: InputId) {
        if array as usize == self.arrays.len() {
            self.arrays.push(&self.program.inputs[input].name);
        }
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        let mut names = names(self.arrays[array as usize]);
        names.find_map(|name| self.elements.get(&(name, index)).copied()).unwrap_or(0)
    }
}

fn unbounded(text: &str) -> Option<u128> {
    // Parsing takes quadratic time.
    let is_short = text.len() as u64 <= integer::MAX_BITS;
    let number: BigInt = is_short.then(|| text.parse().ok())??;
    Some(integer::encode(&number)).filter(|&code| integer::is_exact(code))
}

/// The value, or what was expected in its place.
fn parse(text: &str, input: &Input, sort: Sort) -> Result<u128, String> {
    let (below, above) = match input.shown {
        _ if sort == Sort::Int => {
            return unbounded(text)
                .ok_or_else(|| format!("an integer of at most {} bits", integer::MAX_BITS));
        }
        Representation::Float(format) => {
            let value = match format {
                FloatFormat::Single => text.parse::<f32>().map(f64::from),
                _ => text.parse(),
            };
            return value.map(|value| format.encode(value)).map_err(|_| "a number".into());
        }
        Representation::Pointer if text == "NULL" => return Ok(0),
        Representation::Signed if sort != Sort::Bool => {
            (1 << (sort.width() - 1), mask(sort.width()) >> 1)
        }
        _ => (0, mask(sort.width())),
    };
    let (digits, is_negative) = text.strip_prefix('-').map_or((text, false), |rest| (rest, true));
    let size =
        digits.strip_prefix("0x").map_or(digits.parse(), |hex| u128::from_str_radix(hex, 16));
    match size {
        Ok(size) if is_negative && size <= below => Ok(size.wrapping_neg()),
        Ok(size) if !is_negative && size <= above => Ok(size),
        _ if below == 0 => Err(format!("an integer from 0 to {above}")),
        _ => Err(format!("an integer from -{below} to {above}")),
    }
}
