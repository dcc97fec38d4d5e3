//! Entries: where executions start, and with what values.

use std::collections::BTreeSet;

use quod_ir::{
    Action, BlockId, CheckKind, Entry, EntryId, Exit, Origin, ProcedureId, Role, Statement,
    VariableId,
};
use quod_logic::Term;

use super::Lowering;
use super::first_reads::FirstReads;
use super::plan::routine;
use crate::resolve::Slot;
use crate::syntax::{Expression, ExpressionKind as E, Quantifier, Span};

const LEMMAS: &str = "lemmas";

impl Lowering<'_> {
    pub(super) fn entry(&mut self, index: usize) {
        let procedure = routine(self.file, index);
        self.begin_harness(&procedure.name.text);
        let mut arguments = Vec::new();
        for name in procedure.parameters.iter().map(|parameter| &parameter.name) {
            let slot = self.symbols.slot(name);
            let action = self.havoc(slot, Origin::Parameter, name.span);
            self.emit(action, None);
            arguments.push(self.value(slot));
        }
        self.judge_preconditions(index, Role::Precondition);
        if let Some(formula) = self.opening_midcondition(index)
            && !matches!(formula.kind, E::Bool(true))
        {
            self.trust("entry-state", self.text(formula.span), Some(formula.span));
        }
        self.end_harness(self.callees[&index], arguments, procedure.name.span);
    }

    pub(super) fn begin_harness(&mut self, function: &str) {
        let id = self.new_procedure(format!("{function}.start"), None);
        self.begin(id, function);
    }

    pub(super) fn end_harness(&mut self, callee: ProcedureId, arguments: Vec<Term>, span: Span) {
        self.emit(Action::Call { target: None, callee, arguments }, None);
        self.register(span);
    }

    fn register(&mut self, span: Span) -> EntryId {
        self.end(Exit::Stop(Some(self.terms.bits(32, 0))));
        let (function, harness) = (self.frame.function.clone(), self.frame.id);
        let span = Some(self.span(span));
        let entry = Entry { function, harness, initial_statics: true, assumption: None, span };
        self.program.entries.push(entry)
    }

    /// It picks a lemma, and values for the variables that the lemma speaks of universally.
    pub(super) fn lemma_entry(&mut self) {
        let facts = self.file.facts.iter();
        let lemmas: Vec<_> =
            facts.filter_map(|it| Some((it.name.as_ref()?, &it.formula))).collect();
        let is_on = self.options.checks.contains(&CheckKind::Lemma);
        let Some(&(first, _)) = lemmas.first().filter(|_| is_on) else { return };
        let id = self.new_procedure(format!(".{LEMMAS}"), None);
        self.begin(id, LEMMAS);
        let (tests, join) = (self.choice("lemma", lemmas.len(), first.span), self.new_block());
        for (index, (name, formula)) in lemmas.into_iter().enumerate() {
            let next = tests.get(index).map_or(join, |&test| self.branch(test, None));
            let check = self.lemma_check(&name.text, formula.span);
            let clause = self.predicate(without_forall(formula));
            let mut given = Vec::new();
            for &(slot, _) in &clause.free {
                let target = self.any_value(slot, formula.span);
                given.push((slot, self.read(target)));
            }
            self.judge(&clause, &given, Role::Observe(check), formula.span);
            self.jump(join, next);
        }
        self.frame.function = LEMMAS.into();
        self.program.specification.lemma_entry = Some(self.register(first.span));
    }

    /// A variable of its own, since a lemma says nothing of the program's state.
    fn any_value(&mut self, slot: Slot, span: Span) -> VariableId {
        let target = self.temporary(self.name(slot), self.sort(slot));
        let input = self.input(slot, Origin::Parameter, span);
        self.emit(Action::Havoc { target, input }, None);
        target
    }

    /// Gives any value, after its parameters, to each of `globals` that an entry may read before it
    /// writes it. No execution can tell what the others start with.
    pub(super) fn havoc_globals(&mut self, globals: &[(Slot, VariableId)]) {
        let first_reads = FirstReads::of(&self.program, globals.iter().map(|it| it.1));
        for entry in self.program.entries.ids() {
            let harness = self.program.entries[entry].harness;
            let mut havocs = Vec::new();
            for (slot, _) in first_reads.by(harness).map(|index| globals[index]) {
                let action =
                    self.havoc(slot, Origin::Parameter, self.symbols.variable(slot).name.span);
                havocs.push(Statement { action, span: None });
            }
            let first = &mut self.program.procedures[harness].blocks[BlockId::START].statements;
            let at =
                first.iter().take_while(|it| matches!(it.action, Action::Havoc { .. })).count();
            first.splice(at..at, havocs);
        }
        self.tell_havocs_from_starts();
    }

    /// Where the value that `y` starts with is an input, that of `havoc y` gets another name.
    fn tell_havocs_from_starts(&mut self) {
        let inputs = &mut self.program.inputs;
        let starts = inputs.values().filter(|it| matches!(it.origin, Origin::Parameter));
        let starts: BTreeSet<_> = starts.map(|it| it.name.clone()).collect();
        for id in inputs.ids() {
            let input = &mut inputs[id];
            if matches!(&input.origin, Origin::Call(name) if name == "havoc")
                && starts.contains(&input.name)
            {
                input.name.insert_str(0, "havoc ");
            }
        }
    }
}

fn without_forall(formula: &Expression) -> &Expression {
    match &formula.kind {
        E::Quantified(Quantifier::Forall, _, body) => without_forall(body),
        _ => formula,
    }
}
