//! Runs a schedule, says which checks that execution breaks, and lays it out with a column for each process.

use std::collections::BTreeMap;

use crate::execution::{Halt, Interpreter, Passage, Record, State};
use crate::schedule::{Move, Odometer, Schedule};
use crate::*;

#[derive(Debug)]
pub struct Run {
    /// With only the first values that mattered.
    pub schedule: Schedule,
    /// After the set-up, and after each move that has a next state.
    pub states: Vec<State>,
    pub setup: Record,
    /// One for each move.
    pub rows: Vec<Row>,
    /// Why the last move, or the set-up, has no next state.
    pub halt: Option<Halt>,
    /// Each check that it breaks, with any detail.
    pub failures: BTreeMap<CheckId, Option<String>>,
    /// The processes that cannot move at the end, and may not stay, each with what it waits at.
    pub blocked: Vec<(ProcessId, String)>,
    /// Those that can move all through the cycle, and never do.
    pub starved: Vec<ProcessId>,
    /// Whether nothing can move at the end, so that the last state stays for ever.
    pub is_over: bool,
    /// The first state, as [`Interpreter::describe`] gives it.
    pub start: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub process: ProcessId,
    pub arrival: Arrival,
    pub partner: Option<Partner>,
    pub record: Record,
}

impl Run {
    /// For an error of [`of_words`](Self::of_words).
    pub const HELP: &str =
        "a schedule is a list of moves, as a report gives them; after an edit, start it again";

    /// It is an error if a move cannot be made, or the cycle is none.
    pub fn of(model: &Model, mut schedule: Schedule) -> Result<Self, String> {
        let interpreter = Interpreter::new(model, schedule.start.clone());
        let (setup, mut next) = interpreter.set_up(&mut Odometer::given(&schedule.setup));
        let (mut states, mut rows) = (Vec::new(), Vec::new());
        for (number, it @ Move { process, step, choices }) in (1..).zip(&schedule.moves) {
            let refuse = |why: &str| format!("move {number}, `{}`, {why}", it.word(model));
            let state = next.map_err(|_| refuse("comes after the execution has ended"))?;
            let step = interpreter.location(&state, *process).steps.get(*step);
            let step = step.filter(|it| interpreter.is_enabled(&state, it)).ok_or_else(|| {
                let possible = interpreter.enabled(&state).map(|(process, step, _)| Move {
                    process,
                    step,
                    choices: Vec::new(),
                });
                let words =
                    Vec::from_iter(possible.take(8).map(|it| format!("`{}`", it.word(model))));
                refuse(&format!(
                    "cannot be made; these can: {}",
                    if words.is_empty() { "none".into() } else { words.join(", ") }
                ))
            })?;
            let record;
            (record, next) =
                interpreter.take(&state, *process, step, &mut Odometer::given(choices));
            rows.push(Row::new(*process, step, record));
            states.push(state);
        }
        let halt = next.map(|last| states.push(last)).err();
        let last = states.last().filter(|_| halt.is_none());
        let is_over = last.is_some_and(|it| interpreter.movers(it) == 0);
        let blocked =
            last.filter(|_| is_over).map(|it| blocked(&interpreter, it)).unwrap_or_default();
        schedule.cycle = schedule.cycle.filter(|&it| !(is_over && it == rows.len()));
        let (failures, start, starved) = Default::default();
        let mut run = Self {
            schedule,
            states,
            setup,
            rows,
            halt,
            failures,
            blocked,
            is_over,
            start,
            starved,
        };
        run.check_cycle(&interpreter)?;
        run.judge(&interpreter);
        run.schedule.start = interpreter.inputs();
        let known = Interpreter::new(model, run.schedule.start.clone());
        run.start = run.states.first().map(|it| known.describe(it)).unwrap_or_default();
        Ok(run)
    }

    /// As `quod run --input` takes them. If they have no move, the processes take turns for a while.
    pub fn of_words(model: &Model, words: &[String]) -> Result<Self, String> {
        let schedule = Schedule::parse(model, words)?;
        let is_open = words.iter().all(|it| it.contains('='));
        Self::of(model, if is_open { round_robin(model, schedule) } else { schedule })
    }

    fn check_cycle(&mut self, interpreter: &Interpreter) -> Result<(), String> {
        let Some(first) = self.schedule.cycle else { return Ok(()) };
        let last = self.rows.len();
        if self.halt.is_some()
            || first >= last
            || !interpreter.are_alike(&self.states[first], &self.states[last])
        {
            return Err("the moves that are to repeat do not come back to their first state".into());
        }
        let moved =
            self.rows[first..].iter().flat_map(Row::movers).fold(0, |all, it| all | it.bit());
        let always_able =
            self.states[first..].iter().fold(u64::MAX, |all, it| all & interpreter.movers(it));
        let processes = &interpreter.model.processes;
        self.starved = processes.ids().filter(|it| always_able & !moved & it.bit() != 0).collect();
        match self.starved.iter().map(|&it| &processes[it]).find(|it| it.is_fair) {
            Some(starved) => Err(format!("the cycle is not fair to `{}`", starved.name)),
            None => Ok(()),
        }
    }

    fn judge(&mut self, interpreter: &Interpreter) {
        if let Some(Halt::Failed(check, detail)) = &self.halt {
            self.failures.insert(*check, detail.clone());
        } else if !self.blocked.is_empty() {
            self.failures.insert(Model::DEADLOCK, None);
        }
        let count = self.states.len();
        let shape = match self.schedule.cycle {
            _ if count == 0 => return,
            Some(first) => (count - 1, Some(first)),
            None => (count, self.is_over.then_some(count - 1)),
        };
        let value = |atom: &Expr, at: usize| interpreter.evaluate(&self.states[at], atom);
        for (check, formula) in &interpreter.model.properties {
            for part in formula.conjuncts() {
                let undefined = part.invariant().and_then(|it| match value(it, count - 1) {
                    Err(Halt::Failed(_, detail)) => {
                        Some(detail.unwrap_or("a term in it has no value".into()))
                    }
                    _ => None,
                });
                if let Some(why) = undefined {
                    self.failures.insert(*check, Some(format!("it is undefined: {why}")));
                } else if part.truth(shape, &|atom, at| value(atom, at).ok().map(|it| it != 0))[0]
                    == Some(false)
                {
                    self.failures.insert(*check, None);
                }
            }
        }
    }

    /// The processes that take part, in order.
    pub fn columns(&self) -> Vec<ProcessId> {
        let all = self.rows.iter().flat_map(Row::movers).chain(self.blocked.iter().map(|it| it.0));
        std::collections::BTreeSet::from_iter(all).into_iter().collect()
    }

    /// For each message that a row receives from a channel: the row that sent it, or `None` for the
    /// set-up; the row itself; and the message.
    pub fn deliveries(&self, model: &Model) -> Vec<(Option<usize>, usize, String)> {
        let (mut queues, mut all) =
            (BTreeMap::<_, std::collections::VecDeque<_>>::new(), Vec::new());
        let rows = self.rows.iter().enumerate().map(|(at, row)| (Some(at), &row.record));
        for (at, record) in [(None, &self.setup)].into_iter().chain(rows) {
            for message in &record.messages {
                let queue = queues.entry((message.channel, message.index)).or_default();
                let sender = match message.passage {
                    Passage::Sent => {
                        queue.push_back(at);
                        continue;
                    }
                    Passage::Received => queue.pop_front().flatten(),
                    Passage::Handed => at,
                };
                all.extend(at.map(|at| (sender, at, message.show(model))));
            }
        }
        all
    }
}

impl Row {
    pub fn new(process: ProcessId, step: &Step, record: Record) -> Self {
        Self { process, arrival: step.arrival.clone(), partner: step.partner.clone(), record }
    }

    pub fn movers(&self) -> impl Iterator<Item = ProcessId> {
        [self.process].into_iter().chain(self.partner.as_ref().map(|it| it.process))
    }

    /// What `process` does in it. An action is shown with its values.
    pub fn text_of(&self, model: &Model, process: ProcessId) -> Option<String> {
        match (&self.partner, &self.record.action) {
            (Some(partner), _) if partner.process == process => {
                Some(partner.arrival.text.to_string())
            }
            _ if self.process != process => None,
            (_, Some((action, values))) => Some(model.actions[*action].show(values)),
            _ => Some(self.arrival.text.to_string()),
        }
    }

    /// What came of it, such as `x = 1`.
    pub fn effects(&self, model: &Model) -> Vec<String> {
        let Record { writes, messages, action, .. } = &self.record;
        let messages = messages.iter().map(|it| {
            let verb = if it.passage == Passage::Received { "takes " } else { "" };
            format!("{verb}{}", it.show(model))
        });
        let writes =
            writes.iter().filter(|it| action.is_none() || !model.variables[it.0.0].is_transient);
        let writes = writes.map(|&(cell, value)| {
            format!("{} = {}", model.name_of(cell), model.variables[cell.0].domain.show(value))
        });
        messages.chain(writes).collect()
    }
}

impl crate::execution::Message {
    /// Such as `link[0](1, true)`.
    pub fn show(&self, model: &Model) -> String {
        let channel = &model.channels[self.channel];
        channel.name_at(self.index) + &channel.show(&self.fields)
    }
}

impl Location {
    /// The source of what a process may do here.
    pub fn arrivals(&self) -> Vec<&Arrival> {
        let mut all: Vec<_> = self
            .steps
            .iter()
            .map(|it| &it.arrival)
            .chain(self.meetings.iter().map(|it| &it.arrival))
            .collect();
        all.sort_by_key(|it| it.span);
        all.dedup_by_key(|it| it.span);
        all
    }
}

fn blocked(interpreter: &Interpreter, state: &State) -> Vec<(ProcessId, String)> {
    let locations =
        interpreter.model.processes.ids().map(|it| (it, interpreter.location(state, it)));
    let text = |location: &Location| match &location.arrivals()[..] {
        [] => "a wait that never ends".into(),
        all => Vec::from_iter(all.iter().map(|it| &*it.text)).join(" or "),
    };
    locations
        .filter(|it| !it.1.may_rest)
        .map(|(process, location)| (process, text(location)))
        .collect()
}

/// Each takes its first step that can be taken, with its first choices.
fn round_robin(model: &Model, mut schedule: Schedule) -> Schedule {
    const LENGTH: usize = 200;
    let interpreter = Interpreter::new(model, schedule.start.clone());
    let (mut next, mut last) = (interpreter.set_up(&mut Odometer::given(&schedule.setup)).1, None);
    while let Ok(state) = next.as_ref().cloned()
        && schedule.moves.len() < LENGTH
    {
        let Some((process, number, step)) =
            interpreter.enabled(&state).min_by_key(|it| Some(it.0) <= last)
        else {
            break;
        };
        (next, last) =
            (interpreter.take(&state, process, step, &mut Odometer::default()).1, Some(process));
        schedule.moves.push(Move { process, step: number, choices: Vec::new() });
    }
    schedule
}
