//! Whether annotations and contracts have the shapes that their comments promise.

use quod_logic::Sort;

use super::formulas::takes;
use super::{Checked, Validator, find};
use crate::analysis::Order;
use crate::*;

impl Validator<'_> {
    pub(super) fn specification(&self) -> Checked {
        let Program { specification, entries, variables, .. } = self.program;
        let named = specification.entries_with_precondition.iter();
        for &entry in named.chain(&specification.lemma_entry) {
            find(entries, entry)?;
        }
        for repetition in self.program.cycles.checks.values() {
            if let Repetition::Loop(id, head) = *repetition {
                find(&find(&self.program.procedures, id)?.blocks, head)?;
            }
        }
        let align = specification.access_alignment;
        require!(align == 0 || align.is_power_of_two(), "accesses have alignment {align}");
        for (&variable, &align) in &specification.pointer_alignment {
            let Variable { name, sort, .. } = find(variables, variable)?;
            require!(sort.is_pointer(), "{name} has an alignment, and is no pointer");
            require!(align.is_power_of_two(), "{name} has alignment {align}");
        }
        Ok(())
    }

    /// The procedures themselves must have been found valid.
    pub(super) fn contract(&self, wrapper: ProcedureId, contract: &Contract) -> Checked {
        let Program { procedures, checks, .. } = self.program;
        let (wrapper, body) = (find(procedures, wrapper)?, find(procedures, contract.body)?);
        for &check in contract.calls.iter().chain(&contract.terminates) {
            find(checks, check)?;
        }
        let name = &wrapper.name;
        require!(!Order::of(wrapper).has_loops(), "the wrapper {name} has a loop");
        let statements = wrapper.blocks.values().flat_map(|block| &block.statements);
        let calls = statements
            .filter(
                |it| matches!(it.action, Action::Call { callee, .. } if callee == contract.body),
            )
            .count();
        require!(calls == 1, "the wrapper {name} calls {} {calls} times", body.name);
        Ok(())
    }

    pub(super) fn annotation(&mut self, annotation: &Annotation) -> Checked {
        let Some(applied) = annotation.applied() else { return Ok(()) };
        let Program { specification: Specification { logic, .. }, checks, inputs, .. } =
            self.program;
        let function = find(&logic.functions, applied.function)?;
        takes(function, applied.moments.len(), applied.arguments.len())?;
        for (&argument, &parameter) in applied.arguments.iter().zip(&function.parameters) {
            let (sort, Binder { name, ty }) = (self.term(argument)?, &logic.binders[parameter]);
            require!(carries(sort, *ty), "{name} is {ty:?}, and is given {sort}");
        }
        let result = function.result;
        match *annotation {
            Annotation::Judge { role, .. } => {
                role.check().map(|check| find(checks, check)).transpose()?;
                require!(result == Type::Bool, "it judges {result:?}, not a predicate");
            }
            Annotation::Evaluate { target, .. } => {
                let sort = self.variable(target)?;
                let is_integer = matches!(result, Type::Integer | Type::Machine { .. });
                let ty = if is_integer { Type::Integer } else { Type::Bool };
                let fits = (is_integer || result == Type::Bool) && carries(sort, ty);
                require!(fits, "the target is {sort}, not {result:?}");
            }
            Annotation::Overwrite { input, .. } => {
                find(inputs, input)?;
                let is_frame = matches!(&function.meaning,
                    Meaning::Defined(body) if matches!(*body.node, Node::Unchanged { .. }));
                require!(is_frame, "the frame is not an `unchanged`");
                let is_now = applied.moments.iter().all(|&moment| moment == Moment::Now);
                require!(is_now, "the frame reads a snapshot");
            }
            Annotation::Snapshot(_) => {}
        }
        Ok(())
    }
}

pub(super) fn invariants_come_first(block: &Block) -> Checked {
    let mut rest = block.statements.iter().skip_while(|it| it.action.is_invariant());
    require!(!rest.any(|it| it.action.is_invariant()), "an invariant follows another statement");
    Ok(())
}

fn carries(sort: Sort, ty: Type) -> bool {
    match (sort, ty) {
        (Sort::Bits(width), Type::Machine { bits, .. }) => width == bits,
        (Sort::Bool, Type::Bool) | (Sort::Pointer(_), Type::Pointer { .. }) => true,
        (Sort::Int, Type::Integer) | (Sort::Array, Type::Array) => true,
        _ => false,
    }
}
