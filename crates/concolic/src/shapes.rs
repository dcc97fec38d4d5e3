//! The shapes of the caller's memory, by lazy initialisation (Khurshid, Păsăreanu and Visser, 2003):
//! each pointer that an execution reads may be null, new, or one of its type that came before.

use quod_interpreter::{Machine, Player};
use quod_ir::{Program, StaticId};
use quod_ledger::{Choices, ObjectName, ObjectSource, Placement};

use crate::Typing;
use crate::symbols::set_input;
use crate::trace::{RootPointer, Trace};

/// How many of the pointers before it, the latest, one may alias.
const MAX_ALIASES: usize = 4;
const FRESH: Placement = Placement::Fresh { offset: 0, size: 0 };

/// Where each pointer that an execution read is, in order.
pub type Shape = Vec<(ObjectName, Placement)>;

pub struct Shapes<'a> {
    pub program: &'a Program,
    pub typing: Typing<'a>,
    pub choices: &'a Choices,
    pub trace: &'a Trace,
    pub machine: &'a Machine<'a>,
    pub player: &'a Player<'a>,
}

impl Shapes<'_> {
    pub fn shape(&self) -> Shape {
        let roots = self.trace.roots.iter().map(|root| root.name.clone());
        let placed = self.player.placed.iter().map(|(pointer, _)| pointer.name.clone());
        let reached = placed.filter(|name| matches!(name, ObjectName::Reached(..)));
        let names = roots.chain(reached).chain(self.machine.followed_pointers());
        let placement = |name: &ObjectName| match self.root(name) {
            Some(root) if root.is_null => Placement::Null,
            root => {
                let default = if root.is_some() { FRESH } else { Placement::Null };
                self.choices.memory.placements.get(name).cloned().unwrap_or(default)
            }
        };
        names.map(|name| (name.clone(), placement(&name))).collect()
    }

    fn root(&self, name: &ObjectName) -> Option<&RootPointer> {
        self.trace.roots.iter().find(|root| root.name == *name)
    }

    fn type_of(&self, mut name: &ObjectName) -> Option<usize> {
        let mut offsets = Vec::new();
        while let ObjectName::Reached(parent, offset) = name {
            offsets.insert(0, *offset);
            name = parent;
        }
        let root = match *name {
            ObjectName::Static(id) => ObjectSource::Static(id),
            _ => *self.trace.sites.get(name)?,
        };
        (self.typing)(root, &offsets)
    }

    /// The other places for a pointer, the simplest first.
    pub fn alternatives(&self, (name, present): &(ObjectName, Placement)) -> Vec<Placement> {
        let mut all = vec![FRESH, Placement::Null];
        if let Some((pointer, earlier)) = self.player.placed.iter().find(|it| it.0.name == *name) {
            let (own, is_root) = (self.type_of(name), self.root(name).is_some());
            let has_own_object = |other: &&ObjectName| {
                !matches!(self.choices.memory.placements.get(other), Some(Placement::Beside { .. }))
            };
            let is_alike = |other: &ObjectName| own.is_some() && self.type_of(other) == own;
            let earlier = earlier.iter().rev().map(|other| &other.name).filter(has_own_object);
            let is_mutable = |id: &StaticId| is_root && !self.program.statics[*id].read_only;
            let statics = self.program.statics.ids().filter(is_mutable).map(ObjectName::Static);
            let others: Vec<_> =
                earlier.cloned().chain(statics).filter(is_alike).take(MAX_ALIASES).collect();
            // Two arrays may also overlap in part.
            let step = i64::from(pointer.align);
            for &distance in [0, step, -step].iter().take(if is_root { 3 } else { 1 }) {
                all.extend(
                    others.iter().map(|other| Placement::Beside { other: other.clone(), distance }),
                );
            }
        }
        all.retain(|placement| placement != present);
        all
    }

    pub fn with(&self, name: &ObjectName, placement: Placement) -> Choices {
        let mut choices = self.choices.clone();
        if let Some(root) = self.root(name) {
            let (input, is_null) =
                (&self.program.inputs[root.input].name, placement == Placement::Null);
            set_input(&mut choices, input, root.position, (!is_null).into(), 1);
        }
        choices.memory.placements.insert(name.clone(), placement);
        choices
    }

    /// Where the precondition speaks of bytes before a pointer, the object must start there.
    pub fn moved(&self) -> Option<Choices> {
        let (offsets, mut choices) = (self.machine.better_offsets(), self.choices.clone());
        for (name, offset) in offsets {
            choices.memory.placements.insert(name, Placement::Fresh { offset, size: 0 });
        }
        (choices != *self.choices).then_some(choices)
    }
}
