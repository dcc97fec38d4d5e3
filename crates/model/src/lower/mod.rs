//! The interleaving as one loop in the IR, so that the engines for programs can prove its safety.
//!
//! Each round chooses a step and takes it, or else chooses a property and tests it. A property that
//! fails therefore ends only the executions that chose it.

mod code;
mod hints;

use std::collections::BTreeMap;

use quod_ir::{self as ir, Action as Do, BlockId, Exit, InputId, Program};
use quod_ledger::Invariants;
use quod_logic::{Sort, Term, Terms, integer};

use crate::automaton::Automaton;
use crate::schedule::{Move, Schedule};
use crate::*;

/// A longer array is one variable, and a shorter one has a variable for each element.
const MAX_SPLIT: usize = 32;

pub struct Lowered {
    pub program: Program,
    /// Each of the program's checks, as the model's.
    pub checks: Table<ir::CheckId, CheckId>,
    /// Guesses at the invariant of the loop, which may be wrong.
    pub hints: Invariants,
    inputs: Table<InputId, Input>,
    /// By the value of the scheduler's choice.
    steps: Vec<(ProcessId, usize)>,
}

enum Input {
    Start(VariableId),
    Scheduler,
    Choice,
    /// The edge that an automaton takes.
    Watcher,
}

struct Lowering<'m> {
    model: &'m Model,
    lowered: Lowered,
    terms: Terms,
    /// One for each element, or one for all.
    variables: Table<VariableId, Vec<ir::VariableId>>,
    locations: Table<ProcessId, ir::VariableId>,
    /// The others are assumed, since an execution that fails one is over.
    checks: BTreeMap<CheckId, ir::CheckId>,
    blocks: Table<BlockId, ir::Block>,
    block: BlockId,
}

/// One program for those of `checks` that are about single states and steps, and one for each other
/// that is a property of safety. The rest are in none.
pub fn lower(model: &Model, checks: &[CheckId], keep_going: &dyn Fn() -> bool) -> Vec<Lowered> {
    let samples = &std::cell::LazyCell::new(|| hints::samples(model, keep_going));
    let parts = |check: CheckId| {
        Vec::from_iter(
            model.properties.iter().filter(|it| it.0 == check).flat_map(|it| it.1.conjuncts()),
        )
    };
    let (plain, temporal): (Vec<_>, Vec<_>) =
        checks.iter().partition(|&&it| parts(it).iter().all(|it| it.invariant().is_some()));
    let mut all = Vec::new();
    if !plain.is_empty() {
        let holds = |it: &Expr| Expr::all([it.is_defined(), it.unchecked()]);
        let invariants = plain.iter().flat_map(|&check| {
            parts(check).into_iter().filter_map(move |it| Some((check, holds(it.invariant()?))))
        });
        let deadlock = plain.contains(&Model::DEADLOCK);
        all.push(Lowering::new(model, &plain).interleave(
            invariants.collect(),
            deadlock,
            None,
            samples,
        ));
    }
    for check in temporal {
        let automaton = Automaton::against(&Temporal::And(parts(check)));
        if let Some(automaton) =
            automaton.filter(|it| it.is_finitary && !it.atoms.iter().any(Expr::may_fail))
        {
            all.push(Lowering::new(model, &[check]).interleave(
                Vec::new(),
                false,
                Some((check, &automaton)),
                samples,
            ));
        }
    }
    all
}

impl Lowered {
    /// `None` if a number is too large.
    pub fn schedule(&self, found: &quod_ledger::Counterexample) -> Option<Schedule> {
        let number = |code| i64::try_from(integer::small(code)?).ok();
        let mut schedule = Schedule::default();
        for chosen in found.inputs.iter().filter(|it| it.sort != Sort::Array) {
            let value = number(chosen.value);
            match self.inputs[chosen.input] {
                Input::Start(variable) => drop(schedule.start.insert((variable, 0), value?)),
                Input::Scheduler => {
                    let step = value.and_then(|it| self.steps.get(usize::try_from(it).ok()?));
                    schedule.moves.extend(step.map(|&(process, step)| Move {
                        process,
                        step,
                        choices: Vec::new(),
                    }));
                }
                Input::Choice => schedule
                    .moves
                    .last_mut()
                    .map_or(&mut schedule.setup, |it| &mut it.choices)
                    .push(value?),
                Input::Watcher => {}
            }
        }
        for array in &found.memory.arrays {
            let Input::Start(variable) = self.inputs[array.input] else { continue };
            for &(index, value) in &array.elements {
                schedule.start.insert((variable, number(index)?), number(value)?);
            }
        }
        Some(schedule)
    }
}

impl<'m> Lowering<'m> {
    fn new(model: &'m Model, wanted: &[CheckId]) -> Self {
        let mut program = Program {
            target: "unbounded integers".into(),
            pointer_width: 64,
            ..Program::default()
        };
        let file = program
            .sources
            .files
            .push(ir::SourceFile { path: model.path.clone(), text: model.text.clone() });
        let checks = wanted.iter().map(|&id| {
            let Check { name, function, span: Span { start, end }, text, failure, .. } =
                model.checks[id].clone();
            let span = ir::Span {
                file,
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
            };
            let span = program.sources.spans.push(span);
            (
                id,
                program.checks.push(ir::Check {
                    name,
                    kind: ir::CheckKind::Assert,
                    function,
                    span,
                    text,
                    failure,
                }),
            )
        });
        let checks = checks.collect();
        let mut declare = |name: String, sort| {
            program.variables.push(ir::Variable {
                name,
                sort,
                owner: Some(ir::ProcedureId(0)),
                shown: Some(ir::Representation::Signed),
            })
        };
        let variables = model.variables.iter().map(|(id, it)| {
            match it.shape.length().filter(|&it| it <= MAX_SPLIT) {
                Some(length) => (0..length as i64)
                    .map(|at| declare(model.full_name_of((id, at)), Sort::Int))
                    .collect(),
                None => vec![declare(it.name.clone(), Sort::Array)],
            }
        });
        let variables = variables.collect();
        let locations = model.processes.map(|it| declare(format!("{}.at", it.name), Sort::Int));
        let lowered = Lowered {
            program,
            checks: wanted.iter().copied().collect(),
            hints: Invariants::default(),
            inputs: Table::default(),
            steps: Vec::new(),
        };
        let mut new = Self {
            model,
            lowered,
            terms: Terms::new(),
            variables,
            locations,
            checks,
            blocks: Table::default(),
            block: BlockId::START,
        };
        new.new_block();
        new
    }

    fn interleave(
        mut self,
        invariants: Vec<(CheckId, Expr)>,
        checks_deadlock: bool,
        watcher: Option<(CheckId, &Automaton)>,
        samples: &hints::Samples,
    ) -> Lowered {
        let model = self.model;
        self.start();
        self.operations(&model.setup);
        let watcher = watcher.map(|it| (it, self.temporary()));
        let head = self.new_block();
        self.go_to(head, head);
        self.assume_ranges();
        if let Some(((check, automaton), state)) = watcher {
            self.watch(check, automaton, state);
        }
        let choice = self.havoc(Input::Scheduler, "step");
        for (process, at, location) in model
            .processes
            .iter()
            .flat_map(|(id, it)| it.locations.iter().map(move |(at, it)| (id, at, it)))
        {
            for (number, step) in location.steps.iter().enumerate() {
                let next = self
                    .branch(self.terms.eq(choice, self.terms.integer(self.lowered.steps.len())));
                self.lowered.steps.push((process, number));
                self.step(process, at, step);
                self.go_to(head, next);
            }
        }
        for (number, (check, formula)) in (1..).zip(invariants) {
            let next = self.branch(self.terms.eq(choice, self.terms.integer(-number)));
            let holds = self.formula(&formula, Term::TRUE);
            self.assert(holds, check);
            self.block = next;
        }
        if checks_deadlock {
            let (can_move, may_rest) = (self.can_move(), self.may_rest());
            self.assert(self.terms.or(can_move, may_rest), Model::DEADLOCK);
        } else if watcher.is_some() {
            // The last state of an execution that is over stays for ever.
            let can_move = self.can_move();
            self.assume(self.terms.not(can_move));
            self.go_to(head, head);
        }
        let hints = self.hints(samples);
        self.lowered.hints.at.insert((ir::ProcedureId(0), head), hints);
        self.finish()
    }

    fn start(&mut self) {
        for (id, variable) in self.model.variables.iter() {
            for target in self.variables[id].clone() {
                match variable.start {
                    None => {
                        let input = self.input(Input::Start(id), &variable.name);
                        self.emit(Do::Havoc { target, input });
                    }
                    Some(value) if !self.is_whole(id) => {
                        self.assign(target, self.terms.integer(value))
                    }
                    Some(_) => {}
                }
            }
        }
    }

    /// These hold by construction, and save the engines from finding them.
    fn assume_ranges(&mut self) {
        let model = self.model;
        let kept =
            model.variables.iter().filter(|(id, it)| !it.is_transient && !self.is_whole(*id));
        let ranges = kept.filter_map(|(id, it)| Some((id, it.domain.range?)));
        let ranges =
            ranges.flat_map(|(id, range)| self.variables[id].iter().map(move |&it| (it, range)));
        let places = model
            .processes
            .iter()
            .map(|(id, it)| (self.locations[id], (0, it.locations.len() as i64 - 1)));
        let all = self
            .terms
            .all(ranges.chain(places).map(|(it, range)| self.is_within(self.read(it), range)));
        self.assume(all);
    }

    fn is_at(&self, process: ProcessId, location: LocationId) -> Term {
        self.terms.eq(self.read(self.locations[process]), self.terms.integer(location.0))
    }

    fn are_in_place(&self, process: ProcessId, at: LocationId, step: &Step) -> Term {
        let partner =
            step.partner.as_ref().map_or(Term::TRUE, |it| self.is_at(it.process, it.from));
        self.terms.and(self.is_at(process, at), partner)
    }

    fn step(&mut self, process: ProcessId, at: LocationId, step: &Step) {
        self.assume(self.are_in_place(process, at, step));
        let guard = self.formula(&step.guard, Term::TRUE);
        self.assume(guard);
        self.operations(&step.effect);
        let partner = step.partner.as_ref().map(|it| (it.process, it.arrival.target));
        for (mover, target) in partner.into_iter().chain([(process, step.arrival.target)]) {
            self.assign(self.locations[mover], self.terms.integer(target.0));
            for &dead in &self.model.processes[mover].locations[target].dead {
                self.assign(
                    self.variables[dead][0],
                    self.terms.integer(self.model.variables[dead].start.unwrap_or(0)),
                );
            }
        }
    }

    fn can_move(&mut self) -> Term {
        let ready = self.model.steps().map(|(process, at, step)| {
            let is_enabled = Expr::any([step.guard.is_defined().negated(), step.guard.unchecked()]);
            let is_enabled = self.formula(&is_enabled, Term::TRUE);
            self.terms.and(self.are_in_place(process, at, step), is_enabled)
        });
        let ready: Vec<_> = ready.collect();
        self.terms.any(ready)
    }

    fn may_rest(&self) -> Term {
        self.terms.all(self.model.processes.iter().map(|(id, process)| {
            self.terms.any(
                process.locations.iter().filter(|it| it.1.may_rest).map(|it| self.is_at(id, it.0)),
            )
        }))
    }

    /// The automaton takes an edge. It fails the check if that settles it.
    fn watch(&mut self, check: CheckId, automaton: &Automaton, state: ir::VariableId) {
        let atoms: Vec<_> = automaton.atoms.iter().map(|it| self.formula(it, Term::TRUE)).collect();
        let (next, terms) = (self.havoc(Input::Watcher, "watcher"), &self.terms);
        let is = |term, number: usize| terms.eq(term, terms.integer(number));
        let edges = automaton
            .states
            .iter()
            .enumerate()
            .flat_map(|(from, edges)| edges.iter().map(move |it| (from, it)));
        let taken = terms.any(edges.map(|(from, edge)| {
            let literals = atoms.iter().enumerate().map(|(at, &atom)| {
                match (edge.positive >> at & 1, edge.negative >> at & 1) {
                    (1, _) => atom,
                    (_, 1) => terms.not(atom),
                    _ => Term::TRUE,
                }
            });
            terms.all(
                [is(self.read(state), from), is(next, edge.target)].into_iter().chain(literals),
            )
        }));
        let is_unsettled = automaton.settled.map_or(Term::TRUE, |it| terms.not(is(next, it)));
        self.assume(taken);
        self.assert(is_unsettled, check);
        self.assign(state, next);
    }

    fn finish(self) -> Lowered {
        let Self { mut lowered, terms, blocks, .. } = self;
        let program = &mut lowered.program;
        let procedure = |name: &str, function, blocks| ir::Procedure {
            name: name.into(),
            function,
            span: None,
            parameters: Vec::new(),
            result: None,
            blocks,
        };
        let callee = program.procedures.push(procedure("main", Some("main".into()), blocks));
        let statements = vec![ir::Statement {
            action: Do::Call { target: None, callee, arguments: Vec::new() },
            span: None,
        }];
        let start = ir::Block { statements, exit: Exit::Stop(Some(terms.bits(32, 0))), span: None };
        let harness =
            program.procedures.push(procedure("main.start", None, [start].into_iter().collect()));
        program.entries.push(ir::Entry {
            function: "main".into(),
            harness,
            initial_statics: true,
            assumption: None,
            span: None,
        });
        program.terms = terms.into_table();
        lowered.hints.terms = program.terms.clone();
        debug_assert_eq!(ir::validate(program), Ok(()));
        lowered
    }
}
