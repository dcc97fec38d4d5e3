//! What is known of pointers, and of what objects hold.

mod contents;
mod object;
mod spans;
mod targets;

pub use contents::{Contents, END, Location};
pub use object::{Life, Object};
pub use targets::{ObjectId, Targets, Value};
