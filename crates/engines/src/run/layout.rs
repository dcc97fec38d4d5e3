//! Where a test case puts the caller's pointers, at an entry that lets them alias.

use std::hash::BuildHasher;

use fastrand::Rng;
use quod_interpreter::{CallersPointer, ObjectName, Placement};
use quod_ir::StaticId;
use rustc_hash::FxBuildHasher;

use super::values::mix;

/// Without a seed, a chain of pointers ends after this many.
const PLAIN_DEPTH: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// With 0, each pointer has an object of its own.
    pub seed: u64,
    /// The offsets of fresh pointers, where they are not 0.
    pub offsets: Vec<(ObjectName, i64)>,
}

impl Layout {
    pub fn random(rng: &mut Rng) -> Layout {
        Layout { seed: if rng.bool() { 0 } else { rng.u64(..) }, offsets: Vec::new() }
    }

    pub fn move_pointers(&mut self, offsets: Vec<(ObjectName, i64)>) {
        self.offsets.retain(|(name, _)| offsets.iter().all(|(other, _)| other != name));
        self.offsets.extend(offsets);
    }

    /// `statics` are those that a caller can point into.
    pub fn place(
        &self,
        pointer: &CallersPointer,
        earlier: &[CallersPointer],
        statics: &[StaticId],
    ) -> Placement {
        let own = self.offsets.iter().find(|(name, _)| *name == pointer.name);
        let (offset, depth) = (own.map_or(0, |&(_, offset)| offset), depth(&pointer.name));
        let fresh = Placement::Fresh { offset, size: 0 };
        if self.seed == 0 {
            return if depth <= PLAIN_DEPTH { fresh } else { Placement::Null };
        }
        let mut rng = Rng::with_seed(mix(self.seed, FxBuildHasher.hash_one(&pointer.name)));
        let align = i64::from(pointer.align);
        // Pointers of unlike alignment have unlike types, which C does not let alias.
        let is_alike = |other: &&CallersPointer| other.align == pointer.align || depth > 0;
        let alike: Vec<_> = earlier.iter().filter(is_alike).collect();
        match (rng.u32(..16), rng.choice(alike), rng.choice(statics)) {
            (roll, ..) if roll <= 2 * depth.min(4) => Placement::Null,
            (9, _, Some(&id)) => Placement::Beside {
                other: ObjectName::Static(id),
                distance: align * rng.i64(0..=2),
            },
            (10, ..) => Placement::Fresh { offset, size: align as u64 * rng.u64(1..=16) },
            (11 | 12, Some(other), _) => {
                Placement::Beside { other: other.name.clone(), distance: 0 }
            }
            (5..=8 | 13.., Some(other), _) => {
                let reach = rng.i64(1..=6);
                let distance = align * rng.i64(-reach..=reach);
                Placement::Beside { other: other.name.clone(), distance }
            }
            (15, ..) if own.is_none() => Placement::Fresh { offset: 8 * align, size: 0 },
            _ => fresh,
        }
    }
}

/// How many of the caller's pointers lead to this one.
fn depth(name: &ObjectName) -> u32 {
    match name {
        ObjectName::Reached(parent, _) => 1 + depth(parent),
        _ => 0,
    }
}
