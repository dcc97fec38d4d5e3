//! Lemmas on demand: what a candidate gets wrong about the free terms, and facts that rule it out.

use quod_logic::{ArrayId, BinaryOp, Kind, Model, Term, TermTable, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blast::Blaster;
use super::candidate::Candidate;
use super::circuit::{Bit, Circuit};
use super::words::sign;

#[derive(Clone, Copy)]
pub enum Fault {
    /// Two applications of one function have equal arguments and different values.
    Incongruent(Term, Term),
    /// A product or quotient is not that of its operands.
    Arithmetic(Term),
    /// A floating operator has the wrong value, which no lemma here can mend.
    Float,
}

#[derive(PartialEq, Eq, Hash)]
enum Application {
    Select(ArrayId, u128),
    Operator(BinaryOp, u32, u128, u128),
}

/// The faults among `terms`. If there are none, those terms evaluate as the candidate says.
pub fn faults(
    table: &TermTable,
    blaster: &Blaster,
    candidate: &Candidate,
    terms: &[Term],
) -> Vec<Fault> {
    let mut free: Vec<Term> = terms.iter().copied().filter(|&term| blaster.is_free(term)).collect();
    // A select at a constant index stands for its element, so the others are tied to it.
    free.sort_by_key(|&term| table.kind(term).operands().any(|a| table.value(a).is_none()));
    let (mut faults, mut first) = (Vec::new(), FxHashMap::default());
    for term in free {
        let (kind, value) = (table.kind(term), candidate.value(term));
        let application = match kind {
            Kind::Select(array, index) => Some(Application::Select(array, candidate.value(index))),
            Kind::Binary(op, a, b) => {
                let (width, a, b) = (table.sort(a).width(), candidate.value(a), candidate.value(b));
                Some(Application::Operator(op, width, a, b))
            }
            _ => None,
        };
        let twin = application.map_or(term, |key| *first.entry(key).or_insert(term));
        if candidate.value(twin) != value {
            faults.push(Fault::Incongruent(twin, term));
        }
        if candidate.computed(table, term) != value {
            faults.push(match kind {
                Kind::Unary(UnaryOp::Float(..), _) | Kind::Binary(BinaryOp::Float(..), ..) => {
                    Fault::Float
                }
                _ => Fault::Arithmetic(term),
            });
        }
    }
    faults
}

/// The candidate's symbols, and the array elements that the `needed` terms read.
pub fn model(table: &TermTable, candidate: &Candidate, needed: &[Term]) -> Model {
    let mut model = Model::default();
    for &term in candidate.cone() {
        if let Kind::Symbol(symbol) = table.kind(term) {
            model.symbols.insert(symbol, candidate.value(term));
        }
    }
    for &term in needed {
        if let Kind::Select(array, index) = table.kind(term) {
            model.elements.insert((array, candidate.value(index)), candidate.value(term));
        }
    }
    model
}

/// Makes lemmas, cheap ones first.
#[derive(Default)]
pub struct Refiner {
    /// The quotients and remainders that have had their cheap lemma.
    bounded: FxHashSet<Term>,
}

impl Refiner {
    /// A valid fact that has not been given for this fault before.
    pub fn lemma(&mut self, table: &TermTable, blaster: &mut Blaster, fault: Fault) -> Option<Bit> {
        use BinaryOp::*;
        let operands = |term| -> Vec<Bit> {
            table.kind(term).operands().flat_map(|a| blaster.word(a)).copied().collect()
        };
        match fault {
            Fault::Float => None,
            Fault::Incongruent(a, b) => {
                let (left, right) = (operands(a), operands(b));
                let (a, b) = (blaster.word(a).to_vec(), blaster.word(b).to_vec());
                let circuit = &mut blaster.circuit;
                let (premise, conclusion) = (circuit.equal(&left, &right), circuit.equal(&a, &b));
                Some(circuit.or(!premise, conclusion))
            }
            Fault::Arithmetic(term) => {
                let (word, operands) = (blaster.word(term).to_vec(), operands(term));
                if let Kind::Binary(op @ (UDiv | URem | SDiv | SRem), ..) = table.kind(term)
                    && self.bounded.insert(term)
                {
                    let (a, b) = operands.split_at(word.len());
                    return Some(division_bound(&mut blaster.circuit, op, a, b, &word));
                }
                let exact = blaster.exact(table, term);
                Some(blaster.circuit.equal(&word, &exact))
            }
        }
    }
}

/// For a natural dividend and a positive divisor, the result is at most the dividend, and a
/// remainder is below the divisor. A divider implies this too, but only after much search.
fn division_bound(
    circuit: &mut Circuit,
    op: BinaryOp,
    a: &[Bit],
    b: &[Bit],
    result: &[Bit],
) -> Bit {
    let mut premises = vec![circuit.any(b)];
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
        premises.extend([!sign(a), !sign(b)]);
    }
    let mut conclusions = vec![!circuit.unsigned_less(a, result)];
    if matches!(op, BinaryOp::URem | BinaryOp::SRem) {
        conclusions.push(circuit.unsigned_less(result, b));
    }
    let (premise, conclusion) = (circuit.all(premises), circuit.all(conclusions));
    circuit.or(!premise, conclusion)
}
