//! Functions on integers: absolute values, counting bits and swapping bytes.

use quod_c_syntax::types::{IntKind, Integer};
use quod_ir::{CheckKind, reversed_bytes};
use quod_logic::Term;

use super::{Call, Lowerer, Outcome, Shape, plain_name};

pub(super) const NAMES: &[&str] = &["abs", "labs", "llabs", "imaxabs", "ffs", "ffsl", "ffsll"];

impl Lowerer<'_> {
    pub(super) fn bits_model(&mut self, spelled: &str, call: &Call) -> Option<Outcome> {
        let (terms, name, target) = (self.terms, plain_name(spelled), self.user.target());
        if name == spelled && !NAMES.contains(&name) {
            return None;
        }
        if let Some(bits @ (16 | 32 | 64 | 128)) =
            name.strip_prefix("bswap").and_then(|bits| bits.parse().ok())
        {
            let shape = Shape::Int(Integer { bits, signed: false });
            let [x] = self.arguments(call, [shape])?;
            return Some((reversed_bytes(terms, x), shape));
        }
        let stem = if name.ends_with("abs") { "abs" } else { name.trim_end_matches('l') };
        if !matches!(stem, "abs" | "ffs" | "popcount" | "parity" | "clz" | "ctz" | "clrsb") {
            return None;
        }
        let kind =
            [IntKind::Int, IntKind::Long, IntKind::LongLong][(name.len() - stem.len()).min(2)];
        let bits = target.int_layout(kind).size as u32 * 8;
        let shape = Shape::Int(Integer { bits, signed: true });
        let [x] = self.arguments(call, [shape])?;
        let is_not_zero = terms.not(terms.is_zero(x));
        if matches!(stem, "clz" | "ctz") {
            self.require_of(&[x], CheckKind::Shift, call.span, is_not_zero, || {
                format!("the argument of `{spelled}` is zero")
            });
        }
        let result = match stem {
            "abs" => {
                let fits = terms.not(self.is_least(x));
                self.require_of(&[x], CheckKind::Overflow, call.span, fits, || {
                    format!("the result of `{name}` does not fit")
                });
                return Some((terms.ite(self.sign_of(x), terms.neg(x), x), shape));
            }
            "popcount" => self.count_ones(x),
            "parity" => terms.and(self.count_ones(x), terms.bits(32, 1)),
            "clz" => self.first_one(x, (0..bits).rev(), 0),
            "ctz" => self.first_one(x, 0..bits, 0),
            "ffs" => terms.ite(is_not_zero, self.first_one(x, 0..bits, 1), terms.bits(32, 0)),
            _ => {
                self.first_one(terms.ite(self.sign_of(x), terms.not(x), x), (0..bits - 1).rev(), 0)
            }
        };
        Some((result, Shape::INT))
    }

    fn count_ones(&self, x: Term) -> Term {
        let terms = self.terms;
        let bits = (0..terms.width(x)).map(|at| terms.resize(terms.extract(x, at, 1), 8, false));
        terms.resize(bits.fold(terms.bits(8, 0), |sum, bit| terms.add(sum, bit)), 32, false)
    }

    /// How many of these bits of `x` come before a set one, plus `base`.
    fn first_one(
        &self,
        x: Term,
        order: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator,
        base: u128,
    ) -> Term {
        let terms = self.terms;
        let count = |before: usize| terms.bits(32, base + before as u128);
        let none = count(order.len());
        order.enumerate().rfold(none, |later, (before, at)| {
            terms.ite(terms.is_zero(terms.extract(x, at, 1)), later, count(before))
        })
    }
}
