//! The annotations that engines have found, for reports and for `quod infer`.

use quod_ir::{CheckId, Inferred};

#[derive(Clone, Debug)]
pub struct Finding {
    pub annotation: Inferred,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is proved, and a deduction used it.
    Needed,
    /// It is proved.
    Holds,
    /// It is not proved, and this check would follow if it were.
    Missing(CheckId),
}
