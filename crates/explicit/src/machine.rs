//! A model's code, compiled to work on packed states in place.

use quod_model::execution::MAX_ROUNDS;
use quod_model::schedule::{Odometer, SAMPLES};
use quod_model::*;

use crate::layout::{Field, Growth, Layout};

/// The first few guesses take each sample, and the rest only zero.
const MAX_VARIED: usize = 4;

/// Why code has not run to its end.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Failed(CheckId),
    Excluded,
    Grows(Growth),
    Overflow,
    LongStep,
}

pub enum Node {
    Constant(i64),
    Field(Field),
    /// Whether these bits of one word have this value.
    Test {
        word: u32,
        mask: u64,
        bits: u64,
    },
    /// With an index, and whether the element may not have been written.
    Element(VariableId, Box<Node>, bool),
    At(Field, Box<[bool]>),
    Not(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
    All(Box<[Node]>),
    Any(Box<[Node]>),
    Conditional(Box<[Node; 3]>),
    Checked(Box<Node>, Demand, CheckId),
}

/// The bits of one word to keep, and those to set.
#[derive(Clone, Copy)]
struct Patch {
    word: u32,
    keep: u64,
    set: u64,
}

enum Code {
    Patch(Patch),
    /// To a field whose range the value is known to be in.
    Put(Field, Node),
    Store(VariableId, Node, Node),
    Havoc(VariableId, Node, Option<(i64, i64)>),
    Demand(Node, Stop),
    If(Node, Vec<Code>, Vec<Code>),
    While(Node, Vec<Code>),
    Choose(Vec<Vec<Code>>),
}

pub struct Transition {
    /// With the partner's location.
    pub guard: Node,
    /// With the moves to the next locations.
    effect: Vec<Code>,
    pub process: ProcessId,
    pub number: usize,
    pub partner: Option<ProcessId>,
}

pub struct Machine<'m> {
    pub model: &'m Model,
    pub layout: Layout,
    pub transitions: Table<ProcessId, Table<LocationId, Vec<Transition>>>,
    guesses: &'m [Cell],
    setup: Vec<Code>,
    /// Every variable at its first value.
    blank: Vec<u64>,
}

/// What one thread needs to run code.
#[derive(Default)]
pub struct Registers {
    /// The state that is being made, and then the transient variables.
    pub next: Vec<u64>,
    pub choices: Odometer,
    /// Of loops, and of outcomes.
    pub rounds: u64,
    /// The variable that was last given a sample of all integers.
    pub sampled: Option<VariableId>,
}

impl<'m> Machine<'m> {
    pub fn new(model: &'m Model, layout: Layout, guesses: &'m [Cell]) -> Self {
        let mut blank = vec![0; layout.all_words];
        for (id, variable) in model.variables.iter() {
            let fields = layout.variables[id].1.iter();
            fields.for_each(|it| {
                it.put(&mut blank, variable.start.map_or(0, |value| it.encode(value)))
            });
        }
        let mut machine = Self {
            model,
            layout,
            transitions: Table::default(),
            guesses,
            setup: Vec::new(),
            blank,
        };
        machine.setup = machine.block(&model.setup);
        let of = |(id, process): (ProcessId, &Process)| {
            process.locations.map(|it| {
                it.steps
                    .iter()
                    .enumerate()
                    .map(|(number, step)| machine.transition(id, number, step))
                    .collect()
            })
        };
        machine.transitions = model.processes.iter().map(of).collect();
        machine
    }

    fn transition(&self, process: ProcessId, number: usize, step: &Step) -> Transition {
        let (mut guard, mut effect) = (self.node(&step.guard), self.block(&step.effect));
        if let Some(partner) = &step.partner {
            guard =
                all([test(self.layout.locations[partner.process], partner.from.0.into()), guard]);
        }
        let partner = step.partner.as_ref().map(|it| (it.process, it.arrival.target));
        for (mover, target) in partner.into_iter().chain([(process, step.arrival.target)]) {
            patch(&mut effect, self.layout.locations[mover], target.0.into());
            for &dead in &self.model.processes[mover].locations[target].dead {
                let field = self.layout.variables[dead].1[0];
                patch(&mut effect, field, field.get(&self.blank));
            }
        }
        Transition { guard, effect, process, number, partner: partner.map(|it| it.0) }
    }

    /// If the place is always the same, and its variable is never without a value.
    fn fixed(&self, place: &Place) -> Option<Field> {
        let (variable, index) = place.footprint();
        self.layout
            .field((variable, index?))
            .filter(|_| self.model.variables[variable].start.is_some())
    }

    fn index(&self, place: &Place) -> Node {
        place.index.as_ref().map_or(Node::Constant(0), |it| self.node(it))
    }

    pub fn node(&self, expression: &Expr) -> Node {
        let of = |operand| self.node(operand);
        match expression {
            Expr::Constant(value) => Node::Constant(*value),
            Expr::Read(place) => self.fixed(place).map_or_else(
                || {
                    Node::Element(
                        place.variable,
                        self.index(place).into(),
                        self.model.variables[place.variable].start.is_none(),
                    )
                },
                Node::Field,
            ),
            Expr::At(process, label) => {
                let (field, process) =
                    (self.layout.locations[*process], &self.model.processes[*process]);
                match &process.labels[*label].locations[..] {
                    [only] => test(field, only.0.into()),
                    all => Node::At(
                        field,
                        process.locations.ids().map(|it| all.contains(&it)).collect(),
                    ),
                }
            }
            Expr::Not(inner) => match of(inner) {
                Node::Field(field) => test(field, 0),
                inner => Node::Not(inner.into()),
            },
            Expr::Binary(operator, it) => match (operator, of(&it[0]), of(&it[1])) {
                (Operator::Eq, Node::Field(field), Node::Constant(value)) => test(field, value),
                (_, a, b) => Node::Binary(*operator, [a, b].into()),
            },
            Expr::All(operands) => all(operands.iter().map(of)),
            Expr::Any(operands) => Node::Any(operands.iter().map(of).collect()),
            Expr::Conditional(it) => Node::Conditional(it.each_ref().map(of).into()),
            Expr::Checked(inner, demand, check) => Node::Checked(of(inner).into(), *demand, *check),
        }
    }

    fn block(&self, operations: &[Operation]) -> Vec<Code> {
        let mut block = Vec::new();
        operations.iter().for_each(|operation| self.append(&mut block, operation));
        block
    }

    fn append(&self, block: &mut Vec<Code>, operation: &Operation) {
        let code = match operation {
            Operation::Assign(place, value) => {
                let has_range = self.model.variables[place.variable].domain.range.is_some();
                match (self.fixed(place).filter(|_| has_range), self.node(value)) {
                    (Some(field), Node::Constant(value)) => return patch(block, field, value),
                    (Some(field), value) => Code::Put(field, value),
                    (None, value) => Code::Store(place.variable, self.index(place), value),
                }
            }
            Operation::Havoc(place, range) => {
                Code::Havoc(place.variable, self.index(place), *range)
            }
            Operation::Assert(formula, check) => {
                Code::Demand(self.node(formula), Stop::Failed(*check))
            }
            Operation::Assume(formula) => Code::Demand(self.node(formula), Stop::Excluded),
            Operation::If(condition, then, otherwise) => {
                Code::If(self.node(condition), self.block(then), self.block(otherwise))
            }
            Operation::While(condition, body) => {
                Code::While(self.node(condition), self.block(body))
            }
            Operation::Choose(ways) => Code::Choose(ways.iter().map(|it| self.block(it)).collect()),
            Operation::Transfer(transfer) => {
                return transfer.operations.iter().for_each(|it| self.append(block, it));
            }
            Operation::Observe(..) => return,
            Operation::Await(..) => unreachable!("waits are in guards"),
        };
        block.push(code);
    }

    #[inline(always)]
    pub fn value(&self, node: &Node, state: &[u64]) -> Result<i64, Stop> {
        match *node {
            Node::Constant(value) => Ok(value),
            Node::Field(field) => Ok(field.get(state)),
            Node::Test { word, mask, bits } => Ok((state[word as usize] & mask == bits).into()),
            _ => self.compound(node, state),
        }
    }

    fn compound(&self, node: &Node, state: &[u64]) -> Result<i64, Stop> {
        Ok(match node {
            Node::Element(variable, index, may_be_unset) => {
                let index = self.value(index, state)?;
                let field = self.element(*variable, index)?;
                if *may_be_unset && field.code(state) == 0 {
                    return Err(Stop::Grows(Growth::Unset(*variable, index)));
                }
                field.get(state)
            }
            Node::At(field, is_labelled) => is_labelled[field.code(state) as usize].into(),
            Node::Not(inner) => (self.value(inner, state)? == 0).into(),
            Node::Binary(operator, it) => operator
                .apply(self.value(&it[0], state)?, self.value(&it[1], state)?)
                .ok_or(Stop::Overflow)?,
            Node::All(operands) | Node::Any(operands) => {
                let decisive = matches!(node, Node::Any(_));
                for operand in operands {
                    if (self.value(operand, state)? != 0) == decisive {
                        return Ok(decisive.into());
                    }
                }
                (!decisive).into()
            }
            Node::Conditional(it) => {
                self.value(&it[if self.value(&it[0], state)? != 0 { 1 } else { 2 }], state)?
            }
            Node::Checked(inner, demand, check) => Some(self.value(inner, state)?)
                .filter(|&it| demand.is_met_by(it))
                .ok_or(Stop::Failed(*check))?,
            Node::Constant(_) | Node::Field(_) | Node::Test { .. } => unreachable!("it is a leaf"),
        })
    }

    #[inline(always)]
    fn element(&self, variable: VariableId, index: i64) -> Result<Field, Stop> {
        self.layout.field((variable, index)).ok_or(Stop::Grows(Growth::Index(variable, index)))
    }

    #[inline]
    fn store(&self, (variable, index): Cell, value: i64, state: &mut [u64]) -> Result<(), Stop> {
        let field = self.element(variable, index)?;
        let code = field.encode(value);
        if code > field.mask || code == 0 && self.model.variables[variable].start.is_none() {
            return Err(Stop::Grows(Growth::Value(variable, value)));
        }
        field.put(state, code);
        Ok(())
    }

    fn run(&self, block: &[Code], registers: &mut Registers) -> Result<(), Stop> {
        for code in block {
            let state = &mut registers.next[..];
            match code {
                Code::Patch(Patch { word, keep, set }) => {
                    state[*word as usize] = state[*word as usize] & keep | set
                }
                Code::Put(field, value) => {
                    field.put(state, field.encode(self.value(value, state)?))
                }
                Code::Store(variable, index, value) => self.store(
                    (*variable, self.value(index, state)?),
                    self.value(value, state)?,
                    state,
                )?,
                Code::Havoc(variable, index, range) => {
                    let cell = (*variable, self.value(index, state)?);
                    registers.sampled = registers.sampled.or(range.is_none().then_some(*variable));
                    self.store(cell, registers.choices.choose(range.unwrap_or(SAMPLES)), state)?;
                }
                Code::Demand(formula, stop) if self.value(formula, state)? == 0 => {
                    return Err(*stop);
                }
                Code::Demand(..) => {}
                Code::If(condition, then, otherwise) => {
                    let taken = if self.value(condition, state)? != 0 { then } else { otherwise };
                    self.run(taken, registers)?;
                }
                Code::While(condition, body) => {
                    while self.value(condition, &registers.next)? != 0 {
                        registers.rounds += 1;
                        if registers.rounds > MAX_ROUNDS {
                            return Err(Stop::LongStep);
                        }
                        self.run(body, registers)?;
                    }
                }
                Code::Choose(ways) => {
                    let way = registers.choices.choose((0, ways.len() as i64 - 1));
                    self.run(&ways[way as usize], registers)?;
                }
            }
        }
        Ok(())
    }

    pub fn registers(&self) -> Registers {
        Registers { next: self.blank.clone(), ..Registers::default() }
    }

    /// One outcome of the set-up. Its first choices are the guesses.
    pub fn set_up(&self, registers: &mut Registers) -> Result<(), Stop> {
        registers.next.copy_from_slice(&self.blank);
        registers.rounds = 0;
        for (number, &cell) in self.guesses.iter().enumerate() {
            let value =
                registers.choices.choose(if number < MAX_VARIED { SAMPLES } else { (0, 0) });
            self.store(cell, value, &mut registers.next)?;
        }
        self.run(&self.setup, registers)
    }

    #[inline]
    pub fn location(&self, process: ProcessId, state: &[u64]) -> LocationId {
        LocationId(self.layout.locations[process].code(state) as u32)
    }

    /// Tells `sink` of each outcome of each step of `process` that is enabled, until it gives false.
    /// Gives whether any is enabled.
    #[inline]
    pub fn moves(
        &self,
        process: ProcessId,
        state: &[u64],
        registers: &mut Registers,
        sink: &mut impl FnMut(&Transition, Result<(), Stop>, &Registers) -> bool,
    ) -> bool {
        let mut is_enabled = false;
        for transition in &self.transitions[process][self.location(process, state)] {
            match self.value(&transition.guard, state) {
                Ok(0) => continue,
                Ok(_) => self.outcomes(transition, state, registers, sink),
                Err(stop) => drop(sink(transition, Err(stop), registers)),
            }
            is_enabled = true;
        }
        is_enabled
    }

    #[inline]
    fn outcomes(
        &self,
        transition: &Transition,
        state: &[u64],
        registers: &mut Registers,
        sink: &mut impl FnMut(&Transition, Result<(), Stop>, &Registers) -> bool,
    ) {
        loop {
            registers.next.iter_mut().zip(state).for_each(|(to, from)| *to = *from);
            let ended = self.run(&transition.effect, registers);
            let goes_on = sink(transition, ended, registers);
            if !registers.choices.advance() {
                return;
            }
            registers.rounds += 1;
            if !goes_on || registers.rounds > MAX_ROUNDS {
                registers.choices = Odometer::default();
                sink(transition, Err(Stop::LongStep), registers);
                return;
            }
        }
    }

    /// The set of the processes that can move.
    pub fn movers(&self, state: &[u64]) -> u64 {
        let all =
            self.transitions.iter().flat_map(|(process, it)| &it[self.location(process, state)]);
        let enabled = all.filter(|it| !matches!(self.value(&it.guard, state), Ok(0)));
        enabled.fold(0, |all, it| all | it.movers())
    }

    pub fn may_rest(&self, state: &[u64]) -> bool {
        self.model.processes.iter().all(|(id, it)| it.locations[self.location(id, state)].may_rest)
    }
}

impl Transition {
    pub fn movers(&self) -> u64 {
        self.process.bit() | self.partner.map_or(0, ProcessId::bit)
    }
}

/// Whether `field` is `value`.
fn test(field: Field, value: i64) -> Node {
    match field.encode(value) {
        code if code > field.mask => Node::Constant(0),
        code => Node::Test {
            word: field.word,
            mask: field.mask << field.shift,
            bits: code << field.shift,
        },
    }
}

/// Neighbouring tests of one word become one.
fn all(operands: impl IntoIterator<Item = Node>) -> Node {
    let mut merged = Vec::new();
    for operand in operands {
        match (merged.last_mut(), operand) {
            (_, Node::Constant(1)) => {}
            (
                Some(Node::Test { word, mask, bits }),
                Node::Test { word: same, mask: more, bits: theirs },
            ) if *word == same && *mask & more == 0 => {
                (*mask, *bits) = (*mask | more, *bits | theirs)
            }
            (_, operand) => merged.push(operand),
        }
    }
    match <[Node; 1]>::try_from(merged) {
        Ok([only]) => only,
        Err(merged) => Node::All(merged.into()),
    }
}

/// Sets `field` at the end of `block`, within a patch of the same word if the block ends with one.
fn patch(block: &mut Vec<Code>, field: Field, value: i64) {
    let (keep, set) = (!(field.mask << field.shift), field.encode(value) << field.shift);
    let mut last = block
        .iter_mut()
        .rev()
        .map_while(|it| if let Code::Patch(patch) = it { Some(patch) } else { None });
    match last.find(|it| it.word == field.word) {
        Some(old) => (old.keep, old.set) = (old.keep & keep, old.set & keep | set),
        None => block.push(Code::Patch(Patch { word: field.word, keep, set })),
    }
}
