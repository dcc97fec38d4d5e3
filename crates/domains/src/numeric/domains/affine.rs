//! Affine equalities (Karr, 1976), one system for each pack.
//!
//! A symbol that may have wrapped around stays in the equations, but stands there for some integer
//! with the same low bits. So `x + 2 * y == n` survives, modulo a power of two, where no bound does.

use quod_logic::{Sort, Symbol};

use super::equations::Equations;
use crate::numbers::{Progression, Range};
use crate::numeric::pointwise::Entry;
use crate::numeric::{Bounds, Fact, Numeric, Row, Space, Test, Value};
use crate::{Domain, Trie, Widening};

pub type Affine = Trie<Subspace>;

/// A new value, while the old one is still needed. It comes last, so it is a pivot.
const SCRATCH: Symbol = Symbol(u32::MAX);

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Subspace {
    equations: Equations,
    /// The symbols of the equations of which only the low bits are meant; sorted.
    wrapped: Vec<Symbol>,
}

impl Subspace {
    fn is_exact(&self, form: &Row) -> bool {
        form.terms().all(|(symbol, _)| !self.wrapped.contains(&symbol))
    }

    /// How many low bits the form has in common with its value in the equations; `None` for all.
    fn bits(&self, space: &Space, form: &Row) -> Option<u32> {
        let wrapped = form.terms().filter(|(symbol, _)| self.wrapped.contains(symbol));
        wrapped.map(|(symbol, _)| space.number(symbol).sort.width()).min()
    }

    fn mark(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        self.wrapped.extend(symbols);
        self.wrapped.retain(|&symbol| self.equations.mentions(symbol));
        self.wrapped.sort();
        self.wrapped.dedup();
    }

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value) {
        let (number, exact) = (space.number(symbol), value.exact.and_then(|it| it.exact()));
        let is_exact = |form: &Row| exact == Some(*form) && self.is_exact(form);
        let is_usable = |form: &Row| {
            form.terms().all(|(source, _)| space.pack(source) == space.pack(symbol))
                && self.bits(space, form).is_none_or(|bits| bits >= number.sort.width())
        };
        let (low, high) = number.bounds(value.range);
        let (form, wraps) = match value.modular.filter(is_usable) {
            Some(form) if is_exact(&form) => (Some(form), false),
            Some(form) if form.arity() > 0 && number.sort != Sort::Int => (Some(form), true),
            _ => ((low == high).then(|| Row::constant(low)), false),
        };
        // If an equation has no integer solution, it is still sound to go on without it.
        form.and_then(|form| self.equations.add(&form.minus(&Row::symbol(SCRATCH))?));
        self.equations.project_out(symbol);
        let renaming = Row::symbol(SCRATCH).minus(&Row::symbol(symbol));
        let definition = self.equations.project_out(SCRATCH).zip(renaming);
        definition.and_then(|(row, zero)| self.equations.add(&row.eliminate(SCRATCH, &zero)?.0));
        self.wrapped.retain(|&other| other != symbol);
        self.mark(wraps.then_some(symbol));
    }

    fn assume_wraps_to_zero(
        &mut self,
        space: &Space,
        form: &Row,
        width: u32,
        holds: bool,
    ) -> Option<()> {
        let is_usable = self.bits(space, form).is_none_or(|bits| bits >= width);
        let Some((rest, scale)) = self.equations.residue(form).filter(|_| is_usable) else {
            return Some(());
        };
        if rest.arity() == 0 {
            return ((rest.constant / scale % (1 << width) == 0) == holds).then_some(());
        }
        // Moving a free symbol by a multiple of 2^width makes the form zero outright. The pivots
        // that depend on it must move by such multiples too, and none may have more bits.
        let Some((free, _)) = rest.terms().find(|term| term.1.abs() == 1) else { return Some(()) };
        let rows = self.equations.rows().iter().filter(|row| row.factor(free) != 0);
        let moved: Vec<_> = rows.filter_map(|row| row.terms().last()).chain([(free, 1)]).collect();
        let can_move = |&(symbol, factor): &(Symbol, i128)| {
            factor == 1 && space.number(symbol).sort.width() <= width
        };
        if holds && scale == 1 && !self.is_exact(form) && moved.iter().all(can_move) {
            self.equations.add(&rest)?;
            self.mark(moved.into_iter().map(|(symbol, _)| symbol));
        }
        Some(())
    }
}

impl Domain for Subspace {
    fn is_within(&self, other: &Self) -> bool {
        let is_allowed = |it: &Symbol| other.wrapped.contains(it) || !other.equations.mentions(*it);
        self.wrapped.iter().all(is_allowed)
            && other.equations.rows().iter().all(|row| self.equations.implies(row))
    }

    fn join(&mut self, other: Self) {
        self.equations = self.equations.hull(&other.equations);
        self.mark(other.wrapped);
    }

    /// A join, which loses an equation or marks a symbol whenever it changes anything.
    fn widen(&mut self, other: &Self, _: Widening<'_>) -> bool {
        let size = |it: &Self| (it.equations.rows().len(), it.wrapped.len());
        let before = size(self);
        self.cover(other.clone()) && size(self) != before
    }
}

impl Entry for Subspace {
    fn is_any(&self) -> bool {
        self.equations.rows().is_empty()
    }

    /// The two may mean different integers by a wrapped symbol, so rows with one are not mixed.
    fn common(&self, other: &Self) -> Option<Self> {
        if other.is_within(self) {
            return Some(other.clone());
        }
        let (mut common, rows) = (self.clone(), other.equations.rows().iter());
        for row in rows.filter(|row| self.is_exact(row) && other.is_exact(row)) {
            common.equations.add(row)?;
        }
        Some(common)
    }
}

impl Affine {
    /// Adds an equation between the symbols' own values.
    fn equate(&mut self, space: &Space, form: &Row) -> Option<()> {
        let Some(pack) = only_pack(space, form) else { return Some(()) };
        if self.get(pack).is_some_and(|it| !it.is_exact(form) || it.equations.implies(form)) {
            return Some(());
        }
        self.entry(pack).map_or(Some(()), |subspace| subspace.equations.add(form))
    }
}

fn only_pack(space: &Space, form: &Row) -> Option<u32> {
    let mut packs = form.terms().map(|(symbol, _)| space.pack(symbol));
    packs.next().filter(|&first| packs.all(|pack| pack == first))
}

impl Numeric for Affine {
    fn meet(&mut self, other: &Self) -> Option<()> {
        self.meet_entries(other)
    }

    fn forget(&mut self, space: &Space, symbol: Symbol) {
        let pack = space.pack(symbol);
        if let Some(subspace) = self.get(pack).filter(|it| it.equations.mentions(symbol)) {
            let mut rest = subspace.clone();
            rest.equations.project_out(symbol);
            rest.mark([]);
            self.set(pack, Some(rest).filter(|rest| !rest.is_any()));
        }
    }

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value, _: Bounds<'_>) {
        if space.number(symbol).is_linear()
            && let Some(subspace) = self.entry(space.pack(symbol))
        {
            subspace.assign(space, symbol, value);
        }
    }

    fn facts(&self, space: &Space, facts: &mut Vec<Fact>) {
        self.for_each(&mut |_, subspace| {
            facts.extend(subspace.equations.rows().iter().map(|&row| {
                subspace.bits(space, &row).map_or(Fact::Zero(row), |it| Fact::WrapsToZero(row, it))
            }))
        });
    }

    fn range(&self, space: &Space, symbol: Symbol) -> Option<Range> {
        let rows = self.get(space.pack(symbol))?.equations.rows();
        let row = rows.iter().find(|row| row.is_parallel(&Row::symbol(symbol)))?;
        Some(match space.number(symbol).sort {
            Sort::Int => Range::integers_between(Some(-row.constant), Some(-row.constant)),
            sort => Range::wrapping(sort.width(), Progression::single(-row.constant)),
        })
    }

    fn restrict(&mut self, space: &Space, symbol: Symbol, range: Range) -> Option<()> {
        let (number, (low, high)) = (space.number(symbol), space.number(symbol).bounds(range));
        match number.is_linear() && low == high {
            true => self.equate(space, &Row::symbol(symbol).offset(-low)),
            false => Some(()),
        }
    }

    fn assume(&mut self, space: &Space, test: &Test, _: Bounds<'_>) -> Option<()> {
        match *test {
            Test::Zero(ref form) => self.equate(space, form),
            Test::WrapsToZero { ref form, width, holds } => {
                let pack = only_pack(space, form).filter(|&pack| self.get(pack).is_some());
                let subspace = pack.and_then(|pack| self.entry(pack));
                subspace.map_or(Some(()), |it| it.assume_wraps_to_zero(space, form, width, holds))
            }
            _ => Some(()),
        }
    }

    fn equations(&self, space: &Space, symbol: Symbol, found: &mut Vec<Row>) {
        let Some(subspace) = self.get(space.pack(symbol)) else { return };
        let rows = subspace.equations.rows().iter().filter(|row| row.factor(symbol) != 0);
        found.extend(rows.filter(|row| row.arity() > 1 && subspace.is_exact(row)));
    }
}
