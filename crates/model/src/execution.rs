//! The semantics of a model: one step at a time, on plain states.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::schedule::{Move, Odometer, SAMPLES};
use crate::*;

/// The rounds of loops that one step, or the set-up, may take.
pub const MAX_ROUNDS: u64 = 1 << 22;
/// An input with more values than this may be sampled.
const MAX_INPUTS: u64 = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// By process.
    pub locations: Vec<LocationId>,
    /// Only those that differ from their first values.
    values: BTreeMap<Cell, i64>,
}

/// Why a step has no next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// With what was wrong, if there is more to say.
    Failed(CheckId, Option<String>),
    /// An assumption is false.
    Excluded,
    /// It is beyond this interpreter, or the choices do not fit the step.
    Stuck(&'static str),
}

/// What could be seen of a step.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Of the variables that the user named: the last value of each, in order.
    pub writes: Vec<(Cell, i64)>,
    pub messages: Vec<Message>,
    pub action: Option<(ActionId, Vec<i64>)>,
    /// The variables that were given a sample of all integers.
    pub sampled: Vec<VariableId>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub channel: ChannelId,
    pub index: i64,
    pub fields: Vec<i64>,
    pub passage: Passage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Sent,
    Received,
    Handed,
}

pub type Outcome = (Record, Result<State, Halt>);

pub struct Interpreter<'m> {
    pub model: &'m Model,
    start: BTreeMap<Cell, i64>,
    inputs: RefCell<BTreeMap<Cell, i64>>,
    /// Whether an action's input with a wide range takes only a few values. The choice is then which of those.
    pub samples_inputs: bool,
}

/// A step that is under way.
struct Turn<'t> {
    state: State,
    record: Record,
    choices: &'t mut Odometer,
    rounds: u64,
}

impl<'m> Interpreter<'m> {
    /// `start` is as in a [`Schedule`](crate::schedule::Schedule).
    pub fn new(model: &'m Model, start: BTreeMap<Cell, i64>) -> Self {
        Self { model, start, inputs: RefCell::default(), samples_inputs: false }
    }

    /// The first values that have been read, of the variables that start with any.
    pub fn inputs(&self) -> BTreeMap<Cell, i64> {
        self.inputs.borrow().clone()
    }

    fn first_value(&self, cell: Cell) -> i64 {
        self.model.variables[cell.0].start.or_else(|| self.start.get(&cell).copied()).unwrap_or(0)
    }

    pub fn value(&self, state: &State, cell: Cell) -> i64 {
        state.values.get(&cell).copied().unwrap_or_else(|| {
            let value = self.first_value(cell);
            if self.model.variables[cell.0].start.is_none() {
                self.inputs.borrow_mut().insert(cell, value);
            }
            value
        })
    }

    /// A variable that starts with any value is kept once it is written, so that it is then no input.
    fn set(&self, state: &mut State, cell: Cell, value: i64) {
        match self.model.variables[cell.0].start == Some(value) {
            true => state.values.remove(&cell),
            false => state.values.insert(cell, value),
        };
    }

    /// Whether no execution can tell them apart.
    pub fn are_alike(&self, a: &State, b: &State) -> bool {
        let value = |state: &State, cell| {
            state.values.get(&cell).copied().unwrap_or_else(|| self.first_value(cell))
        };
        a.locations == b.locations
            && a.values.keys().chain(b.values.keys()).all(|&it| value(a, it) == value(b, it))
    }

    fn cell(&self, state: &State, place: &Place) -> Result<Cell, Halt> {
        Ok((place.variable, place.index.as_ref().map_or(Ok(0), |it| self.evaluate(state, it))?))
    }

    pub fn evaluate(&self, state: &State, expression: &Expr) -> Result<i64, Halt> {
        let of = |operand| self.evaluate(state, operand);
        Ok(match expression {
            Expr::Constant(value) => *value,
            Expr::Read(place) => self.value(state, self.cell(state, place)?),
            Expr::At(process, label) => {
                let locations = &self.model.processes[*process].labels[*label].locations;
                locations.contains(&state.locations[process.index()]).into()
            }
            Expr::Not(inner) => (of(inner)? == 0).into(),
            Expr::Binary(operator, it) => operator
                .apply(of(&it[0])?, of(&it[1])?)
                .ok_or(Halt::Stuck("a number has more than 63 bits"))?,
            Expr::All(operands) | Expr::Any(operands) => {
                let decisive = matches!(expression, Expr::Any(_));
                for operand in operands {
                    if (of(operand)? != 0) == decisive {
                        return Ok(decisive.into());
                    }
                }
                (!decisive).into()
            }
            Expr::Conditional(it) => of(&it[if of(&it[0])? != 0 { 1 } else { 2 }])?,
            Expr::Checked(inner, demand, check) => match (of(inner)?, demand) {
                (value, _) if demand.is_met_by(value) => value,
                (value, Demand::Within(low, high)) => {
                    return Err(Halt::Failed(
                        *check,
                        Some(format!("{value} is not in {low}..{high}")),
                    ));
                }
                (_, Demand::NotZero) => return Err(Halt::Failed(*check, None)),
            },
        })
    }

    fn run(&self, turn: &mut Turn, operations: &[Operation]) -> Result<(), Halt> {
        operations.iter().try_for_each(|operation| self.perform(turn, operation))
    }

    fn perform(&self, turn: &mut Turn, operation: &Operation) -> Result<(), Halt> {
        let holds = |turn: &Turn, formula| self.evaluate(&turn.state, formula).map(|it| it != 0);
        match operation {
            Operation::Assign(place, value) => {
                let (cell, value) =
                    (self.cell(&turn.state, place)?, self.evaluate(&turn.state, value)?);
                self.write(turn, cell, value);
            }
            Operation::Havoc(place, range) => {
                let cell = self.cell(&turn.state, place)?;
                let is_input =
                    self.samples_inputs && self.model.variables[place.variable].role == Role::Input;
                let range_is_wide =
                    range.is_none_or(|(low, high)| is_input && high.abs_diff(low) >= MAX_INPUTS);
                let value = match range {
                    &Some((low, high)) if range_is_wide => {
                        let middle = if low < 0 && 0 < high { 0 } else { low.midpoint(high) };
                        [low, low + 1, middle, high - 1, high][turn.choose((0, 4))? as usize]
                    }
                    Some(range) => turn.choose(*range)?,
                    None => turn.choices.choose(SAMPLES),
                };
                turn.record.sampled.extend(range_is_wide.then_some(place.variable));
                self.write(turn, cell, value);
            }
            Operation::Assert(formula, check) if !holds(turn, formula)? => {
                return Err(Halt::Failed(*check, None));
            }
            Operation::Assume(formula) if !holds(turn, formula)? => return Err(Halt::Excluded),
            Operation::Assert(..) | Operation::Assume(_) => {}
            Operation::If(condition, then, otherwise) => {
                let taken = if holds(turn, condition)? { then } else { otherwise };
                self.run(turn, taken)?;
            }
            Operation::While(condition, body) => {
                while holds(turn, condition)? {
                    turn.rounds += 1;
                    if turn.rounds > MAX_ROUNDS {
                        return Err(Halt::Stuck("a loop within one step does not end"));
                    }
                    self.run(turn, body)?;
                }
            }
            Operation::Choose(ways) => {
                let way = turn.choose((0, ways.len() as i64 - 1))?;
                self.run(turn, &ways[way as usize])?;
            }
            Operation::Transfer(transfer) => {
                let message = self.message(&turn.state, transfer)?;
                turn.record.messages.push(message);
                self.run(turn, &transfer.operations)?;
            }
            Operation::Observe(action, values) => {
                turn.record.action = Some((*action, self.values(&turn.state, values)?))
            }
            Operation::Await(..) => unreachable!("waits are in guards"),
        }
        Ok(())
    }

    fn values(&self, state: &State, expressions: &[Expr]) -> Result<Vec<i64>, Halt> {
        expressions.iter().map(|it| self.evaluate(state, it)).collect()
    }

    fn write(&self, turn: &mut Turn, cell: Cell, value: i64) {
        self.set(&mut turn.state, cell, value);
        if self.model.variables[cell.0].role == Role::Named {
            const MAX_SHOWN: usize = 64;
            let writes = &mut turn.record.writes;
            match writes.iter().position(|it| it.0 == cell) {
                Some(at) => writes[at].1 = value,
                None => writes.extend((writes.len() < MAX_SHOWN).then_some((cell, value))),
            }
        }
    }

    fn message(
        &self,
        state: &State,
        Transfer { port, direction, .. }: &Transfer,
    ) -> Result<Message, Halt> {
        let index = self.evaluate(state, &port.index)?;
        let (passage, fields) = match direction {
            Direction::Send(values) => (Passage::Sent, self.values(state, values)?),
            Direction::Hand(values) => (Passage::Handed, self.values(state, values)?),
            Direction::Receive(_) => {
                (Passage::Received, self.queue(state, port.channel, index).swap_remove(0))
            }
        };
        Ok(Message { channel: port.channel, index, fields, passage })
    }

    /// The messages in a channel, oldest first.
    pub fn queue(&self, state: &State, channel: ChannelId, index: i64) -> Vec<Vec<i64>> {
        let Some(Buffer { capacity, length, fields }) = &self.model.channels[channel].buffer else {
            return Vec::new();
        };
        let message = |at| {
            fields
                .iter()
                .map(|&it| self.value(state, (it, index * *capacity as i64 + at)))
                .collect()
        };
        (0..self.value(state, (*length, index))).map(message).collect()
    }

    fn finish(&self, state: State, operations: &[Operation], choices: &mut Odometer) -> Outcome {
        let mut turn = Turn { state, record: Record::default(), choices, rounds: 0 };
        let ended = self.run(&mut turn, operations);
        turn.state.values.retain(|cell, _| !self.model.variables[cell.0].is_transient);
        (turn.record, ended.map(|()| turn.state))
    }

    pub fn set_up(&self, choices: &mut Odometer) -> Outcome {
        let locations = vec![LocationId::START; self.model.processes.len()];
        self.finish(State { locations, values: BTreeMap::new() }, &self.model.setup, choices)
    }

    pub fn location(&self, state: &State, process: ProcessId) -> &'m Location {
        &self.model.processes[process].locations[state.locations[process.index()]]
    }

    pub fn is_enabled(&self, state: &State, step: &Step) -> bool {
        step.partner.as_ref().is_none_or(|it| state.locations[it.process.index()] == it.from)
            && self.evaluate(state, &step.guard) != Ok(0)
    }

    /// The step is enabled.
    pub fn take(
        &self,
        state: &State,
        process: ProcessId,
        step: &Step,
        choices: &mut Odometer,
    ) -> Outcome {
        if let Err(halt) = self.evaluate(state, &step.guard) {
            return (Record::default(), Err(halt));
        }
        let (record, next) = self.finish(state.clone(), &step.effect, choices);
        let arrive = |mut next: State| {
            let partner = step.partner.as_ref().map(|it| (it.process, &it.arrival));
            for (mover, arrival) in partner.into_iter().chain([(process, &step.arrival)]) {
                next.locations[mover.index()] = arrival.target;
                self.location(&next, mover)
                    .dead
                    .iter()
                    .for_each(|&it| _ = next.values.remove(&(it, 0)));
            }
            next
        };
        (record, next.map(arrive))
    }

    /// Each step that can be taken, with its process and its number.
    pub fn enabled<'s>(
        &'s self,
        state: &'s State,
    ) -> impl Iterator<Item = (ProcessId, usize, &'m Step)> + 's {
        let all = self.model.processes.ids().flat_map(move |process| {
            self.location(state, process)
                .steps
                .iter()
                .enumerate()
                .map(move |(number, step)| (process, number, step))
        });
        all.filter(|it| self.is_enabled(state, it.2))
    }

    /// The set of the processes that can move.
    pub fn movers(&self, state: &State) -> u64 {
        self.enabled(state).fold(0, |all, (process, _, step)| all | step.movers(process))
    }

    pub fn is_deadlock(&self, state: &State) -> bool {
        self.movers(state) == 0
            && !self.model.processes.ids().all(|it| self.location(state, it).may_rest)
    }

    /// Every move, with what comes of it.
    pub fn moves<'s>(&'s self, state: &'s State) -> impl Iterator<Item = (Move, Outcome)> + 's {
        self.enabled(state).flat_map(move |(process, number, step)| {
            let all = outcomes(move |choices| self.take(state, process, step, choices));
            all.map(move |(choices, outcome)| (Move { process, step: number, choices }, outcome))
        })
    }

    /// Every way to run the set-up.
    pub fn starts(&self) -> impl Iterator<Item = (Vec<i64>, Outcome)> + '_ {
        outcomes(|choices| self.set_up(choices))
    }

    /// The variables that hold something, and the channels, each with its name and its contents.
    pub fn describe(&self, state: &State) -> Vec<(String, String)> {
        let mut shown = Vec::new();
        for (id, Variable { role, owner, domain, shape, start, is_transient, .. }) in
            self.model.variables.iter()
        {
            if *role != Role::Named
                || *is_transient
                || owner.is_some_and(|it| self.location(state, it).dead.contains(&id))
            {
                continue;
            }
            let show = |index| domain.show(self.value(state, (id, index)));
            if let Shape::Array(length) = shape {
                let name = self.model.full_name_of((id, 0));
                let elements: Vec<_> = (0..*length as i64).map(show).collect();
                shown.push((
                    name.trim_end_matches("[0]").into(),
                    format!("[{}]", elements.join(", ")),
                ));
                continue;
            }
            let all = (id, i64::MIN)..=(id, i64::MAX);
            let known =
                state.values.range(all.clone()).chain(self.start.range(all)).map(|it| it.0.1);
            let indices = std::collections::BTreeSet::from_iter(known.chain(start.map(|_| 0)));
            let value = |index| {
                state
                    .values
                    .get(&(id, index))
                    .copied()
                    .unwrap_or_else(|| self.first_value((id, index)))
            };
            shown.extend(
                indices
                    .into_iter()
                    .map(|it| (self.model.full_name_of((id, it)), domain.show(value(it)))),
            );
        }
        for (id, channel) in self.model.channels.iter().filter(|it| it.1.buffer.is_some()) {
            shown.extend((0..channel.count.unwrap_or(1) as i64).map(|index| {
                let messages: Vec<_> =
                    self.queue(state, id, index).iter().map(|it| channel.show(it)).collect();
                (channel.name_at(index), format!("[{}]", messages.join(", ")))
            }));
        }
        shown
    }
}

impl Halt {
    /// Why the execution cannot go on, unless it has failed a check.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self {
            Self::Failed(..) => None,
            Self::Excluded => Some("an assumption is false"),
            Self::Stuck(reason) => Some(reason),
        }
    }
}

impl Turn<'_> {
    fn choose(&mut self, (low, high): (i64, i64)) -> Result<i64, Halt> {
        let value = Some(self.choices.choose((low, high))).filter(|it| (low..=high).contains(it));
        value.ok_or(Halt::Stuck("a choice is outside its range"))
    }
}

fn outcomes(run: impl Fn(&mut Odometer) -> Outcome) -> impl Iterator<Item = (Vec<i64>, Outcome)> {
    let mut odometer = Some(Odometer::default());
    std::iter::from_fn(move || {
        let mut choices = odometer.take()?;
        let outcome = run(&mut choices);
        let values = choices.values();
        odometer = choices.advance().then_some(choices);
        Some((values, outcome))
    })
}
