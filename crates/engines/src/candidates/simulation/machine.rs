//! An execution that pauses at the heads of loops. A copy of it is a sample.

use std::rc::Rc;

use fastrand::Rng;
use quod_ir::{BlockId, CheckId, EntryId, Exit, Fill, ProcedureId, SnapshotId, Type, VariableId};

use super::Simulator;
use super::actions::Outcome;
use super::evaluate::Evaluator;
use super::memory::{Memory, Object, Value, bytes_of};
use super::terms::value_of;
use super::world::World;
use crate::candidates::expr::{Expr, Name};

const MAX_CALL_DEPTH: usize = 32;
/// The work that may pass between two pauses.
const MAX_STRETCH: u64 = 400_000;
/// How often the latest choices are made again for an assumption to hold.
const MAX_RETRIES: u32 = 300;
/// A static with more initial cells is left without them.
const MAX_INITIAL_CELLS: usize = 512;

/// The head of a loop.
pub type Place = (ProcedureId, BlockId);

/// The variables of one call, and memory.
#[derive(Clone)]
pub struct Moment {
    globals: Rc<Vec<Value>>,
    locals: Rc<Vec<Value>>,
    pub memory: Rc<Memory>,
}

#[derive(Clone)]
pub(super) struct Call {
    procedure: ProcedureId,
    block: BlockId,
    index: usize,
    start: Moment,
    /// For each loop that has been entered, the state just before, and the rounds since.
    loops: Vec<(BlockId, Moment, u32)>,
    pub snapshots: Vec<(SnapshotId, Rc<Memory>)>,
    /// Whether it is within a contract other than the one that the execution started at.
    is_foreign: bool,
    caller: Option<Rc<Caller>>,
    pub depth: usize,
}

/// A call that waits, its variables, and where it wants the result.
type Caller = (Call, Rc<Vec<Value>>, Option<VariableId>);

#[derive(Clone)]
pub struct Machine {
    pub(super) world: Rc<World>,
    pub(super) now: Moment,
    pub(super) call: Call,
    pub(super) next_object: u32,
    /// After so many more branches, one goes the wrong way.
    pub wrong_turn: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Head(Place),
    /// The execution can go on past it.
    Failed(CheckId),
    Ended,
}

impl Moment {
    pub fn get(&self, simulator: &Simulator<'_>, variable: VariableId) -> &Value {
        let is_local = simulator.program.variables[variable].owner.is_some();
        let values = if is_local { &self.locals } else { &self.globals };
        values.get(simulator.slots[variable]).unwrap_or(&Value::Unknown)
    }
}

impl Machine {
    /// At the start of an entry's harness, or of a contract's procedure with any arguments.
    pub fn start(
        simulator: &Simulator<'_>,
        root: ProcedureId,
        entry: Option<EntryId>,
        rng: &mut Rng,
    ) -> Machine {
        let program = simulator.program;
        let world = Rc::new(World::random(rng, &simulator.constants, program.pointer_width));
        let is_initial = entry.is_some_and(|it| program.entries[it].initial_statics);
        let mut memory = Memory::default();
        for (id, declared) in program.statics.iter() {
            let size = simulator.scale.shrunk(declared.size.into(), world.small_size) as i64;
            let mut object = Object::new(rng.u64(..), Some(size), true);
            if (is_initial || declared.read_only) && declared.fill == Fill::Zero {
                object = Object::filled(size);
                for cell in declared.contents.iter().take(MAX_INITIAL_CELLS) {
                    let (bits, sort) =
                        (program.terms.value(cell.value), program.terms.sort(cell.value));
                    let value = bits.map_or(Value::Unknown, |it| value_of(it, sort));
                    object.cells.insert(cell.offset as i64, (cell.access.bytes() as u8, value));
                }
            }
            simulator.spend(4 + object.cells.len() as u64);
            memory.insert(id.object(), Rc::new(object));
        }
        let [globals, locals] = [simulator.global_count, simulator.local_counts[root]]
            .map(|count| Rc::new(vec![Value::Int(0); count]));
        let now = Moment { globals, locals, memory: Rc::new(memory) };
        let next_object = quod_ir::object::FIRST_STATIC + program.statics.len() as u32;
        let mut machine =
            Machine { world, call: Call::new(root, &now), now, next_object, wrong_turn: None };
        simulator.spend(40 + program.variables.len() as u64 / 4);
        for (id, variable) in program.variables.iter() {
            let is_input =
                variable.owner.is_none() || program.procedures[root].parameters.contains(&id);
            if is_input && entry.is_none() {
                let value = machine.choose(simulator, id, rng);
                machine.set(simulator, id, value);
            } else if variable.owner.is_none() {
                machine.set(simulator, id, value_of(0, variable.sort));
            }
        }
        let has_result_place =
            program.specification.contracts.get(&root).is_some_and(|it| it.has_result_place);
        if let Some(&place) =
            program.procedures[root].parameters.first().filter(|_| has_result_place)
        {
            machine.set(simulator, place, Value::Pointer(u32::MAX, 0));
        }
        machine
    }

    pub fn get(&self, simulator: &Simulator<'_>, variable: VariableId) -> &Value {
        self.now.get(simulator, variable)
    }

    pub fn set(&mut self, simulator: &Simulator<'_>, variable: VariableId, value: Value) {
        let is_local = simulator.program.variables[variable].owner.is_some();
        let values = if is_local { &mut self.now.locals } else { &mut self.now.globals };
        Rc::make_mut(values)[simulator.slots[variable]] = value;
    }

    pub fn store(
        &mut self,
        simulator: &Simulator<'_>,
        (object, offset): (u32, i64),
        ty: Type,
        value: Value,
    ) {
        let size = bytes_of(ty, simulator.program.pointer_width) as u8;
        self.object_mut(object).cells.insert(offset, (size, value));
    }

    /// Makes a cell unwritten, if its object started so.
    pub fn erase(&mut self, (object, offset): (u32, i64)) {
        self.object_mut(object).cells.remove(&offset);
    }

    pub(super) fn object_mut(&mut self, number: u32) -> &mut Object {
        let object = Rc::make_mut(&mut self.now.memory).entry(number);
        Rc::make_mut(object.or_insert_with(|| Rc::new(self.world.callers_object(number))))
    }

    /// The value of some local variable, as a callee may have got it.
    pub(super) fn nearby_value(&self, rng: &mut Rng) -> Value {
        let nonzero: Vec<_> = self.now.locals.iter().filter(|it| **it != Value::Int(0)).collect();
        rng.choice(nonzero).filter(|_| rng.u32(..8) != 0).cloned().unwrap_or(Value::Int(0))
    }

    pub fn has_aliases(&self) -> bool {
        self.world.has_aliases
    }

    /// Whether it has taken no jump since it was `earlier`.
    pub fn is_at(&self, earlier: &Machine) -> bool {
        self.call.block == earlier.call.block && self.round() == earlier.round()
    }

    /// At a head: how many rounds the loop has made.
    pub fn round(&self) -> u32 {
        self.own_loop().map_or(0, |it| it.2)
    }

    /// At a head: the cells that the loop has changed.
    pub fn changes(&self) -> Vec<(u32, i64)> {
        self.own_loop().map_or(Vec::new(), |it| self.world.changes(&it.1.memory, &self.now.memory))
    }

    fn own_loop(&self) -> Option<&(BlockId, Moment, u32)> {
        self.call.loops.iter().find(|it| it.0 == self.call.block)
    }

    pub(super) fn evaluator<'a>(&'a self, simulator: &'a Simulator<'a>) -> Evaluator<'a> {
        let entry = self.own_loop().map_or(&self.now, |it| &it.1);
        Evaluator::new(simulator, &self.world, [&self.now, &self.call.start, entry])
    }

    pub fn value(&self, simulator: &Simulator<'_>, expr: &Expr) -> Value {
        self.evaluator(simulator).evaluate(expr)
    }

    pub fn value_with(
        &self,
        simulator: &Simulator<'_>,
        expr: &Expr,
        names: impl IntoIterator<Item = (Name, Value)>,
    ) -> Value {
        let mut evaluator = self.evaluator(simulator);
        evaluator.names.extend(names);
        evaluator.evaluate(expr)
    }

    pub fn satisfies(&self, simulator: &Simulator<'_>, formula: &Expr) -> bool {
        self.value(simulator, formula) == Value::Int(1)
    }

    pub fn advance(&mut self, simulator: &Simulator<'_>, rng: &mut Rng) -> Event {
        let limit = simulator.work() + MAX_STRETCH;
        // The state before the latest choices, and whether an assumption has held since.
        let (mut checkpoint, mut has_passed, mut retries) = (None::<Machine>, true, 0);
        while simulator.has_time(limit) {
            simulator.spend(2);
            let block = &simulator.program.procedures[self.call.procedure].blocks[self.call.block];
            let Some(statement) = block.statements.get(self.call.index) else {
                match self.leave(simulator, block.exit) {
                    Some(event) => return event,
                    None => continue,
                }
            };
            if has_passed && super::actions::is_choice(simulator.program, &statement.action) {
                (checkpoint, has_passed) = (Some(self.clone()), false);
            }
            self.call.index += 1;
            match self.perform(simulator, &statement.action, rng) {
                Some(Outcome::Done) => {}
                Some(Outcome::Passed) => has_passed = true,
                Some(Outcome::Failed(check)) if !self.call.is_foreign => {
                    return Event::Failed(check);
                }
                Some(Outcome::Refused) if retries < MAX_RETRIES => {
                    let Some(earlier) = &checkpoint else { break };
                    (*self, has_passed, retries) = (earlier.clone(), false, retries + 1);
                    simulator.spend(20);
                }
                _ => break,
            }
        }
        Event::Ended
    }

    pub(super) fn enter(
        &mut self,
        simulator: &Simulator<'_>,
        callee: ProcedureId,
        arguments: Vec<Value>,
        target: Option<VariableId>,
    ) -> Option<()> {
        let locals = Rc::new(vec![Value::Int(0); simulator.local_counts[callee]]);
        let caller = (self.call.clone(), std::mem::replace(&mut self.now.locals, locals), target);
        for (&parameter, value) in
            simulator.program.procedures[callee].parameters.iter().zip(arguments)
        {
            self.set(simulator, parameter, value);
        }
        simulator.spend(10 + simulator.local_counts[callee] as u64 / 4);
        self.call = Call {
            is_foreign: self.call.is_foreign
                || simulator.program.specification.contracts.contains_key(&callee),
            caller: Some(Rc::new(caller)),
            depth: self.call.depth + 1,
            ..Call::new(callee, &self.now)
        };
        (self.call.depth <= MAX_CALL_DEPTH).then_some(())
    }

    fn leave(&mut self, simulator: &Simulator<'_>, exit: Exit) -> Option<Event> {
        let next = match exit {
            Exit::Goto(next) => next,
            Exit::Branch { condition, then, otherwise } => {
                let Some(truth) = self.term(simulator, condition).truth() else {
                    return Some(Event::Ended);
                };
                let is_wrong = self.wrong_turn == Some(0);
                self.wrong_turn = self.wrong_turn.and_then(|it| it.checked_sub(1));
                if truth != is_wrong { then } else { otherwise }
            }
            Exit::Return(result) => {
                let result = result.map(|it| self.term(simulator, it));
                let Some(caller) = self.call.caller.take() else { return Some(Event::Ended) };
                let target;
                (self.call, self.now.locals, target) = Rc::unwrap_or_clone(caller);
                if let Some((target, result)) = target.zip(result) {
                    self.set(simulator, target, result);
                }
                return None;
            }
            Exit::Stop(_) => return Some(Event::Ended),
        };
        let order = &simulator.task.subject.shape(self.call.procedure).order;
        let is_back_edge = order.position[next] <= order.position[self.call.block];
        (self.call.block, self.call.index) = (next, 0);
        order.loops[next].filter(|_| !self.call.is_foreign)?;
        match self.call.loops.iter_mut().find(|it| it.0 == next) {
            Some(known) if is_back_edge => known.2 += 1,
            Some(known) => *known = (next, self.now.clone(), 0),
            None => self.call.loops.push((next, self.now.clone(), 0)),
        }
        simulator.spend(20);
        Some(Event::Head((self.call.procedure, next)))
    }
}

impl Call {
    fn new(procedure: ProcedureId, start: &Moment) -> Call {
        Call {
            procedure,
            block: BlockId::START,
            index: 0,
            start: start.clone(),
            loops: Vec::new(),
            snapshots: Vec::new(),
            is_foreign: false,
            caller: None,
            depth: 0,
        }
    }
}
