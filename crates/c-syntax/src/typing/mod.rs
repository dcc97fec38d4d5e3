//! The rules of C that are not grammar: scopes, linkage, conversions and the types of operators.
//! The parser calls them, and they build the tree.

mod access;
mod atomic;
mod builtin;
mod conversion;
mod node;
mod operator;
mod parts;
mod scope;
mod size;
mod symbol;

pub(crate) use builtin::Generic;
pub(crate) use parts::{Parts, Slot};
pub(crate) use scope::{Declared, Meaning, Scopes};
pub(crate) use symbol::{Declaration, Linked};
