//! Explicit assumptions (Christakis, Müller and Wüstholtz, 2012).
//!
//! An assumption changes no execution. It is *kept* until its condition is first found false, and a
//! result under it speaks of the executions that have kept it up to the check.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use quod_logic::{Sort, Term, Terms};

use crate::{Action, AssumptionId, CheckId, Program, SpanId, Variable, VariableId};

/// A way to prove more by looking at fewer executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compromise {
    UnboundedInts,
    NoAliasing,
    Frames,
    Unroll(u32),
}

pub type Compromises = BTreeSet<Compromise>;

#[derive(Clone, Debug)]
pub struct NamedAssumption {
    /// The user's name for it, or else `function.compromise.N`, counted from 1 in source order.
    pub name: String,
    /// `None` if the source states it.
    pub compromise: Option<Compromise>,
    pub function: String,
    pub span: SpanId,
    /// What it says, such as "x * y fits in int".
    pub text: String,
    pub condition: Condition,
}

/// Where an assumption's condition is in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// It is each value that is given to `marker`, a global that nothing reads. Only the marker and
    /// the `counter` itself depend on the counter.
    Marked { marker: VariableId, counter: Option<VariableId> },
    /// It is that this check holds.
    Holds(CheckId),
}

impl Compromise {
    /// Unrolling further is no longer a compromise that helps a prover.
    pub const MAX_ROUNDS: u32 = 10_000;

    pub fn kind(self) -> &'static str {
        match self {
            Self::UnboundedInts => "unbounded-ints",
            Self::NoAliasing => "no-aliasing",
            Self::Frames => "frames",
            Self::Unroll(_) => "unroll",
        }
    }

    pub fn rounds(self) -> Option<u32> {
        if let Self::Unroll(rounds) = self { Some(rounds) } else { None }
    }
}

impl fmt::Display for Compromise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind())?;
        self.rounds().map_or(Ok(()), |rounds| write!(f, "={rounds}"))
    }
}

impl FromStr for Compromise {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (text, most) = (text.trim(), Self::MAX_ROUNDS);
        let rounds = text.strip_prefix("unroll=").and_then(|rounds| rounds.parse().ok());
        let all = [Self::UnboundedInts, Self::NoAliasing, Self::Frames].into_iter();
        let found = rounds.filter(|&rounds| rounds <= most).map(Self::Unroll);
        found.or_else(|| { all }.find(|it| it.kind() == text)).ok_or_else(|| {
            format!(
                "the compromises are unbounded-ints, no-aliasing, frames, and unroll=N with N up to {most}"
            )
        })
    }
}

impl NamedAssumption {
    pub fn marker(&self) -> Option<VariableId> {
        match self.condition {
            Condition::Marked { marker, .. } => Some(marker),
            Condition::Holds(_) => None,
        }
    }

    pub fn counter(&self) -> Option<VariableId> {
        match self.condition {
            Condition::Marked { counter, .. } => counter,
            Condition::Holds(_) => None,
        }
    }

    pub fn check(&self) -> Option<CheckId> {
        if let Condition::Holds(check) = self.condition { Some(check) } else { None }
    }
}

impl Program {
    /// Declares an assumption, and gives its marker. A compromise's is named later.
    pub fn add_marked_assumption(
        &mut self,
        origin: Result<Compromise, &str>,
        (function, span): (&str, SpanId),
        text: String,
        counter: Option<VariableId>,
    ) -> (AssumptionId, VariableId) {
        let name = format!("assumed.{}", self.assumptions.len() + 1);
        let marker =
            self.variables.push(Variable { name, sort: Sort::Bool, owner: None, shown: None });
        let assumption = NamedAssumption {
            name: origin.err().unwrap_or_default().into(),
            compromise: origin.ok(),
            function: function.into(),
            span,
            text,
            condition: Condition::Marked { marker, counter },
        };
        (self.assumptions.push(assumption), marker)
    }

    /// The assumption that the user gave this name.
    pub fn stated_assumption(&self, name: &str) -> Option<AssumptionId> {
        let mut all = self.assumptions.iter();
        all.find(|(_, it)| it.compromise.is_none() && it.name == name).map(|(id, _)| id)
    }
}

/// What `unroll` assumes of a loop statement.
pub fn unrolled_loop_text(rounds: u32) -> String {
    format!("the loop ends within {rounds} round{}", if rounds == 1 { "" } else { "s" })
}

/// Marks that fewer than `limit` rounds have begun, and counts one more. The count stops there.
pub fn count_round(
    terms: &Terms,
    marker: VariableId,
    (counter, sort): (VariableId, Sort),
    limit: u32,
) -> [Action; 2] {
    let count = terms.symbol(counter.into(), sort);
    let (is_within, next): (Term, Term) = match sort {
        Sort::Int => {
            (terms.int_lt(count, terms.integer(limit)), terms.int_add(count, terms.integer(1)))
        }
        _ => (
            terms.ult(count, terms.constant(sort, limit.into())),
            terms.add(count, terms.constant(sort, 1)),
        ),
    };
    [
        Action::Assign { target: marker, value: is_within },
        Action::Assign { target: counter, value: terms.ite(is_within, next, count) },
    ]
}
