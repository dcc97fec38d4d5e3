//! The symbolic execution of one stretch of a run, along its path and on its inputs.
//!
//! It is exact: from any state that meets the conditions, the same inputs lead along the same path,
//! past each check and assumption, to the next values. Whatever it does not follow, such as an
//! address, is pinned by a condition to the value that it has in the run.

use quod_ir::{
    Access, Action, Annotation, CheckKind, Exit, Program, Property, Relation, Repetition, Role,
    SpanId, VariableId,
};
use quod_logic::{Sort, Symbol, Term, Terms, pointer_parts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::Cursor;
use super::log::{Address, Source, Write, source};
use super::watch::Stretch;
use crate::Task;
use crate::transitions::import;

const MAX_STEPS: u64 = 200_000;
const MAX_WRITES: usize = 2_000;

pub struct Period {
    pub terms: Terms,
    /// The parts of the first state that it reads. The nth is the symbol with that number.
    pub parts: Vec<Part>,
    pub conditions: Vec<(Term, Option<SpanId>)>,
}

pub struct Part {
    pub home: Home,
    pub symbol: Term,
    /// What it is in the run, unless the period only passes it on.
    pub value: Option<u128>,
    pub next: Term,
    /// Where it is first read.
    pub span: Option<SpanId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    Variable(VariableId),
    Memory(Address, Access, Sort),
}

struct Shadow<'s, 'p> {
    program: &'s Program,
    cursor: Cursor<'s, 'p>,
    period: Period,
    symbols: FxHashMap<Home, Term>,
    globals: FxHashMap<VariableId, Term>,
    /// The locals that have been written in each call, and where each callee's result goes.
    frames: Vec<(FxHashMap<VariableId, Term>, Option<VariableId>)>,
    log: Vec<Write>,
    /// The objects that the period allocates. Each later one has others in their places.
    own: FxHashSet<u32>,
    span: Option<SpanId>,
    /// A copy may make unwritten what one period found written.
    has_copied: bool,
    needs_written: bool,
}

impl Period {
    /// The cursor is at the start of the stretch. `None` if it is no period, or cannot be followed.
    pub fn execute(task: &Task<'_>, cursor: Cursor<'_, '_>, stretch: &Stretch) -> Option<Period> {
        let (start, program) = (cursor.place, task.subject.program);
        let order = &task.subject.shape(start.0).order;
        let period = Period { terms: Terms::new(), parts: Vec::new(), conditions: Vec::new() };
        let (symbols, globals, log, own) = Default::default();
        let frames = vec![Default::default()];
        let mut shadow = Shadow {
            program,
            cursor,
            period,
            symbols,
            globals,
            frames,
            log,
            own,
            span: None,
            has_copied: false,
            needs_written: false,
        };
        let mut steps = 0_u64;
        while shadow.cursor.steps < stretch.steps.1 {
            steps += 1;
            let is_due = steps.is_multiple_of(1024);
            if steps > MAX_STEPS || shadow.log.len() > MAX_WRITES || is_due && !(task.keep_going)()
            {
                return None;
            }
            shadow.step()?;
            if let (Repetition::Loop(_, head), 1) = (stretch.repetition, shadow.frames.len()) {
                let (range, position) = (order.loops[head]?, order.position[shadow.cursor.place.1]);
                (range.start..range.end).contains(&position).then_some(())?;
            }
        }
        let is_round = match stretch.repetition {
            Repetition::Loop(procedure, head) => {
                start == (procedure, head, 0) && shadow.frames.len() == 1
            }
            other => Some(start.0) == other.procedure() && shadow.frames.len() > 1,
        };
        let is_exact = !(shadow.has_copied && shadow.needs_written);
        (steps > 0 && is_round && is_exact && shadow.cursor.place == start)
            .then(|| shadow.close())?
    }
}

impl Shadow<'_, '_> {
    fn step(&mut self) -> Option<()> {
        let (procedure, id, index) = self.cursor.place;
        let block = &self.program.procedures[procedure].blocks[id];
        let Some(statement) = block.statements.get(index) else {
            self.span = block.span.or(self.span);
            return self.leave(block.exit);
        };
        self.span = statement.span.or(self.span);
        let action = &statement.action;
        if let Action::Call { target, callee, arguments } = action {
            let parameters = self.program.procedures[*callee].parameters.iter().copied();
            let locals = parameters.zip(arguments.iter().map(|&it| self.evaluate(it))).collect();
            self.frames.push((locals, *target));
            return self.cursor.step().ok();
        }
        let mut known = self.before(action)?;
        let loaded = match *action {
            Action::Load { pointer, access, .. } => Some((self.pin_address(pointer), access)),
            _ => None,
        };
        self.cursor.step().ok()?;
        let Some(target) = action.target() else { return Some(()) };
        let (sort, value) =
            (self.program.variables[target].sort, self.cursor.playback.variable(target));
        if let Some((address, access)) = loaded {
            known = Some(self.load(address, access, sort, Some(value))?);
        } else if let Action::Allocate { .. } = action {
            let object = pointer_parts(value).0;
            self.own.insert(object);
            self.log.push(Write::Fixed { to: (object, 0), size: u64::MAX });
        }
        self.assign(target, known.unwrap_or_else(|| self.period.terms.constant(sort, value)));
        Some(())
    }

    /// Gives the value of the target, unless that is the same in each period.
    fn before(&mut self, action: &Action) -> Option<Option<Term>> {
        match *action {
            Action::Assign { value, .. } => return Some(Some(self.evaluate(value))),
            Action::Havoc { target, .. } => {
                let sort = self.program.variables[target].sort;
                (!sort.is_pointer() && sort != Sort::Array).then_some(())?
            }
            Action::Assume { property: Property::Holds(condition), .. }
            | Action::Assert { property: Property::Holds(condition), .. } => {
                let holds = self.evaluate(condition);
                self.period.conditions.push((holds, self.span));
            }
            Action::Assume { property, .. } | Action::Assert { property, .. } => {
                property.for_each_term(|term| _ = self.pin(term));
                if let Property::Written { pointer, .. } = property {
                    self.needs_written |=
                        !self.own.contains(&pointer_parts(self.cursor.playback.value(pointer)).0);
                }
            }
            Action::Load { .. } => {}
            Action::Allocate { size: operand, .. } | Action::SizeOf { pointer: operand, .. } => {
                _ = self.pin(operand)
            }
            Action::Release { pointer } => {
                let object = self.pin_address(pointer).0;
                (object < quod_ir::object::FIXED || self.own.contains(&object)).then_some(())?
            }
            Action::AddressOf { pointer, .. } => {
                let object = self.pin_address(pointer).0;
                (!self.own.contains(&object)).then_some(())?
            }
            Action::Compare { relation, left, right, .. } => {
                let [a, b] = [left, right].map(|it| self.pin_address(it).0);
                let is_new = self.own.contains(&a) || self.own.contains(&b);
                (a == b || relation == Relation::Equal || !is_new).then_some(())?
            }
            Action::Store { pointer, value, access } => {
                let write = Write::Store {
                    at: self.pin_address(pointer),
                    access,
                    value: self.evaluate(value),
                };
                self.log.push(write);
            }
            Action::Copy { to, from, size } => {
                let (to, from, size) =
                    (self.pin_address(to), self.pin_address(from), self.pin(size) as u64);
                self.has_copied = true;
                self.log.push(Write::Copy { to, from, size });
            }
            Action::Fill { to, byte, size } => {
                let (to, _, size) = (self.pin_address(to), self.pin(byte), self.pin(size) as u64);
                self.log.push(Write::Fixed { to, size });
            }
            Action::Clobber { ref pointers, .. } => {
                let objects = pointers.iter().map(|&it| self.pin_address(it).0).collect();
                self.log.push(Write::Clobber(objects));
            }
            Action::Annotation(ref annotation) => self.annotation(annotation)?,
            Action::Call { .. } | Action::FromAddress { .. } | Action::Print { .. } => return None,
        }
        Some(None)
    }

    /// A formula that may end the execution, or make a call wrong, must be the same in each period.
    fn annotation(&mut self, annotation: &Annotation) -> Option<()> {
        let formula = match *annotation {
            Annotation::Judge { ref formula, role } => {
                let is_demand = role
                    .check()
                    .is_some_and(|it| self.program.checks[it].kind == CheckKind::Requires);
                if !is_demand
                    && !matches!(role, Role::Assert(_) | Role::Assume | Role::Precondition)
                {
                    return Some(());
                }
                formula
            }
            Annotation::Evaluate { ref formula, .. } => formula,
            Annotation::Snapshot(_) => return Some(()),
            Annotation::Overwrite { .. } => return None,
        };
        let (program, mut has_array) = (self.program, false);
        for &argument in &formula.arguments {
            program.terms.for_each_symbol(argument, |it| {
                has_array |= program.variables[it.into()].sort == Sort::Array
            });
        }
        let reads_memory = reads_memory(self.program, formula.function);
        (!has_array && !reads_memory)
            .then(|| formula.arguments.iter().for_each(|&it| _ = self.pin(it)))
    }

    fn leave(&mut self, exit: Exit) -> Option<()> {
        match exit {
            Exit::Branch { condition, then, otherwise } => {
                let holds = self.evaluate(condition);
                self.cursor.step().ok()?;
                let taken =
                    if self.cursor.place.1 == then { holds } else { self.period.terms.not(holds) };
                self.period.conditions.extend((then != otherwise).then_some((taken, self.span)));
                return Some(());
            }
            Exit::Return(value) => {
                let value = value.map(|it| self.evaluate(it));
                let (_, target) = self.frames.pop().filter(|_| !self.frames.is_empty())?;
                target
                    .zip(value)
                    .into_iter()
                    .for_each(|(target, value)| self.assign(target, value));
            }
            Exit::Goto(_) | Exit::Stop(_) => {}
        }
        self.cursor.step().ok()
    }

    fn assign(&mut self, target: VariableId, value: Term) {
        match (self.program.variables[target].owner, self.frames.last_mut()) {
            (Some(_), Some((locals, _))) => locals.insert(target, value),
            _ => self.globals.insert(target, value),
        };
    }

    fn variable(&mut self, id: VariableId) -> Term {
        let variable = &self.program.variables[id];
        let frame = self.frames.last().filter(|_| variable.owner.is_some());
        match frame.map_or(&self.globals, |frame| &frame.0).get(&id) {
            Some(&value) => value,
            None if frame.is_some() && self.frames.len() > 1 => {
                self.period.terms.constant(variable.sort, 0)
            }
            None => self.part(
                Home::Variable(id),
                variable.sort,
                Some(self.cursor.playback.variable(id)),
            ),
        }
    }

    fn part(&mut self, home: Home, sort: Sort, value: Option<u128>) -> Term {
        let Period { terms, parts, .. } = &mut self.period;
        *self.symbols.entry(home).or_insert_with(|| {
            let symbol = terms.symbol(Symbol(parts.len() as u32), sort);
            parts.push(Part {
                home,
                symbol,
                value: value.filter(|_| sort != Sort::Array),
                next: symbol,
                span: self.span,
            });
            symbol
        })
    }

    fn evaluate(&mut self, term: Term) -> Term {
        let (table, mut values) = (&self.program.terms, FxHashMap::default());
        table.for_each_symbol(term, |symbol| {
            _ = values.insert(symbol, self.variable(symbol.into()))
        });
        import(&self.period.terms, table, term, |symbol| values.get(&symbol).copied())
    }

    fn pin(&mut self, term: Term) -> u128 {
        let (shadow, value, terms) =
            (self.evaluate(term), self.cursor.playback.value(term), &self.period.terms);
        self.period
            .conditions
            .push((terms.eq(shadow, terms.constant(terms.sort(shadow), value)), self.span));
        value
    }

    fn pin_address(&mut self, pointer: Term) -> Address {
        pointer_parts(self.pin(pointer))
    }

    /// `value` is what the run loads, if it does.
    fn load(
        &mut self,
        address: Address,
        access: Access,
        sort: Sort,
        value: Option<u128>,
    ) -> Option<Term> {
        match source(&self.log, address, access)? {
            Source::Stored(stored) => Some(stored).filter(|&it| self.period.terms.sort(it) == sort),
            Source::Fixed => {
                let is_plain = |value: &u128| !sort.is_pointer() || *value == 0;
                Some(self.period.terms.constant(sort, value.filter(is_plain)?))
            }
            Source::Start(address) => {
                Some(self.part(Home::Memory(address, access, sort), sort, value))
            }
        }
    }

    /// Reads the next value of each part.
    fn close(mut self) -> Option<Period> {
        let mut done = 0;
        while let Some(&Part { home, value, symbol, .. }) = self.period.parts.get(done) {
            let sort = self.period.terms.sort(symbol);
            // An object's number may be used again, and then says nothing of which object is meant.
            let is_reused = sort.is_pointer()
                && value.is_some_and(|it| self.own.contains(&pointer_parts(it).0));
            (!is_reused && done < MAX_WRITES).then_some(())?;
            self.period.parts[done].next = match home {
                Home::Variable(id) => self.variable(id),
                Home::Memory(address, access, sort) => self.load(address, access, sort, None)?,
            };
            done += 1;
        }
        Some(self.period)
    }
}

/// Whether its value may depend on more than its arguments.
fn reads_memory(program: &Program, function: quod_ir::FunctionId) -> bool {
    use quod_ir::Node::*;
    let mut found = false;
    for body in program.specification.logic.functions[function].meaning.formulas() {
        body.walk(&mut |formula| {
            found |= match &*formula.node {
                Apply { labels, .. } => !labels.is_empty(),
                node => matches!(
                    node,
                    Load { .. }
                        | SizeOf(..)
                        | Bytes { .. }
                        | Freeable(..)
                        | Unchanged { .. }
                        | Unmodelled(..)
                ),
            }
        });
    }
    found
}
