//! Which routines are entries, which are lowered, and which are taken on trust.

use std::collections::BTreeSet;

use crate::Entries;
use crate::error::{Error, Result};
use crate::resolve::Symbols;
use crate::syntax::{File, MAIN, Procedure};

pub(crate) struct Plan {
    pub(super) entries: Vec<usize>,
    pub(super) reached: BTreeSet<usize>,
    /// The others have a trusted contract, or are reached only through one.
    pub(super) checked: BTreeSet<usize>,
}

pub(super) fn routine(file: &File, index: usize) -> &Procedure {
    file.procedures.get(index).or(file.top_level.as_ref()).expect("the last is the top level")
}

pub(super) fn has_contract(file: &File, index: usize) -> bool {
    file.procedures.get(index).is_none_or(|procedure| !procedure.specification.is_empty())
}

impl Plan {
    pub fn new(file: &File, symbols: &Symbols, choice: &Entries) -> Result<Plan> {
        let names = || file.routines().map(|routine| routine.name.text.as_str());
        let find = |name: &str| names().position(|other| other == name);
        let named = |name: &String| {
            let error = Error::new(format!("no procedure `{name}` is defined"));
            let fallback = "name a procedure, or `main` for the top level";
            find(name).ok_or_else(|| error.suggest(name, names(), fallback))
        };
        let entries = match choice {
            Entries::Default => {
                let all = 0..names().count();
                all.filter(|&index| {
                    find(MAIN).is_none_or(|main| main == index) || has_contract(file, index)
                })
                .collect()
            }
            Entries::Run => vec![find(MAIN).ok_or_else(|| {
                Error::new("the program has no statements outside procedures")
                    .help("call a procedure at the end of the file")
            })?],
            Entries::RunFrom(name) => vec![named(name)?],
            Entries::Procedures(chosen) => {
                Vec::from_iter(chosen.iter().map(named).collect::<Result<BTreeSet<_>>>()?)
            }
        };
        let trusts = matches!(choice, Entries::Procedures(_));
        let checked = symbols.reached(&entries, |callee| !(trusts && has_contract(file, callee)));
        Ok(Plan { reached: symbols.reached(&entries, |_| true), checked, entries })
    }
}
