//! The front end from outside: text in, a tree or an error out. gcc is the oracle.

mod accepted;
mod acsl;
mod errors;
mod files;
mod initializers;
mod layouts;
mod limits;
mod locations;
mod support;
mod trees;
