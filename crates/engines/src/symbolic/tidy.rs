//! Models with small inputs. People read them more easily, and annotations are exact on them.

use quod_logic::{BinaryOp, Evaluator, Kind, Model, Sort, Term};
use rustc_hash::FxHashSet;

use super::executor::Halt;
use super::memory::WORD;
use super::prover::{Possibility, Prover};
use super::unrolling::{Choice, Unrolling};

/// Before a counterexample is shown, the solver is asked for one with inputs this small.
const SMALL: i128 = 100;
/// With annotations, it is first asked for one that a quantifier's few instances cover.
const TINY: i128 = 3;
/// The most that one element of a caller's array is taken to need.
const BYTES_PER_ELEMENT: i128 = 8;
const MAX_TIDIED_INPUTS: usize = 64;
const TIDYING_EFFORT: u32 = 200;
const EFFORT_WITH_ANNOTATIONS: u32 = 2_000;

impl Prover<'_> {
    /// A better model of `failure` than this one, if one comes cheaply.
    pub(super) fn tidy(
        &mut self,
        unrolling: &Unrolling,
        failure: Term,
        model: &mut Evaluator<Model>,
    ) -> Result<Option<Evaluator<Model>>, Halt> {
        let (terms, has_annotations) =
            (&self.workspace.terms, self.workspace.layout.scope.has_annotations);
        let inputs = unrolling.choices.iter().filter_map(|&(guard, choice)| match choice {
            Choice::Input(value) if matches!(terms.sort(value), Sort::Bits(9..) | Sort::Int) => {
                model.holds(&terms.table(), guard).then_some(value)
            }
            _ => None,
        });
        let inputs: Vec<_> = inputs.collect();
        if inputs.len() > MAX_TIDIED_INPUTS {
            return Ok(None);
        }
        let elements = self.elements(failure);
        let within =
            |values: &[Term], limit| terms.all(values.iter().map(|&it| self.is_within(it, limit)));
        let sizes: Vec<_> = unrolling.census.sizes.values().copied().collect();
        let small = |limit| {
            terms.and(within(&inputs, limit), within(&sizes, (limit + 1) * BYTES_PER_ELEMENT))
        };
        let exact = terms.all(unrolling.exactness.iter().copied());
        let mut wishes = vec![terms.and(small(SMALL), within(&elements, SMALL)), small(SMALL)];
        if has_annotations {
            wishes.insert(0, terms.and(small(TINY), within(&elements, SMALL)));
            wishes.extend([within(&sizes, SMALL * BYTES_PER_ELEMENT), Term::TRUE]);
        }
        wishes.dedup();
        let effort = if has_annotations { EFFORT_WITH_ANNOTATIONS } else { TIDYING_EFFORT };
        for wish in wishes.into_iter().map(|wish| terms.and(wish, exact)) {
            if model.holds(&terms.table(), wish) {
                break;
            } else if let Possibility::Possible(model) = self.ask(&[failure, wish], Some(effort))? {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    fn is_within(&self, value: Term, limit: i128) -> Term {
        let (terms, width) = (&self.workspace.terms, self.workspace.terms.width(value));
        if terms.sort(value) == Sort::Int {
            let [low, high] = [-limit, limit].map(|end| terms.integer(end));
            return terms.and(terms.int_le(low, value), terms.int_le(value, high));
        }
        terms.ule(terms.add(value, terms.int(width, limit)), terms.int(width, 2 * limit))
    }

    /// The unknown elements that `root` reads: of arrays, and with annotations, of memory.
    fn elements(&self, root: Term) -> Vec<Term> {
        let (table, has_annotations) =
            (self.workspace.terms.table(), self.workspace.layout.scope.has_annotations);
        let (mut seen, mut elements) = (FxHashSet::default(), Vec::new());
        if has_annotations || table.has_unbounded() {
            table.post_order(
                root,
                &mut seen,
                |seen, term| seen.contains(&term),
                |seen, term| {
                    seen.insert(term);
                    match table.kind(term) {
                        Kind::Binary(BinaryOp::Read, ..) => elements.push(term),
                        Kind::Select(..) if table.sort(term) == WORD => elements.push(term),
                        _ => {}
                    }
                },
            );
        }
        elements
    }
}
