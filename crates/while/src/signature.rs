//! What the resolver has found of a file's names, for those who work on its tree.

use std::collections::BTreeMap;

use crate::Error;
use crate::resolve::{self, Storage, Type};
use crate::syntax::File;

#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// Each global variable, and whether it is an array.
    pub globals: BTreeMap<String, bool>,
    /// In the order of the file's.
    pub functions: Vec<FunctionSignature>,
}

#[derive(Clone, Debug)]
pub struct FunctionSignature {
    pub is_predicate: bool,
    /// The globals that it depends on.
    pub reads: Vec<String>,
}

/// Fails just where [`compile`](crate::compile) would.
pub fn signature(file: &File) -> Result<Signature, Error> {
    let symbols = resolve::file(file)?;
    let globals = symbols.variables().filter(|&it| symbols.variable(it).storage == Storage::Global);
    let name = |slot| symbols.variable(slot).name.text.clone();
    let function = |(index, effects): (usize, &resolve::Effects)| FunctionSignature {
        is_predicate: symbols.result_of(index) == Type::Bool,
        reads: effects.mentions.iter().map(|&slot| name(slot)).collect(),
    };
    Ok(Signature {
        globals: globals.map(|slot| (name(slot), symbols.type_of(slot) == Type::Array)).collect(),
        functions: symbols.functions.iter().enumerate().map(function).collect(),
    })
}
