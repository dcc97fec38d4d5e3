//! Symbolic execution of the paths from the start, and from each loop head, to the next head.

use quod_ir::{
    Access, Action, Annotation, BlockId, CheckKind, Exit, Meaning, Node, Operator, ProcedureId,
    Property, Relation, Representation, Role, Time, Type, VariableId,
};
use quod_logic::{BinaryOp, Kind, Term, UnaryOp};

use super::lift::{Values, variable};
use super::{Reading, Write, contract, note};
use crate::candidates::expr::{Expr, Name, Op};
use crate::candidates::simulation::Simulator;

/// The blocks that are read from each head, and how deep calls are followed.
const MAX_BLOCKS: usize = 200;
const MAX_CALL_DEPTH: usize = 2;

#[derive(Clone)]
struct Path {
    at: (ProcedureId, BlockId, usize),
    /// Where each call returns to.
    callers: Vec<((ProcedureId, BlockId, usize), Option<VariableId>)>,
    values: Values,
    branches: Vec<Expr>,
}

struct Reader<'a> {
    simulator: &'a Simulator<'a>,
    procedure: ProcedureId,
    reading: &'a mut Reading,
    /// The widths at which the procedure reads unsigned numbers.
    unsigned: Vec<u8>,
}

pub fn read(simulator: &Simulator<'_>, procedure: ProcedureId, reading: &mut Reading) {
    let order = &simulator.task.subject.shape(procedure).order;
    let mut reader =
        Reader { simulator, procedure, reading, unsigned: unsigned_widths(simulator, procedure) };
    for &start in
        order.blocks.iter().filter(|&&it| it == BlockId::START || order.loops[it].is_some())
    {
        let at = (procedure, start, 0);
        let mut paths =
            vec![Path { at, callers: Vec::new(), values: Values::default(), branches: Vec::new() }];
        // Breadth first, so that a limit cuts off the far ends of paths and no whole branch.
        for _ in 0..MAX_BLOCKS {
            if paths.is_empty() || !simulator.has_time(u64::MAX) {
                break;
            }
            let further = reader.block(paths.remove(0));
            paths.extend(further);
        }
    }
}

impl Reader<'_> {
    fn block(&mut self, mut path: Path) -> Vec<Path> {
        let (program, (procedure, id, first)) = (self.simulator.program, path.at);
        let block = &program.procedures[procedure].blocks[id];
        for (index, statement) in block.statements.iter().enumerate().skip(first) {
            self.simulator.spend(100);
            if let Action::Call { target, callee, ref arguments } = statement.action {
                let parameters = program.procedures[callee].parameters.iter().copied();
                let values: Vec<_> = parameters
                    .zip(arguments.iter().map(|&it| path.values.lift(program, it)))
                    .collect();
                if let Some(contract) = program.specification.contracts.get(&callee) {
                    self.note_contract(contract.body, &values);
                } else if path.callers.len() < MAX_CALL_DEPTH
                    && !self.simulator.task.subject.shape(callee).order.has_loops()
                {
                    path.values.0.extend(values);
                    path.callers.push(((procedure, id, index + 1), target));
                    return vec![Path { at: (callee, BlockId::START, 0), ..path }];
                }
            }
            let value = self.action(&path, &statement.action);
            if let Some(target) = statement.action.target() {
                self.assign(&mut path, target, value);
            }
        }
        self.exit(path, block.exit)
    }

    fn note_contract(&mut self, body: ProcedureId, arguments: &[(VariableId, Expr)]) {
        let parameters = &self.simulator.program.procedures[body].parameters;
        let argument = |it: &Expr| {
            let &Op::Variable(variable, ..) = it.op() else { return None };
            Some(arguments.get(parameters.iter().position(|&it| it == variable)?)?.1.clone())
        };
        for clause in contract::of(self.simulator, body) {
            note(&mut self.reading.hints, clause.rewrite(&argument));
        }
    }

    /// A named variable whose value cannot be said stands for itself.
    fn assign(&mut self, path: &mut Path, target: VariableId, value: Option<Expr>) {
        let (program, declared) =
            (self.simulator.program, &self.simulator.program.variables[target]);
        let is_own = declared.owner.is_none_or(|it| it == self.procedure);
        let is_named = declared.shown.is_some() && is_own || declared.name.starts_with('&');
        let is_said =
            |it: &Expr| !is_named || (!it.any(&Expr::is_unknown) && it.free_names().is_empty());
        let value = value.filter(is_said).unwrap_or_else(|| match is_named {
            true => variable(program, target, Time::Here),
            false => Expr::name(Name::hole(target.0 as usize)),
        });
        path.values.0.insert(target, value);
    }

    /// Gives the value for its target.
    fn action(&mut self, path: &Path, action: &Action) -> Option<Expr> {
        let program = self.simulator.program;
        let (lift, branches) =
            (|term| path.values.lift(program, term), || Expr::all(path.branches.clone()));
        let cell = |pointer, access: Access, is_pointer| {
            let ty = match is_pointer {
                true => Type::Pointer { align: 1 },
                false => Type::Machine {
                    bits: access.width,
                    is_signed: !self.unsigned.contains(&access.width),
                },
            };
            (access.shift == 0 && access.width.is_multiple_of(8))
                .then(|| Expr::new(Op::Load(Time::Here.label(), ty), vec![lift(pointer)]))
        };
        match *action {
            Action::Assign { value, .. } => match program.terms.kind(value) {
                Kind::Store(array, index, element) => {
                    let cell = lift(array).with(Operator::Element, &lift(index));
                    note(
                        &mut self.reading.writes,
                        Write { path: branches(), cell, value: lift(element) },
                    );
                }
                _ => {
                    lift(value)
                        .find(&Expr::is_read)
                        .into_iter()
                        .for_each(|it| note(&mut self.reading.reads, it));
                    return Some(lift(value));
                }
            },
            Action::Load { target, pointer, access } => {
                let cell = cell(pointer, access, program.variables[target].sort.is_pointer())?;
                note(&mut self.reading.reads, cell.clone());
                return Some(cell);
            }
            Action::Store { pointer, value, access } => {
                let cell = cell(pointer, access, program.terms.sort(value).is_pointer())?;
                note(
                    &mut self.reading.writes,
                    Write { path: branches(), cell, value: lift(value) },
                );
            }
            Action::Compare { relation, left, right, .. } => {
                let [a, b] = [left, right].map(|it| Expr::new(Op::Offset, vec![lift(it)]));
                return Some(match relation {
                    Relation::Equal if *lift(right).op() == Op::Null => {
                        lift(left).equals(&lift(right))
                    }
                    Relation::Equal => a.equals(&b),
                    Relation::Less => a.with(Operator::Lt, &b),
                    Relation::Distance => a.minus(&b),
                });
            }
            Action::Assert { check, property: Property::Holds(condition) }
                if program.checks[check].kind == CheckKind::Assert =>
            {
                self.note_demand(path, &lift(condition));
            }
            Action::Annotation(Annotation::Evaluate { ref formula, .. }) => {
                return Some(path.values.formula(self.simulator, formula, Time::Here));
            }
            Action::Annotation(Annotation::Judge { ref formula, role }) => {
                let list = match role {
                    Role::Variant(_) | Role::Invariant(_) => return None,
                    _ if role
                        .check()
                        .is_some_and(|it| program.checks[it].kind == CheckKind::Assert) =>
                    {
                        &mut self.reading.goals
                    }
                    _ => &mut self.reading.hints,
                };
                let conjuncts =
                    path.values.formula(self.simulator, formula, Time::Here).conjuncts();
                conjuncts.into_iter().for_each(|it| note(list, it));
            }
            _ => {}
        }
        None
    }

    /// In C an assertion is a branch to a failure, so the last branch is what is asserted.
    fn note_demand(&mut self, path: &Path, condition: &Expr) {
        let mut branches = path.branches.clone();
        let last = branches.pop_if(|_| *condition.op() == Op::Bool(false));
        let condition = last.map_or(condition.clone(), |it| it.not());
        for demand in [Expr::all(branches).implies(&condition), condition] {
            note(&mut self.reading.tests, demand.clone());
            note(&mut self.reading.goals, demand);
        }
    }

    fn exit(&mut self, mut path: Path, exit: Exit) -> Vec<Path> {
        let (program, (procedure, id, _)) = (self.simulator.program, path.at);
        let order = &self.simulator.task.subject.shape(procedure).order;
        let conditions = match exit {
            Exit::Goto(_) => vec![Expr::truth(true)],
            Exit::Branch { condition, .. } => {
                let condition = path.values.lift(program, condition);
                vec![condition.clone(), condition.not()]
            }
            Exit::Return(result) => {
                let Some((at, target)) = path.callers.pop() else {
                    note(&mut self.reading.tests, Expr::all(path.branches).not());
                    return Vec::new();
                };
                if let Some((target, result)) = target.zip(result) {
                    let value = path.values.lift(program, result);
                    self.assign(&mut path, target, Some(value));
                }
                return vec![Path { at, ..path }];
            }
            Exit::Stop(_) => return Vec::new(),
        };
        let mut further = Vec::new();
        for (next, condition) in
            exit.successors().zip(conditions).filter(|it| *it.1.op() != Op::Bool(false))
        {
            let (mut path, mut is_guard) = (path.clone(), false);
            for (head, range) in order.loops.iter().filter_map(|(head, it)| Some((head, (*it)?))) {
                let is_inside = |block| (range.start..range.end).contains(&order.position[block]);
                if is_inside(id) && !exit.successors().all(is_inside) {
                    is_guard = true;
                    for part in condition.conjuncts().into_iter().filter(|_| is_inside(next)) {
                        note(&mut self.reading.guards, (head, part));
                    }
                }
            }
            for part in condition.conjuncts().into_iter().filter(|it| !(is_guard && it.is_plain()))
            {
                note(&mut self.reading.tests, part.clone());
                path.branches.push(part);
            }
            if order.loops[next].is_none() {
                further.push(Path { at: (procedure, next, 0), ..path });
                continue;
            }
            let mut values: Vec<_> = path.values.0.into_iter().collect();
            values.sort_by_key(|it| it.0);
            for arrival in values.into_iter().filter(|it| program.variables[it.0].shown.is_some()) {
                note(&mut self.reading.arrivals, arrival);
            }
        }
        further
    }
}

/// A load has no sign, so it is taken from the annotations, or from what is done with the value.
fn unsigned_widths(simulator: &Simulator<'_>, procedure: ProcedureId) -> Vec<u8> {
    let (program, mut votes) = (simulator.program, [0_i32; 256]);
    for function in program.specification.logic.functions.values() {
        let Meaning::Defined(body) = &function.meaning else { continue };
        body.walk(&mut |part| {
            if let Node::Load { ty: Type::Machine { bits, is_signed }, ref pointer, .. } =
                *part.node
            {
                let is_element = pointer
                    .operands()
                    .get(1)
                    .is_some_and(|it| !matches!(*it.node, Node::Integer(_)));
                votes[usize::from(bits)] +=
                    if is_signed { -1 } else { 1 } * if is_element { 16 } else { 1 };
            }
        });
    }
    let blocks = || program.procedures[procedure].blocks.values();
    let actions = || blocks().flat_map(|it| &it.statements).map(|it| &it.action);
    let loaded: rustc_hash::FxHashSet<_> = actions()
        .filter(|it| matches!(it, Action::Load { .. }))
        .filter_map(Action::target)
        .collect();
    let mut vote = |term: Term, is_unsigned: bool| {
        if matches!(program.terms.kind(term), Kind::Symbol(it) if loaded.contains(&it.into())) {
            votes[program.terms.sort(term).width() as usize] += if is_unsigned { 1 } else { -1 };
        }
    };
    let mut pending: Vec<_> = blocks().filter_map(|it| it.exit.term()).collect();
    for action in actions() {
        if let Action::Assign { target, value } = *action {
            vote(value, program.variables[target].shown == Some(Representation::Unsigned));
            pending.push(value);
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(term) = pending.pop() {
        let kind = program.terms.kind(term);
        match kind {
            _ if !seen.insert(term) => continue,
            Kind::Unary(UnaryOp::ZeroExtend, _) | Kind::Binary(BinaryOp::Ult, ..) => {
                kind.operands().for_each(|it| vote(it, true))
            }
            Kind::Unary(UnaryOp::SignExtend, _) | Kind::Binary(BinaryOp::Slt, ..) => {
                kind.operands().for_each(|it| vote(it, false))
            }
            _ => {}
        }
        pending.extend(kind.operands());
    }
    (0..=u8::MAX).filter(|&it| votes[usize::from(it)] > 0).collect()
}
