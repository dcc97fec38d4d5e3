//! Procedures to bytecode.

mod annotations;
mod terms;

use quod_ir::analysis::Liveness;
use quod_ir::{Access, Action, BlockId, Exit, Procedure, ProcedureId, Program, Property};
use quod_ir::{Annotation, Role, Table, VariableId};
use quod_logic::{Sort, Term};
use rustc_hash::FxHashMap;

use crate::code::*;

/// A block with long terms counts as more steps, so that steps stay a measure of time.
const OPS_PER_STEP: u32 = 3;

pub(crate) fn compile(program: &Program) -> Code {
    let mut compiler = Compiler {
        program,
        code: Code { registers: vec![0], ..Code::default() },
        constants: FxHashMap::from_iter([(0, ZERO)]),
        temporaries: Vec::new(),
        temporaries_used: 0,
        computed: FxHashMap::default(),
    };
    let owned = compiler.place_variables();
    let mut blocks = 0;
    compiler.code.first_block = program.procedures.map(|procedure| {
        blocks += procedure.blocks.len() as u32;
        blocks - procedure.blocks.len() as u32
    });
    let recurs = leads_to_recursion(program);
    for id in program.procedures.ids() {
        compiler.procedure(id, &owned[id], &recurs);
    }
    compiler.code.logical = annotations::logical_variables(program);
    compiler.code.least_alignment = annotations::least_alignment(program);
    compiler.code
}

struct Compiler<'p> {
    program: &'p Program,
    code: Code,
    constants: FxHashMap<u64, Register>,
    /// Shared by all procedures: none is live across a call or a jump.
    temporaries: Vec<Register>,
    temporaries_used: usize,
    /// The terms whose values are at hand, each with a hashed set of the variables that it reads.
    computed: FxHashMap<Term, (Operand, u64)>,
}

impl Compiler<'_> {
    /// Gives the variables of each procedure.
    fn place_variables(&mut self) -> Table<ProcedureId, Vec<VariableId>> {
        let (program, code) = (self.program, &mut self.code);
        let (mut globals, mut owned) = (Vec::new(), program.procedures.map(|_| Vec::new()));
        for (id, variable) in program.variables.iter() {
            variable.owner.map_or(&mut globals, |owner| &mut owned[owner]).push(id);
        }
        code.variables = program.variables.map(|_| Operand::narrow(ZERO));
        let place = |code: &mut Code, variables: &[VariableId]| {
            let start = code.registers.len();
            for &id in variables {
                let (low, narrow) = (code.registers.len(), is_narrow(program.variables[id].sort));
                code.registers.resize(low + if narrow { 1 } else { 2 }, 0);
                let low = low as Register;
                code.variables[id] = Operand { low, high: if narrow { ZERO } else { low + 1 } };
            }
            start..code.registers.len()
        };
        code.globals = place(code, &globals);
        code.locals = owned.map(|variables| place(code, variables));
        owned
    }

    fn procedure(
        &mut self,
        id: ProcedureId,
        owned: &[VariableId],
        recurs: &Table<ProcedureId, bool>,
    ) {
        let (program, procedure) = (self.program, &self.program.procedures[id]);
        let liveness = recurs[id].then(|| Liveness::of(program, id));
        let asides = annotations::Asides::of(program, id);
        for (block_id, block) in procedure.blocks.iter() {
            let (start, count) = (self.code.ops.len() as u32, block.statements.len());
            let place = |index| Place { procedure: id, block: block_id, index: index as u32 };
            self.forget_all();
            for (index, statement) in block.statements.iter().enumerate() {
                self.code.ops.extend(asides.before_statement(block_id, index).map(Op::Aside));
                self.statement(&statement.action);
                if let (Action::Call { callee, .. }, Some(liveness)) =
                    (&statement.action, &liveness)
                    && recurs[*callee]
                {
                    let live = liveness.before(program, block_id, index + 1);
                    let kept = owned.iter().filter(|&&variable| {
                        let declared = &program.variables[variable];
                        let is_root = declared.shown.is_some() && declared.sort.is_pointer();
                        is_root || live.contains(variable)
                    });
                    let saved = kept.flat_map(|&id| self.code.variables[id].registers()).collect();
                    self.code.calls.last_mut().expect("the call was just compiled").saved = saved;
                }
                self.code.places.resize(self.code.ops.len(), place(index));
            }
            // A jump to a bare test, such as a loop's, is replaced by the test.
            let last = match block.exit {
                Exit::Goto(next) => Some(past_empty_blocks(procedure, next)),
                _ => None,
            };
            let last = last.filter(|&next| procedure.blocks[next].statements.is_empty());
            let exit = last.map_or(place(count), |block| Place { block, ..place(0) });
            self.code.ops.extend(asides.before_exit(exit.block).into_iter().map(Op::Aside));
            self.exit(id, exit.exit(program));
            self.code.places.resize(self.code.ops.len(), exit);
            let steps =
                (count as u32).max((self.code.ops.len() as u32 - start).div_ceil(OPS_PER_STEP));
            self.code.blocks.push(BlockCode { start, steps, statements: count.max(1) as u32 });
        }
    }

    fn statement(&mut self, action: &Action) {
        let target = action.target();
        let to = target.map_or(Operand::narrow(ZERO), |target| self.code.variables[target]);
        let sort = target.map_or(Sort::Bool, |target| self.program.variables[target].sort);
        let op = match *action {
            Action::Assign { target, value } => return self.assign(target, value),
            Action::Annotation(Annotation::Judge { role: Role::Given, .. }) => return,
            // Snapshots need what it replaces.
            Action::Store { .. } if !self.program.specification.is_empty() => {
                self.general_statement(action)
            }
            Action::Call { target, callee, ref arguments } => {
                return self.call(target, callee, arguments);
            }
            Action::Assume { property, .. } | Action::Assert { property, .. } => match property {
                Property::Holds(condition) => return self.require(condition),
                Property::Accessible { pointer, size, write } => {
                    Op::Accessible { write, pointer: self.term(pointer), size: self.term(size).low }
                }
                Property::Written { pointer, access } if is_word(access) => {
                    Op::Written { bytes: access.width / 8, pointer: self.term(pointer) }
                }
                _ => self.general_statement(action),
            },
            Action::Havoc { input, .. } if is_narrow(sort) => Op::Havoc { sort, to: to.low, input },
            Action::Load { pointer, .. } if sort.is_pointer() => {
                Op::LoadPointer { to, pointer: self.term(pointer) }
            }
            Action::Load { pointer, access, .. } if is_word(access) => {
                Op::Load { bytes: access.width / 8, to: to.low, pointer: self.term(pointer) }
            }
            Action::Store { pointer, value, .. } if self.program.terms.sort(value).is_pointer() => {
                Op::StorePointer { pointer: self.term(pointer), value: self.term(value) }
            }
            Action::Store { pointer, value, access } if is_word(access) => {
                let (pointer, value) = (self.term(pointer), self.term(value).low);
                Op::Store { bytes: access.width / 8, pointer, value }
            }
            Action::Compare { relation, left, right, .. } => {
                Op::Compare { relation, to: to.low, left: self.term(left), right: self.term(right) }
            }
            _ => self.general_statement(action),
        };
        self.code.ops.push(op);
        self.forget(target);
    }

    fn general_statement(&mut self, action: &Action) -> Op {
        let start = self.code.operands.len() as u32;
        action.for_each_term(|term| {
            let operand = self.term(term);
            self.code.operands.push(operand);
        });
        Op::Statement { start, end: self.code.operands.len() as u32 }
    }

    fn call(&mut self, target: Option<VariableId>, callee: ProcedureId, values: &[Term]) {
        let mut arguments = Vec::new();
        for (&parameter, &value) in self.program.procedures[callee].parameters.iter().zip(values) {
            let from = self.term(value);
            arguments.extend(self.code.variables[parameter].registers().zip([from.low, from.high]));
        }
        let code = &mut self.code;
        code.calls.push(CallSite {
            at: code.ops.len() as u32,
            start: code.first_block[callee],
            locals: code.locals[callee].clone(),
            arguments,
            target: target.map(|target| code.variables[target]),
            saved: Vec::new(),
        });
        code.ops.push(Op::Call(code.calls.len() as u32 - 1));
        self.forget_all();
    }

    fn exit(&mut self, id: ProcedureId, exit: Exit) {
        let (procedure, first) = (&self.program.procedures[id], self.code.first_block[id]);
        let target = |block| first + past_empty_blocks(procedure, block).0;
        let op = match exit {
            Exit::Goto(block) => Op::Goto(target(block)),
            Exit::Branch { condition, then, otherwise } => {
                self.branch(condition, target(then), target(otherwise))
            }
            Exit::Return(None) => Op::Return(Operand::narrow(ZERO)),
            Exit::Return(Some(value)) => Op::Return(self.term(value)),
            Exit::Stop(status) => Op::Stop(status.map(|status| self.term(status))),
        };
        self.code.ops.push(op);
    }
}

fn is_word(access: Access) -> bool {
    access.shift == 0 && matches!(access.width, 8 | 16 | 32 | 64)
}

fn past_empty_blocks(procedure: &Procedure, mut id: BlockId) -> BlockId {
    // Empty blocks may form a cycle.
    const MAX_HOPS: usize = 8;
    for _ in 0..MAX_HOPS {
        match procedure.blocks[id].exit {
            Exit::Goto(next) if procedure.blocks[id].statements.is_empty() => id = next,
            _ => break,
        }
    }
    id
}

/// Whether each procedure can reach a cycle of calls.
fn leads_to_recursion(program: &Program) -> Table<ProcedureId, bool> {
    let mut callers = program.procedures.map(|_| Vec::new());
    let mut open_calls = program.procedures.map(|_| 0);
    for (id, procedure) in program.procedures.iter() {
        for statement in procedure.blocks.values().flat_map(|block| &block.statements) {
            if let Action::Call { callee, .. } = statement.action {
                callers[callee].push(id);
                open_calls[id] += 1;
            }
        }
    }
    let mut leaves: Vec<_> = open_calls.ids().filter(|&id| open_calls[id] == 0).collect();
    while let Some(leaf) = leaves.pop() {
        for &caller in &callers[leaf] {
            open_calls[caller] -= 1;
            if open_calls[caller] == 0 {
                leaves.push(caller);
            }
        }
    }
    open_calls.map(|&calls| calls > 0)
}
