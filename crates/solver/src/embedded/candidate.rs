//! A model of the clauses, read at the level of terms.

use quod_logic::{BinaryOp, Kind, Sort, Term, TermTable, apply_binary, apply_unary};

use super::blast::{Blaster, value_bit};
use super::clauses::Clauses;
use crate::Unknown;
use crate::pulse::Pulse;

/// The terms under some roots, with the values that follow from those of the free terms.
#[derive(Default)]
pub struct Candidate {
    /// Operands first.
    cone: Vec<Term>,
    /// For each term, one more than its place in the cone, or 0.
    places: Vec<u32>,
    values: Vec<u128>,
}

impl Candidate {
    pub fn set_roots(&mut self, table: &TermTable, roots: &[Term]) {
        self.cone.drain(..).for_each(|term| self.places[term.index()] = 0);
        self.places.resize(table.count(), 0);
        for &root in roots {
            let done = |this: &Self, term: Term| this.places[term.index()] != 0;
            table.post_order(root, self, done, |this, term| {
                this.cone.push(term);
                this.places[term.index()] = this.cone.len() as u32;
            });
        }
    }

    pub fn cone(&self) -> &[Term] {
        &self.cone
    }

    pub fn value(&self, term: Term) -> u128 {
        self.values[self.place(term)]
    }

    fn place(&self, term: Term) -> usize {
        self.places[term.index()] as usize - 1
    }

    pub fn read(
        &mut self,
        table: &TermTable,
        blaster: &Blaster,
        clauses: &Clauses,
        pulse: &mut Pulse,
    ) -> Result<(), Unknown> {
        self.values.clear();
        for &term in &self.cone {
            pulse.step()?;
            let value = if blaster.is_free(term) {
                let ones =
                    blaster.word(term).iter().enumerate().filter(|(_, bit)| clauses.value(**bit));
                ones.fold(0, |value, (at, _)| value | 1 << value_bit(table.sort(term), at))
            } else {
                self.computed(table, term)
            };
            self.values.push(value);
        }
        Ok(())
    }

    /// The value that the operands give the term. Symbols and selects have none but their own.
    pub fn computed(&self, table: &TermTable, term: Term) -> u128 {
        match table.kind(term) {
            Kind::Const(value) => value,
            Kind::Symbol(_) | Kind::Select(..) | Kind::Store(..) => self.value(term),
            Kind::Unary(op, a) => apply_unary(op, table.sort(a), table.sort(term), self.value(a)),
            Kind::Binary(op, a, b) => {
                apply_binary(op, table.sort(b).width(), self.value(a), self.value(b))
            }
            Kind::Ite(condition, a, b) => {
                self.value(if self.value(condition) != 0 { a } else { b })
            }
        }
    }

    /// The terms that are enough to give the roots their values, operands first.
    pub fn justification(&self, table: &TermTable, roots: &[Term]) -> Vec<Term> {
        let mut needed = vec![false; self.cone.len()];
        roots.iter().for_each(|&root| needed[self.place(root)] = true);
        for (at, &term) in self.cone.iter().enumerate().rev() {
            if !needed[at] {
                continue;
            }
            let mut need = |term| needed[self.place(term)] = true;
            match table.kind(term) {
                Kind::Ite(condition, a, b) => {
                    need(condition);
                    need(if self.value(condition) != 0 { a } else { b });
                }
                Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                    if table.sort(term) == Sort::Bool
                        && (self.values[at] != 0) == (op == BinaryOp::Or) =>
                {
                    need(if self.value(a) == self.values[at] { a } else { b });
                }
                kind => kind.operands().for_each(need),
            }
        }
        self.cone.iter().zip(needed).filter_map(|(&term, needed)| needed.then_some(term)).collect()
    }
}
