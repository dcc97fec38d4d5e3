//! The options that take CBMC's proofs as they are.

use std::path::PathBuf;

use clap::Args;
use quod_c::{ContractUse, Harness, Options};

#[derive(Args)]
pub struct HarnessArguments {
    /// Link this file too, and let its functions replace any others of their names
    #[arg(long, value_name = "FILE")]
    pub stubs: Vec<PathBuf>,
    /// Take this function to have no body, outside the stubs
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    remove_function_body: Vec<String>,
    /// Let a function that no file defines be a `static` one of another file
    #[arg(long)]
    export_static: bool,
    /// Check this function against its __CPROVER contract
    #[arg(long, value_name = "NAME", requires = "harness", conflicts_with_all = ["function", "property"])]
    enforce_contract: Option<String>,
    /// Let this function's __CPROVER contract stand for each call of it
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "harness", conflicts_with_all = ["function", "property"])]
    replace_call_with_contract: Vec<String>,

    /// Check the __CPROVER invariants and measures of loops, and use them in proofs
    #[arg(long, conflicts_with = "property")]
    apply_loop_contracts: bool,
}

impl HarnessArguments {
    pub fn apply(&self, options: &mut Options) {
        let (stubs, removed) = (self.stubs.clone(), self.remove_function_body.clone());
        options.harness = Harness { stubs, removed, exports_static: self.export_static };
        options.syntax.applies_loop_contracts = self.apply_loop_contracts;
        let replaced = self
            .replace_call_with_contract
            .iter()
            .filter(|&it| Some(it) != self.enforce_contract.as_ref());
        let replaced = std::collections::BTreeSet::from_iter(replaced)
            .into_iter()
            .map(|it| (it.clone(), ContractUse::Replace));
        options.syntax.contracts = self
            .enforce_contract
            .iter()
            .map(|it| (it.clone(), ContractUse::Enforce))
            .chain(replaced)
            .collect();
    }
}
