//! Procedures: a body, inside a wrapper if there is a contract.

use quod_ir::{
    Action, CheckKind, Contract, Exit, Formula, Operator, Origin, ProcedureId, Role, Type,
};
use quod_logic::{Sort, Term};

use super::formula::{Time, joined};
use super::logic::Clause;
use super::plan::{has_contract, routine};
use super::statement::midcondition;
use super::{Lowering, Plan};
use crate::resolve::Slot;
use crate::syntax::{Expression, Procedure, Span};

impl<'a> Lowering<'a> {
    pub(super) fn declare(&mut self, index: usize, plan: &Plan) {
        let Procedure { name, span, .. } = routine(self.file, index);
        let source = Some((&*name.text, *span));
        let callee = self.new_procedure(name.text.clone(), source);
        self.callees.insert(index, callee);
        if has_contract(self.file, index) {
            let body = self.new_procedure(format!("{name}.body"), source);
            let is_trusted = !plan.checked.contains(&index);
            let contract = Contract {
                body,
                calls: Vec::new(),
                is_trusted,
                has_result_place: false,
                terminates: None,
            };
            self.program.specification.contracts.insert(callee, contract);
            if is_trusted {
                self.trust("contract", name.text.clone(), Some(name.span));
            }
        }
    }

    pub(super) fn routine(&mut self, index: usize, plan: &Plan) {
        let (callee, is_checked) = (self.callees[&index], plan.checked.contains(&index));
        let body = self.program.specification.contracts.get(&callee).map(|contract| contract.body);
        self.body(index, body.unwrap_or(callee), is_checked);
        if let Some(body) = body {
            self.wrapper(index, callee, body, is_checked);
        }
    }

    /// Gives the parameters.
    fn heading(&mut self, id: ProcedureId, procedure: &Procedure, is_checked: bool) -> Vec<Slot> {
        self.begin(id, &procedure.name.text);
        self.frame.is_checked = is_checked;
        let slots: Vec<_> =
            procedure.parameters.iter().map(|it| self.symbols.slot(&it.name)).collect();
        self.procedure().parameters = slots.iter().map(|&slot| self.variable(slot)).collect();
        self.procedure().result = procedure.result.as_ref().map(|_| Sort::Int);
        slots
    }

    fn body(&mut self, index: usize, id: ProcedureId, is_checked: bool) {
        let (procedure, symbols) = (routine(self.file, index), self.symbols);
        let parameters = self.heading(id, procedure, is_checked);
        self.frame.routine = Some(index);
        self.next_block();
        if let Some(name) = &procedure.result {
            let action = self.havoc(symbols.slot(name), Origin::Unwritten, name.span);
            self.emit(action, None);
        }
        self.statements(&procedure.body);
        for slot in parameters.into_iter().filter(|it| symbols.routines[index].writes.contains(it))
        {
            let (target, value) = (self.output(slot), self.value(slot));
            self.emit(Action::Assign { target, value }, None);
        }
        let result = procedure.result.as_ref().map(|name| self.value(symbols.slot(name)));
        self.end(Exit::Return(result));
    }

    /// A tableau at the top level opens with its precondition.
    pub(super) fn opening_midcondition(&self, index: usize) -> Option<&'a Expression> {
        let top_level =
            self.file.top_level.as_ref().filter(|_| index == self.file.procedures.len())?;
        midcondition(top_level.body.first()?)
            .filter(|_| top_level.specification.requires.is_empty())
    }

    pub(super) fn judge_preconditions(&mut self, index: usize, role: Role) {
        let requires = &routine(self.file, index).specification.requires;
        for formula in requires.iter().chain(self.opening_midcondition(index)) {
            let mut clause = self.predicate(formula);
            clause.free.iter_mut().for_each(|(_, time)| *time = Time::Now);
            self.judge(&clause, &[], role, formula.span);
        }
    }

    fn wrapper(&mut self, index: usize, id: ProcedureId, body: ProcedureId, is_checked: bool) {
        let (procedure, symbols) = (routine(self.file, index), self.symbols);
        let parameters = self.heading(id, procedure, is_checked);
        let has_callers = index < self.file.procedures.len();
        if self.options.checks.contains(&CheckKind::Requires) || !has_callers {
            self.judge_preconditions(index, Role::Given);
        }
        self.next_block();
        let target = procedure.result.as_ref().map(|name| self.variable(symbols.slot(name)));
        let arguments = parameters.iter().map(|&slot| self.value(slot)).collect();
        self.emit(Action::Call { target, callee: body, arguments }, None);

        let writes = &symbols.routines[index].writes;
        let mut arrays = Vec::new();
        for slot in parameters.into_iter().filter(|slot| writes.contains(slot)) {
            let output = self.output(slot);
            arrays.push((slot, self.read(output)));
        }
        for formula in &procedure.specification.ensures {
            let clause = self.predicate(formula);
            let failure = "the postcondition does not hold";
            self.promise(&clause, &arrays, CheckKind::Ensures, formula.span, failure);
        }
        if let Some((names, span)) = &procedure.specification.modifies {
            let mut kept = writes.clone();
            names.iter().for_each(|name| _ = kept.remove(&symbols.slot(name)));
            let listed: Vec<_> =
                kept.iter().map(|&slot| format!("`{}`", self.name(slot))).collect();
            let failure =
                format!("{} changes, and `modifies` does not list it", listed.join(" or "));
            let clause = self.unchanged(kept, *span);
            self.promise(&clause, &arrays, CheckKind::Assigns, *span, &failure);
        }
        self.end(Exit::Return(target.map(|result| self.read(result))));
    }

    fn unchanged(&mut self, slots: impl IntoIterator<Item = Slot>, span: Span) -> Clause {
        self.clause(span, Type::Bool, |it| {
            let is_kept = |slot| {
                let (now, old) = (it.variable(slot, Time::Now), it.variable(slot, Time::Old));
                let name = it.lowering.symbols.variable(slot).name.span;
                Formula::binary(Operator::Eq, now, old).at(it.lowering.span(name))
            };
            let all: Vec<_> = slots.into_iter().map(is_kept).collect();
            if all.is_empty() { Formula::truth(true) } else { joined(Operator::And, &all) }
        })
    }

    /// A claim of the wrapper, or the user's word if the contract is trusted.
    fn promise(
        &mut self,
        clause: &Clause,
        arrays: &[(Slot, Term)],
        kind: CheckKind,
        span: Span,
        failure: &str,
    ) {
        if self.is_on(kind) {
            let check = self.check(kind, span, failure);
            self.trust_results(check, span, |it| it.judge(clause, arrays, Role::Assume, span));
            self.judge(clause, arrays, Role::Claim(check), span);
        } else if self.options.checks.contains(&kind) {
            self.judge(clause, arrays, Role::Given, span);
        }
    }
}
