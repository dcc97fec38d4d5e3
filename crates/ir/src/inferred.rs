//! Annotations that Quod finds itself. Engines make them, and front ends write them as source.

use std::sync::Arc;

use crate::{
    Binder, BinderId, BlockId, Formula, Label, Logic, ProcedureId, Region, Type, VariableId,
};

/// One clause of a loop's annotation, or the measure of a recursive procedure.
#[derive(Clone, Debug)]
pub struct Inferred {
    pub procedure: ProcedureId,
    /// The head of the loop; `None` for the procedure itself.
    pub head: Option<BlockId>,
    pub clause: Clause,
    /// What the binders of the clause stand for.
    pub vocabulary: Arc<Vocabulary>,
}

#[derive(Clone, Debug)]
pub enum Clause {
    Invariant(Formula),
    /// All that the loop writes: the variables, and the regions of memory.
    Frame {
        variables: Vec<VariableId>,
        regions: Vec<Region>,
    },
    /// Integers that fall lexicographically, the first being the most significant.
    Variant(Vec<Formula>),
}

/// The states that a clause can speak of. Each is a label of its formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Time {
    Here,
    /// The start of the procedure.
    Pre,
    /// Just before the loop.
    LoopEntry,
}

/// Binders that are numbered after those of the program's logic. A clause may quantify over the
/// program's own binders too, but all its free ones are [`Word::Value`]s.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    first: u32,
    words: Vec<(Binder, Word)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// The variable of a quantifier, a `Let` or a region.
    Bound,
    /// A global, or a variable of the clause's procedure.
    Value(VariableId, Time),
}

impl Time {
    pub const ALL: [Time; 3] = [Self::Here, Self::Pre, Self::LoopEntry];

    pub fn label(self) -> Label {
        Label(self as u32)
    }

    pub fn of(label: Label) -> Time {
        Self::ALL[label.0 as usize]
    }
}

impl Vocabulary {
    pub fn new(logic: &Logic) -> Self {
        Self { first: logic.binders.len() as u32, words: Vec::new() }
    }

    /// A new variable for a quantifier.
    pub fn bound(&mut self, binder: Binder) -> BinderId {
        self.words.push((binder, Word::Bound));
        BinderId(self.first + self.words.len() as u32 - 1)
    }

    /// The one binder for `variable` at `time`, read as `ty`.
    pub fn value(&mut self, variable: VariableId, time: Time, name: &str, ty: Type) -> BinderId {
        let word = Word::Value(variable, time);
        let known = self.iter().find(|(_, binder, it)| *it == word && binder.ty == ty);
        known.map(|(id, ..)| id).unwrap_or_else(|| {
            self.words.push((Binder { name: name.into(), ty }, word));
            BinderId(self.first + self.words.len() as u32 - 1)
        })
    }

    pub fn word(&self, id: BinderId) -> Word {
        id.0.checked_sub(self.first).map_or(Word::Bound, |index| self.words[index as usize].1)
    }

    pub fn binder<'a>(&'a self, logic: &'a Logic, id: BinderId) -> &'a Binder {
        match id.0.checked_sub(self.first) {
            Some(index) => &self.words[index as usize].0,
            None => &logic.binders[id],
        }
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (BinderId, &Binder, Word)> {
        (self.first..).zip(&self.words).map(|(id, (binder, word))| (BinderId(id), binder, *word))
    }
}
