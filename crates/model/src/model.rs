//! A model with its families written out, its names resolved, and each process an automaton.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Expr, Operation, Port, Span, Table, Temporal, Wait};

quod_ir::ids!(VariableId, ChannelId, ProcessId, LocationId, LabelId, ActionId, CheckId);

#[derive(Debug, Default)]
pub struct Model {
    pub path: PathBuf,
    pub text: String,
    pub variables: Table<VariableId, Variable>,
    pub channels: Table<ChannelId, Channel>,
    pub processes: Table<ProcessId, Process>,
    pub actions: Table<ActionId, Action>,
    pub checks: Table<CheckId, Check>,
    /// It runs once, before any process.
    pub setup: Vec<Operation>,
    /// Each `ltl`, `ensures` and loop invariant. A check of a family has several.
    pub properties: Vec<(CheckId, Temporal)>,
    /// The formulas of `assume` and `requires`.
    pub assumptions: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub owner: Option<ProcessId>,
    pub domain: Domain,
    pub shape: Shape,
    /// What each element starts as; `None` for any value.
    pub start: Option<i64>,
    /// Whether it has a value only within a step, so that no state holds it.
    pub is_transient: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Named,
    /// An argument that the environment gives to an action.
    Input,
    /// Part of a channel.
    Buffer(ChannelId),
    /// The user has no name for it.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Array(usize),
    /// An array over all integers.
    Map,
}

/// A scalar, whose index is 0, or an element.
pub type Cell = (VariableId, i64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Domain {
    /// The least and the greatest value; `None` for all integers.
    pub range: Option<(i64, i64)>,
    pub is_bool: bool,
    /// The members of an enumeration.
    pub names: Option<Arc<[String]>>,
}

#[derive(Debug)]
pub struct Channel {
    pub name: String,
    /// For an array of channels, how many there are.
    pub count: Option<usize>,
    pub fields: Vec<Domain>,
    /// `None` for a rendezvous.
    pub buffer: Option<Buffer>,
}

/// Each is an array. Message `k` of channel `i` is at `i * capacity + k`, and the oldest is first.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub capacity: usize,
    pub length: VariableId,
    pub fields: Vec<VariableId>,
}

#[derive(Debug, Default)]
pub struct Process {
    /// Such as `phil[2]`.
    pub name: String,
    pub is_fair: bool,
    /// It starts at the first.
    pub locations: Table<LocationId, Location>,
    pub labels: Table<LabelId, Label>,
}

#[derive(Debug)]
pub struct Label {
    pub name: String,
    /// Those whose next step is within the labelled statement.
    pub locations: Vec<LocationId>,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    /// With each rendezvous in which it is the sender.
    pub steps: Vec<Step>,
    pub meetings: Vec<Meeting>,
    /// Whether to stay here for ever is no deadlock.
    pub may_rest: bool,
    /// The process's variables that are written before they are read again. They go back to their start.
    pub dead: Vec<VariableId>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub waits: Vec<Wait>,
    /// All the waits, as one formula. If it fails a check, the step can be taken, and fails.
    pub guard: Expr,
    pub effect: Vec<Operation>,
    pub arrival: Arrival,
    /// The receiver of a rendezvous, which must be at `from`, and moves too.
    pub partner: Option<Partner>,
}

/// Where a step takes a process, and by which piece of source.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub target: LocationId,
    pub span: Span,
    pub text: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Partner {
    pub process: ProcessId,
    pub from: LocationId,
    pub arrival: Arrival,
}

/// One side of a rendezvous, before the sides are paired into steps.
#[derive(Clone, Debug)]
pub struct Meeting {
    pub port: Port,
    pub side: Side,
    pub arrival: Arrival,
}

#[derive(Clone, Debug)]
pub enum Side {
    Offer(Vec<Expr>),
    /// For each field, what it must equal and where it goes; and then the rest of the step.
    Accept {
        expected: Vec<Option<Expr>>,
        into: Vec<VariableId>,
        effect: Vec<Operation>,
    },
}

#[derive(Debug)]
pub struct Action {
    pub name: String,
    pub inputs: Vec<(String, Domain)>,
    pub outputs: Vec<(String, Domain)>,
}

#[derive(Clone, Debug)]
pub struct Check {
    /// `function.kind.N`, counted from 1 in source order.
    pub name: String,
    pub kind: Kind,
    /// The process, procedure, action or property that holds it; or `main`.
    pub function: String,
    pub span: Span,
    pub text: String,
    pub failure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Assert,
    Division,
    Range,
    Invariant,
    Ensures,
    Deadlock,
    Ltl,
}

impl Kind {
    pub const ALL: [Self; 7] = {
        use Kind::*;
        [Assert, Division, Range, Invariant, Ensures, Deadlock, Ltl]
    };

    pub fn name(self) -> &'static str {
        ["assert", "division", "range", "invariant", "ensures", "deadlock", "ltl"][self as usize]
    }

    /// Whether a step fails it, which ends the execution.
    pub fn is_run_time(self) -> bool {
        matches!(self, Self::Assert | Self::Division | Self::Range)
    }
}

impl Model {
    pub const DEADLOCK: CheckId = CheckId(0);
    /// It is in no table. A property fails it where it divides by zero, or reads outside an array.
    pub const UNDEFINED: CheckId = CheckId(u32::MAX);

    /// Whether ranges bound all its data.
    pub fn is_finite(&self) -> bool {
        self.variables.values().all(|it| it.domain.range.is_some())
    }

    /// Each step, with its process and the location that it leaves.
    pub fn steps(&self) -> impl Iterator<Item = (ProcessId, LocationId, &Step)> {
        self.processes.iter().flat_map(|(id, process)| {
            let locations = process.locations.iter();
            locations.flat_map(move |(at, it)| it.steps.iter().map(move |step| (id, at, step)))
        })
    }

    /// The expressions of the set-up and of all steps.
    pub fn code(&self) -> Vec<&Expr> {
        let mut all: Vec<_> = self.steps().map(|it| &it.2.guard).collect();
        for operation in self.setup.iter().chain(self.steps().flat_map(|it| &it.2.effect)) {
            operation.visit(&mut |it| all.extend(it.expressions()));
        }
        all
    }

    /// As its own process knows it, such as `a[2]`.
    pub fn name_of(&self, (variable, index): Cell) -> String {
        let Variable { name, shape, .. } = &self.variables[variable];
        if *shape == Shape::Scalar { name.clone() } else { format!("{name}[{index}]") }
    }

    /// As a property would name it, such as `P[0].x`.
    pub fn full_name_of(&self, cell: Cell) -> String {
        match self.variables[cell.0].owner {
            Some(owner) => format!("{}.{}", self.processes[owner].name, self.name_of(cell)),
            None => self.name_of(cell),
        }
    }

    /// On one line, and without comments.
    pub fn text_at(&self, span: Span) -> String {
        let lines = span.text(&self.text).lines();
        let code = lines.map(|line| line.split_once("//").map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }
}

impl ProcessId {
    /// As a member of a set.
    pub fn bit(self) -> u64 {
        1 << self.0
    }
}

impl Step {
    /// The set of `process`, whose step it is, and its partner.
    pub fn movers(&self, process: ProcessId) -> u64 {
        process.bit() | self.partner.as_ref().map_or(0, |it| it.process.bit())
    }
}

impl LocationId {
    pub const START: Self = Self(0);
}

impl Shape {
    /// `None` for a map.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Scalar => Some(1),
            Self::Array(length) => Some(length),
            Self::Map => None,
        }
    }
}

impl Domain {
    pub const BOOL: Self = Self { range: Some((0, 1)), is_bool: true, names: None };

    pub fn between(low: i64, high: i64) -> Self {
        Self { range: Some((low, high)), ..Self::default() }
    }

    /// Zero if it has that, and otherwise its least value.
    pub fn default_value(&self) -> i64 {
        self.range.filter(|&(low, high)| low > 0 || high < 0).map_or(0, |(low, _)| low)
    }

    pub fn show(&self, value: i64) -> String {
        let name = self.names.as_ref().and_then(|names| names.get(usize::try_from(value).ok()?));
        match name {
            Some(name) => name.clone(),
            None if self.is_bool => (value != 0).to_string(),
            None => value.to_string(),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.range, &self.names) {
            (_, Some(names)) => write!(f, "{{ {} }}", names.join(", ")),
            _ if self.is_bool => f.write_str("bool"),
            (Some((low, high)), _) => write!(f, "{low}..{high}"),
            (None, _) => f.write_str("int"),
        }
    }
}

impl Channel {
    /// Such as `link[1]`.
    pub fn name_at(&self, index: i64) -> String {
        self.count.map_or(self.name.clone(), |_| format!("{}[{index}]", self.name))
    }

    /// Such as `(1, true)`.
    pub fn show(&self, message: &[i64]) -> String {
        let fields = self.fields.iter().zip(message).map(|(domain, &value)| domain.show(value));
        format!("({})", fields.collect::<Vec<_>>().join(", "))
    }
}

impl Action {
    /// Such as `take(1) -> ok = true`, from the inputs and then the outputs.
    pub fn show(&self, values: &[i64]) -> String {
        let (inputs, outputs) = values.split_at(self.inputs.len());
        let inputs = self.inputs.iter().zip(inputs).map(|((_, domain), &it)| domain.show(it));
        let outputs = (self.outputs.iter().zip(outputs))
            .map(|((name, domain), &it)| format!("{name} = {}", domain.show(it)));
        let (inputs, outputs) = (Vec::from_iter(inputs), Vec::from_iter(outputs));
        let arrow = if outputs.is_empty() { "" } else { " -> " };
        format!("{}({}){arrow}{}", self.name, inputs.join(", "), outputs.join(", "))
    }
}
