//! The functions of `<math.h>` whose results differ between libraries. Each has no body, and is
//! trusted to give a number in its range for arguments in its domain.

use quod_c_syntax::tree::SymbolId;
use quod_ir::{Assumed, Property};
use quod_logic::Term;

use super::{Call, Lowerer, Outcome, Shape};
use crate::compiled::Delivery;

/// What all its floating-point arguments are.
#[derive(Clone, Copy)]
enum Domain {
    Numbers,
    Finite,
    /// From -1 to 1.
    Unit,
    /// Finite, and the first is above zero.
    Positive,
    /// Finite, and the second is not zero. The result is smaller than that.
    Divisors,
}

/// The names, the domain, the greatest magnitude of a result, and whether it may be negative.
const RANGES: [(&str, Domain, f64, bool); 13] = [
    ("sin cos", Domain::Finite, 1.0, true),
    ("tanh erf", Domain::Numbers, 1.0, true),
    ("erfc", Domain::Numbers, 2.0, false),
    ("asin", Domain::Unit, 1.58, true),
    ("acos", Domain::Unit, 3.15, false),
    ("atan", Domain::Numbers, 1.58, true),
    ("atan2", Domain::Numbers, 3.15, true),
    ("tan", Domain::Finite, f64::INFINITY, true),
    ("exp exp2 cosh hypot", Domain::Numbers, f64::INFINITY, false),
    ("expm1 sinh asinh cbrt ldexp scalbn", Domain::Numbers, f64::INFINITY, true),
    ("log log2 log10", Domain::Positive, 16_500.0, true),
    ("pow", Domain::Positive, f64::INFINITY, false),
    ("fmod remainder", Domain::Divisors, f64::INFINITY, true),
];

impl Lowerer<'_> {
    pub(super) fn transcendental_model(
        &mut self,
        symbol: SymbolId,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, function) = (self.terms, &self.user[symbol]);
        let Shape::Float(format) = call.result else { return None };
        let is_named = |stem| matches!(name.strip_prefix(stem), Some("" | "f" | "l"));
        let &(_, domain, most, may_be_negative) =
            RANGES.iter().find(|it| it.0.split(' ').any(is_named))?;
        let operands = Vec::from_iter(
            call.arguments.iter().filter(|it| it.shape == call.result).map(|it| it.value),
        );
        let (&first, &last) = operands
            .first()
            .zip(operands.last())
            .filter(|_| function.is_system || function.is_implicit)?;
        self.trust("no-body", name.to_owned(), Some(call.span));
        self.clobber(symbol, call, Vec::new(), Delivery::InPlace);
        let result = self.any_result(symbol, call.result, call);
        // Magnitudes are ordered as their bits are, which every solver can compare.
        let size = |value| self.magnitude(value, format);
        let constant = |number: f64| size(terms.bits(format.width(), format.encode(number)));
        let all =
            |test: &dyn Fn(Term) -> Term| terms.all(operands.iter().map(|&it| test(size(it))));
        let are_finite = all(&|it| terms.ult(it, constant(f64::INFINITY)));
        let is_not_zero = |value| terms.not(terms.is_zero(size(value)));
        let (applies, is_within) = match domain {
            Domain::Numbers => (all(&|it| terms.ule(it, constant(f64::INFINITY))), Term::TRUE),
            Domain::Finite => (are_finite, Term::TRUE),
            Domain::Unit => (all(&|it| terms.ule(it, constant(1.0))), Term::TRUE),
            Domain::Positive => (
                terms.all([are_finite, is_not_zero(first), terms.not(self.sign_of(first))]),
                Term::TRUE,
            ),
            Domain::Divisors => {
                (terms.and(are_finite, is_not_zero(last)), terms.ult(size(result), size(last)))
            }
        };
        let has_sign = terms.or(may_be_negative.into(), terms.not(self.sign_of(result)));
        let is_within = terms.all([is_within, terms.ule(size(result), constant(most)), has_sign]);
        self.assume(Property::Holds(terms.implies(applies, is_within)), Assumed::Stated);
        Some((result, call.result))
    }
}
