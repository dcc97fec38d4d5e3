//! The pointers that a function with only a contract may return or store.
//!
//! Unknown bits are a pointer only into an object whose address has been taken. If the object that
//! a postcondition names were not one, no execution would get past it, and all would be proved.

use quod_c_syntax::acsl::{Contract, TermKind};
use quod_c_syntax::tree::SymbolId;
use quod_ir::{Action, BlockId, ProcedureId, Statement, Variable};
use quod_logic::{Sort, Term};

use super::memory::root;
use super::state::View;
use super::types::c_type;
use crate::lower::Lowerer;
use crate::mentions::{contract_terms, walk_deeply};
use crate::shape::{Shape, holds_pointer};

impl Lowerer<'_> {
    /// Takes the addresses of the arguments, and notes if the contract can name other objects.
    pub(super) fn expose_to_contract(
        &mut self,
        function: SymbolId,
        contract: &Contract,
        call: &View,
    ) {
        let tree = self.user;
        let frames = contract.behaviors.iter().flat_map(|behavior| &behavior.assigns);
        let regions = frames.flat_map(|assigns| &assigns.regions);
        let mut given = (regions.filter_map(|region| c_type(tree[region.place].ty)))
            .chain(tree.types.signature(tree[function].ty).map(|signature| signature.result));
        let mut names_others = false;
        walk_deeply(tree, contract_terms(contract), |term| {
            let is_pointer = c_type(term.ty).is_some_and(|ty| holds_pointer(tree, ty));
            names_others |= match term.kind {
                TermKind::Read(place, _) if matches!(tree[place].kind, TermKind::Parameter(_)) => {
                    is_pointer && c_type(term.ty).is_some_and(|ty| !tree.types.is_pointer(ty))
                }
                TermKind::Read(..) | TermKind::Apply { .. } => is_pointer,
                TermKind::AddressOf(place) => !matches!(root(tree, place), TermKind::Deref(_)),
                _ => false,
            };
        });
        let has_frame =
            contract.behaviors.iter().any(|it| it.assumes.is_empty() && it.assigns.is_some());
        if given.any(|ty| holds_pointer(tree, ty)) || !has_frame && names_others {
            self.annotations.exposes_all |= names_others;
            for &(pointer, _) in call.parameters.iter().filter(|it| it.1 == Shape::Pointer) {
                self.silently(|this| _ = this.address_of(pointer));
            }
        }
    }

    /// Takes the address of every object as soon as it exists, if some contract needs that.
    pub fn expose_all(&mut self) {
        if !self.annotations.exposes_all {
            return;
        }
        for procedure in self.program.procedures.ids() {
            let mut blocks = std::mem::take(&mut self.program.procedures[procedure].blocks);
            for block in blocks.values_mut() {
                for statement in std::mem::take(&mut block.statements) {
                    let is_new =
                        matches!(statement.action, Action::Allocate { .. } | Action::Havoc { .. });
                    let target =
                        statement.action.target().filter(|_| is_new).map(|it| self.read(it));
                    block.statements.push(statement);
                    if let Some(pointer) = target.filter(|&it| self.terms.sort(it).is_pointer()) {
                        block.statements.push(self.exposure(procedure, pointer));
                    }
                }
            }
            if self.program.entries.values().any(|entry| entry.harness == procedure) {
                let statics: Vec<_> =
                    self.program.statics.ids().map(|id| self.static_address(id)).collect();
                let exposures = statics.into_iter().map(|it| self.exposure(procedure, it));
                blocks[BlockId::START].statements.splice(0..0, exposures);
            }
            self.program.procedures[procedure].blocks = blocks;
        }
    }

    fn exposure(&mut self, procedure: ProcedureId, pointer: Term) -> Statement {
        let (name, sort) = ("t".to_owned(), Sort::bits(self.width));
        let target = self.program.variables.push(Variable {
            name,
            sort,
            owner: Some(procedure),
            shown: None,
        });
        Statement { action: Action::AddressOf { target, pointer }, span: None }
    }
}
