//! What a prover tries beside bits, where sums and products of wide words are in the way.

use quod_logic::{Evaluator, Term};
use quod_solver::{Answer, OverIntegers, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Algebra, is_product};
use super::executor::Halt;
use super::names::{Name, Part};
use super::prover::{Possibility, Prover};
use super::unrolling::{Condition, Unrolling};

/// One query tries normal forms until they have failed on so many conditions.
const MAX_FAILURES: usize = 12;
/// While integers may do better, bits get only this many conflicts at first.
const BRIEF_EFFORT: u32 = 700;

pub struct Arithmetic<'a> {
    algebra: Algebra<'a>,
    /// The conditions that normal forms have failed on.
    tried: FxHashSet<Condition>,
    /// Each term without its products.
    relaxed: FxHashMap<Term, Term>,
    /// `None` where no process can be had.
    integers: Option<OverIntegers>,
    /// Whether they answered last, where bits did not.
    integers_lead: bool,
}

impl<'a> Prover<'a> {
    pub fn with_arithmetic(mut self) -> Self {
        let (task, terms) = (self.task, &self.workspace.terms);
        let arithmetic = Arithmetic {
            algebra: Algebra::new(task, terms),
            tried: FxHashSet::default(),
            relaxed: FxHashMap::default(),
            integers: OverIntegers::new(task.options.backend, task.keep_going.clone()),
            integers_lead: false,
        };
        self.arithmetic = Some(arithmetic);
        self
    }

    pub(super) fn by_any_means(
        &mut self,
        means: &mut Arithmetic<'a>,
        conditions: &[Condition],
        effort: u32,
    ) -> Result<Possibility, Halt> {
        let mut nonlinear = conditions.to_vec();
        nonlinear.retain(|it| means.algebra.has_product(it.coarse));
        self.by_normal_form(means, &nonlinear, MAX_FAILURES)?;
        let has_led = means.integers_lead;
        if has_led && let Some(answer) = self.by_integers(means, conditions, effort)? {
            return Ok(answer);
        }
        means.integers_lead = false;
        let brief = self.by_bits(conditions, Some(effort.min(BRIEF_EFFORT)))?;
        if !matches!(brief, Possibility::Undecided(Unknown::OutOfEffort)) {
            return Ok(brief);
        }
        self.by_normal_form(means, conditions, MAX_FAILURES)?;
        if !has_led && let Some(answer) = self.by_integers(means, conditions, effort)? {
            return Ok(answer);
        }
        self.by_bits(conditions, Some(effort))
    }

    /// Rids the unrolling of products: a condition is ruled out by normal form, or else its products
    /// may have any value. What is left is quick to decide, but its models may not be real.
    pub fn relax(&mut self, unrolling: &mut Unrolling) -> Result<(), Halt> {
        let Some(mut means) = self.arithmetic.take() else { return Ok(()) };
        let claims = unrolling.claims.iter_mut().flatten().map(|claim| &mut claim.1);
        let obligations = unrolling.obligations.iter_mut().map(|it| &mut it.condition);
        for condition in claims.chain(obligations).chain(&mut unrolling.cuts) {
            let Condition { coarse, rest } = *condition;
            if means.algebra.has_product(coarse) || means.algebra.has_product(rest) {
                self.by_normal_form(&mut means, &[*condition], 1)?;
                let coarse = if self.has_ruled_out(*condition) { Term::FALSE } else { coarse };
                let [coarse, rest] = [coarse, rest].map(|it| self.without_products(&mut means, it));
                *condition = Condition { coarse, rest };
            }
        }
        self.arithmetic = Some(means);
        Ok(())
    }

    fn without_products(&self, means: &mut Arithmetic<'a>, root: Term) -> Term {
        let (terms, names, mut order) = (&self.workspace.terms, &self.workspace.names, Vec::new());
        let done = |images: &FxHashMap<Term, Term>, term| images.contains_key(&term);
        terms.table().post_order(root, &mut means.relaxed, done, |images, term| {
            images.insert(term, term);
            order.push(term);
        });
        for term in order.into_iter().filter(|&term| means.algebra.has_product(term)) {
            let (sort, is_free) = (terms.sort(term), is_product(&terms.table(), term));
            let image = match is_free {
                true => {
                    names.symbol(terms, names.under(Name::default(), Part::Product(term)), sort)
                }
                false => terms.rebuild(terms.kind(term), sort, |operand| means.relaxed[&operand]),
            };
            means.relaxed.insert(term, image);
        }
        means.relaxed[&root]
    }

    fn by_normal_form(
        &mut self,
        means: &mut Arithmetic<'a>,
        conditions: &[Condition],
        mut failures_left: usize,
    ) -> Result<(), Halt> {
        for condition in self.still_open(conditions) {
            if failures_left > 0
                && means.algebra.suits(condition.coarse)
                && means.tried.insert(condition)
            {
                match means.algebra.rules_out(condition.rest, condition.coarse)? {
                    true => _ = self.impossible.insert(condition),
                    false => failures_left -= 1,
                }
            }
        }
        Ok(())
    }

    fn by_integers(
        &mut self,
        means: &mut Arithmetic<'a>,
        conditions: &[Condition],
        effort: u32,
    ) -> Result<Option<Possibility>, Halt> {
        let (terms, open) = (&self.workspace.terms, self.still_open(conditions));
        let query = terms.any(open.iter().map(|&condition| self.exact(condition)));
        let Some(integers) = means.integers.as_mut().filter(|_| terms.value(query).is_none())
        else {
            return Ok(None);
        };
        let answer = match integers.check(&terms.table(), query, Some(effort)) {
            Answer::Sat(model) => Some(Possibility::Possible(Evaluator::new(model))),
            Answer::Unsat => Some(Possibility::Impossible),
            Answer::Unknown(Unknown::Interrupted) => return Err(Halt::Interrupted),
            Answer::Unknown(_) => None,
        };
        if matches!(answer, Some(Possibility::Impossible)) {
            self.impossible.extend(open);
        }
        means.integers_lead = answer.is_some();
        Ok(answer)
    }
}
