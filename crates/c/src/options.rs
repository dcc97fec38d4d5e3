//! What to lower, and which checks to spell out.

use std::collections::BTreeSet;

use quod_ir::CheckKind;

use crate::SyntaxOptions;

#[derive(Clone, Debug)]
pub struct Options {
    pub syntax: SyntaxOptions,
    /// The kinds that are on. A `property` replaces them.
    pub checks: BTreeSet<CheckKind>,
    pub entries: Entries,
    pub property: Option<Property>,
    pub purpose: Purpose,
}

/// Where executions start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entries {
    /// `main` and every function with a contract; without `main`, also all that are not `static`.
    #[default]
    Default,
    /// `--function`: parameters and mutable globals hold any value, except at `main`.
    Functions(Vec<String>),
    /// `--harness`: globals have their initial values, and `uninit` and `leak` are off.
    Harness(String),
}

/// An SV-COMP property. Under each, allocation succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    UnreachCall,
    NoOverflow,
    ValidMemsafety,
    ValidMemcleanup,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Check,
    /// Output is printed, allocation succeeds, and `main` gets one argument.
    Run,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            syntax: SyntaxOptions::default(),
            checks: CheckKind::ALL.into_iter().chain(CheckKind::ANNOTATIONS).collect(),
            entries: Entries::Default,
            property: None,
            purpose: Purpose::Check,
        }
    }
}

impl Options {
    /// Whether checks of this kind are made, given the property and the entry.
    pub fn is_on(&self, kind: CheckKind) -> bool {
        use CheckKind::*;
        match (self.property, kind) {
            (_, Unmodelled) => true,
            (Some(Property::UnreachCall), _) => kind == Assert,
            (Some(Property::NoOverflow), _) => kind == Overflow,
            (Some(Property::ValidMemsafety), _) => matches!(kind, Pointer | Free | Leak),
            (Some(Property::ValidMemcleanup), _) => kind == Leak,
            (None, Uninit | Leak) if matches!(self.entries, Entries::Harness(_)) => false,
            (None, _) => self.checks.contains(&kind),
        }
    }
}
