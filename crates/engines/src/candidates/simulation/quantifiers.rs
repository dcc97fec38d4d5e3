//! Quantifiers, by trying the values of their variables.

use quod_ir::{Quantifier, Type};

use super::evaluate::{Evaluator, Memories};
use super::memory::Value;
use crate::candidates::expr::{Expr, Name};

/// The values that are tried past the one bound of a variable.
const WINDOW: i128 = 10;
/// A value that no input is likely to hold.
const STRANGER: i128 = 77;

impl<'a> Evaluator<'a> {
    /// `bounds` has two for each name.
    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        names: &[(Name, Type)],
        bounds: &[Expr],
        body: &Expr,
        at: &Memories<'a>,
    ) -> Option<bool> {
        let Some((&(name, ty), others)) = names.split_first() else {
            return self.value(body, at).truth();
        };
        let try_value = |this: &mut Self, value: i128| {
            this.names.push((name, Value::Int(value).read_as(ty)));
            let truth = this.quantified(quantifier, others, &bounds[2..], body, at);
            this.names.pop();
            truth
        };
        let is_unsigned = matches!(ty, Type::Machine { is_signed: false, .. });
        let mut bound =
            |expr: &Expr| if expr.is_unknown() { Some(None) } else { self.int(expr, at).map(Some) };
        let (low, high) = (bound(&bounds[0])?, bound(&bounds[1])?);
        let low = if is_unsigned { low.max(Some(0)) } else { low };
        let (range, mut data) = match (ty, low, high) {
            (Type::Bool, ..) => (0..2, Vec::new()),
            (Type::Pointer { .. } | Type::Array | Type::Abstract(_), ..) => return None,
            (_, Some(low), Some(high)) => (low..high, Vec::new()),
            (_, Some(low), None) => (low..low.saturating_add(WINDOW), Vec::new()),
            (_, None, Some(high)) => (high.saturating_sub(WINDOW)..high, Vec::new()),
            // It is likely to be compared with the elements that the body reads.
            (_, None, None) => {
                let outer = self.readings.replace(vec![STRANGER]);
                try_value(self, STRANGER);
                let data = std::mem::replace(&mut self.readings, outer).unwrap_or_default();
                (if ty == Type::Integer { -2..WINDOW } else { 0..0 }, data)
            }
        };
        data.sort_unstable();
        data.dedup();
        let (deciding, mut is_known) = (quantifier == Quantifier::Exists, true);
        for value in range.chain(data) {
            match try_value(self, value) {
                Some(truth) if truth == deciding => return Some(deciding),
                _ if self.is_exhausted() => return None,
                truth => is_known &= truth.is_some(),
            }
        }
        is_known.then_some(!deciding)
    }
}
