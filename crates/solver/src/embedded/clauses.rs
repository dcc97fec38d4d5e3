//! The part of a circuit that queries have reached, as clauses in CaDiCaL.
//!
//! A literal that occurs in a clause implies its gate, and the converse is left out until the
//! negation occurs (Plaisted and Greenbaum). So a model gives true values only to inputs.

use super::circuit::{Bit, Circuit, Gate};
use crate::Unknown;
use crate::pulse::Pulse;

/// What CaDiCaL takes for each, with room for collecting garbage.
const VARIABLE_BYTES: usize = 200;
const CLAUSE_BYTES: usize = 100;
const MAX_BYTES: usize = 320 << 20;
/// A conjunction takes in those below it until it has this many parts.
const FLATTENED: usize = 24;

/// What CaDiCaL calls while it searches.
struct Monitor {
    pulse: Pulse,
    interrupted: bool,
    conflicts: u32,
}

impl cadical::Callbacks for Monitor {
    fn terminate(&mut self) -> bool {
        self.interrupted = self.interrupted || self.pulse.poll().is_err();
        self.interrupted
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.conflicts = self.conflicts.saturating_add(1);
    }
}

#[derive(Default)]
pub struct Clauses {
    sat: cadical::Solver<Monitor>,
    /// For each gate, its variable or 0.
    variables: Vec<i32>,
    /// For each gate, whether it and its negation have occurred.
    occurred: Vec<[bool; 2]>,
    /// Literals that have occurred, and do not yet imply their gates.
    pending: Vec<Bit>,
    /// Those of the last query.
    assumptions: Vec<i32>,
    variable_count: usize,
    clause_count: usize,
}

impl Clauses {
    /// Adds `fact` for all later queries.
    pub fn assert(&mut self, circuit: &Circuit, fact: Bit) {
        self.grow(circuit);
        let literal = self.literal(fact);
        self.sat.add_clause([literal]);
    }

    /// Whether the facts and `assumptions` can hold. The conflicts are taken from `effort`.
    pub fn solve(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Bit],
        effort: &mut Option<u32>,
        pulse: &mut Pulse,
    ) -> Result<bool, Unknown> {
        self.grow(circuit);
        self.assumptions = assumptions.iter().map(|&bit| self.literal(bit)).collect();
        while let Some(&bit) = self.pending.last() {
            pulse.step()?;
            if self.variable_count * VARIABLE_BYTES + self.clause_count * CLAUSE_BYTES > MAX_BYTES {
                return Err(Unknown::TooLarge);
            }
            self.pending.pop();
            self.define(circuit, bit);
        }
        let limit = effort.map_or(-1, |effort| effort.clamp(1, i32::MAX as u32) as i32);
        self.sat.set_limit("conflicts", limit).expect("CaDiCaL has this limit");
        self.sat.set_callbacks(Some(Monitor {
            pulse: pulse.clone(),
            interrupted: false,
            conflicts: 0,
        }));
        let answer = self.sat.solve_with(self.assumptions.iter().copied());
        let monitor = self.sat.get_callbacks().expect("they were just set");
        *effort = effort.map(|effort| effort.saturating_sub(monitor.conflicts));
        answer.ok_or(if monitor.interrupted { Unknown::Interrupted } else { Unknown::OutOfEffort })
    }

    /// The positions of the assumptions that the last query, which had no model, needed.
    pub fn failed(&self) -> Vec<usize> {
        (0..self.assumptions.len()).filter(|&at| self.sat.failed(self.assumptions[at])).collect()
    }

    /// The value of an input or a constant in the last model. One in no clause is false.
    pub fn value(&self, bit: Bit) -> bool {
        let variable = self.variables.get(bit.gate()).copied().unwrap_or(0);
        (variable != 0 && self.sat.value(variable) == Some(false)) != bit.is_negated()
    }

    fn grow(&mut self, circuit: &Circuit) {
        self.variables.resize(circuit.len(), 0);
        self.occurred.resize(circuit.len(), [false; 2]);
    }

    /// CaDiCaL tries true first, so a variable is its gate's negation: models then have few ones.
    fn literal(&mut self, bit: Bit) -> i32 {
        let variable = &mut self.variables[bit.gate()];
        if *variable == 0 {
            self.variable_count += 1;
            *variable = self.variable_count as i32;
        }
        let occurred = &mut self.occurred[bit.gate()][usize::from(bit.is_negated())];
        if !std::mem::replace(occurred, true) {
            self.pending.push(bit);
        }
        if bit.is_negated() { *variable } else { -*variable }
    }

    /// Adds that `head` implies one of `body`.
    fn imply(&mut self, head: Bit, body: &[Bit]) {
        let variable = self.variables[head.gate()];
        let mut clause = Vec::with_capacity(body.len() + 1);
        clause.push(if head.is_negated() { -variable } else { variable });
        clause.extend(body.iter().map(|&bit| self.literal(bit)));
        self.sat.add_clause(clause);
        self.clause_count += 1;
    }

    fn define(&mut self, circuit: &Circuit, head: Bit) {
        let signed = |bit: Bit| bit.negate_if(head.is_negated());
        match circuit.gate(head) {
            Gate::Input => {}
            Gate::False if head == Bit::TRUE => {}
            Gate::False => self.imply(head, &[]),
            Gate::And(..) | Gate::All { .. } if !head.is_negated() => {
                for part in self.flatten(circuit, head) {
                    if self.is_private(circuit, part) {
                        self.spell_out(circuit, head, part);
                    } else {
                        self.imply(head, &[part]);
                    }
                }
            }
            Gate::And(..) | Gate::All { .. } | Gate::Xor(..) => self.spell_out(circuit, head, head),
            Gate::Ite(condition, a, b) => {
                self.imply(head, &[!condition, signed(a)]);
                self.imply(head, &[condition, signed(b)]);
            }
            Gate::Majority(a, b, c) => {
                for pair in [[a, b], [a, c], [b, c]] {
                    self.imply(head, &pair.map(signed));
                }
            }
            // With the carry's clauses, these propagate all that a full adder implies.
            Gate::Sum(carry) => {
                let Gate::Majority(a, b, c) = circuit.gate(carry) else { unreachable!() };
                self.imply(head, &[a, b, c].map(signed));
                for operand in [a, b, c] {
                    self.imply(head, &[!carry, operand].map(signed));
                }
            }
        }
    }

    /// Adds that `head` implies `bit`, without a variable for `bit` where that saves clauses.
    fn spell_out(&mut self, circuit: &Circuit, head: Bit, bit: Bit) {
        match circuit.gate(bit) {
            Gate::Xor(a, b) => {
                let b = b.negate_if(bit.is_negated());
                self.imply(head, &[a, b]);
                self.imply(head, &[!a, !b]);
            }
            Gate::And(..) | Gate::All { .. } if bit.is_negated() => {
                let mut parts = self.flatten(circuit, !bit);
                parts.iter_mut().for_each(|part| *part = !*part);
                self.imply(head, &parts);
            }
            _ => self.imply(head, &[bit]),
        }
    }

    /// Whether nothing else needs a variable for this gate so far.
    fn is_private(&self, circuit: &Circuit, bit: Bit) -> bool {
        self.variables[bit.gate()] == 0 && !circuit.is_shared(bit)
    }

    /// The parts of a conjunction, and of the private conjunctions in it.
    fn flatten(&self, circuit: &Circuit, root: Bit) -> Vec<Bit> {
        let (mut parts, mut at) = (vec![root], 0);
        while at < parts.len() && parts.len() < FLATTENED {
            let bit = parts[at];
            let opens = bit == root || (!bit.is_negated() && self.is_private(circuit, bit));
            match circuit.gate(bit) {
                Gate::And(a, b) if opens => parts.extend([a, b]),
                Gate::All { start, length } if opens => {
                    parts.extend(circuit.conjuncts(start, length))
                }
                _ => {
                    at += 1;
                    continue;
                }
            }
            parts.swap_remove(at);
        }
        parts
    }
}
