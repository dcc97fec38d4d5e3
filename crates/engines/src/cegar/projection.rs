//! Weakest preconditions along the one path that a model takes: model-based projection
//! (Komuravelli, Gurfinkel and Chaki, "SMT-based model checking for recursive programs", 2014).

use quod_logic::{BinaryOp, Evaluator, IntegerOp, Kind, Model, Sort, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::transitions::{Linear, Substitution, System, is_connective};

/// A set of states at one location.
pub struct Region {
    /// It is their conjunction. Those that a round of the loop is likeliest to change come first.
    pub cube: Vec<Term>,
    /// Literals that hold in one of its states, and that a round seems to keep.
    pub relations: Vec<Term>,
}

impl Region {
    pub fn literals(&self) -> Vec<Term> {
        [&self.cube[..], &self.relations].concat()
    }
}

/// Literals with no choice in them, which hold in the model and imply that the goals do.
pub fn implicant(system: &System, model: &mut Evaluator<Model>, goals: &[Term]) -> Vec<Term> {
    let terms = &system.terms;
    let (mut literals, mut pending) = (Vec::new(), goals.to_vec());
    let (mut seen, mut resolved) = (FxHashSet::default(), FxHashMap::default());
    while let Some(term) = pending.pop() {
        if terms.value(term).is_some() || !seen.insert(term) {
            continue;
        }
        let holds = system.holds(model, term);
        match terms.kind(term) {
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                if holds == (op == BinaryOp::Or) =>
            {
                let deciding = [a, b].into_iter().filter(|&it| system.holds(model, it) == holds);
                pending.extend(deciding.min_by_key(|it| !seen.contains(it)));
            }
            Kind::Ite(condition, a, b) => {
                pending.extend([condition, if system.holds(model, condition) { a } else { b }]);
            }
            kind if is_connective(terms, term) => pending.extend(kind.operands()),
            _ => match resolve(system, model, term, &mut resolved, &mut pending) {
                atom if atom != term => pending.push(atom),
                atom => literals.push(if holds { atom } else { terms.not(atom) }),
            },
        }
    }
    literals
}

/// The term with each choice made as in the model. Their conditions are added to `conditions`.
fn resolve(
    system: &System,
    model: &mut Evaluator<Model>,
    root: Term,
    results: &mut FxHashMap<Term, Term>,
    conditions: &mut Vec<Term>,
) -> Term {
    let (terms, mut pending) = (&system.terms, vec![root]);
    while let Some(&term) = pending.last() {
        let result = match terms.kind(term) {
            Kind::Ite(condition, a, b) => {
                conditions.push(condition);
                let chosen = if system.holds(model, condition) { a } else { b };
                results.get(&chosen).copied().ok_or(chosen)
            }
            kind => match kind.operands().find(|it| !results.contains_key(it)) {
                Some(operand) => Err(operand),
                None => Ok(terms.rebuild(kind, terms.sort(term), |it| results[&it])),
            },
        };
        match result {
            Ok(result) => _ = (results.insert(term, result), pending.pop()),
            Err(operand) => pending.push(operand),
        }
    }
    results[&root]
}

/// Literals over the state that hold in the model, and imply that some inputs satisfy `literals`.
pub fn eliminate_inputs(
    system: &System,
    model: &mut Evaluator<Model>,
    mut literals: Vec<Term>,
) -> Vec<Term> {
    let terms = &system.terms;
    let inputs = system.symbols_of(literals.iter().copied());
    for input in inputs.into_iter().filter(|&it| system.is_input(it)) {
        let mentions = |&literal: &Term| system.symbols_of([literal]).contains(&input);
        let (with, without): (Vec<_>, Vec<_>) = literals.iter().copied().partition(mentions);
        literals = without;
        // An array has no constant in a model. To drop its literals only makes the region larger.
        if terms.sort(system.term(input)) == Sort::Array {
            continue;
        }
        let mut values: Vec<_> = with.iter().flat_map(|&it| solutions(system, it, input)).collect();
        values.push(system.value_in(model, system.term(input)));
        let instances = values.into_iter().find_map(|value| {
            let mut substitution = Substitution::new(terms, [(input, value)]);
            let instances: Vec<_> = with.iter().map(|&it| substitution.apply(it)).collect();
            instances.iter().all(|&it| system.holds(model, it)).then_some(instances)
        });
        literals.extend(implicant(system, model, &instances.unwrap_or_default()));
    }
    literals.sort();
    literals.dedup();
    literals
}

/// Terms over other symbols that put `input` at the boundary of a comparison, or just beside it.
fn solutions(system: &System, literal: Term, input: Symbol) -> Vec<Term> {
    use BinaryOp::{Eq, Integer, Slt, Ult};
    let (terms, unknown) = (&system.terms, system.term(input));
    let atom = if is_connective(terms, literal) { terms.not(literal) } else { literal };
    let Kind::Binary(Eq | Slt | Ult | Integer(IntegerOp::Lt), a, b) = terms.kind(atom) else {
        return Vec::new();
    };
    let difference = Linear::sum(terms, &[(a, 1), (b, -1)]);
    let factor = difference.factor(unknown);
    let others: Vec<_> = difference.parts.iter().filter(|part| part.0 != unknown).collect();
    if factor.abs() != 1
        || others.is_empty()
        || system.symbols_of(others.iter().map(|part| part.0)).contains(&input)
    {
        return Vec::new();
    }
    let solution = |slack| Linear {
        parts: others.iter().map(|&&(part, k)| (part, -factor * k)).collect(),
        constant: slack - factor * difference.constant,
    };
    [0, 1, -1].map(|slack| solution(slack).term(terms, terms.sort(unknown))).into()
}
