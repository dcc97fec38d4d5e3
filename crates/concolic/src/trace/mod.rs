//! One execution in the interpreter, with a symbolic one in step beside it.
//!
//! The symbolic side keeps terms for the values that depend on choices. Wherever a term does not
//! evaluate to what the interpreter has, it gives way to the concrete value.

mod formulas;
mod memory;
mod statements;

use std::collections::BTreeMap;

use quod_engines::translate::Scope;
use quod_interpreter::{Ending, Machine, Player};
use quod_ir::*;
use quod_ledger::{Choices, ObjectName, ObjectSource};
use quod_logic::{Evaluator, Kind, Sort, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use self::memory::{Memory, State};
use crate::coverage::{Coverage, Decision};
use crate::guidance::{Guidance, Points, Prospect};
use crate::symbols::{Chosen, Symbols};

/// The statements that are followed. The rest of an execution is only run.
const MAX_FOLLOWED: u64 = 60_000;
/// Past this many conditions, a path is followed without terms.
const MAX_PATH: usize = 1_500;

/// What the other side of a condition would achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aim {
    Break(AssumptionId),
    Violate(CheckId),
    Take(Decision),
    /// To go on from the execution that has come nearest to failing the check.
    Approach(CheckId),
    /// To get past an assumption that has left the execution out.
    Repair,
    /// Another index, or another of the caller's objects.
    Vary,
}

/// A way to leave the path after its first `prefix` conditions.
pub struct Turn {
    pub aim: Aim,
    pub prefix: usize,
    pub condition: Term,
    pub prospect: Prospect,
}

/// A pointer among the inputs.
pub struct RootPointer {
    pub name: ObjectName,
    pub input: InputId,
    /// Among the inputs of its name.
    pub position: usize,
    pub is_null: bool,
}

#[derive(Default)]
pub struct Trace {
    /// `None` if it was cut off.
    pub ending: Option<Ending>,
    /// How many statements it ran.
    pub steps: u64,
    pub path: Vec<Term>,
    pub turns: Vec<Turn>,
    pub coverage: Coverage,
    /// Each branch that it took, and whether an unverified check was ahead or behind.
    pub decisions: FxHashSet<(Decision, bool)>,
    /// The checks that are not proved and that it met, and whether it did where no result applies.
    pub meets: BTreeMap<CheckId, bool>,
    pub breaks: Vec<AssumptionId>,
    /// For each bound on a loop, the most rounds that it began, and how long the path was then.
    pub rounds: BTreeMap<AssumptionId, (u128, usize)>,
    /// How often it came to the head of each loop, and whether with an unverified check ahead.
    pub laps: BTreeMap<(ProcedureId, BlockId), (u64, bool)>,
    /// For each unverified comparison of values that no choice decides, how near it came to failing,
    /// and how long the path was then.
    pub margins: BTreeMap<CheckId, (u128, usize)>,
    pub roots: Vec<RootPointer>,
    pub sites: FxHashMap<ObjectName, ObjectSource>,
}

/// What stays the same from one execution of an entry to the next.
pub struct Setting<'a> {
    pub program: &'a Program,
    pub entry: EntryId,
    pub scope: &'a Scope,
    pub symbols: &'a Symbols,
    pub guidance: &'a Guidance<'a>,
    /// The checks that some execution has met.
    pub met: &'a Points,
    /// The checks that there is no more need to break.
    pub refuted: &'a dyn Fn(CheckId) -> bool,
    pub max_inputs: usize,
    pub max_steps: u64,
    pub keep_going: &'a dyn Fn() -> bool,
}

struct Frame {
    procedure: ProcedureId,
    block: BlockId,
    index: usize,
    values: FxHashMap<VariableId, Term>,
    snapshots: FxHashMap<SnapshotId, State>,
    /// What the callers have ahead of them.
    after: Points,
}

struct Tracer<'a, 'm> {
    setting: &'a Setting<'a>,
    program: &'a Program,
    terms: &'a Terms,
    machine: &'a mut Machine<'m>,
    player: &'a mut Player<'m>,
    evaluator: Evaluator<Chosen<'a>>,
    memory: Memory<'a>,
    frames: Vec<Frame>,
    globals: FxHashMap<VariableId, Term>,
    broken: Points,
    /// Whether it has allocated what may leak unverified, so that all that follows matters.
    may_leak: bool,
    arrays: u32,
    overwrites: u32,
    /// How many formulas have been translated.
    translations: u32,
    trace: Trace,
}

/// The machine is left where the execution ended.
pub fn trace<'m>(
    setting: &Setting,
    choices: &Choices,
    machine: &mut Machine<'m>,
    player: &mut Player<'m>,
) -> Trace {
    let Setting { program, entry, symbols, guidance, .. } = *setting;
    machine.start(entry);
    let mut tracer = Tracer {
        setting,
        program,
        terms: &symbols.terms,
        machine,
        player,
        evaluator: Evaluator::new(Chosen { symbols, choices }),
        memory: Memory::new(program, symbols, program.entries[entry].initial_statics),
        frames: Vec::new(),
        globals: FxHashMap::default(),
        broken: guidance.nothing(),
        may_leak: false,
        arrays: 0,
        overwrites: 0,
        translations: 0,
        trace: Trace::default(),
    };
    tracer.enter(program.entries[entry].harness, FxHashMap::default(), guidance.nothing());
    tracer.trace.ending = tracer.follow();
    for frame in std::mem::take(&mut tracer.frames) {
        tracer.count_block(frame.procedure, frame.block, frame.index + 1);
    }
    tracer.run_on();
    tracer.trace.steps = tracer.machine.statements();
    tracer.trace
}

impl Tracer<'_, '_> {
    fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the harness has a frame")
    }

    fn follow(&mut self) -> Option<Ending> {
        for _ in 0..MAX_FOLLOWED {
            let Frame { procedure, block, index, .. } = *self.frames.last()?;
            let block = &self.program.procedures[procedure].blocks[block];
            let ending = match block.statements.get(index) {
                Some(statement) => self.statement(&statement.action),
                None => self.exit(block.exit),
            };
            if ending.is_some() || self.player.inputs_given > self.setting.max_inputs {
                return ending;
            }
        }
        None
    }

    /// What is run at full speed counts as covered, block by block.
    fn run_on(&mut self) {
        let Setting { max_steps, max_inputs, keep_going, .. } = *self.setting;
        if self.trace.ending.is_some() {
            return;
        }
        while self.trace.ending.is_none()
            && self.machine.statements() < max_steps
            && self.player.inputs_given <= max_inputs
            && keep_going()
        {
            self.trace.ending = self.machine.advance(self.player, u64::MAX);
        }
        for (id, procedure) in self.program.procedures.iter() {
            for (block, Block { statements, .. }) in procedure.blocks.iter() {
                let visits = self.machine.visits_of(id, block).into();
                if visits > 0 {
                    let key = (id, block, statements.len() + 1);
                    let count = self.trace.coverage.blocks.entry(key).or_default();
                    *count = (*count).max(visits);
                    let checks = statements.iter().filter_map(|it| it.action.check());
                    for check in checks.filter(|&it| self.setting.guidance.point_of(it).is_some()) {
                        self.trace.meets.entry(check).or_insert(true);
                    }
                }
            }
        }
    }

    /// Has the interpreter run the present statement or exit.
    fn pass(&mut self) -> Option<Ending> {
        let Frame { procedure, block, index, .. } = *self.frame();
        self.machine.pass((procedure, block, index), self.player)
    }

    fn enter(
        &mut self,
        procedure: ProcedureId,
        values: FxHashMap<VariableId, Term>,
        after: Points,
    ) {
        *self.trace.coverage.calls.entry(procedure).or_default() += 1;
        let (block, snapshots) = (BlockId::START, FxHashMap::default());
        self.frames.push(Frame { procedure, block, index: 0, values, snapshots, after });
    }

    fn count_block(&mut self, procedure: ProcedureId, block: BlockId, length: usize) {
        *self.trace.coverage.blocks.entry((procedure, block, length)).or_default() += 1;
    }

    fn exit(&mut self, exit: Exit) -> Option<Ending> {
        let Frame { procedure, block, index, .. } = *self.frame();
        let term = exit.term().map(|term| self.instance(term));
        if let Some(ending) = self.pass() {
            return Some(ending);
        }
        self.count_block(procedure, block, index + 1);
        let next = match (exit, term) {
            (Exit::Goto(next), _) => next,
            (Exit::Branch { condition: tested, then, otherwise }, Some(condition)) => {
                // Only now have the elements that it reads been chosen.
                let is_taken = self.machine.value_of(tested) != 0;
                let (next, other) = if is_taken { (then, otherwise) } else { (otherwise, then) };
                self.branch(Decision { procedure, block, is_taken }, condition, [next, other]);
                next
            }
            _ => {
                self.frames.pop();
                let Frame { procedure, block, index, .. } = *self.frames.last()?;
                let call = &self.program.procedures[procedure].blocks[block].statements[index];
                if let Some(target) = call.action.target() {
                    self.assign(target, term);
                }
                self.frame_mut().index += 1;
                return None;
            }
        };
        let guidance = self.setting.guidance;
        if guidance.is_head(procedure, next) {
            let prospect = self.prospect(guidance.at_start(procedure, next));
            let (count, is_unverified) = self.trace.laps.entry((procedure, next)).or_default();
            (*count, *is_unverified) =
                (*count + 1, *is_unverified || prospect == Prospect::Unverified);
        }
        let frame = self.frame_mut();
        (frame.block, frame.index) = (next, 0);
        None
    }

    fn branch(&mut self, decision: Decision, condition: Term, [next, other]: [BlockId; 2]) {
        let guidance = self.setting.guidance;
        let prospect = |block| self.prospect(guidance.at_start(decision.procedure, block));
        let (here, there) = (prospect(next), prospect(other));
        *self.trace.coverage.decisions.entry(decision).or_default() += 1;
        self.trace.decisions.insert((decision, here.max(there) == Prospect::Unverified));
        // C's `assert` is a branch to a sure failure, so to take the other arm is to pass it.
        let avoided = self.program.procedures[decision.procedure].blocks[other].statements.iter();
        if let Some(&Action::Assert { check, property: Property::Holds(Term::FALSE) }) =
            avoided.map(|it| &it.action).find(|it| it.check().is_some())
        {
            self.meet(check);
        }
        let holds = if decision.is_taken { condition } else { self.terms.not(condition) };
        let aim = Aim::Take(Decision { is_taken: !decision.is_taken, ..decision });
        self.offer(aim, self.terms.not(holds), there);
        self.require(holds);
    }

    fn prospect(&self, in_this_call: &Points) -> Prospect {
        let ahead = [in_this_call, &self.frame().after];
        match self.may_leak {
            true => Prospect::Unverified,
            false => self.setting.guidance.prospect(ahead, &self.broken, self.setting.met),
        }
    }

    /// The prospect from the present statement on.
    fn prospect_here(&self) -> Prospect {
        let Frame { procedure, block, index, .. } = *self.frame();
        self.prospect(&self.setting.guidance.from(procedure, block, index))
    }

    fn is_symbolic(&self) -> bool {
        self.trace.path.len() < MAX_PATH
    }

    fn offer(&mut self, aim: Aim, condition: Term, prospect: Prospect) {
        let is_open = self.terms.value(condition).is_none() && self.is_symbolic();
        if is_open && prospect != Prospect::Nothing {
            self.trace.turns.push(Turn { aim, prefix: self.trace.path.len(), condition, prospect });
        }
    }

    /// Adds a condition that this execution meets to its path.
    fn require(&mut self, condition: Term) {
        let is_open = self.terms.value(condition).is_none() && self.is_symbolic();
        if is_open && self.trace.path.last() != Some(&condition) && self.evaluate(condition) != 0 {
            self.trace.path.push(condition);
        }
    }

    fn evaluate(&mut self, term: Term) -> u128 {
        self.evaluator.value(&self.terms.table(), term)
    }

    /// A term of the program, over the symbols.
    fn instance(&self, root: Term) -> Term {
        let (table, terms) = (&self.program.terms, self.terms);
        let mut done: FxHashMap<Term, Term> = FxHashMap::default();
        table.post_order(
            root,
            &mut done,
            |done, term| done.contains_key(&term),
            |done, term| {
                let instance = match table.kind(term) {
                    Kind::Symbol(symbol) => self.variable(symbol.into()),
                    kind => terms.rebuild(kind, table.sort(term), |operand| done[&operand]),
                };
                done.insert(term, instance);
            },
        );
        done[&root]
    }

    fn variable(&self, variable: VariableId) -> Term {
        let Variable { sort, owner, .. } = self.program.variables[variable];
        let values = if owner.is_some() { &self.frame().values } else { &self.globals };
        values.get(&variable).copied().unwrap_or_else(|| {
            let value = if sort == Sort::Array { 0 } else { self.machine.read(variable) };
            self.terms.constant(sort, value)
        })
    }

    /// After the interpreter has given `target` its value.
    fn assign(&mut self, target: VariableId, term: Option<Term>) {
        let Variable { sort, owner, .. } = self.program.variables[target];
        let term = term.filter(|&term| {
            sort == Sort::Array
                || self.terms.value(term).is_none()
                    && self.is_symbolic()
                    && self.evaluate(term) == self.machine.read(target)
        });
        let values = if owner.is_some() { &mut self.frame_mut().values } else { &mut self.globals };
        match term {
            Some(term) => values.insert(target, term),
            None => values.remove(&target),
        };
    }
}
