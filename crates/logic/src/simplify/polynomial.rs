//! Deciding equalities by polynomial normal form, which holds modulo 2^n as it does for integers.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{BinaryOp, Kind, Term, Terms, UnaryOp, mask};

const MAX_MONOMIALS: usize = 48;
const MAX_DEGREE: usize = 8;
/// Deeper operands that are not yet in the cache are taken as atoms.
const MAX_DEPTH: u32 = 200;

/// Sorted monomials, each a sorted product of atoms, with coefficients that are not zero.
type Polynomial = Vec<(Vec<Term>, u128)>;

/// The normal forms found so far.
#[derive(Default)]
pub(crate) struct Polynomials(FxHashMap<Term, Rc<Polynomial>>);

impl Terms {
    /// `left - right`, if that is the same for all values of the symbols and a normal form shows it.
    pub fn constant_difference(&self, left: Term, right: Term) -> Option<u128> {
        let used = mask(self.width(left));
        let ((a, a_offset), (b, b_offset)) =
            (self.split_constant(left), self.split_constant(right));
        if a == b {
            return Some(a_offset.wrapping_sub(b_offset) & used);
        }
        if !self.is_ring_operation(a) && !self.is_ring_operation(b) {
            return None;
        }
        let (a, b) = (self.polynomial(left, 0), self.polynomial(right, 0));
        let constant = |polynomial: &Polynomial| match polynomial.first() {
            Some((atoms, k)) if atoms.is_empty() => (1, *k),
            _ => (0, 0),
        };
        let ((a_start, a_offset), (b_start, b_offset)) = (constant(&a), constant(&b));
        (a[a_start..] == b[b_start..]).then_some(a_offset.wrapping_sub(b_offset) & used)
    }

    fn is_ring_operation(&self, term: Term) -> bool {
        matches!(
            self.kind(term),
            Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)
                | Kind::Unary(UnaryOp::Neg, _)
        )
    }

    fn polynomial(&self, term: Term, depth: u32) -> Rc<Polynomial> {
        let atom = || vec![(vec![term], 1)];
        if let Some(k) = self.value(term) {
            return Rc::new(if k == 0 { Vec::new() } else { vec![(Vec::new(), k)] });
        }
        if let Some(known) = self.polynomials.borrow().0.get(&term) {
            return known.clone();
        }
        if depth > MAX_DEPTH || !self.is_ring_operation(term) {
            return Rc::new(atom());
        }
        let of = |operand| self.polynomial(operand, depth + 1);
        let negated = |p: &Polynomial| -> Polynomial {
            p.iter().map(|(atoms, k)| (atoms.clone(), k.wrapping_neg())).collect()
        };
        let monomials = match self.kind(term) {
            Kind::Binary(BinaryOp::Add, a, b) => Some([&of(a)[..], &of(b)[..]].concat()),
            Kind::Binary(BinaryOp::Sub, a, b) => Some([&of(a)[..], &negated(&of(b))].concat()),
            Kind::Binary(_, a, b) => product(&of(a), &of(b)),
            Kind::Unary(_, a) => Some(negated(&of(a))),
            _ => None,
        };
        let normal = monomials.map(|monomials| normalise(monomials, mask(self.width(term))));
        let normal = Rc::new(normal.filter(|p| p.len() <= MAX_MONOMIALS).unwrap_or_else(atom));
        self.polynomials.borrow_mut().0.insert(term, normal.clone());
        normal
    }
}

fn product(left: &Polynomial, right: &Polynomial) -> Option<Polynomial> {
    if left.len() * right.len() > 4 * MAX_MONOMIALS {
        return None;
    }
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    pairs
        .map(|((a, j), (b, k))| {
            let mut atoms = [&a[..], &b[..]].concat();
            atoms.sort_unstable();
            (atoms.len() <= MAX_DEGREE).then_some((atoms, j.wrapping_mul(*k)))
        })
        .collect()
}

fn normalise(mut monomials: Polynomial, used: u128) -> Polynomial {
    monomials.sort_by(|a, b| a.0.cmp(&b.0));
    monomials.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 = kept.1.wrapping_add(next.1);
        }
        same
    });
    monomials.retain_mut(|(_, k)| {
        *k &= used;
        *k != 0
    });
    monomials
}
