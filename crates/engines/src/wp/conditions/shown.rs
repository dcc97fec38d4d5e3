//! The parts of a state that a diagnosis shows, under the user's names.

use num_traits::One;
use quod_ir::Representation;
use quod_logic::Sort;
use quod_solver::quantified::Expr;

use super::Generator;
use super::state::{Datum, State};
use crate::wp::theory::{Memory, Theory};

const MAX_NUMBERS: usize = 40;
const MAX_ELEMENTS: usize = 6;

#[derive(Clone, Default)]
pub struct Shown {
    pub numbers: Vec<(String, Expr)>,
    arrays: Vec<Array>,
}

#[derive(Clone)]
struct Array {
    name: String,
    /// The arguments of a read of it, but for the last.
    source: Vec<Expr>,
    /// That last argument, for its first element.
    start: Expr,
}

impl Shown {
    /// Adds the numbers of an earlier state that this one has no name for.
    pub(super) fn recall(&mut self, earlier: &Shown) {
        let is_new = |it: &&(String, Expr)| self.numbers.iter().all(|(name, _)| *name != it.0);
        let new: Vec<_> = earlier.numbers.iter().filter(is_new).cloned().collect();
        self.numbers.extend(new);
    }

    /// The elements that `goal` reads: each array's name, an index, and the value there.
    pub fn elements(&self, theory: &Theory, goal: Expr) -> Vec<(String, Expr, Expr)> {
        let (pool, mut found) = (&theory.pool, Vec::new());
        let in_scope = pool.free_variables(goal);
        for (name, read) in pool.applications(goal) {
            let arguments = pool.shape(read).operands();
            let Some((&last, source)) = arguments.split_last() else { continue };
            let Some(array) =
                self.arrays.iter().find(|it| it.source == source && !pool.is_users(name))
            else {
                continue;
            };
            let index = pool.sub(last, array.start);
            // A constant or a multiple may lead to a member of a structure, and not to an element.
            let is_element = source.len() == 1
                || pool.as_sum(index).parts.iter().any(|(_, it)| it.magnitude().is_one());
            if is_element && pool.free_variables(read).iter().all(|it| in_scope.contains(it)) {
                found.push((array.name.clone(), index, read));
            }
        }
        found.truncate(MAX_ELEMENTS);
        found
    }
}

impl Generator<'_> {
    /// The named variables of the current procedure, then the global ones.
    pub(super) fn shown(&self, state: &State) -> Shown {
        let (theory, pool, mut shown) = (self.theory, &self.theory.pool, Shown::default());
        for owner in [Some(self.frame().procedure), None] {
            for (&id, datum) in &state.variables {
                let variable = &theory.program.variables[id];
                let name = || variable.name.clone();
                match (datum, variable.shown.filter(|_| variable.owner == owner), variable.sort) {
                    (_, None | Some(Representation::Float(_)), _) | (_, _, Sort::Bool) => {}
                    (&Datum::Plain(array), _, Sort::Array) => shown.arrays.push(Array {
                        name: name(),
                        source: vec![array],
                        start: pool.number(0),
                    }),
                    (Datum::Plain(value), ..) => shown.numbers.push((name(), *value)),
                    (Datum::Word(word), ..) => shown.numbers.push((name(), word.value)),
                    (Datum::Pointer { object, offset }, ..) => {
                        let views = theory.cells.iter().zip(&state.memory.0[Memory::FIRST_VIEW..]);
                        let fitting = views.filter(|(it, _)| {
                            !it.is_pointer && it.access.bytes() == self.alignment_of(id)
                        });
                        shown.arrays.extend(fitting.map(|(cells, &contents)| {
                            let start = pool.div(offset.value, pool.number(cells.grain));
                            Array { name: name(), source: vec![contents, *object], start }
                        }));
                    }
                }
            }
        }
        shown.numbers.truncate(MAX_NUMBERS);
        shown
    }
}
