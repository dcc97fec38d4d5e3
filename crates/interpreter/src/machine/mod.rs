//! One execution at a time, which can be paused and started again.

mod annotations;
mod dispatch;
mod doubts;
mod follow;
mod leap;
#[cfg(test)]
mod leap_tests;
mod lines;
mod statements;
mod unbounded;
mod watch;

use std::fmt;
use std::ops::Range;

use quod_ir::analysis::{Liveness, reachable_procedures};
use quod_ir::{Action, CheckId, EntryId, Program, SpanId, VariableId};
use quod_ledger::InputValue;
use quod_logic::{ArrayId, Evaluator, Symbol, Term, Valuation};

use crate::arrays::Arrays;
use crate::code::{Code, Operand, Place};
use crate::formula::{Limits, Workspace};
use crate::memory::{Leak, Log, Memory, Pointer, Refusal};
use crate::{Interpreter, ObjectName, Oracle};
use annotations::Findings;
pub(crate) use annotations::Halt;
pub use watch::Event;

/// The deepest nesting of calls.
const MAX_DEPTH: usize = 4_000_000;
/// The most registers that recursive calls may save.
const MAX_SAVED: usize = 1 << 24;
/// About a millisecond of steps.
const SLICE: u64 = 1 << 17;
/// About how many operators one evaluation of a formula may apply: a tenth of a second or so.
const FORMULA_WORK: u64 = 1 << 22;

/// How an execution ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It exited with this status, or aborted.
    Stopped(Option<i32>),
    LeftOut,
    Failed(CheckId),
    /// Nothing is known of the rest of it.
    Inconclusive(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    FixedAddress,
    /// Memory was used where no check or assumption had made it accessible.
    UncheckedAccess,
    OutOfMemory,
    OutOfAddresses,
    TooDeep,
    /// An unbounded integer is past the limit on its size.
    TooLarge,
    /// What comes next depends on a formula whose value is not known.
    Unevaluated,
    /// It was told to stop in the middle of a formula.
    Interrupted,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// Indexes [`Code::calls`].
    site: u32,
    /// The stack objects from this number up end when the call returns.
    first_object: u32,
}

/// What a counterexample needs to know of a whole execution.
#[derive(Default)]
pub(crate) struct History {
    pub inputs: Vec<InputValue>,
    /// Where each object was allocated and where it ended, by its number.
    pub lives: Vec<[Option<SpanId>; 2]>,
}

pub struct Machine<'i> {
    pub(crate) interpreter: &'i Interpreter<'i>,
    pub(crate) program: &'i Program,
    pub(crate) code: &'i Code,
    pub(crate) memory: Memory<'i>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) history: Option<History>,
    /// What has been printed and not yet passed on, by stream. Without it, output is dropped.
    pub(crate) output: Option<Vec<(u8, Vec<u8>)>>,
    pub(crate) arrays: Arrays,
    pub(crate) findings: Findings,
    pub(crate) limits: Limits<'i>,
    pub(crate) halt: Halt,
    /// Whether the oracle is asked to judge what cannot be evaluated.
    pub(crate) asks: bool,
    /// Whether an assumption that cannot be evaluated is taken to hold.
    pub(crate) is_lenient: bool,
    /// How many more bytes large integers may take, over all executions.
    allowance: u64,
    workspace: Workspace,
    registers: Vec<u64>,
    saved: Vec<u64>,
    arguments: Vec<u64>,
    values: Vec<u128>,
    /// The next instruction, or the one that ended the execution.
    at: usize,
    steps: u64,
    statements: u64,
    visits: Vec<u32>,
    /// The latest entry, and the parts of `visits` that it can change.
    reach: (Option<EntryId>, Vec<Range<usize>>),
    /// How often it has tried to skip rounds.
    leaps: usize,
}

impl<'i> Machine<'i> {
    pub(crate) fn new(interpreter: &'i Interpreter<'i>) -> Self {
        let Interpreter { program, code, .. } = interpreter;
        Machine {
            interpreter,
            program,
            code,
            memory: Memory::new(program, code.least_alignment),
            arrays: Arrays::default(),
            findings: Findings::default(),
            limits: Limits { work: FORMULA_WORK, keep_going: &|| true },
            halt: Halt::Never,
            asks: false,
            is_lenient: false,
            allowance: u64::MAX,
            workspace: Workspace::new(program),
            frames: Vec::new(),
            history: None,
            output: None,
            registers: code.registers.clone(),
            saved: Vec::new(),
            arguments: Vec::new(),
            values: Vec::new(),
            at: 0,
            steps: 0,
            statements: 0,
            visits: vec![0; code.blocks.len()],
            reach: (None, Vec::new()),
            leaps: 0,
        }
    }

    /// Suits it to many short executions: a formula that takes more than about `work` operators is
    /// unknown, and large integers, which are never freed, may take only `bytes` in all.
    pub fn economise(&mut self, work: u64, bytes: u64) {
        (self.limits.work, self.allowance) = (work, bytes);
    }

    /// Makes an execution end where it breaks this claim, as at a failed assertion.
    pub fn halt_at(&mut self, check: CheckId) {
        self.halt = Halt::At(check);
    }

    /// A long evaluation calls this every millisecond or so, and ends the execution if it is false.
    pub fn pace_by(&mut self, keep_going: &'i dyn Fn() -> bool) {
        self.limits.keep_going = keep_going;
    }

    /// Begins a new execution.
    pub fn start(&mut self, id: EntryId) {
        let (code, entry) = (self.code, &self.program.entries[id]);
        let first = code.blocks[code.first_block[entry.harness] as usize];
        self.memory.restart(id);
        self.arrays.clear();
        if !self.program.specification.is_empty() {
            self.findings = Findings::default();
            self.workspace.forget();
        }
        self.registers[code.globals.clone()].fill(0);
        self.registers[code.locals[entry.harness].clone()].fill(0);
        self.frames.clear();
        self.saved.clear();
        self.reach.1.iter().for_each(|blocks| self.visits[blocks.clone()].fill(0));
        if self.reach.0 != Some(id) {
            let blocks = |id| {
                let first = code.first_block[id] as usize;
                first..first + self.program.procedures[id].blocks.len()
            };
            let procedures = reachable_procedures(self.program, entry.harness);
            self.reach = (Some(id), procedures.into_iter().map(blocks).collect());
        }
        self.memory.effort += self.reach.1.iter().map(Range::len).sum::<usize>() as u64 / 8;
        self.statements = first.statements.into();
        (self.at, self.steps, self.history) = (first.start as usize, first.steps.into(), None);
    }

    pub(crate) fn start_recording(&mut self, entry: EntryId) {
        self.start(entry);
        (self.history, self.memory.log) = (Some(History::default()), Some(Log::default()));
    }

    /// Runs for about a millisecond at most, and pauses at the first block that takes it past
    /// `steps` steps in all. Gives the ending, if the execution has ended.
    pub fn advance(&mut self, oracle: &mut dyn Oracle, steps: u64) -> Option<Ending> {
        self.run::<false>(oracle, steps.min(self.steps + SLICE))
    }

    /// Runs one statement or exit.
    pub(crate) fn step(&mut self, oracle: &mut dyn Oracle) -> Option<Ending> {
        self.run::<true>(oracle, u64::MAX)
    }

    /// The statements of the blocks that have been entered. An empty block counts as one.
    pub fn statements(&self) -> u64 {
        self.statements
    }

    /// Likewise, but a statement with long terms counts as several.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The steps, and what costly statements took beyond them: a measure of time that is the same
    /// on every machine.
    pub fn work(&self) -> u64 {
        self.steps + self.memory.effort
    }

    /// How often each block of the program has been entered, modulo 2^32.
    pub fn visits(&self) -> &[u32] {
        &self.visits
    }

    /// The same, for just the blocks that the entry may reach.
    pub fn visits_in_reach(&self) -> impl Iterator<Item = &[u32]> {
        self.reach.1.iter().map(|blocks| &self.visits[blocks.clone()])
    }

    /// The bits of the global variables that are not in memory.
    pub fn globals(&self) -> &[u64] {
        &self.registers[self.code.globals.clone()]
    }

    /// Whether the execution has depended on an unknown byte, an address, an array's element, or
    /// where a caller's pointer is placed.
    pub fn has_memory_choices(&self) -> bool {
        self.memory.has_chosen || self.arrays.chosen.iter().any(|array| !array.read.is_empty())
    }

    /// The claims that the execution has broken and gone on from.
    pub fn broken_claims(&self) -> &[CheckId] {
        &self.findings.broken
    }

    /// The checks that the execution has met, and neither upheld nor refuted.
    pub fn undecided(&self) -> &[CheckId] {
        &self.findings.undecided
    }

    /// How many assumptions and preconditions with formulas the execution has passed.
    pub fn assumptions_passed(&self) -> u32 {
        self.findings.passed
    }

    /// If a formula has just left the execution out, the last two integers that it compared.
    pub fn culprits(&self) -> Option<(i64, i64)> {
        let is_formula = matches!(self.place().action(self.program), Some(Action::Annotation(_)));
        self.workspace.compared.filter(|_| is_formula)
    }

    /// The offsets to place fresh pointers at, where they differ from this execution's, so that
    /// each of the caller's objects starts at the first byte that the precondition demands.
    pub fn better_offsets(&self) -> Vec<(ObjectName, i64)> {
        self.memory.better_offsets()
    }

    /// The blocks that have leaked by now, at most one for each check.
    pub fn leaks(&mut self, has_stopped: bool) -> Vec<Leak> {
        let mut memory = std::mem::replace(&mut self.memory, Memory::new(self.program, 1));
        let mut leaks = memory.leaks(has_stopped, || self.roots());
        self.memory = memory;
        leaks.iter_mut().for_each(|leak| leak.is_certain &= self.is_beyond_doubt());
        leaks
    }

    /// The objects that the named or live variables point to.
    fn roots(&self) -> Vec<u32> {
        let (program, code) = (self.program, self.code);
        let pointers: Vec<_> =
            program.variables.iter().filter(|(_, v)| v.sort.is_pointer()).collect();
        let mut known = rustc_hash::FxHashMap::default();
        let (mut registers, mut saved) = (self.registers.clone(), &self.saved[..]);
        let mut roots = Vec::new();
        let mut visit = |at: usize, is_in_call: bool, registers: &[u64]| {
            let held: &Vec<Operand> = known.entry((at, is_in_call)).or_insert_with(|| {
                let place @ Place { procedure, block, index } = code.places[at];
                let liveness = self.interpreter.liveness[procedure]
                    .get_or_init(|| Liveness::of(program, procedure));
                let mut live =
                    liveness.before(program, block, index as usize + usize::from(is_in_call));
                if let Some(target) =
                    place.action(program).and_then(Action::target).filter(|_| is_in_call)
                {
                    live.remove(target);
                }
                let held = pointers.iter().filter(|(id, variable)| match variable.owner {
                    Some(owner) => {
                        owner == procedure && (variable.shown.is_some() || live.contains(*id))
                    }
                    None => !is_in_call,
                });
                held.map(|(id, _)| code.variables[*id]).collect()
            });
            roots.extend(held.iter().map(|operand| Pointer::from(operand.read(registers)).object));
        };
        visit(self.at, false, &registers);
        for frame in self.frames.iter().rev() {
            let site = &code.calls[frame.site as usize];
            let values;
            (saved, values) = saved.split_at(saved.len() - site.saved.len());
            site.saved.iter().zip(values).for_each(|(&to, &value)| registers[to as usize] = value);
            visit(site.at as usize, true, &registers);
        }
        roots
    }

    pub(crate) fn place(&self) -> Place {
        self.code.places[self.at]
    }

    /// The calls that are active, outermost first.
    pub(crate) fn calls(&self) -> impl DoubleEndedIterator<Item = Place> {
        let code = self.code;
        self.frames.iter().map(|frame| code.places[code.calls[frame.site as usize].at as usize])
    }

    /// The innermost place in the user's source.
    pub(crate) fn span(&self) -> Option<SpanId> {
        let mut places = std::iter::once(self.place()).chain(self.calls().rev());
        places.find_map(|place| place.span(self.program))
    }

    pub(crate) fn variable(&self, variable: VariableId) -> u128 {
        self.code.variables[variable].read(&self.registers)
    }

    /// The present value of a term. It is slow, and meant for reports.
    pub(crate) fn value(&self, term: Term) -> u128 {
        Evaluator::new(Present(self)).value(&self.program.terms, term)
    }

    /// What it means that the present statement was refused.
    fn ending(&mut self, refusal: Refusal, oracle: &mut dyn Oracle) -> Ending {
        match (refusal, self.place().action(self.program)) {
            (Refusal::Doubt(doubt), _) => Ending::Inconclusive(doubt),
            (Refusal::Violated, Some(&Action::Assert { check, .. })) => {
                match self.refutes(check, None, oracle) {
                    Ok(true) => Ending::Failed(check),
                    Ok(false) => {
                        annotations::note(&mut self.findings.undecided, check);
                        Ending::Inconclusive(Doubt::Unevaluated)
                    }
                    Err(doubt) => Ending::Inconclusive(doubt),
                }
            }
            (Refusal::Violated, Some(action)) => {
                action.check().map_or(Ending::LeftOut, Ending::Failed)
            }
            _ => Ending::LeftOut,
        }
    }
}

struct Present<'m, 'i>(&'m Machine<'i>);

impl Valuation for Present<'_, '_> {
    fn symbol(&self, symbol: Symbol) -> u128 {
        self.0.variable(symbol.into())
    }

    fn element(&self, _: ArrayId, _: u128) -> u128 {
        0
    }

    fn cell(&self, array: Symbol, index: u128) -> u128 {
        self.0.arrays.known(self.symbol(array), index).unwrap_or(0)
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FixedAddress => write!(f, "it uses a fixed address, outside every known object"),
            Self::UncheckedAccess => write!(f, "it uses memory that is not accessible"),
            Self::OutOfMemory => write!(f, "it needs more than the interpreter's 400 MB of memory"),
            Self::OutOfAddresses => write!(f, "its objects do not fit in the address space"),
            Self::TooLarge => {
                let bits = quod_logic::integer::MAX_BITS;
                write!(f, "an integer has more than {bits} bits, or all take more than 512 MB")
            }
            Self::Unevaluated => write!(f, "it depends on a formula that cannot be evaluated"),
            Self::Interrupted => write!(f, "it was stopped"),
            Self::TooDeep => {
                write!(f, "its calls nest deeper than {MAX_DEPTH}, or take more than 128 MB")
            }
        }
    }
}
