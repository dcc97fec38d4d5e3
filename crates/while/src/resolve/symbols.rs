//! What the names of a file stand for.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::syntax::{Expression, Name, Span};

/// A variable of the source, of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Integer,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    /// A procedure's parameter or result.
    Local,
    /// A quantifier's variable, or a function's parameter.
    Bound,
    /// A term of a loop's variant, as it was at the start of the round.
    Measure,
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Where it first appears.
    pub name: Name,
    pub storage: Storage,
    /// `None` if nothing says; then it is an integer.
    pub(super) ty: Option<Type>,
}

/// What a function, procedure or fact does. Once resolved, it includes what its callees do.
#[derive(Debug, Default)]
pub(crate) struct Effects {
    /// The globals that it names, in code or in annotations.
    pub mentions: BTreeSet<Slot>,
    /// The globals and its own array parameters that it may write.
    pub writes: BTreeSet<Slot>,
    /// The functions that it applies itself.
    pub(super) applies: BTreeSet<usize>,
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug)]
pub(crate) struct CallSite {
    pub callee: usize,
    pub span: Span,
    /// Each array parameter, with the array that it is given and where.
    pub(super) arrays: Vec<(Slot, Slot, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// An index into the file's functions.
    Function(usize),
    Min,
    Max,
    Abs,
}

#[derive(Debug, Default)]
pub(crate) struct Symbols {
    pub(super) variables: Vec<Variable>,
    /// By the span of each occurrence of a name.
    pub(super) uses: FxHashMap<Span, Slot>,
    /// By the span of each term of a loop's variant.
    pub(super) measures: FxHashMap<Span, Slot>,
    pub(super) function_names: FxHashMap<String, usize>,
    pub(super) procedure_names: FxHashMap<String, usize>,
    pub(super) results: Vec<Option<Type>>,
    /// The globals that a function mentions are its hidden parameters.
    pub functions: Vec<Effects>,
    /// In the order of [`File::routines`](crate::syntax::File::routines).
    pub routines: Vec<Effects>,
}

impl Symbols {
    pub fn slot(&self, name: &Name) -> Slot {
        self.uses[&name.span]
    }

    pub fn variables(&self) -> impl Iterator<Item = Slot> {
        (0..self.variables.len()).map(Slot)
    }

    pub fn measure(&self, term: &Expression) -> Slot {
        self.measures[&term.span]
    }

    pub fn variable(&self, slot: Slot) -> &Variable {
        &self.variables[slot.0]
    }

    pub fn type_of(&self, slot: Slot) -> Type {
        self.variable(slot).ty.unwrap_or(Type::Integer)
    }

    pub fn result_of(&self, function: usize) -> Type {
        self.results[function].unwrap_or(Type::Integer)
    }

    /// The file's own functions come before the built-in ones.
    pub fn callee(&self, name: &Name) -> Option<Callee> {
        let built_in = match &*name.text {
            "min" => Some(Callee::Min),
            "max" => Some(Callee::Max),
            "abs" => Some(Callee::Abs),
            _ => None,
        };
        self.function_names.get(&name.text).map(|&index| Callee::Function(index)).or(built_in)
    }

    pub fn procedure(&self, name: &Name) -> usize {
        self.procedure_names[&name.text]
    }

    /// `roots`, and the routines that they call, by way of those that `enters` allows.
    pub fn reached(&self, roots: &[usize], enters: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(routine) = pending.pop() {
            if reached.insert(routine) {
                let callees = self.routines[routine].calls.iter().map(|call| call.callee);
                pending.extend(callees.filter(|&callee| enters(callee)));
            }
        }
        reached
    }

    pub fn is_recursive_call(&self, caller: usize, callee: usize) -> bool {
        self.reached(&[callee], |_| true).contains(&caller)
    }
}
