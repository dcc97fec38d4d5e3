//! What a loop writes, and what an annotation at its head can speak of.

use std::collections::BTreeSet;

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, Annotation, Block, Label, Operator, Program, Time, Type, VariableId};

use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::{Reading, variable};
use crate::candidates::simulation::{Machine, Place, Simulator, Value, bytes_of};

/// The globals past this many are left out.
const MAX_GLOBALS: usize = 16;

#[derive(Default)]
pub struct Effects {
    pub variables: BTreeSet<VariableId>,
    pub writes_memory: bool,
}

pub struct Scope {
    pub variables: Vec<VariableId>,
    pub effects: Effects,
    /// The parameters and globals that the procedure writes, so that `Pre` says something.
    pub overwritten: Vec<VariableId>,
    /// Those that the procedure writes.
    assigned: BTreeSet<VariableId>,
    /// The times at which arrays may have differed from now.
    pub earlier_times: Vec<Time>,
    is_memory_as_at_start: bool,
    pub walkers: Vec<Walker>,
    pub is_while: bool,
}

/// A pointer that stays in the array at `start`.
pub struct Walker {
    pub pointer: Expr,
    pub start: Expr,
    pub stride: i128,
}

impl Walker {
    pub fn index(&self) -> Expr {
        Expr::new(Op::Distance(self.stride), vec![self.pointer.clone(), self.start.clone()])
    }

    pub fn indexed(&self) -> Expr {
        self.start.with(Operator::Advance, &self.index().times(self.stride))
    }
}

impl Effects {
    fn of<'p>(program: &'p Program, blocks: impl Iterator<Item = &'p Block>) -> Effects {
        let (mut effects, mut callees) = (Effects::default(), BTreeSet::new());
        for statement in blocks.flat_map(|it| &it.statements) {
            effects.variables.extend(statement.action.target());
            effects.writes_memory |= writes_memory(&statement.action);
            if let Action::Call { callee, .. } = statement.action
                && !callees.contains(&callee)
            {
                callees.extend(reachable_procedures(program, callee));
            }
        }
        let blocks = callees.into_iter().flat_map(|it| program.procedures[it].blocks.values());
        for statement in blocks.flat_map(|it| &it.statements) {
            effects.variables.extend(
                statement.action.target().filter(|&it| program.variables[it].owner.is_none()),
            );
            effects.writes_memory |= writes_memory(&statement.action);
        }
        effects
    }
}

fn writes_memory(action: &Action) -> bool {
    use Action::*;
    matches!(action, Store { .. } | Copy { .. } | Fill { .. } | Clobber { .. })
        || matches!(action, Annotation(self::Annotation::Overwrite { .. }))
}

impl Scope {
    pub fn of(
        simulator: &Simulator<'_>,
        (id, head): Place,
        states: &[Machine],
        reading: &Reading,
    ) -> Scope {
        let (program, shape) = (simulator.program, simulator.task.subject.shape(id));
        let procedure = &program.procedures[id];
        let range = shape.order.loops[head].map_or(0..0, |it| it.start as usize..it.end as usize);
        let effects =
            Effects::of(program, shape.order.blocks[range].iter().map(|&it| &procedure.blocks[it]));
        let whole = Effects::of(program, procedure.blocks.values());
        let texts = || {
            reading
                .goals
                .iter()
                .chain(reading.code())
                .chain(reading.arrivals.iter().map(|it| &it.1))
        };
        let is_mentioned = |global| {
            texts().any(|text| {
                text.any(&|it| matches!(it.op(), Op::Variable(id, ..) if *id == global))
            })
        };
        let globals = program
            .variables
            .iter()
            .filter(|it| it.1.owner.is_none() && it.1.shown.is_some())
            .map(|it| it.0);
        let globals =
            globals.take(1024).filter(|it| whole.variables.contains(it) || is_mentioned(*it));
        let inputs: Vec<_> =
            procedure.parameters.iter().copied().chain(globals.take(MAX_GLOBALS)).collect();
        // A dead parameter that has been assigned may not hold what the source says.
        let is_sure = |it: &VariableId| {
            program.variables[*it].owner.is_none() || !whole.variables.contains(it)
        };
        let live = shape.liveness.at_start(head).iter();
        let all: BTreeSet<_> = inputs.iter().copied().filter(is_sure).chain(live).collect();
        let is_named = |it: &VariableId| {
            program.variables[*it].shown.is_some() || program.variables[*it].name.starts_with('&')
        };
        let is_while =
            program.variables.values().any(|it| it.sort.is_unbounded() && it.shown.is_some());
        let is_same = |time: Time, other: Time| {
            let unchanged = Expr::leaf(Op::Unchanged(time.label(), other.label()));
            states.iter().all(|it| it.satisfies(simulator, &unchanged))
        };
        let is_memory_as_at_start = !whole.writes_memory
            || (!effects.writes_memory && !states.is_empty() && is_same(Time::Pre, Time::Here));
        let has_contract = program.specification.contracts.values().any(|it| it.body == id);
        let has_entry = !is_while
            && effects.writes_memory
            && !(has_contract && is_same(Time::Pre, Time::LoopEntry));
        let times = [(Time::Pre, has_contract || is_while), (Time::LoopEntry, has_entry)];
        let mut scope = Scope {
            variables: all.into_iter().filter(is_named).collect(),
            effects,
            overwritten: inputs
                .into_iter()
                .filter(|it| whole.variables.contains(it) && is_named(it))
                .collect(),
            assigned: whole.variables,
            earlier_times: times.into_iter().filter(|it| it.1).map(|it| it.0).collect(),
            is_memory_as_at_start,
            walkers: Vec::new(),
            is_while,
        };
        scope.find_walkers(simulator, &states[..states.len().min(super::SCREEN)], reading);
        scope
    }

    fn find_walkers(&mut self, simulator: &Simulator<'_>, states: &[Machine], reading: &Reading) {
        let program = simulator.program;
        let is_pointer = |it: &&VariableId| program.variables[**it].sort.is_pointer();
        let (moving, fixed): (Vec<VariableId>, Vec<_>) = (self.variables.iter().filter(is_pointer))
            .partition(|it| self.effects.variables.contains(it) || self.overwritten.contains(it));
        let at = |time| move |it: &VariableId| variable(program, *it, time);
        let mut pointers: Vec<_> =
            self.overwritten.iter().filter(is_pointer).map(at(Time::Pre)).collect();
        pointers.extend(fixed.iter().map(at(Time::Here)));
        pointers.sort_by_key(|it| if let Op::Variable(id, ..) = it.op() { id.0 } else { 0 });
        let statics = reading.arrivals.iter().map(|it| it.1.split_pointer().0);
        pointers.extend(statics.filter(|it| matches!(it.op(), Op::Static(_))));
        let first_moving = pointers.len();
        pointers.extend(moving.iter().map(at(Time::Here)));
        let mut starts: Vec<Expr> = Vec::new();
        for (index, pointer) in pointers.into_iter().enumerate() {
            let is_beside = |start: &Expr| {
                states.iter().all(|it| {
                    match (it.value(simulator, start), it.value(simulator, &pointer)) {
                        (Value::Pointer(a, _), Value::Pointer(b, _)) => a == b,
                        _ => false,
                    }
                })
            };
            let &Op::Variable(id, _, Type::Pointer { align }) = pointer.op() else {
                starts.push(pointer);
                continue;
            };
            let entry = (index >= first_moving).then(|| variable(program, id, Time::LoopEntry));
            let Some(start) =
                starts.iter().chain(&entry).find(|it| is_beside(it)).filter(|_| !states.is_empty())
            else {
                starts.extend((index < first_moving).then_some(pointer));
                continue;
            };
            let own = variable(program, id, Time::Here);
            let mut steps =
                reading.arrivals.iter().filter(|it| it.0 == id).map(|it| it.1.split_pointer());
            let step =
                steps.find_map(|it| it.1.constant().filter(|&step| it.0 == own && step != 0));
            let read = reading.code().find_map(|it| match it.op() {
                Op::Load(_, ty) if it.operands()[0] == own => {
                    Some(bytes_of(*ty, program.pointer_width).into())
                }
                _ => None,
            });
            let stride = read.or(step.map(i128::abs)).unwrap_or(align.into());
            self.walkers.push(Walker { start: start.clone(), pointer, stride });
        }
    }

    /// In the simplest terms that mean the same at this head, with pointers that walk as indices.
    pub fn localise(&self, expr: &Expr) -> Expr {
        let label = |it: Label| {
            if it == Time::Pre.label() && self.is_memory_as_at_start {
                Time::Here.label()
            } else {
                it
            }
        };
        expr.relabel(&label).rewrite(&|it| {
            let simplest = match *it.op() {
                Op::Distance(_) => return Some(it.clone()),
                Op::Variable(id, Time::Pre, ty) if !self.assigned.contains(&id) => {
                    Expr::leaf(Op::Variable(id, Time::Here, ty))
                }
                Op::Variable(..) => it.clone(),
                _ => return None,
            };
            Some(
                self.walkers
                    .iter()
                    .find(|it| it.pointer == simplest)
                    .map_or(simplest, Walker::indexed),
            )
        })
    }

    /// The variables of `expr` that mean nothing at this head.
    pub fn strangers(&self, expr: &Expr) -> Vec<Expr> {
        expr.find(&|it| match it.op() {
            Op::Variable(id, Time::Pre, _) => !self.overwritten.contains(id),
            Op::Variable(id, ..) => !self.variables.contains(id),
            _ => false,
        })
    }

    pub fn admits(&self, expr: &Expr) -> bool {
        self.strangers(expr).is_empty()
            && !expr.any(&Expr::is_unknown)
            && expr.free_names().is_empty()
    }

    /// Whether a round of the loop may change its value.
    pub fn may_change(&self, expr: &Expr) -> bool {
        let here = Time::Here.label();
        expr.any(&|it| match it.op() {
            Op::Variable(id, Time::Here, _) => self.effects.variables.contains(id),
            Op::Load(label, _) | Op::Bytes(_, label) => {
                *label == here && self.effects.writes_memory
            }
            Op::Apply(_, labels) => labels.contains(&here) && self.effects.writes_memory,
            _ => false,
        })
    }

    pub fn is_assigned(&self, expr: &Expr) -> bool {
        expr.any(
            &|it| matches!(it.op(), Op::Variable(id, Time::Here, _) if self.assigned.contains(id)),
        )
    }
}
