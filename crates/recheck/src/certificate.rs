//! A certificate as it is stored.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    pub format: u32,
    /// Those that it says hold. Each needs a proof at every entry that reaches it.
    pub checks: Vec<String>,
    pub proofs: Vec<Proof>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// Counted from 0, in the IR.
    pub entry: u32,
    pub checks: Vec<String>,
    /// A loop or recursion that has none has the bound 0.
    pub cycles: Vec<Treatment>,
    /// The names of all that must be shown.
    pub obligations: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Treatment {
    pub procedure: String,
    /// The block at the head of a loop; `None` for the procedure's recursion.
    pub head: Option<u32>,
    pub by: Method,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The most rounds, or nested calls, that depend on an input.
    Bound(u32),
    Induction(Induction),
}

/// Its facts are terms of SMT-LIB over a [`Vocabulary`](crate::Vocabulary).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Induction {
    /// The k of k-induction, for a loop.
    pub depth: u32,
    /// They hold at each arrival at the head, or at each call.
    pub invariants: Vec<String>,
    /// They hold at each return.
    pub summary: Vec<String>,
    /// Numbers that fall lexicographically.
    pub ranking: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it has format {0}, and this Quod reads format {format}", format = Certificate::FORMAT)]
    Newer(u32),
    #[error("{0}")]
    Damaged(#[from] serde_json::Error),
}

impl Certificate {
    pub const FORMAT: u32 = 1;

    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match serde_json::from_str::<Header>(text)?.format {
            Self::FORMAT => Ok(serde_json::from_str(text)?),
            other => Err(Unreadable::Newer(other)),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are strings") + "\n"
    }
}
