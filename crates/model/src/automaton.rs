//! The automaton that accepts the executions which break a formula.
//!
//! It is a generalised Büchi automaton with its acceptance on edges, by the tableau of Couvreur,
//! "On-the-fly verification of linear temporal logic" (1999). A state is a set of formulas that must hold.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::{Expr, Temporal};

/// Sets of atoms, and of eventualities, are one word each.
const MAX_BITS: usize = 64;
/// The edges in all, and those of one state before the needless ones are dropped.
const MAX_EDGES: usize = 60_000;
const MAX_TERMS: usize = 2_000;

pub struct Automaton {
    pub atoms: Vec<Expr>,
    /// The edges that leave each state. It starts at the first.
    pub states: Vec<Vec<Edge>>,
    /// All its eventualities. It accepts if none of them is put off for ever.
    pub eventualities: u64,
    /// The state that asks nothing more, so that the execution so far is enough.
    pub settled: Option<usize>,
    /// Whether every run that it accepts gets there: the formula is one of safety.
    pub is_finitary: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The atoms that must be true, and false, in the state that the model leaves.
    pub positive: u64,
    pub negative: u64,
    pub target: usize,
    /// The eventualities that it puts off.
    pub pending: u64,
}

/// In negation normal form, with formulas by their numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Normal {
    Literal(usize, bool),
    And(Vec<usize>),
    Or(Vec<usize>),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// One way to meet a formula.
#[derive(Clone, Default)]
struct Term {
    positive: u64,
    negative: u64,
    pending: u64,
    next: BTreeSet<usize>,
}

#[derive(Default)]
struct Tableau {
    atoms: IndexSet<Expr>,
    formulas: IndexSet<Normal>,
    eventualities: IndexSet<usize>,
}

impl Automaton {
    /// `None` if the formula is too large.
    pub fn against(formula: &Temporal) -> Option<Self> {
        let mut tableau = Tableau::default();
        let root = tableau.normal(formula, false);
        if tableau.atoms.len().max(tableau.eventualities.len()) > MAX_BITS {
            return None;
        }
        let mut sets = IndexSet::from([BTreeSet::from([root])]);
        let (mut states, mut count) = (Vec::new(), 0);
        while let Some(set) = sets.get_index(states.len()) {
            let terms = tableau.all(set.iter().copied())?;
            count += terms.len();
            let edges = terms.into_iter().map(|Term { positive, negative, pending, next }| Edge {
                positive,
                negative,
                pending,
                target: sets.insert_full(next).0,
            });
            states.push((count <= MAX_EDGES).then(|| edges.collect())?);
        }
        Some(Self {
            is_finitary: !tableau.formulas.iter().any(|it| matches!(it, Normal::Release(..))),
            atoms: tableau.atoms.into_iter().collect(),
            states,
            eventualities: (0..tableau.eventualities.len()).fold(0, |all, bit| all | 1 << bit),
            settled: sets.get_index_of(&BTreeSet::new()),
        })
    }
}

impl Edge {
    /// `atoms` are those that are true.
    #[inline]
    pub fn is_open(&self, atoms: u64) -> bool {
        self.positive & !atoms == 0 && self.negative & atoms == 0
    }
}

impl Tableau {
    /// Of `formula`, or of its negation.
    fn normal(&mut self, formula: &Temporal, is_positive: bool) -> usize {
        let operands = formula.operands().iter();
        let sign = is_positive != matches!(formula, Temporal::Not(_));
        let inner: Vec<_> = operands.map(|operand| self.normal(operand, sign)).collect();
        let normal = match (formula, is_positive) {
            (Temporal::Atom(Expr::Not(atom)), _) => self.literal(atom, !is_positive),
            (Temporal::Atom(atom), _) => self.literal(atom, is_positive),
            (Temporal::Not(_), _) => return inner[0],
            (Temporal::And(_), true) | (Temporal::Or(_), false) => Normal::And(inner),
            (Temporal::And(_), false) | (Temporal::Or(_), true) => Normal::Or(inner),
            (Temporal::Next(_), _) => Normal::Next(inner[0]),
            (Temporal::Always(_), true) | (Temporal::Eventually(_), false) => {
                Normal::Release(self.formulas.insert_full(Normal::Or(Vec::new())).0, inner[0])
            }
            (Temporal::Always(_), false) | (Temporal::Eventually(_), true) => {
                Normal::Until(self.formulas.insert_full(Normal::And(Vec::new())).0, inner[0])
            }
            (Temporal::Until(_), true) => Normal::Until(inner[0], inner[1]),
            (Temporal::Until(_), false) => Normal::Release(inner[0], inner[1]),
        };
        let is_eventuality = matches!(normal, Normal::Until(..));
        let number = self.formulas.insert_full(normal).0;
        self.eventualities.extend(is_eventuality.then_some(number));
        number
    }

    fn literal(&mut self, atom: &Expr, is_positive: bool) -> Normal {
        Normal::Literal(self.atoms.insert_full(atom.clone()).0, is_positive)
    }

    fn terms(&self, formula: usize) -> Option<Vec<Term>> {
        let later =
            |formula, pending| vec![Term { pending, next: [formula].into(), ..Term::default() }];
        match self.formulas[formula] {
            Normal::Literal(atom, true) => {
                Some(vec![Term { positive: 1 << atom, ..Term::default() }])
            }
            Normal::Literal(atom, false) => {
                Some(vec![Term { negative: 1 << atom, ..Term::default() }])
            }
            Normal::And(ref operands) => self.all(operands.iter().copied()),
            Normal::Or(ref operands) => {
                operands.iter().try_fold(Vec::new(), |so_far, &it| union(so_far, self.terms(it)?))
            }
            Normal::Next(inner) => Some(later(inner, 0)),
            Normal::Until(left, right) => {
                let again = later(formula, 1 << self.eventualities.get_index_of(&formula)?);
                union(self.terms(right)?, product(&self.terms(left)?, &again)?)
            }
            Normal::Release(left, right) => {
                product(&self.terms(right)?, &union(self.terms(left)?, later(formula, 0))?)
            }
        }
    }

    fn all(&self, mut formulas: impl Iterator<Item = usize>) -> Option<Vec<Term>> {
        formulas.try_fold(vec![Term::default()], |so_far, it| product(&so_far, &self.terms(it)?))
    }
}

fn product(left: &[Term], right: &[Term]) -> Option<Vec<Term>> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    let both = pairs.map(|(a, b)| Term {
        positive: a.positive | b.positive,
        negative: a.negative | b.negative,
        pending: a.pending | b.pending,
        next: &a.next | &b.next,
    });
    let is_small = left.len() * right.len() <= 4 * MAX_TERMS;
    is_small.then(|| union(Vec::new(), both.filter(|it| it.positive & it.negative == 0)))?
}

/// Without any term that asks all that another does, and more.
fn union(mut kept: Vec<Term>, more: impl IntoIterator<Item = Term>) -> Option<Vec<Term>> {
    let asks_less = |a: &Term, b: &Term| {
        (a.positive & !b.positive | a.negative & !b.negative | a.pending & !b.pending) == 0
            && a.next.is_subset(&b.next)
    };
    for term in more {
        if !kept.iter().any(|old| asks_less(old, &term)) {
            kept.retain(|old| !asks_less(&term, old));
            kept.push(term);
        }
    }
    (kept.len() <= MAX_TERMS).then_some(kept)
}
