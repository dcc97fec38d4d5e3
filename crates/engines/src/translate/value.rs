//! Values that may be known only in part.

use quod_logic::{Term, Terms};

use super::number::{Arithmetic, Number};

/// Where `must` holds the formula is true, and where it is true `may` holds (Kleene's logic).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Truth {
    pub must: Term,
    pub may: Term,
}

/// A term that has the right value where `known` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Partial {
    pub term: Term,
    pub known: Term,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Truth(Truth),
    Number(Number),
    Pointer(Partial),
    Array(Partial),
    Unknown,
}

impl Truth {
    pub const TRUE: Truth = Truth::exact(Term::TRUE);
    pub const FALSE: Truth = Truth::exact(Term::FALSE);
    pub const UNKNOWN: Truth = Truth { must: Term::FALSE, may: Term::TRUE };

    pub const fn exact(condition: Term) -> Truth {
        Truth { must: condition, may: condition }
    }

    pub fn partial(terms: &Terms, condition: Term, known: Term) -> Truth {
        Truth::exact(condition).only_where(terms, known)
    }

    pub fn only_where(self, terms: &Terms, known: Term) -> Truth {
        Truth { must: terms.and(known, self.must), may: terms.implies(known, self.may) }
    }

    pub fn is_exact(self, terms: &Terms) -> Term {
        terms.implies(self.may, self.must)
    }

    pub fn not(self, terms: &Terms) -> Truth {
        Truth { must: terms.not(self.may), may: terms.not(self.must) }
    }

    pub fn and(self, terms: &Terms, other: Truth) -> Truth {
        Truth { must: terms.and(self.must, other.must), may: terms.and(self.may, other.may) }
    }

    pub fn or(self, terms: &Terms, other: Truth) -> Truth {
        Truth { must: terms.or(self.must, other.must), may: terms.or(self.may, other.may) }
    }

    pub fn choice(terms: &Terms, condition: Truth, a: Truth, b: Truth) -> Truth {
        if condition.must == condition.may {
            let choose = |a, b| terms.ite(condition.must, a, b);
            return Truth { must: choose(a.must, b.must), may: choose(a.may, b.may) };
        }
        condition.and(terms, a).or(terms, condition.not(terms).and(terms, b))
    }

    /// Where a choice on this condition is exact, given where its arms are.
    pub fn selects(self, terms: &Terms, then: Term, otherwise: Term) -> Term {
        match self.must == self.may {
            true => terms.ite(self.must, then, otherwise),
            false => terms.ite(self.must, then, terms.and(terms.not(self.may), otherwise)),
        }
    }
}

impl Value {
    pub fn truth(&self) -> Truth {
        if let Value::Truth(truth) = self { *truth } else { Truth::UNKNOWN }
    }

    pub fn number(&self) -> Number {
        if let Value::Number(number) = self { number.clone() } else { Number::UNKNOWN }
    }

    pub fn pointer(&self) -> Option<Partial> {
        if let Value::Pointer(pointer) = self { Some(*pointer) } else { None }
    }

    pub fn choice(arithmetic: Arithmetic<'_>, condition: Truth, a: Value, b: Value) -> Value {
        let terms = arithmetic.terms;
        let choose = |other: Partial| {
            let [a, b] = [&a, &b].map(|arm| match *arm {
                Value::Pointer(arm) | Value::Array(arm) => arm,
                _ => Partial { known: Term::FALSE, ..other },
            });
            let known = condition.selects(terms, a.known, b.known);
            Partial { term: terms.ite(condition.must, a.term, b.term), known }
        };
        match if a == Value::Unknown { &b } else { &a } {
            Value::Truth(_) => Value::Truth(Truth::choice(terms, condition, a.truth(), b.truth())),
            Value::Number(_) => Value::Number(arithmetic.choice(condition, a.number(), b.number())),
            &Value::Pointer(either) => Value::Pointer(choose(either)),
            &Value::Array(either) => Value::Array(choose(either)),
            Value::Unknown => Value::Unknown,
        }
    }
}
