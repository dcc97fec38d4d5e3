//! Formulas over a procedure's variables, in a normal form that makes equal guesses look equal.

mod export;
mod normal;
mod quantifier;
mod theory;

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use quod_ir::{
    ByteState, FunctionId, Label, Operator, Quantifier, StaticId, Time, Type, VariableId,
};
use rustc_hash::FxBuildHasher;

pub use export::Exporter;
pub use theory::{Definition, Theory};

#[derive(Clone, Debug, Eq)]
pub struct Expr(Rc<Node>);

#[derive(Debug, PartialEq, Eq)]
struct Node {
    hash: u64,
    size: u32,
    op: Op,
    operands: Vec<Expr>,
}

/// A variable of the logic. The program's binders keep their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

/// As [`quod_ir::Node`], where no more is said.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    Null,
    Static(StaticId),
    Variable(VariableId, Time, Type),
    Name(Name),
    /// A factor for each operand, and a constant. An integer has no operand.
    Sum(Vec<i128>, i128),
    Not,
    Binary(Operator),
    Ite,
    /// The body, then for each variable the least value and the first past the greatest, or `Unknown`.
    Quantified(Quantifier, Vec<(Name, Type)>),
    Apply(FunctionId, Vec<Label>),
    Wrap(u8, bool),
    Base,
    Offset,
    /// How many elements of this size the first pointer is past the second.
    Distance(i128),
    Load(Label, Type),
    Bytes(ByteState, Label),
    Separated,
    /// The start and the size of each exception.
    Unchanged(Label, Label),
    Unknown,
}

impl Name {
    /// The indices of guessed quantifiers.
    pub const K: Name = Name(u32::MAX);
    pub const L: Name = Name(u32::MAX - 1);
    const FIRST_HOLE: u32 = 1 << 31;

    /// A place in a schema that terms are tried in.
    pub fn hole(number: usize) -> Name {
        Name(Self::FIRST_HOLE + number as u32)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Expr {
    /// Larger expressions are unknown, so that no walk over one is long.
    const MAX_SIZE: u32 = 2000;

    fn raw(op: Op, operands: Vec<Expr>) -> Expr {
        let own = match op {
            Op::Sum(_, 0) | Op::Binary(Operator::Advance) if !operands.is_empty() => 0,
            _ => 1,
        };
        let size = own + operands.iter().map(Expr::size).sum::<u32>();
        if size > Self::MAX_SIZE {
            return Expr::unknown();
        }
        Expr(Rc::new(Node { hash: FxBuildHasher.hash_one((&op, &operands)), size, op, operands }))
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn operands(&self) -> &[Expr] {
        &self.0.operands
    }

    /// About how many words it takes to write.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    pub fn unknown() -> Expr {
        Expr::raw(Op::Unknown, Vec::new())
    }

    pub fn leaf(op: Op) -> Expr {
        Expr::raw(op, Vec::new())
    }

    pub fn truth(value: bool) -> Expr {
        Expr::leaf(Op::Bool(value))
    }

    pub fn integer(value: i128) -> Expr {
        Expr::leaf(Op::Sum(Vec::new(), value))
    }

    pub fn name(name: Name) -> Expr {
        Expr::leaf(Op::Name(name))
    }

    pub fn constant(&self) -> Option<i128> {
        match self.op() {
            Op::Sum(factors, constant) if factors.is_empty() => Some(*constant),
            _ => None,
        }
    }

    pub fn with(&self, operator: Operator, right: &Expr) -> Expr {
        Expr::new(Op::Binary(operator), vec![self.clone(), right.clone()])
    }

    pub fn plus(&self, constant: i128) -> Expr {
        Expr::sum([(self.clone(), 1)], constant)
    }

    pub fn minus(&self, other: &Expr) -> Expr {
        Expr::sum([(self.clone(), 1), (other.clone(), -1)], 0)
    }

    pub fn times(&self, factor: i128) -> Expr {
        Expr::sum([(self.clone(), factor)], 0)
    }

    pub fn not(&self) -> Expr {
        Expr::new(Op::Not, vec![self.clone()])
    }

    pub fn equals(&self, other: &Expr) -> Expr {
        self.with(Operator::Eq, other)
    }

    pub fn implies(&self, other: &Expr) -> Expr {
        self.with(Operator::Implies, other)
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Expr>) -> Expr {
        conjuncts.into_iter().fold(Expr::truth(true), |all, it| all.with(Operator::And, &it))
    }

    pub fn conjuncts(&self) -> Vec<Expr> {
        match (self.op(), self.operands()) {
            (Op::Binary(Operator::And), both) => both.iter().flat_map(Expr::conjuncts).collect(),
            (Op::Bool(true), _) => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// The operands but for a quantifier's bounds, which only repeat its guard.
    pub fn parts(&self) -> &[Expr] {
        match self.op() {
            Op::Quantified(..) => &self.operands()[..1],
            _ => self.operands(),
        }
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn contains(&self, part: &Expr) -> bool {
        self.any(&|it| it == part)
    }

    /// The distinct subexpressions that pass `test`, outermost first.
    pub fn find(&self, test: &impl Fn(&Expr) -> bool) -> Vec<Expr> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(next) = pending.pop() {
            if test(next) && !found.contains(next) {
                found.push(next.clone());
            }
            pending.extend(next.parts().iter().rev());
        }
        found
    }

    /// Replaces the outermost subexpressions for which `replacement` has an answer.
    pub fn rewrite(&self, replacement: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
        replacement(self).unwrap_or_else(|| match self.parts() {
            [] => self.clone(),
            parts => {
                let parts = parts.iter().map(|part| part.rewrite(replacement));
                Expr::new(self.op().clone(), parts.collect())
            }
        })
    }

    pub fn replace(&self, old: &Expr, new: &Expr) -> Expr {
        self.rewrite(&|it| (it == old).then(|| new.clone()))
    }

    /// Puts values for names, all at once.
    pub fn substitute(&self, values: &[(Name, Expr)]) -> Expr {
        self.rewrite(&|it| match it.op() {
            Op::Name(name) => values.iter().find(|it| it.0 == *name).map(|it| it.1.clone()),
            _ => None,
        })
    }

    pub fn relabel(&self, label: &impl Fn(Label) -> Label) -> Expr {
        let op = match self.op().clone() {
            Op::Apply(function, labels) => {
                Op::Apply(function, labels.into_iter().map(label).collect())
            }
            Op::Load(at, ty) => Op::Load(label(at), ty),
            Op::Bytes(state, at) => Op::Bytes(state, label(at)),
            Op::Unchanged(since, until) => Op::Unchanged(label(since), label(until)),
            other => other,
        };
        Expr::new(op, self.parts().iter().map(|part| part.relabel(label)).collect())
    }

    pub fn free_names(&self) -> Vec<Name> {
        let mut names = Vec::new();
        if let Op::Name(name) = self.op() {
            names.push(*name);
        }
        for name in self.parts().iter().flat_map(Expr::free_names) {
            let is_bound =
                matches!(self.op(), Op::Quantified(_, own) if own.iter().any(|it| it.0 == name));
            if !is_bound && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub fn is_unknown(&self) -> bool {
        *self.op() == Op::Unknown
    }

    /// Whether it is an element of an array, or any other cell of memory.
    pub fn is_read(&self) -> bool {
        matches!(self.op(), Op::Load(..) | Op::Binary(Operator::Element))
    }

    /// Whether it is arithmetic on variables, and on cells such as `list->length`.
    pub fn is_scalar(&self) -> bool {
        match (self.op(), self.operands()) {
            (Op::Load(..), [pointer]) => {
                pointer.split_pointer().1.constant().is_some() && pointer.is_scalar()
            }
            (Op::Binary(Operator::Element) | Op::Apply(..) | Op::Quantified(..), _) => false,
            (Op::Bytes(..) | Op::Unknown, _) => false,
            (_, operands) => operands.iter().all(Expr::is_scalar),
        }
    }

    /// Whether it is arithmetic on variables alone.
    pub fn is_plain(&self) -> bool {
        !self.any(&|it| {
            it.is_read()
                || matches!(
                    it.op(),
                    Op::Apply(..) | Op::Quantified(..) | Op::Bytes(..) | Op::Unknown
                )
        })
    }
}
