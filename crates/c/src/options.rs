//! What to lower, and which checks to spell out.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use quod_ir::{CheckKind, Compromises};

use crate::SyntaxOptions;

#[derive(Clone, Debug)]
pub struct Options {
    pub syntax: SyntaxOptions,
    /// The kinds that are on. A `property` replaces them.
    pub checks: BTreeSet<CheckKind>,
    /// Whether each loop and recursion gets a `termination` check, and not only each clause.
    pub asks_termination: bool,
    /// Whether leaks are checked even from a harness.
    pub asks_leaks: bool,
    pub entries: Entries,
    pub property: Option<Property>,
    pub purpose: Purpose,
    /// Those whose assumptions are to be marked.
    pub compromises: Compromises,
    pub harness: Harness,
    /// Whether the default entries are only those of the first file, which the others support.
    pub has_one_subject: bool,
    pub devices: Vec<Device>,
}

/// Memory-mapped registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    pub address: u64,
    pub size: u64,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}:{:#x}", self.address, self.size)
    }
}

/// How the files are linked for a proof.
#[derive(Clone, Debug, Default)]
pub struct Harness {
    /// Those of the files whose functions replace any others of their names.
    pub stubs: Vec<PathBuf>,
    /// The functions that lose their bodies, outside those files.
    pub removed: Vec<String>,
    /// Whether a function that no file defines may be a `static` one of another.
    pub exports_static: bool,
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
    Termination,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Check,
    /// Output is printed, allocation succeeds, and `main` gets one argument.
    Run,
}

impl Options {
    /// The function whose CBMC contract is enforced.
    pub(crate) fn enforced(&self) -> Option<&String> {
        self.syntax.contracts.iter().find(|it| it.1 == crate::ContractUse::Enforce).map(|it| &it.0)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            syntax: SyntaxOptions::default(),
            checks: CheckKind::ALL.into_iter().chain(CheckKind::ANNOTATIONS).collect(),
            asks_termination: false,
            asks_leaks: false,
            entries: Entries::Default,
            property: None,
            purpose: Purpose::Check,
            compromises: Compromises::new(),
            harness: Harness::default(),
            has_one_subject: false,
            devices: Vec::new(),
        }
    }
}

impl Options {
    /// Why the C that Quod writes for a native run would not take the program's executions.
    pub fn obstacle_to_native_runs(&self) -> Option<String> {
        let target = &self.syntax.target;
        match (target.is_x86(), self.devices.is_empty()) {
            (false, _) => {
                Some(format!("a native run does not have the types of {}", target.triple))
            }
            (_, false) => Some("a native run does not have the devices of `--mmio`".into()),
            _ => None,
        }
    }

    /// Whether loops and recursions are to be checked for termination, given the property.
    pub fn checks_cycles(&self) -> bool {
        self.purpose == Purpose::Check
            && self.is_on(CheckKind::Termination)
            && (self.asks_termination || self.property.is_some())
    }

    /// Whether the executions that have some kind of it are assumed away.
    pub(crate) fn leaves_out_undefined_behaviour(&self) -> bool {
        let is_off = |kind: CheckKind| kind.is_undefined_behaviour() && !self.is_on(kind);
        self.purpose == Purpose::Check && CheckKind::ALL.into_iter().any(is_off)
    }

    /// Whether checks of this kind are made, given the property and the entry.
    pub fn is_on(&self, kind: CheckKind) -> bool {
        use CheckKind::*;
        match (self.property, kind) {
            (_, Unmodelled) => true,
            (Some(Property::UnreachCall), _) => kind == Assert,
            (Some(Property::NoOverflow), _) => kind == Overflow,
            (Some(Property::ValidMemsafety), _) => matches!(kind, Pointer | Free | Leak),
            (Some(Property::ValidMemcleanup), _) => kind == Leak,
            (Some(Property::Termination), _) => kind == Termination,
            (None, Leak) if self.asks_leaks => self.checks.contains(&kind),
            (None, Uninit | Leak) if matches!(self.entries, Entries::Harness(_)) => false,
            (None, _) => self.checks.contains(&kind),
        }
    }
}
