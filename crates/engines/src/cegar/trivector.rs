//! Sets of states, by what they say of each predicate.

use quod_logic::{Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    /// The predicate holds in some of the states, and fails in others.
    Top,
}

/// One value for each predicate of a location. The empty set has no trivector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trivector(pub Vec<Truth>);

impl Trivector {
    pub fn is_within(&self, other: &Trivector) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours == theirs || *theirs == Truth::Top)
    }

    /// Its concretisation is their conjunction.
    pub fn literals(&self, terms: &Terms, predicates: &[Term]) -> Vec<Term> {
        let literal = |(truth, &predicate): (&Truth, &Term)| match truth {
            Truth::True => Some(predicate),
            Truth::False => Some(terms.not(predicate)),
            Truth::Top => None,
        };
        self.0.iter().zip(predicates).filter_map(literal).collect()
    }
}
