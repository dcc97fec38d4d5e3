//! The procedure under construction, and the program's tables.

use std::collections::BTreeMap;

use quod_ir::*;
use quod_logic::{Sort, Term};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::resolve::{Slot, Storage, Type};
use crate::syntax::Span;

pub(super) struct Frame {
    pub id: ProcedureId,
    /// The source procedure, which names the checks.
    pub function: String,
    /// The routine whose body this is.
    pub routine: Option<usize>,
    /// False behind a trusted contract, where code runs with no checks.
    pub is_checked: bool,
    pub block: BlockId,
    locals: FxHashMap<Slot, VariableId>,
    /// The ghost variables that keep values from the start.
    olds: BTreeMap<Slot, VariableId>,
}

impl Frame {
    pub fn new(id: ProcedureId, function: &str) -> Self {
        Self {
            id,
            function: function.into(),
            routine: None,
            is_checked: true,
            block: BlockId::START,
            locals: FxHashMap::default(),
            olds: BTreeMap::new(),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn new_procedure(
        &mut self,
        name: String,
        source: Option<(&str, Span)>,
    ) -> ProcedureId {
        let (function, span) = source.map(|(name, span)| (name.into(), self.span(span))).unzip();
        let (parameters, blocks) = (Vec::new(), Table::default());
        let procedure = Procedure { name, function, span, parameters, result: None, blocks };
        self.program.procedures.push(procedure)
    }

    pub(super) fn begin(&mut self, id: ProcedureId, function: &str) {
        self.frame = Frame::new(id, function);
        self.new_block();
    }

    /// Ends the procedure. Its old values are kept at the end of its first block.
    pub(super) fn end(&mut self, exit: Exit) {
        self.exit(exit, None);
        self.frame.block = BlockId::START;
        for (slot, target) in std::mem::take(&mut self.frame.olds) {
            let value = self.value(slot);
            self.emit(Action::Assign { target, value }, None);
        }
    }

    pub(super) fn procedure(&mut self) -> &mut Procedure {
        &mut self.program.procedures[self.frame.id]
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        let block = Block { statements: Vec::new(), exit: Exit::Stop(None), span: None };
        self.procedure().blocks.push(block)
    }

    pub(super) fn emit(&mut self, action: Action, span: impl Into<Option<Span>>) {
        let (span, block) = (span.into().map(|span| self.span(span)), self.frame.block);
        self.procedure().blocks[block].statements.push(Statement { action, span });
    }

    pub(super) fn exit(&mut self, exit: Exit, span: Option<Span>) {
        let (span, block) = (span.map(|span| self.span(span)), self.frame.block);
        let block = &mut self.procedure().blocks[block];
        (block.exit, block.span) = (exit, span);
    }

    /// Jumps to `target`, and goes on at `next`.
    pub(super) fn jump(&mut self, target: BlockId, next: BlockId) {
        self.exit(Exit::Goto(target), None);
        self.frame.block = next;
    }

    /// Goes on in a new block, which it gives.
    pub(super) fn next_block(&mut self) -> BlockId {
        let next = self.new_block();
        self.jump(next, next);
        next
    }

    /// Goes on where the condition holds, and gives the block for where it does not.
    pub(super) fn branch(&mut self, condition: Term, span: Option<Span>) -> BlockId {
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.exit(Exit::Branch { condition, then, otherwise }, span);
        self.frame.block = then;
        otherwise
    }

    pub(super) fn sort(&self, slot: Slot) -> Sort {
        if self.symbols.type_of(slot) == Type::Array { Sort::Array } else { Sort::Int }
    }

    pub(super) fn name(&self, slot: Slot) -> String {
        self.symbols.variable(slot).name.text.clone()
    }

    pub(super) fn variable(&mut self, slot: Slot) -> VariableId {
        let (name, sort) = (self.name(slot), self.sort(slot));
        let storage = self.symbols.variable(slot).storage;
        let (known, owner) = match storage {
            Storage::Global => (&mut self.globals, None),
            _ => (&mut self.frame.locals, Some(self.frame.id)),
        };
        let shown = (storage != Storage::Measure).then_some(Representation::Signed);
        let variable = Variable { name, sort, owner, shown };
        *known.entry(slot).or_insert_with(|| self.program.variables.push(variable))
    }

    pub(super) fn temporary(&mut self, name: String, sort: Sort) -> VariableId {
        self.program.variables.push(Variable {
            name,
            sort,
            owner: Some(self.frame.id),
            shown: None,
        })
    }

    pub(super) fn read(&self, variable: VariableId) -> Term {
        self.terms.symbol(variable.into(), self.program.variables[variable].sort)
    }

    pub(super) fn value(&mut self, slot: Slot) -> Term {
        let variable = self.variable(slot);
        self.read(variable)
    }

    pub(super) fn old_value(&mut self, slot: Slot) -> Term {
        if !self.frame.olds.contains_key(&slot) {
            let ghost = self.temporary(format!("{}.old", self.name(slot)), self.sort(slot));
            self.frame.olds.insert(slot, ghost);
        }
        self.read(self.frame.olds[&slot])
    }

    pub(super) fn input(&mut self, slot: Slot, origin: Origin, span: Span) -> InputId {
        let (name, span) = (self.name(slot), Some(self.span(span)));
        self.program.inputs.push(Input { name, origin, shown: Representation::Signed, span })
    }

    pub(super) fn havoc(&mut self, slot: Slot, origin: Origin, span: Span) -> Action {
        Action::Havoc { target: self.variable(slot), input: self.input(slot, origin, span) }
    }

    /// Chooses one of `count` ways, counted from 0. Gives the test for each but the last.
    pub(super) fn choice(&mut self, name: &str, count: usize, span: Span) -> Vec<Term> {
        if count < 2 {
            return Vec::new();
        }
        let sort = Sort::bits(count.next_power_of_two().ilog2());
        let (target, span) = (self.temporary("%choice".into(), sort), Some(self.span(span)));
        let (name, origin) = (name.into(), Origin::Call("choose".into()));
        let input = Input { name, origin, shown: Representation::Unsigned, span };
        let input = self.program.inputs.push(input);
        self.emit(Action::Havoc { target, input }, None);
        let is = |way| self.terms.eq(self.read(target), self.terms.constant(sort, way));
        (0..count as u128 - 1).map(is).collect()
    }

    pub(super) fn span(&mut self, span: Span) -> SpanId {
        let Span { start, end } = span;
        let (line, column, end_line, end_column) = (start.line, start.column, end.line, end.column);
        let place = quod_ir::Span { file: FileId(0), line, column, end_line, end_column };
        *self.spans.entry(span).or_insert_with(|| self.program.sources.spans.push(place))
    }

    /// On one line, and without comments.
    pub(super) fn text(&self, span: Span) -> String {
        let lines = span.text(&self.program.sources.files[FileId(0)].text).lines();
        let code = lines.map(|line| line.split_once("//").map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn is_on(&self, kind: CheckKind) -> bool {
        self.frame.is_checked && self.options.checks.contains(&kind)
    }

    pub(super) fn check(&mut self, kind: CheckKind, span: Span, failure: &str) -> CheckId {
        self.check_at(span, kind, span, failure)
    }

    pub(super) fn check_at(
        &mut self,
        place: Span,
        kind: CheckKind,
        clause: Span,
        failure: &str,
    ) -> CheckId {
        if let Some(&check) = self.checks.get(&(kind, place, clause)) {
            return check;
        }
        let (span, text) = (self.span(place), self.text(clause));
        let (name, function, failure) =
            (String::new(), self.frame.function.clone(), failure.into());
        let check = self.program.checks.push(Check { name, kind, function, span, text, failure });
        self.checks.insert((kind, place, clause), check);
        check
    }

    pub(super) fn trust(&mut self, kind: &str, text: String, span: Option<Span>) {
        let span = span.map(|span| self.span(span));
        self.program.trusted.push(Trusted { kind: kind.into(), text, span });
    }

    /// Numbers the checks of each function and kind in source order.
    pub(super) fn name_checks(&mut self) {
        let Program { checks, sources, .. } = &mut self.program;
        let mut order: Vec<_> = checks.ids().collect();
        order.sort_by_key(|&check| sources.spans[checks[check].span]);
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for check in order {
            let stem = format!("{}.{}", checks[check].function, checks[check].kind.name());
            let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
            checks[check].name = format!("{stem}.{count}");
        }
    }
}
