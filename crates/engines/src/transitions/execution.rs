//! From a path of a system to an execution of the interpreter.

use quod_interpreter::{ObjectName, Oracle};
use quod_ir::InputId;
use quod_logic::{Evaluator, Kind, Model, Sort, Symbol, Term, Valuation};

use super::{Choice, Edge, Queries, Substitution, System};
use crate::Task;

/// An edge runs each of the program's statements about this often at most, through its calls.
const RUNS_PER_EDGE: u64 = 16;

/// An edge, and values that the state must have before it.
pub struct Step<'a> {
    pub edge: &'a Edge,
    pub pinned: Vec<(Symbol, Term)>,
}

/// A step of a path from the start, over the inputs of the path so far.
pub struct Stage {
    /// Before the step.
    pub state: Vec<(Symbol, Term)>,
    pub condition: Term,
    choices: Vec<Choice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Execution {
    /// No execution of the system takes the path.
    Spurious,
    /// One does, and the interpreter has tried it.
    Replayed,
}

/// The choices of an execution, in stretches that may be repeated.
pub struct Script {
    pub model: Evaluator<Model>,
    stretches: Vec<(Vec<u128>, u64)>,
    arrays: Vec<Symbol>,
    edges: u64,
    /// The stretch that is being read, and how many inputs it has given.
    position: (usize, u64),
}

impl<'a> From<&'a Edge> for Step<'a> {
    fn from(edge: &'a Edge) -> Self {
        Step { edge, pinned: Vec::new() }
    }
}

impl System {
    /// New symbols for the inputs of these edges.
    pub fn fresh_inputs<'a>(
        &self,
        edges: impl IntoIterator<Item = &'a Edge>,
    ) -> Vec<(Symbol, Term)> {
        let terms = edges.into_iter().flat_map(|edge| {
            edge.terms().chain(edge.choices.iter().flat_map(|it| [it.guard, it.value]))
        });
        let inputs = self.symbols_of(terms).into_iter().filter(|&it| self.is_input(it));
        inputs.map(|it| (it, self.fresh(self.symbols.meaning(it).sort))).collect()
    }
}

impl Substitution<'_> {
    pub fn choices(&mut self, choices: &[Choice]) -> Vec<Choice> {
        let apply =
            |it: &Choice| Choice { guard: self.apply(it.guard), value: self.apply(it.value) };
        choices.iter().map(apply).filter(|choice| choice.guard != Term::FALSE).collect()
    }
}

impl Queries<'_> {
    pub fn unroll<'p>(&self, path: impl IntoIterator<Item = Step<'p>>) -> Option<Vec<Stage>> {
        let (system, terms) = (self.system, &self.system.terms);
        let (mut stages, mut state) = (Vec::new(), Vec::<(Symbol, Term)>::new());
        for Step { edge, pinned } in path {
            (self.task.keep_going)().then_some(())?;
            let mut is_pinned = Term::TRUE;
            for (symbol, value) in pinned {
                let (_, old) = state.iter_mut().find(|it| it.0 == symbol)?;
                is_pinned = terms.and(is_pinned, terms.eq(std::mem::replace(old, value), value));
            }
            let inputs = system.fresh_inputs([edge]);
            let mut before = Substitution::new(terms, state.iter().copied().chain(inputs));
            let condition = terms.and(is_pinned, before.apply(system.enabled(edge)));
            let after = edge.updates.iter().map(|&(it, value)| (it, before.apply(value))).collect();
            let state = std::mem::replace(&mut state, after);
            stages.push(Stage { state, condition, choices: before.choices(&edge.choices) });
        }
        Some(stages)
    }

    /// Looks for an execution along a path from the start, and refutes the checks that it breaks.
    pub fn execute(&mut self, path: &[Stage]) -> Option<Execution> {
        let conditions: Vec<_> = path.iter().map(|stage| stage.condition).collect();
        let Some(model) = self.ask_apart(&conditions)?.model() else {
            return Some(Execution::Spurious);
        };
        let mut script = Script::new(model);
        path.iter().for_each(|stage| script.push(self.system, &stage.choices, 1));
        script.replay(self.task);
        Some(Execution::Replayed)
    }
}

impl Script {
    pub fn new(model: Evaluator<Model>) -> Self {
        Self { model, stretches: Vec::new(), arrays: Vec::new(), edges: 0, position: (0, 0) }
    }

    /// Adds an edge that is taken so many `times`, with the same choices.
    pub fn push(&mut self, system: &System, choices: &[Choice], times: u64) {
        let (table, mut inputs) = (system.terms.table(), Vec::new());
        for choice in choices.iter().filter(|_| times > 0) {
            match (table.kind(choice.value), table.sort(choice.value)) {
                _ if !self.model.holds(&table, choice.guard) => {}
                (Kind::Symbol(array), Sort::Array) => self.arrays.push(array),
                // A caller's pointer that is not null.
                (_, Sort::Pointer(_)) => inputs.push(1),
                _ => inputs.push(self.model.value(&table, choice.value)),
            }
        }
        self.edges = self.edges.saturating_add(times);
        self.stretches.push((inputs, times));
    }

    /// Gives whether it broke a check.
    pub fn replay(mut self, task: &Task<'_>) -> bool {
        let blocks = task.subject.program.procedures.values().flat_map(|it| it.blocks.values());
        let statements: u64 = blocks.map(|block| 1 + block.statements.len() as u64).sum();
        let steps = self.edges.saturating_mul(statements * RUNS_PER_EDGE);
        task.refute(&mut self, steps)
    }
}

/// What the system does not follow is zero.
impl Oracle for Script {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        while let Some((inputs, times)) = self.stretches.get(self.position.0) {
            let (given, length) = (self.position.1, inputs.len() as u64);
            if given < length.saturating_mul(*times) {
                self.position.1 += 1;
                return inputs[(given % length) as usize];
            }
            self.position = (self.position.0 + 1, 0);
        }
        0
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.arrays.get(array as usize).map_or(0, |&it| self.model.valuation().cell(it, index))
    }
}
