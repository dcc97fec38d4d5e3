//! Tests from a model: sequences of actions, each with the outputs that the model gives.

mod c;
mod json;
mod observed;
mod tours;

pub use self::c::{adapter_header, driver};
pub use self::json::to_json;
use self::observed::Observed;
use crate::execution::Interpreter;
use crate::graph::Graph;
use crate::{ActionId, Model};

/// Of a larger model, only the states nearest the start are covered.
pub const MAX_STATES: usize = 50_000;
/// The actions in all the tests together.
pub const MAX_CALLS: usize = 500_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Criterion {
    States,
    #[default]
    Transitions,
    /// Each transition, followed by each that can follow it.
    Pairs,
}

pub struct Suite {
    pub criterion: Criterion,
    pub tests: Vec<Vec<Call>>,
    /// By criterion.
    pub coverage: [Coverage; 3],
    /// Whether the totals are those of the whole model.
    pub is_whole: bool,
    pub has_sampled_inputs: bool,
    /// The actions that are in no test.
    pub unused: Vec<ActionId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub action: ActionId,
    pub inputs: Vec<i64>,
    pub outputs: Vec<i64>,
    /// The other outputs that the model allows. The rest of the test says nothing after one of them.
    pub others: Vec<Vec<i64>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub covered: usize,
    pub total: usize,
}

/// Why a model has no tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoActions,
    /// Not all its behaviour can be listed, so an output that it allows might be taken for a fault.
    Unlisted,
    /// Not one action could be listed.
    Empty,
    Time,
}

impl Criterion {
    pub const ALL: [Self; 3] = [Self::States, Self::Transitions, Self::Pairs];

    pub fn name(self) -> &'static str {
        ["states", "transitions", "pairs"][self as usize]
    }
}

/// `may_go_on` is asked by each of three stages, with its number: the states, their sets, and the tests.
pub fn generate(
    model: &Model,
    criterion: Criterion,
    may_go_on: &dyn Fn(usize) -> bool,
) -> Result<Suite, Refusal> {
    if model.actions.is_empty() {
        return Err(Refusal::NoActions);
    }
    let mut interpreter = Interpreter::new(model, Default::default());
    interpreter.samples_inputs = true;
    let graph = Graph::explore(&interpreter, None, MAX_STATES, &|| may_go_on(0));
    if graph.is_guessed {
        return Err(if may_go_on(0) { Refusal::Unlisted } else { Refusal::Time });
    }
    let observed = Observed::of(model, &graph, &|| may_go_on(1));
    let (tours, coverage) = tours::cover(&observed, criterion, &|| may_go_on(2));
    if tours.is_empty() {
        return Err(Refusal::Empty);
    }
    let call = |&edge: &usize| observed.call(model, edge);
    let tests: Vec<Vec<Call>> = tours.iter().map(|tour| tour.iter().map(call).collect()).collect();
    let unused = model
        .actions
        .ids()
        .filter(|&id| tests.iter().flatten().all(|it| it.action != id))
        .collect();
    let (is_whole, has_sampled_inputs) = (observed.is_whole, graph.has_sampled_inputs);
    Ok(Suite { criterion, tests, coverage, is_whole, has_sampled_inputs, unused })
}
