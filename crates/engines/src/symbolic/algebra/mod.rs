//! Ruling out conditions with products by polynomial normal form, with no multiplier encoded.
//!
//! A condition is split into cases. A case is impossible if a difference that it says is not zero
//! reduces to zero by its equations, which holds modulo 2^n as it does for integers. The linear
//! part of the case goes to a solver, and the two pass equations to each other (Nelson and Oppen).

mod case;
mod equations;
mod polynomial;
mod reader;
#[cfg(test)]
mod tests;

use quod_logic::{BinaryOp, Evaluator, IntegerOp, Kind, Model, Term, TermTable, Terms, UnaryOp};
use quod_solver::{Answer, Solver, Unknown};
use rustc_hash::FxHashMap;

use self::case::{Case, literal};
use self::reader::Reader;
use super::executor::Halt;
use crate::Task;

/// For one condition.
const MAX_CASES: u32 = 100;
const MAX_QUERIES: u32 = 120;
const MAX_LITERALS: usize = 2_000;
/// For one case: the latest literals that are looked at, and the times that equations are passed.
const GOALS: usize = 3;
const COMPARISONS: usize = 16;
const EXCHANGES: u32 = 3;
const EFFORT: u32 = 1_000;

type Pair = (Term, Term);

pub struct Algebra<'a> {
    task: &'a Task<'a>,
    terms: &'a Terms,
    solver: Box<dyn Solver>,
    products: FxHashMap<Term, bool>,
    cases: u32,
    queries: u32,
}

/// What reducing a difference came to.
#[derive(Default)]
struct Reduction {
    is_zero: bool,
    atoms: Vec<Term>,
    /// A choice in the difference itself, and one anywhere.
    own_split: Option<Term>,
    any_split: Option<Term>,
}

/// Whether it multiplies two unknowns.
pub fn is_product(table: &TermTable, term: Term) -> bool {
    use BinaryOp::{Integer, Mul, MulOverflows, UnsignedMulOverflows};
    let Kind::Binary(op, _, factor) = table.kind(term) else { return false };
    matches!(op, Mul | MulOverflows | UnsignedMulOverflows | Integer(IntegerOp::Mul))
        && table.value(factor).is_none()
}

impl<'a> Algebra<'a> {
    pub fn new(task: &'a Task<'a>, terms: &'a Terms) -> Self {
        let solver = quod_solver::start(task.options.backend, task.keep_going.clone());
        Self { task, terms, solver, products: FxHashMap::default(), cases: 0, queries: 0 }
    }

    /// Whether two unknowns are multiplied in it.
    pub fn has_product(&mut self, root: Term) -> bool {
        let table = self.terms.table();
        let done = |known: &FxHashMap<Term, bool>, term| known.contains_key(&term);
        table.post_order(root, &mut self.products, done, |known, term| {
            let inherits = table.kind(term).operands().any(|operand| known[&operand]);
            known.insert(term, inherits || is_product(&table, term));
        });
        self.products[&root]
    }

    /// Whether the newest conjunct, which is what fails, compares two numbers for equality or has
    /// a product.
    pub fn suits(&mut self, mut condition: Term) -> bool {
        let terms = self.terms;
        while let Kind::Binary(BinaryOp::And, a, b) = terms.kind(condition) {
            condition = a.max(b);
        }
        self.has_product(condition)
            || match terms.kind(condition) {
                Kind::Unary(UnaryOp::Not, atom) => {
                    matches!(terms.kind(atom), Kind::Binary(BinaryOp::Eq, ..))
                }
                _ => false,
            }
    }

    /// Whether it is shown that these cannot both hold. What fails is looked for in `last` first.
    pub fn rules_out(&mut self, context: Term, last: Term) -> Result<bool, Halt> {
        (self.cases, self.queries) = (0, 0);
        let mut case = Case::default();
        if !case.assume(self.terms, context) {
            return Ok(true);
        }
        self.closes(&case, last)
    }

    fn closes(&mut self, case: &Case, condition: Term) -> Result<bool, Halt> {
        self.poll()?;
        let (terms, mut case) = (self.terms, case.clone());
        self.cases += 1;
        if !case.assume(terms, condition) {
            return Ok(true);
        } else if self.cases > MAX_CASES || case.literals.len() > MAX_LITERALS {
            return Ok(false);
        }
        let mut goals = case.equations(terms, false);
        goals.sort_by_key(|&(a, b)| self.has_product(a) || self.has_product(b));
        let goals = goals.split_off(goals.len().saturating_sub(GOALS));
        let mut split = None;
        for _ in 0..EXCHANGES {
            let mut atoms = Vec::new();
            for &goal in goals.iter().rev() {
                let reduction = self.reduce(&case, goal)?;
                if reduction.is_zero {
                    return Ok(true);
                } else if let Some(choice) = reduction.own_split {
                    return Ok(
                        self.closes(&case, choice)? && self.closes(&case, terms.not(choice))?
                    );
                }
                atoms.extend(reduction.atoms);
                split = split.or(reduction.any_split);
            }
            let known = case.derived.len();
            if self.consult_solver(&mut case, &atoms)? {
                return Ok(true);
            } else if case.derived.len() == known {
                break;
            }
        }
        let open = case.open.iter().rposition(|ways| ways.iter().any(|&way| self.has_product(way)));
        let open = open.or(case
            .open
            .len()
            .checked_sub(1)
            .filter(|_| split.is_none() && !goals.is_empty()));
        let ways = open.map(|at| case.open.remove(at)).or(split.map(|it| [it, terms.not(it)]));
        let Some([first, second]) = ways else { return Ok(false) };
        Ok(self.closes(&case, first)? && self.closes(&case, second)?)
    }

    fn poll(&self) -> Result<(), Halt> {
        if (self.task.keep_going)() { Ok(()) } else { Err(Halt::Interrupted) }
    }

    fn reduce(&self, case: &Case, (left, right): Pair) -> Result<Reduction, Halt> {
        let terms = self.terms;
        let mut reader = Reader::new(terms, &case.facts, terms.sort(left));
        let goal = reader.difference(left, right);
        let own_split = reader.undecided;
        let given = case.equations(terms, true).into_iter().chain(case.derived.iter().copied());
        let mut zeros = Vec::new();
        for pair in given {
            self.poll()?;
            zeros.extend(reader.zeros(pair));
        }
        let mut next = 0;
        while let Some(&atom) = reader.atoms.get(next) {
            if let Some(pair) = equations::certain(terms, &case.facts, atom) {
                self.poll()?;
                zeros.extend(reader.zeros(pair));
            }
            next += 1;
        }
        zeros.retain(|zero| !zero.is_zero());
        let is_zero = reader.ring.follows(goal, zeros, || self.poll())?;
        Ok(Reduction { is_zero, atoms: reader.atoms, own_split, any_split: reader.undecided })
    }

    /// Gives whether the linear part of the case is impossible. If not, the case gains the likely
    /// equations that follow from that part.
    fn consult_solver(&mut self, case: &mut Case, atoms: &[Term]) -> Result<bool, Halt> {
        let terms = self.terms;
        let is_ordering = |literal: &&(Term, bool)| equations::compared(terms, literal.0).is_some();
        let orderings: Vec<_> =
            case.literals.iter().rev().filter(is_ordering).take(COMPARISONS).copied().collect();
        let mut premises = self.shared_operands(case, &orderings)?;
        let linear = case.literals.iter().filter(|it| is_ordering(it) || !self.has_product(it.0));
        premises.extend(linear.map(|&it| literal(terms, it)));
        let open = case.open.iter().map(|&[a, b]| terms.or(a, b));
        premises.extend(open.filter(|&it| !self.has_product(it)));
        let mut model = match self.ask(&premises)? {
            Ok(model) => model,
            Err(is_impossible) => return Ok(is_impossible),
        };
        let mut likely: Vec<_> =
            atoms.iter().flat_map(|&it| equations::likely(terms, &mut model, it)).collect();
        let tight = orderings.iter().filter_map(|&it| equations::tight(terms, it));
        likely.extend(tight.filter(|_| !atoms.is_empty()));
        likely.retain(|pair| pair.0 != pair.1 && !case.derived.contains(pair));
        loop {
            likely.retain(|&(a, b)| {
                let equation = terms.eq(a, b);
                model.holds(&terms.table(), equation)
            });
            let some_fails = terms.any(likely.iter().map(|&(a, b)| terms.ne(a, b)));
            match self.ask(&[&premises[..], &[some_fails]].concat())? {
                Ok(other) => model = other,
                Err(all_hold) => {
                    case.derived.extend(likely.into_iter().filter(|_| all_hold));
                    return Ok(false);
                }
            }
        }
    }

    /// The equations between a product that is compared and the other operands of comparisons.
    fn shared_operands(
        &mut self,
        case: &Case,
        orderings: &[(Term, bool)],
    ) -> Result<Vec<Term>, Halt> {
        let terms = self.terms;
        let pairs = orderings.iter().filter_map(|literal| equations::compared(terms, literal.0));
        let operands: Vec<_> =
            pairs.flat_map(|(a, b)| [a, b]).filter(|&it| terms.value(it).is_none()).collect();
        let products: Vec<_> =
            operands.iter().filter(|&&it| self.has_product(it)).take(2).collect();
        let pairs = products.into_iter().flat_map(|&a| operands.iter().map(move |&b| (a, b)));
        let mut shared = Vec::new();
        for (a, b) in pairs.filter(|&(a, b)| a != b && terms.sort(a) == terms.sort(b)) {
            if self.reduce(case, (a, b))?.is_zero {
                shared.push(terms.eq(a, b));
            }
        }
        Ok(shared)
    }

    /// A model, or else whether it is known that there is none.
    fn ask(&mut self, premises: &[Term]) -> Result<Result<Evaluator<Model>, bool>, Halt> {
        self.queries += 1;
        if premises.contains(&Term::FALSE) || self.queries > MAX_QUERIES {
            return Ok(Err(premises.contains(&Term::FALSE)));
        }
        match self.solver.check(self.terms, premises, Some(EFFORT)) {
            Answer::Sat(model) => Ok(Ok(Evaluator::new(model))),
            Answer::Unknown(Unknown::Interrupted) => Err(Halt::Interrupted),
            answer => Ok(Err(matches!(answer, Answer::Unsat))),
        }
    }
}
