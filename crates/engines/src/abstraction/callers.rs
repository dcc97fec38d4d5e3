//! Names for the objects that an entry's caller supplies, where those are separate.
//!
//! There they form trees, in which each object is reached by one pointer. So the place of that
//! pointer sorts them into classes that share no object.

use quod_domains::numbers::Progression;
use quod_ir::InputId;

use super::context::Context;
use super::memory::{ObjectId, Targets};

/// The pointers at lower offsets each lead to a class of their own.
const FIELD_BYTES: i128 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Supplied {
    /// What a state knows of each class that it does not list. No pointer leads to it.
    Unlisted,
    /// The object of a parameter or of a global pointer.
    Argument(InputId),
    /// The object of the pointer at this offset of a root: an argument, or the program's own object.
    Member(ObjectId, u16),
    /// The other objects under a root, by the offset of their pointer, if that is a field's.
    Deeper(ObjectId, Option<u16>),
}

impl Supplied {
    pub fn is_unique(self) -> bool {
        matches!(self, Self::Argument(_) | Self::Member(..))
    }
}

impl Context<'_> {
    /// Where the caller's pointers that were at these offsets of `holder` may lead.
    pub fn supplied_in(&self, holder: ObjectId, offsets: Progression) -> Targets {
        let root = match self.supplied(holder) {
            Some(Supplied::Member(root, _) | Supplied::Deeper(root, _)) => root,
            _ => holder,
        };
        let step = self.program.pointer_width as usize / 8;
        let is_read = |&at: &i128| offsets.meet(Progression::single(at)).is_some();
        let fields: Vec<_> = (0..FIELD_BYTES).step_by(step).filter(is_read).collect();
        let others =
            (offsets.count() > fields.len() as i128).then_some(Supplied::Deeper(root, None));
        let field = |at: i128| match root == holder && self.is_unique(root) {
            true => Supplied::Member(root, at as u16),
            false => Supplied::Deeper(root, Some(at as u16)),
        };
        let classes = fields.into_iter().map(field).chain(others);
        classes.map(|class| self.callers_object(class)).chain([ObjectId::CALLER_NULL]).collect()
    }
}
